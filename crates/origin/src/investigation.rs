//! A run, and what has been found out about its failures.

use std::path::PathBuf;

use girb_trace::{Event, Log, Run};

use crate::edges::past::Past;
use crate::finding::{self, Finding};
use crate::report::{Failure, Provenance, Report, Status};
use crate::{named, provenance};

pub struct Investigation {
    /// The recorder adds to it.
    pub run: Run,
    directory: PathBuf,
    findings: Vec<Finding>,
    /// The finding that questions are about, whose process keeps its steps.
    subject: Option<usize>,
}

impl Investigation {
    /// Paths inside `directory` are shown relative to it.
    pub fn new(directory: PathBuf) -> Investigation {
        Investigation { run: Run::with_log(), directory, findings: Vec::new(), subject: None }
    }

    /// Goes through a run again as it came. Fails if the log refers to what it does not hold.
    pub fn replayed(log: &Log, directory: PathBuf) -> Option<Investigation> {
        let mut this = Investigation { run: Run::default(), ..Investigation::new(directory) };
        for event in &log.events {
            let processes = this.run.processes().len();
            match event {
                Event::Failed(it) if it.process < processes => this.add_failure((**it).clone()),
                Event::Ended(process) if *process < processes => this.end(*process),
                _ => this.run.apply(event)?,
            }
        }
        Some(this)
    }

    /// As much of the report as comes from the recording.
    pub fn report(&self, status: Status) -> Report {
        let mut report = Report::new(status);
        if status != Status::Passed {
            (report.failures, report.named_strings) = (self.failures(), self.named_strings());
        }
        report
    }

    /// Explains it at once, since its steps may have to make room for later ones.
    pub fn add_failure(&mut self, failure: girb_trace::Failure) {
        self.run.add_failure(failure);
        let Some(finding) =
            finding::find(&self.run, self.run.failures().len() - 1, &self.directory)
        else {
            return;
        };
        let is_same_process =
            self.subject_process() == Some(self.run.failures()[finding.index].process);
        if !finding.is_second_hand || self.subject.is_none() || is_same_process {
            self.subject = Some(self.findings.len());
        }
        self.findings.push(finding);
    }

    pub fn end(&mut self, process: usize) {
        self.run.end(process, self.subject_process());
    }

    pub fn failures(&self) -> Vec<Failure> {
        // A runner such as rake fails only because the process that it started did.
        let is_any_own = self.findings.iter().any(|finding| !finding.is_second_hand);
        let findings =
            self.findings.iter().filter(|finding| !(is_any_own && finding.is_second_hand));
        findings.map(|finding| finding.ranked(&self.run)).collect()
    }

    /// The strings that were kept under a name, in the processes that still have their steps.
    pub fn named_strings(&self) -> Vec<(String, String)> {
        self.run
            .processes()
            .iter()
            .flat_map(|it| named::strings(self.run.program(), it.trace()))
            .collect()
    }

    /// Where the latest value of an expression came from, before the last failure.
    pub fn provenance(&self, expression: &str) -> Option<Provenance> {
        let finding = &self.findings[self.subject?];
        let failure = &self.run.failures()[finding.index];
        let process = &self.run.processes()[failure.process];
        let past = Past::new(self.run.program(), process, self.run.segment_of(failure));
        provenance::provenance(&past, expression, finding.at.min(past.trace.end()))
    }

    fn subject_process(&self) -> Option<usize> {
        Some(self.run.failures()[self.findings[self.subject?].index].process)
    }
}
