//! How a value got into an array, a hash, a record or an object.

use super::flow::Source;
use super::invocation::{Invocation, pairs};
use super::{Aspect, Moment, Run, Sighting};
use crate::program::{Kind, Role};
use crate::trace::{EventId, Shape, Value};

/// How many collections a value may have been copied through.
const DEPTH: usize = 8;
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
/// These give the same elements in another collection.
const KEEPS_ELEMENTS: &[&str] = &[
    "clone",
    "compact",
    "drop",
    "dup",
    "each",
    "each_cons",
    "each_slice",
    "each_with_index",
    "filter",
    "first",
    "last",
    "lazy",
    "reject",
    "reverse",
    "select",
    "sort",
    "sort_by",
    "take",
    "to_a",
    "uniq",
    "with_index",
];

pub enum Place {
    /// As `Value::key` writes it, or an instance variable's name.
    Key(String),
    Index(i64),
    /// After so many elements that are equal to it.
    Nth(usize),
    Any,
}

/// What one call or literal did to a container.
#[derive(Default)]
struct Effect<'a> {
    stored: Vec<(Option<String>, Sighting<'a>)>,
    /// Containers whose contents it copied in.
    copied: Vec<Value<'a>>,
    removed: Option<String>,
    resets: bool,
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

    fn under(&self, container: Value, key: &str) -> Option<Sighting<'a>> {
        let has_key =
            |own: &Option<String>| own.as_ref().is_some_and(|own| container.same_key(own, key));
        self.stored.iter().rfind(|(own, _)| has_key(own)).map(|(_, sighting)| *sighting)
    }
}

