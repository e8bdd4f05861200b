//! One module for each command.

pub mod attach;
pub mod completions;
pub mod console;
pub mod core;
pub mod dap;
pub mod doctor;
pub mod exec;
pub mod man;
pub mod mcp;
pub mod models;
pub mod query;
mod recording_settings;
pub mod runs;
pub mod sessions;
pub mod setup;
pub mod why;

/// One thread is enough, since girb mostly waits for other processes.
fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()
}
