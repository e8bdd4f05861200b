//! A message that a mock expected, and that did not come, came too often, or came with other arguments.

use girb_trace::{Does, Shape, StepId, Summary, Value};

use super::clue::{Clue, Unmet};
use crate::edges::flow::follow;
use crate::edges::invocation::{Invocation, pairs};
use crate::edges::past::{Aspect, Past, Sighting};
use crate::edges::{conditions, withheld};
use crate::rules::difference::Difference;
use crate::rules::fault::{Blame, Fault};
use crate::rules::raise_site::{RaiseSite, Thrown};
use crate::wording::{because, statement};

/// What a test told a mock to expect.
struct Expectation<'a> {
    name: String,
    positional: Vec<Value<'a>>,
    keywords: Vec<(String, Sighting<'a>)>,
}

pub fn unmet<'a>(past: &Past<'a>, thrown: &Thrown, site: RaiseSite) -> Unmet<'a> {
    let refused = site.operation.and_then(|it| Invocation::at(past, it));
    let refused = refused.filter(|it| !past.program[it.moment.site].is_test);
    let wanted = expectation(past, site.at, |name| match &refused {
        Some(call) => call.name == name,
        None => is_named(thrown.message(), name),
    });
    let steps = past.start..site.at;
    let senders = wanted.as_ref().map(|it| withheld::senders(past, &it.name)).unwrap_or_default();
    let sent = senders.iter().filter_map(|&it| withheld::last_step_in(past, &steps, it));
    let sent = sent.filter_map(|step| Invocation::of_step(past, step));
    let sent = sent.filter(|it| senders.contains(&it.moment.site)).max_by_key(|it| it.moment.at);
    let is_refused = refused.is_some();
    let Some(call) = refused.or(sent) else {
        let clues = Clue::why_not(past, &steps, senders);
        return Unmet { blame: wanted.map(|_| Blame::Unclear), clues, ..Unmet::default() };
    };
    if let Some((expected, actual)) = wanted.and_then(|it| it.first_difference(&call)) {
        let birth = Some(follow(past, actual).end()).filter(|it| !past.site(*it).is_test);
        let sighting = birth.unwrap_or(actual);
        let reason =
            format!("{}, where the mock expected {}", statement(past, sighting), expected.show());
        return Unmet {
            blame: Some(Blame::on(actual, Fault::Unexpected)),
            expected: Some(expected),
            clues: vec![Clue { sighting, reason }],
        };
    }
    // The arguments are not known to be wrong, so what counts is that it was sent at all.
    let Some(mock) = call.object else { return Unmet::default() };
    let sighting = call.moment.seeing(mock, Aspect::Running);
    let verb = if is_refused { "the mock refused" } else { "the last message to the mock was" };
    let reason = format!("{verb} `{}`{}", past.expression(sighting), because(past, sighting));
    let guard = conditions::guard_of(past, call.moment).filter(|it| !past.site(*it).is_test);
    let guard = guard.map(|it| Clue {
        sighting: it,
        reason: format!("{}, so `{}` was sent", statement(past, it), call.name),
    });
    let mut clues: Vec<_> = guard.into_iter().chain([Clue { sighting, reason }]).collect();
    if !is_refused {
        clues.extend(Clue::why_not(past, &steps, senders));
    }
    Unmet { blame: Some(Blame::Unclear), clues, ..Unmet::default() }
}

/// Frameworks write the name after a dot or a colon, or before a parenthesis.
fn is_named(message: &str, name: &str) -> bool {
    // Mocha goes on to list the expectations that were met.
    let message = message.split("\nsatisfied").next().unwrap_or(message);
    message.match_indices(name).any(|(at, _)| {
        let (before, after) = (&message[..at], &message[at + name.len()..]);
        let is_word = |it: char| it.is_alphanumeric() || "_?!".contains(it);
        !before.ends_with(is_word)
            && !after.starts_with(is_word)
            && (before.ends_with(['.', ':']) || after.starts_with('('))
    })
}

/// The test's latest expectation of a message whose name `fits`.
fn expectation<'a>(
    past: &Past<'a>,
    before: StepId,
    fits: impl Fn(&str) -> bool,
) -> Option<Expectation<'a>> {
    let declares = |&id: &StepId| {
        let (step, site) = (past.trace.step(id), &past.program[past.trace.step(id).site]);
        site.is_test
            && !step.is_start
            && site.message().is_some_and(|it| Summary::by_name(&it.name).has(Does::ExpectsMessage))
    };
    let steps = (past.start..before).rev().take_while(|_| past.spend(1)).filter(declares);
    steps.filter_map(|id| Invocation::of_step(past, id)).find_map(|declared| {
        let given = declared.positional();
        let name = given.first().filter(|it| it.value.shape() == Shape::Symbol)?.value.text();
        fits(&name).then_some(())?;
        // Minitest takes the arguments as a list after the result, and the others in a `with`.
        let listed = given.get(2).filter(|it| it.value.shape() == Shape::Array);
        let (positional, keywords) = match with_of(past, &declared) {
            Some(with) => {
                (with.positional().iter().map(|it| it.value).collect(), pairs(&with.operands))
            }
            None => (
                listed.iter().flat_map(|it| it.value.members()).map(|(_, it)| it).collect(),
                pairs(&declared.operands),
            ),
        };
        Some(Expectation { name: name.into_owned(), positional, keywords })
    })
}

/// The `with` further along the chain that a declaration begins.
fn with_of<'a>(past: &Past<'a>, declared: &Invocation<'a>) -> Option<Invocation<'a>> {
    let program = past.program;
    let gives = |&id: &u32| {
        program[id]
            .message()
            .is_some_and(|it| Summary::by_name(&it.name).has(Does::ExpectsArguments))
    };
    let steps = past.trace.steps_of(program.lineage(declared.moment.site).find(gives)?);
    Invocation::of_step(past, *steps.iter().find(|&&step| step > declared.moment.at)?)
}

impl<'a> Expectation<'a> {
    /// The first argument that is known not to be the one expected. A matcher or a pattern may fit anything.
    fn first_difference(&self, call: &Invocation<'a>) -> Option<(Value<'a>, Sighting<'a>)> {
        let by_place =
            self.positional.iter().copied().zip(call.positional()).filter(|_| !call.has_splat());
        let by_name = pairs(&call.operands).into_iter().filter_map(|(key, actual)| {
            Some((self.keywords.iter().find(|(own, _)| *own == key)?.1.value, actual))
        });
        by_place.chain(by_name).find(|(expected, actual)| {
            let is_plain = expected.is_collection()
                || matches!(expected.shape(), Shape::String | Shape::Symbol | Shape::Scalar);
            is_plain && Difference::between(*expected, actual.value).is_some()
        })
    }
}
