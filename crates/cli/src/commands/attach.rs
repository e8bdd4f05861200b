//! `girb attach`: a prompt with `qq` and debugger commands for an `rdbg --open` process.
//!
//! However girb ends, the probe sees its connection close, clears the breakpoints and lets the
//! program run on.

use std::process::ExitCode;
use std::sync::Arc;

use girb_chat::Assistant;
use girb_protocol::console::Stream;
use girb_protocol::debugger::{Drive, EndTurn, Progress, Typed};
use girb_target::debuggee::{Address, Debuggee};
use girb_target::{TargetError, girbrc_host};
use girb_toolbox::{ToolContext, Toolbox};
use girb_tools::Kit;
use girb_tools::live::debugging::{command, evaluate, present, run_commands, stop_text};
use serde_json::{Value, json};
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio_util::sync::CancellationToken;

use crate::screen::{Editor, Entry, Presenter, Stdio, Surface};

const PROMPT: &str = "(rdbg:girb) ";
const LEAVING: [&str; 6] = ["detach", "quit", "quit!", "q", "q!", "exit"];
/// What an empty line repeats.
const REPEATED: [&str; 6] = ["step", "next", "finish", "until", "up", "down"];
/// How often a running program's output is fetched.
const POLL_SECONDS: f64 = 0.5;
const HELP: &str = "\
qq QUESTION        Ask. So does QUESTION, then Ctrl+Space; qq /help says more
step, next, finish, until LINE, continue    Move on. Ctrl+C pauses
break FILE:LINE [if: CODE], catch CLASS, watch @NAME, delete N
bt, up, down, frame N, thread [N]           Choose where code runs
info, list, whereami, outline, trace, record, config
help COMMAND       What the debugger says about one command
quit               Clear the breakpoints, and leave the program running
Anything else is Ruby.";

#[derive(clap::Args)]
pub struct Args {
    /// Where the debugger listens [default: the only local socket]
    #[arg(value_name = "SOCKET|PORT|HOST:PORT")]
    address: Option<String>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let address = Address::choose(args.address.as_deref())?;
    let runtime = super::runtime()?;
    runtime.block_on(async {
        let kit = Kit::new(girbrc_host::start_if_needed(&std::env::current_dir()?)?);
        // A wrong setting must show before there is a stop to lose.
        kit.toolbox.open_for_user(None).await?;
        let stdio = Stdio::new(Stream::Stdout);
        // The line editor must get to restore the terminal.
        let mut terminate = signal(SignalKind::terminate())?;
        let (debuggee, progress) = Debuggee::attach(&address).await?;
        let mut session = Session {
            assistant: kit.assistant(),
            editor: Editor::new(stdio.clone()),
            stdio,
            ctrl_c: signal(SignalKind::interrupt())?,
            latest: Value::Null,
            repeated: String::new(),
            toolbox: kit.toolbox,
            debuggee,
        };
        let outcome = tokio::select! {
            outcome = session.converse(progress) => outcome,
            _ = terminate.recv() => {
                session.stdio.write("\n", Stream::Stdout);
                Ok(())
            }
        };
        if session.latest.get("exited").is_none() && !session.debuggee.has_ended() {
            session.debuggee.detach().await;
            session.say("Detached. The program runs on, with no breakpoints.");
        }
        outcome.map(|()| ExitCode::SUCCESS)
    })
}

struct Session {
    debuggee: Debuggee,
    toolbox: Arc<Toolbox>,
    assistant: Assistant,
    stdio: Arc<Stdio>,
    editor: Editor,
    ctrl_c: Signal,
    /// The last result that told where the program is.
    latest: Value,
    repeated: String,
}

impl Session {
    async fn converse(&mut self, first_stop: Progress) -> anyhow::Result<()> {
        self.say(&format!(
            "Attached to process {}. `qq QUESTION` asks, and `quit` leaves it running.",
            self.debuggee.pid()
        ));
        self.show(present(first_stop, &self.context().await?).await);
        loop {
            self.follow().await?;
            if self.latest.get("exited").is_some() {
                return Ok(());
            }
            let Some(line) = self.read_line().await else { return Ok(()) };
            if LEAVING.contains(&line.as_str()) {
                return Ok(());
            }
            // To end here would resume the program.
            if let Err(error) = self.take(line).await {
                self.say(&format!("girb: {error}"));
            }
        }
    }

    async fn take(&mut self, line: String) -> anyhow::Result<()> {
        match self.debuggee.target().request(Typed { line: line.clone() }).await {
            Err(TargetError::Gone) => self.show(self.drive(Drive::wait(0.0)).await?),
            typed => match typed? {
                Some(question) => self.ask(&question).await?,
                None => self.command(line).await?,
            },
        }
        Ok(())
    }

