//! What one step put into a container.

use girb_trace::{Does, Kind, Passing, Role, Shape, StepId, Value};
use rustc_hash::FxHashSet;

use super::changes;
use super::elements::{keys_given, mapped, picked};
use super::invocation::{Invocation, pairs};
use super::past::{Aspect, Moment, Past, Sighting};
use super::places::{Place, Search};

type Stored<'a> = Vec<(Option<String>, Sighting<'a>)>;

#[derive(Default)]
pub struct Store<'a> {
    /// Each with its key, if it has one.
    pub stored: Stored<'a>,
    /// Containers whose contents it copied in.
    pub copied: Vec<Value<'a>>,
    pub removed: Option<String>,
    /// Nothing that the container held before is known to be in it.
    pub resets: bool,
}

impl<'a> Store<'a> {
    fn of_operands(operands: &[(&'a Role, Sighting<'a>)]) -> Store<'a> {
        let stored = pairs(operands).into_iter().map(|(key, it)| (Some(key), it)).collect();
        let splats =
            operands.iter().filter(|(role, _)| matches!(role, Role::Splat | Role::DoubleSplat));
        Store { stored, copied: splats.map(|(_, it)| it.value).collect(), ..Store::default() }
    }

    fn keyed(key: String, stored: Sighting<'a>) -> Store<'a> {
        Store { stored: vec![(Some(key), stored)], ..Store::default() }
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

/// What a step that changed a container did to it.
pub fn change<'a>(
    past: &Past<'a>,
    container: Value<'a>,
    id: StepId,
    search: Search<'a>,
) -> Store<'a> {
    let sighting = past.sighting(id);
    if past.kept_its_value(sighting.moment) {
        return Store::default();
    }
    if let Some((name, _)) = past.site(sighting).written() {
        return Store::keyed(name.to_owned(), sighting);
    }
    // A recorded method's own writes tell what it did.
    let is_recorded = |call: &Invocation<'a>| {
        call.method(past)
            .and_then(|it| past.scope(it))
            .is_some_and(|scope| *scope.name == *call.name)
    };
    let Some(call) = Invocation::at(past, sighting.moment).filter(|call| !is_recorded(call)) else {
        return Store::default();
    };
    if !call.does(Does::Changes) || call.object != Some(container) {
        return difference(past, container, &call);
    }
    let positional = call.positional();
    match (positional.first().map(|key| key.value.key()), &positional[..]) {
        (key, _) if call.message.operator.is_some() => {
            Store::keyed(key.unwrap_or(format!(":{}", call.name)), sighting)
        }
        (Some(key), [_, .., stored]) if call.does(Does::SetsByKey) => Store::keyed(key, *stored),
        (_, [stored]) if call.does(Does::SetsAttribute) => {
            Store::keyed(format!(":{}", call.name.trim_end_matches('=')), *stored)
        }
        (removed, _) if call.does(Does::RemovesKey) => Store { removed, ..Store::default() },
        _ => {
            let mut store =
                Store { resets: call.does(Does::Resets), ..Store::of_operands(&call.operands) };
            if call.does(Does::Adds) {
                store.add(positional);
            } else if call.does(Does::Maps) {
                store.add(mapped(past, &call, search));
            } else {
                store
                    .copied
                    .extend(positional.iter().map(|it| it.value).filter(|it| it.is_collection()));
            }
            store
        }
    }
}

/// What a call that the table lacks put in, going by the pictures before and after it.
fn difference<'a>(past: &Past<'a>, container: Value<'a>, call: &Invocation<'a>) -> Store<'a> {
    let (old, new) =
        (changes::before(past, container, call.moment.at), container.at(call.moment.at));
    let mut kept: Vec<(Value, Value)> = old.members().collect();
    let is_list = container.shape() == Shape::Array;
    let added = new.members().filter(|(key, member)| {
        let same = kept.iter().position(|(own, it)| it == member && (is_list || own == key));
        same.map(|index| kept.remove(index)).is_none()
    });
    let stored = added.map(|(key, member)| {
        let mut given = call.arguments().filter(|it| it.value == member);
        let source = given.next().filter(|_| given.next().is_none());
        (
            (!is_list).then(|| key.key()),
            source.unwrap_or(call.moment.seeing(member, Aspect::Element)),
        )
    });
    let stored = stored.collect();
    Store { stored: if old.has_all_members() { stored } else { Vec::new() }, ..Store::default() }
}

/// What a container held when it was first seen.
pub fn birth<'a>(past: &Past<'a>, first: Sighting<'a>, search: Search<'a>) -> Store<'a> {
    let container = first.value.guessed();
    match &past.site(first).kind {
        Kind::Array | Kind::Hash => listed(past, first.moment),
        Kind::Call(_) => made_by(past, container, first.moment, search),
        // An object is often first seen as `self`, inside the call that makes it.
        Kind::SelfValue | Kind::Parameter { .. } | Kind::ImplicitParameter(_) => {
            let Some(call) = Invocation::of_caller(past, first.moment.call) else {
                return Store::default();
            };
            let mut store = made_by(past, container, call.moment, search);
            store.stored.retain(|(key, _)| key.is_some());
            if container.shape() == Shape::Array {
                add_gathered(past, &mut store, first, &call);
            }
            store
        }
        Kind::Target { source, .. } => {
            let whole = past.latest_within(*source, first.moment.previous);
            Store { copied: whole.map(|it| it.value).into_iter().collect(), ..Store::default() }
        }
        _ => Store::default(),
    }
}

