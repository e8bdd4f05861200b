//! Our request as rig's, with what each provider needs added and what it rejects left out.

use rig_core::catalog::{ModelSpec, Sampling};
use rig_core::completion::{
    CacheRetention, CompletionRequest, Effort, OnUnsupported, Reasoning, ToolDefinition,
};
use rig_core::message::{Message, ToolChoice};
use serde_json::{Value, json};

use crate::service::Service;
use crate::{ModelInfo, Request, Thinking, ToolSpec, rig_messages};

/// Ample for an answer and its thinking, and within the limit of every current Claude model.
const ANTHROPIC_MAX_TOKENS: u64 = 32_000;
/// Fewer tokens than this are not worth asking for.
const SHORTEST_REPLY: u64 = 1000;

/// The parts of a request that it can do without, and that are still being sent.
///
/// No catalogue knows every model, so a part that the server objects to is dropped.
#[derive(Clone, Copy)]
pub struct Extras {
    temperature: bool,
    thinking: bool,
    replay: bool,
    /// Set once the server has said that the credit covers no longer reply.
    max_tokens: Option<u64>,
}

impl Extras {
    pub fn of(request: &Request) -> Self {
        let has_replay = |message: &crate::Message| matches!(message, crate::Message::Assistant(turn) if turn.replay.is_some());
        Self {
            temperature: request.temperature.is_some(),
            thinking: request.thinking.is_some(),
            replay: request.messages.iter().any(has_replay),
            max_tokens: None,
        }
    }

    /// Asks for a reply that can be paid for, once. Returns whether that is a new request to try.
    pub fn limit_reply(&mut self, affordable_tokens: u64) -> bool {
        // The next request may be routed to a dearer server.
        let limit = affordable_tokens / 10 * 9;
        limit >= SHORTEST_REPLY && self.max_tokens.replace(limit).is_none()
    }

    /// Drops the part that `complaint` names. Returns whether there was one.
    pub fn drop_rejected(&mut self, complaint: &str) -> bool {
        let parts: [(&mut bool, &[&str]); 3] = [
            (&mut self.temperature, &["temperature"]),
            (
                &mut self.replay,
                &["signature", "encrypted", "`thinking` block", "of type 'reasoning'"],
            ),
            (&mut self.thinking, &["think", "reasoning", "effort"]),
        ];
        parts.into_iter().any(|(is_sent, signs)| {
            signs.iter().any(|sign| complaint.contains(sign)) && std::mem::take(is_sent)
        })
    }
}

pub struct Target<'a> {
    pub wire: Service,
    pub info: &'a ModelInfo,
    pub spec: Option<&'a ModelSpec>,
}

pub fn convert(
    request: &Request,
    target: &Target,
    extras: Extras,
) -> Result<CompletionRequest, String> {
    let mut converted = CompletionRequest::new("")
        .on_unsupported(OnUnsupported::Ignore)
        .accept_unknown_finish_reasons(true);
    converted.chat_history = rig_messages::convert(
        &request.messages,
        extras.replay.then(|| target.info.id()).as_deref(),
    )?;
    if !request.system.trim().is_empty() {
        converted.chat_history.insert(0, Message::System { content: request.system.clone() });
    }

    // Ollama has no tool choice, so the only way to forbid calls is to offer no tools.
    if !(request.forbid_tool_calls && target.wire == Service::Ollama) {
        converted.tools = request.tools.iter().map(definition).collect::<Result<_, _>>()?;
    }
    if request.forbid_tool_calls && !converted.tools.is_empty() {
        converted.tool_choice = Some(ToolChoice::None);
    }

    let thinking = request.thinking.filter(|_| extras.thinking);
    converted.options.reasoning = thinking.and_then(|thinking| reasoning(thinking, target.spec));
    let samples =
        target.spec.is_none_or(|spec| matches!(spec.sampling, None | Some(Sampling::Any)))
            && !(target.wire == Service::Anthropic && thinking.is_some());
    converted.temperature = request.temperature.filter(|_| extras.temperature && samples);
    converted.max_tokens = extras.max_tokens;

    match target.wire {
        Service::OpenAi => {
            let mut params = json!({"store": false});
            // With nothing stored, reasoning can only come back in the next request as ciphertext.
            if target.spec.is_none_or(|spec| spec.reasoning.supported) {
                params["include"] = json!(["reasoning.encrypted_content"]);
            }
            converted.additional_params = Some(params);
        }
        Service::Anthropic => {
            let limit =
                target.spec.and_then(|spec| spec.max_output_tokens).map_or(u64::MAX, u64::from);
            converted.max_tokens = Some(limit.min(ANTHROPIC_MAX_TOKENS));
        }
        Service::OpenRouter if target.info.name.contains("anthropic/") => {
            converted.options.cache = Some(CacheRetention::Short);
        }
        Service::Ollama => {
            converted.additional_params =
                Some(json!({"truncate": false, "num_ctx": target.info.context_tokens}));
        }
        Service::Compatible => {
            if let Some(Reasoning::Effort(effort)) = converted.options.reasoning.take() {
                converted.additional_params = Some(json!({"reasoning_effort": effort.as_str()}));
            }
        }
        Service::Gemini | Service::OpenRouter => {}
    }
    Ok(converted)
}

fn definition(tool: &ToolSpec) -> Result<ToolDefinition, String> {
    let mut parameters = tool.parameters.clone();
    remove_dialect_marks(&mut parameters);
    Ok(ToolDefinition::new(rig_messages::tool_name(&tool.name)?, &*tool.description, parameters))
}

/// Gemini rejects `$schema`, and no provider has a use for it.
fn remove_dialect_marks(schema: &mut Value) {
    match schema {
        Value::Object(fields) => {
            fields.retain(|name, value| !(name == "$schema" && value.is_string()));
            fields.values_mut().for_each(remove_dialect_marks);
        }
        Value::Array(items) => items.iter_mut().for_each(remove_dialect_marks),
        _ => {}
    }
}

/// The nearest setting that the model takes.
fn reasoning(thinking: Thinking, spec: Option<&ModelSpec>) -> Option<Reasoning> {
    use Effort::{High, Low, Max, Medium, Minimal, XHigh};
    // The last effort of each list is one that every reasoning model has.
    let (efforts, budget): (&[Effort], u32) = match thinking {
        Thinking::Minimal => (&[Minimal, Low], 1024),
        Thinking::Low => (&[Low], 2048),
        Thinking::Medium => (&[Medium], 8192),
        Thinking::High => (&[High], 16_384),
        Thinking::Max => (&[Max, XHigh, High], 24_576),
    };
    let Some(support) = spec.map(|spec| &spec.reasoning) else {
        return efforts.last().copied().map(Reasoning::Effort);
    };
    let by_effort = efforts.iter().find(|effort| support.levels.contains(effort));
    by_effort.copied().map(Reasoning::Effort).or_else(|| {
        let range = support.budget.as_ref()?;
        Some(Reasoning::Budget { tokens: budget.max(*range.start()).min(*range.end()) })
    })
}
