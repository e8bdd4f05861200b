//! `launch`, `attach`, `targets` and `detach`.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures::future::join_all;
use girb_protocol::debugger::{Progress, State};
use girb_protocol::state::TakeSnapshot;
use girb_safety::{Risk, RiskKind, is_loopback};
use girb_target::debuggee::{self, Address, Debuggee, DebuggeeError, discover};
use girb_target::project::Project;
use girb_toolbox::arguments::NoArguments;
use girb_toolbox::wording::count;
use girb_toolbox::{Action, Effect, Offer, Tool, ToolContext, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::registry::{Entry, Targets, list};
use super::routing;
use super::routing::aimed;
use crate::live::debugging::{add_notes, present};
use crate::support::command_line::words_of;

pub struct Launch(pub Arc<Targets>);

#[derive(Deserialize, JsonSchema)]
pub struct Command {
    /// Words, such as ["ruby","app.rb"]
    command: Vec<String>,
    /// file:line or Class#method, with an optional " if: COND"
    #[serde(default)]
    breakpoints: Vec<String>,
    cwd: Option<String>,
    /// Seconds to wait for a stop; give a few for a server
    wait: Option<f64>,
}

#[async_trait]
impl Tool for Launch {
    type Arguments = Command;

    const NAME: &str = "launch";
    const DESCRIPTION: &str = "Run a Ruby command under the debugger. Returns its target id and \
        first stop: a breakpoint, `debugger`, an uncaught exception (kept open), or the exit.";
    const EFFECT: Effect = Effect::Acts;

    fn offer(&self, context: &ToolContext) -> Offer {
        super::offer(context)
    }

    async fn action(&self, arguments: &Command, _context: &ToolContext) -> Action {
        Action::risky(arguments.command.join(" "), RiskKind::Subprocess)
    }

    async fn run(&self, arguments: Command, context: &ToolContext) -> Result<Value, ToolError> {
        let Command { command, breakpoints, cwd, wait } = arguments;
        let cwd = std::path::absolute(cwd.filter(|cwd| !cwd.is_empty()).unwrap_or(".".into()));
        let cwd = cwd.map_err(DebuggeeError::from)?;
        let wait = wait.map(|seconds| Duration::from_secs_f64(seconds.clamp(1.0, 86_400.0)));
        let patience = wait.unwrap_or(context.settings.eval_timeout);
        let command = words_of(&command, &cwd);
        let launch = debuggee::Launch { command, breakpoints, cwd: cwd.clone(), patience };
        let (debuggee, progress) = Debuggee::launch(launch).await?;
        Ok(adopt(&self.0, debuggee, progress, Project::around(cwd).into(), context).await)
    }

    fn summarize(&self, result: &Value) -> String {
        result["target"].as_str().unwrap_or_default().to_owned()
    }
}

pub struct Attach(pub Arc<Targets>);

#[derive(Deserialize, JsonSchema)]
pub struct Where {
    /// Socket, port or host:port; default: the only local socket
    address: Option<String>,
}

#[async_trait]
impl Tool for Attach {
    type Arguments = Where;

    const NAME: &str = "attach";
    const DESCRIPTION: &str = "Attach to an `rdbg --open` process, and pause it.";
    const EFFECT: Effect = Effect::Acts;

    fn offer(&self, context: &ToolContext) -> Offer {
        super::offer(context)
    }

    async fn action(&self, arguments: &Where, _context: &ToolContext) -> Action {
        let mut action = Action::harmless(arguments.address.clone().unwrap_or_default());
        if let Ok(Address::Tcp { host, .. }) = Address::choose(arguments.address.as_deref())
            && !is_loopback(&host)
        {
            action.risks.push(Risk { kind: RiskKind::Network, evidence: host });
        }
        action
    }

    async fn run(&self, arguments: Where, context: &ToolContext) -> Result<Value, ToolError> {
        let address = Address::choose(arguments.address.as_deref())?;
        // The debugger takes one client at a time, and would leave a second waiting.
        let is_same = |entry: &Arc<Entry>| entry.debuggee.name() == address.to_string();
        if let Some(entry) = self.0.live().into_iter().find(is_same) {
            let mut result = routing::state(&entry, &aimed(&entry, context)).await?;
            result["target"] = entry.id.clone().into();
            return Ok(result);
        }
        let (debuggee, progress) = Debuggee::attach(&address).await?;
        Ok(adopt(&self.0, debuggee, progress, context.project.clone(), context).await)
    }

    fn summarize(&self, result: &Value) -> String {
        result["target"].as_str().unwrap_or_default().to_owned()
    }
}

/// `project` stands in for a program that cannot say where it is.
async fn adopt(
    targets: &Targets,
    debuggee: Debuggee,
    progress: Progress,
    project: Arc<Project>,
    context: &ToolContext,
) -> Value {
    let others = targets.live();
    let entry = targets.add(debuggee, project);
    let _ = entry.refresh(context).await;
    if matches!(progress.state, State::Stopped(_)) {
        // The first stop was described before there was a target to tell the gate of its secrets.
        let _ = entry.debuggee.target().request(TakeSnapshot {}).await;
    }
    let context = aimed(&entry, context);
    let mut result = present(progress, &context).await;
    context.gate();
    let note = format!("Also live: {}. Name a `target` in each call, or detach.", list(&others));
    add_notes(&mut result, (!others.is_empty()).then_some(note));
    if let Some(fields) = result.as_object_mut() {
        fields.shift_insert(0, "target".into(), entry.id.clone().into());
    }
    result
}

pub struct ListTargets(pub Arc<Targets>);

#[async_trait]
impl Tool for ListTargets {
    type Arguments = NoArguments;

    const NAME: &str = "targets";
    const DESCRIPTION: &str = "List the targets, and local processes to attach to.";
    const EFFECT: Effect = Effect::Recalls;

    fn offer(&self, context: &ToolContext) -> Offer {
        super::offer(context)
    }

    async fn action(&self, _arguments: &NoArguments, _context: &ToolContext) -> Action {
        Action::default()
    }

    async fn run(
        &self,
        _arguments: NoArguments,
        context: &ToolContext,
    ) -> Result<Value, ToolError> {
        let entries = self.0.all();
        let targets = join_all(entries.iter().map(|entry| described(entry, context))).await;
        let mut result = json!({"targets": targets});
        let mut sockets: Vec<String> =
            discover().iter().map(|it| it.display().to_string()).collect();
        sockets.retain(|socket| entries.iter().all(|entry| entry.debuggee.name() != socket));
        if !sockets.is_empty() {
            result["attachable"] = sockets.into();
        }
        Ok(result)
    }

    fn summarize(&self, result: &Value) -> String {
        count(result["targets"].as_array().map_or(0, Vec::len), "target", "targets")
    }
}

async fn described(entry: &Entry, context: &ToolContext) -> Value {
    let Entry { id, debuggee, .. } = entry;
    let state = match entry.glance(context).await {
        _ if debuggee.has_ended() => "ended",
        true if entry.project().surroundings.stopped => "stopped",
        _ => "running",
    };
    let source = if debuggee.is_launched() { "command" } else { "address" };
    json!({"target": id, source: debuggee.name(), "pid": debuggee.pid(), "state": state})
}

pub struct Detach(pub Arc<Targets>);

#[async_trait]
impl Tool for Detach {
    type Arguments = NoArguments;

    const NAME: &str = "detach";
    const DESCRIPTION: &str = "End a launched program, or let an attached one run on.";
    const EFFECT: Effect = Effect::Acts;
    // It must also work on a program that no longer answers.
    const TAKES_TARGET: bool = true;

    fn offer(&self, context: &ToolContext) -> Offer {
        super::offer(context)
    }

    async fn action(&self, _arguments: &NoArguments, context: &ToolContext) -> Action {
        Action::harmless(self.0.of(context).map(|entry| entry.id.clone()).unwrap_or_default())
    }

    async fn run(
        &self,
        _arguments: NoArguments,
        context: &ToolContext,
    ) -> Result<Value, ToolError> {
        let targets = &self.0;
        let entry = targets.current(context)?;
        targets.remove(&entry.id);
        let runs_on = !entry.debuggee.is_launched() && !entry.debuggee.has_ended();
        entry.debuggee.detach().await;
        if entry.project().surroundings.rails.is_some() {
            context.toolbox.announce_change();
        }
        Ok(json!({"detached": entry.id, "state": if runs_on { "running" } else { "ended" }}))
    }

    fn summarize(&self, result: &Value) -> String {
        result["state"].as_str().unwrap_or_default().to_owned()
    }
}
