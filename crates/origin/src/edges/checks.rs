//! The assertions of a test that held.

use std::ops::Range;

use girb_trace::{Does, StepId, Summary};

use super::past::Past;

/// The latest first.
pub fn passed(past: &Past, steps: Range<StepId>) -> impl Iterator<Item = StepId> {
    steps.rev().filter(|&id| {
        let (step, site) = (past.trace.step(id), &past.program[past.trace.step(id).site]);
        site.is_test
            && !step.is_start
            && site.message().is_some_and(|it| Summary::by_name(&it.name).has(Does::Asserts))
    })
}

/// What came before an assertion that held is less likely to be wrong.
pub fn after_last(past: &Past, steps: Range<StepId>) -> Range<StepId> {
    passed(past, steps.clone()).next().map_or(steps.start, |check| check + 1)..steps.end
}
