//! Why a program did not end.
//!
//! `stand` finds where each thread was. `waits` and `locks` explain one that is blocked, and `loops` and `progress` one
//! that goes round. `detours` says what led past a line that should have run. A hang has suspects and never an origin,
//! since the recording cannot show what would have happened later.

mod additions;
mod courses;
mod detours;
mod locks;
mod loops;
mod progress;
mod stand;
mod waits;

use girb_trace::{Exception, StepId, ThreadState};

use self::stand::{Stand, Wait};
use super::blame::blame;
use super::fault::Blame;
use super::origins::trail;
use super::raise_site::{RaiseSite, Thrown};
use super::remark::Remark;
use crate::edges::past::{Past, Sighting};

/// A server may have hundreds of threads, most of them alike.
const THREADS: usize = 24;
/// The weight of a thread that may be the one that the main thread needs, and of one that it does not wait for.
const PERHAPS_AWAITED: f32 = 0.9;
const IN_BACKGROUND: f32 = 0.3;
/// A thread that is going round was only passing through the message in which it was found.
const IN_PASSING: f32 = 0.5;

pub struct Hang<'a> {
    pub remarks: Vec<Remark>,
    /// Of the threads that were in recorded code, the main one first.
    pub stands: Vec<Stand<'a>>,
    /// The conditions that kept loops going.
    pub conditions: Vec<Sighting<'a>>,
    /// All that it does is to wait for something outside the process.
    pub waits_outside: bool,
}

/// `stop` is the exception that the main thread was stopped with.
pub fn explain<'a>(
    past: &Past<'a>,
    stop: Option<&Exception>,
    threads: &'a [ThreadState],
) -> Hang<'a> {
    let stopped = stop.and_then(|it| RaiseSite::of(past, &Thrown::new(it)));
    let end = stopped.map_or(past.trace.end(), |it| it.at);
    let mut stands = stand::all(past, threads, end);
    stands.truncate(THREADS);
    let awaited = awaited(past, &stands);
    let needs_any = !stands.first().is_some_and(|it| it.is_main)
        || awaited.iter().any(|&it| stands[it].may_need_others());
    let (mut remarks, mut conditions) = (Vec::new(), Vec::new());
    for (index, stand) in stands.iter().enumerate() {
        past.refuel();
        let spin = stand
            .spin
            .as_ref()
            .filter(|_| !stand.is_blocked)
            .and_then(|it| loops::explain(past, it));
        let factor = match () {
            _ if awaited.contains(&index) => 1.0,
            _ if needs_any && spin.as_ref().is_none_or(|it| !it.conditions.is_empty()) => {
                PERHAPS_AWAITED
            }
            _ => IN_BACKGROUND,
        };
        let is_needed = factor > IN_BACKGROUND;
        // Such as a thread that only ticks.
        if !is_needed && spin.as_ref().is_some_and(|it| it.conditions.is_empty()) {
            continue;
        }
        let mut own = waits::explain(past, stand, &stands, end);
        if let Some(spin) = spin {
            let factor =
                if stand.is_busy(past) || stand.has_time_limit() { IN_PASSING } else { 0.95 };
            let passing =
                own.into_iter().map(|it| Remark { is_evidence: false, ..it.scaled(factor) });
            own = spin.remarks.into_iter().chain(passing).collect();
            conditions.extend(spin.conditions.into_iter().filter(|_| is_needed));
        }
        let own = own
            .into_iter()
            .map(|it| Remark { is_evidence: it.is_evidence && is_needed, ..it.scaled(factor) });
        remarks.extend(own);
    }
    let factor = if needs_any { 1.0 } else { IN_BACKGROUND };
    for (index, thread) in threads.iter().enumerate() {
        let deaths =
            thread.death.iter().flat_map(|it| death(past, &stand::name_of(thread, index), it));
        remarks.splice(0..0, deaths.map(|it| it.scaled(factor)));
    }
    let waits_outside = stands
        .iter()
        .all(|it| it.is_blocked && matches!(it.wait, None | Some(Wait::Outside | Wait::Thread(_))));
    Hang { remarks, stands, conditions, waits_outside }
}

/// The main thread, those that it joins or whose locks it wants, and so on.
fn awaited<'a>(past: &Past<'a>, stands: &[Stand<'a>]) -> Vec<usize> {
    let mut found: Vec<usize> = stands.iter().position(|it| it.is_main).into_iter().collect();
    let mut next = 0;
    while let Some(&index) = found.get(next) {
        let is_wanted = |other: &Stand<'a>| match &stands[index].wait {
            Some(Wait::Thread(joined)) => {
                joined.is_empty() || joined.contains(&other.thread.identity)
            }
            Some(Wait::Lock(lock)) => locks::holding(past, other, *lock).is_some(),
            _ => false,
        };
        let wanted: Vec<usize> =
            (0..stands.len()).filter(|it| !found.contains(it) && is_wanted(&stands[*it])).collect();
        found.extend(wanted);
        next += 1;
    }
    found
}

/// Where a thread died, and the origin of that error.
fn death(past: &Past, name: &str, error: &Exception) -> Vec<Remark> {
    let thrown = Thrown::new(error);
    let Some(raise) = RaiseSite::of(past, &thrown) else { return Vec::new() };
    let site = raise.operation.map_or(past.trace.step(raise.after).site, |it| it.site);
    let class = error.classes.first().map_or("an exception", String::as_str);
    let message = girb_trace::shortened(error.message.lines().next().unwrap_or_default(), 100);
    let cause = match blame(past, &thrown, raise) {
        Blame::Code(site, reason) => Some((site, reason)),
        Blame::Value { lead, start, fault } => {
            let trail = trail(past, lead, start, fault);
            trail.steps.last().map(|it| it.moment.site).zip(trail.reason)
        }
        Blame::Unclear => None,
    };
    let cause =
        cause.map(|(site, reason)| Remark::new(site, 1.25, format!("{reason}; {name} died of it")));
    let death = Remark::evidence(site, 1.3, format!("{name} died here of {class}: {message}"));
    [death].into_iter().chain(cause).collect()
}

/// Such as "`queue.pop` (lib/pool.rb:7)".
fn quoted(past: &Past, site: girb_trace::SiteId) -> String {
    format!("`{}` ({})", past.program.expression(site), past.program.place(site))
}

fn latest_before(past: &Past, site: girb_trace::SiteId, end: StepId) -> Option<StepId> {
    crate::edges::past::earlier(past.trace.steps_of(site), end).last().copied()
}
