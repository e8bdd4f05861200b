//! `girb completions`: a completion script for a shell.

use std::process::ExitCode;

use clap_complete::Shell;

use crate::screen;

#[derive(clap::Args)]
pub struct Args {
    /// The shell that will load the script
    shell: Shell,
}

pub fn run(args: Args, girb: clap::Command) -> anyhow::Result<ExitCode> {
    // The generators would offer hidden commands too.
    let mut offered = clap::Command::new("girb")
        .version(env!("CARGO_PKG_VERSION"))
        .args(girb.get_arguments().filter(|argument| !argument.is_positional()))
        .subcommands(girb.get_subcommands().filter(|command| !command.is_hide_set()).cloned());
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut offered, "girb", &mut script);
    screen::print(&script)?;
    Ok(ExitCode::SUCCESS)
}
