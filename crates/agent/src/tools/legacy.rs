//! Tools of the girb gem that its users' prompts and providers may still call.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::tool::field;
use super::{Effect, Offer, Tool, ToolError};
use crate::ToolContext;
use crate::guard::Action;

#[derive(Deserialize, JsonSchema)]
pub struct Ignored {}

pub struct ContinueAnalysis;

#[async_trait]
impl Tool for ContinueAnalysis {
    type Arguments = Ignored;

    const NAME: &str = "continue_analysis";
    const DESCRIPTION: &str = "Does nothing: a turn goes on until you answer.";
    const EFFECT: Effect = Effect::Recalls;

    fn offer(&self, _context: &ToolContext) -> Offer {
        Offer::Hidden
    }

    async fn action(&self, _arguments: &Ignored, _context: &ToolContext) -> Action {
        Action::default()
    }

    async fn run(&self, _arguments: Ignored, _context: &ToolContext) -> Result<Value, ToolError> {
        Ok(json!({"message": "Go on."}))
    }

    fn summarize(&self, result: &Value) -> String {
        field(result, "message").to_owned()
    }
}

pub struct GetCurrentDirectory;

#[async_trait]
impl Tool for GetCurrentDirectory {
    type Arguments = Ignored;

    const NAME: &str = "get_current_directory";
    const DESCRIPTION: &str = "The program's working directory.";
    const EFFECT: Effect = Effect::Recalls;

    fn offer(&self, _context: &ToolContext) -> Offer {
        Offer::Hidden
    }

    async fn action(&self, _arguments: &Ignored, _context: &ToolContext) -> Action {
        Action::default()
    }

    async fn run(&self, _arguments: Ignored, context: &ToolContext) -> Result<Value, ToolError> {
        Ok(json!({"current_directory": context.project.cwd().to_string_lossy()}))
    }

    fn summarize(&self, result: &Value) -> String {
        field(result, "current_directory").to_owned()
    }
}
