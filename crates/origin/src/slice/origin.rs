//! Chooses the step of a chain that a person would look at first.

use super::flow::Chain;
use super::frameworks::controller_of;
use super::oddities::odd_one_out;
use super::reasons::is_near;
use super::{Aspect, Fault, Run, Sighting};
use crate::program::{Home, Kind, Variable};
use crate::trace::{EventId, Shape, Value, bare};

/// A chain that ends at the origin, if there is a reason.
pub struct Trail<'a> {
    pub steps: Vec<Sighting<'a>>,
    pub reason: Option<String>,
    /// The chain stopped before the value's birth.
    pub is_lost: bool,
}

impl<'a> Run<'a> {
    pub fn trail(
        &self,
        lead: Option<Sighting<'a>>,
        start: Sighting<'a>,
        fault: Fault<'a>,
    ) -> Trail<'a> {
        let mut chain = self.follow(start);
        let before = lead.unwrap_or(start).moment.at;
        let reason = match fault {
            Fault::Nil => self.born_nil(&mut chain),
            Fault::Type => self
                .iterated_in_vain(&mut chain, lead)
                .or_else(|| self.put_among_others(&mut chain, lead.is_some(), before)),
            Fault::Zero => self.born_zero(&mut chain),
            Fault::Frozen => self.frozen(&mut chain, before),
            Fault::MissingKey(key) => self.without_key(&mut chain, key, before),
            Fault::Rejected => self.last_shaped(&mut chain, before),
            Fault::Unexpected => None,
        };
        let is_lost = reason.is_none() && !chain.is_proven();
        if reason.is_none() {
            chain.steps.truncate(chain.certain);
        }
        Trail { steps: lead.into_iter().chain(chain.steps).collect(), reason, is_lost }
    }

    /// Goes on with another value, which explains the one that the chain ends in.
    pub(super) fn continue_with(&self, chain: &mut Chain<'a>, cause: Sighting<'a>) -> bool {
        let more = self.follow(cause);
        let continues = chain.is_proven() && more.is_proven();
        if continues {
            chain.steps.extend(more.steps);
            chain.certain = chain.steps.len();
        }
        continues
    }

    /// Ends the chain at a change to its object, after the steps that came later in time.
    pub(super) fn end_at_change(&self, chain: &mut Chain<'a>, change: Sighting<'a>) {
        let object = chain.end().value;
        let later = chain.steps.iter().take_while(|step| step.moment.at > change.moment.at).count();
        chain.steps.truncate(later.max(1));
        chain.steps.push(change.moment.seeing(object, Aspect::Changed));
    }

    fn born_nil(&self, chain: &mut Chain<'a>) -> Option<String> {
        let birth = Some(chain.end()).filter(|_| chain.is_proven())?;
        let call = self.invocation(birth.moment);
        // `<=>` gives nil for values that cannot be compared.
        if let Some(comparison) = call.as_ref().filter(|call| call.is(&["<=>"])) {
            let sides: Vec<Sighting> = comparison.receiver_and_arguments().collect();
            let odd = odd_one_out(&sides.iter().map(|it| it.value).collect::<Vec<_>>());
            if let Some(odd) = sides.into_iter().find(|it| Some(it.value) == odd) {
                let fault = if odd.value.is_nil() { Fault::Nil } else { Fault::Type };
                let trail = self.trail(None, odd, fault);
                chain.steps.extend(trail.steps);
                chain.certain = chain.steps.len();
                return trail.reason;
            }
        }
        if let Some(reason) = call.as_ref().and_then(|call| self.taken_out(chain, call)) {
            return Some(reason);
        }
        if let ([.., read, _], Aspect::Element) = (&chain.steps[..], birth.aspect)
            && let Some(reader) = self.invocation(read.moment).filter(|it| {
                it.operands.is_empty() && it.object.is_some_and(|it| !it.is_collection())
            })
        {
            let expression = self.program.expression(birth.moment.node);
            return Some(format!(
                "`{expression}` left `{}` nil in this {}",
                reader.name,
                reader.object?.class()
            ));
        }
        let Some((object, name)) = self.unassigned(birth) else { return Some(self.why_nil(birth)) };
        let Some(write) = self.near_named_write(object, &name, birth.moment.at) else {
            return Some(self.why_unassigned(object, &name, birth));
        };
        chain.steps.push(write);
        let (written, home) = self.node(write).written()?;
        Some(match home {
            Home::Local(_) => {
                format!("this sets a local variable `{written}`, so `{name}` was never assigned")
            }
            _ if written == name => format!(
                "this sets `{name}` on another object, so the one that is read was never assigned"
            ),
            _ => {
                format!("this sets `{written}`, but `{name}` is read, and that was never assigned")
            }
        })
    }

    /// The object and the instance variable, if that is what was read without ever being set.
    fn unassigned(&self, read: Sighting<'a>) -> Option<(Value<'a>, String)> {
        match (&self.node(read).kind, read.aspect) {
            (Kind::Read(variable), _) | (Kind::Write { variable, .. }, Aspect::Prior) => {
                let Variable { name, home: Home::Instance } = variable else { return None };
                Some((self.trace.self_of(read.moment.frame)?, name.to_string()))
            }
            (Kind::Call(call), Aspect::Result | Aspect::Prior)
                if self.program.is_attribute(&call.name) =>
            {
                let (object, name) =
                    (self.invocation(read.moment)?.object?, format!("@{}", call.name));
                let is_plain = matches!(object.shape(), Shape::Object | Shape::Module);
                (is_plain && self.never_had(object, &name, read.moment.at))
                    .then_some((object, name))
            }
            (Kind::Call(call), Aspect::Element) => {
                let reader =
                    call.symbol_block.as_ref().filter(|name| self.program.is_attribute(name))?;
                let (list, name) = (self.invocation(read.moment)?.object?, format!("@{reader}"));
                let lacks_it = |it: &Value<'a>| {
                    it.shape() == Shape::Object
                        && it.has_all_members()
                        && it.member(&name).is_none()
                };
                Some((list.members().map(|(_, it)| it).find(lacks_it)?, name))
            }
            _ => None,
        }
    }

    fn near_named_write(
        &self,
        object: Value<'a>,
        name: &str,
        before: EventId,
    ) -> Option<Sighting<'a>> {
        // A misspelt name is set, and never read.
        let is_read = |written: &str| {
            self.program.is_attribute(bare(written))
                || self.program.ids().any(
                    |id| matches!(&self.program[id].kind, Kind::Read(it) if &*it.name == written),
                )
        };
        let candidates = (0..before).rev().take_while(|_| self.spend(1)).filter(|&id| {
            let event = self.trace.event(id);
            let Kind::Write { variable, .. } = &self.program[event.node].kind else { return false };
            let Some(owner) = self.trace.self_of(event.frame) else { return false };
            let is_relative = owner.text() == object.class() || owner.class() == object.text();
            match variable.home {
                Home::Local(_) => {
                    (owner == object || Some(owner) == controller_of(object))
                        && bare(name) == &*variable.name
                }
                Home::Instance if owner == object || Some(owner) == controller_of(object) => {
                    let distance = strsim::osa_distance(&variable.name, name);
                    let is_similar =
                        is_near(&variable.name, name) || is_qualified(&variable.name, name);
                    distance == 1 && name.len() > 3 || (is_similar && !is_read(&variable.name))
                }
                Home::Instance => is_relative && &*variable.name == name,
                Home::Global | Home::Constant => false,
            }
        });
        candidates.map(|id| self.sighting(id)).find(|write| !write.value.is_nil())
    }

    /// An `each` whose result is used, when the value is that result or one of its elements.
    fn iterated_in_vain(
        &self,
        chain: &mut Chain<'a>,
        lead: Option<Sighting<'a>>,
    ) -> Option<String> {
        let is_each = |step: &Sighting<'a>| {
            let call = self
                .invocation(step.moment)
                .filter(|call| call.is(&["each", "each_with_index", "each_value", "times"]));
            // A block that only has effects was not meant to give anything.
            let computes = |it: &Sighting| {
                !it.value.is_nil() && self.node(*it).call().is_none_or(|call| !call.mutates())
            };
            step.aspect == Aspect::Result
                && call.is_some_and(|call| {
                    step.value == chain.end().value
                        || self.block_results(&call).last().is_some_and(computes)
                })
        };
        let collection_at = |step: &Sighting<'a>| match self.node(*step).kind {
            Kind::Parameter { .. } | Kind::ImplicitParameter(_) => {
                self.invocation(self.caller(step.moment.frame)?)?.receiver
            }
            Kind::Call(_) => self.invocation(step.moment)?.receiver,
            _ => None,
        };
        let (index, more) =
            lead.iter().chain(&chain.steps[..chain.certain]).take(50).enumerate().find_map(
                |(index, step)| {
                    if is_each(step) {
                        return Some((index, Vec::new()));
                    }
                    let mut steps = self
                        .follow(collection_at(step).filter(|it| it.value.is_collection())?)
                        .steps;
                    steps.truncate(steps.iter().take(50).position(is_each)? + 1);
                    Some((index, steps))
                },
            )?;
        chain.steps.truncate(index + 1 - usize::from(lead.is_some()));
        chain.steps.extend(more);
        let name = &self.node(chain.end()).call()?.name;
        Some(format!("`{name}` gives back its receiver, not what its block computed"))
    }

    /// The first place that only ever had the wrong kind of value, after places that had both.
    fn put_among_others(
        &self,
        chain: &mut Chain<'a>,
        is_among_others: bool,
        before: EventId,
    ) -> Option<String> {
        let value = chain.end().value;

        let steps = &chain.steps[..chain.certain];
        let mut peers = self.peers(steps, before);
        for (peer, step) in peers.iter_mut().zip(steps).take(8) {
            *peer = peer.or_else(|| self.peer_in_other_records(*step));
        }
        let starts_apart = is_among_others && peers[0].is_none();
        let index = peers.windows(2).position(|pair| pair[0].is_some() && pair[1].is_none());
        let index = if starts_apart { Some(0) } else { index.map(|index| index + 1) };
        let others = peers
            .iter()
            .flatten()
            .next()
            .map(|peer| format!(", where others are of class {}", peer.class()));
        match index {
            Some(index) => chain.steps.truncate(index + 1),
            None if chain.is_proven() => {}
            None => return None,
        }
        let others = others.unwrap_or_default();
        Some(format!("{}, of class {}{others}", self.statement(chain.end()), value.class()))
    }

    fn born_zero(&self, chain: &mut Chain<'a>) -> Option<String> {
        let birth = Some(chain.end()).filter(|_| chain.is_proven())?;
        if let Some(reason) = self.defaulted(chain) {
            return Some(reason);
        }
        let call = self.invocation(birth.moment);
        if let Some(call) = call.filter(|call| call.operands.is_empty())
            && let Some(receiver) = call.receiver
        {
            let is_empty = receiver.value.is_collection() && receiver.value.size() == Some(0);
            let is_converted = call.is(&["to_i", "to_f", "to_r"])
                && (receiver.value.is_zero() || receiver.value.is_nil());
            if is_converted && self.continue_with(chain, receiver) {
                return if receiver.value.is_nil() {
                    self.born_nil(chain)
                } else {
                    self.born_zero(chain)
                };
            }
            if is_empty && self.continue_with(chain, receiver) {
                return self.last_shaped(chain, birth.moment.at);
            }
        }
        Some(self.surprise(birth).unwrap_or_else(|| self.statement(birth)))
    }

    fn frozen(&self, chain: &mut Chain<'a>, before: EventId) -> Option<String> {
        let changes =
            self.trace.changes(chain.end().value, before).iter().map(|&id| self.sighting(id));
        if let Some(freeze) = changes
            .into_iter()
            .find(|it| self.node(*it).call().is_some_and(|call| &*call.name == "freeze"))
        {
            self.end_at_change(chain, freeze);
            return Some(format!("`{}` froze it", self.program.expression(freeze.moment.node)));
        }
        let birth = Some(chain.end()).filter(|_| chain.is_proven())?;
        let expression = self.program.expression(birth.moment.node);
        Some(match self.node(birth).kind {
            Kind::Literal if expression.ends_with("freeze") => format!("`{expression}` froze it"),
            Kind::Literal => format!("{expression} is a frozen literal"),
            _ => format!("`{expression}` gave an object that is frozen"),
        })
    }

    /// Where a value was made, or last changed.
    fn last_shaped(&self, chain: &mut Chain<'a>, before: EventId) -> Option<String> {
        let value = chain.end().value;
        let is_plain = value.is_collection() || value.shape() == Shape::String;
        let change = self.trace.changes(value, before).last().map(|&id| self.sighting(id));
        if let Some(change) = change.filter(|it| is_plain || self.node(*it).call().is_some()) {
            self.end_at_change(chain, change);
            return Some(format!(
                "`{}` was the last to change it, to {}",
                self.program.expression(change.moment.node),
                value.show()
            ));
        }
        let birth = Some(chain.end()).filter(|_| chain.is_proven())?;
        let parts = self.operands(birth.moment).into_iter().map(|(_, part)| part);
        let blank = parts
            .into_iter()
            .find(|it| it.value.is_nil() && matches!(self.node(birth).kind, Kind::Built));
        if blank.is_some_and(|blank| self.continue_with(chain, blank)) {
            return self.born_nil(chain);
        }
        // NaN and Infinity spread through arithmetic from a division by zero.
        let is_infinite = |value: Value| {
            matches!(&*value.text(), "NaN" | "Infinity" | "-Infinity") && !value.is_unique()
        };
        if let Some(call) = self.invocation(birth.moment).filter(|_| is_infinite(value)) {
            if call
                .receiver_and_arguments()
                .find(|it| is_infinite(it.value))
                .is_some_and(|it| self.continue_with(chain, it))
            {
                return self.last_shaped(chain, before);
            }
            if call
                .arguments()
                .find(|it| it.value.is_zero())
                .is_some_and(|it| self.continue_with(chain, it))
            {
                return self.born_zero(chain);
            }
        }
        Some(self.surprise(birth).unwrap_or_else(|| self.statement(birth)))
    }
}

/// Whether one name is the other with words in front, as `@home_address` is to `@address`.
fn is_qualified(left: &str, right: &str) -> bool {
    let extends =
        |long, short| bare(long).strip_suffix(bare(short)).is_some_and(|it| it.ends_with('_'));
    extends(left, right) || extends(right, left)
}
