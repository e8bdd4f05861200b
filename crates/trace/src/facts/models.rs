//! What is true of a whole batch: which row each record stands for, and what the fixtures hold.

use crate::sql::{Cell, Row};
use crate::value::{Shape, Value};

/// A line of the project, with its path as backtraces have it.
#[derive(Debug, Clone, PartialEq)]
pub struct Declared {
    pub path: String,
    pub line: u32,
}

pub struct Record<'a> {
    pub object: Value<'a>,
    /// As it was last. It is NULL for a record that was not saved.
    pub id: Cell,
    pub(super) model: Value<'a>,
}

pub struct Model {
    pub table: String,
    pub key: String,
    pub columns: Vec<String>,
    /// Only those that have been used.
    pub associations: Vec<Association>,
}

pub struct Association {
    pub name: String,
    /// The column of its owner that points to the other record, for a `belongs_to`.
    pub key: Option<String>,
    pub table: Option<String>,
    pub declared: Option<Declared>,
}

pub struct FixtureSet {
    pub table: String,
    pub fixtures: Vec<Fixture>,
}

pub struct Fixture {
    pub label: String,
    pub row: Row,
    /// The line of its label, and its text from there. Known if its record was seen.
    pub source: Option<(Declared, String)>,
}

pub(super) fn fields(list: Value<'_>) -> Vec<Value<'_>> {
    list.members().filter(|_| list.shape() == Shape::Array).map(|(_, field)| field).collect()
}

pub(super) fn text(value: Value) -> Option<String> {
    (value.shape() == Shape::String).then(|| value.text().into_owned())
}

impl Declared {
    pub(super) fn read(place: Value) -> Option<Declared> {
        let [path, line, ..] = fields(place)[..] else { return None };
        Some(Declared { path: text(path)?, line: line.integer()?.try_into().ok()? })
    }
}

impl<'a> Record<'a> {
    pub(super) fn read(members: Vec<Value<'a>>) -> Option<Record<'a>> {
        let [object, model, id] = members[..] else { return None };
        Some(Record { object, id: Cell::of(id.guessed()), model })
    }

    pub fn model(&self) -> Option<Model> {
        let [table, key, columns, associations] = fields(self.model)[..] else { return None };
        let associations = fields(associations).into_iter().filter_map(|it| {
            let [name, kind, key, table, place] = fields(it)[..] else { return None };
            Some(Association {
                name: name.text().into_owned(),
                key: text(key).filter(|_| kind.text().ends_with("BelongsToReflection")),
                table: text(table),
                declared: Declared::read(place),
            })
        });
        Some(Model {
            table: text(table)?.rsplit('.').next()?.to_owned(),
            key: text(key).unwrap_or_default(),
            columns: fields(columns).into_iter().filter_map(text).collect(),
            associations: associations.collect(),
        })
    }
}

impl FixtureSet {
    pub(super) fn absorb(&mut self, other: FixtureSet) {
        for fixture in other.fixtures {
            match self.fixtures.iter_mut().find(|it| it.label == fixture.label) {
                Some(known) => known.source = known.source.take().or(fixture.source),
                None => self.fixtures.push(fixture),
            }
        }
    }

    pub(super) fn read(members: Vec<Value>) -> Option<FixtureSet> {
        let [table, fixtures] = members[..] else { return None };
        let fixtures = fields(fixtures).into_iter().filter_map(|it| {
            let [label, row, source] = fields(it)[..] else { return None };
            let row = row.members().map(|(name, it)| (name.text().into_owned(), Cell::of(it)));
            Some(Fixture {
                label: label.text().into_owned(),
                row: row.collect(),
                source: Declared::read(source).zip(fields(source).pop().and_then(text)),
            })
        });
        Some(FixtureSet { table: text(table)?, fixtures: fixtures.collect() })
    }
}
