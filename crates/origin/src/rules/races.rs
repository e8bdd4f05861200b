//! An update that one thread made while another was in the middle of its own.
//!
//! Only what the recording shows counts: the other thread's write really came between the two steps.

use std::ops::Range;

use girb_trace::{Identity, Kind, SiteId, StepId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::remark::Remark;
use crate::edges::accesses::{Cell, read_by, read_within, written_by};
use crate::edges::flow::follow;
use crate::edges::invocation::Invocation;
use crate::edges::past::{Past, earlier};
use crate::edges::slice;
use crate::edges::threads::{Held, held_at, thread_of};

/// A step with less weight in a slice has little to do with what the slice is of.
const BEARING: f32 = 0.25;
/// So many of the latest writes of one place are examined, each with so many steps of its thread.
const WRITES: usize = 60;
const NEARBY_STEPS: usize = 1500;
/// How often a write's slice is walked, in all.
const WALKS: usize = 60;

/// A step that the failure depends on, with its weight.
pub type Bearing = (StepId, f32);

/// `between` is the other thread's write, and the two others are steps of one thread.
#[derive(Clone, Copy)]
pub struct Race {
    first: StepId,
    between: StepId,
    second: StepId,
    /// The thread wrote and then read, and so got the other's value. Otherwise it read and then wrote.
    is_overwritten: bool,
    /// The recording shows that the failure depends on what the threads raced for.
    pub is_in_slice: bool,
}

#[derive(Clone, Copy)]
struct Written {
    step: StepId,
    thread: Identity,
    is_emptying: bool,
}

struct Search<'s, 'a> {
    past: &'s Past<'a>,
    by_thread: FxHashMap<Identity, Vec<StepId>>,
    walks: usize,
}

/// The race among `steps` that bears most on a failure.
pub fn find(past: &Past, steps: Range<StepId>, slice: &[Bearing]) -> Option<Race> {
    (past.trace.thread_count() > 1).then_some(())?;
    let mut by_thread = FxHashMap::<Identity, Vec<StepId>>::default();
    for step in steps.clone() {
        thread_of(past, step)
            .into_iter()
            .for_each(|it| by_thread.entry(it).or_default().push(step));
    }
    (by_thread.len() > 1).then_some(())?;
    past.refuel();
    let mut cells = FxHashMap::<Cell, Vec<Written>>::default();
    for (step, thread) in steps.filter_map(|it| Some((it, thread_of(past, it)?))) {
        for write in written_by(past, step) {
            cells.entry(write.cell).or_default().push(Written {
                step,
                thread,
                is_emptying: write.is_emptying,
            });
        }
    }
    cells.retain(|_, writes| writes.iter().any(|it| it.thread != writes[0].thread));
    let mut search = Search { past, by_thread, walks: 0 };
    let mut bearing = bearing(past, &cells, slice);
    bearing.sort_by(|left, right| {
        right.1.total_cmp(&left.1).then(cells[left.0][0].step.cmp(&cells[right.0][0].step))
    });
    let lost = bearing.iter().find_map(|(cell, _)| search.lost_update(cell, &cells[cell]));
    let found = lost
        .or_else(|| bearing.iter().find_map(|(cell, _)| search.overwritten(cell, &cells[cell])));
    // The slice ends where a value goes through code that is not recorded.
    let is_other =
        |cell: &&Cell| !matches!(cell, Cell::Contents(_)) && bearing.iter().all(|it| it.0 != *cell);
    let mut others: Vec<&Cell> = cells.keys().filter(is_other).collect();
    others.sort_by_key(|cell| cells[cell][0].step);

    found.or_else(|| {
        let race = others.iter().find_map(|cell| search.lost_update(cell, &cells[cell]))?;
        Some(Race { is_in_slice: false, ..race })
    })
}

/// The cells that the slice reads or writes, with its weight there.
fn bearing<'c>(
    past: &Past,
    cells: &'c FxHashMap<Cell, Vec<Written>>,
    slice: &[Bearing],
) -> Vec<(&'c Cell, f32)> {
    let (mut by_site, mut by_cell) =
        (FxHashMap::<SiteId, f32>::default(), FxHashMap::<Cell, f32>::default());
    for &(step, weight) in slice.iter().filter(|(_, weight)| *weight >= BEARING) {
        let raise = |known: &mut f32| *known = known.max(weight);
        // What runs inside `@cache ||= build` depends on that variable.
        past.program
            .lineage(past.trace.step(step).site)
            .for_each(|it| raise(by_site.entry(it).or_default()));
        read_by(past, step).into_iter().for_each(|it| raise(by_cell.entry(it).or_default()));
    }
    let weighed = cells.iter().filter_map(|(cell, writes)| {
        let sites = writes
            .iter()
            .rev()
            .take(WRITES)
            .filter_map(|it| by_site.get(&past.trace.step(it.step).site));
        Some((cell, sites.chain(by_cell.get(cell)).copied().reduce(f32::max)?))
    });
    weighed.collect()
}

