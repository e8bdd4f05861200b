//! The suspects of a failure as text: the first at length, and the others a line each.

use girb_trace::{printable, shortened};
use unicode_width::UnicodeWidthStr;

use super::page::{BOLD, FRAME, ORIGIN, Page};
use super::{Call, Confidence, Failure, SourceLine, Suspect};

/// Where no method stands out, so many lines are quoted.
const QUOTED: usize = 3;
const REASON_LENGTH: usize = 100;
const CALL_LENGTH: usize = 110;
const CALLER_LENGTH: usize = 50;

pub(super) fn write(page: &mut Page, failure: &Failure) {
    write_all(page, &failure.suspects, failure.confidence.map(|it| (failure, it)));
}

pub(super) fn write_lines(page: &mut Page, suspects: &[Suspect]) {
    write_all(page, suspects, None);
}

/// `first_method` is the failure, if its first suspect is a method.
fn write_all(page: &mut Page, suspects: &[Suspect], first_method: Option<(&Failure, Confidence)>) {
    let at_length = if first_method.is_some() { 1 } else { QUOTED };
    for (index, suspect) in suspects.iter().enumerate() {
        let label = format!("suspect {}", index + 1);
        if index <= at_length {
            page.gap();
        }
        match first_method {
            _ if index >= at_length => {
                let method = method_of(suspect)
                    .map(|it| format!(" in {}", without_namespace(it)))
                    .unwrap_or_default();
                // Beside a first suspect that is nearly always right, their places are enough.
                let reason = match first_method {
                    Some((_, Confidence::High)) => String::new(),
                    _ => format!(", {}", shortened(&suspect.reason, REASON_LENGTH)),
                };
                let text = format!("{}{method}{reason}", suspect.location);
                page.labelled(&label, BOLD, &printable(&text));
            }
            Some((failure, confidence)) => {
                page.labelled(
                    if failure.origin.is_some() { "origin" } else { &label },
                    ORIGIN,
                    &suspect.reason,
                );
                method(page, failure, suspect, confidence);
            }
            None => {
                page.labelled(&label, ORIGIN, &suspect.reason);
                let method = method_of(suspect).map(|it| format!("in {it}"));
                page.snippet(&suspect.location, &method.unwrap_or_default(), ORIGIN);
            }
        }
    }
}

/// Without what the first suspects say already.
pub(super) fn write_evidence(page: &mut Page, failure: &Failure) {
    let quoted = &failure.suspects[..failure.suspects.len().min(QUOTED)];
    for fact in
        failure.evidence.iter().filter(|it| quoted.iter().all(|own| own.reason != it.reason))
    {
        page.gap();
        page.labelled("seen", BOLD, &fact.reason);
        page.snippet(&fact.location, "", BOLD);
    }
}

fn method_of(suspect: &Suspect) -> Option<&str> {
    Some(suspect.method.as_str()).filter(|it| !it.is_empty() && !it.starts_with('<'))
}

fn method(page: &mut Page, failure: &Failure, suspect: &Suspect, confidence: Confidence) {
    let sureness = match confidence {
        Confidence::High => "high",
        Confidence::Medium => "medium",
        Confidence::Low => "low",
    };
    let last = failure.source.last().map_or(0, |it| it.line);
    page.gutter = page.gutter.max(last.to_string().len() + 1);
    let arrow = format!("{}{} ", " ".repeat(page.gutter), page.paint(FRAME, "-->"));
    let place = format!("{} in {} (confidence: {sureness})", suspect.location, suspect.method);
    page.wrapped(&arrow, page.gutter + 4, &printable(&place), anstyle::Style::new());
    let indentation =
        |it: &SourceLine| it.text.len() - it.text.trim_start_matches([' ', '\t']).len();
    let margin = failure.source.iter().map(indentation).min().unwrap_or(0);
    for line in &failure.source {
        source_line(page, line, margin, line.line == suspect.location.line);
    }
    for (index, call) in failure.calls.iter().enumerate() {
        let start = if index == 0 { "  as " } else { "from " };
        let place = if index == 0 { String::new() } else { format!(", {}", call.location) };
        let text = format!("{}{place}", call_text(call, failure.calls[..index].last()));
        page.wrapped(
            &format!("  {}", page.paint(FRAME, start)),
            7,
            &printable(&text),
            anstyle::Style::new(),
        );
    }
}

fn source_line(page: &mut Page, line: &SourceLine, margin: usize, is_suspect: bool) {
    let room = page.style.width - page.gutter - 3;
    let code = fitted(&printable(&line.text[margin..].replace('\t', "  ")), room);
    let number = format!("{}{}", if is_suspect { ">" } else { "" }, line.line);
    let style = if is_suspect { ORIGIN } else { FRAME };
    let start = format!("{} {code}", page.paint(style, &format!("{number:>0$} |", page.gutter)));
    let Some(value) = line.value.as_deref().map(|it| format!("# {}", printable(it))) else {
        return page.line(&start);
    };
    if code.width() + 2 + value.width() <= room {
        return page.line(&format!("{start}  {}", page.paint(BOLD, &value)));
    }
    page.line(&start);
    let bar = page.paint(FRAME, &format!("{:1$} |", "", page.gutter));
    page.line(&format!("{bar}   {}", page.paint(BOLD, &fitted(&value, room - 2))));
}

/// Within so many columns, of which a character may take two.
fn fitted(text: &str, columns: usize) -> String {
    let mut cuts = (columns / 2..=columns).rev().map(|length| shortened(text, length));
    cuts.find(|cut| cut.width() <= columns).unwrap_or_default()
}

fn without_namespace(method: &str) -> &str {
    method.rsplit("::").next().unwrap_or(method)
}

/// An ending that only repeats that of the call `inside` is left out.
fn call_text(call: &Call, inside: Option<&Call>) -> String {
    let name = without_namespace(&call.method);
    let length = if inside.is_some() { CALLER_LENGTH } else { CALL_LENGTH };
    let arguments = shortened(&call.arguments.join(", "), length);
    let ending = match (&call.result, &call.raised) {
        own if inside.is_some_and(|it| (&it.result, &it.raised) == own) => String::new(),
        (Some(result), _) => format!(" => {result}"),
        (_, Some(class)) => format!(" raised {class}"),
        _ => String::new(),
    };
    format!("{name}({arguments}){ending}")
}
