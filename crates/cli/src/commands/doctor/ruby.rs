//! Checks the interpreter, and runs the checks that must happen inside it.

use std::process::{Output, Stdio};
use std::time::Duration;

use girb_target::embedded;
use serde::de::DeserializeOwned;
use tokio::process::Command;

use super::Finding;

const OLDEST: [u32; 2] = [3, 2];
const DEADLINE: Duration = Duration::from_secs(60);
/// Any Ruby can run this, however old.
const IDENTIFY: &str =
    r#"require "rbconfig"; print "\n", [RUBY_ENGINE, RUBY_VERSION, RbConfig.ruby].join(" ")"#;

pub async fn interpreter() -> Finding {
    let install = "Put CRuby 3.2 or newer on PATH, or set GIRB_RUBY to one.";
    let output = match run(Command::new(embedded::ruby_executable()).args(["-e", IDENTIFY])).await {
        Ok(output) => output,
        Err(problem) => return Finding::fault("Ruby", problem, install),
    };
    let printed = String::from_utf8_lossy(&output.stdout);
    let words: Vec<&str> = printed.lines().last().unwrap_or_default().splitn(3, ' ').collect();
    let (true, &[engine, version, path]) = (output.status.success(), words.as_slice()) else {
        let remedy = "Make `ruby -e 0` work here. GIRB_RUBY, RUBYOPT and a version manager all \
                      have a say in it.";
        return Finding::fault("Ruby", failure_of(&output), remedy);
    };
    let numbers: Vec<u32> = version.split('.').flat_map(str::parse).collect();
    if engine != "ruby" {
        Finding::fault("Ruby", format!("{path} is {engine}, which is not supported"), install)
    } else if numbers.as_slice() < OLDEST.as_slice() {
        Finding::fault("Ruby", format!("{version} is too old ({path})"), install)
    } else {
        Finding::good("Ruby", format!("{version} ({path})"))
    }
}

/// What a check found, if it got that far, and each complaint that girb made on the way.
pub struct Checked<T> {
    pub found: Option<T>,
    pub complaints: Vec<String>,
}

/// Runs one check of `boot/doctor.rb`. Each has a process, so that one fault hides no other.
pub async fn check<T: DeserializeOwned>(name: &str) -> Checked<T> {
    let output = async {
        let library = embedded::unpack()
            .map_err(|error| format!("girb cannot unpack its Ruby files: {error}"))?;
        let script = library.join("girb/boot/doctor.rb");
        let mut command = Command::new(embedded::ruby_executable());
        run(command.arg("-I").args([library, script]).arg(name)).await
    };
    let output = match output.await {
        Ok(output) => output,
        Err(problem) => return Checked { found: None, complaints: vec![problem] },
    };
    let stderr = String::from_utf8_lossy(&output.stderr);
    let complaints = stderr.lines().filter_map(|line| line.strip_prefix("girb: "));
    let mut complaints: Vec<String> = complaints.map(|line| line.trim_end().to_owned()).collect();
    // Whatever RUBYOPT loads may have printed first.
    let last_line = output.stdout.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    let found = serde_json::from_slice(last_line).ok();
    if found.is_none() && complaints.is_empty() {
        complaints.push(failure_of(&output));
    }
    Checked { found, complaints }
}

async fn run(command: &mut Command) -> Result<Output, String> {
    let ruby = command.as_std().get_program().display().to_string();
    let output = command.stdin(Stdio::null()).kill_on_drop(true).output();
    match tokio::time::timeout(DEADLINE, output).await {
        Ok(output) => output.map_err(|error| format!("{ruby} cannot be run: {error}")),
        Err(_) => Err(format!("{ruby} did not finish within {} s", DEADLINE.as_secs())),
    }
}

fn failure_of(output: &Output) -> String {
    let stderr = String::from_utf8_lossy(&output.stderr);
    let first_line = stderr.lines().find(|line| !line.trim().is_empty());
    first_line.map_or_else(|| format!("Ruby ended early, with {}", output.status), str::to_owned)
}
