//! The `target` argument. In a console there is one target, and none of this applies.

use std::sync::Arc;

use girb_protocol::debugger::Drive;
use girb_protocol::rails::Application;
use girb_target::TargetError;
use serde_json::Value;

use super::Entry;
use crate::ToolContext;
use crate::guard::Guard;
use crate::settings::Confirm;
use crate::tools::debugging::present;
use crate::tools::{AnyTool, Offer, ToolError};

/// `get_source` has had a `target` of its own since the girb gem.
pub fn argument_name(tool: &dyn AnyTool) -> &'static str {
    if tool.name() == "get_source" { "target_id" } else { "target" }
}

pub fn named(tool: &dyn AnyTool, arguments: &Value) -> Option<String> {
    match &arguments[argument_name(tool)] {
        Value::Null => None,
        Value::String(id) => Some(id.clone()).filter(|id| !id.is_empty()),
        other => Some(other.to_string()),
    }
}

/// The context of the target that a call is for.
pub async fn route(
    tool: &dyn AnyTool,
    arguments: &Value,
    context: &ToolContext,
) -> Result<ToolContext, ToolError> {
    if !context.services.serves_client || !tool.takes_target() {
        return Ok(context.clone());
    }
    let targets = &context.services.targets;
    let entry = match (named(tool, arguments), tool.needs_target()) {
        (Some(id), _) => targets.get(&id)?,
        (None, true) => targets.current(context)?,
        (None, false) => match targets.current(context) {
            Ok(entry) if context.target.is_none() && !entry.debuggee.has_ended() => entry,
            _ => return Ok(context.clone()),
        },
    };
    if tool.needs_target() {
        entry.refresh(context).await?;
    } else {
        entry.glance(context).await;
    }
    let routed = aimed(&entry, context);
    if tool.offer(&routed) == Offer::Unavailable {
        let (name, id) = (tool.name(), &entry.id);
        return Err(ToolError::new(format!("{name} does not apply to {id}. Use evaluate_code.")));
    }
    Ok(routed)
}

/// The contexts that a client's calls may come to run in. No target is asked, as one may be busy.
pub fn prospects(context: &ToolContext) -> Vec<ToolContext> {
    let mut own = context.clone();
    // Some clients list the tools only once, before anything has been launched.
    if own.project.root.join("config/application.rb").exists() {
        let unbooted = Application::default();
        Arc::make_mut(&mut own.project).surroundings.rails = Some(unbooted);
    }
    let live = context.services.targets.live();
    live.iter().map(|entry| aimed(entry, context)).chain([own]).collect()
}

pub fn aim_at(id: &str, context: &ToolContext) -> Result<ToolContext, ToolError> {
    context.services.targets.get(id).map(|entry| aimed(&entry, context))
}

pub(super) fn aimed(entry: &Entry, context: &ToolContext) -> ToolContext {
    let mut aimed = ToolContext {
        target: Some(entry.debuggee.target()),
        target_id: Some(entry.id.clone()),
        project: entry.project(),
        ..context.clone()
    };
    // A client cannot be asked, so whatever the guard would ask about is refused.
    if aimed.project.is_rails_production() {
        aimed.guard = Arc::new(Guard::new(Confirm::Risky));
    }
    aimed
}

/// Runs a routed call, and adds what has become of its target meanwhile.
pub async fn run(
    tool: &dyn AnyTool,
    arguments: &Value,
    context: &ToolContext,
) -> Result<Value, ToolError> {
    let id = context.target_id.as_ref().filter(|_| tool.needs_target());
    let Some(entry) = id.and_then(|id| context.services.targets.get(id).ok()) else {
        return tool.run(arguments, context).await;
    };
    // An idle server never stops, so a `continue` that lets a request finish ends with it.
    let ends_with_response = tool.name() == "run_debug_command";
    let outcome = tokio::select! {
        biased;
        outcome = tool.run(arguments, context) => Some(outcome),
        () = entry.requests.next_answered(), if ends_with_response => None,
    };
    let mut result = match outcome {
        None => state(&entry, context).await?,
        Some(Err(error)) if error == TargetError::Gone.into() => {
            let mut ending = state(&entry, context).await?;
            let advice = "has ended or closed its connection. Launch it or attach to it again.";
            ending["error"] = format!("{} {advice}", entry.id).into();
            return Err(ToolError(ending));
        }
        Some(outcome) => outcome?,
    };
    entry.requests.add_responses_to(&mut result);
    Ok(result)
}

pub(super) async fn state(entry: &Entry, context: &ToolContext) -> Result<Value, ToolError> {
    Ok(present(entry.debuggee.target().request(Drive::wait(0.0)).await?, context).await)
}
