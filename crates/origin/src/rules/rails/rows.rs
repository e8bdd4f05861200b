//! Which condition of a query kept out a row that was wanted, or let in one that was not.

use girb_trace::facts::{Ledger, Statement, Stored};
use girb_trace::sql::{Answer, Cell, Column, Condition, Form, Test};
use girb_trace::{Shape, Value};

use super::scene::Scene;
use super::wanted::Wanted;
use crate::wording::is_near;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// A row that the test made fails this condition alone.
    Passing,
    /// The same, and the query found too little.
    Likely,
    /// The row is on the condition's boundary, differs by a slip, or holds NULL.
    Telling,
    /// The test names the row.
    Named,
}

pub struct Verdict<'l> {
    pub strength: Strength,
    pub condition: &'l Condition,
    pub is_excluded: bool,
    /// An index into the table's rows.
    pub row: usize,
}

/// A query, and the rows that it could have found.
pub struct Table<'l, 'a> {
    ledger: &'l Ledger<'a>,
    pub statement: &'l Statement,
    pub name: &'l str,
    pub rows: Vec<Stored<'l>>,
    time: usize,
}

impl<'l, 'a> Table<'l, 'a> {
    pub fn of(ledger: &'l Ledger<'a>, time: usize) -> Option<Table<'l, 'a>> {
        let statement = ledger.statement(time)?;
        let name = statement.sql.table.as_deref()?;
        let mut rows = ledger.rows(name, time);
        rows.retain(|it| it.deleted.is_none());
        Some(Table { ledger, statement, name, rows, time })
    }

    /// A column of a row, or of the one that it belongs to in a joined table.
    pub fn cell(&self, row: &Stored, column: &Column) -> Cell {
        let Some(other) = column.table.as_deref().filter(|it| *it != self.name) else {
            let is_key = column.name == self.ledger.key_of(self.name);
            return if is_key { row.id.clone() } else { row.cell(&column.name) };
        };
        let links = self
            .statement
            .sql
            .links
            .iter()
            .flat_map(|[left, right]| [(left, right), (right, left)]);
        let mut links = links.filter(|(own, far)| {
            own.table.as_deref() == Some(self.name)
                && far.table.as_deref() == Some(other)
                && far.name == self.ledger.key_of(other)
        });
        links.next().map_or(Cell::Unknown, |(own, _)| {
            self.ledger.row(other, &row.cell(&own.name), self.time).cell(&column.name)
        })
    }

    pub fn answer(&self, row: &Stored, condition: &Condition) -> Answer {
        condition.answer(&|column| self.cell(row, column))
    }

