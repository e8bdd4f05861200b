//! Failures that no one value explains: a hang, and a race between threads.

use std::path::Path;

use girb_trace::{Exception, ThreadState};

use super::{Finding, raised_at};
use crate::edges::past::Past;
use crate::presenting::{self, location};
use crate::rank::influences::influences;
use crate::report::ThreadStack;
use crate::rules::raise_site::{RaiseSite, parse_backtrace};
use crate::rules::remark::{Remark, by_line};
use crate::rules::{hangs, races};

const SLICED_THREADS: usize = 4;
const EVIDENCE: usize = 8;
/// The weight of a known trap in the slice of a loop's condition, among the remarks on that loop.
const TRAP: f32 = 0.9;
/// A remark with less weight says no more than the slice does.
const FAINT: f32 = 0.55;

pub(super) fn hang<'a>(
    past: &Past<'a>,
    stop: Option<&Exception>,
    threads: &'a [ThreadState],
    directory: &Path,
    mut finding: Finding,
) -> Finding {
    let mut hang = hangs::explain(past, stop, threads);
    let outside =
        || raised_at(past.program, &parse_backtrace(&threads.first()?.backtrace), directory);
    finding.failure.raised_at =
        hang.stands.first().map(|it| location(past.program, it.site)).or_else(outside);
    let lasts = hang.stands.iter().filter_map(|it| it.after).take(SLICED_THREADS);
    for (index, after) in lasts.enumerate() {
        let conditions = if index == 0 { &hang.conditions[..] } else { &[] };
        let site = RaiseSite::after(past, after, past.trace.end());
        finding.candidates.influences.extend(influences(
            past,
            site,
            conditions,
            None,
            &[],
            &[],
            0..0,
        ));
    }
    let trap = finding
        .candidates
        .influences
        .iter()
        .find(|it| it.is_surprising && !hang.conditions.is_empty());
    hang.remarks.extend(trap.map(|it| Remark::new(it.site, TRAP, it.reason.clone())));
    hang.remarks.extend(
        race_behind(past, &finding)
            .filter(|it| it.is_in_slice)
            .into_iter()
            .flat_map(|it| it.remarks(past)),
    );

    lead_with(past, &hang.remarks, &mut finding);
    finding.is_only_waiting = hang.waits_outside;

    let prefix = format!("{}/", directory.display());
    let relative = |line: &String| line.strip_prefix(&prefix).unwrap_or(line).to_owned();
    let stacks = threads.iter().map(|thread| ThreadStack {
        name: Some(thread.name.clone()).filter(|name| !name.is_empty()),
        status: thread.status.clone(),
        backtrace: thread
            .death
            .as_ref()
            .map_or(&thread.backtrace, |it| &it.backtrace)
            .iter()
            .map(relative)
            .collect(),
    });
    finding.failure.threads = stacks.collect();
    finding
}

/// With a race in the slice, what would be the origin is only a suspect: the first, if it is a crash's
/// and its value kept clear of the race.
pub(super) fn add_race(past: &Past, finding: &mut Finding) {
    let Some(race) = race_behind(past, finding) else { return };
    let origin = finding.candidates.origin.clone();
    if origin.is_some() && !race.is_in_slice {
        return;
    }
    let mut remarks = race.remarks(past);
    let is_apart =
        finding.failure.chain.iter().all(|it| !race.is_at(past, &it.location.to_string()));
    remarks.extend(
        origin
            .filter(|_| is_apart && finding.candidates.is_accident)
            .map(|(site, reason)| Remark::new(site, 2.0, reason)),
    );
    lead_with(past, &remarks, finding);
    if !race.is_in_slice {
        let note =
            "two threads raced, but the recording does not show that the failure depends on it";
        finding.failure.notes.push(note.to_owned());
    }
}

fn race_behind(past: &Past, finding: &Finding) -> Option<races::Race> {
    let slice: Vec<_> =
        finding.candidates.influences.iter().map(|it| (it.step, it.weight)).collect();
    races::find(past, past.start..finding.at, &slice)
}

fn lead_with(past: &Past, remarks: &[Remark], finding: &mut Finding) {
    let program = past.program;
    finding.leading = by_line(program, remarks)
        .into_iter()
        .filter(|it| it.weight >= FAINT)
        .map(|it| (it.site, it.reason))
        .collect();
    let mut evidence: Vec<&Remark> = Vec::new();
    for remark in remarks.iter().filter(|it| it.is_evidence) {
        // Many threads may wait at one place.
        if evidence.iter().filter(|it| it.site == remark.site).all(|it| it.reason != remark.reason)
            && evidence.iter().filter(|it| it.site == remark.site).count() < 2
        {
            evidence.push(remark);
        }
    }
    let evidence = evidence.into_iter().take(EVIDENCE);
    finding.failure.evidence =
        evidence.map(|it| presenting::origin(program, it.site, it.reason.clone())).collect();
}
