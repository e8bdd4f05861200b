//! A command that is being recorded.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use girb_origin::Status;
use girb_target::{embedded, project, script};
use girb_trace::Process;
use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;
use tokio::process::Child;
use tokio::time::{Instant, sleep_until, timeout_at};

use crate::command::{inline_script, recorded_command, with_interpreter};
use crate::family::family_of;
use crate::output::{self, Capture};
use crate::recording::{Notice, Recording};
use crate::selection::Selection;
use crate::server::Server;
use crate::{Error, Options, Output, Recorded, RequestObserver};

/// How long a process may take to hand over its stacks. One that is stuck in C never does.
const STACKS_PATIENCE: Duration = Duration::from_secs(10);
/// A process does not answer while its recorder is busy.
const ASKING_PAUSE: Duration = Duration::from_millis(30);

/// Dropping it ends the command.
pub struct Run {
    child: Child,
    pid: Pid,
    has_own_group: bool,
    server: Server,
    recording: Recording,
    stdout: Capture,
    stderr: Capture,
    deadline: Option<Instant>,
    has_timed_out: bool,
    status: Option<ExitStatus>,
}

impl Run {
    /// Must be called inside a Tokio runtime.
    pub fn start(mut options: Options) -> Result<Run, Error> {
        let directory = options.directory.canonicalize().map_err(|error| {
            io::Error::new(error.kind(), format!("{}: {error}", options.directory.display()))
        })?;
        let (variables, words) = script::split_variables(&options.command);
        let words = with_interpreter(words, &directory)?;
        options.environment.extend(variables);
        let probe = embedded::unpack()?.canonicalize()?;
        let selection = Selection::new(project::root_of(&directory), options.into.clone(), probe);
        let recording = Recording::new(directory.clone(), selection);
        recording.state().inline_script = inline_script(&words);
        recording.state().has_timeout = options.timeout.is_some();
        recording.ask(&options, &directory)?;
        let server = Server::start(recording.clone())?;

        let mut command = recorded_command(&words, &options, server.folder())?;
        let (stdout, stderr) = output::connect(&mut command, options.output)?;
        let child = command.current_dir(directory).spawn().map_err(|error| Error::Start {
            command: words[0].to_string_lossy().into_owned(),
            reason: match error.kind() {
                io::ErrorKind::NotFound => "there is no such command".to_owned(),
                io::ErrorKind::PermissionDenied => "it is not executable".to_owned(),
                _ => error.to_string(),
            },
        })?;
        Ok(Run {
            pid: Pid::from_raw(child.id().ok_or_else(|| io::Error::other("it has no pid"))? as i32),
            has_own_group: options.output == Output::Capture,
            stdout,
            stderr,
            deadline: options.timeout.and_then(|timeout| Instant::now().checked_add(timeout)),
            has_timed_out: false,
            status: None,
            child,
            server,
            recording,
        })
    }

    /// Without one, a server's failing requests are only in the report, and its error pages stay as they are.
    pub fn observe_requests(&self, observer: impl RequestObserver + 'static) {
        self.recording.state().request_observer = Some(Box::new(observer));
    }

    /// Passes on a signal that was sent to girb alone.
    pub fn signal(&self, signal: Signal) {
        if self.status.is_none() {
            let _ = kill(self.pid, signal);
        }
    }

    /// The report of a command that has failed, and that a block given to
    /// `Girb::Recorder.after_failure` keeps from ending. The timeout no longer applies.
    pub async fn so_far(&mut self) -> Recorded {
        self.deadline = None;
        // What it has printed is read first.
        tokio::task::yield_now().await;
        self.recorded(Status::Failed)
    }

    /// Waits for the command to end. Can be cancelled and repeated.
    pub async fn finish(&mut self) -> Result<Recorded, Error> {
        self.advance().await?;
        self.server.drain().await;
        tokio::join!(self.stdout.finish(), self.stderr.finish());
        let is_unfinished = self.recording.read(|run| run.has_unfinished_tests(self.pid.as_raw()));
        // Tests that start a server judge its answers for themselves.
        let has_failed_requests = self.recording.read(|run| {
            run.processes().iter().any(Process::is_server) && run.coverage().tests().passed == 0
        });
        let status = match self.status {
            _ if self.has_timed_out => Status::Timeout,
            _ if has_failed_requests => Status::Failed,
            Some(status) if status.success() && !is_unfinished => Status::Passed,
            _ => Status::Failed,
        };
        let mut recorded = self.recorded(status);
        if is_unfinished && !self.has_timed_out {
            recorded
                .report
                .notes
                .push("the tests did not finish: a process ended in the middle of them".to_owned());
        }
        if let Some(exit) = self.status.filter(|_| !self.has_timed_out) {
            recorded.report.exit_code = exit.code();
            let signal = exit.signal().and_then(|number| Signal::try_from(number).ok());
            recorded.report.signal = signal.map(|signal| signal.as_str().to_owned());
        }
        Ok(recorded)
    }

    async fn advance(&mut self) -> io::Result<()> {
        while self.status.is_none() {
            let deadline = self.deadline.unwrap_or_else(Instant::now);
            tokio::select! {
                biased;
                status = self.child.wait() => self.status = Some(status?),
                () = sleep_until(deadline), if self.deadline.is_some() => self.time_out().await,
            }
        }
        Ok(())
    }

    async fn time_out(&mut self) {
        self.has_timed_out = true;
        let family = family_of(self.pid);
        let started = self.recording.state().rubies.clone();
        let mut waiting: Vec<i32> =
            family.iter().map(|pid| pid.as_raw()).filter(|pid| started.contains(pid)).collect();
        // Forked Rubies have not announced themselves, and other programs ignore this signal.
        let ask = || family.iter().for_each(|&pid| kill(pid, Signal::SIGURG).unwrap_or_default());
        ask();
        let mut patience = Instant::now() + STACKS_PATIENCE;
        let mut others = family.len() - waiting.len();
        while !waiting.is_empty() || others > 0 {
            if waiting.is_empty() {
                patience = patience.min(Instant::now() + STACKS_PATIENCE / 10);
            }
            match timeout_at(
                patience.min(Instant::now() + ASKING_PAUSE),
                self.server.notices.recv(),
            )
            .await
            {
                Ok(Some(Notice::Stacks(pid))) if waiting.contains(&pid) => {
                    waiting.retain(|&it| it != pid)
                }
                Ok(Some(Notice::Stacks(_))) => others = others.saturating_sub(1),
                Err(_) if Instant::now() < patience => ask(),
                Ok(None) | Err(_) => break,
            }
        }
        self.deadline = None;
        self.kill();
    }

    fn kill(&self) {
        for pid in family_of(self.pid) {
            let _ = kill(pid, Signal::SIGKILL);
        }
        if self.has_own_group {
            let _ = killpg(self.pid, Signal::SIGKILL);
        }
    }

    fn recorded(&self, status: Status) -> Recorded {
        let mut report = self.recording.report(status);
        (report.stdout, report.stderr) = (self.stdout.text(), self.stderr.text());
        Recorded { report, recording: self.recording.clone() }
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        // Until it has been waited for, the pid cannot be another's.
        if self.status.is_none() {
            self.kill();
        }
    }
}
