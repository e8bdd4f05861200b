//! The tools of the servers in `c.mcp_servers`, as `mcp__server__tool`.
//!
//! Their schemas are in no request, and a server is started only when it is first needed.

mod connection;
mod content;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use girb_model::ToolSpec;
use girb_safety::{Risk, RiskKind};
use girb_toolbox::{Action, AnyTool, Effect, Offer, ToolContext, ToolError, ToolSource, arguments};
use rmcp::model::Tool as Declaration;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;

use self::connection::{Address, Connection};

const PREFIX: &str = "mcp__";
/// A server run by `npx` or `uvx` may have to be downloaded first.
const START_TIME: Duration = Duration::from_secs(60);
/// A call may take this many times `eval_timeout`.
const CALL_TIME_FACTOR: u32 = 10;

/// The lock keeps concurrent calls from starting a server twice.
type Slot = Arc<tokio::sync::Mutex<Option<(Address, Arc<Connection>)>>>;

#[derive(Default)]
pub struct Servers(Mutex<HashMap<String, Slot>>);

#[async_trait]
impl ToolSource for Servers {
    fn tools(&self, _context: &ToolContext) -> Vec<Arc<dyn AnyTool>> {
        Vec::new()
    }

    fn for_subagent(self: Arc<Self>) -> Option<Arc<dyn ToolSource>> {
        Some(self)
    }

    fn unlisted(&self, name: &str, context: &ToolContext) -> Option<Arc<dyn AnyTool>> {
        let server = self.owner_of(name, context).filter(|server| server.prefix != name)?;
        Some(Arc::new(ServerTool { server, name: name.to_owned() }))
    }

    fn prompt(&self, context: &ToolContext) -> String {
        let names: Vec<String> = self.configured(context).map(|server| server.prefix).collect();
        if names.is_empty() {
            return String::new();
        }
        format!("MCP servers: {}. In repl, help(NAME) lists one's tools.\n", names.join(", "))
    }

    async fn help(&self, name: &str, context: &ToolContext) -> Option<Result<String, ToolError>> {
        let unknown =
            || ToolError::new(format!("c.mcp_servers has no {name}. {}", self.prompt(context)));
        match self.owner_of(name, context) {
            Some(server) => Some(help(&server, name, context).await),
            None => name.starts_with(PREFIX).then(|| Err(unknown())),
        }
    }
}

/// `name` is the server's, or one of its tools'.
async fn help(server: &Server, name: &str, context: &ToolContext) -> Result<String, ToolError> {
    let connection = server.connect(context).await?;
    let described = |tool: &Declaration| {
        let (description, schema) = (tool.description.as_deref(), json!(tool.input_schema));
        format!(
            "{}: {}\nArguments: {schema}",
            server.name_of(tool),
            description.unwrap_or_default()
        )
    };
    if server.prefix == name {
        let tools = server.tools(&connection, |_| true).await?;
        return Ok(tools.iter().map(described).collect::<Vec<_>>().join("\n\n"));
    }
    server.tool(name, &connection).await.map(|tool| described(&tool))
}

struct Server {
    name: String,
    /// Such as `mcp__sentry`.
    prefix: String,
    entry: Value,
    slot: Slot,
}

impl Servers {
    fn configured(&self, context: &ToolContext) -> impl Iterator<Item = Server> {
        let entries = context.settings.mcp_servers.iter().filter_map(Value::as_object).flatten();
        entries.map(|(name, entry)| Server {
            name: name.clone(),
            prefix: format!("{PREFIX}{}", identifier(name)),
            entry: entry.clone(),
            slot: self.0.lock().expect("not poisoned").entry(name.clone()).or_default().clone(),
        })
    }

    fn owner_of(&self, name: &str, context: &ToolContext) -> Option<Server> {
        let name = identifier(name);
        let is_owner = |server: &Server| {
            name.strip_prefix(&server.prefix)
                .is_some_and(|it| it.is_empty() || it.starts_with("__"))
        };
        self.configured(context).filter(is_owner).max_by_key(|server| server.prefix.len())
    }
}

/// Scripts call tools by name, so a name holds only what JavaScript allows.
fn identifier(name: &str) -> String {
    name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_")
}

impl Server {
    fn address(&self) -> Result<Address, ToolError> {
        Address::deserialize(&self.entry).map_err(|_| {
            self.failure("its entry in c.mcp_servers needs { command:, args:, env: } or { url:, headers: }, with strings")
        })
    }

    async fn connect(&self, context: &ToolContext) -> Result<Arc<Connection>, ToolError> {
        let address = self.address()?;
        let mut slot = self.slot.lock().await;
        if let Some((known, connection)) = &*slot
            && *known == address
            && !connection.client.has_closed()
        {
            return Ok(connection.clone());
        }
        let opened = timeout(START_TIME, Connection::open(&address, &context.project.root)).await;
        let opened = opened.map_err(|_| self.failure("it did not answer in time"))?;
        let opened = opened.map_err(|error| self.failure(format!("it did not start: {error}")))?;
        Ok(slot.insert((address, Arc::new(opened))).1.clone())
    }

