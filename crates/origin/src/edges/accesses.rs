//! The places in memory, or files, that a step reads and writes.

use girb_trace::{CallId, Does, Home, Identity, Kind, Role, Shape, StepId, Value, Variable, bare};

use super::invocation::Invocation;
use super::past::{Past, Sighting};
use super::variables::last_write;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Cell {
    Local(CallId, String),
    Global(String),
    /// An instance variable, an attribute, or what is under a key.
    Member(Identity, String),
    /// All that a collection holds.
    Contents(Identity),
    File(String),
}

pub struct Write {
    pub cell: Cell,
    /// It leaves nothing of what was there, as `clear` does.
    pub is_emptying: bool,
}

pub fn read_by(past: &Past, step: StepId) -> Vec<Cell> {
    if past.trace.step(step).is_start {
        return Vec::new();
    }
    let sighting = past.sighting(step);
    if let Kind::Read(variable) = &past.site(sighting).kind {
        return of_variable(past, sighting, variable).into_iter().collect();
    }
    let Some((call, object)) = unrecorded(past, sighting) else { return Vec::new() };
    if call.does_any(&[Does::Changes, Does::WritesFile]) {
        return Vec::new();
    }
    let is_keyed = call.does_any(&[Does::ByKey, Does::TestsKey]) && object.shape() != Shape::String;
    let contents = (!is_keyed && has_contents(object)).then(|| Cell::Contents(object.identity()));
    let part = (is_keyed || !has_contents(object)).then(|| part_of(&call, object)).flatten();
    contents.into_iter().chain(part).collect()
}

pub fn written_by(past: &Past, step: StepId) -> Vec<Write> {
    let (sighting, plain) = (past.sighting(step), |cell| Write { cell, is_emptying: false });
    if past.trace.step(step).is_start || past.kept_its_value(sighting.moment) {
        return Vec::new();
    }
    if let Kind::Write { variable, .. } | Kind::Target { variable, .. } = &past.site(sighting).kind
    {
        // `@list = []` drops what the old list held.
        let is_fresh = past
            .operand(sighting.moment, &Role::Assigned)
            .is_some_and(|it| past.is_constant(it) && has_contents(it.value));
        let old = is_fresh.then(|| last_write(past, sighting.moment, variable, None)).flatten();
        let dropped =
            old.map(|it| Write { cell: Cell::Contents(it.value.identity()), is_emptying: true });
        return of_variable(past, sighting, variable)
            .map(plain)
            .into_iter()
            .chain(dropped)
            .collect();
    }
    let call = unrecorded(past, sighting)
        .filter(|(it, _)| it.does_any(&[Does::Changes, Does::WritesFile]));
    let Some((call, object)) = call else { return Vec::new() };
    let contents = has_contents(object).then(|| Write {
        cell: Cell::Contents(object.identity()),
        is_emptying: call.does(Does::Empties),
    });
    contents.into_iter().chain(part_of(&call, object).map(plain)).collect()
}

/// For `a += b` and `a ||= b`, the first step of `b`. By then `a` had been read.
pub fn read_within(past: &Past, write: StepId) -> Option<StepId> {
    let (program, site) = (past.program, past.trace.step(write).site);
    match &program[site].kind {
        Kind::Write { operator, .. } => operator.as_ref()?,
        Kind::Call(message) => message.operator.as_ref()?,
        _ => return None,
    };
    let assigned = program.children(site).find(|&it| program[it].role == Role::Assigned)?;
    let before = past.trace.back_from(past.trace.previous(write));
    before
        .take_while(|&it| program.is_within(past.trace.step(it).site, assigned) && past.spend(1))
        .last()
}

fn of_variable(past: &Past, sighting: Sighting, variable: &Variable) -> Option<Cell> {
    let name = variable.name.to_string();
    Some(match variable.home {
        Home::Local(depth) => {
            Cell::Local(past.trace.outwards(sighting.moment.call).nth(depth as usize)?, name)
        }
        Home::Instance => {
            Cell::Member(past.self_at(sighting.moment)?.identity(), bare(&name).to_owned())
        }
        Home::Global => Cell::Global(name),
        Home::Constant => return None,
    })
}

/// A recorded method shows for itself what it reads and writes.
fn unrecorded<'a>(past: &Past<'a>, sighting: Sighting<'a>) -> Option<(Invocation<'a>, Value<'a>)> {
    let call = Invocation::at(past, sighting.moment).filter(|it| it.method(past).is_none())?;
    let object = call.object.filter(|it| it.is_unique())?;
    Some((call, object))
}

fn has_contents(object: Value) -> bool {
    object.is_collection() || object.shape() == Shape::String || object.class() == "Set"
}

fn part_of(call: &Invocation, object: Value) -> Option<Cell> {
    let first = call.positional().first().map(|it| it.value.key());
    if object.shape() == Shape::Module && object.text() == "File" {
        return first.map(Cell::File);
    }
    let is_keyed = call.does_any(&[Does::ByKey, Does::SetsByKey, Does::TestsKey])
        || (call.does(Does::Adds) && has_contents(object));
    let name = match first {
        Some(key) if is_keyed && object.shape() == Shape::Hash => key,
        Some(key) if is_keyed => bare(&key).to_owned(),
        _ if has_contents(object) => return None,
        Some(_) if !call.does(Does::SetsAttribute) => return None,
        _ => call.name.trim_end_matches(['=', '?']).to_owned(),
    };
    Some(Cell::Member(object.identity(), name))
}
