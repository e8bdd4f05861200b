//! `girb why`: runs a command once and explains its failure.

mod console;
mod github;
mod inquiry;
mod keeping;
mod printing;
mod replayed_input;
mod running;
mod serving;
mod usage_meter;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use girb_protocol::console::Stream;
use girb_recorder::saved::{Folder, LAST};
use girb_recorder::{Options, Output, Recorded, Report, Run, Status};
use girb_safety::gate::Gate;
use girb_target::{girbrc_host, postmortem};
use girb_tools::Kit;

use self::inquiry::{Absence, Inquiry};
use self::printing::Format;
use self::replayed_input::ReplayedInput;
use self::running::Signals;
use self::serving::LiveRequests;
use super::recording_settings;
use crate::screen::tell;

/// How long a command may take to end, once its process is no longer held.
const ENDING_PATIENCE: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Args {
    /// Short for `--format json`
    #[arg(long, conflicts_with = "format")]
    json: bool,

    /// How to print the report
    #[arg(long, value_enum, default_value = "text", default_value_if("json", "true", "json"))]
    format: Format,

    /// Leave out the command's own output, unless no failure was recorded to explain it
    #[arg(long, conflicts_with_all = ["json", "format", "console"])]
    quiet: bool,

    /// Also write the report as one page, with the source and its values
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    /// Explain a saved run: an id that `girb runs` lists, `last`, or the path of its file
    #[arg(long, conflicts_with_all = ["command", "fix", "console", "into", "timeout", "output", "cost", "since"])]
    run: Option<String>,

    /// Do not save the run in .girb/runs
    #[arg(long)]
    no_save: bool,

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
    #[arg(long, conflicts_with_all = ["json", "format", "ask", "fix"])]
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

    /// Explain why it printed, logged, wrote or rendered this text
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, requires = "command")]
    output: Option<String>,

    /// Name the lines that make it slow or big
    #[arg(long, requires = "command")]
    cost: bool,

    /// It worked at this git revision: name the change that broke it
    #[arg(long, value_name = "REV", requires = "command")]
    since: Option<String>,

    /// The command to run; `app.rb` is short for `ruby app.rb`
    #[arg(required_unless_present_any = ["run", "html", "format", "json"], trailing_var_arg = true)]
    #[arg(required_if_eq_any = [("fix", "true"), ("console", "true")])]
    command: Vec<OsString>,
}

impl Args {
    fn is_json(&self) -> bool {
        self.format == Format::Json
    }

    fn hides_output(&self) -> bool {
        self.quiet || self.is_json()
    }

