//! The report as one HTML page. It has no script, and loads nothing.

use std::fmt::Write;
use std::ops::RangeInclusive;

use girb_trace::{File, Kind, Run};

use crate::query::last_on_lines;
use crate::report::markup::escaped;
use crate::report::{Failure, Location, Report, Status, Style};

const STYLE: &str = include_str!("style.css");
const FAILURES_WITH_SOURCE: usize = 20;
/// How far the source goes on each side of a line, inside its method.
const CONTEXT_LINES: u32 = 12;
const LINES_OUTSIDE_METHODS: u32 = 4;

/// Lines of one file.
struct Window<'a> {
    file: &'a File,
    lines: RangeInclusive<u32>,
}

impl Report {
    /// `run` and `command` must have passed the gate, as the report has.
    pub fn page(&self, run: &Run, command: &str) -> String {
        let outcome = match self.status {
            Status::Passed => "passed",
            Status::Failed => "failed",
            Status::Timeout => "timed out",
        };
        let command = escaped(command);
        let mut html = format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>girb why: {command}</title>\n<style>\n{STYLE}</style>\n\
             <h1><code>{command}</code> {outcome}</h1>\n"
        );
        for (index, failure) in self.failures.iter().enumerate() {
            write_failure(&mut html, failure, index, run);
        }
        let texts = [
            ("The model's answer", self.answer.as_deref().unwrap_or_default(), true),
            ("The report as text", &self.render(Style::PLAIN), self.failures.is_empty()),
            ("Standard output", &self.stdout, false),
            ("Standard error", &self.stderr, false),
        ];
        for (title, text, is_open) in texts.into_iter().filter(|(_, text, _)| !text.is_empty()) {
            let open = if is_open { " open" } else { "" };
            let _ = writeln!(
                html,
                "<details{open}><summary>{title}</summary><pre>{}</pre></details>",
                escaped(text)
            );
        }
        html + "</html>\n"
    }
}

fn write_failure(html: &mut String, failure: &Failure, index: usize, run: &Run) {
    let origin = failure.origin.as_ref().map(|it| &it.location);
    let places = failure.raised_at.iter().chain(failure.chain.iter().map(|it| &it.location));
    let places = places.chain(origin).chain(failure.suspects.iter().map(|it| &it.location));
    let windows = if index < FAILURES_WITH_SOURCE { windows(run, places) } else { Vec::new() };
    let anchor = |window: usize, line: u32| format!("f{index}-{window}-{line}");
    let link = |place: &Location| {
        let text = escaped(&place.to_string());
        match windows.iter().position(|it| it.holds(place)) {
            Some(window) => format!("<a href=\"#{}\">{text}</a>", anchor(window, place.line)),
            None => text,
        }
    };
    let test = failure.test.as_ref().map(|test| format!(" <small>in {}</small>", escaped(test)));
    let (class, message) = (escaped(&failure.error.class), escaped(&failure.error.message));
    let _ = writeln!(
        html,
        "<section>\n<div class=\"findings\">\n<h2>{class}{}</h2>\n<pre>{message}</pre>",
        test.unwrap_or_default()
    );
    if let Some(place) = &failure.raised_at {
        let _ = writeln!(html, "<p>Raised at {}</p>", link(place));
    }
    if let Some(origin) = &failure.origin {
        let _ = writeln!(
            html,
            "<h3>Origin</h3>\n<p class=\"origin\">{}<br>{}</p>",
            link(&origin.location),
            sentence(&origin.reason)
        );
    }
    let chain = failure.chain.iter().map(|it| {
        format!(
            "{}<br><code>{}</code> is <samp>{}</samp>",
            link(&it.location),
            escaped(&it.expression),
            escaped(&it.value)
        )
    });
    write_list(html, "From the failure back", chain);
    let suspects = failure.suspects.iter().map(|it| {
        format!(
            "{} <code>{}</code><br>{}",
            link(&it.location),
            escaped(&it.method),
            sentence(&it.reason)
        )
    });
    write_list(html, "Suspects", suspects);
    write_list(html, "Notes", failure.notes.iter().map(|note| sentence(note)));
    *html += "</div>\n<div class=\"source\">\n";
    for (number, window) in windows.iter().enumerate() {
        let path = &window.file.source.shown_path;
        let values = last_on_lines(run, failure.test.as_deref(), path, window.lines.clone());
        let _ = writeln!(html, "<table>\n<caption>{}</caption>", escaped(path));
        let text = window.file.shown_text();
        let lines = text.lines().skip(*window.lines.start() as usize - 1);
        for ((line, code), values) in window.lines.clone().zip(lines).zip(values) {
            let is_here = |place: Option<&Location>| {
                place.is_some_and(|it| it.file == *path && it.line == line)
            };
            let class = if is_here(origin) {
                "origin"
            } else if is_here(failure.raised_at.as_ref()) {
                "raised"
            } else {
                ""
            };
            let values = values.iter().map(|(expression, value, runs)| {
                let runs = if *runs > 1 {
                    format!(" <small>last of {runs}</small>")
                } else {
                    String::new()
                };
                format!("<samp title=\"{}\">{}</samp>{runs}", escaped(expression), escaped(value))
            });
            let (anchor, code, values) =
                (anchor(number, line), escaped(code), Vec::from_iter(values).join(", "));
            let _ = writeln!(
                html,
                "<tr id=\"{anchor}\" class=\"{class}\"><th>{line}<td><code>{code}</code><td>{values}"
            );
        }
        *html += "</table>\n";
    }
    *html += "</div>\n</section>\n";
}

