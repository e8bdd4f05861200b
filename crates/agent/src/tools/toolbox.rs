//! The single path of every tool call: its arguments, the guard, the tool, the gate.

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, RwLock};

use futures::FutureExt;
use futures::future::join_all;
use girb_model::{ToolCall, ToolResult, ToolSpec};
use girb_protocol::extensions::CustomTool;
use serde_json::{Value, json};
use tokio::sync::watch;

use super::custom::RubyTool;
use super::tool::field;
use super::{AnyTool, Effect, Offer, ToolError};
use crate::gate::RESULT_BYTES;
use crate::guard::{Approval, NO_OTHER_WAY};
use crate::rails::{self, supervisor};
use crate::{CallSummary, Confirmation, Event, ToolContext, mcp_servers, targets};

pub struct Toolbox {
    built_in: Vec<Arc<dyn AnyTool>>,
    custom: RwLock<Vec<Arc<dyn AnyTool>>>,
    changes: watch::Sender<()>,
}

/// A tool as an MCP client is told of it.
pub struct ListedTool {
    pub spec: ToolSpec,
    pub effect: Effect,
}

impl Toolbox {
    pub fn built_in() -> Toolbox {
        Toolbox {
            built_in: [super::built_in(), rails::tools::all(), targets::tools()].concat(),
            custom: RwLock::default(),
            changes: watch::Sender::default(),
        }
    }

    /// Fires when other tools may be on offer than before.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    pub(crate) fn announce_change(&self) {
        self.changes.send_replace(());
    }

    pub fn set_custom(&self, tools: Vec<CustomTool>) {
        let tools = tools.into_iter().map(|tool| Arc::new(RubyTool::new(tool)) as _);
        *self.custom.write().expect("not poisoned") = tools.collect();
    }

    /// A tool of the user's replaces a built-in one of the same name.
    pub fn all(&self) -> Vec<Arc<dyn AnyTool>> {
        let custom = self.custom.read().expect("not poisoned");
        let is_replaced = |name: &str| custom.iter().any(|tool| tool.name() == name);
        let built_in = self.built_in.iter().filter(|tool| !is_replaced(tool.name()));
        built_in.chain(custom.iter()).cloned().collect()
    }

    pub fn advertised(&self, context: &ToolContext) -> Vec<ToolSpec> {
        let tools = self.known(context).filter(|tool| tool.offer(context) == Offer::Advertised);
        tools.map(|tool| tool.spec()).collect()
    }

    /// What is on offer with any of the client's targets, each with the argument that picks one.
    pub fn listed_for_client(&self, context: &ToolContext) -> Vec<ListedTool> {
        let contexts = targets::prospects(context);
        let is_offered = |tool: &Arc<dyn AnyTool>| {
            contexts.iter().any(|context| tool.offer(context) == Offer::Advertised)
        };
        let listed = self.known(context).filter(is_offered).map(|tool| {
            let mut spec = tool.spec();
            if tool.takes_target() {
                let name = targets::argument_name(&*tool);
                spec.parameters["properties"][name] = json!({"type": "string"});
            }
            ListedTool { spec, effect: tool.effect() }
        });
        listed.collect()
    }

    /// Gives every call its result, in order. Neighbouring calls that only read run at once.
    pub async fn call_all(
        &self,
        calls: &[ToolCall],
        context: &ToolContext,
    ) -> (Vec<ToolResult>, Vec<CallSummary>) {
        let reads = |call: &ToolCall| {
            self.find(&call.name, context).is_ok_and(|tool| tool.effect() != Effect::Acts)
        };
        let mut finished = Vec::new();
        for batch in calls.chunk_by(|left, right| reads(left) && reads(right)) {
            finished.extend(join_all(batch.iter().map(|call| self.call(call, context))).await);
        }
        finished.into_iter().unzip()
    }

    /// One call on behalf of a model or a client. Its result has passed the gate.
    pub async fn call(&self, call: &ToolCall, context: &ToolContext) -> (ToolResult, CallSummary) {
        let mut subject = String::new();
        let tool = self.find(&call.name, context);
        let outcome = match &tool {
            Ok(tool) => attempt(&**tool, &call.arguments, context, &mut subject).await,
            Err(error) => Err(error.clone()),
        };
        let failed = outcome.is_err();
        let limit = tool.as_ref().map_or(RESULT_BYTES, |tool| tool.result_bytes());
        let content = context.gate().pass_within(outcome.unwrap_or_else(|error| error.0), limit);
        context.diagnose(|| format!("{} {} -> {content}", call.name, call.arguments));
        let outcome = match tool {
            Ok(tool) if !failed => tool.summarize(&content),
            _ => field(&content, "error").to_owned(),
        };
        // A script goes on after a refusal, but has not done what it set out to.
        let summary =
            summary(&call.name, subject, &outcome, failed || content.get("refused").is_some());
        if !context.cancel.is_cancelled() {
            context.frontend.emit(Event::ToolFinished(summary.clone()));
        }
        let (id, name) = (call.id.clone(), call.name.clone());
        (ToolResult { id, name, content, is_error: failed }, summary)
    }

    /// One call on behalf of a script. Its result is exact, and only the script's own is gated.
    pub(crate) async fn call_exact(
        &self,
        tool: &dyn AnyTool,
        arguments: &Value,
        context: &ToolContext,
    ) -> Result<Value, ToolError> {
        let mut subject = String::new();
        let result = attempt(tool, arguments, context, &mut subject).await;
        let outcome = match &result {
            Ok(result) => tool.summarize(result),
            Err(error) => field(&error.0, "error").to_owned(),
        };
        let summary =
            summary(tool.name(), subject, &context.gate().redact(&outcome), result.is_err());
        if !context.cancel.is_cancelled() {
            context.frontend.emit(Event::ToolFinished(summary));
        }
        result
    }

    pub(crate) fn find(
        &self,
        name: &str,
        context: &ToolContext,
    ) -> Result<Arc<dyn AnyTool>, ToolError> {
        let own = self.usable(context).find(|tool| tool.name() == name);
        own.or_else(|| mcp_servers::find(name, context)).ok_or_else(|| {
            let names: Vec<_> = self.advertised(context).into_iter().map(|it| it.name).collect();
            ToolError::new(format!("There is no tool {name}. There are: {}.", names.join(", ")))
        })
    }

    /// Whether a client's tool suits its target is known only once the call has been routed.
    pub(crate) fn usable(&self, context: &ToolContext) -> impl Iterator<Item = Arc<dyn AnyTool>> {
        self.known(context).filter(|tool| {
            (context.services.serves_client && tool.needs_target())
                || tool.offer(context) != Offer::Unavailable
        })
    }

    /// With the tools that scripts have registered.
    fn known(&self, context: &ToolContext) -> impl Iterator<Item = Arc<dyn AnyTool>> + use<> {
        self.all().into_iter().chain(context.scripts.tools())
    }
}

