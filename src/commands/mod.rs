//! One module for each command.

pub mod console;
pub mod core;
pub mod exec;
pub mod mcp;
pub mod sessions;
pub mod why;
