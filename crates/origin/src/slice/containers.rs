//! How a value got into an array, a hash, a record or an object.

use super::flow::Source;
use super::{Aspect, Run, Sighting};
use crate::program::Kind;
use crate::trace::{EventId, Value};

/// How many collections a value may have been copied through.
const DEPTH: usize = 8;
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
    "keys",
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
    "values",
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
        let holds = |it: Value| {
            !it.has_all_members()
                || it.members().any(|(key, member)| key == element || member == element)
        };
        let has_it = !birth.value.is_collection()
            || holds(birth.value)
            || birth.value.members().any(|(_, it)| it.is_collection() && holds(it));
        // `rows.map(&:last)` only hands on what a row held.
        let is_handed_on = self.invocation(birth.moment).is_some_and(|call| {
            let rows = call.object.into_iter().flat_map(|it| it.members()).map(|(_, row)| row);
            let mut cells = rows.filter(|row| row.is_collection()).flat_map(|row| row.members());
            call.call.symbol_block.is_some() && cells.any(|(_, cell)| cell == element)
        });
        (is_made && has_it && is_untouched && !is_handed_on && self.trace.dropped == 0)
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

    pub(super) fn once_had(&self, container: Value<'a>, key: &str, before: EventId) -> bool {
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
        let first = first.filter(|&first| {
            let drops_nils = self.program[self.trace.event(first).node]
                .call()
                .is_some_and(|call| ["compact", "filter_map"].contains(&&*call.name));
            // Under a key, the nil that was dropped is why the lookup misses.
            !(drops_nils && wanted.is_nil()) || matches!(place, Place::Key(_))
        });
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
}
