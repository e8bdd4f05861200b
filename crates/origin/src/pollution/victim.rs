//! The test that failed, and what it and the earlier tests ran.

use std::ops::Range;

use girb_trace::{ArmId, Kind, Segment, SiteId, StepId, Style, Use};

use super::surroundings::Surroundings;
use crate::edges::past::{Moment, Past};

const STACK_DEPTH: usize = 200;

pub struct Victim<'p, 'a> {
    pub past: &'p Past<'a>,
    pub test: &'a Segment,
    /// Up to the failure.
    pub steps: Range<StepId>,
    pub surroundings: Surroundings<'p, 'a>,
}

pub fn has_run(test: &Segment, arm: ArmId) -> bool {
    test.counts.as_ref().is_some_and(|it| it.binary_search_by_key(&arm, |count| count.0).is_ok())
}

impl<'a> Victim<'_, 'a> {
    pub fn ran(&self, site: SiteId) -> bool {
        has_run(self.test, self.past.program[site].arm)
    }

    /// The test that made a step, if that had ended before this one began.
    pub fn earlier_test(&self, step: StepId) -> Option<&'a Segment> {
        self.past.process.segment_at(step).filter(|it| self.follows(it))
    }

    pub fn follows(&self, test: &Segment) -> bool {
        test.positions.end <= self.test.positions.start && test.request.is_none()
    }

    /// The moment, then the operation that each call around it was in.
    pub fn stack(&self, moment: Moment) -> Vec<Moment> {
        self.past.with_callers(moment).take(STACK_DEPTH).collect()
    }

    /// What a test framework runs the method or block around a site for.
    pub fn hook_around(&self, site: SiteId) -> Option<Use> {
        let program = self.past.program;
        let scopes = std::iter::successors(Some(program[site].scope), |&scope| {
            (program.scope_of(scope).style == Style::Block)
                .then(|| program[program[scope].parent].scope)
        });
        let mut names = scopes.filter_map(|scope| match &program[program[scope].parent].kind {
            _ if program.scope_of(scope).style == Style::Method => {
                Some(&*program.scope_of(scope).name)
            }
            Kind::Call(message) => Some(&*message.name),
            _ => None,
        });
        let is_hook = |usage: &Use| matches!(usage, Use::SetsUp | Use::TearsDown);
        names.find_map(|name| Use::of("", name).filter(is_hook)).filter(|_| program[site].is_test)
    }
}
