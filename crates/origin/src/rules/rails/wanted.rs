//! What an assertion looked for.

use girb_trace::{Convention, Does, Shape, Value};

use super::scene::Scene;
use crate::edges::invocation::{Invocation, pairs};
use crate::edges::past::Aspect;
use crate::rules::difference::Difference;

#[derive(Default)]
pub struct Wanted<'a> {
    /// The values in the assertion, other than the one that it examined, with their members.
    pub values: Vec<Value<'a>>,
    /// The strings among them, and what their regular expressions spell out.
    pub texts: Vec<String>,
    /// The classes, ids and attribute values of its selectors, the innermost first.
    pub names: Vec<String>,
    /// The keys that lead to the part of a document that is wrong, the innermost first.
    pub keys: Vec<String>,
    /// It wanted none of this to be there.
    pub is_absence: bool,
}

impl<'a> Wanted<'a> {
    pub fn of(scene: &Scene<'_, 'a>) -> Wanted<'a> {
        let (past, mut wanted) =
            (scene.past, Wanted { is_absence: scene.denies(), ..Wanted::default() });
        let path = differing_pair(scene).unwrap_or_else(|| scene.failing.path.to_owned());
        wanted.keys = path
            .rsplit(['[', ']', '.', '"', ':'])
            .filter(|it| is_name(it))
            .map(str::to_owned)
            .collect();
        let mut selectors = Vec::new();
        for call in scene.questions() {
            let strings = call
                .arguments()
                .map(|it| it.value.guessed())
                .filter(|it| matches!(it.shape(), Shape::String | Shape::Symbol));
            let strings: Vec<Value> = strings.collect();
            if Convention::Selects.covers(&call.name) {
                let count = strings.first().map_or(0, |it| 1 + it.text().matches('?').count());
                selectors.extend(strings.iter().take(count).copied());
                wanted
                    .names
                    .extend(strings.iter().take(count).skip(1).map(|it| it.text().into_owned()));
                wanted
                    .names
                    .extend(strings.first().into_iter().flat_map(|it| names_in(&it.text())));
                let counts =
                    pairs(&call.operands).into_iter().filter(|it| it.0 == ":count").map(|it| it.1);
                let mut counts = counts.chain(call.positional());
                wanted.is_absence |=
                    counts.any(|it| it.value.is_zero() || it.value.class() == "FalseClass");
            } else if call.does(Does::ByKey) {
                wanted.keys.extend(strings.iter().rev().map(|it| it.text().into_owned()));
            }
        }
        let Some(assertion) = &scene.assertion else { return wanted };
        let actual = scene.failing.trail.first().filter(|_| scene.failing.thrown.is_assertion());
        let actual = actual
            .filter(|_| !Convention::Selects.covers(&assertion.name))
            .map(|it| it.moment.site);
        let given = scene.slice.iter().map(|(_, it)| it).filter(|it| {
            let (site, scope) = (it.moment.site, past.site(**it).scope);
            it.aspect == Aspect::Result
                && past.program.is_within(site, assertion.moment.site)
                && scope == past.program[assertion.moment.site].scope
                && actual.is_none_or(|actual| !past.program.is_within(site, actual))
        });
        for value in given.map(|it| it.value).chain(scene.failing.expected).map(Value::guessed) {
            let members = value.members().map(|(_, it)| it).filter(|_| value.is_collection());
            wanted.values.extend(members.chain([value]).filter(|it| !selectors.contains(it)));
        }
        wanted.texts = wanted
            .values
            .iter()
            .filter_map(|it| spelt(*it))
            .filter(|it| !it.trim().is_empty())
            .collect();
        wanted.texts.dedup();
        wanted
    }
}

/// The way to the first part that differs from what a matcher such as `include("a" => 1)` was given.
fn differing_pair(scene: &Scene) -> Option<String> {
    let (past, assertion) = (scene.past, scene.assertion.as_ref()?);
    let matcher = Invocation::at(past, assertion.arguments().next()?.moment)?;
    let actual =
        scene.failing.trail.first().filter(|it| it.value.shape() == Shape::Hash)?.value.guessed();
    pairs(&matcher.operands).into_iter().find_map(|(key, wanted)| match actual.member(&key) {
        Some(got) => {
            Some(format!("{key}.{}", Difference::between(wanted.value.guessed(), got)?.path))
        }
        None => Some(key),
    })
}

fn is_name(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
}

/// A tag counts only where the selector has nothing else.
fn names_in(selector: &str) -> Vec<String> {
    let is_part = |it: char| it.is_alphanumeric() || "_-/".contains(it);
    let after = |marks: &'static [char]| {
        let rests = selector
            .match_indices(marks)
            .map(|(at, _)| selector[at + 1..].trim_start_matches(['"', '\'']));
        rests.filter_map(|rest| rest.split(|it| !is_part(it)).next()).filter(|it| !it.is_empty())
    };
    let mut names: Vec<String> = after(&['.', '#', '=']).map(str::to_owned).collect();
    if names.is_empty() && !selector.contains('?') {
        names.extend(
            selector.split(|it| !is_part(it)).rfind(|it| is_name(it)).map(|tag| format!("<{tag}")),
        );
    }
    names.reverse();
    names
}

/// Of a regular expression, its longest stretch of plain text.
fn spelt(value: Value) -> Option<String> {
    if value.class() != "Regexp" {
        return (value.shape() == Shape::String).then(|| value.text().into_owned());
    }
    let source = value.text();
    let mut characters = source.get(1..source.rfind('/')?)?.chars();
    let mut stretches = vec![String::new()];
    while let Some(next) = characters.next() {
        let plain = match next {
            '\\' => characters.next().filter(|it| !it.is_alphanumeric()),
            _ => Some(next).filter(|it| !"^$.*+?()[]{}|".contains(*it)),
        };
        match plain {
            Some(plain) => stretches.last_mut()?.push(plain),
            None => stretches.push(String::new()),
        }
    }
    stretches.into_iter().max_by_key(String::len)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_selector_gives_its_names_from_the_inside_out() {
        assert_eq!(names_in("div#cart a.cancel[href='/x']"), ["/x", "cancel", "cart"]);
        assert_eq!(names_in("ul > li"), ["<li"]);
    }
}
