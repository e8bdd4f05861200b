//! What went wrong, as the process told it.

use serde::{Deserialize, Serialize};

use crate::program::Source;
use crate::value::Identity;

#[derive(Clone, Serialize, Deserialize)]
pub struct Failure {
    /// An index into the run's processes.
    pub process: usize,
    /// The number of the test's segment, if it happened in one.
    pub test: Option<u32>,
    pub cause: Cause,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Cause {
    /// An exception, then its causes.
    Raised(Vec<Exception>),
    /// It was stopped: by the time limit, or else by the exception in `stop`. The main thread comes first.
    Hang { stop: Vec<Exception>, threads: Vec<ThreadState> },
}

impl Cause {
    /// What ended the test or the process.
    pub fn errors(&self) -> &[Exception] {
        let (Cause::Raised(errors) | Cause::Hang { stop: errors, .. }) = self;
        errors
    }

    /// With those that threads died of.
    pub(crate) fn all_errors_mut(&mut self) -> impl Iterator<Item = &mut Exception> {
        let (errors, threads) = match self {
            Cause::Raised(errors) => (errors, &mut [][..]),
            Cause::Hang { stop, threads } => (stop, &mut threads[..]),
        };
        errors.iter_mut().chain(threads.iter_mut().flat_map(|it| &mut it.death))
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Exception {
    pub identity: Identity,
    /// Its class, then that class's ancestors.
    pub classes: Vec<String>,
    pub message: String,
    pub receiver: Option<Identity>,
    pub key: Option<Identity>,
    /// What a NameError missed, and the methods and constants that were there.
    pub name: String,
    pub known_names: Vec<String>,
    /// The file of a syntax error.
    pub unparsed: Option<Source>,
    pub backtrace: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ThreadState {
    pub identity: Identity,
    pub name: String,
    /// As `Thread#status` gives it, or `dead`.
    pub status: String,
    pub backtrace: Vec<String>,
    pub death: Option<Exception>,
}
