//! From the read of a record's attribute to what wrote it, in memory or through the database.

use girb_trace::facts::{Association, Fact, Fixture, Model, What};
use girb_trace::sql::{Cell, Verb};
use girb_trace::{Convention, Does, Shape, StepId, Value, bare};

use super::containers::inside;
use super::invocation::{Invocation, pairs};
use super::past::{Aspect, Moment, Past, Sighting, Source};
use super::places::Place;

/// How many uses of a record, blocks of a factory and writes to a table are looked through.
const RECENT: usize = 64;

/// A column of one record, at a step.
#[derive(Clone, Copy)]
pub struct Attribute<'p, 'a> {
    pub record: Value<'a>,
    pub model: &'p Model,
    pub id: &'p Cell,
    pub column: &'p str,
    /// It was read through the association whose key it is.
    pub association: Option<&'p Association>,
    pub at: StepId,
}

pub enum Writer<'p, 'a> {
    /// This message set the attribute to a value.
    Assignment(Moment, Value<'a>),
    /// This message sent the statement, in which the column had that value, if any.
    Statement(Moment, Option<Cell>),
    Fixture(&'p Fixture),
    /// This message built the record, or loaded it from a row whose past is not known.
    Birth(Moment),
    Unknown,
}

/// The message that led to a fact.
pub fn moment_of(past: &Past, fact: &Fact) -> Option<Moment> {
    past.under_way(fact.after?, fact.at)
}

impl<'p, 'a> Attribute<'p, 'a> {
    pub fn read_by(past: &'p Past<'a>, call: &Invocation<'a>) -> Option<Attribute<'p, 'a>> {
        let record = call.object.filter(|it| it.shape() == Shape::Object)?;
        let (model, id) = past.ledger().record(record)?;
        let name = match &call.operands[..] {
            [] if call.does(Does::Inherits) => (*past.scope(call.moment.call)?.name).into(),
            [] => call.name.trim_end_matches('?').to_owned(),
            [(_, key)] if call.does(Does::ByKey) => key.value.guessed().text().into_owned(),
            _ => return None,
        };
        let association = model.associations.iter().find(|it| it.name == name);
        let wanted = association.map_or(Some(&name), |it| it.key.as_ref())?;
        let column = model.columns.iter().find(|it| *it == wanted)?;
        let at = call.moment.at;
        call.method(past).is_none().then_some(Attribute {
            record,
            model,
            id,
            column,
            association,
            at,
        })
    }

    pub fn at(past: &'p Past<'a>, read: Sighting<'a>) -> Option<Attribute<'p, 'a>> {
        let call = Invocation::at(past, read.moment).filter(|_| read.aspect == Aspect::Result)?;
        Attribute::read_by(past, &call)
    }

    pub fn writer(&self, past: &'p Past<'a>) -> Writer<'p, 'a> {
        let ledger = past.ledger();
        let (now, loaded) = (ledger.time_of(self.at), self.loaded(past));
        let reloaded = self.reloaded(past).map_or(0, |step| ledger.time_of(step));
        let own = assignment(past, self.column, reloaded..now, |it| it == self.record);
        past.spend(ledger.writes(&self.model.table, now).size_hint().1.unwrap_or(0));
        // What another object wrote after this one was loaded has not reached it.
        let mut row = ledger.row(&self.model.table, self.id, now);
        let latest = row.entry(self.column).and_then(|it| it.write).or(row.inserted);
        let sender =
            latest.and_then(|it| Invocation::at(past, moment_of(past, &ledger.facts[it])?));
        if latest >= Some(loaded) && sender.and_then(|it| it.object) != Some(self.record) {
            row = ledger.row(&self.model.table, self.id, loaded);
        }
        let write = row.entry(self.column).and_then(|it| it.write).or(row.inserted);
        match own {
            Some((time, writer)) if Some(time) > write => writer,
            _ if write.is_some() || row.fixture.is_some() => {
                writer_of(past, &self.model.table, &row, self.column)
            }
            _ => birth(past, self.record).map_or(Writer::Unknown, Writer::Birth),
        }
    }

    /// The time by which it had last read its row.
    pub fn loaded(&self, past: &Past<'a>) -> usize {
        let step = self.reloaded(past).or(self.record.first_seen()).unwrap_or(self.at);
        past.ledger().time_of(step)
    }

    fn reloaded(&self, past: &Past<'a>) -> Option<StepId> {
        let reloads = |&id: &StepId| {
            let message = past.program[past.trace.step(id).site].message();
            message.is_some_and(|it| Convention::Reloads.covers(&it.name))
        };
        let latest = [self.record.touches(), self.record.changes()].map(|steps| {
            let mut recent =
                super::past::earlier(steps, self.at).iter().rev().take(RECENT).copied();
            recent.find(reloads)
        });
        latest.into_iter().max().flatten()
    }
}

/// What last wrote a column of a row.
pub fn writer_of<'p, 'a>(
    past: &'p Past<'a>,
    table: &str,
    row: &girb_trace::facts::Stored<'p>,
    column: &str,
) -> Writer<'p, 'a> {
    let (ledger, entry) = (past.ledger(), row.entry(column));
    let Some(write) = entry.and_then(|it| it.write).or(row.inserted) else {
        return row.fixture.map_or(Writer::Unknown, Writer::Fixture);
    };
    if entry.is_some_and(|it| it.is_doubtful) {
        return Writer::Unknown;
    }
    let is_of_row = |record: Value| {
        let known = ledger.record(record);
        known.is_some_and(|(model, id)| model.table == table && id.is_same(&row.id) == Some(true))
    };
    let since = entry.and_then(|it| it.previous).unwrap_or(0);
    let sent = moment_of(past, &ledger.facts[write]);
    let sent = sent.map(|moment| Writer::Statement(moment, entry.map(|it| it.cell.clone())));
    let assigned = assignment(past, column, since..write, is_of_row).map(|(_, writer)| writer);
    assigned.or(sent).unwrap_or(Writer::Unknown)
}

fn assignment<'p, 'a>(
    past: &'p Past<'a>,
    column: &str,
    times: std::ops::Range<usize>,
    is_wanted: impl Fn(Value) -> bool,
) -> Option<(usize, Writer<'p, 'a>)> {
    let ledger = past.ledger();
    let latest = ledger.assignments(column, times.end).iter().rev();
    latest.take_while(|&&time| time >= times.start && past.spend(1)).find_map(|&time| {
        let fact = &ledger.facts[time];
        let What::Assigned { record, value, .. } = fact.what else { return None };
        let writer =
            || moment_of(past, fact).map_or(Writer::Unknown, |it| Writer::Assignment(it, value));
        is_wanted(record).then(|| (time, writer()))
    })
}

/// The message that first gave a record, or that handed it to a block or a callback.
fn birth<'a>(past: &Past<'a>, record: Value<'a>) -> Option<Moment> {
    let first = past.first_sighting(record)?;
    let own = past.site(first).message().map(|_| first.moment);
    own.or_else(|| past.caller(first.moment.call))
}

impl<'a> Writer<'_, 'a> {
    pub fn moment(&self) -> Option<Moment> {
        match self {
            Writer::Assignment(moment, _)
            | Writer::Statement(moment, _)
            | Writer::Birth(moment) => Some(*moment),
            Writer::Fixture(_) | Writer::Unknown => None,
        }
    }

