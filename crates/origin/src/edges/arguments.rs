//! From a parameter to the argument that was passed for it.

use girb_trace::{CallId, Does, Home, Kind, Passing, Role, Shape, Style, Value, Variable};

use super::changes;
use super::containers::{element, inside, nested};
use super::elements::as_key;
use super::invocation::{Invocation, pairs};
use super::makers::maker;
use super::past::{Aspect, Moment, Past, Sighting, Source};
use super::places::Place;
use super::variables::last_write;

/// How many methods may forward their arguments without naming them, as `super` and `...` do.
const FORWARDING_DEPTH: usize = 4;

pub fn source<'a>(
    past: &Past<'a>,
    parameter: Sighting<'a>,
    passing: Passing,
) -> Option<Source<'a>> {
    let own = parameter.moment.call;
    let mut caller = Invocation::of_caller(past, own);
    for _ in 0..FORWARDING_DEPTH {
        let Some(call) = caller else { break };
        let is_direct = !is_of_block(past, parameter)
            || call.does(Does::Invokes)
            || call.method(past) == Some(own);
        let found = if is_direct {
            passed(past, parameter, passing, &call)
        } else {
            yielded(past, parameter, passing, &call)
        };
        if found.is_some() {
            return found;
        }
        let text =
            past.program.file_of(call.moment.site).text(&past.program[call.moment.site].span);
        let forwards = (call.does(Does::Inherits) && call.operands.is_empty())
            || ["...", "*)", "*,"].iter().any(|anonymous| text.contains(anonymous));
        if !forwards {
            return omitted(past, parameter, passing, &call, is_direct);
        }
        if let Some(same) =
            past.parameters(call.moment.call).iter().rfind(|it| it.value == parameter.value)
        {
            let variable =
                Variable { name: past.site(*same).written()?.0.into(), home: Home::Local(0) };
            return Source::checked(
                last_write(past, call.moment, &variable, None),
                parameter.value,
            );
        }
        caller = Invocation::of_caller(past, call.moment.call);
    }
    yielded(past, parameter, passing, &written_on(past, own)?)
}

fn is_of_block(past: &Past, parameter: Sighting) -> bool {
    past.program.scope_of(parameter.moment.site).style == Style::Block
}

fn has_default(past: &Past, parameter: Sighting) -> bool {
    matches!(past.site(parameter).kind, Kind::Parameter { has_default: true, .. })
}

/// The message that a block was written on, which a new thread or an enumerator runs later.
fn written_on<'a>(past: &Past<'a>, block: CallId) -> Option<Invocation<'a>> {
    let site = past.program[past.trace.scope_of(past.program, block)?].parent;
    let (outer, entry) = (past.trace.call(block).outer?, past.trace.call(block).entry?);
    let steps = past.trace.back_from(past.trace.call(outer).last).take_while(|_| past.spend(1));
    let after = steps
        .filter(|&id| id < entry)
        .find(|&id| past.trace.under_way(past.program, id) == Some(site))?;
    Invocation::at(past, past.under_way(after, entry)?)
}

fn passed<'a>(
    past: &Past<'a>,
    parameter: Sighting<'a>,
    passing: Passing,
    call: &Invocation<'a>,
) -> Option<Source<'a>> {
    let (value, at) = (parameter.value, call.moment.at);
    let gathered = || {
        // Ruby made it as the call began.
        let moment = Moment { time: parameter.moment.time, ..call.moment };
        Source::Earlier(moment.seeing(value, Aspect::Gathered))
    };
    match passing {
        Passing::Rest | Passing::KeywordRest => Some(gathered()),
        Passing::Keyword => {
            let key = format!(":{}", past.site(parameter).written()?.0);
            let given = pairs(&call.operands).into_iter().rfind(|(own, _)| *own == key);
            let mut spread = call.with_role(&Role::DoubleSplat).chain(call.with_role(&Role::Splat));
            let place = Place::Key(key);
            Source::checked(given.map(|(_, it)| it), value)
                .or_else(|| spread.find_map(|it| inside(past, it.value, &place, value, at)))
        }
        Passing::Block => Source::checked(call.with_role(&Role::Part).next(), value),
        Passing::Nested => call.arguments().find_map(|it| nested(past, it.value, value, at)),
        Passing::Positional(index) => {
            let slots = spread_positions(call);
            let position =
                usize::try_from(if index < 0 { slots.len() as i64 + index } else { index });
            match position.ok().and_then(|position| slots.get(position)) {
                Some((given, None)) if given.value == value => Some(Source::Earlier(*given)),
                Some((list, Some(index))) => {
                    element(past, list.value, &Place::Index(*index), value, at)
                }
                _ if value.shape() == Shape::Hash && value.first_seen() >= Some(at) => {
                    Some(gathered())
                }
                _ => shifted(past, parameter, index, call),
            }
        }
    }
}

