//! From an exception to the value that it is about.

use super::containers::Place;
use super::flow::Source;
use super::invocation::Invocation;
use super::{Aspect, Moment, Run, Scene, Sighting, Thrown};
use crate::program::{Home, Kind, NodeId, Role};
use crate::trace::{Shape, Value};

/// What is wrong with a value.
#[derive(Clone, Copy)]
pub enum Fault<'a> {
    Nil,
    Type,
    Zero,
    Frozen,
    MissingKey(Value<'a>),
    /// Some code checked it and refused it.
    Rejected,
    /// It is not what was expected, so any step in computing it may be at fault.
    Unexpected,
}

pub enum Blame<'a> {
    Value {
        /// The failing call, when the value is an element that it came upon.
        lead: Option<Sighting<'a>>,
        start: Sighting<'a>,
        fault: Fault<'a>,
    },
    /// The failing code itself is wrong, whatever its values.
    Code(NodeId, String),
    Unclear,
}

pub(super) fn blame<'a>(start: Sighting<'a>, fault: Fault<'a>) -> Blame<'a> {
    let fault = if start.value.is_nil() { Fault::Nil } else { fault };
    Blame::Value { lead: None, start, fault }
}

/// Blames a value that a call came upon.
fn among<'a>(call: &Invocation<'a>, start: Sighting<'a>, fault: Fault<'a>) -> Blame<'a> {
    let fault = if start.value.is_nil() { Fault::Nil } else { fault };
    Blame::Value { lead: Some(call.moment.seeing(start.value, Aspect::Element)), start, fault }
}

impl<'a> Run<'a> {
    pub fn blame(&self, thrown: &Thrown<'a>, scene: Scene) -> Blame<'a> {
        if thrown.is("NameError")
            && !thrown.is("NoMethodError")
            && let Some(blame) = self.unknown_name(thrown, scene)
        {
            return blame;
        }
        let Some(moment) = scene.operation.filter(|_| !thrown.is("SystemStackError")) else {
            return Blame::Unclear;
        };
        let call = self.invocation(moment);
        if self.is_explicit_raise(scene) {
            return self.guarded(moment);
        }
        if thrown.is_assertion() {
            return call
                .and_then(|call| self.asserted(&call))
                .map_or(Blame::Unclear, |it| blame(it, Fault::Unexpected));
        }
        let found = if thrown.is_about_arity() {
            call.map(|call| self.wrong_arguments(thrown, &call))
        } else if let Some(receiver) = thrown.receiver {
            self.by_receiver(thrown, receiver, moment, call.as_ref())
        } else {
            self.by_operands(thrown, moment, call.as_ref())
        };
        found.unwrap_or(Blame::Unclear)
    }

    fn unknown_name(&self, thrown: &Thrown, scene: Scene) -> Option<Blame<'a>> {
        let scope = self.program[self.trace.event(scene.after).node].scope;
        let node = (scope..self.program[scope].end).find(|&id| {
            let name = match &self.program[id].kind {
                Kind::Call(call) => &call.name,
                Kind::Read(variable) if variable.home != Home::Instance => &variable.name,
                _ => return false,
            };
            **name == thrown.name && self.program.line_of(id) == scene.line
        })?;
        Some(Blame::Code(node, undefined(thrown, "is not defined")))
    }

    fn wrong_arguments(&self, thrown: &Thrown, call: &Invocation<'a>) -> Blame<'a> {
        match call.with_role(&Role::DoubleSplat).chain(call.with_role(&Role::Splat)).next() {
            Some(spread) => blame(spread, Fault::Rejected),
            None => {
                let reason = format!("this call does not fit `{}`: {}", call.name, thrown.message);
                Blame::Code(call.moment.node, reason)
            }
        }
    }

    /// The values that an operation works on. For `a += b`, the first is what `a` held.
    fn inputs(
        &self,
        moment: Moment,
        call: Option<&Invocation<'a>>,
        held: Option<Value<'a>>,
    ) -> Vec<Sighting<'a>> {
        let operands =
            self.operands(moment).into_iter().filter(|(role, _)| **role != Role::Discarded);
        let mut inputs: Vec<Sighting> = operands.map(|(_, sighting)| sighting).collect();
        let assigned = self.operand(moment, &Role::Assigned);
        let prior = match (&self.program[moment.node].kind, call) {
            (Kind::Write { variable, operator: Some(_) }, _) => {
                self.last_write(moment, variable, None).map(|write| write.value).or(held)
            }
            (_, Some(call)) if call.call.operator.is_some() && assigned.is_some() => {
                self.lookup(call).and_then(|lookup| lookup.member()).or(held)
            }
            _ => None,
        };
        if let Some(prior) = prior {
            inputs = [moment.seeing(prior, Aspect::Prior)].into_iter().chain(assigned).collect();
        }
        inputs
    }

