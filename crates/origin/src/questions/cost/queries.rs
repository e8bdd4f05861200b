//! One query for each turn of a loop, where one for all would do.

use girb_trace::facts::{Statement, What};
use girb_trace::sql::{Form, Test, Verb};
use girb_trace::{Does, Shape, SiteId, StepId, Use, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::waste::{Waste, counted};
use crate::edges::flow::follow;
use crate::edges::invocation::Invocation;
use crate::edges::past::{Moment, Past, Sighting};
use crate::report::FindingKind;

/// In one run of a loop: for the associations of its records, and for any other query.
const LEAST_LOADS: usize = 5;
const LEAST_QUERIES: usize = 10;
/// What a query weighs against a unit of work.
const QUERY: u64 = 5000;
const DEPTH: usize = 8;
const STACK_DEPTH: usize = 60;

/// The statements that one place sent, which differ only in their values.
struct Series {
    first: Box<Statement>,
    operations: Vec<Moment>,
}

/// How a record was reached from a relation.
struct Route<'a> {
    /// The associations, from the relation's records on.
    names: Vec<String>,
    /// The loop over the relation's records.
    outermost: Moment,
    records: Sighting<'a>,
}

pub fn find(past: &Past) -> Vec<Waste> {
    let (mut all, mut writes) = (FxHashMap::<_, Series>::default(), Vec::new());
    for fact in past.trace.facts(0..past.trace.end()) {
        let (What::Statement(statement), Some(after)) = (fact.what, fact.after) else { continue };
        writes.extend(statement.sql.verb.writes().then_some(after));
        let Some(operation) = past.under_way(after, fact.at) else { continue };
        if statement.sql.verb == Verb::Select && !statement.is_cached && !is_paging(&statement) {
            let form: String = statement
                .template
                .split('\'')
                .step_by(2)
                .flat_map(str::chars)
                .filter(|it| it.is_alphabetic())
                .collect();
            let series = all
                .entry((operation.site, form))
                .or_insert(Series { first: statement, operations: Vec::new() });
            series.operations.push(operation);
        }
    }
    let mut all: Vec<Series> =
        all.into_values().filter(|it| it.operations.len() >= LEAST_LOADS).collect();
    all.sort_by_key(|it| it.operations[0].at);
    all.iter().flat_map(|series| explain(past, series, &writes).unwrap_or_default()).collect()
}

/// Batches go on from where the one before ended, or take many keys at once.
fn is_paging(statement: &Statement) -> bool {
    let parts = statement.sql.condition.iter().flat_map(|it| it.parts());
    let is_batch = parts.into_iter().any(|part| match &part.form {
        Form::Test(column, Test::Compares(_, ways)) => {
            column.name == "id"
                && ways[..] != [std::cmp::Ordering::Equal]
                && statement.template.contains(" LIMIT ")
        }
        Form::Test(column, Test::Among(cells)) => cells.len() > 1 && column.name.ends_with("id"),
        _ => false,
    });
    is_batch || statement.template.contains(" OFFSET ")
}

fn is_record(value: Value) -> bool {
    value.shape() == Shape::Object && value.guessed().member("@attributes").is_some()
}

fn is_relation(value: Value) -> bool {
    value.class().ends_with("Relation") || value.class().ends_with("CollectionProxy")
}

