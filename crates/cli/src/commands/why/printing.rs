//! Prints the report, redacted: it ends up in CI logs and pasted into issues.

use std::io::{self, IsTerminal};
use std::os::fd::AsFd;

use girb_recorder::{Report, Status, Style};
use girb_safety::gate::Gate;
use girb_tools::runs::redacted;
use serde_json::{Value, json};

use super::github;
use crate::screen::stdout::{terminal_of, write};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    /// One object, with the command's output inside it
    Json,
    /// Annotations and a job summary for GitHub Actions
    Github,
}

/// Prints the report as soon as it is known, unless its format has to wait for the model.
pub fn early(format: Format, is_quiet: bool, report: &Report, gate: &Gate) -> io::Result<()> {
    let shows_output = is_quiet && report.status != Status::Passed && report.failures.is_empty();
    if format == Format::Json && !shows_output {
        return Ok(());
    }
    let report = redacted(report, gate);
    if shows_output {
        write(io::stdout(), &report.stdout)?;
        write(io::stderr(), &report.stderr)?;
    }
    match format {
        Format::Text => text(&report),
        Format::Github => github::publish(&report),
        Format::Json => Ok(()),
    }
}

pub fn json(report: &Report, usage: Option<Value>, gate: &Gate) -> io::Result<()> {
    let mut report = json!(redacted(report, gate));
    if let Some(usage) = usage {
        report["usage"] = usage;
    }
    write(io::stdout(), format!("{}\n", serde_json::to_string_pretty(&report)?))
}

fn text(report: &Report) -> io::Result<()> {
    // The output of a command that passes stays its own, so that it can be piped.
    if report.status == Status::Passed {
        return write(io::stderr(), report.render(style_for(io::stderr())));
    }
    write(io::stdout(), format!("\n{}", report.render(style_for(io::stdout()))))
}

pub fn style_for(stream: impl IsTerminal + AsFd) -> Style {
    let terminal = terminal_of(stream);
    Style { colour: terminal.color, width: terminal.width.unwrap_or(Style::PLAIN.width) }
}
