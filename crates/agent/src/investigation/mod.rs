//! Structured investigations: their steps, what was observed meanwhile, and a second opinion.

mod claims;
pub(crate) mod conclusion;
mod dossier;
pub(crate) mod expert;
pub(crate) mod guidance;
pub(crate) mod images;
mod markdown;
mod observer;

use std::collections::HashSet;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::images::SavedImage;
pub use self::markdown::listing;
pub use self::observer::Observer;
use crate::ToolContext;
use crate::gate::clipped;
use crate::store::{Document, Store, StoreError};
use crate::tools::ToolError;

/// Past this, the oldest observations that no step cites are dropped.
const MAX_OBSERVATIONS: usize = 200;
const MAX_HISTORY_BYTES: usize = 24_000;

/// All of its text has passed the gate.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Investigation {
    pub(crate) steps: Vec<Step>,
    pub(crate) observations: Vec<Observation>,
    pub(crate) images: Vec<SavedImage>,
    pub(crate) opinion: Option<Opinion>,
    pub(crate) fix: Option<Fix>,
}

impl Document for Investigation {
    const FOLDER: &str = "investigations";
    const VERSION: u64 = 1;
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Step {
    pub number: u32,
    pub step: String,
    pub findings: String,
    pub hypothesis: Option<String>,
    pub confidence: Option<Confidence>,
    pub files_checked: Vec<String>,
    pub relevant_files: Vec<String>,
    pub relevant_context: Vec<String>,
    pub issues_found: Vec<Value>,
    pub is_last: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Confidence {
    Exploring,
    #[default]
    Low,
    Medium,
    High,
    VeryHigh,
    AlmostCertain,
    Certain,
}

/// A call of a runtime tool and its result, as girb itself saw them.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Observation {
    pub id: String,
    pub tool: String,
    pub subject: String,
    pub result: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Opinion {
    /// `provider/name`.
    pub model: String,
    pub analysis: Value,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Fix {
    pub command: String,
    pub diff: String,
    pub verified: bool,
    pub notes: Vec<String>,
}

impl Investigation {
    /// The saved investigation. An error names the argument `continuation_id`.
    pub(crate) fn open(id: &str, context: &ToolContext) -> Result<Investigation, ToolError> {
        let (store, days) = (store(&context.project.root), context.settings.session_days);
        // A project that cannot be written to can still be read.
        store.expire(days, "").ok();
        let problem = match store.open(id) {
            Ok(Some(investigation)) => return Ok(investigation),
            Ok(None) => format!("{id:?} is unknown here, or expired after {days} idle days"),
            Err(error) => error.to_string(),
        };
        Err(ToolError::new(format!("continuation_id: {problem}. Leave it out to start anew.")))
    }

    /// The history as text for a model, whose observations go to the investigation from now on.
    pub(crate) fn resume(id: &str, context: &ToolContext) -> Result<String, ToolError> {
        let history = Investigation::open(id, context)?.dossier(&[], MAX_HISTORY_BYTES);
        context.services.observer.follow(&context.project.root, id, false);
        Ok(context.gate().redact(&history))
    }

    /// Saves a step, with the observations that came before it or that it cites.
    pub(crate) fn take_step(
        id: &str,
        step: Step,
        images: Vec<SavedImage>,
        context: &ToolContext,
    ) -> Result<Investigation, StoreError> {
        let (root, observer) = (&context.project.root, &context.services.observer);
        let (store, is_last) = (store(root), step.is_last);
        store.expire(context.settings.session_days, id).ok();
        let investigation = store.update(id, |saved| {
            let mut investigation = saved.unwrap_or_default();
            let observations = observer.belonging_to(&step);
            // A last step is sent again to repeat a second opinion that failed.
            if investigation.steps.last() != Some(&step) {
                investigation.steps.push(step);
            }
            investigation.opinion = None;
            observations.into_iter().for_each(|it| investigation.add_observation(it));
            investigation.images = images::merged(&investigation.images, images);
            investigation
        })?;
        observer.follow(root, id, is_last);
        Ok(investigation)
    }

    fn add_observation(&mut self, observation: Observation) {
        if self.observations.iter().all(|known| known.id != observation.id) {
            self.observations.push(observation);
        }
        if self.observations.len() > MAX_OBSERVATIONS {
            let uncited = self.observations.iter().position(|it| !self.cites(it));
            self.observations.remove(uncited.unwrap_or(0));
        }
    }

    fn cites(&self, observation: &Observation) -> bool {
        self.steps.iter().any(|step| step.cites(observation))
    }

    pub(crate) fn symptom(&self) -> &str {
        self.steps.first().map_or("", |step| &step.step)
    }

    pub(crate) fn hypotheses(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.steps.iter().filter_map(|step| step.hypothesis.as_deref())
    }

    /// The latest that was stated.
    pub(crate) fn confidence(&self) -> Confidence {
        self.steps.iter().rev().find_map(|step| step.confidence).unwrap_or_default()
    }

    /// One of the steps' lists, from all steps and without repeats.
    pub(crate) fn gathered<T: ToString>(&self, list: impl Fn(&Step) -> &Vec<T>) -> Vec<&T> {
        let mut seen = HashSet::new();
        self.steps.iter().flat_map(list).filter(|item| seen.insert(item.to_string())).collect()
    }
}

impl Step {
    fn cites(&self, observation: &Observation) -> bool {
        let texts = [&self.step, &self.findings].into_iter().chain(&self.hypothesis);
        texts.into_iter().any(|text| text.contains(&observation.id))
    }
}

impl Confidence {
    fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().to_owned()
    }
}

pub(crate) fn store(root: &Path) -> Store<Investigation> {
    Store::in_project(root)
}
