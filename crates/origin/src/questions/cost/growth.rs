//! A collection that only grows, and whose older entries nothing uses.

use girb_trace::{
    Does, Home, Kind, Program, Role, Shape, SiteId, StepId, Style, Summary, Use, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::scans::receiver_of;
use super::waste::{Waste, counted};
use super::work::{Work, last_size};
use crate::edges::invocation::Invocation;
use crate::edges::past::earlier;
use crate::report::FindingKind;

const LEAST_ENTRIES: u64 = 300;
/// An object may well collect things only to count them.
const LEAST_COUNTED: u64 = 2000;
/// With more, each of them belongs to something that comes and goes.
const MOST_COLLECTIONS: usize = 20;
/// An entry is old after so many more.
const RECENT: usize = 50;
const LOOKUPS: usize = 2000;
/// What an entry weighs against a unit of work.
const ENTRY: u64 = 100;

/// What the code does with a collection at one place.
#[derive(PartialEq)]
enum Access {
    Fills,
    Measures,
    /// Its newest entries.
    Peeks,
    LooksUp,
    Removes,
    Iterates,
    /// Anything else, such as handing it on.
    Uses,
}

/// The variable, or its reader, through which a place fills a collection.
struct Holder<'a> {
    name: &'a str,
    file: Option<u32>,
    is_lasting: bool,
    /// How many lookups lie between it and the collection.
    depth: usize,
}

pub fn find(work: &Work) -> Vec<Waste> {
    let program = work.past.program;
    let sites = program.ids().filter(|&it| !program[it].is_test && work.runs(it) >= LEAST_ENTRIES);
    // What a file fills as it loads is a table.
    let is_in_method = |site| program.scope_of(program.method_of(site)).style == Style::Method;
    sites
        .filter(|&it| is_fill(program, it) && is_in_method(it))
        .filter_map(|site| at_site(work, site))
        .collect()
}

fn is_fill(program: &Program, site: SiteId) -> bool {
    program[site].message().is_some_and(|it| {
        Summary::by_name(&it.name).has_any(&[Does::Adds, Does::SetsByKey])
            || (&*it.name == "[]" && it.operator.is_some())
    })
}

fn at_site(work: &Work, site: SiteId) -> Option<Waste> {
    let (past, program, runs) = (work.past, work.past.program, work.runs(site));
    let (receiver, holder) = (receiver_of(program, site)?, holder_of(work, site)?);
    let mut seen = FxHashSet::default();
    let values = past.trace.steps_of(receiver).iter().map(|&id| past.trace.value(id));
    let filled: Vec<Value> =
        values.filter(|it| seen.insert(it.identity())).take(MOST_COLLECTIONS + 1).collect();
    let size: u64 =
        filled.iter().filter(|it| it.is_collection()).map(|it| last_size(past, *it)).sum();
    if filled.len() > MOST_COLLECTIONS || size < LEAST_ENTRIES || size * 5 < runs * 4 {
        return None;
    }
    past.refuel();
    let all = accesses(work, &holder);
    let of = |kind: Access| all.iter().filter(move |(own, _)| *own == kind).map(|(_, site)| *site);
    let count = |kind| of(kind).map(|it| work.runs(it)).sum::<u64>();
    let last_fill = past.trace.steps_of(site).last();
    let is_meanwhile = |it: SiteId| {
        let during = last_fill.map_or(0, |&last| {
            earlier(past.trace.steps_of(receiver_of(program, it).unwrap_or(it)), last).len()
        });
        during >= 2 && work.runs(it) >= RECENT as u64
    };
    let is_read_whole = count(Access::Uses) > 0 || !of(Access::Iterates).all(is_meanwhile);
    let (remark, other) = if count(Access::Removes) * 2 >= runs {
        ("what should take them out leaves them in", of(Access::Removes).next())
    } else if is_read_whole || !of(Access::LooksUp).all(|it| finds_nothing_old(work, it, site)) {
        return None;
    } else if let Some(each) = of(Access::Iterates).next() {
        ("all of them are gone through again and again", Some(each))
    } else if count(Access::LooksUp) > 0 || program[site].message()?.operator.is_some() {
        ("hardly an old one is looked up again", of(Access::LooksUp).next())
    } else if count(Access::Peeks) > 0 {
        ("only a few at its end are read", of(Access::Peeks).next())
    } else if holder.is_lasting || size >= LEAST_COUNTED || count(Access::Measures) == 0 {
        ("no recorded code reads them", None)
    } else {
        return None;
    };
    let reason = format!(
        "`{}` ran {} times, and {} entries were still there at the end; {remark}",
        program.expression(site),
        counted(runs),
        counted(size)
    );
    let caller = past.caller(past.trace.step(*last_fill?).call).map(|it| (it.site, "leads there"));
    let others = caller.into_iter().chain(other.map(|it| (it, "uses the collection")));
    let others = others.map(|(it, what)| (it, format!("`{}` {what}", program.expression(it))));
    Some(Waste {
        kind: FindingKind::Growth,
        site,
        reason,
        others: others.collect(),
        weight: size * ENTRY,
    })
}

fn is_lookup(program: &Program, site: SiteId) -> bool {
    program[site].message().is_some_and(|it| {
        Summary::by_name(&it.name).has(Does::ByKey)
            && !Summary::by_name(&it.name).has(Does::Changes)
    })
}

