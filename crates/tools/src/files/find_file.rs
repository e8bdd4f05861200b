use async_trait::async_trait;
use girb_toolbox::wording::count;
use girb_toolbox::{Action, Effect, Tool, ToolContext, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::paths;

const MAX_FILES: usize = 100;

pub struct FindFile;

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    pattern: String,
    directory: Option<String>,
}

#[async_trait]
impl Tool for FindFile {
    type Arguments = Arguments;

    const NAME: &str = "find_file";
    const DESCRIPTION: &str = "Find files by glob or by part of their path.";
    const EFFECT: Effect = Effect::Reads;
    const TAKES_TARGET: bool = true;

    async fn action(&self, arguments: &Arguments, context: &ToolContext) -> Action {
        let directory = arguments.directory.as_deref();
        paths::reading(paths::within(&arguments.pattern, directory), directory, context)
    }

    async fn run(&self, arguments: Arguments, context: &ToolContext) -> Result<Value, ToolError> {
        let folder = paths::resolve(arguments.directory.as_deref(), context);
        let found = context.files().find(&arguments.pattern, &folder, MAX_FILES).await;
        let found = found.map_err(|error| paths::failure(&folder, &error, context))?;
        let files: Vec<String> = found.items.iter().map(|it| context.project.display(it)).collect();
        let mut result = json!({"files": files});
        if !found.complete {
            result["note"] = "There may be more. Narrow the pattern or the directory.".into();
        }
        Ok(result)
    }

    fn summarize(&self, result: &Value) -> String {
        match result["files"].as_array().map(Vec::as_slice).unwrap_or_default() {
            [Value::String(only)] => only.clone(),
            files => count(files.len(), "file", "files"),
        }
    }
}
