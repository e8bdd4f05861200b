//! Values that differ from their peers, and steps that are known to surprise.

use girb_trace::{Does, Home, Kind, Role, Shape, StepId, Style, Value};

use crate::edges::containers::inside;
use crate::edges::elements::mapped;
use crate::edges::flow::follow;
use crate::edges::invocation::Invocation;
use crate::edges::past::{Aspect, Past, Sighting, earlier};
use crate::edges::places::{Lookup, Place};

/// How many earlier runs of a site, and how many earlier steps, the peers of a value are looked for in.
const RUNS: usize = 5000;
const STEPS: u32 = 30_000;

/// A value of another kind that a sighting's expression gave before `before`.
pub fn peer<'a>(past: &Past<'a>, sighting: Sighting<'a>, before: StepId) -> Option<Value<'a>> {
    let runs = earlier(past.trace.steps_of(sighting.moment.site), before);
    let mut values = runs[runs.len().saturating_sub(RUNS)..]
        .iter()
        .take_while(|_| past.spend(1))
        .map(|&id| past.trace.value(id));
    (sighting.aspect == Aspect::Result)
        .then(|| values.find(|it| !it.is_nil() && it.kind() != sighting.value.kind()))?
}

pub fn has_had_other_kinds<'a>(past: &Past<'a>, sighting: Sighting<'a>) -> bool {
    peer(past, sighting, sighting.moment.at).is_some()
}

/// For a member that was read, a value of another kind that a like record has in its place.
pub fn peer_in_other_records<'a>(past: &Past<'a>, read: Sighting<'a>) -> Option<Value<'a>> {
    let lookup = Lookup::of(&Invocation::at(past, read.moment)?)?;
    let (record, Place::Key(key)) = (lookup.container.guessed(), &lookup.place) else {
        return None;
    };
    let history = (read.moment.at.saturating_sub(STEPS)..read.moment.at)
        .map(|id| past.trace.value(id).guessed());
    let is_alike = |it: &Value| {
        it.shape() == record.shape()
            && *it != record
            && it.class() == record.class()
            && it.size() == record.size()
    };
    history
        .filter(is_alike)
        .filter_map(|it| it.member(key))
        .find(|it| !it.is_nil() && it.kind() != read.value.kind())
}

/// The element that does not fit among those that a message sorted, compared or added up.
pub fn odd_element<'a>(
    past: &Past<'a>,
    call: &Invocation<'a>,
    is_type_error: bool,
) -> Option<Value<'a>> {
    let list = call.object.filter(|_| call.does(Does::Combines))?.guessed();
    let mut values: Vec<Value> =
        mapped(past, call, inside).iter().map(|it| it.value.guessed()).collect();
    if values.is_empty() {
        values = list.members().map(|(_, member)| member).collect();
    }
    let width = values
        .iter()
        .map(|it| if it.shape() == Shape::Array { it.members().len() } else { 0 })
        .min()?;
    let column = |index| {
        values
            .iter()
            .filter_map(|row| row.members().nth(index))
            .map(|(_, it)| it)
            .collect::<Vec<_>>()
    };
    let not_numbers = || values.iter().copied().find(|it| is_type_error && it.kind() != "Numeric");
    let in_columns = || (0..width).find_map(|index| odd_one_out(&column(index)));
    odd_one_out(&values).or_else(in_columns).or_else(not_numbers)
}

/// A nil if there is one, or else a value of the rarest kind. Of two kinds as rare, text is the odd one.
pub fn odd_one_out<'a>(values: &[Value<'a>]) -> Option<Value<'a>> {
    if let Some(nil) = values.iter().find(|value| value.is_nil()) {
        return Some(*nil);
    }
    let mut kinds: Vec<(Value, usize)> = Vec::new();
    for value in values {
        match kinds.iter_mut().find(|(first, _)| first.kind() == value.kind()) {
            Some((_, count)) => *count += 1,
            None => kinds.push((*value, 1)),
        }
    }
    let rarest =
        kinds.iter().rev().min_by_key(|(value, count)| (*count, value.shape() != Shape::String));
    rarest.filter(|_| kinds.len() > 1).map(|(value, _)| *value)
}

