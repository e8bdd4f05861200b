//! Follows one value backwards, for as long as it is the same value.

use girb_trace::{Does, Jump, Kind, Passing, Role, Shape, Style, Value};

use super::invocation::Invocation;
use super::lookups::looked_up;
use super::past::{Aspect, Moment, Past, Sighting, Source};
use super::{arguments, frameworks, jobs, records, variables, verdicts};

/// Recursion can pass a value on without end.
const LONGEST_CHAIN: usize = 20_000;

pub struct Chain<'a> {
    /// From where the value was used back to the earliest place known.
    pub steps: Vec<Sighting<'a>>,
    /// How many of the steps are certain.
    pub certain: usize,
    pub reaches_birth: bool,
}

impl<'a> Chain<'a> {
    pub fn end(&self) -> Sighting<'a> {
        self.steps[self.steps.len() - 1]
    }

    pub fn is_proven(&self) -> bool {
        self.reaches_birth && self.certain == self.steps.len()
    }

    /// The step that made the value, if every step back to it is certain.
    pub fn birth(&self) -> Option<Sighting<'a>> {
        Some(self.end()).filter(|_| self.is_proven())
    }

    /// Ends it at a change to its object, after the steps that came later in time.
    pub fn end_at_change(&mut self, change: Sighting<'a>) {
        let object = self.end().value;
        let later = self.steps.iter().take_while(|step| step.moment.at > change.moment.at).count();
        self.steps.truncate(later.max(1));
        self.steps.push(change.moment.seeing(object, Aspect::Changed));
    }
}

pub fn follow<'a>(past: &Past<'a>, start: Sighting<'a>) -> Chain<'a> {
    let mut chain = Chain { steps: vec![start], certain: 1, reaches_birth: false };
    while chain.steps.len() < LONGEST_CHAIN && past.spend(1) {
        let source = source(past, chain.end());
        let Some(earlier) = source.sighting() else {
            chain.reaches_birth = matches!(source, Source::Here) && past.spend(0);
            break;
        };
        let stays_certain = chain.certain == chain.steps.len() && certain(past, &source).is_some();
        chain.certain += usize::from(stays_certain);
        chain.steps.push(earlier);
    }
    chain
}

/// The earlier step, if it is certain. Among equal values that were born at one site, any will do.
pub fn certain<'a>(past: &Past<'a>, source: &Source<'a>) -> Option<Sighting<'a>> {
    match source {
        Source::Earlier(earlier) => Some(*earlier),
        Source::OneOf(equal) => {
            let birth = |sighting: &Sighting<'a>| follow(past, *sighting).end().moment.site;
            let (first, others) = equal.split_first()?;
            let own = birth(first);
            others.iter().take(8).all(|other| birth(other) == own).then_some(*first)
        }
        _ => None,
    }
}

