//! Stands between a script and the user: it makes a refusal final, and keeps a loop from filling the screen.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use girb_safety::RiskKind;
use girb_toolbox::{Confirmation, Decision, Event, Frontend};

const MAX_SHOWN_CALLS: usize = 30;

pub struct Oversight {
    frontend: Arc<dyn Frontend>,
    finished_calls: AtomicUsize,
    refusals: Mutex<Vec<Refusal>>,
}

struct Refusal {
    /// `None` stands for harmless actions.
    kinds: BTreeSet<Option<RiskKind>>,
    decision: Decision,
    note: String,
}

impl Oversight {
    pub fn new(frontend: Arc<dyn Frontend>) -> Oversight {
        Oversight { frontend, finished_calls: AtomicUsize::new(0), refusals: Mutex::default() }
    }

    /// A script may have dropped the error text, so its result says again what was not done.
    pub fn refusals(&self) -> Option<String> {
        let refusals = self.refusals.lock().expect("not poisoned");
        let notes: Vec<&str> = refusals.iter().map(|refusal| refusal.note.as_str()).collect();
        let advice = "was not allowed. Do not try to do the same another way.";
        (!notes.is_empty()).then(|| format!("{} {advice}", notes.join(", ")))
    }
}

#[async_trait]
impl Frontend for Oversight {
    fn emit(&self, event: Event) {
        let Event::ToolFinished(_) = event else { return self.frontend.emit(event) };
        match self.finished_calls.fetch_add(1, Ordering::Relaxed) {
            ..MAX_SHOWN_CALLS => self.frontend.emit(event),
            MAX_SHOWN_CALLS => {
                self.frontend
                    .emit(Event::Notice("The script's further calls are not listed.".into()));
            }
            _ => {}
        }
    }

    async fn confirm(&self, confirmation: &Confirmation) -> Decision {
        let kinds = confirmation.kinds();
        let earlier = self.refusals.lock().expect("not poisoned").iter().find_map(|refusal| {
            (!refusal.kinds.is_disjoint(&kinds)).then(|| refusal.decision.clone())
        });
        if let Some(decision) = earlier {
            return decision;
        }
        let decision = self.frontend.confirm(confirmation).await;
        if matches!(decision, Decision::Deny | Decision::Unavailable(_)) {
            let note = format!("{} ({})", confirmation.tool, confirmation.reason());
            let refusal = Refusal { kinds, decision: decision.clone(), note };
            self.refusals.lock().expect("not poisoned").push(refusal);
        }
        decision
    }
}
