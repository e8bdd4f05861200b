//! Makes a run from a log, and numbers its steps.

use super::Run;
use crate::log::{Event, Log};
use crate::trace::StepId;

/// The steps of each process are numbered from a multiple of this.
const NUMBERS_OF_A_PROCESS: u64 = 10_000_000;

impl Run {
    /// A run that notes what it is told.
    pub fn with_log() -> Run {
        Run { log: Some(Log::default()), ..Run::default() }
    }

    pub fn log(&self) -> Option<&Log> {
        self.log.as_ref()
    }

    /// A run with every step of a log, where the run that wrote it made room for later ones.
    /// Fails if the log refers to what it does not hold.
    pub fn whole(log: &Log) -> Option<Run> {
        let mut run = Run { keeps_all: true, ..Run::default() };
        log.events.iter().try_for_each(|event| run.apply(event))?;
        Some(run)
    }

    pub fn apply(&mut self, event: &Event) -> Option<()> {
        let known = |process: &usize| Some(*process).filter(|&it| it < self.processes.len());
        match event {
            Event::Loaded(loaded) => self.program.restore(loaded)?,
            Event::LoadedAgain(file) => self.program.run_again(*file)?,
            Event::Started(name) => drop(self.add_process(name)),
            Event::Journal(process, journal, names) => {
                self.add_journal(known(process)?, journal, names.clone())
            }
            Event::LastSteps(..) if !self.keeps_all => {}
            Event::Steps(process, steps) | Event::LastSteps(process, steps) => {
                drop(self.add_steps(known(process)?, steps.clone()))
            }
            Event::Failed(failure) => {
                known(&failure.process)?;
                self.add_failure((**failure).clone())
            }
            Event::Request(process, request) => self.add_request(known(process)?, request.clone()),
            Event::Observed(process, _) => drop(known(process)?),
            Event::Message(process, error, message) => {
                self.set_message(known(process)?, *error, message)
            }
            Event::Ended(process) => {
                let process = known(process)?;
                self.processes[process].has_ended = true
            }
        }
        Some(())
    }

    /// What users call a step. In the process that failed first, it is the step's id.
    pub fn step_number(&self, process: usize, step: StepId) -> u64 {
        let rank = self.numbered_processes().iter().position(|&it| it == process).unwrap_or(0);
        rank as u64 * NUMBERS_OF_A_PROCESS + u64::from(step)
    }

    /// The process and the step, if there is such a one.
    pub fn step_numbered(&self, number: u64) -> Option<(usize, StepId)> {
        let rank = usize::try_from(number / NUMBERS_OF_A_PROCESS).ok()?;
        let (process, step) =
            (*self.numbered_processes().get(rank)?, number % NUMBERS_OF_A_PROCESS);
        (step < self.processes[process].trace().end().into()).then_some((process, step as StepId))
    }

    /// Those that failed, and then the others that have steps.
    fn numbered_processes(&self) -> Vec<usize> {
        let failed = self.failures.iter().map(|failure| failure.process);
        let others = (0..self.processes.len()).filter(|&it| self.processes[it].trace().end() > 0);
        let mut is_listed = vec![false; self.processes.len()];
        failed.chain(others).filter(|&it| !std::mem::replace(&mut is_listed[it], true)).collect()
    }

    pub(super) fn note(&mut self, event: impl FnOnce() -> Event) {
        if let Some(log) = &mut self.log {
            log.push(event());
        }
    }
}
