//! The `target` argument. In a console there is one target, and none of this applies.

use std::sync::Arc;

use async_trait::async_trait;
use girb_protocol::debugger::Drive;
use girb_protocol::rails::Application;
use girb_target::TargetError;
use girb_toolbox::settings::Confirm;
use girb_toolbox::{Call, Guard, Layer, Next, Offer, Router, ToolContext, ToolError};
use serde_json::Value;

use super::registry::{Entry, Targets};
use crate::live::debugging::present;

/// Gives a call the context of the target that it is for.
pub struct Routing(pub Arc<Targets>);

#[async_trait]
impl Layer for Routing {
    async fn call(&self, call: &mut Call<'_>, next: Next<'_>) -> Result<Value, ToolError> {
        if let Some(entry) = self.entry_for(call)? {
            if call.tool.needs_target() {
                entry.refresh(&call.context).await?;
            } else {
                entry.glance(&call.context).await;
            }
            call.context = aimed(&entry, &call.context);
            if call.tool.offer(&call.context) == Offer::Unavailable {
                let (name, id) = (call.tool.name(), &entry.id);
                return Err(ToolError::new(format!(
                    "{name} does not apply to {id}. Use evaluate_code."
                )));
            }
        }
        next.run(call).await
    }
}

impl Routing {
    fn entry_for(&self, call: &Call) -> Result<Option<Arc<Entry>>, ToolError> {
        let Call { tool, context, .. } = call;
        match tool.named_target(call.arguments) {
            Some(id) => self.0.get(&id).map(Some),
            None if tool.needs_target() => self.0.current(context).map(Some),
            None if tool.target_argument().is_some() && context.target.is_none() => {
                Ok(self.0.current(context).ok().filter(|entry| !entry.debuggee.has_ended()))
            }
            None => Ok(None),
        }
    }
}

impl Router for Routing {
    /// No target is asked, as one may be busy.
    fn prospects(&self, context: &ToolContext) -> Vec<ToolContext> {
        let mut own = context.clone();
        // Some clients list the tools only once, before anything has been launched.
        if own.project.root.join("config/application.rb").exists() {
            let unbooted = Application::default();
            Arc::make_mut(&mut own.project).surroundings.rails = Some(unbooted);
        }
        self.0.live().iter().map(|entry| aimed(entry, context)).chain([own]).collect()
    }

    fn aim_at(&self, id: &str, context: &ToolContext) -> Option<ToolContext> {
        self.0.get(id).ok().map(|entry| aimed(&entry, context))
    }
}

pub(super) fn aimed(entry: &Entry, context: &ToolContext) -> ToolContext {
    let mut aimed = ToolContext {
        target: Some(entry.debuggee.target()),
        project: entry.project(),
        ..context.clone()
    };
    // A client cannot be asked, so whatever the guard would ask about is refused.
    if aimed.project.is_rails_production() {
        aimed.guard = Arc::new(Guard::new(Confirm::Risky));
    }
    aimed
}

/// Adds to a routed call's result what has become of its target meanwhile.
pub struct Aftermath(pub Arc<Targets>);

#[async_trait]
impl Layer for Aftermath {
    async fn call(&self, call: &mut Call<'_>, next: Next<'_>) -> Result<Value, ToolError> {
        let Some(entry) = self.0.of(&call.context).filter(|_| call.tool.needs_target()) else {
            return next.run(call).await;
        };
        // An idle server never stops, so a `continue` that lets a request finish ends with it.
        let ends_with_response = call.tool.name() == "run_debug_command";
        let outcome = tokio::select! {
            biased;
            outcome = next.run(call) => Some(outcome),
            () = entry.requests.next_answered(), if ends_with_response => None,
        };
        let mut result = match outcome {
            None => state(&entry, &call.context).await?,
            Some(Err(error)) if error == TargetError::Gone.into() => {
                let mut ending = state(&entry, &call.context).await?;
                let advice = "has ended or closed its connection. Launch it or attach to it again.";
                ending["error"] = format!("{} {advice}", entry.id).into();
                return Err(ToolError(ending));
            }
            Some(outcome) => outcome?,
        };
        entry.requests.add_responses_to(&mut result);
        Ok(result)
    }
}

pub(super) async fn state(entry: &Entry, context: &ToolContext) -> Result<Value, ToolError> {
    Ok(present(entry.debuggee.target().request(Drive::wait(0.0)).await?, context).await)
}
