//! The `girb` command.

mod commands;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// girb's own errors, as opposed to a failure of the user's command.
const OWN_ERROR: u8 = 2;

/// A debugging assistant for Ruby that answers from what the program really did.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a command once and explain its failure
    Why(commands::why::Args),
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Why(args) => commands::why::run(args),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("girb: {error:#}");
        ExitCode::from(OWN_ERROR)
    })
}
