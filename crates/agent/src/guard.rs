//! The one way in: whatever acts on the user's system is allowed or refused here.

use std::collections::BTreeSet;

use girb_safety::{Risk, RiskKind};
use tokio::sync::Mutex;

use crate::settings::Confirm;
use crate::{Confirmation, Decision, Frontend};

/// What a tool call is about to do.
#[derive(Debug, Clone, Default)]
pub struct Action {
    /// The exact code, command or path.
    pub text: String,
    pub risks: Vec<Risk>,
}

impl Action {
    pub fn harmless(text: impl Into<String>) -> Action {
        Action { text: text.into(), risks: Vec::new() }
    }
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
    pub async fn check(
        &self,
        tool: &str,
        action: Action,
        frontend: &dyn Frontend,
    ) -> Result<(), String> {
        let mut kinds: BTreeSet<_> = action.risks.iter().map(|risk| Some(risk.kind)).collect();
        if self.mode == Confirm::Always && kinds.is_empty() {
            kinds.insert(None);
        }
        if self.mode == Confirm::Never || kinds.is_empty() {
            return Ok(());
        }
        let mut allowed = self.allowed.lock().await;
        if kinds.is_subset(&allowed) {
            return Ok(());
        }
        let confirmation =
            Confirmation { tool: tool.to_owned(), action: action.text, risks: action.risks };
        let reason = match frontend.confirm(&confirmation).await {
            Decision::Allow => return Ok(()),
            Decision::AllowKind => {
                allowed.extend(kinds);
                return Ok(());
            }
            Decision::Deny => "the user declined".to_owned(),
            Decision::Unavailable(reason) => {
                format!("it needs confirmation ({}), and {reason}", confirmation.reason())
            }
        };
        Err(format!("Not run: {reason}. Do not try to do the same another way."))
    }
}

impl Confirmation {
    /// Why the user is asked, as a noun phrase.
    pub fn reason(&self) -> String {
        let kinds: BTreeSet<RiskKind> = self.risks.iter().map(|risk| risk.kind).collect();
        let names: Vec<String> = kinds.iter().map(RiskKind::to_string).collect();
        if names.is_empty() { "confirm = always".to_owned() } else { names.join(", ") }
    }
}
