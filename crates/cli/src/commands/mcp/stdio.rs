//! One JSON-RPC message a line. rmcp's own transport leaves a malformed line unanswered.

use std::io;
use std::sync::Arc;

use rmcp::model::{ClientJsonRpcMessage, ErrorCode, ServerJsonRpcMessage};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::{RoleServer, ServiceExt};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::sync::{Mutex, mpsc};

use super::server::Server;
use super::standard_streams::{self, Reader, Writer};

const MAX_LINE_BYTES: u64 = 16 << 20;

pub async fn serve(server: Server) -> anyhow::Result<()> {
    let (input, output) = standard_streams::take()?;
    let output = Output(Arc::new(Mutex::new(output)));
    let (sender, messages) = mpsc::unbounded_channel();
    let errors = output.clone();
    tokio::spawn(async move {
        let mut input = BufReader::new(input);
        while let Ok(Some(line)) = read_line(&mut input).await {
            match parse(&line) {
                Ok(Some(message)) => drop(sender.send(message)),
                Ok(None) => {}
                Err(reply) => drop(errors.clone().send(reply).await),
            }
        }
    });
    match server.serve(Lines { messages, output }).await {
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        running => Ok(running?.waiting().await.map(drop)?),
    }
}

/// Of a line that is too long, only the start is kept. `None` at the end of the input.
async fn read_line(input: &mut BufReader<Reader>) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    let mut rest = Vec::new();
    let length = input.take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await?;
    let mut is_whole = length == 0 || line.ends_with(b"\n");
    while !is_whole {
        rest.clear();
        let skipped = input.take(MAX_LINE_BYTES).read_until(b'\n', &mut rest).await?;
        is_whole = skipped == 0 || rest.ends_with(b"\n");
    }
    Ok((length > 0).then_some(line))
}

/// An error is the reply to send.
fn parse(line: &[u8]) -> Result<Option<ClientJsonRpcMessage>, Value> {
    let reply = |id: &Value, code: ErrorCode, message: String| json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}});
    if line.trim_ascii().is_empty() {
        return Ok(None);
    }
    let value: Value = serde_json::from_slice(line).map_err(|error| {
        let limit = MAX_LINE_BYTES >> 20;
        let advice = format!("Send each message as one line of JSON, of at most {limit} MiB.");
        reply(&Value::Null, ErrorCode::PARSE_ERROR, format!("Not JSON: {error}. {advice}"))
    })?;
    let is_notification = value["method"].is_string() && value.get("id").is_none();
    let is_response = value.get("result").or(value.get("error")).is_some();
    match ClientJsonRpcMessage::deserialize(&value) {
        // girb asks nothing of a client, and neither kind may be answered.
        _ if is_response => Ok(None),
        Err(_) if is_notification => Ok(None),
        Ok(message) => Ok(Some(message)),
        Err(_) => {
            let id = Some(&value["id"]).filter(|id| id.is_string() || id.is_number());
            let message = r#"Not a JSON-RPC request. Send one object with "jsonrpc": "2.0", an id, a method and an object of params."#;
            Err(reply(id.unwrap_or(&Value::Null), ErrorCode::INVALID_REQUEST, message.into()))
        }
    }
}

#[derive(Clone)]
struct Output(Arc<Mutex<Writer>>);

impl Output {
    async fn send(self, message: impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(&message)?;
        line.push(b'\n');
        let mut output = self.0.lock().await;
        output.write_all(&line).await?;
        output.flush().await
    }
}

struct Lines {
    messages: mpsc::UnboundedReceiver<ClientJsonRpcMessage>,
    output: Output,
}

impl Transport<RoleServer> for Lines {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.output.clone().send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.messages.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
