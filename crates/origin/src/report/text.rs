//! The report as a compiler would print it: a verdict, then the source, with the origin last.

use anstyle::AnsiColor;
use girb_trace::{printable, shortened};
use unicode_width::UnicodeWidthStr;

use super::snippet::{self, Look};
use super::{Error, Failure, Location, Origin, Provenance, Report, Status, Step};

const SHOWN_STEPS: usize = 7;
const SHOWN_GROUPS: usize = 10;
const SHOWN_TESTS: usize = 5;
const SHOWN_FRAMES: usize = 12;
const SUSPECTS_WITH_SOURCE: usize = 3;
const MESSAGE_LINES: usize = 4;

const BOLD: anstyle::Style = anstyle::Style::new().bold();
const ERROR: anstyle::Style = AnsiColor::Red.on_default().bold();
const FRAME: anstyle::Style = anstyle::Style::new().dimmed();
/// Yellow cannot be read on a light background, nor blue on a dark one.
const ORIGIN: anstyle::Style = AnsiColor::Magenta.on_default().bold();
const PASSED: anstyle::Style = AnsiColor::Green.on_default().bold();

#[derive(Debug, Clone, Copy)]
pub struct Style {
    pub colour: bool,
    pub width: usize,
}

impl Style {
    pub const PLAIN: Style = Style { colour: false, width: 100 };
}

struct Page {
    style: Style,
    text: String,
    /// The width of the line numbers.
    gutter: usize,
}

impl Report {
    pub fn render(&self, style: Style) -> String {
        let mut page = Page::new(style);
        let groups = by_origin(&self.failures);
        for group in groups.iter().take(SHOWN_GROUPS) {
            page.failure(group);
            page.text.push('\n');
        }
        if self.failures.is_empty() {
            page.outcome(self);
        } else if self.failures.len() > 1 {
            let origins = groups.iter().filter(|group| group[0].origin.is_some()).count();
            let hidden = if groups.len() > SHOWN_GROUPS { "; `--json` lists them all" } else { "" };
            let plural = if origins == 1 { "" } else { "s" };
            page.labelled(
                "summary",
                BOLD,
                &format!(
                    "{} failures, {origins} origin{plural} found{hidden}",
                    self.failures.len()
                ),
            );
        }
        self.notes.iter().for_each(|note| page.labelled("note", BOLD, note));
        format!("{}\n", page.text.trim_end())
    }
}

impl Provenance {
    pub fn render(&self, style: Style) -> String {
        let mut page = Page::new(style);
        page.labelled("value", BOLD, &format!("`{}` is {}", self.expression, self.value));
        self.run.iter().for_each(|run| page.labelled("note", BOLD, run));
        page.trail(&self.chain, self.origin.as_ref());
        if self.origin.is_none() {
            let note = self.note.as_deref().unwrap_or("the recording shows nothing earlier");
            page.labelled("note", BOLD, note);
        }
        page.text
    }
}

fn by_origin(failures: &[Failure]) -> Vec<Vec<&Failure>> {
    let place = |failure: &Failure| failure.origin.as_ref().map(|it| it.location.to_string());
    let mut groups: Vec<Vec<&Failure>> = Vec::new();
    for failure in failures {
        match groups
            .iter_mut()
            .find(|it| failure.origin.is_some() && place(it[0]) == place(failure))
        {
            Some(group) => group.push(failure),
            None => groups.push(vec![failure]),
        }
    }
    groups
}

fn verdict(failure: &Failure, width: usize) -> String {
    let ending = match (&failure.origin, failure.suspects.first(), &failure.raised_at) {
        (Some(origin), ..) => format!(" because of {}", origin.location),
        (_, Some(suspect), _) => format!("; the first suspect is {}", suspect.location),
        (.., Some(place)) => format!(" at {place}"),
        _ => String::new(),
    };
    let fits = |subject: &String| subject.width() + ending.width() <= width;
    let first = failure.chain.first().filter(|step| !step.is_element);
    let value = first.map(|step| format!("`{}` is {}", step.expression, step.value));
    let class = &failure.error.class;
    let is_assertion =
        ["::Assertion", "::ExpectationNotMetError"].iter().any(|it| class.ends_with(it));
    let name = if is_assertion { "an assertion failed" } else { class };
    value.filter(fits).unwrap_or_else(|| name.to_owned()) + &ending
}

