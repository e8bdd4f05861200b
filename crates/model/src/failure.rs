//! Turns whatever went wrong into one line for the user, and a verdict on trying again.

use std::time::Duration;

use girb_safety::cutting::clipped;
use girb_safety::is_loopback;
use rig_core::{ProviderError, ProviderResponseError, http_client};

use crate::endpoint::Endpoint;
use crate::server_error::ServerError;
use crate::service::Service;
use crate::transport::root_cause;
use crate::{ErrorKind, Finish, ModelError};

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
const QUOTA_SIGNS: [&str; 8] = [
    "insufficient_quota",
    "credit balance",
    "billing_error",
    "usage limit",
    "spending cap",
    "spend cap",
    "perday",
    "limit: 0,",
];
const POLICY_SIGNS: [&str; 7] = [
    "flagged_input",
    "cyber_policy",
    "bio_policy",
    "policy_violation",
    "\"content_filter\"",
    "violating our usage policy",
    "blocked the prompt",
];
/// The parsers of Ollama and other local servers, on the tool call that their model wrote.
const MALFORMED_CALL_SIGNS: [&str; 6] = [
    "parsing tool call",
    "parse tool call",
    "xml syntax error",
    "expected element type",
    "failed to parse json",
    "tool_use_failed",
];

pub struct Failure {
    pub error: ModelError,
    pub retry: Retry,
    /// The server's own words, in lower case.
    pub detail: String,
    /// How the reply ended, when the error is a verdict on the prompt or on what the model wrote.
    pub verdict: Option<Finish>,
    /// The length of reply that the credit still covers.
    pub affordable_tokens: Option<u64>,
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
        let error = ModelError::new(kind, capitalized(message));
        Self { error, retry, detail: String::new(), verdict: None, affordable_tokens: None }
    }

    fn from_response(response: &ProviderResponseError, endpoint: &Endpoint, model: &str) -> Self {
        let error = ServerError::new(response);
        let status = error.status;
        let detail = match (one_line(&error.message, endpoint), status) {
            (line, Some(status)) if line.is_empty() || line.starts_with('<') => {
                format!("HTTP {status}")
            }
            (line, _) => line,
        };
        let kind = classify(&error);
        let mut message = explain(kind, status, &detail, endpoint, model);

        let should_retry = match error.header("x-should-retry") {
            Some("true") => kind != ErrorKind::Quota,
            Some("false") => false,
            _ => kind == ErrorKind::Unavailable,
        };
        let retry = match error.requested_wait() {
            _ if !should_retry => Retry::Never,
            Some(wait) if wait > LONGEST_WAIT => {
                message += &format!(" Try again in {} s.", wait.as_secs());
                Retry::Never
            }
            Some(wait) => Retry::After(wait),
            None => Retry::WithBackoff,
        };
        let is_local_parser = endpoint.wire().is_self_hosted()
            && (status.is_none_or(|status| status == 500) || error.says(&["tool_use_failed"]));
        let verdict = if is_local_parser && error.says(&MALFORMED_CALL_SIGNS) {
            Some(Finish::MalformedCall)
        } else {
            (response.refusal || error.says(&POLICY_SIGNS)).then_some(Finish::Refused(detail))
        };
        Self {
            error: ModelError::new(kind, capitalized(message)),
            retry,
            detail: error.message.to_lowercase(),
            verdict,
            affordable_tokens: error.affordable_tokens().filter(|_| kind == ErrorKind::Quota),
        }
    }
}

fn classify(error: &ServerError) -> ErrorKind {
    let (status, says) = (error.status, |signs: &[&str]| error.says(signs));
    let blames_model = says(&["model_not_found", "not a valid model"])
        || status == Some(404) && says(&["model", "no endpoints found"]) && !says(&["<html"]);
    match status {
        // OpenRouter holds back credit for the requests in flight, and gives it back as they end.
        Some(402) if error.header("retry-after").is_some() => ErrorKind::Unavailable,
        Some(402) => ErrorKind::Quota,
        _ if says(&QUOTA_SIGNS) => ErrorKind::Quota,
        // One request is over the tokens allowed in a minute, so no wait helps.
        Some(429) if says(&["request too large"]) => ErrorKind::ContextOverflow,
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
        ErrorKind::Quota => {
            format!("{name} says that the quota or credit is used up or too low ({detail}).")
        }
        ErrorKind::Configuration => not_an_api(endpoint, detail),
        ErrorKind::Unavailable if matches!(status, Some(402 | 429)) => {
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
