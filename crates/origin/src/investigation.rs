//! All that is known about one run of a command, which may have many Ruby processes.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::finding::{Analyst, ErrorFacts, Finding, ThreadFacts};
use crate::named;
use crate::program::{Program, Rewritten, Source};
use crate::ranking::Spectrum;
use crate::report::{Failure, Provenance};
use crate::trace::{Batch, Trace, numbers};

/// How many events are kept, among all processes.
const CAPACITY: usize = 1_000_000;

/// Events from one process.
pub struct Handover {
    pub process: String,
    /// The process that sent the batches before: itself, or the one that it was forked from.
    pub predecessor: String,
    /// How many batches came before.
    pub position: u64,
    /// How many events were dropped since the last batch.
    pub dropped: u64,
    pub batch: Batch,
}

#[derive(Clone, Default)]
struct Process {
    trace: Trace,
    batches: u64,
}

pub struct Investigation {
    directory: PathBuf,
    program: Program,
    processes: HashMap<String, Process>,
    /// The process that failed last, whose trace is kept for questions.
    failed: Option<String>,
    findings: Vec<Finding>,
    spectrum: Spectrum,
    has_stopped: bool,
}

impl Investigation {
    /// Paths inside `directory` are shown relative to it.
    pub fn new(directory: PathBuf) -> Investigation {
        Investigation {
            directory,
            program: Program::default(),
            processes: HashMap::new(),
            failed: None,
            findings: Vec::new(),
            spectrum: Spectrum::default(),
            has_stopped: false,
        }
    }

    /// The code to run in place of `source`, unless it cannot be recorded.
    pub fn add_source(&mut self, source: Source) -> Option<&Rewritten> {
        self.program.add(source)
    }

    pub fn add_events(&mut self, handover: Handover) -> Arc<Batch> {
        let Handover { process, predecessor, position, mut dropped, batch } = handover;
        if !self.processes.contains_key(&process) {
            let inherited = self.processes.get(&predecessor).filter(|it| it.batches == position);
            dropped += u64::from(inherited.is_none() && position > 0);
            self.processes.insert(process.clone(), inherited.cloned().unwrap_or_default());
        }
        let capacity = CAPACITY / self.processes.len();
        let (process, batch) = (self.processes.entry(process).or_default(), Arc::new(batch));
        process.batches = position + 1;
        process.trace.extend(&self.program, batch.clone(), dropped, capacity);
        batch
    }

    /// `errors` are an exception and its causes.
    pub fn add_failure(
        &mut self,
        handover: Handover,
        test: Option<String>,
        errors: Vec<ErrorFacts>,
    ) {
        let process = handover.process.clone();
        let batch = self.add_events(handover);
        let trace = &self.processes[&process].trace;
        if test.is_some() {
            self.spectrum
                .add_failure(trace.events[trace.test_start as usize..].iter().map(|it| it.node));
        }
        let finding = self.analyst(trace).failure(test, errors, &batch.subjects());
        self.note(process, finding);
    }

    pub fn add_hang(&mut self, handover: Handover, threads: Vec<ThreadFacts>) {
        let process = handover.process.clone();
        let batch = self.add_events(handover);
        let finding =
            self.analyst(&self.processes[&process].trace).hang(threads, &batch.subjects());
        self.note(process, Some(finding));
    }

    /// `keys` are those of the events of a test that passed.
    pub fn add_pass(&mut self, keys: &[u8]) {
        let nodes = numbers(keys).map(Program::node_of_key);
        self.spectrum.add_pass(nodes.flat_map(|node| self.program.with_implied(node)));
    }

    /// A process no longer records, so its trace says nothing about what it does next.
    pub fn stop(&mut self) {
        self.has_stopped = true;
    }

    pub fn end(&mut self, process: &str) {
        if self.failed.as_deref() != Some(process) {
            self.processes.remove(process);
        }
    }

    pub fn failures(&self) -> Vec<Failure> {
        // A runner such as rake fails only because the process that it started did.
        let is_any_own = self.findings.iter().any(|finding| !finding.is_second_hand);
        let findings =
            self.findings.iter().filter(|finding| !(is_any_own && finding.is_second_hand));
        findings.map(|finding| finding.ranked(&self.program, &self.spectrum)).collect()
    }

    /// The strings that were kept under a name, in the processes that are still known.
    pub fn named_strings(&self) -> Vec<(String, String)> {
        self.processes.values().flat_map(|it| named::strings(&self.program, &it.trace)).collect()
    }

    /// Where the latest value of an expression came from, in the process that failed.
    pub fn provenance(&self, expression: &str) -> Option<Provenance> {
        let process = self.failed.as_ref()?;
        let finding = self.findings.iter().rfind(|finding| finding.process == *process)?;
        self.analyst(&self.processes.get(process)?.trace).provenance(expression, finding.at)
    }

    fn analyst<'a>(&'a self, trace: &'a Trace) -> Analyst<'a> {
        Analyst {
            program: &self.program,
            trace,
            directory: &self.directory,
            has_stopped: self.has_stopped,
        }
    }

    fn note(&mut self, process: String, finding: Option<Finding>) {
        let Some(finding) = finding else { return };
        if !finding.is_second_hand || self.failed.is_none() {
            self.failed = Some(process.clone());
        }
        self.findings.push(Finding { process, ..finding });
    }
}
