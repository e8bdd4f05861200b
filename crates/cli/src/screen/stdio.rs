//! girb's own standard streams as a surface.

use std::io::{self, Write};
use std::os::fd::AsFd;
use std::sync::Arc;

use async_trait::async_trait;
use girb_protocol::console::{Stream, Terminal};
use nix::errno::Errno;
use nix::sys::select::{FdSet, select};
use nix::sys::termios::{FlushArg, tcflush};
use nix::sys::time::TimeVal;
use nix::unistd::read;
use tokio::sync::oneshot;

use super::Surface;
use super::stdout::terminal_of;

pub struct Stdio {
    /// Where ordinary text goes.
    main: Stream,
}

impl Stdio {
    /// With `Stream::Stderr`, standard output is left to the command's own result.
    pub fn new(main: Stream) -> Arc<Stdio> {
        Arc::new(Stdio { main })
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

    fn discard_input(&self) {
        tcflush(io::stdin(), FlushArg::TCIFLUSH).ok();
    }

    /// On a thread of its own, which unlike the runtime's does not keep girb from ending.
    async fn read_line(&self) -> Option<String> {
        let (sender, line) = oneshot::channel();
        std::thread::spawn(move || {
            let line = read_line(|| sender.is_closed());
            sender.send(line)
        });
        line.await.ok().flatten()
    }
}

/// Takes no byte past the line, and none once the caller has given up, as the next reader may be another.
fn read_line(is_abandoned: impl Fn() -> bool) -> Option<String> {
    let (input, mut line, mut byte) = (io::stdin(), Vec::new(), [0]);
    while line.last() != Some(&b'\n') {
        let mut watched = FdSet::new();
        watched.insert(input.as_fd());
        // macOS cannot `poll` a terminal.
        let ready = select(None, &mut watched, None, None, &mut TimeVal::new(1, 0));
        if is_abandoned() {
            return None;
        }
        if matches!(ready, Ok(0) | Err(Errno::EINTR)) {
            continue;
        }
        match read(&input, &mut byte) {
            Ok(1) => line.extend(byte),
            Err(Errno::EINTR) => {}
            _ => break,
        }
    }
    (!line.is_empty()).then(|| String::from_utf8_lossy(&line).into_owned())
}
