//! How a value got into an array, a hash, a record or an object, and how a key got out.

use girb_trace::{Does, StepId, Value};

use super::changes;
use super::invocation::Invocation;
use super::makers::maker;
use super::past::{Aspect, Past, Sighting, Source};
use super::places::Place;
use super::stores::{self, Store};

/// How many collections a value may have been copied through.
const DEPTH: usize = 8;

/// Where `wanted` was before it went into `container`.
pub fn inside<'a>(
    past: &Past<'a>,
    container: Value<'a>,
    place: &Place,
    wanted: Value<'a>,
    before: StepId,
) -> Option<Source<'a>> {
    search(past, container, place, wanted, before, DEPTH)
}

/// Like `inside`, but falls back on the call that made the container.
pub fn element<'a>(
    past: &Past<'a>,
    container: Value<'a>,
    place: &Place,
    wanted: Value<'a>,
    before: StepId,
) -> Option<Source<'a>> {
    let found = inside(past, container, place, wanted, before);
    found.or_else(|| maker(past, container, wanted, before).map(Source::Earlier))
}

/// Looks in the containers inside a container.
pub fn nested<'a>(
    past: &Past<'a>,
    container: Value<'a>,
    wanted: Value<'a>,
    before: StepId,
) -> Option<Source<'a>> {
    let mut level = vec![container.guessed()];
    for _ in 0..3 {
        for &holder in &level {
            let key = holder.members().find(|(_, member)| *member == wanted).map(|(key, _)| key);
            let place =
                key.map(|key| key.integer().map_or_else(|| Place::Key(key.key()), Place::Index));
            if let Some(found) =
                place.and_then(|place| inside(past, holder, &place, wanted, before))
            {
                return Some(found);
            }
        }
        level = level.iter().flat_map(|it| it.members()).map(|(_, it)| it).take(500).collect();
    }
    None
}

/// What a step that changed a container did to it.
pub fn change<'a>(past: &Past<'a>, container: Value<'a>, id: StepId) -> Store<'a> {
    stores::change(past, container, id, inside)
}

/// The latest value that was put under a key, whatever it was.
pub fn last_store<'a>(
    past: &Past<'a>,
    container: Value<'a>,
    key: &str,
    before: StepId,
) -> Option<Sighting<'a>> {
    let changes = changes::certain(past, container, before);
    let mut latest = changes.iter().rev().take_while(|_| past.spend(4));
    latest.find_map(|&id| change(past, container, id).under(container, key))
}

/// The call that took a key out of a container, unless it has been put back.
pub fn removal<'a>(
    past: &Past<'a>,
    container: Value<'a>,
    key: &str,
    before: StepId,
) -> Option<Sighting<'a>> {
    for &id in changes::certain(past, container, before).iter().rev().take_while(|_| past.spend(4))
    {
        let (store, sighting) = (change(past, container, id), past.sighting(id));
        if store.under(container, key).is_some() {
            return None;
        }
        let (old, new) = (changes::before(past, container, id), container.at(id));
        let took_it = if container.is_collection() && old.has_all_members() && new.has_all_members()
        {
            old.member(key).is_some() && new.member(key).is_none()
        } else {
            let names_it = store.removed.is_some_and(|it| it == key) && !sighting.value.is_nil();
            let sweeps =
                Invocation::at(past, sighting.moment).is_some_and(|it| it.does(Does::LosesKeys));
            names_it || (sweeps && once_had(past, container, key, id))
        };
        if took_it {
            return Some(sighting.moment.seeing(container, Aspect::Changed));
        }
    }
    None
}

pub fn once_had<'a>(past: &Past<'a>, container: Value<'a>, key: &str, before: StepId) -> bool {
    let born_with = |first| stores::birth(past, first, inside).under(container, key).is_some();
    last_store(past, container, key, before).is_some()
        || past.first_sighting(container).is_some_and(born_with)
}

