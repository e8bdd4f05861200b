//! From an explicit `raise` to the value in the condition that led to it.

use super::blame::blame;
use super::{Blame, Fault, Moment, Run, Scene, Sighting};
use crate::program::{Kind, NodeId, Role};
use crate::trace::{EventId, Shape};

const RAISES: &[&str] = &["raise", "fail", "abort", "exit", "exit!", "throw"];
/// A `raise` may sit in a helper, with its condition some callers out.
const HELPER_DEPTH: usize = 3;
const PREDICATE_DEPTH: usize = 8;

impl<'a> Run<'a> {
    pub fn is_explicit_raise(&self, scene: Scene) -> bool {
        let call = scene.operation.and_then(|moment| self.invocation(moment));
        call.is_some_and(|call| {
            call.is(RAISES) && call.receiver.is_none_or(|it| it.value.shape() == Shape::Module)
        })
    }

    pub(super) fn guarded(&self, raise: Moment) -> Blame<'a> {
        let condition = self.guard_of(raise);
        condition.map_or(Blame::Unclear, |condition| self.examined(condition, PREDICATE_DEPTH))
    }

    pub(super) fn guard_of(&self, raise: Moment) -> Option<Sighting<'a>> {
        let callers = std::iter::successors(Some(raise), |call| self.caller(call.frame));
        callers.take(HELPER_DEPTH).find_map(|call| {
            self.enclosing_conditions(call).into_iter().next().or_else(|| self.guard_clause(call))
        })
    }

    /// The conditions that chose the branches around a moment, innermost first.
    pub(super) fn enclosing_conditions(&self, moment: Moment) -> Vec<Sighting<'a>> {
        let conditions = self.conditions_around(moment.node).into_iter();
        conditions.filter_map(|condition| self.latest_within(condition, moment.previous)).collect()
    }

    pub(super) fn conditions_around(&self, node: NodeId) -> Vec<NodeId> {
        let chosen = self.program.lineage(node).filter(|&id| {
            let parent = &self.program[self.program[id].parent];
            matches!(self.program[id].role, Role::Value | Role::Discarded)
                && matches!(
                    parent.kind,
                    Kind::Branch | Kind::PatternBranch | Kind::Logic | Kind::Loop
                )
        });
        let conditions = chosen.filter_map(|branch| {
            let deciders = self.program.children(self.program[branch].parent).filter(|&child| {
                child < branch
                    && matches!(
                        self.program[child].role,
                        Role::Subject | Role::Condition | Role::Left
                    )
            });
            let deciders: Vec<_> = deciders.collect();
            let subject =
                deciders.first().filter(|&&first| self.program[first].role == Role::Subject);
            subject.or(deciders.last()).copied()
        });
        conditions.collect()
    }

    /// The latest conditions of the loops that a scene is in, innermost first.
    pub fn loop_conditions(&self, scene: Scene) -> Vec<Sighting<'a>> {
        let innermost = Moment { previous: Some(scene.after), ..self.sighting(scene.after).moment };
        let calls = std::iter::successors(Some(innermost), |call| self.caller(call.frame));
        let conditions = calls.take(50).flat_map(|call| {
            let loops = self
                .program
                .lineage(call.node)
                .filter(|&id| matches!(self.program[id].kind, Kind::Loop));
            loops.filter_map(move |id| {
                let condition = self.program.children(id).next()?;
                let mut events = self.trace.back_from(call.previous).take(10_000);
                events
                    .find(|&it| self.trace.event(it).node == condition)
                    .map(|it| self.sighting(it))
            })
        });
        conditions.collect()
    }

    /// The conditions that a frame had evaluated before a moment, latest first.
    pub(super) fn earlier_conditions(&self, moment: Moment) -> impl Iterator<Item = Sighting<'a>> {
        let decides = |&id: &EventId| {
            let mut roles =
                self.program.lineage(self.trace.event(id).node).map(|it| &self.program[it].role);
            let role = roles.find(|role| !matches!(role, Role::Value | Role::Left));
            matches!(role, Some(Role::Condition | Role::Subject)) && !self.trace.event(id).is_start
        };
        self.trace.back_from(moment.previous).take(300).filter(decides).map(|id| self.sighting(id))
    }

    /// The condition of a `return if …` that was not taken.
    fn guard_clause(&self, moment: Moment) -> Option<Sighting<'a>> {
        self.earlier_conditions(moment).find(|condition| {
            let mut lineage = self.program.lineage(condition.moment.node);
            lineage.find(|&id| matches!(self.program[id].kind, Kind::Branch)).is_some_and(
                |branch| {
                    (branch..self.program[branch].end)
                        .any(|id| matches!(self.program[id].kind, Kind::Jump))
                },
            )
        })
    }

    /// The value that a condition was about.
    fn examined(&self, condition: Sighting<'a>, depth: usize) -> Blame<'a> {
        let value = condition.value;
        if !(value.is_boolean() || value.is_nil()) || depth == 0 {
            return blame(condition, Fault::Rejected);
        }
        let birth = self.follow(condition).end();
        let test = self.invocation(birth.moment).filter(|call| {
            call.name.ends_with('?')
                || call.is(&["!", "==", "!=", "<", "<=", ">", ">=", "=~", "!~", "===", "match"])
        });
        let Some(test) = test else { return blame(condition, Fault::Rejected) };
        if let (true, Some(negated)) = (test.is(&["!"]), test.receiver) {
            return self.examined(negated, depth - 1);
        }
        let has_key = test.is(&["key?", "has_key?", "include?", "member?"]);
        if let (true, Some(hash), [key]) = (has_key, test.receiver, &test.positional()[..])
            && self.is_constant(key.moment.node)
            && value.text() == "false"
            && hash.value.shape() == Shape::Hash
        {
            return blame(hash, Fault::MissingKey(key.value));
        }
        let variable: Vec<_> =
            test.receiver_and_arguments().filter(|it| !self.is_constant(it.moment.node)).collect();
        let is_equality = test.is(&["==", "!=", "eql?", "equal?"]);
        let is_search = test.is(&["include?", "match?", "=~", "!~", "start_with?", "end_with?"]);
        let fault = match &variable[..] {
            _ if test.is(&["is_a?", "kind_of?", "instance_of?", "respond_to?"]) => Fault::Type,
            [only] if is_equality && !only.value.is_unique() && self.is_written_out(*only) => {
                Fault::Rejected
            }
            [only] if is_search && only.value.size().is_some_and(|size| size > 60) => {
                Fault::Unexpected
            }
            [_] if !is_equality => Fault::Rejected,
            [_, key] if has_key => return blame(*key, Fault::Rejected),
            _ => Fault::Unexpected,
        };
        let computed = variable.iter().find(|it| !self.is_written_out(**it));
        let subject =
            variable.iter().find(|it| it.value.is_nil()).or(computed).or(variable.first());
        subject.map_or(Blame::Unclear, |subject| blame(*subject, fault))
    }

    fn is_written_out(&self, sighting: Sighting<'a>) -> bool {
        let birth = self.follow(sighting).end();
        self.is_constant(birth.moment.node)
            && self.trace.changes(birth.value, sighting.moment.at).is_empty()
    }
}
