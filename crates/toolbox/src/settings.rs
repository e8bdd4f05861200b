//! Checks the user's settings. `.girbrc` wins over the environment, and that over the default.

use std::time::Duration;

use girb_model::Selection;
use girb_protocol::extensions::{Configuration, CustomTool};
use girb_recorder::saved::Limits;
use girb_safety::PatternError;
use girb_safety::gate::Gate;
use serde_json::Value;

const DEFAULT_EVAL_SECONDS: f64 = 30.0;
const DEFAULT_MAX_STEPS: usize = 25;
/// Larger numbers mean "no limit" just as well, and these overflow nothing.
const LARGEST_NUMBER: f64 = 1e9;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Confirm {
    Always,
    #[default]
    Risky,
    Never,
}

#[derive(Clone)]
pub struct Settings {
    pub selection: Selection,
    /// The class of a provider written in Ruby, which then stands in for `selection`.
    pub ruby_provider: Option<String>,
    pub expert_model: Option<String>,
    pub fast_model: Option<String>,
    /// `None` when the user has not chosen.
    pub confirm: Option<Confirm>,
    pub eval_timeout: Duration,
    pub custom_prompt: Option<String>,
    pub debug: bool,
    pub web_search: bool,
    pub max_steps: usize,
    pub context_tokens: Option<u64>,
    pub session: Option<String>,
    /// `None` keeps what is saved until the user deletes it.
    pub session_days: Option<f64>,
    pub kept_runs: Limits,
    pub mcp_servers: Option<Value>,
    pub custom_tools: Vec<CustomTool>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{source_name} must be {expected}, and is {found}")]
pub struct SettingError {
    source_name: String,
    expected: &'static str,
    found: String,
}

impl Settings {
    pub fn resolve(configuration: &Configuration) -> Result<Settings, SettingError> {
        let source = Source(configuration);
        let eval_seconds = source.number("eval_timeout", Some("GIRB_EVAL_TIMEOUT"))?;
        Ok(Settings {
            selection: source.selection(),
            ruby_provider: configuration.provider.clone(),
            expert_model: source.text("expert_model", Some("GIRB_EXPERT_MODEL")),
            fast_model: source.text("fast_model", Some("GIRB_FAST_MODEL")),
            confirm: source.confirm()?,
            eval_timeout: Duration::from_secs_f64(eval_seconds.unwrap_or(DEFAULT_EVAL_SECONDS)),
            custom_prompt: source.text("custom_prompt", None),
            debug: source.switch("debug", Some("GIRB_DEBUG"))?,
            web_search: source.switch("web_search", None)?,
            max_steps: source.count("max_steps", None)?.unwrap_or(DEFAULT_MAX_STEPS),
            context_tokens: source.count("context_tokens", None)?.map(|tokens| tokens as u64),
            session: source.text("session", Some("GIRB_SESSION")),
            session_days: source.number("session_days", None)?,
            kept_runs: source.kept_runs()?,
            mcp_servers: configuration.settings.get("mcp_servers").cloned(),
            custom_tools: configuration.tools.clone(),
        })
    }
}

/// Tells the gate of the keys, the environment and the user's patterns.
pub fn teach(configuration: &Configuration, gate: &Gate) -> Result<(), PatternError> {
    Source(configuration).selection().secrets().iter().for_each(|key| gate.learn_secret(key));
    configuration.env.iter().for_each(|(name, value)| gate.learn_variable(name, value));
    let patterns = configuration.settings.get("redact").and_then(Value::as_array);
    // A wrong pattern must not cost the ones after it.
    let learnt = patterns.into_iter().flatten().map(|it| gate.learn_pattern(&plain_text(it)));
    learnt.fold(Ok(()), Result::and)
}

/// What is set by this process's environment alone.
pub fn configuration_without_ruby() -> Configuration {
    let env = std::env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    Configuration { env: env.collect(), ..Configuration::default() }
}

struct Source<'a>(&'a Configuration);

