//! `--cost`: the lines whose change would save most, from the counts of a whole process and a sample of its steps.

mod growth;
mod queries;
mod repeats;
mod scans;
mod waste;
mod work;

use girb_trace::{Process, Program};
use rustc_hash::FxHashSet;

pub use self::waste::Waste;
use self::work::Work;
use crate::edges::past::Past;
use crate::presenting::{location, suspect};
use crate::report::{Finding, FindingKind};

const FINDINGS: usize = 10;

/// Of a process that has ended.
pub fn measure(program: &Program, process: &Process) -> Vec<Waste> {
    let past = Past::new(program, process, None);
    let work = Work::of(&past);
    [queries::find(&past), repeats::find(&work), scans::find(&work), growth::find(&work)]
        .into_iter()
        .flatten()
        .collect()
}

/// The heaviest first, and one of a kind for each line. Queries for several associations each need a change.
pub fn findings(program: &Program, all: &[Waste]) -> Vec<Finding> {
    let mut ranked: Vec<&Waste> = all.iter().collect();
    ranked.sort_by_key(|it| std::cmp::Reverse(it.weight));
    let mut seen = FxHashSet::default();
    ranked.retain(|it| {
        let query = it.others.first().filter(|_| it.kind == FindingKind::RepeatedQuery);
        seen.insert((it.kind, program.place(it.site), query.map(|(site, _)| *site)))
    });
    let findings = ranked.into_iter().take(FINDINGS).map(|it| Finding {
        kind: it.kind,
        location: location(program, it.site),
        reason: it.reason.clone(),
        chain: Vec::new(),
        suspects: it
            .others
            .iter()
            .map(|(site, reason)| suspect(program, *site, reason.clone()))
            .collect(),
    });
    findings.collect()
}
