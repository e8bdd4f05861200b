use async_trait::async_trait;
use girb_protocol::rails_requests::DescribeProject;
use girb_toolbox::wording::count;
use girb_toolbox::{Action, Effect, Offer, Tool, ToolContext, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::evaluation;

pub struct ProjectInfo;

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {}

#[async_trait]
impl Tool for ProjectInfo {
    type Arguments = Arguments;

    const NAME: &str = "rails_project_info";
    const DESCRIPTION: &str = "The Rails app's settings, database, pending migrations and models.";
    const EFFECT: Effect = Effect::Reads;
    const NEEDS_TARGET: bool = true;

    fn offer(&self, context: &ToolContext) -> Offer {
        super::offer(context)
    }

    async fn action(&self, _arguments: &Arguments, _context: &ToolContext) -> Action {
        Action::default()
    }

    async fn run(&self, _arguments: Arguments, context: &ToolContext) -> Result<Value, ToolError> {
        let request = DescribeProject { seconds: super::seconds(context) };
        let facts = evaluation::value_of(context.target()?.request(request).await?, context)?;
        let surroundings = &context.project.surroundings;
        let rails = surroundings.rails.as_ref();
        Ok(json!({
            "name": facts.name,
            "root": context.project.root.to_string_lossy(),
            "environment": rails.map(|it| &it.environment),
            "rails_version": rails.map(|it| &it.version),
            "ruby_version": surroundings.ruby_version,
            "settings": facts.settings,
            "database": facts.database,
            "models": facts.models,
        }))
    }

    fn summarize(&self, result: &Value) -> String {
        let length = |list: &Value| list.as_array().map_or(0, Vec::len);
        let models = count(length(&result["models"]), "model", "models");
        let database = &result["database"];
        match (database["problem"].as_str(), length(&database["pending_migrations"])) {
            (Some(problem), _) => format!("{models}, and no database: {problem}"),
            (None, 0) => models,
            (None, pending) => {
                format!("{models}, {}", count(pending, "pending migration", "pending migrations"))
            }
        }
    }
}
