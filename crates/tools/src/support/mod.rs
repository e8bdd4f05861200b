//! What several families of tools need. Nothing here is a tool, or uses one.

pub mod command_line;
pub mod declarations;
pub mod edits;
pub mod effects;
pub mod evaluation;
pub mod paths;
pub mod puma;
pub mod sql;
pub mod web;
