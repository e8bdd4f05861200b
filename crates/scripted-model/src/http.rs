//! Just enough HTTP/1.1: one request for each connection.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::net::TcpStream;

pub struct Request {
    pub path: String,
    pub headers: BTreeMap<String, String>,
    pub body: Vec<u8>,
}

pub fn read_request(stream: &mut TcpStream) -> io::Result<Request> {
    let mut buffer = Vec::new();
    let mut request = loop {
        let mut chunk = [0; 8192];
        match stream.read(&mut chunk)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            count => buffer.extend_from_slice(&chunk[..count]),
        }
        if let Some(request) = parse_head(&buffer)? {
            break request;
        }
    };
    let length = request.headers.get("content-length").and_then(|text| text.parse().ok());
    let already_read = request.body.len();
    request.body.resize(length.unwrap_or(0).max(already_read), 0);
    stream.read_exact(&mut request.body[already_read..])?;
    Ok(request)
}

fn parse_head(buffer: &[u8]) -> io::Result<Option<Request>> {
    let mut headers = [httparse::EMPTY_HEADER; 64];
    let mut head = httparse::Request::new(&mut headers);
    let httparse::Status::Complete(length) = head.parse(buffer).map_err(io::Error::other)? else {
        return Ok(None);
    };
    let headers = head.headers.iter().map(|header| {
        (header.name.to_lowercase(), String::from_utf8_lossy(header.value).into_owned())
    });
    Ok(Some(Request {
        path: head.path.unwrap_or_default().into(),
        headers: headers.collect(),
        body: buffer[length..].into(),
    }))
}

pub fn respond(
    stream: &mut TcpStream,
    status: u16,
    body: &str,
    headers: &[(String, String)],
) -> io::Result<()> {
    let mut head = format!("HTTP/1.1 {status} Scripted\r\nconnection: close\r\n");
    if !headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("content-type")) {
        head += "content-type: application/json\r\n";
    }
    for (name, value) in headers {
        head += &format!("{name}: {value}\r\n");
    }
    stream.write_all(format!("{head}content-length: {}\r\n\r\n{body}", body.len()).as_bytes())
}

pub fn start_stream(stream: &mut TcpStream, content_type: &str) -> io::Result<()> {
    let fixed = "HTTP/1.1 200 OK\r\nconnection: close\r\ntransfer-encoding: chunked";
    stream.write_all(format!("{fixed}\r\ncontent-type: {content_type}\r\n\r\n").as_bytes())
}

/// An empty chunk ends the body.
pub fn write_chunk(stream: &mut TcpStream, chunk: &str) -> io::Result<()> {
    stream.write_all(format!("{:x}\r\n{chunk}\r\n", chunk.len()).as_bytes())
}