impl Page {
    fn new(style: Style) -> Page {
        Page {
            style: Style { width: style.width.max(40), ..style },
            text: String::new(),
            gutter: 3,
        }
    }

    fn paint(&self, style: anstyle::Style, text: &str) -> String {
        if self.style.colour { format!("{style}{text}{style:#}") } else { text.to_owned() }
    }

    fn line(&mut self, line: &str) {
        self.text += line.trim_end();
        self.text.push('\n');
    }

    /// Wraps `text` after a prefix that is `indent` columns wide.
    fn wrapped(&mut self, prefix: &str, indent: usize, text: &str, style: anstyle::Style) {
        let options = textwrap::Options::new(self.style.width.saturating_sub(indent).max(20))
            .word_splitter(textwrap::WordSplitter::NoHyphenation)
            .break_words(false);
        for (index, line) in textwrap::wrap(text, options).iter().enumerate() {
            let start = if index == 0 { prefix.to_owned() } else { " ".repeat(indent) };
            self.line(&(start + &self.paint(style, line)));
        }
    }

    fn labelled(&mut self, label: &str, style: anstyle::Style, text: &str) {
        let body = if style == BOLD { anstyle::Style::new() } else { BOLD };
        self.wrapped(&self.paint(style, &format!("{label}: ")), label.len() + 2, text, body);
    }

    fn outcome(&mut self, report: &Report) {
        let text = match (report.status, &report.signal, report.exit_code) {
            (Status::Passed, ..) => {
                return self.labelled("passed", PASSED, "there is no failure to explain");
            }
            (Status::Timeout, ..) => {
                "the command was still running when its time was up".to_owned()
            }
            (_, Some(signal), _) => format!("the command was ended by {signal}"),
            (.., Some(code)) => format!("the command exited with status {code}"),
            _ => "the command failed".to_owned(),
        };
        self.labelled("error", ERROR, &text);
    }

    fn failure(&mut self, group: &[&Failure]) {
        let failure = group[0];
        self.labelled("error", ERROR, &verdict(failure, self.style.width - "error: ".len()));
        let tests: Vec<&str> = group.iter().filter_map(|it| it.test.as_deref()).collect();
        for test in tests.iter().take(SHOWN_TESTS) {
            self.wrapped("  in ", 5, &printable(test), anstyle::Style::new());
        }
        if tests.len() > SHOWN_TESTS {
            self.line(&format!("  and {} more tests", tests.len() - SHOWN_TESTS));
        }
        self.error(&failure.error, "");
        self.text.push('\n');
        let starts_at = |place: &Location| {
            failure.chain.first().is_some_and(|it| it.location.to_string() == place.to_string())
        };
        let is_origin = |place: &Location| {
            failure.origin.as_ref().is_some_and(|it| it.location.to_string() == place.to_string())
        };
        if let Some(place) =
            failure.raised_at.as_ref().filter(|it| !starts_at(it) && !is_origin(it))
        {
            self.snippet(
                place,
                if failure.threads.is_empty() { "raised here" } else { "running here" },
                ERROR,
            );
        }
        self.threads(failure);
        self.trail(&failure.chain, failure.origin.as_ref());
        if failure.origin.is_none() {
            self.suspects(failure);
        }
        failure.notes.iter().for_each(|note| self.labelled("note", BOLD, note));
    }

