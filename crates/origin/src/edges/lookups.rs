//! Unrecorded messages that take a value out of their receiver.

use girb_trace::{Does, Shape, Value};

use super::containers::{inside, once_had};
use super::invocation::Invocation;
use super::past::{Aspect, Past, Sighting, Source};
use super::places::{Lookup, Place};

pub fn looked_up<'a>(
    past: &Past<'a>,
    result: Sighting<'a>,
    call: &Invocation<'a>,
) -> Option<Source<'a>> {
    let (value, at) = (result.value, result.moment.at);
    let lookup = Lookup::of(call)?;
    let (container, place) = (lookup.container, &lookup.place);
    if value.is_nil() && (call.does(Does::Searches) || lookup.is_out_of_range()) {
        return Some(Source::Here);
    }
    // The nil of a missed key is not one of those that the hash holds under other keys.
    let is_missed = value.is_nil()
        && container.shape() == Shape::Hash
        && container.has_all_members()
        && lookup.member().is_none()
        && matches!(place, Place::Key(key) if !once_had(past, container, key, at) && !was_compacted(past, container, key));
    if !is_missed && let Some(found) = inside(past, container, place, value, at) {
        return Some(found);
    }
    if call.does(Does::HasDefault)
        && let Some(default) = Source::checked(call.positional().get(1).copied(), value)
    {
        return Some(default);
    }
    let holds_it = lookup.member() == Some(value);
    if holds_it && !past.is_clear(None, at) {
        return Some(Source::Unseen);
    }
    // A record's member that was given no value, or an array that was made with nils in it.
    let birth = first_holder(past, &lookup).filter(|birth| {
        holds_it
            && value.is_nil()
            && matches!(birth.value.shape(), Shape::Record | Shape::Array)
            && past.site(*birth).message().is_some()
            && birth.value.guessed().members().any(|(_, member)| member == value)
    });
    Some(
        birth.map_or(Source::Here, |birth| {
            Source::Earlier(birth.moment.seeing(value, Aspect::Element))
        }),
    )
}

/// Whether a hash lacks a key because `compact` dropped the nil under it.
fn was_compacted<'a>(past: &Past<'a>, hash: Value<'a>, key: &str) -> bool {
    let maker = hash.first_seen().and_then(|id| Invocation::of_step(past, id));
    let original = maker.filter(|call| call.does(Does::DropsNils)).and_then(|call| call.object);
    original.and_then(|it| it.guessed().member(key)).is_some_and(Value::is_nil)
}

/// The birth of a lookup's container, or of the record that it took the same member from.
fn first_holder<'a>(past: &Past<'a>, lookup: &Lookup<'a>) -> Option<Sighting<'a>> {
    let births = std::iter::successors(past.first_sighting(lookup.container), |copy| {
        let Place::Key(key) = &lookup.place else { return None };
        let call = Invocation::at(past, copy.moment)
            .filter(|it| it.does(Does::CopiesRecord) && !it.message.has_block)?;
        let record = call.object.filter(|it| {
            it.shape() == Shape::Record && it.guessed().member(key) == lookup.member()
        })?;
        past.first_sighting(record).filter(|it| it.moment.at < copy.moment.at)
    });
    births.last()
}
