//! One process's steps as queries and replay read them: forwards too, by test, and with their variables.

mod showing;

use std::cell::OnceCell;
use std::ops::Range;

use girb_trace::{
    CallId, Ending, Home, Kind, Name, Process, Program, Role, Run, Segment, SiteId, StepId, Trace,
    Value, Variable,
};
use rustc_hash::FxHashSet;

use crate::edges::past::{Moment, Past, earlier};
use crate::edges::variables;

/// How many tests may have begun on other threads while one ran.
const OVERLAPPING_TESTS: usize = 256;

pub struct Timeline<'a> {
    run: &'a Run,
    pub program: &'a Program,
    pub process: &'a Process,
    pub trace: &'a Trace,
    first_number: u64,
    /// Those that have steps, in the order in which they began.
    tests: Vec<(Range<StepId>, &'a Segment)>,
    /// For each step, the next in its call, or 0.
    following: OnceCell<Vec<StepId>>,
}

/// What a variable held at some time.
#[derive(Clone, Copy)]
pub struct Held<'a> {
    /// Missing if it may have been set in steps that were dropped.
    pub value: Option<Value<'a>>,
    pub write: Option<StepId>,
}

impl Held<'_> {
    pub fn show(self) -> String {
        let unknown = || "(not known: it may have been set in steps that were not kept)".to_owned();
        self.value.map_or_else(unknown, Value::show_at_length)
    }
}

impl<'a> Timeline<'a> {
    pub fn new(run: &'a Run, index: usize) -> Timeline<'a> {
        let process = &run.processes()[index];
        let tests = process.segments().iter().map(|test| (process.steps_in(test), test));
        Timeline {
            run,
            program: run.program(),
            process,
            trace: process.trace(),
            first_number: run.step_number(index, 0),
            tests: tests.filter(|(steps, _)| !steps.is_empty()).collect(),
            following: OnceCell::new(),
        }
    }

    pub fn number(&self, step: StepId) -> u64 {
        self.first_number + u64::from(step)
    }

    pub fn site(&self, step: StepId) -> SiteId {
        self.trace.step(step).site
    }

    pub fn test_at(&self, step: StepId) -> Option<&'a Segment> {
        let begun = &self.tests[..self.tests.partition_point(|(steps, _)| steps.start <= step)];
        let latest = begun.iter().rev().take(OVERLAPPING_TESTS);
        let mut running = latest.filter(|(steps, _)| steps.contains(&step)).map(|(_, test)| *test);
        let fiber = self.trace.fiber_of(self.trace.step(step).call).map(|(fiber, _)| fiber);
        running.clone().find(|test| Some(test.fiber) == fiber).or_else(|| running.next())
    }

