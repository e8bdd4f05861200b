//! The same call, with the same arguments and the same result, again and again.

use std::hash::{Hash, Hasher};

use girb_trace::{Does, Home, Kind, Program, Role, Shape, SiteId, StepId, Style, Use, Value};
use rustc_hash::{FxHashMap, FxHasher};

use super::waste::{Waste, counted, matters};
use super::work::Work;
use crate::edges::invocation::Invocation;
use crate::edges::past::{Past, earlier};
use crate::report::FindingKind;

const LEAST_RUNS: u64 = 10;
/// A cheaper call costs little more than remembering it would.
const LEAST_UNITS: u64 = 100;
const RECURSIVE_RUNS: u64 = 10_000;
const SAMPLES: usize = 3000;
/// Larger collections that are made anew are equal only by the chance of the data.
const FEW_MEMBERS: usize = 8;
const DEPTH: usize = 3;
const MEMBERS: usize = 16;

struct Repeat {
    site: SiteId,
    /// The step of one call that repeated an earlier one.
    example: StepId,
    repeats: usize,
    samples: usize,
    wasted: u64,
}

pub fn find(work: &Work) -> Vec<Waste> {
    let (past, program) = (work.past, work.past.program);
    let sites = program.ids().filter(|&it| program[it].message().is_some() && !program[it].is_test);
    let mut all: Vec<Repeat> = sites.filter_map(|site| at_site(work, site)).collect();
    all.sort_by_key(|it| std::cmp::Reverse(it.wasted));
    // A call repeats its work because something in it does, and that is what to remember.
    let holds = |outer: &Repeat, inner: &Repeat| {
        let latest = earlier(past.trace.steps_of(inner.site), outer.example).last().copied();
        latest > past.trace.previous(outer.example)
    };
    let is_outer = |it: &&Repeat| {
        all.iter()
            .any(|inner| holds(it, inner) && !holds(inner, it) && inner.wasted * 2 >= it.wasted)
    };
    all.iter().filter(|it| !is_outer(it)).filter_map(|it| waste(work, it)).collect()
}

fn at_site(work: &Work, site: SiteId) -> Option<Repeat> {
    let (past, runs) = (work.past, Some(work.runs(site)).filter(|&it| it >= LEAST_RUNS)?);
    let whole = past.trace.steps_of(site).iter().filter_map(|&id| Some((id, work.of_message(id)?)));
    let samples: Vec<(StepId, u64)> = whole.collect();
    let mean = samples.iter().map(|it| it.1).sum::<u64>().checked_div(samples.len() as u64)?;
    // The smallest calls of a recursion are the most frequent.
    let method = &past.program.scope_of(past.program.method_of(site)).name;
    let least = if past.program[site].message()?.name == *method && work.runs(site) > RECURSIVE_RUNS
    {
        0
    } else {
        LEAST_UNITS
    };
    if mean < LEAST_UNITS || !matters(mean * runs, work.total) || has_open_block(past.program, site)
    {
        return None;
    }
    past.refuel();
    let samples = &samples[samples.len().saturating_sub(SAMPLES)..];
    let (mut results, mut repeats, mut example) = (FxHashMap::default(), 0, (0, 0));
    let (mut previous, mut repeated_units) = (0, 0);
    for &(id, units) in samples {
        let call = Invocation::of_step(past, id)?;
        let mut inputs = FxHasher::default();
        // Each test has to start afresh.
        past.process.segment_at(id).map(|it| it.number).hash(&mut inputs);
        call.object
            .into_iter()
            .chain(call.arguments().map(|it| it.value))
            .for_each(|it| add_input(it, id, previous, &mut inputs));
        let mut result = FxHasher::default();
        add_contents(past.trace.value(id).guessed(), DEPTH, &mut result);
        if results.insert(inputs.finish(), result.finish()) == Some(result.finish()) {
            repeats += 1;
            repeated_units += units;
            example = example.max((units, id));
        }
        previous = id;
    }
    let wasted = repeated_units * runs / samples.len() as u64;
    let is_usual = repeats >= 2
        && repeated_units >= repeats as u64 * least
        && repeats * 3 >= samples.len() * 2;
    let is_repeat = is_usual && matters(wasted, work.total) && only_computes(past, example.1);
    is_repeat.then_some(Repeat {
        site,
        example: example.1,
        repeats,
        samples: samples.len(),
        wasted,
    })
}

/// Whether a message has a block that uses more than it is given, and so may do something else each time.
pub fn has_open_block(program: &Program, site: SiteId) -> bool {
    let is_passed =
        program[site].message().is_some_and(|it| it.passes_block && it.symbol_block.is_none());
    let mut blocks =
        program.children(site).filter(|&it| matches!(program[it].kind, Kind::Scope(_)));
    is_passed
        || blocks.any(|block| {
            (block..program[block].end).any(|inner| {
                let (Kind::Read(variable) | Kind::Write { variable, .. }) = &program[inner].kind
                else {
                    return false;
                };
                let Home::Local(depth) = variable.home else { return false };
                let mut scopes = std::iter::successors(Some(program[inner].scope), |&it| {
                    Some(program[program[it].parent].scope)
                });
                scopes.nth(depth as usize).is_some_and(|owner| owner < block)
            })
        })
}