fn summary(name: &str, subject: String, outcome: &str, failed: bool) -> CallSummary {
    CallSummary { name: name.into(), subject, outcome: outcome.replace(NO_OTHER_WAY, ""), failed }
}

/// Guards and runs a call. The result is exact, so the caller must pass it through the gate.
async fn attempt(
    tool: &dyn AnyTool,
    arguments: &Value,
    context: &ToolContext,
    subject: &mut String,
) -> Result<Value, ToolError> {
    if context.cancel.is_cancelled() {
        return Err(ToolError::new("Not run: the user interrupted."));
    }
    let guarded_run = async {
        let name = tool.name();
        let context = &targets::route(tool, arguments, context).await?;
        let action = tool.action(arguments, context).await?;
        *subject = context.gate().redact(&action.text);
        let diff = tool.preview(arguments, context).await?;
        if !diff.is_empty() {
            context.frontend.emit(Event::Diff(diff));
        }
        let mut approval = Approval::Run;
        if tool.effect() != Effect::Recalls {
            let reversible = tool.can_roll_back() && supervisor::can_roll_back(&action, context);
            let confirmation = Confirmation::of(name, action.clone(), reversible);
            let decision = context.guard.decide(confirmation, &*context.frontend).await;
            approval = decision.map_err(ToolError::new)?;
        }
        context.frontend.emit(Event::ToolStarted { name: name.into(), subject: subject.clone() });
        let supervised = supervisor::supervised(context, name, action, approval);
        let mut outcome = targets::run(tool, arguments, &supervised).await;
        // The caller's context may have another target, and would not learn this one's secrets.
        context.gate();
        let (Ok(result) | Err(ToolError(result))) = &mut outcome;
        context.services.observer.note(name, subject, result, context);
        outcome
    };
    tokio::select! {
        biased;
        () = context.cancel.cancelled() => {
            Err(ToolError::new("The user interrupted this call. It may have partly run."))
        }
        outcome = AssertUnwindSafe(guarded_run).catch_unwind() => outcome.unwrap_or_else(|_| {
            Err(ToolError::new("girb failed in this call, by a fault of its own. Try another way."))
        }),
    }
}