    pub fn past_at(&self, step: StepId) -> Past<'a> {
        Past::new(self.program, self.process, self.test_at(step))
    }

    /// The next step in the same call, unless steps between them were dropped.
    pub fn next(&self, step: StepId) -> Option<StepId> {
        let following = self.following.get_or_init(|| {
            let mut following = vec![0; self.trace.end() as usize];
            for id in 0..self.trace.end() {
                self.trace.previous(id).inspect(|&previous| following[previous as usize] = id);
            }
            following
        });
        Some(following[step as usize]).filter(|&next| next > 0)
    }

    /// The steps that hold a site's values, in order. For `a || b`, which has none of its own, they are those of `a` and `b`.
    pub fn evaluations(&self, site: SiteId) -> Vec<StepId> {
        let program = self.program;
        let passes_on = matches!(
            program[site].kind,
            Kind::Logic
                | Kind::Group
                | Kind::Rescue
                | Kind::Jump(_)
                | Kind::Branch
                | Kind::PatternBranch
        );
        if !passes_on || !self.trace.steps_of(site).is_empty() {
            return self.trace.steps_of(site).to_vec();
        }
        let giving = program
            .children(site)
            .filter(|&it| matches!(program[it].role, Role::Value | Role::Left));
        let goes_on = |&step: &StepId| {
            self.next(step).map(|next| self.site(next)).is_some_and(|next| {
                next > self.site(step)
                    && program.is_within(next, site)
                    && !program.is_in_ensure(next)
            })
        };
        let mut steps: Vec<StepId> =
            giving.flat_map(|child| self.evaluations(child)).filter(|it| !goes_on(it)).collect();
        steps.sort_unstable();
        steps
    }

    /// How often the counters say that a site's arm ran in steps that were not kept, in one test or in all.
    pub fn unseen_runs(&self, site: SiteId, test: Option<&Segment>) -> u64 {
        let (program, arm) = (self.program, self.program[site].arm);
        let steps = test.map_or(0..self.trace.end(), |test| self.process.steps_in(test));
        let has_gaps = match test {
            Some(_) => self.process.gaps_in(test).next().is_some(),
            None => !self.trace.gaps().is_empty(),
        };
        if !has_gaps && !steps.is_empty() && self.process.has_ended {
            return 0;
        }
        let counted = test.map_or(self.process.runs_of(arm), |test| {
            test.counts.iter().flatten().find(|(own, _)| *own == arm).map_or(0, |(_, runs)| *runs)
        });
        let seen = |id: SiteId| {
            let all = self.trace.steps_of(id);
            (earlier(all, steps.end).len() - earlier(all, steps.start).len()) as u64
        };
        let scope = program[site].scope;
        let sites = (scope..program[scope].end).filter(|&id| program[id].arm == arm);
        // A gap cuts through some runs, of which the site's own step may be lost and others kept.
        let most = sites.map(seen).max().unwrap_or(0);
        let is_cut = has_gaps
            && seen(site) > 0
            && most - seen(site) <= self.cuts(&steps)
            && !program.is_in_loop(site);
        counted.saturating_sub(if is_cut { seen(site) } else { most })
    }

    /// What a call gave back, or else what it raised.
    pub fn outcome(&self, call: CallId) -> Result<String, String> {
        match self.trace.ending_of(self.program, call) {
            Ending::Returned(step) => Ok(self.show(step)),
            Ending::Raised(index) => Err(self.raised(index)),
            Ending::Left => Ok("(not known: it was left with no recorded value)".to_owned()),
            Ending::Unknown => Ok("(not known: its end was not recorded)".to_owned()),
        }
    }

    /// The local variables that a call could see before a step, innermost first, with the contents of `time`.
    pub fn locals(&self, call: CallId, before: StepId, time: StepId) -> Vec<(&'a str, Held<'a>)> {
        let (mut seen, mut locals) = (FxHashSet::default(), Vec::new());
        for owner in self.trace.outwards(call) {
            let (mut sites, start) = (FxHashSet::default(), locals.len());
            let writes = earlier(&self.trace.call(owner).writes, before).iter().rev();
            for &write in writes.filter(|&&write| sites.insert(self.site(write))) {
                if let Some((name, Home::Local(_))) = self.program[self.site(write)].written()
                    && seen.insert(name)
                {
                    locals.push((name, self.held(name, write, time)));
                }
            }
            locals[start..].sort_by_key(|(_, held)| held.write.map(|write| self.site(write)));
        }
        locals
    }

    /// A variable as it was just before a step.
    pub fn variable(&self, name: &str, step: StepId) -> Option<Held<'a>> {
        self.variable_in(self.trace.step(step).call, name, step, step)
    }

    /// A local, instance, class or global variable, as a call saw it before `before`, with the contents of `step`.
    pub fn variable_in(
        &self,
        call: CallId,
        name: &str,
        before: StepId,
        step: StepId,
    ) -> Option<Held<'a>> {
        let home = match name.as_bytes() {
            [b'$', ..] | [b'@', b'@', ..] => Home::Global,
            [b'@', ..] => Home::Instance,
            _ => {
                let mut locals = self.locals(call, before, step).into_iter();
                return locals.find(|(own, _)| *own == name).map(|(_, held)| held);
            }
        };
        let past = self.past_at(step);
        let moment = Moment { call, at: before, ..past.sighting(step).moment };
        let written =
            variables::last_write(&past, moment, &Variable { name: Name::from(name), home }, None);
        let write = written.map(|it| it.moment.at);
        let object = self.trace.self_of(call, step).filter(|_| home == Home::Instance);
        match (object.and_then(|it| it.member(name)), written) {
            (Some(value), _) => Some(Held { value: Some(value), write }),
            (None, Some(written)) => {
                let is_sure = self.held(name, written.moment.at, step).value.is_some();
                Some(Held { value: is_sure.then(|| written.value.at(step)), write })
            }
            (None, None) => None,
        }
    }

    fn held(&self, name: &str, write: StepId, time: StepId) -> Held<'a> {
        let is_doubtful = !self.trace.gaps_between(Some(write), time).is_empty() && {
            let writers = variables::writers(&self.past_at(write), self.site(write), name);
            let assigns =
                |site: &SiteId| !matches!(self.program[*site].kind, Kind::Parameter { .. });
            writers.into_iter().filter(assigns).any(|it| self.process.ran_unseen(self.program, it))
        };
        Held { value: (!is_doubtful).then(|| self.trace.value(write).at(time)), write: Some(write) }
    }

    fn cuts(&self, steps: &Range<StepId>) -> u64 {
        self.trace.gaps_between(steps.start.checked_sub(1), steps.end).len() as u64
    }
}
