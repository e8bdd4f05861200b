use async_trait::async_trait;
use girb_protocol::state::{Input, ListInputs};
use girb_safety::gate::journal::Shelf;
use girb_toolbox::wording::count;
use girb_toolbox::{Action, Effect, Tool, ToolContext, ToolError, field};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// Under the gate's limit even when escaping doubles it, so that a page is not cut again.
const PAGE_BYTES: usize = 7000;
const MAX_LISTED: usize = 100;

pub struct GetSessionHistory;

/// What the schema skips is the girb gem's. It is accepted, but not worth its bytes in each request.
#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    action: Lookup,
    #[serde(alias = "line")]
    id: Option<u64>,
    /// In bytes, for a long text
    #[serde(default)]
    offset: usize,
    #[schemars(skip)]
    start_line: Option<u64>,
    #[schemars(skip)]
    end_line: Option<u64>,
    #[schemars(skip)]
    method_name: Option<String>,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Lookup {
    FullHistory,
    ListAiConversations,
    GetAiDetail,
    GetOutput,
    #[schemars(skip)]
    GetLine,
    #[schemars(skip)]
    GetRange,
    #[schemars(skip)]
    GetMethod,
    #[schemars(skip)]
    ListMethods,
}

#[async_trait]
impl Tool for GetSessionHistory {
    type Arguments = Arguments;

    const NAME: &str = "get_session_history";
    const DESCRIPTION: &str = "What the user typed, earlier answers, or output that was cut.";
    const EFFECT: Effect = Effect::Recalls;
    const UNLISTED_ARGUMENTS: &[&str] = &["line", "start_line", "end_line", "method_name"];

    async fn action(&self, arguments: &Arguments, _context: &ToolContext) -> Action {
        let id = arguments.id.map(|id| format!(" {id}")).unwrap_or_default();
        Action::harmless(format!("{}{id}", json!(arguments.action).as_str().unwrap_or_default()))
    }

    async fn run(&self, arguments: Arguments, context: &ToolContext) -> Result<Value, ToolError> {
        let journal = &context.gate().journal;
        let text = match arguments.action {
            Lookup::GetOutput => shelved(&journal.outputs, arguments.id)?,
            Lookup::GetAiDetail => shelved(&journal.answers, arguments.id)?,
            Lookup::ListAiConversations => listed(&journal.answers.headings()),
            _ => {
                let inputs = context.target()?.request(ListInputs {}).await?;
                let wanted = inputs.into_iter().filter(|input| arguments.wants(input));
                latest(wanted.map(|input| (input.number as usize, input.code)).collect())
            }
        };
        // Redacted whole, since a secret that straddles two pages would be missed.
        Ok(page(&context.gate().redact(&text), arguments.offset))
    }

    fn summarize(&self, result: &Value) -> String {
        count(field(result, "text").lines().count(), "line", "lines")
    }
}

impl Arguments {
    fn wants(&self, input: &Input) -> bool {
        let mut definitions = input.code.lines().filter_map(|line| line.split_once("def "));
        match self.action {
            Lookup::GetLine => self.id == Some(input.number),
            Lookup::GetRange => (self.start_line.unwrap_or(0)..=self.end_line.unwrap_or(u64::MAX))
                .contains(&input.number),
            Lookup::GetMethod | Lookup::ListMethods => definitions
                .any(|(_, rest)| rest.contains(self.method_name.as_deref().unwrap_or_default())),
            _ => true,
        }
    }
}

fn shelved(shelf: &Shelf, id: Option<u64>) -> Result<String, ToolError> {
    let id = id.ok_or_else(|| ToolError::new("This action needs an id."))?;
    shelf.get(id as usize).ok_or_else(|| ToolError::new(format!("Nothing is kept under id {id}.")))
}

fn latest(entries: Vec<(usize, String)>) -> String {
    listed(&entries[entries.len().saturating_sub(MAX_LISTED)..])
}

fn listed(entries: &[(usize, String)]) -> String {
    entries.iter().map(|(number, text)| format!("[{number}] {text}\n")).collect()
}

fn page(text: &str, offset: usize) -> Value {
    let start = text.floor_char_boundary(offset);
    let end = text.floor_char_boundary(start + PAGE_BYTES);
    let mut result = json!({"text": text[start..end]});
    if end < text.len() {
        result["next_offset"] = end.into();
        result["total_bytes"] = text.len().into();
    }
    result
}
