//! The conditions that chose the way to a moment.

use girb_trace::{Kind, Program, Role, SiteId, StepId};

use super::past::{Moment, Past, Sighting};

/// The conditions that chose the branches around a moment, innermost first.
pub fn enclosing<'a>(past: &Past<'a>, moment: Moment) -> Vec<Sighting<'a>> {
    let conditions = around(past.program, moment.site).into_iter();
    conditions.filter_map(|condition| past.latest_within(condition, moment.previous)).collect()
}

pub fn around(program: &Program, site: SiteId) -> Vec<SiteId> {
    let chosen = program.lineage(site).filter(|&id| {
        let parent = &program[program[id].parent];
        matches!(program[id].role, Role::Value | Role::Discarded)
            && matches!(parent.kind, Kind::Branch | Kind::PatternBranch | Kind::Logic | Kind::Loop)
    });
    let conditions = chosen.filter_map(|branch| {
        let deciders = program.children(program[branch].parent).filter(|&child| {
            child < branch
                && matches!(program[child].role, Role::Subject | Role::Condition | Role::Left)
        });
        let deciders: Vec<_> = deciders.collect();
        let subject = deciders.first().filter(|&&first| program[first].role == Role::Subject);
        subject.or(deciders.last()).copied()
    });
    conditions.collect()
}

/// The conditions that a call had evaluated before a moment, latest first.
pub fn earlier<'a>(past: &Past<'a>, moment: Moment) -> impl Iterator<Item = Sighting<'a>> {
    let decides = |&id: &StepId| {
        let mut roles =
            past.program.lineage(past.trace.step(id).site).map(|it| &past.program[it].role);
        let role = roles.find(|role| !matches!(role, Role::Value | Role::Left));
        matches!(role, Some(Role::Condition | Role::Subject)) && !past.trace.step(id).is_start
    };
    past.trace.back_from(moment.previous).take(300).filter(decides).map(|id| past.sighting(id))
}

/// The condition that let an operation run. It may sit some callers out, if the operation is in a helper.
pub fn guard_of<'a>(past: &Past<'a>, moment: Moment) -> Option<Sighting<'a>> {
    const HELPER_DEPTH: usize = 3;
    past.with_callers(moment).take(HELPER_DEPTH).find_map(|moment| {
        enclosing(past, moment).into_iter().next().or_else(|| guard_clause(past, moment))
    })
}

/// The condition of a `return if …` that was not taken.
fn guard_clause<'a>(past: &Past<'a>, moment: Moment) -> Option<Sighting<'a>> {
    let program = past.program;
    earlier(past, moment).find(|condition| {
        let branch = program
            .lineage(condition.moment.site)
            .find(|&id| matches!(program[id].kind, Kind::Branch));
        branch.is_some_and(|it| {
            (it..program[it].end).any(|id| matches!(program[id].kind, Kind::Jump(_)))
        })
    })
}

#[cfg(test)]
mod tests {
    use girb_trace::sketch::{Fake::*, Sketch};

    use super::*;
    use crate::testing::{last, past};

    #[test]
    fn a_guard_clause_that_was_not_taken_guards_what_follows() {
        let run = Sketch::of("def f\n  return if $done\n  7\nend\nf")
            .start("5:f")
            .enter("def f")
            .step("$done", Nil)
            .step("7", Integer(7))
            .finish();
        let past = past(&run);
        let moment = last(&past, "7").moment;
        assert!(enclosing(&past, moment).is_empty());
        assert_eq!(guard_of(&past, moment).map(|it| past.expression(it)).as_deref(), Some("$done"));
    }
}
