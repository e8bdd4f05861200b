//! Real Rubies, scratch projects and terminals for tests and benchmarks.

mod manual;
mod mcp;
mod piped;
mod process;
mod project;
mod rails;
mod ruby;
mod terminal;

pub use manual::{Block, Page, checkout};
pub use mcp::McpClient;
pub use piped::Piped;
pub use process::{cores_of, wait_until};
pub use project::Project;
pub use rails::Rails;
pub use ruby::{Ruby, dev_cache, ruby_files};
pub use terminal::Terminal;
