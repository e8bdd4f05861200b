use std::sync::Arc;

use async_trait::async_trait;
use girb_model::{Message, Provider, Request};
use girb_toolbox::{Action, Effect, Event, Models, Tool, ToolContext, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::repl::schema::Schema;

const SYSTEM_PROMPT: &str = include_str!("../../../prompts/haiku.md");
const MAX_PROMPT_BYTES: usize = 200_000;

pub struct Haiku(pub Arc<Models>);

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    prompt: String,
    schema: Option<Value>,
}

#[async_trait]
impl Tool for Haiku {
    type Arguments = Arguments;

    const NAME: &str = "haiku";
    const DESCRIPTION: &str = "Asks the fast model for text, or for a value under a JSON schema.";
    const EFFECT: Effect = Effect::Reads;

    async fn action(&self, arguments: &Arguments, _context: &ToolContext) -> Action {
        Action::harmless(&arguments.prompt)
    }

    async fn run(&self, arguments: Arguments, context: &ToolContext) -> Result<Value, ToolError> {
        let model = match (&context.settings.fast_model, &context.model) {
            (None, Some(model)) => model.clone(),
            (name, _) => self.0.connect(name.as_deref(), context).await?,
        };
        let passed = |text: &str| Message::user(context.gate().pass_text(text, MAX_PROMPT_BYTES));
        let Some(source) = arguments.schema else {
            let reply = ask(&*model, &mut vec![passed(&arguments.prompt)], context).await?;
            return Ok(json!({"text": reply}));
        };
        let schema = Schema::compile(&source)?;
        let demand = format!("Reply with only JSON that is valid under this schema: {source}");
        let mut messages = vec![passed(&format!("{}\n\n{demand}", arguments.prompt))];
        let mut value = read(&ask(&*model, &mut messages, context).await?, &schema);
        if let Err(problem) = &value {
            messages.push(passed(&format!("That is not valid: {problem}. {demand}")));
            value = read(&ask(&*model, &mut messages, context).await?, &schema);
        }
        let invalid = |problem| ToolError::new(format!("The reply missed the schema: {problem}."));
        Ok(json!({"text": value.map_err(invalid)?}))
    }

    fn summarize(&self, result: &Value) -> String {
        result["text"].as_str().map_or_else(|| result["text"].to_string(), str::to_owned)
    }
}

async fn ask(
    model: &dyn Provider,
    messages: &mut Vec<Message>,
    context: &ToolContext,
) -> Result<String, ToolError> {
    let system = SYSTEM_PROMPT.trim_end().to_owned();
    let request =
        context.gate().pass(Request { system, messages: messages.clone(), ..Request::default() });
    let reply = model.complete(&request, &|_| {}).await?;
    context.emit(Event::Spent { model: model.info().id(), usage: reply.usage });
    let text = reply.whole_text()?.to_owned();
    messages.push(Message::Assistant(reply.message));
    Ok(text)
}

/// Models often wrap JSON in a fence or a sentence.
fn read(reply: &str, schema: &Schema) -> Result<Value, String> {
    let starts = reply.match_indices(['{', '[']).map(|(start, _)| start);
    let mut embedded = starts.filter_map(|start| {
        serde_json::Deserializer::from_str(&reply[start..]).into_iter().next()?.ok()
    });
    let value =
        serde_json::from_str(reply).ok().or_else(|| embedded.next()).ok_or("it is not JSON")?;
    schema.check(&value).map(|()| value)
}
