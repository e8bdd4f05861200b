//! Takes one failure through the pipeline.

mod handled;
mod threads;

use std::path::Path;

use girb_trace::{Cause, Exception, File, Kind, Program, Run, SiteId, StepId};

use crate::edges::invocation::Invocation;
use crate::edges::past::{Past, Sighting};
use crate::edges::variables;
use crate::listing::Snapshot;
use crate::pollution::{self, Pollution, Symptom};
use crate::presenting::{self, location, location_in};
use crate::questions::since::{Evidence, Since};
use crate::rank::influences::influences;
use crate::rank::leads::{self, Case};
use crate::rank::{self, Candidates};
use crate::remarks::Remarks;
use crate::report::{Confidence, Error, Failure, Location, Origin, Suspect};
use crate::rules::arithmetic;
use crate::rules::blame::blame;
use crate::rules::difference::{self, Difference};
use crate::rules::expectations;
use crate::rules::fault::{Blame, Fault};
use crate::rules::origins::trail;
use crate::rules::rails::{self, Beside, Failing};
use crate::rules::raise_site::{RaiseSite, Thrown};
use crate::rules::wrong_part;
use crate::wording::statement;

/// The first suspect is known only when all tests have run, so this many methods keep their values until then.
const SNAPSHOTS: usize = 25;
/// Later failures of a run show their first suspect's source without values.
const FAILURES_WITH_SNAPSHOTS: usize = 100;

/// What is known of a failure as soon as it has happened. It refers to no step but `at`.
pub struct Finding {
    /// An index into the run's failures.
    pub index: usize,
    /// It may only echo the failure of another process.
    pub is_second_hand: bool,
    /// It is a hang in which the process only waits for another, or for the world outside.
    pub is_only_waiting: bool,
    /// How many steps came before it, until more are added.
    pub at: StepId,
    /// Complete except for its suspects, which depend on tests that are still to run.
    failure: Failure,
    candidates: Candidates,
    /// Suspects that go before any that are ranked. With them, no origin is stated.
    leading: Vec<(SiteId, String)>,
    remarks: Remarks,
    /// By method.
    snapshots: Vec<(SiteId, Snapshot)>,
    /// How many of its exceptions only wrap the one that is reported.
    wrappers: usize,
    pollution: Option<Pollution>,
}

impl Finding {
    pub fn ranked(&self, run: &Run) -> Failure {
        let (program, mut failure) = (run.program(), self.failure.clone());
        let test = run.segment_of(&run.failures()[self.index]);
        let ranking = rank::rank(run, test, &self.candidates).led_by(program, &self.leading);
        if let Some((site, reason)) = self.candidates.origin.clone().filter(|_| ranking.has_origin)
        {
            failure.origin = Some(presenting::origin(program, site, reason));
        }
        if let Some((method, chance)) = ranking.first_method {
            let snapshot = self.snapshots.iter().find(|(own, _)| *own == method);
            let snapshot = snapshot.map(|(_, snapshot)| snapshot.clone()).unwrap_or_default();
            failure.confidence = Some(Confidence::of(chance));
            failure.source = snapshot.lines(program, method, &ranking.telling);
            failure.calls = snapshot.calls;
        }
        let own = ranking.suspects.iter().take_while(|(site, _)| !program[*site].is_test).count();
        let suspects = ranking.suspects.into_iter().map(|(site, reason)| Suspect {
            is_remote: ranking.remote.contains(&site),
            ..presenting::suspect(program, site, reason)
        });
        failure.suspects = suspects.collect();
        if self.leading.is_empty() {
            self.remarks.merge(&mut failure, own);
        }
        // A message may have been learnt since.
        if let Cause::Raised(errors) = &run.failures()[self.index].cause {
            failure.error = error_of(&errors[self.wrappers..]).unwrap_or(failure.error);
        }
        failure
    }

    /// The same, led by what an earlier test left behind, or by what has changed.
    pub fn in_context(&self, run: &Run, command: &[String], since: Option<&Since>) -> Failure {
        let (mut failure, own) = (self.ranked(run), &run.failures()[self.index]);
        if let Some(pollution) = &self.pollution {
            pollution.add_to(&mut failure, run.program(), command, own.process > 0);
        }
        if let Some(since) = since {
            let evidence = Evidence::of_failure(run, own, &self.candidates.influences);
            since.add_to(&mut failure, &evidence);
        }
        failure
    }
}

