//! `girb core`: the process that a console's probe starts at the first question.

use std::io;
use std::os::fd::AsFd;
use std::process::{Command, ExitCode};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use girb_chat::Assistant;
use girb_protocol::console::{ASK, Ask, CANCEL, DISCARD_INPUT, PRINT, Print, ReadLine, Stream};
use girb_protocol::rpc::Envelope;
use girb_target::Target;
use girb_target::connection::Connection;
use girb_tools::Kit;
use nix::errno::Errno;
use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, setsid};
use tokio::net::unix::pipe;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio_util::sync::CancellationToken;

use crate::screen::{Presenter, Surface};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const OWNER_CHECK_INTERVAL: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub struct Args {
    /// The console's process id
    owner: i32,
    #[arg(long)]
    detached: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    // As the console's own child, the core would hang `Process.waitall`.
    if !args.detached {
        let owner = args.owner.to_string();
        Command::new(std::env::current_exe()?).args(["core", &owner, "--detached"]).spawn()?;
        return Ok(ExitCode::SUCCESS);
    }
    // Off the terminal, it gets neither Ctrl+C nor SIGTTOU.
    setsid()?;
    let runtime = super::runtime()?;
    let outcome = runtime.block_on(async {
        tokio::select! {
            outcome = serve() => outcome,
            () = owner_ends(Pid::from_raw(args.owner)) => Ok(()),
        }
    });
    runtime.shutdown_background();
    Ok(outcome.map(|()| ExitCode::SUCCESS)?)
}

/// The pipes do not close with the console if a child that it forked still holds them.
async fn owner_ends(owner: Pid) {
    while kill(owner, None) != Err(Errno::ESRCH) {
        tokio::time::sleep(OWNER_CHECK_INTERVAL).await;
    }
}

async fn serve() -> io::Result<()> {
    // Unhandled, a limit on the size of files would end the core instead of failing one save.
    let _handled = signal(SignalKind::from_raw(Signal::SIGXFSZ as i32))?;
    let reader = pipe::Receiver::from_owned_fd(io::stdin().as_fd().try_clone_to_owned()?)?;
    let writer = pipe::Sender::from_owned_fd(io::stdout().as_fd().try_clone_to_owned()?)?;
    let (connection, mut calls) = Connection::open(reader, writer);
    let console = Arc::new(Console { target: Target::new(connection.clone()), connection });
    let mut assistant = Kit::new(Some(console.target.clone())).assistant();
    while let Some(call) = calls.recv().await {
        // A cancel that crossed the end of its turn needs no reply.
        if call.method.as_deref() != Some(ASK) {
            continue;
        }
        let id = call.id;
        let outcome = match read_ask(call) {
            Ok(ask) => {
                answer(ask, &mut assistant, &console, &mut calls).await;
                Ok(())
            }
            Err(problem) => Err(problem),
        };
        console.connection.respond(id, outcome);
    }
    Ok(())
}

fn read_ask(call: Envelope) -> Result<Ask, String> {
    let probe_version = call.params["version"].as_str().unwrap_or("unknown");
    if probe_version != VERSION {
        return Err(format!(
            "the Ruby library is version {probe_version} and the girb binary is {VERSION}; \
             install the same version of both"
        ));
    }
    serde_json::from_value(call.params).map_err(|error| format!("a garbled question: {error}"))
}

async fn answer(
    ask: Ask,
    assistant: &mut Assistant,
    console: &Arc<Console>,
    calls: &mut UnboundedReceiver<Envelope>,
) {
    let presenter = Presenter::new(console.clone(), ask.terminal);
    let cancel = CancellationToken::new();
    let target = Some(console.target.clone());
    let mut turn =
        Box::pin(assistant.ask(&ask.question, target, presenter.clone(), cancel.clone()));
    loop {
        tokio::select! {
            // A cancel must take effect before the response that follows it.
            biased;
            call = calls.recv(), if !cancel.is_cancelled() => {
                if call.is_none_or(|call| call.method.as_deref() == Some(CANCEL)) {
                    cancel.cancel();
                }
            }
            _ = &mut turn => break,
        }
    }
    presenter.finish();
}

struct Console {
    connection: Arc<Connection>,
    target: Target,
}

#[async_trait]
impl Surface for Console {
    fn write(&self, text: &str, stream: Stream) {
        self.connection.notify(PRINT, Print { text, stream });
    }

    fn discard_input(&self) {
        self.connection.notify(DISCARD_INPUT, ());
    }

    async fn read_line(&self) -> Option<String> {
        self.target.request(ReadLine {}).await.ok().flatten()
    }
}
