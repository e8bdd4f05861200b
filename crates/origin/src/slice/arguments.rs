//! From a parameter to the argument that was passed for it.

use super::containers::Place;
use super::flow::Source;
use super::invocation::{Invocation, pairs};
use super::{Aspect, Moment, Run, Sighting};
use crate::program::{Home, Kind, Passing, Role, Style, Variable};
use crate::trace::{FrameId, Shape, Value};

/// How many methods may forward their arguments without naming them, as `super` and `...` do.
const FORWARDING_DEPTH: usize = 4;

impl<'a> Run<'a> {
    pub(super) fn argument(&self, parameter: Sighting<'a>, passing: Passing) -> Option<Source<'a>> {
        let frame = parameter.moment.frame;
        let is_block = self.program.scope_of(parameter.moment.node).style == Style::Block;
        let mut caller = self.caller(frame);
        for _ in 0..FORWARDING_DEPTH {
            let Some(call) = caller.and_then(|call| self.invocation(call)) else { break };
            let is_direct = !is_block
                || call.is(&["yield", "call", "()", "===", "[]", "instance_exec"])
                || self.method_called(&call) == Some(frame);
            let found = if is_direct {
                self.passed(parameter, passing, &call)
            } else {
                self.yielded(parameter, passing, &call)
            };
            if found.is_some() {
                return found;
            }
            let text =
                self.program.file_of(call.moment.node).text(&self.program[call.moment.node].span);
            let forwards = (call.is(&["super"]) && call.operands.is_empty())
                || ["...", "*)", "*,"].iter().any(|anonymous| text.contains(anonymous));
            if !forwards {
                return self.omitted(parameter, passing, &call, is_direct);
            }
            let given = self.parameters(call.moment.frame);
            if let Some(same) = given.iter().rfind(|it| it.value == parameter.value) {
                let (name, _) = self.node(*same).written()?;
                let variable = Variable { name: name.into(), home: Home::Local(0) };
                let latest = self.last_write(call.moment, &variable, None);
                return latest.filter(|it| it.value == parameter.value).map(Source::Earlier);
            }
            caller = self.caller(call.moment.frame);
        }
        let call = self.call_with_block(frame)?;
        self.yielded(parameter, passing, &call)
    }

    /// The call that a block was written on, which a new thread or an enumerator runs later.
    fn call_with_block(&self, frame: FrameId) -> Option<Invocation<'a>> {
        let node = self.program[self.scope_node(frame)].parent;
        let (outer, entry) = (self.trace.frame(frame).outer?, self.trace.frame(frame).entry?);
        let last = Some(self.trace.frame(outer).last).filter(|&last| last < self.trace.end());
        let events = self.trace.back_from(last).take_while(|_| self.spend(1));
        let mut operands = events.filter(|&id| id < entry);
        let after = operands.find(|&id| self.trace.under_way(self.program, id) == Some(node))?;
        self.invocation(Moment { node, frame: outer, at: entry, previous: Some(after) })
    }