impl Source<'_> {
    fn selection(&self) -> Selection {
        Selection {
            model: self.text("model", None),
            base_url: self.text("base_url", None),
            api_key: self.text("api_key", None),
            env: self.0.env.clone(),
        }
    }

    /// The value, and the name under which the user set it.
    fn find(&self, name: &str, variable: Option<&str>) -> Option<(String, String)> {
        let written = self.0.settings.get(name).filter(|value| !value.is_null());
        let written = written.map(|value| (plain_text(value), format!("c.{name}")));
        let inherited =
            variable.and_then(|name| Some((self.0.env.get(name)?.clone(), name.into())));
        written.into_iter().chain(inherited).find(|(value, _)| !value.trim().is_empty())
    }

    fn text(&self, name: &str, variable: Option<&str>) -> Option<String> {
        self.find(name, variable).map(|(value, _)| value)
    }

    fn parsed<T>(
        &self,
        name: &str,
        variable: Option<&str>,
        expected: &'static str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>, SettingError> {
        let Some((value, source_name)) = self.find(name, variable) else { return Ok(None) };
        let wrong = || SettingError { source_name, expected, found: format!("{value:?}") };
        parse(&value.trim().to_lowercase()).map(Some).ok_or_else(wrong)
    }

    fn number(&self, name: &str, variable: Option<&str>) -> Result<Option<f64>, SettingError> {
        self.parsed(name, variable, "a number above 0", |text| {
            let number = text.parse::<f64>().ok().filter(|number| *number > 0.0)?;
            Some(number.min(LARGEST_NUMBER))
        })
    }

    fn kept_runs(&self) -> Result<Limits, SettingError> {
        let Limits { count, megabytes } = Limits::default();
        Ok(Limits {
            count: self.count("keep_runs", Some("GIRB_KEEP_RUNS"))?.unwrap_or(count),
            megabytes: self.number("keep_runs_mb", Some("GIRB_KEEP_RUNS_MB"))?.unwrap_or(megabytes),
        })
    }

    fn count(&self, name: &str, variable: Option<&str>) -> Result<Option<usize>, SettingError> {
        self.parsed(name, variable, "a whole number above 0", |text| {
            text.parse().ok().filter(|count| *count > 0)
        })
    }

    fn switch(&self, name: &str, variable: Option<&str>) -> Result<bool, SettingError> {
        let value = self.parsed(name, variable, "true or false", |text| match text {
            "1" | "true" | "yes" | "on" => Some(true),
            "0" | "false" | "no" | "off" => Some(false),
            _ => None,
        });
        Ok(value?.unwrap_or(false))
    }

    fn confirm(&self) -> Result<Option<Confirm>, SettingError> {
        self.parsed("confirm", Some("GIRB_CONFIRM"), "always, risky or never", |text| match text {
            "always" => Some(Confirm::Always),
            "risky" => Some(Confirm::Risky),
            "never" => Some(Confirm::Never),
            _ => None,
        })
    }
}

fn plain_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn resolve(settings: Value, env: &[(&str, &str)]) -> Result<Settings, String> {
        let configuration = Configuration {
            settings: settings.as_object().unwrap().clone(),
            env: env.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect(),
            ..Configuration::default()
        };
        Settings::resolve(&configuration).map_err(|error| error.to_string())
    }

    #[test]
    fn the_file_wins_over_the_environment() {
        let env = [("GIRB_CONFIRM", "never"), ("GIRB_EVAL_TIMEOUT", "2.5"), ("GIRB_DEBUG", "1")];
        let settings = resolve(json!({"confirm": "always", "debug": false}), &env).unwrap();
        assert_eq!(settings.confirm, Some(Confirm::Always));
        assert_eq!(settings.eval_timeout, Duration::from_millis(2500));
        assert!(!settings.debug);
    }

    #[test]
    fn an_empty_variable_counts_as_unset() {
        assert_eq!(resolve(json!({}), &[("GIRB_CONFIRM", "")]).unwrap().confirm, None);
    }

    #[test]
    fn an_endless_timeout_is_accepted() {
        let settings = resolve(json!({"eval_timeout": "Infinity"}), &[]).unwrap();
        assert_eq!(settings.eval_timeout.as_secs_f64(), LARGEST_NUMBER);
    }

    #[test]
    fn a_wrong_value_is_named_as_the_user_set_it() {
        assert_eq!(
            resolve(json!({}), &[("GIRB_CONFIRM", "sometimes")]).err().unwrap(),
            r#"GIRB_CONFIRM must be always, risky or never, and is "sometimes""#
        );
        assert_eq!(
            resolve(json!({"max_steps": 0}), &[]).err().unwrap(),
            r#"c.max_steps must be a whole number above 0, and is "0""#
        );
    }
}
