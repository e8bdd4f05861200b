//! Steps that explain why something did not happen.

use std::cmp::Reverse;
use std::ops::Range;

use girb_trace::{SiteId, StepId, Value};
use rustc_hash::FxHashSet;

use crate::edges::past::{Past, Sighting};
use crate::edges::withheld;
use crate::rules::fault::Blame;
use crate::wording::statement;

/// With more, none of them singles anything out.
const CLUES: usize = 3;

pub struct Clue<'a> {
    pub sighting: Sighting<'a>,
    pub reason: String,
}

#[derive(Default)]
pub struct Unmet<'a> {
    /// In the place of what the exception alone would be blamed on.
    pub blame: Option<Blame<'a>>,
    /// What the blamed value should have been.
    pub expected: Option<Value<'a>>,
    /// The most telling first.
    pub clues: Vec<Clue<'a>>,
}

impl<'a> Clue<'a> {
    /// The conditions that kept each of `sites` from running, the latest first.
    pub fn why_not(
        past: &Past<'a>,
        steps: &Range<StepId>,
        sites: impl IntoIterator<Item = SiteId>,
    ) -> Vec<Clue<'a>> {
        let turns = sites
            .into_iter()
            .filter_map(|site| Some((withheld::condition(past, steps, site)?, site)));
        let mut turns: Vec<_> = turns.filter(|(turn, _)| !past.site(*turn).is_test).collect();
        // One in the same method says more than one in a caller.
        let is_far = |turn: &Sighting, site| {
            past.program.method_of(turn.moment.site) != past.program.method_of(site)
        };
        turns.sort_by_key(|(turn, site)| (is_far(turn, *site), Reverse(turn.moment.at)));
        let mut seen = FxHashSet::default();
        turns.retain(|(turn, _)| seen.insert(turn.moment.site));
        let clue = |(sighting, site): (Sighting<'a>, SiteId)| {
            let (missed, place) = (past.program.expression(site), past.program.place(site));
            let reason =
                format!("{}, so `{missed}` at {place} did not run", statement(past, sighting));
            Clue { sighting, reason }
        };
        turns.into_iter().take(CLUES).map(clue).collect()
    }
}
