//! A line of the program.

use std::path::PathBuf;

use serde::Deserialize;

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct Location {
    pub file: PathBuf,
    pub line: i64,
}
