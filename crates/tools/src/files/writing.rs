//! `edit_file` and `write_file`.

use std::sync::Arc;

use async_trait::async_trait;
use girb_safety::{Risk, RiskKind};
use girb_toolbox::{Action, Effect, Offer, Tool, ToolContext, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::edits::{Change, Edit, EditError, WritePolicy};
use crate::support::{edits, paths};

pub struct EditFile(pub Arc<dyn WritePolicy>);

#[async_trait]
impl Tool for EditFile {
    type Arguments = Edit;

    const NAME: &str = "edit_file";
    const DESCRIPTION: &str = "Replace `old`, exact text that occurs once in the file.";
    const EFFECT: Effect = Effect::Acts;
    const TAKES_TARGET: bool = true;

    fn offer(&self, _context: &ToolContext) -> Offer {
        Offer::advertised_if(self.0.allows_writing())
    }

    async fn action(&self, edit: &Edit, context: &ToolContext) -> Action {
        writing(&edit.path, context)
    }

    async fn preview(&self, edit: &Edit, context: &ToolContext) -> Result<String, ToolError> {
        preview(&edit.path, edited(edit, &*self.0, context).await, context)
    }

    async fn run(&self, edit: Edit, context: &ToolContext) -> Result<Value, ToolError> {
        write(edited(&edit, &*self.0, context).await?, context).await
    }

    fn summarize(&self, result: &Value) -> String {
        summarize(result)
    }
}

pub struct WriteFile(pub Arc<dyn WritePolicy>);

#[derive(Deserialize, JsonSchema)]
pub struct Whole {
    path: String,
    content: String,
}

#[async_trait]
impl Tool for WriteFile {
    type Arguments = Whole;

    const NAME: &str = "write_file";
    const DESCRIPTION: &str = "Create or overwrite a file.";
    const EFFECT: Effect = Effect::Acts;
    const TAKES_TARGET: bool = true;

    fn offer(&self, _context: &ToolContext) -> Offer {
        Offer::advertised_if(self.0.allows_writing())
    }

    async fn action(&self, whole: &Whole, context: &ToolContext) -> Action {
        writing(&whole.path, context)
    }

    async fn preview(&self, whole: &Whole, context: &ToolContext) -> Result<String, ToolError> {
        preview(&whole.path, overwritten(whole, context).await, context)
    }

    async fn run(&self, whole: Whole, context: &ToolContext) -> Result<Value, ToolError> {
        write(overwritten(&whole, context).await?, context).await
    }

    fn summarize(&self, result: &Value) -> String {
        summarize(result)
    }
}

/// Leave to write inside the project is not leave to write outside it.
fn writing(path: &str, context: &ToolContext) -> Action {
    let mut action = paths::reading(path.to_owned(), Some(path), context);
    action.risks.push(Risk { kind: RiskKind::FileWrite, evidence: path.to_owned() });
    action
}

/// Why an edit fails says something of the file, so outside the project that waits for the guard.
fn preview(
    path: &str,
    change: Result<Change, EditError>,
    context: &ToolContext,
) -> Result<String, ToolError> {
    match change {
        Err(_) if writing(path, context).risks.len() > 1 => Ok(String::new()),
        change => Ok(change?.diff()),
    }
}

async fn open(path: &str, context: &ToolContext) -> Result<Change, EditError> {
    let path = paths::resolve(Some(path), context);
    Change::open(&context.project.display(&path), path, &*context.files()).await
}

async fn edited(
    edit: &Edit,
    policy: &dyn WritePolicy,
    context: &ToolContext,
) -> Result<Change, EditError> {
    let mut change = open(&edit.path, context).await?;
    if policy.is_outdated(edit, &change) {
        let problem =
            "it has changed since this edit was verified. Run verify_fix again".to_owned();
        return Err(EditError { name: change.name, problem });
    }
    change.replace(&edit.old, &edit.new).map(|()| change)
}

async fn overwritten(whole: &Whole, context: &ToolContext) -> Result<Change, EditError> {
    let mut change = open(&whole.path, context).await?;
    change.overwrite(&whole.content).map(|()| change)
}

async fn write(change: Change, context: &ToolContext) -> Result<Value, ToolError> {
    edits::apply(std::slice::from_ref(&change), &*context.files()).await?;
    Ok(match change.before {
        Some(_) => json!({"path": change.name, "diff": change.diff()}),
        None => json!({"path": change.name, "created": true}),
    })
}

fn summarize(result: &Value) -> String {
    let outcome = match result["diff"].as_str() {
        None => "created",
        Some("") => "unchanged",
        Some(_) => "changed",
    };
    outcome.to_owned()
}
