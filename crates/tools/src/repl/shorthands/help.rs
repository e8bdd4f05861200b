use async_trait::async_trait;
use girb_toolbox::{Action, Effect, Tool, ToolContext, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

const REFERENCE: &str = include_str!("../../../prompts/repl_help.md");
/// Accepted for the girb gem's sake, and of no use to a model that does not know them.
const UNLISTED: [&str; 3] = ["continue_analysis", "get_current_directory", "model_info"];

pub struct Help {
    pub callable: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    name: Option<String>,
}

#[async_trait]
impl Tool for Help {
    type Arguments = Arguments;

    const NAME: &str = "help";
    const DESCRIPTION: &str = "The reference for scripts, or one tool's description and schema.";
    const EFFECT: Effect = Effect::Recalls;

    async fn action(&self, arguments: &Arguments, _context: &ToolContext) -> Action {
        Action::harmless(arguments.name.clone().unwrap_or_default())
    }

    async fn run(&self, arguments: Arguments, context: &ToolContext) -> Result<Value, ToolError> {
        let text = match arguments.name.as_deref() {
            None | Some("" | "repl") => reference(&self.callable, context),
            Some("Edit") => about("edit_file", context).await?,
            Some("Write") => about("write_file", context).await?,
            Some("Agent") => about("agent", context).await?,
            Some(name) => about(name, context).await?,
        };
        Ok(json!({"text": text}))
    }

    fn summarize(&self, result: &Value) -> String {
        super::line_count(result)
    }
}

fn reference(callable: &[String], context: &ToolContext) -> String {
    let names: Vec<&str> =
        callable.iter().map(String::as_str).filter(|it| !UNLISTED.contains(it)).collect();
    let servers = context.toolbox.prompt(context);
    format!("{REFERENCE}\nTools, each as name({{…}}): {}.\n{servers}", names.join(", "))
}

async fn about(name: &str, context: &ToolContext) -> Result<String, ToolError> {
    let names_it = |line: &&str| {
        let forms = line.split_once(" → ").map_or("", |(forms, _)| forms);
        forms.split("), ").any(|form| form.split('(').next() == Some(name))
    };
    if let Some(line) = REFERENCE.lines().find(names_it) {
        return Ok(line.to_owned());
    }
    context.toolbox.help(name, context).await
}
