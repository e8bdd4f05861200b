//! What a literal or an unrecorded call put into a container.

use rustc_hash::FxHashSet;

use super::containers::Place;
use super::flow::Source;
use super::invocation::{Invocation, pairs};
use super::{Moment, Run, Sighting};
use crate::program::{Kind, Passing, Role};
use crate::trace::{EventId, Shape, Value};

/// These make a collection from what their block gives.
const MAPS: &[&str] = &[
    "collect",
    "collect!",
    "filter_map",
    "flat_map",
    "map",
    "map!",
    "new",
    "to_h",
    "transform_values",
    "transform_values!",
    "with_index",
    "index_with",
];
/// After these, nothing that the collection held before is known to be in it.
const RESETS: &[&str] = &["clear", "collect!", "map!", "replace", "transform_values!"];
const SETS_BY_KEY: &[&str] =
    &["[]=", "instance_variable_set", "put", "set", "store", "thread_variable_set", "write"];
const ADDS: &[&str] =
    &["<<", "add", "add?", "append", "enq", "fill", "insert", "prepend", "push", "unshift"];

/// What one call or literal did to a container.
#[derive(Default)]
pub struct Effect<'a> {
    pub stored: Vec<(Option<String>, Sighting<'a>)>,
    /// Containers whose contents it copied in.
    pub copied: Vec<Value<'a>>,
    pub removed: Option<String>,
    pub resets: bool,
}

impl<'a> Effect<'a> {
    fn of_operands(operands: &[(&'a Role, Sighting<'a>)]) -> Effect<'a> {
        let stored = pairs(operands).into_iter().map(|(key, it)| (Some(key), it)).collect();
        let splats =
            operands.iter().filter(|(role, _)| matches!(role, Role::Splat | Role::DoubleSplat));
        Effect { stored, copied: splats.map(|(_, it)| it.value).collect(), ..Effect::default() }
    }

    fn add(&mut self, elements: impl IntoIterator<Item = Sighting<'a>>) {
        self.stored.extend(elements.into_iter().map(|element| (None, element)));
    }

    pub fn under(&self, container: Value, key: &str) -> Option<Sighting<'a>> {
        let has_key =
            |own: &Option<String>| own.as_ref().is_some_and(|own| container.same_key(own, key));
        self.stored.iter().rfind(|(own, _)| has_key(own)).map(|(_, sighting)| *sighting)
    }
}

