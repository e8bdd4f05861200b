//! The `repl` tool: scripts that call the other tools.
//!
//! A script can only ask for calls, and each takes the path of any other tool call. Their results
//! reach it exact, and only what it returns passes the gate.

mod calls;
mod engine;
mod oversight;
mod registered;
mod schema;
mod shorthands;

use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use async_trait::async_trait;
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use girb_model::ToolSpec;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::sleep;

use self::calls::Calls;
use self::engine::{Job, Message, Reply};
use self::oversight::Oversight;
use self::registered::RegisteredTool;
use crate::ToolContext;
use crate::guard::Action;
use crate::tools::{AnyTool, Effect, Tool, ToolError};

/// A registered tool's description goes with every request.
const MAX_DESCRIPTION_BYTES: usize = 2000;
const MAX_CALLS: usize = 5_000;
/// A script may take this many times `eval_timeout` in all, waiting included.
const TOTAL_TIME_FACTOR: u32 = 20;
/// A few of the engine's built-in loops cannot be interrupted. Past this, it is taken to be in one.
const GRACE: Duration = Duration::from_secs(10);

/// One JavaScript context, with its variables and the tools that its scripts have registered.
#[derive(Default)]
pub struct Scripts {
    /// Started by the first script. The lock makes scripts take turns.
    engine: tokio::sync::Mutex<Option<mpsc::Sender<Job>>>,
    registered: Mutex<Vec<ToolSpec>>,
}

impl Scripts {
    pub(crate) fn tools(&self) -> Vec<Arc<dyn AnyTool>> {
        let registered = self.registered.lock().expect("not poisoned");
        registered.iter().map(|spec| Arc::new(RegisteredTool(spec.clone())) as _).collect()
    }

    async fn run(&self, mut task: Value, context: &ToolContext) -> Result<Value, ToolError> {
        let toolbox = &context.services.toolbox;
        let names = |tools: Vec<Arc<dyn AnyTool>>| tools.iter().map(|it| it.name()).collect();
        task["reserved"] = names(toolbox.all());
        task["tools"] = names(callable(context));

        let mut engine = self.engine.lock().await;
        if engine.is_none() {
            let failure = |error| ToolError::new(format!("JavaScript could not start: {error}"));
            *engine = Some(engine::start().map_err(failure)?);
        }
        let oversight = Arc::new(Oversight::new(context.frontend.clone()));
        let overseen = ToolContext { frontend: oversight.clone(), ..context.clone() };
        let finished = drive(engine.as_ref().expect("started"), task, overseen).await;
        let (mut report, tools) = finished.unwrap_or_else(|| {
            *engine = None;
            let problem = "The script could not be stopped, so its context was replaced. \
                Variables and registered tools are lost.";
            (json!({"error": problem}), Some(Vec::new()))
        });
        tools.into_iter().for_each(|tools| self.set_registered(tools, context));
        if let Some(refusals) = oversight.refusals() {
            report["refused"] = refusals.into();
        }
        if report.get("error").is_some() { Err(ToolError(report)) } else { Ok(report) }
    }

    fn set_registered(&self, mut tools: Vec<ToolSpec>, context: &ToolContext) {
        for tool in &mut tools {
            tool.description = context.gate().pass_text(&tool.description, MAX_DESCRIPTION_BYTES);
            context.gate().redact_json(&mut tool.parameters);
        }
        let mut registered = self.registered.lock().expect("not poisoned");
        if *registered != tools {
            *registered = tools;
            context.services.toolbox.announce_change();
        }
    }
}

/// A script cannot wait for another, so it has no `repl`, and calls registered tools by itself.
fn callable(context: &ToolContext) -> Vec<Arc<dyn AnyTool>> {
    let registered = context.scripts.tools();
    let is_scripted =
        |name: &str| name == <Repl as Tool>::NAME || registered.iter().any(|it| it.name() == name);
    context.services.toolbox.usable(context).filter(|tool| !is_scripted(tool.name())).collect()
}

/// Serves a script's calls until it ends. `None` means that the engine no longer answers.
async fn drive(
    engine: &mpsc::Sender<Job>,
    task: Value,
    context: ToolContext,
) -> Option<(Value, Option<Vec<ToolSpec>>)> {
    let time = context.settings.eval_timeout;
    let cancel = context.cancel.child_token();
    let _stop_when_dropped = cancel.clone().drop_guard();
    let (messages, mut from_script) = tokio::sync::mpsc::unbounded_channel();
    let (to_script, replies) = mpsc::channel();
    engine.send(Job { task, time, messages, replies, cancel }).ok()?;

    let calls = Calls::new(context);
    let mut running = FuturesUnordered::new();
    let (mut count, mut is_late) = (0, false);
    let total_time = time * TOTAL_TIME_FACTOR;
    let mut deadline = Box::pin(sleep(total_time));
    loop {
        let reply = tokio::select! {
            message = from_script.recv() => match message? {
                Message::Finished { report, tools } => return Some((report, tools)),
                Message::Call(json) if count < MAX_CALLS => {
                    count += 1;
                    running.extend(calls.begin(&json));
                    continue;
                }
                Message::Call(_) => {
                    running.clear();
                    Reply::Stop(format!("The script made over {MAX_CALLS} calls, and was stopped."))
                }
            },
            Some((id, result)) = running.next() => Reply::Result { id, json: result.to_string() },
            () = &mut deadline, if !is_late => {
                is_late = true;
                running.clear();
                let seconds = total_time.as_secs_f64();
                Reply::Stop(format!("The script took over {seconds} s in all, and was stopped."))
            }
            () = sleep(time + GRACE), if running.is_empty() => return None,
        };
        let _ = to_script.send(reply);
    }
}

pub struct Repl;

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    code: String,
    /// A few words for the user
    description: Option<String>,
}

#[async_trait]
impl Tool for Repl {
    type Arguments = Arguments;

    const NAME: &str = "repl";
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
        context.scripts.run(task, context).await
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
