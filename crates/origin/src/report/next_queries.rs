//! The questions most worth asking of a saved run after its report.

use super::{Report, Suspect};

pub(super) fn of(report: &Report) -> Vec<String> {
    let Some(failure) = report.failures.first().filter(|_| report.run.is_some()) else {
        return Vec::new();
    };
    let Some(first) = failure.suspects.first() else { return Vec::new() };
    let questions: Vec<_> = if failure.calls.is_empty() {
        trace(first).into_iter().chain([values(first)]).collect()
    } else {
        // The report has shown the first method's call, or a part of it.
        let is_part = failure.source.iter().any(|it| it.follows_gap);
        let mut others = failure.suspects.iter().filter(|it| it.method != first.method);
        let rival = others.find(|it| !it.is_remote && it.location.method.is_some());
        let traced = rival.or(is_part.then_some(first)).and_then(trace);
        vec![traced.unwrap_or_else(|| values(first))]
    };
    let run = report.named_run.as_deref().map(|run| format!(" --run {}", word(run)));
    let start = format!("girb query{}", run.unwrap_or_default());
    questions.into_iter().map(|question| format!("{start} {question}")).collect()
}

fn trace(suspect: &Suspect) -> Option<String> {
    let method = &suspect.method;
    (method.contains(['#', '.']) && !method.starts_with('<'))
        .then(|| format!("trace {}", word(method)))
}

fn values(suspect: &Suspect) -> String {
    format!("values {}", word(&suspect.location.to_string()))
}

fn word(text: &str) -> String {
    shlex::try_quote(text).map_or_else(|_| text.to_owned(), Into::into)
}
