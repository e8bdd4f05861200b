//! Typed requests to a probe, over any transport.

use std::collections::BTreeSet;
use std::sync::Arc;

use async_trait::async_trait;
use girb_protocol::Request;
use girb_protocol::rpc::Envelope;
use serde_json::Value;

use crate::files::Files;
use crate::screening::Screened;
use crate::transport::{TargetError, Transport};

/// Makes the calls of a [`Target`], when one request may take several of them.
#[async_trait]
pub trait Supervisor: Send + Sync {
    async fn call(
        &self,
        transport: Arc<dyn Transport>,
        method: &str,
        params: Value,
    ) -> Result<Envelope, TargetError>;
}

#[derive(Clone)]
pub struct Target {
    transport: Arc<Screened>,
    supervisor: Option<Arc<dyn Supervisor>>,
    /// Keeps the calls of two supervised requests from interleaving.
    supervising: Arc<tokio::sync::Mutex<()>>,
}

impl Target {
    pub fn new(transport: Arc<dyn Transport>) -> Target {
        Target {
            transport: Arc::new(Screened::new(transport)),
            supervisor: None,
            supervising: Arc::default(),
        }
    }

    /// Replaces any earlier supervisor.
    pub fn supervised(self, supervisor: Arc<dyn Supervisor>) -> Target {
        Target { supervisor: Some(supervisor), ..self }
    }

    pub async fn request<R: Request>(&self, request: R) -> Result<R::Response, TargetError> {
        let garbled = |error: serde_json::Error| TargetError::Garbled(error.to_string());
        let params = serde_json::to_value(request).map_err(garbled)?;
        let response = match &self.supervisor {
            Some(supervisor) => {
                let _alone = self.supervising.lock().await;
                supervisor.call(self.transport.clone(), R::METHOD, params).await?
            }
            None => self.transport.call(R::METHOD, params).await?,
        };
        match response.error {
            Some(fault) => Err(TargetError::Refused(fault.message)),
            None => serde_json::from_value(response.result).map_err(garbled),
        }
    }

    /// Whether both lead to the same process.
    pub fn is_same(&self, other: &Target) -> bool {
        Arc::ptr_eq(&self.transport, &other.transport)
    }

    pub fn files(&self) -> Arc<dyn Files> {
        self.transport.files()
    }

    /// The strings seen in responses since the last call, each with the name it was stored under.
    pub fn take_named_strings(&self) -> BTreeSet<(String, String)> {
        self.transport.take_named_strings()
    }
}
