//! An error that names no receiver, so its class and its message must tell which operand it is about.

use girb_trace::{Does, Role, Shape, Value};

use super::inputs::{element_blamed, inputs};
use crate::edges::invocation::Invocation;
use crate::edges::past::{Moment, Past, Sighting};
use crate::rules::anomalies::{has_had_other_kinds, odd_element};
use crate::rules::fault::{Blame, Fault};
use crate::rules::raise_site::Thrown;

pub fn by_operands<'a>(
    past: &Past<'a>,
    thrown: &Thrown,
    moment: Moment,
    call: Option<&Invocation<'a>>,
) -> Option<Blame<'a>> {
    let inputs = inputs(past, moment, call, None);
    if thrown.is("ZeroDivisionError") {
        return inputs
            .iter()
            .skip(1)
            .rfind(|it| it.value.is_zero())
            .map(|it| Blame::on(*it, Fault::Zero));
    }
    if thrown.is_any(&["NoMatchingPatternError", "FloatDomainError"]) {
        return inputs.first().map(|it| Blame::on(*it, Fault::Rejected));
    }
    if thrown.is("LocalJumpError") && call.is_some_and(|call| call.does(Does::Yields)) {
        let caller = past.caller(past.trace.outwards(moment.call).last()?)?;
        return Some(Blame::Code(
            caller.site,
            "this call gives no block, but the method yields".to_owned(),
        ));
    }
    let is_comparison = thrown.message().starts_with("comparison of");
    let compares =
        |it: &Sighting<'a>| Invocation::at(past, it.moment).is_some_and(|it| it.does(Does::Orders));
    let last_answer = call.filter(|_| is_comparison).and_then(|call| call.last_result(past));
    if let Some(start) = last_answer.filter(|it| it.value.is_nil() && compares(it)) {
        return Some(Blame::on(start, Fault::Nil));
    }
    let nils: Vec<_> = inputs.iter().filter(|it| it.value.is_nil()).collect();
    if let [nil] = nils[..]
        && thrown.mentions_class_of(nil.value)
    {
        return Some(Blame::on(*nil, Fault::Nil));
    }
    if !is_comparison && !thrown.is("TypeError") {
        return refused(past, thrown, &inputs, call);
    }
    let odd = call.and_then(|call| {
        element_blamed(past, call, odd_element(past, call, thrown.is("TypeError"))?, Fault::Type)
    });
    // With `&:name` the error is about an element, so the receiver's own type is no clue.
    match call.filter(|it| it.message.symbol_block.is_some() && it.positional().is_empty()) {
        Some(call) => odd.or_else(|| nil_in_rows(past, thrown, call)),
        None => {
            odd.or_else(|| mistyped(past, thrown, &inputs).map(|it| Blame::on(it, Fault::Type)))
        }
    }
}

/// The operand that a message checked and refused.
fn refused<'a>(
    past: &Past<'a>,
    thrown: &Thrown,
    inputs: &[Sighting<'a>],
    call: Option<&Invocation<'a>>,
) -> Option<Blame<'a>> {
    let variable: Vec<&Sighting> = inputs.iter().filter(|it| !past.is_constant(**it)).collect();
    let receiver = call.and_then(|call| call.receiver).map(|it| it.moment.at);
    let arguments: Vec<_> = variable.iter().filter(|it| Some(it.moment.at) != receiver).collect();
    let is_about_argument =
        thrown.is_any(&["ArgumentError", "IndexError", "RangeError", "Math::DomainError"])
            || thrown.exception.classes.first().is_some_and(|class| class.contains("Pars"));
    let only = arguments.first().filter(|_| arguments.len() == 1 && is_about_argument);
    if let Some(named) = arguments.iter().find(|it| thrown.mentions(it.value)).or(only) {
        return Some(Blame::on(***named, Fault::Rejected));
    }
    // The element of a `*list` that an error names may be wrong, or only in the wrong place.
    let is_named =
        |list: &Sighting| list.value.guessed().members().any(|(_, it)| thrown.mentions(it));
    if let Some(list) = call.and_then(|call| call.with_role(&Role::Splat).find(is_named)) {
        return Some(Blame::on(list, Fault::Unexpected));
    }
    let is_about_receiver =
        thrown.is_any(&["IOError", "ClosedQueueError", "IndexError", "EncodingError"])
            || thrown.message().contains("byte sequence");
    variable.first().filter(|_| is_about_receiver).map(|it| Blame::on(**it, Fault::Rejected))
}

/// The only nil in the rows that a message such as `map(&:sum)` went through.
fn nil_in_rows<'a>(past: &Past<'a>, thrown: &Thrown, call: &Invocation<'a>) -> Option<Blame<'a>> {
    let rows = call.object?.guessed().members().map(|(_, row)| row).filter(|it| it.is_collection());
    let cells = rows.flat_map(Value::members).map(|(_, cell)| cell);
    let nils: Vec<_> = cells.filter(|it| it.is_nil() && thrown.mentions_class_of(*it)).collect();
    let [nil] = nils[..] else { return None };
    element_blamed(past, call, nil, Fault::Nil)
}

fn mistyped<'a>(past: &Past<'a>, thrown: &Thrown, inputs: &[Sighting<'a>]) -> Option<Sighting<'a>> {
    let is_named = |it: &&Sighting| thrown.mentions_class_of(it.value);
    let is_number_as_text = |it: &&Sighting| {
        it.value.shape() == Shape::String && it.value.guessed().text().trim().parse::<f64>().is_ok()
    };
    // Deep in a library, the error may be about something else than these operands.
    let innermost = thrown.backtrace.iter().find(|(path, _)| !path.starts_with("<internal:"));
    let is_direct = innermost.is_some_and(|(path, _)| past.program.file_named(path).is_some());
    let variable: Vec<Sighting> = inputs
        .iter()
        .filter(|it| !past.is_constant(**it) && (is_direct || is_named(it)))
        .copied()
        .collect();
    let nil = variable.iter().find(|it| {
        it.value.is_nil() && (is_named(it) || !variable.iter().skip(1).any(|it| is_named(&it)))
    });
    nil.or_else(|| variable.iter().find(|it| has_had_other_kinds(past, **it)))
        .or_else(|| variable.iter().find(is_number_as_text))
        // The message names the argument's class first.
        .or_else(|| variable.iter().rev().find(is_named))
        .or_else(|| variable.first().filter(|_| variable.len() == 1))
        .or_else(|| inputs.iter().rev().find(is_named))
        .copied()
}

#[cfg(test)]
mod tests {
    use girb_trace::sketch::{Fake::*, Sketch};

    use crate::testing::explained;

    #[test]
    fn a_number_as_text_is_blamed_on_whichever_side_it_stands() {
        let blamed =
            [(Text(1, "4"), Integer(1)), (Integer(1), Text(1, "4"))].map(|(left, right)| {
                let run = Sketch::of("$a + $b").step("$a", left).step("$b", right).raise(
                    "TypeError",
                    "Integer and String",
                    1,
                    &[],
                );
                explained(&run).chain[0].expression.clone()
            });
        assert_eq!(blamed, ["$a", "$b"]);
    }
}
