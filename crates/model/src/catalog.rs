//! What is known of models without asking a server. Sizes and prices come from rig's catalogue.

use rig_core::catalog::{Catalog, ModelSpec};

use crate::ModelInfo;
use crate::service::Service::{self, Anthropic, Gemini, OpenAi, OpenRouter};

/// Current models, strongest first. The order follows each maker's own tiers, and is not measured.
const RANKING: &[(Service, &str)] = &[
    (Anthropic, "claude-fable-5-2"),
    (OpenAi, "gpt-6.3-astra"),
    (Gemini, "gemini-4-carbon"),
    (Anthropic, "claude-fable-5-1"),
    (OpenAi, "gpt-6-astra"),
    (OpenRouter, "openai/gpt-6-astra"),
    (Gemini, "gemini-4-argon"),
    (Anthropic, "claude-opus-5-6"),
    (Anthropic, "claude-opus-5-5"),
    (OpenRouter, "anthropic/claude-opus-5.5"),
    (OpenAi, "gpt-6.2-sol"),
    (Anthropic, "claude-sonnet-5-6"),
    (OpenAi, "gpt-6.1-sol"),
    (OpenRouter, "openai/gpt-6.1-sol"),
    (Anthropic, "claude-sonnet-5-5"),
    (OpenRouter, "anthropic/claude-sonnet-5.5"),
    (Gemini, "gemini-3.8-flash"),
    (OpenRouter, "google/gemini-3.8-flash"),
    (Gemini, "gemini-3.1-pro-preview"),
    (OpenAi, "gpt-6.1-terra"),
    (Anthropic, "claude-haiku-5-5"),
    (OpenAi, "gpt-6-luna"),
    (OpenRouter, "openai/gpt-6-luna"),
    (Anthropic, "claude-haiku-4-5"),
    (Gemini, "gemini-3.5-flash-lite"),
];

/// A model that a configured provider offers. `None` means that the fact is unknown.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ListedModel {
    pub info: ModelInfo,
    pub calls_tools: Option<bool>,
    pub reads_images: Option<bool>,
    pub thinks: Option<bool>,
    /// US dollars for a million input tokens, and for a million output tokens.
    pub price: Option<(f64, f64)>,
}

/// The ranked models of `services`.
pub(crate) fn ranked(services: &[Service]) -> Vec<ListedModel> {
    let offered = RANKING.iter().filter(|(service, _)| services.contains(service));
    let listed = offered.map(|&(service, name)| {
        let spec = spec(service, name);
        ListedModel {
            info: info(service, name),
            calls_tools: spec.map(|spec| spec.tools),
            reads_images: spec.map(|spec| spec.input.image),
            thinks: spec.map(|spec| spec.reasoning.supported),
            price: spec
                .and_then(|spec| spec.pricing.as_ref())
                .map(|price| (price.input, price.output)),
        }
    });
    listed.collect()
}

pub(crate) fn info(service: Service, name: &str) -> ModelInfo {
    ModelInfo {
        provider: service.name().into(),
        name: name.into(),
        context_tokens: spec(service, name).and_then(|spec| spec.context_window).map(u64::from),
        has_web_search: service == Gemini,
    }
}

/// A model on a server of one's own has no entry, whatever it is called.
pub(crate) fn spec(service: Service, name: &str) -> Option<&'static ModelSpec> {
    let vendor = match service {
        _ if service.is_self_hosted() => return None,
        Gemini => "gcp.gemini",
        _ => service.name(),
    };
    let find = |name: &str| Catalog::builtin().resolve(&format!("{vendor}/{name}"));
    find(name).or_else(|| {
        let (undated, _) = name.split_once("-20")?;
        find(undated)
    })
}
