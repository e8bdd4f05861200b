//! The strings that a program kept under a name, from which a gate can tell the secrets in a report.

use girb_trace::{Kind, Program, Role, Shape, Site, Trace};
use rustc_hash::{FxHashMap, FxHashSet};

/// A report draws on the latest values of a place, and a loop may have made a million.
const MAX_OF_ONE_NAME: usize = 100;
const MAX_IN_ALL: usize = 20_000;

/// Each name with its value, the latest last.
pub fn strings(program: &Program, trace: &Trace) -> Vec<(String, String)> {
    let mut seen = FxHashMap::<&str, FxHashSet<_>>::default();
    let steps = (0..trace.end()).rev().filter(|&id| !trace.step(id).is_start);
    let named = steps.filter_map(|id| {
        let (name, value) = (name_of(&program[trace.step(id).site])?, trace.value(id).guessed());
        let values = (value.shape() == Shape::String).then(|| seen.entry(name).or_default())?;
        let is_new = values.len() < MAX_OF_ONE_NAME && values.insert(value.text());
        is_new.then(|| (name.to_owned(), value.text().into_owned()))
    });
    let mut strings: Vec<_> = named.take(MAX_IN_ALL).collect();
    strings.reverse();
    strings
}

fn name_of(site: &Site) -> Option<&str> {
    match (site.written(), &site.role, &site.kind) {
        (Some((name, _)), ..) => Some(name),
        (_, Role::Keyed(key), _) => Some(key),
        (.., Kind::Read(variable)) => Some(&variable.name),
        // As in `user.password`.
        (.., Kind::Call(call)) => Some(&call.name),
        _ => None,
    }
}
