//! The loops, repeated blocks, `retry`s and recursions that were running at a step, and their turns.

use std::ops::Range;

use girb_trace::{Identity, Jump, Kind, Program, SiteId, StepId, Style};
use rustc_hash::FxHashMap;

use super::past::{Past, earlier};
use super::threads::thread_of;

const DEPTH: usize = 200;
const NESTED: usize = 12;
const DEEP_RECURSION: usize = 30;
/// The start of a loop's turn is one of its first sites.
const FIRST_SITES: usize = 8;
const EXAMINED_TURNS: usize = 40;
const EXAMINED_STEPS: StepId = 30_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// `while`, `until` or `for`.
    Keyword,
    Block,
    Retry,
    /// A method that calls itself.
    Recursion,
}

/// One run of a loop, which has not ended.
pub struct Repetition {
    pub form: Form,
    /// The loop, the message that has the block, the `retry`, or the message that leads to the next call.
    pub site: SiteId,
    /// What is repeated.
    pub body: SiteId,
    /// A step at the start of each turn that was kept.
    pub turns: Vec<StepId>,
    /// Some of its steps were dropped.
    pub is_cut: bool,
    /// The most turns that an earlier run of it took.
    pub usual_turns: usize,
    thread: Option<Identity>,
}

/// What one thread did in the last whole turns of a repetition.
pub struct Turns {
    pub steps: Range<StepId>,
    /// Where the last two of them begin.
    pub latest: StepId,
    pub count: usize,
    by_site: FxHashMap<SiteId, Vec<StepId>>,
}

/// Innermost first. `after` is the last step of the call that was running, and `end` the first that came too late.
pub fn around(past: &Past, after: StepId, end: StepId) -> Vec<Repetition> {
    let (program, trace) = (past.program, past.trace);
    let is_block =
        |id: SiteId| matches!(&program[id].kind, Kind::Scope(it) if it.style == Style::Block);
    // Between two turns, no call of the block is running.
    let between = trace
        .under_way(program, after)
        .and_then(|it| program.children(it).find(|&it| is_block(it)));
    let mut bodies: Vec<(SiteId, StepId)> =
        between.map(|block| (block, after)).into_iter().collect();
    for step in trace.stack_at(Some(after)).take(DEPTH) {
        let site = trace.step(step).site;
        let loops = program.lineage(site).filter(|&id| {
            matches!(program[id].kind, Kind::Loop) || retry_in(program, id).is_some()
        });
        for body in loops.chain(Some(program[site].scope).filter(|&id| is_block(id))) {
            if bodies.iter().all(|(known, _)| *known != body) {
                bodies.push((body, step));
            }
        }
    }
    let loops = bodies
        .into_iter()
        .take(NESTED)
        .filter_map(|(body, step)| Repetition::of(past, body, step, end));
    loops.chain(recursion(past, after)).collect()
}

/// Of the method that is on the stack most often.
fn recursion(past: &Past, after: StepId) -> Option<Repetition> {
    let (program, trace) = (past.program, past.trace);
    let mut frames = FxHashMap::<SiteId, Vec<StepId>>::default();
    for step in trace
        .stack_at(Some(after))
        .filter(|&it| program.scope_of(trace.step(it).site).style == Style::Method)
    {
        frames.entry(program[trace.step(step).site].scope).or_default().push(step);
    }
    let (body, steps) = frames.into_iter().max_by_key(|(scope, steps)| (steps.len(), *scope))?;
    let site = trace.under_way(program, *steps.get(1)?)?;
    let turns =
        steps.iter().rev().filter_map(|&it| trace.call(trace.step(it).call).entry).collect();
    let thread = thread_of(past, after);
    // Those of a tree or a parser are seldom deep.
    Some(Repetition {
        form: Form::Recursion,
        site,
        body,
        turns,
        is_cut: false,
        usual_turns: DEEP_RECURSION / 2,
        thread,
    })
}

/// The `retry` that repeats a `begin` or a method's body.
fn retry_in(program: &Program, group: SiteId) -> Option<SiteId> {
    let is_rescue = |&id: &SiteId| matches!(program[id].kind, Kind::Rescue);
    let is_retry = |&id: &SiteId| matches!(program[id].kind, Kind::Jump(Jump::Retry));
    matches!(program[group].kind, Kind::Group).then_some(())?;
    program.children(group).filter(is_rescue).find_map(|clause| {
        let is_own = |&id: &SiteId| program.lineage(id).find(is_rescue) == Some(clause);
        (clause..program[clause].end).filter(is_retry).find(is_own)
    })
}

