//! What a request or a job did and left undone, where a test looks at its outcome and at no value that it made.

use girb_trace::facts::What;
use girb_trace::{Convention, Role, SiteId};

use super::evidence::Evidence;
use super::scene::{Scene, follows};
use crate::edges::conditions;
use crate::edges::past::Sighting;
use crate::rules::expectations::Clue;
use crate::wording::statement;

/// A slice with a step of the application that weighs more has a trail of its own.
const OWN_TRAIL: f32 = 0.8;
const EFFECT: f32 = 0.8;
const CONDITION: f32 = 0.55;
const HELPERS: usize = 8;
const CONDITIONS: usize = 60;

pub fn add<'a>(scene: &Scene<'_, 'a>, evidence: &mut Evidence<'a>) {
    let (past, program) = (scene.past, scene.past.program);
    if scene.assertion.is_none() || past.ledger().is_empty() {
        return;
    }
    let ran = || scene.expressions();
    let is_answered = scene.asks(Convention::ReadsResponse) && answer(scene, evidence).is_some();
    let has_trail =
        scene.slice.iter().any(|(weight, it)| *weight > OWN_TRAIL && !past.site(*it).is_test);
    let is_watched = scene.asks(Convention::WatchesEffects);
    if has_trail && !is_watched {
        return;
    }
    let is_effect = |site: SiteId| {
        [Convention::Persists, Convention::Enqueues].iter().any(|it| follows(program, site, *it))
    };
    if is_watched
        || evidence.leading.is_empty()
            && !scene.asks(Convention::ReadsPage)
            && !scene.asks(Convention::Selects)
    {
        let missed =
            Clue::why_not(past, &scene.act, scene.nearby().into_iter().filter(|&it| is_effect(it)));
        if evidence.leading.is_empty() && is_watched && !scene.denies() {
            evidence.take(missed);
        } else {
            evidence.hint(EFFECT, missed.into_iter().map(|it| it.sighting));
        }
    }
    evidence.hint(EFFECT, ran().filter(|it| !is_answered && is_effect(it.moment.site)));
    // What Rails called, such as an action, a job or the condition of a callback.
    let is_outermost = |it: &Sighting<'a>| {
        past.trace.call(it.moment.call).last == Some(it.moment.at)
            && past
                .caller(it.moment.call)
                .is_none_or(|caller| program[caller.site].is_test || is_effect(caller.site))
    };
    let decides = |it: &Sighting<'a>| {
        matches!(past.site(*it).role, Role::Condition | Role::Subject) || is_outermost(it)
    };
    evidence.hint(CONDITION, ran().filter(decides).take(CONDITIONS));
}

/// The message that answered the last request.
fn answer<'a>(scene: &Scene<'_, 'a>, evidence: &mut Evidence<'a>) -> Option<()> {
    let (past, request) = (scene.past, scene.request());
    let response = past.ledger().during(&request).iter().find_map(|fact| match &fact.what {
        What::Response(response) => Some(response),
        _ => None,
    })?;
    let responds = |it: &Sighting| {
        follows(past.program, it.moment.site, Convention::Responds)
            && past.program.file_of(it.moment.site).source.template.is_none()
            && past.self_at(it.moment).is_some_and(|it| it.class().ends_with("Controller"))
    };
    let steps = scene.expressions().take_while(|it| request.contains(&it.moment.at));
    let Some(answer) = steps.into_iter().find(responds) else {
        let unsent = scene
            .nearby()
            .into_iter()
            .filter(|&it| follows(past.program, it, Convention::Responds));
        evidence.take(Clue::why_not(past, &request, unsent));
        return None;
    };
    let (expression, status) = (past.expression(answer), response.status);
    // An application often answers through helpers of its own.
    let mut callers = past.with_callers(answer.moment).take(HELPERS);
    let guard = callers.find_map(|it| conditions::enclosing(past, it).into_iter().next());
    match conditions::guard_of(past, answer.moment).or(guard).filter(|it| !past.site(*it).is_test) {
        Some(guard) => {
            let place = past.program.place(answer.moment.site);
            evidence.lead(
                guard,
                format!(
                    "{}, so `{expression}` at {place} answered {status}",
                    statement(past, guard)
                ),
            );
            evidence.hint(0.95, [answer]);
        }
        None => evidence.lead(answer, format!("`{expression}` answered {status}")),
    }
    Some(())
}
