//! Comparisons whose values show a known trap.

use girb_trace::{Does, Shape, Value};

use crate::edges::invocation::Invocation;
use crate::edges::past::{Past, Sighting};
use crate::wording::{is_near, statement};

pub fn trap<'a>(past: &Past<'a>, answer: Sighting<'a>) -> Option<String> {
    let call = Invocation::at(past, answer.moment).filter(|_| answer.value.is_boolean())?;
    let (left, [right]) = (call.object?, &call.positional()[..]) else { return None };
    let right = right.value;
    let is_slip = |own: Value| {
        let is_worded = |it: Value| {
            it.shape() == Shape::Symbol || (it.shape() == Shape::String && it.size().is_some())
        };
        let is_word = is_worded(own) && is_worded(right) && own.key() != right.key();
        (is_word && is_near(&own.key(), &right.key()))
            || (own.kind() != right.kind() && !own.text().is_empty() && own.text() == right.text())
    };
    let near = match &*call.name {
        // A loop ends at its bound, and most checks for nothing meet 0 or 1.
        "<" | ">" | "<=" | ">=" => {
            let is_bound = left.kind() == "Numeric"
                && left.text() == right.text()
                && left.integer().is_none_or(|it| it.abs() > 1);
            let is_telling = is_bound && !past.program.is_in_loop(answer.moment.site);
            return is_telling
                .then(|| format!("{}; the two sides are equal", statement(past, answer)));
        }
        _ if call.does(Does::TestsEquality) => Some(left).filter(|it| is_slip(*it)),
        _ if call.does(Does::TestsKey)
            && left.shape() == Shape::Array
            && !answer.value.is_truthy() =>
        {
            left.members().map(|(_, it)| it).find(|it| is_slip(*it))
        }
        _ => None,
    };
    Some(format!("{}; {} is not {}", statement(past, answer), near?.show(), right.show()))
}

#[cfg(test)]
mod tests {
    use girb_trace::sketch::{Fake, Fake::*, Sketch};

    use super::*;
    use crate::testing::{last, past};

    fn of(code: &'static str, left: Fake, right: Fake) -> Option<String> {
        let run =
            Sketch::of(code).step("$a", left).step("$b", right).step(code, Boolean(false)).finish();
        let past = past(&run);
        trap(&past, last(&past, code))
    }

    #[test]
    fn a_bound_that_is_met_and_a_word_of_another_kind_are_traps() {
        assert_eq!(
            of("$a > $b", Integer(50), Integer(50)).unwrap(),
            "`$a > $b` gave false (`$a` is 50 and `$b` is 50); the two sides are equal"
        );
        assert_eq!(of("$a > $b", Integer(49), Integer(50)), None);
        assert_eq!(
            of("$a == $b", Text(1, "paid"), Symbol("paid")).unwrap(),
            "`$a == $b` gave false (`$a` is \"paid\" and `$b` is :paid); \"paid\" is not :paid"
        );
        assert_eq!(of("$a == $b", Symbol("open"), Symbol("paid")), None);
    }
}
