//! `http_request`: a request to the application, and the stop or the response that comes of it.

use std::collections::BTreeMap;
use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use girb_protocol::debugger::{Drive, Progress, State};
use girb_safety::{Risk, RiskKind, is_loopback};
use girb_toolbox::{Action, Effect, Offer, Tool, ToolContext, ToolError};
use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, Method, Request, Url};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::pending_requests::Sending;
use super::registry::{Entry, Targets};
use super::sending::{Sender, causes};
use super::visitor::Visitor;
use crate::live::debugging::present;
use crate::support::web;

/// A program that dies closes its connections a moment before its exit can be seen.
const DYING_SECONDS: f64 = 0.5;

pub struct HttpRequest {
    pub targets: Arc<Targets>,
    pub visitor: Arc<Visitor>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    method: String,
    url: String,
    #[serde(default)]
    #[schemars(with = "Map<String, Value>")]
    headers: BTreeMap<String, String>,
    /// Sent as it is
    #[schemars(with = "Option<String>")]
    body: Option<Value>,
}

impl Arguments {
    fn request(&self) -> Result<(Client, Request), Box<dyn Error>> {
        let url = Url::parse(&self.url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or("`url` must be like http://localhost:3000/orders")?;
        let client = web::client(&url)?;
        let mut request = client.request(self.method.to_uppercase().parse::<Method>()?, url);
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        let mut request = request.build()?;
        if let Some(body) = &self.body {
            let text = body.as_str().map_or_else(|| body.to_string(), str::to_owned);
            let is_json = serde_json::from_str::<Value>(&text).is_ok();
            let kind =
                if is_json { "application/json" } else { "application/x-www-form-urlencoded" };
            request.headers_mut().entry(CONTENT_TYPE).or_insert(kind.parse()?);
            *request.body_mut() = Some(text.into());
        }
        Ok((client, request))
    }
}

#[async_trait]
impl Tool for HttpRequest {
    type Arguments = Arguments;

    const NAME: &str = "http_request";
    const DESCRIPTION: &str = "Send a request to the application, resuming it if stopped. Returns \
        the response, or the stop that it causes; the response then comes with `continue`.";
    const EFFECT: Effect = Effect::Acts;
    const TAKES_TARGET: bool = true;

    fn offer(&self, context: &ToolContext) -> Offer {
        super::offer(context)
    }

    async fn action(&self, arguments: &Arguments, _context: &ToolContext) -> Action {
        let method = arguments.method.to_uppercase();
        let mut action = Action::harmless(format!("{method} {}", arguments.url));
        let is_local =
            Url::parse(&arguments.url).is_ok_and(|url| url.host_str().is_some_and(is_loopback));
        if !is_local || !matches!(method.as_str(), "GET" | "HEAD" | "OPTIONS") {
            action.risks.push(Risk { kind: RiskKind::Network, evidence: action.text.clone() });
        }
        action
    }

    async fn run(&self, arguments: Arguments, context: &ToolContext) -> Result<Value, ToolError> {
        let invalid = |error: Box<dyn Error>| format!("Not sent: {}.", causes(&*error));
        let (client, request) = arguments.request().map_err(invalid).map_err(ToolError::new)?;
        let (targets, time) = (&self.targets, context.settings.eval_timeout);
        let sender = Sender { client, visitor: self.visitor.clone() };
        if targets.live().is_empty() {
            let response = tokio::time::timeout(time, sender.send(request, Duration::ZERO)).await;
            let late = |_| ToolError::new(format!("No response came in {} s.", time.as_secs_f64()));
            return response.map_err(late)?.map(|response| json!({"response": response}));
        }
        let entry = targets.current(context)?;
        // A server that has just been launched may not be listening yet.
        let patience = if entry.requests.has_connected() { Duration::ZERO } else { time * 9 / 10 };
        let outcome = watch(&entry, Box::pin(sender.send(request, patience)), context).await;
        outcome.map(|mut result| {
            entry.requests.add_responses_to(&mut result);
            result
        })
    }

    fn summarize(&self, result: &Value) -> String {
        result["response"]["status"].as_u64().map_or("no response yet".into(), |it| it.to_string())
    }
}

async fn watch(
    entry: &Entry,
    mut sending: Sending,
    context: &ToolContext,
) -> Result<Value, ToolError> {
    let target = entry.debuggee.target();
    entry.refresh(context).await?;
    let mut earlier_output = String::new();
    let resumed = match entry.project().surroundings.stopped {
        true => Some(target.request(Drive::command("continue", 0.0)).await?),
        false => None,
    };
    if let Some(progress) = resumed {
        if !matches!(progress.state, State::Running) {
            let mut result = present(progress, context).await;
            result["request"] = "Not sent: the program did not run on. Send it again.".into();
            return Ok(result);
        }
        earlier_output = progress.program_output;
    }
    let seconds = context.settings.eval_timeout.as_secs_f64();
    let first = tokio::select! {
        biased;
        progress = target.request(Drive::wait(seconds)) => Err(progress?),
        response = &mut sending => Ok(response),
    };
    let (mut progress, response): (Progress, _) = match first {
        Err(progress) => (progress, None),
        Ok(response) => {
            let seconds = if response.is_ok() { 0.0 } else { DYING_SECONDS };
            (target.request(Drive::wait(seconds)).await?, Some(response))
        }
    };
    progress.program_output.insert_str(0, &earlier_output);
    let mut result = present(progress, context).await;
    if let Some(fields) = result.as_object_mut().filter(|_| response.is_some()) {
        // That a server is still running goes without saying.
        fields.shift_remove("status");
    }
    match response {
        Some(Ok(response)) => {
            entry.requests.note_connection();
            result["response"] = response;
        }
        Some(Err(ToolError(failure))) => {
            result["error"] = failure["error"].clone();
            return Err(ToolError(result));
        }
        None => {
            entry.requests.keep(sending);
            result["request"] = "Pending. Its response comes with a later result.".into();
        }
    }
    Ok(result)
}