fn search<'a>(
    past: &Past<'a>,
    container: Value<'a>,
    place: &Place,
    wanted: Value<'a>,
    before: StepId,
    depth: usize,
) -> Option<Source<'a>> {
    let changes = changes::certain(past, container, before);
    let first = past.first_sighting(container).filter(|first| {
        let drops_nils =
            || Invocation::at(past, first.moment).is_some_and(|it| it.does(Does::DropsNils));
        // Under a key, the nil that was dropped is why the lookup misses.
        first.moment.at < before
            && (!wanted.is_nil() || matches!(place, Place::Key(_)) || !drops_nils())
    });
    let later = changes.iter().rev().map(|&id| (id, change(past, container, id)));
    let birth =
        first.into_iter().map(|first| (first.moment.at, stores::birth(past, first, inside)));
    // An equal value may have been put in its place in a gap.
    let judged = |source: Source<'a>, id| {
        source.doubted_if(
            !wanted.is_unique() && !container.is_frozen() && !past.is_clear(Some(id), before),
        )
    };
    let (mut equal, mut originals) = (Vec::new(), Vec::new());
    let index = if let Place::Index(index) = place { Some(index.to_string()) } else { None };
    for (id, store) in later.chain(birth).take_while(|_| past.spend(4)) {
        if let Place::Key(key) = place {
            if let Some(stored) = store.under(container, key) {
                return Source::checked(Some(stored), wanted).map(|it| judged(it, id));
            }
            if store.removed.as_ref() == Some(key) {
                return None;
            }
            let mut copies = store.copied.iter().rev().filter(|_| depth > 0);
            if let Some(copy) =
                copies.find_map(|&from| search(past, from, place, wanted, id, depth - 1))
            {
                return Some(judged(copy, id));
            }
        } else {
            let set = index.as_ref().and_then(|index| store.under(container, index));
            if let Some(set) = Source::checked(set, wanted) {
                return Some(judged(set, id));
            }
            originals.extend(store.copied.iter().map(|&from| (from, id)));
        }
        let is_candidate = |key: &Option<String>| key.is_none() || !matches!(place, Place::Key(_));
        let stored =
            store.stored.iter().rev().filter(|(key, it)| is_candidate(key) && it.value == wanted);
        equal.extend(stored.map(|(_, sighting)| *sighting));
        if store.resets || (wanted.is_unique() && !equal.is_empty()) {
            break;
        }
    }
    equal.reverse();
    let keeps_order = || {
        changes
            .iter()
            .all(|&id| Invocation::of_step(past, id).is_some_and(|it| it.does(Does::KeepsOrder)))
    };
    if let Some(first) = equal.first().map(|it| it.moment.at) {
        let ordinal = (equal.len() > 1 && keeps_order())
            .then(|| ordinal(container.guessed(), place, wanted, equal.len()));
        let chosen = ordinal.flatten().and_then(|it| equal.get(it).copied());
        let chosen =
            chosen.or(equal.first().copied().filter(|_| wanted.is_unique() || equal.len() == 1));
        return Some(judged(chosen.map_or(Source::OneOf(equal), Source::Earlier), first));
    }
    let mut originals = originals.into_iter().filter(|_| depth > 0);
    originals.find_map(|(from, id)| {
        Some(judged(search(past, from, &Place::Any, wanted, id, depth - 1)?, id))
    })
}

/// Which of `count` equal values, in the order in which they went in, is the one at `place`.
fn ordinal(container: Value, place: &Place, wanted: Value, count: usize) -> Option<usize> {
    let held: Vec<bool> = container.members().map(|(_, member)| member == wanted).collect();
    let among = |members: &[bool]| members.iter().filter(|&&is_equal| is_equal).count();
    match place {
        Place::Nth(ordinal) => Some(*ordinal),
        Place::Index(index) if container.has_all_members() && among(&held) == count => {
            let index = if *index < 0 { held.len() as i64 + index } else { *index };
            held.get(..usize::try_from(index).ok()?).map(among)
        }
        Place::Key(key) => {
            let earlier = container.members().take_while(|(own, _)| own.key() != *key).count();
            (among(&held) == count).then(|| among(&held[..earlier]))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use girb_trace::sketch::{Fake::*, Sketch};

    use super::*;
    use crate::testing::{last, past};

    fn two_nils(has_gap: bool) -> girb_trace::Run {
        let sketch = Sketch::of("list = [nil]\nlist << nil\nlist")
            .step("1:nil", Nil)
            .step("[nil]", Array(1, vec![Nil]))
            .step("list = [nil]", Again(1))
            .step("2:list", Again(1))
            .step("2:nil", Nil)
            .step("list << nil", Array(1, vec![Nil, Nil]));
        if has_gap { sketch.gap() } else { sketch }
            .step("3:list", Array(1, vec![Nil, Nil]))
            .finish()
    }

    fn source_of_index(run: &girb_trace::Run, index: i64) -> (bool, u32) {
        let past = past(run);
        let (list, nil) = (last(&past, "list"), last(&past, "nil").value);
        let source =
            inside(&past, list.value, &Place::Index(index), nil, list.moment.at).expect("a source");
        let line = past.program.line_of(source.sighting().expect("a step").moment.site);
        (matches!(source, Source::Earlier(_)), line)
    }

    #[test]
    fn equal_values_are_told_apart_by_their_order() {
        let run = two_nils(false);
        assert_eq!(
            [0, 1, -1].map(|it| source_of_index(&run, it)),
            [(true, 1), (true, 2), (true, 2)]
        );
    }

    #[test]
    fn a_store_before_a_gap_is_only_a_guess() {
        assert_eq!(source_of_index(&two_nils(true), 1), (false, 2));
    }
}