/// An object that was made since the call before is known by what it holds, and any other by itself.
fn add_input(value: Value, at: StepId, previous: StepId, hasher: &mut FxHasher) {
    let known = value.guessed();
    let is_whole = (known.has_all_members() && known.members().len() <= FEW_MEMBERS)
        || (value.shape() == Shape::String && known.size().is_some());
    let is_fresh = value.first_seen() > Some(previous)
        || (value.shape() == Shape::String && value.changes().is_empty());
    if value.shape() == Shape::Printed || (is_whole && is_fresh) {
        return add_contents(known, DEPTH, hasher);
    }
    value.identity().hash(hasher);
    value.is_transparent().then(|| earlier(value.changes(), at).len()).hash(hasher);
}

fn add_contents(value: Value, depth: usize, hasher: &mut FxHasher) {
    (value.class(), value.text().chars().take(200).collect::<String>()).hash(hasher);
    if value.shape() == Shape::Module {
        return;
    }
    value.is_transparent().then(|| value.size()).hash(hasher);
    for (key, member) in value.members().take(MEMBERS).filter(|_| depth > 0) {
        [key, member].into_iter().for_each(|it| add_contents(it, depth - 1, hasher));
    }
}

/// Whether a call is made for its result alone: it changes nothing that was there, and asks for nothing that varies.
fn only_computes(past: &Past, step: StepId) -> bool {
    let (start, result) = (past.trace.previous(step).unwrap_or(step), past.trace.value(step));
    let is_old = |it: Value| it.is_unique() && it.first_seen().is_none_or(|first| first <= start);
    let is_harmless = |id: StepId| match &past.program[past.trace.step(id).site].kind {
        _ if past.trace.step(id).is_start => true,
        // A count or a memo is kept beside the work.
        Kind::Write { variable, operator: None } => match variable.home {
            Home::Local(_) => true,
            _ => past.program.scope_of(past.trace.step(id).site).is_initializer(),
        },
        Kind::Call(_) => Invocation::of_step(past, id).is_none_or(|call| {
            let changes = call.does(Does::Changes)
                && call.object.is_some_and(is_old)
                && call.method(past).is_none();
            let usage = Use::on(call.object, &call.name);
            !changes
                && call.summary.effect().is_none()
                && usage != Some(Use::Varies)
                && !(id == step && usage == Some(Use::Sleeps))
        }),
        _ => true,
    };
    let is_given_back = Invocation::of_step(past, step).is_some_and(|it| it.object == Some(result));
    let is_used = past
        .program
        .lineage(past.trace.step(step).site)
        .map(|it| &past.program[it].role)
        .find(|it| **it != Role::Value)
        != Some(&Role::Discarded);
    past.refuel();
    is_used
        && !is_given_back
        && past.trace.facts(start..step).next().is_none()
        && (start + 1..=step).all(is_harmless)
}

fn waste(work: &Work, repeat: &Repeat) -> Option<Waste> {
    let (past, program) = (work.past, work.past.program);
    let call = Invocation::of_step(past, repeat.example)?;
    let (runs, expression) = (work.runs(repeat.site), program.expression(repeat.site));
    let share = match repeat.samples as u64 == runs {
        true => format!("{} of them", counted(repeat.repeats as u64)),
        false => format!(
            "{} of the {} that were kept",
            counted(repeat.repeats as u64),
            counted(repeat.samples as u64)
        ),
    };
    let counts = format!(
        "ran {} times, and {share} had the same inputs and result as an earlier one",
        counted(runs)
    );
    let method =
        call.method(past).filter(|&it| past.scope(it).is_some_and(|it| it.style == Style::Method));
    let (site, reason, others) = match method {
        Some(method) => {
            let scope = past.trace.scope_of(program, method)?;
            let own = past
                .trace
                .back_from(past.trace.call(method).last)
                .filter(|&it| !past.trace.step(it).is_start);
            let heaviest = own
                .max_by_key(|&it| work.of_message(it))
                .map_or(scope, |it| past.trace.step(it).site);
            let reason =
                format!("`{}` {counts}; remember its result", program.scope_of(scope).title);
            let work =
                (heaviest, format!("`{}` does most of the work", program.expression(heaviest)));
            match program.gives_result(heaviest) {
                true => (heaviest, reason, vec![(repeat.site, format!("`{expression}` calls it"))]),
                false => (
                    repeat.site,
                    reason,
                    vec![(scope, "the method is defined here".to_owned()), work],
                ),
            }
        }
        None => {
            let caller = past.caller(call.moment.call).filter(|it| {
                past.scope(call.moment.call).is_some_and(|scope| scope.style == Style::Method)
                    && it.site != repeat.site
            });
            let others = caller
                .map(|it| (it.site, format!("`{}` leads there", program.expression(it.site))));
            (
                repeat.site,
                format!("`{expression}` {counts}; compute it once"),
                Vec::from_iter(others),
            )
        }
    };
    Some(Waste { kind: FindingKind::RepeatedWork, site, reason, others, weight: repeat.wasted })
}
