//! Tells the writes that a program means to last from those that a test left behind.

use std::ops::Range;

use girb_trace::facts::What;
use girb_trace::{Does, Home, Kind, Segment, Shape, SiteId, StepId, Style, Summary, Use, Value};
use rustc_hash::FxHashSet;

use super::dependence::{Dependency, Walk};
use super::history::{State, Write, are_alike};
use super::reads;
use super::surroundings::is_time;
use super::victim::Victim;
use crate::edges::conditions;
use crate::edges::flow::follow;
use crate::edges::invocation::Invocation;
use crate::edges::past::{Moment, Past, Sighting};

/// Whether the victim, run alone, would have found the same: loading, set-up, or a memo that it would have filled alike.
pub fn is_deliberate<'a>(victim: &Victim<'_, 'a>, write: &Write<'a>) -> bool {
    let Some(test) = victim.earlier_test(write.step.moment.at) else { return true };
    let (program, stack) = (victim.past.program, victim.stack(write.step.moment));
    let is_loading = stack.iter().any(|it| {
        let scope = program[it.site].scope;
        program.scope_of(scope).style == Style::Body
            && (!program[scope].is_test || program[scope].parent == scope)
    });
    let is_own_set_up = |it: &Moment| {
        victim.hook_around(it.site) == Some(Use::SetsUp) && victim.ran(program[it.site].scope)
    };
    let is_skipped = stack.iter().any(|it| !victim.ran(it.site));
    if is_loading || is_construction(victim.past, write.step, &stack) {
        return true;
    }
    // The victim's own set-up has then made the same write over it.
    let is_replaced =
        matches!(victim.past.site(write.step).kind, Kind::Write { operator: None, .. })
            && !repeats_target(victim.past, write);
    if (is_skipped || is_replaced) && stack.last().is_some_and(is_own_set_up) {
        return true;
    }
    // What led there is not known.
    let is_lost = stack.last().filter(|it| !program[it.site].is_test).is_some_and(|outermost| {
        let (trace, process) = (victim.past.trace, victim.past.process);
        trace.call(outermost.call).called_after.is_some()
            || trace.fiber_of(outermost.call).is_none_or(|(fiber, _)| fiber != test.fiber)
            || process.gaps_in(Some(test)).any(|gap| gap.before <= write.step.moment.at)
    });
    let is_rescuing =
        |it: &Moment| program.lineage(it.site).any(|it| matches!(program[it].kind, Kind::Rescue));
    if !is_lost
        && (is_counting(victim.past, write) || is_rescuing(&stack[0]))
        && !stack[1..].iter().any(|it| fills_if_missing(victim.past, it.site))
    {
        return false;
    }
    match stack.iter().position(|it| is_memo(victim, it.site)) {
        Some(depth) => !is_particular(victim, test, write, &stack[..=depth]),
        None => is_lost && !is_particular(victim, test, write, &stack),
    }
}

/// Whether a write is there to undo what its test did.
pub fn is_clean_up(victim: &Victim, write: &Write) -> bool {
    let program = victim.past.program;
    victim.stack(write.step.moment).iter().any(|it| {
        program.is_in_ensure(it.site) || victim.hook_around(it.site) == Some(Use::TearsDown)
    })
}

/// Whether it writes what was read from the same place, or a value whose way there was not kept.
pub fn puts_back<'a>(past: &Past<'a>, write: &Write<'a>) -> bool {
    let Some(stored) = write.stored else { return false };
    let written = past.expression(write.step);
    let Some((target, _)) = written.split_once(" = ") else { return false };
    follow(past, stored).steps.iter().skip(1).any(|step| {
        let is_read = matches!(past.site(*step).kind, Kind::Read(_) | Kind::Call(_));
        is_read && past.expression(*step) == target
    })
}

/// An object is being filled by the code that made it.
fn is_construction(past: &Past, write: Sighting, stack: &[Moment]) -> bool {
    let program = past.program;
    let (object, is_local) = match Invocation::at(past, write.moment) {
        Some(call) => {
            let is_local = call.receiver.is_some_and(|it| {
                matches!(&past.site(it).kind, Kind::Read(it) if matches!(it.home, Home::Local(_)))
            });
            (call.object, is_local)
        }
        None if past.site(write).written().is_some_and(|(_, home)| home == Home::Instance) => {
            (past.self_at(write.moment), false)
        }
        None => return false,
    };
    let Some(object) = object.filter(|it| it.shape() != Shape::Module) else { return false };
    let is_initializing = stack.iter().any(|it| {
        let born_inside = || {
            object.first_seen() > past.trace.call(it.call).entry
                && past.trace.call(it.call).entry.is_some()
        };
        program.scope_of(it.site).is_initializer()
            && (past.self_at(*it) == Some(object) || born_inside())
    });
    let birth = past.first_sighting(object).filter(|it| is_birth(past, *it));
    is_initializing
        || (is_local
            && birth.is_some_and(|birth| stack.iter().any(|it| it.call == birth.moment.call)))
}

