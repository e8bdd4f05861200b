//! The command that a tool is asked to run.

use std::time::Duration;

use girb_recorder::{Options, Recorded};
use girb_safety::RiskKind;
use girb_toolbox::{Action, ToolContext, ToolError};

use crate::support::command_line::words_of;

/// How a tool runs a command: in the program's directory, and apart from the terminal.
pub(super) fn options(command: &[String], context: &ToolContext) -> Options {
    Options::new(words_of(command, context.project.cwd()), context.project.cwd())
}

pub(super) fn running(options: &Options) -> Action {
    Action::risky(command_line(options), RiskKind::Subprocess)
}

pub(super) fn command_line(options: &Options) -> String {
    let words = words(options);
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_else(|_| words.join(" "))
}

pub(super) fn words(options: &Options) -> Vec<String> {
    options.command.iter().map(|word| word.to_string_lossy().into_owned()).collect()
}

pub(super) fn time_limit(seconds: Option<f64>) -> Result<Option<Duration>, ToolError> {
    let limit = |seconds| {
        let limit = Duration::try_from_secs_f64(seconds).ok().filter(|limit| !limit.is_zero());
        limit.ok_or(ToolError::new("timeout: it must be a number of seconds above 0."))
    };
    seconds.map(limit).transpose()
}

pub(super) async fn record(options: Options) -> Result<Recorded, ToolError> {
    let recorded = girb_recorder::record(options).await;
    let mut recorded = recorded.map_err(|error| ToolError::new(format!("command: {error}.")))?;
    recorded.report.censor(&|text| recorded.recording.filtered(text));
    Ok(recorded)
}
