//! `skipped`: what turned the run away from a line.

use std::cmp::Reverse;

use girb_trace::{Ending, Jump, Kind, Program, Role, SiteId, StepId, Style};
use rustc_hash::FxHashMap;

use super::Refusal;
use super::answer::{Answer, LineRow, Row, counted};
use super::lines::{Line, decides};
use super::selection::{At, Selection};
use crate::edges::conditions;
use crate::timeline::Timeline;

/// How far a method that was never called is followed to its callers, and to how many of them.
const CALLER_DEPTH: usize = 3;
const CALLERS: usize = 5;

/// One way in which the run turned away.
struct Turn<'a> {
    /// The last time.
    at: At<'a>,
    raise: Option<usize>,
    times: usize,
}

struct Search<'a> {
    selection: &'a Selection<'a>,
    program: &'a Program,
    turns: Vec<Turn<'a>>,
    notes: Vec<String>,
}

pub fn answer<'a>(selection: &'a Selection<'a>, place: &str) -> Result<Answer, Refusal> {
    let (program, line) = (selection.program, Line::named(selection.program, place)?);
    let mut search = Search { selection, program, turns: Vec::new(), notes: Vec::new() };
    let roots = line.roots(program);
    let targets: Vec<SiteId> =
        roots.iter().map(|&root| guarded_part(program, &line, root)).collect();
    // Each version of the file has its own.
    let firsts =
        targets.chunk_by(|left, right| program[*left].file == program[*right].file).map(|it| it[0]);
    if let runs @ 1.. = firsts.clone().map(|site| search.runs_of(site)).sum() {
        let about = format!("{} ran {}", line.place, counted(runs, "time"));
        let mut answer = selection.answer(about, &[], |turn: &Turn| row(turn));
        answer.notes.push("the line did run; to ask about one test, name it".to_owned());
        return Ok(answer);
    }
    firsts.for_each(|site| search.around(site, CALLER_DEPTH));
    let about = format!(
        "{} did not run{}",
        line.place,
        if search.turns.is_empty() { "" } else { ", because of" }
    );
    search.notes.dedup();
    Ok(Answer { notes: search.notes, ..selection.answer(about, &search.turns, row) })
}

/// Of `a if b`, it is `a` that can be skipped.
fn guarded_part(program: &Program, line: &Line, root: SiteId) -> SiteId {
    let mut here = program.children(root).filter(|it| line.sites.contains(it));
    match program[root].kind {
        Kind::Branch | Kind::Loop
            if !program.file_of(root).text(&program[root].span).contains(" ? ") =>
        {
            here.find(|&it| !decides(program, it)).unwrap_or(root)
        }
        Kind::Group => here.next().map_or(root, |first| guarded_part(program, line, first)),
        Kind::Scope(_) if program[root].parent == root => {
            here.next().map_or(root, |first| guarded_part(program, line, first))
        }
        _ => root,
    }
}

fn row(&Turn { at: At { timeline, step }, raise, times }: &Turn) -> Row {
    let (program, trace) = (timeline.program, timeline.trace);
    let row = match raise {
        Some(index) => {
            let site = trace.under_way(program, step).unwrap_or(timeline.site(step));
            LineRow::at(program, site, format!("raised {}", timeline.raised(index)))
        }
        None => LineRow::at(program, timeline.site(step), timeline.show(step)),
    };
    let site = timeline.site(step);
    let operands =
        trace.operands(program, site, trace.previous(step)).into_iter().map(|(_, it)| it);
    let with =
        operands.filter(|&it| raise.is_none() && !program.is_constant(timeline.site(it))).take(3);
    let with = with.map(|it| {
        format!("{} is {}", program.expression(timeline.site(it)), trace.value(it).show())
    });
    Row::Line(LineRow { times: (times > 1).then_some(times), with: with.collect(), ..row })
}

impl<'a> Search<'a> {
    /// How often a site began, which its first part shows even if the rest raised.
    fn runs_of(&self, site: SiteId) -> u64 {
        let program = self.program;
        let parts = (site..program[site].end).filter(|&id| program[id].arm == program[site].arm);
        let seen = parts.map(|id| self.selection.steps(|it| it.trace.steps_of(id).to_vec()).len());
        let raised = self.selection.steps(|timeline| {
            let frames = timeline
                .trace
                .raises()
                .iter()
                .flat_map(|it| timeline.trace.stack_at(it.after).take(64));
            frames.filter(|&step| program.is_within(timeline.site(step), site)).collect()
        });
        seen.max().unwrap_or(0).max(raised.len().min(1)) as u64 + self.selection.unseen_runs(site)
    }

