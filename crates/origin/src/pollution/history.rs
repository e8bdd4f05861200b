//! The writes to one piece of shared state.

use girb_trace::{Does, EffectKind, Identity, Kind, Shape, StepId, Summary, Use, Value};

use crate::edges::changes;
use crate::edges::containers::{self, inside};
use crate::edges::invocation::Invocation;
use crate::edges::past::{Past, Sighting, earlier};
use crate::edges::places::Place;
use crate::edges::stores;

/// Of the steps that changed one object or variable.
const EXAMINED: usize = 4000;
const COMPARED_DEPTH: usize = 3;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Spot {
    /// A global, a class variable or a constant.
    Variable(String),
    Member(Identity, String),
    /// All of an array, a string or a library's collection.
    Contents(Identity),
    File(String),
    Directory,
    Clock,
    Method(String),
}

#[derive(Clone, Copy)]
pub enum State<'a> {
    Holds(Value<'a>),
    Absent,
    Unknown,
}

#[derive(Clone, Copy)]
pub struct Write<'a> {
    pub step: Sighting<'a>,
    /// Where the new value came from.
    pub stored: Option<Sighting<'a>>,
    pub state: State<'a>,
}

pub struct History<'a> {
    pub initial: State<'a>,
    /// The oldest first.
    pub writes: Vec<Write<'a>>,
}

impl<'a> Write<'a> {
    pub fn of(step: Sighting<'a>, stored: Sighting<'a>) -> Write<'a> {
        Write { step, stored: Some(stored), state: State::Holds(stored.value) }
    }

    pub fn leaving(step: Sighting<'a>, state: State<'a>) -> Write<'a> {
        Write { step, stored: None, state }
    }
}

impl<'a> History<'a> {
    pub fn unknown_before(writes: Vec<Write<'a>>) -> History<'a> {
        History { initial: State::Unknown, writes }
    }

    pub fn state_at(&self, step: StepId) -> State<'a> {
        self.writes.iter().rfind(|it| it.step.moment.at < step).map_or(self.initial, |it| it.state)
    }
}

impl State<'_> {
    /// Nothing, nil, false and what is empty all stand for "not set".
    pub fn is_blank(self) -> bool {
        match self {
            State::Holds(value) => {
                !value.is_truthy() || (value.is_collection() && value.guessed().size() == Some(0))
            }
            State::Absent => true,
            State::Unknown => false,
        }
    }

    pub fn is_collection(self) -> bool {
        matches!(self, State::Holds(it) if it.is_collection())
    }

    /// Two objects of one class are alike unless their pictures show otherwise.
    pub fn is_like(self, other: State) -> bool {
        match (self, other) {
            // Whoever had a list cannot do with nil.
            (_, State::Holds(other)) if other.is_collection() && !self.is_collection() => false,
            _ if self.is_blank() && other.is_blank() => true,
            (State::Holds(own), State::Holds(other)) => own == other || are_alike(own, other),
            _ => false,
        }
    }
}

/// They may be one object at two steps.
pub fn are_alike(left: Value, right: Value) -> bool {
    alike(left.guessed(), right.guessed(), COMPARED_DEPTH)
}

fn alike(left: Value, right: Value, depth: usize) -> bool {
    let same = |left, right| left == right || depth == 0 || alike(left, right, depth - 1);
    match left.shape() {
        _ if left.class() != right.class() => false,
        _ if left.class() == "Proc" => left == right,
        Shape::Scalar | Shape::Symbol | Shape::Module | Shape::Printed => {
            left.text() == right.text()
        }
        _ if left.size().is_none() || right.size().is_none() => true,
        Shape::String => left.size() == right.size() && left.text() == right.text(),
        // An object gains variables as it is used.
        Shape::Object | Shape::Error => left
            .members()
            .all(|(name, own)| right.member(&name.key()).is_none_or(|other| same(own, other))),
        _ => {
            left.size() == right.size()
                && left
                    .members()
                    .zip(right.members())
                    .all(|(own, other)| same(own.0, other.0) && same(own.1, other.1))
        }
    }
}

pub fn latest(steps: &[StepId]) -> &[StepId] {
    &steps[steps.len().saturating_sub(EXAMINED)..]
}

pub fn of_variable<'a>(past: &Past<'a>, name: &str, before: StepId) -> History<'a> {
    let steps = latest(earlier(past.trace.shared_writes(name), before));
    let assigned = steps.iter().map(|&id| past.sighting(id));
    let assigned = assigned.filter(|it| !past.kept_its_value(it.moment));
    let mut writes: Vec<Write> = assigned.map(|it| Write::of(it, it)).collect();
    if name.starts_with(char::is_uppercase) {
        let calls = definitions(past, name, before);
        writes.extend(calls.filter_map(|(step, call)| match Use::on(call.object, &call.name)? {
            Use::SetsConstant => Some(Write::of(step, *call.positional().get(1)?)),
            _ => None,
        }));
        writes.sort_by_key(|it| it.step.moment.at);
    }
    History::unknown_before(writes)
}