impl Search<'_, '_> {
    fn lost_update(&mut self, cell: &Cell, writes: &[Written]) -> Option<Race> {
        let (past, mut tried) = (self.past, FxHashMap::<(SiteId, SiteId), usize>::default());
        let pairs = writes.windows(2).filter(|pair| pair[0].thread != pair[1].thread);
        for pair in pairs.rev().take(WRITES) {
            let (other, own) = (pair[0], pair[1]);
            let race = |first| Race {
                first,
                between: other.step,
                second: own.step,
                is_overwritten: false,
                is_in_slice: true,
            };
            if let Some(start) = read_within(past, own.step)
                .filter(|&it| it < other.step && !matches!(cell, Cell::Contents(_)))
            {
                return Some(race(start));
            }
            past.refuel();
            let since = writes
                .iter()
                .rfind(|it| it.thread == own.thread && it.step < own.step)
                .map(|it| it.step);
            let before =
                earlier(&self.by_thread[&own.thread], own.step).iter().rev().take(NEARBY_STEPS);
            let reads = before
                .copied()
                .take_while(|&it| Some(it) > since)
                .filter(|&it| read_by(past, it).contains(cell));
            let (stale, fresh): (Vec<StepId>, Vec<StepId>) = reads.partition(|&it| it < other.step);
            // A check that is made again before the write is the one that counts.
            if fresh.iter().any(|&it| is_check(past, it)) {
                continue;
            }
            for read in stale.into_iter().take(3) {
                let count = tried
                    .entry((past.trace.step(read).site, past.trace.step(own.step).site))
                    .or_default();
                *count += 1;
                if *count <= 2 && (own.is_emptying || self.depends(own.step, read)) {
                    return Some(race(read));
                }
            }
        }
        None
    }

    /// Two threads run one assignment, and the first then reads what the second has put there.
    fn overwritten(&self, cell: &Cell, writes: &[Written]) -> Option<Race> {
        let (past, trace) = (self.past, self.past.trace);
        let is_alike = |pair: &&[Written]| {
            let [own, other] = [pair[0].step, pair[1].step];
            let is_same_site = trace.step(own).site == trace.step(other).site;
            pair[0].thread != pair[1].thread
                && is_same_site
                && trace.value(own) != trace.value(other)
                && read_within(past, own).is_none()
        };
        let pairs =
            writes.windows(2).rev().filter(|_| !matches!(cell, Cell::Contents(_))).filter(is_alike);
        pairs.take(WRITES).find_map(|pair| {
            let (own, steps) = (pair[0], &self.by_thread[&pair[0].thread]);
            let (before, after) = steps.split_at(steps.partition_point(|&it| it <= own.step));
            let reads = |&&it: &&StepId| read_by(past, it).contains(cell);
            let call = trace.step(own.step).call;
            // An update is meant to build on what others have written.
            let is_update = before
                .iter()
                .rev()
                .take(NEARBY_STEPS)
                .filter(|&&it| trace.step(it).call == call)
                .any(|it| reads(&it));
            let until = writes
                .iter()
                .find(|it| it.thread == own.thread && it.step > own.step)
                .map_or(StepId::MAX, |it| it.step);
            let later = after
                .iter()
                .take(NEARBY_STEPS)
                .take_while(|&&it| it < until)
                .filter(|&&it| it > pair[1].step);
            let second = *later.into_iter().find(reads).filter(|_| !is_update)?;
            let between = writes.iter().rfind(|it| it.step < second)?.step;
            Some(Race { first: own.step, between, second, is_overwritten: true, is_in_slice: true })
        })
    }

    fn depends(&mut self, write: StepId, read: StepId) -> bool {
        self.walks += 1;
        let mut is_found = false;
        if self.walks <= WALKS {
            slice::walk(self.past, &[(1.0, self.past.sighting(write))], 0..read, |visit| {
                is_found |= visit.sighting.moment.at == read && visit.weight >= BEARING;
            });
        }
        is_found
    }
}

fn is_check(past: &Past, step: StepId) -> bool {
    let mut around = past.program.lineage(past.trace.step(step).site);
    around.any(|it| past.program[it].role == girb_trace::Role::Condition)
}

impl Race {
    /// `place` is `file:line`.
    pub fn is_at(&self, past: &Past, place: &str) -> bool {
        [self.first, self.between, self.second]
            .iter()
            .any(|&it| past.program.place(past.trace.step(it).site) == place)
    }

