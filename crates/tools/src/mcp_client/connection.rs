//! One of the user's MCP servers: how to reach it, and the connection once it is made.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use girb_safety::gate::Redacted;
use rmcp::model::{
    CallToolRequestParams, CallToolResult, ClientCapabilities, ClientConfig, Implementation, Tool,
};
use rmcp::service::{NotificationContext, RunningService};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::{ClientHandler, RoleClient, ServiceExt};
use serde::Deserialize;
use serde_json::Value;
use tokio::process::{Child, Command};

use crate::support::web;

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// An entry of `c.mcp_servers`, in the form that other clients' `mcpServers` have.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(untagged)]
pub enum Address {
    Process {
        command: Words,
        #[serde(default)]
        args: Vec<String>,
        #[serde(default)]
        env: BTreeMap<String, String>,
    },
    Http {
        url: String,
        #[serde(default)]
        headers: HashMap<String, String>,
    },
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(untagged)]
pub enum Words {
    One(String),
    Several(Vec<String>),
}

#[derive(Default)]
struct Listener {
    has_new_tools: AtomicBool,
}

impl ClientHandler for Listener {
    fn get_info(&self) -> ClientConfig {
        let girb = Implementation::new("girb", env!("CARGO_PKG_VERSION"));
        ClientConfig::new(ClientCapabilities::default(), girb)
    }

    async fn on_tool_list_changed(&self, _context: NotificationContext<RoleClient>) {
        self.has_new_tools.store(true, Ordering::Relaxed);
    }
}

/// Hides rmcp's types. The compiler would otherwise walk them all to prove each future that holds
/// a connection `Send`, which multiplies its build time.
#[async_trait]
pub trait Client: Send + Sync {
    fn has_closed(&self) -> bool;

    /// Whether the server has said that its tools changed, since this was last asked.
    fn take_tool_news(&self) -> bool;

    async fn list_tools(&self) -> Result<Vec<Tool>, Failure>;

    async fn call(&self, tool: &str, arguments: Redacted<Value>)
    -> Result<CallToolResult, Failure>;
}

#[async_trait]
impl Client for RunningService<RoleClient, Listener> {
    fn has_closed(&self) -> bool {
        self.is_transport_closed()
    }

    fn take_tool_news(&self) -> bool {
        self.service().has_new_tools.swap(false, Ordering::Relaxed)
    }

    async fn list_tools(&self) -> Result<Vec<Tool>, Failure> {
        Ok(self.list_all_tools().await?)
    }

    async fn call(
        &self,
        tool: &str,
        arguments: Redacted<Value>,
    ) -> Result<CallToolResult, Failure> {
        let mut call = CallToolRequestParams::new(tool.to_owned());
        call.arguments = arguments.as_object().cloned();
        Ok(self.call_tool(call).await?)
    }
}

pub struct Connection {
    pub client: Box<dyn Client>,
    /// `None` until they are listed, and again once they are out of date.
    tools: tokio::sync::Mutex<Option<Arc<[Tool]>>>,
    _process: Option<Child>,
}

impl Connection {
    pub async fn open(address: &Address, directory: &Path) -> Result<Connection, Failure> {
        let girb = Listener::default();
        let (client, process) = match address {
            Address::Process { command, args, env } => {
                let words = match command {
                    Words::One(program) => std::slice::from_ref(program),
                    Words::Several(words) => words,
                };
                let (program, words) = words.split_first().ok_or("its command is empty")?;
                let mut command = Command::new(program);
                command.args(words).args(args).envs(env).current_dir(directory).kill_on_drop(true);
                command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
                let mut child = command.spawn().map_err(|error| format!("{program}: {error}"))?;
                let streams = child.stdout.take().zip(child.stdin.take()).expect("both are piped");
                (girb.serve(streams).await?, Some(child))
            }
            Address::Http { url, headers } => {
                let headers =
                    headers.iter().map(|(name, value)| Ok((name.parse()?, value.parse()?)));
                let config = StreamableHttpClientTransportConfig::with_uri(url.as_str())
                    .custom_headers(headers.collect::<Result<_, Failure>>()?);
                let client = web::client(&url.parse()?)?;
                (
                    girb.serve(StreamableHttpClientTransport::with_client(client, config)).await?,
                    None,
                )
            }
        };
        Ok(Connection { client: Box::new(client), tools: Default::default(), _process: process })
    }

    /// Lists them again if the server has told of a change, or the known ones will not do: not every server tells.
    pub async fn tools(&self, will_do: impl Fn(&[Tool]) -> bool) -> Result<Arc<[Tool]>, Failure> {
        let mut known = self.tools.lock().await;
        let has_news = self.client.take_tool_news();
        let tools = match known.take().filter(|tools| !has_news && will_do(tools)) {
            Some(tools) => tools,
            None => self.client.list_tools().await?.into(),
        };
        Ok(known.insert(tools).clone())
    }
}
