//! Reads the conversations that the girb gem (0.4) saved.

use girb_model::{AssistantMessage, Message, ToolCall, ToolResult};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::context::marked_as_data;
use crate::history::{Exchange, said};

const QUESTION_HEADING: &str = "\n## Question\n";
/// How the gem went on with a question after each debugger command.
const CONTINUATION: &str = "(auto-continue:";

#[derive(Deserialize)]
struct File {
    saved_at: Option<String>,
    messages: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    role: String,
    content: Option<String>,
    tool_calls: Option<Vec<Call>>,
}

#[derive(Deserialize)]
struct Call {
    id: Option<String>,
    name: String,
    args: Option<Value>,
    #[serde(default)]
    result: Value,
    metadata: Option<Value>,
}

pub fn read(json: &[u8]) -> serde_json::Result<Vec<Exchange>> {
    let file: File = serde_json::from_slice(json)?;
    let saved_at = file.saved_at.and_then(|time| {
        jiff::Timestamp::strptime("%Y-%m-%d %H:%M:%S %z", time).map(|time| time.to_string()).ok()
    });
    let mut exchanges: Vec<Exchange> = Vec::new();
    for (position, entry) in file.messages.into_iter().enumerate() {
        let content = entry.content.unwrap_or_default();
        let asked = (entry.role == "user").then(|| split(&content));
        let question = asked.as_ref().map(|(question, _)| *question);
        if exchanges.is_empty() || question.is_some_and(|it| !it.starts_with(CONTINUATION)) {
            exchanges.push(Exchange {
                id: format!("girb-{position}"),
                asked_at: saved_at.clone().unwrap_or_default(),
                question: question.unwrap_or("(The question was not saved.)").to_owned(),
                ..Exchange::default()
            });
        }
        let exchange = exchanges.last_mut().expect("one was added");
        if let Some((_, message)) = asked {
            exchange.messages.push(message);
            continue;
        }
        exchange.messages.extend(step(entry.tool_calls.unwrap_or_default(), position));
        // The gem keeps an answer with the calls that led to it, and then once more by itself.
        if !content.trim().is_empty() && exchange.messages.last() != Some(&said(&content)) {
            exchange.messages.push(said(&content));
            exchange.answer = Some(content);
        }
    }
    Ok(exchanges)
}

/// The question alone, and the whole message with the program's state marked as data.
fn split(content: &str) -> (&str, Message) {
    match content.rsplit_once(QUESTION_HEADING) {
        Some((state, question)) => {
            let question = question.trim();
            (question, Message::user(format!("{}\n\n{question}", marked_as_data(state))))
        }
        None => (content.trim(), Message::user(content)),
    }
}

fn step(saved: Vec<Call>, position: usize) -> Vec<Message> {
    let (mut calls, mut results) = (Vec::<ToolCall>::new(), Vec::new());
    for Call { id, name, args, result, metadata } in saved {
        let id = id.filter(|id| !id.is_empty() && calls.iter().all(|other| other.id != *id));
        let id = id.unwrap_or_else(|| format!("girb_{position}_{}", calls.len()));
        let is_error = result["error"].is_string();
        let content = if result.is_object() { result } else { json!({"result": result}) };
        results.push(ToolResult { id: id.clone(), name: name.clone(), content, is_error });
        calls.push(ToolCall { id, name, arguments: args.unwrap_or(json!({})), metadata });
    }
    if calls.is_empty() {
        return Vec::new();
    }
    let message = AssistantMessage { calls, ..AssistantMessage::default() };
    vec![Message::Assistant(message), Message::Tool { results }]
}
