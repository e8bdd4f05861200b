//! Ranks suspects: lines of the project, and methods of libraries.

pub mod influences;
pub mod libraries;
mod signals;

use girb_trace::{Does, Kind, Program, Role, Run, SiteId, Summary};
use influences::Influence;
use libraries::Activity;
use rustc_hash::FxHashSet;
use signals::{SIGNALS, score};

const SUSPECTS: usize = 5;

/// What may be to blame for one failure.
#[derive(Default)]
pub struct Candidates {
    pub origin: Option<(SiteId, String)>,
    pub unseen_writes: Vec<SiteId>,
    pub influences: Vec<Influence>,
    pub activity: Activity,
}

/// A symbol or a key on its own says less than the message that it is given to, so that is shown in its place.
fn shown_for<'a>(
    program: &Program,
    influence: &'a Influence,
    all: &'a [Influence],
) -> &'a Influence {
    let site = &program[influence.site];
    let is_name = matches!(site.kind, Kind::Literal)
        && site.role == Role::Positional
        && program[site.parent].message().is_some_and(|message| {
            Summary::by_name(&message.name).has(Does::ByKey)
                || program.expression(influence.site).starts_with(':')
        });
    is_name.then(|| all.iter().find(|it| it.site == site.parent)).flatten().unwrap_or(influence)
}

/// Each with its reason, best first. They depend on every test of the run, also on those that came later.
pub fn suspects(run: &Run, candidates: &Candidates) -> Vec<(SiteId, String)> {
    let program = run.program();
    let scored =
        candidates.influences.iter().map(|it| (score(SIGNALS, program, run.coverage(), it), it));
    let mut scored: Vec<_> = scored.collect();
    scored.sort_by(|left, right| right.0.total_cmp(&left.0).then(right.1.site.cmp(&left.1.site)));
    let own = scored.iter().map(|(_, it)| *it).filter(|it| !program.is_library(it.site));
    let lines = own.clone().filter(|it| !program.is_generated(it.site)).map(|it| {
        let it = shown_for(program, it, &candidates.influences);
        let site = &program[it.site];
        let is_telling = !site.is_test
            && run.coverage().of(site.arm).failed > 0
            && run.no_passing_test_ran(site.arm);
        (
            it.site,
            format!("{}{}", it.reason, if is_telling { "; no passing test ran this" } else { "" }),
        )
    });
    let unseen = candidates.unseen_writes.iter().filter(|&&site| !program.is_generated(site));
    let unseen = unseen.map(|&site| {
        (site, "this may have set it, but the recording does not show that".to_owned())
    });
    let is_found_in_project =
        candidates.origin.as_ref().is_some_and(|(site, _)| !program.is_library(*site));
    let methods = candidates.activity.rank(
        program,
        &scored,
        if is_found_in_project { SUSPECTS - 2 } else { SUSPECTS },
    );
    let surprises = own.filter(|it| it.is_surprising).take(if methods.is_empty() { 0 } else { 2 });
    let ranked = candidates.origin.clone().into_iter().chain(unseen);
    let ranked =
        ranked.chain(surprises.map(|it| (it.site, it.reason.clone()))).chain(methods).chain(lines);
    let mut seen = FxHashSet::default();
    let distinct = ranked.filter(|&(site, _)| {
        let place = if program.is_library(site) { program.method_of(site) } else { site };
        seen.insert((program[site].file, program.line_of(place)))
    });
    distinct.take(SUSPECTS).collect()
}
