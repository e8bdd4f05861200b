//! A Ruby process as the core sees it.

pub mod connection;
pub mod dap_codec;
pub mod debuggee;
pub mod embedded;
pub mod files;
pub mod girbrc_host;
pub mod local_gems;
pub mod output_ends;
pub mod placement;
pub mod postmortem;
pub mod project;
pub mod screening;
pub mod script;
mod target;
mod transport;

pub use target::{Supervisor, Target};
pub use transport::{TargetError, Transport};
