//! All that a run was told, in order. This is what a saved run holds, and giving it to a new run makes the same run.

mod redaction;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::batch::Batch;
use crate::facts::Observation;
use crate::failure::Failure;
use crate::journal::summed;
use crate::process::Delivery;
use crate::program::Loaded;
use crate::request::Request;
use crate::value::Identity;

/// About how many steps are kept that came with a failure. Later failures are only counted.
const FAILING_STEPS: usize = 2_000_000;
/// And of the others, whose oldest go first.
const OTHER_STEPS: usize = 1_000_000;

/// A number that is not named otherwise is the index of a process.
#[derive(Clone, Serialize, Deserialize)]
pub enum Event {
    Loaded(Arc<Loaded>),
    /// The index of a file.
    LoadedAgain(u32),
    Started(String),
    Journal(usize, Vec<u8>, Vec<String>),
    Steps(usize, Delivery),
    /// What a process did last. No failure is explained from it.
    LastSteps(usize, Delivery),
    Failed(Box<Failure>),
    Message(usize, Identity, String),
    Ended(usize),
    Request(usize, Request),
    Observed(usize, Observation),
}

#[derive(Clone, Default)]
pub struct Log {
    pub events: Vec<Event>,
    /// How many failures there was no room for.
    pub failures_left_out: usize,
    failing_weight: usize,
    other_weight: usize,
    /// The steps of the failure that comes next were not kept.
    lacks_steps: bool,
}

impl Delivery {
    fn weight(&self) -> usize {
        self.lasting.weight() + self.recent.weight()
    }

    fn precedes_failure(&self) -> bool {
        !self.recent.subjects.is_empty()
    }
}

impl Log {
    pub fn of(events: Vec<Event>, failures_left_out: usize) -> Log {
        Log { events, failures_left_out, ..Log::default() }
    }

    pub(crate) fn loaded(&self) -> impl Iterator<Item = &Loaded> + Clone {
        self.events.iter().filter_map(|event| match event {
            Event::Loaded(loaded) => Some(&**loaded),
            _ => None,
        })
    }

    pub(crate) fn push(&mut self, event: Event) {
        match &event {
            Event::Steps(_, steps) if steps.precedes_failure() => {
                self.lacks_steps = self.failing_weight > FAILING_STEPS;
                if self.lacks_steps {
                    return;
                }
                self.failing_weight += steps.weight();
            }
            Event::Steps(_, steps) | Event::LastSteps(_, steps) => {
                self.other_weight += steps.weight();
                self.make_room();
            }
            Event::Failed(_) if self.lacks_steps => return self.failures_left_out += 1,
            Event::Request(..) | Event::Observed(..) if self.lacks_steps => return,
            Event::Journal(process, journal, _) if self.add_counts(*process, journal) => return,
            _ => {}
        }
        self.events.push(event);
    }

    /// A server sends counts without end. Those that no failure parts become one journal.
    fn add_counts(&mut self, process: usize, journal: &[u8]) -> bool {
        let since = self
            .events
            .iter_mut()
            .rev()
            .take_while(|it| !matches!(it, Event::Failed(_) | Event::Observed(..)));
        let mut journals = since.filter_map(|event| match event {
            Event::Journal(own, earlier, _) if *own == process => Some(earlier),
            _ => None,
        });
        let Some(earlier) = journals.next() else { return false };
        summed([earlier, journal]).map(|both| *earlier = both).is_some()
    }

    /// Takes back the steps, the request and the failure that came last, but for what later ones may need.
    pub(crate) fn forget_request(&mut self) {
        if self.lacks_steps {
            return;
        }
        self.failures_left_out += 1;
        self.events.truncate(self.events.len().saturating_sub(2));
        let Some(Event::Steps(process, steps)) = self.events.pop() else { return };
        self.failing_weight -= steps.weight();
        let is_first =
            !self.events.iter().any(|it| matches!(it, Event::Steps(own, _) if *own == process));
        if is_first || !steps.lasting.entries.is_empty() {
            self.push(Event::Steps(process, Delivery { recent: Batch::empty().into(), ..steps }));
        }
    }

    fn make_room(&mut self) {
        for lasting_too in [false, true] {
            for event in &mut self.events {
                if self.other_weight <= OTHER_STEPS {
                    return;
                }
                let (Event::Steps(_, steps) | Event::LastSteps(_, steps)) = event else { continue };
                if !steps.precedes_failure() {
                    let batch = if lasting_too { &mut steps.lasting } else { &mut steps.recent };
                    let dropped = std::mem::replace(batch, Arc::new(Batch::empty()));
                    self.other_weight -= dropped.weight() - batch.weight();
                }
            }
        }
    }
}
