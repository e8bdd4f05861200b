//! The value that an assertion examined.

use girb_trace::{Does, Style, bare};

use crate::edges::invocation::{Invocation, pairs};
use crate::edges::past::{Past, Sighting};
use crate::rules::difference::Difference;

/// A framework asks its questions before it describes anything.
const ASKED: usize = 32;

pub fn asserted<'a>(past: &Past<'a>, call: &Invocation<'a>) -> Option<Sighting<'a>> {
    let subject = subject(past, call)?;
    Some(answer_of(past, call, subject).unwrap_or(subject))
}

/// What the subject answered when the framework asked it a predicate or an attribute that the test names, as for
/// `be_valid`, `assert_predicate` and `have_attributes`.
fn answer_of<'a>(
    past: &Past<'a>,
    call: &Invocation<'a>,
    subject: Sighting<'a>,
) -> Option<Sighting<'a>> {
    let matcher = call.arguments().next().filter(|it| it.value.class().starts_with("RSpec::"));
    let matcher = matcher.and_then(|it| Invocation::at(past, it.moment));
    let attributes = matcher.map(|it| pairs(&it.operands)).unwrap_or_default();
    let code = past.program.file_of(call.moment.site).text(&past.program[call.moment.site].span);
    past.callees(call.moment).iter().take(ASKED).find_map(|&callee| {
        let scope = past.scope(callee).filter(|it| it.style == Style::Method)?;
        let answer = past
            .result_of(callee)
            .filter(|_| past.trace.self_of(callee, 0) == Some(subject.value))?;
        let is_wrong = match attributes.iter().find(|(key, _)| bare(key) == &*scope.name) {
            Some((_, wanted)) => Difference::between(wanted.value, answer.value).is_some(),
            None => {
                let question = scope.name.strip_suffix('?')?.trim_start_matches("has_");
                code.contains(question) && answer.value.is_truthy() == call.does(Does::Denies)
            }
        };
        is_wrong.then_some(answer)
    })
}

fn subject<'a>(past: &Past<'a>, call: &Invocation<'a>) -> Option<Sighting<'a>> {
    let Some(expectation) = call.receiver else {
        if call.does(Does::ExpectsChange) {
            return call.block_results(past).pop();
        }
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
