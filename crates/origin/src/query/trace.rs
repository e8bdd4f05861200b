//! `trace`: one call, line by line.

use girb_trace::{CallId, Ending, Home, Kind, Passing, Role, Shape, SiteId, StepId, Style};

use super::Refusal;
use super::answer::{Answer, LineRow, Row, has_failed};
use super::calls::Calls;
use super::selection::{At, Selection};
use crate::timeline::Timeline;

/// How many parts of an expression are shown beside it.
const PARTS: usize = 3;

/// The step's own value, or the exception that came after it.
#[derive(Clone, Copy)]
struct Entry {
    step: StepId,
    raise: Option<usize>,
}

pub fn answer<'a>(selection: &'a Selection<'a>, given: &str) -> Result<Answer, Refusal> {
    let (at, mut notes) = match given.parse() {
        Ok(number) => (selection.numbered(number)?, Vec::new()),
        Err(_) => last_call(selection, given)?,
    };
    let (timeline, program, trace) = (at.timeline, selection.program, at.timeline.trace);
    let (call, scope) = (trace.step(at.step).call, program[timeline.site(at.step)].scope);
    let steps = steps_in(timeline, call, scope);
    let mut entries: Vec<Entry> = steps
        .iter()
        .filter(|&&step| is_shown(timeline, step))
        .map(|&step| Entry { step, raise: None })
        .collect();
    entries.extend(raises_in(timeline, &steps));
    entries.sort_by_key(|entry| (entry.step, entry.raise));

    let own = program.scope_of(scope);
    let kind = if own.style == Style::Block { "a block in " } else { "" };
    let ending = match timeline.outcome(call) {
        Ok(value) => format!("=> {value}"),
        Err(error) => format!("raised {error}"),
    };
    let (first, last) = (steps[0], steps[steps.len() - 1]);
    let about = format!(
        "{kind}{}, {}, {ending}",
        own.title,
        At { timeline, step: first }.when().describe()
    );
    if trace.call(call).entry.is_none() || !trace.gaps_between(Some(first), last).is_empty() {
        notes.push("some steps of this call were dropped to bound memory".to_owned());
    }
    if let Some(caller) = trace.call(call).called_after {
        let site = trace.under_way(program, caller).unwrap_or(timeline.site(caller));
        let title = &program.scope_of(site).title;
        notes.push(format!(
            "called from {title} at {} [trace {}]",
            program.place(site),
            timeline.number(caller)
        ));
    }
    Ok(Answer {
        notes,
        ..selection.answer(about, &entries, |&entry| Row::Line(row(timeline, entry)))
    })
}

/// One in a test that failed, if there is any.
fn last_call<'a>(
    selection: &'a Selection<'a>,
    method: &str,
) -> Result<(At<'a>, Vec<String>), Refusal> {
    let Calls { title, entries, unseen } = Calls::of(selection, method)?;
    let failing = entries.iter().rfind(|at| at.timeline.test_at(at.step).is_some_and(has_failed));
    let at = failing.or(entries.last()).ok_or_else(|| match unseen {
        0 => format!("{title} was never called"),
        _ => format!("{title} was called only in steps that were not kept"),
    })?;
    let which =
        if failing.is_some() { "the last in a failed test" } else { "the last that was kept" };
    let count = entries.len() as u64 + unseen;
    let note = (count > 1).then(|| {
        format!("of its {count} calls this is {which}; `calls` gives the steps of the others")
    });
    Ok((*at, note.into_iter().collect()))
}

/// The steps of a call, and of the blocks that are written in it.
fn steps_in(timeline: &Timeline, call: CallId, scope: SiteId) -> Vec<StepId> {
    let (program, trace) = (timeline.program, timeline.trace);
    let is_own = |&step: &StepId| {
        program.is_within(timeline.site(step), scope)
            && trace.outwards(trace.step(step).call).any(|it| it == call)
    };
    (trace.call(call).entry.unwrap_or(0)..trace.end()).filter(is_own).collect()
}

