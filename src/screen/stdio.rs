//! girb's own standard streams as a surface.

use std::env;
use std::io::{self, BufRead, IsTerminal, Write};
use std::sync::Arc;

use async_trait::async_trait;
use girb_protocol::console::{Stream, Terminal};
use terminal_size::terminal_size_of;
use tokio::sync::{Mutex, oneshot};

use super::Surface;

const DEFAULT_WIDTH: usize = 80;

pub struct Stdio {
    /// Where ordinary text goes.
    main: Stream,
    /// A read whose caller gave up goes on, and its line goes to the next caller.
    reading: Mutex<Option<oneshot::Receiver<Option<String>>>>,
}

impl Stdio {
    /// With `Stream::Stderr`, standard output is left to the command's own result.
    pub fn new(main: Stream) -> Arc<Stdio> {
        Arc::new(Stdio { main, reading: Mutex::default() })
    }

    pub fn terminal(&self) -> Terminal {
        let (is_terminal, size) = match self.main {
            Stream::Stdout => (io::stdout().is_terminal(), terminal_size_of(io::stdout())),
            Stream::Stderr => (io::stderr().is_terminal(), terminal_size_of(io::stderr())),
        };
        let animated = is_terminal && env::var_os("TERM").is_none_or(|term| term != "dumb");
        Terminal {
            width: is_terminal.then(|| size.map_or(DEFAULT_WIDTH, |(width, _)| width.0.into())),
            color: animated && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()),
            animated,
            interactive: is_terminal && io::stdin().is_terminal(),
        }
    }
}

#[async_trait]
impl Surface for Stdio {
    fn write(&self, text: &str, stream: Stream) {
        let mut output: Box<dyn Write> = match (self.main, stream) {
            (Stream::Stdout, Stream::Stdout) => Box::new(io::stdout()),
            _ => Box::new(io::stderr()),
        };
        // A reader such as `head` may have left.
        output.write_all(text.as_bytes()).and_then(|()| output.flush()).ok();
    }

    async fn read_line(&self) -> Option<String> {
        let mut reading = self.reading.lock().await;
        let line = reading.get_or_insert_with(start_reading).await;
        *reading = None;
        line.ok().flatten()
    }
}

/// On a thread of its own, which unlike the runtime's does not keep girb from ending.
fn start_reading() -> oneshot::Receiver<Option<String>> {
    let (sender, receiver) = oneshot::channel();
    std::thread::spawn(move || {
        let mut line = Vec::new();
        let has_line = io::stdin().lock().read_until(b'\n', &mut line).is_ok_and(|size| size > 0);
        sender.send(has_line.then(|| String::from_utf8_lossy(&line).into_owned()))
    });
    receiver
}
