//! girb's own standard streams as a surface.

use std::io::{self, BufRead, Write};
use std::sync::Arc;

use async_trait::async_trait;
use girb_protocol::console::{Stream, Terminal};
use tokio::sync::{Mutex, oneshot};

use super::Surface;
use super::stdout::terminal_of;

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
        match self.main {
            Stream::Stdout => terminal_of(io::stdout()),
            Stream::Stderr => terminal_of(io::stderr()),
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
