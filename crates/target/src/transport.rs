//! What carries calls to a probe, and how one can fail.

use std::sync::Arc;

use async_trait::async_trait;
use girb_protocol::rpc::Envelope;
use serde_json::Value;

use crate::files::{Files, LocalFiles};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum TargetError {
    #[error("the Ruby process has ended or closed its connection")]
    Gone,
    /// The probe is well, and says why it could not do this.
    #[error("{0}")]
    Refused(String),
    #[error("the probe's reply could not be read: {0}")]
    Garbled(String),
}

#[async_trait]
pub trait Transport: Send + Sync {
    /// Calls are answered in the order that they were made.
    async fn call(&self, method: &str, params: Value) -> Result<Envelope, TargetError>;

    /// The file system as the process sees it.
    fn files(&self) -> Arc<dyn Files> {
        Arc::new(LocalFiles)
    }
}
