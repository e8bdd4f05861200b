//! The expression that gave one field of a JSON or XML document.

use girb_trace::{Kind, Role, Shape, Style, bare};

use super::evidence::Evidence;
use super::scene::{Scene, source};
use super::wanted::Wanted;
use crate::edges::past::{Past, Sighting};

/// Says whether it found one.
pub fn add<'a>(scene: &Scene<'_, 'a>, wanted: &Wanted<'a>, evidence: &mut Evidence<'a>) -> bool {
    let past = scene.past;
    let Some(key) = wanted.keys.first() else { return false };
    let actual = scene.failing.trail.first().map(|it| it.value.guessed());
    let actual = wanted.keys.iter().rev().fold(actual, |value, key| {
        let member = value?.members().find(|(own, _)| own.text() == *key);
        member.map(|(_, it)| it).or(value)
    });
    let steps = scene.request().filter(|&id| {
        !past.trace.step(id).is_start && !past.program[past.trace.step(id).site].is_test
    });
    let fields: Vec<Sighting> =
        steps.map(|id| past.sighting(id)).filter(|it| gives(past, *it, key)).collect();
    let is_shown =
        |it: &&Sighting| actual.is_some_and(|actual| it.value.guessed().text() == actual.text());
    let Some(&field) = fields.iter().rfind(is_shown).or(fields.last()) else { return false };
    let reason = match past.site(field).kind {
        Kind::Literal if field.value.shape() == Shape::Symbol => {
            format!("this wrote the field `{key}`")
        }
        _ => format!(
            "`{}` wrote {} as the field `{key}`",
            past.expression(field),
            field.value.show()
        ),
    };
    evidence.lead(field, reason);
    true
}

/// As in `{ key: value }`, `json.key value`, `data[:key] = value`, or a serializer's method of that name.
fn gives<'a>(past: &Past<'a>, step: Sighting<'a>, key: &str) -> bool {
    let (program, site) = (past.program, step.moment.site);
    let is_key = |name: &str| {
        bare(name).trim_matches('\'').replace('_', "").eq_ignore_ascii_case(&key.replace('_', ""))
    };
    let passing =
        program.lineage(site).find(|&it| !matches!(program[it].role, Role::Value | Role::Left));
    let Some(whole) = passing else {
        let scope = program.scope_of(site);
        let is_result = past.trace.call(step.moment.call).last == Some(step.moment.at);
        return is_result
            && scope.style == Style::Method
            && is_key(&scope.name)
            && scope.title.contains("Serializer");
    };
    let parent = program[whole].parent;
    let before = || program.children(parent).take_while(|&it| it < whole).last();
    let is_in_template = program.file_of(site).source.template.is_some();
    match (&program[whole].role, program[parent].message()) {
        (Role::Keyed(name), message) => {
            is_key(name)
                && message.is_none_or(|it| matches!(&*it.name, "render" | "merge" | "merge!"))
        }
        (Role::Positional, Some(message)) if is_in_template && is_key(&message.name) => true,
        (Role::Entry, _) => before().is_some_and(|it| is_key(&source(program, it))),
        (Role::Positional | Role::Assigned, Some(message)) if message.assigns || is_in_template => {
            before().is_some_and(|it| {
                program[it].role == Role::Positional && is_key(&source(program, it))
            }) && (message.assigns || &*message.name == "set!")
                || (is_in_template
                    && matches!(program[site].kind, Kind::Literal)
                    && is_key(&source(program, site)))
        }
        _ => false,
    }
}
