//! All that is known about one run of a command, which may have many Ruby processes.

mod replaying;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::coverage::Coverage;
use crate::facts::Observation;
use crate::failure::Failure;
use crate::journal::{Outcome, Segment};
use crate::log::{Event, Log};
use crate::process::{Delivery, Process};
use crate::program::{ArmId, Program, Rewritten, Source};
use crate::request::Request;
use crate::value::Identity;

/// About how many steps are kept, among all processes.
const CAPACITY: usize = 1_000_000;
/// A server runs for hours, and its requests depend little on each other.
const SERVER_CAPACITY: usize = 100_000;

#[derive(Default)]
pub struct Run {
    program: Program,
    processes: Vec<Process>,
    by_name: FxHashMap<String, usize>,
    coverage: Coverage,
    failures: Vec<Failure>,
    log: Option<Log>,
    /// No steps make room for others.
    keeps_all: bool,
}

impl Run {
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// In the order in which they were first heard of.
    pub fn processes(&self) -> &[Process] {
        &self.processes
    }

    pub fn coverage(&self) -> &Coverage {
        &self.coverage
    }

    pub fn failures(&self) -> &[Failure] {
        &self.failures
    }

    pub fn segment_of(&self, failure: &Failure) -> Option<&Segment> {
        self.processes[failure.process].segment(failure.test?)
    }

    /// Whether it is certain that some tests passed, and that none of them ran an arm.
    pub fn no_passing_test_ran(&self, arm: ArmId) -> bool {
        let is_accounted_for = |(index, process): (usize, &Process)| match process.segments() {
            // A passing test may have started it.
            [] => index == 0 || process.runs_of(arm) == 0,
            _ => process.has_ended,
        };
        self.coverage.tests().passed > 0
            && self.coverage.of(arm).passed == 0
            && self.processes.iter().enumerate().all(is_accounted_for)
    }

    /// Whether a process ended in the middle of a test. The command's own may also have vanished in one.
    pub fn has_unfinished_tests(&self, command: i32) -> bool {
        self.processes.iter().any(|process| {
            process.segments().iter().any(|it| it.outcome == Some(Outcome::Unfinished))
                || (process.pid() == Some(command)
                    && !process.has_ended
                    && !process.is_server()
                    && !process.segments().is_empty())
        })
    }

    /// The code to run in place of `source`, unless it cannot be recorded.
    pub fn add_source(&mut self, source: Source) -> Option<&Rewritten> {
        let (known, path) = (self.program.files().len(), source.ruby_path.clone());
        let current = self.program.version_of(&path);
        self.program.add(source);
        let file = self.program.version_of(&path)?;
        if let Some(log) = self.log.as_mut().filter(|_| current != Some(file)) {
            log.push(match file as usize == known {
                true => Event::Loaded(Arc::new(self.program.latest(log.loaded()))),
                false => Event::LoadedAgain(file),
            });
        }
        self.program.rewriting_of(file)
    }

    /// Returns its index.
    pub fn add_process(&mut self, name: &str) -> usize {
        if !self.by_name.contains_key(name) {
            self.note(|| Event::Started(name.to_owned()));
        }
        *self.by_name.entry(name.to_owned()).or_insert_with(|| {
            self.processes.push(Process::named(name));
            self.processes.len() - 1
        })
    }

    pub fn add_journal(&mut self, process: usize, journal: &[u8], names: Vec<String>) {
        self.note(|| Event::Journal(process, journal.to_vec(), names.clone()));
        self.processes[process].add_journal(journal, names, &mut self.coverage);
    }

    /// Returns the subjects that came with the steps. The ids of earlier steps may change.
    pub fn add_steps(&mut self, process: usize, delivery: Delivery) -> Vec<Identity> {
        self.note(|| Event::Steps(process, delivery.clone()));
        if let Some(&parent) = self.by_name.get(&delivery.predecessor)
            && let Ok([own, parent]) = self.processes.get_disjoint_mut([process, parent])
        {
            own.inherit(&self.program, parent, delivery.number);
        }
        let others = self.processes.iter().enumerate();
        let others =
            others.filter(|(index, it)| *index != process && it.has_steps() && !it.has_ended);
        let share = CAPACITY / (others.count() + 1);
        let capacity = match self.processes[process].is_server() {
            _ if self.keeps_all => usize::MAX,
            true => share.min(SERVER_CAPACITY),
            false => share,
        };
        self.processes[process].add_steps(&self.program, delivery, capacity)
    }

    /// What a process did after its last failure, or without one. Only the log keeps it.
    pub fn add_last_steps(&mut self, process: usize, delivery: Delivery) {
        self.note(|| Event::LastSteps(process, delivery));
    }

    /// Its steps have just come.
    pub fn add_observation(&mut self, process: usize, observation: Observation) {
        self.note(|| Event::Observed(process, observation));
    }

    /// Its failure follows.
    pub fn add_request(&mut self, process: usize, request: Request) {
        self.note(|| Event::Request(process, request.clone()));
        self.processes[process].add_request(request);
    }

    /// Takes back the last failure and its request. The log only counts it.
    pub fn forget_request(&mut self) {
        let Some(Failure { process, test: Some(number), .. }) = self.failures.pop() else { return };
        self.processes[process].forget_request(number);
        self.log.iter_mut().for_each(Log::forget_request);
    }

    pub fn add_failure(&mut self, failure: Failure) {
        self.note(|| Event::Failed(Box::new(failure.clone())));
        let is_same_test =
            |last: &Failure| (last.process, last.test) == (failure.process, failure.test);
        let process = &self.processes[failure.process];
        if let Some(test) = failure.test.and_then(|it| process.segment(it))
            && !self.failures.last().is_some_and(is_same_test)
        {
            self.coverage
                .add_failed_sites(process.steps_in(test).map(|id| process.trace().step(id).site));
        }
        self.failures.push(failure);
    }

    /// An exception with a `message` of its own has been asked for it since it was reported.
    pub fn set_message(&mut self, process: usize, error: Identity, message: &str) {
        self.note(|| Event::Message(process, error, message.to_owned()));
        for failure in self.failures.iter_mut().filter(|failure| failure.process == process) {
            let same = failure.cause.all_errors_mut().filter(|it| it.identity == error);
            same.for_each(|it| it.message = message.to_owned());
        }
    }

    /// Of the processes that have ended, only `kept` keeps its steps.
    pub fn end(&mut self, process: usize, kept: Option<usize>) {
        self.note(|| Event::Ended(process));
        self.processes[process].has_ended = true;
        for (index, process) in self.processes.iter_mut().enumerate() {
            if process.has_ended && process.has_steps() && Some(index) != kept {
                process.forget_steps();
            }
        }
    }
}
