//! The address of a provider, in the forms that users write it.

use std::time::Duration;

use girb_safety::is_loopback;
use hyper_util::client::proxy::matcher::Matcher;
use reqwest::Url;

use crate::ModelError;
use crate::service::Service;
use crate::setting::{Setting, misconfigured};

/// Where and how to reach one provider.
#[derive(Clone)]
pub struct Endpoint {
    pub service: Service,
    pub url: Url,
    /// The setting that gave `url`, unless it is the provider's default.
    pub url_setting: Option<&'static str>,
    pub key: Option<Setting>,
    pub proxy: Option<Setting>,
    /// How long the server may stay silent.
    pub timeout: Duration,
    pub max_retries: u32,
}

impl Endpoint {
    /// The base URL without its query, which the transport puts back after the path.
    pub fn base(&self) -> &str {
        self.url.as_str().split(['?', '#']).next().unwrap_or_default().trim_end_matches('/')
    }

    /// The base URL without the parts that may hold credentials.
    pub fn shown_url(&self) -> String {
        self.url.origin().ascii_serialization() + self.url.path().trim_end_matches('/')
    }

    pub fn title(&self) -> &'static str {
        self.wire().facts().title
    }

    pub fn key_value(&self) -> &str {
        self.key.as_ref().map_or("", |key| &key.value)
    }

    /// `OPENAI_API_BASE` names a Chat Completions server, even for OpenAI's models.
    pub fn wire(&self) -> Service {
        if self.url_setting == Some("OPENAI_API_BASE") { Service::Compatible } else { self.service }
    }
}

pub fn base_url(service: Service, setting: &Setting) -> Result<Url, ModelError> {
    let text = match setting.value.as_str() {
        text if text.contains("://") || service != Service::Ollama => text.to_owned(),
        address => ollama_url(address),
    };
    let url = Url::parse(&text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url = url.ok_or_else(|| {
        misconfigured(format!(
            "{} must be a URL that starts with http:// or https://.",
            setting.name
        ))
    })?;
    // Other tools want these endings in the same variables, and each request adds its own.
    let endings: &[&str] = match service {
        Service::Anthropic => &["/messages", "/v1"],
        Service::Gemini => &["/v1beta", "/v1"],
        Service::Ollama => &["/v1", "/api"],
        _ => &["/chat/completions", "/responses"],
    };
    let path = url.path().trim_end_matches('/').to_owned();
    url.set_path(
        endings.iter().fold(&*path, |path, ending| path.strip_suffix(ending).unwrap_or(path)),
    );
    Ok(url)
}

/// `OLLAMA_HOST` is also the server's listening address, so its host or port may be missing.
fn ollama_url(address: &str) -> String {
    let (authority, path) = address.split_once('/').unwrap_or((address, ""));
    let with_port = authority.rsplit_once(':').filter(|(_, port)| !port.ends_with(']'));
    let (host, port) = with_port.unwrap_or((authority, "11434"));
    let host = if matches!(host, "" | "0.0.0.0" | "[::]") { "127.0.0.1" } else { host };
    format!("http://{host}:{port}/{path}")
}

/// Whether `url` is on this machine, or matches `no_proxy` by curl's rules.
pub fn skips_proxy(url: &Url, no_proxy: &str) -> bool {
    // The matcher is only asked whether it would use a proxy, so any address serves.
    let matcher = Matcher::builder().all("http://proxy").no(no_proxy).build();
    url.host_str().is_some_and(is_loopback)
        || no_proxy == "*"
        || url.as_str().parse().is_ok_and(|uri| matcher.intercept(&uri).is_none())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Selection;

    fn endpoint(service: Service, env: &[(&str, &str)]) -> Endpoint {
        let env = env.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        Selection { env, ..Selection::default() }.endpoint(service).unwrap()
    }

    #[test]
    fn the_proxy_follows_the_scheme_and_spares_loopback_and_no_proxy() {
        let cases = [
            ("https://api.example.com", "", Some("HTTPS_PROXY")),
            ("http://api.example.com", "", Some("all_proxy")),
            ("https://api.example.com", "other.com, .example.com", None),
            ("https://api.notexample.com", "example.com", Some("HTTPS_PROXY")),
            ("http://10.1.2.3:8000", "10.0.0.0/8", None),
            ("http://10.1.2.3:8000", "*", None),
            ("http://localhost:8000", "", None),
            ("http://[::1]:8000", "", None),
        ];
        for (url, exempt, expected) in cases {
            let env = [
                ("GIRB_BASE_URL", url),
                ("NO_PROXY", exempt),
                ("HTTPS_PROXY", "a"),
                ("all_proxy", "b"),
            ];
            let proxy = endpoint(Service::Compatible, &env).proxy;
            assert_eq!(proxy.map(|proxy| proxy.name), expected, "{url} {exempt}");
        }
    }

    #[test]
    fn ollama_host_gets_the_default_port_only_without_a_scheme() {
        let cases = [
            ("", "http://127.0.0.1:11434"),
            ("0.0.0.0", "http://127.0.0.1:11434"),
            ("[::1]", "http://[::1]:11434"),
            ("gpu/ollama", "http://gpu:11434/ollama"),
            ("https://gpu/", "https://gpu"),
        ];
        for (host, expected) in cases {
            assert_eq!(endpoint(Service::Ollama, &[("OLLAMA_HOST", host)]).base(), expected);
        }
    }
}
