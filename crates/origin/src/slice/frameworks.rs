//! Ways in which frameworks carry a value between two pieces of recorded code.

use super::containers::Place;
use super::flow::Source;
use super::invocation::{Invocation, pairs};
use super::{Aspect, Moment, Run};
use crate::program::{Home, Variable};
use crate::trace::{FrameId, Shape, Value};

/// How far back an earlier call of a memoised method is looked for.
const MEMORY: u32 = 20_000;

/// Rails copies a controller's or a mailer's instance variables into its view.
pub fn controller_of(view: Value<'_>) -> Option<Value<'_>> {
    view.member("@_controller").filter(|controller| !controller.is_nil())
}

fn is_bare_name(call: &Invocation) -> bool {
    call.receiver.is_none() && call.operands.is_empty() && !call.call.has_block
}

impl<'a> Run<'a> {
    /// A template is parsed on its own, so a local variable that it is given looks like a call.
    pub(super) fn template_local(
        &self,
        read: &Invocation<'a>,
        value: Value<'a>,
    ) -> Option<Source<'a>> {
        let is_in_template = self.program.file_of(read.moment.node).source.template.is_some();
        let top = self
            .outwards(read.moment.frame)
            .last()
            .filter(|_| is_in_template && is_bare_name(read))?;
        let render = self.invocation(self.caller(top)?)?;
        let key = format!(":{}", read.name);
        let given =
            pairs(&render.operands).into_iter().find(|(own, _)| *own == key).map(|(_, it)| it);
        let bound = || {
            let binding = render.arguments().find(|it| it.value.class() == "Binding")?;
            let birth = self.follow(binding).end().moment;
            (0..self.outwards(birth.frame).count() as u32).find_map(|depth| {
                let variable =
                    Variable { name: read.name.as_str().into(), home: Home::Local(depth) };
                self.last_write(Moment { at: read.moment.at, ..birth }, &variable, None)
            })
        };
        let found = given.or_else(bound).filter(|it| it.value == value).map(Source::Earlier);
        let place = Place::Key(key);
        found.or_else(|| {
            render.arguments().find_map(|it| self.inside(it.value, &place, value, read.moment.at))
        })
    }

    /// A memoised method, such as `let` makes, runs its recorded block only the first time.
    pub(super) fn remembered(&self, read: &Invocation<'a>, value: Value<'a>) -> Option<Source<'a>> {
        let at = Some(read.moment.at).filter(|_| is_bare_name(read) && !value.is_unique())?;
        let earlier =
            (at.saturating_sub(MEMORY).max(self.trace.test_start)..at).rev().filter(|&id| {
                let event = self.trace.event(id);
                self.spend(1)
                    && !event.is_start
                    && self.program[event.node].call().is_some_and(|it| *it.name == read.name)
            });
        let mut calls = earlier.filter_map(|id| self.invocation(self.sighting(id).moment));
        let frame = calls
            .find_map(|call| self.method_called(&call).filter(|_| call.object == read.object))?;
        self.result_of(frame).filter(|result| result.value == value).map(Source::Earlier)
    }

    /// Where an Active Record model was loaded or built, when an attribute that nothing set is nil.
    pub(super) fn loaded_with(
        &self,
        read: &Invocation<'a>,
        value: Value<'a>,
    ) -> Option<Source<'a>> {
        let record =
            read.object.filter(|it| value.is_nil() && it.member("@attributes").is_some())?;
        let key = self
            .lookup(read)
            .and_then(|lookup| lookup.key)
            .map_or(read.name.clone(), |key| key.key());
        let is_plain_read = read.operands.is_empty() || read.is(&["[]", "read_attribute"]);
        if !is_plain_read || read.call.mutates() || self.trace.dropped > 0 {
            return None;
        }
        // A write that Rails cast to nil, as it does with "" for a number.
        if let Some(write) = self.last_store(record, &key, read.moment.at) {
            return Some(Source::Earlier(write.moment.seeing(value, Aspect::Element)));
        }
        let mut birth = self.sighting(self.trace.first_seen(record)?);
        if self.node(birth).call().is_none() {
            let call = self.invocation(self.caller(birth.moment.frame)?)?;
            let relation = call.receiver.filter(|it| it.value.shape() != Shape::Module);
            birth = relation
                .map_or(call.moment.seeing(record, Aspect::Result), |it| self.follow(it).end());
        }
        self.node(birth)
            .call()
            .map(|_| Source::Earlier(birth.moment.seeing(value, Aspect::Element)))
    }

    /// A frame, then those that it closes over.
    pub(super) fn outwards(&self, frame: FrameId) -> impl Iterator<Item = FrameId> {
        std::iter::successors(Some(frame), |&frame| self.trace.frame(frame).outer)
    }
}