    fn error(&mut self, error: &Error, prefix: &str) {
        let lines =
            error.message.lines().filter(|line| !line.trim().is_empty()).take(MESSAGE_LINES);
        let lines: Vec<String> = lines.map(|line| shortened(line.trim_end(), 160)).collect();
        let (plain, message) = (anstyle::Style::new(), lines.join("\n"));
        // Test frameworks line up what was expected with what came.
        if lines.iter().skip(1).any(|line| line.starts_with(' ')) {
            self.wrapped("  ", 2, &format!("{prefix}{}:", error.class), plain);
            self.wrapped("    ", 4, &message, plain);
        } else {
            self.wrapped("  ", 2, &format!("{prefix}{}: {}", error.class, message.trim()), plain);
        }
        if let Some(cause) = &error.cause {
            self.error(cause, "caused by ");
        }
    }

    fn threads(&mut self, failure: &Failure) {
        for (index, thread) in failure.threads.iter().enumerate() {
            let name = thread.name.as_deref().map_or((index + 1).to_string(), printable);
            let state = if thread.status == "run" { "running" } else { "waiting" };
            self.text.push('\n');
            self.line(&self.paint(BOLD, &format!("thread {name}, {state}:")));
            for frame in thread.backtrace.iter().take(SHOWN_FRAMES) {
                self.line(&format!("  {}", printable(frame)));
            }
            if thread.backtrace.len() > SHOWN_FRAMES {
                self.line(&format!("  and {} more", thread.backtrace.len() - SHOWN_FRAMES));
            }
        }
    }

    fn trail(&mut self, chain: &[Step], origin: Option<&Origin>) {
        let label = |step: &Step| {
            if step.is_element { format!("holds {}", step.value) } else { step.value.clone() }
        };
        let (last, before) = match (origin, chain.split_last()) {
            (Some(_), Some((last, before))) => (Some(last), before),
            _ => (None, chain),
        };
        let hidden = before.len().saturating_sub(SHOWN_STEPS);
        let gap = SHOWN_STEPS / 2..SHOWN_STEPS / 2 + hidden;
        for (index, step) in before.iter().enumerate() {
            if !gap.contains(&index) {
                self.snippet(&step.location, &label(step), if index == 0 { ERROR } else { BOLD });
            } else if index == gap.start {
                let plural = if hidden == 1 { "" } else { "s" };
                self.line(&self.paint(
                    FRAME,
                    &format!("{:1$}... {hidden} more step{plural}", "", self.gutter),
                ));
            }
        }
        if let Some(origin) = origin {
            self.gap();
            self.labelled("origin", ORIGIN, &origin.reason);
            self.snippet(&origin.location, &last.map(label).unwrap_or_default(), ORIGIN);
        }
    }

    fn suspects(&mut self, failure: &Failure) {
        for (index, suspect) in failure.suspects.iter().enumerate() {
            if index >= SUSPECTS_WITH_SOURCE {
                if index == SUSPECTS_WITH_SOURCE {
                    self.gap();
                }
                let place = printable(&suspect.location.to_string());
                let label = format!("suspect {}", index + 1);
                self.labelled(&label, BOLD, &format!("{place}, {}", suspect.reason));
                continue;
            }
            self.gap();
            self.labelled(&format!("suspect {}", index + 1), ORIGIN, &suspect.reason);
            let method = Some(&suspect.method).filter(|it| !it.is_empty() && !it.starts_with('<'));
            self.snippet(
                &suspect.location,
                &method.map(|it| format!("in {it}")).unwrap_or_default(),
                ORIGIN,
            );
        }
    }

    fn gap(&mut self) {
        if !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    fn snippet(&mut self, location: &Location, label: &str, style: anstyle::Style) {
        self.gutter = self.gutter.max(location.line.to_string().len());
        let margin = " ".repeat(self.gutter);
        self.line(&format!(
            "{margin}{} {}",
            self.paint(FRAME, "-->"),
            printable(&location.to_string())
        ));
        let Some(excerpt) = &location.excerpt else { return };
        let paint = self.style.colour.then_some((style, FRAME));
        let look =
            Look { width: self.style.width, gutter: self.gutter, is_primary: style != BOLD, paint };
        snippet::lines(excerpt, location.line, label, look).iter().for_each(|line| self.line(line));
    }
}
