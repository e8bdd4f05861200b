//! Steps and values as sentences, from recorded facts alone.

use girb_trace::{Kind, Shape, Value, bare};

use crate::edges::conditions;
use crate::edges::past::{Aspect, Past, Sighting};

/// Such as "`price * count` is 12".
pub fn statement(past: &Past, sighting: Sighting) -> String {
    let (expression, value, class) =
        (past.expression(sighting), sighting.value.show(), sighting.value.class());
    let is_known = !sighting.value.is_transparent() || sighting.value.size().is_some();
    match (sighting.aspect, &past.site(sighting).kind) {
        (Aspect::Element, _) => format!("`{expression}` gave the element {value}"),
        (Aspect::Changed, _) if sighting.value.is_transparent() && is_known => {
            format!("`{expression}` changed this {class} to {value}")
        }
        (Aspect::Changed, _) => {
            format!("`{expression}` changed this {class}{}", given(past, sighting))
        }
        (Aspect::Touched, _) => {
            format!("`{expression}` may have changed this {class}{}", given(past, sighting))
        }
        (Aspect::Stored, _) => format!("`{expression}` stored {value} in the record"),
        (Aspect::Wrote, _) => {
            format!("`{expression}` wrote to the database{}", given(past, sighting))
        }
        (Aspect::Gathered, _) => format!("`{expression}` passed {value}"),
        (_, Kind::Literal | Kind::Array | Kind::Hash) if !is_known => {
            format!("`{expression}` is made here")
        }
        (_, Kind::Literal) => format!("{value} is written here"),
        (_, Kind::Array | Kind::Hash) => format!("{value} is built here"),
        (_, Kind::Parameter { has_default: true, name, .. }) => {
            format!("the parameter `{name}` is {value}")
        }
        (_, Kind::Call(_)) => format!("`{expression}` gave {value}{}", given(past, sighting)),
        _ => format!("`{expression}` is {value}"),
    }
}

/// The values of a message's operands, where its source does not show them.
pub fn given(past: &Past, sighting: Sighting) -> String {
    let operands = past.operands(sighting.moment).into_iter().map(|(_, operand)| operand);
    let is_telling = |it: &Sighting| {
        !past.is_constant(*it)
            && past.site(*it).span.len() <= 30
            && it.value.shape() != Shape::Object
            && (!it.value.is_transparent() || it.value.size().is_some())
    };
    let shown = operands
        .filter(is_telling)
        .take(2)
        .map(|it| format!("`{}` is {}", past.expression(it), it.value.show()));
    let shown: Vec<String> = shown.collect();
    if shown.is_empty() { String::new() } else { format!(" ({})", shown.join(" and ")) }
}

pub fn because(past: &Past, sighting: Sighting) -> String {
    let condition = conditions::enclosing(past, sighting.moment).into_iter().next();
    condition
        .map(|it| format!(", and was reached because {}", statement(past, it)))
        .unwrap_or_default()
}

/// Whether two names are likely to have been meant as one.
pub fn is_near(left: &str, right: &str) -> bool {
    let plain = |name: &str| -> String {
        // Without the encoding that follows a string.
        let name = name.rsplit_once("\" (").map_or(name, |(text, _)| text);
        let name = bare(name).replace("\\uFEFF", "");
        name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
    };
    let (left, right) = (plain(left), plain(right));
    let is_number = left.chars().all(|c| c.is_ascii_digit());
    let allowance = if is_number { 0 } else { (left.len().min(right.len()) / 4).min(2) };
    !left.is_empty() && strsim::osa_distance(&left, &right) <= allowance
}

/// Says which key a container had that is like the one that was wanted.
pub fn near_key(container: Value, key: Value) -> Option<String> {
    let (wanted, is_hash) = (key.key(), container.shape() == Shape::Hash);
    let is_known = |it: &Value| it.shape() != Shape::String || it.size().is_some();
    let keys = if is_hash {
        container.members().map(|(key, _)| key).collect()
    } else {
        keys_inside(container)
    };
    let keys: Vec<Value> = keys.into_iter().filter(|it| is_known(it) && is_known(&key)).collect();
    if !is_hash && keys.iter().any(|it| it.key() == wanted) {
        return Some(format!("it knows {}, but has no value for it", key.show()));
    }
    let near = keys.iter().filter(|it| it.key() != wanted && is_near(&it.key(), &wanted));
    let nearest = near.min_by_key(|it| strsim::osa_distance(bare(&it.key()), bare(&wanted)))?;
    Some(format!(
        "{} has the key {}, not {}",
        if is_hash { "the hash" } else { "it" },
        nearest.show(),
        key.show()
    ))
}

/// An object of a gem keeps its keys somewhere inside.
fn keys_inside(object: Value) -> Vec<Value> {
    let (mut keys, mut level) = (Vec::new(), vec![object]);
    for _ in 0..3 {
        let hashes = level.iter().filter(|it| it.shape() == Shape::Hash);
        keys.extend(hashes.flat_map(|it| it.members()).map(|(key, _)| key));
        level = level.iter().flat_map(|it| it.members()).map(|(_, it)| it).take(200).collect();
        keys.extend(level.iter().filter(|it| matches!(it.shape(), Shape::String | Shape::Symbol)));
    }
    keys
}

#[cfg(test)]
mod tests {
    use girb_trace::sketch::{Fake::*, Sketch};

    use super::*;
    use crate::testing::{last, past};

    #[test]
    fn near_names_differ_in_form_or_by_a_slip_and_numbers_never() {
        assert!(is_near(":user_id", "\"User ID\"") && is_near("@adress", "@address"));
        assert!(!is_near(":id", ":if") && !is_near("20240101", "20240102"));
    }

    #[test]
    fn contents_are_those_of_the_step_or_are_not_given() {
        let run = Sketch::of("$list\n$list << 2\nopaque\n$list.dup")
            .step("1:$list", Array(1, vec![Integer(1)]))
            .step("2:$list", Again(1))
            .step("$list << 2", Array(1, vec![Integer(1), Integer(2)]))
            .start("opaque")
            .step("opaque", Nil)
            .step("4:$list", Again(1))
            .finish();
        let past = past(&run);
        let sentence = "`$list << 2` gave [1, 2] (`$list` is [1])";
        assert_eq!(statement(&past, last(&past, "$list << 2")), sentence);
        assert_eq!(statement(&past, last(&past, "$list")), "`$list` is #<Array, contents unknown>");
    }
}