    /// Where the model's answer goes as it comes.
    fn progress(&self) -> Stream {
        if self.format == Format::Text { Stream::Stdout } else { Stream::Stderr }
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0")
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    check_order(&args)?;
    let runtime = super::runtime()?;
    let status = match args.command.is_empty() {
        true => runtime.block_on(explain_saved(&args))?,
        false => runtime.block_on(explain(&args))?,
    };
    Ok(if status == Status::Passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// A flag after the command is the command's, which whoever left out `--` may not have meant.
fn check_order(args: &Args) -> anyhow::Result<()> {
    let is_in_command = |flag: &&str| args.command.iter().any(|word| word == *flag);
    if std::env::args_os().any(|word| word == "--") {
        return Ok(());
    }
    let advice = "Put it before the command if it is girb's, or else put `--` there";
    match [
        "--no-model",
        "--fix",
        "--ask",
        "--json",
        "--into",
        "--timeout",
        "--no-save",
        "--html",
        "--cost",
        "--since",
    ]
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
        quoted: args.output.clone(),
        cost: args.cost,
        since: args.since.clone(),
        output: if args.hides_output() { Output::CaptureWithInput } else { Output::Stream },
        ..Options::new(&args.command, std::env::current_dir()?)
    };
    let host = girbrc_host::start_if_needed(&options.directory);
    let progress = args.progress();
    let absence = match &host {
        Ok(host) if args.console => {
            let inquiry = Inquiry::new(Kit::new(host.clone()), progress)?;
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
    let limits = Some(recording_settings::learn(&toolbox, &options.directory).await)
        .filter(|_| !args.no_save);
    let gate = toolbox.gate.clone();
    let mut signals = Signals::listen()?;
    let mut run = Run::start(options.clone())?;
    run.observe_requests(LiveRequests { format: args.format, gate: gate.clone() });
    let ended = running::to_the_end(&mut run, &mut signals, std::future::pending()).await?;
    let Recorded { mut report, recording } = ended.expect("nothing comes sooner");
    let saved = (limits.is_some() || args.html.is_some())
        .then(|| keeping::save(&options, &mut report, &recording, limits, &gate));
    printing::early(args.format, args.quiet, &report, &gate)?;
    if args.is_json() {
        printing::json(&report, None, &gate)?;
    }
    if let Some((path, saved)) = args.html.as_ref().zip(saved) {
        keeping::write_page(path, &report, &saved, &gate)?;
    }
    if let Some(absence) = absence.filter(|_| report.status != Status::Passed) {
        tell(&format!("\n{}", gate.redact(&absence.hint(args.fix || args.ask.is_some()))));
    }
    Ok(report.status)
}

/// Runs no Ruby, not even `.girbrc`, unless there is a question for the model.
async fn explain_saved(args: &Args) -> anyhow::Result<Status> {
    let directory = std::env::current_dir()?;
    let run = Folder::around(&directory).open(args.run.as_deref().unwrap_or(LAST))?;
    let (mut report, gate, mut usage) = (run.report()?, Gate::default(), None);
    report.named_run = args.run.clone().filter(|run| run != LAST);
    gate.learn_environment();
    printing::early(args.format, args.quiet, &report, &gate)?;
    if let Some(question) = &args.ask {
        let host = girbrc_host::start_if_needed(&directory)?;
        let prepared = Inquiry::prepare(host, args.progress()).await;
        let mut inquiry =
            prepared.map_err(|it| anyhow::anyhow!(it.hint(true).replace("girb: ", "")))?;
        inquiry.begin(&Options::new(&run.summary.command, directory), &report, run.clone(), true);
        let answer = inquiry.explain(Some(question), &mut Signals::listen()?).await;
        report.answer = answer.map(|answer| inquiry.gate().redact(&answer));
        usage = inquiry.meter.usage();
    }
    if args.is_json() {
        printing::json(&report, usage, &gate)?;
    }
    args.html.iter().try_for_each(|path| keeping::write_page(path, &report, &run, &gate))?;
    Ok(report.status)
}

async fn with_inquiry(
    args: &Args,
    options: Options,
    mut inquiry: Inquiry,
) -> anyhow::Result<Status> {
    let limits = recording_settings::learn(inquiry.toolbox(), &options.directory).await;
    let (limits, gate) = (Some(limits).filter(|_| !args.no_save), inquiry.gate().clone());
    let mut signals = Signals::listen()?;
    let input = if args.fix { ReplayedInput::keep()? } else { None };
    let mut run = Run::start(Options {
        preload: vec![postmortem::FEATURE.to_owned()],
        environment: vec![inquiry.postmortem.variable()],
        output: if args.hides_output() { options.output } else { Output::StreamAndCapture },
        ..options.clone()
    })?;
    run.observe_requests(LiveRequests { format: args.format, gate: gate.clone() });
    let held = inquiry.postmortem.holds_command();
    let (Recorded { mut report, recording }, is_held) =
        match running::to_the_end(&mut run, &mut signals, held).await? {
            Some(recorded) => (recorded, false),
            None => (run.so_far().await, true),
        };
    let saved = keeping::save(&options, &mut report, &recording, limits, &gate);
    printing::early(args.format, args.quiet, &report, &gate)?;
    let (mut answer, mut fix) = (None, None);
    // Whoever has stopped the command does not want to wait for a model.
    if report.status != Status::Passed && signals.last.is_none() {
        inquiry.runs().keep_recording(recording.clone());
        inquiry.begin(&options, &report, saved, !args.without_evidence);
        if args.console {
            console::converse(&mut inquiry, !args.no_model, &mut signals).await;
        } else if args.fix {
            let mut options = options.clone();
            if let Some(input) = &input {
                options.input = Some(input.complete().await?);
            }
            (answer, fix) = inquiry.fix(&options, args.ask.as_deref(), &mut signals).await;
        } else {
            answer = inquiry.explain(args.ask.as_deref(), &mut signals).await;
            if answer.is_some() && args.format == Format::Text {
                inquiry.take_questions(&mut signals).await;
            }
        }
    }
    inquiry.postmortem.release().await;
    report = Report { answer, fix, ..report };
    if is_held && let Ok(Ok(ended)) = tokio::time::timeout(ENDING_PATIENCE, run.finish()).await {
        let Report { exit_code, signal, stdout, stderr, .. } = ended.report;
        report = Report { exit_code, signal, stdout, stderr, ..report };
    }
    if args.is_json() {
        printing::json(&report, inquiry.meter.usage(), &gate)?;
    }
    // The file gets what has become known since: the answer, and how the command ended.
    let limits = limits.filter(|_| report.run.is_some() && report.status != Status::Passed);
    if limits.is_some() || args.html.is_some() {
        let saved = keeping::save(&options, &mut report, &recording, limits, &gate);
        args.html.iter().try_for_each(|path| keeping::write_page(path, &report, &saved, &gate))?;
    }
    Ok(report.status)
}
