//! `values`: every value of an expression on a line.

use std::ops::RangeInclusive;

use girb_trace::{Home, Program, Run, SiteId, StepId};

use super::Refusal;
use super::answer::{Answer, Row};
use super::lines::{Line, sites_in};
use super::selection::{At, Selection};
use crate::timeline::{Held, Timeline};

/// An expression on a line, or a variable that the line could have read.
pub struct Subject<'a> {
    pub line: Line,
    pub sites: Vec<SiteId>,
    /// It is not written on the line, and is looked up whenever the sites ran.
    pub variable: Option<&'a str>,
}

impl<'a> Subject<'a> {
    pub fn of(
        selection: &Selection,
        place: &str,
        expression: Option<&'a str>,
    ) -> Result<Subject<'a>, Refusal> {
        let (program, line) = (selection.program, Line::named(selection.program, place)?);
        let Some(expression) = expression.filter(|it| !it.is_empty()) else {
            return Ok(Subject { sites: line.outermost(program), line, variable: None });
        };
        let sites = line.written_as(program, expression);
        if !sites.is_empty() {
            return Ok(Subject { line, sites, variable: None });
        }
        // The line's first step is made even if the rest of it raises.
        let first = line.outermost(program).first().map(|&site| first_to_run(program, site));
        let is_variable = |site: &SiteId| {
            let sees = |&write: &SiteId| match program[write].written() {
                Some((_, Home::Local(_))) => {
                    program.method_of(write) == program.method_of(*site)
                        && program.is_within(*site, program[write].scope)
                }
                written => written.is_some_and(|(_, home)| home != Home::Constant),
            };
            program.writes_of(expression).iter().any(sees)
        };
        let first = first.filter(is_variable).ok_or_else(|| line.lacks(program, expression))?;
        Ok(Subject { line, sites: vec![first], variable: Some(expression) })
    }

    pub fn steps<'b>(&self, selection: &'b Selection<'b>) -> Vec<At<'b>> {
        selection.steps(|timeline| merged(timeline, &self.sites))
    }

    pub fn unseen_runs(&self, selection: &Selection) -> u64 {
        self.sites.iter().map(|&site| selection.unseen_runs(site)).sum()
    }

    /// `name` is the expression as it was asked for.
    pub fn title(&self, program: &Program, name: Option<&str>) -> String {
        match (name, &self.sites[..]) {
            (Some(name), _) => format!("`{name}` at {}", self.line.place),
            (None, [only]) => format!("`{}` at {}", program.expression(*only), self.line.place),
            (None, _) => self.line.place.clone(),
        }
    }
}

pub fn answer<'a>(
    selection: &'a Selection<'a>,
    place: &str,
    expression: Option<&str>,
) -> Result<Answer, Refusal> {
    let (program, subject) = (selection.program, Subject::of(selection, place, expression)?);
    let (title, steps) = (subject.title(program, expression), subject.steps(selection));
    let row = |&at @ At { timeline, step }: &At| Row::Value {
        when: at.when(),
        expression: expression.map_or_else(|| expression_at(&subject.sites, at), str::to_owned),
        value: match subject.variable.map(|name| timeline.variable(name, step)) {
            Some(held) => {
                held.map_or_else(|| "(no assignment was recorded before)".to_owned(), Held::show)
            }
            None => timeline.show(step),
        },
    };
    let mut answer =
        selection.counted_answer([&title, "value"], subject.unseen_runs(selection), &steps, row);
    let raised = selection.steps(|timeline| {
        let frames = timeline
            .trace
            .raises()
            .iter()
            .flat_map(|it| timeline.trace.stack_at(it.after).take(64));
        let is_in = |site: SiteId| subject.sites.iter().any(|&own| program.is_within(site, own));
        let is_cut_short =
            |&step: &StepId| timeline.next(step).is_none_or(|next| !is_in(timeline.site(next)));
        let is_under_way =
            |&step: &StepId| timeline.trace.under_way(program, step).is_some_and(is_in);
        frames.filter(is_under_way).filter(is_cut_short).collect()
    });
    match raised.last() {
        Some(last) => answer
            .notes
            .push(format!("it raised, and so gave no value, at {}", last.when().describe())),
        None if answer.total == 0 => {
            answer.notes.push(format!("it never ran; `skipped {}` says why", subject.line.place))
        }
        None => {}
    }
    Ok(answer)
}

/// For each line of a file, what it last computed in a test, and how often it ran there.
pub fn last_on_lines(
    run: &Run,
    test: Option<&str>,
    file: &str,
    lines: RangeInclusive<u32>,
) -> Vec<Vec<(String, String, usize)>> {
    let Ok(selection) = Selection::new(run, test, 0, 0) else { return Vec::new() };
    let (program, sites) = (run.program(), sites_in(run.program(), file));
    let last = |site: SiteId| {
        let mut steps = selection.steps(|timeline| timeline.evaluations(site));
        steps.retain(|at| {
            test.is_none() || at.timeline.test_at(at.step).map(|it| &*it.name) == test
        });
        let At { timeline, step } = *steps.last().filter(|_| !program.is_constant(site))?;
        let name =
            program[site].written().map_or_else(|| program.expression(site), |it| it.0.to_owned());
        Some((name, timeline.show(step), steps.len()))
    };
    let on_line = |number| Line::among(program, file, &sites, number).outermost(program);
    lines.map(|number| on_line(number).into_iter().filter_map(last).collect()).collect()
}

fn merged(timeline: &Timeline, sites: &[SiteId]) -> Vec<StepId> {
    let mut steps: Vec<StepId> = sites.iter().flat_map(|&it| timeline.evaluations(it)).collect();
    steps.sort_unstable();
    steps
}

fn expression_at(sites: &[SiteId], At { timeline, step }: At) -> String {
    let own = sites.iter().rfind(|&&site| timeline.program.is_within(timeline.site(step), site));
    timeline.program.expression(*own.unwrap_or(&timeline.site(step)))
}

fn first_to_run(program: &Program, site: SiteId) -> SiteId {
    let first_child = |&id: &SiteId| {
        program.children(id).next().filter(|&it| program[it].scope == program[id].scope)
    };
    std::iter::successors(Some(site), first_child).last().unwrap_or(site)
}
