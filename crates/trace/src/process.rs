//! One Ruby process: its tests, its counts, and the steps that it has sent.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::batch::Batch;
use crate::coverage::Coverage;
use crate::index::Indexer;
use crate::journal::{Outcome, Record, Segment, records};
use crate::program::{ArmId, Program, SiteId};
use crate::request::Request;
use crate::trace::{Gap, Loss, StepId, Trace};
use crate::value::Identity;

/// How many counts the segments of passed tests keep, in all.
const KEPT_COUNTS: usize = 2_000_000;

/// The steps that a process had kept when it was time to send them.
#[derive(Clone, Serialize, Deserialize)]
pub struct Delivery {
    /// The process that sent the deliveries before: itself, or the one that it was forked from.
    pub predecessor: String,
    /// How many deliveries came before.
    pub number: u64,
    /// What later tests may depend on, or compare with: the start of the program, the latest writes
    /// of shared state, and the first run of each arm.
    pub lasting: Arc<Batch>,
    /// The test that is running or has just ended, and a little of those before.
    pub recent: Arc<Batch>,
}

#[derive(Clone)]
struct Stored {
    delivery: u64,
    is_lasting: bool,
    batch: Arc<Batch>,
}

#[derive(Default)]
pub struct Process {
    /// Its pid, a dash, and a number that tells it from a program that had the pid before.
    pub name: String,
    /// It has said that it ends, so no count is missing.
    pub has_ended: bool,
    segments: Vec<Segment>,
    /// The indexes of the segments that are running, with their counts.
    running: Vec<(usize, FxHashMap<ArmId, u64>)>,
    kept_counts: usize,
    counts: FxHashMap<ArmId, u64>,
    batches: Vec<Stored>,
    weight: usize,
    indexer: Indexer,
}

impl Process {
    pub(crate) fn named(name: &str) -> Process {
        Process { name: name.to_owned(), ..Process::default() }
    }

    pub fn pid(&self) -> Option<i32> {
        self.name.split('-').next()?.parse().ok()
    }

    pub fn trace(&self) -> &Trace {
        &self.indexer.trace
    }

    /// In the order in which they began.
    pub fn segments(&self) -> &[Segment] {
        &self.segments
    }

    pub fn segment(&self, number: u32) -> Option<&Segment> {
        let index = self.segments.binary_search_by_key(&number, |segment| segment.number).ok()?;
        Some(&self.segments[index])
    }

    /// The steps that were kept from while a segment ran.
    pub fn steps_in(&self, segment: &Segment) -> Range<StepId> {
        self.trace().step_at(segment.positions.start)..self.trace().step_at(segment.positions.end)
    }

    /// The test that made a step. Where tests overlap, that is the one on the step's fiber.
    pub fn segment_at(&self, step: StepId) -> Option<&Segment> {
        /// No more tests than this run at once.
        const OVERLAP: usize = 64;
        let (trace, position) = (self.trace(), self.trace().position_before(step));
        let begun = self.segments.partition_point(|it| it.positions.start <= position);
        let latest = self.segments[..begun].iter().rev().take(OVERLAP);
        let mut running = latest.filter(|it| it.positions.contains(&position));
        let fiber = trace.fiber_of(trace.step(step).call).map(|(fiber, _)| fiber);
        running.clone().find(|it| Some(it.fiber) == fiber).or_else(|| running.next())
    }

    /// What is missing from a segment, or with none, from the program outside its tests.
    pub fn gaps_in<'a>(&'a self, segment: Option<&'a Segment>) -> impl Iterator<Item = &'a Gap> {
        self.trace().gaps().iter().filter(move |gap| match segment {
            Some(segment) => overlap(&gap.positions, &segment.positions),
            None => !self.segments.iter().any(|it| overlap(&gap.positions, &it.positions)),
        })
    }

    /// How often an arm has run, whether or not its steps were kept.
    pub fn runs_of(&self, arm: ArmId) -> u64 {
        self.counts.get(&arm).copied().unwrap_or(0)
    }

    /// Whether a site may have run in a gap.
    pub fn ran_unseen(&self, program: &Program, site: SiteId) -> bool {
        let (arm, scope) = (program[site].arm, program[site].scope);
        let sites = (scope..program[scope].end).filter(|&id| program[id].arm == arm);
        let seen = || sites.map(|id| self.trace().steps_of(id).len() as u64).max().unwrap_or(0);
        !self.trace().gaps().is_empty() && self.runs_of(arm) > seen()
    }

