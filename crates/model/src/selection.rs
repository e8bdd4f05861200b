//! From the user's settings to one server, key and model, without touching the network.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use reqwest::Url;

use crate::endpoint::{Endpoint, base_url, skips_proxy};
use crate::service::{Service, is_open_model};
use crate::setting::{Setting, misconfigured};
use crate::{ErrorKind, ModelError};

/// The settings that choose a model. The fields win over their `GIRB_*` variables in `env`.
///
/// The process's own environment is never read, as a console may have changed its own since.
#[derive(Clone, Default, PartialEq)]
pub struct Selection {
    /// `[provider/]name`. `provider/` alone means that provider's default model.
    pub model: Option<String>,
    pub base_url: Option<String>,
    pub api_key: Option<String>,
    pub env: BTreeMap<String, String>,
}

impl Selection {
    /// Every provider key, for the redaction gate. Stand-ins for servers that take any key are
    /// left out, or words such as "none" would vanish from all evidence.
    pub fn secrets(&self) -> Vec<String> {
        const STAND_INS: [&str; 5] = ["ollama", "lm-studio", "not-needed", "unused", "anything"];
        let variables = Service::ALL.iter().flat_map(|service| service.facts().key_variables);
        let mut secrets: Vec<String> = variables
            .chain(&["GIRB_API_KEY"])
            .filter_map(|name| self.variable(name))
            .chain(self.explicit_key())
            .map(|setting| setting.value)
            .filter(|key| key.len() > 5 && !STAND_INS.contains(&key.as_str()))
            .collect();
        secrets.sort();
        secrets.dedup();
        secrets
    }

    /// The same settings with another model. A URL and a key that were given for one provider do
    /// not go to another.
    pub fn with_model(&self, model: &str) -> Self {
        let named = Self { model: Some(model.to_owned()), ..self.clone() };
        let (Ok((own, _)), Ok((other, name))) = (self.choose(), named.choose()) else {
            return named;
        };
        // With no model named, the URL may be a gateway that speaks for several providers.
        if own == other || (self.named_model().is_none() && !self.configured().contains(&other)) {
            return named;
        }
        let model = format!("{}/{}", other.name(), name.unwrap_or_default());
        Self { model: Some(model), ..self.for_other_providers() }
    }

    /// The best-ranked model of the hosted providers that are configured, as `provider/name`.
    pub fn strongest(&self) -> Option<String> {
        let mut services = self.configured();
        services.extend(self.choose().ok().map(|(service, _)| service));
        crate::catalog::ranked(&services).first().map(|model| model.info.id())
    }

    /// The provider, and the model's name if the user gave one.
    pub(crate) fn choose(&self) -> Result<(Service, Option<String>), ModelError> {
        let Some(model) = self.named_model() else {
            return Ok((self.first_configured()?, None));
        };
        let (prefix, name) = model.split_once('/').unwrap_or((&model, ""));
        if let Some(service) = Service::named(prefix) {
            return Ok((service, (!name.is_empty()).then(|| name.to_owned())));
        }
        let service = self.service_of_bare_name(&model).ok_or_else(|| {
            misconfigured(format!(
                "No provider is known for the model {model}. Name it as provider/name, with one of: {}.",
                Service::ALL.map(Service::name).join(", ")
            ))
        })?;
        Ok((service, Some(model)))
    }

    pub(crate) fn named_model(&self) -> Option<String> {
        let model = self.setting(&self.model, "c.model", "GIRB_MODEL")?.value;
        (model != "auto").then_some(model)
    }

    fn service_of_bare_name(&self, model: &str) -> Option<Service> {
        if let Some(maker) = Service::maker_of(model) {
            return Some(maker);
        }
        let configured = self.configured();
        let has = |service| configured.contains(&service);
        let names_ollama = self.first_variable(Service::Ollama.facts().url_variables).is_some();
        if self.explicit_url().is_some() {
            Some(Service::Compatible)
        } else if is_open_model(model) && (names_ollama || !has(Service::Compatible)) {
            Some(Service::Ollama)
        } else if has(Service::Compatible) {
            Some(Service::Compatible)
        } else if model.contains('/') {
            [Service::OpenRouter, Service::Ollama].into_iter().find(|&service| has(service))
        } else {
            // A name that no hosted provider is known by is most likely a model of one's own.
            has(Service::Ollama).then_some(Service::Ollama).or(configured.first().copied())
        }
    }

    fn first_configured(&self) -> Result<Service, ModelError> {
        if self.explicit_url().is_some() {
            return Ok(Service::Compatible);
        }
        if let Some(key) = self.explicit_key() {
            return Service::issuer_of(&key.value).ok_or_else(|| {
                misconfigured(format!(
                    "{} is set, but not whose key it is. Set GIRB_MODEL to provider/name.",
                    key.name
                ))
            });
        }
        self.configured().first().copied().ok_or_else(|| {
            ModelError::new(
                ErrorKind::NotConfigured,
                "No model is configured. Set OPENAI_API_KEY, ANTHROPIC_API_KEY, GEMINI_API_KEY \
                 or OPENROUTER_API_KEY, or run Ollama.",
            )
        })
    }

