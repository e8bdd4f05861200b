//! Turns one failure and its trace into what the report says about it.

use std::ops::Range;
use std::path::Path;

use crate::program::{File, Kind, NodeId, Program, Source};
use crate::ranking::{self, Activity, Candidates, Spectrum};
use crate::report::{Error, Failure, Location, Origin, Step, ThreadStack};
use crate::slice::{Aspect, Blame, Fault, Run, Scene, Sighting, Thrown};
use crate::trace::{EventId, Trace, Value, shortened};

/// A longer chain loses its middle.
const CHAIN_LENGTH: usize = 60;

/// An exception as the recorder describes it. Its receiver and key are among the batch's subjects.
pub struct ErrorFacts {
    /// Its class, then that class's ancestors.
    pub classes: Vec<String>,
    pub message: String,
    pub name: String,
    /// The file of a syntax error.
    pub unparsed: Option<Source>,
    pub corrections: Vec<String>,
    pub backtrace: Vec<String>,
}

pub struct ThreadFacts {
    pub name: String,
    pub status: String,
    pub backtrace: Vec<String>,
}

pub struct Finding {
    pub process: String,
    /// Complete except for its suspects, which depend on tests that are still to run.
    pub failure: Failure,
    pub candidates: Candidates,
    /// It may only echo the failure of another process.
    pub is_second_hand: bool,
    /// How many events came before it.
    pub at: EventId,
}

impl Finding {
    pub fn ranked(&self, program: &Program, spectrum: &Spectrum) -> Failure {
        Failure {
            suspects: ranking::suspects(program, &self.candidates, spectrum),
            ..self.failure.clone()
        }
    }
}

pub struct Analyst<'a> {
    pub program: &'a Program,
    pub trace: &'a Trace,
    pub directory: &'a Path,
    pub has_stopped: bool,
}

fn parse_backtrace(lines: &[String]) -> Vec<(String, u32)> {
    let places = lines.iter().filter_map(|line| {
        let place = line.split_once(":in ").map_or(line.as_str(), |(place, _)| place);
        let (path, line) = place.rsplit_once(':')?;
        Some((path.to_owned(), line.parse().ok()?))
    });
    places.collect()
}

pub fn location(program: &Program, node: NodeId) -> Location {
    location_in(program.file_of(node), &program[node].span)
}

fn location_in(file: &File, span: &Range<u32>) -> Location {
    let (line, excerpt) = (file.line_at(span.start), Some(file.excerpt(span)));
    Location { file: file.source.shown_path.clone(), line, excerpt }
}

fn error_of(thrown: &[Thrown]) -> Option<Error> {
    let (first, causes) = thrown.split_first()?;
    let cause = error_of(causes).map(Box::new);
    Some(Error { class: first.classes.first()?.clone(), message: first.message.clone(), cause })
}

