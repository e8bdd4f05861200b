//! Adds girb to a file of the user's, and leaves the rest of it as it was written.

use anyhow::Context;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table};

/// What is there already stays, so that the user's own version wins.
pub enum Addition {
    /// The whole of a file.
    File(String),
    /// At the end, after a line that is known again by its `mark`.
    Section {
        mark: &'static str,
        text: String,
    },
    JsonEntry {
        place: Vec<&'static str>,
        value: Value,
    },
    /// To a list, unless an item's compact JSON holds `mark`.
    JsonItem {
        place: Vec<&'static str>,
        value: Value,
        mark: &'static str,
    },
    TomlTable {
        place: [&'static str; 2],
        body: &'static str,
    },
}

impl Addition {
    /// `None` if the text needs no change.
    pub fn to(&self, text: &str) -> anyhow::Result<Option<String>> {
        let is_empty = text.trim().is_empty();
        match self {
            Addition::File(whole) => Ok(is_empty.then(|| whole.clone())),
            Addition::Section { mark, .. } if text.contains(mark) => Ok(None),
            Addition::Section { mark, text: own } if is_empty => Ok(Some(format!("{mark}\n{own}"))),
            Addition::Section { mark, text: own } => {
                let gap = if text.ends_with('\n') { "\n" } else { "\n\n" };
                Ok(Some(format!("{text}{gap}{mark}\n{own}")))
            }
            Addition::JsonEntry { place, value } => in_json(text, place, |object, name| {
                Ok(object.get(name).is_none().then(|| drop(object.append(name, input(value)))))
            }),
            Addition::JsonItem { place, value, mark } => in_json(text, place, |object, name| {
                let list = object.array_value_or_create(name);
                let list = list.with_context(|| format!("{name:?} is not a list"))?;
                let is_there =
                    list.to_serde_value().is_some_and(|it| it.to_string().contains(mark));
                Ok((!is_there).then(|| drop(list.append(input(value)))))
            }),
            Addition::TomlTable { place, body } => with_table(text, *place, body),
        }
    }
}

/// `change` gets the object that holds the last name of `place`, and gives `None` if it did nothing.
fn in_json(
    text: &str,
    place: &[&str],
    change: impl FnOnce(&CstObject, &str) -> anyhow::Result<Option<()>>,
) -> anyhow::Result<Option<String>> {
    let options = ParseOptions { allow_missing_commas: false, ..ParseOptions::default() };
    let root = CstRootNode::parse(text, &options).context("it is not valid JSON")?;
    let mut object = root.object_value_or_create().context("it holds no JSON object")?;
    let (last, outer) = place.split_last().expect("a place has a name");
    for name in outer {
        object = object
            .object_value_or_create(name)
            .with_context(|| format!("{name:?} is not an object"))?;
    }
    Ok(change(&object, last)?.map(|()| root.to_string()))
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(name, it)| (name.clone(), input(it))).collect(),
        ),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        other => other.as_str().expect("girb adds only texts").into(),
    }
}

fn with_table(text: &str, [outer, name]: [&str; 2], body: &str) -> anyhow::Result<Option<String>> {
    let mut document: DocumentMut = text.parse().context("it is not valid TOML")?;
    let mut unwritten = Table::new();
    unwritten.set_implicit(true);
    let holder = document.entry(outer).or_insert(Item::Table(unwritten)).as_table_like_mut();
    let holder = holder.with_context(|| format!("{outer} is not a table"))?;
    if holder.contains_key(name) {
        return Ok(None);
    }
    let mut table = Table::new();
    table.extend(body.parse::<DocumentMut>()?.iter().map(|(key, item)| (key, item.clone())));
    holder.insert(name, Item::Table(table));
    Ok(Some(document.to_string()))
}
