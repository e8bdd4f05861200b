//! The dynamic backward slice: from a failure to the values behind it, and from those to their birth.

mod arguments;
mod blame;
mod containers;
mod dependencies;
mod effects;
mod flow;
mod frameworks;
mod guards;
mod invocation;
mod keys;
mod lookups;
mod losses;
mod oddities;
mod origin;
mod positions;
mod reasons;
mod scene;
mod unrecorded;
mod verdicts;

use std::cell::Cell;

pub use blame::{Blame, Fault};
pub use dependencies::Influence;
pub use scene::{Scene, Thrown};

use crate::program::{Home, Kind, Node, NodeId, Program, Role};
use crate::trace::{EventId, FrameId, Trace, Value};

/// How many events one question may examine, however long the run was.
const FUEL: usize = 4_000_000;

/// A trace together with the source that it refers to.
pub struct Run<'a> {
    pub program: &'a Program,
    pub trace: &'a Trace,
    fuel: Cell<usize>,
}

/// One evaluation of a node.
#[derive(Clone, Copy)]
pub struct Moment {
    pub node: NodeId,
    pub frame: FrameId,
    /// Everything that led to it has a lower id.
    pub at: EventId,
    /// The frame's last event before it.
    pub previous: Option<EventId>,
}

/// A value at a moment.
#[derive(Clone, Copy)]
pub struct Sighting<'a> {
    pub moment: Moment,
    pub value: Value<'a>,
    pub aspect: Aspect,
}

/// What the value is to the node.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Aspect {
    Result,
    /// What `a += 1` read.
    Prior,
    /// The hash or array that Ruby gathered a call's arguments into.
    Gathered,
    /// An element of its result, or of the collection that it works on.
    Element,
    /// The object that it changed.
    Changed,
    /// Nothing: the node had not finished.
    Running,
}

impl Moment {
    fn seeing(self, value: Value<'_>, aspect: Aspect) -> Sighting<'_> {
        Sighting { moment: self, value, aspect }
    }
}

impl<'a> Run<'a> {
    pub fn new(program: &'a Program, trace: &'a Trace) -> Run<'a> {
        Run { program, trace, fuel: Cell::new(FUEL) }
    }

    /// Takes fuel, and says whether there was enough.
    fn spend(&self, amount: usize) -> bool {
        self.fuel.set(self.fuel.get().saturating_sub(amount));
        self.fuel.get() > 0
    }

    fn node(&self, sighting: Sighting) -> &'a Node {
        &self.program[sighting.moment.node]
    }

    pub fn sighting(&self, id: EventId) -> Sighting<'a> {
        let event = self.trace.event(id);
        let previous = self.trace.previous(id);
        let moment = Moment { node: event.node, frame: event.frame, at: id, previous };
        moment.seeing(self.trace.value(id), Aspect::Result)
    }

    /// The operation that a frame began after an event, as it stood at `at`.
    fn under_way(&self, after: EventId, at: EventId) -> Option<Moment> {
        let node = self.trace.under_way(self.program, after)?;
        Some(Moment { node, frame: self.trace.event(after).frame, at, previous: Some(after) })
    }

    /// The call that led to a frame, directly or through code that was not recorded.
    fn caller(&self, frame: FrameId) -> Option<Moment> {
        let frame = self.trace.frame(frame);
        self.under_way(frame.called_after?, frame.entry?)
    }

    /// The values of a node's children, in the order of the source.
    fn operands(&self, moment: Moment) -> Vec<(&'a Role, Sighting<'a>)> {
        let mut operands = Vec::new();
        let mut last_child = None;
        for id in self.trace.back_from(moment.previous) {
            let event = self.trace.event(id);
            if event.node == moment.node || !self.program.is_within(event.node, moment.node) {
                break;
            }
            if !self.spend(1) {
                break;
            }
            let inside = || self.program.lineage(event.node).take_while(|&it| it != moment.node);
            let child = inside().last();
            if child != last_child && !inside().any(|it| self.program[it].role == Role::Ensure) {
                last_child = child;
                operands.extend(child.map(|child| (&self.program[child].role, self.sighting(id))));
            }
        }
        operands.reverse();
        operands
    }

    fn operand(&self, moment: Moment, role: &Role) -> Option<Sighting<'a>> {
        self.operands(moment).into_iter().rfind(|(own, _)| *own == role).map(|(_, it)| it)
    }

    /// The latest value of a node in a frame.
    fn latest_within(&self, node: NodeId, from: Option<EventId>) -> Option<Sighting<'a>> {
        let mut events = self.trace.back_from(from).take_while(|_| self.spend(1));
        let found = events.find(|&id| self.program.is_within(self.trace.event(id).node, node));
        found.map(|id| self.sighting(id))
    }

    /// The frames that a call ran, other than those that they ran in turn.
    fn callees(&self, call: Moment) -> Vec<FrameId> {
        let Some(previous) = call.previous else { return Vec::new() };
        let entered = self.trace.entered_between(previous, call.at);
        self.spend(entered.len() / 8);
        let is_direct = |&frame: &FrameId| self.trace.frame(frame).called_after == call.previous;
        entered.iter().copied().filter(is_direct).collect()
    }

    fn scope_node(&self, frame: FrameId) -> NodeId {
        self.program[self.trace.event(self.trace.frame(frame).last).node].scope
    }

    /// What a frame gave back, if it ran to its end.
    fn result_of(&self, frame: FrameId) -> Option<Sighting<'a>> {
        let has_role = |id: EventId, role: Role| {
            self.program.lineage(self.trace.event(id).node).any(|it| self.program[it].role == role)
        };
        let mut events = self.trace.back_from(Some(self.trace.frame(frame).last));
        let last = events.find(|&id| !has_role(id, Role::Ensure))?;
        let event = self.trace.event(last);
        let mut lineage = self.program.lineage(event.node).map(|id| &self.program[id]);
        let jumps = |node: &Node| matches!(node.kind, Kind::Jump);
        let stop = lineage.find(|it| jumps(it) || !matches!(it.role, Role::Value | Role::Left));
        let is_scope = matches!(self.program[event.node].kind, Kind::Scope(_));
        (!event.is_start && !is_scope && stop.is_none_or(jumps)).then(|| self.sighting(last))
    }

    /// What a frame was given, in the order of its parameters.
    fn parameters(&self, frame: FrameId) -> Vec<Sighting<'a>> {
        let writes = self.trace.frame(frame).writes.iter().map(|&id| self.sighting(id));
        writes.take_while(|it| matches!(self.node(*it).kind, Kind::Parameter { .. })).collect()
    }

    /// Whether a node is written out in full, so that nothing can have gone wrong before it.
    pub fn is_constant(&self, id: NodeId) -> bool {
        (id..self.program[id].end).all(|inner| match &self.program[inner].kind {
            Kind::Literal | Kind::Array | Kind::Hash | Kind::Built | Kind::Group => true,
            Kind::Read(variable) => variable.home == Home::Constant,
            _ => false,
        })
    }

    fn place(&self, node: NodeId) -> String {
        format!("{}:{}", self.program.file_of(node).source.shown_path, self.program.line_of(node))
    }
}
