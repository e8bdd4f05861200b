//! The providers that girb knows, and the names by which users reach each.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Service {
    OpenAi,
    Anthropic,
    Gemini,
    OpenRouter,
    Ollama,
    Compatible,
}

pub struct Facts {
    pub name: &'static str,
    /// What it is called in a sentence.
    pub title: &'static str,
    /// The first variable that is set wins, here and in `url_variables`.
    pub key_variables: &'static [&'static str],
    pub url_variables: &'static [&'static str],
    pub default_url: Option<&'static str>,
    /// `None` where the server is asked which models it has.
    pub default_model: Option<&'static str>,
}

impl Service {
    /// In the order in which they are tried when no model is named.
    pub const ALL: [Self; 6] = [
        Self::OpenAi,
        Self::Anthropic,
        Self::Gemini,
        Self::OpenRouter,
        Self::Compatible,
        Self::Ollama,
    ];

    pub fn facts(self) -> Facts {
        match self {
            Self::OpenAi => Facts {
                name: "openai",
                title: "OpenAI",
                key_variables: &["OPENAI_API_KEY"],
                url_variables: &["OPENAI_BASE_URL", "OPENAI_API_BASE"],
                default_url: Some("https://api.openai.com/v1"),
                default_model: Some("gpt-6.1-sol"),
            },
            Self::Anthropic => Facts {
                name: "anthropic",
                title: "Anthropic",
                key_variables: &["ANTHROPIC_API_KEY"],
                url_variables: &["ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE"],
                default_url: Some("https://api.anthropic.com"),
                default_model: Some("claude-sonnet-5-5"),
            },
            Self::Gemini => Facts {
                name: "gemini",
                title: "Gemini",
                key_variables: &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
                url_variables: &["GEMINI_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "GEMINI_API_BASE"],
                default_url: Some("https://generativelanguage.googleapis.com"),
                default_model: Some("gemini-3.8-flash"),
            },
            Self::OpenRouter => Facts {
                name: "openrouter",
                title: "OpenRouter",
                key_variables: &["OPENROUTER_API_KEY"],
                url_variables: &["OPENROUTER_BASE_URL", "OPENROUTER_API_BASE"],
                default_url: Some("https://openrouter.ai/api/v1"),
                default_model: Some("anthropic/claude-sonnet-5.5"),
            },
            Self::Ollama => Facts {
                name: "ollama",
                title: "Ollama",
                key_variables: &["OLLAMA_API_KEY"],
                url_variables: &["OLLAMA_BASE_URL", "OLLAMA_API_BASE", "OLLAMA_HOST"],
                default_url: Some("http://127.0.0.1:11434"),
                default_model: None,
            },
            Self::Compatible => Facts {
                name: "compatible",
                title: "the model server",
                key_variables: &["OPENAI_API_KEY"],
                url_variables: &["OPENAI_API_BASE", "OPENAI_BASE_URL"],
                default_url: None,
                default_model: None,
            },
        }
    }

    pub fn name(self) -> &'static str {
        self.facts().name
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|service| service.name().eq_ignore_ascii_case(name))
    }

    /// Whether it is a server that users run themselves, which needs no key and may be slow.
    pub fn is_self_hosted(self) -> bool {
        matches!(self, Self::Ollama | Self::Compatible)
    }

    /// The only provider that makes a model of this name.
    pub fn maker_of(model: &str) -> Option<Self> {
        let is_o_series =
            matches!(model.as_bytes(), [b'o', b'1'..=b'9'] | [b'o', b'1'..=b'9', b'-', ..]);
        if model.contains([':', '/']) || model.starts_with("gpt-oss") {
            None
        } else if is_o_series || model.starts_with("gpt-") || model.starts_with("chatgpt-") {
            Some(Self::OpenAi)
        } else if model.starts_with("claude-") {
            Some(Self::Anthropic)
        } else {
            model.starts_with("gemini-").then_some(Self::Gemini)
        }
    }

    /// The provider whose keys look like `key`.
    pub fn issuer_of(key: &str) -> Option<Self> {
        let prefixes = [
            ("sk-ant-", Self::Anthropic),
            ("sk-or-", Self::OpenRouter),
            ("AIza", Self::Gemini),
            ("sk-proj-", Self::OpenAi),
            ("sk-svcacct-", Self::OpenAi),
        ];
        prefixes.into_iter().find(|(prefix, _)| key.starts_with(prefix)).map(|(_, issuer)| issuer)
    }
}

/// Whether `model` is named as those of Ollama's library are.
pub fn is_open_model(model: &str) -> bool {
    const FAMILIES: [&str; 11] = [
        "codellama",
        "deepseek",
        "devstral",
        "gemma",
        "gpt-oss",
        "granite",
        "llama",
        "mistral",
        "phi",
        "qwen",
        "smollm",
    ];
    !model.contains('/')
        && (model.contains(':') || FAMILIES.iter().any(|family| model.starts_with(family)))
}
