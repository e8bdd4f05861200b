//! Ways in which frameworks carry a value between two pieces of recorded code.

use girb_trace::{Home, Value, Variable};

use super::containers::inside;
use super::invocation::{Invocation, pairs};
use super::past::{Moment, Past, Source};
use super::places::Place;
use super::variables::last_write;

/// How far back an earlier call of a memoised method is looked for.
const MEMORY: u32 = 20_000;

fn is_bare_name(call: &Invocation) -> bool {
    call.receiver.is_none() && call.operands.is_empty() && !call.message.has_block
}

/// A template is parsed on its own, so a local variable that it is given looks like a message.
pub fn template_local<'a>(
    past: &Past<'a>,
    read: &Invocation<'a>,
    value: Value<'a>,
) -> Option<Source<'a>> {
    let is_in_template = past.program.file_of(read.moment.site).source.template.is_some();
    let top = past
        .trace
        .outwards(read.moment.call)
        .last()
        .filter(|_| is_in_template && is_bare_name(read))?;
    let (render, key, at) =
        (Invocation::of_caller(past, top)?, format!(":{}", read.name), read.moment.at);
    let given = pairs(&render.operands).into_iter().find(|(own, _)| *own == key).map(|(_, it)| it);
    let bound = || {
        let binding = render.arguments().find(|it| it.value.class() == "Binding")?;
        let birth = past.first_sighting(binding.value)?.moment;
        (0..past.trace.outwards(birth.call).count() as u32).find_map(|depth| {
            let variable = Variable { name: (*read.name).into(), home: Home::Local(depth) };
            last_write(past, Moment { at, ..birth }, &variable, None)
        })
    };
    let place = Place::Key(key);
    Source::checked(given.or_else(bound), value)
        .or_else(|| render.arguments().find_map(|it| inside(past, it.value, &place, value, at)))
}

/// A memoised method, such as `let` makes, runs its recorded block only the first time.
pub fn remembered<'a>(
    past: &Past<'a>,
    read: &Invocation<'a>,
    value: Value<'a>,
) -> Option<Source<'a>> {
    let at = Some(read.moment.at).filter(|_| is_bare_name(read) && !value.is_unique())?;
    let earlier = (at.saturating_sub(MEMORY).max(past.start)..at)
        .rev()
        .take_while(|_| past.spend(1))
        .filter(|&id| {
            let step = past.trace.step(id);
            !step.is_start
                && past.program[step.site].message().is_some_and(|it| *it.name == *read.name)
        });
    let mut calls = earlier.filter_map(|id| Invocation::of_step(past, id));
    let method = calls.find_map(|call| call.method(past).filter(|_| call.object == read.object))?;
    Source::checked(past.result_of(method), value)
}
