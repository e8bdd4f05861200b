//! Real Rubies, scratch projects and terminals for tests and benchmarks.

mod project;
mod ruby;
mod terminal;

pub use project::Project;
pub use ruby::{Ruby, dev_cache};
pub use terminal::Terminal;
