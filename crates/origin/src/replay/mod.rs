//! Moves through the steps of one process, in both directions, as a debugger would.

mod variables;

use girb_trace::{CallId, Cause, Kind, Run, SiteId, StepId, Style};
use rustc_hash::FxHashSet;

pub use girb_trace::{Exception, File, Value};

pub use self::variables::{Variable, Watch};
use crate::edges::past::Past;
use crate::rules::raise_site::{RaiseSite, Thrown};
use crate::timeline::Timeline;

/// A runaway recursion has ten thousand.
const MAX_FRAMES: usize = 2000;

pub struct Replay<'a> {
    timeline: Timeline<'a>,
    position: Position,
    /// In order. One that timed out has no exception.
    failures: Vec<(Position, &'a [Exception])>,
}

/// Just before a step, or just after it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Position {
    step: StepId,
    is_after: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Move {
    In,
    Over,
    Out,
    /// Over, backwards.
    Back,
    Continue,
    Reverse,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Stop {
    Step,
    Breakpoint,
    Write,
    Failure,
    Start,
    End,
}

#[derive(Default)]
pub struct Breakpoints {
    /// The index of a file, and a line.
    pub lines: FxHashSet<(u32, u32)>,
    pub watches: Vec<Watch>,
}

pub struct Frame {
    pub name: String,
    /// An index into the run's files.
    pub file: u32,
    pub line: u32,
}

impl<'a> Replay<'a> {
    /// At the first failure of the tests whose name contains `test`, or else at the first step.
    pub fn open(run: &'a Run, test: Option<&str>) -> Result<Replay<'a>, String> {
        let is_wanted = |it: &&girb_trace::Failure| {
            test.is_none_or(|text| run.segment_of(it).is_some_and(|it| it.name.contains(text)))
        };
        let first = run
            .failures()
            .iter()
            .filter(is_wanted)
            .find_map(|it| Some((it.process, place_of(run, it)?)));
        if let (None, Some(text)) = (first, test) {
            return Err(format!("no test that failed has {text:?} in its name"));
        }
        let busiest =
            || (0..run.processes().len()).max_by_key(|&it| run.processes()[it].trace().end());
        let process = first.map(|(process, _)| process).or_else(busiest);
        let process = process
            .filter(|&it| run.processes()[it].trace().end() > 0)
            .ok_or("this run holds no steps")?;
        let own = run.failures().iter().filter(|it| it.process == process);
        let mut failures: Vec<_> =
            own.filter_map(|it| Some((place_of(run, it)?, it.cause.errors()))).collect();
        failures.sort_by_key(|(position, _)| *position);
        let mut replay = Replay {
            timeline: Timeline::new(run, process),
            position: Position::before(0),
            failures,
        };
        replay.position = first.map_or_else(|| replay.edge(false), |(_, position)| position);
        Ok(replay)
    }

    /// The exception and its causes, if the replay stands at a failure.
    pub fn failure(&self) -> Option<&'a [Exception]> {
        self.failures
            .iter()
            .find(|(position, _)| *position == self.position)
            .map(|(_, errors)| *errors)
    }

    pub fn test(&self) -> Option<&'a str> {
        self.timeline.test_at(self.position.step).map(|test| &*test.name)
    }

    /// Also says whether it passed over steps that were not kept.
    pub fn go(&mut self, how: Move, breakpoints: &Breakpoints) -> (Stop, bool) {
        let (from, is_forward) = (self.position, !matches!(how, Move::Back | Move::Reverse));
        let is_ahead =
            |position: &Position| if is_forward { *position > from } else { *position < from };
        let writes = breakpoints
            .watches
            .iter()
            .flat_map(|it| &it.writes)
            .map(|&step| (Position { step, is_after: true }, Stop::Write));
        let failures = self.failures.iter().map(|(position, _)| (*position, Stop::Failure));
        let ahead = failures.chain(writes).filter(|(position, _)| is_ahead(position));
        let event =
            if is_forward { ahead.min_by_key(|it| it.0) } else { ahead.max_by_key(|it| it.0) };

        let is_destination = self.destinations(how);
        let stop_at = |step: StepId| {
            let site = self.line_begun_by(step)?;
            let line = (self.timeline.program[site].file, self.timeline.program.line_of(site));
            let stop = if breakpoints.lines.contains(&line) {
                Some(Stop::Breakpoint)
            } else {
                is_destination(step).then_some(Stop::Step)
            };
            Some((Position::before(step), stop?))
        };
        let found = if is_forward {
            let end = event.map_or(self.timeline.trace.end(), |(it, _)| it.step + 1);
            (from.step + 1..end).find_map(stop_at)
        } else {
            // From the middle of a line, a step back goes to the line before, and a breakpoint on it is met.
            let end = if how == Move::Back {
                self.start_of_line()
            } else {
                from.step + StepId::from(from.is_after)
            };
            (event.map_or(0, |(it, _)| it.step + 1)..end).rev().find_map(stop_at)
        };
        let edge = || (self.edge(is_forward), if is_forward { Stop::End } else { Stop::Start });
        let (position, stop) = found.or(event).unwrap_or_else(edge);
        self.position = if is_ahead(&position) { position } else { from };
        let (first, last) = (from.min(self.position).step, from.max(self.position).step);
        (stop, !self.timeline.trace.gaps_between(Some(first), last).is_empty())
    }

    /// Innermost first.
    pub fn frames(&self) -> Vec<Frame> {
        let (program, trace) = (self.timeline.program, self.timeline.trace);
        let frames = self.stack().enumerate().map(|(depth, step)| {
            let own = self.timeline.site(step);
            let site = match depth {
                0 if !self.position.is_after => self.line_begun_by(step),
                0 if self.failure().is_none() => None,
                _ => trace.under_way(program, step),
            };
            let (site, scope) = (site.unwrap_or(own), program.scope_of(own));
            let name = format!(
                "{}{}",
                if scope.style == Style::Block { "block in " } else { "" },
                scope.title
            );
            Frame { name, file: program[site].file, line: program.line_of(site) }
        });
        frames.collect()
    }

    /// The first line, from this one on, at which a file can stop.
    pub fn stopping_line(&self, file: u32, line: u32) -> Option<u32> {
        let program = self.timeline.program;
        let stops = |&id: &SiteId| {
            program[id].file == file
                && !matches!(
                    program[id].kind,
                    Kind::Scope(_)
                        | Kind::Parameter { .. }
                        | Kind::Rescue
                        | Kind::Rescued
                        | Kind::Group
                )
        };
        program.ids().filter(stops).map(|id| program.line_of(id)).filter(|&own| own >= line).min()
    }

    fn stack(&self) -> impl Iterator<Item = StepId> {
        self.timeline.trace.stack_at(Some(self.position.step)).take(MAX_FRAMES)
    }

    /// Which of the steps that begin a line a move ends at.
    fn destinations(&self, how: Move) -> impl Fn(StepId) -> bool + use<'a> {
        let trace = self.timeline.trace;
        let call = trace.step(self.position.step).call;
        let callers: FxHashSet<CallId> =
            self.stack().skip(1).map(|it| trace.step(it).call).collect();
        let home = trace.outwards(call).last();
        let root = trace.call(trace.step(self.stack().last().unwrap_or(self.position.step)).call);
        let span = root.entry.unwrap_or(0)..=root.last.unwrap_or(0).max(self.position.step);
        move |step| {
            let own = trace.step(step).call;
            // A test runner that was not recorded calls one test after another.
            let is_next_root = !span.contains(&step) && trace.call(own).called_after.is_none();
            match how {
                Move::In => true,
                Move::Out => callers.contains(&own) || is_next_root,
                Move::Over | Move::Back => {
                    callers.contains(&own) || is_next_root || trace.outwards(own).last() == home
                }
                Move::Continue | Move::Reverse => false,
            }
        }
    }

    /// The statement that a step is the first of, if its call was on another line before, or has gone round a loop.
    fn line_begun_by(&self, step: StepId) -> Option<SiteId> {
        let (program, own) = (self.timeline.program, self.timeline.site(step));
        let is_opening = |id: SiteId| {
            matches!(program[id].kind, Kind::Scope(_) | Kind::Parameter { .. } | Kind::Rescued)
        };
        let previous = self
            .timeline
            .trace
            .previous(step)
            .map(|it| (self.timeline.trace.step(it).is_start, self.timeline.site(it)));
        let is_finishing = previous
            .is_some_and(|(is_start, it)| program.is_within(it, own) && (is_start || it != own));
        let is_binding = matches!(program[own].kind, Kind::Target { .. });
        if is_opening(own) || is_finishing || is_binding || program.is_generated(own) {
            return None;
        }
        let previous = previous.map(|(_, site)| site).filter(|&it| !is_opening(it));
        let is_begun = |&id: &SiteId| {
            !matches!(program[id].kind, Kind::Group | Kind::Rescue)
                && previous.is_none_or(|it| !program.is_within(it, id))
        };
        let statement = program.lineage(own).take_while(is_begun).last().unwrap_or(own);
        previous
            .is_none_or(|it| it >= own || program.line_of(it) != program.line_of(statement))
            .then_some(statement)
    }

    fn start_of_line(&self) -> StepId {
        let mut earlier = self.timeline.trace.back_from(Some(self.position.step));
        earlier.find(|&it| self.line_begun_by(it).is_some()).unwrap_or(self.position.step)
    }

    /// The last line of the recording, or the first.
    fn edge(&self, is_last: bool) -> Position {
        let mut stops =
            (0..self.timeline.trace.end()).filter(|&it| self.line_begun_by(it).is_some());
        if is_last { stops.next_back() } else { stops.next() }
            .map_or(self.position, Position::before)
    }
}

impl Position {
    fn before(step: StepId) -> Position {
        Position { step, is_after: false }
    }
}

fn place_of(run: &Run, failure: &girb_trace::Failure) -> Option<Position> {
    let past = Past::new(run.program(), &run.processes()[failure.process], run.segment_of(failure));
    let step = match &failure.cause {
        Cause::Hang { stop, threads } if stop.is_empty() => threads
            .iter()
            .find_map(|it| past.trace.last_step_of(past.trace.find(it.identity, 0)?))?,
        Cause::Raised(errors) | Cause::Hang { stop: errors, .. } => {
            let thrown: Vec<Thrown> = errors.iter().map(Thrown::new).collect();
            // A runner that prints an error and exits is not the news.
            let news = thrown.iter().filter(|it| thrown.len() == 1 || !it.is("SystemExit"));
            news.into_iter().find_map(|it| RaiseSite::of(&past, it))?.after
        }
    };
    Some(Position { step, is_after: true })
}