/// Explains a failure from the steps that its process has now. Paths in `directory` are shown relative to it.
pub fn find(run: &Run, index: usize, directory: &Path) -> Option<Finding> {
    let failure = &run.failures()[index];
    let test = run.segment_of(failure);
    let past = Past::new(run.program(), &run.processes()[failure.process], test);
    let request = test.and_then(|it| it.request.as_ref());
    let blank = |error| {
        let failure = Failure {
            test: test.filter(|_| request.is_none()).map(|it| it.name.clone()),
            request: request.map(presenting::request),
            ..Failure::new(error)
        };
        Finding {
            index,
            is_second_hand: false,
            at: past.trace.end(),
            failure,
            candidates: Candidates::default(),
            leading: Vec::new(),
            is_only_waiting: false,
            remarks: Remarks::default(),
            snapshots: Vec::new(),
            wrappers: 0,
            pollution: None,
        }
    };
    let mut finding = match &failure.cause {
        Cause::Raised(errors) if errors.is_empty() => {
            let message = "the application chose this status, and raised no exception".to_owned();
            let class = format!("HTTP {}", request?.status);
            answered(&past, request?.fiber, blank(Error { class, message, cause: None }))
        }
        Cause::Raised(errors) => {
            handled::explain(&past, errors, directory, blank(error_of(errors)?))
        }
        Cause::Hang { stop, threads } => {
            let message = "the command was still running when its time was up".to_owned();
            let timeout = Error { class: "Timeout".to_owned(), message, cause: None };
            let mut error = error_of(stop).unwrap_or(timeout);
            // Ruby's message for a deadlock goes on with the addresses of the threads.
            error.message.truncate(error.message.find('\n').unwrap_or(error.message.len()));
            let finding = blank(error);
            threads::hang(&past, stop.first(), threads, directory, finding)
        }
    };
    if let Some(request) = request {
        finding.is_second_hand = false;
        if !request.is_cause_certain
            && finding.failure.error.class != format!("HTTP {}", request.status)
        {
            let note = "the application chose the status itself, after this exception was rescued";
            finding.failure.notes.push(note.to_owned());
        }
    }
    let likeliest = rank::methods::rank(run, test, &finding.candidates.leads).into_iter();
    let likeliest = likeliest.take(if index < FAILURES_WITH_SNAPSHOTS { SNAPSHOTS } else { 0 });
    let snapshots =
        likeliest.map(|it| (it.lead.method, Snapshot::take(&past, it.lead.method, it.lead.step)));
    finding.snapshots = snapshots.collect();
    if past.own_gaps.iter().any(|&gap| gap <= finding.at) {
        let whole = match test {
            _ if request.is_some() => "this request",
            Some(_) => "this test",
            None => "the run",
        };
        let note = format!(
            "the middle of {whole} was dropped to bound memory; its steps were only counted"
        );
        finding.failure.notes.insert(0, note);
    }
    Some(finding)
}

fn error_of(errors: &[Exception]) -> Option<Error> {
    let (first, causes) = errors.split_first()?;
    let cause = error_of(causes).map(Box::new);
    Some(Error { class: first.classes.first()?.clone(), message: first.message.clone(), cause })
}

