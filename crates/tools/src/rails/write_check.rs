//! The guard at run time. The probe holds code just before a write, a mail or a job that has not
//! been approved, and goes on with it from there once the guard has decided.

use std::sync::Arc;

use async_trait::async_trait;
use futures::FutureExt;
use girb_protocol::Request;
use girb_protocol::rails::{Effect, EffectKind, Permits, Resume, Ruling};
use girb_protocol::rpc::Envelope;
use girb_safety::{Risk, RiskKind};
use girb_target::{Supervisor, TargetError, Transport};
use girb_toolbox::{Action, Approval, Call, Event, Layer, Next, ToolContext, ToolError};
use serde_json::{Value, json};

use crate::support::effects;

const KINDS: [(EffectKind, RiskKind); 3] = [
    (EffectKind::Write, RiskKind::DatabaseWrite),
    (EffectKind::Mail, RiskKind::Mail),
    (EffectKind::Job, RiskKind::Job),
];

/// Watches the code of a call that the guard has let through.
pub struct WriteCheck;

#[async_trait]
impl Layer for WriteCheck {
    async fn call(&self, call: &mut Call<'_>, next: Next<'_>) -> Result<Value, ToolError> {
        if call.context.project.surroundings.rails.is_some() {
            let watch = Arc::new(Watch {
                context: call.context.clone(),
                tool: call.tool.name().into(),
                action: call.action.text.clone(),
                permits: permits(&call.action, call.approval, &call.context),
            });
            call.context.target = call.context.target.take().map(|it| it.supervised(watch));
        }
        next.run(call).await
    }
}

/// What the user has approved on reading the code is not asked about again.
fn permits(action: &Action, approval: Approval, context: &ToolContext) -> Permits {
    let kinds_where = |wanted: &dyn Fn(RiskKind) -> bool| {
        KINDS.iter().filter(|(_, risk)| wanted(*risk)).map(|(kind, _)| *kind).collect()
    };
    match approval {
        Approval::RollBack => Permits { allowed: Vec::new(), otherwise: Ruling::RollBack },
        Approval::Run if !context.guard.may_ask() => {
            Permits { allowed: kinds_where(&|_| true), otherwise: Ruling::Allow }
        }
        Approval::Run => Permits {
            allowed: kinds_where(&|kind| action.risks.iter().any(|risk| risk.kind == kind)),
            otherwise: Ruling::Ask,
        },
    }
}

struct Watch {
    context: ToolContext,
    tool: String,
    action: String,
    permits: Permits,
}

#[async_trait]
impl Supervisor for Watch {
    async fn call(
        &self,
        transport: Arc<dyn Transport>,
        method: &str,
        mut params: Value,
    ) -> Result<Envelope, TargetError> {
        let Some(fields) = params.as_object_mut().filter(|it| it.contains_key("code")) else {
            return transport.call(method, params).await;
        };
        fields.entry("permits").or_insert(json!(self.permits));
        let mut release = Release(Some(transport.clone()));
        let mut response = transport.call(method, params).await?;
        while let Some(held) = response.result.get("held") {
            let effect = serde_json::from_value(held.clone())
                .map_err(|error| TargetError::Garbled(error.to_string()))?;
            let answer = json!(self.decide(&effect).await);
            response = transport.call(Resume::METHOD, answer).await?;
        }
        release.0 = None;
        Ok(response)
    }
}

impl Watch {
    async fn decide(&self, effect: &Effect) -> Resume {
        let ToolContext { guard, frontend, project, .. } = &self.context;
        let (_, kind) = KINDS.into_iter().find(|(kind, _)| *kind == effect.kind).expect("listed");
        let evidence = effects::text(effect);
        let site = effects::site(effect, project);
        let action = Action {
            text: format!("{}\n# It is waiting{site}, about to:\n# {evidence}", self.action),
            risks: vec![Risk { kind, evidence }],
            can_roll_back: effect.can_roll_back,
        };
        let (decision, reason) = match guard.decide(&self.tool, action, &**frontend).await {
            Ok(Approval::Run) => (Ruling::Allow, None),
            Ok(Approval::RollBack) => (Ruling::RollBack, None),
            Err(reason) => (Ruling::Stop, Some(reason)),
        };
        let (name, subject) = (self.tool.clone(), self.action.clone());
        self.context.emit(Event::ToolStarted { name, subject });
        Resume { decision, reason }
    }
}

/// Stops the code if the call is cancelled, as it may be held with a transaction open.
struct Release(Option<Arc<dyn Transport>>);

impl Drop for Release {
    fn drop(&mut self) {
        let Some(transport) = self.0.take() else { return };
        let stop = json!(Resume { decision: Ruling::Stop, reason: None });
        let mut call = Box::pin(async move { drop(transport.call(Resume::METHOD, stop).await) });
        // The first poll queues the request, so that it is ahead of whatever is sent next.
        if let (None, Ok(runtime)) =
            ((&mut call).now_or_never(), tokio::runtime::Handle::try_current())
        {
            runtime.spawn(call);
        }
    }
}
