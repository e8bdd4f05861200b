//! The proof that a value has passed the gate.

use std::ops::Deref;

use serde_json::Value;

use crate::redact::Redactor;

/// Only the gate makes one, and it cannot be changed afterwards. A provider's request, a saved file
/// and a message to an MCP client or server take nothing else.
#[derive(Debug, Clone, PartialEq)]
pub struct Redacted<T>(pub(super) T);

impl<T> Redacted<T> {
    pub fn into_inner(self) -> T {
        self.0
    }
}

impl<T> Deref for Redacted<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// A value that can pass the gate. Whatever an implementation leaves exact needs its reason.
pub trait Redactable {
    fn redact(&mut self, redactor: &Redactor);
}

impl Redactable for String {
    fn redact(&mut self, redactor: &Redactor) {
        *self = redactor.redact(self);
    }
}

impl Redactable for Value {
    fn redact(&mut self, redactor: &Redactor) {
        redactor.redact_json(self);
    }
}

impl<T: Redactable> Redactable for Option<T> {
    fn redact(&mut self, redactor: &Redactor) {
        self.iter_mut().for_each(|value| value.redact(redactor));
    }
}

impl<T: Redactable> Redactable for Vec<T> {
    fn redact(&mut self, redactor: &Redactor) {
        self.iter_mut().for_each(|value| value.redact(redactor));
    }
}
