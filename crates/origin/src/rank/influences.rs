//! How strongly each site of the slice bears on a failure, and what is said of it.

use std::ops::Range;

use girb_trace::{Shape, SiteId, StepId};
use rustc_hash::FxHashMap;

use crate::edges::invocation::Invocation;
use crate::edges::past::{Aspect, Past, Sighting};
use crate::edges::places::Lookup;
use crate::edges::slice::{self, COPIED, LOCATED, Visit};
use crate::edges::{conditions, verdicts};
use crate::rules::anomalies::surprise;
use crate::rules::comparisons;
use crate::rules::expectations::Clue;
use crate::rules::origins::nil_reasons::why_nil;
use crate::rules::raise_site::RaiseSite;
use crate::wording::{because, given, near_key, statement};

/// Bounds what a suite with many failures keeps until it ends.
const KEPT: usize = 1500;
/// The rest of a result counts for less, once the part that is wrong is known.
const BESIDE_WRONG_PART: f32 = 0.85;
const NEXT_CLUE: f32 = 0.97;

pub struct Influence {
    pub site: SiteId,
    pub weight: f32,
    /// It only passes a value on, or leads to other code.
    pub is_copy: bool,
    pub is_surprising: bool,
    /// Which run of the site it is. It means nothing once more steps have come.
    pub step: StepId,
    pub reason: String,
}

/// `blamed` are the values that the failure is known to be about. The strongest come first.
pub fn influences<'a>(
    past: &Past<'a>,
    raise: RaiseSite,
    blamed: &[Sighting<'a>],
    wrong_part: Option<Sighting<'a>>,
    clues: &[Clue<'a>],
    hints: &[(f32, Sighting<'a>)],
    ignored: Range<StepId>,
) -> Vec<Influence> {
    let failing = raise.failing(past);
    let guard =
        raise.is_explicit(past).then(|| conditions::guard_of(past, failing.moment)).flatten();
    let whole = if wrong_part.is_some() || !clues.is_empty() { BESIDE_WRONG_PART } else { 1.0 };
    let mut starts: Vec<_> =
        blamed.iter().map(|it| (whole, *it)).chain(guard.map(|it| (COPIED, it))).collect();
    starts.extend(wrong_part.map(|it| (1.0, it)));
    starts.extend(clues.iter().zip(0..).map(|(it, index)| (NEXT_CLUE.powi(index), it.sighting)));
    starts.extend(hints);
    starts.push((if blamed.is_empty() && clues.is_empty() { 1.0 } else { LOCATED }, failing));

    behind(past, &starts, clues, ignored)
}

/// Each start has its weight. The strongest come first.
pub fn behind<'a>(
    past: &Past<'a>,
    starts: &[(f32, Sighting<'a>)],
    clues: &[Clue<'a>],
    ignored: Range<StepId>,
) -> Vec<Influence> {
    let mut found: FxHashMap<SiteId, (Visit, Option<String>)> = FxHashMap::default();
    slice::walk(past, starts, ignored, |visit| {
        let known = found.get(&visit.sighting.moment.site).map(|(_, surprise)| surprise.is_some());
        let surprise =
            (known != Some(true) && visit.is_prompt).then(|| oddness(past, &visit)).flatten();
        if known.is_none() || surprise.is_some() {
            found.insert(visit.sighting.moment.site, (visit, surprise));
        }
    });
    for clue in clues.iter().rev() {
        if let Some((visit, surprise)) = found.get_mut(&clue.sighting.moment.site) {
            (visit.is_copy, *surprise) = (false, Some(clue.reason.clone()));
        }
    }
    let mut found: Vec<_> = found.into_iter().collect();
    found.sort_by(|(left, (own, _)), (right, (other, _))| {
        other.weight.total_cmp(&own.weight).then(left.cmp(right))
    });
    past.refuel();
    let strongest = found.into_iter().take(KEPT).map(
        |(site, (Visit { sighting, weight, is_copy, .. }, surprise))| Influence {
            site,
            weight,
            is_copy,
            is_surprising: surprise.is_some(),
            step: sighting.moment.time,
            reason: surprise.unwrap_or_else(|| description(past, sighting)),
        },
    );
    strongest.collect()
}

fn oddness<'a>(past: &Past<'a>, visit: &Visit<'a>) -> Option<String> {
    let aspect = visit.sighting.aspect;
    let is_whole = aspect == Aspect::Changed || (aspect == Aspect::Result && !visit.is_copy);
    let sighting = is_whole.then(|| past.sighting(visit.sighting.moment.at))?;
    surprise(past, sighting).or_else(|| comparisons::trap(past, sighting)).or_else(|| {
        let call = sighting.value.is_nil().then(|| Invocation::at(past, sighting.moment))??;
        let lookup = Lookup::of(&call).filter(|lookup| lookup.container.shape() == Shape::Hash)?;
        near_key(lookup.container, lookup.key?).map(|_| why_nil(past, sighting))
    })
}

fn description(past: &Past, sighting: Sighting) -> String {
    match sighting.aspect {
        Aspect::Changed if past.site(sighting).written().is_some() => {
            statement(past, past.sighting(sighting.moment.at))
        }
        Aspect::Running => {
            format!("`{}` was running{}", past.expression(sighting), given(past, sighting))
        }
        _ if verdicts::is_verdict(past, sighting) => {
            statement(past, sighting) + &because(past, sighting)
        }
        _ => statement(past, sighting),
    }
}
