//! One setting as the user gave it.

use crate::{ErrorKind, ModelError};

/// A value, and the name under which the user set it.
#[derive(Clone)]
pub(crate) struct Setting {
    pub name: &'static str,
    pub value: String,
}

impl Setting {
    /// A blank value counts as unset.
    pub fn new(name: &'static str, value: Option<&String>) -> Option<Self> {
        let value = value?.trim();
        (!value.is_empty()).then(|| Self { name, value: value.into() })
    }
}

pub(crate) fn misconfigured(message: impl Into<String>) -> ModelError {
    ModelError::new(ErrorKind::Configuration, message)
}
