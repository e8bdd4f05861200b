//! The steps that changed an object, and those that may have.

use std::borrow::Cow;

use girb_trace::{StepId, Value};

use super::past::{Past, earlier};

/// So many of the latest calls that were given an object are examined.
const TOUCHES: usize = 2000;

/// The object as it was just before the message at a step was sent.
pub fn before<'a>(past: &Past<'a>, object: Value<'a>, step: StepId) -> Value<'a> {
    object.at(past.trace.previous(step).unwrap_or(step.saturating_sub(1)))
}

/// Each call of which nothing is known that was given the object, with whether its pictures show a change.
fn touches<'a>(
    past: &Past<'a>,
    object: Value<'a>,
    until: StepId,
) -> impl Iterator<Item = (StepId, Option<bool>)> {
    let touches = earlier(object.touches(), until);
    touches[touches.len().saturating_sub(TOUCHES)..].iter().map(move |&step| {
        let is_same = object.is_transparent().then(|| before(past, object, step).is_same_at(step));
        (step, is_same.flatten().map(|is_same| !is_same))
    })
}

/// The steps before another that are known to have changed an object, by their summary or by its pictures.
pub fn certain<'a>(past: &Past<'a>, object: Value<'a>, until: StepId) -> Cow<'a, [StepId]> {
    let listed = earlier(object.changes(), until);
    let shown = touches(past, object, until).filter(|(_, has_changed)| *has_changed == Some(true));
    let mut shown: Vec<StepId> = shown.map(|(step, _)| step).collect();
    if shown.is_empty() {
        return listed.into();
    }
    shown.extend(listed);
    shown.sort_unstable();
    shown.dedup();
    shown.into()
}

/// The calls that may have changed it.
pub fn possible<'a>(past: &Past<'a>, object: Value<'a>, until: StepId) -> Vec<StepId> {
    let undecided = touches(past, object, until).filter(|(_, has_changed)| has_changed.is_none());
    undecided
        .map(|(step, _)| step)
        .filter(|step| object.changes().binary_search(step).is_err())
        .collect()
}

#[cfg(test)]
mod tests {
    use girb_trace::sketch::{Fake::*, Sketch};

    use super::*;
    use crate::testing::{last, lines, past};

    #[test]
    fn pictures_tell_what_an_unknown_call_did_to_its_arguments() {
        let (empty, full) = (Array(1, vec![]), Array(1, vec![Nil]));
        let run = Sketch::of("list = []\nread(list)\nfill(list)\nblur(list)")
            .step("[]", empty.clone())
            .step("list = []", Again(1))
            .step("2:list", empty.clone())
            .step("read(list)", Nil)
            .look(empty.clone())
            .step("3:list", empty)
            .step("fill(list)", Nil)
            .look(full.clone())
            .step("4:list", full)
            .step("blur(list)", Nil)
            .finish();
        let past = past(&run);
        let (list, end) = (last(&past, "[]").value, past.trace.end());
        assert_eq!(lines(&past, &certain(&past, list, end)), [3]);
        assert_eq!(lines(&past, &possible(&past, list, end)), [4]);
    }
}
