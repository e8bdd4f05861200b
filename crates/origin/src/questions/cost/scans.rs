//! A large collection that is gone through or copied in each turn of a loop.

use girb_trace::{Does, Kind, Program, Role, Shape, SiteId, Summary, Use, Value};
use rustc_hash::FxHashSet;

use super::repeats::has_open_block;
use super::waste::{Waste, counted, matters};
use super::work::{Work, last_size, size_of};
use crate::edges::flow::follow;
use crate::edges::past::Past;
use crate::report::FindingKind;

const LEAST_RUNS: u64 = 50;
const LEAST_ELEMENTS: u64 = 100;
const LEAST_VISITS: u64 = 40_000;
const SAMPLES: usize = 200;
/// What is copied must have grown to so many elements or bytes.
const LEAST_COPIED: u64 = 1000;
const LEAST_COPIED_BYTES: u64 = 32_000;

pub fn find(work: &Work) -> Vec<Waste> {
    let program = work.past.program;
    let sites = program.ids().filter(|&it| !program[it].is_test && work.runs(it) >= LEAST_RUNS);
    sites.filter_map(|site| scan(work, site).or_else(|| copy(work, site))).collect()
}

pub fn receiver_of(program: &Program, site: SiteId) -> Option<SiteId> {
    let receiver = program.children(site).find(|&it| program[it].role == Role::Receiver);
    let inside = |&it: &SiteId| {
        matches!(program[it].kind, Kind::Group).then(|| program.children(it).last())?
    };
    std::iter::successors(receiver, inside).last()
}

/// Spread over the run.
fn values_of<'a>(past: &Past<'a>, site: SiteId) -> Vec<Value<'a>> {
    let steps = past.trace.steps_of(site);
    steps.iter().rev().step_by(steps.len() / SAMPLES + 1).map(|&id| past.trace.value(id)).collect()
}

fn scan(work: &Work, site: SiteId) -> Option<Waste> {
    let (past, program) = (work.past, work.past.program);
    let (message, receiver) = (program[site].message()?, receiver_of(program, site)?);
    let lists =
        Some(values_of(past, receiver)).filter(|it| it.len() > 1 && it[0].is_collection())?;
    let (usage, summary) =
        (Use::on(Some(lists[0]), &message.name), Summary::of(Some(lists[0]), &message.name));
    let block = program.children(site).find(|&it| matches!(program[it].kind, Kind::Scope(_)));
    let is_search = usage == Some(Use::Scans)
        && match block {
            Some(block) => compares(program, block) && has_open_block(program, site),
            None => program.children(site).count() > 1,
        };
    let is_summing_up = summary.has(Does::Combines) && !has_open_block(program, site);
    // The list may be made anew each time, from one that is always the same.
    let chain = std::iter::successors(Some(receiver), |&it| receiver_of(program, it));
    let is_same = |values: Vec<Value>| {
        let distinct: FxHashSet<_> = values.iter().map(|it| it.identity()).collect();
        values.first().is_some_and(|it| it.is_collection() && size_of(past, *it) >= LEAST_ELEMENTS)
            && distinct.len() * 2 <= values.len()
    };
    if !(is_search || is_summing_up) || !chain.map(|it| values_of(past, it)).any(is_same) {
        return None;
    }
    let runs = work.runs(site);
    let size = lists.iter().map(|it| size_of(past, *it)).sum::<u64>() / lists.len() as u64;
    let (visits, weight) = match block {
        Some(block) => (work.runs(block), work.runs(block) * u64::from(program[block].end - block)),
        None => (size * runs, size * runs),
    };
    if visits < LEAST_VISITS || visits / runs < LEAST_ELEMENTS / 2 || !matters(weight, work.total) {
        return None;
    }
    let largest = lists.iter().map(|it| last_size(past, *it).max(size_of(past, *it))).max()?;
    let advice = if is_search {
        "look it up in a Hash or a Set"
    } else {
        "keep the result up to date instead"
    };
    let reason = format!(
        "`{}` ran {} times, each through a collection of up to {} elements; {advice}",
        program.expression(site),
        counted(runs),
        counted(largest)
    );
    let birth = follow(past, past.sighting(*past.trace.steps_of(receiver).last()?)).birth();
    let birth =
        birth.map(|it| it.moment.site).filter(|&it| program.place(it) != program.place(site));
    let others =
        birth.map(|it| (it, "the collection is made here".to_owned())).into_iter().collect();
    Some(Waste { kind: FindingKind::RepeatedWork, site, reason, others, weight })
}

/// Whether a block looks for something equal, itself or by the one method that it asks.
fn compares(program: &Program, block: SiteId) -> bool {
    let is_equality = |site: SiteId| {
        program[site].message().is_some_and(|it| {
            &*it.name != "!="
                && (Summary::by_name(&it.name).has_any(&[Does::TestsEquality, Does::TestsKey])
                    || it.name.starts_with("casecmp"))
        })
    };
    let sites = block..program[block].end;
    let asked: Vec<&str> = sites
        .clone()
        .filter_map(|it| Some(&*program[it].message()?.name))
        .filter(|it| it.ends_with('?'))
        .collect();
    let mut methods = program.ids().filter(
        |&it| matches!(&program[it].kind, Kind::Scope(scope) if asked.contains(&&*scope.name)),
    );
    sites.clone().any(is_equality) || methods.any(|it| (it..program[it].end).any(is_equality))
}

/// Such as `rows += page`.
fn copy(work: &Work, site: SiteId) -> Option<Waste> {
    let (past, program) = (work.past, work.past.program);
    let steps = past.trace.steps_of(site);
    let last = past.trace.value(*steps.last()?);
    let is_on_itself = match &program[site].kind {
        Kind::Write { operator, .. } => {
            Use::on(Some(last), operator.as_deref()?) == Some(Use::Joins)
        }
        Kind::Call(message)
            if Use::on(Some(last), message.operator.as_deref().unwrap_or(&message.name))
                == Some(Use::Joins) =>
        {
            let before = past.trace.value(*steps.iter().nth_back(1)?);
            message.operator.is_some()
                || past
                    .operands(past.sighting(*steps.last()?).moment)
                    .iter()
                    .any(|(_, it)| it.value == before)
        }
        _ => false,
    };
    let sizes = || values_of(past, site).into_iter().map(|it| last_size(past, it));
    let largest = is_on_itself.then(|| sizes().max())??;
    let (least, unit, units) = match last.shape() {
        Shape::String => (LEAST_COPIED_BYTES, "bytes", largest / 128),
        Shape::Hash => (LEAST_COPIED / 2, "pairs", largest / 2),
        _ => (LEAST_COPIED, "elements", largest / 8),
    };
    let (runs, is_mostly_large) =
        (work.runs(site), sizes().filter(|it| it * 20 >= largest).count() * 4 >= sizes().count());
    let reason = format!(
        "`{}` ran {} times, and each copied all that came before, up to {} {unit}; add to it in place",
        program.expression(site),
        counted(runs),
        counted(largest)
    );
    let waste = Waste {
        kind: FindingKind::RepeatedWork,
        site,
        reason,
        others: Vec::new(),
        weight: runs * units,
    };
    (largest >= least
        && is_mostly_large
        && runs >= 10 * LEAST_RUNS
        && matters(waste.weight, work.total))
    .then_some(waste)
}
