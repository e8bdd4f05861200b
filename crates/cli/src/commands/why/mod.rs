//! `girb why`: runs a command once and explains its failure.

mod inquiry;
mod meter;
mod printing;
mod running;

use std::ffi::OsString;
use std::io;
use std::process::ExitCode;
use std::time::Duration;

use girb_protocol::console::Stream;
use girb_recorder::{Options, Output, Report, Run, Status};
use girb_target::postmortem;
use serde_json::{Value, json};

use self::inquiry::Inquiry;
use self::running::Signals;
use crate::screen::tell;

/// How long a command may take to end, once its process is no longer held.
const ENDING_PATIENCE: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Args {
    /// Print the report as JSON, with the command's output inside it
    #[arg(long)]
    json: bool,

    /// Report only what was recorded, even if a model is configured
    #[arg(long, conflicts_with_all = ["ask", "fix"])]
    no_model: bool,

    /// A question for the model about the failure
    #[arg(long, value_name = "TEXT")]
    ask: Option<String>,

    /// Have the model find an edit that makes the command pass on a copy, and offer to apply it
    #[arg(long)]
    fix: bool,

    /// Keep the recording from the model, for `bin/eval` to measure what it adds
    #[arg(long, hide = true)]
    without_evidence: bool,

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
    check_order(&args)?;
    let runtime = super::runtime()?;
    let status = runtime.block_on(explain(&args))?;
    Ok(if status == Status::Passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// A flag after the command is the command's, which whoever left out `--` may not have meant.
fn check_order(args: &Args) -> anyhow::Result<()> {
    let is_in_command = |flag: &&str| args.command.iter().any(|word| word == *flag);
    if std::env::args_os().any(|word| word == "--") {
        return Ok(());
    }
    let advice = "Put it before the command if it is girb's, or else put `--` there";
    match ["--no-model", "--fix", "--ask", "--json", "--into", "--timeout"]
        .into_iter()
        .find(is_in_command)
    {
        // To go on would send the user's code to a model.
        Some(flag @ "--no-model") if !args.no_model => {
            anyhow::bail!("{flag} comes after the command. {advice}")
        }
        Some(flag) => tell(&format!("girb: {flag} is passed to the command. {advice}.")),
        None => {}
    }
    Ok(())
}

async fn explain(args: &Args) -> anyhow::Result<Status> {
    let options = Options {
        into: args.into.clone(),
        timeout: args.timeout,
        output: if args.json { Output::CaptureWithInput } else { Output::Stream },
        ..Options::new(&args.command, std::env::current_dir()?)
    };
    let mut absence = None;
    if !args.no_model {
        match Inquiry::prepare(if args.json { Stream::Stderr } else { Stream::Stdout }).await {
            Ok(inquiry) => return with_model(args, options, inquiry).await,
            Err(reason) => absence = Some(reason),
        }
    }
    let mut signals = Signals::listen()?;
    let mut run = Run::start(options)?;
    let ended = running::to_the_end(&mut run, &mut signals, std::future::pending()).await?;
    let report = ended.expect("nothing comes sooner").report;
    if args.json { print_json(&report, None) } else { printing::text(&report) }?;
    if let Some(absence) = absence.filter(|_| report.status != Status::Passed) {
        tell(&format!("\n{}", absence.hint(args.fix || args.ask.is_some())));
    }
    Ok(report.status)
}

async fn with_model(args: &Args, options: Options, mut inquiry: Inquiry) -> anyhow::Result<Status> {
    let mut signals = Signals::listen()?;
    let mut run = Run::start(Options {
        preload: vec![postmortem::FEATURE.to_owned()],
        environment: vec![inquiry.postmortem.variable()],
        output: if args.json { options.output } else { Output::StreamAndCapture },
        ..options.clone()
    })?;
    let held = inquiry.postmortem.holds_command();
    let (recorded, is_held) = match running::to_the_end(&mut run, &mut signals, held).await? {
        Some(recorded) => (recorded, false),
        None => (run.so_far().await, true),
    };
    if !args.json {
        printing::text(&recorded.report)?;
    }
    let (mut answer, mut fix) = (None, None);
    // Whoever has stopped the command does not want to wait for a model.
    if recorded.report.status != Status::Passed && signals.last.is_none() {
        inquiry.begin(&options, &recorded, !args.without_evidence);
        if args.fix {
            (answer, fix) = inquiry.fix(&options, args.ask.as_deref(), &mut signals).await;
        } else {
            answer = inquiry.explain(args.ask.as_deref(), &mut signals).await;
            if answer.is_some() && !args.json {
                inquiry.take_questions(&mut signals).await;
            }
        }
    }
    inquiry.postmortem.release().await;
    let mut report = Report { answer, fix, ..recorded.report };
    if is_held && let Ok(Ok(ended)) = tokio::time::timeout(ENDING_PATIENCE, run.finish()).await {
        let Report { exit_code, signal, stdout, stderr, .. } = ended.report;
        report = Report { exit_code, signal, stdout, stderr, ..report };
    }
    if args.json {
        print_json(&report, inquiry.meter.usage())?;
    }
    Ok(report.status)
}

fn print_json(report: &Report, usage: Option<Value>) -> io::Result<()> {
    let mut report = json!(report);
    if let Some(usage) = usage {
        report["usage"] = usage;
    }
    printing::json(&report)
}
