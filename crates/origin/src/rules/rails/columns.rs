//! The columns that a failure is about: what wrote them, or why nothing did.

use girb_trace::facts::What;
use girb_trace::{Convention, Role, SiteId};

use super::callbacks;
use super::evidence::{Evidence, Place, Remark};
use super::scene::{Scene, follows, mentions, source};
use crate::edges::past::{Aspect, Sighting};
use crate::edges::records::{self, Attribute, Writer};
use crate::rules::expectations::Clue;

const FIXTURES: usize = 2;

pub fn add<'a>(scene: &Scene<'_, 'a>, evidence: &mut Evidence<'a>) -> Option<()> {
    let past = scene.past;
    let asked = scene.questions().filter(|_| scene.failing.thrown.is_assertion());
    let asked =
        asked.filter(|it| it.moment.time == it.moment.at).map(|it| past.sighting(it.moment.at));
    let mut reads = scene.failing.trail.iter().copied().chain(asked);
    let (read, attribute) = reads.find_map(|read| {
        let attribute = Attribute::at(past, read)?;
        (attribute.column != attribute.model.key).then_some((read, attribute))
    })?;
    let (writer, column, table) =
        (attribute.writer(past), attribute.column, &attribute.model.table);
    if stale(scene, read, &attribute, evidence)
        .or_else(|| unsaved(scene, &attribute, evidence))
        .is_some()
    {
        return None;
    }
    let own = writer.moment().filter(|it| !past.program[it.site].is_test);
    match (&writer, own) {
        (Writer::Assignment(..) | Writer::Statement(..), Some(moment))
            if writer.given(past, column).is_some() =>
        {
            let reason = format!(
                "`{}` wrote {} to `{table}.{column}`",
                past.program.expression(moment.site),
                writer.cell(column)
            );
            let step = writer.step(past, column, read.value)?;
            if scene.failing.thrown.is_assertion() && !read.value.is_nil() {
                evidence.hint(1.0, [step]);
                evidence.remark(Place::Site(moment.site), reason);
            }
            unwritten(scene, column, Some(moment.at), evidence)
        }
        _ => unwritten(scene, column, None, evidence),
    }
    Some(())
}

/// The row changed after the object that was read had been loaded.
fn stale<'a>(
    scene: &Scene<'_, 'a>,
    read: Sighting<'a>,
    attribute: &Attribute<'_, 'a>,
    evidence: &mut Evidence<'a>,
) -> Option<()> {
    let (past, ledger, column) = (scene.past, scene.past.ledger(), attribute.column);
    let row = ledger.row(&attribute.model.table, attribute.id, ledger.time_of(attribute.at));
    let write = row.entry(column)?.write.filter(|&it| it >= attribute.loaded(past))?;
    let held = attribute.writer(past);
    let cell = Some(row.cell(column)).filter(|it| it.is_same(&held.cell(column)) == Some(false))?;
    let moment = records::moment_of(past, &ledger.facts[write])
        .filter(|it| Some(it.at) > held.moment().map(|it| it.at))?;
    let reason = format!(
        "this {} is stale: {} set `{column}` to {cell} in its row after it was loaded",
        attribute.record.class(),
        past.program.place(moment.site)
    );
    evidence.lead(read, reason);
    evidence.hint(1.0, [moment.seeing(read.value, Aspect::Wrote)]);
    evidence.is_write_missing = true;
    Some(())
}

/// Another object of the same row was given a value that never reached the database.
fn unsaved<'a>(
    scene: &Scene<'_, 'a>,
    attribute: &Attribute<'_, 'a>,
    evidence: &mut Evidence<'a>,
) -> Option<()> {
    let (past, ledger, column) = (scene.past, scene.past.ledger(), attribute.column);
    let now = ledger.time_of(attribute.at);
    let (time, value) = ledger.assignments(column, now).iter().rev().find_map(|&time| {
        let What::Assigned { record, value, .. } = ledger.facts[time].what else { return None };
        let (model, id) = ledger.record(record)?;
        (model.table == attribute.model.table && id.is_same(attribute.id)?).then_some((time, value))
    })?;
    let row = ledger.row(&attribute.model.table, attribute.id, now);
    let moment = records::moment_of(past, &ledger.facts[time])
        .filter(|it| !past.program[it.site].is_test)?;
    let is_lost = row.entry(column).and_then(|it| it.write).or(row.inserted) < Some(time)
        && attribute.writer(past).moment().is_none_or(|it| it.at < moment.at);
    let expression = past.program.expression(moment.site);
    let reason =
        format!("`{expression}` set `{column}` to {}, but no such change was saved", value.show());
    evidence.is_write_missing |= is_lost;
    is_lost.then(|| evidence.lead(moment.seeing(value, Aspect::Stored), reason))
}

/// The application's writes of a column that did not run.
fn unwritten<'a>(
    scene: &Scene<'_, 'a>,
    column: &str,
    since: Option<u32>,
    evidence: &mut Evidence<'a>,
) {
    let (past, program) = (scene.past, scene.past.program);
    let is_name = |name: &str| name == column || column.strip_suffix("_id") == Some(name);
    let wanted = scene.failing.expected.map(|it| format!("{}!", it.guessed().text()));
    let writes = |id: SiteId| match (&program[id].role, program[id].message()) {
        (Role::Keyed(key), _)
            if is_name(&key[1..]) && follows(program, program[id].parent, Convention::Persists) =>
        {
            Some(program[id].parent)
        }
        (_, Some(message)) => {
            let is_setter = (message.assigns || message.operator.is_some())
                && is_name(message.name.trim_end_matches('='));
            let names_it = || {
                Convention::Persists.covers(&message.name)
                    && mentions(&source(program, id), &format!(":{column}"))
            };
            (is_setter || wanted.as_deref() == Some(&message.name) || names_it()).then_some(id)
        }
        _ => None,
    };
    let sites: Vec<SiteId> =
        program.ids().filter(|&id| !program[id].is_test).filter_map(writes).take(40).collect();
    let steps = since.unwrap_or(past.start).min(scene.act.end)..scene.act.end;
    let clues = Clue::why_not(past, &steps, sites.iter().copied());
    if since.is_some() {
        return evidence.clues.extend(clues);
    }
    evidence.is_write_missing |= evidence.take(clues);
    callbacks::add_idle(scene, &sites, &steps, column, evidence);
}

/// The fixtures that gave the values which the failure depends on.
pub fn add_fixtures<'a>(scene: &Scene<'_, 'a>, evidence: &mut Evidence<'a>) {
    let past = scene.past;
    let given = scene.slice.iter().filter_map(|(_, read)| {
        let attribute = Attribute::at(past, *read).filter(|it| it.column != it.model.key)?;
        let Writer::Fixture(fixture) = attribute.writer(past) else { return None };
        let reason = format!(
            "`{}` is {} in the fixture `{}`",
            past.expression(*read),
            read.value.show(),
            fixture.label
        );
        Some(Remark { place: Place::in_fixture(fixture, attribute.column)?, reason })
    });
    evidence.trailing.extend(given.take(FIXTURES));
}
