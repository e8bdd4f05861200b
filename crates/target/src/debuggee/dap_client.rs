//! As much of the Debug Adapter Protocol as it takes to get the probe into a process.

use std::io;

use futures::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite};
use tokio_util::codec::{FramedRead, FramedWrite};

use crate::dap_codec::DapCodec;

type Reader = Box<dyn AsyncRead + Send + Unpin>;
type Writer = Box<dyn AsyncWrite + Send + Unpin>;

pub struct Client {
    reader: FramedRead<Reader, DapCodec>,
    writer: FramedWrite<Writer, DapCodec>,
    sequence: u64,
    /// The thread of a `stopped` event that has come since the last was taken.
    stopped: Option<Value>,
}

impl Client {
    pub fn new(
        reader: impl AsyncRead + Send + Unpin + 'static,
        writer: impl AsyncWrite + Send + Unpin + 'static,
    ) -> Client {
        let reader = FramedRead::new(Box::new(reader) as Reader, DapCodec);
        let writer = FramedWrite::new(Box::new(writer) as Writer, DapCodec);
        Client { reader, writer, sequence: 0, stopped: None }
    }

    /// The connection, with what has come after the last message.
    pub fn into_streams(self) -> (Reader, Writer) {
        let unread = io::Cursor::new(self.reader.read_buffer().to_vec());
        (Box::new(unread.chain(self.reader.into_inner())), self.writer.into_inner())
    }

    /// Returns the response's body, which is null if the request failed.
    pub async fn request(&mut self, command: &str, arguments: Value) -> io::Result<Value> {
        self.sequence += 1;
        let request = json!({
            "type": "request", "seq": self.sequence, "command": command, "arguments": arguments,
        });
        self.writer.send(request).await?;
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
        let message = match self.reader.next().await {
            Some(Err(error)) if error.kind() == io::ErrorKind::InvalidData => {
                return Err(io::Error::other("what is listening there is not a Ruby debugger"));
            }
            message => message.ok_or(io::ErrorKind::UnexpectedEof)??,
        };
        if message["event"] == "stopped" {
            self.stopped = Some(message["body"]["threadId"].clone());
        }
        Ok(message)
    }
}
