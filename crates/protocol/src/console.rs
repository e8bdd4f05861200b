//! What passes between the core and a console's terminal.

use serde::{Deserialize, Serialize};

use crate::request;

/// The probe's call that starts a turn. Its response ends the turn.
pub const ASK: &str = "ask";
/// The probe's notification that the user pressed Ctrl+C.
pub const CANCEL: &str = "cancel";
/// The core's notification that carries a [`Print`].
pub const PRINT: &str = "print";
/// The core's notification that what has been typed so far is to be dropped.
pub const DISCARD_INPUT: &str = "discard_input";

#[derive(Debug, Deserialize)]
pub struct Ask {
    pub question: String,
    pub terminal: Terminal,
}

#[derive(Debug, Clone, Copy, Default, Deserialize)]
pub struct Terminal {
    /// `None` for a pipe or a file.
    pub width: Option<usize>,
    pub color: bool,
    /// Whether a line can be erased and drawn again.
    pub animated: bool,
    /// Whether there is a person to answer a prompt.
    pub interactive: bool,
}

#[derive(Debug, Serialize)]
pub struct Print<'a> {
    pub text: &'a str,
    pub stream: Stream,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stream {
    Stdout,
    Stderr,
}

#[derive(Debug, Serialize)]
pub struct ReadLine {}
request!(ReadLine, "read_line", Option<String>);
