//! The model's part: explaining the failure, fixing it, and answering follow-up questions.

use std::sync::Arc;

use girb_chat::Assistant;
use girb_model::{ErrorKind, ModelError};
use girb_protocol::console::Stream;
use girb_recorder::saved::SavedRun;
use girb_recorder::{Options, Report};
use girb_safety::RiskKind;
use girb_safety::gate::Gate;
use girb_target::Target;
use girb_target::files::LocalFiles;
use girb_target::postmortem::Postmortem;
use girb_toolbox::{Action, Event, Frontend, Silent, Toolbox};
use girb_tools::runs::Runs;
use girb_tools::{Kit, edits};
use nix::sys::signal::Signal;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::running::Signals;
use super::usage_meter::Meter;
use crate::screen::{Editor, Entry, Presenter, Stdio, Surface};

const EXPLAIN: &str = include_str!("prompts/explain_failure.md");
const FIX: &str = include_str!("prompts/fix_failure.md");
const PROMPT: &str = "qq> ";

pub struct Inquiry {
    pub postmortem: Postmortem,
    pub meter: Meter,
    kit: Kit,
    assistant: Assistant,
    pub stdio: Arc<Stdio>,
}

/// Why there is no inquiry.
pub enum Absence {
    NotConfigured,
    Broken(String),
}

impl Inquiry {
    pub fn new(kit: Kit, output: Stream) -> std::io::Result<Inquiry> {
        Ok(Inquiry {
            postmortem: Postmortem::open()?,
            meter: Meter::default(),
            assistant: kit.assistant(),
            kit,
            stdio: Stdio::new(output),
        })
    }

    pub fn toolbox(&self) -> &Arc<Toolbox> {
        &self.kit.toolbox
    }

    /// Reads the settings, and sends nothing to a model.
    pub async fn prepare(host: Option<Target>, output: Stream) -> Result<Inquiry, Absence> {
        let prepared = async {
            // A kit of its own, so that the first question still says which model was picked.
            let trial = Kit::new(host.clone());
            let context =
                trial.toolbox.open(None, Arc::new(Silent), CancellationToken::new()).await?;
            trial.models.connect(None, &context).await?;
            let kit = Kit::new(host);
            kit.toolbox.open_for_user(None).await?;
            anyhow::Ok(Inquiry::new(kit, output)?)
        };
        prepared.await.map_err(|error| match error.downcast_ref::<ModelError>() {
            Some(error) if error.kind == ErrorKind::NotConfigured => Absence::NotConfigured,
            _ => Absence::Broken(error.to_string()),
        })
    }

    pub fn gate(&self) -> &Arc<Gate> {
        &self.kit.toolbox.gate
    }

    pub fn runs(&self) -> &Runs {
        &self.kit.runs
    }

    pub fn begin(&self, options: &Options, report: &Report, run: SavedRun, shows_evidence: bool) {
        self.kit.runs.start_from(options, report, run, shows_evidence, self.gate());
        self.stdio.write("\n", Stream::Stdout);
    }

    pub async fn explain(
        &mut self,
        question: Option<&str>,
        signals: &mut Signals,
    ) -> Option<String> {
        self.ask(question.unwrap_or(EXPLAIN), signals).await
    }

