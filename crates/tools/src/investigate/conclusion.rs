//! What the reply to an investigation's last step adds: the second opinion, and what was found.

use girb_model::{ErrorKind, ModelError};
use girb_safety::cutting::clipped;
use girb_toolbox::{Models, ToolContext};
use serde_json::{Value, json};

use super::claims::claims;
use super::expert::{Expert, FILES_REQUIRED, Verdict};
use super::investigation::{Investigation, Opinion};
use super::{expert, guidance};

/// A reply recalls this many entries of each list, the latest. `girb sessions show` has them all.
const RECALLED: usize = 20;
const RECALLED_BYTES: usize = 300;

pub async fn second_opinion(
    expert: Option<Result<Expert, ModelError>>,
    investigation: &Investigation,
    reply: &mut Value,
    models: &Models,
    context: &ToolContext,
) -> Option<Opinion> {
    conclude(reply, "local_work_complete", guidance::FIX);
    let error = match expert? {
        Err(error) if error.kind == ErrorKind::NotConfigured => {
            reply["note"] = format!("There is no second opinion. {error}").into();
            return None;
        }
        Err(error) => error,
        Ok(expert) => {
            let info = expert.model.info();
            reply["metadata"]["model_used"] = info.name.clone().into();
            reply["metadata"]["provider_used"] = info.provider.clone().into();
            match expert.consult(investigation, context).await {
                Ok(Verdict::Analysis(analysis)) => {
                    let found_none = analysis["status"] == "no_bug_found";
                    let next_steps = if found_none { guidance::NO_BUG } else { guidance::WEIGH };
                    conclude(reply, "calling_expert_analysis", next_steps);
                    reply["expert_analysis"] = analysis.clone();
                    return Some(Opinion { model: info.id(), analysis });
                }
                Ok(Verdict::NeedsFiles(request)) => {
                    conclude(reply, FILES_REQUIRED, guidance::SUPPLY_FILES);
                    reply["content"] = request.to_string().into();
                    return None;
                }
                Err(error) => error,
            }
        }
    };
    conclude(reply, "error", guidance::RETRY);
    reply["content"] = match error.kind {
        ErrorKind::UnknownModel => {
            format!("model: {error} {}", expert::available(models, context).await)
        }
        _ => error.message,
    }
    .into();
    None
}

pub fn conclude(reply: &mut Value, status: &str, next_steps: &str) {
    reply["status"] = status.into();
    reply["next_steps"] = next_steps.into();
}

pub fn recalled(investigation: &Investigation) -> Value {
    let (mut observed, mut asserted) = claims(investigation);
    for claim in observed.iter_mut().chain(&mut asserted) {
        claim.claim = clipped(&claim.claim, RECALLED_BYTES);
    }
    let mut hypotheses: Vec<_> = investigation.hypotheses().collect();
    hypotheses.dedup();
    json!({
        "initial_issue": investigation.symptom(),
        "steps_taken": investigation.steps.len(),
        "files_examined": latest(investigation.gathered(|step| &step.files_checked)),
        "relevant_files": latest(investigation.gathered(|step| &step.relevant_files)),
        "relevant_context": latest(investigation.gathered(|step| &step.relevant_context)),
        "issues_found": latest(investigation.gathered(|step| &step.issues_found)),
        "hypotheses": latest(hypotheses.iter().map(|it| clipped(it, RECALLED_BYTES)).collect()),
        "final_hypothesis": hypotheses.last(),
        "confidence_level": investigation.confidence(),
        "claims": {"observed": latest(observed), "asserted": latest(asserted)},
    })
}

pub fn latest<T: serde::Serialize>(entries: Vec<T>) -> Value {
    json!(entries[entries.len().saturating_sub(RECALLED)..])
}