    pub fn remarks(&self, past: &Past) -> Vec<Remark> {
        let program = past.program;
        let site = |step| past.trace.step(step).site;
        // An assignment such as `a += b` is its own read.
        let is_own_read =
            !self.is_overwritten && read_within(past, self.second) == Some(self.first);
        let (first, between, second) = (
            site(if is_own_read { self.second } else { self.first }),
            site(self.between),
            site(self.second),
        );
        let [first_text, between_text, second_text] =
            [self.first, self.between, self.second].map(|it| deed(past, it));
        let other = format!("another thread's {between_text} at {}", program.place(between));
        let (locks, of_locks) = self.locks(past);
        let (opening, closing) = match (self.is_overwritten, is_own_read) {
            (true, _) => {
                ("ran", format!("{second_text} comes from {other}, and not from this thread's own"))
            }
            (_, true) => (
                "read",
                format!("{second_text} read the old value before {other}, and wrote after it"),
            ),
            _ => (
                "read",
                format!(
                    "a thread ran {second_text} after it had read at {}, but {other} came in between",
                    program.place(first)
                ),
            ),
        };
        let (outer_first, outer_second) = self.in_common_call(past);
        // The line that puts two calls in a row is the one to change.
        let told = |outer: Option<SiteId>, inner, weight, reason: String| match outer
            .filter(|&it| !is_own_read && program.method_of(it) != program.method_of(inner))
        {
            Some(outer) => vec![
                Remark::evidence(outer, weight, format!("through this call, {reason}")),
                Remark::evidence(
                    inner,
                    weight - 0.1,
                    format!("`{}` leads here", program.expression(outer)),
                ),
            ],
            None => vec![Remark::evidence(inner, weight, reason)],
        };
        let mut remarks = Vec::new();
        if !is_own_read {
            remarks = told(
                outer_first,
                first,
                0.98,
                format!("a thread {opening} {first_text}, before {other}"),
            );
        }
        remarks.extend(told(outer_second, second, 1.0, format!("{closing}; {locks}")));
        if between != second && between != first {
            remarks.push(Remark::evidence(
                between,
                0.85,
                format!("another thread ran {between_text} in between"),
            ));
        }
        remarks.extend(of_locks);
        remarks
    }

    /// The operations that led to the thread's two steps, in the innermost call that ran both.
    fn in_common_call(&self, past: &Past) -> (Option<SiteId>, Option<SiteId>) {
        let stack = |step| past.trace.stack_at(Some(step)).take(64);
        let calls: FxHashSet<_> = stack(self.first).map(|it| past.trace.step(it).call).collect();
        let common =
            stack(self.second).map(|it| past.trace.step(it).call).find(|it| calls.contains(it));
        let operation = |step| {
            let outer = stack(step).find(|&it| Some(past.trace.step(it).call) == common)?;
            past.trace.under_way(past.program, outer).filter(|_| outer != step)
        };
        (operation(self.first), operation(self.second))
    }

    /// A phrase on the locks of the two threads, and the lines that took them if those are at fault.
    fn locks(&self, past: &Past) -> (&'static str, Vec<Remark>) {
        let own = [held_at(past, self.second), held_at(past, self.first)].concat();
        let other = held_at(past, self.between);
        let remark = |site, weight, reason: &str| Remark::new(site, weight, reason.to_owned());
        match (own.first(), other.first()) {
            (None, None) => ("recorded code held no lock in either", Vec::new()),
            (None, Some(_)) => ("only the other thread held a lock", Vec::new()),
            (Some(_), None) => {
                let site = past.trace.step(self.between).site;
                (
                    "the other thread held no lock",
                    vec![remark(
                        site,
                        1.05,
                        "this writes without the lock that another thread relies on",
                    )],
                )
            }
            _ if own.iter().any(|mine| other.iter().any(|it| it.lock == mine.lock)) => {
                ("the lock was not held all the while", Vec::new())
            }
            (Some(mine), Some(theirs)) => {
                let made = |held: &Held| {
                    Some(
                        follow(past, Invocation::at(past, held.taken)?.receiver?).end().moment.site,
                    )
                };
                let mut remarks = Vec::from_iter(made(mine).map(|it| {
                    remark(it, 1.05, "this makes a lock that the other thread does not share")
                }));
                let takings = [(mine, 1.04), (theirs, 0.99)];
                remarks.extend(takings.map(|(it, weight)| {
                    remark(it.taken.site, weight, "the two threads hold different locks here")
                }));
                ("they held different locks", remarks)
            }
        }
    }
}

/// Such as "`@total = sum` (12)".
fn deed(past: &Past, step: StepId) -> String {
    let sighting = past.sighting(step);
    let is_telling = !sighting.value.is_unique()
        || sighting.value.is_transparent() && sighting.value.size().is_some();
    let is_message =
        matches!(&past.site(sighting).kind, Kind::Call(it) if !it.assigns && it.operator.is_none());
    let is_result = is_message && !written_by(past, step).is_empty();
    let value = if is_telling && !is_result {
        format!(" ({})", sighting.value.show())
    } else {
        String::new()
    };
    format!("`{}`{value}", past.expression(sighting))
}