/// Each positional argument; for one from a splat, the list and the index in it.
fn spread_positions<'a>(call: &Invocation<'a>) -> Vec<(Sighting<'a>, Option<i64>)> {
    let mut slots = Vec::new();
    for (role, sighting) in &call.operands {
        match (role, sighting.value.shape()) {
            (Role::Splat, Shape::Array) => {
                let size = sighting.value.guessed().size().unwrap_or(0).min(256) as i64;
                slots.extend((0..size).map(|index| (*sighting, Some(index))));
            }
            (Role::Positional | Role::Splat | Role::Assigned, _) => slots.push((*sighting, None)),
            _ => {}
        }
    }
    slots
}

/// An argument that is not at the parameter's position: a block took one array apart, or unrecorded
/// code came between.
fn shifted<'a>(
    past: &Past<'a>,
    parameter: Sighting<'a>,
    index: i64,
    call: &Invocation<'a>,
) -> Option<Source<'a>> {
    let (value, positional) = (parameter.value, call.positional());
    if let [list] = positional[..]
        && list.value.shape() == Shape::Array
        && is_of_block(past, parameter)
    {
        return inside(past, list.value, &Place::Index(index), value, call.moment.at);
    }
    if has_default(past, parameter) && !value.is_unique() {
        return None;
    }
    let equal: Vec<_> = positional.into_iter().filter(|it| it.value == value).collect();
    Some(Source::Earlier(*equal.first()?).doubted_if(equal.len() > 1 && !value.is_unique()))
}

/// The message shows no argument for the parameter.
fn omitted<'a>(
    past: &Past<'a>,
    parameter: Sighting<'a>,
    passing: Passing,
    call: &Invocation<'a>,
    is_direct: bool,
) -> Option<Source<'a>> {
    let (scope, value, at) =
        (past.program.scope_of(parameter.moment.site), parameter.value, call.moment.at);
    let names_it = *scope.name == *call.name
        || call.does_any(&[Does::Constructs, Does::Inherits, Does::Invokes])
        || call.method(past) == Some(parameter.moment.call);
    let is_optional = has_default(past, parameter)
        || (value.is_nil() && (passing == Passing::Block || scope.style == Style::Block));
    if is_direct && names_it && is_optional {
        return Some(Source::Here);
    }
    // A method that `&method(:name)` or `sort` runs gets elements, as a block does.
    let found = is_direct.then(|| yielded(past, parameter, passing, call)).flatten();
    found
        .or_else(|| yielded(past, parameter, passing, &written_on(past, parameter.moment.call)?))
        .or_else(|| {
            // A call such as `zip` hands on what its operands hold, and is then not the value's maker.
            let holds = |it: &Sighting<'a>| {
                it.value.is_collection() && it.value.guessed().members().any(|(_, it)| it == value)
            };
            if let Some(holder) = call.arguments().find(holds) {
                return element(past, holder.value, &Place::Any, value, at);
            }
            let own = Some(call.moment.seeing(value, Aspect::Element))
                .filter(|_| !call.receiver.iter().any(holds));
            let made = maker(past, call.receiver?.value, value, at).or(own)?;
            Some(Source::Earlier(made)).filter(|_| !is_direct && past.is_clear(None, at))
        })
}

