//! Files the results of runtime tools with the investigation that they were made for.
//!
//! Those tools take no `continuation_id`. A result goes to the investigation that took the latest
//! step, or to the next one that takes a step if that has ended, and also to any that cites its id.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use girb_safety::cutting::clipped;
use girb_safety::gate::RESULT_BYTES;
use girb_store::StoreError;
use girb_toolbox::{Call, Event, Layer, Next, ToolContext, ToolError};
use serde::Deserialize;
use serde_json::Value;
use uuid::Uuid;

use super::images;
use super::images::SavedImage;
use super::investigation::{Fix, Investigation, Observation, Step, store};

/// The tools whose results show what the program really does.
const RUNTIME_TOOLS: [&str; 10] = [
    "attach",
    "evaluate_code",
    "http_request",
    "inspect_object",
    "launch",
    "query_model",
    "run_debug_command",
    "track",
    "verify_fix",
    "why",
];
const MAX_RECENT: usize = 30;
const MAX_SUBJECT_BYTES: usize = 1000;
const MAX_RESULT_BYTES: usize = 6000;
/// An older result that no investigation was open for is probably about something else.
const UNCLAIMED_LIFE: Duration = Duration::from_secs(15 * 60);

#[derive(Default)]
pub struct Observer(Mutex<State>);

#[derive(Default)]
struct State {
    latest: Option<Followed>,
    recent: VecDeque<Recent>,
}

#[derive(Clone)]
struct Followed {
    root: PathBuf,
    id: String,
    has_ended: bool,
}

struct Recent {
    observation: Observation,
    /// When it was made, for as long as no investigation has it.
    unclaimed: Option<Instant>,
}

#[async_trait]
impl Layer for Observer {
    async fn call(&self, call: &mut Call<'_>, next: Next<'_>) -> Result<Value, ToolError> {
        let mut outcome = next.run(call).await;
        let (Ok(result) | Err(ToolError(result))) = &mut outcome;
        let (tool, context) = (call.tool.name(), &call.context);
        if tool == "verify_fix"
            && let Ok(fix) = Fix::deserialize(&*result)
        {
            self.note_fix(fix, context);
        }
        if RUNTIME_TOOLS.contains(&tool) {
            self.note(tool, &call.action.text, result, context);
        }
        outcome
    }
}

impl Observer {
    /// Saves a step, with the observations that came before it or that it cites.
    pub(super) fn take_step(
        &self,
        id: &str,
        step: Step,
        images: Vec<SavedImage>,
        context: &ToolContext,
    ) -> Result<Investigation, StoreError> {
        let root = &context.project.root;
        let (store, is_last) = (store(root), step.is_last);
        store.expire(context.settings.session_days, id).ok();
        let investigation = store.update(id, |saved| {
            let mut investigation = saved.unwrap_or_default();
            let observations = self.belonging_to(&step);
            // A last step is sent again to repeat a second opinion that failed.
            if investigation.steps.last() != Some(&step) {
                investigation.steps.push(step);
            }
            investigation.opinion = None;
            observations.into_iter().for_each(|it| investigation.add_observation(it));
            investigation.images = images::merged(&investigation.images, images);
            context.gate().pass(investigation)
        })?;
        self.follow(root, id, is_last);
        Ok(investigation)
    }

    /// While an investigation is open, `result` gains the field `observation`, with the id to cite.
    fn note(&self, tool: &str, subject: &str, result: &mut Value, context: &ToolContext) {
        let shown = context.gate().pass_within(result.clone(), RESULT_BYTES);
        let observation = Observation {
            id: format!("obs-{}", &Uuid::new_v4().simple().to_string()[..6]),
            tool: tool.to_owned(),
            subject: clipped(&context.gate().redact(subject), MAX_SUBJECT_BYTES),
            result: clipped(&shown.to_string(), MAX_RESULT_BYTES),
        };
        let open = self.state().latest.clone().filter(|latest| !latest.has_ended);
        if let (Some(open), Some(fields)) = (&open, result.as_object_mut()) {
            fields.insert("observation".into(), observation.id.clone().into());
            open.change(context, |it| it.add_observation(observation.clone()));
        }
        // A verification after the end has gone to the investigation that ended.
        let is_claimed = open.is_some() || tool == "verify_fix";
        let recent = &mut self.state().recent;
        recent.push_back(Recent { observation, unclaimed: (!is_claimed).then(Instant::now) });
        recent.drain(..recent.len().saturating_sub(MAX_RECENT));
    }

    /// A fix usually follows the last step, so an investigation takes them until one is verified.
    fn note_fix(&self, fix: Fix, context: &ToolContext) {
        let Some(latest) = self.state().latest.clone() else { return };
        latest.change(context, |investigation| {
            let has_verified = investigation.fix.as_ref().is_some_and(|fix| fix.verified);
            if !has_verified || (fix.verified && !latest.has_ended) {
                investigation.fix = Some(fix);
            }
        });
    }

    pub(super) fn follow(&self, root: &Path, id: &str, has_ended: bool) {
        let mut state = self.state();
        state.latest = Some(Followed { root: root.to_owned(), id: id.to_owned(), has_ended });
        state.recent.iter_mut().for_each(|recent| recent.unclaimed = None);
    }

    fn belonging_to(&self, step: &Step) -> Vec<Observation> {
        let belongs = |recent: &&Recent| {
            recent.unclaimed.is_some_and(|made| made.elapsed() < UNCLAIMED_LIFE)
                || step.cites(&recent.observation)
        };
        self.state().recent.iter().filter(belongs).map(|it| it.observation.clone()).collect()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().expect("not poisoned")
    }
}

impl Followed {
    fn change(&self, context: &ToolContext, change: impl FnOnce(&mut Investigation)) {
        let store = store(&self.root);
        // One that has been deleted stays so.
        if !store.path(&self.id).is_ok_and(|path| path.exists()) {
            return;
        }
        let saved = store.update(&self.id, |saved| {
            let mut investigation = saved.unwrap_or_default();
            change(&mut investigation);
            context.gate().pass(investigation)
        });
        if let Err(error) = saved {
            context.emit(Event::Warning(format!("the investigation was not saved: {error}")));
        }
    }
}
