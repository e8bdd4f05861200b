//! A call with the values that it was given.

use super::{Moment, Run, Sighting};
use crate::program::{Call, Role, Style};
use crate::trace::{FrameId, Shape, Value};

pub struct Invocation<'a> {
    pub moment: Moment,
    pub call: &'a Call,
    /// For `send(:name)`, the name that is sent.
    pub name: String,
    /// Missing when it is `self`.
    pub receiver: Option<Sighting<'a>>,
    pub object: Option<Value<'a>>,
    /// Without the receiver.
    pub operands: Vec<(&'a Role, Sighting<'a>)>,
}

impl<'a> Invocation<'a> {
    pub fn is(&self, names: &[&str]) -> bool {
        names.contains(&self.name.as_str())
    }

    pub fn with_role(&self, wanted: &Role) -> impl DoubleEndedIterator<Item = Sighting<'a>> {
        self.operands.iter().filter(move |(role, _)| *role == wanted).map(|(_, it)| *it)
    }

    pub fn positional(&self) -> Vec<Sighting<'a>> {
        self.with_role(&Role::Positional).collect()
    }

    pub fn arguments(&self) -> impl DoubleEndedIterator<Item = Sighting<'a>> {
        self.operands.iter().map(|(_, sighting)| *sighting)
    }

    pub fn receiver_and_arguments(&self) -> impl DoubleEndedIterator<Item = Sighting<'a>> {
        self.receiver.into_iter().chain(self.arguments())
    }
}

/// The keys and values among the operands of a call or a hash.
pub fn pairs<'a>(operands: &[(&'a Role, Sighting<'a>)]) -> Vec<(String, Sighting<'a>)> {
    let mut pairs = Vec::new();
    for (index, (role, sighting)) in operands.iter().enumerate() {
        match (role, index.checked_sub(1).map(|before| operands[before])) {
            (Role::Keyed(key), _) => pairs.push((key.to_string(), *sighting)),
            (Role::Entry, Some((Role::Key, key))) => pairs.push((key.value.key(), *sighting)),
            _ => {}
        }
    }
    pairs
}

impl<'a> Run<'a> {
    pub(super) fn invocation(&self, moment: Moment) -> Option<Invocation<'a>> {
        let call = self.program[moment.node].call()?;
        let mut operands = self.operands(moment);
        let has_receiver = matches!(operands.first(), Some((Role::Receiver, _)));
        let receiver = has_receiver.then(|| operands.remove(0).1);
        let object = receiver.map(|it| it.value).or_else(|| self.trace.self_of(moment.frame));
        let mut name = call.name.to_string();
        if ["send", "__send__", "public_send", "try"].contains(&name.as_str())
            && let Some((Role::Positional, first)) = operands.first()
            && matches!(first.value.shape(), Shape::Symbol | Shape::String)
        {
            name = operands.remove(0).1.value.text().into_owned();
        }
        Some(Invocation { moment, call, name, receiver, object, operands })
    }

    /// The recorded method that a call went straight to.
    pub(super) fn method_called(&self, call: &Invocation) -> Option<FrameId> {
        self.callees(call.moment).into_iter().rfind(|&frame| {
            let scope = self.program.scope_of(self.scope_node(frame));
            let has_same_self = call.object.is_some() && self.trace.self_of(frame) == call.object;
            match scope.style {
                Style::Method => *scope.name == call.name || has_same_self,
                // It may be the body of a `define_method`.
                Style::Block => has_same_self && !call.call.has_block && !call.is(&["yield"]),
                Style::Body => false,
            }
        })
    }

    /// What a call's block gave back each time, or the recorded method behind its `&:name`.
    pub(super) fn block_results(&self, call: &Invocation) -> Vec<Sighting<'a>> {
        if !call.call.has_block {
            return Vec::new();
        }
        let callees = self.callees(call.moment);
        self.spend(callees.len());
        callees.into_iter().filter_map(|frame| self.result_of(frame)).collect()
    }
}
