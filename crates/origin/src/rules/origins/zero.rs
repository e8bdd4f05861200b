//! A zero divisor: where the zero, or the empty collection that was counted, was made.

use girb_trace::{Does, Shape};

use super::verdict::Verdict;
use crate::edges::flow::Chain;
use crate::edges::invocation::Invocation;
use crate::edges::past::Past;
use crate::edges::places::Lookup;
use crate::rules::anomalies::surprise;
use crate::rules::fault::Fault;
use crate::wording::{near_key, statement};

pub fn judge<'a>(past: &Past<'a>, chain: &mut Chain<'a>) -> Option<Verdict<'a>> {
    let birth = chain.birth()?;
    if let Some(reason) = defaulted(past, chain) {
        return Some(Verdict::Origin(reason));
    }
    let cause = Invocation::at(past, birth.moment)
        .filter(|call| call.operands.is_empty())
        .and_then(|call| {
            let receiver = call.receiver?;
            let fault = match receiver.value {
                value if call.does(Does::Converts) && (value.is_zero() || value.is_nil()) => {
                    Fault::Zero.of(value)
                }
                value if value.is_collection() && value.size() == Some(0) => Fault::Rejected,
                _ => return None,
            };
            Verdict::because(past, receiver, fault, birth.moment.at)
        });
    cause.or_else(|| {
        Some(Verdict::Origin(surprise(past, birth).unwrap_or_else(|| statement(past, birth))))
    })
}

/// Ends the chain at the lookup, when its value is only the default that `Hash.new` was given.
fn defaulted<'a>(past: &Past<'a>, chain: &mut Chain<'a>) -> Option<String> {
    let (index, hash, key) = chain.steps.windows(2).enumerate().find_map(|(index, pair)| {
        let read =
            Invocation::at(past, pair[0].moment).filter(|call| call.does(Does::UsesDefault))?;
        let lookup = Lookup::of(&read).filter(|it| it.container.shape() == Shape::Hash)?;
        let maker = Invocation::of_step(past, lookup.container.first_seen()?)
            .filter(|it| it.does(Does::Constructs))?;
        let is_default = maker.positional().first()?.moment.at == pair[1].moment.at;
        is_default.then_some((index, lookup.container, lookup.key?))
    })?;
    chain.steps.truncate(index + 1);
    let fact = near_key(hash, key).unwrap_or_else(|| format!("the hash had no key {}", key.show()));
    Some(format!(
        "`{}` gave the default, {}; {fact}",
        past.expression(chain.end()),
        chain.end().value.show()
    ))
}

#[cfg(test)]
mod tests {
    use girb_trace::sketch::{Fake::*, Sketch};

    use crate::testing::origin;

    #[test]
    fn the_size_of_an_empty_list_leads_to_the_list() {
        let run = Sketch::of("list = []\n$sum / list.size")
            .step("[]", Array(1, vec![]))
            .step("list = []", Again(1))
            .step("$sum", Integer(3))
            .step("2:list", Again(1))
            .step("list.size", Integer(0))
            .raise("ZeroDivisionError", "divided by 0", 2, &[]);
        assert_eq!(origin(&run), Some((1, "[] is built here".to_owned())));
    }
}
