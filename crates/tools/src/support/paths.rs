//! What the tools that read files have in common.

use std::io;
use std::path::{Path, PathBuf};

use girb_safety::judge_read;
use girb_toolbox::{Action, ToolContext, ToolError};

/// A path as a model writes it: absolute, relative, under `~`, or the name of a loaded gem.
/// With none, it is the project.
pub fn resolve(path: Option<&str>, context: &ToolContext) -> PathBuf {
    let project = &context.project;
    let Some(path) = path.filter(|path| !path.is_empty()) else { return project.root.clone() };
    if let (Some(rest), Some(home)) = (path.strip_prefix("~/"), context.scope().home) {
        return home.join(rest);
    }
    let resolved = project.resolve(path);
    project.gem_folder(path).filter(|_| !resolved.exists()).map_or(resolved, Path::to_owned)
}

pub fn reading(text: String, path: Option<&str>, context: &ToolContext) -> Action {
    let risk = judge_read(&resolve(path, context), &context.scope());
    Action { risks: risk.into_iter().collect(), ..Action::harmless(text) }
}

/// Such as `*.rb in lib`.
pub fn within(pattern: &str, path: Option<&str>) -> String {
    path.map_or(pattern.to_owned(), |path| format!("{pattern} in {path}"))
}

pub fn failure(path: &Path, error: &io::Error, context: &ToolContext) -> ToolError {
    let path = context.project.display(path);
    ToolError::new(match error.kind() {
        io::ErrorKind::NotFound => format!("{path} does not exist."),
        io::ErrorKind::FileTooLarge => format!("{path}: {error}. search_code can still search it."),
        _ => format!("{path}: {error}"),
    })
}
