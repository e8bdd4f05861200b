//! What a server's error says, in whichever provider's form it came.

use std::time::Duration;

use reqwest::header::HeaderMap;
use rig_core::ProviderResponseError;
use serde_json::Value;

pub struct ServerError<'a> {
    /// That of the response, or for an error inside a stream the one that its own code stands for.
    pub status: Option<u16>,
    pub message: String,
    /// The error alone. What surrounds it may hold the model's text, in which any words can stand.
    error: Value,
    /// All of `error`, in lower case.
    words: String,
    headers: Option<&'a HeaderMap>,
}

impl<'a> ServerError<'a> {
    pub fn new(response: &'a ProviderResponseError) -> Self {
        let body =
            serde_json::from_str(&response.body).unwrap_or_else(|_| Value::from(&*response.body));
        let places = ["/error", "/response/error", "/choices/0/error", "/0/error"];
        let inner = places.iter().find_map(|place| body.pointer(place).filter(|it| !it.is_null()));
        let error = match inner {
            Some(error) => error.clone(),
            None if body.get("response").is_some() => "the response failed, with no reason".into(),
            None => body,
        };
        // OpenRouter keeps the upstream provider's words in `metadata.raw`.
        let places = ["/metadata/raw", "/message", "/detail", ""];
        let message = places.iter().find_map(|place| error.pointer(place)?.as_str());
        let message = message.map_or_else(|| error.to_string(), str::to_owned);
        let status = response.status.map(|status| status.as_u16()).filter(|&status| status != 200);
        Self {
            status: status.or_else(|| status_of(&error)),
            message,
            words: error.to_string().to_lowercase(),
            error,
            headers: response.headers.as_ref(),
        }
    }

    pub fn says(&self, signs: &[&str]) -> bool {
        signs.iter().any(|sign| self.words.contains(sign))
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers?.get(name)?.to_str().ok()
    }

    /// From a header, from Gemini's details, or from the message's own words.
    pub fn requested_wait(&self) -> Option<Duration> {
        let seconds = |text: &str| Duration::try_from_secs_f64(text.parse().ok()?).ok();
        let until = |date: &str| {
            let seconds = jiff::fmt::rfc2822::parse(date).ok()?.timestamp().as_second()
                - jiff::Timestamp::now().as_second();
            Some(Duration::from_secs(seconds.try_into().unwrap_or(0)))
        };
        let in_details = || {
            let mut details = self.error["details"].as_array()?.iter();
            details.find_map(|detail| seconds(detail["retryDelay"].as_str()?.strip_suffix('s')?))
        };
        let in_words = || {
            let leads = ["try again in ", "retry in ", "retry after "];
            leading_duration(leads.iter().find_map(|lead| self.words.split_once(lead))?.1)
        };
        (self.header("retry-after-ms").and_then(seconds).map(|wait| wait / 1000))
            .or_else(|| self.header("retry-after").and_then(|it| seconds(it).or_else(|| until(it))))
            .or_else(in_details)
            .or_else(in_words)
    }

    /// The length of reply that the credit still covers, when OpenRouter says.
    pub fn affordable_tokens(&self) -> Option<u64> {
        let (_, rest) = self.message.split_once("can only afford ")?;
        rest.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok()
    }
}

fn status_of(error: &Value) -> Option<u16> {
    let (code, kind) = (&error["code"], &error["type"]);
    if [code, kind].iter().any(|it| it.as_str().is_some_and(|it| it.starts_with("rate_limit"))) {
        return Some(429);
    }
    let number = code.as_u64().or_else(|| code.as_str()?.parse().ok())?;
    u16::try_from(number).ok().filter(|status| (400..600).contains(status))
}

/// Such as `8s`, `1m30.5s` or `20 seconds`.
fn leading_duration(text: &str) -> Option<Duration> {
    let words: Vec<&str> = text.splitn(3, [' ', '"', ',']).take(2).collect();
    (1..=words.len()).find_map(|count| {
        let duration: jiff::SignedDuration =
            words[..count].join(" ").trim_end_matches('.').parse().ok()?;
        duration.try_into().ok()
    })
}