/// What an unrecorded method, such as `each`, gave to a block.
fn yielded<'a>(
    past: &Past<'a>,
    parameter: Sighting<'a>,
    passing: Passing,
    call: &Invocation<'a>,
) -> Option<Source<'a>> {
    let (value, own, at) = (parameter.value, parameter.moment.call, parameter.moment.at);
    let index = if let Passing::Positional(index) = passing { Some(index) } else { None };
    let siblings = past.callees(Moment { at: past.trace.call(own).entry?, ..call.moment });
    let is_whole = past.is_clear(call.moment.previous, at);
    let last_result = || siblings.last().and_then(|&previous| past.result_of(previous));
    if call.does(Does::Folds)
        && index == Some(0)
        && let Some(carried) = Source::checked(last_result().or(call.arguments().next()), value)
    {
        return Some(carried);
    }
    let hands_itself = value.is_unique() || call.does(Does::YieldsReceiver);
    let hands_arguments = value.is_unique() || call.does(Does::YieldsArguments);
    let given = call
        .receiver
        .filter(|_| hands_itself)
        .into_iter()
        .chain(call.arguments().filter(|_| hands_arguments));
    if let Some(given) = given.into_iter().find(|it| it.value == value) {
        return Some(Source::Earlier(given));
    }
    let collection = call.object?.guessed();
    // The blocks of a lazy chain run in turn, each with the result of the one before.
    let scope = |call| past.trace.scope_of(past.program, call);
    if collection.class() == "Enumerator::Lazy"
        && siblings.last().is_some_and(|&it| scope(it) != scope(own))
        && let Some(result) = Source::checked(last_result(), value)
    {
        return Some(result);
    }
    let row: Vec<Value> = past.parameters(own).iter().map(|it| it.value).collect();
    let is_pair =
        collection.shape() == Shape::Hash && row.len() > 1 && !call.does(Does::YieldsExtra);
    let is_key = index == Some(0)
        && (is_pair || (collection.shape() == Shape::Hash && call.does(Does::YieldsKeys)));
    if is_key && let Some(found) = as_key(past, collection, value, at, inside) {
        return Some(found);
    }
    if is_pair && index == Some(1) {
        return inside(past, collection, &Place::Key(row[0].key()), value, at);
    }
    if let (Some(index), 2..) = (index, row.len()) {
        let is_row = |it: &Value| {
            it.shape() == Shape::Array
                && it.members().map(|it| it.1).take(row.len()).eq(row.iter().copied())
        };
        let found = is_whole
            .then(|| zipped(past, call, siblings.len(), index, value))
            .flatten()
            .or_else(|| {
                inside(
                    past,
                    collection.members().map(|(_, it)| it).find(is_row)?,
                    &Place::Index(index),
                    value,
                    at,
                )
            });
        if found.is_some() {
            return found;
        }
    }
    let had_it = |&&sibling: &&CallId| {
        past.spend(1)
            && past
                .trace
                .arguments_of(past.program, sibling)
                .iter()
                .any(|&it| past.trace.value(it) == value)
    };
    let place = if value.is_unique() || !is_whole {
        Place::Any
    } else {
        Place::Nth(siblings.iter().filter(had_it).count())
    };
    let mut collections = [collection].into_iter().chain(call.arguments().map(|it| it.value));
    let found = collections.find_map(|it| inside(past, it, &place, value, at));
    found.or_else(|| nested(past, collection, value, at).filter(|_| row.len() > 1))
}

/// A cell of the rows that `zip` made, when a message goes through them in order.
fn zipped<'a>(
    past: &Past<'a>,
    call: &Invocation<'a>,
    row: usize,
    column: i64,
    value: Value<'a>,
) -> Option<Source<'a>> {
    let rows = call.object?;
    let maker = if call.does(Does::Zips) {
        call.moment
    } else {
        let is_in_order =
            call.does(Does::InOrder) && changes::certain(past, rows, call.moment.at).is_empty();
        past.first_sighting(rows).filter(|_| is_in_order)?.moment
    };
    let zip = Invocation::at(past, maker).filter(|it| it.does(Does::Zips) && !it.has_splat())?;
    let list = zip.receiver_and_arguments().nth(usize::try_from(column).ok()?)?.value;
    let size = list.size().filter(|_| list.shape() == Shape::Array)?;
    if value.is_nil() && row >= size {
        return Some(Source::Earlier(maker.seeing(value, Aspect::Element)));
    }
    list.members().nth(row).filter(|(_, cell)| *cell == value)?;
    element(past, list, &Place::Index(row as i64), value, maker.at)
}
