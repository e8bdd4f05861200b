//! Sites and sightings as the report holds them.

use std::ops::Range;

use girb_trace::{File, Program, Shape, SiteId, Style, Value, shortened};

use crate::edges::past::{Aspect, Sighting};
use crate::report::{Difference, Location, Origin, Request, Step, Suspect};
use crate::rules;

/// A longer chain loses its middle.
const CHAIN_LENGTH: usize = 60;

pub fn location(program: &Program, site: SiteId) -> Location {
    let scope = program.scope_of(program.method_of(site));
    let is_named = scope.style == Style::Method && !scope.title.starts_with('<');
    let method = (is_named && !program[site].is_test).then(|| scope.title.clone());
    Location { method, ..location_in(program.file_of(site), &program[site].span) }
}

pub fn location_in(file: &File, span: &Range<u32>) -> Location {
    let path = file.source.shown_path.clone();
    Location::new(path, file.line_at(span.start), Some(file.excerpt(span)))
}

pub fn difference(found: &rules::difference::Difference) -> Difference {
    // Whole, since a secret that was cut could not be told.
    let whole = |it: Value| {
        if it.shape() == Shape::String && it.size().is_some() { it.key() } else { it.show() }
    };
    Difference {
        path: found.path.clone(),
        expected: found.expected.map(whole),
        actual: found.actual.map(whole),
    }
}

pub fn request(request: &girb_trace::Request) -> Request {
    Request { method: request.method.clone(), path: request.path.clone(), status: request.status }
}

pub fn suspect(program: &Program, site: SiteId, reason: String) -> Suspect {
    let method = program.scope_of(site).title.to_string();
    Suspect { location: location(program, site), method, reason, change: None, is_remote: false }
}

pub fn origin(program: &Program, site: SiteId, reason: String) -> Origin {
    Origin { location: location(program, site), reason }
}

/// One step for each line that the value passed through, and its two ends.
pub fn chain(program: &Program, sightings: &[Sighting]) -> Vec<Step> {
    let line = |it: &Sighting| (program[it.moment.site].file, program.line_of(it.moment.site));
    let (last, before) = sightings.split_last().unzip();
    let written =
        before.unwrap_or_default().iter().filter(|it| !program.is_generated(it.moment.site));
    let sightings: Vec<Sighting> = written.chain(last).copied().collect();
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
        location: location(program, sighting.moment.site),
        expression: program.expression(sighting.moment.site),
        value: shortened(&sighting.value.show(), 100),
        is_element: matches!(sighting.aspect, Aspect::Element | Aspect::Stored),
    });
    steps.collect()
}
