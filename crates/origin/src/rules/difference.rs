//! Where the value that an assertion got differs from the one that it expected.

use girb_trace::{Does, Shape, Summary, Value};

use crate::edges::invocation::{Invocation, pairs};
use crate::edges::past::{Past, Sighting};

/// How deep two structures are compared.
const DEPTH: usize = 6;
/// Where text is only missing, what is wrong is how its neighbours meet.
const CONTEXTS: [usize; 5] = [0, 1, 2, 4, 8];

pub struct Difference<'a> {
    /// The way to the first part that differs, such as `[2][:name]`. Empty for the whole.
    pub path: String,
    /// Either is missing where only the other side has that part.
    pub expected: Option<Value<'a>>,
    pub actual: Option<Value<'a>>,
}

/// What an assertion compared `actual` with.
pub fn expected<'a>(
    past: &Past<'a>,
    assertion: &Invocation<'a>,
    actual: Sighting<'a>,
) -> Option<Value<'a>> {
    let given = assertion.positional();
    let matcher = given.first().filter(|it| it.value.class().starts_with("RSpec::"));
    let (name, candidates) = match matcher.and_then(|it| Invocation::at(past, it.moment)) {
        // The hash of `eq(a: 1)` has no step.
        Some(matcher) if !pairs(&matcher.operands).is_empty() => return None,
        Some(matcher) => (matcher.name.to_string(), matcher.arguments().collect()),
        None => (assertion.name.to_string(), given),
    };
    let is_negated = Summary::by_name(&assertion.name).has(Does::Denies);
    let compares = Summary::by_name(&name).has(Does::ExpectsEqual);
    let other = candidates.into_iter().find(|it| it.moment.at != actual.moment.at);
    other.filter(|_| compares && !is_negated).map(|it| it.value.at(assertion.moment.time))
}

impl<'a> Difference<'a> {
    /// Nothing, if the pictures do not show one.
    pub fn between(expected: Value<'a>, actual: Value<'a>) -> Option<Difference<'a>> {
        compare(expected, actual, String::new(), DEPTH)
    }

    /// Pieces of the actual text that the expected one lacks, for finding it in other values: all that
    /// lies between their common ends, and then only where they first part.
    pub fn telltales(&self) -> Vec<String> {
        let texts = [self.expected, self.actual].map(|it| whole_text(it?));
        let [Some(expected), Some(actual)] = &texts else { return Vec::new() };
        let same = |(left, right): (char, char)| (left == right).then_some(left.len_utf8());
        let head: usize = expected.chars().zip(actual.chars()).map_while(same).sum();
        let ends = expected[head..].chars().rev().zip(actual[head..].chars().rev());
        let tail = actual.len() - ends.map_while(same).sum::<usize>();
        let piece = |before: usize, end: usize| {
            let start = actual.floor_char_boundary(head.saturating_sub(before));
            Some(&actual[start..actual.ceil_char_boundary(end)]).filter(|it| !expected.contains(it))
        };
        let between = CONTEXTS.iter().find_map(|&bytes| piece(bytes, tail + bytes));
        let first = CONTEXTS[1..].iter().find_map(|&bytes| piece(bytes, head + 1));
        between.into_iter().chain(first).map(str::to_owned).collect()
    }
}

fn whole_text(value: Value) -> Option<String> {
    (value.shape() == Shape::String && value.size().is_some()).then(|| value.text().into_owned())
}

fn compare<'a>(
    expected: Value<'a>,
    actual: Value<'a>,
    path: String,
    depth: usize,
) -> Option<Difference<'a>> {
    let whole = |path| Some(Difference { path, expected: Some(expected), actual: Some(actual) });
    if expected == actual {
        return None;
    }
    // A subclass, such as Rails' hash with indifferent access, compares like its parent.
    let is_alike = expected.shape() == actual.shape()
        && (actual.is_collection() || actual.shape() == Shape::String);
    if expected.kind() != actual.kind() && !is_alike {
        return whole(path);
    }
    match actual.shape() {
        Shape::Array | Shape::Hash | Shape::Record | Shape::Object => {
            expected.size().and(actual.size()).filter(|_| depth > 0)?;
            let name = |key: Value| match actual.shape() {
                Shape::Array | Shape::Hash => format!("{path}[{}]", key.show()),
                _ => format!("{path}.{}", key.text().trim_start_matches('@')),
            };
            let lone = |key, expected, actual| Difference { path: name(key), expected, actual };
            let changed =
                expected.members().find_map(|(key, wanted)| match actual.member(&key.key()) {
                    Some(got) => compare(wanted, got, name(key), depth - 1),
                    None => actual.has_all_members().then(|| lone(key, Some(wanted), None)),
                });
            changed.or_else(|| {
                let mut members = actual.members().filter(|_| expected.has_all_members());
                let (key, extra) =
                    members.find(|(key, _)| expected.member(&key.key()).is_none())?;
                Some(lone(key, None, Some(extra)))
            })
        }
        Shape::String => (whole_text(expected)? != whole_text(actual)?).then(|| whole(path))?,
        _ => (expected.text() != actual.text()).then(|| whole(path))?,
    }
}

#[cfg(test)]
mod tests {
    use girb_trace::sketch::{Fake, Fake::*, Sketch};

    use super::*;
    use crate::testing::{last, past};

    /// The path, both parts, and the telltales.
    fn difference(expected: Fake, actual: Fake) -> Option<String> {
        let run =
            Sketch::of("$wanted\n$got").step("$wanted", expected).step("$got", actual).finish();
        let past = past(&run);
        let got = last(&past, "$got");
        let found =
            Difference::between(last(&past, "$wanted").value.at(got.moment.time), got.value)?;
        let [expected, actual] =
            [found.expected, found.actual].map(|it| it.map_or("-".into(), Value::show));
        Some(format!("{} {expected} {actual} {}", found.path, found.telltales().join("|")))
    }

    #[test]
    fn the_first_part_that_differs_is_found() {
        let row = |id, total| {
            Hash(id, vec![(Symbol("n"), Integer(1)), (Symbol("total"), Integer(total))])
        };
        let (wanted, got) =
            (Array(1, vec![row(2, 5), row(3, 7)]), Array(4, vec![row(5, 5), row(6, 8)]));
        assert_eq!(difference(wanted, got).unwrap(), "[1][:total] 7 8 ");
        let list = |id, size| Array(id, (0..size).map(Integer).collect());
        assert_eq!(difference(list(1, 3), list(2, 2)).unwrap(), "[2] 2 - ");
        assert_eq!(difference(list(1, 2), list(2, 3)).unwrap(), "[2] - 2 ");
        assert_eq!(difference(list(1, 2), list(2, 2)), None);
    }

    #[test]
    fn missing_text_is_told_by_what_then_meets() {
        assert!(difference(Text(1, "a+b"), Text(2, "a%b")).unwrap().ends_with(" %|a%"));
        assert!(difference(Text(1, "née, 5"), Text(2, "né 5")).unwrap().ends_with(" é |é "));
    }
}
