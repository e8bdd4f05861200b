//! Requests that read the program's state and change nothing.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use crate::location::Location;
use crate::{rails, request};

#[derive(Debug, Serialize)]
pub struct GetSurroundings {}
request!(GetSurroundings, "surroundings", Surroundings);

#[derive(Debug, Clone, Default, Deserialize)]
pub struct Surroundings {
    pub ruby_version: String,
    pub cwd: PathBuf,
    /// The current directory when girb was loaded.
    pub started_in: Option<PathBuf>,
    /// `Rails.root`.
    pub root: Option<PathBuf>,
    /// Where Ruby's library and installed gems are.
    pub library_roots: Vec<PathBuf>,
    /// The folder of each loaded gem, which a Gemfile may have put anywhere.
    pub gem_roots: Vec<PathBuf>,
    /// For each loaded gem that is a part of Ruby, the folder that holds its code among that of the others.
    #[serde(default)]
    pub default_gems: BTreeMap<String, PathBuf>,
    /// Whether the console is at a line of the program.
    pub stopped: bool,
    /// Whether the debugger is answering, and not a plain console.
    pub debugger: bool,
    pub rails: Option<rails::Application>,
}

#[derive(Debug, Serialize)]
pub struct TakeSnapshot {}
request!(TakeSnapshot, "snapshot", Snapshot);

#[derive(Debug, Deserialize)]
pub struct Snapshot {
    pub location: Option<Location>,
    #[serde(flatten)]
    pub state: FrameState,
    pub last_value: Option<Described>,
    pub inputs: Vec<Input>,
    pub failure: Option<Failure>,
    pub rails: Option<rails::Work>,
}

#[derive(Debug, Deserialize)]
pub struct FrameState {
    pub receiver: Described,
    pub locals: Vec<Variable>,
    pub instance_variables: Vec<Variable>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Described {
    pub class: String,
    pub text: String,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Variable {
    pub name: String,
    #[serde(flatten)]
    pub value: Described,
}

/// The last exception that reached the user.
#[derive(Debug, Deserialize)]
pub struct Failure {
    pub input_number: u64,
    /// The exception, then its causes.
    pub errors: Vec<RaisedError>,
}

#[derive(Debug, Deserialize)]
pub struct RaisedError {
    #[serde(flatten)]
    pub error: RubyError,
    /// The frame that raised and, when that was a library's, the project's frame that called it.
    pub frames: Vec<RaiseFrame>,
}

#[derive(Debug, Deserialize)]
pub struct RaiseFrame {
    pub location: Location,
    /// False when the locals were read afterwards, so that an `ensure` may have changed them.
    pub exact: bool,
    #[serde(flatten)]
    pub state: FrameState,
}

#[derive(Debug, Clone, Deserialize)]
pub struct RubyError {
    pub class: String,
    pub message: String,
    pub backtrace: Vec<BacktraceFrame>,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct BacktraceFrame {
    #[serde(flatten)]
    pub location: Location,
    pub label: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct ListInputs {}
request!(ListInputs, "inputs", Vec<Input>);

#[derive(Debug, Clone, Deserialize)]
pub struct Input {
    pub number: u64,
    pub code: String,
    /// Where Ruby believes the code to be, such as `(irb)` and 12.
    pub file: Option<String>,
    pub line: Option<i64>,
}

/// The ancestors of `self` and of each variable, by name.
#[derive(Debug, Serialize)]
pub struct GetVariableClasses {
    pub at_raise: bool,
}
request!(GetVariableClasses, "variable_classes", BTreeMap<String, Vec<String>>);
