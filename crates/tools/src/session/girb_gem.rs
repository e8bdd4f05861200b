//! Tools of the girb gem that its users' prompts and providers may still call.

use async_trait::async_trait;
use girb_toolbox::arguments::NoArguments;
use girb_toolbox::{Action, Effect, Offer, Tool, ToolContext, ToolError, field};
use serde_json::{Value, json};

pub struct ContinueAnalysis;

#[async_trait]
impl Tool for ContinueAnalysis {
    type Arguments = NoArguments;

    const NAME: &str = "continue_analysis";
    const DESCRIPTION: &str = "Does nothing: a turn goes on until you answer.";
    const EFFECT: Effect = Effect::Recalls;
    const UNLISTED_ARGUMENTS: &[&str] = &["reason"];

    fn offer(&self, _context: &ToolContext) -> Offer {
        Offer::Hidden
    }

    async fn action(&self, _arguments: &NoArguments, _context: &ToolContext) -> Action {
        Action::default()
    }

    async fn run(
        &self,
        _arguments: NoArguments,
        _context: &ToolContext,
    ) -> Result<Value, ToolError> {
        Ok(json!({"message": "Go on."}))
    }

    fn summarize(&self, result: &Value) -> String {
        field(result, "message").to_owned()
    }
}

pub struct GetCurrentDirectory;

#[async_trait]
impl Tool for GetCurrentDirectory {
    type Arguments = NoArguments;

    const NAME: &str = "get_current_directory";
    const DESCRIPTION: &str = "The program's working directory.";
    const EFFECT: Effect = Effect::Recalls;

    fn offer(&self, _context: &ToolContext) -> Offer {
        Offer::Hidden
    }

    async fn action(&self, _arguments: &NoArguments, _context: &ToolContext) -> Action {
        Action::default()
    }

    async fn run(
        &self,
        _arguments: NoArguments,
        context: &ToolContext,
    ) -> Result<Value, ToolError> {
        Ok(json!({"current_directory": context.project.cwd().to_string_lossy()}))
    }

    fn summarize(&self, result: &Value) -> String {
        field(result, "current_directory").to_owned()
    }
}
