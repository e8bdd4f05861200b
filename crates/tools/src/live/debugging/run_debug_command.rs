use async_trait::async_trait;
use girb_protocol::debugger::Drive;
use girb_protocol::evaluation::Evaluate;
use girb_safety::judge_debugger_command;
use girb_target::placement::{Purpose, split_place};
use girb_toolbox::{Action, Effect, Offer, Tool, ToolContext, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::command::Command;
use super::stop_report::{add_notes, present};
use super::{command, stop_report};
use crate::support::{evaluation, puma};

/// How the debugger starts a line that says a command did nothing.
const COMPLAINTS: [&str; 7] = [
    "[REPL ERROR]",
    "Can not ",
    "Not a constant name",
    "Unknown breakpoint format",
    "Unknown trace option",
    "out of frame index",
    "unrecognized argument",
];

const CRASHED: &str = "The program has crashed, and cannot move. Evaluate here and in the frames \
    above, or run it again with a breakpoint.";

pub struct RunDebugCommand;

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    command: String,
    /// Keep the breakpoint after your answer; only if the user asked for it
    #[serde(default)]
    keep: bool,
}

#[async_trait]
impl Tool for RunDebugCommand {
    type Arguments = Arguments;

    const NAME: &str = "run_debug_command";
    const DESCRIPTION: &str = "Run one rdbg command: step/next [n], finish, continue, until LINE, \
        up, down, frame N, break FILE:LINE|Class#method [if: COND], catch Class, watch @ivar, \
        delete N, info, bt, thread [N]; pause or wait if still running. Returns the new stop with \
        changed variables, output, or the exit. Several calls in one reply run in order. Moving \
        cannot be undone.";
    const EFFECT: Effect = Effect::Acts;
    const NEEDS_TARGET: bool = true;
    // The girb gem's, which is not needed.
    const UNLISTED_ARGUMENTS: &[&str] = &["auto_continue"];

    fn offer(&self, context: &ToolContext) -> Offer {
        super::offer(context)
    }

    /// Judges the commands as they will run, after mending.
    async fn action(&self, arguments: &Arguments, context: &ToolContext) -> Action {
        let mut action = Action::harmless(arguments.command.clone());
        let commands = command::parse(&arguments.command).unwrap_or_default().list;
        let has_code = |it: &&Command| !it.argument.is_empty() || !it.options.is_empty();
        for command in commands.iter().filter(has_code).filter(|_| context.guard.may_ask()) {
            let scope = evaluation::scope(false, context).await;
            action.risks.extend(judge_debugger_command(&command.line(), &scope));
        }
        action
    }

    async fn run(&self, arguments: Arguments, context: &ToolContext) -> Result<Value, ToolError> {
        let keep = arguments.keep || context.toolbox.serves_client();
        run_commands(&arguments.command, keep, context).await
    }

    fn summarize(&self, result: &Value) -> String {
        stop_report::summary(result)
    }
}

/// The last command's result, with the others under `earlier`. A failure ends the list.
pub async fn run_commands(
    text: &str,
    keep: bool,
    context: &ToolContext,
) -> Result<Value, ToolError> {
    let commands = command::parse(text).map_err(ToolError::new)?;
    let mut results = Vec::new();
    let mut failed = false;
    for command in commands.list {
        let outcome = run_one(command, keep, context).await;
        failed = outcome.is_err();
        results.push(outcome.unwrap_or_else(|error| error.0));
        if failed {
            break;
        }
    }
    let mut result = results.pop().expect("there is at least one command");
    if !results.is_empty() {
        result["earlier"] = results.into();
    }
    add_notes(&mut result, commands.notes);
    if failed { Err(ToolError(result)) } else { Ok(result) }
}

/// What the command `p` does.
pub async fn evaluate(code: String, context: &ToolContext) -> Result<Value, ToolError> {
    let evaluated = context.target()?.request(Evaluate(evaluation::code(code, context))).await?;
    evaluation::result(evaluated, context, |it| json!({"result": it.value.text}))
}

async fn run_one(
    mut command: Command,
    keep: bool,
    context: &ToolContext,
) -> Result<Value, ToolError> {
    let target = context.target()?;
    // The debugger's own evaluation has no deadline, and does not survive `exit`.
    if command.name == "p" {
        return evaluate(command.argument, context).await;
    }
    let mut note = None;
    if let Some(place) = split_place(&command.argument).filter(|_| command.name == "break") {
        let found = super::place(place, Purpose::Breakpoint, context).await?;
        command.argument = format!("{}:{}", found.file.display(), found.spot.line);
        note = found.note;
    }
    let seconds = context.settings.eval_timeout.as_secs_f64();
    let progress = target.request(Drive { command: command.line(), seconds, keep }).await?;
    let mut lines = progress.output.lines();
    if let Some(complaint) = lines.find(|line| COMPLAINTS.iter().any(|it| line.starts_with(it))) {
        return Err(ToolError::new(if complaint.contains("postmortem") {
            CRASHED
        } else {
            complaint
        }));
    }
    let said_nothing = progress.output.is_empty();
    let mut result = present(progress, context).await;
    add_notes(&mut result, note);
    if matches!(command.name, "break" | "catch") {
        add_notes(&mut result, puma::coverage(&context.project));
    }
    // The new stop says it all.
    if let ("up" | "down" | "frame", Some(fields)) = (command.name, result.as_object_mut()) {
        fields.shift_remove("output");
    }
    match (command.name, said_nothing && result.get("exited").is_none()) {
        ("delete", true) => Err(ToolError::new("There is no such breakpoint.")),
        ("up" | "down", true) => Err(ToolError::new("There is no frame beyond this one.")),
        _ if result == json!({}) => Ok(json!({"output": "(nothing)"})),
        _ => Ok(result),
    }
}
