//! A method that an earlier test defined, and that the victim ran.

use girb_trace::{Does, EffectKind, Segment, SiteId, Style, Summary, Use};

use super::history;
use super::victim::{Victim, has_run};

/// The test, and the place in it. `site` is one that the victim ran.
pub fn defined_earlier<'a>(victim: &Victim<'_, 'a>, site: SiteId) -> Option<(&'a Segment, SiteId)> {
    let program = victim.past.program;
    let scopes = std::iter::successors(Some(program[site].scope), |&scope| {
        (program.scope_of(scope).style == Style::Block)
            .then(|| program[program[scope].parent].scope)
    });
    scopes.filter(|&it| program[it].is_test).find_map(|scope| {
        let parent = program[scope].parent;
        let defines = |name: &str| Summary::by_name(name).has_any(&[Does::Defines, Does::Sends]);
        let place = match program.scope_of(scope).style {
            Style::Method => scope,
            Style::Block if program[parent].message().is_some_and(|it| defines(&it.name)) => parent,
            _ => return None,
        };
        by_running(victim, parent).map(|test| (test, place)).or_else(|| by_mixing_in(victim, scope))
    })
}

fn by_running<'a>(victim: &Victim<'_, 'a>, definition: SiteId) -> Option<&'a Segment> {
    let (past, program) = (victim.past, victim.past.program);
    // A file that a test loads, and a hook that puts a method back, define it for good.
    let mut outer = std::iter::successors(Some(program[definition].scope), |&it| {
        Some(program[program[it].parent].scope).filter(|&outer| outer != it)
    });
    let runner = outer.find(|&it| program.scope_of(it).style != Style::Body)?;
    let is_undoing =
        program.is_in_ensure(definition) || victim.hook_around(definition) == Some(Use::TearsDown);
    if victim.ran(runner) || is_undoing {
        return None;
    }
    let mut tests = past.process.segments().iter().rev().filter(|it| victim.follows(it));
    tests.find(|it| past.spend(1) && has_run(it, program[definition].arm))
}

fn by_mixing_in<'a>(victim: &Victim<'_, 'a>, method: SiteId) -> Option<(&'a Segment, SiteId)> {
    let past = victim.past;
    let (owner, _) = past.program.scope_of(method).title.rsplit_once('#')?;
    let mut mixings =
        history::effects(past, EffectKind::Definition, past.start).filter(|(step, call)| {
            past.site(*step).is_test
                && !victim.ran(step.moment.site)
                && Use::on(call.object, &call.name) == Some(Use::MixesIn)
                && call.receiver.is_some()
                && call.arguments().any(|it| it.value.text() == owner)
        });
    mixings.find_map(|(step, _)| Some((victim.earlier_test(step.moment.at)?, step.moment.site)))
}
