//! Turns whatever went wrong into one line for the user, and a verdict on trying again.

use std::time::Duration;

use girb_safety::cutting::clipped;
use girb_safety::is_loopback;
use reqwest::header::HeaderMap;
use rig_core::{ProviderError, ProviderResponseError, http_client};
use serde_json::Value;

use crate::endpoint::Endpoint;
use crate::service::Service;
use crate::transport::root_cause;
use crate::{ErrorKind, ModelError};

/// A person is waiting at a prompt, so a longer wait is reported instead of made.
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const MAX_DETAIL_BYTES: usize = 400;

const OVERFLOW_SIGNS: [&str; 9] = [
    "context_length_exceeded",
    "context length",
    "context window",
    "context size",
    "context limit",
    "prompt is too long",
    "input is too long",
    "maximum prompt length",
    "exceeds the maximum number of tokens",
];
/// Gemini words a limit for the minute as it does one for the day, and differs in the quota's id.
const QUOTA_SIGNS: [&str; 6] = [
    "insufficient_quota",
    "credit balance",
    "billing_error",
    "usage limits",
    "perday",
    "limit: 0,",
];

pub struct Failure {
    pub error: ModelError,
    pub retry: Retry,
    /// The server's own words, in lower case.
    pub detail: String,
}

#[derive(Clone, Copy)]
pub enum Retry {
    Never,
    WithBackoff,
    After(Duration),
}

impl Failure {
    pub fn new(error: &ProviderError, endpoint: &Endpoint, model: &str) -> Self {
        if let Some(response) = error.provider_response() {
            return Self::from_response(response, endpoint, model);
        }
        let name = endpoint.title();
        let (kind, retry, message) = match error {
            ProviderError::Http(error) => from_transport(error, endpoint),
            ProviderError::Truncated => cut_off(endpoint),
            ProviderError::Request(cause) => {
                let cause = one_line(&cause.to_string(), endpoint);
                (ErrorKind::Rejected, Retry::Never, format!("Cannot ask {name}: {cause}."))
            }
            other => {
                let cause = one_line(&other.to_string(), endpoint);
                let message = format!("{name} sent a reply that cannot be read: {cause}.");
                (ErrorKind::Unavailable, Retry::WithBackoff, message)
            }
        };
        Self { error: ModelError::new(kind, capitalized(message)), retry, detail: String::new() }
    }

    fn from_response(response: &ProviderResponseError, endpoint: &Endpoint, model: &str) -> Self {
        let body = serde_json::from_str(&response.body).unwrap_or(Value::Null);
        let status = response.status.map(|status| status.as_u16()).filter(|&status| status != 200);
        let said = server_message(&body).unwrap_or(&response.body);
        let detail = match (one_line(said, endpoint), status) {
            (line, Some(status)) if line.is_empty() || line.starts_with('<') => {
                format!("HTTP {status}")
            }
            (line, _) => line,
        };
        let kind = classify(status, &response.body.to_lowercase());
        let mut message = explain(kind, status, &detail, endpoint, model);

        let no_headers = HeaderMap::new();
        let headers = response.headers.as_ref().unwrap_or(&no_headers);
        let should_retry = match header(headers, "x-should-retry") {
            Some("true") => kind != ErrorKind::Quota,
            Some("false") => false,
            _ => kind == ErrorKind::Unavailable,
        };
        let retry = match requested_wait(headers, &body) {
            _ if !should_retry => Retry::Never,
            Some(wait) if wait > LONGEST_WAIT => {
                message += &format!(" Try again in {} s.", wait.as_secs());
                Retry::Never
            }
            Some(wait) => Retry::After(wait),
            None => Retry::WithBackoff,
        };
        Self {
            error: ModelError::new(kind, capitalized(message)),
            retry,
            detail: said.to_lowercase(),
        }
    }
}

/// `status` is `None` for an error that came in the middle of a stream.
fn classify(status: Option<u16>, body: &str) -> ErrorKind {
    let says = |signs: &[&str]| signs.iter().any(|sign| body.contains(sign));
    let blames_model = says(&["model_not_found", "not a valid model"])
        || status == Some(404) && says(&["model", "no endpoints found"]) && !says(&["<html"]);
    match status {
        Some(402) => ErrorKind::Quota,
        _ if says(&QUOTA_SIGNS) => ErrorKind::Quota,
        Some(408 | 409 | 429) => ErrorKind::Unavailable,
        Some(401) => ErrorKind::Authentication,
        _ if says(&["api key not valid", "api_key_invalid"]) => ErrorKind::Authentication,
        Some(413) => ErrorKind::ContextOverflow,
        _ if says(&OVERFLOW_SIGNS) => ErrorKind::ContextOverflow,
        _ if blames_model => ErrorKind::UnknownModel,
        Some(403) => ErrorKind::Authentication,
        Some(300..=399 | 404 | 405) => ErrorKind::Configuration,
        Some(500..) => ErrorKind::Unavailable,
        None if !says(&["invalid_"]) => ErrorKind::Unavailable,
        _ => ErrorKind::Rejected,
    }
}

