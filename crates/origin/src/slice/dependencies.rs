//! The whole slice behind some values: all that they were computed from, and all that chose the way.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::containers::Place;
use super::invocation::Invocation;
use super::{Aspect, Moment, Run, Scene, Sighting};
use crate::program::{Home, Kind, NodeId, Role, Style};
use crate::trace::{Identity, Shape};

const VISITS: usize = 12_000;
/// Later passes through one expression add little.
const VISITS_PER_NODE: u32 = 12;
const RECENT_CHANGES: usize = 16;
const RECENT_CALLEES: usize = 8;

// How much of a step's weight passes to what it depends on.
const COPIED: f32 = 0.995;
const COMPUTED: f32 = 0.93;
const CHANGED: f32 = 0.9;
const LOCATED: f32 = 0.75;
const CHOSEN: f32 = 0.75;
const PASSED_BY: f32 = 0.6;

/// How strongly an expression bears on a failure.
pub struct Influence {
    pub node: NodeId,
    pub weight: f32,
    /// It only passes a value on, or leads to other code.
    pub is_copy: bool,
    pub is_surprising: bool,
    /// It changed an object or one of its variables.
    pub is_change: bool,
    /// It ran as part of the failing test's own code.
    pub is_in_test: bool,
    pub reason: String,
}

struct Weighted<'a>(f32, Sighting<'a>);

impl Ord for Weighted<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0).then(self.1.moment.at.cmp(&other.1.moment.at))
    }
}

impl PartialOrd for Weighted<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Weighted<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Weighted<'_> {}

struct Walk<'a> {
    queue: BinaryHeap<Weighted<'a>>,
    opened: FxHashSet<(Identity, usize)>,
    entered: FxHashSet<u32>,
}

impl<'a> Walk<'a> {
    fn add(&mut self, weight: f32, sightings: impl IntoIterator<Item = Sighting<'a>>) {
        self.queue.extend(sightings.into_iter().map(|sighting| Weighted(weight, sighting)));
    }
}

