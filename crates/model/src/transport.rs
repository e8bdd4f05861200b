//! The HTTP client under rig's wire formats: proxies, timeouts, and keys kept out of URLs.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use reqwest::header::{CONTENT_TYPE, HeaderValue};
use reqwest::{Client, Proxy, Url, redirect};
use rig_core::http_client::{
    self, BoxedStream, Error, HttpClientExt, LazyBody, MultipartForm, Request, Response,
};
use serde_json::Value;

use crate::ModelError;
use crate::endpoint::Endpoint;
use crate::service::Service;
use crate::setting::{Setting, misconfigured};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Transport {
    client: Client,
    pub endpoint: Arc<Endpoint>,
}

impl Transport {
    pub fn new(endpoint: Endpoint) -> Result<Self, ModelError> {
        let mut builder = Client::builder()
            .user_agent(concat!("girb/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_TIMEOUT)
            .read_timeout(endpoint.timeout)
            // A redirect would carry the key's header to a host that the user never named.
            .redirect(redirect::Policy::none())
            .no_proxy();
        if let Some(setting) = &endpoint.proxy {
            builder = builder.proxy(proxy(setting)?);
        } else if endpoint.url.scheme() == "http" {
            // Loading the system's roots takes time, and fails on a machine that has none.
            builder = builder.tls_certs_only([]);
        }
        let client = builder.build().map_err(|error| {
            misconfigured(format!("Cannot set up HTTPS: {}.", root_cause(&error)))
        })?;
        Ok(Self { client, endpoint: Arc::new(endpoint) })
    }

    /// Asks the server about its models: a GET, or a POST when there is a body.
    pub async fn json(&self, path: &str, body: Option<Value>) -> http_client::Result<Value> {
        let mut request = Request::builder()
            .method(if body.is_some() { "POST" } else { "GET" })
            .uri(format!("{}{path}", self.endpoint.base()));
        if let Some(key) = &self.endpoint.key {
            request = request.header("authorization", format!("Bearer {}", key.value));
        }
        let request = request.body(body.map(|body| body.to_string()).unwrap_or_default())?;
        let request = self.prepare(request)?.timeout(CONNECT_TIMEOUT);
        execute(request).await?.json().await.map_err(transport_error)
    }

    fn prepare(
        &self,
        request: Request<impl Into<Bytes>>,
    ) -> http_client::Result<reqwest::RequestBuilder> {
        let (mut head, body) = request.into_parts();
        let mut url = Url::parse(&head.uri.to_string()).map_err(Error::instance)?;
        let mut query: Vec<(String, String)> = url.query_pairs().into_owned().collect();
        if self.endpoint.service == Service::Gemini {
            // rig puts the key in the URL, where proxies log it.
            query.retain(|(name, _)| name != "key");
            head.headers.insert("x-goog-api-key", self.endpoint.key_value().parse()?);
        }
        query.extend(self.endpoint.url.query_pairs().into_owned());
        url.set_query(None);
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        Ok(self.client.request(head.method, url).headers(head.headers).body(body.into()))
    }
}

impl HttpClientExt for Transport {
    fn send<T, U>(
        &self,
        request: Request<T>,
    ) -> impl Future<Output = http_client::Result<Response<LazyBody<U>>>> + Send + 'static
    where
        T: Into<Bytes> + Send,
        U: From<Bytes> + Send + 'static,
    {
        let request = self.prepare(request);
        async move {
            let response = execute(request?).await?;
            let headers = response.headers().clone();
            let body: LazyBody<U> =
                Box::pin(async { response.bytes().await.map(U::from).map_err(transport_error) });
            let mut response = Response::new(body);
            *response.headers_mut() = headers;
            Ok(response)
        }
    }

    fn send_multipart<U>(
        &self,
        _request: Request<MultipartForm>,
    ) -> impl Future<Output = http_client::Result<Response<LazyBody<U>>>> + Send + 'static
    where
        U: From<Bytes> + Send + 'static,
    {
        std::future::ready(Err(Error::Instance("no chat request is multipart".into())))
    }

    async fn send_streaming<T>(
        &self,
        request: Request<T>,
    ) -> http_client::Result<Response<BoxedStream>>
    where
        T: Into<Bytes> + Send,
    {
        let response = execute(self.prepare(request)?).await?;
        let mut headers = response.headers().clone();
        let is_json = headers
            .get(CONTENT_TYPE)
            .is_some_and(|kind| kind.as_bytes().starts_with(b"application/json"));
        let body: BoxedStream = if is_json && self.endpoint.wire() == Service::Compatible {
            // Some servers ignore `stream`. Their whole reply is read as a stream of one event.
            let whole: Value = response.json().await.map_err(transport_error)?;
            headers.insert(CONTENT_TYPE, HeaderValue::from_static("text/event-stream"));
            Box::pin(stream::iter([format!("data: {whole}\n\n")]).map(|event| Ok(event.into())))
        } else {
            Box::pin(response.bytes_stream().map_err(transport_error))
        };
        let mut response = Response::new(body);
        *response.headers_mut() = headers;
        Ok(response)
    }
}

async fn execute(request: reqwest::RequestBuilder) -> http_client::Result<reqwest::Response> {
    let response = request.send().await.map_err(transport_error)?;
    if response.status().is_success() {
        return Ok(response);
    }
    let (status, headers) = (response.status(), response.headers().clone());
    Err(Error::non_success_with_details(status, headers, response.text().await.unwrap_or_default()))
}

fn proxy(setting: &Setting) -> Result<Proxy, ModelError> {
    let proxy = Proxy::all(&setting.value).ok().filter(|_| !setting.value.starts_with("socks"));
    // The value is not shown, as it may hold a password.
    proxy.ok_or_else(|| {
        misconfigured(format!("{} must be the URL of an HTTP or HTTPS proxy.", setting.name))
    })
}

fn transport_error(error: reqwest::Error) -> Error {
    Error::instance(error.without_url())
}

/// The innermost error, which says what happened in the fewest words.
pub fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    let innermost = std::iter::successors(Some(error), |error| error.source()).last();
    let text = innermost.unwrap_or(error).to_string();
    text.split(" (os error").next().unwrap_or_default().into()
}
