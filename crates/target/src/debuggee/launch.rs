//! Starts a command with the debugger in every Ruby that it runs, and keeps the first that stops.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use girb_protocol::Request;
use girb_protocol::debugger::{DETACH, Drive, Progress};
use serde_json::{Value, json};
use tokio::net::{UnixListener, UnixStream};

use super::DebuggeeError;
use super::child::Child;
use super::probe_link::{Link, Probe};
use crate::files::LocalFiles;
use crate::placement::{self, Purpose};
use crate::project::Project;
use crate::{Transport, embedded, script};

/// A socket's path has room for about 100 bytes.
const MAX_FOLDER_BYTES: usize = 70;
/// How long a Ruby's last report may take to arrive, once the command has ended.
const LAST_WORDS: Duration = Duration::from_millis(200);

pub struct Launch {
    pub command: Vec<String>,
    /// Each is `file:line` or `Class#method`, and may end in `if: condition`.
    pub breakpoints: Vec<String>,
    pub cwd: PathBuf,
    /// How long to wait for the first stop.
    pub patience: Duration,
}

/// Also returns what there is to say about the breakpoints.
pub async fn start(launch: Launch) -> Result<(Link, Vec<String>), DebuggeeError> {
    let cwd = launch.cwd.canonicalize().ok().filter(|cwd| cwd.is_dir()).ok_or_else(|| {
        DebuggeeError::Invalid(format!("{} is not a folder", launch.cwd.display()))
    })?;
    let project = Project::around(cwd.clone());
    let (mut commands, mut notes) = (String::new(), Vec::new());
    for breakpoint in &launch.breakpoints {
        let command = break_command(breakpoint, &project, &mut notes).await;
        commands += &command.map_err(DebuggeeError::Invalid)?;
    }

    let temporary = Some(std::env::temp_dir()).filter(|it| it.as_os_str().len() < MAX_FOLDER_BYTES);
    let folder = tempfile::tempdir_in(temporary.unwrap_or_else(|| "/tmp".into()))?;
    let socket = folder.path().join("girb");
    let listener = UnixListener::bind(&socket)?;
    let mut command = command_for(&launch.command, &cwd)?;
    command.env("GIRB_LAUNCH_SOCKET", &socket).env("GIRB_LAUNCH_COMMANDS", commands);
    let program = command.get_program().display().to_string();
    let child =
        Child::spawn(command).map_err(|error| DebuggeeError::NotStarted { program, error })?;

    let (probe, first_stop) = choose(listener, &child, launch.patience).await;
    let mut link = Link::new(probe, Some(child));
    link.remember_cwd(&cwd);
    let said = first_stop.and_then(|report| serde_json::from_value::<Progress>(report).ok());
    notes.extend(said.into_iter().flat_map(|progress| progress.notes));
    Ok((link, notes))
}

fn command_for(words: &[String], cwd: &Path) -> Result<Command, DebuggeeError> {
    let words: Vec<OsString> = words.iter().map(OsString::from).collect();
    let (variables, words) = script::split_variables(&words);
    let first = words.first().ok_or(DebuggeeError::Invalid("the command is empty".to_owned()))?;
    let words =
        script::with_interpreter(words, cwd).map_err(|error| DebuggeeError::NotStarted {
            program: first.display().to_string(),
            error: io::Error::other(error),
        })?;
    let mut command = match &words[0] {
        name if name == "ruby" => Command::new(embedded::ruby_executable()),
        path if path.as_encoded_bytes().contains(&b'/') => Command::new(cwd.join(path)),
        name => Command::new(name),
    };
    command.args(&words[1..]).envs(variables).current_dir(cwd);
    embedded::preload(&mut command, "girb/boot/launch")?;
    Ok(command)
}

async fn break_command(
    breakpoint: &str,
    project: &Project,
    notes: &mut Vec<String>,
) -> Result<String, String> {
    let split = breakpoint.split_once(" if:").or_else(|| breakpoint.split_once(" if "));
    let (place, condition) = split.map_or((breakpoint, None), |(place, it)| (place, Some(it)));
    let condition = match condition {
        Some(code) if !placement::is_valid_ruby(code) || code.contains('\n') => {
            return Err(format!("The condition of {breakpoint} is not one line of valid Ruby."));
        }
        Some(code) => format!(" if: {}", code.trim()),
        None => String::new(),
    };
    if let Some((Some(file), line)) = placement::split_place(place) {
        let found =
            placement::place(file.as_ref(), line, Purpose::Breakpoint, &LocalFiles, project);
        let found = found.await?;
        notes.extend(found.note);
        return Ok(format!("break {}:{}{condition}\n", found.file.display(), found.spot.line));
    }
    let place = place.trim();
    let is_constant = |name: &str| {
        name.trim_start_matches(':').starts_with(char::is_uppercase)
            && name.chars().all(|it| it.is_alphanumeric() || matches!(it, '_' | ':'))
    };
    match place.split_once(['#', '.']) {
        Some((owner, name)) if is_constant(owner) && !name.contains(char::is_whitespace) => {
            Ok(format!("break {place}{condition}\n"))
        }
        _ => Err(format!("{breakpoint} is neither file:line nor Class#method.")),
    }
}

/// The first Ruby that stops, with its report. Failing that, the newest that is running, or the last to end.
async fn choose(
    listener: UnixListener,
    child: &Child,
    patience: Duration,
) -> (Option<Arc<Probe>>, Option<Value>) {
    let mut probes: Vec<Arc<Probe>> = Vec::new();
    let mut greetings = FuturesUnordered::new();
    let mut waits = FuturesUnordered::new();
    let mut chosen = None;
    let mut over = std::pin::pin!(tokio::time::timeout(patience, child.exited()));
    while chosen.is_none() {
        tokio::select! {
            biased;
            Some((probe, report)) = waits.next() => {
                let report: Value = report;
                chosen = report["state"].get("stopped").is_some().then_some((probe, report));
            }
            Some(greeted) = greetings.next() => {
                let probe: Option<Arc<Probe>> = greeted;
                waits.extend(probe.clone().map(|probe| first_report(probe, patience)));
                probes.extend(probe);
            }
            Ok((stream, _)) = listener.accept() => greetings.push(greet(stream)),
            _ = &mut over => break,
        }
    }
    drop(waits);
    let (probe, report) = chosen.unzip();
    let probe = match probe {
        None if child.status().is_some() => last_to_end(&probes).await,
        None => probes.iter().rfind(|probe| !probe.is_closed()).cloned(),
        stopped => stopped,
    };
    let is_other = |other: &&Arc<Probe>| probe.as_ref().is_none_or(|it| !Arc::ptr_eq(it, other));
    probes.iter().filter(is_other).for_each(|other| other.connection.notify(DETACH, ()));
    (probe, report)
}

async fn greet(stream: UnixStream) -> Option<Arc<Probe>> {
    let (reader, writer) = stream.into_split();
    Probe::greeted(reader, writer).await
}

async fn first_report(probe: Arc<Probe>, patience: Duration) -> (Arc<Probe>, Value) {
    let request = json!(Drive::wait(patience.as_secs_f64() + 1.0));
    let response = probe.call(Drive::METHOD, request).await;
    (probe, response.map(|response| response.result).unwrap_or_default())
}

/// Its last report names the breakpoints that never found their code.
async fn last_to_end(probes: &[Arc<Probe>]) -> Option<Arc<Probe>> {
    let probe = probes.last()?;
    tokio::time::timeout(LAST_WORDS, probe.closed()).await.ok()?;
    Some(probe.clone())
}
