//! The transport to a launched or attached probe.

use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use girb_protocol::Request;
use girb_protocol::debugger::{CANCEL, DETACH, Drive, ENDED, HELLO, Track};
use girb_protocol::rpc::Envelope;
use girb_protocol::state::GetSurroundings;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::child::Child;
use super::remote_files::RemoteFiles;
use crate::connection::Connection;
use crate::files::{Files, LocalFiles};
use crate::{Target, TargetError, Transport};

/// The probe keeps its own deadlines. One that overruns them by this much is frozen or cut off.
const SILENCE: Duration = Duration::from_secs(20);
/// How long a process may take to end after its probe has, or to be let go.
const PARTING: Duration = Duration::from_secs(5);

/// The connection to the probe in one process.
pub struct Probe {
    pub connection: Arc<Connection>,
    pid: u32,
    /// Held during a call, so that a cancel is always meant for the latest. It has the longest time asked for.
    longest_call: tokio::sync::Mutex<Duration>,
    last_report: Arc<Mutex<Option<Envelope>>>,
    closed: CancellationToken,
}

impl Probe {
    /// `None` if the connection closes before the probe speaks.
    pub async fn greeted(
        reader: impl AsyncRead + Send + Unpin + 'static,
        writer: impl AsyncWrite + Send + Unpin + 'static,
    ) -> Option<Arc<Probe>> {
        let (connection, mut notifications) = Connection::open(reader, writer);
        let hello = notifications.recv().await.filter(|it| it.method.as_deref() == Some(HELLO))?;
        let probe = Probe {
            connection,
            pid: hello.params["pid"].as_u64()? as u32,
            longest_call: Default::default(),
            last_report: Arc::default(),
            closed: CancellationToken::new(),
        };
        let (last_report, closed) = (probe.last_report.clone(), probe.closed.clone());
        tokio::spawn(async move {
            while let Some(mut notification) = notifications.recv().await {
                if notification.method.as_deref() == Some(ENDED) {
                    *last_report.lock().expect("not poisoned") =
                        Some(Envelope { result: notification.params.take(), ..notification });
                }
            }
            closed.cancel();
        });
        Some(Arc::new(probe))
    }

    pub fn is_closed(&self) -> bool {
        self.closed.is_cancelled()
    }

    pub async fn closed(&self) {
        self.closed.cancelled().await;
    }
}

/// Tells the probe to give up on a call whose future is dropped.
struct CancelOnDrop<'a>(&'a Connection);

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        self.0.notify(CANCEL, ());
    }
}

#[async_trait]
impl Transport for Probe {
    async fn call(&self, method: &str, params: Value) -> Result<Envelope, TargetError> {
        let mut longest = self.longest_call.lock().await;
        *longest = seconds_of(&params).max(*longest);
        let cancel = CancelOnDrop(&self.connection);
        let limit = longest.saturating_add(SILENCE);
        let Ok(response) = timeout(limit, self.connection.call(method, params)).await else {
            let problem = "The process does not answer. It may be frozen, or in native code.";
            return Err(TargetError::Refused(problem.to_owned()));
        };
        std::mem::forget(cancel);
        response
    }
}

fn seconds_of(params: &Value) -> Duration {
    let seconds = params["seconds"].as_f64().unwrap_or_default();
    Duration::try_from_secs_f64(seconds).unwrap_or_default()
}

pub struct Link {
    /// A launched command has none if it has started no Ruby.
    probe: Option<Arc<Probe>>,
    pub child: Option<Child>,
    pub shares_files: bool,
    surroundings: Mutex<Known>,
}

/// The last surroundings. They are asked for at every tool call, and hardly change during a stop.
#[derive(Default)]
struct Known {
    value: Value,
    is_current: bool,
    /// How many times they have been read.
    edition: u64,
}

impl Link {
    pub fn new(probe: Option<Arc<Probe>>, child: Option<Child>) -> Link {
        Link { probe, child, shares_files: true, surroundings: Mutex::default() }
    }

    /// Stands in for the surroundings of a program that ends before it is asked for them.
    pub fn remember_cwd(&mut self, cwd: &Path) {
        self.surroundings.get_mut().expect("not poisoned").value = json!({
            "ruby_version": "", "cwd": cwd, "library_roots": [], "gem_roots": [],
            "stopped": false, "debugger": true,
        });
    }

    pub async fn cwd(&self) -> Result<PathBuf, TargetError> {
        Ok(self.surroundings().await?.result["cwd"].as_str().unwrap_or_default().into())
    }

