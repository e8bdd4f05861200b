//! Sends a request as a browser would, and describes its response.

use std::error::Error;
use std::sync::Arc;
use std::time::{Duration, Instant};

use girb_safety::is_loopback;
use girb_toolbox::{ToolError, field};
use reqwest::header::ACCEPT;
use reqwest::{Client, Request, Response, Url};
use serde_json::{Map, Value, json};

use super::error_page;
use super::visitor::Visitor;

const MAX_BODY_BYTES: usize = 1 << 20;
const RECONNECT_PAUSE: Duration = Duration::from_millis(100);
const FORGERY: &str = "InvalidAuthenticityToken";

pub struct Sender {
    pub client: Client,
    pub visitor: Arc<Visitor>,
}

impl Sender {
    /// `patience` is for a server that does not listen yet.
    pub async fn send(self, request: Request, patience: Duration) -> Result<Value, ToolError> {
        self.with_token(&request, patience).await.map_err(|error| {
            let advice =
                if error.is_connect() { " Check the port that the server listens on." } else { "" };
            ToolError::new(format!("{}.{advice}", causes(&error)))
        })
    }

    async fn with_token(&self, request: &Request, patience: Duration) -> reqwest::Result<Value> {
        let (mut response, _) = self.exchange(request, patience).await?;
        let told = [field(&response, "exception"), field(&response, "body")];
        if response["status"] != 422 || !told.iter().any(|it| it.contains(FORGERY)) {
            return Ok(response);
        }
        self.visitor.forget_tokens(request.url());
        for url in pages_with_form(request.url()) {
            let page = self.client.get(url.clone()).header(ACCEPT, "text/html").build()?;
            if self.exchange(&page, Duration::ZERO).await?.1 {
                (response, _) = self.exchange(request, Duration::ZERO).await?;
                let note = format!("Refused at first, and sent again with the CSRF token of {url}");
                response["note"] = note.into();
                return Ok(response);
            }
        }
        response["next"] = "GET a page that has a CSRF token. It is then sent by itself.".into();
        Ok(response)
    }

    /// Also says whether the response held a token.
    async fn exchange(
        &self,
        request: &Request,
        patience: Duration,
    ) -> reqwest::Result<(Value, bool)> {
        let started = Instant::now();
        let response = loop {
            let mut copy = request.try_clone().expect("its body is text");
            self.visitor.add_headers(&mut copy);
            match self.client.execute(copy).await {
                Err(error) if error.is_connect() && started.elapsed() < patience => {
                    tokio::time::sleep(RECONNECT_PAUSE).await;
                }
                response => break response?,
            }
        };
        let (headers, is_error) = (response.headers().clone(), response.status().as_u16() >= 400);
        let mut fields = described(response).await?;
        let has_token = self.visitor.take_note(request.url(), &headers, field(&fields, "body"));
        let exception = is_error.then(|| error_page::read(field(&fields, "body"))).flatten();
        if let (Some(fields), Some(Value::Object(exception))) = (fields.as_object_mut(), exception)
        {
            fields.shift_remove("body");
            fields.extend(exception);
        }
        Ok((fields, has_token))
    }
}

/// Where Rails' conventions put the form for a request. Nothing is fetched unasked from another machine.
fn pages_with_form(url: &Url) -> Vec<Url> {
    let own = url.path().trim_end_matches('/');
    let paths = [format!("{own}/new"), format!("{own}/edit"), own.to_owned(), "/".to_owned()];
    let pages = paths.into_iter().map(|path| {
        let mut page = url.clone();
        page.set_path(&path);
        page.set_query(None);
        page
    });
    pages.filter(|_| url.host_str().is_some_and(is_loopback)).collect()
}

async fn described(mut response: Response) -> reqwest::Result<Value> {
    let mut headers = Map::new();
    for name in response.headers().keys() {
        let values = response.headers().get_all(name).iter();
        let values: Vec<_> =
            values.map(|value| String::from_utf8_lossy(value.as_bytes())).collect();
        headers.insert(name.to_string(), values.join(", ").into());
    }
    let mut bytes = Vec::new();
    while bytes.len() <= MAX_BODY_BYTES
        && let Some(chunk) = response.chunk().await?
    {
        bytes.extend(chunk);
    }
    let kind = headers.get("content-type").and_then(Value::as_str).unwrap_or_default();
    let mut body = match girb_target::files::decode(&bytes) {
        Ok(text) => text,
        // A page may be cut inside a character, or hold the very bytes that are being debugged.
        Err(invalid) if ["text/", "json", "xml"].iter().any(|it| kind.contains(it)) => {
            invalid.lossy
        }
        Err(_) => format!("[{} bytes of binary]", bytes.len()),
    };
    if bytes.len() > MAX_BODY_BYTES {
        body.push_str("[the rest was not read]");
    }
    let (url, status) = (response.url().as_str(), response.status().as_u16());
    Ok(json!({"url": url, "status": status, "headers": headers, "body": body}))
}

pub fn causes(error: &(dyn Error + 'static)) -> String {
    let chain = std::iter::successors(Some(error), |error| (*error).source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
