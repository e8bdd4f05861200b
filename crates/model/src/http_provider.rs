//! A model behind an HTTP API. rig speaks the wire formats; retries and recovery are here.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use futures::StreamExt;
use girb_safety::gate::Redacted;
use rig_core::catalog::ModelSpec;
use rig_core::completion::{CompletionRequest, CompletionResponse, FinishReason};
use rig_core::operation::Completion;
use rig_core::providers::anthropic::AnthropicConfig;
use rig_core::providers::anthropic::wire::ToolInputStreaming;
use rig_core::providers::gemini::GeminiConfig;
use rig_core::providers::ollama::OllamaConfig;
use rig_core::providers::openai::OpenAIConfig;
use rig_core::providers::openai::wire::{Auth, Dialect, OPENROUTER, Quirks};
use rig_core::streaming::{Item, StreamEvent};
use rig_core::{DynModel, ProviderError};
use serde_json::{Value, json};

use crate::endpoint::Endpoint;
use crate::failure::{Failure, Retry};
use crate::request::{self, Extras, Target};
use crate::service::Service;
use crate::transport::Transport;
use crate::{
    AssistantMessage, ErrorKind, Message, ModelError, ModelInfo, Progress, Provider, Reply,
    Request, Usage, catalog, reply,
};

const MAX_RESUMPTIONS: usize = 4;

type OnProgress<'a> = &'a (dyn Fn(Progress) + Send + Sync);

pub struct RemoteModel {
    info: ModelInfo,
    spec: Option<&'static ModelSpec>,
    endpoint: Arc<Endpoint>,
    transport: Transport,
    /// Set once a Chat Completions server has sent girb to its Responses API.
    needs_responses: AtomicBool,
}

impl RemoteModel {
    /// `context_tokens` stands in for the catalogue's figure.
    pub fn new(transport: Transport, name: &str, context_tokens: Option<u64>) -> Self {
        let endpoint = transport.endpoint.clone();
        let spec = catalog::spec(endpoint.service, name);
        let mut info = catalog::info(endpoint.service, name);
        info.context_tokens = context_tokens.or(info.context_tokens);
        Self { info, spec, endpoint, transport, needs_responses: AtomicBool::new(false) }
    }

    fn wire(&self) -> Service {
        if self.needs_responses.load(Ordering::Relaxed) {
            Service::OpenAi
        } else {
            self.endpoint.wire()
        }
    }

    /// OpenAI's newer models take tools only over the Responses API, which a gateway that forwards has too.
    /// Returns whether to try again there.
    fn follow_to_responses(&self, wire: Service, failure: &Failure) -> Result<bool, ModelError> {
        let kind = failure.error.kind;
        if wire == Service::Compatible
            && kind == ErrorKind::Rejected
            && failure.detail.contains("/v1/responses")
        {
            self.needs_responses.store(true, Ordering::Relaxed);
            return Ok(true);
        }
        if wire != self.endpoint.wire() && kind == ErrorKind::Configuration {
            self.needs_responses.store(false, Ordering::Relaxed);
            let (name, url) = (&self.info.name, self.endpoint.shown_url());
            let message = format!(
                "{name} takes tools only over the Responses API, which {url} does not have. \
                 Set GIRB_MODEL to another model, or OPENAI_BASE_URL to a server that has it."
            );
            return Err(ModelError::new(kind, message));
        }
        Ok(false)
    }

    fn convert(&self, request: &Request, extras: Extras) -> Result<CompletionRequest, String> {
        let target = Target { wire: self.wire(), info: &self.info, spec: self.spec };
        request::convert(request, &target, extras)
    }

    /// Returns the reply, and the provider's own document for it.
    async fn call_with_retries(
        &self,
        mut extras: Extras,
        build: impl Fn(Extras) -> Result<CompletionRequest, String>,
        on_progress: OnProgress<'_>,
    ) -> Result<(Reply, Value), ModelError> {
        let mut retries = 0;
        loop {
            let wire = self.wire();
            let request = build(extras).map_err(|fault| {
                ModelError::new(
                    ErrorKind::Rejected,
                    format!("Cannot ask {}: {fault}.", self.endpoint.title()),
                )
            })?;
            let error = match self.call(wire, request, on_progress).await {
                Ok(response) => {
                    let raw = response.raw.clone();
                    return Ok((reply::convert(response, self.info.id()), raw));
                }
                Err(error) => error,
            };
            let failure = Failure::new(&error, &self.endpoint, &self.info.name);
            if let Some(finish) = failure.verdict {
                let reply =
                    Reply { message: AssistantMessage::default(), finish, usage: Usage::default() };
                return Ok((reply, Value::Null));
            }
            if self.follow_to_responses(wire, &failure)?
                || failure.affordable_tokens.is_some_and(|tokens| extras.limit_reply(tokens))
                || failure.error.kind == ErrorKind::Rejected
                    && extras.drop_rejected(&failure.detail)
            {
                continue;
            }
            let delay = match failure.retry {
                Retry::After(delay) if retries < self.endpoint.max_retries => delay,
                Retry::WithBackoff if retries < self.endpoint.max_retries => backoff(retries),
                _ => return Err(failure.error),
            };
            retries += 1;
            on_progress(Progress::Retrying { reason: failure.error.message, delay });
            tokio::time::sleep(delay).await;
        }
    }

