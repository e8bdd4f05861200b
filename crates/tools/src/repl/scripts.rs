//! One JavaScript context, and the running of a script in it.

use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use girb_model::ToolSpec;
use girb_toolbox::{AnyTool, Models, ToolContext, ToolError};
use serde_json::{Value, json};
use tokio::time::sleep;

use super::calls::Calls;
use super::engine::{Job, Message, Reply};
use super::oversight::Oversight;
use super::{engine, shorthands};

pub const REPL: &str = "repl";
/// A registered tool's description goes with every request.
const MAX_DESCRIPTION_BYTES: usize = 2000;
const MAX_CALLS: usize = 5_000;
/// A script may take this many times `eval_timeout` in all, waiting included.
const TOTAL_TIME_FACTOR: u32 = 20;
/// A few of the engine's built-in loops cannot be interrupted. Past this, it is taken to be in one.
const GRACE: Duration = Duration::from_secs(10);

/// Holds the variables, and the tools that scripts have registered.
pub struct Scripts {
    pub models: Arc<Models>,
    /// Started by the first script. The lock makes scripts take turns.
    engine: tokio::sync::Mutex<Option<mpsc::Sender<Job>>>,
    registered: Mutex<Vec<ToolSpec>>,
}

impl Scripts {
    pub fn new(models: Arc<Models>) -> Scripts {
        Scripts { models, engine: Default::default(), registered: Mutex::default() }
    }

    pub fn registered(&self) -> Vec<ToolSpec> {
        self.registered.lock().expect("not poisoned").clone()
    }

    pub async fn run(&self, mut task: Value, context: &ToolContext) -> Result<Value, ToolError> {
        let registered = self.registered();
        let names = |tools: Vec<Arc<dyn AnyTool>>| {
            let names = tools.into_iter().map(|tool| tool.name().to_owned());
            names.filter(|name| registered.iter().all(|spec| spec.name != *name))
        };
        // A script cannot wait for another, so it has no `repl`, and calls registered tools by itself.
        let callable: Vec<_> =
            names(context.toolbox.usable(context)).filter(|it| it != REPL).collect();
        task["reserved"] = names(context.toolbox.all(context)).collect();
        task["tools"] = json!(callable);

        let mut engine = self.engine.lock().await;
        if engine.is_none() {
            let failure = |error| ToolError::new(format!("JavaScript could not start: {error}"));
            *engine = Some(engine::start().map_err(failure)?);
        }
        let oversight = Arc::new(Oversight::new(context.frontend.clone()));
        let overseen = ToolContext { frontend: oversight.clone(), ..context.clone() };
        let shorthands = shorthands::all(self.models.clone(), callable);
        let finished = drive(engine.as_ref().expect("started"), task, shorthands, overseen).await;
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
        }
        let mut registered = self.registered.lock().expect("not poisoned");
        if *registered != tools {
            *registered = tools;
            context.toolbox.announce_change();
        }
    }
}

/// Serves a script's calls until it ends. `None` means that the engine no longer answers.
async fn drive(
    engine: &mpsc::Sender<Job>,
    task: Value,
    shorthands: Vec<Arc<dyn AnyTool>>,
    context: ToolContext,
) -> Option<(Value, Option<Vec<ToolSpec>>)> {
    let time = context.settings.eval_timeout;
    let cancel = context.cancel.child_token();
    let _stop_when_dropped = cancel.clone().drop_guard();
    let (messages, mut from_script) = tokio::sync::mpsc::unbounded_channel();
    let (to_script, replies) = mpsc::channel();
    engine.send(Job { task, time, messages, replies, cancel }).ok()?;

    let calls = Calls::new(shorthands, context);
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
