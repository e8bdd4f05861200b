//! The single path of every tool call: the layers, the tool, the gate.

use std::panic::AssertUnwindSafe;

use futures::FutureExt;
use futures::future::join_all;
use girb_model::{ToolCall, ToolResult};
use girb_safety::gate::{RESULT_BYTES, Redacted};
use serde_json::Value;

use super::{AnyTool, Call, Effect, Next, ToolContext, Toolbox, field};
use crate::guard::NO_OTHER_WAY;
use crate::{CallSummary, Event, ToolError};

impl Toolbox {
    /// Gives every call its result, in order. Neighbouring calls that only read run at once.
    pub async fn call_all(
        &self,
        calls: &[ToolCall],
        context: &ToolContext,
    ) -> (Vec<ToolResult>, Vec<CallSummary>) {
        let reads = |call: &ToolCall| {
            self.find(&call.name, context).is_ok_and(|tool| tool.effect() != Effect::Acts)
        };
        let answer = async |ToolCall { id, name, arguments, .. }: &ToolCall| {
            let (outcome, summary) = self.call(name, arguments, context).await;
            let is_error = outcome.is_err();
            let (Ok(content) | Err(content)) = outcome;
            let (id, name, content) = (id.clone(), name.clone(), content.into_inner());
            (ToolResult { id, name, content, is_error }, summary)
        };
        let mut finished = Vec::new();
        for batch in calls.chunk_by(|left, right| reads(left) && reads(right)) {
            let mut answers = Vec::new();
            for call in batch {
                answers.push(answer(call));
            }
            finished.extend(join_all(answers).await);
        }
        finished.into_iter().unzip()
    }

    /// One call on behalf of a model or a client.
    pub async fn call(
        &self,
        name: &str,
        arguments: &Value,
        context: &ToolContext,
    ) -> (Result<Redacted<Value>, Redacted<Value>>, CallSummary) {
        let tool = self.find(name, context);
        let (mut outcome, subject) = match &tool {
            Ok(tool) => self.attempt(&**tool, arguments, context).await,
            Err(error) => (Err(error.clone()), String::new()),
        };
        let ignored = tool.as_ref().map(|tool| tool.ignored(arguments)).unwrap_or_default();
        let (Ok(result) | Err(ToolError(result))) = &mut outcome;
        if let Some(fields) = result.as_object_mut().filter(|_| !ignored.is_empty()) {
            fields.insert("ignored_arguments".into(), ignored.into());
        }
        let failed = outcome.is_err();
        let limit = tool.as_ref().map_or(RESULT_BYTES, |tool| tool.result_bytes());
        let content = context.gate().pass_within(outcome.unwrap_or_else(|error| error.0), limit);
        context.diagnose(|| format!("{name} {arguments} -> {}", *content));
        let outcome = match tool {
            Ok(tool) if !failed => tool.summarize(&content),
            _ => field(&content, "error").to_owned(),
        };
        // A script goes on after a refusal, but has not done what it set out to.
        let is_undone = failed || content.get("refused").is_some();
        let summary = finish(name, subject, &outcome, is_undone, context);
        (if failed { Err(content) } else { Ok(content) }, summary)
    }

    /// One call on behalf of a script. Its result is exact, and only the script's own is gated.
    pub async fn call_exact(
        &self,
        tool: &dyn AnyTool,
        arguments: &Value,
        context: &ToolContext,
    ) -> Result<Value, ToolError> {
        let (result, subject) = self.attempt(tool, arguments, context).await;
        let outcome = match &result {
            Ok(result) => tool.summarize(result),
            Err(error) => field(&error.0, "error").to_owned(),
        };
        finish(tool.name(), subject, &outcome, result.is_err(), context);
        result
    }

    /// The exact result, and what the call was made on.
    async fn attempt(
        &self,
        tool: &dyn AnyTool,
        arguments: &Value,
        context: &ToolContext,
    ) -> (Result<Value, ToolError>, String) {
        if context.cancel.is_cancelled() {
            return (Err(ToolError::new("Not run: the user interrupted.")), String::new());
        }
        let (action, approval) = Default::default();
        let mut call = Call { tool, arguments, context: context.clone(), action, approval };
        let layered = AssertUnwindSafe(Next(&self.layers).run(&mut call)).catch_unwind();
        let outcome = tokio::select! {
            biased;
            () = context.cancel.cancelled() => {
                Err(ToolError::new("The user interrupted this call. It may have partly run."))
            }
            outcome = layered => outcome.unwrap_or_else(|_| {
                Err(ToolError::new("girb failed in this call, by a fault of its own. Try another way."))
            }),
        };
        // The caller's context may have another target, and would not learn this one's secrets.
        call.context.gate();
        (outcome, call.action.text)
    }
}

fn finish(
    name: &str,
    subject: String,
    outcome: &str,
    failed: bool,
    context: &ToolContext,
) -> CallSummary {
    let outcome = outcome.replace(NO_OTHER_WAY, "");
    let summary = CallSummary { name: name.into(), subject, outcome, failed };
    if !context.cancel.is_cancelled() {
        context.emit(Event::ToolFinished(summary.clone()));
    }
    summary
}
