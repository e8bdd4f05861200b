//! The report as a compiler would print it: a verdict, then the source, with the origin last.

use girb_trace::{printable, shortened};
use rustc_hash::FxHashMap;
use unicode_width::UnicodeWidthStr;

use super::page::{BOLD, ERROR, FRAME, ORIGIN, PASSED, Page, Style};
use super::{
    Difference, Error, Failure, Location, Origin, Provenance, Report, Status, Step, next_queries,
    suspects,
};

const SHOWN_STEPS: usize = 7;
const SHOWN_GROUPS: usize = 10;
const SHOWN_TESTS: usize = 3;
const SHOWN_FRAMES: usize = 12;
/// Where an origin is doubted, so much of the way to it is shown.
const STEPS_WITHOUT_ORIGIN: usize = 3;
/// Further causes whose first suspect is a method get a line each.
const GROUPS_WITH_SOURCE: usize = 2;
/// Two texts that are longer are shown around where they part.
const COMPARED_LENGTH: usize = 70;
const BEFORE_DIFFERENCE: usize = 20;
const MESSAGE_LINES: usize = 4;

impl Report {
    pub fn render(&self, style: Style) -> String {
        let mut page = Page::new(style);
        let groups = by_cause(&self.failures);
        for (index, group) in groups.iter().take(SHOWN_GROUPS).enumerate() {
            if index < GROUPS_WITH_SOURCE || group[0].confidence.is_none() {
                page.gap();
                page.failure(group);
                page.gap();
            } else {
                page.headline(group, 1);
            }
        }
        page.gap();
        self.findings.iter().for_each(|finding| page.finding(finding));
        if self.failures.is_empty() && (self.findings.is_empty() || self.status != Status::Passed) {
            page.outcome(self);
        } else if self.failures.len() > 1 {
            let origins = groups.iter().filter(|group| group[0].origin.is_some()).count();
            let hidden = if groups.len() > SHOWN_GROUPS { "; `--json` lists them all" } else { "" };
            let plural = if origins == 1 { "" } else { "s" };
            let found = if origins > 0 {
                format!(", {origins} origin{plural} found")
            } else {
                String::new()
            };
            page.labelled(
                "summary",
                BOLD,
                &format!("{} failures{found}{hidden}", self.failures.len()),
            );
        }
        self.notes.iter().for_each(|note| page.labelled("note", BOLD, note));
        // Not wrapped, so that it can be copied.
        for query in next_queries::of(self) {
            page.line(&format!("{} {}", page.paint(BOLD, "next:"), printable(&query)));
        }
        format!("{}\n", page.text.trim_end())
    }
}

