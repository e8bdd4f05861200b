//! `girb hook`: Claude Code runs it after each shell command that fails.

use std::io;
use std::process::ExitCode;

use serde_json::{Value, json};

use crate::screen;

const OFFER: &str = include_str!("texts/after_failure.md").trim_ascii_end();
const RUNNERS: [&str; 5] = ["ruby", "rspec", "rake", "rails", "cucumber"];
const WRAPPERS: [&str; 5] = ["bundle", "exec", "env", "time", "timeout"];

pub fn run() -> anyhow::Result<ExitCode> {
    let event: Value = serde_json::from_reader(io::stdin().lock())?;
    let command = event["tool_input"]["command"].as_str().unwrap_or_default();
    if event["is_interrupt"] != true && runs_ruby(command) {
        let output = json!({"hookEventName": event["hook_event_name"], "additionalContext": OFFER});
        screen::print(format!("{}\n", json!({"hookSpecificOutput": output})))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// A wrong guess costs only a sentence, so the shell's grammar is not worth parsing.
fn runs_ruby(command: &str) -> bool {
    let is_preamble = |word: &&str| {
        word.contains('=')
            || WRAPPERS.contains(word)
            || word.starts_with(|it: char| it.is_ascii_digit())
    };
    let simple_commands = command.split([';', '&', '|', '\n', '(']);
    let mut programs =
        simple_commands.filter_map(|it| it.split_whitespace().find(|it| !is_preamble(it)));
    programs.any(|program| RUNNERS.contains(&program.rsplit('/').next().unwrap_or(program)))
}
