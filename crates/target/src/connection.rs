//! JSON-RPC with a probe over a pair of byte streams.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use async_trait::async_trait;
use futures::StreamExt;
use girb_protocol::rails::SqlWords;
use girb_protocol::rpc::Envelope;
use girb_safety::{SQL_READS, SQL_WRITES_WITHIN};
use serde::Serialize;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::sync::{mpsc, oneshot};
use tokio_util::codec::{FramedRead, LinesCodec};

use crate::{TargetError, Transport};

/// The probe bounds what it sends, so only a broken one comes near this.
const MAX_MESSAGE_BYTES: usize = 64 << 20;
/// JSON-RPC's code for an error of the server's own.
const FAILED: i32 = -32_000;

/// The calls that await a response, or `None` once the stream has closed.
type Pending = Arc<Mutex<Option<HashMap<u64, oneshot::Sender<Envelope>>>>>;

pub struct Connection {
    outgoing: mpsc::UnboundedSender<String>,
    pending: Pending,
    next_id: AtomicU64,
    /// By this the probe tells a new core, which knows nothing of what an earlier one was told.
    name: String,
}

impl Connection {
    /// Also returns the probe's own calls. They end when the stream does.
    pub fn open(
        reader: impl AsyncRead + Send + Unpin + 'static,
        writer: impl AsyncWrite + Send + Unpin + 'static,
    ) -> (Arc<Connection>, mpsc::UnboundedReceiver<Envelope>) {
        let (outgoing, lines) = mpsc::unbounded_channel();
        let (calls, incoming) = mpsc::unbounded_channel();
        let pending: Pending = Arc::new(Mutex::new(Some(HashMap::new())));
        tokio::spawn(write_lines(writer, lines));
        tokio::spawn(read_messages(reader, pending.clone(), calls));
        let name = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos().to_string();
        (Arc::new(Connection { outgoing, pending, next_id: AtomicU64::new(1), name }), incoming)
    }

    pub fn notify(&self, method: &str, params: impl Serialize) {
        self.send(json!({"method": method, "params": params}));
    }

    pub fn respond(&self, id: Option<u64>, outcome: Result<(), String>) {
        self.send(match outcome {
            Ok(()) => json!({"id": id, "result": null}),
            Err(message) => json!({"id": id, "error": {"code": FAILED, "message": message}}),
        });
    }

    fn send(&self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        // A closed stream is noticed by the reader, which fails every pending call.
        let _ = self.outgoing.send(format!("{message}\n"));
    }
}

#[async_trait]
impl Transport for Connection {
    async fn call(&self, method: &str, params: Value) -> Result<Envelope, TargetError> {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let (sender, response) = oneshot::channel();
        match self.pending.lock().expect("not poisoned").as_mut() {
            Some(pending) => pending.insert(id, sender),
            None => return Err(TargetError::Gone),
        };
        // Any request may set off code in Rails, where the probe must tell a write before it is sent.
        let sql = SqlWords { reads: SQL_READS, writes_within: SQL_WRITES_WITHIN };
        self.send(json!({"id": id, "method": method, "params": params, "sql_words": sql, "connection": self.name}));
        response.await.map_err(|_| TargetError::Gone)
    }
}

async fn write_lines(
    mut writer: impl AsyncWrite + Unpin,
    mut lines: mpsc::UnboundedReceiver<String>,
) {
    while let Some(line) = lines.recv().await {
        if writer.write_all(line.as_bytes()).await.is_err() {
            return;
        }
    }
}

async fn read_messages(
    reader: impl AsyncRead + Unpin,
    pending: Pending,
    calls: mpsc::UnboundedSender<Envelope>,
) {
    let mut lines = FramedRead::new(reader, LinesCodec::new_with_max_length(MAX_MESSAGE_BYTES));
    while let Some(Ok(line)) = lines.next().await {
        // There is no telling which call a broken line answers, so none can be left waiting.
        let Ok(message) = serde_json::from_str::<Envelope>(&line) else { break };
        if message.method.is_some() {
            let _ = calls.send(message);
            continue;
        }
        let mut pending = pending.lock().expect("not poisoned");
        if let Some(caller) = message.id.and_then(|id| pending.as_mut()?.remove(&id)) {
            // The caller may have been cancelled.
            let _ = caller.send(message);
        }
    }
    pending.lock().expect("not poisoned").take();
}
