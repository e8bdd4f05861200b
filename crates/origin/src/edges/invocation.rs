//! A message with the values that it was given.

use std::borrow::Cow;

use girb_trace::{CallId, Does, Message, Role, Sent, StepId, Style, Summary, Value};

use super::past::{Moment, Past, Sighting};

pub struct Invocation<'a> {
    pub moment: Moment,
    pub message: &'a Message,
    /// For `send(:name)`, the name that is sent.
    pub name: Cow<'a, str>,
    pub summary: Summary,
    /// Missing when it is `self`.
    pub receiver: Option<Sighting<'a>>,
    /// The receiver or `self`, as it was when the message was sent.
    pub object: Option<Value<'a>>,
    /// Without the receiver.
    pub operands: Vec<(&'a Role, Sighting<'a>)>,
}

impl<'a> Invocation<'a> {
    pub fn at(past: &Past<'a>, moment: Moment) -> Option<Invocation<'a>> {
        let Sent { message, name, receiver, object, operands, summary } =
            past.trace.sent(past.program, moment.site, moment.call, moment.previous)?;
        past.spend(operands.len() + 1);
        let operands = operands.into_iter().map(|(role, id)| (role, past.sighting(id))).collect();
        let receiver = receiver.map(|id| past.sighting(id));
        Some(Invocation { moment, message, name, summary, receiver, object, operands })
    }

    pub fn of_step(past: &Past<'a>, id: StepId) -> Option<Invocation<'a>> {
        Invocation::at(past, past.sighting(id).moment)
    }

    /// The message that led to a call.
    pub fn of_caller(past: &Past<'a>, call: CallId) -> Option<Invocation<'a>> {
        Invocation::at(past, past.caller(call)?)
    }

    pub fn does(&self, word: Does) -> bool {
        self.summary.has(word)
    }

    pub fn does_any(&self, words: &[Does]) -> bool {
        self.summary.has_any(words)
    }

    /// What the `name` of a `&:name` does.
    pub fn block_does(&self, word: Does) -> bool {
        self.message.symbol_block.as_ref().is_some_and(|name| Summary::by_name(name).has(word))
    }

    pub fn with_role(&self, wanted: &Role) -> impl DoubleEndedIterator<Item = Sighting<'a>> {
        self.operands.iter().filter(move |(role, _)| *role == wanted).map(|(_, it)| *it)
    }

    pub fn has_splat(&self) -> bool {
        self.with_role(&Role::Splat).next().is_some()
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

    /// The recorded method that it went straight to.
    pub fn method(&self, past: &Past<'a>) -> Option<CallId> {
        /// A method that is the one called runs first or last among those that the message leads to.
        const ENDS: usize = 64;
        let callees = past.callees(self.moment);
        let ends = callees.iter().rev().take(ENDS).chain(callees.first());
        ends.copied().find(|&call| {
            let has_same_self = self.object.is_some() && past.trace.self_of(call, 0) == self.object;
            past.scope(call).is_some_and(|scope| match scope.style {
                Style::Method => *scope.name == *self.name || has_same_self,
                // It may be the body of a `define_method`.
                Style::Block => {
                    has_same_self && !self.message.has_block && !self.does(Does::Yields)
                }
                Style::Body => false,
            })
        })
    }

    /// What its block gave back each time, or the recorded method behind its `&:name`.
    pub fn block_results(&self, past: &Past<'a>) -> Vec<Sighting<'a>> {
        let callees = if self.message.has_block { past.callees(self.moment) } else { &[] };
        past.spend(callees.len());
        callees.iter().filter_map(|&call| past.result_of(call)).collect()
    }

    /// What the last call that it ran gave back.
    pub fn last_result(&self, past: &Past<'a>) -> Option<Sighting<'a>> {
        past.result_of(*past.callees(self.moment).last()?)
    }
}

/// The keys and values among the operands of a message or a hash.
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