    /// Goes outwards from a site that never ran, as far as the nearest method or block that did.
    fn around(&mut self, site: SiteId, depth: usize) {
        let (program, scope) = (self.program, self.program[site].scope);
        if self.runs_of(scope) == 0 {
            return self.never_entered(scope, depth);
        }
        if let unseen @ 1.. = self.selection.unseen_runs(scope) {
            let title = &program.scope_of(scope).title;
            self.notes.push(format!(
                "{} in {title} that did not reach it were only counted",
                counted(unseen, "run")
            ));
        }
        for child in program.lineage(site) {
            let parent = program[child].parent;
            if matches!(program[child].kind, Kind::Rescue) {
                self.notes.push(format!(
                    "nothing was raised that the `rescue` at {} takes",
                    program.place(child)
                ));
                return;
            }
            let chooses = matches!(
                program[parent].kind,
                Kind::Branch | Kind::PatternBranch | Kind::Logic | Kind::Loop
            );
            let earlier: Vec<SiteId> =
                program.children(parent).take_while(|&it| it < child).collect();
            let subject = earlier.first().filter(|&&it| program[it].role == Role::Subject);
            for &sibling in earlier.iter().rev() {
                if !chooses {
                    self.exits_in(sibling);
                } else if decides(program, sibling) && subject.is_none_or(|&it| it == sibling) {
                    self.add(|timeline| refusals(timeline, sibling, child));
                }
            }
        }
        self.raises_before(site);
        if self.turns.is_empty() {
            self.note_last_place(scope);
        }
    }

    /// For a call that hung, or was left by `throw`.
    fn note_last_place(&mut self, scope: SiteId) {
        let entries = self.selection.steps(|timeline| timeline.trace.steps_of(scope).to_vec());
        // The process that failed has the lowest numbers.
        let latest = entries.iter().min_by_key(|at| (at.timeline.number(0), Reverse(at.step)));
        let Some(&At { timeline, step }) = latest else { return };
        let last = timeline.trace.call(timeline.trace.step(step).call).last.unwrap_or(step);
        let (title, place) =
            (&self.program.scope_of(scope).title, self.program.place(timeline.site(last)));
        self.notes.push(format!(
            "the last step that was kept of {title} is at {place} [trace {}]",
            timeline.number(last)
        ));
    }

    fn never_entered(&mut self, scope: SiteId, depth: usize) {
        let (program, own) = (self.program, self.program.scope_of(scope));
        let parent = program[scope].parent;
        match own.style {
            Style::Method => {
                self.notes.push(format!("{} was never called", own.title));
                let sends = |&id: &SiteId| {
                    !program[id].is_test
                        && program[id].message().is_some_and(|it| it.name == own.name)
                };
                for caller in program.ids().filter(sends).take(if depth > 0 { CALLERS } else { 0 })
                {
                    if self.runs_of(caller) == 0 && program.method_of(caller) != scope {
                        self.around(caller, depth - 1);
                    }
                }
            }
            _ if parent == scope => self.notes.push("its file did not run here".to_owned()),
            Style::Block if self.runs_of(parent) > 0 => {
                self.notes.push(format!("the block at {} was never called", program.place(scope)));
                let receiver =
                    program.children(parent).find(|&it| program[it].role == Role::Receiver);
                receiver
                    .into_iter()
                    .for_each(|receiver| self.add(|timeline| timeline.evaluations(receiver)));
            }
            _ => self.around(parent, depth),
        }
    }

    /// The `return`, `next` and `break` in an earlier statement that were taken, by their conditions.
    fn exits_in(&mut self, statement: SiteId) {
        let program = self.program;
        let leaves = |&id: &SiteId| match program[id].kind {
            Kind::Jump(Jump::Return) => {
                program.method_of(id) == program.method_of(program[statement].parent)
            }
            Kind::Jump(_) => {
                let mut around = program.lineage(id).take_while(|&it| it >= statement);
                program[id].scope == program[program[statement].parent].scope
                    && !around.any(|it| matches!(program[it].kind, Kind::Loop))
            }
            _ => false,
        };
        for exit in (statement..program[statement].end).rev().filter(leaves) {
            self.add(|timeline| {
                let taken = timeline.evaluations(exit).into_iter();
                taken.map(|step| condition_of(timeline, step, exit).unwrap_or(step)).collect()
            });
        }
    }

