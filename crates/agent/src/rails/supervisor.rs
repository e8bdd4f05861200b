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
use serde_json::{Value, json};

use super::effects;
use crate::guard::{Action, Approval};
use crate::{Confirmation, Event, ToolContext};

const KINDS: [(EffectKind, RiskKind); 3] = [
    (EffectKind::Write, RiskKind::DatabaseWrite),
    (EffectKind::Mail, RiskKind::Mail),
    (EffectKind::Job, RiskKind::Job),
];

/// Whether the user can be offered to run the action and roll it back.
pub fn can_roll_back(action: &Action, context: &ToolContext) -> bool {
    let only_writes = action.risks.iter().all(|risk| risk.kind == RiskKind::DatabaseWrite);
    context.project.surroundings.rails.is_some() && !action.risks.is_empty() && only_writes
}

/// The context for a call that the guard has let through, with its code watched as it runs.
pub fn supervised(
    context: &ToolContext,
    tool: &str,
    action: Action,
    approval: Approval,
) -> ToolContext {
    let mut supervised = context.clone();
    if context.project.surroundings.rails.is_some() {
        let permits = permits(&action, approval, context);
        let call =
            Call { context: context.clone(), tool: tool.into(), action: action.text, permits };
        supervised.target = supervised.target.map(|target| target.supervised(Arc::new(call)));
    }
    supervised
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

struct Call {
    context: ToolContext,
    tool: String,
    action: String,
    permits: Permits,
}

#[async_trait]
impl Supervisor for Call {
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
            let earlier = response.named_strings;
            response = transport.call(Resume::METHOD, answer).await?;
            response.named_strings.extend(earlier);
        }
        release.0 = None;
        Ok(response)
    }
}

impl Call {
    async fn decide(&self, effect: &Effect) -> Resume {
        let ToolContext { guard, frontend, project, .. } = &self.context;
        let (_, kind) = KINDS.into_iter().find(|(kind, _)| *kind == effect.kind).expect("listed");
        let evidence = effects::text(effect);
        let site = effects::site(effect, project);
        let confirmation = Confirmation {
            tool: self.tool.clone(),
            action: format!("{}\n# It is waiting{site}, about to:\n# {evidence}", self.action),
            risks: vec![Risk { kind, evidence }],
            can_roll_back: effect.can_roll_back,
        };
        let (decision, reason) = match guard.decide(confirmation, &**frontend).await {
            Ok(Approval::Run) => (Ruling::Allow, None),
            Ok(Approval::RollBack) => (Ruling::RollBack, None),
            Err(reason) => (Ruling::Stop, Some(reason)),
        };
        let subject = self.context.gate().redact(&self.action);
        frontend.emit(Event::ToolStarted { name: self.tool.clone(), subject });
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
