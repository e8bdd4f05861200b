//! A failure, the part of its test that led to it, and the steps that it depends on.

use std::borrow::Cow;
use std::ops::Range;

use girb_trace::facts::{Fact, What};
use girb_trace::{Convention, Does, Kind, Program, SiteId, StepId, Style, Summary, Value};
use rustc_hash::FxHashSet;

use super::evidence::Evidence;
use crate::edges::invocation::Invocation;
use crate::edges::past::{Aspect, Past, Sighting};
use crate::edges::records::Attribute;
use crate::edges::{checks, slice};
use crate::rules::raise_site::{RaiseSite, Thrown};

/// A step that bears less on the failure is left out.
const FAINT: f32 = 0.35;

/// An exception that was handled, and that the failure need not be about.
pub struct Beside {
    pub site: RaiseSite,
    /// Such as "KeyError, which `rescue_from` at a.rb:3 handled".
    pub words: String,
}

pub struct Failing<'f, 'a> {
    pub test: Option<&'f str>,
    pub thrown: &'f Thrown<'f>,
    pub site: RaiseSite,
    /// From the value that it is about, back to where that was made.
    pub trail: &'f [Sighting<'a>],
    /// What an assertion wanted in the place of that value.
    pub expected: Option<Value<'a>>,
    /// The way to the part of it that differs.
    pub path: &'f str,
    pub printing: Range<StepId>,
    pub beside: Option<&'f Beside>,
}

pub struct Scene<'s, 'a> {
    pub past: &'s Past<'a>,
    pub failing: &'s Failing<'s, 'a>,
    /// The operation that failed, if that is in the test.
    pub assertion: Option<Invocation<'a>>,
    /// Since the last assertion that held before the last request or write.
    pub act: Range<StepId>,
    /// The sites outside the tests that ran then, each with its latest step, the latest first.
    ran: Vec<StepId>,
    /// The steps that the failure depends on, the heaviest first.
    pub slice: Vec<(f32, Sighting<'a>)>,
}

pub fn act(past: &Past, end: StepId) -> Range<StepId> {
    let is_deed = |fact: &&Fact| match &fact.what {
        What::Statement(statement) => statement.sql.verb.writes(),
        What::Assigned { .. } | What::Response(_) => false,
        _ => true,
    };
    let start = past.start.min(end);
    let deed = past.ledger().during(&(start..end)).iter().rfind(is_deed);
    checks::after_last(past, start..deed.map_or(end, |it| it.at)).start..end
}

pub fn source(program: &Program, site: SiteId) -> Cow<'_, str> {
    program.file_of(site).text(&program[site].span)
}

pub fn follows(program: &Program, site: SiteId, convention: Convention) -> bool {
    program[site].message().is_some_and(|it| convention.covers(&it.name))
}

/// Whether a text has a word that no letter or digit adjoins.
pub fn mentions(text: &str, word: &str) -> bool {
    let is_apart = |(at, _): (usize, &str)| {
        !text[..at].ends_with(char::is_alphanumeric)
            && !text[at + word.len()..].starts_with(char::is_alphanumeric)
    };
    !word.is_empty() && text.match_indices(word).any(is_apart)
}

impl<'s, 'a> Scene<'s, 'a> {
    /// Nothing, if neither Rails nor a template had a part in it.
    pub fn of(past: &'s Past<'a>, failing: &'s Failing<'s, 'a>) -> Option<Scene<'s, 'a>> {
        let (program, site) = (past.program, failing.site);
        let has_templates = || {
            failing.test.is_some() && program.files().iter().any(|it| it.source.template.is_some())
        };
        if past.ledger().is_empty() && failing.beside.is_none() && !has_templates() {
            return None;
        }
        let act = act(past, failing.printing.start);
        let mut seen = FxHashSet::default();
        let ran = act.clone().rev().filter(|&id| {
            let step = past.trace.step(id);
            !step.is_start && !program[step.site].is_test && seen.insert(step.site)
        });
        let assertion = site.operation.filter(|it| program[it.site].is_test);
        let assertion = assertion.and_then(|it| Invocation::at(past, it));
        let mut scene =
            Scene { past, failing, assertion, ran: ran.collect(), act, slice: Vec::new() };
        scene.walk(Vec::new());
        Some(scene)
    }

