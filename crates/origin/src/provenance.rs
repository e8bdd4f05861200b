//! Answers where the value of one expression came from.

use crate::finding::Analyst;
use crate::program::NodeId;
use crate::report::Provenance;
use crate::slice::{Fault, Run};
use crate::trace::EventId;

impl Analyst<'_> {
    pub fn provenance(&self, expression: &str, before: EventId) -> Option<Provenance> {
        let run = Run::new(self.program, self.trace);
        let is_wanted = |id: NodeId| {
            let node = &self.program[id];
            node.written().is_some_and(|(name, _)| name == expression.trim())
                || self.program.file_of(id).text(&node.span) == expression.trim()
        };
        let nodes: Vec<NodeId> = self.program.ids().filter(|&id| is_wanted(id)).collect();
        let id = (0..before.min(self.trace.end())).rev().find(|&id| {
            let event = self.trace.event(id);
            !event.is_start && nodes.binary_search(&event.node).is_ok()
        })?;
        let start = run.sighting(id);
        let trail =
            run.trail(None, start, if start.value.is_nil() { Fault::Nil } else { Fault::Rejected });
        let last = *trail.steps.last()?;
        let note = run.unrecorded_source(last);
        let reason = trail.reason.filter(|_| note.is_none());
        let origin = reason.map(|reason| self.origin(last.moment.node, reason));
        Some(Provenance {
            expression: expression.trim().to_owned(),
            value: start.value.show(),
            chain: self.chain(&trail.steps),
            origin,
            note,
        })
    }
}