/// Whether the first sighting of an object is where it was made.
fn is_birth(past: &Past, first: Sighting) -> bool {
    let takes = [Does::ByKey, Does::TakesFirst, Does::TakesLast, Does::Searches];
    let makes =
        |it: Invocation| it.does_any(&[Does::Constructs, Does::Contained]) && !it.does_any(&takes);
    matches!(past.site(first).kind, Kind::Hash | Kind::Array | Kind::Literal)
        || Invocation::at(past, first.moment).is_some_and(makes)
}

/// The victim came by this place, and did not have to write.
fn is_memo(victim: &Victim, site: SiteId) -> bool {
    let program = victim.past.program;
    let method = program.method_of(site);
    let around =
        if program.scope_of(method).style == Style::Method { method } else { program[site].scope };
    // Such as that of `Hash.new`.
    let maker = program[program[program[site].scope].parent].message();
    let is_default_block = maker.is_some_and(|it| Summary::by_name(&it.name).has(Does::Constructs))
        && !program[site].is_test;
    is_default_block
        || (victim.ran(around) && (!victim.ran(site) || fills_if_missing(victim.past, site)))
}

pub fn fills_if_missing(past: &Past, site: SiteId) -> bool {
    match &past.program[site].kind {
        Kind::Write { operator, .. } => operator.as_deref() == Some("||"),
        Kind::Call(message) => {
            message.operator.as_deref() == Some("||")
                || (message.has_block && Summary::by_name(&message.name).has(Does::HasDefault))
        }
        _ => false,
    }
}

/// Whether what was written depends on something that is different in the victim.
fn is_particular<'a>(
    victim: &Victim<'_, 'a>,
    test: &Segment,
    write: &Write<'a>,
    frames: &[Moment],
) -> bool {
    let past = victim.past;
    let call = Invocation::at(past, write.step.moment)
        .filter(|it| it.does_any(&[Does::ByKey, Does::SetsByKey]));
    let key = call.and_then(|it| it.positional().first().map(|key| key.value));
    // The victim asked for the same key, however it came by that.
    let is_key = |it: Sighting<'a>| {
        let is_part = |key: Value| key.guessed().members().any(|(_, part)| part == it.value);
        let is_equal = |key| it.value.is_transparent() && are_alike(key, it.value);
        key.is_some_and(|key| key == it.value || is_equal(key) || is_part(key))
    };
    let mut starts = Vec::from_iter(write.stored);
    if !frames.last().is_some_and(|it| fills_if_missing(past, it.site)) {
        starts.extend(frames.iter().flat_map(|it| conditions::enclosing(past, *it)));
    }
    let steps = past.process.steps_in(test);
    let first = frames.last().and_then(|it| past.trace.call(it.call).entry).unwrap_or(0);
    let walk = Walk {
        past,
        steps: 0..write.step.moment.at + 1,
        follows_control: false,
        stops_at: &is_key,
    };
    let mut inputs = walk.behind(&starts);
    // Inside the memo, the conditions choose what is computed.
    let inner: Vec<Sighting> = inputs
        .iter()
        .filter(|it| {
            it.sighting.moment.at > first && it.sighting.moment.call != write.step.moment.call
        })
        .flat_map(|it| conditions::enclosing(past, it.sighting.moment))
        .collect();
    inputs.extend(walk.behind(&inner));
    inputs.retain(|it| {
        victim.earlier_test(it.sighting.moment.time).is_some_and(|it| it.number == test.number)
    });
    let is_mocked = || {
        let names = [steps.clone(), victim.steps.clone()].map(|it| mocked(past, it));
        inputs.iter().any(|it| {
            let name = match past.site(it.sighting).message() {
                _ if is_time(it.sighting.value) && names.iter().any(|it| it.contains(CLOCK)) => {
                    CLOCK
                }
                Some(message) => &message.name,
                None => return false,
            };
            names.iter().any(|it| it.contains(name))
        })
    };
    has_own_input(victim, &inputs)
        || has_stale_input(victim, &inputs, write.step.moment.at)
        || is_mocked()
        || has_own_rows(past, steps, &inputs)
}

