//! The tools that only scripts have. Each returns `text` or `paths`, which runtime.js unwraps.

mod files;
mod haiku;
mod help;
mod search;
mod shell;

use std::sync::Arc;

use serde_json::Value;

pub use self::shell::repository;
use crate::tools::{AnyTool, count};

pub fn find(name: &str) -> Option<Arc<dyn AnyTool>> {
    let tools: [Arc<dyn AnyTool>; 8] = [
        Arc::new(files::Cat),
        Arc::new(files::Glob),
        Arc::new(search::Ripgrep),
        Arc::new(search::MatchingFiles),
        Arc::new(shell::Shell),
        Arc::new(shell::GitHub),
        Arc::new(haiku::Haiku),
        Arc::new(help::Help),
    ];
    tools.into_iter().find(|tool| tool.name() == name)
}

fn line_count(result: &Value) -> String {
    count(result["text"].as_str().unwrap_or_default().lines().count(), "line", "lines")
}
