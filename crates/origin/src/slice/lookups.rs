//! Unrecorded calls that take a value out of their receiver.

use super::containers::Place;
use super::flow::Source;
use super::invocation::Invocation;
use super::{Aspect, Run, Sighting};
use crate::trace::{Shape, Value};

const BY_KEY: &[&str] = &[
    "[]",
    "at",
    "delete",
    "dig",
    "fetch",
    "get",
    "instance_variable_get",
    "read",
    "read_attribute",
    "thread_variable_get",
];
/// These give nil when they find nothing, and otherwise an element.
const SEARCHES: &[&str] = &["detect", "find", "max", "max_by", "min", "min_by"];
const TAKES_ANY: &[&str] = &["deq", "next", "peek", "pop", "sample", "shift"];

/// The container that a call reads from, and where.
pub struct Lookup<'a> {
    pub container: Value<'a>,
    pub place: Place,
    /// The key as it was given.
    pub key: Option<Value<'a>>,
}

impl<'a> Lookup<'a> {
    /// What is at the place now, as far as the container was described.
    pub fn member(&self) -> Option<Value<'a>> {
        match &self.place {
            Place::Key(key) => self.container.member(key),
            Place::Index(index) => {
                let size = self.container.size()? as i64;
                let index = usize::try_from(if *index < 0 { size + index } else { *index }).ok()?;
                self.container.members().nth(index).map(|(_, member)| member)
            }
            Place::Nth(_) | Place::Any => None,
        }
    }

    pub fn by_key(container: Value<'a>, key: Value<'a>) -> Lookup<'a> {
        let place = match (key.integer(), container.shape()) {
            (Some(index), Shape::Array) => Place::Index(index),
            _ => Place::Key(key.key()),
        };
        Lookup { container, place, key: Some(key) }
    }

    pub fn is_out_of_range(&self) -> bool {
        let size = self.container.size().unwrap_or(usize::MAX >> 1) as i64;
        matches!(self.place, Place::Index(index) if index >= size || index < -size)
    }
}

impl<'a> Run<'a> {
    pub(super) fn lookup(&self, call: &Invocation<'a>) -> Option<Lookup<'a>> {
        let container =
            call.object.filter(|object| object.is_unique() && object.shape() != Shape::String)?;
        let keys: Vec<Value> = call.positional().iter().map(|key| key.value).collect();
        let at = |place| Some(Lookup { container, place, key: None });
        match (&keys[..], container.shape()) {
            ([first, rest @ ..], _) if call.is(&["dig"]) => {
                let mut lookup = Lookup::by_key(container, *first);
                for key in rest {
                    let Some(inner) = lookup.member().filter(|inner| !inner.is_nil()) else {
                        break;
                    };
                    lookup = Lookup::by_key(inner, *key);
                }
                Some(lookup)
            }
            ([key, ..], _) if call.is(BY_KEY) => Some(Lookup::by_key(container, *key)),
            ([], Shape::Array) if call.is(&["first"]) => at(Place::Index(0)),
            ([], Shape::Array) if call.is(&["last"]) => at(Place::Index(-1)),
            ([], _) if call.is(TAKES_ANY) || call.is(SEARCHES) || call.is(&["first"]) => {
                at(Place::Any)
            }
            ([], Shape::Record | Shape::Object | Shape::Module | Shape::Error) => {
                at(Place::Key(format!(":{}", call.name.trim_end_matches('?'))))
            }
            _ => None,
        }
    }

    pub(super) fn looked_up(
        &self,
        sighting: Sighting<'a>,
        call: &Invocation<'a>,
    ) -> Option<Source<'a>> {
        let (value, at) = (sighting.value, sighting.moment.at);
        let lookup = self.lookup(call)?;
        let Lookup { container, place, .. } = &lookup;
        let is_as_described = self.trace.changes(*container, self.trace.end()).last() < Some(&at);
        if value.is_nil() && (call.is(SEARCHES) || (lookup.is_out_of_range() && is_as_described)) {
            return Some(Source::Here);
        }
        // The nil of a missed key is not one of those that the hash holds under other keys.
        let is_missed = value.is_nil()
            && is_as_described
            && container.shape() == Shape::Hash
            && container.has_all_members()
            && lookup.member().is_none()
            && matches!(place, Place::Key(key) if !self.once_had(*container, key, at) && !self.was_compacted(*container, key));
        if !is_missed && let Some(found) = self.inside(*container, place, value, at) {
            return Some(found);
        }
        if call.is(&["fetch"])
            && let Some(default) = call.positional().get(1).filter(|it| it.value == value)
        {
            return Some(Source::Earlier(*default));
        }
        let holds_it = lookup.member() == Some(value);
        if holds_it && self.trace.dropped > 0 {
            return Some(Source::Unseen);
        }
        // A record's member that was given no value, or an array that was made with nils in it.
        let birth = self.first_holder(&lookup).filter(|birth| {
            holds_it
                && value.is_nil()
                && matches!(birth.value.shape(), Shape::Record | Shape::Array)
                && self.node(*birth).call().is_some()
        });
        let made = birth.map(|birth| birth.moment.seeing(value, Aspect::Element));
        Some(made.map_or(Source::Here, Source::Earlier))
    }

    /// Whether a hash lacks a key because `compact` dropped the nil under it.
    fn was_compacted(&self, hash: Value<'a>, key: &str) -> bool {
        let maker =
            self.trace.first_seen(hash).and_then(|id| self.invocation(self.sighting(id).moment));
        let original = maker.filter(|call| call.is(&["compact"])).and_then(|call| call.object);
        original.and_then(|it| it.member(key)).is_some_and(Value::is_nil)
    }

    /// The birth of a lookup's container, or of the record that it took the same member from.
    fn first_holder(&self, lookup: &Lookup<'a>) -> Option<Sighting<'a>> {
        let birth = |container| self.trace.first_seen(container).map(|id| self.sighting(id));
        let births = std::iter::successors(birth(lookup.container), |copy| {
            let Place::Key(key) = &lookup.place else { return None };
            let call = self.invocation(copy.moment).filter(|call| {
                call.is(&["clone", "dup", "to_h", "with"]) && !call.call.has_block
            })?;
            let record = call
                .object
                .filter(|it| it.shape() == Shape::Record && it.member(key) == lookup.member())?;
            birth(record).filter(|it| it.moment.at < copy.moment.at)
        });
        births.last()
    }
}
