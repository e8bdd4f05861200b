//! The tools that only scripts have. Each returns `text` or `paths`, which runtime.js unwraps.

mod files;
mod haiku;
mod help;
mod search;
mod shell;

use std::sync::Arc;

use girb_toolbox::wording::count;
use girb_toolbox::{AnyTool, Models};
use serde_json::Value;

pub use self::shell::repository;

/// `callable` names the other tools that the script has.
pub fn all(models: Arc<Models>, callable: Vec<String>) -> Vec<Arc<dyn AnyTool>> {
    vec![
        Arc::new(files::Cat),
        Arc::new(files::Glob),
        Arc::new(search::Ripgrep),
        Arc::new(search::MatchingFiles),
        Arc::new(shell::Shell),
        Arc::new(shell::GitHub),
        Arc::new(haiku::Haiku(models)),
        Arc::new(help::Help { callable }),
    ]
}

fn line_count(result: &Value) -> String {
    count(result["text"].as_str().unwrap_or_default().lines().count(), "line", "lines")
}
