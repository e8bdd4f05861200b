//! How a tool fails.

use girb_model::ModelError;
use girb_target::TargetError;
use girb_target::debuggee::DebuggeeError;
use serde_json::{Value, json};

/// A failure that the model should read: a JSON object with at least an `error` text.
#[derive(Debug, Clone, PartialEq)]
pub struct ToolError(pub Value);

impl ToolError {
    pub fn new(message: impl Into<String>) -> ToolError {
        ToolError(json!({"error": message.into()}))
    }
}

impl From<TargetError> for ToolError {
    fn from(error: TargetError) -> ToolError {
        ToolError::new(error.to_string())
    }
}

impl From<ModelError> for ToolError {
    fn from(error: ModelError) -> ToolError {
        ToolError::new(error.message)
    }
}

impl From<DebuggeeError> for ToolError {
    fn from(error: DebuggeeError) -> ToolError {
        ToolError::new(error.to_string())
    }
}
