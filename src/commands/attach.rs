//! `girb attach`: a prompt with `qq` and debugger commands for an `rdbg --open` process.
//!
//! No signal but Ctrl+C needs handling. However girb ends, the probe sees its connection close,
//! clears the breakpoints and lets the program run on.

use std::process::ExitCode;
use std::sync::Arc;

use girb_agent::tools::debugging::{command, present, run_commands, stop_text};
use girb_agent::{Assistant, Services, ToolContext};
use girb_protocol::console::Stream;
use girb_protocol::debugger::{Drive, EndTurn, Progress, Typed};
use girb_target::debuggee::{Address, Debuggee};
use girb_target::{TargetError, host};
use serde_json::{Value, json};
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio_util::sync::CancellationToken;

use crate::screen::{Presenter, Silent, Stdio, Surface};

const PROMPT: &str = "(rdbg:girb) ";
const LEAVING: [&str; 6] = ["detach", "quit", "quit!", "q", "q!", "exit"];
/// What an empty line repeats.
const REPEATED: [&str; 6] = ["step", "next", "finish", "until", "up", "down"];
/// How often a running program's output is fetched.
const POLL_SECONDS: f64 = 0.5;
/// What a terminal sends for Ctrl+Space.
const ASK_KEY: char = '\0';

#[derive(clap::Args)]
pub struct Args {
    /// Where the debugger listens [default: the only local socket]
    #[arg(value_name = "SOCKET|PORT|HOST:PORT")]
    address: Option<String>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let address = Address::choose(args.address.as_deref())?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        let services = Services::new(host::start_if_needed(&std::env::current_dir()?)?);
        let (debuggee, progress) = Debuggee::attach(&address).await?;
        let mut session = Session {
            assistant: Assistant::new(services.clone()),
            stdio: Stdio::new(Stream::Stdout),
            ctrl_c: signal(SignalKind::interrupt())?,
            latest: Value::Null,
            repeated: String::new(),
            services,
            debuggee,
        };
        let outcome = session.converse(progress).await;
        if session.latest.get("exited").is_none() && !session.debuggee.has_ended() {
            session.debuggee.detach().await;
            session.say("Detached. The program runs on, with no breakpoints.");
        }
        outcome.map(|()| ExitCode::SUCCESS)
    })
}

struct Session {
    debuggee: Debuggee,
    services: Arc<Services>,
    assistant: Assistant,
    stdio: Arc<Stdio>,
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
            match self.debuggee.target().request(Typed { line: line.clone() }).await {
                Ok(Some(question)) => self.ask(&question).await?,
                Ok(None) => self.command(line).await?,
                Err(TargetError::Gone) => self.show(self.drive(Drive::wait(0.0)).await?),
                Err(error) => self.say(&format!("girb: {error}")),
            }
        }
    }

    /// `None` at the end of input.
    async fn read_line(&mut self) -> Option<String> {
        loop {
            self.stdio.write(PROMPT, Stream::Stdout);
            let line = tokio::select! {
                line = self.stdio.read_line() => line,
                _ = self.ctrl_c.recv() => {
                    self.stdio.write("\n", Stream::Stdout);
                    continue;
                }
            };
            if line.is_none() || !self.stdio.terminal().interactive {
                self.stdio.write(line.as_deref().unwrap_or("\n"), Stream::Stdout);
            }
            match line?.trim() {
                "" if self.repeated.is_empty() => {}
                "" => return Some(self.repeated.clone()),
                line if line.contains(ASK_KEY) => {
                    return Some(format!("qq {}", line.replace(ASK_KEY, "")));
                }
                line => return Some(line.to_owned()),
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
        let text = if name.is_some() { line } else { format!("p ({line}\n)") };
        let context = self.context().await?;
        let outcome = tokio::select! {
            outcome = run_commands(&text, true, &context) => Some(outcome),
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
        Ok(self.services.open(target, Arc::new(Silent), CancellationToken::new()).await?)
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
