//! Whether the birth of a nil is its origin, once the database and the framework are taken into account.

use girb_trace::Kind;
use girb_trace::sql::{Cell, Verb};

use super::evidence::{Evidence, Place, Remark, Ruling};
use super::scene::Scene;
use crate::edges::past::{Aspect, Sighting};
use crate::edges::records::{self, Attribute, Writer};

/// `is_row_known` says that a query passed by a row which it may have been meant to find.
pub fn ruling(scene: &Scene, evidence: &Evidence, is_refused: bool, is_row_known: bool) -> Ruling {
    let (past, trail) = (scene.past, scene.failing.trail);
    let Some(&end) = trail.last().filter(|_| !past.ledger().is_empty()) else {
        return Ruling::Stands;
    };
    let is_assertion = scene.failing.thrown.is_assertion();
    let is_queried = !past.ledger().after(end.moment.previous).is_empty();
    let is_stored = trail.iter().any(|it| Attribute::at(past, *it).is_some());
    let is_undone = is_refused || evidence.is_write_missing || scene.failing.beside.is_some();
    let is_in_test = past.site(end).is_test;
    // What a helper of the test handed over, such as a job's arguments, was made elsewhere.
    let is_handed_over = matches!(end.aspect, Aspect::Element | Aspect::Gathered | Aspect::Running);
    let is_unset = matches!(past.site(end).kind, Kind::Read(_)) && evidence.is_write_missing;
    if (is_in_test && is_handed_over) || is_unset {
        return Ruling::Withheld;
    }
    if !end.value.is_nil() {
        // A row or a request that a test made up is no worse for being refused, and any key may find no row.
        let is_made_up = is_in_test && (is_stored || scene.is_in_request());
        let is_doubtful =
            is_made_up || is_refused || scene.failing.thrown.is("ActiveRecord::ActiveRecordError");
        return if is_doubtful { Ruling::Withheld } else { Ruling::Stands };
    }
    // The test only looked at what the application left, or made a record for it to fill in.
    let is_looked_up = end.aspect == Aspect::Result && past.site(end).message().is_some();
    let is_tests_own = is_in_test && trail.iter().all(|it| past.site(*it).is_test);
    if (is_undone && (is_in_test || is_queried || is_stored && end.aspect == Aspect::Stored))
        || (is_refused && is_assertion)
        || (is_assertion && is_in_test && is_stored)
        || (is_tests_own && is_looked_up && !is_stored && scene.expressions().next().is_some())
    {
        return Ruling::Withheld;
    }
    match Attribute::at(past, end) {
        Some(_) if is_undone || is_assertion => Ruling::Withheld,
        Some(attribute) => beyond(scene, end, &attribute).unwrap_or(Ruling::Withheld),
        None if is_queried && end.aspect == Aspect::Result && is_row_known => Ruling::Withheld,
        None => Ruling::Stands,
    }
}

/// For a chain that ends at a read: the fixture behind it, or what left its association's key with no row.
fn beyond<'a>(
    scene: &Scene<'_, 'a>,
    read: Sighting<'a>,
    attribute: &Attribute<'_, 'a>,
) -> Option<Ruling> {
    let (past, ledger, column) = (scene.past, scene.past.ledger(), attribute.column);
    let writer = attribute.writer(past);
    let key = writer.cell(column);
    let moved = |place, reason| Some(Ruling::Moved(Remark { place, reason }, key.to_string()));
    let Some(association) =
        attribute.association.filter(|_| !matches!(key, Cell::Null | Cell::Unknown))
    else {
        let Writer::Fixture(fixture) = writer else { return None };
        let through = attribute
            .association
            .map(|it| format!(", so `{}` is nil", it.name))
            .unwrap_or_default();
        let reason = format!("the fixture `{}` gives `{column}` no value{through}", fixture.label);
        return Some(Ruling::Moved(
            Remark { place: Place::in_fixture(fixture, column)?, reason },
            "nil".to_owned(),
        ));
    };
    let query = ledger.after(read.moment.previous).iter().filter_map(|&it| ledger.statement(it));
    let query = query.map(|it| &it.sql).rfind(|it| it.verb == Verb::Select)?;
    // A default scope may have hidden the row.
    query.condition.as_ref().filter(|it| it.parts().len() == 1)?;
    let (table, name) = (query.table.as_deref()?, &association.name);
    if let Some(delete) = ledger.row(table, &key, ledger.time_of(read.moment.at)).deleted {
        let site = records::moment_of(past, &ledger.facts[delete])?.site;
        let expression = past.program.expression(site);
        return moved(
            Place::Site(site),
            format!("`{expression}` deleted the row that `{column}` points to, so `{name}` is nil"),
        );
    }
    let reason =
        format!("`{name}` is nil: its key `{column}` is {key}, and `{table}` has no such row");
    match &writer {
        Writer::Fixture(fixture) => moved(Place::in_fixture(fixture, column)?, reason),
        // The wrong key may have been computed anywhere.
        _ => moved(
            Place::Site(writer.given(past, column).filter(|it| past.is_constant(*it))?.moment.site),
            reason,
        ),
    }
}
