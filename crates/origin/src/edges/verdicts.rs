//! Which of many checks decided a boolean.

use girb_trace::{Does, Kind, Role, SiteId, Value, Variable};

use super::conditions;
use super::containers::inside;
use super::invocation::Invocation;
use super::past::{Past, Sighting, Source};
use super::places::Place;
use super::variables::last_write;

/// How far back the conditions that could have flipped a flag are looked for.
const HISTORY: usize = 20_000;

/// The one answer at which `all?`, `any?` or `none?` stopped.
pub fn decider<'a>(
    past: &Past<'a>,
    call: &Invocation<'a>,
    verdict: Value<'a>,
) -> Option<Source<'a>> {
    let stops_at_truthy = match verdict.is_truthy() {
        false if call.does(Does::StopsAtFalse) => false,
        false if call.does(Does::FailsAtTrue) => true,
        true if call.does(Does::StopsAtTrue) => true,
        _ => return None,
    };
    let stops = |answer: Value| answer.is_truthy() == stops_at_truthy;
    if call.message.has_block {
        return call.last_result(past).filter(|last| stops(last.value)).map(Source::Earlier);
    }
    let answers = call.object.filter(|it| it.is_collection() && call.operands.is_empty())?;
    let (_, first) = answers.guessed().members().find(|(_, answer)| stops(*answer))?;
    inside(past, answers, &Place::Nth(0), first, call.moment.at)
}

/// For `flag &= check` and `flag |= check`, the flag if it had this value already, or else the check.
pub fn accumulated<'a>(
    past: &Past<'a>,
    write: Sighting<'a>,
    flag: &Variable,
) -> Option<Source<'a>> {
    let sides =
        [last_write(past, write.moment, flag, None), past.operand(write.moment, &Role::Assigned)];
    sides.into_iter().find_map(|side| Source::checked(side, write.value))
}

/// A `true` or `false` in the source says nothing by itself: what led to it is what counts.
pub fn is_verdict(past: &Past, sighting: Sighting) -> bool {
    let site = past.site(sighting);
    matches!(site.kind, Kind::Literal)
        && sighting.value.is_boolean()
        && matches!(site.role, Role::Value | Role::Assigned)
}

/// The conditions that led to a verdict, or else those that kept its method from the opposite one.
pub fn grounds<'a>(past: &Past<'a>, verdict: Sighting<'a>) -> Vec<Sighting<'a>> {
    let mut grounds = conditions::enclosing(past, verdict.moment);
    if !grounds.is_empty() {
        return grounds;
    }
    let mut conditions = conditions_of_opposite(past, verdict);
    let Some(method) = past.trace.outwards(verdict.moment.call).last() else { return grounds };
    let call = past.trace.call(method);
    for id in (call.entry.unwrap_or(0)..=call.last.unwrap_or(0)).rev().take(HISTORY) {
        if conditions.is_empty() || !past.spend(1) {
            break;
        }
        let step = past.trace.step(id);
        let found = conditions.iter().position(|&it| past.program.is_within(step.site, it));
        if let Some(index) = found.filter(|_| past.trace.outwards(step.call).any(|it| it == method))
        {
            conditions.swap_remove(index);
            grounds.push(past.sighting(id));
        }
    }
    grounds
}

/// The conditions in a verdict's method under which the opposite takes its place.
fn conditions_of_opposite(past: &Past, verdict: Sighting) -> Vec<SiteId> {
    let program = past.program;
    let flag = |literal: SiteId| program[program[literal].parent].written().map(|(name, _)| name);
    let opposite = if verdict.value.is_truthy() { "false" } else { "true" };
    let method = program.method_of(verdict.moment.site);
    let opposites = (method..program[method].end).filter(|&id| {
        past.spend(1)
            && matches!(program[id].kind, Kind::Literal)
            && program.file_of(id).text(&program[id].span) == opposite
            && flag(id) == flag(verdict.moment.site)
    });
    let mut conditions: Vec<_> = opposites.flat_map(|id| conditions::around(program, id)).collect();
    conditions.sort_unstable();
    conditions.dedup();
    conditions
}
