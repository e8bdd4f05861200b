//! Values that differ from their peers, and steps that are known to surprise.

use rustc_hash::FxHashMap;

use super::containers::Place;
use super::invocation::Invocation;
use super::{Aspect, Run, Sighting};
use crate::program::{Home, Kind, Role, Style};
use crate::trace::{Shape, Value};

/// How far back the peers of a value are looked for.
const HISTORY: u32 = 300_000;

impl<'a> Run<'a> {
    /// For each sighting, a value of another kind that its expression gave before `before`.
    pub(super) fn peers(&self, sightings: &[Sighting<'a>], before: u32) -> Vec<Option<Value<'a>>> {
        let differs = |peer: Value| peer.kind() != sightings[0].value.kind();
        let mut found: FxHashMap<_, Option<Value>> =
            sightings.iter().map(|it| (it.moment.node, None)).collect();
        for id in before.saturating_sub(HISTORY)..before.min(self.trace.end()) {
            let event = self.trace.event(id);
            if let Some(peer @ None) = found.get_mut(&event.node).filter(|_| !event.is_start) {
                *peer =
                    Some(self.trace.value(id)).filter(|value| !value.is_nil() && differs(*value));
            }
        }
        sightings
            .iter()
            .map(|it| found[&it.moment.node].filter(|_| it.aspect == Aspect::Result))
            .collect()
    }

    pub(super) fn has_had_other_kinds(&self, sighting: Sighting<'a>) -> bool {
        self.peers(&[sighting], sighting.moment.at)[0].is_some()
    }

    /// For a member that was read, a value of another kind that a like record has in its place.
    pub(super) fn peer_in_other_records(&self, read: Sighting<'a>) -> Option<Value<'a>> {
        let lookup = self.lookup(&self.invocation(read.moment)?)?;
        let (record, Place::Key(key)) = (lookup.container, &lookup.place) else { return None };
        let history = (read.moment.at.saturating_sub(HISTORY / 10)..read.moment.at)
            .map(|id| self.trace.value(id));
        let is_alike = |it: &Value| {
            it.shape() == record.shape()
                && it.size() == record.size()
                && it.class() == record.class()
        };
        let mut members =
            history.filter(is_alike).filter(|it| *it != record).filter_map(|it| it.member(key));
        members.find(|it| !it.is_nil() && it.kind() != read.value.kind())
    }

    /// The element that does not fit among those that a call sorted, compared or added up.
    pub(super) fn odd_element(
        &self,
        call: &Invocation<'a>,
        is_type_error: bool,
    ) -> Option<Value<'a>> {
        let combines = ["sort", "min", "max", "sum", "inject", "reduce"]
            .iter()
            .any(|it| call.name.starts_with(it));
        let list = call.object.filter(|_| combines)?;
        let mut values: Vec<Value> = self.mapped(call).iter().map(|it| it.value).collect();
        if values.is_empty() {
            values = list.members().map(|(_, member)| member).collect();
        }
        let width = values
            .iter()
            .map(|it| if it.shape() == Shape::Array { it.members().len() } else { 0 })
            .min()?;
        let column = |index| {
            values
                .iter()
                .filter_map(|row| row.members().nth(index))
                .map(|(_, it)| it)
                .collect::<Vec<_>>()
        };
        let not_numbers =
            || values.iter().copied().find(|it| is_type_error && it.kind() != "Numeric");
        let in_columns = || (0..width).find_map(|index| odd_one_out(&column(index)));
        odd_one_out(&values).or_else(in_columns).or_else(not_numbers)
    }

    /// Why a step deserves a look, going by its values alone.
    pub(super) fn surprise(&self, sighting: Sighting<'a>) -> Option<String> {
        if let Some(error) = self.swallowed(sighting) {
            return Some(format!("this `rescue` swallowed {}", error.show()));
        }
        let call = self.invocation(sighting.moment)?;
        let (expression, given) =
            (self.program.expression(sighting.moment.node), call.positional());
        let (object, last) = (call.object?, given.last().map(|it| it.value));
        let is_mutable =
            |it: Value| it.is_unique() && !it.is_frozen() && it.shape() != Shape::Module;
        if call.is(&["/"])
            && let (Some(left), Some(right)) = (object.integer(), last?.integer())
        {
            let loses = left.checked_rem(right)? != 0;
            return loses.then(|| {
                format!(
                    "{left} / {right} is a division of integers, so it gives {}",
                    sighting.value.show()
                )
            });
        }
        if call.is(&["to_i", "to_f"]) && object.shape() == Shape::String {
            let is_exact =
                object.text().trim().parse::<f64>().ok() == sighting.value.text().parse().ok();
            return (!is_exact).then(|| {
                format!("`{}` turned {} into {}", call.name, object.show(), sighting.value.show())
            });
        }
        let repeats = match &*object.text() {
            "Array" => given.len() == 2,
            "Hash" => given.len() == 1,
            _ => false,
        };
        if repeats && call.is(&["new"]) && object.shape() == Shape::Module {
            let shared = last.filter(|it| {
                is_mutable(*it) && !self.trace.changes(*it, self.trace.end()).is_empty()
            });
            return shared.map(|_| format!("`{expression}` shares one object among all its places, and that object is changed later"));
        }
        let is_core = object.is_collection() || object.shape() == Shape::String;
        // Libraries pass buffers around to be filled.
        let fills = self.program.file_of(sighting.moment.node).source.is_library
            && !call.name.ends_with('!');
        if call.call.mutates() && is_core && !fills && self.is_borrowed(call.receiver?) {
            return Some(format!(
                "`{expression}` changes in place an object that other code holds too"
            ));
        }
        None
    }

    /// Whether a method got an object as its argument or from a constant, and so does not own it.
    fn is_borrowed(&self, receiver: Sighting<'a>) -> bool {
        self.follow(receiver).steps.iter().take(6).any(|step| match &self.node(*step).kind {
            Kind::Parameter { .. } => {
                self.program.scope_of(step.moment.node).style == Style::Method
                    && step.moment.frame == receiver.moment.frame
            }
            Kind::Read(variable) => {
                variable.home == Home::Constant || variable.name.starts_with("@@")
            }
            _ => false,
        })
    }

    /// The error that was rescued by the clause which gave this value.
    pub(super) fn swallowed(&self, sighting: Sighting<'a>) -> Option<Value<'a>> {
        let mut lineage = self.program.lineage(sighting.moment.node).take_while(|&id| {
            id == sighting.moment.node || !matches!(self.program[id].kind, Kind::Call(_))
        });
        let clause = lineage.find(|&id| matches!(self.program[id].kind, Kind::Rescue))?;
        let is_result = matches!(self.node(sighting).role, Role::Value | Role::Assigned);
        self.latest_within(clause + 1, sighting.moment.previous)
            .filter(|_| is_result)
            .map(|it| it.value)
    }
}

/// A nil if there is one, or else a value of the rarest kind. Of two kinds as rare, text is the odd one.
pub fn odd_one_out<'a>(values: &[Value<'a>]) -> Option<Value<'a>> {
    if let Some(nil) = values.iter().find(|value| value.is_nil()) {
        return Some(*nil);
    }
    let mut kinds: Vec<(Value, usize)> = Vec::new();
    for value in values {
        match kinds.iter_mut().find(|(first, _)| first.kind() == value.kind()) {
            Some((_, count)) => *count += 1,
            None => kinds.push((*value, 1)),
        }
    }
    let rarest =
        kinds.iter().rev().min_by_key(|(value, count)| (*count, value.shape() != Shape::String));
    rarest.filter(|_| kinds.len() > 1).map(|(value, _)| *value)
}