    /// The value that it wrote, where it is known.
    pub fn cell(&self, column: &str) -> Cell {
        let cell = match self {
            Writer::Assignment(_, value) => Some(Cell::of(value.guessed())),
            Writer::Statement(_, cell) => cell.clone(),
            Writer::Fixture(it) => it.row.iter().find(|it| it.0 == column).map(|it| it.1.clone()),
            Writer::Birth(_) | Writer::Unknown => None,
        };
        cell.unwrap_or(Cell::Unknown)
    }

    /// The expression that gave the value: an argument, a member of one, or a block of a factory.
    pub fn given(&self, past: &Past<'a>, column: &str) -> Option<Sighting<'a>> {
        let call =
            Invocation::at(past, self.moment().filter(|_| !matches!(self, Writer::Birth(_)))?)?;
        let is_name = |name: &str| name == column || column.strip_suffix("_id") == Some(name);
        let keyed = pairs(&call.operands).into_iter().rfind(|(key, _)| is_name(bare(key)));
        let is_setter = call.name.strip_suffix('=').is_some_and(is_name)
            || call.arguments().next().is_some_and(|it| is_name(&it.value.guessed().text()));
        let from_block = || {
            let results = past.callees(call.moment).iter().rev().take(RECENT);
            results.filter_map(|&it| past.result_of(it)).find(|result| {
                let block = past.program[past.site(*result).scope].parent;
                past.program[block].message().is_some_and(|it| is_name(&it.name))
            })
        };
        let from_hash = || {
            let Writer::Assignment(_, value) = self else { return None };
            let hashes = call.arguments().filter(|it| it.value.shape() == Shape::Hash);
            let places = [format!(":{column}"), format!("{column:?}")].map(Place::Key);
            hashes.into_iter().find_map(|hash| {
                let source = |place| inside(past, hash.value, place, *value, call.moment.at);
                places.iter().find_map(source)?.sighting()
            })
        };
        let set =
            call.arguments().next_back().filter(|_| is_setter && call.message.operator.is_none());
        keyed.map(|(_, it)| it).or(set).or_else(from_hash).or_else(from_block)
    }

    /// The step behind a value that was read.
    pub fn step(&self, past: &Past<'a>, column: &str, read: Value<'a>) -> Option<Sighting<'a>> {
        self.given(past, column).or_else(|| Some(self.moment()?.seeing(read, Aspect::Stored)))
    }
}