/// Stands for the methods that tell the time.
const CLOCK: &str = "the clock";

fn mocked(past: &Past, steps: Range<StepId>) -> FxHashSet<String> {
    let own = steps.filter(|&id| past.program[past.trace.step(id).site].is_test && past.spend(1));
    let calls = own.filter_map(|id| Invocation::at(past, past.under_way(id, id + 1)?));
    let names = calls.filter_map(|call| match Use::on(call.object, &call.name)? {
        Use::Stubs => Some(call.positional().first()?.value.guessed().text().into_owned()),
        Use::SetsClock => Some(CLOCK.to_owned()),
        _ => None,
    });
    names.collect()
}

/// Something is written in that test and not in the victim.
fn has_own_input(victim: &Victim, inputs: &[Dependency]) -> bool {
    let (past, program) = (victim.past, victim.past.program);
    let is_given = |&site: &SiteId| {
        program[site].is_test
            && match &program[site].kind {
                Kind::Literal => true,
                Kind::Read(variable) => variable.home == Home::Constant,
                _ => false,
            }
    };
    let shared = victim.steps.clone().map(|id| past.trace.step(id).site).filter(is_given);
    let shared: FxHashSet<SiteId> = shared.collect();
    let shared: FxHashSet<String> = shared.into_iter().map(|it| program.expression(it)).collect();
    let mut given = inputs.iter().map(|it| it.sighting.moment.site).filter(is_given);
    given.any(|site| !shared.contains(&program.expression(site)))
}

/// It read shared state that has changed since the step `at`.
fn has_stale_input<'a>(victim: &Victim<'_, 'a>, inputs: &[Dependency<'a>], at: StepId) -> bool {
    let mut seen = FxHashSet::default();
    // What happens later to an object that the memo made is a matter of its own.
    let is_made_there = |it: &&Dependency<'a>| {
        let birth = victim.past.first_sighting(it.sighting.value);
        birth.is_some_and(|birth| {
            is_birth(victim.past, birth)
                && inputs.iter().any(|it| it.sighting.moment.at == birth.moment.at)
        })
    };
    inputs.iter().filter(|it| !is_made_there(it)).any(|input| {
        let reads = reads::of(victim, input).into_iter().filter(|it| seen.insert(it.spot.clone()));
        reads.filter_map(|it| reads::history(victim, &it.spot, victim.steps.end)).any(|history| {
            let (then, now) = (history.state_at(at + 1), history.state_at(victim.steps.end));
            let has_changed = history.writes.last().is_some_and(|it| it.step.moment.at > at);
            let is_number = matches!(now, State::Holds(it) if it.integer().is_some());
            let is_counter =
                is_number && history.writes.last().is_some_and(|it| is_counting(victim.past, it));
            let is_same = then.is_like(now) || (matches!(then, State::Unknown) && now.is_blank());
            has_changed && !is_counter && !is_same
        })
    })
}

/// It came from the database, to which that test had written.
fn has_own_rows(past: &Past, steps: Range<StepId>, inputs: &[Dependency]) -> bool {
    let statements = || {
        past.trace.facts(steps.clone()).filter_map(|fact| match fact.what {
            What::Statement(statement) => Some((fact.after, statement.sql)),
            _ => None,
        })
    };
    let written: FxHashSet<_> =
        statements().filter(|(_, it)| it.verb.writes()).map(|(_, it)| it.table).collect();
    statements().any(|(after, sql)| {
        written.contains(&sql.table) && inputs.iter().any(|it| it.sighting.moment.previous == after)
    })
}

/// Such as `@count += 1`.
pub fn is_counting(past: &Past, write: &Write) -> bool {
    let operator = match &past.site(write.step).kind {
        Kind::Write { operator, .. } => operator.as_deref(),
        Kind::Call(message) => message.operator.as_deref(),
        _ => None,
    };
    matches!(write.state, State::Holds(it) if it.kind() == "Numeric")
        && (repeats_target(past, write) || operator.is_some_and(|it| it != "||"))
}

fn repeats_target(past: &Past, write: &Write) -> bool {
    let text = past.expression(write.step);
    text.split_once(" = ").is_some_and(|(target, value)| value.contains(target))
}