    /// The providers that their own variables make usable.
    pub(crate) fn configured(&self) -> Vec<Service> {
        let is_configured = |service: &Service| match service {
            Service::Ollama => {
                self.first_variable(service.facts().url_variables).is_some()
                    || self.has_ollama_on_path()
            }
            Service::Compatible => self.variable("OPENAI_API_BASE").is_some(),
            // A later variable, such as GOOGLE_API_KEY, may be meant for something else.
            _ => self.variable(service.facts().key_variables[0]).is_some(),
        };
        Service::ALL.into_iter().filter(is_configured).collect()
    }

    fn has_ollama_on_path(&self) -> bool {
        let path = self.env.get("PATH").map_or("", String::as_str);
        std::env::split_paths(path).any(|folder| folder.join("ollama").is_file())
    }

    /// The same environment without the settings that are meant for the chosen provider alone.
    pub(crate) fn for_other_providers(&self) -> Self {
        let mut env = self.env.clone();
        env.retain(|name, _| name != "GIRB_BASE_URL" && name != "GIRB_API_KEY");
        Self { env, ..Self::default() }
    }

    pub(crate) fn endpoint(&self, service: Service) -> Result<Endpoint, ModelError> {
        let facts = service.facts();
        let given_url = self.explicit_url().or_else(|| self.first_variable(facts.url_variables));
        let url = match &given_url {
            Some(setting) => base_url(service, setting)?,
            None => facts.default_url.and_then(|url| url.parse().ok()).ok_or_else(|| {
                misconfigured("A compatible server needs its URL. Set GIRB_BASE_URL or c.base_url.")
            })?,
        };
        let default_timeout = if service.is_self_hosted() { 600.0 } else { 180.0 };
        let seconds =
            self.number("GIRB_REQUEST_TIMEOUT", "a number of seconds above 0", |seconds| {
                (0.001..1e9).contains(seconds)
            })?;
        let url_setting = given_url.map(|setting| setting.name);
        Ok(Endpoint {
            service,
            key: self.key(service, url_setting)?,
            proxy: self.proxy(&url),
            timeout: Duration::from_secs_f64(seconds.unwrap_or(default_timeout)),
            max_retries: self.number("GIRB_MAX_RETRIES", "a whole number", |_| true)?.unwrap_or(3),
            url_setting,
            url,
        })
    }

    fn key(
        &self,
        service: Service,
        url_setting: Option<&str>,
    ) -> Result<Option<Setting>, ModelError> {
        let facts = service.facts();
        // OpenAI's key goes to a compatible server only if one of OpenAI's variables named it.
        let takes_own_key = service != Service::Compatible || self.explicit_url().is_none();
        let own_key = self.first_variable(facts.key_variables).filter(|_| takes_own_key);
        match self.explicit_key().or(own_key) {
            Some(key) if !key.value.chars().all(|c| c.is_ascii_graphic()) => Err(misconfigured(
                format!("{} holds a space or another character that no key has.", key.name),
            )),
            None if !service.is_self_hosted() && url_setting != Some("OPENAI_API_BASE") => {
                let variable = facts.key_variables[0];
                Err(misconfigured(format!("{} needs an API key. Set {variable}.", facts.title)))
            }
            key => Ok(key),
        }
    }

    fn proxy(&self, url: &Url) -> Option<Setting> {
        let names = match url.scheme() {
            "https" => ["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"],
            _ => ["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"],
        };
        let exempt = self.first_variable(&["no_proxy", "NO_PROXY"]).map(|setting| setting.value);
        self.first_variable(&names).filter(|_| !skips_proxy(url, &exempt.unwrap_or_default()))
    }

    pub(crate) fn number<T: FromStr>(
        &self,
        name: &'static str,
        expected: &str,
        is_valid: impl Fn(&T) -> bool,
    ) -> Result<Option<T>, ModelError> {
        let Some(Setting { value, .. }) = self.variable(name) else { return Ok(None) };
        match value.parse().ok().filter(is_valid) {
            None => Err(misconfigured(format!("{name} must be {expected}, not {value:?}."))),
            number => Ok(number),
        }
    }

    fn explicit_url(&self) -> Option<Setting> {
        self.setting(&self.base_url, "c.base_url", "GIRB_BASE_URL")
    }

    fn explicit_key(&self) -> Option<Setting> {
        self.setting(&self.api_key, "c.api_key", "GIRB_API_KEY")
    }

    fn setting(
        &self,
        field: &Option<String>,
        name: &'static str,
        variable: &'static str,
    ) -> Option<Setting> {
        Setting::new(name, field.as_ref()).or_else(|| self.variable(variable))
    }

    fn first_variable(&self, names: &[&'static str]) -> Option<Setting> {
        names.iter().find_map(|name| self.variable(name))
    }

    fn variable(&self, name: &'static str) -> Option<Setting> {
        Setting::new(name, self.env.get(name))
    }
}

/// Shows no key and no variable.
impl fmt::Debug for Selection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Selection").field("model", &self.model).finish_non_exhaustive()
    }
}