impl Repetition {
    fn of(past: &Past, body: SiteId, step: StepId, end: StepId) -> Option<Repetition> {
        let (program, trace, thread) = (past.program, past.trace, thread_of(past, step));
        let runs = |&id: &SiteId| earlier(trace.steps_of(id), end).len();
        let own =
            (body + 1..program[body].end).filter(|&id| program[id].scope == program[body].scope);
        let (form, site, mark) = match program[body].kind {
            Kind::Scope(_) => (Form::Block, program[body].parent, body),
            Kind::Loop => {
                let is_direct = |&id: &SiteId| {
                    program.lineage(id).find(|&it| matches!(program[it].kind, Kind::Loop))
                        == Some(body)
                };
                let first = own.filter(is_direct).filter(|id| runs(id) > 0).take(FIRST_SITES);
                let most = first.clone().map(|id| runs(&id)).max()?;
                // The last turn is not whole.
                (
                    Form::Keyword,
                    body,
                    first.into_iter().find(|id| runs(id) + 1 + most / 10 >= most)?,
                )
            }
            _ => {
                let rescued =
                    own.filter(|&id| matches!(program[id].kind, Kind::Rescued)).max_by_key(runs)?;
                let mut retries = (rescued..program[body].end)
                    .filter(|&id| matches!(program[id].kind, Kind::Jump(Jump::Retry)));
                (Form::Retry, retries.next()?, rescued)
            }
        };
        let marks = earlier(trace.steps_of(mark), end).iter().copied();
        let marks: Vec<StepId> = marks.filter(|&it| thread_of(past, it) == thread).collect();
        let continues = |&left: &StepId, &right: &StepId| {
            let [first, second] = [left, right].map(|it| trace.step(it).call);
            if form == Form::Block {
                let [first, second] = [first, second].map(|it| trace.call(it));
                let callers = first.called_after.zip(second.called_after);
                return first.outer == second.outer
                    && callers.is_none_or(|(own, other)| own == other);
            }
            let mut between = trace.back_from(Some(right)).take_while(|&it| it > left);
            // A `retry` of a method's body logs its parameters again.
            let is_inside = |site| {
                program.is_within(site, body)
                    || matches!(program[site].kind, Kind::Parameter { .. })
            };
            first == second && between.all(|it| is_inside(trace.step(it).site))
        };
        let mut all = marks.chunk_by(continues);
        let turns = all.next_back()?.to_vec();
        let (last, call) = (trace.step(*turns.last()?).call, trace.step(step).call);
        let is_running = last == call
            || (form == Form::Block && trace.call(last).outer == Some(call) && turns[0] > step);
        let is_cut = !trace.gaps_between(Some(turns[0]), end).is_empty();
        let usual_turns = all.map(<[_]>::len).max().unwrap_or(0);
        is_running.then_some(Repetition { form, site, body, turns, is_cut, usual_turns, thread })
    }

    /// The first half is left out, since a loop may make progress before it gets stuck.
    pub fn last_turns(&self, past: &Past) -> Option<Turns> {
        let last = *self.turns.last()?;
        let is_near = |&&mark: &&StepId| past.trace.gaps_between(Some(mark), last).is_empty();
        let wanted = (self.turns.len() / 2).clamp(2, EXAMINED_TURNS);
        let before = self.turns.iter().rev().skip(1).take(wanted).take_while(is_near).enumerate();
        let starts: Vec<StepId> = before
            .take_while(|&(index, &it)| index < 2 || last - it < EXAMINED_STEPS)
            .map(|(_, &it)| it)
            .collect();
        let steps = *starts.last()?..last;
        let mut by_site = FxHashMap::<SiteId, Vec<StepId>>::default();
        for id in steps.clone().filter(|&it| thread_of(past, it) == self.thread) {
            let step = past.trace.step(id);
            by_site.entry(step.site).or_default().extend((!step.is_start).then_some(id));
        }
        Some(Turns { latest: starts[1.min(starts.len() - 1)], count: starts.len(), steps, by_site })
    }
}

impl Turns {
    /// The steps at which a site gave a value.
    pub fn of(&self, site: SiteId) -> &[StepId] {
        self.by_site.get(&site).map_or(&[], Vec::as_slice)
    }

    /// A message that raises gives no value.
    pub fn has_begun(&self, site: SiteId) -> bool {
        self.by_site.contains_key(&site)
    }

    /// The latest step of a site or of a part of it.
    pub fn last_in(&self, program: &Program, site: SiteId) -> Option<StepId> {
        (site..program[site].end).filter_map(|part| self.of(part).last().copied()).max()
    }

    /// Those that ran, in the order of the source.
    pub fn sites(&self) -> Vec<SiteId> {
        let mut sites: Vec<SiteId> = self.by_site.keys().copied().collect();
        sites.sort_unstable();
        sites
    }
}