fn explain(past: &Past, series: &Series, writes: &[StepId]) -> Option<Vec<Waste>> {
    past.refuel();
    let (program, operation) = (past.program, *series.operations.last()?);
    // Saving a record checks it first, and a loop that saves has a query for each turn anyway.
    if operation.previous.is_some_and(|it| writes.binary_search(&it).is_ok()) {
        return None;
    }
    let call = Invocation::at(past, operation)?;
    let route = route_of_query(past, &call).and_then(|mut route| {
        let last = route.names.last_mut()?;
        *last = association(past, last, &series.first.sql.table)?;
        Some(route)
    });
    let outermost =
        route.as_ref().map(|it| it.outermost).or_else(|| plain_loop(past, operation))?;
    let turns = |it: &Moment| {
        past.with_callers(*it)
            .take(STACK_DEPTH)
            .find(|it| it.site == outermost.site)
            .map(|it| it.previous)
    };
    let mut counts = FxHashMap::<_, usize>::default();
    series.operations.iter().filter_map(turns).for_each(|run| *counts.entry(run).or_default() += 1);
    let (most, total) = (*counts.values().max()?, series.operations.len() as u64);
    let least = if past.trace.gaps().is_empty() { "" } else { "at least " };
    let table = series.first.sql.table.as_deref().unwrap_or("the database");
    let sent = format!(
        "`{}` sent {least}{} queries to {table}",
        program.expression(operation.site),
        counted(total)
    );
    let waste = |site: SiteId, reason, others| Waste {
        kind: FindingKind::RepeatedQuery,
        site,
        reason,
        others,
        weight: total * QUERY,
    };
    let Some(Route { names, records, .. }) = route else {
        let is_writing =
            writes.iter().any(|it| (outermost.previous..Some(operation.at)).contains(&Some(*it)));
        let reason = format!(
            "{sent}, one for each turn of the loop at {}; load them all with one before it",
            program.place(outermost.site)
        );
        let is_worth = most >= LEAST_QUERIES && !is_writing && !program[operation.site].is_test;
        return is_worth.then(|| vec![waste(operation.site, reason, Vec::new())]);
    };
    let relation =
        relation_of(past, records).filter(|&it| most >= LEAST_LOADS && !program[it].is_test)?;
    let (name, includes) = (names.last()?, includes(&names));
    let is_preloaded = (relation..program[relation].end).any(|it| {
        program[it]
            .message()
            .is_some_and(|message| Use::of("", &message.name) == Some(Use::Preloads))
            && program
                .file_of(it)
                .text(&program[it].span)
                .split(|it: char| !it.is_alphanumeric() && it != '_')
                .any(|it| it == name)
    });
    let place = program.place(operation.site);
    let adding = waste(
        relation,
        format!("{sent} at {place}, one for each record; add `.includes({includes})`"),
        vec![(operation.site, sent.clone())],
    );
    let is_plain = series.first.name.ends_with(" Load")
        && !call.object.is_some_and(|it| it.class().ends_with("AssociationRelation"))
        && Use::of("", &call.name) != Some(Use::AlwaysQueries);
    let is_counted = series.first.name.ends_with(" Count")
        && Use::of("", &call.name) == Some(Use::Measures)
        && &*call.name != "count";
    if (is_plain || is_counted) && !is_preloaded {
        return Some(vec![adding]);
    }
    let reason = format!(
        "{sent}, one for each record, and would even with `includes({includes})`; work on the loaded `{name}`, as with `size` for `count`"
    );
    Some(
        [waste(operation.site, reason, Vec::new())]
            .into_iter()
            .chain((!is_preloaded).then_some(adding))
            .collect(),
    )
}

/// As in `comments: :author`.
fn includes(names: &[String]) -> String {
    match names {
        [] => String::new(),
        [name] => format!(":{name}"),
        [first, second] => format!("{first}: :{second}"),
        [first, rest @ ..] => format!("{first}: {{ {} }}", includes(rest)),
    }
}

fn route_of_query<'a>(past: &Past<'a>, call: &Invocation<'a>) -> Option<Route<'a>> {
    // Such as `posts.map(&:author)`.
    if let (Some(name), Some(records)) = (&call.message.symbol_block, call.receiver) {
        let is_of_one = records.value.class().ends_with("CollectionProxy")
            && past.trace.facts(call.moment.time..call.moment.at + 1).count() < 2;
        if !is_of_one && past.trace.facts(call.moment.time..call.moment.at).count() > 1 {
            return extended(past, call.moment, records, name.to_string(), 0);
        }
    }
    route_of_association(past, call, 0)
}

