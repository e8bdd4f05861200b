//! Why something was not saved: a validation, `throw :abort`, a rollback, or a parameter that was not permitted.

use girb_trace::facts::{Fact, Invalid, What};
use girb_trace::{Does, Shape, Summary};

use super::evidence::{Evidence, Place, declaration};
use super::scene::{Scene, mentions};
use crate::edges::invocation::Invocation;
use crate::edges::past::{Aspect, Moment, Past, Sighting};
use crate::edges::records::{Attribute, moment_of};
use crate::edges::{conditions, withheld};
use crate::wording::{is_near, statement};

/// Rails and its forms send these with any request.
const PLUMBING: &[&str] =
    &["_method", "action", "authenticity_token", "commit", "controller", "format", "id", "utf8"];
const VALIDATIONS: usize = 2;

/// Says whether there was any.
pub fn add<'a>(scene: &Scene<'_, 'a>, evidence: &mut Evidence<'a>) -> bool {
    let before = (evidence.leading.len(), evidence.clues.len());
    let latest = || scene.facts().iter().rev();
    latest().find(|fact| unpermitted(scene, fact, evidence));
    let invalid = latest().filter_map(|fact| match &fact.what {
        What::Invalid(invalid) => Some((fact, invalid)),
        _ => None,
    });
    let mut invalid: Vec<_> = invalid.take(VALIDATIONS).collect();
    invalid.dedup_by(|left, right| left.1.attribute == right.1.attribute);
    invalid
        .into_iter()
        .rev()
        .for_each(|(fact, invalid)| _ = refused(scene.past, fact, invalid, evidence));
    for (moment, outcome) in
        [(abort(scene), "halted the callbacks"), (rollback(scene), "rolled the transaction back")]
    {
        moment.into_iter().for_each(|moment| guarded(scene.past, moment, outcome, evidence));
    }
    before != (evidence.leading.len(), evidence.clues.len())
}

fn running<'a>(past: &Past<'a>, moment: Moment) -> Sighting<'a> {
    moment.seeing(past.trace.value(moment.time), Aspect::Running)
}

/// Leads with the condition that let an operation run.
fn guarded<'a>(past: &Past<'a>, moment: Moment, outcome: &str, evidence: &mut Evidence<'a>) {
    let (operation, place) =
        (past.program.expression(moment.site), past.program.place(moment.site));
    let is_own = |it: &Sighting| !past.site(*it).is_test;
    match conditions::guard_of(past, moment).filter(is_own) {
        Some(guard) => evidence.lead(
            guard,
            format!("{}, so `{operation}` at {place} {outcome}", statement(past, guard)),
        ),
        None => evidence.lead(running(past, moment), format!("`{operation}` {outcome}")),
    }
}

fn refused<'a>(
    past: &Past<'a>,
    fact: &Fact,
    invalid: &Invalid<'a>,
    evidence: &mut Evidence<'a>,
) -> Option<()> {
    let Invalid { record, attribute, value, kind, limit, declared } = invalid;
    let limit = limit.map(|it| format!(" {}", it.show())).unwrap_or_default();
    let complaint = format!("{}{limit}", kind.show());
    let own = moment_of(past, fact)
        .filter(|it| past.program[it.site].message().is_some_and(|it| &*it.name == "add"));
    match (own, declared.as_ref().and_then(|it| declaration(past.program, it))) {
        (Some(moment), _) => {
            guarded(past, moment, &format!("made this {} invalid", record.class()), evidence);
        }
        (_, Some(site)) => {
            let reason =
                format!("this validation refused {} for `{attribute}`: {complaint}", value.show());
            evidence.remark(Place::Site(site), reason);
        }
        _ => {
            let saving = running(past, moment_of(past, fact)?);
            let reason =
                format!("a validation refused {} for `{attribute}`: {complaint}", value.show());
            evidence.lead(saving, reason);
        }
    }
    let (model, id) = past.ledger().record(*record)?;
    let column = model
        .columns
        .iter()
        .find(|it| *it == attribute || it.strip_suffix("_id") == Some(attribute))?;
    let read = Attribute { record: *record, model, id, column, association: None, at: fact.at };
    evidence.hint(1.0, read.writer(past).step(past, column, *value));
    Some(())
}

fn abort(scene: &Scene) -> Option<Moment> {
    let past = scene.past;
    let throws = scene.nearby().into_iter().filter(|&site| {
        past.program[site].message().is_some_and(|it| Summary::by_name(&it.name).has(Does::Throws))
    });
    let steps = throws.filter_map(|site| withheld::last_step_in(past, &scene.act, site));
    let aborts = steps.filter(|&id| {
        past.trace.value(id).shape() == Shape::Symbol && past.trace.value(id).text() == "abort"
    });
    aborts.max().and_then(|step| past.under_way(step, step + 1))
}

fn rollback(scene: &Scene) -> Option<Moment> {
    let past = scene.past;
    let raises = past.trace.raises().iter().rev().take_while(|it| it.at > scene.act.start);
    raises.filter(|it| it.at <= scene.act.end).find_map(|raise| {
        past.trace
            .find(raise.error, raise.at)
            .filter(|it| it.class() == "ActiveRecord::Rollback")?;
        let call = Invocation::at(past, past.under_way(raise.after?, raise.at)?)?;
        call.does(Does::Raises).then_some(call.moment)
    })
}

/// A parameter counts if the test speaks of it, or if one like it is permitted or a column has its name.
fn unpermitted<'a>(scene: &Scene<'_, 'a>, fact: &Fact, evidence: &mut Evidence<'a>) -> bool {
    let past = scene.past;
    let call = moment_of(past, fact).and_then(|it| Invocation::at(past, it));
    let (What::Unpermitted(dropped), Some(call)) = (&fact.what, call) else { return false };
    let names: Vec<&str> = dropped.iter().map(|it| &*it.0).collect();
    // A controller picks from all of its parameters on purpose.
    let is_whole = names.contains(&"controller");
    let asked: Vec<String> = scene.questions().map(|it| it.name.into_owned()).collect();
    let is_asked =
        |name: &&str| asked.iter().any(|it| mentions(name, it)) || mentions(&scene.code(), name);
    let has_twin = |name: &&str| call.arguments().any(|it| is_near(&it.value.key(), name));
    let lost: Vec<&str> = names.into_iter().filter(|it| !PLUMBING.contains(it)).collect();
    let telling: Vec<&str> =
        lost.iter().copied().filter(|it| is_asked(it) || has_twin(it)).collect();
    let shown = if telling.is_empty() && !is_whole { lost } else { telling };
    if !shown.is_empty() {
        let reason =
            format!("this does not permit `{}`, which the request sent", shown.join("`, `"));
        evidence.lead(running(past, call.moment), reason);
    }
    !shown.is_empty()
}