pub fn source<'a>(past: &Past<'a>, sighting: Sighting<'a>) -> Source<'a> {
    let Sighting { moment, value, aspect } = sighting;
    let operand = |role| Source::checked(past.operand(moment, &role), value);
    let source = match (&past.site(sighting).kind, aspect) {
        (
            _,
            Aspect::Gathered
            | Aspect::Element
            | Aspect::Changed
            | Aspect::Touched
            | Aspect::Stored
            | Aspect::Wrote
            | Aspect::Running,
        ) => {
            return Source::Here;
        }
        (Kind::Read(variable), _) | (Kind::Write { variable, .. }, Aspect::Prior) => {
            variables::source(past, sighting, variable)
        }
        (Kind::Write { variable, operator }, _) => match operator.as_deref() {
            None => operand(Role::Assigned),
            Some("||" | "&&") => {
                operand(Role::Assigned).or_else(|| variables::source(past, sighting, variable))
            }
            Some("&" | "|") if value.is_boolean() => {
                verdicts::accumulated(past, sighting, variable).or(Some(Source::Here))
            }
            Some(_) => Some(Source::Here),
        },
        (Kind::Target { source, index, .. }, _) => {
            variables::target(past, sighting, *source, *index)
        }
        (Kind::Parameter { passing, .. }, _) => {
            jobs::source(past, sighting).or_else(|| arguments::source(past, sighting, *passing))
        }
        (Kind::ImplicitParameter(index), _) => {
            arguments::source(past, sighting, Passing::Positional(*index as i64))
        }
        (Kind::SelfValue, _) => Source::checked(
            Invocation::of_caller(past, moment.call).and_then(|it| it.receiver),
            value,
        ),
        (Kind::Branch, _) => operand(Role::Value).or(Some(Source::Here)),
        (Kind::Loop, _) => broken_with(past, sighting).or(Some(Source::Here)),
        (Kind::Call(_), _) => {
            Invocation::at(past, moment).and_then(|it| returned(past, sighting, &it))
        }
        _ => return Source::Here,
    };
    match source {
        Some(source) if source.sighting().is_some() => source,
        _ => seen_before(past, sighting).or(source).unwrap_or(Source::Unseen),
    }
}

/// An object keeps its identity through code that was not recorded.
fn seen_before<'a>(past: &Past<'a>, sighting: Sighting<'a>) -> Option<Source<'a>> {
    let value = sighting.value;
    // Equal frozen literals are one object, and a class is the same wherever it is named.
    let is_shared = value.shape() == Shape::Module
        || (value.shape() == Shape::String && value.guessed().is_frozen());
    past.first_sighting(value)
        .filter(|first| !is_shared && first.moment.at < sighting.moment.at)
        .map(Source::Earlier)
}

/// The value of the `break` that has just left a loop, or the message that its block was written on.
fn broken_with<'a>(past: &Past<'a>, result: Sighting<'a>) -> Option<Source<'a>> {
    const ENSURE_ALLOWANCE: u32 = 40;
    let (Moment { at, previous, site, call, .. }, program) = (result.moment, past.program);
    let is_loop = matches!(program[site].kind, Kind::Loop);
    let first = if is_loop { previous? } else { previous? + 1 };
    let mut steps = (first.max(at.saturating_sub(ENSURE_ALLOWANCE))..at).rev();
    let (id, (jump, kind)) =
        steps.find_map(|id| Some((id, program.jump_taking(past.trace.step(id).site)?)))?;
    let leaves_it = if is_loop {
        past.trace.step(id).call == call
    } else {
        program[program[jump].scope].parent == site
    };
    Source::checked((kind == Jump::Break && leaves_it).then(|| past.sighting(id)), result.value)
}

/// The value of the `throw` that has just ended a `catch`.
fn thrown_to<'a>(past: &Past<'a>, catch: &Invocation<'a>, value: Value<'a>) -> Option<Source<'a>> {
    let last = catch.moment.at.checked_sub(1).filter(|_| catch.does(Does::Catches))?;
    let throw = Invocation::at(past, past.under_way(last, catch.moment.at)?)
        .filter(|it| it.does(Does::Throws))?;
    Source::checked(throw.positional().get(1).copied(), value)
}