fn raised(
    past: &Past,
    errors: &[Exception],
    beside: Option<&Beside>,
    directory: &Path,
    mut finding: Finding,
) -> Finding {
    let program = past.program;
    let all: Vec<Thrown> = errors.iter().map(Thrown::new).collect();
    // A runner that prints an error and exits is not the news.
    let is_wrapper = |it: &&Thrown| it.is("SystemExit") && !it.is_raised_in(program);
    finding.wrappers = all[..all.len() - 1].iter().take_while(is_wrapper).count();
    let thrown = &all[finding.wrappers..];
    finding.failure.raised_at = raised_at(program, &thrown[0].backtrace, directory)
        .or_else(|| Some(location(program, RaiseSite::of(past, &thrown[0])?.operation?.site)));
    if let Some(source) = errors.iter().find_map(|it| it.unparsed.clone()) {
        let file = File::new(source);
        if let Some((span, reason)) = file.syntax_error() {
            finding.failure.raised_at = Some(location_in(&file, &span));
            finding.failure.origin = Some(Origin { location: location_in(&file, &span), reason });
        }
        return finding;
    }
    // An error that arose by accident inside a `rescue` has a cause, but does not wrap it.
    let is_own = |pair: &[Thrown]| {
        pair[0].is_raised_in(program)
            && pair[0].backtrace != pair[1].backtrace
            && RaiseSite::of(past, &pair[0]).is_some_and(|site| !site.is_explicit(past))
    };
    let wrapped =
        &thrown[..thrown.windows(2).position(is_own).map_or(thrown.len(), |index| index + 1)];
    let sites = wrapped.iter().rev().filter_map(|it| Some((it, RaiseSite::of(past, it)?)));
    let mut blames: Vec<_> =
        sites.map(|(thrown, site)| (blame(past, thrown, site), site, thrown)).collect();
    // An error that wraps another is explained by the one inside.
    let clearest = blames.iter().position(|(blame, ..)| !matches!(blame, Blame::Unclear));
    finding.is_second_hand =
        finding.failure.test.is_none() && !thrown[0].is_raised_in(program) && clearest.is_none();
    if blames.is_empty() {
        let note = "no recorded code was running when this was raised; `--into NAME` records a library too";
        finding.failure.notes.push(note.to_owned());
        return finding;
    }
    let (blame, site, thrown) = blames.swap_remove(clearest.unwrap_or(0));
    let caller = site.caller_of_helper(past).filter(|_| thrown.is_assertion());
    finding.failure.asserted_at = caller.map(|it| location(program, it));
    let printing = site.printing(past, thrown);
    let steps = past.start.min(printing.start)..printing.start;
    let unmet = expectations::unmet(past, thrown, site);
    let blame = unmet.blame.unwrap_or(blame);
    let is_told = matches!(blame, Blame::Unclear) && !unmet.clues.is_empty();
    let is_unclear = matches!(blame, Blame::Unclear) && !is_told;
    let trail = explain(past, blame, &mut finding);
    let blamed: Vec<_> = trail.first().into_iter().chain(trail.last()).copied().collect();
    let actual = blamed.first().copied().filter(|_| thrown.is_assertion());
    let asserted = || difference::expected(past, &Invocation::at(past, site.operation?)?, actual?);
    let expected = unmet.expected.or_else(asserted);
    let difference = actual.and_then(|actual| Difference::between(expected?, actual.value));
    let wrong_part = actual
        .and_then(|it| wrong_part::first_appearance(past, steps.clone(), it, difference.as_ref()));
    finding.failure.difference = difference.as_ref().map(presenting::difference);
    let clues = unmet.clues.iter().map(|it| it.sighting);
    let symptom = Symptom {
        raise: site,
        blamed: &blamed.iter().copied().chain(clues).collect::<Vec<_>>(),
        is_assertion: thrown.is_assertion(),
        message: thrown.message(),
        difference: difference.as_ref(),
    };
    finding.pollution = pollution::find(past, &symptom);
    let (test, error) = (finding.failure.test.as_deref(), wrapped[wrapped.len() - 1].message());
    let path = difference.as_ref().map_or("", |it| &it.path);
    let failing = Failing { test, thrown, site, trail: &trail, expected, path, printing, beside };
    let mut evidence = rails::evidence(past, &failing);
    if is_unclear && !evidence.is_telling() {
        finding
            .failure
            .notes
            .push("the recording does not single out one value as the cause".to_owned());
    }
    let mut clues = unmet.clues;
    clues.extend(
        actual
            .zip(expected)
            .into_iter()
            .flat_map(|(got, wanted)| arithmetic::clues(past, got, wanted)),
    );
    let is_narrow = evidence.is_telling();
    clues.append(&mut evidence.clues);
    let influences =
        influences(past, site, &blamed, wrong_part, &clues, &evidence.hints, failing.printing);
    let case = Case { test, error, raise: site, steps, wrong_part, influences: &influences };
    finding.candidates.leads = leads::gather(past, &case);
    finding.candidates.influences = influences;
    finding.candidates.is_narrow = is_narrow;
    finding.candidates.is_accident = !thrown.is_assertion() && !site.is_explicit(past);
    if is_computed_by_library(past, site, &blamed, &finding) {
        finding.candidates.origin = None;
    }
    finding.remarks =
        Remarks::of(program, evidence, directory, (&mut finding.failure, &mut finding.candidates));
    finding.at = site.at;
    threads::add_race(past, &mut finding);
    finding
}

