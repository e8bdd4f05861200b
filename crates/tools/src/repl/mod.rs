//! The `repl` tool: scripts that call the other tools.
//!
//! A script can only ask for calls, and each takes the path of any other tool call. Their results
//! reach it exact, and only what it returns passes the gate.

mod calls;
mod engine;
mod oversight;
mod registered;
mod schema;
mod scripts;
mod shorthands;

use std::sync::Arc;

use async_trait::async_trait;
use girb_toolbox::{Action, AnyTool, Effect, Models, Tool, ToolContext, ToolError, ToolSource};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use self::registered::RegisteredTool;
use self::scripts::{REPL, Scripts};

/// Gives `repl`, and the tools that its scripts have registered.
pub struct Scripting(Arc<Scripts>);

impl Scripting {
    pub fn new(models: Arc<Models>) -> Scripting {
        Scripting(Arc::new(Scripts::new(models)))
    }
}

impl ToolSource for Scripting {
    fn tools(&self, _context: &ToolContext) -> Vec<Arc<dyn AnyTool>> {
        let registered = self.0.registered().into_iter();
        let registered =
            registered.map(|spec| Arc::new(RegisteredTool { spec, scripts: self.0.clone() }) as _);
        [Arc::new(Repl(self.0.clone())) as _].into_iter().chain(registered).collect()
    }

    /// The sub-agent's caller may be a script, which holds its own context until that returns.
    fn for_subagent(self: Arc<Self>) -> Option<Arc<dyn ToolSource>> {
        Some(Arc::new(Scripting::new(self.0.models.clone())))
    }
}

struct Repl(Arc<Scripts>);

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    code: String,
    /// A few words for the user
    description: Option<String>,
}

#[async_trait]
impl Tool for Repl {
    type Arguments = Arguments;

    const NAME: &str = REPL;
    const DESCRIPTION: &str = "Run JavaScript that batches tools: many steps in one call. Async: \
        rb(code), dbg(command), sh(cmd), cat(path, line?, count?), put(path, text), \
        rg(regex, path?, {C, glob, i}?), rgf(regex), gl(glob), haiku(prompt, schema?), and any tool \
        as name({…}). Set o.key to values or promises and end with `o`; await only to use a value. \
        Variables last. help() has the rest: Agent, verify_fix, debug, registerTool.";
    const EFFECT: Effect = Effect::Acts;
    const TAKES_TARGET: bool = true;

    /// The script can do nothing itself, and each of its calls is judged when it is made.
    async fn action(&self, arguments: &Arguments, _context: &ToolContext) -> Action {
        Action::harmless(arguments.description.as_ref().unwrap_or(&arguments.code))
    }

    async fn run(&self, arguments: Arguments, context: &ToolContext) -> Result<Value, ToolError> {
        let mut task = json!({"script": arguments.code});
        if arguments.code.contains("REPO") {
            task["repo"] = shorthands::repository(context).await.into();
        }
        self.0.run(task, context).await
    }

    fn summarize(&self, result: &Value) -> String {
        summarize(result)
    }
}

fn summarize(report: &Value) -> String {
    match &report["result"] {
        Value::String(text) => text.clone(),
        Value::Object(fields) if fields.is_empty() => "done".to_owned(),
        other => other.to_string(),
    }
}
