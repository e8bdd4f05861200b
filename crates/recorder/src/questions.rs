//! The recorder's part in `--output`, `--cost` and `--since`: what it asks of git, and what it says beside the answers.

use std::path::Path;

use girb_origin::questions::{Questions, output};
use girb_origin::{Investigation, Report, Status};

use crate::changes::Repository;
use crate::{Error, Options};

const QUOTED_BYTES: usize = 500;
/// git is asked about no more lines.
const BLAMED: usize = 40;

#[derive(Default)]
pub struct Asking {
    repository: Option<Repository>,
    /// Of the processes that never wrote the quoted text.
    written: String,
}

impl Asking {
    /// `directory` is canonical.
    pub fn start(options: &Options, directory: &Path) -> Result<(Asking, Questions), Error> {
        if options.quoted.as_ref().is_some_and(|it| it.trim().is_empty() || it.len() > QUOTED_BYTES)
        {
            return Err(Error::Quoted(QUOTED_BYTES));
        }
        let revision = options.since.as_deref();
        let repository = revision.map(|it| Repository::open(directory, it)).transpose()?;
        let since = repository.as_ref().zip(revision).map(|(own, it)| own.since(it)).transpose()?;
        let questions = Questions { output: options.quoted.clone(), cost: options.cost, since };
        Ok((Asking { repository, written: String::new() }, questions))
    }

    pub fn add_written(&mut self, text: &str) {
        /// A suite may start any number of processes.
        const KEPT: usize = 4 << 20;
        if self.written.len() < KEPT {
            self.written.extend([text, "\n"]);
        }
    }

    /// The report, with the commit of each changed line that it shows.
    pub fn report(&self, investigation: &mut Investigation, status: Status) -> Report {
        let report = investigation.report(status);
        let (Some(repository), Some(since)) =
            (&self.repository, &mut investigation.questions.since)
        else {
            return report;
        };
        for suspect in report.suspects().filter(|it| it.change.is_some()).take(BLAMED) {
            let place = (&suspect.location.file, suspect.location.line);
            let lines = since
                .lines
                .iter_mut()
                .filter(|it| (&it.file, it.line) == place && it.commit.is_none());
            lines.for_each(|line| line.commit = repository.commit_of(line));
        }
        investigation.report(status)
    }

    /// Why a question has no answer.
    pub fn notes(&self, investigation: &Investigation, report: &Report) -> Vec<String> {
        let (Questions { output, cost, since }, answers) =
            (&investigation.questions, investigation.answers());
        let (outputs, costs): (Vec<_>, Vec<_>) =
            report.findings.iter().partition(|it| it.is_output());
        let mut notes = Vec::new();
        match output.as_ref().filter(|_| outputs.is_empty()) {
            Some(text) if answers.was_written => notes.push(format!(
                "{text:?} was written while no recorded code was running; `--into NAME` records a library too"
            )),
            Some(text) => notes.push(match output::nearest(text, &self.written) {
                Some(nearest) => format!("{text:?} never appeared in what Ruby wrote or made; the nearest is {nearest:?}"),
                None => format!("{text:?} never appeared in what Ruby wrote or made, nor did anything like it"),
            }),
            None => {}
        }
        if *cost && costs.is_empty() {
            notes.push(String::from(match answers.was_measured {
                true => "no repeated query, repeated work or growing collection stands out",
                false => "no Ruby process reached its end, so cost was not measured",
            }));
        }
        match since {
            Some(since) if since.lines.is_empty() => {
                notes.push(format!("no code has changed since {}", since.revision))
            }
            Some(since)
                if report.suspects().next().is_some()
                    && report.suspects().all(|it| it.change.is_none()) =>
            {
                notes.push(format!(
                    "nothing that changed since {} was seen to have a part in this",
                    since.revision
                ))
            }
            _ => {}
        }
        notes
    }
}
