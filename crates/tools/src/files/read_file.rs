use async_trait::async_trait;
use girb_target::files::numbered_lines;
use girb_toolbox::wording::count;
use girb_toolbox::{Action, Effect, Tool, ToolContext, ToolError, field};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::paths;

const MAX_LINES: usize = 400;
/// Under the gate's limit, so that a page ends on a whole line and loses nothing from its middle.
const MAX_BYTES: usize = 13_000;

pub struct ReadFile;

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    path: String,
    start_line: Option<usize>,
    end_line: Option<usize>,
}

#[async_trait]
impl Tool for ReadFile {
    type Arguments = Arguments;

    const NAME: &str = "read_file";
    const DESCRIPTION: &str = "A file's numbered lines.";
    const EFFECT: Effect = Effect::Reads;
    const TAKES_TARGET: bool = true;

    async fn action(&self, arguments: &Arguments, context: &ToolContext) -> Action {
        paths::reading(arguments.path.clone(), Some(&arguments.path), context)
    }

    async fn run(&self, arguments: Arguments, context: &ToolContext) -> Result<Value, ToolError> {
        let path = paths::resolve(Some(&arguments.path), context);
        let text = context.files().read_text(&path).await;
        let text = text.map_err(|error| paths::failure(&path, &error, context))?;
        context.gate().learn_file(&path, &text);
        let total = text.lines().count();
        let start = arguments.start_line.unwrap_or(1).max(1);
        let end = arguments.end_line.unwrap_or(total).min(total);
        if start > end && total > 0 {
            let lines = count(total, "line", "lines");
            return Err(ToolError::new(format!("That range is empty. The file has {lines}.")));
        }
        let last = end.min(start.saturating_add(MAX_LINES - 1));
        let mut content = numbered_lines(&text, 1, start..=last, None);
        if content.len() > MAX_BYTES {
            let page = &content[..content.floor_char_boundary(MAX_BYTES)];
            content.truncate(page.rfind('\n').unwrap_or(page.len()));
        }
        let next = start + content.lines().count();
        let mut result = json!({"path": context.project.display(&path), "total_lines": total, "content": content});
        if next <= end {
            result["next_start_line"] = next.into();
        }
        Ok(result)
    }

    fn summarize(&self, result: &Value) -> String {
        count(field(result, "content").lines().count(), "line", "lines")
    }
}
