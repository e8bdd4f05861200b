//! An investigation as it is saved in `.girb/investigations/<id>.json`.

use std::collections::HashSet;
use std::path::Path;

use girb_safety::Redactor;
use girb_safety::gate::Redactable;
use girb_store::{Document, Store};
use girb_toolbox::{ToolContext, ToolError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::images::SavedImage;

/// Past this, the oldest observations that no step cites are dropped.
const MAX_OBSERVATIONS: usize = 200;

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

/// Images stay exact. They were checked as they were read.
impl Redactable for Investigation {
    fn redact(&mut self, redactor: &Redactor) {
        self.steps.redact(redactor);
        for Observation { subject, result, .. } in &mut self.observations {
            [subject, result].into_iter().for_each(|text| text.redact(redactor));
        }
        self.images.iter_mut().for_each(|image| image.name.redact(redactor));
        self.opinion.iter_mut().for_each(|opinion| opinion.analysis.redact(redactor));
        if let Some(Fix { command, diff, notes, .. }) = &mut self.fix {
            [command, diff].into_iter().chain(notes).for_each(|text| text.redact(redactor));
        }
    }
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
            Ok(None) => match days {
                Some(days) => format!("{id:?} is unknown here, or expired after {days} idle days"),
                None => format!("{id:?} is unknown here"),
            },
            Err(error) => error.to_string(),
        };
        Err(ToolError::new(format!("continuation_id: {problem}. Leave it out to start anew.")))
    }

    pub(crate) fn add_observation(&mut self, observation: Observation) {
        if self.observations.iter().all(|known| known.id != observation.id) {
            self.observations.push(observation);
        }
        if self.observations.len() > MAX_OBSERVATIONS {
            let uncited = self.observations.iter().position(|it| !self.cites(it));
            self.observations.remove(uncited.unwrap_or(0));
        }
    }

    pub(crate) fn cites(&self, observation: &Observation) -> bool {
        self.steps.iter().any(|step| step.cites(observation))
    }

    pub(crate) fn symptom(&self) -> &str {
        self.steps.first().map_or("", |step| &step.step)
    }

    pub(crate) fn hypotheses(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.steps.iter().filter_map(|step| step.hypothesis.as_deref())
    }

    pub(super) fn expert_hypotheses(&self) -> impl Iterator<Item = &Value> {
        self.opinion.iter().filter_map(|it| it.analysis["hypotheses"].as_array()).flatten()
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

impl Redactable for Step {
    fn redact(&mut self, redactor: &Redactor) {
        let lists = [&mut self.files_checked, &mut self.relevant_files, &mut self.relevant_context];
        let texts = [&mut self.step, &mut self.findings].into_iter().chain(&mut self.hypothesis);
        texts.chain(lists.into_iter().flatten()).for_each(|text| text.redact(redactor));
        self.issues_found.redact(redactor);
    }
}

impl Step {
    pub(crate) fn cites(&self, observation: &Observation) -> bool {
        let texts = [&self.step, &self.findings].into_iter().chain(&self.hypothesis);
        texts.into_iter().any(|text| text.contains(&observation.id))
    }
}

impl Confidence {
    pub(crate) fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().to_owned()
    }
}

pub(crate) fn store(root: &Path) -> Store<Investigation> {
    Store::in_project(root)
}
