//! One module for each command.

pub mod attach;
pub mod completions;
pub mod console;
pub mod core;
pub mod doctor;
pub mod exec;
pub mod man;
pub mod mcp;
pub mod models;
pub mod sessions;
pub mod why;