    /// The exceptions that ended a call, or were rescued further down, before it came to a site.
    fn raises_before(&mut self, site: SiteId) {
        let (program, scope) = (self.program, self.program[site].scope);
        for timeline in &self.selection.timelines {
            let trace = timeline.trace;
            for (index, raise) in trace.raises().iter().enumerate() {
                let is_before = |&step: &StepId| {
                    let (own, call) = (timeline.site(step), trace.step(step).call);
                    let is_rescued_later = raise
                        .handler
                        .is_some_and(|it| trace.step(it).call == call && timeline.site(it) > site);
                    program[own].scope == scope
                        && own < site
                        && (is_rescued_later
                            || trace.ending_of(program, call) == Ending::Raised(index))
                };
                let Some(step) = trace.stack_at(raise.after).take(64).find(is_before) else {
                    continue;
                };
                let own = |step| {
                    move |it: &Timeline| {
                        if std::ptr::eq(it.trace, trace) { vec![step] } else { Vec::new() }
                    }
                };
                let operation = trace.under_way(program, step).unwrap_or(timeline.site(step));
                // A condition that the site stands under too did not turn away from it.
                let guard = condition_of(timeline, step, operation).filter(|&it| {
                    conditions::around(program, site)
                        .iter()
                        .all(|&shared| !program.is_within(timeline.site(it), shared))
                });
                guard.into_iter().for_each(|guard| self.add(own(guard)));
                self.merge(self.selection.steps(own(step)), Some(index));
            }
        }
    }

    fn add(&mut self, find: impl Fn(&'a Timeline<'a>) -> Vec<StepId>) {
        self.merge(self.selection.steps(find), None);
    }

    /// A condition has one row, and the subject of a `case` one for each value.
    fn merge(&mut self, steps: Vec<At<'a>>, raise: Option<usize>) {
        let key = |At { timeline, step }: At, raise: Option<usize>| {
            let is_subject = timeline.program[timeline.site(step)].role == Role::Subject;
            let value = Some(timeline.trace.value(step)).filter(|it| is_subject && !it.is_unique());
            (timeline.site(step), raise.is_some(), value.map(|it| it.identity()))
        };
        let mut known: FxHashMap<_, usize> =
            self.turns.iter().zip(0..).map(|(it, index)| (key(it.at, it.raise), index)).collect();
        for at in steps {
            let index = *known.entry(key(at, raise)).or_insert(self.turns.len());
            match self.turns.get_mut(index) {
                Some(turn) => *turn = Turn { at, raise, times: turn.times + 1 },
                None => self.turns.push(Turn { at, raise, times: 1 }),
            }
        }
    }
}

/// The values of a condition after which the run did not go on towards a branch.
fn refusals(timeline: &Timeline, decider: SiteId, branch: SiteId) -> Vec<StepId> {
    let (program, trace, parent) =
        (timeline.program, timeline.trace, timeline.program[decider].parent);
    let part_of = |step: StepId| {
        program.lineage(timeline.site(step)).find(|&it| program[it].parent == parent)
    };
    let is_choosing = |step: &StepId| {
        part_of(*step).is_some_and(|it| {
            (decider + 1..branch).contains(&it)
                && (decides(program, it) || matches!(program[it].kind, Kind::Target { .. }))
        })
    };
    let goes_on = |&step: &StepId| match timeline.next(step) {
        // What followed was dropped.
        None => trace.call(trace.step(step).call).last != Some(step),
        Some(next) if program[decider].role == Role::Subject => {
            let mut later = std::iter::successors(Some(next), |&it| timeline.next(it));
            later.find(|it| !is_choosing(it)).and_then(part_of) == Some(branch)
        }
        Some(next) => is_choosing(&next) || part_of(next) == Some(branch),
    };
    timeline.evaluations(decider).into_iter().filter(|step| !goes_on(step)).collect()
}

/// The step of the innermost condition around a site, as of one of the site's steps.
fn condition_of(timeline: &Timeline, step: StepId, site: SiteId) -> Option<StepId> {
    let condition = *conditions::around(timeline.program, site).first()?;
    let mut earlier = timeline.trace.back_from(Some(step)).take(10_000);
    earlier.find(|&it| timeline.program.is_within(timeline.site(it), condition))
}
