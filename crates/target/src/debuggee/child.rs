//! A launched command: its process group, its output and its exit.

use std::io::{self, PipeReader, Read};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use tokio::net::unix::pipe;
use tokio::sync::watch;

use crate::output_ends::Ends;

/// Of a longer output, this much is kept at each end.
const KEPT_BYTES: usize = 32_000;
/// More than a pipe holds, so one pass takes all that was written before it.
const PASS_BYTES: u64 = 1 << 20;

pub struct Child {
    pub pid: u32,
    output: Arc<Output>,
    status: watch::Receiver<Option<ExitStatus>>,
}

impl Child {
    pub fn spawn(command: Command) -> io::Result<Child> {
        let (reader, writer) = io::pipe()?;
        // This also makes `reader` non-blocking.
        let readiness = pipe::Receiver::from_owned_fd(reader.try_clone()?.into())?;
        let output =
            Arc::new(Output { pipe: reader, kept: Ends::new(KEPT_BYTES, KEPT_BYTES).into() });
        let mut child = tokio::process::Command::from(command)
            .stdin(Stdio::null())
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .process_group(0)
            .spawn()?;
        let pid = child.id().expect("it has not been waited for");
        let (sender, status) = watch::channel(None);
        tokio::spawn(async move { sender.send(child.wait().await.ok()) });
        tokio::spawn(output.clone().follow(readiness));
        Ok(Child { pid, output, status })
    }

    pub fn status(&self) -> Option<ExitStatus> {
        *self.status.borrow()
    }

    pub async fn exited(&self) {
        // An error means that the waiting task is over, too.
        let _ = self.status.clone().wait_for(Option::is_some).await;
    }

    /// What it has printed since the last call.
    pub fn take_output(&self) -> String {
        // Nothing more to read is the usual end of a pass.
        let _ = self.output.read_available();
        self.output.kept.lock().expect("not poisoned").take()
    }

    /// A stopped program could not act on a gentler signal.
    pub fn kill(&self) {
        // Once the command has ended, its id may be another's.
        if self.status().is_none() {
            let _ = killpg(Pid::from_raw(self.pid as i32), Signal::SIGKILL);
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
    }
}

struct Output {
    pipe: PipeReader,
    kept: Mutex<Ends>,
}

impl Output {
    async fn follow(self: Arc<Output>, readiness: pipe::Receiver) {
        while readiness.readable().await.is_ok() {
            match readiness.try_io(|| self.read_available()) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                Ok(0) | Err(_) => return,
                Ok(_) => tokio::task::yield_now().await,
            }
        }
    }

    fn read_available(&self) -> io::Result<usize> {
        let mut kept = self.kept.lock().expect("not poisoned");
        let mut bytes = Vec::new();
        let outcome = (&self.pipe).take(PASS_BYTES).read_to_end(&mut bytes);
        kept.push(&bytes);
        outcome
    }
}