/// A rest parameter gathers the last arguments, or for a block the tail of one of the receiver's rows.
fn add_gathered<'a>(
    past: &Past<'a>,
    store: &mut Store<'a>,
    rest: Sighting<'a>,
    call: &Invocation<'a>,
) {
    let list = rest.value.guessed();
    let is_leading = |it: &&Sighting| {
        matches!(past.site(**it).kind, Kind::Parameter { passing: Passing::Positional(0..), .. })
    };
    let leading = past.parameters(rest.moment.call).iter().filter(is_leading).count();
    store.add(call.positional().into_iter().skip(leading).take(list.size().unwrap_or(0)));
    let last = |it: Value<'a>| it.members().next_back().map(|(_, last)| last);
    let rows = call.object.into_iter().flat_map(|it| it.guessed().members()).map(|(_, row)| row);
    store.copied.extend(rows.filter(|row| last(*row) == last(list)));
}

fn listed<'a>(past: &Past<'a>, literal: Moment) -> Store<'a> {
    let operands = past.operands(literal);
    let mut store = Store::of_operands(&operands);
    store.add(operands.iter().filter(|(role, _)| **role == Role::Positional).map(|(_, it)| *it));
    store
}

fn made_by<'a>(
    past: &Past<'a>,
    container: Value<'a>,
    moment: Moment,
    search: Search<'a>,
) -> Store<'a> {
    let Some(call) = Invocation::at(past, moment) else { return Store::default() };
    let (mut store, object) = (Store::of_operands(&call.operands), call.object.map(Value::guessed));
    if let Some(hash) = object.filter(|it| it.shape() == Shape::Hash && call.does(Does::GivesKeys))
    {
        let (mut keys, mut seen) =
            (keys_given(past, hash, moment.at, search), FxHashSet::default());
        keys.retain(|key| seen.insert(key.value.identity()));
        store.add(keys);
        return store;
    }
    let positional = call.positional();
    let constructs = call.does(Does::Constructs);
    if container.shape() == Shape::Record && constructs {
        let names = container.members().map(|(name, _)| Some(name.key()));
        if store.copied.is_empty() {
            store.stored.extend(names.zip(positional.iter().copied()));
        } else if let Some(list) = call.with_role(&Role::Splat).next() {
            store.stored.extend(container.members().zip(0..).filter_map(
                |((name, member), index)| {
                    Some((
                        Some(name.key()),
                        search(past, list.value, &Place::Index(index), member, moment.at)?
                            .sighting()?,
                    ))
                },
            ));
        }
    } else if let Some(hash) =
        object.filter(|it| call.does(Does::RenamesKeys) && it.size() == container.size())
    {
        // The keys have changed, and their order has not.
        store.stored.extend(hash.members().zip(container.members()).filter_map(
            |((old, member), (new, _))| {
                Some((
                    Some(new.key()),
                    search(past, hash, &Place::Key(old.key()), member, moment.at)?.sighting()?,
                ))
            },
        ));
    } else if call.does(Does::Maps) && call.message.has_block {
        let results = mapped(past, &call, search);
        if call.does_any(&[Does::MapsToPairs, Does::MapsToLists]) {
            store.stored.extend(
                results.iter().flat_map(|list| pair_or_elements(past, *list, &call, search)),
            );
        }
        store.add(results);
        store.copied.extend(object.filter(|_| call.does(Does::KeepsElements)));
        return store;
    } else if let Some(picks) = picked(past, container, &call, search) {
        store.stored.extend(picks);
        return store;
    } else if call.does(Does::Merges) {
        store.add(call.block_results(past));
    } else if constructs && container.is_collection() {
        // The default of a hash, or the filling of an array.
        store.add(
            positional
                .last()
                .copied()
                .filter(|_| container.shape() == Shape::Hash || positional.len() > 1),
        );
    }
    store.copied.splice(0..0, holders(container, &call));
    store
}

/// The operands from which a message may have taken what it put in its result.
fn holders<'a>(container: Value<'a>, call: &Invocation<'a>) -> Vec<Value<'a>> {
    let operands = call.receiver_and_arguments().map(|it| it.value).chain(call.object);
    let holds =
        |it: &Value| it.is_collection() || matches!(it.shape(), Shape::Record | Shape::Object);
    let mut holders: Vec<Value> = operands.filter(|it| holds(it) && *it != container).collect();
    holders.dedup();
    if call.does(Does::Flattens) {
        let inner = call.object.iter().flat_map(|it| it.guessed().members()).map(|(_, it)| it);
        holders.extend(inner.filter(|it| it.is_collection()).take(200));
    }
    holders
}

fn pair_or_elements<'a>(
    past: &Past<'a>,
    list: Sighting<'a>,
    call: &Invocation,
    search: Search<'a>,
) -> Stored<'a> {
    // A list that the block was handed and gave back was not made by this message.
    let is_made = |it: &Sighting| {
        matches!(
            past.site(*it).kind,
            Kind::Array | Kind::Hash | Kind::Call(_) | Kind::Target { .. }
        ) || past.caller(it.moment.call).is_none_or(|it| it.previous != call.moment.previous)
    };
    let first = past.first_sighting(list.value).filter(|it| past.spend(1) && is_made(it));
    let Some(first) = first else { return Vec::new() };
    let stored = birth(past, first, search).stored;
    match &stored[..] {
        [(_, key), (_, value)] if call.does(Does::MapsToPairs) => {
            vec![(Some(key.value.key()), *value)]
        }
        _ => stored,
    }
}