impl<'a> Run<'a> {
    /// Where `wanted` was before it went into `container`.
    pub(super) fn inside(
        &self,
        container: Value<'a>,
        place: &Place,
        wanted: Value<'a>,
        before: EventId,
    ) -> Option<Source<'a>> {
        self.search(container, place, wanted, before, DEPTH)
    }

    /// Like `inside`, but falls back on the call that made the container.
    pub(super) fn element(
        &self,
        container: Value<'a>,
        place: &Place,
        wanted: Value<'a>,
        before: EventId,
    ) -> Option<Source<'a>> {
        let found = self.inside(container, place, wanted, before);
        found.or_else(|| self.maker(container, wanted).map(Source::Earlier))
    }

    /// Looks in the containers inside a container.
    pub(super) fn nested(
        &self,
        container: Value<'a>,
        wanted: Value<'a>,
        before: EventId,
    ) -> Option<Source<'a>> {
        let mut level = vec![container];
        for _ in 0..3 {
            for &holder in &level {
                let key =
                    holder.members().find(|(_, member)| *member == wanted).map(|(key, _)| key);
                let place = key
                    .map(|key| key.integer().map_or_else(|| Place::Key(key.key()), Place::Index));
                if let Some(found) =
                    place.and_then(|place| self.inside(holder, &place, wanted, before))
                {
                    return Some(found);
                }
            }
            level = level.iter().flat_map(|it| it.members()).map(|(_, it)| it).take(500).collect();
        }
        None
    }

    /// The unrecorded call or the literal that made a container with `element` already in it.
    pub(super) fn maker(&self, container: Value<'a>, element: Value<'a>) -> Option<Sighting<'a>> {
        let mut birth = self.sighting(self.trace.first_seen(container)?);
        while let Some(call) = self.invocation(birth.moment).filter(|call| call.is(KEEPS_ELEMENTS))
        {
            let Some(first) = call.object.and_then(|it| self.trace.first_seen(it)) else { break };
            if first >= birth.moment.at {
                break;
            }
            birth = self.sighting(first);
        }
        let is_made = matches!(
            self.node(birth).kind,
            Kind::Call(_) | Kind::Array | Kind::Literal | Kind::Built
        );
        // A later change may have put it there in a way that is not understood.
        let is_untouched = self.trace.changes(birth.value, self.trace.end()).iter().all(|&id| {
            self.invocation(self.sighting(id).moment)
                .is_none_or(|call| call.operands.is_empty() && !call.call.has_block)
        });
        (is_made && is_untouched && self.trace.dropped == 0)
            .then(|| birth.moment.seeing(element, Aspect::Element))
    }

    /// The latest value that was put under a key, whatever it was.
    pub(super) fn last_store(
        &self,
        container: Value<'a>,
        key: &str,
        before: EventId,
    ) -> Option<Sighting<'a>> {
        let changes =
            self.trace.changes(container, before).iter().rev().take_while(|_| self.spend(4));
        changes.into_iter().find_map(|&id| self.change(id).under(container, key))
    }

    /// The call that took a key out of a container, unless it has been put back.
    pub(super) fn removal(
        &self,
        container: Value<'a>,
        key: &str,
        before: EventId,
    ) -> Option<Sighting<'a>> {
        for &id in self.trace.changes(container, before).iter().rev().take_while(|_| self.spend(4))
        {
            let effect = self.change(id);
            if effect.under(container, key).is_some() {
                return None;
            }
            let sighting = self.sighting(id);
            let names_it =
                effect.removed.is_some_and(|removed| removed == key) && !sighting.value.is_nil();
            let sweeps = self.invocation(sighting.moment).is_some_and(|call| {
                call.is(&[
                    "clear",
                    "compact!",
                    "delete_if",
                    "except!",
                    "filter!",
                    "keep_if",
                    "reject!",
                    "replace",
                    "select!",
                    "shift",
                    "slice!",
                ]) || call.name.contains("_keys!")
            });
            if names_it || (sweeps && self.once_had(container, key, id)) {
                return Some(sighting.moment.seeing(container, Aspect::Changed));
            }
        }
        None
    }

    fn once_had(&self, container: Value<'a>, key: &str, before: EventId) -> bool {
        let born_with = |id| self.birth(container, id).under(container, key).is_some();
        self.last_store(container, key, before).is_some()
            || self.trace.first_seen(container).is_some_and(born_with)
    }

    fn search(
        &self,
        container: Value<'a>,
        place: &Place,
        wanted: Value<'a>,
        before: EventId,
        depth: usize,
    ) -> Option<Source<'a>> {
        let changes =
            self.trace.changes(container, before).iter().rev().map(|&id| (id, self.change(id)));
        let first = self.trace.first_seen(container).filter(|&first| first < before);
        let birth = first.into_iter().map(|id| (id, self.birth(container, id)));
        let mut equal = Vec::new();
        let mut sources = Vec::new();
        let index = if let Place::Index(index) = place { Some(index.to_string()) } else { None };
        for (id, effect) in changes.chain(birth).take_while(|_| self.spend(4)) {
            if let Place::Key(key) = place {
                if let Some(stored) = effect.under(container, key) {
                    return (stored.value == wanted).then_some(Source::Earlier(stored));
                }
                if effect.removed.as_ref() == Some(key) {
                    return None;
                }
                let mut copies = effect.copied.iter().rev().filter(|_| depth > 0);
                let copy = copies.find_map(|&from| self.search(from, place, wanted, id, depth - 1));
                if copy.is_some() {
                    return copy;
                }
            } else {
                let set = index.as_ref().and_then(|index| effect.under(container, index));
                if let Some(set) = set.filter(|set| set.value == wanted) {
                    return Some(Source::Earlier(set));
                }
                sources.extend(effect.copied.iter().map(|&from| (from, id)));
            }
            let is_candidate =
                |key: &Option<String>| key.is_none() || !matches!(place, Place::Key(_));
            let stored = effect
                .stored
                .iter()
                .rev()
                .filter(|(key, it)| is_candidate(key) && it.value == wanted);
            equal.extend(stored.map(|(_, sighting)| *sighting));
            if effect.resets || (wanted.is_unique() && !equal.is_empty()) {
                break;
            }
        }
        equal.reverse();
        self.choose(&equal, container, place, wanted).or_else(|| {
            let mut sources = sources.into_iter().filter(|_| depth > 0);
            sources.find_map(|(from, id)| self.search(from, &Place::Any, wanted, id, depth - 1))
        })
    }

    /// Which of several equal values, in the order in which they went in, is the one at `place`.
    fn choose(
        &self,
        equal: &[Sighting<'a>],
        container: Value<'a>,
        place: &Place,
        wanted: Value<'a>,
    ) -> Option<Source<'a>> {
        let first = *equal.first()?;
        let held: Vec<bool> = container.members().map(|(_, member)| member == wanted).collect();
        let count = |members: &[bool]| members.iter().filter(|&&is_equal| is_equal).count();
        let keeps_order = self.trace.changes(container, self.trace.end()).iter().all(|&id| {
            self.program[self.trace.event(id).node].call().is_some_and(|call| {
                ["<<", "push", "append", "freeze", "map!"].contains(&&*call.name)
            })
        });
        let ordinal = match place {
            _ if !keeps_order => None,
            Place::Nth(ordinal) => Some(*ordinal),
            Place::Index(index) if container.has_all_members() && count(&held) == equal.len() => {
                let index = if *index < 0 { held.len() as i64 + index } else { *index };
                held.get(..usize::try_from(index).ok()?).map(count)
            }
            Place::Key(key) => {
                let earlier = container.members().take_while(|(own, _)| own.key() != *key).count();
                (count(&held) == equal.len()).then(|| count(&held[..earlier]))
            }
            _ => None,
        };
        if let Some(&chosen) = ordinal.and_then(|ordinal| equal.get(ordinal)) {
            return Some(Source::Earlier(chosen));
        }
        let birth = |sighting: &Sighting<'a>| self.follow(*sighting).end().moment.node;
        let are_alike = wanted.is_unique()
            || equal.len() == 1
            || equal.iter().skip(1).take(8).all(|other| birth(other) == birth(&first));
        Some(if are_alike { Source::Earlier(first) } else { Source::Perhaps(first) })
    }

    fn change(&self, id: EventId) -> Effect<'a> {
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
        let call =
            self.invocation(sighting.moment).filter(|call| self.method_called(call).is_none());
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
    fn birth(&self, container: Value<'a>, first: EventId) -> Effect<'a> {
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
                    effect.add(self.invocation(call).iter().flat_map(Invocation::positional));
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
        let positional = call.positional();
        if container.shape() == Shape::Record && call.is(&["new", "[]"]) {
            let names = container.members().map(|(name, _)| Some(name.key()));
            if effect.copied.is_empty() {
                effect.stored.extend(names.zip(positional.iter().copied()));
            } else if let Some(list) = call.with_role(&Role::Splat).next() {
                effect.stored.extend(self.spread_into(container, list, moment));
            }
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
        let key = format!(":{name}");
        let stored = list.members().filter_map(|(_, element)| {
            let place = Place::Key(key.clone());
            self.inside(element, &place, element.member(&key)?, call.moment.at)?.sighting()
        });
        stored.collect()
    }
}
