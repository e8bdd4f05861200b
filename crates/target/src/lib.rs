//! A Ruby process as the core sees it.

pub mod connection;
pub mod debuggee;
pub mod embedded;
pub mod ends;
pub mod files;
pub mod host;
pub mod placement;
pub mod postmortem;
pub mod project;
mod screening;
mod target;

pub use target::{Supervisor, Target, TargetError, Transport};
