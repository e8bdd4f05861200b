use async_trait::async_trait;
use girb_protocol::rails::{Permits, Ruling};
use girb_protocol::rails_requests::{QueryResult, RunQuery};
use girb_safety::{Risk, RiskKind};
use girb_toolbox::wording::count;
use girb_toolbox::{Action, Effect, Offer, Tool, ToolContext, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::evaluation;

const MAX_ROWS: usize = 20;

pub struct QueryModel;

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    /// Such as User.where(admin: true)
    code: String,
    /// Add the query plan
    #[serde(default)]
    explain: bool,
}

#[async_trait]
impl Tool for QueryModel {
    type Arguments = Arguments;

    const NAME: &str = "query_model";
    const DESCRIPTION: &str =
        "Run a read-only Active Record query. Returns up to 20 rows and the SQL.";
    const EFFECT: Effect = Effect::Acts;
    const NEEDS_TARGET: bool = true;

    fn offer(&self, context: &ToolContext) -> Offer {
        super::offer(context)
    }

    /// Code that plainly writes is refused by `run`, so the user need not be asked about it.
    async fn action(&self, arguments: &Arguments, context: &ToolContext) -> Action {
        let action = evaluation::action(&arguments.code, false, context).await;
        if action.risks.iter().any(writes) { Action::harmless(action.text) } else { action }
    }

    async fn run(&self, arguments: Arguments, context: &ToolContext) -> Result<Value, ToolError> {
        let risks = evaluation::action(&arguments.code, false, context).await.risks;
        if let Some(Risk { evidence, .. }) = risks.into_iter().find(writes) {
            let refusal = format!("Not run: this tool only reads, and `{evidence}` does more.");
            return Err(ToolError::new(refusal));
        }
        let request = RunQuery {
            code: evaluation::code(arguments.code, context),
            permits: Permits { allowed: Vec::new(), otherwise: Ruling::Stop },
            max_rows: MAX_ROWS,
            explain: arguments.explain,
        };
        evaluation::result(context.target()?.request(request).await?, context, present)
    }

    fn summarize(&self, result: &Value) -> String {
        match result["rows"].as_array() {
            Some(rows) if result["more"].is_null() => count(rows.len(), "row", "rows"),
            Some(rows) => format!("the first {} rows", rows.len()),
            None => result["result"].as_str().unwrap_or_default().to_owned(),
        }
    }
}

fn writes(risk: &Risk) -> bool {
    matches!(risk.kind, RiskKind::DatabaseWrite | RiskKind::Mail | RiskKind::Job)
}

fn present(query: QueryResult) -> Value {
    let mut result =
        query.rows.map_or(json!({"result": query.value}), |rows| json!({"rows": rows}));
    if query.more {
        result["more"] = "There are more rows. Count them, or narrow the query.".into();
    }
    if !query.plans.is_empty() {
        result["plan"] = query.plans.join("\n").trim_end().into();
    }
    result
}
