//! A program that girb has launched or attached to.

mod address;
mod attach;
mod child;
mod dap_client;
mod launch;
mod probe_link;
mod remote_files;

use std::io;
use std::sync::Arc;

use girb_protocol::debugger::{Drive, Progress};

pub use address::{Address, discover};
pub use launch::Launch;

use crate::{Target, TargetError};
use probe_link::Link;

/// Each is written for whoever asked, person or model.
#[derive(Debug, thiserror::Error)]
pub enum DebuggeeError {
    #[error("{0}")]
    Invalid(String),
    #[error("cannot run {program}: {error}")]
    NotStarted { program: String, error: io::Error },
    #[error("cannot attach to {address}: {problem}")]
    NotAttached { address: String, problem: String },
    #[error(transparent)]
    Target(#[from] TargetError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Dropping it ends a launched program, and leaves an attached one running. So does girb's own end.
pub struct Debuggee {
    name: String,
    link: Arc<Link>,
    target: Target,
}

impl Debuggee {
    /// Returns at the first stop or the exit, or when `patience` runs out.
    pub async fn launch(launch: Launch) -> Result<(Debuggee, Progress), DebuggeeError> {
        let name = launch.command.join(" ");
        let (link, notes) = launch::start(launch).await?;
        let (debuggee, mut progress) = Debuggee::open(name, link).await?;
        progress.notes.splice(..0, notes);
        Ok((debuggee, progress))
    }

    /// Pauses the program if it is running.
    pub async fn attach(address: &Address) -> Result<(Debuggee, Progress), DebuggeeError> {
        let name = address.to_string();
        match attach::connect(address).await {
            Ok(link) => Debuggee::open(name, link).await,
            Err(problem) => Err(DebuggeeError::NotAttached { address: name, problem }),
        }
    }

    /// The first stop is read through the target itself, which notes the secrets among its variables.
    async fn open(name: String, link: Link) -> Result<(Debuggee, Progress), DebuggeeError> {
        let link = Arc::new(link);
        let debuggee = Debuggee { name, target: Target::new(link.clone()), link };
        let progress = debuggee.target.request(Drive::wait(0.0)).await?;
        Ok((debuggee, progress))
    }

    pub fn target(&self) -> Target {
        self.target.clone()
    }

    /// The command, or the address.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn pid(&self) -> u32 {
        self.link.pid()
    }

    /// While this stays the same, so do the surroundings. There is none while the program runs.
    pub fn surroundings_edition(&self) -> Option<u64> {
        self.link.surroundings_edition()
    }

    pub fn is_launched(&self) -> bool {
        self.link.child.is_some()
    }

    pub fn has_ended(&self) -> bool {
        self.link.has_ended()
    }

    /// Returns once a launched program has ended, or an attached one is running with no breakpoints.
    pub async fn detach(&self) {
        self.link.release();
        self.link.closed().await;
    }
}

impl Drop for Debuggee {
    fn drop(&mut self) {
        self.link.release();
    }
}