/// Each exception that reached one of the steps, once.
fn raises_in(timeline: &Timeline, steps: &[StepId]) -> Vec<Entry> {
    let (program, trace) = (timeline.program, timeline.trace);
    let reached = trace.raises().iter().enumerate().filter(|(_, it)| it.at > steps[0]).filter_map(
        |(index, raise)| {
            let step = trace
                .stack_at(raise.after)
                .take(1000)
                .find(|it| steps.binary_search(it).is_ok())?;
            let call = trace.step(step).call;
            let is_handled_here = raise.handler.is_some_and(|it| trace.step(it).call == call);
            (is_handled_here || trace.ending_of(program, call) == Ending::Raised(index))
                .then_some(Entry { step, raise: Some(index) })
        },
    );
    reached.collect()
}

/// Statements, conditions, assignments, and the calls of recorded methods.
fn is_shown(timeline: &Timeline, step: StepId) -> bool {
    let (program, id) = (timeline.program, timeline.site(step));
    let site = &program[id];
    match &site.kind {
        _ if timeline.trace.step(step).is_start || program.is_generated(id) => false,
        Kind::Scope(_) | Kind::Branch | Kind::Loop | Kind::Rescued | Kind::Destructure => false,
        Kind::Parameter { passing, .. } => *passing != Passing::Block,
        Kind::Write { .. } | Kind::Target { .. } => true,
        _ if site.role == Role::Assigned => false,
        _ => {
            site.role == Role::Subject
                || program.consumer_of(id).is_none()
                || callee(timeline, step).is_some()
        }
    }
}

/// The first step of the recorded method that gave a step its value.
fn callee(timeline: &Timeline, step: StepId) -> Option<StepId> {
    let (program, trace) = (timeline.program, timeline.trace);
    let previous = trace.previous(step)?;
    match program[timeline.site(step)].kind {
        Kind::Call(_) => method_after(timeline, previous),
        _ if program[timeline.site(previous)].role == Role::Assigned => callee(timeline, previous),
        _ => None,
    }
}

fn method_after(timeline: &Timeline, step: StepId) -> Option<StepId> {
    let mut entries = timeline
        .trace
        .calls_after(step)
        .iter()
        .take(4)
        .filter_map(|&it| timeline.trace.call(it).entry);
    entries.find(|&entry| timeline.program.scope_of(timeline.site(entry)).style == Style::Method)
}

fn row(timeline: &Timeline, Entry { step, raise }: Entry) -> LineRow {
    let (program, trace) = (timeline.program, timeline.trace);
    let (site, value, last, call) = match raise {
        Some(index) => {
            let site = trace.under_way(program, step).unwrap_or(timeline.site(step));
            (
                site,
                format!("raised {}", timeline.raised(index)),
                Some(step),
                method_after(timeline, step),
            )
        }
        None => {
            (timeline.site(step), timeline.show(step), trace.previous(step), callee(timeline, step))
        }
    };
    let mut row = LineRow {
        with: parts(timeline, site, last),
        call: call.map(|it| timeline.number(it)),
        ..LineRow::at(program, site, value)
    };
    if let Some((jump, _)) = program.jump_taking(site).filter(|_| raise.is_none()) {
        row.expression = program.expression(jump);
    }
    row
}

/// What an expression read that no row shows: fields, constants, and the results of other calls.
fn parts(timeline: &Timeline, site: SiteId, last: Option<StepId>) -> Vec<String> {
    let (program, trace) = (timeline.program, timeline.trace);
    let is_telling = |&step: &StepId| {
        let own = &program[timeline.site(step)];
        let is_hidden = match &own.kind {
            Kind::Read(variable) => !matches!(variable.home, Home::Local(_)),
            Kind::Call(_) => own.span.len() <= 30 && !trace.step(step).is_start,
            _ => false,
        };
        let value = trace.value(step);
        is_hidden
            && own.role != Role::Assigned
            && !is_shown(timeline, step)
            && !matches!(value.shape(), Shape::Module | Shape::Object)
            && (!value.is_transparent() || value.size().is_some())
    };
    let inside = trace
        .back_from(last)
        .take(200)
        .take_while(|&it| timeline.site(it) != site && program.is_within(timeline.site(it), site));
    let mut parts: Vec<String> = Vec::new();
    for step in inside.filter(is_telling).collect::<Vec<_>>().into_iter().rev() {
        let part =
            format!("{} is {}", program.expression(timeline.site(step)), trace.value(step).show());
        parts.extend(Some(part).filter(|part| !parts.contains(part)));
    }
    parts.truncate(PARTS);
    parts
}
