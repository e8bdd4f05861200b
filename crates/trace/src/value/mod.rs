//! A value as it was at one step.

pub(crate) mod heap;
mod show;

use std::borrow::Cow;

use heap::{Datum, Heap, Object, Picture, StepId};
pub use heap::{Identity, Shape};

use crate::text::Text;

/// Whatever it tells of an object's contents was true at its step. Where that is not known, it has no
/// size, no members and no text.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    heap: &'a Heap,
    pub(crate) datum: Datum,
    step: StepId,
    is_guessed: bool,
}

/// Values are equal when they are the same object.
impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.datum == other.datum
    }
}

impl<'a> Value<'a> {
    pub(crate) fn new(heap: &'a Heap, datum: Datum, step: StepId) -> Value<'a> {
        Value { heap, datum, step, is_guessed: false }
    }

    /// The same object at another step.
    pub fn at(self, step: StepId) -> Value<'a> {
        Value { step, is_guessed: false, ..self }
    }

    /// Takes the contents from the nearest picture where none is sure. That is for finding a lead which
    /// is then checked, never for stating a fact. It does not affect [`Value::show`].
    pub fn guessed(self) -> Value<'a> {
        Value { is_guessed: true, ..self }
    }

    pub fn integer(self) -> Option<i64> {
        self.datum.integer()
    }

    pub fn identity(self) -> Identity {
        self.object().map_or(Identity::Integer(self.datum.0 >> 1), |object| object.identity)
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

    /// Whether a picture shows all that can change in it. A library's object may keep more elsewhere.
    pub fn is_transparent(self) -> bool {
        matches!(self.shape(), Shape::String | Shape::Array | Shape::Hash | Shape::Record)
    }

    /// The characters of a string or a symbol, the name of a module, or how a number is written.
    pub fn text(self) -> Cow<'a, str> {
        match self.integer() {
            Some(integer) => integer.to_string().into(),
            None => self.raw_text().map(Text::decode).unwrap_or_default(),
        }
    }

    pub fn class(self) -> &'a str {
        self.object().map_or("Integer", |object| self.heap.class_of(object))
    }

    /// The class, except that all numbers are of one kind, and so are both booleans.
    pub fn kind(self) -> &'a str {
        match self.class() {
            "Integer" | "Float" | "Rational" | "BigDecimal" => "Numeric",
            "TrueClass" | "FalseClass" => "Boolean",
            class => class,
        }
    }

    pub fn is_nil(self) -> bool {
        self.shape() == Shape::Scalar && self.class() == "NilClass"
    }

    pub fn is_boolean(self) -> bool {
        self.kind() == "Boolean"
    }

    pub fn is_truthy(self) -> bool {
        !matches!(self.class(), "NilClass" | "FalseClass")
    }

    pub fn is_zero(self) -> bool {
        self.kind() == "Numeric" && matches!(&*self.text(), "0" | "0.0" | "-0.0" | "(0/1)")
    }

    pub fn is_frozen(self) -> bool {
        !self.is_unique() || self.picture().is_some_and(|picture| picture.is_frozen)
    }

    /// Elements, pairs or instance variables; for a string, bytes.
    pub fn size(self) -> Option<usize> {
        self.picture()?.size.try_into().ok()
    }

    /// The keys and values that were pictured. An array's keys are its indexes.
    pub fn members(
        self,
    ) -> impl DoubleEndedIterator<Item = (Value<'a>, Value<'a>)> + ExactSizeIterator + Clone {
        let members = self.picture().map_or(&[][..], |picture| self.heap.members(picture));
        let (shape, inner) = (self.shape(), move |datum| Value { datum, ..self });
        let count = if shape == Shape::Array { members.len() } else { members.len() / 2 };
        (0..count).map(move |index| match shape {
            Shape::Array => (inner(Datum::of_integer(index as i64)), inner(members[index])),
            _ => (inner(members[index * 2]).as_key(), inner(members[index * 2 + 1])),
        })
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

    /// How it is known as a key. This is for matching, and not for showing.
    pub fn key(self) -> String {
        match (self.shape(), self.guessed().raw_text()) {
            (Shape::String, Some(text)) if text.bytes.is_ascii() => text.quoted(usize::MAX),
            (Shape::String, Some(text)) => text.quoted(usize::MAX) + &text.label(),
            (Shape::String | Shape::Object, _) => {
                format!("#<{} {:?}>", self.class(), self.identity())
            }
            _ => show::guessed(self),
        }
    }

    /// Much as `inspect` would show it, but short. It says so if the contents are not known.
    pub fn show(self) -> String {
        show::known(self, show::SHORT)
    }

    /// As [`Value::show`], with more room.
    pub fn show_at_length(self) -> String {
        show::known(self, show::LONG)
    }

    /// Whether it held the same at another step, if both are known in full.
    pub fn is_same_at(self, step: StepId) -> Option<bool> {
        let other = self.at(step);
        let is_whole = |it: Value| {
            it.has_all_members()
                || it.raw_text().is_some_and(|it| !it.is_cut && !it.encoding.is_empty())
        };
        match self.heap.agree(self.picture()?, other.picture()?) {
            true => (is_whole(self) && is_whole(other)).then_some(true),
            false => Some(false),
        }
    }

    /// The first step whose value it was.
    pub fn first_seen(self) -> Option<StepId> {
        self.object().filter(|_| self.is_unique())?.first_seen
    }

    /// The calls and assignments that are known to change it, over the whole trace.
    pub fn changes(self) -> &'a [StepId] {
        self.heap.history(self.datum).map_or(&[], |history| &history.changes)
    }

    /// The calls that it was the receiver or an argument of, and of which nothing is known.
    pub fn touches(self) -> &'a [StepId] {
        self.heap.history(self.datum).map_or(&[], |history| &history.touches)
    }

    fn object(self) -> Option<&'a Object> {
        self.heap.object(self.datum)
    }

    fn picture(self) -> Option<&'a Picture> {
        if self.is_guessed {
            self.heap.picture_near(self.datum, self.step)
        } else {
            self.heap.picture_at(self.datum, self.step)
        }
    }

    fn raw_text(self) -> Option<Text<'a>> {
        if self.shape() != Shape::String {
            return Some(self.heap.text(&self.object()?.text));
        }
        let picture = self.picture()?;
        let text = self.heap.text(&picture.text);
        Some(Text { is_cut: (text.bytes.len() as u64) < picture.size, ..text })
    }

    /// A hash freezes a string that becomes its key, so any picture of it since is true.
    fn as_key(self) -> Value<'a> {
        let string = self.object().filter(|object| object.shape == Shape::String);
        let last = string.and_then(|object| object.sittings.last());
        match last.filter(|sitting| self.heap.picture(**sitting).is_frozen) {
            Some(sitting) => Value { step: self.step.max(sitting.after + 1), ..self },
            None => self,
        }
    }
}

/// A key without what marks it as a symbol, a string or an instance variable.
pub fn bare(key: &str) -> &str {
    key.trim_start_matches([':', '@']).trim_matches('"')
}