/// Why a step deserves a look, going by its values alone.
pub fn surprise<'a>(past: &Past<'a>, sighting: Sighting<'a>) -> Option<String> {
    if let Some(error) = swallowed(past, sighting) {
        return Some(format!("this `rescue` swallowed {}", error.show()));
    }
    let call = Invocation::at(past, sighting.moment)?;
    let (object, given, result) = (call.object?, call.positional(), sighting.value);
    let last = given.last().map(|it| it.value);
    if call.does(Does::Divides)
        && let (Some(left), Some(right)) = (object.integer(), last?.integer())
    {
        let loses = left.checked_rem(right)? != 0;
        return loses.then(|| {
            format!("{left} / {right} is a division of integers, so it gives {}", result.show())
        });
    }
    if call.does(Does::Converts) && object.shape() == Shape::String && result.class() != "Rational"
    {
        let is_exact = object.text().trim().parse::<f64>().ok() == result.text().parse().ok();
        let is_known = object.size().is_some();
        return (is_known && !is_exact)
            .then(|| format!("`{}` turned {} into {}", call.name, object.show(), result.show()));
    }
    if call.does(Does::Combines) && orders_numbers_as_text(past, &call) {
        return Some(format!(
            "`{}` compares numbers that are text, so \"9\" comes after \"10\"",
            call.name
        ));
    }
    let fills = match result.shape() {
        Shape::Array => given.len() == 2,
        Shape::Hash => given.len() == 1,
        _ => false,
    };
    if fills && call.does(Does::Constructs) && call.does(Does::Contained) {
        let shared = last.filter(|it| {
            it.shape() != Shape::Module && !it.guessed().is_frozen() && !it.changes().is_empty()
        });
        return shared.map(|_| {
            format!(
                "`{}` shares one object among all its places, and that object is changed later",
                past.expression(sighting)
            )
        });
    }
    let is_core = object.is_collection() || object.shape() == Shape::String;
    // Libraries pass buffers around to be filled.
    let is_buffer = past.program.is_library(sighting.moment.site) && !call.name.ends_with('!');
    (call.does(Does::Changes) && is_core && !is_buffer && is_borrowed(past, call.receiver?)).then(
        || {
            format!(
                "`{}` changes in place an object that other code holds too",
                past.expression(sighting)
            )
        },
    )
}

fn orders_numbers_as_text<'a>(past: &Past<'a>, call: &Invocation<'a>) -> bool {
    let keys = match call.message.has_block {
        true => mapped(past, call, inside).iter().map(|it| it.value).collect(),
        false => Vec::from_iter(call.object.into_iter().flat_map(|it| it.members()).map(|it| it.1)),
    };
    let number = |it: &Value| {
        let text = Some(it.guessed()).filter(|it| it.shape() == Shape::String)?.text().into_owned();
        Some((text.trim().parse::<f64>().ok()?, text))
    };
    let Some(mut numbers) = keys.iter().map(number).collect::<Option<Vec<_>>>() else {
        return false;
    };
    numbers.sort_by(|left, right| left.1.cmp(&right.1));
    !call.does(Does::Folds) && !numbers.is_sorted_by_key(|it| it.0)
}

/// Whether a method got an object as its argument or from a constant, and so does not own it.
fn is_borrowed<'a>(past: &Past<'a>, receiver: Sighting<'a>) -> bool {
    follow(past, receiver).steps.iter().take(6).any(|step| match &past.site(*step).kind {
        Kind::Parameter { .. } => {
            past.program.scope_of(step.moment.site).style == Style::Method
                && step.moment.call == receiver.moment.call
        }
        Kind::Read(variable) => variable.home == Home::Constant || variable.name.starts_with("@@"),
        _ => false,
    })
}

/// The error that was rescued by the clause which gave this value.
pub fn swallowed<'a>(past: &Past<'a>, sighting: Sighting<'a>) -> Option<Value<'a>> {
    let (program, site) = (past.program, sighting.moment.site);
    let mut lineage = program
        .lineage(site)
        .take_while(|&id| id == site || !matches!(program[id].kind, Kind::Call(_)));
    let clause = lineage.find(|&id| matches!(program[id].kind, Kind::Rescue))?;
    let is_result = matches!(program[site].role, Role::Value | Role::Assigned);
    past.latest_within(clause + 1, sighting.moment.previous)
        .filter(|_| is_result)
        .map(|it| it.value)
}

#[cfg(test)]
mod tests {
    use girb_trace::sketch::{Fake::*, Sketch};

    use super::*;
    use crate::testing::{last, past};

    #[test]
    fn a_division_of_integers_surprises_only_if_it_loses_something() {
        let found = [10, 12].map(|count| {
            let run = Sketch::of("$n / 4")
                .step("$n", Integer(count))
                .step("$n / 4", Integer(count / 4))
                .finish();
            let past = past(&run);
            surprise(&past, last(&past, "$n / 4"))
        });
        assert_eq!(
            found,
            [Some("10 / 4 is a division of integers, so it gives 2".to_owned()), None]
        );
    }
}
