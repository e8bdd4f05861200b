//! What an exception says is wrong.

use girb_trace::{SiteId, Value};

use crate::edges::invocation::Invocation;
use crate::edges::past::{Aspect, Sighting};

/// What is wrong with a value.
#[derive(Clone, Copy)]
pub enum Fault<'a> {
    Nil,
    Type,
    Zero,
    Frozen,
    MissingKey(Value<'a>),
    /// Some code checked it and refused it.
    Rejected,
    /// It is not what was expected, so any step in computing it may be at fault.
    Unexpected,
}

pub enum Blame<'a> {
    Value {
        /// The failing message, when the value is an element that it came upon.
        lead: Option<Sighting<'a>>,
        start: Sighting<'a>,
        fault: Fault<'a>,
    },
    /// The failing code itself is wrong, whatever its values.
    Code(SiteId, String),
    Unclear,
}

impl<'a> Fault<'a> {
    /// A nil is at fault for being nil, whatever else was expected.
    pub fn of(self, value: Value) -> Fault<'a> {
        if value.is_nil() { Fault::Nil } else { self }
    }
}

impl<'a> Blame<'a> {
    pub fn on(start: Sighting<'a>, fault: Fault<'a>) -> Blame<'a> {
        Blame::Value { lead: None, start, fault: fault.of(start.value) }
    }

    /// Blames a value that a message came upon.
    pub fn among(call: &Invocation<'a>, start: Sighting<'a>, fault: Fault<'a>) -> Blame<'a> {
        let lead = Some(call.moment.seeing(start.value, Aspect::Element));
        Blame::Value { lead, start, fault: fault.of(start.value) }
    }
}
