//! What a library did that no step shows. `ruby/lib/girb/recorder/rails_facts` writes these.
//!
//! Each is a frozen list whose first member names its kind. One that is not understood is left out.

mod ledger;
mod models;
mod questions;

use std::ops::Range;

pub use ledger::{Ledger, Stored};
pub use models::{Association, Declared, Fixture, FixtureSet, Model, Record};
pub use questions::{Framework, Observation, Quoted, TestOrder};

use crate::failure::Exception;
use crate::sql::{Cell, Sql, Verb};
use crate::trace::{Logged, StepId, Trace};
use crate::value::Value;
use crate::value::heap::Datum;
use models::{fields, text};

/// Something that happened between two steps.
pub struct Fact<'a> {
    /// How many steps came before.
    pub at: StepId,
    /// The last step of the innermost recorded call. The message that was under way then led to it.
    pub after: Option<StepId>,
    pub what: What<'a>,
}

pub enum What<'a> {
    Statement(Box<Statement>),
    /// An attribute of a record was set, in whatever way.
    Assigned {
        record: Value<'a>,
        name: String,
        value: Value<'a>,
    },
    Invalid(Invalid<'a>),
    /// Parameters with their values.
    Unpermitted(Vec<(String, Value<'a>)>),
    /// An exception with its causes.
    Handled(Vec<Exception>, Handler),
    /// A controller's action begins.
    Action,
    Response(Response),
}

pub struct Statement {
    /// With its values in it.
    pub sql: Sql,
    /// With `?` or `$1` for the values that were sent apart.
    pub template: String,
    /// Such as `Order Load`.
    pub name: String,
    /// The query cache answered it.
    pub is_cached: bool,
    pub has_failed: bool,
    /// How many it gave, changed or deleted, where Rails says.
    pub row_count: Option<i64>,
    /// Of the row that it inserted.
    pub id: Option<Cell>,
}

pub struct Invalid<'a> {
    pub record: Value<'a>,
    pub attribute: String,
    pub value: Value<'a>,
    /// Such as `:less_than`, or a message.
    pub kind: Value<'a>,
    /// What the value was compared with.
    pub limit: Option<Value<'a>>,
    pub declared: Option<Declared>,
}

pub enum Handler {
    /// By `rescue_from`, or what is built on it.
    Declared(Declared),
    ErrorPage,
    /// By `Rails.error`.
    Reporter,
}

pub struct Response {
    pub method: String,
    pub path: String,
    pub status: u16,
}

impl Trace {
    /// Those that came after the first of these steps had begun, and before their end.
    pub fn facts(&self, steps: Range<StepId>) -> impl DoubleEndedIterator<Item = Fact<'_>> {
        let place = |step| self.logged.partition_point(|it| it.at <= step);
        let indexes = if steps.start == 0 { 0 } else { place(steps.start) }..place(steps.end);
        indexes.filter_map(|index| {
            let Logged { at, after, .. } = self.logged[index];
            Some(Fact { at, after, what: self.what(index)? })
        })
    }

    /// The objects of Active Record, each with its row.
    pub fn records(&self) -> impl Iterator<Item = Record<'_>> {
        self.standing("record").filter_map(Record::read)
    }

    /// Those that the latest failure's test used.
    pub fn fixtures(&self) -> Vec<FixtureSet> {
        /// A failure comes in two batches, each of which tells of the records that it holds.
        const BATCHES: usize = 2;
        let (mut sets, mut told): (Vec<FixtureSet>, Vec<String>) = Default::default();
        for fields in self.standing("fixtures").rev() {
            let Some(table) = fields.first().map(|it| it.text().into_owned()) else { continue };
            if told.iter().filter(|it| **it == table).count() == BATCHES {
                continue;
            }
            match (sets.iter_mut().find(|it| it.table == table), FixtureSet::read(fields)) {
                (Some(known), Some(set)) => known.absorb(set),
                (_, set) => sets.extend(set),
            }
            told.push(table);
        }
        sets
    }

    /// The last exceptions before a failure in Rails, each with its causes.
    pub fn described_errors(&self) -> impl Iterator<Item = Vec<Exception>> {
        self.standing("raised").filter_map(|fields| exceptions(*fields.first()?))
    }

    /// The strings in facts that have a name, which may tell that they are secret.
    pub fn named_in_facts(&self) -> impl Iterator<Item = (String, String)> {
        let members = self.logged.iter().flat_map(|it| fields(self.whole(it.datum)));
        let tables = members.flat_map(|it| fields(it).into_iter().chain([it]));
        let pairs = tables.filter(|it| it.class() == "Hash").flat_map(Value::members);
        pairs.filter_map(|(name, value)| Some((name.text().into_owned(), text(value)?)))
    }

    fn whole(&self, datum: Datum) -> Value<'_> {
        Value::new(&self.heap, datum, StepId::MAX)
    }

    fn kind_and_fields(&self, datum: Datum) -> Option<(String, Vec<Value<'_>>)> {
        let mut fields = fields(self.whole(datum));
        (!fields.is_empty()).then(|| (fields.remove(0).text().into_owned(), fields))
    }

    fn standing(&self, kind: &str) -> impl DoubleEndedIterator<Item = Vec<Value<'_>>> {
        let all = self.standing.iter().filter_map(|&datum| self.kind_and_fields(datum));
        all.filter(move |(own, _)| own == kind).map(|(_, fields)| fields)
    }

    fn what(&self, index: usize) -> Option<What<'_>> {
        let (kind, members) = self.kind_and_fields(self.logged[index].datum)?;
        let named = |table: Value<'_>| {
            table.members().map(|(name, _)| name.text().into_owned()).collect::<Vec<_>>()
        };
        Some(match (&*kind, &members[..]) {
            ("statement", _) => What::Statement(Box::new(self.statement(&members, index)?)),
            ("assigned", &[record, name, value]) => {
                What::Assigned { record, name: name.text().into_owned(), value }
            }
            ("invalid", &[record, refused, kind, limit, place]) => What::Invalid(Invalid {
                record,
                attribute: named(refused).pop()?,
                value: refused.members().next()?.1,
                kind,
                limit: Some(limit).filter(|it| !it.is_nil()),
                declared: Declared::read(place),
            }),
            ("unpermitted", &[dropped]) => What::Unpermitted(
                named(dropped).into_iter().zip(dropped.members().map(|(_, it)| it)).collect(),
            ),
            ("handled", &[errors, how, place]) => {
                let handler = match &*how.text() {
                    "page" => Handler::ErrorPage,
                    "reported" => Handler::Reporter,
                    _ => Handler::Declared(Declared::read(place)?),
                };
                What::Handled(exceptions(errors)?, handler)
            }
            ("action", _) => What::Action,
            ("response", &[method, path, status]) => What::Response(Response {
                method: text(method)?,
                path: text(path)?,
                status: status.integer()?.try_into().ok()?,
            }),
            _ => return None,
        })
    }

    fn statement(&self, members: &[Value], index: usize) -> Option<Statement> {
        let &[sql, name, binds, is_cached, has_failed, rows] = members else { return None };
        let binds = fields(binds).into_iter().map(|it| it.members().next());
        let binds: Vec<Cell> =
            binds.map(|it| it.map_or(Cell::Unknown, |it| Cell::of(it.1))).collect();
        let template = text(sql)?;
        let sql = Sql::read(&template, &binds);
        let next = self.logged.get(index + 1).filter(|it| it.after == self.logged[index].after);
        let outcome = next.and_then(|it| self.kind_and_fields(it.datum));
        let outcome =
            outcome.filter(|(kind, _)| kind == "outcome").and_then(|(_, it)| it.first().copied());
        Some(Statement {
            row_count: match sql.verb {
                Verb::Select => rows.integer(),
                Verb::Insert => Some(sql.rows.len() as i64),
                _ => outcome.and_then(Value::integer),
            },
            id: outcome.filter(|it| sql.verb == Verb::Insert && !it.is_nil()).map(Cell::of),
            sql,
            template,
            name: text(name).unwrap_or_default(),
            is_cached: is_cached.is_truthy(),
            has_failed: has_failed.is_truthy(),
        })
    }
}

fn exceptions(list: Value) -> Option<Vec<Exception>> {
    let lines = |it: Value| it.text().lines().map(str::to_owned).collect();
    let all = fields(list).into_iter().map(|each| {
        let [error, receiver, key, message, name, classes, names, backtrace] = fields(each)[..]
        else {
            return None;
        };
        let [receiver, key] = [receiver, key].map(|it| (it != error).then(|| it.identity()));
        Some(Exception {
            identity: error.identity(),
            classes: lines(classes),
            message: text(message).unwrap_or_default(),
            receiver,
            key,
            name: text(name).unwrap_or_default(),
            known_names: lines(names),
            unparsed: None,
            backtrace: lines(backtrace),
        })
    });
    all.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())
}
