//! The editor's end: its requests, and the numbering of what it is sent.

use std::collections::VecDeque;
use std::io;

use futures::{SinkExt, StreamExt};
use girb_target::dap_codec::DapCodec;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{Stdin, Stdout};
use tokio_util::codec::{FramedRead, FramedWrite};

pub struct Client {
    reader: FramedRead<Stdin, DapCodec>,
    writer: FramedWrite<Stdout, DapCodec>,
    /// What it asked while a command was being recorded.
    waiting: VecDeque<Request>,
    sent: u64,
    /// The number that it gives to the first line of a file.
    pub first_line: u32,
}

#[derive(Deserialize)]
pub struct Request {
    seq: i64,
    pub command: String,
    #[serde(default)]
    pub arguments: Value,
}

impl Client {
    pub fn on_stdio() -> Client {
        Client {
            reader: FramedRead::new(tokio::io::stdin(), DapCodec),
            writer: FramedWrite::new(tokio::io::stdout(), DapCodec),
            waiting: VecDeque::new(),
            sent: 0,
            first_line: 1,
        }
    }

    /// Nothing once it has left.
    pub async fn next(&mut self) -> io::Result<Option<Request>> {
        match self.waiting.pop_front() {
            Some(request) => Ok(Some(request)),
            None => self.read().await,
        }
    }

    /// Returns when it has left, and keeps its other requests for later.
    pub async fn leaves(&mut self) -> io::Result<()> {
        while let Some(request) = self.read().await? {
            self.waiting.push_back(request);
        }
        Ok(())
    }

    pub async fn respond(
        &mut self,
        request: &Request,
        outcome: Result<Value, String>,
    ) -> io::Result<()> {
        let mut response = json!({
            "type": "response",
            "request_seq": request.seq,
            "command": request.command,
            "success": outcome.is_ok(),
        });
        match outcome {
            Ok(body) => response["body"] = body,
            Err(reason) => (response["message"], response["body"]) = (reason.into(), json!({})),
        }
        self.send(response).await
    }

    pub async fn tell(&mut self, event: &str, body: Value) -> io::Result<()> {
        self.send(json!({"type": "event", "event": event, "body": body})).await
    }

    async fn read(&mut self) -> io::Result<Option<Request>> {
        while let Some(message) = self.reader.next().await.transpose()? {
            let Ok(request) = Request::deserialize(message) else { continue };
            if !["disconnect", "terminate"].contains(&&*request.command) {
                return Ok(Some(request));
            }
            self.respond(&request, Ok(json!({}))).await?;
            if request.command == "disconnect" {
                break;
            }
            self.tell("terminated", json!({})).await?;
        }
        Ok(None)
    }

    async fn send(&mut self, mut message: Value) -> io::Result<()> {
        self.sent += 1;
        message["seq"] = self.sent.into();
        self.writer.send(message).await
    }
}
