//! The framing of the Debug Adapter Protocol, which is the same for a client and a server.

use std::io;

use serde_json::Value;
use tokio_util::bytes::{Buf, BytesMut};
use tokio_util::codec::{Decoder, Encoder};

/// The debug gem sends a whole source file with a frame whose path the client cannot read.
const MAX_MESSAGE_BYTES: usize = 32 << 20;
const MAX_HEADER_BYTES: usize = 1024;

/// Whatever is not DAP is an error of the kind [`io::ErrorKind::InvalidData`].
#[derive(Debug, Default)]
pub struct DapCodec;

impl Decoder for DapCodec {
    type Item = Value;
    type Error = io::Error;

    fn decode(&mut self, bytes: &mut BytesMut) -> io::Result<Option<Value>> {
        let Some((start, length)) = body_in(bytes)? else { return Ok(None) };
        if bytes.len() < start + length {
            return Ok(None);
        }
        bytes.advance(start);
        // The debug gem passes on a program's strings as they are, valid or not.
        let message = serde_json::from_str(&String::from_utf8_lossy(&bytes.split_to(length)));
        message.map(Some).map_err(|_| invalid("a DAP message is not JSON"))
    }

    fn decode_eof(&mut self, bytes: &mut BytesMut) -> io::Result<Option<Value>> {
        match self.decode(bytes)? {
            None if !bytes.is_empty() => Err(io::ErrorKind::UnexpectedEof.into()),
            message => Ok(message),
        }
    }
}

impl Encoder<Value> for DapCodec {
    type Error = io::Error;

    fn encode(&mut self, message: Value, bytes: &mut BytesMut) -> io::Result<()> {
        let body = message.to_string();
        bytes.extend_from_slice(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
        Ok(())
    }
}

/// Where the body starts and its length, once the headers are whole. A wrong line fails as soon as it ends.
fn body_in(bytes: &[u8]) -> io::Result<Option<(usize, usize)>> {
    let (mut start, mut length) = (0, None);
    let lines = bytes[..bytes.len().min(MAX_HEADER_BYTES)].split_inclusive(|&byte| byte == b'\n');
    for line in lines.take_while(|line| line.ends_with(b"\n")) {
        start += line.len();
        let line = String::from_utf8_lossy(line).to_ascii_lowercase();
        match line.trim_end().split_once(':') {
            Some(("content-length", value)) => length = value.trim().parse().ok(),
            Some(("content-type", _)) => {}
            None if line.trim_end().is_empty() => {
                return match length.ok_or_else(|| invalid("a DAP message has no length"))? {
                    length @ ..=MAX_MESSAGE_BYTES => Ok(Some((start, length))),
                    _ => Err(invalid("a DAP message is over 32 MiB")),
                };
            }
            _ => return Err(invalid("this is no DAP header")),
        }
    }
    if bytes.len() < MAX_HEADER_BYTES { Ok(None) } else { Err(invalid("this is no DAP header")) }
}

fn invalid(problem: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, problem)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn messages_come_back_however_their_bytes_arrive() {
        let sent = [json!({"seq": 1, "text": "名前\r\n\r\n"}), json!({"seq": 2})];
        let mut wire = BytesMut::from("content-type: a\r\n");
        sent.iter().for_each(|message| DapCodec.encode(message.clone(), &mut wire).unwrap());
        for size in [1, 7, wire.len()] {
            let (mut arrived, mut read) = (BytesMut::new(), Vec::new());
            for chunk in wire.chunks(size) {
                arrived.extend_from_slice(chunk);
                read.extend(std::iter::from_fn(|| DapCodec.decode(&mut arrived).unwrap()));
            }
            assert_eq!(read, sent);
        }
    }

    #[test]
    fn anything_else_is_refused_without_waiting_for_more() {
        let endless = "x".repeat(MAX_HEADER_BYTES);
        let too_long = "Content-Length: 99999999999\r\n\r\n";
        for text in ["HTTP/1.1 400\r\n", "\r\n", "Content-Length: 1\r\n\r\n{", too_long, &endless] {
            let error = DapCodec.decode(&mut text.into()).unwrap_err();
            assert_eq!(error.kind(), io::ErrorKind::InvalidData, "{text}");
        }
    }
}
