//! Where the part of a result that is wrong first appears.

use std::ops::Range;

use girb_trace::{Kind, Shape, StepId, Value};

use super::difference::Difference;
use crate::edges::past::{Past, Sighting};
use crate::edges::{containers, flow};

/// The first step of `steps` outside the test that computes it, or else where it went into its container.
pub fn first_appearance<'a>(
    past: &Past<'a>,
    steps: Range<StepId>,
    actual: Sighting<'a>,
    difference: Option<&Difference<'a>>,
) -> Option<Sighting<'a>> {
    let part = difference.map_or(Some(actual.value), |it| it.actual)?;
    // A nil, a flag or a small count is met everywhere, so meeting it proves nothing.
    let is_rare = is_worded(part) && part.integer().is_none_or(|it| it.abs() > 9);
    // Of two texts, only the pieces that differ are wrong.
    let is_text = |it: &Difference| {
        [it.expected, it.actual].map(|it| it.map(Value::shape)) == [Some(Shape::String); 2]
    };
    let whole = part.guessed().text();
    let is_whole = |value: Value| value.kind() == part.kind() && value.guessed().text() == whole;
    let made = match difference.filter(|it| is_text(it)) {
        Some(difference) => {
            let holding = |piece: &String| {
                first_made(past, steps.clone(), |it| {
                    is_worded(it) && it.guessed().text().contains(piece)
                })
            };
            difference.telltales().iter().filter_map(holding).min_by_key(|it| it.moment.at)
        }
        None => is_rare.then(|| first_made(past, steps, is_whole)).flatten(),
    };
    let is_member = difference.is_some_and(|it| !it.path.is_empty());
    made.or_else(|| {
        containers::nested(past, actual.value, part, actual.moment.at)
            .filter(|_| is_member)?
            .sighting()
    })
}

fn first_made<'a>(
    past: &Past<'a>,
    steps: Range<StepId>,
    fits: impl Fn(Value) -> bool,
) -> Option<Sighting<'a>> {
    let candidates = steps.take_while(|_| past.spend(1)).filter(|&id| {
        let site = &past.program[past.trace.step(id).site];
        let computes =
            matches!(site.kind, Kind::Call(_) | Kind::Built | Kind::Literal | Kind::Write { .. });
        computes && !site.is_test && !past.trace.step(id).is_start && fits(past.trace.value(id))
    });
    candidates.map(|id| past.sighting(id)).find(|it| flow::source(past, *it).sighting().is_none())
}

fn is_worded(value: Value) -> bool {
    let has_text =
        matches!(value.shape(), Shape::String | Shape::Symbol | Shape::Scalar | Shape::Printed);
    has_text && !value.is_nil() && !value.is_boolean()
}

#[cfg(test)]
mod tests {
    use girb_trace::sketch::{Fake::*, Sketch};

    use super::*;
    use crate::testing::{last, past};

    #[test]
    fn the_step_that_made_the_wrong_stretch_is_found_and_not_the_one_that_made_the_whole() {
        let run = Sketch::of("$a.strip\n$b.round\n$c.join\n$wanted")
            .step("$a.strip", Text(1, "Total: "))
            .step("$b.round", Text(2, "12,5"))
            .step("$c.join", Text(3, "Total: 12,5"))
            .step("$wanted", Text(4, "Total: 12.5"))
            .finish();
        let past = past(&run);
        let (actual, wanted) = (last(&past, "$c.join"), last(&past, "$wanted"));
        let difference = Difference::between(wanted.value, actual.value);
        let found = first_appearance(&past, 0..past.trace.end(), actual, difference.as_ref());
        assert_eq!(past.expression(found.unwrap()), "$b.round");
    }
}