fn explain(
    kind: ErrorKind,
    status: Option<u16>,
    detail: &str,
    endpoint: &Endpoint,
    model: &str,
) -> String {
    let name = endpoint.title();
    match kind {
        ErrorKind::Authentication => match &endpoint.key {
            Some(key) if status == Some(403) => {
                format!(
                    "{name} denied access ({detail}). Check what the API key in {} may use.",
                    key.name
                )
            }
            Some(key) => format!("{name} rejected the API key ({detail}). Check {}.", key.name),
            None => format!("{name} wants an API key ({detail}). Set GIRB_API_KEY."),
        },
        ErrorKind::UnknownModel if endpoint.service == Service::Ollama => {
            format!("Ollama has no model {model}. Run `ollama pull {model}`, or check GIRB_MODEL.")
        }
        ErrorKind::UnknownModel => {
            format!("{name} has no model {model} ({detail}). Check GIRB_MODEL or c.model.")
        }
        ErrorKind::ContextOverflow => {
            format!("The request is too long for {model} ({detail}).")
        }
        ErrorKind::Quota => format!("{name} says that the quota or credit is used up ({detail})."),
        ErrorKind::Configuration => not_an_api(endpoint, detail),
        ErrorKind::Unavailable if status == Some(429) => {
            format!("{name} is rate limiting ({detail}).")
        }
        ErrorKind::Unavailable => format!("{name} is unavailable ({detail})."),
        ErrorKind::Rejected | ErrorKind::NotConfigured => {
            format!("{name} rejected the request: {detail}.")
        }
    }
}

fn from_transport(error: &http_client::Error, endpoint: &Endpoint) -> (ErrorKind, Retry, String) {
    let (name, url) = (endpoint.title(), endpoint.shown_url());
    let cause = match error {
        http_client::Error::Instance(cause) => cause.downcast_ref::<reqwest::Error>(),
        http_client::Error::InvalidContentType(kind) => {
            let detail = format!("it sent {kind:?} instead of a stream");
            return (ErrorKind::Configuration, Retry::Never, not_an_api(endpoint, &detail));
        }
        _ => None,
    };
    match cause {
        Some(cause) if cause.is_connect() => {
            let reason = one_line(&root_cause(cause), endpoint);
            let advice = match &endpoint.proxy {
                Some(proxy) => format!("Check the network and {}.", proxy.name),
                None if endpoint.service == Service::Ollama => "Is `ollama serve` running?".into(),
                None => format!("Check {}.", endpoint.url_setting.unwrap_or("the network")),
            };
            // A local server that is down stays down, and a bad certificate stays bad.
            let lasts = endpoint.url.host_str().is_some_and(is_loopback)
                || cause.is_timeout()
                || reason.contains("certificate");
            let message = format!("Cannot connect to {name} at {url} ({reason}). {advice}");
            (ErrorKind::Unavailable, if lasts { Retry::Never } else { Retry::WithBackoff }, message)
        }
        Some(cause) if cause.is_timeout() => {
            let message = format!(
                "{name} timed out: it sent nothing for {} s. Ask again, or raise GIRB_REQUEST_TIMEOUT.",
                endpoint.timeout.as_secs_f64()
            );
            (ErrorKind::Unavailable, Retry::Never, message)
        }
        _ => cut_off(endpoint),
    }
}

fn cut_off(endpoint: &Endpoint) -> (ErrorKind, Retry, String) {
    let message = format!("The reply from {} was cut off.", endpoint.title());
    (ErrorKind::Unavailable, Retry::WithBackoff, message)
}

fn not_an_api(endpoint: &Endpoint, detail: &str) -> String {
    let setting = endpoint.url_setting.unwrap_or("the network");
    let (name, url) = (endpoint.title(), endpoint.shown_url());
    format!("{name} has no API at {url} ({detail}). Check {setting}.")
}

fn capitalized(mut sentence: String) -> String {
    if let Some(first) = sentence.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    sentence
}

fn server_message(body: &Value) -> Option<&str> {
    // OpenRouter keeps the upstream provider's words in `metadata.raw`.
    let places = [
        "/error/metadata/raw",
        "/error/message",
        "/response/error/message",
        "/0/error/message",
        "/error",
        "/message",
        "/detail",
    ];
    places.iter().find_map(|place| body.pointer(place)?.as_str())
}

/// Makes a server's words safe to show: short, on one line and without credentials.
fn one_line(text: &str, endpoint: &Endpoint) -> String {
    let mut text = text.to_owned();
    for secret in [endpoint.key_value(), endpoint.url.password().unwrap_or_default()] {
        // Replacing a stand-in such as "x" would only garble the line.
        if secret.len() > 3 {
            text = text.replace(secret, "[key]");
        }
    }
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    clipped(line.trim_end_matches('.'), MAX_DETAIL_BYTES)
}

fn requested_wait(headers: &HeaderMap, body: &Value) -> Option<Duration> {
    let seconds = |text: &str| Duration::try_from_secs_f64(text.parse().ok()?).ok();
    let until = |date: &str| {
        let seconds = jiff::fmt::rfc2822::parse(date).ok()?.timestamp().as_second()
            - jiff::Timestamp::now().as_second();
        Some(Duration::from_secs(seconds.try_into().unwrap_or(0)))
    };
    let gemini_delay = || {
        let details = body.pointer("/error/details")?.as_array()?;
        details.iter().find_map(|detail| seconds(detail["retryDelay"].as_str()?.strip_suffix('s')?))
    };
    (header(headers, "retry-after-ms").and_then(seconds).map(|wait| wait / 1000))
        .or_else(|| {
            header(headers, "retry-after").and_then(|text| seconds(text).or_else(|| until(text)))
        })
        .or_else(gemini_delay)
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}
