//! The facts of one test, arranged to tell what each row held at any time. A time is a number of facts.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Fact, Fixture, FixtureSet, Model, Statement, What};
use crate::sql::{Answer, Cell, Column, Verb};
use crate::trace::{StepId, Trace};
use crate::value::{Identity, Value};

/// Of a table's rows, no more are looked at together.
const ROWS: usize = 1000;

#[derive(Default)]
pub struct Ledger<'a> {
    pub facts: Vec<Fact<'a>>,
    by_step: FxHashMap<StepId, Vec<usize>>,
    records: FxHashMap<Identity, (Rc<Model>, Cell)>,
    /// By table, its primary key.
    keys: FxHashMap<String, String>,
    fixtures: Vec<FixtureSet>,
    /// By table.
    writes: FxHashMap<String, Vec<usize>>,
    /// By write, the rollback that undid it.
    undone: FxHashMap<usize, usize>,
    /// By attribute.
    assignments: FxHashMap<String, Vec<usize>>,
}

/// A row, as far as it is known.
pub struct Stored<'l> {
    pub id: Cell,
    pub fixture: Option<&'l Fixture>,
    pub inserted: Option<usize>,
    pub deleted: Option<usize>,
    entries: Vec<Entry<'l>>,
}

pub struct Entry<'l> {
    column: &'l str,
    pub cell: Cell,
    /// The statement that wrote it, unless the fixture did.
    pub write: Option<usize>,
    /// The one that had written it before.
    pub previous: Option<usize>,
    /// That statement's condition may have passed this row by.
    pub is_doubtful: bool,
}

impl<'l> Stored<'l> {
    fn blank(id: Cell) -> Stored<'l> {
        Stored { id, fixture: None, inserted: None, deleted: None, entries: Vec::new() }
    }

    pub fn entry(&self, column: &str) -> Option<&Entry<'l>> {
        self.entries.iter().find(|it| it.column == column)
    }

    pub fn cell(&self, column: &str) -> Cell {
        self.entry(column).filter(|it| !it.is_doubtful).map_or(Cell::Unknown, |it| it.cell.clone())
    }

    pub fn has(&self, cell: &Cell) -> bool {
        *cell != Cell::Unknown && self.entries.iter().any(|it| it.cell == *cell)
    }

    fn set(&mut self, row: &'l [(String, Cell)], write: Option<usize>, is_doubtful: bool) {
        for (column, cell) in row {
            let previous = self.entry(column).and_then(|it| it.write);
            self.entries.retain(|it| it.column != column);
            self.entries.push(Entry { column, cell: cell.clone(), write, previous, is_doubtful });
        }
    }
}

