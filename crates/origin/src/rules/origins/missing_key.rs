//! A `KeyError`: where the hash lost the key, or else where it was built. A copy leads to its original.

use girb_trace::{Does, Home, Kind, Shape, StepId, Value};

use super::verdict::Verdict;
use crate::edges::containers::removal;
use crate::edges::flow::{Chain, follow};
use crate::edges::invocation::Invocation;
use crate::edges::past::{Aspect, Past, Sighting};
use crate::rules::fault::Fault;
use crate::wording::near_key;

pub fn judge<'a>(
    past: &Past<'a>,
    chain: &mut Chain<'a>,
    key: Value<'a>,
    before: StepId,
) -> Option<Verdict<'a>> {
    let (used, birth) = (chain.steps[0], chain.end());
    if let Some(removal) = removal(past, birth.value, &key.key(), before) {
        chain.end_at_change(removal);
        return Some(Verdict::Origin(format!(
            "`{}` removed the key {}",
            past.expression(removal),
            key.show()
        )));
    }
    let copied = chain.birth().and_then(|copy| original(past, copy, key));
    if let Some(verdict) =
        copied.and_then(|it| Verdict::because(past, it, Fault::MissingKey(key), birth.moment.at))
    {
        return Some(verdict);
    }
    let site = past.site(birth);
    // Such as ENV, which no recorded code makes.
    let is_given = matches!(&site.kind, Kind::Read(it) if it.home == Home::Constant && past.program.writes_of(&it.name).is_empty());
    // It was born with the key, which something that was not recorded has taken since.
    let had_key = birth.value.shape() == Shape::Hash && birth.value.member(&key.key()).is_some();
    let hint = near_key(used.value, key)
        .or_else(|| near_key(birth.value, key))
        .map(|it| format!("; {it}"));
    let subject = match site.kind {
        Kind::Hash => "this hash".to_owned(),
        Kind::Read(_) => format!("`{}`", past.expression(birth)),
        _ => format!("the hash from `{}`", past.expression(birth)),
    };
    ((chain.is_proven() || is_given) && !had_key).then(|| {
        Verdict::Origin(format!("{subject} has no key {}{}", key.show(), hint.unwrap_or_default()))
    })
}

/// The hash that another was copied from, if the key was already missing there.
fn original<'a>(past: &Past<'a>, copy: Sighting<'a>, key: Value<'a>) -> Option<Sighting<'a>> {
    let (call, name) =
        (Invocation::at(past, copy.moment).filter(|_| copy.aspect == Aspect::Result)?, key.key());
    let lacks_key = |hash: &Sighting<'a>| {
        let hash = hash.value.guessed();
        hash.shape() == Shape::Hash && hash.has_all_members() && hash.member(&name).is_none()
    };
    if call.does(Does::Merges) {
        // Either side could have brought the key, so only one that lost it is to blame.
        return call
            .receiver_and_arguments()
            .filter(lacks_key)
            .find(|side| has_lost(past, *side, &name));
    }
    let asks_for_key = call.does(Does::Slices) && call.arguments().any(|it| it.value.key() == name);
    call.receiver.filter(|it| (call.does(Does::AddsNoKey) || asks_for_key) && lacks_key(it))
}

/// Whether a key was removed from a hash, or left out when the hash was made from another.
fn has_lost<'a>(past: &Past<'a>, hash: Sighting<'a>, key: &str) -> bool {
    let maker = Invocation::at(past, follow(past, hash).end().moment);
    let original = maker.filter(|call| call.does_any(&[Does::AddsNoKey, Does::Slices]));
    removal(past, hash.value, key, hash.moment.at).is_some()
        || original.and_then(|call| call.object?.guessed().member(key)).is_some()
}

#[cfg(test)]
mod tests {
    use girb_trace::sketch::{Fake::*, Sketch};

    use crate::testing::origin;

    #[test]
    fn a_librarys_call_that_took_the_key_is_found_by_its_pictures() {
        let (full, empty) = (Hash(1, vec![(Symbol("id"), Integer(1))]), Hash(1, vec![]));
        let run = Sketch::of("row = { id: 1 }\nscrub(row)\nrow.fetch(:id)")
            .step("1", Integer(1))
            .step("{ id: 1 }", full)
            .step("row = { id: 1 }", Again(1))
            .step("2:row", Again(1))
            .step("scrub(row)", Nil)
            .look(empty)
            .step("3:row", Again(1))
            .raise("KeyError", "key not found: :id", 3, &[Again(1), Symbol("id")]);
        assert_eq!(origin(&run), Some((2, "`scrub(row)` removed the key :id".to_owned())));
    }
}