    /// One attempt. A turn that Anthropic pauses is sent back to go on, and comes out as one.
    async fn call(
        &self,
        wire: Service,
        mut request: CompletionRequest,
        on_progress: OnProgress<'_>,
    ) -> Result<CompletionResponse, ProviderError> {
        let model = wire_model(self.transport.clone(), wire, &self.info.name);
        let history_length = request.chat_history.len();
        let mut response = Self::stream(&model, request.clone(), on_progress).await?;
        for _ in 0..MAX_RESUMPTIONS {
            if !is_paused(&response) {
                return Ok(response);
            }
            request.chat_history.truncate(history_length);
            request.chat_history.extend(response.message());
            let mut resumed = Self::stream(&model, request.clone(), on_progress).await?;
            resumed.choice.splice(..0, response.choice);
            resumed.usage += response.usage;
            response = resumed;
        }
        if is_paused(&response) {
            response = response.with_finish_reason(FinishReason::Length);
        }
        Ok(response)
    }

    async fn stream(
        model: &DynModel<Completion>,
        request: CompletionRequest,
        on_progress: OnProgress<'_>,
    ) -> Result<CompletionResponse, ProviderError> {
        let mut stream = model.stream(request)?;
        while let Some(item) = stream.next().await {
            if let Item::Event(StreamEvent::Text { text, .. }) = item?
                && !text.is_empty()
            {
                on_progress(Progress::Text(text));
            }
        }
        let response = stream.finish().await?;
        match response.finish_reason() {
            // rig hands these failures over as replies.
            Some(FinishReason::Other(reason)) if matches!(&*reason, "error" | "failed") => {
                let error = response.raw.get("error").filter(|error| !error.is_null());
                let body = error.map_or(reason, |error| json!({"error": error}).to_string());
                Err(ProviderError::from_provider_body(body))
            }
            _ => Ok(response),
        }
    }
}

#[async_trait]
impl Provider for RemoteModel {
    fn info(&self) -> &ModelInfo {
        &self.info
    }

    async fn complete(
        &self,
        request: &Redacted<Request>,
        on_progress: &(dyn Fn(Progress) + Send + Sync),
    ) -> Result<Reply, ModelError> {
        let build = |extras| self.convert(request, extras);
        Ok(self.call_with_retries(Extras::of(request), build, on_progress).await?.0)
    }

    async fn web_search(&self, query: &Redacted<String>) -> Result<Reply, ModelError> {
        if !self.info.has_web_search {
            return Err(self.info.lacks_web_search());
        }
        let request = Request { messages: vec![Message::user(&**query)], ..Request::default() };
        let build = |extras| {
            let tools = json!({"tools": [{"googleSearch": {}}]});
            Ok(self.convert(&request, extras)?.additional_params(tools))
        };
        let (mut reply, raw) = self.call_with_retries(Extras::of(&request), build, &|_| {}).await?;
        reply.message.text += &sources(&raw);
        reply.message.replay = None;
        // Google bills for searches apart from tokens, at a price that the catalogue lacks.
        reply.usage.cost_usd = None;
        Ok(reply)
    }
}

fn wire_model(transport: Transport, wire: Service, name: &str) -> DynModel<Completion> {
    let endpoint = transport.endpoint.clone();
    let (base, key) = (endpoint.base(), endpoint.key_value());
    let openai = |config: OpenAIConfig| config.with_base_url(base).connect(transport.clone());
    match wire {
        Service::OpenAi => openai(OpenAIConfig::new(key)).responses(name).erase(),
        Service::OpenRouter => openai(OpenAIConfig::with_key(&OPENROUTER, key)).chat(name).erase(),
        Service::Compatible => {
            // Many such servers end a whole reply with `[DONE]` alone.
            let quirks = Quirks::openai().done_without_finish_reason();
            let dialect = Dialect::gateway("compatible", "", "").with_quirks(quirks);
            let config = OpenAIConfig::with_key(&dialect, key).with_auth(Auth::OptionalBearer);
            openai(config).chat(name).erase()
        }
        Service::Anthropic => {
            let mut model =
                AnthropicConfig::new(key).with_base_url(base).connect(transport).completion(name);
            // Arguments are not shown as they stream, so the server may as well validate them.
            model.wire =
                model.wire.with_prompt_caching().with_tool_input_streaming(ToolInputStreaming::Off);
            model.erase()
        }
        // The transport adds the key, as a header.
        Service::Gemini => {
            GeminiConfig::new("").with_base_url(base).connect(transport).completion(name).erase()
        }
        Service::Ollama => {
            let config = OllamaConfig::new().with_base_url(base).with_api_key(key);
            config.connect(transport).native_completion(name).erase()
        }
    }
}

fn is_paused(response: &CompletionResponse) -> bool {
    response.raw["stop_reason"] == "pause_turn" && response.tool_calls().next().is_none()
}

/// Doubles from half a second up to eight, less up to a quarter so that clients spread out.
fn backoff(retries: u32) -> Duration {
    let jitter = RandomState::new().hash_one(retries) % 125;
    Duration::from_millis((500 - jitter) << retries.min(4))
}

/// The pages that Gemini's search read, as a Markdown list.
fn sources(raw: &Value) -> String {
    let pages = raw["candidates"][0]["groundingMetadata"]["groundingChunks"].as_array();
    let links: String = (pages.into_iter().flatten())
        .filter_map(|page| {
            let url = page["web"]["uri"].as_str()?;
            Some(format!("\n- [{}]({url})", page["web"]["title"].as_str().unwrap_or(url)))
        })
        .collect();
    if links.is_empty() { links } else { format!("\n\nSources:{links}") }
}
