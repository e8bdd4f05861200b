//! An error that names its receiver: a missing method, a missing key, or a frozen object.

use girb_trace::Value;

use super::inputs::{element_blamed, inputs};
use super::names;
use crate::edges::containers::inside;
use crate::edges::flow::certain;
use crate::edges::invocation::Invocation;
use crate::edges::past::{Aspect, Moment, Past};
use crate::edges::places::Place;
use crate::rules::fault::{Blame, Fault};
use crate::rules::raise_site::Thrown;

pub fn by_receiver<'a>(
    past: &Past<'a>,
    thrown: &Thrown,
    receiver: Value<'a>,
    moment: Moment,
    call: Option<&Invocation<'a>>,
) -> Option<Blame<'a>> {
    let is_missing_method = thrown.is("NoMethodError");
    let inputs = inputs(past, moment, call, Some(receiver).filter(|_| is_missing_method));
    let key = thrown.exception.key.and_then(|it| past.trace.find(it, moment.time));
    let fault = match key {
        Some(key) => Fault::MissingKey(key),
        None if thrown.is("FrozenError") => Fault::Frozen,
        None => Fault::Type,
    };
    if let Some(key) = inputs.iter().find(|it| it.value.is_nil() && Some(it.value) == key) {
        return Some(Blame::on(*key, Fault::Nil));
    }
    let naming =
        call.filter(|call| call.name == thrown.exception.name && call.object == Some(receiver));
    if let Some(blame) = naming
        .filter(|_| is_missing_method)
        .and_then(|it| names::misspelt(past, thrown, receiver, it))
    {
        return Some(blame);
    }
    let equal: Vec<_> = inputs.iter().filter(|it| it.value == receiver).collect();
    // Deep in a library, a nil that was passed on purpose is unlikely to be the one.
    let is_plain = naming.is_some()
        || receiver.is_unique()
        || matches!(equal[..], [only] if !past.is_constant(*only));
    if let Some(&&first) = equal.first().filter(|it| is_plain || it.aspect == Aspect::Prior) {
        return Some(Blame::on(first, fault));
    }
    if past.self_at(moment) == Some(receiver)
        && let Some(start) = past.first_sighting(receiver)
    {
        return Some(Blame::Value {
            lead: Some(moment.seeing(receiver, Aspect::Changed)),
            start,
            fault,
        });
    }
    delegated(past, call?, thrown, receiver, fault)
        .or_else(|| element_blamed(past, call?, receiver, fault))
}

/// A delegator passed the message on to one of its members, which lacks the method.
fn delegated<'a>(
    past: &Past<'a>,
    call: &Invocation<'a>,
    thrown: &Thrown,
    member: Value<'a>,
    fault: Fault<'a>,
) -> Option<Blame<'a>> {
    let object =
        call.object.filter(|it| call.name == thrown.exception.name && !it.is_collection())?;
    let keys: Vec<_> = object.guessed().members().filter(|(_, it)| *it == member).collect();
    let [(key, _)] = keys[..] else { return None };
    let source = inside(past, object, &Place::Key(key.key()), member, call.moment.at)?;
    Some(Blame::among(call, certain(past, &source)?, fault))
}
