//! `girb exec`: becomes a command, with girb loaded into every Ruby that it starts.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::Context;
use girb_target::{embedded, script};

/// As shells report a command that is missing, and one that cannot be run.
const NOT_FOUND: u8 = 127;
const NOT_RUNNABLE: u8 = 126;

#[derive(clap::Args)]
pub struct Args {
    /// Have prompts read the terminal, and leave standard input to the program
    #[arg(long)]
    tty: bool,
    /// Such as `bin/rails console`; `app.rb` is short for `ruby app.rb`
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (variables, words) = script::split_variables(&args.command);
    let first = words.first().context("there is no command to run")?;
    let words = match script::with_interpreter(words, Path::new("")) {
        Ok(words) => words,
        Err(missing) => {
            eprintln!("girb: {}: {missing}", first.display());
            return Ok(ExitCode::from(NOT_FOUND));
        }
    };
    let (program, arguments) = words.split_first().expect("there is a first");
    let mut command = Command::new(program);
    command.envs(variables);
    embedded::preload(&mut command, "girb/boot/exec").context("cannot unpack its Ruby files")?;
    if args.tty {
        std::fs::File::open("/dev/tty").context("--tty needs a terminal")?;
        command.env("GIRB_TTY", "1");
    }
    let error = command.args(arguments).exec();
    let (problem, status) = match error.kind() {
        ErrorKind::NotFound => ("command not found".to_owned(), NOT_FOUND),
        _ => (error.to_string(), NOT_RUNNABLE),
    };
    eprintln!("girb: {}: {problem}", command.get_program().display());
    Ok(ExitCode::from(status))
}
