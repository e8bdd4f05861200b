//! A run, and what has been found out about its failures.

use std::path::PathBuf;

use girb_trace::Run;

use crate::edges::past::Past;
use crate::finding::{self, Finding};
use crate::report::{Failure, Provenance};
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
        Investigation { run: Run::default(), directory, findings: Vec::new(), subject: None }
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
