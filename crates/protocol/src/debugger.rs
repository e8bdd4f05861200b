//! Requests that move a program under the debugger, and what they report.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::request;
use crate::state::{BacktraceFrame, Location, RubyError, Variable};

/// A launched or attached probe's first notification. It carries the process's `pid`.
pub const HELLO: &str = "hello";
/// Its last notification, when the program ends. It carries a [`Progress`].
pub const ENDED: &str = "ended";
/// The core's notification that gives up on the calls that it has made so far.
pub const CANCEL: &str = "cancel";
/// The core's notification that it is leaving, and that the program is to run on.
pub const DETACH: &str = "detach";

/// One command of the debugger's, with its name spelled out, or `pause` or `wait`.
#[derive(Debug, Serialize)]
pub struct Drive {
    pub command: String,
    /// How long to wait for the next stop.
    pub seconds: f64,
    /// Whether a breakpoint that the command sets outlasts the turn.
    pub keep: bool,
}
request!(Drive, "drive", Progress);

impl Drive {
    pub fn command(command: &str, seconds: f64) -> Drive {
        Drive { command: command.to_owned(), seconds, keep: true }
    }

    /// Reports the next stop, or at once the present one.
    pub fn wait(seconds: f64) -> Drive {
        Drive::command("wait", seconds)
    }
}

#[derive(Debug, Serialize)]
pub struct Track {
    pub file: PathBuf,
    #[serde(flatten)]
    pub spot: Spot,
    pub expressions: Vec<String>,
    pub until: Option<String>,
    pub seconds: f64,
}
request!(Track, "track", Progress);

/// A line that runs, with what the syntax around it says.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Spot {
    pub line: usize,
    /// Whether the body of a block on that line is meant, and not the line's own statement.
    pub in_block: bool,
    pub r#loop: Option<LoopExit>,
}

/// Where the program goes when a loop ends.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct LoopExit {
    pub next_line: Option<usize>,
    /// The last line of the method or block that holds the loop.
    pub scope_end: Option<usize>,
}

/// Returns the question that a line asks. A line that asks none is added to the typed history.
#[derive(Debug, Serialize)]
pub struct Typed {
    pub line: String,
}
request!(Typed, "typed", Option<String>);

/// Removes the breakpoints that were set without `keep`.
#[derive(Debug, Serialize)]
pub struct EndTurn {}
request!(EndTurn, "end_turn", ());

#[derive(Debug, Deserialize)]
pub struct Progress {
    pub state: State,
    /// What the debugger printed.
    #[serde(default)]
    pub output: String,
    #[serde(default)]
    pub program_output: String,
    #[serde(default)]
    pub notes: Vec<String>,
    pub tracked: Option<Samples>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Stopped(Box<Stop>),
    /// Still at the stop that was last reported. Only a command that moves nothing gives this.
    Unchanged,
    Running,
    Exited(Exit),
}

#[derive(Debug, Deserialize)]
pub struct Cause {
    /// Such as `step`, `pause`, or a breakpoint's description.
    pub reason: String,
    pub pid: u32,
    pub thread: String,
    pub thread_count: usize,
    /// The exception that was caught, or that nothing rescued.
    pub error: Option<RubyError>,
}

#[derive(Debug, Deserialize)]
pub struct Stop {
    #[serde(flatten)]
    pub cause: Cause,
    /// The selected frame.
    pub frame: Option<BacktraceFrame>,
    pub frame_index: usize,
    pub variables: Vec<Variable>,
    /// Whether `variables` leaves out those that are as they were at the last stop.
    pub only_changes: bool,
    /// The names of those that are left out because an earlier stop showed the same long text.
    pub as_before: Vec<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Exit {
    pub status: Option<i32>,
    pub signal: Option<i32>,
    pub error: Option<RubyError>,
    pub breakpoints: Vec<String>,
}

#[derive(Debug, Deserialize)]
pub struct Samples {
    pub expressions: Vec<String>,
    pub count: usize,
    pub first: Vec<Sample>,
    /// The first few samples in which a value's class changed.
    pub changes: Vec<Sample>,
    pub change_count: usize,
    /// The numbers of the samples that were taken after the loop.
    pub loop_ends: Vec<usize>,
    /// The values of the latest samples, row by row, with [`Samples::SEPARATOR`] between them.
    pub latest: String,
}

impl Samples {
    pub const SEPARATOR: char = '\x7f';
}

#[derive(Debug, Deserialize)]
pub struct Sample {
    pub number: usize,
    pub values: Vec<String>,
}

/// What the debugger adds to a question's state. There is none unless the program is stopped.
#[derive(Debug, Serialize)]
pub struct GetOverview {}
request!(GetOverview, "overview", Option<Overview>);

#[derive(Debug, Deserialize)]
pub struct Overview {
    #[serde(flatten)]
    pub cause: Cause,
    pub frames: Vec<StackFrame>,
    pub frame_index: usize,
    pub threads: Vec<Thread>,
    pub breakpoints: Vec<String>,
}

#[derive(Debug, Deserialize)]
pub struct StackFrame {
    #[serde(flatten)]
    pub frame: BacktraceFrame,
    pub locals: Vec<Variable>,
}

#[derive(Debug, Deserialize)]
pub struct Thread {
    pub name: String,
    pub location: Option<Location>,
    /// It has reached a stop of its own, which is reported once the current thread moves on.
    pub waits_to_stop: bool,
}

/// Answers for the first paths, as many as `max_bytes` allows.
#[derive(Debug, Serialize)]
pub struct ReadFiles {
    pub paths: Vec<PathBuf>,
    pub max_bytes: u64,
}
request!(ReadFiles, "read_files", Vec<FileContent>);

#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FileContent {
    Base64(String),
    Errno(i32),
    Problem(String),
}

#[derive(Debug, Serialize)]
pub struct ListFiles {
    pub folder: PathBuf,
    /// The names of folders to leave out.
    pub skipped: Vec<String>,
}
request!(ListFiles, "list_files", FileList);

#[derive(Debug, Deserialize)]
pub struct FileList {
    pub files: Vec<PathBuf>,
    pub complete: bool,
    pub errno: Option<i32>,
}
