//! A provider that the user wrote in Ruby.

use async_trait::async_trait;
use girb_model::{
    AssistantMessage, ErrorKind, Finish, Message, ModelError, ModelInfo, Progress, Provider, Reply,
    Request, ToolCall, Usage,
};
use girb_protocol::extensions::{CallProvider, ProviderCall, ProviderMessage};
use girb_safety::gate::Redacted;
use girb_target::Target;
use serde_json::{Value, json};

pub struct RubyProvider {
    info: ModelInfo,
    host: Target,
}

impl RubyProvider {
    pub fn new(class: &str, host: Target) -> RubyProvider {
        let info = ModelInfo { provider: "ruby".into(), name: class.into(), ..Default::default() };
        RubyProvider { info, host }
    }

    fn failure(&self, reason: impl std::fmt::Display) -> ModelError {
        ModelError::new(ErrorKind::Rejected, format!("{} failed: {reason}", self.info.name))
    }
}

#[async_trait]
impl Provider for RubyProvider {
    fn info(&self) -> &ModelInfo {
        &self.info
    }

    async fn complete(
        &self,
        request: &Redacted<Request>,
        on_progress: &(dyn Fn(Progress) + Send + Sync),
    ) -> Result<Reply, ModelError> {
        let tools = if request.forbid_tool_calls { &[] } else { &request.tools[..] };
        let call = CallProvider {
            system_prompt: request.system.to_owned(),
            messages: flatten(&request.messages),
            tools: tools.iter().map(|tool| json!(tool)).collect(),
        };
        let response = self.host.request(call).await.map_err(|error| self.failure(error))?;
        let text = response.text.unwrap_or_default();
        if !text.is_empty() {
            on_progress(Progress::Text(text.clone()));
        }
        if let Some(error) = response.error {
            return Err(self.failure(error));
        }
        let calls = with_ids(response.calls, request.messages.len());
        let message = AssistantMessage { text, calls, replay: None };
        Ok(Reply { message, finish: Finish::Complete, usage: Usage::default() })
    }
}

/// Each call is followed at once by its result, as providers written for the girb gem expect.
fn flatten(messages: &[Message]) -> Vec<ProviderMessage> {
    let mut flat = Vec::new();
    let mut calls: &[ToolCall] = &[];
    for message in messages {
        match message {
            Message::User { text, .. } => {
                flat.push(ProviderMessage::User { content: text.clone() })
            }
            Message::Assistant(message) => {
                if !message.text.is_empty() {
                    flat.push(ProviderMessage::Assistant { content: message.text.clone() });
                }
                calls = &message.calls;
            }
            Message::Tool { results } => {
                for (call, result) in calls.iter().zip(results) {
                    let ToolCall { id, name, arguments: args, metadata } = call.clone();
                    let result = result.content.clone();
                    let answer =
                        ProviderMessage::ToolResult { id: id.clone(), name: name.clone(), result };
                    flat.extend([ProviderMessage::ToolCall { id, name, args, metadata }, answer]);
                }
            }
        }
    }
    flat
}

fn with_ids(calls: Vec<ProviderCall>, position: usize) -> Vec<ToolCall> {
    let mut named: Vec<ToolCall> = Vec::new();
    for ProviderCall { id, name, args, metadata } in calls {
        let id = id.filter(|id| !id.is_empty() && named.iter().all(|other| other.id != *id));
        let id = id.unwrap_or_else(|| format!("call_{position}_{}", named.len()));
        // Some providers pass on the JSON text that their model sent.
        let parsed = args.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
        named.push(ToolCall { id, name, arguments: parsed.unwrap_or(args), metadata });
    }
    named
}
