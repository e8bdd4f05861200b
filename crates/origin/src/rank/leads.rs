//! The methods that ran before a failure, each with what its steps show against it.

use std::ops::Range;

use girb_trace::{Kind, SiteId, StepId, Style, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::influences::Influence;
use super::signals::{Evidence, Signal};
use super::words::Vocabulary;
use crate::edges::checks;
use crate::edges::past::{Past, Sighting, earlier};
use crate::rules::raise_site::RaiseSite;
use crate::wording::statement;

/// Past so many expressions, size says no more. A generated parser would otherwise come first.
const LARGE_METHOD: f32 = 32.0;
const STACK_DEPTH: usize = 200;
/// How many earlier values of a parameter a new one is compared with.
const EARLIER_CALLS: usize = 200;

pub struct Lead {
    pub method: SiteId,
    pub evidence: Evidence,
    /// The step that shows best what it did. It means nothing once more steps have come.
    pub step: StepId,
    /// Where the wrong part first appears, and the words for that.
    pub wrong_part: Option<(SiteId, String)>,
    /// Says which argument was of a new kind.
    pub new_kind: Option<String>,
}

/// What is known of a failure, apart from its steps.
pub struct Case<'c, 'a> {
    pub test: Option<&'c str>,
    pub error: &'c str,
    pub raise: RaiseSite,
    /// From the start of its test.
    pub steps: Range<StepId>,
    pub wrong_part: Option<Sighting<'a>>,
    pub influences: &'c [Influence],
}

/// Code that uses what is suspected: the test, or a script that calls a recorded library.
fn is_client(past: &Past, case: &Case, site: SiteId) -> bool {
    if case.test.is_some() { past.program[site].is_test } else { !past.program.is_library(site) }
}

pub fn gather(past: &Past, case: &Case) -> Vec<Lead> {
    let (program, trace) = (past.program, past.trace);
    let latest = checks::after_last(past, case.steps.clone());
    let (mut leads, new_kinds) = ran(past, case, latest.clone());
    for influence in case.influences.iter().rev().filter(|it| !it.is_copy) {
        if let Some(lead) = leads.get_mut(&program.method_of(influence.site)) {
            lead.evidence.raise(Signal::Slice, influence.weight);
            lead.step =
                Some(influence.step).filter(|it| case.steps.contains(it)).unwrap_or(lead.step);
        }
    }
    let stack: Vec<StepId> = trace.stack_at(Some(case.raise.after)).take(STACK_DEPTH).collect();
    for (depth, &step) in stack.iter().enumerate().rev() {
        if let Some(lead) = leads.get_mut(&program.method_of(trace.step(step).site)) {
            (lead.evidence[Signal::OnStack], lead.step) = (1.0, step);
            lead.evidence[Signal::Messenger] =
                f32::from(depth == 0 && case.raise.is_explicit(past));
        }
    }
    if let Some(part) = case.wrong_part
        && let Some(lead) = leads.get_mut(&program.method_of(part.moment.site))
    {
        (lead.evidence[Signal::WrongPart], lead.step) = (1.0, part.moment.time);
        lead.wrong_part = Some((part.moment.site, statement(past, part)));
    }
    let mut leads: Vec<Lead> = leads.into_values().collect();
    for lead in &mut leads {
        let step = new_kinds.get(&lead.method);
        lead.new_kind = step.and_then(|&step| words_for_new_kind(past, step, lead.step));
        lead.evidence[Signal::NewKind] = f32::from(step.is_some());
    }
    leads.sort_by_key(|lead| lead.method);
    let mut methods: Vec<_> =
        leads.iter_mut().map(|lead| (lead.method, &mut lead.evidence)).collect();
    vocabulary(past, case, &stack, latest).weigh(program, &mut methods);
    leads
}

/// By method: its lead, and the step at which a parameter got a value of a new kind.
fn ran(
    past: &Past,
    case: &Case,
    latest: Range<StepId>,
) -> (FxHashMap<SiteId, Lead>, FxHashMap<SiteId, StepId>) {
    let (program, trace) = (past.program, past.trace);
    let mut last_runs: FxHashMap<SiteId, StepId> = FxHashMap::default();
    last_runs.extend(case.steps.clone().map(|id| (trace.step(id).site, id)));
    let mut last_runs: Vec<_> = last_runs.into_iter().collect();
    last_runs.sort_unstable_by_key(|&(_, step)| step);
    let mut leads: FxHashMap<SiteId, Lead> = FxHashMap::default();
    let mut new_kinds = FxHashMap::default();
    for (site, step) in last_runs {
        let method = program.method_of(site);
        if is_client(past, case, site) || program.scope_of(method).style != Style::Method {
            continue;
        }
        let blank = || Lead {
            method,
            evidence: Evidence::default(),
            step,
            wrong_part: None,
            new_kind: None,
        };
        let lead = leads.entry(method).or_insert_with(blank);
        lead.step = step;
        lead.evidence[Signal::Size] += 1.0;
        if !new_kinds.contains_key(&method) {
            new_kinds.extend(new_kind(past, site, latest.clone()).map(|step| (method, step)));
        }
    }
    leads.values_mut().for_each(|lead| {
        lead.evidence[Signal::Size] = lead.evidence[Signal::Size].min(LARGE_METHOD).ln_1p()
    });
    (leads, new_kinds)
}

fn new_kind(past: &Past, parameter: SiteId, latest: Range<StepId>) -> Option<StepId> {
    let Kind::Parameter { .. } = past.program[parameter].kind else { return None };
    let steps = earlier(past.trace.steps_of(parameter), latest.end);
    let (before, since) = steps.split_at(earlier(steps, latest.start).len());
    let kinds = before.iter().rev().take(EARLIER_CALLS).map(|&id| kind_of(past.trace.value(id)));
    let known: FxHashSet<_> = kinds.collect();
    let is_new = |&id: &StepId| !known.contains(&kind_of(past.trace.value(id)));
    since.iter().copied().filter(|_| !known.is_empty()).find(is_new)
}

/// The report shows the call that took the step `shown`.
fn words_for_new_kind(past: &Past, step: StepId, shown: StepId) -> Option<String> {
    let new = Some(past.sighting(step))
        .filter(|it| past.program.scope_of(it.moment.site).style == Style::Method)?;
    let (name, value) = (past.site(new).written()?.0, new.value.show());
    let is_shown = past.method_call(step) == past.method_call(shown);
    let call = if is_shown { "" } else { "in another call " };
    Some(format!("{call}`{name}` was {value}, unlike in the earlier calls seen"))
}

/// Code tends to treat apart true and false, the empty and the full, and the signs of a number.
fn kind_of(value: Value<'_>) -> (&str, i64) {
    let is_empty = value.is_zero() || (value.is_transparent() && value.guessed().size() == Some(0));
    let sign = if is_empty { 0 } else { value.integer().map_or(1, i64::signum) };
    (if value.is_boolean() { value.class() } else { value.kind() }, sign)
}

fn vocabulary(past: &Past, case: &Case, stack: &[StepId], latest: Range<StepId>) -> Vocabulary {
    let (program, trace) = (past.program, past.trace);
    let outermost =
        stack.iter().map(|&step| trace.step(step).site).rfind(|&site| is_client(past, case, site));
    let body = outermost.map(|site| program[site].scope);
    let is_in_body =
        |&site: &SiteId| body.is_some_and(|body| site != body && program.is_within(site, body));
    let sites: FxHashSet<SiteId> =
        latest.map(|id| trace.step(id).site).filter(is_in_body).collect();
    let expressions = sites.iter().filter(|&&site| !matches!(program[site].kind, Kind::Scope(_)));
    let code: Vec<_> =
        expressions.map(|&site| program.file_of(site).text(&program[site].span)).collect();
    let path = outermost.map_or("", |site| &program.file_of(site).source.shown_path);
    Vocabulary::new(path, case.test.unwrap_or_default(), &code.join(" "), case.error)
}
