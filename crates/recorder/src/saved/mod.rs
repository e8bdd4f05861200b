//! Runs that outlast their command. docs/runs.md describes the file.

mod file;
mod folder;

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use girb_origin::questions::Questions;
use girb_origin::{Investigation, Report, Status};
use girb_safety::Redactor;
use girb_safety::gate::{Gate, Redactable, Redacted};
use girb_trace::Log;
pub use girb_trace::Run as Steps;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::folder::{Folder, LAST, Limits, Listed};
use crate::server::STACK_SIZE;
use crate::{Options, Recording};

/// What was recorded, and how the command ended. It holds no conclusion: those are drawn again.
#[derive(Clone)]
pub struct SavedRun {
    pub summary: Summary,
    ending: Ending,
    log: Log,
}

/// What a list of runs shows. It can be read without unpacking the rest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub id: String,
    /// In RFC 3339.
    pub time: String,
    pub command: Vec<String>,
    pub directory: String,
    pub status: Status,
    pub failures: usize,
}

#[derive(Clone, Serialize, Deserialize)]
struct Ending {
    exit_code: Option<i32>,
    signal: Option<String>,
    stdout: String,
    stderr: String,
    notes: Vec<String>,
    answer: Option<String>,
    fix: Option<Value>,
    failures_left_out: usize,
    #[serde(default, skip_serializing_if = "Questions::is_empty")]
    questions: Questions,
}

#[derive(Debug, thiserror::Error)]
pub enum SavedError {
    #[error("no run is saved in {}; `girb why COMMAND` saves one", .0.display())]
    NoRuns(PathBuf),
    #[error("no run is saved as {0:?}, and there is no such file; `girb runs` lists them")]
    Unknown(String),
    #[error("{} {refusal}", path.display())]
    Refused { path: PathBuf, refusal: Refusal },
    #[error("the run {0} is damaged: its steps do not fit its source")]
    Unsound(String),
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
}

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("is not a run that girb saved")]
    Foreign,
    #[error("has format version {0}, which needs a newer girb")]
    Newer(u32),
    #[error("is over the limit of {} MiB, unpacked", file::MAX_BYTES >> 20)]
    TooLarge,
    #[error("is damaged or cut short")]
    Damaged,
}

impl SavedRun {
    /// It takes the id that `report` has, or else a new one.
    pub fn of(
        options: &Options,
        report: &Report,
        recording: &Recording,
        gate: &Gate,
    ) -> Redacted<SavedRun> {
        let mut log = recording.read(|run| run.log().cloned().unwrap_or_default());
        let now = Timestamp::now();
        let moment = now.strftime("%y%m%d-%H%M%S");
        let new_id = || {
            format!("{moment}-{:04x}", now.subsec_microsecond() as u16 ^ std::process::id() as u16)
        };
        let directory = options.directory.canonicalize().unwrap_or(options.directory.clone());
        let summary = Summary {
            id: report.run.clone().unwrap_or_else(new_id),
            time: format!("{now:.0}"),
            command: options.command.iter().map(|it| it.to_string_lossy().into_owned()).collect(),
            directory: directory.to_string_lossy().into_owned(),
            status: report.status,
            failures: report.failures.len(),
        };
        let Report { exit_code, signal, stdout, stderr, notes, answer, fix, .. } = report.clone();
        let failures_left_out = log.failures_left_out;
        let mut ending = Ending {
            exit_code,
            signal,
            stdout,
            stderr,
            notes,
            answer,
            fix,
            failures_left_out,
            questions: recording.questions(),
        };
        if !recording.state().filter.is_empty() {
            log.censor(&|text| recording.filtered(text));
            [&mut ending.stdout, &mut ending.stderr]
                .into_iter()
                .for_each(|it| *it = recording.filtered(it));
        }
        log.teach(gate);
        report.named_strings.iter().for_each(|(name, value)| gate.learn_named(name, value));
        gate.pass(SavedRun { summary, ending, log })
    }

    pub fn report(&self) -> Result<Report, SavedError> {
        let Summary { id, command, directory, status, .. } = &self.summary;
        let started = std::time::Instant::now();
        let found = self.guarded(|| {
            let mut investigation = Investigation::replayed(&self.log, directory.into())?;
            (investigation.command, investigation.questions) =
                (command.clone(), self.ending.questions.clone());
            Some(investigation.report(*status))
        })?;
        let Ending { exit_code, signal, stdout, stderr, mut notes, answer, fix, .. } =
            self.ending.clone();
        if let count @ 1.. = self.ending.failures_left_out {
            notes.push(format!("the saved run had no room for its last {count} failures"));
        }
        Ok(Report {
            exit_code,
            signal,
            stdout,
            stderr,
            notes,
            answer,
            fix,
            run: Some(id.clone()),
            analysis_ms: started.elapsed().as_millis() as u64,
            ..found
        })
    }

    /// What the command printed on standard output and standard error, if girb read that.
    pub fn output(&self) -> [&str; 2] {
        [&self.ending.stdout, &self.ending.stderr]
    }

    /// Every step that it holds, for queries and replay.
    pub fn steps(&self) -> Result<Steps, SavedError> {
        self.guarded(|| Steps::whole(&self.log))
    }

    /// A file may come from anywhere, so whatever goes wrong with its contents is the file's fault.
    fn guarded<T: Send>(&self, work: impl FnOnce() -> Option<T> + Send) -> Result<T, SavedError> {
        let outcome = std::thread::scope(|scope| {
            let work = || catch_unwind(AssertUnwindSafe(work)).ok()?;
            let thread =
                std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work);
            thread.ok()?.join().ok()?
        });
        outcome.ok_or_else(|| SavedError::Unsound(self.summary.id.clone()))
    }
}

impl Redactable for SavedRun {
    fn redact(&mut self, redactor: &Redactor) {
        // Only as a line does a command show that a word is the value of `--password`.
        let line = redactor.redact(&self.summary.command.join(" "));
        if line != self.summary.command.join(" ") {
            self.summary.command = vec![line];
        }
        let Ending { stdout, stderr, notes, answer, fix, questions, .. } = &mut self.ending;
        questions.texts().for_each(|it| it.redact(redactor));
        [stdout, stderr].into_iter().chain(notes).chain(answer).for_each(|it| it.redact(redactor));
        fix.redact(redactor);
        self.log.redact(redactor);
    }
}