impl Report {
    /// For failures that have just been explained at length.
    pub fn render_headlines(&self, style: Style) -> String {
        let mut page = Page::new(style);
        self.failures.iter().for_each(|failure| page.headline(&[failure], 1));
        page.text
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

fn by_cause(failures: &[Failure]) -> Vec<Vec<&Failure>> {
    let mut groups: Vec<Vec<&Failure>> = Vec::new();
    let mut known = FxHashMap::default();
    for (index, failure) in failures.iter().enumerate() {
        let method = failure.confidence.and(failure.suspects.first());
        let method = method.map(|it| format!("{} {}", it.location.file, it.method));
        let cause = method.or(failure.origin.as_ref().map(|it| it.location.to_string()));
        let polluter = failure.polluter.as_ref().map(|it| format!("{} {}", it.location, it.test));
        let cause = polluter.or(cause);
        let is_served = failure.request.is_some() && failure.test.is_none();
        let cause = cause.or_else(|| is_served.then(|| failure.signature()));
        let group = *known.entry(cause.ok_or(index)).or_insert(groups.len());
        groups.resize_with(groups.len().max(group + 1), Vec::new);
        groups[group].push(failure);
    }
    groups
}

/// The tests or requests in which the failures happened. Equal requests are counted.
fn settings_of(group: &[&Failure]) -> Vec<String> {
    let mut settings: Vec<(String, usize)> = Vec::new();
    for failure in group {
        match (&failure.test, failure.request.as_ref().map(ToString::to_string)) {
            (Some(test), None) => settings.push((test.clone(), 1)),
            (Some(test), Some(request)) => settings.push((format!("{test}, {request}"), 1)),
            (None, Some(request)) => match settings.iter_mut().find(|it| it.0 == request) {
                Some((_, count)) => *count += 1,
                None => settings.push((request, 1)),
            },
            (None, None) => {}
        }
    }
    let counted = |(name, count)| if count > 1 { format!("{name}, {count} times") } else { name };
    settings.into_iter().map(counted).collect()
}

/// A long text from a little before `at`, in characters.
fn around(text: &str, at: usize) -> String {
    let start = at.saturating_sub(BEFORE_DIFFERENCE);
    let rest: String = text.chars().skip(start).collect();
    format!("{}{}", if start > 0 { "…" } else { "" }, shortened(&rest, COMPARED_LENGTH))
}

fn is_known(difference: &Difference) -> bool {
    let sides = [&difference.expected, &difference.actual].into_iter().flatten();
    !sides.into_iter().any(|it| it.starts_with("#<") && it.ends_with("contents unknown>"))
}

fn label(step: &Step) -> String {
    if step.is_element { format!("holds {}", step.value) } else { step.value.clone() }
}

fn verdict(failure: &Failure, width: usize) -> String {
    let ending = match (&failure.origin, failure.suspects.first(), &failure.raised_at) {
        _ if failure.polluter.is_some() => " because of an earlier test".to_owned(),
        (Some(origin), ..) => format!(" because of {}", origin.location),
        (_, Some(suspect), _) => format!("; the first suspect is {}", suspect.location),
        (.., Some(place)) => format!(" at {place}"),
        _ => String::new(),
    };
    let fits = |subject: &String| subject.width() + ending.width() <= width;
    let first = failure.chain.first().filter(|step| !step.is_element);
    let value = first.map(|step| format!("`{}` is {}", step.expression, step.value));
    let class = &failure.error.class;
    let is_assertion = failure.error.is_assertion();
    let name = if is_assertion { "an assertion failed" } else { class };
    value.filter(fits).unwrap_or_else(|| name.to_owned()) + &ending
}

impl Page {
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

    fn headline(&mut self, group: &[&Failure], shown_tests: usize) {
        self.labelled("error", ERROR, &verdict(group[0], self.style.width - "error: ".len()));
        let tests = settings_of(group);
        for test in tests.iter().take(shown_tests) {
            self.wrapped("  in ", 5, &printable(test), anstyle::Style::new());
        }
        if tests.len() > shown_tests {
            let kind = if group[0].test.is_some() { "tests" } else { "requests" };
            self.line(&format!("  and {} more {kind}", tests.len() - shown_tests));
        }
    }

    fn failure(&mut self, group: &[&Failure]) {
        let failure = group[0];
        self.headline(group, SHOWN_TESTS);
        // The framework's own words serve where they are short, and show two whole values.
        let is_long = |text: &Option<String>| {
            text.as_ref().is_some_and(|it| it.chars().count() > COMPARED_LENGTH)
        };
        let is_cut = failure.error.message.lines().filter(|it| !it.trim().is_empty()).count()
            > MESSAGE_LINES;
        match failure.difference.as_ref().filter(|it| is_known(it)) {
            Some(it)
                if is_cut
                    || !it.path.is_empty()
                    || is_long(&it.expected)
                    || is_long(&it.actual) =>
            {
                self.difference(it)
            }
            _ => self.error(&failure.error, ""),
        }
        failure.handled.iter().for_each(|it| self.handled(it));
        self.text.push('\n');
        self.method = None;
        self.way_to(failure);
        if let Some(polluter) = &failure.polluter {
            self.polluter(polluter);
        } else if failure.origin.is_none()
            || failure.confidence.is_some()
            || failure.suspects.iter().any(|it| it.change.is_some())
        {
            suspects::write(self, failure);
        }
        failure.query.iter().for_each(|it| self.query(it));
        failure.notes.iter().for_each(|note| self.labelled("note", BOLD, note));
    }

    /// From where it failed back to the origin, without the lines that the first suspect's source has.
    fn way_to(&mut self, failure: &Failure) {
        let is_checking = failure.error.is_assertion()
            && failure.confidence.is_some()
            && failure.handled.is_none();
        let start = failure.chain.first().map(|it| &it.location);
        let starts_at = |place: &Location| start.is_some_and(|it| it.is_at(place));
        let is_origin =
            |place: &Location| failure.origin.as_ref().is_some_and(|it| it.location.is_at(place));
        let handled_at = failure.handled.as_ref().and_then(|it| it.raised_at.as_ref());
        let raised_at = handled_at.filter(|it| starts_at(it) || start.is_none());
        let raised_at = raised_at.or(failure.raised_at.as_ref());
        if is_checking {
            // The message has the values.
            failure.asserted_at.as_ref().or(raised_at).into_iter().for_each(|it| self.quote(it));
            return suspects::write_evidence(self, failure);
        }
        failure.asserted_at.iter().for_each(|it| self.quote(it));
        if let Some(place) =
            raised_at.filter(|it| !starts_at(it) && !is_origin(it) && !failure.lists(it))
        {
            let label = if failure.threads.is_empty() { "raised here" } else { "running here" };
            self.snippet(place, label, ERROR);
        }
        self.threads(failure);
        suspects::write_evidence(self, failure);
        if failure.confidence.is_none() {
            return self.trail(&failure.chain, failure.origin.as_ref());
        }
        let is_told = |step: &Step| {
            failure.lists(&step.location)
                || failure.suspects.iter().skip(1).any(|it| it.location.is_at(&step.location))
        };
        let Some((first, rest)) = failure.chain.split_first() else { return };
        let is_first_shown = !failure.lists(&first.location);
        if is_first_shown {
            self.snippet(&first.location, &label(first), ERROR);
        }
        let hidden = if rest.len() < STEPS_WITHOUT_ORIGIN { 0 } else { rest.len() - 1 };
        for step in rest[hidden..].iter().filter(|it| !is_told(it)) {
            if hidden > 0 && is_first_shown {
                self.left_out(hidden);
            }
            self.snippet(&step.location, &label(step), BOLD);
        }
    }

    fn difference(&mut self, difference: &Difference) {
        let Difference { path, expected, actual } = difference;
        let [expected, actual] =
            [expected, actual].map(|it| it.as_deref().unwrap_or("nothing there"));
        let same =
            expected.chars().zip(actual.chars()).take_while(|(left, right)| left == right).count();
        if !path.is_empty() {
            self.line(&format!("  they first differ at {}", printable(path)));
        }
        self.line(&format!("  expected: {}", printable(&around(expected, same))));
        self.line(&format!("    actual: {}", printable(&around(actual, same))));
    }

    fn left_out(&mut self, steps: usize) {
        let plural = if steps == 1 { "" } else { "s" };
        self.line(
            &self.paint(FRAME, &format!("{:1$}... {steps} more step{plural}", "", self.gutter)),
        );
    }

    fn error(&mut self, error: &Error, prefix: &str) {
        let lines = error.message.lines().filter(|line| !line.trim().is_empty());
        // RSpec goes on with its operator, and with a diff that would be cut.
        let is_coda = |line: &&str| {
            error.is_assertion() && (line.starts_with("(compared using") || *line == "Diff:")
        };
        let lines = lines.take_while(|it| !is_coda(it)).take(MESSAGE_LINES);
        let lines: Vec<String> = lines.map(|line| shortened(line.trim_end(), 160)).collect();
        let (plain, message) = (anstyle::Style::new(), lines.join("\n"));
        if error.is_assertion() && prefix.is_empty() {
            self.wrapped("  ", 2, &message, plain);
        } else if lines.iter().skip(1).any(|line| line.starts_with(' ')) {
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
            let state = match thread.status.as_str() {
                "dead" => "dead",
                // The main thread is woken to be asked.
                _ if index == 0 => "stopped",
                "run" => "running",
                _ => "waiting",
            };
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
                self.left_out(hidden);
            }
        }
        if let Some(origin) = origin {
            self.gap();
            self.labelled("origin", ORIGIN, &origin.reason);
            self.snippet(&origin.location, &last.map(label).unwrap_or_default(), ORIGIN);
        }
    }
}
