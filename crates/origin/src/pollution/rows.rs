//! A row that an earlier test wrote and nothing took back.

use std::ops::Range;

use girb_trace::facts::{Statement, What};
use girb_trace::sql::{Cell, Column, Form, Row, Test, Verb};
use girb_trace::{StepId, Trace};
use rustc_hash::FxHashSet;

use super::history::{State, Write};
use super::intent::{is_clean_up, is_deliberate};
use super::victim::Victim;
use crate::edges::past::Aspect;

/// A statement, and the step after which it ran.
type Sent = (StepId, Box<Statement>);

fn statements(trace: &Trace, steps: Range<StepId>) -> impl DoubleEndedIterator<Item = Sent> {
    trace.facts(steps).filter_map(|fact| match fact.what {
        // A framework begins and ends a test's transaction outside recorded code.
        What::Statement(statement) => {
            Some((fact.after.unwrap_or(fact.at.saturating_sub(1)), statement))
        }
        _ => None,
    })
}

/// `operations` are the steps after which the messages began that the failure depends on. Returns the statement too.
pub fn left_behind<'a>(
    victim: &Victim<'_, 'a>,
    operations: &FxHashSet<StepId>,
) -> Option<(Write<'a>, String)> {
    let past = victim.past;
    let own: Vec<Sent> = statements(past.trace, victim.steps.clone()).collect();
    let asked: Vec<&Statement> = own
        .iter()
        .filter(|(after, it)| {
            operations.contains(after) && (it.sql.verb == Verb::Select || it.has_failed)
        })
        .map(|(_, it)| &**it)
        .collect();
    asked.first()?;
    let mut earlier: Vec<Sent> = statements(past.trace, 0..past.start).collect();
    let known = earlier.len();
    earlier.extend(own.iter().take_while(|(after, _)| !operations.contains(after)).filter_map(
        |(after, it)| {
            let copy = Statement {
                sql: it.sql.clone(),
                template: String::new(),
                name: String::new(),
                id: None,
                ..**it
            };
            (it.sql.verb == Verb::Delete).then(|| (*after, Box::new(copy)))
        },
    ));
    (0..known).rev().take_while(|_| past.spend(4)).find_map(|index| {
        let (after, written) = &earlier[index];
        let later = &earlier[index + 1..];
        if !written.sql.verb.writes()
            || written.has_failed
            || !asked.iter().any(|it| is_affected(it, written))
        {
            return None;
        }
        let moment = past.under_way(*after, after + 1)?;
        let write = Write::leaving(
            moment.seeing(past.trace.value(*after), Aspect::Running),
            State::Unknown,
        );
        let end = past.process.steps_in(victim.earlier_test(*after)?).end;
        let is_left =
            is_committed(past.trace, *after, end, later) && !is_overwritten(written, later);
        (is_left && !is_clean_up(victim, &write) && !is_deliberate(victim, &write))
            .then(|| (write, written.sql.text.clone()))
    })
}

/// What is known of the rows that a statement wrote.
fn rows_of(written: &Statement) -> Vec<Row> {
    let id = written.id.iter().map(|id| ("id".to_owned(), id.clone()));
    let parts = written.sql.condition.iter().flat_map(|it| it.parts());
    let named = parts.filter_map(|part| match &part.form {
        Form::Test(column, Test::Compares(cell, ways))
            if ways[..] == [std::cmp::Ordering::Equal] =>
        {
            Some((column.name.clone(), cell.clone()))
        }
        _ => None,
    });
    let common: Row = id.chain(named).collect();
    let rows = written.sql.rows.iter().map(|row| [&row[..], &common].concat());
    if written.sql.rows.is_empty() { vec![common.clone()] } else { rows.collect() }
}

fn may_match(statement: &Statement, row: &[(String, Cell)]) -> bool {
    let cell = |column: &Column| {
        let is_own = column.table.is_none() || column.table == statement.sql.table;
        let found = row.iter().find(|(name, _)| is_own && *name == column.name);
        found.map_or(Cell::Unknown, |(_, cell)| cell.clone())
    };
    statement.sql.condition.as_ref().is_none_or(|it| !it.answer(&cell).excludes())
}

fn is_affected(asked: &Statement, written: &Statement) -> bool {
    asked.sql.table == written.sql.table
        && match written.sql.verb {
            Verb::Insert if asked.has_failed => {
                rows_of(written).iter().flatten().any(|(name, cell)| {
                    let mut own = asked.sql.rows.iter().flatten();
                    own.any(|(other, value)| other == name && value.is_same(cell) == Some(true))
                })
            }
            Verb::Insert => {
                asked.row_count != Some(0) && rows_of(written).iter().any(|it| may_match(asked, it))
            }
            // It may have taken the row out of the answer, so only what names the row counts.
            _ => {
                let set = written.sql.rows.first().map_or(0, Vec::len);
                !asked.has_failed
                    && written.row_count != Some(0)
                    && may_match(asked, &rows_of(written)[0][set..])
            }
        }
}

/// `end` is that of its test. A `ROLLBACK` may lie in a gap.
fn is_committed(trace: &Trace, after: StepId, end: StepId, later: &[Sent]) -> bool {
    let mut depth = 0;
    for (at, statement) in later.iter().take_while(|(at, _)| *at < end) {
        let is_outermost = !statement.sql.text.to_ascii_lowercase().contains("savepoint");
        match statement.sql.verb {
            _ if !trace.gaps_between(Some(after), *at).is_empty() => return false,
            Verb::Begin => depth += 1,
            Verb::Commit | Verb::Rollback if depth > 0 => depth -= 1,
            Verb::Rollback => return false,
            Verb::Commit if is_outermost => return true,
            _ => {}
        }
    }
    trace.gaps_between(Some(after), end).is_empty()
}

fn is_overwritten(written: &Statement, later: &[Sent]) -> bool {
    let rows = rows_of(written);
    later.iter().map(|(_, it)| it).any(|other| {
        let is_wiped = other.sql.verb == Verb::Other
            && other.sql.text.to_ascii_lowercase().starts_with("truncate");
        let undoes = match written.sql.verb {
            Verb::Insert => other.sql.verb == Verb::Delete,
            Verb::Update => matches!(other.sql.verb, Verb::Delete | Verb::Update),
            _ => other.sql.verb == Verb::Insert,
        };
        let set = if written.sql.verb == Verb::Update { written.sql.rows[0].len() } else { 0 };
        is_wiped
            || (undoes
                && other.sql.table == written.sql.table
                && rows.iter().all(|it| may_match(other, &it[set..])))
    })
}