fn holder_of<'a>(work: &Work<'_, 'a>, fill: SiteId) -> Option<Holder<'a>> {
    let (past, program) = (work.past, work.past.program);
    let outer = |&it: &SiteId| is_lookup(program, it).then(|| receiver_of(program, it))?;
    let (depth, root) =
        std::iter::successors(receiver_of(program, fill), outer).enumerate().last()?;
    let owner = past.self_at(past.sighting(*past.trace.steps_of(root).last()?).moment);
    let is_of_module = owner.is_some_and(|it| it.shape() == Shape::Module);
    let (name, home) = match &program[root].kind {
        Kind::Read(variable) | Kind::Write { variable, .. } => (&variable.name, variable.home),
        Kind::Call(message)
            if program.children(root).all(|it| program[it].role == Role::Receiver) =>
        {
            (&message.name, Home::Instance)
        }
        _ => return None,
    };
    let file = (name.starts_with('@') && home == Home::Instance).then_some(program[root].file);
    let is_lasting = home != Home::Instance || is_of_module;
    let holder = Holder { name: name.trim_start_matches('@'), file, is_lasting, depth };
    (!matches!(home, Home::Local(_))).then_some(holder)
}

/// Those that ran.
fn accesses(work: &Work, holder: &Holder) -> Vec<(Access, SiteId)> {
    let program = work.past.program;
    let is_holder = |&site: &SiteId| match &program[site].kind {
        Kind::Read(variable) | Kind::Write { variable, operator: Some(_) } => {
            let is_own = variable.home != Home::Instance
                || holder.file.is_none_or(|it| it == program[site].file);
            !matches!(variable.home, Home::Local(_))
                && variable.name.trim_start_matches('@') == holder.name
                && is_own
        }
        Kind::Call(message) => *message.name == *holder.name,
        _ => false,
    };
    let is_reader =
        |&site: &SiteId| *program.scope_of(site).name == *holder.name && program.gives_result(site);
    let sites = program.ids().filter(is_holder).filter(|it| !is_reader(it) && work.runs(*it) > 0);
    sites.map(|site| access(program, site, holder.depth)).collect()
}

fn access(program: &Program, site: SiteId, depth: usize) -> (Access, SiteId) {
    let is_passed_on = |&it: &SiteId| {
        program[it].role == Role::Value && matches!(program[program[it].parent].kind, Kind::Group)
    };
    let outermost = program.lineage(site).find(|it| !is_passed_on(it)).unwrap_or(site);
    let parent = program[outermost].parent;
    let message = match (&program[outermost].role, program[parent].message()) {
        (Role::Receiver, Some(message)) => message,
        (Role::Discarded | Role::Condition, _) => return (Access::Measures, site),
        _ => return (Access::Uses, site),
    };
    let (summary, usage) = (Summary::by_name(&message.name), Use::of("", &message.name));
    let kind = match () {
        _ if depth > 0 && is_lookup(program, parent) => return access(program, parent, depth - 1),
        _ if is_fill(program, parent) => Access::Fills,
        _ if summary.has(Does::Changes)
            && summary.has_any(&[Does::RemovesKey, Does::TakesAny, Does::Sweeps]) =>
        {
            Access::Removes
        }
        _ if usage == Some(Use::Measures) && !message.has_block => Access::Measures,
        _ if summary.has_any(&[Does::TakesLast, Does::TakesFirst]) => Access::Peeks,
        _ if summary.has_any(&[Does::ByKey, Does::TestsKey]) => Access::LooksUp,
        _ if summary.has(Does::Iterates) => Access::Iterates,
        _ => Access::Uses,
    };
    (kind, parent)
}

/// A cache's own lookups may hit now and then. Those of other methods may find only what has just gone in.
fn finds_nothing_old(work: &Work, lookup: SiteId, fill: SiteId) -> bool {
    let (past, program) = (work.past, work.past.program);
    let key_at =
        |id: StepId| Some(Invocation::of_step(past, id)?.positional().first()?.value.key());
    let (steps, fills) = (past.trace.steps_of(lookup), past.trace.steps_of(fill));
    let steps = &steps[steps.len().saturating_sub(LOOKUPS)..];
    let hits = steps.iter().copied().filter(|&id| past.trace.value(id).is_truthy());
    if program.method_of(lookup) == program.method_of(fill) {
        // What only marks a key as seen is there to be missed.
        let is_mark = fills.last().is_some_and(|&id| {
            past.trace.value(id).is_boolean()
                || past.trace.value(id).is_collection()
                    && !program[fill]
                        .message()
                        .is_some_and(|it| it.assigns || it.operator.is_some())
        });
        let has_filled = |&id: &StepId| {
            earlier(fills, id).last().is_some_and(|&it| {
                past.trace
                    .outwards(past.trace.step(it).call)
                    .any(|call| call == past.trace.step(id).call)
            })
        };
        let share = work.runs(lookup) as f64 / steps.len().max(1) as f64;
        return !is_mark
            && hits.filter(|it| !has_filled(it)).count() as f64 * share * 5.0
                <= work.runs(fill) as f64;
    }
    let order: FxHashMap<String, usize> =
        fills.iter().enumerate().filter_map(|(index, &id)| Some((key_at(id)?, index))).collect();
    let is_recent = |id: StepId| {
        let age = key_at(id).and_then(|it| earlier(fills, id).len().checked_sub(*order.get(&it)?));
        let is_cut_off = earlier(fills, id)
            .iter()
            .nth_back(RECENT)
            .is_some_and(|&it| !past.trace.gaps_between(Some(it), id).is_empty());
        age.map_or(is_cut_off, |age| age <= RECENT)
    };
    let is_meanwhile = steps.first() < fills.last();
    steps.len() >= RECENT && is_meanwhile && hits.into_iter().all(is_recent)
}
