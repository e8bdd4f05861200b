//! A recorded value. Its contents are those that it had when the recording was handed over.

use std::borrow::Cow;
use std::fmt::Write;

use super::batch::{Batch, Object};

/// How long a shown value may grow before its remaining members are left out.
const SHOWN_LENGTH: usize = 48;
/// An object with more instance variables is shown by its class alone.
const SHOWN_VARIABLES: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shape {
    /// nil, a boolean or a number.
    Scalar,
    Symbol,
    String,
    Array,
    Hash,
    /// A Struct or a Data.
    Record,
    Module,
    /// Known by its text, such as a Date.
    Printed,
    Error,
    Object,
}

impl Shape {
    pub(super) fn from_code(code: i64) -> Option<Shape> {
        use Shape::*;
        let shapes = [Scalar, Symbol, String, Array, Hash, Record, Module, Printed, Error, Object];
        shapes.get(usize::try_from(code).ok()?).copied()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Identity {
    Integer(i64),
    Content(u64),
    Object(i64),
}

#[derive(Clone, Copy)]
pub struct Value<'a> {
    batch: &'a Batch,
    reference: i64,
}

/// Values are equal when they are the same object.
impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl<'a> Value<'a> {
    pub(super) fn new(batch: &'a Batch, reference: i64) -> Value<'a> {
        Value { batch, reference }
    }

    fn object(self) -> Option<&'a Object> {
        self.integer().is_none().then(|| &self.batch.objects[self.reference as usize / 2])
    }

    pub fn integer(self) -> Option<i64> {
        (self.reference & 1 == 1).then_some(self.reference >> 1)
    }

    pub fn identity(self) -> Identity {
        self.object().map_or(Identity::Integer(self.reference >> 1), |object| object.identity)
    }

    /// Whether meeting it twice proves a flow between the two places. For nil or 0 it does not.
    pub fn is_unique(self) -> bool {
        matches!(self.identity(), Identity::Object(_))
    }

    pub fn shape(self) -> Shape {
        self.object().map_or(Shape::Scalar, |object| object.shape)
    }

    pub fn is_collection(self) -> bool {
        matches!(self.shape(), Shape::Array | Shape::Hash)
    }

    pub fn text(self) -> Cow<'a, str> {
        match self.object() {
            Some(Object { text, .. }) => {
                String::from_utf8_lossy(&self.batch.texts[text.start as usize..text.end as usize])
            }
            None => (self.reference >> 1).to_string().into(),
        }
    }