impl<'a> Analyst<'a> {
    pub fn failure(
        &self,
        test: Option<String>,
        errors: Vec<ErrorFacts>,
        subjects: &[Value<'a>],
    ) -> Option<Finding> {
        let run = Run::new(self.program, self.trace);
        let unparsed = errors.iter().find_map(|facts| facts.unparsed.clone());
        let thrown = errors.into_iter().zip(subjects.as_chunks().0).map(
            |(facts, &[error, receiver, key])| Thrown {
                error,
                receiver: Some(receiver).filter(|it| *it != error),
                key: Some(key).filter(|it| *it != error),
                backtrace: parse_backtrace(&facts.backtrace),
                classes: facts.classes,
                message: facts.message,
                name: facts.name,
                corrections: facts.corrections,
            },
        );
        let mut thrown: Vec<Thrown> = thrown.collect();
        // A runner that prints an error and exits is not the news.
        while thrown.len() > 1
            && thrown[0].is("SystemExit")
            && !self.is_raised_in_recorded_code(&thrown[0])
        {
            thrown.remove(0);
        }
        let raised_at = self.raised_at(&thrown.first()?.backtrace);
        let mut finding = self.blank(test, error_of(&thrown)?, raised_at);
        if let Some(source) = unparsed {
            self.explain_syntax(File::new(source), &mut finding);
            return Some(finding);
        }
        // An error that arose by accident inside a `rescue` has a cause, but does not wrap it.
        let is_own = |pair: &[Thrown]| {
            self.is_raised_in_recorded_code(&pair[0])
                && pair[0].backtrace != pair[1].backtrace
                && run.scene(&pair[0]).is_some_and(|scene| !run.is_explicit_raise(scene))
        };
        let wrapped =
            &thrown[..thrown.windows(2).position(is_own).map_or(thrown.len(), |index| index + 1)];
        let scenes = wrapped
            .iter()
            .rev()
            .filter(|_| !self.has_stopped)
            .filter_map(|it| Some((it, run.scene(it)?)));
        let mut blames: Vec<_> =
            scenes.map(|(thrown, scene)| (run.blame(thrown, scene), scene)).collect();
        // An error that wraps another is explained by the one inside.
        let clearest =
            blames.iter().position(|(blame, _)| !matches!(blame, Blame::Unclear)).unwrap_or(0);
        finding.is_second_hand = finding.failure.test.is_none()
            && !self.is_raised_in_recorded_code(&thrown[0])
            && blames.iter().all(|(blame, _)| matches!(blame, Blame::Unclear));
        if blames.is_empty() {
            finding.failure.notes.push(self.why_unrecorded());
        } else {
            let (blame, scene) = blames.swap_remove(clearest);
            finding.candidates.activity = Activity::before(
                self.program,
                self.trace,
                scene,
                &wrapped[wrapped.len() - 1].message,
            );
            self.explain(&run, blame, scene, &mut finding);
        }
        Some(finding)
    }

    pub fn hang(&self, threads: Vec<ThreadFacts>, subjects: &[Value<'a>]) -> Finding {
        let run = Run::new(self.program, self.trace);
        let backtraces: Vec<_> =
            threads.iter().map(|thread| parse_backtrace(&thread.backtrace)).collect();
        let is_recorded = |index: &usize| {
            backtraces[*index].iter().any(|(path, _)| self.program.file_named(path).is_some())
        };
        let stuck = (0..threads.len()).find(is_recorded);
        let raised_at =
            backtraces.get(stuck.unwrap_or(0)).and_then(|backtrace| self.raised_at(backtrace));
        let message = "the command was still running when its time was up".to_owned();
        let mut finding = self.blank(
            None,
            Error { class: "Timeout".to_owned(), message, cause: None },
            raised_at,
        );
        let scenes = subjects
            .iter()
            .filter(|_| !self.has_stopped)
            .filter_map(|thread| run.scene_of_thread(*thread));
        for scene in scenes.take(8) {
            finding.candidates.influences.extend(run.influences(
                scene,
                &run.loop_conditions(scene),
                false,
            ));
        }
        let prefix = format!("{}/", self.directory.display());
        let stacks = threads.into_iter().map(|ThreadFacts { name, status, backtrace }| {
            let backtrace =
                backtrace.iter().map(|line| line.strip_prefix(&prefix).unwrap_or(line).to_owned());
            ThreadStack {
                name: Some(name).filter(|name| !name.is_empty()),
                status,
                backtrace: backtrace.collect(),
            }
        });
        finding.failure.threads = stacks.collect();
        finding
    }

    fn blank(&self, test: Option<String>, error: Error, raised_at: Option<Location>) -> Finding {
        let mut failure = Failure::new(error);
        (failure.test, failure.raised_at) = (test, raised_at);
        if self.trace.dropped > 0 {
            let kept = self.trace.end();
            failure.notes.push(format!(
                "older events were dropped to bound memory; the last {kept} were kept"
            ));
        }
        Finding {
            process: String::new(),
            failure,
            candidates: Candidates::default(),
            is_second_hand: false,
            at: self.trace.end(),
        }
    }

    fn why_unrecorded(&self) -> String {
        if self.has_stopped {
            return "recording stopped when the program started a Ractor".to_owned();
        }
        "no recorded code was running when this was raised; `--into NAME` records a library too"
            .to_owned()
    }

    fn is_raised_in_recorded_code(&self, thrown: &Thrown) -> bool {
        thrown.backtrace.first().is_some_and(|(path, _)| self.program.file_named(path).is_some())
    }

    fn raised_at(&self, backtrace: &[(String, u32)]) -> Option<Location> {
        let recorded = backtrace.iter().find_map(|(path, line)| {
            let file = self.program.file_named(path)?;
            let excerpt = file.span_of_line(*line).map(|span| file.excerpt(&span));
            Some(Location { file: file.source.shown_path.clone(), line: *line, excerpt })
        });
        recorded.or_else(|| {
            let (path, line) = backtrace.first()?;
            let path = Path::new(path).strip_prefix(self.directory).unwrap_or(Path::new(path));
            Some(Location { file: path.display().to_string(), line: *line, excerpt: None })
        })
    }

    fn explain_syntax(&self, file: File, finding: &mut Finding) {
        let Some((span, reason)) = file.syntax_error() else { return };
        let location = location_in(&file, &span);
        finding.failure.raised_at = Some(location.clone());
        finding.failure.origin = Some(Origin { location, reason });
    }

    fn explain(&self, run: &Run<'a>, blame: Blame<'a>, scene: Scene, finding: &mut Finding) {
        let mut blamed = Vec::new();
        let mut origin = None;
        let failure = &mut finding.failure;
        match blame {
            Blame::Code(node, reason) => origin = Some((node, reason)),
            Blame::Unclear => failure
                .notes
                .push("the recording does not single out one value as the cause".to_owned()),
            Blame::Value { lead, start, fault } => {
                let trail = run.trail(lead, start, fault);
                let last = trail.steps[trail.steps.len() - 1];
                failure.chain = self.chain(&trail.steps);
                origin = trail.reason.map(|reason| (last.moment.node, reason));
                if trail.is_lost && !matches!(fault, Fault::Unexpected) {
                    let expression = self.program.expression(last.moment.node);
                    failure.notes.push(format!(
                        "the recording does not show where `{expression}` got its value"
                    ));
                    finding.candidates.unseen_writes = self.writes_like(last);
                }
                blamed = vec![start, last];
            }
        }
        let influences = run.influences(scene, &blamed, failure.test.is_some());
        // A check that refuses what a library computed does not tell where the library went wrong.
        let is_library = |node| self.program.file_of(node).source.is_library;
        let is_computed = influences.iter().any(|it| is_library(it.node) && it.weight > 0.5);
        let is_checked = failure.test.is_some() || run.is_explicit_raise(scene);
        let is_given = blamed.last().is_some_and(|last| {
            !is_library(last.moment.node)
                && (last.value.is_nil() || run.is_constant(last.moment.node))
        });
        origin.take_if(|_| is_checked && is_computed && !is_given && !blamed.is_empty());
        failure.origin = origin.clone().map(|(node, reason)| self.origin(node, reason));
        finding.candidates.origin = origin;
        finding.candidates.keep_strongest(influences);

        finding.at = scene.at;
    }

    /// The assignments in the source that could have set what a step read.
    fn writes_like(&self, read: Sighting) -> Vec<NodeId> {
        let name = match &self.program[read.moment.node].kind {
            Kind::Read(variable) | Kind::Write { variable, .. } => variable.name.to_string(),
            Kind::Call(call) => format!("@{}", call.name),
            _ => return Vec::new(),
        };
        let method = self.program.method_of(read.moment.node);
        let is_local = name.starts_with(|first: char| first.is_lowercase() || first == '_');
        let ids = if is_local { method..self.program[method].end } else { self.program.ids() };
        ids.filter(|&id| self.program[id].written().is_some_and(|(own, _)| own == name))
            .take(3)
            .collect()
    }

    pub fn origin(&self, node: NodeId, reason: String) -> Origin {
        Origin { location: location(self.program, node), reason }
    }

    /// One step for each line that the value passed through, and its two ends.
    pub fn chain(&self, sightings: &[Sighting]) -> Vec<Step> {
        let line = |it: &Sighting| {
            (self.program[it.moment.node].file, self.program.line_of(it.moment.node))
        };
        let is_written = |it: &Sighting| !self.program.is_generated(it.moment.node);
        let (last, before) = sightings.split_last().unzip();
        let sightings: Vec<Sighting> = before
            .unwrap_or_default()
            .iter()
            .copied()
            .filter(is_written)
            .chain(last.copied())
            .collect();
        let runs: Vec<&[Sighting]> =
            sightings.chunk_by(|left, right| line(left) == line(right)).collect();
        let mut kept: Vec<Sighting> = runs.iter().map(|run| run[0]).collect();
        if let Some([_, .., last]) = runs.last() {
            kept.truncate((kept.len() - 1).max(1));
            kept.push(*last);
        }
        if kept.len() > CHAIN_LENGTH {
            kept.drain(CHAIN_LENGTH / 2..kept.len() - CHAIN_LENGTH / 2);
        }
        let steps = kept.iter().map(|sighting| Step {
            location: location(self.program, sighting.moment.node),
            expression: self.program.expression(sighting.moment.node),
            value: shortened(&sighting.value.show(), 100),
            is_element: sighting.aspect == Aspect::Element,
        });
        steps.collect()
    }
}