impl<'a> Run<'a> {
    /// `blamed` are the values that the failure is known to be about.
    pub fn influences(
        &self,
        scene: Scene,
        blamed: &[Sighting<'a>],
        is_test: bool,
    ) -> Vec<Influence> {
        self.fuel.set(super::FUEL);
        let mut walk = Walk {
            queue: BinaryHeap::new(),
            opened: FxHashSet::default(),
            entered: FxHashSet::default(),
        };
        let last = self.sighting(scene.after);
        let failing =
            scene.operation.map_or(last, |moment| moment.seeing(last.value, Aspect::Running));
        walk.add(1.0, blamed.iter().copied());
        if self.is_explicit_raise(scene) {
            walk.add(COPIED, self.guard_of(failing.moment));
        }
        walk.add(if blamed.is_empty() { 1.0 } else { LOCATED }, [failing]);
        let callers = std::iter::successors(Some(failing.moment), |call| self.caller(call.frame));
        let test = callers
            .take(10_000)
            .last()
            .and_then(|it| self.trace.self_of(it.frame))
            .filter(|_| is_test);

        let mut seen = FxHashSet::default();
        let mut visits: FxHashMap<NodeId, u32> = FxHashMap::default();
        let mut found: FxHashMap<NodeId, Influence> = FxHashMap::default();
        while let Some(Weighted(weight, sighting)) =
            walk.queue.pop().filter(|_| seen.len() < VISITS)
        {
            let node = sighting.moment.node;
            let count = visits.entry(node).or_default();
            if *count >= VISITS_PER_NODE
                || !seen.insert((sighting.moment.at, node, sighting.aspect))
            {
                continue;
            }
            *count += 1;
            let is_copy = self.expand(sighting, weight, &mut walk);
            let known = found.get(&node).map(|known| known.is_surprising);
            let surprise = if known == Some(true) { None } else { self.oddness(sighting, is_copy) };
            if known.is_none() || surprise.is_some() {
                let is_in_test =
                    test.is_some() && self.trace.self_of(sighting.moment.frame) == test;
                let is_surprising = surprise.is_some();
                let is_change = sighting.aspect == Aspect::Changed
                    || matches!(self.program[node].written(), Some((_, Home::Instance)));
                let reason = surprise.unwrap_or_else(|| self.description(sighting));
                found.insert(
                    node,
                    Influence {
                        node,
                        weight,
                        is_copy,
                        is_surprising,
                        is_change,
                        is_in_test,
                        reason,
                    },
                );
            }
        }
        found.into_values().collect()
    }

    fn oddness(&self, sighting: Sighting<'a>, is_copy: bool) -> Option<String> {
        let is_whole = matches!(sighting.aspect, Aspect::Result | Aspect::Changed);
        let sighting =
            Some(sighting).filter(|it| is_whole && (!is_copy || it.aspect == Aspect::Changed))?;
        let sighting = self.sighting(sighting.moment.at);
        self.surprise(sighting).or_else(|| {
            let call = self.invocation(sighting.moment).filter(|_| sighting.value.is_nil())?;
            let lookup =
                self.lookup(&call).filter(|lookup| lookup.container.shape() == Shape::Hash)?;
            self.near_key(lookup.container, lookup.key?).map(|_| self.why_nil(sighting))
        })
    }

    fn description(&self, sighting: Sighting<'a>) -> String {
        match sighting.aspect {
            Aspect::Changed if self.node(sighting).written().is_some() => {
                self.statement(self.sighting(sighting.moment.at))
            }
            Aspect::Running => {
                format!(
                    "`{}` was running{}",
                    self.program.expression(sighting.moment.node),
                    self.given(sighting)
                )
            }
            _ if self.is_verdict(sighting) => {
                format!("{}{}", self.statement(sighting), self.because(sighting))
            }
            _ => self.statement(sighting),
        }
    }

    /// Queues what a step depends on, and says whether the step only copies a value.
    fn expand(&self, sighting: Sighting<'a>, weight: f32, walk: &mut Walk<'a>) -> bool {
        let Sighting { moment, value, aspect } = sighting;
        let source = self.source(sighting).sighting();
        walk.add(weight * COPIED, source);
        let operands = self.operands(moment).into_iter().map(|(_, operand)| operand);
        let call = self.invocation(moment);
        let method = call.as_ref().and_then(|call| self.method_called(call));
        let decider = call.as_ref().and_then(|call| self.decider(call, value)?.sighting());
        let decider = decider.filter(|_| aspect == Aspect::Result && method.is_none());
        walk.add(weight * COPIED, decider);
        let grounds = if self.is_verdict(sighting) { self.grounds(sighting) } else { Vec::new() };
        walk.add(weight * COPIED, grounds.iter().copied());
        let source = source.or(decider).or(grounds.first().copied());
        // A recorded method shows for itself which arguments it used.
        let share = match (source, method) {
            (_, Some(_)) if aspect != Aspect::Running => PASSED_BY,
            (Some(_), _) | (_, Some(_)) => LOCATED,
            _ => COMPUTED,
        };
        walk.add(weight * share, operands);
        if source.is_none() && method.is_none() {
            let callees = self.callees(moment);
            let recent = callees.iter().rev().take(RECENT_CALLEES).chain(callees.first());
            walk.add(weight * COMPUTED, recent.filter_map(|&frame| self.result_of(frame)));
        }
        walk.add(weight * COMPUTED, self.replaced(sighting, call.as_ref()));
        let changes = self.trace.changes(value, moment.at);
        // The reads of an object's variables lead to their writes, unless the whole object is blamed.
        let is_opened = value.shape() != Shape::Object || weight > COMPUTED;
        let has_contents = !matches!(aspect, Aspect::Changed | Aspect::Running);
        if has_contents && walk.opened.insert((value.identity(), changes.len())) {
            let is_call =
                |&&id: &&u32| is_opened || self.program[self.trace.event(id).node].call().is_some();
            let recent = changes.iter().rev().filter(is_call).take(RECENT_CHANGES);
            walk.add(
                weight * CHANGED,
                recent.map(|&id| self.sighting(id).moment.seeing(value, Aspect::Changed)),
            );
        }
        self.expand_control(moment, weight, walk);
        let is_name = matches!(
            self.node(sighting).kind,
            Kind::Read(_) | Kind::SelfValue | Kind::Parameter { has_default: false, .. }
        );
        // Such as `Item = Struct.new(:price)`.
        let is_definition = value.shape() == Shape::Module
            && aspect == Aspect::Result
            && self.node(sighting).role == Role::Assigned;
        (source.is_some() || is_name || is_definition || aspect == Aspect::Running)
            && aspect != Aspect::Changed
    }

    fn expand_control(&self, moment: Moment, weight: f32, walk: &mut Walk<'a>) {
        walk.add(weight * CHOSEN, self.enclosing_conditions(moment));
        if walk.entered.insert(moment.frame) {
            walk.add(weight * PASSED_BY, self.earlier_conditions(moment).take(RECENT_CHANGES));
            let entry = self.trace.self_of(moment.frame);
            // The `require` that ran a file chose nothing in it.
            let is_called = self.program.scope_of(moment.node).style != Style::Body;
            let caller = self.caller(moment.frame).filter(|_| is_called).zip(entry);
            walk.add(
                weight * CHOSEN,
                caller.map(|(call, object)| call.seeing(object, Aspect::Running)),
            );
        }
    }

    /// The value that an assignment such as `a += 1` started from.
    fn replaced(
        &self,
        sighting: Sighting<'a>,
        call: Option<&Invocation<'a>>,
    ) -> Option<Sighting<'a>> {
        let moment = sighting.moment;
        if let Kind::Write { variable, operator: Some(_) } = &self.node(sighting).kind {
            return self
                .last_write(moment, variable, None)
                .filter(|_| variable.home != Home::Constant);
        }
        let lookup = self.lookup(call.filter(|call| call.call.operator.is_some())?)?;
        let Place::Key(key) = &lookup.place else { return None };
        self.last_store(lookup.container, key, moment.at)
    }
}
