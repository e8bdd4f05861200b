//! What the unit tests share.

use girb_trace::{Run, StepId};

use crate::edges::past::{Past, Sighting};
use crate::finding;
use crate::report::Failure;

pub fn past(run: &Run) -> Past<'_> {
    Past::new(run.program(), &run.processes()[0], None)
}

/// The latest value of the expression that is written so.
pub fn last<'a>(past: &Past<'a>, expression: &str) -> Sighting<'a> {
    let mut latest = (0..past.trace.end()).rev().map(|id| past.sighting(id));
    latest.find(|it| past.expression(*it) == expression).expect("it has a step")
}

pub fn expressions(past: &Past, sightings: &[Sighting]) -> Vec<String> {
    sightings.iter().map(|it| past.expression(*it)).collect()
}

pub fn lines(past: &Past, steps: &[StepId]) -> Vec<u32> {
    steps.iter().map(|&id| past.program.line_of(past.trace.step(id).site)).collect()
}

pub fn explained(run: &Run) -> Failure {
    finding::find(run, 0, "/".as_ref()).expect("it has an error").ranked(run)
}

/// The line and the reason.
pub fn origin(run: &Run) -> Option<(u32, String)> {
    explained(run).origin.map(|origin| (origin.location.line, origin.reason))
}
