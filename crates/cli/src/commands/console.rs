//! `girb`: becomes IRB, with the assistant.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context, bail};
use girb_target::embedded;

#[derive(clap::Args)]
pub struct Args {
    /// Print diagnostics on stderr
    #[arg(short, long)]
    debug: bool,

    /// Passed on to IRB, such as `-r ./app` or `--simple-prompt`
    #[arg(trailing_var_arg = true, allow_hyphen_values = true, value_name = "IRB OPTIONS")]
    irb_options: Vec<OsString>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    if let Some(word) = args.irb_options.first()
        && !word.as_encoded_bytes().starts_with(b"-")
        && !Path::new(word).exists()
    {
        bail!(
            "{} is neither a command nor a script; girb --help lists the commands",
            word.display()
        );
    }
    let (debug_flags, irb_options): (Vec<_>, Vec<_>) =
        args.irb_options.into_iter().partition(|option| option == "-d" || option == "--debug");
    let library = embedded::unpack().context("cannot unpack its Ruby files")?;
    let ruby = embedded::ruby_executable();
    let error = Command::new(&ruby)
        .arg("-I")
        .args([&library, &library.join("girb/boot/irb.rb")])
        .args((args.debug || !debug_flags.is_empty()).then_some("--debug"))
        .args(irb_options)
        .env("GIRB_CORE", std::env::current_exe()?)
        .exec();
    bail!("cannot run {}: {error}. Put Ruby 3.2 or newer on PATH, or set GIRB_RUBY", ruby.display())
}
