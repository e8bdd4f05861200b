use std::sync::{Arc, Mutex};

use girb_model::{
    Message, ModelError, Progress, Provider, Reply, Request, Selection, ToolResult, ToolSpec,
    connect,
};
use girb_safety::gate::Gate;
use girb_scripted_model::{ScriptedModel, Step, Wire};
use serde_json::json;

pub const SYSTEM: &str = "You debug Ruby.";

/// A scripted server, and the provider that its variables select.
pub struct Peer {
    pub server: ScriptedModel,
    pub provider: Arc<dyn Provider>,
    progress: Mutex<Vec<Progress>>,
}

impl Peer {
    pub async fn start(wire: Wire, steps: impl IntoIterator<Item = Step>) -> Self {
        Self::with_env(wire, steps, &[]).await
    }

    pub async fn with_env(
        wire: Wire,
        steps: impl IntoIterator<Item = Step>,
        env: &[(&str, &str)],
    ) -> Self {
        let server = ScriptedModel::start(wire, steps);
        let mut selection = selection(env);
        for (name, value) in server.env() {
            selection.env.entry(name).or_insert(value);
        }
        Self::selecting(server, &selection).await
    }

    pub async fn selecting(server: ScriptedModel, selection: &Selection) -> Self {
        let provider = connect(selection).await.unwrap().provider;
        Self { server, provider, progress: Mutex::default() }
    }

    pub async fn send(&self, request: Request) -> Result<Reply, ModelError> {
        let request = Gate::default().pass(request);
        self.provider.complete(&request, &|event| self.progress.lock().unwrap().push(event)).await
    }

    pub async fn ask(&self) -> Result<Reply, ModelError> {
        self.send(request(&[Message::user("why?")], &tools())).await
    }

    /// Adds the model's next reply to `messages`, with a result for each of its calls.
    pub async fn advance(&self, messages: &mut Vec<Message>) -> Reply {
        let reply = self.send(request(messages, &tools())).await;
        let reply = reply.unwrap_or_else(|error| panic!("{}: {error}", self.provider.info().id()));
        messages.extend(with_results(&reply));
        reply
    }

    pub fn progress(&self) -> Vec<Progress> {
        self.progress.lock().unwrap().clone()
    }

    /// The text that a front end would show.
    pub fn streamed(&self) -> String {
        self.progress().into_iter().fold(String::new(), |shown, event| match event {
            Progress::Text(text) => shown + &text,
            Progress::Retrying { .. } => String::new(),
        })
    }
}

/// Each result echoes the arguments of its call.
pub fn with_results(reply: &Reply) -> Vec<Message> {
    let results: Vec<_> = (reply.message.calls.iter())
        .map(|call| ToolResult {
            id: call.id.clone(),
            name: call.name.clone(),
            content: json!({"echo": call.arguments}),
            is_error: false,
        })
        .collect();
    let mut messages = vec![Message::Assistant(reply.message.clone())];
    messages.extend((!results.is_empty()).then_some(Message::Tool { results }));
    messages
}

pub fn selection(env: &[(&str, &str)]) -> Selection {
    let env = env.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    Selection { env, ..Selection::default() }
}

pub fn request(messages: &[Message], tools: &[ToolSpec]) -> Request {
    let (messages, tools) = (messages.to_vec(), tools.to_vec());
    Request { system: SYSTEM.into(), messages, tools, ..Request::default() }
}

pub fn tools() -> [ToolSpec; 1] {
    [ToolSpec {
        name: "evaluate_code".into(),
        description: "Runs Ruby code.".into(),
        parameters: json!({
            "$schema": "https://json-schema.org/draft/2020-12/schema",
            "type": "object",
            "properties": {"code": {"type": "string"}},
            "required": ["code"],
        }),
    }]
}

pub fn two_calls() -> Step {
    let calls = ["1 + 1", "\"名前\".size"].map(|code| ("evaluate_code", json!({"code": code})));
    Step::calls(calls)
}