    pub fn class(self) -> Cow<'a, str> {
        self.object().map_or("Integer".into(), |object| Value::new(self.batch, object.class).text())
    }

    /// The class, except that all numbers are of one kind, and so are both booleans.
    pub fn kind(self) -> Cow<'a, str> {
        match &*self.class() {
            "Integer" | "Float" | "Rational" | "BigDecimal" => "Numeric".into(),
            "TrueClass" | "FalseClass" => "Boolean".into(),
            _ => self.class(),
        }
    }

    pub fn is_nil(self) -> bool {
        self.shape() == Shape::Scalar && self.integer().is_none() && self.text() == "nil"
    }

    pub fn is_boolean(self) -> bool {
        self.kind() == "Boolean"
    }

    pub fn is_zero(self) -> bool {
        self.kind() == "Numeric" && matches!(&*self.text(), "0" | "0.0" | "-0.0" | "(0/1)")
    }

    pub fn is_frozen(self) -> bool {
        self.object().is_none_or(|object| object.frozen)
    }

    /// Elements, pairs or instance variables; for a string, bytes.
    pub fn size(self) -> Option<usize> {
        self.object()?.size.try_into().ok()
    }

    /// The keys and values that were described. An array's keys are its indexes.
    pub fn members(self) -> impl ExactSizeIterator<Item = (Value<'a>, Value<'a>)> + Clone {
        let range = self.object().map_or(0..0, |object| object.members.clone());
        let members = &self.batch.members[range.start as usize..range.end as usize];
        members.iter().map(move |pair| pair.map(|it| Value::new(self.batch, it)).into())
    }

    pub fn has_all_members(self) -> bool {
        self.size() == Some(self.members().len())
    }

    /// The member under a key, which is written as `key` writes it.
    pub fn member(self, key: &str) -> Option<Value<'a>> {
        self.members().find(|(own, _)| self.same_key(&own.key(), key)).map(|(_, value)| value)
    }

    /// Only a plain Hash tells `:name` from `"name"`. Elsewhere `@name` is the same place too.
    pub fn same_key(self, left: &str, right: &str) -> bool {
        left == right || (self.class() != "Hash" && bare(left) == bare(right))
    }

    /// How it is known as a key.
    pub fn key(self) -> String {
        match self.shape() {
            Shape::String => quoted(&self.text(), usize::MAX),
            Shape::Object => format!("#<{} {:?}>", self.class(), self.identity()),
            _ => self.show(),
        }
    }

    /// Much as `inspect` would show it, but short.
    pub fn show(self) -> String {
        let mut text = String::new();
        self.write(&mut text, 0);
        text
    }

    fn write(self, out: &mut String, depth: usize) {
        let (text, class) = (self.text(), self.class());
        let is_busy = self.size().is_none_or(|size| size > SHOWN_VARIABLES) || depth > 0;
        let _ = match self.shape() {
            Shape::Printed if class == "MatchData" => {
                write!(out, "#<MatchData {}>", quoted(&text, SHOWN_LENGTH))
            }
            Shape::Scalar | Shape::Module | Shape::Printed => write!(out, "{}", printable(&text)),
            Shape::Symbol => write!(out, ":{}", printable(&text)),
            Shape::String => write!(out, "{}", quoted(&text, SHOWN_LENGTH / (depth + 1).min(2))),
            Shape::Error => write!(out, "#<{class}: {}>", shortened(&text, SHOWN_LENGTH)),
            Shape::Object if is_busy || self.size() == Some(0) => write!(out, "#<{class}>"),
            Shape::Array => return self.write_members(out, "[", "]", depth),
            Shape::Hash => return self.write_members(out, "{", "}", depth),
            Shape::Record | Shape::Object => {
                return self.write_members(out, &format!("#<{class} "), ">", depth);
            }
        };
    }

    fn write_members(self, out: &mut String, opening: &str, closing: &str, depth: usize) {
        out.push_str(opening);
        let mut shown = 0;
        for (key, value) in self.members() {
            if depth > 1 || out.len() > SHOWN_LENGTH - 12 {
                break;
            }
            out.push_str(if shown > 0 { ", " } else { "" });
            match (self.shape(), key.shape()) {
                (Shape::Array, _) => {}
                (Shape::Hash, Shape::Symbol) => *out += &format!("{}: ", printable(&key.text())),
                (Shape::Hash, _) => {
                    key.write(out, depth + 1);
                    out.push_str(" => ");
                }
                _ => *out += &format!("{}=", key.text()),
            }
            value.write(out, depth + 1);
            shown += 1;
        }
        if self.size() != Some(shown) {
            out.push_str(if shown > 0 { ", …" } else { "…" });
        }
        out.push_str(closing);
    }
}

/// A key without what marks it as a symbol, a string or an instance variable.
pub fn bare(key: &str) -> &str {
    key.trim_start_matches([':', '@']).trim_matches('"')
}

/// Makes control characters and invisible ones visible.
pub fn printable(text: &str) -> String {
    let mut out = String::new();
    for character in text.chars() {
        match character {
            '\n' | '\r' | '\t' => out.extend(character.escape_default()),
            '\u{a0}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{feff}' => {
                out += &format!("\\u{:04X}", character as u32);
            }
            _ if character.is_control() => out += &format!("\\u{:04X}", character as u32),
            _ => out.push(character),
        }
    }
    out
}

pub fn shortened(text: &str, length: usize) -> String {
    match text.char_indices().nth(length) {
        Some((end, _)) => printable(&text[..end]) + "…",
        None => printable(text),
    }
}

fn quoted(text: &str, length: usize) -> String {
    format!("\"{}\"", shortened(&text.replace('\\', "\\\\").replace('"', "\\\""), length))
}