    fn by_receiver(
        &self,
        thrown: &Thrown<'a>,
        receiver: Value<'a>,
        moment: Moment,
        call: Option<&Invocation<'a>>,
    ) -> Option<Blame<'a>> {
        let is_missing_method = thrown.is("NoMethodError");
        let inputs = self.inputs(moment, call, Some(receiver).filter(|_| is_missing_method));
        let fault = match thrown.key {
            Some(key) => Fault::MissingKey(key),
            None if thrown.is("FrozenError") => Fault::Frozen,
            None => Fault::Type,
        };
        if let Some(key) =
            inputs.iter().find(|it| it.value.is_nil() && Some(it.value) == thrown.key)
        {
            return Some(blame(*key, Fault::Nil));
        }
        let names_it =
            call.is_some_and(|call| call.name == thrown.name && call.object == Some(receiver));
        if is_missing_method && names_it && self.is_misspelt(thrown, receiver, call?) {
            let problem = format!("is not a method of {}", receiver.show());
            let problem = if thrown.message.starts_with("undefined") {
                &problem
            } else {
                "may not be called from here"
            };
            return Some(Blame::Code(moment.node, undefined(thrown, problem)));
        }
        let equal: Vec<_> = inputs.iter().filter(|it| it.value == receiver).collect();
        // Deep in a library, a nil that was passed on purpose is unlikely to be the one.
        let is_plain = names_it
            || receiver.is_unique()
            || matches!(equal[..], [only] if !self.is_constant(only.moment.node));
        if let Some(&&first) = equal.first().filter(|it| is_plain || it.aspect == Aspect::Prior) {
            return Some(blame(first, fault));
        }
        if self.trace.self_of(moment.frame) == Some(receiver)
            && let Some(first) = self.trace.first_seen(receiver)
        {
            let lead = Some(moment.seeing(receiver, Aspect::Changed));
            return Some(Blame::Value { lead, start: self.sighting(first), fault });
        }
        let call = call?;
        self.delegated(call, thrown, receiver, fault)
            .or_else(|| self.element_blamed(call, receiver, fault))
    }

    /// A delegator passed the call on to one of its members, which lacks the method.
    fn delegated(
        &self,
        call: &Invocation<'a>,
        thrown: &Thrown,
        member: Value<'a>,
        fault: Fault<'a>,
    ) -> Option<Blame<'a>> {
        let object = call.object.filter(|it| call.name == thrown.name && !it.is_collection())?;
        let keys: Vec<_> = object.members().filter(|(_, it)| *it == member).collect();
        let [(key, _)] = keys[..] else { return None };
        let Source::Earlier(start) =
            self.inside(object, &Place::Key(key.key()), member, call.moment.at)?
        else {
            return None;
        };
        Some(among(call, start, fault))
    }

    /// Whether the receiver is right and the name is wrong.
    fn is_misspelt(&self, thrown: &Thrown, receiver: Value, call: &Invocation<'a>) -> bool {
        let is_near = |name: &String| {
            strsim::osa_distance(name, &thrown.name) <= 1 + usize::from(name.len() > 5)
        };
        let is_hidden = !thrown.message.starts_with("undefined");
        let worked_before = call.receiver.is_some_and(|it| self.has_had_other_kinds(it));
        !receiver.is_nil()
            && !worked_before
            && (call.receiver.is_none() || is_hidden || thrown.corrections.iter().any(is_near))
    }

    /// Blames a value that a call came upon inside its operands, or got from its block.
    fn element_blamed(
        &self,
        call: &Invocation<'a>,
        value: Value<'a>,
        fault: Fault<'a>,
    ) -> Option<Blame<'a>> {
        let at = call.moment.at;
        let mapped = self.mapped(call).into_iter().find(|result| result.value == value);
        let holders = || call.receiver_and_arguments().map(|it| it.value);
        let holds = |holder: &Value| holder.members().any(|(_, member)| member == value);
        let source = mapped
            .map(Source::Earlier)
            .or_else(|| {
                holders()
                    .filter(|it| it.shape() == Shape::Array)
                    .filter(holds)
                    .find_map(|it| self.element(it, &Place::Nth(0), value, at))
            })
            .or_else(|| {
                holders().filter(|it| it.is_collection()).find_map(|it| self.nested(it, value, at))
            })
            .or_else(|| {
                // Code that was not recorded may use any object's parts, so only a misfit counts.
                let mut found = holders()
                    .filter(|_| value.is_unique())
                    .filter_map(|it| self.nested(it, value, at));
                found.find(|it| it.sighting().is_some_and(|it| self.has_had_other_kinds(it)))
            })?;
        let Source::Earlier(start) = source else { return None };
        Some(among(call, start, fault))
    }

    fn by_operands(
        &self,
        thrown: &Thrown<'a>,
        moment: Moment,
        call: Option<&Invocation<'a>>,
    ) -> Option<Blame<'a>> {
        let inputs = self.inputs(moment, call, None);
        let variable: Vec<Sighting> =
            inputs.iter().copied().filter(|it| !self.is_constant(it.moment.node)).collect();
        if thrown.is("ZeroDivisionError") {
            return inputs
                .iter()
                .skip(1)
                .rfind(|it| it.value.is_zero())
                .map(|it| blame(*it, Fault::Zero));
        }
        if thrown.is("NoMatchingPatternError") || thrown.is("FloatDomainError") {
            return inputs.first().map(|it| blame(*it, Fault::Rejected));
        }
        if thrown.is("LocalJumpError") && call.is_some_and(|call| call.is(&["yield"])) {
            let caller = self.caller(self.outwards(moment.frame).last()?)?;
            return Some(Blame::Code(
                caller.node,
                "this call gives no block, but the method yields".to_owned(),
            ));
        }
        let is_comparison = thrown.message.starts_with("comparison of");
        let last_answer = self.callees(moment).pop().and_then(|frame| self.result_of(frame));
        let compares =
            |it: &Sighting| self.node(*it).call().is_some_and(|call| &*call.name == "<=>");
        if let Some(start) =
            last_answer.filter(|it| is_comparison && it.value.is_nil() && compares(it))
        {
            return Some(blame(start, Fault::Nil));
        }
        let nils: Vec<_> = inputs.iter().filter(|it| it.value.is_nil()).collect();
        if let [nil] = nils[..]
            && thrown.mentions_class_of(nil.value)
        {
            return Some(blame(*nil, Fault::Nil));
        }
        if is_comparison || thrown.is("TypeError") {
            let element = call.and_then(|call| {
                self.element_blamed(
                    call,
                    self.odd_element(call, thrown.is("TypeError"))?,
                    Fault::Type,
                )
            });
            // With `&:name` the error is about an element, so the receiver's own type is no clue.
            if let Some(call) =
                call.filter(|it| it.call.symbol_block.is_some() && it.positional().is_empty())
            {
                return element.or_else(|| self.nil_in_rows(thrown, call));
            }
            return element.or_else(|| {
                self.mistyped(thrown, &inputs, &variable).map(|it| blame(it, Fault::Type))
            });
        }
        let receiver = call.and_then(|call| call.receiver).map(|it| it.moment.at);
        let arguments: Vec<_> =
            variable.iter().filter(|it| Some(it.moment.at) != receiver).collect();
        let is_about_argument = ["ArgumentError", "IndexError", "RangeError", "Math::DomainError"]
            .iter()
            .any(|it| thrown.is(it))
            || thrown.classes[0].contains("Pars");
        let only = arguments.first().filter(|_| arguments.len() == 1 && is_about_argument);
        let named = arguments.iter().find(|it| thrown.mentions(it.value)).or(only);
        let named = named.map(|it| blame(**it, Fault::Rejected));
        named.or_else(|| spread_argument(thrown, call?)).or_else(|| {
            let is_about_receiver = ["IOError", "ClosedQueueError", "IndexError", "EncodingError"]
                .iter()
                .any(|it| thrown.is(it))
                || thrown.message.contains("byte sequence");
            variable.first().filter(|_| is_about_receiver).map(|it| blame(*it, Fault::Rejected))
        })
    }

    /// The only nil in the rows that a call such as `map(&:sum)` went through.
    fn nil_in_rows(&self, thrown: &Thrown, call: &Invocation<'a>) -> Option<Blame<'a>> {
        let rows = call.object?.members().map(|(_, row)| row).filter(|it| it.is_collection());
        let cells = rows.flat_map(Value::members).map(|(_, cell)| cell);
        let nils: Vec<_> =
            cells.filter(|it| it.is_nil() && thrown.mentions_class_of(*it)).collect();
        let [nil] = nils[..] else { return None };
        self.element_blamed(call, nil, Fault::Nil)
    }

    fn mistyped(
        &self,
        thrown: &Thrown,
        inputs: &[Sighting<'a>],
        variable: &[Sighting<'a>],
    ) -> Option<Sighting<'a>> {
        let is_number_as_text = |it: &&Sighting| {
            it.value.shape() == Shape::String && it.value.text().trim().parse::<f64>().is_ok()
        };
        // Deep in a library, the error may be about something else than these operands.
        let innermost = thrown.backtrace.iter().find(|(path, _)| !path.starts_with("<internal:"));
        let is_direct = innermost.is_some_and(|(path, _)| self.program.file_named(path).is_some());
        let is_relevant = |it: &Sighting| is_direct || thrown.mentions_class_of(it.value);
        let variable: Vec<Sighting> = variable.iter().copied().filter(is_relevant).collect();
        let nil = variable.iter().find(|it| {
            it.value.is_nil()
                && (thrown.mentions_class_of(it.value)
                    || !variable.iter().skip(1).any(|other| thrown.mentions_class_of(other.value)))
        });
        let changed = || variable.iter().find(|it| self.has_had_other_kinds(**it));
        // The message names the argument's class first.
        let named = || variable.iter().rev().find(|it| thrown.mentions_class_of(it.value));
        let only = || variable.first().filter(|_| variable.len() == 1);
        let constant = || inputs.iter().rev().find(|it| thrown.mentions_class_of(it.value));
        let found = nil.or_else(changed).or_else(|| variable.iter().find(is_number_as_text));
        found.or_else(named).or_else(only).or_else(constant).copied()
    }

    /// The value that an assertion examined.
    fn asserted(&self, call: &Invocation<'a>) -> Option<Sighting<'a>> {
        let Some(expectation) = call.receiver else {
            let given = call.positional();
            let expects_first = ["equal", "delta", "epsilon", "match", "same", "_of"]
                .iter()
                .any(|it| call.name.ends_with(it));
            let actual = given
                .get(usize::from(expects_first))
                .filter(|it| !self.is_constant(it.moment.node));
            let actual =
                actual.or_else(|| given.iter().find(|it| !self.is_constant(it.moment.node)));
            return actual.copied().or_else(|| self.block_results(call).pop());
        };
        match self.invocation(expectation.moment).filter(|it| it.is(&["expect", "_", "value"])) {
            Some(wrapper) => wrapper.arguments().next().or_else(|| {
                self.callees(call.moment).into_iter().rev().find_map(|frame| self.result_of(frame))
            }),
            None if self.program.expression(expectation.moment.node) == "is_expected" => {
                self.callees(expectation.moment).pop().and_then(|frame| self.result_of(frame))
            }
            None => Some(expectation),
        }
    }
}

/// The `*list` whose element an error names. That may be wrong, or only in the wrong place.
fn spread_argument<'a>(thrown: &Thrown, call: &Invocation<'a>) -> Option<Blame<'a>> {
    let is_named = |list: &Sighting| list.value.members().any(|(_, it)| thrown.mentions(it));
    call.with_role(&Role::Splat).find(is_named).map(|list| blame(list, Fault::Unexpected))
}

fn undefined(thrown: &Thrown, problem: &str) -> String {
    match thrown.corrections.first() {
        Some(near) => format!("`{}` {problem}, but `{near}` is", thrown.name),
        None => format!("`{}` {problem}", thrown.name),
    }
}