    fn passed(
        &self,
        parameter: Sighting<'a>,
        passing: Passing,
        call: &Invocation<'a>,
    ) -> Option<Source<'a>> {
        let value = parameter.value;
        let spread = |role: &Role, place: Place| {
            let mut containers = call.with_role(role);
            containers.find_map(|it| self.inside(it.value, &place, value, call.moment.at))
        };
        let gathered = || Source::Earlier(call.moment.seeing(value, Aspect::Gathered));
        match passing {
            Passing::Rest | Passing::KeywordRest => Some(gathered()),
            Passing::Keyword => {
                let key = format!(":{}", self.node(parameter).written()?.0);
                let given = pairs(&call.operands).into_iter().rfind(|(own, _)| *own == key);
                let given =
                    given.filter(|(_, it)| it.value == value).map(|(_, it)| Source::Earlier(it));
                given
                    .or_else(|| spread(&Role::DoubleSplat, Place::Key(key.clone())))
                    .or_else(|| spread(&Role::Splat, Place::Key(key.clone())))
            }
            Passing::Block => {
                call.with_role(&Role::Part).find(|it| it.value == value).map(Source::Earlier)
            }
            Passing::Nested => {
                call.arguments().find_map(|it| self.nested(it.value, value, call.moment.at))
            }
            Passing::Positional(index) => {
                let slots = self.spread_positions(call);
                let at =
                    usize::try_from(if index < 0 { slots.len() as i64 + index } else { index });
                match at.ok().and_then(|at| slots.get(at)) {
                    Some((given, None)) if given.value == value => Some(Source::Earlier(*given)),
                    Some((list, Some(index))) => {
                        self.element(list.value, &Place::Index(*index), value, call.moment.at)
                    }
                    _ if value.shape() == Shape::Hash
                        && self.trace.first_seen(value) >= Some(call.moment.at) =>
                    {
                        Some(gathered())
                    }
                    _ => self.shifted(parameter, index, call),
                }
            }
        }
    }

    /// Each positional argument; for one from a splat, the list and the index in it.
    fn spread_positions(&self, call: &Invocation<'a>) -> Vec<(Sighting<'a>, Option<i64>)> {
        let mut slots = Vec::new();
        for (role, sighting) in &call.operands {
            match (role, sighting.value.shape()) {
                (Role::Splat, Shape::Array) => {
                    let size = sighting.value.size().unwrap_or(0).min(256) as i64;
                    slots.extend((0..size).map(|index| (*sighting, Some(index))));
                }
                (Role::Positional | Role::Splat | Role::Assigned, _) => {
                    slots.push((*sighting, None))
                }
                _ => {}
            }
        }
        slots
    }

    /// An argument that is not at the parameter's position: a block took one array apart, or
    /// unrecorded code came between.
    fn shifted(
        &self,
        parameter: Sighting<'a>,
        index: i64,
        call: &Invocation<'a>,
    ) -> Option<Source<'a>> {
        let value = parameter.value;
        let positional = call.positional();
        if let [list] = positional[..]
            && list.value.shape() == Shape::Array
            && self.program.scope_of(parameter.moment.node).style == Style::Block
        {
            return self.inside(list.value, &Place::Index(index), value, call.moment.at);
        }
        if self.has_default(parameter) && !value.is_unique() {
            return None;
        }
        let equal: Vec<_> = positional.into_iter().filter(|it| it.value == value).collect();
        match equal[..] {
            [] => None,
            [only] => Some(Source::Earlier(only)),
            [first, ..] if value.is_unique() => Some(Source::Earlier(first)),
            [first, ..] => Some(Source::Perhaps(first)),
        }
    }

    fn has_default(&self, parameter: Sighting) -> bool {
        matches!(self.node(parameter).kind, Kind::Parameter { has_default: true, .. })
    }

    /// The call shows no argument for the parameter.
    fn omitted(
        &self,
        parameter: Sighting<'a>,
        passing: Passing,
        call: &Invocation<'a>,
        is_direct: bool,
    ) -> Option<Source<'a>> {
        let scope = self.program.scope_of(parameter.moment.node);
        let names_it = *scope.name == call.name
            || call.is(&["new", "super", "yield", "call"])
            || self.method_called(call) == Some(parameter.moment.frame);
        let is_optional = self.has_default(parameter)
            || (parameter.value.is_nil()
                && (passing == Passing::Block || scope.style == Style::Block));
        if is_direct && names_it && is_optional {
            return Some(Source::Here);
        }
        // A method that `&method(:name)` or `sort` runs gets elements, as a block does.
        let yielded = is_direct.then(|| self.yielded(parameter, passing, call)).flatten();
        let written_on = || self.call_with_block(parameter.moment.frame);
        yielded.or_else(|| self.yielded(parameter, passing, &written_on()?)).or_else(|| {
            // A call such as `zip` hands on what its operands hold, and is then not the value's maker.
            let holds = |it: &Sighting<'a>| {
                it.value.is_collection() && it.value.members().any(|(_, it)| it == parameter.value)
            };
            if let Some(holder) = call.arguments().find(holds) {
                return self.element(holder.value, &Place::Any, parameter.value, call.moment.at);
            }
            let maker = self.maker(call.receiver?.value, parameter.value);
            let own = call.moment.seeing(parameter.value, Aspect::Element);
            let made = maker.or(Some(own).filter(|_| !call.receiver.iter().any(holds)))?;
            Some(Source::Earlier(made)).filter(|_| !is_direct && self.trace.dropped == 0)
        })
    }

    /// What an unrecorded method, such as `each`, gave to a block.
    fn yielded(
        &self,
        parameter: Sighting<'a>,
        passing: Passing,
        call: &Invocation<'a>,
    ) -> Option<Source<'a>> {
        let (value, frame, at) = (parameter.value, parameter.moment.frame, parameter.moment.at);
        let index = if let Passing::Positional(index) = passing { Some(index) } else { None };
        let siblings = self.callees(Moment { at: self.trace.frame(frame).entry?, ..call.moment });
        if call.is(&["inject", "reduce"]) && index == Some(0) {
            let carried = siblings.last().and_then(|&previous| self.result_of(previous));
            let carried = carried.or(call.arguments().next()).filter(|it| it.value == value);
            if let Some(carried) = carried {
                return Some(Source::Earlier(carried));
            }
        }
        let hands_itself = value.is_unique() || call.is(&["then", "yield_self", "tap"]);
        if let Some(receiver) = call.receiver.filter(|it| hands_itself && it.value == value) {
            return Some(Source::Earlier(receiver));
        }
        let hands_arguments = value.is_unique() || call.is(&["new", "start", "fork"]);
        if let Some(given) = call.arguments().find(|it| hands_arguments && it.value == value) {
            return Some(Source::Earlier(given));
        }
        let collection = call.object?;
        // The blocks of a lazy chain run in turn, each with the result of the one before.
        let handed_on = siblings.last().filter(|&&it| {
            collection.class() == "Enumerator::Lazy"
                && self.scope_node(it) != self.scope_node(frame)
        });
        if let Some(result) =
            handed_on.and_then(|&it| self.result_of(it)).filter(|it| it.value == value)
        {
            return Some(Source::Earlier(result));
        }
        let row: Vec<Value> = self.parameters(frame).iter().map(|it| it.value).collect();
        let is_key = collection.shape() == Shape::Hash
            && index == Some(0)
            && (call.is(&["each_key"]) || (row.len() > 1 && !call.name.contains("with_")));
        if is_key && let Some(found) = self.as_key(collection, value, at) {
            return Some(found);
        }
        if let (Some(index), 2..) = (index, row.len()) {
            if collection.shape() == Shape::Hash && index == 1 && !call.name.contains("with_") {
                return self.inside(collection, &Place::Key(row[0].key()), value, at);
            }
            if let Some(found) = self.zipped(call, siblings.len(), index, value) {
                return Some(found);
            }
            let is_row = |it: &Value| {
                it.shape() == Shape::Array
                    && it.members().map(|it| it.1).take(row.len()).eq(row.iter().copied())
            };
            let list = collection.members().map(|(_, it)| it).find(is_row);
            if let Some(found) =
                list.and_then(|it| self.inside(it, &Place::Index(index), value, at))
            {
                return Some(found);
            }
        }
        let had_it =
            |&&sibling: &&FrameId| self.parameters(sibling).iter().any(|it| it.value == value);
        let ordinal = if value.is_unique() { 0 } else { siblings.iter().filter(had_it).count() };
        let mut collections = [collection].into_iter().chain(call.arguments().map(|it| it.value));
        let found = collections.find_map(|it| self.inside(it, &Place::Nth(ordinal), value, at));
        found.or_else(|| self.nested(collection, value, at).filter(|_| row.len() > 1))
    }
}
