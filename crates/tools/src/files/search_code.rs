use async_trait::async_trait;
use girb_target::files::{Search, decode};
use girb_toolbox::wording::count;
use girb_toolbox::{Action, Effect, Tool, ToolContext, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::paths;

const MAX_MATCHES: usize = 80;

pub struct SearchCode;

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    pattern: String,
    /// File, folder or gem name; default: the project
    path: Option<String>,
    glob: Option<String>,
}

#[async_trait]
impl Tool for SearchCode {
    type Arguments = Arguments;

    const NAME: &str = "search_code";
    const DESCRIPTION: &str = "Search file contents with a ripgrep regex.";
    const EFFECT: Effect = Effect::Reads;
    const TAKES_TARGET: bool = true;

    async fn action(&self, arguments: &Arguments, context: &ToolContext) -> Action {
        let path = arguments.path.as_deref();
        paths::reading(paths::within(&arguments.pattern, path), path, context)
    }

    async fn run(&self, arguments: Arguments, context: &ToolContext) -> Result<Value, ToolError> {
        let path = paths::resolve(arguments.path.as_deref(), context);
        let search = Search {
            pattern: arguments.pattern,
            path: path.clone(),
            glob: arguments.glob.filter(|glob| !glob.is_empty()),
            limit: MAX_MATCHES,
            ..Search::default()
        };
        let found = context.files().search(search).await;
        let found = found.map_err(|error| paths::failure(&path, &error, context))?;
        let mut paths: Vec<_> = found.items.iter().map(|found| &found.path).collect();
        paths.dedup();
        for path in paths {
            // The search shows lines of a file that is not valid text, too.
            let text = decode(&context.files().read(path).await.unwrap_or_default());
            context.gate().learn_file(path, &text.unwrap_or_else(|invalid| invalid.lossy));
        }
        let lines = found.items.iter().map(|found| {
            format!(
                "{}:{}: {}",
                context.project.display(&found.path),
                found.line,
                found.text.trim()
            )
        });
        let matches = lines.collect::<Vec<_>>().join("\n");
        let mut result = json!({"count": found.items.len(), "matches": matches});
        if !found.complete {
            result["note"] = "There may be more. Narrow the pattern or the path.".into();
        }
        Ok(result)
    }

    fn summarize(&self, result: &Value) -> String {
        count(result["count"].as_u64().unwrap_or(0) as usize, "match", "matches")
    }
}
