//! The strings that a program kept under a name, from which a gate can tell the secrets in a report.

use girb_trace::{Does, Kind, Program, Role, Shape, SiteId, Summary, Trace};
use rustc_hash::{FxHashMap, FxHashSet};

/// A report draws on the latest values of a place, and a loop may have made a million.
const MAX_OF_ONE_NAME: usize = 100;
const MAX_IN_ALL: usize = 20_000;

/// Each name with its value, the latest last.
pub fn strings(program: &Program, trace: &Trace) -> Vec<(String, String)> {
    let mut seen = FxHashMap::<SiteId, FxHashSet<_>>::default();
    let steps = (0..trace.end()).rev().filter(|&id| !trace.step(id).is_start);
    let named = steps.filter_map(|id| {
        let (site, value) = (trace.step(id).site, trace.value(id).guessed());
        let values = (value.shape() == Shape::String).then(|| seen.entry(site).or_default())?;
        let is_new = values.len() < MAX_OF_ONE_NAME && values.insert(value.text());
        Some((is_new.then(|| name_of(program, site))??, value.text().into_owned()))
    });
    let mut strings: Vec<_> = named.take(MAX_IN_ALL).collect();
    strings.reverse();
    strings.extend(trace.named_in_facts().collect::<FxHashSet<_>>().into_iter().take(MAX_IN_ALL));
    strings
}

/// A lookup is named by its whole expression, whose last word is the key.
fn name_of(program: &Program, id: SiteId) -> Option<String> {
    let site = &program[id];
    Some(match (site.written(), &site.role, &site.kind) {
        (Some((name, _)), ..) => name.to_owned(),
        (_, Role::Keyed(key), _) => key.to_string(),
        (_, Role::Entry, _) => {
            program.expression(program.children(site.parent).take_while(|&it| it < id).last()?)
        }
        (.., Kind::Read(variable)) => variable.name.to_string(),
        (.., Kind::Call(call)) if Summary::by_name(&call.name).has(Does::ByKey) => {
            program.expression(id)
        }
        // As in `user.password`.
        (.., Kind::Call(call)) => call.name.to_string(),
        _ => return None,
    })
}