    /// Takes in what the evidence so far depends on.
    pub fn widen(&mut self, evidence: &Evidence<'a>) {
        let clues = evidence.clues.iter().map(|it| (1.0, it.sighting));
        let starts: Vec<_> = clues.chain(evidence.hints.iter().copied()).collect();
        if !starts.is_empty() {
            self.walk(starts);
        }
    }

    fn walk(&mut self, mut starts: Vec<(f32, Sighting<'a>)>) {
        let (past, Failing { site, trail, printing, .. }) = (self.past, self.failing);
        starts.push((1.0, site.failing(past)));
        starts.extend(trail.first().map(|it| (1.0, *it)));
        self.slice.clear();
        slice::walk_above(past, &starts, printing.clone(), FAINT, |it| {
            self.slice.push((it.weight, it.sighting))
        });
        past.refuel();
    }

    /// The latest run of each expression outside the tests, the latest first.
    pub fn expressions(&self) -> impl Iterator<Item = Sighting<'a>> {
        let all = self.ran.iter().map(|&id| self.past.sighting(id));
        all.filter(|it| {
            !matches!(
                self.past.site(*it).kind,
                Kind::Scope(_) | Kind::Nothing | Kind::Parameter { .. }
            )
        })
    }

    pub fn facts(&self) -> &'s [Fact<'a>] {
        self.past.ledger().during(&self.act)
    }

    /// The steps since the last action began, or else those of the act.
    pub fn request(&self) -> Range<StepId> {
        let all = self.past.ledger().during(&(self.past.start.min(self.act.end)..self.act.end));
        let action = all.iter().rfind(|it| matches!(it.what, What::Action));
        action.map_or(self.act.start, |it| it.at)..self.act.end
    }

    pub fn is_in_request(&self) -> bool {
        self.facts().iter().any(|it| matches!(it.what, What::Action))
    }

    /// The test's own messages that the failure depends on closely.
    pub fn questions(&self) -> impl Iterator<Item = Invocation<'a>> {
        const CLOSE: f32 = 0.5;
        let own = self.slice.iter().filter(|(weight, it)| {
            let is_whole = matches!(it.aspect, Aspect::Result | Aspect::Running);
            *weight > CLOSE && is_whole && self.past.site(*it).is_test && self.assertion.is_some()
        });
        own.filter_map(|(_, it)| Invocation::at(self.past, it.moment))
    }

    /// Whether the test asked Rails something of this kind. A column may have the same name.
    pub fn asks(&self, convention: Convention) -> bool {
        let is_column = |it: &Invocation<'a>| Attribute::read_by(self.past, it).is_some();
        self.questions().any(|it| convention.covers(&it.name) && !is_column(&it))
    }

    /// The source of the assertion that failed.
    pub fn code(&self) -> Cow<'a, str> {
        self.assertion
            .as_ref()
            .map(|it| source(self.past.program, it.moment.site))
            .unwrap_or_default()
    }

    pub fn denies(&self) -> bool {
        self.assertion.as_ref().is_some_and(|it| Summary::by_name(&it.name).has(Does::Denies))
    }

    /// The sites outside the tests in the methods and blocks that ran, whether they ran themselves or not.
    pub fn nearby(&self) -> Vec<SiteId> {
        let program = self.past.program;
        // A callback or a scope may be a block in the body of its class.
        let outermost = |&id: &StepId| {
            let scopes =
                std::iter::successors(Some(program[self.past.trace.step(id).site].scope), |&it| {
                    (program.scope_of(it).style == Style::Block)
                        .then(|| program[program[it].parent].scope)
                });
            scopes.take_while(|&it| program.scope_of(it).style != Style::Body).last()
        };
        let mut methods: Vec<SiteId> = self.ran.iter().filter_map(outermost).collect();
        methods.sort_unstable();
        methods.dedup();
        methods.into_iter().flat_map(|it| it..program[it].end).collect()
    }
}
