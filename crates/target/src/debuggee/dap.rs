//! As much of the Debug Adapter Protocol as it takes to get the probe into a process.

use std::io;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};

/// The debug gem sends a whole source file with a frame whose path the client cannot read.
const MAX_MESSAGE_BYTES: usize = 32 << 20;
const MAX_HEADER_BYTES: u64 = 200;

pub type Reader = BufReader<Box<dyn AsyncRead + Send + Unpin>>;
pub type Writer = Box<dyn AsyncWrite + Send + Unpin>;

pub struct Client {
    pub reader: Reader,
    pub writer: Writer,
    sequence: u64,
    /// The thread of a `stopped` event that has come since the last was taken.
    stopped: Option<Value>,
}

impl Client {
    pub fn new(
        reader: impl AsyncRead + Send + Unpin + 'static,
        writer: impl AsyncWrite + Send + Unpin + 'static,
    ) -> Client {
        let (reader, writer) = (BufReader::new(Box::new(reader) as _), Box::new(writer));
        Client { reader, writer, sequence: 0, stopped: None }
    }

    /// Returns the response's body, which is null if the request failed.
    pub async fn request(&mut self, command: &str, arguments: Value) -> io::Result<Value> {
        self.sequence += 1;
        let request = json!({
            "type": "request", "seq": self.sequence, "command": command, "arguments": arguments,
        })
        .to_string();
        let framed = format!("Content-Length: {}\r\n\r\n{request}", request.len());
        self.writer.write_all(framed.as_bytes()).await?;
        loop {
            let mut message = self.receive().await?;
            if message["request_seq"] == self.sequence {
                let succeeded = message["success"] == true;
                return Ok(if succeeded { message["body"].take() } else { Value::Null });
            }
        }
    }

    pub fn has_stopped(&self) -> bool {
        self.stopped.is_some()
    }

    /// Returns the id of the thread that stopped.
    pub async fn next_stop(&mut self) -> io::Result<Value> {
        loop {
            if let Some(thread) = self.stopped.take() {
                return Ok(thread);
            }
            self.receive().await?;
        }
    }

    async fn receive(&mut self) -> io::Result<Value> {
        let not_dap = || io::Error::other("what is listening there is not a Ruby debugger");
        let header = self.header_line().await?;
        let length = header.strip_prefix("Content-Length:").and_then(|it| it.trim().parse().ok());
        let length: usize = length.filter(|it| *it <= MAX_MESSAGE_BYTES).ok_or_else(not_dap)?;
        self.header_line().await?;
        let mut body = vec![0; length];
        self.reader.read_exact(&mut body).await?;
        let message: Value =
            serde_json::from_str(&String::from_utf8_lossy(&body)).map_err(|_| not_dap())?;
        if message["event"] == "stopped" {
            self.stopped = Some(message["body"]["threadId"].clone());
        }
        Ok(message)
    }

    async fn header_line(&mut self) -> io::Result<String> {
        let mut line = Vec::new();
        match (&mut self.reader).take(MAX_HEADER_BYTES).read_until(b'\n', &mut line).await? {
            0 => Err(io::Error::other("it closed the connection")),
            _ => Ok(String::from_utf8_lossy(&line).into_owned()),
        }
    }
}
