//! Where the elements and the keys came from that a message put into its result.

use girb_trace::{Does, Kind, Role, Shape, StepId, Value};

use super::changes;
use super::invocation::Invocation;
use super::makers::maker;
use super::past::{Aspect, Past, Sighting, Source};
use super::places::{Lookup, Place, Search};

/// What a block gave for each element; for `&:name`, what had been stored under that name.
pub fn mapped<'a>(past: &Past<'a>, call: &Invocation<'a>, search: Search<'a>) -> Vec<Sighting<'a>> {
    let results = call.block_results(past);
    let (Some(name), Some(list), true) =
        (&call.message.symbol_block, call.object, results.is_empty())
    else {
        return results;
    };
    let (field, at) = (format!(":{name}"), call.moment.at);
    let (takes_first, takes_last) =
        (call.block_does(Does::TakesFirst), call.block_does(Does::TakesLast));
    let element = |container, place, wanted| {
        let found = search(past, container, &place, wanted, at).and_then(|it| it.sighting());
        found.or_else(|| maker(past, container, wanted, at))
    };
    let sources =
        list.guessed().members().filter_map(|(key, row)| match (list.shape(), row.shape()) {
            (Shape::Hash, _) if takes_first => as_key(past, list, key, at, search)?.sighting(),
            (Shape::Hash, _) if takes_last => element(list, Place::Key(key.key()), row),
            (_, Shape::Array) if takes_first => {
                element(row, Place::Index(0), row.members().next()?.1)
            }
            (_, Shape::Array) if takes_last && row.has_all_members() => {
                element(row, Place::Index(-1), row.members().next_back()?.1)
            }
            _ => search(past, row, &Place::Key(field.clone()), row.member(&field)?, at)?.sighting(),
        });
    sources.collect()
}

/// The elements that `values_at` took, under their indexes in `list`.
pub fn picked<'a>(
    past: &Past<'a>,
    list: Value<'a>,
    call: &Invocation<'a>,
    search: Search<'a>,
) -> Option<Vec<(Option<String>, Sighting<'a>)>> {
    let holder = call.object.filter(|it| it.is_collection() && call.does(Does::Picks))?;
    let keys = call.positional();
    if call.has_splat() || list.size() != Some(keys.len()) || !list.changes().is_empty() {
        return None;
    }
    let picks = list.members().zip(keys).map(|((index, element), key)| {
        let lookup = Lookup::by_key(holder, key.value);
        let is_missed =
            element.is_nil() && holder.guessed().has_all_members() && lookup.member().is_none();
        let source = search(past, holder, &lookup.place, element, call.moment.at);
        let source = source.filter(|_| !is_missed).and_then(|it| it.sighting());
        (Some(index.key()), source.unwrap_or(call.moment.seeing(element, Aspect::Element)))
    });
    Some(picks.collect())
}

/// What recorded code gave to a hash as keys, oldest first.
pub fn keys_given<'a>(
    past: &Past<'a>,
    hash: Value<'a>,
    before: StepId,
    search: Search<'a>,
) -> Vec<Sighting<'a>> {
    let mut keys =
        past.first_sighting(hash).map(|it| keys_at_birth(past, it, search)).unwrap_or_default();
    for &id in changes::certain(past, hash, before).iter().take_while(|_| past.spend(4)) {
        let Some(call) = Invocation::of_step(past, id) else { continue };
        if call.does(Does::Resets) && call.does(Does::LosesKeys) {
            keys.clear();
        } else if call.does(Does::SetsByKey) || call.message.operator.is_some() {
            keys.extend(call.positional().first());
        }
    }
    keys
}

/// A hash keeps the first of several equal keys.
pub fn as_key<'a>(
    past: &Past<'a>,
    hash: Value<'a>,
    key: Value<'a>,
    before: StepId,
    search: Search<'a>,
) -> Option<Source<'a>> {
    let found = keys_given(past, hash, before, search).into_iter().find(|it| it.value == key);
    found.filter(|_| past.is_clear(None, before)).map(Source::Earlier)
}

fn keys_at_birth<'a>(
    past: &Past<'a>,
    birth: Sighting<'a>,
    search: Search<'a>,
) -> Vec<Sighting<'a>> {
    if matches!(past.site(birth).kind, Kind::Hash) {
        let operands = past.operands(birth.moment).into_iter();
        return operands.filter(|(role, _)| **role == Role::Key).map(|(_, it)| it).collect();
    }
    let key_of = |pair: Sighting<'a>| {
        let (_, key) = pair.value.guessed().members().next()?;
        search(past, pair.value, &Place::Index(0), key, birth.moment.at)?.sighting()
    };
    match Invocation::at(past, birth.moment) {
        Some(call) if call.does(Does::MapsToKeys) => mapped(past, &call, search),
        Some(call) if call.does(Does::MapsToPairs) => {
            call.block_results(past).into_iter().filter_map(key_of).collect()
        }
        _ => Vec::new(),
    }
}
