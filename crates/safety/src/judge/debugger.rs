//! Judges the debug gem's commands, splitting them as its session does.

use super::{Risk, RiskKind, Scope, judge_ruby};
use crate::listed;

const RUN_NO_CODE: &str = "s step n next fin finish u until c cont continue del delete bt backtrace l list whereami \
    undisplay frame f up down record th thread h help ?";
const BREAKPOINT_OPTIONS: [&str; 4] = ["if:", "pre:", "do:", "path:"];
/// Settings that change only what the debugger shows or steps over.
const DISPLAY_SETTINGS: &str = "show_* no_color no_hint no_lineno no_repeat skip_* use_short_path keep_alloc_site \
    postmortem log_level";
/// Commands that are set by a breakpoint that is set by a breakpoint, and so on.
const MAX_NESTING: usize = 4;

/// The risks of sending `command` to the debugger. Input that is no command is judged as Ruby, which is how it runs.
pub fn judge_debugger_command(command: &str, scope: &Scope) -> Vec<Risk> {
    let mut risks: Vec<Risk> = Vec::new();
    for risk in judge_all(command, scope, 0) {
        if !risks.contains(&risk) {
            risks.push(risk);
        }
    }
    risks
}

/// Whether `;;` and line ends separate commands depends on how they reach the debugger, so both readings are judged.
fn judge_all(input: &str, scope: &Scope, nesting: usize) -> Vec<Risk> {
    if nesting > MAX_NESTING || input.len() > super::MAX_CODE_BYTES {
        return vec![Risk { kind: RiskKind::Dynamic, evidence: input.to_owned() }];
    }
    let mut commands: Vec<&str> = input.split(";;").flat_map(str::lines).collect();
    if commands.len() > 1 {
        commands.push(input);
    }
    commands.into_iter().flat_map(|command| judge_one(command.trim(), scope, nesting)).collect()
}

fn judge_one(command: &str, scope: &Scope, nesting: usize) -> Vec<Risk> {
    let (name, argument) = first_word(command);
    let risk = |kind| vec![Risk { kind, evidence: command.to_owned() }];
    match name {
        "p" | "pp" | "eval" | "call" | "display" | "outline" | "o" | "ls" => {
            judge_ruby(argument, scope)
        }
        "i" | "info" => judge_ruby(first_word(argument).1, scope),
        "b" | "break" | "catch" | "wat" | "watch" => judge_breakpoint(argument, scope, nesting),
        "trace" if argument.contains("into:") => risk(RiskKind::FileWrite),
        "trace" => judge_ruby(first_word(argument).1, scope),
        "q" | "quit" | "q!" | "quit!" | "kill" | "kill!" | "sigint" => risk(RiskKind::Signal),
        "edit" => risk(RiskKind::Subprocess),
        "open" => risk(RiskKind::Network),
        "source" | "irb" => risk(RiskKind::Dynamic),
        "config" if changes_behaviour(argument) => risk(RiskKind::Dynamic),
        "config" => Vec::new(),
        // Under the IRB console, input such as `n = system("x")` is Ruby although it starts like a command.
        _ if listed(RUN_NO_CODE, name) && !argument.contains('=') => Vec::new(),
        _ => judge_ruby(command, scope),
    }
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace)
        .map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

fn changes_behaviour(argument: &str) -> bool {
    let mut words = argument.split([' ', '=', '<']).filter(|word| !word.is_empty());
    match (words.next(), words.next()) {
        (Some("set" | "unset" | "append"), Some(setting)) | (Some(setting), Some(_)) => {
            !listed(DISPLAY_SETTINGS, setting)
        }
        _ => false,
    }
}

fn judge_breakpoint(argument: &str, scope: &Scope, nesting: usize) -> Vec<Risk> {
    let mut place = String::new();
    let mut options: [String; BREAKPOINT_OPTIONS.len()] = Default::default();
    let mut current = None;
    for word in argument.split_ascii_whitespace() {
        match BREAKPOINT_OPTIONS.iter().position(|option| *option == word) {
            Some(option) => current = Some(option),
            None => current.map_or(&mut place, |option| &mut options[option]).extend([word, " "]),
        }
    }
    let [condition, before, after, _path] = options;
    // In `receiver.method` and `Class#method` the part before the name is evaluated.
    let is_line =
        place.trim_end().rsplit([':', ' ']).next().is_some_and(|line| line.parse::<u32>().is_ok());
    let receiver =
        place.rsplit_once(['.', '#']).filter(|_| !is_line).map_or("", |(receiver, _)| receiver);
    let ruby = [receiver, &condition].into_iter().flat_map(|code| judge_ruby(code, scope));
    ruby.chain([before, after].iter().flat_map(|commands| judge_all(commands, scope, nesting + 1)))
        .collect()
}
