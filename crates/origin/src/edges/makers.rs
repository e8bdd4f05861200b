//! The step that made a container with a value already in it.

use girb_trace::{Does, Kind, StepId, Value};

use super::changes;
use super::invocation::Invocation;
use super::past::{Aspect, Past, Sighting};

/// The unrecorded call or the literal that made a container with `element` in it, as it is at `at`.
pub fn maker<'a>(
    past: &Past<'a>,
    container: Value<'a>,
    element: Value<'a>,
    at: StepId,
) -> Option<Sighting<'a>> {
    let mut birth = past.first_sighting(container)?;
    while let Some(copy) =
        Invocation::at(past, birth.moment).filter(|it| it.does(Does::KeepsElements))
    {
        let original = copy.object.and_then(|it| past.first_sighting(it));
        let Some(original) = original.filter(|it| it.moment.at < birth.moment.at) else { break };
        birth = original;
    }
    let is_made =
        matches!(past.site(birth).kind, Kind::Call(_) | Kind::Array | Kind::Literal | Kind::Built);
    // A later change may have put it there in a way that is not understood.
    let is_untouched = changes::certain(past, birth.value, at).iter().all(|&id| {
        Invocation::of_step(past, id)
            .is_none_or(|it| it.operands.is_empty() && !it.message.has_block)
    });
    let holds = |it: Value| {
        !it.has_all_members()
            || it.members().any(|(key, member)| key == element || member == element)
    };
    let born = birth.value.guessed();
    let has_it = !born.is_collection()
        || holds(born)
        || born.members().any(|(_, it)| it.is_collection() && holds(it));
    // `rows.map(&:last)` only hands on what a row held.
    let is_handed_on = Invocation::at(past, birth.moment).is_some_and(|call| {
        let rows =
            call.object.into_iter().flat_map(|it| it.guessed().members()).map(|(_, row)| row);
        let mut cells = rows.filter(|row| row.is_collection()).flat_map(|row| row.members());
        call.message.symbol_block.is_some() && cells.any(|(_, cell)| cell == element)
    });
    (is_made && has_it && is_untouched && !is_handed_on && past.is_clear(None, at))
        .then(|| birth.moment.seeing(element, Aspect::Element))
}
