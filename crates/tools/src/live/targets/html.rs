//! Reads the HTML that Rails and Rack write themselves. It is no parser for pages in general.

use std::sync::LazyLock;

use regex::{Captures, Regex};

static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"<(/?\w+)([^<>]*)>"));
static ATTRIBUTE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"([\w-]+)=(?:"([^"]*)"|'([^']*)')"#));
static ENTITY: LazyLock<Regex> = LazyLock::new(|| pattern(r"&(#?\w{1,8});"));

pub struct Tag<'a> {
    pub name: &'a str,
    attributes: &'a str,
}

impl Tag<'_> {
    pub fn attribute(&self, name: &str) -> Option<String> {
        let found = ATTRIBUTE.captures_iter(self.attributes).find(|it| &it[1] == name)?;
        Some(unescaped(found.get(2).or(found.get(3))?.as_str()))
    }
}

pub fn tags(html: &str) -> impl Iterator<Item = Tag<'_>> {
    let parts = TAG.captures_iter(html).map(|it| it.extract().1);
    parts.map(|[name, attributes]| Tag { name, attributes })
}

/// What stands after the first `start`, up to the next `end`.
pub fn between<'a>(html: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(html.split_once(start)?.1.split_once(end)?.0)
}

/// As a browser shows it, on one line.
pub fn text(html: &str) -> String {
    unescaped(&TAG.replace_all(html, "").split_whitespace().collect::<Vec<_>>().join(" "))
}

pub fn unescaped(html: &str) -> String {
    let character = |name: &str| match name {
        "amp" => Some('&'),
        "lt" => Some('<'),
        "gt" => Some('>'),
        "quot" => Some('"'),
        _ => char::from_u32(match name.strip_prefix("#x") {
            Some(digits) => u32::from_str_radix(digits, 16).ok()?,
            None => name.strip_prefix('#')?.parse().ok()?,
        }),
    };
    let replacement = |it: &Captures| character(&it[1]).map_or(it[0].to_owned(), String::from);
    ENTITY.replace_all(html, replacement).into_owned()
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}
