//! The query that a failure depends on most, with the line behind each condition and what it did to a row.

use girb_trace::sql::{Condition, Form, Verb};

use super::clauses::{Builders, scope_around};
use super::evidence::{Clause, Evidence, Place, Query, Remark, declaration};
use super::rows::{Strength, Table, Verdict};
use super::scene::Scene;
use super::wanted::Wanted;
use crate::edges::invocation::Invocation;
use crate::edges::past::{Moment, Past, Sighting};
use crate::edges::records::{self, Writer};
use crate::rules::expectations::Clue;

const QUERIES: usize = 12;
const CLAUSES: usize = 16;
/// A query with nothing against it is shown only if the failure depends on it this much.
const DIRECT: f32 = 0.85;

/// Says whether it passed by a row that it may have been meant to find.
pub fn add<'a>(scene: &Scene<'_, 'a>, evidence: &mut Evidence<'a>) -> bool {
    let (past, ledger, wanted) = (scene.past, scene.past.ledger(), Wanted::of(scene));
    let sent = scene.slice.iter().flat_map(|(weight, it)| {
        ledger.after(it.moment.previous).iter().map(move |&time| (*weight, it.moment, time))
    });
    let mut seen = rustc_hash::FxHashSet::default();
    let sent = sent.filter(|(_, moment, time)| {
        is_chosen(past, *time)
            && !is_passed_validation(past, *moment, *time)
            && past.trace.under_way(past.program, moment.time.min(moment.previous.unwrap_or(0)))
                == Some(moment.site)
            && seen.insert(*time)
    });
    let tables: Vec<_> = sent
        .take(QUERIES)
        .filter_map(|(weight, moment, time)| Some((weight, moment, Table::of(ledger, time)?)))
        .collect();
    let judged = tables
        .iter()
        .map(|(weight, moment, table)| (*weight, *moment, table, table.verdicts(scene, &wanted)));
    let strength = |verdicts: &[Verdict]| {
        verdicts.first().map(|it| it.strength).filter(|it| *it > Strength::Passing)
    };
    let judged = judged.filter(|it| it.0 > DIRECT || strength(&it.3).is_some());
    let Some((weight, sender, table, verdicts)) = judged.rev().max_by_key(|it| strength(&it.3))
    else {
        return false;
    };

    let (builders, sql) = (Builders::of(past, sender), &table.statement.sql);
    let mut clauses = Vec::new();
    for condition in sql.condition.iter().flat_map(listed).take(CLAUSES) {
        let text = &sql.text[condition.span.clone()];
        let line = builders.behind(past, condition, text);
        let verdict = verdicts.iter().find(|it| it.condition.span == condition.span);
        let verdict =
            verdict.filter(|it| it.is_excluded || !matches!(it.condition.form, Form::All(_)));
        let words = verdict.map(|it| {
            format!("{} {}", if it.is_excluded { "excluded" } else { "let in" }, table.describe(it))
        });
        evidence.hint(weight * 0.95, line);
        if let Some((verdict, words)) = verdict.zip(words.as_ref()) {
            let is_first = verdicts.first().is_some_and(|it| it.condition.span == condition.span);
            let subject = if matches!(condition.form, Form::Any(_)) { "the OR in " } else { "" };
            blame(
                scene,
                table,
                verdict,
                (line, is_first),
                format!("{subject}`{}` {words}", plain(text, table.name)),
                evidence,
            );
        }
        let site = line.map(|it| it.moment.site);
        clauses.push(Clause {
            sql: text.to_owned(),
            site,
            scope: site.and_then(|it| scope_around(past.program, it)),
            verdict: words,
        });
    }
    if clauses.iter().any(|it| it.site.is_none()) {
        evidence.trailing.extend(association(scene, table.name));
    }
    evidence.query = Some(Query { sql: sql.text.clone(), site: sender.site, clauses });
    verdicts.iter().any(|it| it.is_excluded && it.strength > Strength::Passing)
}

/// A query for one id that found its row explains nothing.
fn is_chosen(past: &Past, time: usize) -> bool {
    let Some(statement) = past.ledger().statement(time).filter(|it| it.sql.verb == Verb::Select)
    else {
        return false;
    };
    let (Some(table), Some(condition)) = (&statement.sql.table, &statement.sql.condition) else {
        return false;
    };
    condition.names != [past.ledger().key_of(table)] || statement.row_count == Some(0)
}

/// A uniqueness check before a write that went ahead explains nothing either.
fn is_passed_validation(past: &Past, sender: Moment, time: usize) -> bool {
    let ledger = past.ledger();
    let mut sent = ledger.after(sender.previous).iter().filter_map(|&it| ledger.statement(it));
    ledger.statement(time).is_some_and(|it| it.sql.text.starts_with("SELECT 1 AS one"))
        && sent.any(|it| it.sql.verb.writes())
}

/// Each that must hold, and after one with alternatives, theirs.
fn listed(whole: &Condition) -> Vec<&Condition> {
    let mut all = Vec::new();
    for part in whole.parts() {
        all.push(part);
        if let Form::Any(alternatives) = &part.form {
            all.extend(alternatives.iter().flat_map(listed));
        }
    }
    all
}

fn plain(condition: &str, table: &str) -> String {
    condition
        .replace(&format!("\"{table}\"."), "")
        .replace(&format!("`{table}`."), "")
        .replace(['"', '`'], "")
}

/// Either the condition is wrong or the row is, so both the line behind it and the row's writer are suspects.
fn blame<'a>(
    scene: &Scene<'_, 'a>,
    table: &Table<'_, 'a>,
    verdict: &Verdict,
    (line, is_first): (Option<Sighting<'a>>, bool),
    reason: String,
    evidence: &mut Evidence<'a>,
) {
    let (past, row) = (scene.past, &table.rows[verdict.row]);
    let (line, is_strong) =
        (line.filter(|it| !past.site(*it).is_test), verdict.strength > Strength::Passing);
    match line {
        Some(line) if is_first && is_strong => evidence.lead(line, reason.clone()),
        Some(sighting) if is_strong => {
            evidence.clues.push(Clue { sighting, reason: reason.clone() })
        }
        _ => {}
    }
    let own = verdict
        .condition
        .columns()
        .into_iter()
        .find(|it| it.table.as_deref().is_none_or(|it| it == table.name));
    let Some(column) = own
        .map(|it| &it.name)
        .filter(|it| is_first && is_strong && **it != past.ledger().key_of(table.name))
    else {
        return;
    };
    let (writer, reason) = (
        records::writer_of(past, table.name, row, column),
        format!("this gave `{column}` its value, and {reason}"),
    );
    if let Writer::Fixture(fixture) = writer {
        evidence
            .trailing
            .extend(Place::in_fixture(fixture, column).map(|place| Remark { place, reason }));
    } else if let Some(sighting) =
        writer.moment().and_then(|it| writer.step(past, column, past.trace.value(it.time)))
    {
        evidence.clues.push(Clue { sighting, reason });
    }
}

/// The declaration of the association that the failure read a table through.
fn association(scene: &Scene, table: &str) -> Option<Remark> {
    let past = scene.past;
    scene.slice.iter().find_map(|(_, read)| {
        let call = Invocation::at(past, read.moment)?;
        let (model, _) = past.ledger().record(call.object?)?;
        let used = model
            .associations
            .iter()
            .find(|it| it.name == call.name && it.table.as_deref() == Some(table))?;
        let place = Place::Site(declaration(past.program, used.declared.as_ref()?)?);
        Some(Remark {
            place,
            reason: format!("`{}` is declared here, and made the query", used.name),
        })
    })
}