/// `call` is sent to a record, to one of its associations, or to a relation made from that.
fn route_of_association<'a>(
    past: &Past<'a>,
    call: &Invocation<'a>,
    depth: usize,
) -> Option<Route<'a>> {
    let object = call.object.filter(|_| depth < DEPTH)?;
    if !is_record(object) {
        let birth = follow(
            past,
            call.receiver.filter(|it| is_relation(it.value) || it.value.is_collection())?,
        )
        .end();
        return route_of_association(past, &Invocation::at(past, birth.moment)?, depth + 1);
    }
    let name = call.name.trim_end_matches("_ids").to_owned();
    let mut frames = past.with_callers(call.moment).take(STACK_DEPTH);
    let found = frames.find_map(|frame| {
        let is_given = past.parameters(frame.call).iter().any(|it| it.value == object)
            || past.self_at(frame) == Some(object);
        let caller = Invocation::of_caller(past, frame.call)?;
        let is_list = |it: &Sighting| {
            is_relation(it.value) || it.value.is_collection() || it.value.class() == "Enumerator"
        };
        let records =
            caller.receiver.filter(|it| is_given && is_list(it) && caller.method(past).is_none());
        // A partial is rendered for each record of a collection.
        let is_template = past.program.file_of(frame.site).source.template.is_some();
        let is_rendered =
            |it: &Sighting| is_template && is_list(it) && it.value.shape() != Shape::Hash;
        let records = records.or_else(|| caller.arguments().find(is_rendered))?;
        Some((caller.moment, records))
    });
    match found {
        Some((turn, records)) => extended(past, turn, records, name, depth),
        None => {
            // An earlier loop put it in another object.
            let birth = past.first_sighting(object)?;
            if past.site(birth).message().is_none() {
                let records = Invocation::of_caller(past, birth.moment.call)?.receiver;
                let records =
                    records.filter(|it| is_relation(it.value) || it.value.is_collection())?;
                return extended(
                    past,
                    innermost_loop(past, call.moment)?.moment,
                    records,
                    name,
                    depth,
                );
            }
            // It belongs to another record.
            let owner = Invocation::at(past, past.first_sighting(object)?.moment)
                .filter(|it| it.object.is_some_and(is_record))?;
            let mut route = route_of_association(past, &owner, depth + 1)?;
            route.names.push(name);
            Some(route)
        }
    }
}

/// The records that a loop goes through may be an association themselves.
fn extended<'a>(
    past: &Past<'a>,
    turn: Moment,
    records: Sighting<'a>,
    name: String,
    depth: usize,
) -> Option<Route<'a>> {
    let birth = Invocation::at(past, follow(past, records).end().moment);
    let outer = birth.and_then(|it| route_of_association(past, &it, depth + 1));
    let mut route = outer.unwrap_or(Route { names: Vec::new(), outermost: turn, records });
    route.names.push(name);
    Some(route)
}

/// The expression that begins a relation at its model, or at a record.
fn relation_of<'a>(past: &Past<'a>, mut records: Sighting<'a>) -> Option<SiteId> {
    let mut last = None;
    for _ in 0..DEPTH * 2 {
        let chain = follow(past, records);
        let is_start = |it: &&Sighting<'a>| {
            Invocation::at(past, it.moment).is_some_and(|call| {
                call.receiver.is_some_and(|it| it.value.shape() == Shape::Module)
                    && is_relation(it.value)
                    && call.method(past).is_none()
            })
        };
        let made = *chain.steps.iter().find(is_start).unwrap_or(&chain.end());
        let Some(call) = Invocation::at(past, made.moment) else { return last };
        let is_same_chain = last.is_some_and(|it| past.program.is_within(made.moment.site, it));
        if !is_same_chain {
            last = Some(made.moment.site);
        }
        match call.receiver.filter(|it| {
            is_relation(it.value) || it.value.is_collection() || it.value.class() == "Enumerator"
        }) {
            Some(receiver) => records = receiver,
            None => break,
        }
    }
    last
}

fn innermost_loop<'a>(past: &Past<'a>, moment: Moment) -> Option<Invocation<'a>> {
    let callers = past.with_callers(moment).skip(1).take(STACK_DEPTH);
    let mut calls = callers.filter_map(|it| Invocation::at(past, it));
    calls.find(|it| it.message.has_block && past.callees(it.moment).len() > 1)
}

/// The name of the association that a message loaded, which is another if that was delegated.
fn association(past: &Past, message: &str, table: &Option<String>) -> Option<String> {
    let mut classes = FxHashSet::default();
    let records = past.trace.records().filter(|it| classes.insert(it.object.class()));
    let all: Vec<_> = records.filter_map(|it| it.model()).flat_map(|it| it.associations).collect();
    let found = all
        .iter()
        .find(|it| it.name == message)
        .or_else(|| all.iter().find(|it| it.table == *table));
    found.map(|it| it.name.clone())
}

/// The innermost loop around a query that goes through things, and not through a count.
fn plain_loop(past: &Past, query: Moment) -> Option<Moment> {
    let call = innermost_loop(past, query)?;
    let has_records =
        |it: Value| is_relation(it) || it.guessed().members().any(|(_, it)| is_record(it));
    let collects =
        call.does_any(&[Does::Maps, Does::Combines, Does::YieldsExtra, Does::KeepsElements])
            && !call.does(Does::Iterates);
    let is_near = past.program.method_of(call.moment.site) == past.program.method_of(query.site);
    let list = call
        .object
        .filter(|it| it.is_collection() || is_relation(*it) || it.class() == "Enumerator")?;
    (has_records(list) || collects || is_near).then_some(call.moment)
}
