//! `girb mcp`: the toolbox as an MCP server, for coding agents.

mod http;
mod progress;
mod server;
mod shell_path;
mod standard_streams;
mod stdio;

use std::io;
use std::net::SocketAddr;
use std::process::ExitCode;

use tokio::signal::unix::{SignalKind, signal};

use server::Server;

#[derive(clap::Args)]
pub struct Args {
    /// Serve streamable HTTP at this loopback address or port, and not stdio
    ///
    /// Clients must send a bearer token: GIRB_MCP_TOKEN, or else the one printed at the start.
    #[arg(long, value_name = "ADDR", value_parser = http::loopback_address)]
    http: Option<SocketAddr>,
    /// Refuse whatever the console would ask about, such as writes and subprocesses
    #[arg(long)]
    read_only: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let runtime = super::runtime()?;
    let outcome = runtime.block_on(async {
        shell_path::restart_with_users_ruby().await;
        let server = Server::new(args.read_only);
        let serving = async {
            match args.http {
                Some(address) => http::serve(server.clone(), address).await,
                None => stdio::serve(server.clone()).await,
            }
        };
        let outcome = tokio::select! {
            biased;
            signalled = ending_signal() => Ok(signalled?),
            outcome = serving => outcome,
        };
        server.close().await;
        outcome
    });
    runtime.shutdown_background();
    outcome.map(|()| ExitCode::SUCCESS)
}

async fn ending_signal() -> io::Result<()> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hangup = signal(SignalKind::hangup())?;
    tokio::select! {
        _ = interrupt.recv() => {}
        _ = terminate.recv() => {}
        _ = hangup.recv() => {}
    }
    Ok(())
}
