//! A command that is being recorded.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use girb_origin::Status;
use girb_target::{embedded, project};
use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;
use tokio::process::{Child, Command};
use tokio::time::{Instant, sleep_until, timeout_at};

use crate::output::{self, Capture};
use crate::selection::Selection;
use crate::server::{Notice, Recording, Server};
use crate::{Error, Options, Output, Recorded};

/// How long a process may take to hand over its stacks. One that is stuck in C never does.
const STACKS_PATIENCE: Duration = Duration::from_secs(10);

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
    pub fn start(options: Options) -> Result<Run, Error> {
        let directory = options.directory.canonicalize().map_err(|error| {
            io::Error::new(error.kind(), format!("{}: {error}", options.directory.display()))
        })?;
        let words = with_interpreter(&options.command, &directory)?;
        let probe = embedded::unpack()?.canonicalize()?;
        let selection = Selection::new(project::root_of(&directory), options.into.clone(), probe);
        let recording = Recording::new(directory.clone(), selection);
        recording.state().inline_script = inline_script(&words);
        recording.state().has_timeout = options.timeout.is_some();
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
        let status = match self.status {
            _ if self.has_timed_out => Status::Timeout,
            Some(status) if status.success() => Status::Passed,
            _ => Status::Failed,
        };
        let mut recorded = self.recorded(status);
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
        for &pid in &family {
            let _ = kill(pid, Signal::SIGURG);
        }
        let mut patience = Instant::now() + STACKS_PATIENCE;
        let mut others = family.len() - waiting.len();
        while !waiting.is_empty() || others > 0 {
            if waiting.is_empty() {
                patience = patience.min(Instant::now() + STACKS_PATIENCE / 10);
            }
            match timeout_at(patience, self.server.notices.recv()).await {
                Ok(Some(Notice::Stacks(pid))) if waiting.contains(&pid) => {
                    waiting.retain(|&it| it != pid)
                }
                Ok(Some(Notice::Stacks(_))) => others = others.saturating_sub(1),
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

fn recorded_command(words: &[OsString], options: &Options, folder: &Path) -> io::Result<Command> {
    let mut command = std::process::Command::new(&words[0]);
    command.args(&words[1..]);
    let features = options
        .preload
        .iter()
        .fold("girb/recorder".to_owned(), |all, next| format!("{all} -r{next}"));
    embedded::preload(&mut command, &features)?;
    for (name, value) in &options.environment {
        // These two also load the recorder, so the caller's value is added to ours.
        let separator =
            [("RUBYOPT", " "), ("RUBYLIB", ":")].into_iter().find(|(own, _)| name == own);
        let current = command.get_envs().find(|(own, _)| own == name).and_then(|(_, value)| value);
        let value = match separator.zip(current) {
            Some(((_, separator), current)) => [current, value].join(OsStr::new(separator)),
            None => value.clone(),
        };
        command.env(name, value);
    }
    // Spring would run the code in a server that started earlier.
    command.env("GIRB_RECORDER", folder).env("DISABLE_SPRING", "1");
    let mut command = Command::from(command);
    if options.output == Output::Capture {
        command.stdin(Stdio::null()).process_group(0);
    }
    Ok(command)
}

fn with_interpreter(words: &[OsString], directory: &Path) -> Result<Vec<OsString>, Error> {
    let first = Path::new(words.first().ok_or(Error::NoCommand)?);
    if first.extension().is_none_or(|extension| extension != "rb") {
        return Ok(words.to_vec());
    }
    if !directory.join(first).is_file() {
        let command = first.display().to_string();
        return Err(Error::Start { command, reason: "there is no such file".to_owned() });
    }
    Ok([embedded::ruby_executable()].into_iter().chain(words.iter().cloned()).collect())
}

/// The program of a plain `ruby -e CODE`, which Ruby itself does not keep.
fn inline_script(words: &[OsString]) -> Option<Vec<u8>> {
    let is_ruby = Path::new(&words[0]).file_name()?.as_bytes().starts_with(b"ruby");
    let mut rest = words[1..].iter().map(|word| word.as_bytes());
    let mut code = Vec::new();
    while let Some(word) = rest.next().filter(|word| word.starts_with(b"-") && *word != b"--") {
        match word {
            b"-e" => code.extend([rest.next()?, b"\n"].concat()),
            b"-I" | b"-r" => drop(rest.next()),
            [b'-', b'I' | b'r' | b'W', ..] | b"-w" => {}
            // Others, such as -n, may change what the code means.
            _ => return None,
        }
    }
    Some(code).filter(|code| is_ruby && !code.is_empty())
}

/// A process and its descendants.
fn family_of(root: Pid) -> Vec<Pid> {
    let parents = parents_from_proc().or_else(parents_from_ps).unwrap_or_default();
    let mut family = vec![root.as_raw()];
    let mut index = 0;
    while let Some(&parent) = family.get(index) {
        family.extend(parents.iter().filter(|(_, own)| *own == parent).map(|(pid, _)| *pid));
        index += 1;
    }
    family.into_iter().map(Pid::from_raw).collect()
}

fn parents_from_proc() -> Option<Vec<(i32, i32)>> {
    let parents = std::fs::read_dir("/proc").ok()?.flatten().filter_map(|entry| {
        let pid = entry.file_name().to_str()?.parse().ok()?;
        let stat = std::fs::read_to_string(entry.path().join("stat")).ok()?;
        Some((pid, stat.rsplit_once(')')?.1.split_whitespace().nth(1)?.parse().ok()?))
    });
    Some(parents.collect())
}

fn parents_from_ps() -> Option<Vec<(i32, i32)>> {
    let listing =
        std::process::Command::new("ps").args(["-A", "-o", "pid=", "-o", "ppid="]).output().ok()?;
    let numbers: Vec<i32> =
        String::from_utf8_lossy(&listing.stdout).split_whitespace().flat_map(str::parse).collect();
    Some(numbers.as_chunks().0.iter().map(|&[pid, parent]| (pid, parent)).collect())
}
