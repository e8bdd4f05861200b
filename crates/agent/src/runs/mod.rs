//! Commands that girb runs and records: to explain a failure, and to verify a fix.

mod scratch;
mod verification;

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};

use girb_recorder::{Options, Recorded, Recording, Report, Style};
use girb_safety::RiskKind;
use serde_json::{Value, json};

pub use self::verification::Verification;
use crate::ToolContext;
use crate::context::Section;
use crate::edits::{Change, Edit};
use crate::gate::Gate;
use crate::guard::Action;
use crate::tools::ToolError;

const TRY_AGAIN: &str = include_str!("../../prompts/fix_unverified.md");
const MAX_CHAIN_STEPS: usize = 12;

#[derive(Default)]
pub struct Runs(Mutex<State>);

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
    pub fn start_from(&self, options: &Options, recorded: &Recorded, shows_evidence: bool) {
        let Recorded { report, recording } = recorded;
        let findings = if shows_evidence { report.render(Style::PLAIN) } else { String::new() };
        let command = format!("{}, in {}", json!(words(options)), options.directory.display());
        let sections = [
            ("Command", command),
            ("What girb recorded", findings),
            ("Its standard output", report.stdout.clone()),
            ("Its standard error", report.stderr.clone()),
        ];
        let mut state = self.state();
        state.evidence = sections.map(|(title, text)| Section::text(title, text)).into();
        state.recording = Some(recording.clone());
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

    pub(crate) fn goal(&self) -> Option<Options> {
        self.state().goal.clone()
    }

    pub(crate) fn withholds_evidence(&self) -> bool {
        self.state().withholds_evidence
    }

    pub(crate) fn evidence(&self) -> Vec<Section> {
        self.state().evidence.clone()
    }

    pub(crate) fn recording(&self) -> Option<Recording> {
        self.state().recording.clone()
    }

    pub(crate) fn keep_recording(&self, recording: Recording) {
        self.state().recording = Some(recording);
    }

    pub(crate) fn keep_fix(&self, fix: Arc<Verification>) {
        let kept = &mut self.state().fix;
        if fix.is_verified() || !kept.as_ref().is_some_and(|kept| kept.is_verified()) {
            *kept = Some(fix);
        }
    }

    /// What to tell a model that answers before it has reached the goal.
    pub(crate) fn nudge(&self) -> Option<&'static str> {
        let state = self.state();
        let is_settled = |fix: &Arc<Verification>| fix.is_verified() || !fix.reproduced();
        (state.goal.is_some() && !state.fix.as_ref().is_some_and(is_settled)).then_some(TRY_AGAIN)
    }

    /// Whether the edit was verified, on a file that has changed since.
    pub(crate) fn is_outdated(&self, edit: &Edit, file: &Change) -> bool {
        let fix = self.state().fix.clone().filter(|fix| fix.is_verified());
        fix.is_some_and(|fix| fix.is_outdated_for(edit, file))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().expect("not poisoned")
    }
}

impl From<girb_recorder::Error> for ToolError {
    fn from(error: girb_recorder::Error) -> ToolError {
        ToolError::new(format!("command: {error}."))
    }
}

/// How a tool runs a command: in the program's directory, and apart from the terminal.
pub(crate) fn options(command: &[String], context: &ToolContext) -> Options {
    Options::new(words_of(command, context.project.cwd()), context.project.cwd())
}

/// Models often put a whole command line in one word.
pub(crate) fn words_of(command: &[String], directory: &Path) -> Vec<String> {
    let split = match command {
        [line] if !directory.join(line).exists() => shlex::split(line),
        _ => None,
    };
    split.unwrap_or_else(|| command.to_vec())
}

pub(crate) fn running(options: &Options) -> Action {
    Action::risky(command_line(options), RiskKind::Subprocess)
}

pub(crate) fn command_line(options: &Options) -> String {
    let words = words(options);
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_else(|_| words.join(" "))
}

fn words(options: &Options) -> Vec<String> {
    options.command.iter().map(|word| word.to_string_lossy().into_owned()).collect()
}

/// A value that is a secret in one step of a chain may have an innocent name in the next.
pub fn learn_secrets(report: &Report, gate: &Gate) {
    report.named_strings.iter().for_each(|(name, value)| gate.learn_named(name, value));
    let steps = report.failures.iter().flat_map(|failure| &failure.chain);
    steps.for_each(|step| gate.learn_inspected(&step.expression, &step.value));
}

/// The JSON of `girb why`, with as many failures as fit in about `budget` bytes.
pub(crate) fn presented(report: &Report, budget: usize, gate: &Gate) -> Value {
    learn_secrets(report, gate);
    let mut shown = report.clone();
    for failure in &mut shown.failures {
        let excess = failure.chain.len().saturating_sub(MAX_CHAIN_STEPS);
        if excess > 0 {
            failure.chain.drain(MAX_CHAIN_STEPS / 2..MAX_CHAIN_STEPS / 2 + excess);
            failure.notes.push(format!("{excess} steps in the middle of the chain are left out"));
        }
    }
    let mut size = 0;
    let fitting = shown.failures.iter().take_while(|failure| {
        size += json!(failure).to_string().len();
        size <= budget
    });
    shown.failures.truncate(fitting.count().max(1));
    if let more @ 1.. = report.failures.len() - shown.failures.len() {
        shown.notes.push(format!("{more} more failures are left out"));
    }
    json!(shown)
}
