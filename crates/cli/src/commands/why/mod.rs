//! `girb why`: runs a command once and explains its failure.

mod console;
mod inquiry;
mod printing;
mod replayed_input;
mod running;
mod usage_meter;

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use girb_protocol::console::Stream;
use girb_recorder::{Options, Output, Report, Run, Status};
use girb_target::project::root_of;
use girb_target::{girbrc_host, postmortem};
use girb_toolbox::Toolbox;
use girb_tools::Kit;

use self::inquiry::{Absence, Inquiry};
use self::replayed_input::ReplayedInput;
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

    /// Open a prompt in the frame that failed, below the report. It needs no model
    #[arg(long, conflicts_with_all = ["json", "ask", "fix"])]
    console: bool,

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
    let host = girbrc_host::start_if_needed(&options.directory);
    let progress = if args.json { Stream::Stderr } else { Stream::Stdout };
    let absence = match &host {
        Ok(host) if args.console => {
            let inquiry = Inquiry::new(Kit::new(host.clone()), progress)?;
            learn_secrets(inquiry.toolbox()).await;
            return with_inquiry(args, options, inquiry).await;
        }
        Err(error) if args.console => anyhow::bail!("cannot load .girbrc: {error}"),
        _ if args.no_model => None,
        Ok(host) => match Inquiry::prepare(host.clone(), progress).await {
            Ok(inquiry) => return with_inquiry(args, options, inquiry).await,
            Err(reason) => Some(reason),
        },
        Err(error) => Some(Absence::Broken(error.to_string())),
    };
    let toolbox = Kit::new(host.ok().flatten()).toolbox;
    learn_secrets(&toolbox).await;
    let gate = toolbox.gate.clone();
    let mut signals = Signals::listen()?;
    let mut run = Run::start(options)?;
    let ended = running::to_the_end(&mut run, &mut signals, std::future::pending()).await?;
    let report = ended.expect("nothing comes sooner").report;
    if args.json { printing::json(&report, None, &gate) } else { printing::text(&report, &gate) }?;
    if let Some(absence) = absence.filter(|_| report.status != Status::Passed) {
        tell(&format!("\n{}", gate.redact(&absence.hint(args.fix || args.ask.is_some()))));
    }
    Ok(report.status)
}

/// Learns as many of the user's secrets as can be had: a wrong setting does not stop the report.
async fn learn_secrets(toolbox: &Arc<Toolbox>) {
    if toolbox.open_for_user(None).await.is_err() {
        toolbox.gate.learn_environment();
        std::env::current_dir().iter().for_each(|it| toolbox.gate.learn_rails_keys(&root_of(it)));
    }
}

async fn with_inquiry(
    args: &Args,
    options: Options,
    mut inquiry: Inquiry,
) -> anyhow::Result<Status> {
    let mut signals = Signals::listen()?;
    let input = if args.fix { ReplayedInput::keep()? } else { None };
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
        printing::text(&recorded.report, inquiry.gate())?;
    }
    let (mut answer, mut fix) = (None, None);
    // Whoever has stopped the command does not want to wait for a model.
    if recorded.report.status != Status::Passed && signals.last.is_none() {
        inquiry.begin(&options, &recorded, !args.without_evidence);
        if args.console {
            console::converse(&mut inquiry, !args.no_model, &mut signals).await;
        } else if args.fix {
            let mut options = options;
            if let Some(input) = &input {
                options.input = Some(input.complete().await?);
            }
            (answer, fix) = inquiry.fix(&options, args.ask.as_deref(), &mut signals).await;
        } else {
            answer = inquiry.explain(args.ask.as_deref(), &mut signals).await;
            if answer.is_some() && !args.json {
                inquiry.take_questions(&mut signals).await;
            }
        }
    }
    let gate = inquiry.gate().clone();
    inquiry.postmortem.release().await;
    let mut report = Report { answer, fix, ..recorded.report };
    if is_held && let Ok(Ok(ended)) = tokio::time::timeout(ENDING_PATIENCE, run.finish()).await {
        let Report { exit_code, signal, stdout, stderr, .. } = ended.report;
        report = Report { exit_code, signal, stdout, stderr, ..report };
    }
    if args.json {
        printing::json(&report, inquiry.meter.usage(), &gate)?;
    }
    Ok(report.status)
}