    /// The strongest first.
    pub fn verdicts(&self, scene: &Scene<'_, 'a>, wanted: &Wanted<'a>) -> Vec<Verdict<'l>> {
        let Some(whole) = &self.statement.sql.condition else { return Vec::new() };
        let (parts, code) = (whole.parts(), scene.code());
        let is_named =
            |row: &Stored| wanted.values.iter().any(|it| self.names(*it, row, code.contains("id")));
        let names_all =
            !wanted.is_absence && !code.contains("include") && self.rows.iter().any(is_named);
        let surplus = surplus(scene).or(wanted.is_absence.then_some(true));
        let is_empty = self.statement.row_count == Some(0)
            || scene.failing.trail.last().is_some_and(|it| it.value.is_nil());
        let sure = self.rows.iter().filter(|row| self.answer(row, whole) == Answer::True).count();
        // Then each row that is in doubt was excluded.
        let is_all_told = match self.statement.row_count {
            Some(count) => count == 0 || (count == sure as i64 && self.gives_all_rows()),
            None => {
                scene.failing.thrown.is("ActiveRecord::RecordNotFound")
                    && Some(self.time) == self.ledger.time_of(scene.failing.site.at).checked_sub(1)
            }
        };
        let mut verdicts = Vec::new();
        for (index, row) in self.rows.iter().enumerate() {
            let is_named = is_named(row);
            let mut add = |strength, condition, is_excluded| {
                verdicts.push(Verdict { strength, condition, is_excluded, row: index })
            };
            let answered = |fits: fn(Answer) -> bool| -> Vec<&Condition> {
                parts.iter().copied().filter(|it| fits(self.answer(row, it))).collect()
            };
            let (mut excluding, doubtful) =
                (answered(Answer::excludes), answered(|it| it == Answer::Unknown));
            if excluding.is_empty()
                && is_all_told
                && !self.statement.sql.text.contains(" JOIN ")
                && doubtful.len() == 1
            {
                excluding = doubtful;
            }
            match excluding[..] {
                [first, ..] if is_named && !wanted.is_absence => add(Strength::Named, first, true),
                [only] if surplus != Some(true) && self.is_close(row, only) => {
                    add(Strength::Telling, only, true)
                }
                [only] if surplus != Some(true) && row.inserted.is_some() => {
                    add(
                        if is_empty || surplus.is_some() {
                            Strength::Likely
                        } else {
                            Strength::Passing
                        },
                        only,
                        true,
                    );
                }
                [] if self.answer(row, whole) == Answer::True => {
                    let strength = match is_named {
                        true if wanted.is_absence => Strength::Named,
                        false if names_all => Strength::Named,
                        false if surplus == Some(true) => Strength::Telling,
                        _ => continue,
                    };
                    let loose = parts
                        .iter()
                        .find(|it| matches!(it.form, Form::Any(_)) || self.is_on_boundary(row, it));
                    add(
                        if loose.is_some() { strength } else { Strength::Likely },
                        loose.copied().unwrap_or(whole),
                        false,
                    );
                }
                _ => {}
            }
        }
        verdicts.sort_by_key(|it| std::cmp::Reverse(it.strength));
        verdicts
    }

    fn gives_all_rows(&self) -> bool {
        let text = &self.statement.sql.text;
        text.contains(".* FROM")
            && !["LIMIT", "OFFSET", " JOIN ", "GROUP BY"].iter().any(|it| text.contains(it))
    }

    /// Whether a value of the test stands for a row: as its record, one of its texts, or its id.
    fn names(&self, value: Value, row: &Stored, has_ids: bool) -> bool {
        match (self.ledger.record(value), value.shape()) {
            (Some((model, id)), _) => model.table == self.name && id.is_same(&row.id) == Some(true),
            (_, Shape::String) => {
                let cell = Cell::of(value);
                row.has(&cell) && self.rows.iter().filter(|it| it.has(&cell)).count() == 1
            }
            _ => {
                has_ids
                    && value.integer().is_some()
                    && Cell::of(value).is_same(&row.id) == Some(true)
            }
        }
    }

    fn is_on_boundary(&self, row: &Stored, condition: &Condition) -> bool {
        let (column, bounds) = match &condition.form {
            Form::Test(column, Test::Compares(bound, _)) => (column, vec![bound]),
            Form::Test(column, Test::Between(low, high)) => (column, vec![low, high]),
            _ => return false,
        };
        bounds.into_iter().any(|it| it.is_same(&self.cell(row, column)) == Some(true))
    }

    fn is_close(&self, row: &Stored, condition: &Condition) -> bool {
        match &condition.form {
            Form::Test(column, Test::Among(values)) => {
                values.iter().any(|value| match (value, self.cell(row, column)) {
                    (Cell::Text(left), Cell::Text(right)) => is_near(left, &right),
                    _ => false,
                })
            }
            Form::Not(_) => self.answer(row, condition) == Answer::Null,
            _ => self.is_on_boundary(row, condition),
        }
    }

    /// Such as "orders row 3, where cents = 5000".
    pub fn describe(&self, verdict: &Verdict) -> String {
        let row = &self.rows[verdict.row];
        let mut columns = verdict.condition.columns();
        columns.dedup();
        let cells = columns
            .into_iter()
            .take(3)
            .map(|it| (&it.name, self.cell(row, it)))
            .filter(|it| it.1 != Cell::Unknown);
        let cells: Vec<String> = cells.map(|(name, cell)| format!("{name} = {cell}")).collect();
        let name = row
            .fixture
            .map_or_else(|| format!("row {}", row.id), |it| format!("the fixture `{}`", it.label));
        let holds = if cells.is_empty() {
            String::new()
        } else {
            format!(", where {}", cells.join(" and "))
        };
        format!("{name} of `{}`{holds}", self.name)
    }
}

/// Whether the test got more than it wanted, or less.
fn surplus(scene: &Scene) -> Option<bool> {
    let amount = |it: Value| {
        it.integer().or_else(|| Some(it.guessed().size().filter(|_| it.is_collection())? as i64))
    };
    let compared =
        || Some((amount(scene.failing.expected?)?, amount(scene.failing.trail.first()?.value)?));
    let is_empty_wanted = !scene.denies() && scene.code().contains("empty");
    compared()
        .filter(|(wanted, got)| wanted != got)
        .map(|(wanted, got)| got > wanted)
        .or(is_empty_wanted.then_some(true))
}