    /// Gives the answer, and the `fix` of the report.
    pub async fn fix(
        &mut self,
        options: &Options,
        wish: Option<&str>,
        signals: &mut Signals,
    ) -> (Option<String>, Option<Value>) {
        self.kit.runs.aim_at(options.clone());
        let answer = self.ask(&format!("{FIX}{}", wish.unwrap_or_default()), signals).await;
        let presenter = self.presenter();
        let Some(fix) = self.kit.runs.take_fix() else {
            presenter.emit(Event::Warning("no fix was tried, and nothing was changed".to_owned()));
            return (answer, None);
        };
        presenter.emit(Event::Diff(self.gate().redact(&fix.diff())));
        let title = match fix.is_verified() {
            true => {
                "Verified: on a copy of the project, the command fails without this and passes with it."
            }
            false => "Not verified, so nothing was changed.",
        };
        let body = self.gate().redact(&fix.notes().join("\n"));
        presenter.emit(Event::Report { title: title.to_owned(), body });
        let mut applied = false;
        if fix.is_verified() && signals.last.is_none() {
            let outcome = tokio::select! {
                outcome = self.apply(&fix.changes, &presenter) => outcome,
                _ = signals.next() => Err("it was interrupted".to_owned()),
            };
            applied = outcome.is_ok();
            let title =
                outcome.map_or_else(|why| format!("Not applied: {why}."), |()| "Applied.".into());
            presenter.emit(Event::Report { title, body: String::new() });
        }
        let (diff, verified, notes) = (fix.diff(), fix.is_verified(), fix.notes());
        (
            answer,
            Some(json!({"diff": diff, "verified": verified, "applied": applied, "notes": notes})),
        )
    }

    pub async fn take_questions(&mut self, signals: &mut Signals) {
        if !self.stdio.terminal().interactive {
            return;
        }
        self.presenter().emit(Event::Notice("Ask more, or press Enter to finish.".to_owned()));
        let mut editor = Editor::new(self.stdio.clone());
        while signals.last.is_none_or(|signal| signal == Signal::SIGINT) {
            let entry = tokio::select! {
                entry = editor.read(PROMPT) => entry,
                _ = signals.next() => return self.stdio.write("\n", Stream::Stdout),
            };
            let Entry::Line(line) = entry else { return };
            match line.trim() {
                "" | "exit" | "quit" => return,
                line => self.ask(line.strip_prefix("qq ").unwrap_or(line), signals).await,
            };
        }
    }

    pub async fn ask(&mut self, question: &str, signals: &mut Signals) -> Option<String> {
        let (presenter, cancel) = (self.presenter(), CancellationToken::new());
        let (target, frontend) =
            (self.postmortem.target().await, self.meter.around(presenter.clone()));
        let mut turn = Box::pin(self.assistant.ask(question, target, frontend, cancel.clone()));
        let answer = loop {
            tokio::select! {
                answer = &mut turn => break answer,
                _ = signals.next() => {
                    // It may be waiting for a process that is stuck.
                    if cancel.is_cancelled() {
                        break None;
                    }
                    cancel.cancel();
                    self.postmortem.interrupt();
                }
            }
        };
        presenter.finish();
        answer
    }

    async fn apply(
        &self,
        changes: &[edits::Change],
        presenter: &Arc<Presenter>,
    ) -> Result<(), String> {
        let opened = self.kit.toolbox.open(None, Arc::new(Silent), CancellationToken::new()).await;
        let guard = opened.map_err(|error| error.to_string())?.guard;
        if guard.may_ask() && !self.stdio.terminal().interactive {
            return Err("there is no terminal to confirm at (GIRB_CONFIRM=never needs none)".into());
        }
        let files: Vec<&str> = changes.iter().map(|change| &*change.name).collect();
        let action = Action::risky(files.join(", "), RiskKind::FileWrite);
        let allowed = guard.decide("Applying the fix", action, &**presenter).await;
        allowed.map_err(|_| "you declined")?;
        edits::apply(changes, &LocalFiles).await.map_err(|error| error.to_string())
    }

    fn presenter(&self) -> Arc<Presenter> {
        Presenter::new(self.stdio.clone(), self.stdio.terminal())
    }
}

impl Absence {
    pub fn hint(&self, was_wanted: bool) -> String {
        let remedy = "set GIRB_MODEL, or a key such as ANTHROPIC_API_KEY.";
        match self {
            Absence::NotConfigured if was_wanted => {
                format!("girb: --fix and --ask need a model: {remedy}")
            }
            Absence::NotConfigured => {
                format!("With a model, girb goes on to explain and fix this: {remedy}")
            }
            Absence::Broken(problem) => {
                format!("girb: no model was asked: {}", girb_terminal::one_line(problem, 1000))
            }
        }
    }
}