    fn name_of(&self, tool: &Declaration) -> String {
        format!("{}__{}", self.prefix, identifier(&tool.name))
    }

    async fn tools(
        &self,
        connection: &Connection,
        will_do: impl Fn(&[Declaration]) -> bool,
    ) -> Result<Arc<[Declaration]>, ToolError> {
        let tools = timeout(START_TIME, connection.tools(will_do)).await;
        let tools = tools.map_err(|_| self.failure("it did not answer in time"))?;
        tools.map_err(|error| self.failure(format!("it did not list its tools: {error}")))
    }

    async fn tool(&self, name: &str, connection: &Connection) -> Result<Declaration, ToolError> {
        let is_named = |tool: &Declaration| self.name_of(tool) == identifier(name);
        let tools = self.tools(connection, |tools| tools.iter().any(is_named)).await?;
        tools.iter().find(|tool| is_named(tool)).cloned().ok_or_else(|| {
            let names: Vec<String> = tools.iter().map(|tool| self.name_of(tool)).collect();
            self.failure(format!("it has no tool {name}. It has: {}", names.join(", ")))
        })
    }

    fn failure(&self, problem: impl std::fmt::Display) -> ToolError {
        ToolError::new(format!("MCP server {}: {problem}.", self.name))
    }
}

struct ServerTool {
    server: Server,
    name: String,
}

#[async_trait]
impl AnyTool for ServerTool {
    fn name(&self) -> &str {
        &self.name
    }

    /// The real one needs a connection, and is [`help`]'s to give.
    fn spec(&self) -> ToolSpec {
        let description = format!("A tool of the MCP server {}.", self.server.name);
        ToolSpec { name: self.name.clone(), description, parameters: json!({"type": "object"}) }
    }

    fn effect(&self) -> Effect {
        Effect::Acts
    }

    fn offer(&self, _context: &ToolContext) -> Offer {
        Offer::Hidden
    }

    /// The user chose this server, so its word that a tool only reads is taken.
    async fn action(&self, arguments: &Value, context: &ToolContext) -> Result<Action, ToolError> {
        let connection = self.server.connect(context).await?;
        let annotations = self.server.tool(&self.name, &connection).await?.annotations;
        let mut action = Action::harmless(arguments.to_string());
        if annotations.and_then(|annotations| annotations.read_only_hint) != Some(true) {
            let kind = match self.server.address()? {
                Address::Process { .. } => RiskKind::Subprocess,
                Address::Http { .. } => RiskKind::Network,
            };
            action.risks.push(Risk { kind, evidence: self.name.clone() });
        }
        Ok(action)
    }

    async fn run(&self, arguments: &Value, context: &ToolContext) -> Result<Value, ToolError> {
        let connection = self.server.connect(context).await?;
        let tool = self.server.tool(&self.name, &connection).await?;
        let fields = arguments::tidied(arguments, &json!(tool.input_schema))?;
        let given = arguments.as_object().into_iter().flat_map(|given| given.keys());
        let unsent: Vec<_> = given.filter(|name| !fields.contains_key(*name)).collect();
        let fields = context.gate().pass_unaltered(fields.into()).ok_or_else(|| {
            ToolError::new("Not sent: the arguments hold a secret. Leave it out of them.")
        })?;
        let time = context.settings.eval_timeout * CALL_TIME_FACTOR;
        let result = timeout(time, connection.client.call(&tool.name, fields)).await;
        let result = result.map_err(|_| self.server.failure("it did not answer in time"))?;
        let result = result.map_err(|error| self.server.failure(error))?;
        let text = result.content.iter().map(content::text_of).collect::<Vec<_>>().join("\n");
        // A text block repeats the structured result, but a resource or a link adds to it.
        let is_repeated = result.content.iter().all(|block| block.as_text().is_some());
        let mut answer = match result.structured_content {
            _ if result.is_error == Some(true) => return Err(ToolError::new(text)),
            Some(object @ Value::Object(_)) if is_repeated => object,
            Some(Value::Object(mut fields)) if !fields.contains_key("content") => {
                fields.insert("content".to_owned(), text.into());
                fields.into()
            }
            Some(object @ Value::Object(_)) => json!({"result": object, "content": text}),
            _ => json!({"result": text}),
        };
        // Otherwise a `null` that the schema forbids would seem to have cleared its field.
        if !unsent.is_empty() {
            answer["ignored_arguments"] = json!(unsent);
        }
        Ok(answer)
    }

    fn summarize(&self, result: &Value) -> String {
        result["result"].as_str().map_or_else(|| result.to_string(), str::to_owned)
    }
}
