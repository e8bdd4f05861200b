//! From an explicit `raise` to the value in the condition that led to it.

use girb_trace::{Does, Shape};

use crate::edges::flow::follow;
use crate::edges::invocation::Invocation;
use crate::edges::past::{Moment, Past, Sighting};
use crate::edges::{changes, conditions};
use crate::rules::fault::{Blame, Fault};

const PREDICATE_DEPTH: usize = 8;

pub fn guarded<'a>(past: &Past<'a>, raise: Moment) -> Option<Blame<'a>> {
    examined(past, conditions::guard_of(past, raise)?, PREDICATE_DEPTH)
}

/// The value that a condition was about.
fn examined<'a>(past: &Past<'a>, condition: Sighting<'a>, depth: usize) -> Option<Blame<'a>> {
    let value = condition.value;
    let is_answer = (value.is_boolean() || value.is_nil()) && depth > 0;
    let test =
        is_answer.then(|| Invocation::at(past, follow(past, condition).end().moment)).flatten();
    let Some(test) = test.filter(|call| call.does(Does::Tests)) else {
        return Some(Blame::on(condition, Fault::Rejected));
    };
    if let (true, Some(negated)) = (test.does(Does::Negates), test.receiver) {
        return examined(past, negated, depth - 1);
    }
    let asks_for_key = test.does(Does::TestsKey);
    if let (true, Some(hash), [key]) = (asks_for_key, test.receiver, &test.positional()[..])
        && past.is_constant(*key)
        && !value.is_truthy()
        && hash.value.shape() == Shape::Hash
    {
        return Some(Blame::on(hash, Fault::MissingKey(key.value)));
    }
    let variable: Vec<_> =
        test.receiver_and_arguments().filter(|it| !past.is_constant(*it)).collect();
    let is_equality = test.does(Does::TestsEquality);
    let is_long = |it: &Sighting| it.value.guessed().size().is_some_and(|size| size > 60);
    let fault = match &variable[..] {
        _ if test.does(Does::TestsType) => Fault::Type,
        [only] if is_equality && !only.value.is_unique() && is_written_out(past, *only) => {
            Fault::Rejected
        }
        [only] if test.does(Does::TestsText) && is_long(only) => Fault::Unexpected,
        [_] if !is_equality => Fault::Rejected,
        [_, key] if asks_for_key => return Some(Blame::on(*key, Fault::Rejected)),
        _ => Fault::Unexpected,
    };
    let computed = variable.iter().find(|it| !is_written_out(past, **it));
    let subject = variable.iter().find(|it| it.value.is_nil()).or(computed).or(variable.first());
    subject.map(|subject| Blame::on(*subject, fault))
}

fn is_written_out<'a>(past: &Past<'a>, sighting: Sighting<'a>) -> bool {
    let birth = follow(past, sighting).end();
    past.is_constant(birth) && changes::certain(past, birth.value, sighting.moment.at).is_empty()
}

#[cfg(test)]
mod tests {
    use girb_trace::sketch::{Fake::*, Sketch};

    use crate::testing::origin;

    #[test]
    fn a_raise_behind_a_comparison_blames_the_value_that_was_compared() {
        let run = Sketch::of("age = -3\nraise if age < 0")
            .step("-3", Integer(-3))
            .step("age = -3", Integer(-3))
            .step("2:age", Integer(-3))
            .step("age < 0", Boolean(true))
            .start("raise")
            .raise("RuntimeError", "", 2, &[]);
        assert_eq!(origin(&run), Some((1, "-3 is written here".to_owned())));
    }
}