pub fn of_method<'a>(past: &Past<'a>, name: &str, before: StepId) -> History<'a> {
    let calls = definitions(past, name, before)
        .filter(|(step, call)| {
            past.site(*step).is_test && Use::on(call.object, &call.name) == Some(Use::Redefines)
        })
        // A new body that the victim ran shows for itself who wrote it.
        .map(|(step, call)| {
            Write::leaving(
                step,
                if call.message.has_block { State::Absent } else { State::Unknown },
            )
        });
    History::unknown_before(calls.collect())
}

/// The messages that define something, and whose first argument is this name.
fn definitions<'a>(
    past: &Past<'a>,
    name: &str,
    before: StepId,
) -> impl Iterator<Item = (Sighting<'a>, Invocation<'a>)> {
    effects(past, EffectKind::Definition, before).filter(move |(_, call)| {
        call.positional().first().is_some_and(|it| it.value.guessed().text() == name)
    })
}

/// Those of earlier tests and of the test in question.
pub fn effects<'a>(
    past: &Past<'a>,
    kind: EffectKind,
    before: StepId,
) -> impl Iterator<Item = (Sighting<'a>, Invocation<'a>)> {
    let tests = past.process.segments().first().map_or(0, |it| past.process.steps_in(it).start);
    let all = past.trace.effects();
    let own = all[all.partition_point(|it| it.step < tests)..].iter();
    own.take_while(move |it| it.step < before && past.spend(1))
        .filter(move |it| it.kind == kind)
        .filter_map(|it| Some((past.sighting(it.step), Invocation::of_step(past, it.step)?)))
}

pub fn of_member<'a>(past: &Past<'a>, object: Value<'a>, key: &str, before: StepId) -> History<'a> {
    let changed = changes::certain(past, object, before);
    let mut writes: Vec<Write> = latest(&changed)
        .iter()
        .take_while(|_| past.spend(4))
        .filter_map(|&id| member_write(past, object, key, id))
        .collect();
    if object.shape() == Shape::Object
        && !key.starts_with('@')
        && object.first_seen() < Some(past.start)
    {
        let fetches = past.program.ids().filter(|&site| {
            let message = past.program[site].message().filter(|it| it.has_block);
            message.is_some_and(|it| Summary::by_name(&it.name).has(Does::HasDefault))
        });
        let steps = fetches.flat_map(|it| latest(earlier(past.trace.steps_of(it), before)));
        writes.extend(steps.filter_map(|&id| cache_fill(past, object, key, id)));
        writes.sort_by_key(|it| it.step.moment.at);
    }
    let birth = past.first_sighting(object);
    let born_with = birth.and_then(|it| stores::birth(past, it, inside).under(object, key));
    let first = changed.first().map(|&id| changes::before(past, object, id));
    let initial = match (born_with, first.filter(|it| it.is_transparent() && it.has_all_members()))
    {
        (_, Some(first)) => first.member(key).map_or(State::Absent, State::Holds),
        (Some(stored), _) => State::Holds(stored.value),
        _ if birth.is_some_and(|it| matches!(past.site(it).kind, Kind::Hash)) => State::Absent,
        _ => State::Unknown,
    };
    History { initial, writes }
}

fn member_write<'a>(
    past: &Past<'a>,
    object: Value<'a>,
    key: &str,
    id: StepId,
) -> Option<Write<'a>> {
    let (store, step) = (containers::change(past, object, id), past.sighting(id));
    if let Some(stored) = store.under(object, key) {
        return Some(Write::of(step, stored));
    }
    // A set knows its members by themselves.
    let mut added =
        store.stored.iter().filter(|(own, _)| own.is_none() && object.shape() == Shape::Object);
    if let Some((_, stored)) = added.find(|(_, it)| it.value.key() == key) {
        return Some(Write::of(step, *stored));
    }
    let mut copies = store.copied.iter().rev();
    if let Some((from, value)) = copies.find_map(|it| Some((*it, it.guessed().member(key)?))) {
        let stored = inside(past, from, &Place::Key(key.to_owned()), value, id);
        let stored = stored.and_then(|it| it.sighting());
        return Some(Write { step, stored, state: State::Holds(value) });
    }
    let is_removed = store.removed.is_some_and(|own| object.same_key(&own, key));
    let (old, new) = (changes::before(past, object, id).guessed(), object.at(id));
    let is_swept = new.has_all_members() && old.member(key).is_some() && new.member(key).is_none();
    (is_removed || store.resets || is_swept).then(|| Write::leaving(step, State::Absent))
}

/// A library's cache keeps what the block of its `fetch` gives.
fn cache_fill<'a>(past: &Past<'a>, cache: Value<'a>, key: &str, id: StepId) -> Option<Write<'a>> {
    let call = Invocation::of_step(past, id).filter(|it| {
        it.object == Some(cache) && it.does(Does::HasDefault) && it.method(past).is_none()
    })?;
    call.positional().first().filter(|it| cache.same_key(&it.value.key(), key))?;
    Some(Write::of(past.sighting(id), *call.block_results(past).last()?))
}
