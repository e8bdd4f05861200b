//! Ranks suspects: lines of the project, and methods of libraries.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::finding::location;
use crate::program::{Kind, NodeId, Program, Style};
use crate::report::Suspect;
use crate::slice::Influence;
use crate::trace::{EventId, Trace};

const SUSPECTS: usize = 5;

/// What may be to blame for one failure.
#[derive(Default)]
pub struct Candidates {
    pub origin: Option<(NodeId, String)>,
    pub unseen_writes: Vec<NodeId>,
    pub influences: Vec<Influence>,
    /// The libraries' expressions that ran, with how often.
    pub executed: FxHashMap<NodeId, u32>,
    /// Text about the failure, whose words may match a method's name.
    pub hints: String,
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

pub fn executed(program: &Program, trace: &Trace, before: EventId) -> FxHashMap<NodeId, u32> {
    let mut counts = FxHashMap::default();
    for event in trace.events.get(trace.test_start as usize..before as usize).unwrap_or_default() {
        if program.file_of(event.node).source.is_library {
            *counts.entry(event.node).or_default() += 1;
        }
    }
    counts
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

pub fn suspects(program: &Program, candidates: &Candidates, spectrum: &Spectrum) -> Vec<Suspect> {
    let is_library = |node: NodeId| program.file_of(node).source.is_library;
    let mut scored: Vec<_> =
        candidates.influences.iter().map(|it| (score(program, it, spectrum), it)).collect();
    scored.sort_by(|left, right| right.0.total_cmp(&left.0).then(right.1.node.cmp(&left.1.node)));
    let lines = scored.iter().filter(|(_, it)| !is_library(it.node)).map(|(_, it)| {
        let is_telling = spectrum.only_failures_ran(it.node) && !it.is_in_test;
        (
            it.node,
            format!("{}{}", it.reason, if is_telling { "; no passing test ran this" } else { "" }),
        )
    });
    let unseen = candidates.unseen_writes.iter().map(|&node| {
        (node, "this may have set it, but the recording does not show that".to_owned())
    });
    let methods = library_methods(program, candidates, &scored);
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

#[derive(Default)]
struct Method<'a> {
    /// Its step with the highest score.
    best: Option<&'a Influence>,
    /// The summed scores of its steps in the slice.
    bearing: f32,
    /// How many of its expressions ran, and the last of them.
    size: u32,
    last: NodeId,
    runs: u32,
}

fn library_methods(
    program: &Program,
    candidates: &Candidates,
    scored: &[(f32, &Influence)],
) -> Vec<(NodeId, String)> {
    let mut methods: FxHashMap<NodeId, Method> = FxHashMap::default();
    for (&node, &count) in &candidates.executed {
        let owner = program.method_of(node);
        if program.scope_of(owner).style == Style::Method {
            let method = methods.entry(owner).or_default();
            method.size += 1;
            method.last = method.last.max(node);
            method.runs += if node == owner { count } else { 0 };
        }
    }
    for (score, influence) in scored {
        if let Some(method) = methods.get_mut(&program.method_of(influence.node)) {
            method.best = method.best.or(Some(influence));
            method.bearing += score * influence.weight;
        }
    }
    let mut ranked: Vec<_> = methods
        .into_iter()
        .map(|(owner, method)| {
            let closeness = method.best.map_or(0.0, |best| best.weight);
            let score = method.bearing.sqrt() * closeness + 0.02 * (method.size as f32).sqrt();
            (score, owner, method)
        })
        .collect();
    ranked.sort_by(|left, right| right.0.total_cmp(&left.0).then(left.1.cmp(&right.1)));
    let described = ranked.into_iter().take(SUSPECTS + 1).map(|(_, _, method)| match method.best {
        Some(best) => (best.node, best.reason.clone()),
        None => (method.last, "it ran before the failure".to_owned()),
    });
    described.collect()
}
