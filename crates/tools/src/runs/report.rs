//! A run's report as the user, a model or a client gets it.

use girb_recorder::{Failure, Report, Status, Style};
use girb_safety::gate::Gate;
use serde_json::{Value, json};

const MAX_CHAIN_STEPS: usize = 12;
const OUTPUT_BYTES: usize = 3000;

/// A value that is a secret in one step of a chain may have an innocent name in the next.
fn learn_secrets(report: &Report, gate: &Gate) {
    report.named_strings.iter().for_each(|(name, value)| gate.learn_named(name, value));
    let steps = report.failures.iter().flat_map(|failure| &failure.chain);
    let steps = steps.chain(report.findings.iter().flat_map(|finding| &finding.chain));
    steps.for_each(|step| gate.learn_inspected(&step.expression, &step.value));
}

/// A report shows values and source that the program itself never printed.
pub fn redacted(report: &Report, gate: &Gate) -> Report {
    learn_secrets(report, gate);
    let mut shown = report.clone();
    shown.censor(&|text| gate.redact(text));
    shown.fix = gate.pass(shown.fix).into_inner();
    shown
}

/// The text of `girb why`, and the places of its first failure for a script to go on from.
pub(super) fn in_words(report: &Report, gate: &Gate) -> Value {
    let shown = redacted(report, gate);
    let mut result = json!({"status": shown.status, "report": shown.render(Style::PLAIN)});
    if !shown.findings.is_empty() {
        let findings = shown.findings.iter();
        result["findings"] = findings
            .map(|it| json!({"kind": it.kind, "file": it.location.file, "line": it.location.line}))
            .collect();
    }
    if let Some(Failure { origin, polluter, suspects, .. }) = shown.failures.first() {
        let suspects: Vec<_> = suspects.iter().map(|it| &it.location).collect();
        result["failures"] = json!([{"origin": origin, "suspects": suspects}]);
        polluter.iter().for_each(|it| result["failures"][0]["polluter"] = json!(it));
    } else if shown.status != Status::Passed {
        // With no failure to explain, the output is all that there is to go by.
        result["stdout"] = gate.pass_text(&shown.stdout, OUTPUT_BYTES).into();
        result["stderr"] = gate.pass_text(&shown.stderr, OUTPUT_BYTES).into();
    }
    result
}

/// The JSON of `girb why`, with as many failures as fit in about `budget` bytes.
pub(super) fn presented(report: &Report, budget: usize, gate: &Gate) -> Value {
    let mut shown = redacted(report, gate);
    for failure in &mut shown.failures {
        let excess = failure.chain.len().saturating_sub(MAX_CHAIN_STEPS);
        if excess > 0 {
            failure.chain.drain(MAX_CHAIN_STEPS / 2..MAX_CHAIN_STEPS / 2 + excess);
            failure.notes.push(format!("{excess} steps in the middle of the chain are left out"));
        }
    }
    let mut size = 0;
    let fitting = shown.failures.iter().take_while(|failure| {
        size += json!(failure).to_string().len();
        size <= budget
    });
    shown.failures.truncate(fitting.count().max(1));
    if let more @ 1.. = report.failures.len() - shown.failures.len() {
        shown.notes.push(format!("{more} more failures are left out"));
    }
    json!(shown)
}
