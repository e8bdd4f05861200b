//! `cat` and `gl`.

use std::path::PathBuf;

use async_trait::async_trait;
use girb_toolbox::wording::count;
use girb_toolbox::{Action, Effect, Tool, ToolContext, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::paths;

pub const MAX_PATHS: usize = 20_000;

pub struct Cat;

#[derive(Deserialize, JsonSchema)]
pub struct Lines {
    path: String,
    off: Option<usize>,
    lim: Option<usize>,
}

#[async_trait]
impl Tool for Cat {
    type Arguments = Lines;

    const NAME: &str = "cat";
    const DESCRIPTION: &str = "A file's exact text, or `lim` lines from line number `off`.";
    const EFFECT: Effect = Effect::Reads;

    async fn action(&self, lines: &Lines, context: &ToolContext) -> Action {
        paths::reading(lines.path.clone(), Some(&lines.path), context)
    }

    async fn run(&self, lines: Lines, context: &ToolContext) -> Result<Value, ToolError> {
        let path = paths::resolve(Some(&lines.path), context);
        let text = context.files().read_text(&path).await;
        let text = text.map_err(|error| paths::failure(&path, &error, context))?;
        context.gate().learn_file(&path, &text);
        let from_offset = text.split_inclusive('\n').skip(lines.off.unwrap_or(1).saturating_sub(1));
        Ok(json!({"text": from_offset.take(lines.lim.unwrap_or(usize::MAX)).collect::<String>()}))
    }

    fn summarize(&self, result: &Value) -> String {
        super::line_count(result)
    }
}

pub struct Glob;

#[derive(Deserialize, JsonSchema)]
pub struct Pattern {
    pattern: String,
    path: Option<String>,
}

#[async_trait]
impl Tool for Glob {
    type Arguments = Pattern;

    const NAME: &str = "gl";
    const DESCRIPTION: &str = "The paths that match a glob.";
    const EFFECT: Effect = Effect::Reads;

    async fn action(&self, glob: &Pattern, context: &ToolContext) -> Action {
        let path = glob.path.as_deref();
        paths::reading(paths::within(&glob.pattern, path), path, context)
    }

    async fn run(&self, glob: Pattern, context: &ToolContext) -> Result<Value, ToolError> {
        let folder = paths::resolve(glob.path.as_deref(), context);
        let found = context.files().find(&glob.pattern, &folder, MAX_PATHS).await;
        let found = found.map_err(|error| paths::failure(&folder, &error, context))?;
        Ok(listing(&found.items, found.complete, context))
    }

    fn summarize(&self, result: &Value) -> String {
        path_count(result)
    }
}

pub fn listing(paths: &[PathBuf], is_complete: bool, context: &ToolContext) -> Value {
    let paths: Vec<String> = paths.iter().map(|path| context.project.display(path)).collect();
    json!({"paths": paths, "note": (!is_complete).then_some("there may be more; narrow it")})
}

pub fn path_count(result: &Value) -> String {
    count(result["paths"].as_array().map_or(0, Vec::len), "file", "files")
}
