//! The shared state that a step read.

use girb_trace::{Home, Kind, Shape, StepId, Use, Value};

use super::dependence::{Dependency, Need, key_read_by};
use super::history::{self, History, Spot};
use super::victim::Victim;
use crate::edges::containers;
use crate::edges::invocation::Invocation;
use crate::edges::past::{Aspect, earlier};

/// How deep the members of a value that is used whole are looked at, and how many on one level.
const DEPTH: usize = 3;
const MEMBERS: usize = 50;
const KEYS: usize = 50;

pub struct Read {
    pub spot: Spot,
    /// It is only one of many things that the step may have looked at.
    pub is_vague: bool,
}

pub fn of<'a>(victim: &Victim<'_, 'a>, dependency: &Dependency<'a>) -> Vec<Read> {
    let (past, sighting) = (victim.past, dependency.sighting);
    let (mut exact, mut vague) = (Vec::new(), Vec::new());
    let member = |object: Value, key: &str| Spot::Member(object.identity(), key.to_owned());
    match &past.site(sighting).kind {
        Kind::Read(variable) | Kind::Write { variable, operator: Some(_) } => match variable.home {
            Home::Global | Home::Constant => exact.push(Spot::Variable(variable.name.to_string())),
            Home::Instance => {
                exact.extend(past.self_at(sighting.moment).map(|it| member(it, &variable.name)))
            }
            Home::Local(_) => {}
        },
        Kind::Call(_) => {
            if let Some(call) = Invocation::at(past, sighting.moment) {
                exact.push(Spot::Method(call.name.to_string()));
                if call.method(past).is_none() {
                    exact.extend(key_read_by(&call).map(|(object, key)| member(object, &key)));
                    vague = victim.surroundings.consulted_by(&call, sighting.value);
                }
            }
        }
        _ => {}
    }
    match &dependency.need {
        _ if sighting.aspect != Aspect::Result || !sighting.value.is_unique() => {}
        Need::Key(key) => exact.push(member(sighting.value, key)),
        Need::Whole => vague.extend(within(victim, sighting.value)),
        Need::Identity => {}
    }
    let exact = exact.into_iter().map(|spot| Read { spot, is_vague: false });
    exact.chain(vague.into_iter().map(|spot| Read { spot, is_vague: true })).collect()
}

/// The places in a value, and in its members, that were written before the victim began.
fn within<'a>(victim: &Victim<'_, 'a>, value: Value<'a>) -> Vec<Spot> {
    let (past, mut spots, mut level) = (victim.past, Vec::new(), vec![value.guessed()]);
    for _ in 0..DEPTH {
        for object in level.iter().filter(|it| it.shape() != Shape::Module) {
            let changes = earlier(object.changes(), past.start);
            if changes.last().is_none_or(|&id| victim.earlier_test(id).is_none()) {
                continue;
            }
            if !matches!(object.shape(), Shape::Hash | Shape::Record) {
                spots.push(Spot::Contents(object.identity()));
                continue;
            }
            for &id in changes.iter().rev().take(KEYS) {
                let store = containers::change(past, *object, id);
                let swept = store.resets.then(|| object.at(id.saturating_sub(1)).guessed());
                let copied = store.copied.iter().copied().chain(swept);
                let copied = copied.flat_map(|it| it.guessed().members()).map(|(key, _)| key.key());
                let keys = store.stored.iter().filter_map(|(key, _)| key.clone());
                let keys = keys.chain(store.removed.clone()).chain(copied).take(KEYS);
                spots.extend(keys.map(|key| Spot::Member(object.identity(), key)));
            }
        }
        let members = level.iter().filter(|it| it.is_transparent()).flat_map(|it| it.members());
        level = members.map(|(_, it)| it).filter(|it| it.is_unique()).take(MEMBERS).collect();
    }
    spots
}

pub fn history<'a>(victim: &Victim<'_, 'a>, spot: &Spot, before: StepId) -> Option<History<'a>> {
    let (past, surroundings) = (victim.past, &victim.surroundings);
    Some(match spot {
        Spot::Variable(name) => history::of_variable(past, name, before),
        Spot::Member(object, key) => {
            history::of_member(past, past.trace.find(*object, before)?, key, before)
        }
        Spot::Method(name) => history::of_method(past, name, before),
        Spot::File(path) => surroundings.of_file(path, before),
        Spot::Directory => surroundings.of_use(Use::ChangesDirectory, before),
        Spot::Clock => surroundings.of_use(Use::SetsClock, before),
        Spot::Contents(_) => return None,
    })
}
