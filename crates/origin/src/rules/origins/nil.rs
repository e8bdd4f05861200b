//! A nil: what gave it, or what took away the thing that was looked for.

use girb_trace::{Does, StepId, Value};

use super::nil_reasons::why_nil;
use super::verdict::Verdict;
use super::{nil_columns, unassigned};
use crate::edges::changes;
use crate::edges::containers::{change, removal};
use crate::edges::flow::Chain;
use crate::edges::invocation::Invocation;
use crate::edges::past::{Aspect, Past, Sighting};
use crate::edges::places::{Lookup, Place};
use crate::rules::anomalies::odd_one_out;
use crate::rules::fault::Fault;

pub fn judge<'a>(past: &Past<'a>, chain: &mut Chain<'a>) -> Option<Verdict<'a>> {
    let birth = chain.birth()?;
    let call = Invocation::at(past, birth.moment);
    // `<=>` gives nil for values that cannot be compared.
    if let Some(comparison) = call.as_ref().filter(|call| call.does(Does::Orders)) {
        let sides: Vec<Sighting> = comparison.receiver_and_arguments().collect();
        let odd = odd_one_out(&sides.iter().map(|it| it.value).collect::<Vec<_>>());
        if let Some(odd) = sides.into_iter().find(|it| Some(it.value) == odd) {
            return Some(Verdict::Because(odd, Fault::Type.of(odd.value), odd.moment.at));
        }
    }
    let reason = nil_columns::left_nil(past, chain)
        .or_else(|| taken_out(past, chain, &call?))
        .or_else(|| left_nil(past, chain))
        .or_else(|| unassigned::explain(past, chain));
    let reason = reason.unwrap_or_else(|| why_nil(past, birth));
    Some(Verdict::Origin(nil_columns::with_key(past, chain, reason)))
}

/// A record was made without the member that is read.
fn left_nil<'a>(past: &Past<'a>, chain: &Chain<'a>) -> Option<String> {
    let [.., read, birth @ Sighting { aspect: Aspect::Element, .. }] = chain.steps[..] else {
        return None;
    };
    let reader = Invocation::at(past, read.moment).filter(|it| it.operands.is_empty())?;
    let record = reader.object.filter(|it| !it.is_collection())?;
    Some(format!(
        "`{}` left `{}` nil in this {}",
        past.expression(birth),
        reader.name,
        record.class()
    ))
}

/// Goes on from a lookup that gave nil to the change that left it nothing to find.
fn taken_out<'a>(past: &Past<'a>, chain: &mut Chain<'a>, call: &Invocation<'a>) -> Option<String> {
    let lookup = Lookup::of(call).filter(|_| chain.end().aspect != Aspect::Element)?;
    let (container, at) = (lookup.container, call.moment.at);
    let (change, loss) = match (&lookup.place, lookup.key) {
        (Place::Key(name), Some(key)) => {
            (removal(past, container, name, at)?, format!("removed the key {}", key.show()))
        }
        _ => (emptying(past, container, at)?, format!("emptied the {}", container.class())),
    };
    chain.steps.push(change);
    Some(format!(
        "`{}` {loss}, so `{}` gives nil",
        past.expression(change),
        past.program.expression(call.moment.site)
    ))
}

/// The sweep that left a collection empty. Taking elements one at a time is how a queue is meant to end.
fn emptying<'a>(past: &Past<'a>, collection: Value<'a>, before: StepId) -> Option<Sighting<'a>> {
    let changes = changes::certain(past, collection, before);
    let (&last, earlier) = changes.split_last().filter(|_| collection.is_collection())?;
    let sweep = Invocation::of_step(past, last)
        .filter(|it| it.does(Does::Sweeps) || !it.summary.is_listed())?;
    let is_empty = sweep.does(Does::Empties) || collection.at(last).size() == Some(0);
    let had_elements = match (changes::before(past, collection, last).size(), earlier.last()) {
        (Some(size), _) => size > 0,
        (None, Some(&id)) => !change(past, collection, id).stored.is_empty(),
        (None, None) => past.first_sighting(collection)?.value.size() > Some(0),
    };
    (is_empty && had_elements).then(|| sweep.moment.seeing(collection, Aspect::Changed))
}

#[cfg(test)]
mod tests {
    use girb_trace::sketch::{Fake::*, Sketch};

    use crate::testing::origin;

    #[test]
    fn a_missed_key_is_explained_by_the_keys_of_that_moment() {
        let run = Sketch::of("cost = $prices[:milk]\n$prices[:rice] = 4\ncost * 2")
            .step("1:$prices", Hash(1, vec![(Symbol("tea"), Integer(3))]))
            .step("$prices[:milk]", Nil)
            .step("2:$prices", Again(1))
            .step("$prices[:rice] = 4", Integer(4))
            .look(Hash(1, vec![(Symbol("tea"), Integer(3)), (Symbol("rice"), Integer(4))]))
            .step("3:cost", Nil)
            .raise("NoMethodError", "undefined method '*' for nil", 3, &[Nil]);
        let reason = "`$prices[:milk]` is nil; the hash has no key :milk, only :tea";
        assert_eq!(origin(&run), Some((1, reason.to_owned())));
    }

    #[test]
    fn a_sweep_is_to_blame_only_if_there_was_something_to_take() {
        let lines = [vec![Integer(1)], vec![]].map(|elements| {
            let run = Sketch::of("$list.clear\n$list.first.abs")
                .step("1:$list", Array(1, elements))
                .step("$list.clear", Array(1, vec![]))
                .step("2:$list", Again(1))
                .step("$list.first", Nil)
                .raise("NoMethodError", "undefined method 'abs' for nil", 2, &[Nil]);
            origin(&run).map(|(line, _)| line)
        });
        assert_eq!(lines, [Some(1), Some(2)]);
    }
}