    pub(crate) fn add_journal(
        &mut self,
        journal: &[u8],
        names: Vec<String>,
        coverage: &mut Coverage,
    ) {
        let mut names = names.into_iter();
        for record in records(journal) {
            match record {
                Record::Counted(counts) => {
                    let own = self.running.iter_mut().map(|(_, counts)| counts);
                    for all in own.chain([&mut self.counts]) {
                        counts
                            .iter()
                            .for_each(|&(arm, count)| *all.entry(arm).or_default() += count);
                    }
                }
                Record::Began { number, position, fiber } => {
                    self.running.push((self.segments.len(), FxHashMap::default()));
                    let (name, positions) = (names.next().unwrap_or_default(), position..u64::MAX);
                    self.segments.push(Segment {
                        number,
                        name,
                        outcome: None,
                        positions,
                        fiber,
                        counts: None,
                        request: None,
                    });
                }
                Record::Ended { number, position, outcome } => {
                    self.end_segment(number, position, outcome, coverage)
                }
            }
        }
    }

    fn end_segment(
        &mut self,
        number: u32,
        position: u64,
        outcome: Outcome,
        coverage: &mut Coverage,
    ) {
        let is_it = |(index, _): &(usize, _)| self.segments[*index].number == number;
        let Some(found) = self.running.iter().position(is_it) else { return };
        let (index, counts) = self.running.remove(found);
        coverage.add(outcome, counts.keys().copied());
        self.kept_counts += counts.len();
        let is_kept = outcome != Outcome::Passed || self.kept_counts < KEPT_COUNTS;
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_unstable();
        let segment = &mut self.segments[index];
        (segment.outcome, segment.positions.end) = (Some(outcome), position);
        segment.counts = is_kept.then_some(counts);
    }

    /// Whether its segments are requests, and not tests.
    pub fn is_server(&self) -> bool {
        self.segments.first().is_some_and(|it| it.request.is_some())
    }

    /// Two threads may tell of theirs in another order than they numbered them.
    pub(crate) fn add_request(&mut self, request: Request) {
        let index = self.segments.partition_point(|it| it.number < request.number);
        self.segments.insert(index, Segment::of_request(request));
    }

    pub(crate) fn forget_request(&mut self, number: u32) {
        self.segments.retain(|it| it.number != number);
    }

    pub(crate) fn has_steps(&self) -> bool {
        !self.batches.is_empty()
    }

    /// Takes over what the process that this one was forked from had sent before the fork.
    pub(crate) fn inherit(&mut self, program: &Program, parent: &Process, deliveries: u64) {
        self.batches =
            parent.batches.iter().filter(|it| it.delivery < deliveries).cloned().collect();
        parent
            .counts
            .iter()
            .for_each(|(arm, count)| *self.counts.entry(*arm).or_default() += count);
        self.index_again(program);
    }

    /// Adds steps, and keeps about `capacity` in all. Returns the subjects that came with them.
    pub(crate) fn add_steps(
        &mut self,
        program: &Program,
        delivery: Delivery,
        capacity: usize,
    ) -> Vec<Identity> {
        let added = [(true, delivery.lasting), (false, delivery.recent)]
            .map(|(is_lasting, batch)| Stored { delivery: delivery.number, is_lasting, batch });
        let weight: usize = added.iter().map(|it| it.batch.weight()).sum();
        if self.weight + weight > capacity
            && self.forget_down_to((capacity / 2).saturating_sub(weight))
        {
            self.index_again(program);
        }
        self.weight += weight;
        let subjects = self.index(program, &added);
        self.batches.extend(added);
        subjects
    }

    pub(crate) fn forget_steps(&mut self) {
        (self.batches, self.weight, self.indexer) = Default::default();
    }

    /// The oldest go first, those that last after the others, and the start of the program never.
    fn forget_down_to(&mut self, weight: usize) -> bool {
        let count = self.batches.len();
        for lasting_too in [false, true] {
            self.batches.retain(|it| {
                let goes =
                    self.weight > weight && (!it.is_lasting || (lasting_too && it.delivery > 0));
                self.weight -= if goes { it.batch.weight() } else { 0 };
                !goes
            });
        }
        self.batches.len() < count
    }

    fn index_again(&mut self, program: &Program) {
        self.indexer = Indexer::default();
        let batches = std::mem::take(&mut self.batches);
        for delivery in batches.chunk_by(|left, right| left.delivery == right.delivery) {
            self.index(program, delivery);
        }
        self.weight = batches.iter().map(|it| it.batch.weight()).sum();
        self.batches = batches;
    }

    fn index(&mut self, program: &Program, delivery: &[Stored]) -> Vec<Identity> {
        let batches: Vec<&Batch> = delivery.iter().map(|it| &*it.batch).collect();
        let segments = &self.segments;
        self.indexer.add(program, &batches, |gap| {
            let begun = &segments[..segments.partition_point(|it| it.positions.start < gap.end)];
            let inside = begun.iter().rev().take_while(|it| it.positions.end > gap.start);
            let has_passed =
                |it: &Segment| matches!(it.outcome, Some(Outcome::Passed | Outcome::Skipped));
            if inside.into_iter().any(has_passed) { Loss::PassedTests } else { Loss::Middle }
        })
    }
}

fn overlap(left: &Range<u64>, right: &Range<u64>) -> bool {
    left.start < right.end && right.start < left.end
}
