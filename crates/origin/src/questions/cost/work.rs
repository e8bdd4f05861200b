//! How much work each step stands for. The recording has no clock, so the unit is one step of Ruby code, and what
//! Ruby or a library does in one step is estimated from the sizes of its operands.

use girb_trace::{Does, Role, Shape, SiteId, StepId, Use, Value};
use rustc_hash::FxHashMap;

use crate::edges::invocation::Invocation;
use crate::edges::past::Past;

const FILE: u64 = 400;
const COSTLY: u64 = 2000;
const SLEEP: u64 = 20_000;
/// How many bytes of a text are gone through in one unit, and how many are parsed.
const BYTES: u64 = 16;
const PARSED_BYTES: u64 = 2;

pub struct Work<'p, 'a> {
    pub past: &'p Past<'a>,
    /// By step, the units before it.
    before: Vec<u64>,
    /// Of the whole process, also where its steps were not kept.
    pub total: u64,
}

/// Of a collection that grows, half its last size, where no picture is sure.
pub fn size_of(past: &Past, value: Value) -> u64 {
    let guess = || value.guessed().size().unwrap_or(0).max(last_size(past, value) as usize / 2);
    if value.is_transparent() { value.size().unwrap_or_else(guess) as u64 } else { 0 }
}

pub fn last_size(past: &Past, value: Value) -> u64 {
    value.at(past.trace.end()).guessed().size().unwrap_or(0) as u64
}

impl<'p, 'a> Work<'p, 'a> {
    pub fn of(past: &'p Past<'a>) -> Self {
        let mut work = Work { past, before: vec![0], total: 0 };
        let mut by_site = FxHashMap::<SiteId, u64>::default();
        for id in 0..past.trace.end() {
            let step = past.trace.step(id);
            let own = if step.is_start { 0 } else { 1 + hidden(past, id) };
            *by_site.entry(step.site).or_default() += own;
            work.before.push(work.before[id as usize] + own);
        }
        let seen = |site| past.trace.steps_of(site).len().max(1) as u64;
        work.total =
            by_site.into_iter().map(|(site, units)| units * work.runs(site) / seen(site)).sum();
        work
    }

    /// How often a site ran.
    pub fn runs(&self, site: SiteId) -> u64 {
        let (past, seen) = (self.past, self.past.trace.steps_of(site).len() as u64);
        if past.trace.gaps().is_empty() {
            seen
        } else {
            past.process.runs_of(past.program[site].arm).max(seen)
        }
    }

    /// Of a message with all that it ran, if none of that was dropped.
    pub fn of_message(&self, step: StepId) -> Option<u64> {
        let previous = self.past.trace.previous(step)?;
        let is_whole = self.past.trace.gaps_between(Some(previous), step).is_empty();
        is_whole.then(|| self.before[step as usize + 1] - self.before[previous as usize + 1])
    }
}

/// The work of a message in code that is not recorded.
fn hidden(past: &Past, id: StepId) -> u64 {
    let (trace, program) = (past.trace, past.program);
    let Some((message, last)) = program[trace.step(id).site].message().zip(trace.previous(id))
    else {
        return 0;
    };
    let is_plain = |step| trace.value(step).shape() == Shape::Scalar;
    let has_only_numbers = message.has_receiver
        && is_plain(id)
        && is_plain(last)
        && program[trace.step(last).site].role == Role::Receiver;
    if has_only_numbers || !trace.calls_after(last).is_empty() {
        return 0;
    }
    let Some(call) = Invocation::of_step(past, id) else { return 0 };
    let largest = |shapes: &[Shape]| {
        let values = call
            .receiver_and_arguments()
            .map(|it| it.value)
            .filter(|it| shapes.contains(&it.shape()));
        values.map(|it| size_of(past, it)).max().unwrap_or(0)
    };
    let (members, bytes) = (largest(&[Shape::Array, Shape::Hash]), largest(&[Shape::String]));
    match Use::on(call.object, &call.name) {
        Some(Use::Instant | Use::Measures) => 0,
        Some(Use::Sleeps) => SLEEP,
        Some(Use::Costly) => COSTLY + bytes,
        Some(Use::ReadsFile) => FILE + size_of(past, trace.value(id)) / BYTES,
        Some(Use::Joins) => (members + bytes / BYTES) / 4,
        _ if call.does(Does::SetsAttribute) || call.does(Does::Asserts) => 0,
        _ if call.object.is_some_and(|it| it.shape() == Shape::Module) => {
            members + bytes / PARSED_BYTES
        }
        _ if call.object.is_some_and(Value::is_transparent) => members + bytes / BYTES,
        _ => 0,
    }
}