impl<'a> Run<'a> {
    pub(super) fn change(&self, id: EventId) -> Effect<'a> {
        let sighting = self.sighting(id);
        let keyed =
            |key: String, stored| Effect { stored: vec![(Some(key), stored)], ..Effect::default() };
        if self.kept_its_value(sighting.moment) {
            return Effect::default();
        }
        if let Some((name, _)) = self.node(sighting).written() {
            return keyed(name.to_owned(), sighting);
        }
        // A recorded method's own writes tell what it did.
        let call = self.invocation(sighting.moment).filter(|call| {
            self.method_called(call).is_none_or(|frame| {
                *self.program.scope_of(self.scope_node(frame)).name != call.name
            })
        });
        let Some(call) = call else { return Effect::default() };
        let positional = call.positional();
        let key = positional.first().map(|key| key.value.key());
        match (key, &positional[..]) {
            (key, _) if call.call.operator.is_some() => {
                keyed(key.unwrap_or(format!(":{}", call.name)), sighting)
            }
            (Some(key), [_, .., stored]) if call.is(SETS_BY_KEY) => keyed(key, *stored),
            (_, [stored]) if call.name.ends_with('=') => {
                keyed(format!(":{}", call.name.trim_end_matches('=')), *stored)
            }
            (removed, _) if call.is(&["delete"]) => Effect { removed, ..Effect::default() },
            _ => {
                let mut effect =
                    Effect { resets: call.is(RESETS), ..Effect::of_operands(&call.operands) };
                if call.is(ADDS) {
                    effect.add(positional);
                } else if call.is(MAPS) {
                    effect.add(self.mapped(&call));
                } else {
                    effect.copied.extend(
                        positional.iter().map(|it| it.value).filter(|it| it.is_collection()),
                    );
                }
                effect
            }
        }
    }

    /// What a container held when it was first seen.
    pub(super) fn birth(&self, container: Value<'a>, first: EventId) -> Effect<'a> {
        let sighting = self.sighting(first);
        match &self.node(sighting).kind {
            Kind::Array | Kind::Hash => self.listed(sighting.moment),
            Kind::Call(_) => self.made_by(container, sighting.moment),
            // An object is often first seen as `self`, inside the call that makes it.
            Kind::SelfValue | Kind::Parameter { .. } | Kind::ImplicitParameter(_) => {
                let Some(call) = self.caller(sighting.moment.frame) else {
                    return Effect::default();
                };
                let mut effect = self.made_by(container, call);
                effect.stored.retain(|(key, _)| key.is_some());
                if container.shape() == Shape::Array {
                    let is_leading = |it: &&Sighting| {
                        matches!(
                            self.node(**it).kind,
                            Kind::Parameter { passing: Passing::Positional(0..), .. }
                        )
                    };
                    let leading =
                        self.parameters(sighting.moment.frame).iter().filter(is_leading).count();
                    let given = self.invocation(call).map(|it| it.positional()).unwrap_or_default();
                    effect.add(given.into_iter().skip(leading).take(container.size().unwrap_or(0)));
                    // A block's rest parameter gathers the tail of one of the receiver's rows.
                    let ends_alike = |row: &Value| {
                        row.members().last().map(|it| it.1)
                            == container.members().last().map(|it| it.1)
                    };
                    let rows = self
                        .invocation(call)
                        .and_then(|it| it.object)
                        .into_iter()
                        .flat_map(Value::members);
                    effect.copied.extend(rows.map(|(_, row)| row).filter(ends_alike));
                }
                effect
            }
            Kind::Target { source, .. } => {
                let whole = self.latest_within(*source, sighting.moment.previous);
                Effect {
                    copied: whole.map(|it| it.value).into_iter().collect(),
                    ..Effect::default()
                }
            }
            _ => Effect::default(),
        }
    }

    fn listed(&self, literal: Moment) -> Effect<'a> {
        let operands = self.operands(literal);
        let mut effect = Effect::of_operands(&operands);
        effect
            .add(operands.iter().filter(|(role, _)| **role == Role::Positional).map(|(_, it)| *it));
        effect
    }

    fn made_by(&self, container: Value<'a>, moment: Moment) -> Effect<'a> {
        let Some(call) = self.invocation(moment) else { return Effect::default() };
        let mut effect = Effect::of_operands(&call.operands);
        if let Some(hash) = call.object.filter(|it| it.shape() == Shape::Hash && call.is(&["keys"]))
        {
            let mut keys = self.keys_given(hash, moment.at);
            let mut seen = FxHashSet::default();
            keys.retain(|key| seen.insert(key.value.identity()));
            effect.add(keys);
            return effect;
        }
        let positional = call.positional();
        if container.shape() == Shape::Record && call.is(&["new", "[]"]) {
            let names = container.members().map(|(name, _)| Some(name.key()));
            if effect.copied.is_empty() {
                effect.stored.extend(names.zip(positional.iter().copied()));
            } else if let Some(list) = call.with_role(&Role::Splat).next() {
                effect.stored.extend(self.spread_into(container, list, moment));
            }
        } else if let Some(hash) =
            call.object.filter(|it| call.name.ends_with("_keys") && it.size() == container.size())
        {
            // The keys have changed, and their order has not.
            let renamed =
                hash.members().zip(container.members()).filter_map(|((old, member), (new, _))| {
                    let source = self.inside(hash, &Place::Key(old.key()), member, moment.at)?;
                    Some((Some(new.key()), source.sighting()?))
                });
            effect.stored.extend(renamed);
        } else if call.is(MAPS) && call.call.has_block {
            let results = self.mapped(&call);
            if call.is(&["to_h", "flat_map"]) {
                effect
                    .stored
                    .extend(results.iter().flat_map(|pair| self.pair_or_elements(*pair, &call)));
            }
            effect.add(results);
            effect.copied.extend(call.object.filter(|_| call.is(&["with_index"])));
            return effect;
        } else if let Some(picks) = self.picked(container, &call) {
            effect.stored.extend(picks);
            return effect;
        } else if call.is(&["merge"]) {
            effect.add(self.block_results(&call));
        } else if call.is(&["new"]) && container.is_collection() {
            // The default of a hash, or the filling of an array.
            effect.add(
                positional
                    .last()
                    .copied()
                    .filter(|_| container.shape() == Shape::Hash || positional.len() > 1),
            );
        }
        let holders = call.receiver_and_arguments().map(|it| it.value).chain(call.object);
        let holds =
            |it: &Value| it.is_collection() || matches!(it.shape(), Shape::Record | Shape::Object);
        let mut holders: Vec<Value> = holders.filter(|it| holds(it) && *it != container).collect();
        holders.dedup();
        if call.is(&["flatten", "to_h", "transpose", "sum"]) {
            let inner = call.object.iter().flat_map(|it| it.members()).map(|(_, it)| it);
            holders.extend(inner.filter(|it| it.is_collection()).take(200).collect::<Vec<_>>());
        }
        effect.copied.splice(0..0, holders);
        effect
    }

    /// The members of a record that was built from `*list`.
    fn spread_into(
        &self,
        record: Value<'a>,
        list: Sighting<'a>,
        call: Moment,
    ) -> Vec<(Option<String>, Sighting<'a>)> {
        let found = record.members().zip(0..).filter_map(|((name, member), index)| {
            let source = self.inside(list.value, &Place::Index(index), member, call.at)?;
            Some((Some(name.key()), source.sighting()?))
        });
        found.collect()
    }

    fn pair_or_elements(
        &self,
        list: Sighting<'a>,
        call: &Invocation,
    ) -> Vec<(Option<String>, Sighting<'a>)> {
        let Some(first) = self.trace.first_seen(list.value) else { return Vec::new() };
        let stored = self.birth(list.value, first).stored;
        match &stored[..] {
            [(_, key), (_, value)] if call.is(&["to_h"]) => vec![(Some(key.value.key()), *value)],
            _ => stored,
        }
    }

    /// What a block gave for each element; for `&:name`, what had been stored under that name.
    pub(super) fn mapped(&self, call: &Invocation<'a>) -> Vec<Sighting<'a>> {
        let results = self.block_results(call);
        let (Some(name), Some(list), true) =
            (&call.call.symbol_block, call.object, results.is_empty())
        else {
            return results;
        };
        let (field, at) = (format!(":{name}"), call.moment.at);
        let sources = list.members().filter_map(|(key, element)| {
            match (list.shape(), element.shape(), &**name) {
                (Shape::Hash, _, "first") => self.as_key(list, key, at),
                (Shape::Hash, _, "last") => self.element(list, &Place::Key(key.key()), element, at),
                (_, Shape::Array, "first") => {
                    self.element(element, &Place::Index(0), element.members().next()?.1, at)
                }
                (_, Shape::Array, "last") if element.has_all_members() => {
                    self.element(element, &Place::Index(-1), element.members().last()?.1, at)
                }
                _ => self.inside(element, &Place::Key(field.clone()), element.member(&field)?, at),
            }
        });
        sources.filter_map(Source::sighting).collect()
    }
}
