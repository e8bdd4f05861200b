//! Which of many checks decided a boolean.

use super::containers::Place;
use super::flow::Source;
use super::invocation::Invocation;
use super::{Run, Sighting};
use crate::program::{Kind, NodeId, Role, Variable};
use crate::trace::Value;

/// How far back the conditions that could have flipped a flag are looked for.
const HISTORY: usize = 20_000;

fn is_truthy(value: Value) -> bool {
    !value.is_nil() && (!value.is_boolean() || value.text() == "true")
}

impl<'a> Run<'a> {
    /// The one answer at which `all?`, `any?` or `none?` stopped.
    pub(super) fn decider(&self, call: &Invocation<'a>, verdict: Value<'a>) -> Option<Source<'a>> {
        let stops_at_truthy = match (call.name.as_str(), is_truthy(verdict)) {
            ("all?", false) => false,
            ("any?", true) | ("none?", false) => true,
            _ => return None,
        };
        let stops = |answer: Value| is_truthy(answer) == stops_at_truthy;
        if call.call.has_block {
            let last = self.result_of(self.callees(call.moment).pop()?)?;
            return stops(last.value).then_some(Source::Earlier(last));
        }
        let answers = call.object.filter(|it| it.is_collection() && call.operands.is_empty())?;
        let (_, first) = answers.members().find(|(_, answer)| stops(*answer))?;
        self.inside(answers, &Place::Nth(0), first, call.moment.at)
    }

    /// For `flag &= check` and `flag |= check`, the flag if it had this value already, or else the check.
    pub(super) fn accumulated(&self, write: Sighting<'a>, flag: &Variable) -> Option<Source<'a>> {
        let sides = [
            self.last_write(write.moment, flag, None),
            self.operand(write.moment, &Role::Assigned),
        ];
        sides.into_iter().flatten().find(|it| it.value == write.value).map(Source::Earlier)
    }

    /// A `true` or `false` in the source says nothing by itself: what led to it is what counts.
    pub(super) fn is_verdict(&self, sighting: Sighting<'a>) -> bool {
        let node = self.node(sighting);
        matches!(node.kind, Kind::Literal)
            && sighting.value.is_boolean()
            && matches!(node.role, Role::Value | Role::Assigned)
    }

    /// The conditions that led to a verdict, or else those that kept its method from the opposite one.
    pub(super) fn grounds(&self, verdict: Sighting<'a>) -> Vec<Sighting<'a>> {
        let mut grounds = self.enclosing_conditions(verdict.moment);
        if !grounds.is_empty() {
            return grounds;
        }
        let mut conditions = self.conditions_of_opposite(verdict);
        let Some(frame) = self.outwards(verdict.moment.frame).last() else { return grounds };
        let run = self.trace.frame(frame);
        for id in (run.entry.unwrap_or(0)..=run.last).rev().take(HISTORY) {
            if conditions.is_empty() || !self.spend(1) {
                break;
            }
            let event = self.trace.event(id);
            let found = conditions.iter().position(|&it| self.program.is_within(event.node, it));
            if let Some(index) = found.filter(|_| self.outwards(event.frame).any(|it| it == frame))
            {
                conditions.swap_remove(index);
                grounds.push(self.sighting(id));
            }
        }
        grounds
    }

    /// The conditions in a verdict's method under which the opposite takes its place.
    fn conditions_of_opposite(&self, verdict: Sighting<'a>) -> Vec<NodeId> {
        let program = self.program;
        let flag =
            |literal: NodeId| program[program[literal].parent].written().map(|(name, _)| name);
        let opposite = if is_truthy(verdict.value) { "false" } else { "true" };
        let method = program.method_of(verdict.moment.node);
        let opposites = (method..program[method].end).filter(|&id| {
            self.spend(1)
                && matches!(program[id].kind, Kind::Literal)
                && program.file_of(id).text(&program[id].span) == opposite
                && flag(id) == flag(verdict.moment.node)
        });
        let mut conditions: Vec<_> = opposites.flat_map(|id| self.conditions_around(id)).collect();
        conditions.sort_unstable();
        conditions.dedup();
        conditions
    }
}
