//! The value that an assertion examined.

use girb_trace::Does;

use crate::edges::invocation::Invocation;
use crate::edges::past::{Past, Sighting};

pub fn asserted<'a>(past: &Past<'a>, call: &Invocation<'a>) -> Option<Sighting<'a>> {
    let Some(expectation) = call.receiver else {
        let given = call.positional();
        let actual = given.get(usize::from(call.does(Does::ExpectsFirst)));
        let computed = actual.into_iter().chain(&given).find(|it| !past.is_constant(**it));
        return computed.copied().or_else(|| call.block_results(past).pop());
    };
    match Invocation::at(past, expectation.moment) {
        Some(wrapper) if wrapper.does(Does::WrapsActual) => {
            wrapper.arguments().next().or_else(|| {
                past.callees(call.moment).iter().rev().find_map(|&block| past.result_of(block))
            })
        }
        Some(wrapper) if wrapper.does(Does::WrapsSubject) => wrapper.last_result(past),
        _ => Some(expectation),
    }
}

#[cfg(test)]
mod tests {
    use girb_trace::sketch::{Fake::*, Sketch};

    use crate::testing::explained;

    #[test]
    fn the_actual_value_is_blamed_and_not_the_expected() {
        let run = Sketch::of("assert_equal $wanted, $got")
            .step("$wanted", Integer(1))
            .step("$got", Integer(2))
            .raise("Minitest::Assertion", "no", 1, &[]);
        let failure = explained(&run);
        assert_eq!(
            (failure.chain[0].expression.as_str(), failure.origin.is_none()),
            ("$got", true)
        );
    }
}
