//! Which thread made a step, and the locks that it held then.

use girb_trace::{Does, EffectKind, Identity, StepId, Value};

use super::invocation::Invocation;
use super::past::{Moment, Past};

/// Recursion can make a stack of any depth.
const DEPTH: usize = 200;

/// A lock, and the message that took it.
#[derive(Clone, Copy)]
pub struct Held<'a> {
    pub lock: Value<'a>,
    pub taken: Moment,
}

pub fn thread_of(past: &Past, step: StepId) -> Option<Identity> {
    Some(past.trace.fiber_of(past.trace.step(step).call)?.1?.identity())
}

/// The operations that were running the call of a step, innermost first.
pub fn callers(past: &Past, step: StepId) -> impl Iterator<Item = Moment> {
    past.with_callers(past.sighting(step).moment).skip(1).take(DEPTH)
}

/// The lock that a message takes or gives back. A recorded method shows for itself which it uses.
pub fn lock_of<'a>(past: &Past<'a>, call: &Invocation<'a>) -> Option<Value<'a>> {
    call.object.filter(|_| call.does(Does::Locks) && call.method(past).is_none())
}

/// The locks that a step's thread held, as far as recorded code took them. The latest comes first.
pub fn held_at<'a>(past: &Past<'a>, step: StepId) -> Vec<Held<'a>> {
    let around = callers(past, step).filter_map(|taken| {
        let call = Invocation::at(past, taken).filter(|it| it.message.has_block)?;
        Some(Held { lock: lock_of(past, &call)?, taken })
    });
    let mut held: Vec<Held> = around.chain(taken_by_hand(past, step)).collect();
    held.sort_by_key(|it| std::cmp::Reverse(it.taken.at));
    held
}

fn taken_by_hand<'a>(past: &Past<'a>, step: StepId) -> Vec<Held<'a>> {
    let (thread, mut held) = (thread_of(past, step), Vec::<Held>::new());
    // The release of one that was taken before a gap may have been dropped.
    let start = past.trace.gaps_between(None, step).last().map_or(0, |gap| gap.before);
    let effects = past.trace.effects().iter().filter(|it| it.kind == EffectKind::Lock);
    let own = effects.filter(|it| (start..=step).contains(&it.step));
    for effect in own.filter(|it| thread_of(past, it.step) == thread) {
        let call = Invocation::of_step(past, effect.step).filter(|it| !it.message.has_block);
        let Some((lock, call)) = call.and_then(|it| Some((lock_of(past, &it)?, it))) else {
            continue;
        };
        if call.does(Does::Unlocks) {
            held.iter().rposition(|it| it.lock == lock).map(|index| held.remove(index));
        } else if past.trace.value(effect.step).class() != "FalseClass" {
            held.push(Held { lock, taken: call.moment });
        }
    }
    held
}
