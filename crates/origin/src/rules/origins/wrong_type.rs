//! A value of the wrong type: the line that put it where others have the right one, or else its birth.

use girb_trace::{Does, Kind, StepId};

use super::verdict::Verdict;
use crate::edges::flow::{Chain, follow};
use crate::edges::invocation::Invocation;
use crate::edges::past::{Aspect, Past, Sighting};
use crate::rules::anomalies::{peer, peer_in_other_records};
use crate::wording::statement;

const SEARCHED_STEPS: usize = 50;

/// `lead` is the failing message, if the value is an element that it came upon.
pub fn judge<'a>(
    past: &Past<'a>,
    chain: &mut Chain<'a>,
    lead: Option<Sighting<'a>>,
    before: StepId,
) -> Option<Verdict<'a>> {
    let reason = iterated_in_vain(past, chain, lead)
        .or_else(|| put_among_others(past, chain, lead.is_some(), before));
    reason.map(Verdict::Origin)
}

/// An `each` whose result is used, when the value is that result or one of its elements.
fn iterated_in_vain<'a>(
    past: &Past<'a>,
    chain: &mut Chain<'a>,
    lead: Option<Sighting<'a>>,
) -> Option<String> {
    let value = chain.end().value;
    // A block that only has effects was not meant to give anything.
    let computes = |it: Sighting<'a>| {
        !it.value.is_nil()
            && Invocation::at(past, it.moment).is_none_or(|it| !it.does(Does::Changes))
    };
    let is_each = |step: &Sighting<'a>| {
        let call = Invocation::at(past, step.moment)
            .filter(|it| it.does(Does::Iterates) && step.aspect == Aspect::Result);
        call.is_some_and(|call| {
            step.value == value
                || (call.message.has_block && call.last_result(past).is_some_and(computes))
        })
    };
    let collection_at = |step: &Sighting<'a>| match past.site(*step).kind {
        Kind::Parameter { .. } | Kind::ImplicitParameter(_) => {
            Invocation::of_caller(past, step.moment.call)?.receiver
        }
        _ => Invocation::at(past, step.moment)?.receiver,
    };
    let steps = lead.iter().chain(&chain.steps[..chain.certain]).take(SEARCHED_STEPS);
    let (index, more) = steps.enumerate().find_map(|(index, step)| {
        if is_each(step) {
            return Some((index, Vec::new()));
        }
        let mut steps =
            follow(past, collection_at(step).filter(|it| it.value.is_collection())?).steps;
        steps.truncate(steps.iter().take(SEARCHED_STEPS).position(is_each)? + 1);
        Some((index, steps))
    })?;
    chain.steps.truncate(index + 1 - usize::from(lead.is_some()));
    chain.steps.extend(more);
    let name = &past.site(chain.end()).message()?.name;
    Some(format!("`{name}` gives back its receiver, not what its block computed"))
}

/// The first place that only ever had the wrong kind of value, after places that had both.
fn put_among_others<'a>(
    past: &Past<'a>,
    chain: &mut Chain<'a>,
    is_among_others: bool,
    before: StepId,
) -> Option<String> {
    let steps = chain.steps[..chain.certain].iter().enumerate();
    let peers = steps.map(|(index, step)| {
        peer(past, *step, before)
            .or_else(|| (index < 8).then(|| peer_in_other_records(past, *step))?)
    });
    let peers: Vec<_> = peers.collect();
    let starts_apart = is_among_others && peers[0].is_none();
    let last_shared = peers.windows(2).position(|pair| pair[0].is_some() && pair[1].is_none());
    match if starts_apart { Some(0) } else { last_shared.map(|index| index + 1) } {
        Some(index) => chain.steps.truncate(index + 1),
        None if chain.is_proven() => {}
        None => return None,
    }
    let others = peers
        .iter()
        .flatten()
        .next()
        .map(|peer| format!(", where others are of class {}", peer.class()));
    Some(format!(
        "{}, of class {}{}",
        statement(past, chain.end()),
        chain.end().value.class(),
        others.unwrap_or_default()
    ))
}

#[cfg(test)]
mod tests {
    use girb_trace::sketch::{Fake::*, Sketch};

    use crate::testing::origin;

    #[test]
    fn the_call_that_passed_the_odd_kind_is_the_origin() {
        let run = Sketch::of("def f(n) = n.round\nf(1)\ntext = '2'\nf(text)")
            .step("2:1", Integer(1))
            .enter("def f")
            .step("n", Integer(1))
            .step("n#2", Integer(1))
            .step("n.round", Integer(1))
            .leave()
            .step("f(1)", Integer(1))
            .step("'2'", Text(1, "2"))
            .step("text = '2'", Again(1))
            .step("4:text", Again(1))
            .enter("def f")
            .step("n", Again(1))
            .step("n#2", Again(1))
            .raise(
                "NoMethodError",
                "undefined method 'round' for an instance of String",
                1,
                &[Again(1)],
            );
        let reason = "`text` is \"2\", of class String, where others are of class Integer";
        assert_eq!(origin(&run), Some((4, reason.to_owned())));
    }
}
