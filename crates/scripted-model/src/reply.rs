//! What the model says, before a wire gives it a form.

use serde_json::Value;

pub(crate) const INPUT_TOKENS: u64 = 1000;
pub(crate) const CACHED_TOKENS: u64 = 400;
pub(crate) const OUTPUT_TOKENS: u64 = 50;

#[derive(Clone, Default)]
pub(crate) struct Reply {
    pub text: String,
    pub calls: Vec<Call>,
    pub stop: Stop,
}

#[derive(Clone)]
pub(crate) struct Call {
    pub name: String,
    /// JSON text, which need not be valid.
    pub arguments: String,
}

impl Call {
    /// For wires that carry arguments as JSON, where broken text can only arrive as a string.
    pub fn parsed_arguments(&self) -> Value {
        serde_json::from_str(&self.arguments).unwrap_or_else(|_| self.arguments.as_str().into())
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Stop {
    #[default]
    Complete,
    TokenLimit,
    Refusal,
    Pause,
    MalformedCall,
    Other(&'static str),
}
