//! What the rules for Rails found, as the report holds it.

use std::path::Path;

use girb_trace::{Excerpt, Program, SiteId};
use rustc_hash::FxHashSet;

use crate::presenting::{location, location_in};
use crate::rank::{Candidates, SUSPECTS};
use crate::report::{Condition, Failure, Location, Origin, Query, Step, Suspect};
use crate::rules::rails::{self, Evidence, Place, Remark, Ruling};

/// Suspects that take their places among those that are ranked.
#[derive(Default)]
pub struct Remarks {
    leading: Vec<Suspect>,
    trailing: Vec<Suspect>,
}

impl Remarks {
    /// Puts the rest of the evidence into the failure, and rules on its origin.
    pub fn of(
        program: &Program,
        evidence: Evidence,
        directory: &Path,
        (failure, candidates): (&mut Failure, &mut Candidates),
    ) -> Remarks {
        let all = |remarks: Vec<Remark>| {
            remarks.into_iter().map(|it| suspect(program, it, directory)).collect()
        };
        let mut remarks =
            Remarks { leading: all(evidence.leading), trailing: all(evidence.trailing) };
        failure.query = evidence.query.map(|it| query(program, it));
        if !matches!(evidence.ruling, Ruling::Stands) {
            let birth = candidates.origin.take().filter(|(site, _)| !program[*site].is_test);
            let birth = birth.map(|(site, reason)| Remark { place: Place::Site(site), reason });
            remarks
                .leading
                .extend(all(birth.into_iter().filter(|_| remarks.leading.is_empty()).collect()));
        }
        if let Ruling::Moved(remark, value) = evidence.ruling {
            let first = suspect(program, remark, directory);
            // Among many methods, a missing row is often there by design.
            if !candidates.has_many_methods() {
                let location = first.location.clone();
                let expression =
                    location.excerpt.iter().map(|it| &it.text[it.span.clone()]).collect();
                failure.chain.push(Step {
                    location: location.clone(),
                    expression,
                    value,
                    is_element: false,
                });
                failure.origin = Some(Origin { location, reason: first.reason.clone() });
            }
            remarks.leading.insert(0, first);
        }
        remarks
    }

    pub fn trail_with(&mut self, program: &Program, site: SiteId, reason: String) {
        self.trailing.push(suspect(
            program,
            Remark { place: Place::Site(site), reason },
            Path::new(""),
        ));
    }

    /// `own` of the failure's suspects come before the first in a test.
    pub fn merge(&self, failure: &mut Failure, own: usize) {
        let place = |it: &Suspect| it.location.to_string();
        let first = failure.suspects.first().map(place);
        let is_origin_first =
            first.is_some() && first == failure.origin.as_ref().map(|it| it.location.to_string());
        let start = usize::from(is_origin_first && self.leading.first().map(place) != first);
        let own = own.max(start);
        failure.suspects.splice(own..own, self.trailing.iter().cloned());
        failure.suspects.splice(start..start, self.leading.iter().cloned());
        let mut seen = FxHashSet::default();
        failure.suspects.retain(|it| seen.insert(place(it)));
        failure.suspects.truncate(SUSPECTS);
        if failure.suspects.first().map(place) != first {
            (failure.confidence, failure.source, failure.calls) = (None, Vec::new(), Vec::new());
        }
    }
}

fn suspect(program: &Program, remark: Remark, directory: &Path) -> Suspect {
    let (location, site) = match remark.place {
        Place::Site(site) => (location(program, site), Some(site)),
        Place::Line(site, line) => {
            let file = program.file_of(site);
            let span = file.span_of_line(line).unwrap_or(program[site].span.clone());
            (location_in(file, &span), Some(site))
        }
        Place::Fixture(place, text) => {
            let path = Path::new(&place.path);
            let file = path.strip_prefix(directory).unwrap_or(path).display().to_string();
            let span = text.len() - text.trim_start().len()..text.len();
            (Location::new(file, place.line, Some(Excerpt { text, span })), None)
        }
    };
    let method = site.map(|it| program.scope_of(it).title.to_string()).unwrap_or_default();
    Suspect { location, method, reason: remark.reason, change: None, is_remote: false }
}

fn query(program: &Program, query: rails::Query) -> Query {
    let conditions = query.clauses.into_iter().map(|it| Condition {
        sql: it.sql,
        location: it.site.map(|site| location(program, site)),
        scope: it.scope,
        verdict: it.verdict,
    });
    Query {
        location: location(program, query.site),
        sql: query.sql,
        conditions: conditions.collect(),
    }
}
