//! The `girb` command: one module for each subcommand, and the screen.

mod commands;
#[cfg(test)]
mod documented_commands;
mod help_examples;
mod screen;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
pub use girb_target::embedded::RubyFiles;

/// girb's own errors, as opposed to a failure of the user's command.
const OWN_ERROR: u8 = 2;

/// A debugging assistant for Ruby that answers from what the program really did.
///
/// With no command, it opens IRB, where `qq QUESTION` or Ctrl+Space asks the assistant.
#[derive(Parser)]
#[command(name = "girb", version, args_conflicts_with_subcommands = true, after_help = help_examples::CONSOLE)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    console: commands::console::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Run a command once and explain its failure
    ///
    /// girb records the run, and traces the bad value back from the failure to the line that
    /// made it. That needs no model.
    #[command(after_help = help_examples::WHY)]
    Why(commands::why::Args),
    /// Ask a saved run about its values, calls and branches
    ///
    /// Nothing runs again, and it needs neither Ruby nor the source.
    #[command(after_help = help_examples::QUERY)]
    Query(commands::query::Args),
    /// List or delete the runs that `girb why` has saved in this project
    #[command(after_help = help_examples::RUNS)]
    Runs(commands::runs::Args),
    /// Replay a run in an editor, forwards and backwards, over the Debug Adapter Protocol
    #[command(after_help = help_examples::DAP)]
    Dap,
    /// Run a command with `qq` at its consoles and breakpoints
    ///
    /// girb is loaded into every Ruby that the command starts, with no change to the code or
    /// the Gemfile.
    #[command(after_help = help_examples::EXEC)]
    Exec(commands::exec::Args),
    /// Open a prompt with `qq` and debugger commands on a running `rdbg --open` process
    ///
    /// The process needs no girb of its own, and may be in a container. It runs on when girb
    /// leaves.
    #[command(after_help = help_examples::ATTACH)]
    Attach(commands::attach::Args),
    /// Serve girb's tools to coding agents over MCP
    #[command(after_help = help_examples::MCP)]
    Mcp(commands::mcp::Args),
    /// Set up a coding agent or an editor for this project
    ///
    /// It writes only inside the project, keeps what is there, and shows what it changed.
    #[command(after_help = help_examples::SETUP)]
    Setup(commands::setup::Args),
    /// List the models of the configured providers, strongest first
    #[command(after_help = help_examples::MODELS)]
    Models,
    /// List, show or delete the conversations and investigations saved in this project
    #[command(after_help = help_examples::SESSIONS)]
    Sessions(commands::sessions::Args),
    /// Check the set-up, and say how to mend each fault
    ///
    /// It checks Ruby, IRB, the debug gem, any other girb that is in the way, the settings, the
    /// model and a tool call. Nothing of the project is sent.
    #[command(after_help = help_examples::DOCTOR)]
    Doctor(commands::doctor::Args),
    /// Print a completion script for a shell
    #[command(after_help = help_examples::COMPLETIONS)]
    Completions(commands::completions::Args),
    /// Print the manual page, as roff
    #[command(after_help = help_examples::MAN)]
    Man,
    #[command(hide = true)]
    Core(commands::core::Args),
    #[command(hide = true)]
    Hook,
}

/// Not generic, so that the binary compiles none of this again.
pub fn run(ruby: RubyFiles) -> ExitCode {
    girb_target::embedded::install(ruby);
    let cli = Cli::parse();
    let outcome = match cli.command {
        None => commands::console::run(cli.console),
        Some(Command::Why(args)) => commands::why::run(args),
        Some(Command::Query(args)) => commands::query::run(args),
        Some(Command::Runs(args)) => commands::runs::run(args),
        Some(Command::Dap) => commands::dap::run(),
        Some(Command::Exec(args)) => commands::exec::run(args),
        Some(Command::Attach(args)) => commands::attach::run(args),
        Some(Command::Mcp(args)) => commands::mcp::run(args),
        Some(Command::Setup(args)) => commands::setup::run(args),
        Some(Command::Hook) => commands::setup::hook::run(),
        Some(Command::Models) => commands::models::run(),
        Some(Command::Sessions(args)) => commands::sessions::run(args),
        Some(Command::Doctor(args)) => commands::doctor::run(args),
        Some(Command::Completions(args)) => commands::completions::run(args, Cli::command()),
        Some(Command::Man) => commands::man::run(Cli::command()),
        Some(Command::Core(args)) => commands::core::run(args),
    };
    outcome.unwrap_or_else(|error| {
        screen::tell(&format!("girb: {error:#}"));
        ExitCode::from(OWN_ERROR)
    })
}
