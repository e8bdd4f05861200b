//! Attaches over DAP and injects the probe. The connection then carries the probe's own messages.

use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tokio::net::{TcpStream, UnixStream};
use tokio::time::timeout;

use super::Address;
use super::dap_client::Client;
use super::probe_link::{Link, Probe};
use crate::embedded;

const CONNECT_TIME: Duration = Duration::from_secs(10);
const INJECT_TIME: Duration = Duration::from_secs(30);
/// A pause can land in the debugger's own start-up, where there is no frame to evaluate in.
const PAUSE_ATTEMPTS: usize = 5;
const PAUSE_INTERVAL: Duration = Duration::from_millis(200);
const READY: &str = "girb is ready in ";

pub async fn connect(address: &Address) -> Result<Link, String> {
    let silent = "it does not answer. Another debugger may be attached, or it may be no debugger";
    let mut client = within(CONNECT_TIME, silent, greet(address)).await?;
    let stuck = "it did not stop. It may be busy in native code";
    let folder = within(INJECT_TIME, stuck, inject(&mut client)).await?;
    let (reader, writer) = client.into_streams();
    let greeted = timeout(CONNECT_TIME, Probe::greeted(reader, writer)).await;
    let probe = greeted.ok().flatten().ok_or("the probe did not start")?;

    let mut link = Link::new(Some(probe), None);
    let cwd = link.cwd().await.map_err(|error| error.to_string())?;
    // A socket can also be shared with a container, whose folders are other ones.
    let here = fs::metadata(cwd).map(|it| format!("{}:{}", it.dev(), it.ino()));
    link.shares_files = matches!(address, Address::Socket(_)) && here.is_ok_and(|it| it == folder);
    Ok(link)
}

async fn within<T>(
    limit: Duration,
    otherwise: &str,
    work: impl Future<Output = io::Result<T>>,
) -> Result<T, String> {
    timeout(limit, work).await.map_err(|_| otherwise)?.map_err(|error| match error.kind() {
        ErrorKind::NotFound => "there is no such socket".to_owned(),
        ErrorKind::ConnectionRefused => "nothing is listening there".to_owned(),
        ErrorKind::ConnectionReset | ErrorKind::BrokenPipe | ErrorKind::UnexpectedEof => {
            "it closed the connection".to_owned()
        }
        _ => error.to_string(),
    })
}

async fn greet(address: &Address) -> io::Result<Client> {
    let mut client = match address {
        Address::Socket(path) => {
            let (reader, writer) = UnixStream::connect(path).await?.into_split();
            Client::new(reader, writer)
        }
        Address::Tcp { host, port } => {
            let stream = TcpStream::connect((host.as_str(), *port)).await?;
            stream.set_nodelay(true)?;
            let (reader, writer) = stream.into_split();
            Client::new(reader, writer)
        }
    };
    client.request("initialize", json!({"clientID": "girb", "adapterID": "rdbg"})).await?;
    Ok(client)
}

/// Returns the device and inode of the process's current directory.
async fn inject(client: &mut Client) -> io::Result<String> {
    client.request("attach", json!({})).await?;
    client.request("configurationDone", json!({})).await?;
    let frame = stopped_frame(client).await?;
    let arguments = json!({"expression": loader(), "frameId": frame, "context": "repl"});
    let body = client.request("evaluate", arguments).await?;
    let result = body["result"].as_str().unwrap_or("it would not evaluate").trim_matches('"');
    let Some(folder) = result.strip_prefix(READY) else {
        return Err(io::Error::other(format!("the probe could not be loaded: {result}")));
    };
    // The server is already waiting for its next request, and switches over after that one.
    client.request("threads", json!({})).await?;
    Ok(folder.to_owned())
}

async fn stopped_frame(client: &mut Client) -> io::Result<Value> {
    for _ in 0..PAUSE_ATTEMPTS {
        // A stop that was there before is announced ahead of this response.
        let threads = client.request("threads", json!({})).await?;
        if !client.has_stopped() {
            client.request("pause", json!({})).await?;
        }
        // Such a stop is always announced as thread 1, whichever it is.
        let announced = client.next_stop().await?;
        let listed = threads["threads"].as_array().into_iter().flatten().map(|it| &it["id"]);
        for thread in [&announced].into_iter().chain(listed) {
            let arguments = json!({"threadId": thread, "levels": 1});
            match client.request("stackTrace", arguments).await?["stackFrames"][0]["id"].clone() {
                Value::Null => {}
                frame => return Ok(frame),
            }
        }
        client.request("continue", json!({})).await?;
        tokio::time::sleep(PAUSE_INTERVAL).await;
    }
    Err(io::Error::other("it has no Ruby frame to stop in"))
}

/// One expression that leaves nothing in the frame where it is evaluated, which may be a BasicObject's.
fn loader() -> String {
    // The process may have another girb loaded, or the girb gem, so the probe gets a namespace of its own.
    let namespace = format!("GirbProbe_{}", embedded::fingerprint());
    let mut files = Vec::new();
    embedded::with_requirements("girb/debug.rb", &mut files);
    let evaluations = files.iter().map(|(path, source)| {
        let source = BASE64_STANDARD.encode(source);
        format!("space.module_eval('{source}'.unpack1('m0').force_encoding('UTF-8'), '(girb-probe)/{path}')\n")
    });
    format!(
        "->(; space) do
           next 'girb needs Ruby 3.2 or newer' if ::RUBY_VERSION.to_f < 3.2
           unless ::Object.const_defined?(:{namespace})
             space = ::Module.new.tap {{ |it| it.const_set(:Girb, ::Module.new) }}
             {}
             ::Object.const_set(:{namespace}, space)
           end
           ::{namespace}::Girb::Debugger::Adapter::Upgrade.arrange
           ::File.stat('.').then {{ |it| \"{READY}#{{it.dev}}:#{{it.ino}}\" }}
         end.call",
        evaluations.collect::<String>()
    )
}
