//! Rails: what goes with a question, the tools, and the guard on code as it runs.

pub mod context;
pub mod effects;
pub mod puma;
mod sql;
pub mod supervisor;
pub mod tools;
