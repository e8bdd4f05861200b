//! `girb why`: runs a command once and explains its failure.

mod printing;
mod running;

use std::ffi::OsString;
use std::process::ExitCode;
use std::time::Duration;

use girb_recorder::{Options, Output, Status};

#[derive(clap::Args)]
pub struct Args {
    /// Print the report as JSON, with the command's output inside it
    #[arg(long)]
    json: bool,

    /// Report only what was recorded, even if a model is configured
    #[arg(long, conflicts_with = "ask")]
    no_model: bool,

    /// A question for the model about the failure
    #[arg(long, value_name = "TEXT")]
    ask: Option<String>,

    /// Follow values into this library too, or into `all` (repeatable)
    #[arg(long, value_name = "NAME")]
    into: Vec<String>,

    /// End the command after this long, and show where each thread was
    #[arg(long, value_name = "SECS", value_parser = seconds)]
    timeout: Option<Duration>,

    /// The command to run; `app.rb` is short for `ruby app.rb`
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0")
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let options = Options {
        into: args.into,
        timeout: args.timeout,
        output: if args.json { Output::CaptureWithInput } else { Output::Stream },
        ..Options::new(args.command, std::env::current_dir()?)
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let report = runtime.block_on(running::to_the_end(options))?.report;
    if args.json { printing::json(&report) } else { printing::text(&report) }?;
    Ok(if report.status == Status::Passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
