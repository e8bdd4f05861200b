//! What a test expected to happen, where that is no comparison of two values: an error, a change, or a message to a mock.

mod changes;
mod clue;
mod errors;
mod mocks;

use std::ops::Range;

pub use clue::{Clue, Unmet};
use girb_trace::{Does, StepId};

use super::fault::Blame;
use super::raise_site::{RaiseSite, Thrown};
use crate::edges::invocation::Invocation;
use crate::edges::past::Past;

const CALLERS: usize = 200;

pub fn unmet<'a>(past: &Past<'a>, thrown: &Thrown, site: RaiseSite) -> Unmet<'a> {
    let operation = site.operation.and_then(|moment| Invocation::at(past, moment));
    let matchers = operation.as_ref().map(|it| matchers(past, it)).unwrap_or_default();
    let wants = |word| matchers.iter().find(|it| it.does(word));
    if thrown.is_about_mock() || (thrown.is_assertion() && wants(Does::ExpectsMessage).is_some()) {
        return mocks::unmet(past, thrown, site);
    }
    if site.is_explicit(past) {
        return operation.and_then(|raise| in_place_of_another(past, &raise)).unwrap_or_default();
    }
    let assertion = operation.as_ref().filter(|it| thrown.is_assertion() && !it.does(Does::Denies));
    let Some(steps) = assertion.and_then(|it| steps_under(past, it)) else {
        return Unmet::default();
    };
    let clues = match (wants(Does::ExpectsError), wants(Does::ExpectsChange)) {
        (Some(matcher), _) => errors::clues(past, matcher, &steps),
        (_, Some(_)) => {
            changes::clues(past, assertion.map_or(&[], |it| past.callees(it.moment)), &steps)
        }
        _ => Vec::new(),
    };
    Unmet { clues, ..Unmet::default() }
}

/// A test that wanted an error gave bad input on purpose, so that input is not to blame for a `raise`.
fn in_place_of_another<'a>(past: &Past<'a>, raise: &Invocation<'a>) -> Option<Unmet<'a>> {
    let mut callers =
        past.with_callers(raise.moment).take(CALLERS).filter_map(|it| Invocation::at(past, it));
    let assertion =
        callers.find(|it| it.does(Does::Asserts) && past.program[it.moment.site].is_test)?;
    let matchers = matchers(past, &assertion);
    let matcher =
        matchers.iter().find(|it| it.does(Does::ExpectsError) && !assertion.does(Does::Denies))?;
    let steps = assertion.moment.at..raise.moment.at;
    let clues =
        errors::other_raise(past, raise).into_iter().chain(errors::clues(past, matcher, &steps));
    Some(Unmet { blame: Some(Blame::Unclear), clues: clues.collect(), expected: None })
}

/// An assertion, and each message in the chain that built its argument, as in `change { }.by(1)`.
fn matchers<'a>(past: &Past<'a>, assertion: &Invocation<'a>) -> Vec<Invocation<'a>> {
    let is_rspec = assertion.receiver.is_some_and(|it| it.value.class().starts_with("RSpec::"));
    let last = assertion.arguments().next().filter(|_| is_rspec);
    let last = last.and_then(|it| Invocation::at(past, it.moment));
    let chain = std::iter::successors(last, |it| Invocation::at(past, it.receiver?.moment));
    Invocation::at(past, assertion.moment).into_iter().chain(chain).collect()
}

/// The steps of the blocks that an assertion ran.
fn steps_under(past: &Past, assertion: &Invocation) -> Option<Range<StepId>> {
    Some(past.trace.call(*past.callees(assertion.moment).first()?).entry?..assertion.moment.at)
}
