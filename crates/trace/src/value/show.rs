//! A value as short text.

use super::{Shape, Value};
use crate::text::{printable, shortened};

#[derive(Clone, Copy)]
pub struct Room {
    /// How long a shown value may grow before its remaining members are left out.
    length: usize,
    /// An object with more instance variables is shown by its class alone.
    variables: usize,
    /// How deep members are shown.
    depth: usize,
}

pub const SHORT: Room = Room { length: 48, variables: 6, depth: 1 };
pub const LONG: Room = Room { length: 160, variables: 12, depth: 3 };

pub fn known(value: Value, room: Room) -> String {
    let mut text = String::new();
    write(value.at(value.step), &mut text, 0, room);
    text
}

pub fn guessed(value: Value) -> String {
    let mut text = String::new();
    write(value.guessed(), &mut text, 0, SHORT);
    text
}

fn write(value: Value, out: &mut String, depth: usize, room: Room) {
    let (class, size) = (value.class(), value.size());
    let is_busy = size.is_none_or(|size| size == 0 || size > room.variables) || depth > 0;
    let text = match (value.shape(), value.raw_text()) {
        (Shape::Printed, Some(text)) if class == "MatchData" => {
            format!("#<MatchData {}>", text.quoted(room.length))
        }
        // Its text is that of the end, as after `Time#utc`.
        (Shape::Printed, _) if value.changes().last() > Some(&value.step) => format!("#<{class}>"),
        (Shape::Scalar | Shape::Module | Shape::Printed, _) => printable(&value.text()),
        (Shape::Symbol, _) => format!(":{}", symbol(value)),
        (Shape::String, Some(text)) => {
            text.quoted(room.length / (depth + 1).min(2)) + &text.label()
        }
        (Shape::Error, _) => format!("#<{class}: {}>", shortened(&value.text(), room.length)),
        (Shape::Object, _) if is_busy => format!("#<{class}>"),
        _ if size.is_none() && depth > 0 => format!("#<{class}>"),
        (Shape::String, None) => format!("#<{class}, contents unknown>"),
        _ if size.is_none() => format!("#<{class}, contents unknown>"),
        (Shape::Array, _) => return write_members(value, out, "[", "]", depth, room),
        (Shape::Hash, _) => return write_members(value, out, "{", "}", depth, room),
        (Shape::Record | Shape::Object, _) => {
            return write_members(value, out, &format!("#<{class} "), ">", depth, room);
        }
    };
    *out += &text;
}

fn symbol(value: Value) -> String {
    let text = value.text();
    let needs_quotes = text.is_empty()
        || text.contains([' ', '"', '\'', ',', '.', ':'])
        || (text.contains('-') && text.len() > 2);
    match value.raw_text().filter(|_| needs_quotes) {
        Some(text) => text.quoted(SHORT.length),
        None => printable(&text),
    }
}

fn write_members(
    value: Value,
    out: &mut String,
    opening: &str,
    closing: &str,
    depth: usize,
    room: Room,
) {
    out.push_str(opening);
    let mut shown = 0;
    for (key, member) in value.members() {
        if depth > room.depth || out.len() > room.length - 12 {
            break;
        }
        out.push_str(if shown > 0 { ", " } else { "" });
        match (value.shape(), key.shape()) {
            (Shape::Array, _) => {}
            (Shape::Hash, Shape::Symbol) => *out += &format!("{}: ", symbol(key)),
            (Shape::Hash, _) => {
                write(key, out, depth + 1, room);
                out.push_str(" => ");
            }
            _ => *out += &format!("{}=", key.text()),
        }
        write(member, out, depth + 1, room);
        shown += 1;
    }
    if value.size() != Some(shown) {
        out.push_str(if shown > 0 { ", …" } else { "…" });
    }
    out.push_str(closing);
}
