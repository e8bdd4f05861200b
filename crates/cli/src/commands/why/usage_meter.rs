//! Adds up what all the model calls of one command used.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use girb_chat::turn::total_usage;
use girb_model::Usage;
use girb_toolbox::{Confirmation, Decision, Event, Frontend};
use serde_json::{Value, json};

#[derive(Clone, Default)]
pub struct Meter(Arc<Mutex<Reading>>);

#[derive(Default)]
struct Reading {
    model: Option<String>,
    calls: usize,
    spent: Vec<Usage>,
}

struct Metered(Meter, Arc<dyn Frontend>);

impl Meter {
    pub fn around(&self, frontend: Arc<dyn Frontend>) -> Arc<dyn Frontend> {
        Arc::new(Metered(self.clone(), frontend))
    }

    /// The `usage` of the report, once a model has answered.
    pub fn usage(&self) -> Option<Value> {
        let reading = self.0.lock().expect("not poisoned");
        let mut usage = json!(total_usage(&reading.spent));
        usage["model"] = reading.model.clone()?.into();
        usage["calls"] = reading.calls.into();
        Some(usage)
    }
}

#[async_trait]
impl Frontend for Metered {
    fn emit(&self, event: Event) {
        let Metered(Meter(reading), frontend) = self;
        let mut reading = reading.lock().expect("not poisoned");
        match &event {
            Event::Waiting => reading.calls += 1,
            // The main model reports last, after any that it consulted.
            Event::Spent { model, usage } => {
                reading.model = Some(model.clone());
                reading.spent.push(*usage);
            }
            _ => {}
        }
        frontend.emit(event);
    }

    async fn confirm(&self, confirmation: &Confirmation) -> Decision {
        self.1.confirm(confirmation).await
    }
}
