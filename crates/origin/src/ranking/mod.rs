//! Ranks suspects: lines of the project, and methods of libraries.

mod libraries;

use rustc_hash::{FxHashMap, FxHashSet};

pub use libraries::Activity;

use crate::finding::location;
use crate::program::{Kind, NodeId, Program, Role};
use crate::report::Suspect;
use crate::slice::Influence;

const SUSPECTS: usize = 5;
const INFLUENCES: usize = 1500;

/// What may be to blame for one failure.
#[derive(Default)]
pub struct Candidates {
    pub origin: Option<(NodeId, String)>,
    pub unseen_writes: Vec<NodeId>,
    pub influences: Vec<Influence>,
    pub activity: Activity,
}

impl Candidates {
    /// Bounds what a suite with many failures keeps until it ends.
    pub fn keep_strongest(&mut self, mut influences: Vec<Influence>) {
        influences.sort_by(|left, right| {
            right.weight.total_cmp(&left.weight).then(left.node.cmp(&right.node))
        });
        influences.truncate(INFLUENCES);
        self.influences = influences;
    }
}

/// How many passing and failing tests ran each expression.
#[derive(Default)]
pub struct Spectrum {
    passes: u32,
    failures: u32,
    counts: FxHashMap<NodeId, (u32, u32)>,
}

impl Spectrum {
    pub fn add_pass(&mut self, nodes: impl Iterator<Item = NodeId>) {
        self.passes += 1;
        for node in nodes.collect::<FxHashSet<_>>() {
            self.counts.entry(node).or_default().0 += 1;
        }
    }

    pub fn add_failure(&mut self, nodes: impl Iterator<Item = NodeId>) {
        self.failures += 1;
        for node in nodes.collect::<FxHashSet<_>>() {
            self.counts.entry(node).or_default().1 += 1;
        }
    }

    /// Ochiai's measure: 1 for what all the failing tests ran and no passing one did.
    fn suspicion(&self, node: NodeId) -> Option<f32> {
        let &(passed, failed) = self.counts.get(&node).filter(|_| self.passes > 0)?;
        Some(failed as f32 / ((self.failures * (failed + passed)) as f32).sqrt().max(1.0))
    }

    fn only_failures_ran(&self, node: NodeId) -> bool {
        self.passes > 0 && self.counts.get(&node).is_some_and(|&(passed, _)| passed == 0)
    }
}

fn score(program: &Program, influence: &Influence, spectrum: &Spectrum) -> f32 {
    let kind = match program[influence.node].kind {
        _ if influence.is_surprising => 1.7,
        _ if influence.is_copy => 0.4,
        Kind::Literal | Kind::Array | Kind::Hash => 0.75,
        _ => 1.0,
    };
    let place = if influence.is_in_test { 0.25 } else { 1.0 };
    influence.weight * kind * place * (0.5 + spectrum.suspicion(influence.node).unwrap_or(0.3))
}

/// A symbol or a key on its own says less than the call that it is given to, so that is shown in its place.
fn shown_for<'a>(
    program: &Program,
    influence: &'a Influence,
    all: &'a [Influence],
) -> &'a Influence {
    let node = &program[influence.node];
    let is_name = matches!(node.kind, Kind::Literal)
        && node.role == Role::Positional
        && program[node.parent].call().is_some_and(|call| {
            ["[]", "dig", "fetch"].contains(&&*call.name)
                || program.expression(influence.node).starts_with(':')
        });
    let call = || all.iter().find(|it| it.node == node.parent);
    is_name.then(call).flatten().unwrap_or(influence)
}

pub fn suspects(program: &Program, candidates: &Candidates, spectrum: &Spectrum) -> Vec<Suspect> {
    let is_library = |node: NodeId| program.file_of(node).source.is_library;
    let mut scored: Vec<_> =
        candidates.influences.iter().map(|it| (score(program, it, spectrum), it)).collect();
    scored.sort_by(|left, right| right.0.total_cmp(&left.0).then(right.1.node.cmp(&left.1.node)));
    let lines = scored
        .iter()
        .filter(|(_, it)| !is_library(it.node) && !program.is_generated(it.node))
        .map(|(_, it)| {
            let it = shown_for(program, it, &candidates.influences);
            let is_telling = spectrum.only_failures_ran(it.node) && !it.is_in_test;
            (
                it.node,
                format!(
                    "{}{}",
                    it.reason,
                    if is_telling { "; no passing test ran this" } else { "" }
                ),
            )
        });
    let unseen =
        candidates.unseen_writes.iter().filter(|&&node| !program.is_generated(node)).map(|&node| {
            (node, "this may have set it, but the recording does not show that".to_owned())
        });
    let methods = candidates.activity.rank(program, &scored);
    let is_found_in_project =
        candidates.origin.as_ref().is_some_and(|(node, _)| !is_library(*node));
    let surprises =
        scored.iter().filter(|(_, it)| it.is_surprising && !is_library(it.node)).take(2);
    let ranked = candidates
        .origin
        .clone()
        .into_iter()
        .chain(unseen)
        .chain(
            surprises.filter(|_| !methods.is_empty()).map(|(_, it)| (it.node, it.reason.clone())),
        )
        .chain(
            methods.iter().take(if is_found_in_project { SUSPECTS - 2 } else { SUSPECTS }).cloned(),
        )
        .chain(lines);
    let mut seen = FxHashSet::default();
    let distinct = ranked.filter(|&(node, _)| {
        let place = if is_library(node) { program.method_of(node) } else { node };
        seen.insert((program[node].file, program.line_of(place)))
    });
    let suspects = distinct.take(SUSPECTS).map(|(node, reason)| Suspect {
        location: location(program, node),
        method: program.scope_of(node).title.to_string(),
        reason,
    });
    suspects.collect()
}
