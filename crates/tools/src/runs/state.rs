//! The latest recording, and how far `girb why --fix` has got.

use std::sync::{Arc, Mutex, MutexGuard};

use girb_chat::context::{ContextSource, Section};
use girb_recorder::saved::SavedRun;
use girb_recorder::{Options, Recording, Report, Style};
use girb_safety::gate::Gate;
use serde_json::json;

use super::saved::SavedRuns;
use super::{Verification, command, redacted};
use crate::support::edits::{Change, Edit, WritePolicy};

const TRY_AGAIN: &str = include_str!("../../prompts/fix_unverified.md");

#[derive(Default)]
pub struct Runs {
    state: Mutex<State>,
    pub(super) saved: SavedRuns,
}

#[derive(Default)]
struct State {
    /// Of the latest run, for questions about its values.
    recording: Option<Recording>,
    /// What `girb why` ran and found, which goes with every question.
    evidence: Vec<Section>,
    /// For the baseline of `bin/eval`, where no tool may tell what was recorded.
    withholds_evidence: bool,
    /// The command that `girb why --fix` must make pass.
    goal: Option<Options>,
    /// The latest that was verified, or else the latest.
    fix: Option<Arc<Verification>>,
}

impl Runs {
    /// Makes a failed run the subject of the conversation.
    pub fn start_from(
        &self,
        options: &Options,
        report: &Report,
        run: SavedRun,
        shows_evidence: bool,
        gate: &Gate,
    ) {
        let mut report = redacted(report, gate);
        self.recording().iter().for_each(|it| report.censor(&|text| it.filtered(text)));
        let findings = if shows_evidence { report.render(Style::PLAIN) } else { String::new() };
        let command =
            format!("{}, in {}", json!(command::words(options)), options.directory.display());
        let sections = [
            ("Command", command),
            ("What girb recorded", findings),
            ("Its standard output", report.stdout.clone()),
            ("Its standard error", report.stderr.clone()),
        ];
        let mut state = self.state();
        state.evidence = sections.map(|(title, text)| Section::text(title, text)).into();
        self.saved.pin(run);
        state.withholds_evidence = !shows_evidence;
    }

    /// From now on `verify_fix` runs only this command, and no tool writes to the project.
    pub fn aim_at(&self, goal: Options) {
        self.state().goal = Some(goal);
    }

    /// Ends what [`Runs::aim_at`] began, and gives the best fix that was tried.
    pub fn take_fix(&self) -> Option<Arc<Verification>> {
        let mut state = self.state();
        state.goal = None;
        state.fix.take()
    }

    pub(super) fn goal(&self) -> Option<Options> {
        self.state().goal.clone()
    }

    pub(super) fn withholds_evidence(&self) -> bool {
        self.state().withholds_evidence
    }

    pub(super) fn recording(&self) -> Option<Recording> {
        self.state().recording.clone()
    }

    pub fn keep_recording(&self, recording: Recording) {
        self.state().recording = Some(recording);
    }

    pub(super) fn keep_fix(&self, fix: Arc<Verification>) {
        let kept = &mut self.state().fix;
        if fix.is_verified() || !kept.as_ref().is_some_and(|kept| kept.is_verified()) {
            *kept = Some(fix);
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("not poisoned")
    }
}

impl ContextSource for Runs {
    fn opening(&self) -> Vec<Section> {
        self.state().evidence.clone()
    }

    fn unfinished(&self) -> Option<&'static str> {
        let state = self.state();
        let is_settled = |fix: &Arc<Verification>| fix.is_verified() || !fix.reproduced();
        (state.goal.is_some() && !state.fix.as_ref().is_some_and(is_settled)).then_some(TRY_AGAIN)
    }
}

impl WritePolicy for Runs {
    /// Under `girb why --fix`, girb itself applies the edits, and only verified ones.
    fn allows_writing(&self) -> bool {
        self.state().goal.is_none()
    }

    fn is_outdated(&self, edit: &Edit, file: &Change) -> bool {
        let fix = self.state().fix.clone().filter(|fix| fix.is_verified());
        fix.is_some_and(|fix| fix.is_outdated_for(edit, file))
    }
}
