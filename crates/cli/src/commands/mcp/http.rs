//! Streamable HTTP. The tools run code, so it is for this machine and for who holds the token.

use std::convert::Infallible;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::header::{AUTHORIZATION, HeaderValue, WWW_AUTHENTICATE};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::net::TcpListener;
use uuid::Uuid;

use super::server::Server;

const PATH: &str = "/mcp";
const TOKEN_VARIABLE: &str = "GIRB_MCP_TOKEN";
/// A developer may leave an agent idle over a weekend, and some clients never start a new session.
const IDLE_SESSION: Duration = Duration::from_secs(7 * 86_400);
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

type Reply = Response<BoxBody<Bytes, Infallible>>;

/// Reads `PORT`, `:PORT`, `localhost:PORT` or `IP:PORT`. No name is looked up.
pub fn loopback_address(text: &str) -> Result<SocketAddr, String> {
    let port = text.strip_prefix("localhost:").or(text.strip_prefix(':')).unwrap_or(text);
    let local = port.parse().map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
    match local.or_else(|_| text.parse::<SocketAddr>()) {
        Ok(address) if address.ip().is_loopback() => Ok(address),
        _ => Err("the tools run code, so it must be a port or a loopback address, \
            such as 127.0.0.1:7878"
            .to_owned()),
    }
}

pub async fn serve(server: Server, address: SocketAddr) -> anyhow::Result<()> {
    let listener = TcpListener::bind(address).await;
    let listener = listener.with_context(|| format!("cannot listen at {address}"))?;
    let address = listener.local_addr()?;
    let given = std::env::var(TOKEN_VARIABLE).ok().filter(|token| !token.trim().is_empty());
    let token = given.clone().unwrap_or_else(|| Uuid::new_v4().simple().to_string());
    let shown = if given.is_some() { format!("${TOKEN_VARIABLE}") } else { token.clone() };
    eprintln!("girb: serving MCP at http://{address}{PATH}\nAuthorization: Bearer {shown}");
    let endpoint = Arc::new(Endpoint::new(server, address, token));
    loop {
        // Such as too many open files, which passes.
        let Ok((stream, _)) = listener.accept().await else {
            tokio::time::sleep(ACCEPT_PAUSE).await;
            continue;
        };
        // A reply's headers and events are written apart, and each would wait for an ACK.
        let _ = stream.set_nodelay(true);
        let endpoint = endpoint.clone();
        let service = service_fn(move |request| endpoint.clone().respond(request));
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
    }
}

struct Endpoint {
    service: StreamableHttpService<Server, LocalSessionManager>,
    token: String,
}

impl Endpoint {
    fn new(server: Server, address: SocketAddr, token: String) -> Endpoint {
        let own = address.ip().to_string();
        let hosts = ["localhost", "127.0.0.1", "::1", &own];
        let origins = ["localhost", "127.0.0.1", "[::1]"].map(|host| format!("http://{host}:*"));
        let config = StreamableHttpServerConfig::default()
            .with_allowed_hosts(hosts)
            .with_allowed_origins(origins);
        let mut sessions = LocalSessionManager::default();
        sessions.session_config.keep_alive = Some(IDLE_SESSION);
        let service =
            StreamableHttpService::new(move || Ok(server.clone()), sessions.into(), config);
        Endpoint { service, token }
    }

    async fn respond(self: Arc<Self>, request: Request<Incoming>) -> Result<Reply, Infallible> {
        if request.uri().path().trim_end_matches('/') != PATH {
            return Ok(refusal(StatusCode::NOT_FOUND, &format!("MCP is served at {PATH}.")));
        }
        if !self.is_authorized(&request) {
            let advice = format!(
                "Send `Authorization: Bearer TOKEN`, with {TOKEN_VARIABLE} or the token that \
                 girb mcp printed."
            );
            let mut reply = refusal(StatusCode::UNAUTHORIZED, &advice);
            reply.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
            return Ok(reply);
        }
        Ok(self.service.handle(request).await)
    }

    fn is_authorized(&self, request: &Request<Incoming>) -> bool {
        let header = request.headers().get(AUTHORIZATION).and_then(|value| value.to_str().ok());
        header.and_then(|header| header.split_once(' ')).is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case("bearer") && same(token.trim(), self.token.trim())
        })
    }
}

/// Takes as long wherever the texts differ.
fn same(left: &str, right: &str) -> bool {
    let differences = left.bytes().zip(right.bytes()).fold(0, |all, (a, b)| all | (a ^ b));
    left.len() == right.len() && differences == 0
}

fn refusal(status: StatusCode, advice: &str) -> Reply {
    let mut reply = Response::new(Full::from(format!("{advice}\n")).boxed());
    *reply.status_mut() = status;
    reply
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_addresses_are_taken() {
        for text in ["7878", ":7878", "localhost:7878", "127.0.0.1:7878"] {
            assert_eq!(loopback_address(text).unwrap().to_string(), "127.0.0.1:7878");
        }
        assert!(loopback_address("[::1]:0").is_ok());
        for text in ["0.0.0.0:7878", "[::]:7878", "192.0.2.1:80", "example.com:80", "99999", ""] {
            assert!(loopback_address(text).is_err(), "{text}");
        }
    }
}
