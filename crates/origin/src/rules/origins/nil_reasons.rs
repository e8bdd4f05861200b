//! Says why a step gave nil.

use girb_trace::{Does, EffectKind, Kind, Passing, Role, Shape, StepId, Style, Value};

use crate::edges::containers::last_store;
use crate::edges::invocation::Invocation;
use crate::edges::past::{Aspect, Past, Sighting};
use crate::edges::places::{Lookup, Place};
use crate::rules::anomalies::swallowed;
use crate::wording::{because, given, near_key, statement};

pub fn why_nil<'a>(past: &Past<'a>, birth: Sighting<'a>) -> String {
    let expression = past.expression(birth);
    if let Some(error) = swallowed(past, birth) {
        return format!("this `rescue` swallowed {} and gave nil", error.show());
    }
    match (&past.site(birth).kind, birth.aspect) {
        (_, Aspect::Element) => {
            format!("`{expression}` gave nil as an element{}", given(past, birth))
        }
        (Kind::Call(_), _) => {
            let reason =
                Invocation::at(past, birth.moment).and_then(|call| of_message(past, &call));
            reason.unwrap_or_else(|| statement(past, birth))
        }
        (Kind::Branch, _) => {
            let operands = past.operands(birth.moment);
            let decider =
                operands.iter().find(|(role, _)| **role == Role::Subject).or(operands.last());
            let because =
                decider.map(|(_, it)| format!(": {}", statement(past, *it))).unwrap_or_default();
            format!("no branch gave a value, so this is nil{because}")
        }
        (Kind::Nothing, _) if expression.starts_with("def") => {
            "the method is empty, so it gives nil".to_owned()
        }
        (Kind::Nothing, _) => format!("a bare `{expression}` gives nil{}", because(past, birth)),
        (Kind::Literal, _) => format!("nil is written here{}", because(past, birth)),
        (Kind::Built, _) if expression.starts_with('$') => {
            format!("the last match has no part for `{expression}`")
        }
        (Kind::Loop, _) => "a loop's own value is nil".to_owned(),
        (Kind::Parameter { passing: Passing::Block, .. }, _) => {
            "the caller gave no block".to_owned()
        }
        (Kind::Parameter { has_default: true, .. }, _) => {
            format!("the caller left out `{expression}`, so it is nil")
        }
        (Kind::Parameter { .. } | Kind::ImplicitParameter(_), _) => {
            format!("the block was given no value for `{expression}`")
        }
        (Kind::Target { source, .. }, _)
            if matches!(past.program[*source].kind, Kind::Destructure) =>
        {
            format!("the list has no element for `{expression}`")
        }
        (Kind::Target { source, .. }, _) => {
            match past.latest_within(*source, birth.moment.previous) {
                Some(whole) => format!("{} has no element for `{expression}`", whole.value.show()),
                None => statement(past, birth),
            }
        }
        (Kind::Read(variable) | Kind::Write { variable, .. }, _) => {
            format!("`{}` was never assigned before it was read", variable.name)
        }
        _ => statement(past, birth),
    }
}

fn of_message<'a>(past: &Past<'a>, call: &Invocation<'a>) -> Option<String> {
    let (expression, object) = (past.program.expression(call.moment.site), call.object?);
    if call.does(Does::ReportsNoChange) && object.is_transparent() {
        return Some(format!("`{expression}` gives nil when it changes nothing, as it did here"));
    }
    if call.does(Does::Prints) {
        let scope = past.program.scope_of(call.moment.site);
        let is_result =
            past.result_of(call.moment.call).is_some_and(|it| it.moment.at == call.moment.at);
        let role = match (is_result, scope.style) {
            (false, _) => String::new(),
            (true, Style::Method) => format!(", and is the last expression of `{}`", scope.name),
            (true, _) => ", and is the last expression of its block".to_owned(),
        };
        return Some(format!("`{}` gives nil{role}", call.name));
    }
    if object.is_collection() && object.size() == Some(0) && call.operands.is_empty() {
        return Some(format!(
            "`{}` is empty, so `{}` gives nil",
            past.expression(call.receiver?),
            call.name
        ));
    }
    if call.does(Does::Finds) && call.message.has_block {
        let tried = past.callees(call.moment).len();
        let is_counted =
            tried > 0 && past.trace.gaps_between(call.moment.previous, call.moment.at).is_empty();
        let among = if is_counted { format!(" among {tried} elements") } else { String::new() };
        return Some(format!("`{}` found no match{among}", call.name));
    }
    Some(format!("`{expression}` is nil; {}", of_lookup(past, Lookup::of(call)?, call)?))
}

fn of_lookup<'a>(past: &Past<'a>, lookup: Lookup<'a>, call: &Invocation<'a>) -> Option<String> {
    let (key, at) = (lookup.key?, call.moment.at);
    if let (Place::Index(index), true) = (&lookup.place, lookup.is_out_of_range()) {
        return Some(format!(
            "the index is {index}, and the array has {} elements",
            lookup.container.size()?
        ));
    }
    let Place::Key(name) = &lookup.place else { return None };
    // A library's object is pictured in full only once a lookup in it has missed.
    let times = [
        Some(lookup.container),
        (!call.does(Does::Changes)).then(|| lookup.container.at(call.moment.time)),
    ];
    let noun = if lookup.container.shape() == Shape::Hash { "the hash" } else { "it" };
    let first =
        |fact: &dyn Fn(Value<'a>) -> Option<String>| times.into_iter().flatten().find_map(fact);
    let later =
        last_store(past, lookup.container, name, past.trace.end()).filter(|it| it.moment.at > at);
    later
        .map(|it| {
            format!("{} was only set later, at {}", key.show(), past.program.place(it.moment.site))
        })
        .or_else(|| {
            first(&|it| {
                it.member(name)
                    .filter(|it| it.is_nil())
                    .map(|_| format!("{noun} holds nil under {}", key.show()))
            })
        })
        .or_else(|| first(&|it| near_key(it, key)))
        .or_else(|| set_on_another_thread(past, lookup.container, name, at))
        .or_else(|| first(&|it| other_keys(it, key)))
}

fn set_on_another_thread<'a>(
    past: &Past<'a>,
    thread: Value<'a>,
    key: &str,
    before: StepId,
) -> Option<String> {
    let effects = past
        .trace
        .effects()
        .iter()
        .rev()
        .take_while(|_| thread.class() == "Thread" && past.spend(1));
    let sets = effects.filter(|it| it.kind == EffectKind::ThreadLocal && it.step < before);
    let mut others =
        sets.filter_map(|it| Invocation::of_step(past, it.step)?.object).filter(|it| *it != thread);
    let store = others.find_map(|other| last_store(past, other, key, before))?;
    Some(format!("{key} was set on another thread, at {}", past.program.place(store.moment.site)))
}

/// Says that a hash, or the one inside Rails' parameters, lacks a key, and which keys it has.
fn other_keys(container: Value, key: Value) -> Option<String> {
    const LISTED: usize = 6;
    let hash = container
        .member("@parameters")
        .filter(|_| container.shape() == Shape::Object)
        .unwrap_or(container);
    if hash.shape() != Shape::Hash || !hash.has_all_members() || hash.member(&key.key()).is_some() {
        return None;
    }
    let keys: Vec<String> = hash.members().map(|(own, _)| own.show()).collect();
    let listed = (1..=LISTED).contains(&keys.len()).then(|| format!(", only {}", keys.join(", ")));
    Some(format!("the hash has no key {}{}", key.show(), listed.unwrap_or_default()))
}
