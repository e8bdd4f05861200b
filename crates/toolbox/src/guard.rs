//! The one way in: whatever acts on the user's system is allowed or refused here.

use std::collections::BTreeSet;

use girb_safety::{Risk, RiskKind};
use tokio::sync::Mutex;

use crate::settings::Confirm;
use crate::{Confirmation, Decision, Frontend};

/// The part of a refusal that is only for the model.
pub(crate) const NO_OTHER_WAY: &str = " Do not try to do the same another way.";

/// What a tool call is about to do.
#[derive(Debug, Clone, Default)]
pub struct Action {
    /// The exact code, command or path.
    pub text: String,
    pub risks: Vec<Risk>,
    /// Whether the user can be offered to run it and roll it back.
    pub can_roll_back: bool,
}

impl Action {
    pub fn harmless(text: impl Into<String>) -> Action {
        Action { text: text.into(), ..Action::default() }
    }

    /// An action that is its own evidence.
    pub fn risky(text: String, kind: RiskKind) -> Action {
        Action { risks: vec![Risk { kind, evidence: text.clone() }], ..Action::harmless(text) }
    }
}

/// How an action that is not refused may run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Approval {
    #[default]
    Run,
    RollBack,
}

/// Lasts for one question, as does what the user allows with `a`.
pub struct Guard {
    mode: Confirm,
    /// `None` stands for harmless actions. The lock also keeps prompts from overlapping.
    allowed: Mutex<BTreeSet<Option<RiskKind>>>,
}

impl Guard {
    pub fn new(mode: Confirm) -> Guard {
        Guard { mode, allowed: Mutex::default() }
    }

    /// When it may not, judging an action is wasted work.
    pub fn may_ask(&self) -> bool {
        self.mode != Confirm::Never
    }

    /// An error is the reason for the refusal, written for the model.
    pub async fn decide(
        &self,
        tool: &str,
        action: Action,
        frontend: &dyn Frontend,
    ) -> Result<Approval, String> {
        let Action { text, risks, can_roll_back } = action;
        let confirmation =
            Confirmation { tool: tool.to_owned(), action: text, risks, can_roll_back };
        if !self.may_ask() || (self.mode != Confirm::Always && confirmation.risks.is_empty()) {
            return Ok(Approval::Run);
        }
        let kinds = confirmation.kinds();
        let mut allowed = self.allowed.lock().await;
        if kinds.is_subset(&allowed) {
            return Ok(Approval::Run);
        }
        let reason = match frontend.confirm(&confirmation).await {
            Decision::Allow => return Ok(Approval::Run),
            Decision::AllowKind => {
                allowed.extend(kinds);
                return Ok(Approval::Run);
            }
            Decision::RollBack if confirmation.can_roll_back => return Ok(Approval::RollBack),
            Decision::RollBack | Decision::Deny => "the user declined".to_owned(),
            Decision::Unavailable(reason) => {
                format!("it needs confirmation ({}), and {reason}", confirmation.reason())
            }
        };
        Err(format!("Not run: {reason}.{NO_OTHER_WAY}"))
    }
}