    pub fn surroundings_edition(&self) -> Option<u64> {
        let known = self.surroundings.lock().expect("not poisoned");
        known.is_current.then_some(known.edition)
    }

    pub fn pid(&self) -> u32 {
        let child = self.child.as_ref().map(|child| child.pid);
        self.probe.as_ref().map(|probe| probe.pid).or(child).unwrap_or_default()
    }

    pub fn has_ended(&self) -> bool {
        let unreachable = self.probe.as_ref().is_none_or(|probe| probe.is_closed());
        unreachable && self.child.as_ref().is_none_or(|child| child.status().is_some())
    }

    pub fn release(&self) {
        match (&self.child, &self.probe) {
            (Some(child), _) => child.kill(),
            (None, Some(probe)) => probe.connection.notify(DETACH, ()),
            (None, None) => {}
        }
    }

    pub async fn closed(&self) {
        let closed = async {
            match (&self.child, &self.probe) {
                (Some(child), _) => child.exited().await,
                (None, Some(probe)) => probe.closed().await,
                (None, None) => {}
            }
        };
        // A frozen process cannot confirm, and lets go by itself when it next runs.
        let _ = timeout(PARTING, closed).await;
    }

    /// Adds what only the parent of a launched command knows: its output, and how it really ended.
    async fn completed(&self, mut report: Value, patience: Duration) -> Value {
        let Some(child) = &self.child else { return report };
        if report["state"].get("exited").is_some() {
            let patience = if self.probe.is_some() { patience.max(PARTING) } else { patience };
            match timeout(patience, child.exited()).await.ok().and(child.status()) {
                Some(status) => {
                    report["state"]["exited"]["status"] = status.code().into();
                    report["state"]["exited"]["signal"] = status.signal().into();
                }
                None => {
                    report["state"] = "running".into();
                    report["notes"] = json!(["The command has no Ruby left that girb can stop."]);
                }
            }
        }
        report["program_output"] = child.take_output().into();
        report
    }

    async fn call_probe(&self, method: &str, params: Value) -> Result<Envelope, TargetError> {
        self.probe.as_ref().ok_or(TargetError::Gone)?.call(method, params).await
    }

    async fn surroundings(&self) -> Result<Envelope, TargetError> {
        let known = || self.surroundings.lock().expect("not poisoned");
        if !known().is_current {
            match self.call_probe(GetSurroundings::METHOD, json!({})).await {
                Ok(Envelope { result: value, error: None, .. }) => {
                    let mut known = known();
                    let edition = known.edition + 1;
                    *known = Known { is_current: value["stopped"] == true, value, edition };
                }
                Err(TargetError::Gone) if !known().value.is_null() => {}
                failed => return failed,
            }
        }
        Ok(Envelope { result: known().value.clone(), ..Envelope::default() })
    }

    /// A program that has gone is a result here, and no error.
    async fn drive(&self, method: &str, params: Value) -> Result<Envelope, TargetError> {
        let patience = seconds_of(&params);
        self.surroundings.lock().expect("not poisoned").is_current = false;
        let mut response = match self.call_probe(method, params).await {
            Err(TargetError::Gone) => self.last_report().await,
            response => response?,
        };
        if response.error.is_none() {
            response.result = self.completed(response.result, patience).await;
        }
        Ok(response)
    }

    async fn last_report(&self) -> Envelope {
        let only =
            |state: Value| Envelope { result: json!({"state": state}), ..Envelope::default() };
        let unknown = || only(json!({"exited": {}}));
        let Some(probe) = &self.probe else { return unknown() };
        probe.closed().await;
        let mut kept = probe.last_report.lock().expect("not poisoned");
        let report = kept.take().unwrap_or_else(unknown);
        // Output and samples are reported once.
        *kept = Some(only(report.result["state"].clone()));
        report
    }
}

#[async_trait]
impl Transport for Link {
    async fn call(&self, method: &str, params: Value) -> Result<Envelope, TargetError> {
        match method {
            GetSurroundings::METHOD => self.surroundings().await,
            Drive::METHOD | Track::METHOD => self.drive(method, params).await,
            _ => self.call_probe(method, params).await,
        }
    }

    fn files(&self) -> Arc<dyn Files> {
        match self.probe.as_ref().filter(|_| !self.shares_files) {
            Some(probe) => Arc::new(RemoteFiles(Target::new(probe.clone()))),
            None => Arc::new(LocalFiles),
        }
    }
}
