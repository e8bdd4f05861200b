//! Measures girb against its targets. `bin/bench NAME…` runs only the named groups.

mod clocks;
mod console;
mod conversation;
mod debugger;
mod figures;
mod mcp;
mod questions;
mod rails;
mod runs;
mod server;
mod why;

use std::process::ExitCode;

use figures::{Figures, meets_targets};

/// The binary under measurement.
const GIRB: &str = env!("CARGO_BIN_EXE_girb");

type Group = (&'static str, fn(&mut Figures));

const GROUPS: &[Group] = &[
    ("console", console::measure),
    ("debugger", debugger::measure),
    ("rails", rails::measure),
    ("server", server::measure),
    ("conversation", conversation::measure),
    ("mcp", mcp::measure),
    ("why", why::measure),
    ("questions", questions::measure),
    ("runs", runs::measure),
];

fn main() -> ExitCode {
    let wanted: Vec<String> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    if let Some(unknown) = wanted.iter().find(|name| GROUPS.iter().all(|group| group.0 != *name)) {
        let names: Vec<&str> = GROUPS.iter().map(|group| group.0).collect();
        eprintln!("There is no group {unknown}. The groups are: {}", names.join(", "));
        return ExitCode::FAILURE;
    }
    let mut all_met = true;
    for (name, measure) in GROUPS {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            println!("\n{name}");
            all_met &= meets_targets(*measure);
        }
    }
    if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