/// What stands between backticks is code, unless a value has brought one of its own.
fn sentence(text: &str) -> String {
    let parts: Vec<String> = text.split('`').map(escaped).collect();
    if parts.len().is_multiple_of(2) {
        return escaped(text);
    }
    let pairs = parts.chunks(2).map(|pair| match pair {
        [words, code] => format!("{words}<code>{code}</code>"),
        last => last.concat(),
    });
    pairs.collect()
}

fn write_list(html: &mut String, title: &str, items: impl Iterator<Item = String>) {
    let items: String = items.map(|item| format!("<li>{item}\n")).collect();
    if !items.is_empty() {
        let _ = writeln!(html, "<h3>{title}</h3>\n<ol>\n{items}</ol>");
    }
}

/// The source around each place, in their order. Those that overlap are joined.
fn windows<'a, 'b>(run: &'a Run, places: impl Iterator<Item = &'b Location>) -> Vec<Window<'a>> {
    let (program, mut windows) = (run.program(), Vec::<Window>::new());
    for place in places {
        let Some(index) = program.files().iter().rposition(|it| it.source.shown_path == place.file)
        else {
            continue;
        };
        let file = &program.files()[index];
        let methods = program.ids().map(|id| &program[id]).filter(|site| {
            site.file as usize == index
                && matches!(&site.kind, Kind::Scope(it) if it.style == girb_trace::Style::Method)
        });
        let mut spans =
            methods.map(|site| file.line_at(site.span.start)..=file.line_at(site.span.end));
        let method = spans.rfind(|lines| lines.contains(&place.line)).unwrap_or_else(|| {
            place.line.saturating_sub(LINES_OUTSIDE_METHODS).max(1)
                ..=place.line.saturating_add(LINES_OUTSIDE_METHODS)
        });
        let first = place.line.saturating_sub(CONTEXT_LINES).max(*method.start());
        let last = place.line.saturating_add(CONTEXT_LINES).min(*method.end());
        let is_near = |it: &&mut Window| {
            std::ptr::eq(it.file, file)
                && first <= it.lines.end() + 2
                && *it.lines.start() <= last + 2
        };
        match windows.iter_mut().find(is_near) {
            Some(Window { lines, .. }) => {
                *lines = first.min(*lines.start())..=last.max(*lines.end())
            }
            None => windows.push(Window { file, lines: first..=last }),
        }
    }
    windows
}

impl Window<'_> {
    fn holds(&self, place: &Location) -> bool {
        self.file.source.shown_path == place.file && self.lines.contains(&place.line)
    }
}
