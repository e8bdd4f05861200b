//! A Ruby process that failed, and waits to be asked about it. `ruby/lib/girb/postmortem.rb` is the other end.

use std::ffi::OsString;
use std::fs::{File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use girb_protocol::console::CANCEL;
use girb_protocol::rpc::Envelope;
use nix::sys::signal::{Signal, kill};
use nix::sys::stat::Mode;
use nix::unistd::{Pid, mkfifo};
use tempfile::TempDir;
use tokio::net::unix::pipe;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::timeout;

use crate::Target;
use crate::connection::Connection;

/// What every Ruby of the command must load.
pub const FEATURE: &str = "girb/postmortem";
const RELEASE: &str = "release";
const PATIENCE: Duration = Duration::from_secs(5);

/// A process that waits ends when this is dropped, and when girb dies.
pub struct Postmortem {
    folder: TempDir,
    /// For the command's own process.
    own: Line,
    /// For a fork of the first other process that fails.
    fork: Line,
}

struct Line {
    connection: Arc<Connection>,
    /// They end when the process does.
    calls: UnboundedReceiver<Envelope>,
    /// Keeps the pipe from ending before a process has opened it.
    placeholder: Option<pipe::Sender>,
    pid: Option<Pid>,
}

impl Postmortem {
    /// Must be called inside a Tokio runtime.
    pub fn open() -> io::Result<Postmortem> {
        let mut folder = tempfile::Builder::new();
        let folder =
            folder.prefix("girb-held-").permissions(Permissions::from_mode(0o700)).tempdir()?;
        let (own, fork) = (Line::open(folder.path(), "own")?, Line::open(folder.path(), "fork")?);
        Ok(Postmortem { folder, own, fork })
    }

    /// The variable that leads the command's Rubies here.
    pub fn variable(&self) -> (OsString, OsString) {
        let mut value = OsString::from(format!("{}:", std::process::id()));
        value.push(self.folder.path());
        ("GIRB_POSTMORTEM".into(), value)
    }

    /// Returns once the command's own process has failed, and waits. It can be cancelled.
    pub async fn holds_command(&mut self) {
        if !self.own.await_process().await {
            std::future::pending().await
        }
    }

    /// The process that waits, while one does. Call it once the command is held or has ended.
    pub async fn target(&mut self) -> Option<Target> {
        if self.own.pid.is_some() {
            return self.own.target();
        }
        self.find_fork().await;
        self.fork.target()
    }

    /// Stops the evaluation that is running, if one is.
    pub fn interrupt(&self) {
        for line in [&self.own, &self.fork].into_iter().filter(|line| line.pid.is_some()) {
            line.connection.notify(CANCEL, ());
        }
    }

    /// Lets the processes end, and waits until they have.
    pub async fn release(mut self) {
        self.find_fork().await;
        tokio::join!(self.own.release(), self.fork.release());
    }

    async fn find_fork(&mut self) {
        if self.folder.path().join("fork.taken").exists() {
            // The process may not have opened the pipe yet, so the placeholder stays meanwhile.
            timeout(PATIENCE, self.fork.await_process()).await.ok();
            self.fork.placeholder = None;
        }
    }
}

impl Line {
    fn open(folder: &Path, name: &str) -> io::Result<Line> {
        let [requests, responses] =
            ["requests", "responses"].map(|it| folder.join(format!("{name}.{it}")));
        for path in [&requests, &responses] {
            mkfifo(path, Mode::S_IRUSR | Mode::S_IWUSR)?;
        }
        // Open for reading too, so that it need not wait for a reader.
        let writer =
            pipe::Sender::from_file(File::options().read(true).write(true).open(requests)?)?;
        let reader = pipe::OpenOptions::new().open_receiver(&responses)?;
        let placeholder = Some(pipe::OpenOptions::new().open_sender(&responses)?);
        let (connection, calls) = Connection::open(relayed(reader)?, writer);
        Ok(Line { connection, calls, placeholder, pid: None })
    }

    async fn await_process(&mut self) -> bool {
        if self.pid.is_none() {
            let announced = self.calls.recv().await.and_then(|call| call.params["pid"].as_i64());
            self.pid = announced.filter(|pid| *pid > 1).map(|pid| Pid::from_raw(pid as i32));
            self.placeholder = None;
        }
        self.pid.is_some()
    }

    fn target(&self) -> Option<Target> {
        (self.pid.is_some() && !self.calls.is_closed())
            .then(|| Target::new(self.connection.clone()))
    }

    async fn release(&mut self) {
        let Some(pid) = self.pid else { return };
        self.connection.notify(RELEASE, ());
        let ends = async { while self.calls.recv().await.is_some() {} };
        // It still has its pipe open, so it is stuck in native code.
        if timeout(PATIENCE, ends).await.is_err() {
            kill(pid, Signal::SIGKILL).ok();
        }
    }
}

/// On macOS only a blocking read sees the end of a named pipe.
fn relayed(named: pipe::Receiver) -> io::Result<pipe::Receiver> {
    let mut named = File::from(named.into_blocking_fd()?);
    let (reader, mut writer) = io::pipe()?;
    std::thread::Builder::new().spawn(move || io::copy(&mut named, &mut writer))?;
    pipe::Receiver::from_owned_fd(reader.into())
}