impl<'a> Ledger<'a> {
    pub fn new(trace: &'a Trace, steps: Range<StepId>) -> Ledger<'a> {
        let facts = trace.facts(steps).collect();
        let mut ledger = Ledger { facts, fixtures: trace.fixtures(), ..Ledger::default() };
        let mut models = FxHashMap::default();
        for record in trace.records() {
            let known = models.entry(record.model.identity());
            let Some(model) = known.or_insert_with(|| record.model().map(Rc::new)) else {
                continue;
            };
            ledger.records.insert(record.object.identity(), (model.clone(), record.id));
        }
        ledger.keys =
            models.values().flatten().map(|it| (it.table.clone(), it.key.clone())).collect();
        ledger.index();
        ledger
    }

    fn index(&mut self) {
        let (mut beginnings, mut pending) = (FxHashMap::default(), Vec::new());
        for (index, fact) in self.facts.iter().enumerate() {
            fact.after.into_iter().for_each(|it| self.by_step.entry(it).or_default().push(index));
            if let What::Assigned { name, .. } = &fact.what {
                self.assignments.entry(name.clone()).or_default().push(index);
            }
            let What::Statement(statement) = &fact.what else { continue };
            let sql = &statement.sql;
            let savepoint = sql.text.split_once("SAVEPOINT ").map(|(_, name)| name);
            match (sql.verb, &sql.table) {
                // Loading them empties their tables, and their rows are known already.
                _ if statement.has_failed || statement.name == "Fixtures Load" => {}
                (Verb::Begin, _) => _ = beginnings.insert(savepoint, index),
                (Verb::Rollback, _) => {
                    let since = beginnings.get(&savepoint).copied().unwrap_or(0);
                    let kept = pending.partition_point(|&write| write < since);
                    self.undone.extend(pending.drain(kept..).map(|write| (write, index)));
                }
                (verb, Some(table)) if verb.writes() => {
                    pending.push(index);
                    self.writes.entry(table.clone()).or_default().push(index);
                }
                _ => {}
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.facts.is_empty() && self.records.is_empty()
    }

    /// The time at which a step was made.
    pub fn time_of(&self, step: StepId) -> usize {
        self.facts.partition_point(|it| it.at <= step)
    }

    /// The facts from just before the first of these steps to just before their end.
    pub fn during(&self, steps: &Range<StepId>) -> &[Fact<'a>] {
        let first = self.facts.partition_point(|it| it.at < steps.start);
        &self.facts[first..self.time_of(steps.end).max(first)]
    }

    /// The facts that came while a call stood at this step.
    pub fn after(&self, step: Option<StepId>) -> &[usize] {
        step.and_then(|it| self.by_step.get(&it)).map_or(&[], Vec::as_slice)
    }

    pub fn statement(&self, index: usize) -> Option<&Statement> {
        if let What::Statement(statement) = &self.facts[index].what {
            Some(statement)
        } else {
            None
        }
    }

    /// The model and the id of an Active Record object.
    pub fn record(&self, object: Value) -> Option<(&Model, &Cell)> {
        self.records.get(&object.identity()).map(|(model, id)| (&**model, id))
    }

    pub fn key_of(&self, table: &str) -> &str {
        self.keys.get(table).map_or("id", String::as_str)
    }

    /// To an attribute of this name, in any record.
    pub fn assignments(&self, attribute: &str, before: usize) -> &[usize] {
        until(self.assignments.get(attribute), before)
    }

    /// Those to a table that no rollback had undone.
    pub fn writes(&self, table: &str, before: usize) -> impl DoubleEndedIterator<Item = usize> {
        let stands = move |write: &usize| self.undone.get(write).is_none_or(|&it| it >= before);
        until(self.writes.get(table), before).iter().copied().filter(stands)
    }

    pub fn row(&self, table: &str, id: &Cell, before: usize) -> Stored<'_> {
        let unknown = || Stored::blank(id.clone());
        self.replay(table, Some(id), before).pop().unwrap_or_else(unknown)
    }

    /// Those that a fixture or this test made, also if they have been deleted.
    pub fn rows(&self, table: &str, before: usize) -> Vec<Stored<'_>> {
        self.replay(table, None, before)
    }

    fn replay(&self, table: &str, only: Option<&Cell>, before: usize) -> Vec<Stored<'_>> {
        let key = self.key_of(table);
        let id_in =
            |row: &[(String, Cell)]| row.iter().find(|it| it.0 == key).map(|it| it.1.clone());
        let is_wanted = |id: &Cell| only.is_none_or(|only| only.is_same(id) == Some(true));
        // The row may be older than the test.
        let mut rows: Vec<Stored> = only.cloned().map(Stored::blank).into_iter().collect();
        for fixture in
            self.fixtures.iter().filter(|it| it.table == table).flat_map(|it| &it.fixtures)
        {
            let id = id_in(&fixture.row).unwrap_or(Cell::Unknown);
            if is_wanted(&id) {
                let mut row = Stored { fixture: Some(fixture), ..Stored::blank(id) };
                row.set(&fixture.row, None, false);
                rows.push(row);
            }
        }
        for write in self.writes(table, before) {
            let Some(statement) = self.statement(write) else { continue };
            if statement.sql.verb != Verb::Insert {
                let living = rows.iter_mut().filter(|it| it.deleted.is_none());
                living.for_each(|row| change(row, key, statement, write));
                continue;
            }
            for values in &statement.sql.rows {
                let id = statement.id.clone().or_else(|| id_in(values)).unwrap_or(Cell::Unknown);
                if is_wanted(&id) && rows.len() < ROWS {
                    let mut row = Stored { inserted: Some(write), ..Stored::blank(id) };
                    row.set(values, Some(write), false);
                    rows.push(row);
                }
            }
        }
        rows
    }
}

fn until(indexes: Option<&Vec<usize>>, before: usize) -> &[usize] {
    indexes.map_or(&[], |all| &all[..all.partition_point(|&it| it < before)])
}

fn change<'l>(row: &mut Stored<'l>, key: &str, statement: &'l Statement, write: usize) {
    let sql = &statement.sql;
    let cell = |column: &Column| match &column.table {
        Some(_) if column.table != sql.table => Cell::Unknown,
        _ if column.name == key => row.id.clone(),
        _ => row.cell(&column.name),
    };
    let answer = sql.condition.as_ref().map_or(Answer::True, |it| it.answer(&cell));
    match sql.rows.first() {
        _ if answer.excludes() || statement.row_count == Some(0) => {}
        Some(values) => row.set(values, Some(write), answer != Answer::True),
        None if answer == Answer::True => row.deleted = Some(write),
        None => row.entries.iter_mut().for_each(|it| it.is_doubtful = true),
    }
}