fn returned<'a>(
    past: &Past<'a>,
    result: Sighting<'a>,
    call: &Invocation<'a>,
) -> Option<Source<'a>> {
    let value = result.value;
    if call.message.safe_navigation && call.object.is_some_and(Value::is_nil) {
        return Source::checked(call.receiver, value);
    }
    if call.message.assigns {
        return Source::checked(call.arguments().next_back(), value);
    }
    if let (Some(operator), Aspect::Result) = (&call.message.operator, result.aspect) {
        let assigned = Source::checked(call.with_role(&Role::Assigned).next(), value);
        return match &**operator {
            "||" | "&&" => assigned.or_else(|| looked_up(past, result, call)),
            _ => Some(Source::Here),
        };
    }
    let direct = broken_with(past, result)
        .or_else(|| thrown_to(past, call, value))
        .or_else(|| Source::checked(past.result_of(call.method(past)?), value))
        .or_else(|| records::source(past, call, value));
    if direct.is_some() {
        return direct;
    }
    if let Some(decider) = verdicts::decider(past, call, value) {
        let is_same = decider.sighting().is_some_and(|it| it.value == value);
        return Some(if is_same { decider } else { Source::Here });
    }
    // An object proves for itself that it passed through; nil cannot.
    let passes_through = value.is_unique() || call.does(Does::PassesThrough);
    // Recorded code may have given the value, in steps that were dropped.
    let is_whole = past.trace.gaps_between(call.moment.previous, call.moment.at).is_empty()
        && call.moment.previous.is_some();
    Source::checked(call.receiver.filter(|_| passes_through), value)
        .or_else(|| relayed(past, call, value))
        .or_else(|| frameworks::template_local(past, call, value))
        .or_else(|| frameworks::remembered(past, call, value))
        .or_else(|| looked_up(past, result, call).filter(|it| !matches!(it, Source::Here)))
        .or_else(|| {
            Source::checked(call.arguments().find(|it| passes_through && it.value == value), value)
        })
        .or(Some(if is_whole || call.does(Does::Contained) {
            Source::Here
        } else {
            Source::Unseen
        }))
}

/// The result of a recorded call that unrecorded code ran, and gave back as its own.
fn relayed<'a>(past: &Past<'a>, call: &Invocation<'a>, value: Value<'a>) -> Option<Source<'a>> {
    let thread = call.object.filter(|_| call.does(Does::Joins));
    if let Some(result) =
        Source::checked(thread.and_then(|it| past.result_of(past.trace.root_of(it)?)), value)
    {
        return Some(result);
    }
    let callees = past.callees(call.moment);
    if value.is_unique() {
        let mut results =
            callees.iter().rev().take_while(|_| past.spend(1)).filter_map(|&it| past.result_of(it));
        return results.find(|result| result.value == value).map(Source::Earlier);
    }
    // An equal nil proves nothing, so the message must be of a kind that relays.
    let scope = past.scope(*callees.last()?)?;
    let relays = match scope.style {
        Style::Block => {
            !call.does(Does::IgnoresBlockResult) && (callees.len() == 1 || call.does(Does::Folds))
        }
        Style::Method => {
            call.does_any(&[Does::Inherits, Does::Invokes]) || *scope.name == *call.name
        }
        Style::Body => false,
    };
    Source::checked(call.last_result(past).filter(|_| relays), value)
}

#[cfg(test)]
mod tests {
    use girb_trace::sketch::{Fake::*, Sketch};

    use super::*;
    use crate::testing::{expressions, last, past};

    #[test]
    fn a_value_is_followed_through_a_call_and_not_through_its_equal() {
        let run = Sketch::of("def pick(a, b) = b\npick($decoy, nil)")
            .step("$decoy", Nil)
            .step("nil", Nil)
            .enter("def pick")
            .step("a", Nil)
            .step("b", Nil)
            .step("b#2", Nil)
            .leave()
            .step("pick($decoy, nil)", Nil)
            .finish();
        let past = past(&run);
        let chain = follow(&past, last(&past, "pick($decoy, nil)"));
        assert_eq!(expressions(&past, &chain.steps), ["pick($decoy, nil)", "b", "b", "nil"]);
        assert!(chain.is_proven());
    }

    #[test]
    fn a_write_that_left_no_step_ends_the_chain_unproven() {
        let run = Sketch::of("a = 1\na")
            .step("1", Integer(1))
            .step("a = 1", Integer(1))
            .step("2:a", Nil)
            .finish();
        let past = past(&run);
        let chain = follow(&past, last(&past, "a"));
        assert_eq!((chain.steps.len(), chain.is_proven()), (1, false));
    }
}
