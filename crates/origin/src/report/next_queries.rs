//! The questions most worth asking of a saved run after its report.

use super::Report;

pub(super) fn of(report: &Report) -> Vec<String> {
    let first = report.failures.first().and_then(|failure| failure.suspects.first());
    let Some(suspect) = first.filter(|_| report.run.is_some()) else { return Vec::new() };
    let run = report.named_run.as_deref().map(|run| format!(" --run {}", word(run)));
    let trace = Some(("trace", suspect.method.clone()))
        .filter(|(_, it)| it.contains(['#', '.']) && !it.starts_with('<'));
    let questions = trace.into_iter().chain([("values", suspect.location.to_string())]);
    let start = format!("girb query{}", run.unwrap_or_default());
    questions.map(|(kind, subject)| format!("{start} {kind} {}", word(&subject))).collect()
}

fn word(text: &str) -> String {
    shlex::try_quote(text).map_or_else(|_| text.to_owned(), Into::into)
}