/// Where the value of an attribute was before, or the nil of an association whose key is nil.
pub fn source<'a>(past: &Past<'a>, call: &Invocation<'a>, value: Value<'a>) -> Option<Source<'a>> {
    let attribute =
        Attribute::read_by(past, call).filter(|it| it.association.is_none() || value.is_nil())?;
    let (writer, column) = (attribute.writer(past), attribute.column);
    let Some(moment) = writer.moment() else {
        return Some(if matches!(writer, Writer::Unknown) { Source::Unseen } else { Source::Here });
    };
    let is_same = writer.cell(column).is_same(&Cell::of(value.guessed()));
    let is_equal = |given: &Sighting| {
        given.value == value || (is_same == Some(true) && given.value.class() == value.class())
    };
    let stored = moment.seeing(value, Aspect::Stored);
    let earlier = match (writer.given(past, column).filter(is_equal), &writer) {
        (Some(given), _) => given,
        (_, Writer::Birth(_) | Writer::Statement(_, None)) if value.is_nil() => stored,
        // Rails casts "" to nil for a number.
        (_, Writer::Assignment(..)) if value.is_nil() && attribute.association.is_none() => stored,
        _ if is_same == Some(true) => stored,
        _ => return Some(Source::Here),
    };
    Some(Source::Earlier(earlier).doubted_if(!past.is_clear(Some(moment.at), attribute.at)))
}

/// What a message depends on through the database: the write behind an attribute, and those behind its queries.
pub fn behind<'a>(
    past: &Past<'a>,
    call: &Invocation<'a>,
    value: Value<'a>,
) -> [Vec<Sighting<'a>>; 2] {
    let ledger = past.ledger();
    let written = Attribute::read_by(past, call).and_then(|it| {
        let writer = it.writer(past);
        writer.step(past, it.column, value).filter(|_| !matches!(writer, Writer::Birth(_)))
    });
    let queries = ledger.after(call.moment.previous).iter().take(RECENT).filter_map(|&time| {
        let sql = &ledger.statement(time).filter(|it| it.sql.verb == Verb::Select)?.sql;
        Some(ledger.writes(sql.table.as_deref()?, time).rev().take(RECENT))
    });
    let writes = queries.flatten().filter_map(|it| moment_of(past, &ledger.facts[it]));
    let writes =
        writes.filter(|it| it.previous != call.moment.previous && !past.program[it.site].is_test);
    [written.into_iter().collect(), writes.map(|it| it.seeing(value, Aspect::Wrote)).collect()]
}
