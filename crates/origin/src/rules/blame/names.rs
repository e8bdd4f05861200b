//! A name that does not exist: the code is wrong, whatever its values.

use girb_trace::{Home, Kind, Value};

use crate::edges::invocation::Invocation;
use crate::edges::past::Past;
use crate::rules::anomalies::has_had_other_kinds;
use crate::rules::fault::Blame;
use crate::rules::raise_site::{RaiseSite, Thrown};

/// A variable, a constant or a bare method name.
pub fn unknown<'a>(past: &Past<'a>, thrown: &Thrown, raise: RaiseSite) -> Option<Blame<'a>> {
    let (program, missing) = (past.program, &thrown.exception.name);
    let scope = program[past.trace.step(raise.after).site].scope;
    let site = (scope..program[scope].end).find(|&id| {
        let name = match &program[id].kind {
            Kind::Call(message) => &message.name,
            Kind::Read(variable) if variable.home != Home::Instance => &variable.name,
            _ => return false,
        };
        **name == **missing && program.line_of(id) == raise.line
    })?;
    // The variables that are in reach: those set earlier in the scopes around it.
    let in_reach =
        (program.method_of(site)..site).filter(|&id| program.is_within(site, program[id].scope));
    let locals = in_reach
        .filter_map(|id| program[id].written())
        .filter(|(_, home)| matches!(home, Home::Local(_)));
    let names =
        locals.map(|(name, _)| name).chain(thrown.exception.known_names.iter().map(String::as_str));
    Some(Blame::Code(site, undefined(missing, "is not defined", nearest(missing, names))))
}

/// A method that the receiver lacks, when the receiver is right and the name is wrong.
pub fn misspelt<'a>(
    past: &Past<'a>,
    thrown: &Thrown,
    receiver: Value<'a>,
    call: &Invocation<'a>,
) -> Option<Blame<'a>> {
    let missing = &thrown.exception.name;
    let near = nearest(missing, thrown.exception.known_names.iter().map(String::as_str));
    let is_slip =
        near.is_some_and(|it| strsim::osa_distance(it, missing) <= 1 + usize::from(it.len() > 5));
    let is_hidden = !thrown.message().starts_with("undefined");
    let worked_before = call.receiver.is_some_and(|it| has_had_other_kinds(past, it));
    if receiver.is_nil() || worked_before || !(call.receiver.is_none() || is_hidden || is_slip) {
        return None;
    }
    let reason = if is_hidden {
        undefined(missing, "may not be called from here", None)
    } else {
        undefined(missing, &format!("is not a method of {}", receiver.show()), near)
    };
    Some(Blame::Code(call.moment.site, reason))
}

fn nearest<'n>(missing: &str, names: impl Iterator<Item = &'n str>) -> Option<&'n str> {
    let similarity =
        |name: &str| strsim::jaro_winkler(&name.to_lowercase(), &missing.to_lowercase());
    let distance = |name: &str| strsim::osa_distance(name, missing);
    let is_word =
        |name: &str| name.starts_with(|first: char| first.is_alphabetic() || first == '_');
    let near = names.filter(|it| {
        *it != missing
            && is_word(it)
            && similarity(it) >= 0.8
            && distance(it) <= (missing.len() / 4).max(1)
    });
    near.min_by(|left, right| {
        distance(left).cmp(&distance(right)).then(similarity(right).total_cmp(&similarity(left)))
    })
}

fn undefined(name: &str, problem: &str, near: Option<&str>) -> String {
    match near {
        Some(near) => format!("`{name}` {problem}, but `{near}` is"),
        None => format!("`{name}` {problem}"),
    }
}

#[cfg(test)]
mod tests {
    use girb_trace::sketch::{Fake::*, Sketch};

    use super::*;
    use crate::testing::origin;

    #[test]
    fn only_a_name_that_is_close_is_offered() {
        assert_eq!(nearest("upcsae", ["upto", "upcase!", "upcase"].into_iter()), Some("upcase"));
        assert_eq!(nearest("total", ["tally", "to_a"].into_iter()), None);
    }

    #[test]
    fn a_local_variable_in_reach_is_offered() {
        let run = Sketch::of("total = 1\ntotl")
            .step("1", Integer(1))
            .step("total = 1", Integer(1))
            .start("totl")
            .raise("NameError", "undefined local variable or method 'totl'", 2, &[]);
        assert_eq!(origin(&run), Some((2, "`totl` is not defined, but `total` is".to_owned())));
    }
}