    /// `None` at the end of input.
    async fn read_line(&mut self) -> Option<String> {
        loop {
            let is_plain = !self.editor.edits();
            let entry = tokio::select! {
                entry = self.editor.read(PROMPT) => entry,
                _ = self.ctrl_c.recv(), if is_plain => {
                    self.stdio.write("\n", Stream::Stdout);
                    Entry::Interrupted
                }
            };
            match entry {
                Entry::Line(line) if !line.trim().is_empty() => return Some(line.trim().into()),
                Entry::Line(_) if !self.repeated.is_empty() => return Some(self.repeated.clone()),
                Entry::Line(_) | Entry::Interrupted => {}
                Entry::End => return None,
            }
        }
    }

    async fn ask(&mut self, question: &str) -> anyhow::Result<()> {
        self.repeated.clear();
        let presenter = Presenter::new(self.stdio.clone(), self.stdio.terminal());
        let (target, cancel) = (self.debuggee.target(), CancellationToken::new());
        let turn =
            self.assistant.ask(question, Some(target.clone()), presenter.clone(), cancel.clone());
        let mut turn = Box::pin(turn);
        loop {
            tokio::select! {
                _ = &mut turn => break,
                _ = self.ctrl_c.recv() => cancel.cancel(),
            }
        }
        drop(turn);
        presenter.finish();
        // If the program has gone, the next request says so.
        target.request(EndTurn {}).await.ok();
        let interrupted = cancel.is_cancelled();
        let request = if interrupted { Drive::command("pause", 0.0) } else { Drive::wait(0.0) };
        let now = self.drive(request).await?;
        if interrupted || now["stopped"]["at"] != self.latest["stopped"]["at"] {
            self.show(now);
        }
        Ok(())
    }

    /// A line that is no debugger command is Ruby.
    async fn command(&mut self, line: String) -> anyhow::Result<()> {
        let (word, rest) = line.split_once([' ', ';']).unwrap_or((&line, ""));
        let is_assignment = rest.trim_start_matches([' ', '+', '-', '*', '|']).starts_with('=');
        let name = command::name_of(word).filter(|_| !is_assignment);
        let repeats = name.is_some_and(|name| REPEATED.contains(&name));
        self.repeated = if repeats { line.clone() } else { String::new() };
        if name == Some("help") && rest.is_empty() {
            self.say(HELP);
            return Ok(());
        }
        if ["kill", "kill!", "irb", "sigint"].contains(&&*line) {
            anyhow::bail!("`{line}` works only at the program's own prompt");
        }
        let context = self.context().await?;
        let run = async {
            match name {
                Some(_) => run_commands(&line, true, &context).await,
                None => evaluate(line.clone(), &context).await,
            }
        };
        let outcome = tokio::select! {
            outcome = run => Some(outcome),
            _ = self.ctrl_c.recv() => None,
        };
        match outcome {
            Some(outcome) => self.show(outcome.unwrap_or_else(|error| error.0)),
            None => self.pause().await?,
        }
        Ok(())
    }

    /// Shows a running program's output until it stops or ends.
    async fn follow(&mut self) -> anyhow::Result<()> {
        if self.latest.get("status").is_some() {
            self.say("The program is running. Ctrl+C pauses it.");
        }
        while self.latest.get("status").is_some() {
            let target = self.debuggee.target();
            tokio::select! {
                progress = target.request(Drive::wait(POLL_SECONDS)) => {
                    self.show(present(progress?, &self.context().await?).await);
                }
                _ = self.ctrl_c.recv() => self.pause().await?,
            }
        }
        Ok(())
    }

    async fn pause(&mut self) -> anyhow::Result<()> {
        self.stdio.write("\n", Stream::Stdout);
        self.show(self.drive(Drive::command("pause", 0.0)).await?);
        // Otherwise Ctrl+C could never lead out of a program that cannot be paused.
        if self.latest.get("status").is_some() {
            self.latest = json!({});
        }
        Ok(())
    }

    async fn drive(&self, request: Drive) -> anyhow::Result<Value> {
        let progress = self.debuggee.target().request(request).await?;
        Ok(present(progress, &self.context().await?).await)
    }

    async fn context(&self) -> anyhow::Result<ToolContext> {
        let target = Some(self.debuggee.target());
        Ok(self.toolbox.open_for_user(target).await?)
    }

    fn show(&mut self, result: Value) {
        self.say(&stop_text(&result));
        if ["stopped", "exited", "status"].iter().any(|state| result.get(state).is_some()) {
            self.latest = result;
        }
    }

    fn say(&self, text: &str) {
        for line in text.lines() {
            self.stdio.write(&format!("{}\n", girb_terminal::visible(line)), Stream::Stdout);
        }
    }
}
