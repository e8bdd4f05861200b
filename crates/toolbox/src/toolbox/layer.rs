//! What wraps every call. The order is the router, the guard, the other layers, the tool.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::Value;

use super::{AnyTool, Effect, ToolContext};
use crate::{Action, Approval, Event, ToolError};

/// A call on its way through the layers, each of which may change its context.
pub struct Call<'a> {
    pub tool: &'a dyn AnyTool,
    pub arguments: &'a Value,
    pub context: ToolContext,
    /// These two are set by the guard.
    pub action: Action,
    pub approval: Approval,
}

#[async_trait]
pub trait Layer: Send + Sync {
    /// The result is exact, and passes the gate later.
    async fn call(&self, call: &mut Call<'_>, next: Next<'_>) -> Result<Value, ToolError>;
}

/// The outermost layer for an MCP client, which has any number of targets and names them.
pub trait Router: Layer {
    /// The contexts that calls may come to run in.
    fn prospects(&self, context: &ToolContext) -> Vec<ToolContext>;

    fn aim_at(&self, id: &str, context: &ToolContext) -> Option<ToolContext>;
}

/// The layers that are still to come, and then the tool.
pub struct Next<'a>(pub(super) &'a [Arc<dyn Layer>]);

impl Next<'_> {
    pub async fn run(self, call: &mut Call<'_>) -> Result<Value, ToolError> {
        match self.0.split_first() {
            Some((layer, rest)) => layer.call(call, Next(rest)).await,
            None => call.tool.run(call.arguments, &call.context).await,
        }
    }
}

/// Shows what a call would do, and lets it through only if the guard does.
pub(super) struct Guarding;

#[async_trait]
impl Layer for Guarding {
    async fn call(&self, call: &mut Call<'_>, next: Next<'_>) -> Result<Value, ToolError> {
        let (tool, context) = (call.tool, &call.context);
        call.action = tool.action(call.arguments, context).await?;
        let diff = tool.preview(call.arguments, context).await?;
        if !diff.is_empty() {
            context.emit(Event::Diff(diff));
        }
        if tool.effect() != Effect::Recalls {
            let decision =
                context.guard.decide(tool.name(), call.action.clone(), &*context.frontend);
            call.approval = decision.await.map_err(ToolError::new)?;
        }
        let (name, subject) = (tool.name().to_owned(), call.action.text.clone());
        context.emit(Event::ToolStarted { name, subject });
        next.run(call).await
    }
}
