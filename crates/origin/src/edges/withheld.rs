//! The condition that kept a site from running.

use std::ops::Range;

use girb_trace::{Kind, Role, SiteId, StepId, Style};

use super::conditions;
use super::past::{Past, Sighting, earlier};

/// How far a method that was never called is followed to its callers.
const CALLER_DEPTH: usize = 2;

/// The latest step of `steps` that turned away from `site`. Nothing, if the site ran or may have.
pub fn condition<'a>(past: &Past<'a>, steps: &Range<StepId>, site: SiteId) -> Option<Sighting<'a>> {
    let is_whole = past.is_clear(Some(steps.start), steps.end);
    is_whole.then(|| turn(past, steps, site, CALLER_DEPTH)).flatten()
}

/// The places outside the tests that send a message of this name.
pub fn senders(past: &Past, name: &str) -> Vec<SiteId> {
    let program = past.program;
    past.spend(program.ids().len() / 16);
    let sends = |&id: &SiteId| {
        !program[id].is_test && program[id].message().is_some_and(|it| *it.name == *name)
    };
    program.ids().filter(sends).collect()
}

/// The latest of `steps` that is of a site or of a part of it.
pub fn last_step_in(past: &Past, steps: &Range<StepId>, site: SiteId) -> Option<StepId> {
    let parts = (site..past.program[site].end).take_while(|_| past.spend(1));
    let latest = parts.filter_map(|part| earlier(past.trace.steps_of(part), steps.end).last());
    latest.max().copied().filter(|step| steps.contains(step))
}

fn turn<'a>(
    past: &Past<'a>,
    steps: &Range<StepId>,
    site: SiteId,
    depth: usize,
) -> Option<Sighting<'a>> {
    let (program, scope) = (past.program, past.program[site].scope);
    if last_step_in(past, steps, site).is_some() {
        return None;
    }
    let entries = earlier(past.trace.steps_of(scope), steps.end);
    let Some(&entry) = entries.last().filter(|entry| steps.contains(entry)) else {
        return never_entered(past, steps, scope, depth);
    };
    let last = past.trace.call(past.trace.step(entry).call).last?;
    let ending = past.sighting(last).moment;
    let has_jumped =
        program.lineage(ending.site).any(|it| matches!(program[it].kind, Kind::Jump(_)));
    if has_jumped && ending.site < site {
        return conditions::enclosing(past, ending).into_iter().next();
    }
    let mut deciders = conditions::around(program, site).into_iter();
    deciders.find_map(|decider| past.latest_within(decider, Some(last)))
}

fn never_entered<'a>(
    past: &Past<'a>,
    steps: &Range<StepId>,
    scope: SiteId,
    depth: usize,
) -> Option<Sighting<'a>> {
    let (program, parent) = (past.program, past.program[scope].parent);
    match program.scope_of(scope).style {
        Style::Body => None,
        // A block that its message never called had nothing to go through.
        Style::Block => turn(past, steps, parent, depth).or_else(|| {
            let receiver =
                program.children(parent).find(|&it| program[it].role == Role::Receiver)?;
            let collection = past.sighting(last_step_in(past, steps, receiver)?);
            Some(collection).filter(|it| it.value.is_collection() && it.value.size() == Some(0))
        }),
        Style::Method => {
            let depth = depth.checked_sub(1)?;
            let callers = senders(past, &program.scope_of(scope).name).into_iter();
            let turns = callers.filter_map(|caller| turn(past, steps, caller, depth));
            turns.max_by_key(|it| it.moment.at)
        }
    }
}

#[cfg(test)]
mod tests {
    use girb_trace::Run;
    use girb_trace::sketch::{Fake::*, Sketch};

    use super::*;
    use crate::testing::past;

    fn kept_from(run: &Run, expression: &str) -> Option<String> {
        let past = past(run);
        let site = past.program.ids().find(|&id| past.program.expression(id) == expression);
        condition(&past, &(0..past.trace.end()), site.unwrap()).map(|it| past.expression(it))
    }

    #[test]
    fn a_guard_clause_that_was_taken_keeps_from_all_that_follows_and_what_that_calls() {
        let run = Sketch::of("def g = $deep\ndef f\n  return 1 if $done\n  g if $wanted\nend\nf")
            .start("6:f")
            .enter("def f")
            .step("$done", Boolean(true))
            .step("1", Integer(1))
            .leave()
            .finish();
        assert_eq!(kept_from(&run, "$deep").as_deref(), Some("$done"));
    }

    #[test]
    fn the_innermost_condition_that_was_reached_is_the_one_and_what_ran_has_none() {
        let run = Sketch::of("if $outer\n  if $middle\n    $goal if $inner\n  end\nend")
            .step("$outer", Boolean(true))
            .step("$middle", Nil)
            .finish();
        assert_eq!(kept_from(&run, "$goal").as_deref(), Some("$middle"));
        assert_eq!(kept_from(&run, "$middle"), None);
    }
}
