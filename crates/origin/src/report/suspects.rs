//! The suspects of a failure as text: the first at length, and the others a line each.

use girb_trace::{printable, shortened};
use unicode_width::UnicodeWidthStr;

use super::page::{BOLD, FRAME, ORIGIN, Page, fitted, without_namespace};
use super::{Call, Confidence, Failure, SourceLine, Suspect};

/// Where no method stands out, so many lines are quoted.
const QUOTED: usize = 3;
const REASON_LENGTH: usize = 100;
const CALL_LENGTH: usize = 110;
const CALLER_LENGTH: usize = 40;

pub(super) fn write(page: &mut Page, failure: &Failure) {
    let (Some(confidence), [first, others @ ..]) = (failure.confidence, &failure.suspects[..])
    else {
        return write_lines(page, &failure.suspects);
    };
    page.gap();
    let label = if failure.origin.is_some() { "origin" } else { "suspect 1" };
    page.labelled(label, ORIGIN, &first.reason);
    method(page, failure, first, confidence);
    page.gap();
    for (suspect, number) in others.iter().zip(2..) {
        brief(page, number, suspect, number == 2 || !suspect.is_remote);
        // The reason quotes the expression, which may be all of the line.
        let excerpt = suspect.location.excerpt.as_ref();
        let has_more = excerpt.is_some_and(|it| it.span.len() * 3 < it.text.trim().len() * 2);
        if has_more && !suspect.is_remote && number <= QUOTED && !failure.lists(&suspect.location) {
            page.code(&suspect.location);
        }
    }
}

pub(super) fn write_lines(page: &mut Page, suspects: &[Suspect]) {
    for (suspect, number) in suspects.iter().zip(1..) {
        if number <= QUOTED + 1 {
            page.gap();
        }
        if number > QUOTED {
            brief(page, number, suspect, true);
            continue;
        }
        page.labelled(&format!("suspect {number}"), ORIGIN, &suspect.reason);
        page.method = None;
        page.snippet(&suspect.location, "", ORIGIN);
    }
}

fn brief(page: &mut Page, number: usize, suspect: &Suspect, has_reason: bool) {
    let method = method_of(suspect).map(|it| format!(" in {}", without_namespace(it)));
    let reason = has_reason.then(|| format!(", {}", shortened(&suspect.reason, REASON_LENGTH)));
    let text: String =
        [Some(suspect.location.to_string()), method, reason].into_iter().flatten().collect();
    page.labelled(&format!("suspect {number}"), BOLD, &printable(&text));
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
    let margin = failure.source.iter().map(SourceLine::margin).min().unwrap_or(0);
    let handled_at = failure.handled.as_ref().and_then(|it| it.raised_at.as_ref());
    let raised_at = handled_at.into_iter().chain(&failure.raised_at).find(|it| failure.lists(it));
    for line in &failure.source {
        if line.follows_gap {
            page.line(&page.paint(FRAME, &format!("{:>1$}", "...", page.gutter)));
        }
        let raised = raised_at.filter(|it| it.line == line.line).map(|_| "raised here");
        let remarks: Vec<&str> = line.value.as_deref().into_iter().chain(raised).collect();
        source_line(page, line, &remarks.join("; "), margin, line.line == suspect.location.line);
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

fn source_line(page: &mut Page, line: &SourceLine, remark: &str, margin: usize, is_suspect: bool) {
    let room = page.style.width - page.gutter - 3;
    let code = fitted(&printable(&line.text[margin..].replace('\t', "  ")), room);
    let number = format!("{}{}", if is_suspect { ">" } else { "" }, line.line);
    let style = if is_suspect { ORIGIN } else { FRAME };
    let start = format!("{} {code}", page.paint(style, &format!("{number:>0$} |", page.gutter)));
    if remark.is_empty() {
        return page.line(&start);
    }
    let value = format!("# {}", printable(remark));
    if code.width() + 2 + value.width() <= room {
        return page.line(&format!("{start}  {}", page.paint(BOLD, &value)));
    }
    page.line(&start);
    let bar = page.paint(FRAME, &format!("{:1$} |", "", page.gutter));
    page.line(&format!("{bar}   {}", page.paint(BOLD, &fitted(&value, room - 2))));
}

/// An ending that only repeats that of the call `inside` is left out.
fn call_text(call: &Call, inside: Option<&Call>) -> String {
    let name = without_namespace(&call.method);
    let length = if inside.is_some() { CALLER_LENGTH } else { CALL_LENGTH };
    let values = call.arguments.iter().map(|it| it.split_once(" = ").map_or(&**it, |it| it.1));
    let arguments = shortened(&values.collect::<Vec<_>>().join(", "), length);
    let ending = match (&call.result, &call.raised) {
        own if inside.is_some_and(|it| (&it.result, &it.raised) == own) => String::new(),
        (Some(result), _) => format!(" => {}", shortened(result, length)),
        (_, Some(class)) => format!(" raised {class}"),
        _ => String::new(),
    };
    format!("{name}({arguments}){ending}")
}
