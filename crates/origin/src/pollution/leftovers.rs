//! Which write, of all that a place has had, left it different from what a test finds when it runs alone.

use girb_trace::{Does, Shape, StepId, Value};

use super::history::{self, History, State, Write, are_alike};
use super::intent::{fills_if_missing, is_clean_up, is_deliberate, puts_back};
use super::victim::Victim;
use crate::edges::changes;
use crate::edges::containers;
use crate::edges::invocation::Invocation;

/// Of the writes in tests, so many of the first and of the last are judged.
const ENDS: usize = 20;

pub struct Leftover<'a> {
    pub write: Write<'a>,
    /// What was there before any test changed it.
    pub baseline: State<'a>,
}

pub fn in_place<'a>(victim: &Victim<'_, 'a>, history: History<'a>) -> Option<Leftover<'a>> {
    let History { initial, mut writes } = history;
    let test_of = |it: &Write| victim.earlier_test(it.step.moment.at).map(|it| it.number);
    test_of(writes.last()?)?;
    let first = writes.iter().position(|it| test_of(it).is_some())?;
    if writes.len() - first > 2 * ENDS {
        writes.drain(first + ENDS..writes.len() - ENDS);
    }
    let (mut baseline, mut state, mut culprit) = (initial, initial, None);
    // It is made when it is first needed, so it would be made again.
    let mut is_lazy = false;
    for mut own in writes.chunk_by(|left, right| test_of(left) == test_of(right)) {
        if let Some(index) = own.iter().rposition(|it| is_deliberate(victim, it)) {
            (baseline, state, culprit) = (own[index].state, own[index].state, None);
            is_lazy = test_of(&own[index]).is_some()
                || fills_if_missing(victim.past, own[index].step.moment.site);
            own = &own[index + 1..];
        }
        let Some((last, others)) = own.split_last() else { continue };
        let is_undoing = is_clean_up(victim, last);
        let is_unknown = |it| matches!(it, State::Unknown);
        let has_gone_back = last.state.is_like(state) && (is_undoing || !others.is_empty());
        if last.state.is_like(baseline)
            || (is_lazy && is_reset(last) && !last.state.is_collection())
        {
            culprit = None;
        } else if has_gone_back || (!others.is_empty() && puts_back(victim.past, last)) {
            // It found this, and so is not to blame.
        } else if (is_unknown(baseline) && (is_undoing || !others.is_empty() || is_reset(last)))
            || (is_undoing && is_unknown(last.state))
        {
            (baseline, culprit) = (last.state, None);
        } else {
            culprit = Some(*last);
        }
        state = last.state;
    }
    culprit.map(|write| Leftover { write, baseline })
}

/// Where the first value is not known, nil or nothing is most likely that.
fn is_reset(write: &Write) -> bool {
    write.state.is_blank() && !matches!(write.state, State::Holds(it) if it.is_boolean())
}

/// The change that left a list or a string different. One that put in any of `used` is preferred.
pub fn in_contents<'a>(
    victim: &Victim<'_, 'a>,
    object: Value<'a>,
    before: StepId,
    is_used: impl Fn(Value<'a>) -> bool,
) -> Option<Leftover<'a>> {
    let past = victim.past;
    let all = changes::certain(past, object, before);
    let calls = history::latest(&all).iter().filter_map(|&id| Invocation::of_step(past, id));
    let calls: Vec<_> =
        calls.filter(|it| it.method(past).is_none() && !it.does(Does::Freezes)).collect();
    let write_of = |call: &Invocation<'a>| {
        let step = past.sighting(call.moment.at);
        let stored =
            containers::change(past, object, call.moment.at).stored.pop().map(|(_, it)| it);
        stored
            .or(call.arguments().next())
            .map_or(Write::leaving(step, State::Unknown), |it| Write::of(step, it))
    };
    let test_of = |it: &Invocation| victim.earlier_test(it.moment.at).map(|it| it.number);
    let first =
        calls.iter().find(|it| test_of(it).is_some() && !is_deliberate(victim, &write_of(it)))?;
    let (original, found) = (changes::before(past, object, first.moment.at), object.at(past.start));
    let is_known = |it: Value| it.is_transparent() && it.guessed().size().is_some();
    if is_known(original) && is_known(found) && are_alike(original, found) {
        return None;
    }
    let since = calls.iter().rposition(|it| it.does(Does::Resets)).unwrap_or(0);
    let mut suspects = Vec::new();
    for own in
        calls[since..].chunk_by(|left, right| test_of(left) == test_of(right)).rev().take(2 * ENDS)
    {
        let (start, end) = (&own[0], &own[own.len() - 1]);
        let [old, new] = [changes::before(past, object, start.moment.at), object.at(end.moment.at)];
        let is_neutral = match old.size().and(new.size()).filter(|_| object.is_transparent()) {
            Some(_) => are_alike(old, new),
            None => own.iter().any(|it| it.does(Does::Adds)) && !end.does(Does::Adds),
        };
        if test_of(start).is_none() || is_neutral {
            continue;
        }
        let lasting = own.iter().rev().take(ENDS).filter(|it| lasts(it, object, original, found));
        let writes = lasting.map(|it| (it, write_of(it)));
        let left = writes.filter(|(call, write)| {
            !is_deliberate(victim, write) && (call.does(Does::Adds) || !is_clean_up(victim, write))
        });
        suspects.extend(left.map(|(_, write)| write));
    }
    let used = suspects.iter().find(|it| matches!(it.state, State::Holds(value) if is_used(value)));
    Some(Leftover { write: *used.or(suspects.first())?, baseline: State::Holds(original) })
}

/// Whether what a change did is still to be seen in `found`.
fn lasts(call: &Invocation, object: Value, original: Value, found: Value) -> bool {
    let (original, found) = (original.guessed(), found.guessed());
    let holds = |list: Value, value: Value| list.members().any(|(_, it)| it == value);
    let removes = [Does::TakesAny, Does::RemovesKey, Does::Sweeps, Does::Resets];
    match object.shape() {
        Shape::Array if call.does(Does::Adds) => {
            !found.has_all_members() || call.arguments().any(|it| holds(found, it.value))
        }
        Shape::Array if call.does_any(&removes) => {
            original.members().any(|(_, it)| !holds(found, it))
        }
        Shape::Array | Shape::String => true,
        _ => call.does(Does::Adds),
    }
}
