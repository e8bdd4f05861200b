//! The values that a failing operation worked on, and those that it came upon inside them.

use girb_trace::{Kind, Role, Shape, Value};

use crate::edges::containers::{element, inside, nested};
use crate::edges::elements::mapped;
use crate::edges::flow::certain;
use crate::edges::invocation::Invocation;
use crate::edges::past::{Aspect, Moment, Past, Sighting, Source};
use crate::edges::places::{Lookup, Place};
use crate::edges::variables::last_write;
use crate::rules::anomalies::has_had_other_kinds;
use crate::rules::fault::{Blame, Fault};

/// For `a += b`, the first is what `a` held, which is `held` if no step shows it.
pub fn inputs<'a>(
    past: &Past<'a>,
    moment: Moment,
    call: Option<&Invocation<'a>>,
    held: Option<Value<'a>>,
) -> Vec<Sighting<'a>> {
    let assigned = past.operand(moment, &Role::Assigned);
    let prior = match (&past.program[moment.site].kind, call) {
        (Kind::Write { variable, operator: Some(_) }, _) => {
            last_write(past, moment, variable, None).map(|write| write.value).or(held)
        }
        (_, Some(call)) if call.message.operator.is_some() && assigned.is_some() => {
            Lookup::of(call).and_then(|lookup| lookup.member()).or(held)
        }
        _ => None,
    };
    if let Some(prior) = prior {
        return [moment.seeing(prior, Aspect::Prior)].into_iter().chain(assigned).collect();
    }
    past.operands(moment)
        .into_iter()
        .filter(|(role, _)| **role != Role::Discarded)
        .map(|(_, it)| it)
        .collect()
}

/// Blames a value that a message came upon inside its operands, or got from its block.
pub fn element_blamed<'a>(
    past: &Past<'a>,
    call: &Invocation<'a>,
    value: Value<'a>,
    fault: Fault<'a>,
) -> Option<Blame<'a>> {
    let at = call.moment.at;
    let holders = || call.receiver_and_arguments().map(|it| it.value.guessed());
    let holds =
        |it: &Value| it.shape() == Shape::Array && it.members().any(|(_, member)| member == value);
    let from_block = mapped(past, call, inside).into_iter().find(|result| result.value == value);
    let source = from_block
        .map(Source::Earlier)
        .or_else(|| {
            holders().filter(holds).find_map(|it| element(past, it, &Place::Nth(0), value, at))
        })
        .or_else(|| {
            holders().filter(|it| it.is_collection()).find_map(|it| nested(past, it, value, at))
        })
        .or_else(|| {
            // Code that was not recorded may use any object's parts, so only a misfit counts.
            let mut found = holders()
                .filter(|_| value.is_unique())
                .filter_map(|it| nested(past, it, value, at));
            found.find(|it| it.sighting().is_some_and(|it| has_had_other_kinds(past, it)))
        })?;
    Some(Blame::among(call, certain(past, &source)?, fault))
}