/// A request whose status is an error, with no exception: the suspects are what led to that number.
fn answered(past: &Past, fiber: i64, mut finding: Finding) -> Finding {
    let status = finding.failure.request.as_ref().map(|it| i64::from(it.status));
    let is_own = |&id: &StepId| {
        past.trace.fiber_of(past.trace.step(id).call).is_some_and(|(own, _)| own == fiber)
    };
    let own = || (past.start..past.trace.end()).rev().filter(is_own);
    let written = own().rfind(|&id| past.trace.value(id).integer() == status);
    let Some(step) = written.or_else(|| own().next()) else { return finding };
    let site = RaiseSite::after(past, step, past.trace.end());
    finding.failure.raised_at = Some(location(past.program, past.trace.step(step).site));
    finding.candidates.influences =
        influences(past, site, &[past.sighting(step)], None, &[], &[], 0..0);
    finding
}

/// Fills in the chain and the origin. Returns the way back from the value that the failure is about.
fn explain<'a>(past: &Past<'a>, blame: Blame<'a>, finding: &mut Finding) -> Vec<Sighting<'a>> {
    let Finding { failure, candidates, .. } = finding;
    match blame {
        Blame::Code(site, reason) => candidates.origin = Some((site, reason)),
        Blame::Unclear => {}
        Blame::Value { lead, start, fault } => {
            let trail = trail(past, lead, start, fault);
            let last = trail.steps[trail.steps.len() - 1];
            failure.chain = presenting::chain(past.program, &trail.steps);
            let entry = trail.steps.iter().rfind(|it| !past.site(**it).is_test);
            candidates.entry = entry.map(|it| (it.moment.site, statement(past, *it)));
            candidates.origin = trail.reason.map(|reason| (last.moment.site, reason));
            if trail.is_lost && !matches!(fault, Fault::Unexpected) {
                failure.notes.push(format!(
                    "the recording does not show where `{}` got its value",
                    past.expression(last)
                ));
                candidates.unseen_writes = writes_like(past, last);
            }
            return trail.steps[usize::from(lead.is_some())..].to_vec();
        }
    }
    Vec::new()
}

/// A check that refuses what a library computed does not tell where the library went wrong.
fn is_computed_by_library(
    past: &Past,
    site: RaiseSite,
    blamed: &[Sighting],
    finding: &Finding,
) -> bool {
    let program = past.program;
    let is_computed = finding
        .candidates
        .influences
        .iter()
        .any(|it| program.is_library(it.site) && it.weight > 0.5);
    let is_checked = finding.failure.test.is_some() || site.is_explicit(past);
    let is_given = |last: &Sighting| {
        !program.is_library(last.moment.site) && (last.value.is_nil() || past.is_constant(*last))
    };
    is_checked && is_computed && blamed.last().is_some_and(|last| !is_given(last))
}

/// The assignments in the source that could have set what a step read, those that ran unseen first.
fn writes_like(past: &Past, read: Sighting) -> Vec<SiteId> {
    let name = match &past.site(read).kind {
        Kind::Read(variable) | Kind::Write { variable, .. } => variable.name.to_string(),
        Kind::Call(message) => format!("@{}", message.name),
        _ => return Vec::new(),
    };
    let mut writes = variables::writers(past, read.moment.site, &name);
    writes.sort_by_cached_key(|&site| !past.process.ran_unseen(past.program, site));
    writes.truncate(3);
    writes
}

fn raised_at(program: &Program, backtrace: &[(&str, u32)], directory: &Path) -> Option<Location> {
    let recorded = backtrace.iter().find_map(|(path, line)| {
        let file = program.file_named(path)?;
        let excerpt = file.span_of_line(*line).map(|span| file.excerpt(&span));
        Some(Location::new(file.source.shown_path.clone(), *line, excerpt))
    });
    recorded.or_else(|| {
        let (path, line) = backtrace.first()?;
        let path = Path::new(path).strip_prefix(directory).unwrap_or(Path::new(path));
        Some(Location::new(path.display().to_string(), *line, None))
    })
}
