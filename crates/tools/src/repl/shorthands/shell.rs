//! `sh` and `gh`. They run on girb's own machine, wherever the target is.

use std::io;
use std::process::Stdio;
use std::time::Duration;

use async_trait::async_trait;
use girb_safety::RiskKind;
use girb_toolbox::{Action, Effect, Tool, ToolContext, ToolError};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe;
use tokio::process::Command;
use tokio::time::timeout;

const MAX_OUTPUT_BYTES: u64 = 8 << 20;
/// A daemon that left the process group may keep the pipe open for ever.
const DRAIN_TIME: Duration = Duration::from_millis(200);
/// The commands of `gh` that take `-R`. The others learn the repository from `GH_REPO`.
const REPOSITORY_COMMANDS: [&str; 11] = [
    "browse", "cache", "issue", "label", "pr", "release", "ruleset", "run", "secret", "variable",
    "workflow",
];

pub struct Shell;

#[derive(Deserialize, JsonSchema)]
pub struct Line {
    cmd: String,
    ms: Option<u32>,
}

#[async_trait]
impl Tool for Shell {
    type Arguments = Line;

    const NAME: &str = "sh";
    const DESCRIPTION: &str = "Runs a shell command, and returns its output and errors together.";
    const EFFECT: Effect = Effect::Acts;

    async fn action(&self, line: &Line, _context: &ToolContext) -> Action {
        Action::risky(line.cmd.clone(), RiskKind::Subprocess)
    }

    async fn run(&self, line: Line, context: &ToolContext) -> Result<Value, ToolError> {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", &line.cmd]);
        let time = line.ms.map(|ms| Duration::from_millis(ms.into()));
        run(command, time.unwrap_or(context.settings.eval_timeout), context).await
    }

    fn summarize(&self, result: &Value) -> String {
        result["text"].as_str().unwrap_or_default().lines().last().unwrap_or("no output").to_owned()
    }
}

pub struct GitHub;

#[derive(Deserialize, JsonSchema)]
pub struct Words {
    args: String,
}

#[async_trait]
impl Tool for GitHub {
    type Arguments = Words;

    const NAME: &str = "gh";
    const DESCRIPTION: &str = "Runs GitHub's `gh` on the project's repository, with no shell.";
    const EFFECT: Effect = Effect::Acts;

    async fn action(&self, words: &Words, _context: &ToolContext) -> Action {
        Action::risky(format!("gh {}", words.args), RiskKind::Subprocess)
    }

    async fn run(&self, words: Words, context: &ToolContext) -> Result<Value, ToolError> {
        let repository = repository(context).await;
        let repository = repository.ok_or(ToolError::new("The project has no GitHub remote."))?;
        let mut words =
            shlex::split(&words.args).ok_or(ToolError::new("A quote is not closed."))?;
        let takes_one = words.first().is_some_and(|it| REPOSITORY_COMMANDS.contains(&it.as_str()));
        if takes_one && !words.iter().any(|it| it.starts_with("-R") || it.starts_with("--repo")) {
            words.extend(["-R".to_owned(), repository.clone()]);
        }
        let mut command = Command::new("gh");
        command.args(words).env("GH_REPO", repository);
        run(command, context.settings.eval_timeout, context).await
    }

    fn summarize(&self, result: &Value) -> String {
        super::line_count(result)
    }
}

/// `owner/name` of the project's GitHub remote, `origin` before any other.
pub async fn repository(context: &ToolContext) -> Option<String> {
    let mut git = Command::new("git");
    git.args(["config", "--get-regexp", r"^remote\..*\.url$"]).current_dir(&context.project.root);
    let remotes = git.stdin(Stdio::null()).kill_on_drop(true).output().await.ok()?.stdout;
    let remotes = String::from_utf8_lossy(&remotes);
    let origin = remotes.lines().filter(|line| line.starts_with("remote.origin."));
    origin.chain(remotes.lines()).find_map(|line| repository_at(line.split_once(' ')?.1))
}

fn repository_at(url: &str) -> Option<String> {
    let (before, path) = url.split_once("github.com")?;
    let path = path.strip_prefix([':', '/'])?.trim_end_matches('/').trim_end_matches(".git");
    let is_host = before.is_empty() || before.ends_with(['@', '/']);
    (is_host && path.split('/').count() == 2).then(|| path.to_owned())
}

async fn run(command: Command, time: Duration, context: &ToolContext) -> Result<Value, ToolError> {
    let program = command.as_std().get_program().to_string_lossy().into_owned();
    let directory = context.project.cwd();
    let text = output_of(command, time, context).await.map_err(|error| {
        ToolError::new(format!("{program} could not be run in {}: {error}", directory.display()))
    })?;
    Ok(json!({"text": text}))
}

/// Ends whatever the command has started, however its call ends.
struct ProcessGroup(Pid);

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        let _ = killpg(self.0, Signal::SIGKILL);
    }
}

async fn output_of(
    mut command: Command,
    time: Duration,
    context: &ToolContext,
) -> io::Result<String> {
    let (reader, writer) = io::pipe()?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    let mut child = command.current_dir(context.project.cwd()).process_group(0).spawn()?;
    // It holds the pipe's writing end.
    drop(command);
    let group = child.id().map(|id| ProcessGroup(Pid::from_raw(id as i32)));
    let mut reader = pipe::Receiver::from_owned_fd(reader.into())?.take(MAX_OUTPUT_BYTES);
    let mut output = Vec::new();
    let ending = timeout(time, async {
        loop {
            tokio::select! {
                status = child.wait() => return status.map(Some),
                length = reader.read_buf(&mut output) => if length? == 0 { break },
            }
        }
        if reader.limit() == 0 { Ok(None) } else { child.wait().await.map(Some) }
    });
    let ending = ending.await;
    drop(group);
    let _ = timeout(DRAIN_TIME, reader.read_to_end(&mut output)).await;
    let text = String::from_utf8_lossy(&output).into_owned();
    let note = match ending {
        Err(_) => format!("timed out after {} ms, and was stopped", time.as_millis()),
        Ok(status) => match status?.filter(|_| reader.limit() > 0) {
            Some(status) if status.success() => return Ok(text),
            Some(status) => status.to_string(),
            None => format!("printed over {} MB, and was stopped", MAX_OUTPUT_BYTES >> 20),
        },
    };
    let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    Ok(format!("{text}{gap}[{note}]"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_form_of_a_remote() {
        for url in ["git@github.com:a/b.git", "https://github.com/a/b/", "ssh://git@github.com/a/b"]
        {
            assert_eq!(repository_at(url).as_deref(), Some("a/b"));
        }
        for url in ["https://notgithub.com/a/b", "https://github.com.example/a/b", "../a/b"] {
            assert_eq!(repository_at(url), None);
        }
    }
}
