//! A run, and what has been found out about its failures.

use std::path::PathBuf;

use girb_trace::facts::Observation;
use girb_trace::{Cause, Event, Log, Request, Run};
use rustc_hash::FxHashMap;

use crate::edges::past::Past;
use crate::finding::{self, Finding};
use crate::questions::{Answers, Questions};
use crate::report::{Failure, Provenance, Report, Status};
use crate::{named, provenance};

/// Of the requests that fail in one way, and of all, so many keep their steps for questions.
const RECORDED_ALIKE: usize = 10;
const RECORDED_REQUESTS: usize = 200;
/// So many more are listed in the report. The rest are counted.
const LISTED_REQUESTS: usize = 800;

pub struct Investigation {
    /// The recorder adds to it.
    pub run: Run,
    /// The words that were run.
    pub command: Vec<String>,
    pub questions: Questions,
    answers: Answers,
    directory: PathBuf,
    findings: Vec<Finding>,
    /// The finding that questions are about, whose process keeps its steps.
    subject: Option<usize>,
    requests: Requests,
}

/// What keeps a server that fails again and again from growing.
#[derive(Default)]
struct Requests {
    /// By signature.
    recorded: FxHashMap<String, usize>,
    latest_signature: String,
    listed: Vec<Failure>,
    counted: usize,
}

impl Investigation {
    /// Paths inside `directory` are shown relative to it.
    pub fn new(directory: PathBuf) -> Investigation {
        let (findings, requests, command, questions, answers) = Default::default();
        Investigation {
            run: Run::with_log(),
            command,
            questions,
            answers,
            directory,
            findings,
            subject: None,
            requests,
        }
    }

    /// Goes through a run again as it came. Fails if the log refers to what it does not hold.
    pub fn replayed(log: &Log, directory: PathBuf) -> Option<Investigation> {
        let mut this = Investigation { run: Run::default(), ..Investigation::new(directory) };
        for event in &log.events {
            let processes = this.run.processes().len();
            match event {
                Event::Failed(it) if it.process < processes => this.add_failure((**it).clone()),
                Event::Observed(process, it) if *process < processes => this.observe(*process, *it),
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
            if let count @ 1.. = self.requests.counted {
                report.notes.push(format!("{count} more requests failed, and are not listed"));
            }
        }
        report.findings = self.answers.findings(&self.run, self.questions.since.as_ref());
        report.named_strings.extend(self.answers.named_strings.iter().cloned());
        report
    }

    pub fn answers(&self) -> &Answers {
        &self.answers
    }

    /// Explains it at once, as it does a failure.
    pub fn observe(&mut self, process: usize, observation: Observation) {
        self.run.add_observation(process, observation);
        self.answers.observe(&self.run, process, observation);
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

    /// Returns the report of that request alone, and whether the one before it failed in the same way.
    pub fn add_request(
        &mut self,
        process: usize,
        request: Request,
        cause: Cause,
    ) -> Option<(Report, bool)> {
        let (test, known, subject) = (Some(request.number), self.findings.len(), self.subject);
        self.run.add_request(process, request);
        self.add_failure(girb_trace::Failure { process, test, cause });
        let failure = self.findings.get(known)?.ranked(&self.run);
        let (requests, signature) = (&mut self.requests, failure.signature());
        let is_repeat =
            std::mem::replace(&mut requests.latest_signature, signature.clone()) == signature;
        let alike = requests.recorded.get(&signature).copied().unwrap_or(0);
        if alike < RECORDED_ALIKE && known < RECORDED_REQUESTS {
            requests.recorded.insert(signature, alike + 1);
        } else {
            match requests.listed.len() < LISTED_REQUESTS {
                true => requests.listed.push(failure.clone()),
                false => requests.counted += 1,
            }
            self.findings.pop();
            self.subject = subject;
            self.run.forget_request();
        }
        let named_strings =
            named::strings(self.run.program(), self.run.processes()[process].trace());
        Some((
            Report { failures: vec![failure], named_strings, ..Report::new(Status::Failed) },
            is_repeat,
        ))
    }

    pub fn end(&mut self, process: usize) {
        self.run.end(process, self.subject_process());
    }

    pub fn failures(&self) -> Vec<Failure> {
        // A runner such as rake fails only because the process that it started did.
        let is_any_own = self.findings.iter().any(|finding| !finding.is_second_hand);
        let findings =
            self.findings.iter().filter(|finding| !(is_any_own && finding.is_second_hand));
        // Processes answer in any order when their time is up.
        let mut findings: Vec<&Finding> = findings.collect();
        findings
            .sort_by_key(|it| it.is_only_waiting.then(|| self.run.failures()[it.index].process));
        let failures = findings
            .into_iter()
            .map(|it| it.in_context(&self.run, &self.command, self.questions.since.as_ref()));
        failures.chain(self.requests.listed.iter().cloned()).collect()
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
