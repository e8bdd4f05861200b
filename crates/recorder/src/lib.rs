//! Runs a command once and records what its Ruby code did.
//!
//! [`record`] runs it to its end. [`Run`] also gives the report while a failed process is still alive.

mod changes;
mod command;
mod family;
mod hangs;
mod output;
mod questions;
mod recording;
mod requests;
mod run;
pub mod saved;
mod selection;
mod server;
mod wire;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

pub use girb_origin::{Failure, Provenance, Report, Status, Style, query, replay};
pub use recording::Recording;
pub use requests::RequestObserver;
pub use run::Run;

#[derive(Debug, Clone)]
pub struct Options {
    /// A lone Ruby file is run with Ruby.
    pub command: Vec<OsString>,
    pub directory: PathBuf,
    /// Added to girb's own environment.
    pub environment: Vec<(OsString, OsString)>,
    /// Libraries to record as well, or `all`.
    pub into: Vec<String>,
    /// Counts until the command ends, or until [`Run::so_far`] gives a report.
    pub timeout: Option<Duration>,
    /// A file for the command to read as its standard input.
    pub input: Option<PathBuf>,
    pub output: Output,
    /// More of girb's features for every Ruby to load, after the recorder.
    pub preload: Vec<String>,
    /// A text whose appearance is to be explained.
    pub quoted: Option<String>,
    /// Whether to look for what makes it slow or big.
    pub cost: bool,
    /// A git revision at which it worked.
    pub since: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Output {
    /// The command has girb's terminal, and the report holds none of its output.
    Stream,
    /// The same, except that the report also holds what goes to a pipe or a file.
    StreamAndCapture,
    /// The report holds the output, and the command reads girb's standard input.
    CaptureWithInput,
    /// The command shares nothing with girb's terminal.
    Capture,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no command to run")]
    NoCommand,
    #[error("cannot run `{command}`: {reason}")]
    Start { command: String, reason: String },
    #[error("cannot tell what has changed: {0}")]
    Since(String),
    #[error("quote a part of the output: some text, of at most {0} bytes")]
    Quoted(usize),
    #[error("cannot record: {0}")]
    Io(#[from] io::Error),
}

/// A report, and the recording behind it.
pub struct Recorded {
    pub report: Report,
    pub recording: Recording,
}

impl Options {
    pub fn new(
        command: impl IntoIterator<Item = impl Into<OsString>>,
        directory: impl Into<PathBuf>,
    ) -> Options {
        Options {
            command: command.into_iter().map(Into::into).collect(),
            directory: directory.into(),
            environment: Vec::new(),
            into: Vec::new(),
            timeout: None,
            input: None,
            output: Output::Capture,
            preload: Vec::new(),
            quoted: None,
            cost: false,
            since: None,
        }
    }
}

/// Runs a command to its end. Dropping the future ends the command.
pub async fn record(options: Options) -> Result<Recorded, Error> {
    Run::start(options)?.finish().await
}
