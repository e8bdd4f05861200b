//! The `girb` command.

mod commands;
mod screen;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// girb's own errors, as opposed to a failure of the user's command.
const OWN_ERROR: u8 = 2;

/// A debugging assistant for Ruby that answers from what the program really did.
///
/// With no command, it opens IRB, where `qq QUESTION` or Ctrl+Space asks the assistant.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    console: commands::console::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Run a command once and explain its failure
    Why(commands::why::Args),
    /// Run a command with girb loaded, so that `qq` works at its consoles and breakpoints
    Exec(commands::exec::Args),
    /// Serve girb's tools to coding agents over the Model Context Protocol
    Mcp(commands::mcp::Args),
    /// List, show or delete the conversations saved in this project
    Sessions(commands::sessions::Args),
    #[command(hide = true)]
    Core(commands::core::Args),
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let outcome = match cli.command {
        None => commands::console::run(cli.console),
        Some(Command::Why(args)) => commands::why::run(args),
        Some(Command::Exec(args)) => commands::exec::run(args),
        Some(Command::Mcp(args)) => commands::mcp::run(args),
        Some(Command::Sessions(args)) => commands::sessions::run(args),
        Some(Command::Core(args)) => commands::core::run(args),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("girb: {error:#}");
        ExitCode::from(OWN_ERROR)
    })
}
