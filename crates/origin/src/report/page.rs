//! Lines of a report, wrapped and coloured for one screen.

use anstyle::AnsiColor;
use girb_trace::{printable, shortened};
use unicode_width::UnicodeWidthStr;

use super::Location;
use super::snippet::{self, Look};

pub(super) const BOLD: anstyle::Style = anstyle::Style::new().bold();
pub(super) const ERROR: anstyle::Style = AnsiColor::Red.on_default().bold();
pub(super) const FRAME: anstyle::Style = anstyle::Style::new().dimmed();
/// Yellow cannot be read on a light background, nor blue on a dark one.
pub(super) const ORIGIN: anstyle::Style = AnsiColor::Magenta.on_default().bold();
pub(super) const PASSED: anstyle::Style = AnsiColor::Green.on_default().bold();

#[derive(Debug, Clone, Copy)]
pub struct Style {
    pub colour: bool,
    pub width: usize,
}

impl Style {
    pub const PLAIN: Style = Style { colour: false, width: 100 };
}

pub(super) struct Page {
    pub style: Style,
    pub text: String,
    /// The width of the line numbers.
    pub gutter: usize,
    /// The method of the place that was named last.
    pub method: Option<Box<str>>,
}

impl Page {
    pub(super) fn new(style: Style) -> Page {
        Page {
            style: Style { width: style.width.max(40), ..style },
            text: String::new(),
            gutter: 3,
            method: None,
        }
    }

    pub(super) fn paint(&self, style: anstyle::Style, text: &str) -> String {
        if self.style.colour { format!("{style}{text}{style:#}") } else { text.to_owned() }
    }

    pub(super) fn line(&mut self, line: &str) {
        self.text += line.trim_end();
        self.text.push('\n');
    }

    /// Wraps `text` after a prefix that is `indent` columns wide.
    pub(super) fn wrapped(
        &mut self,
        prefix: &str,
        indent: usize,
        text: &str,
        style: anstyle::Style,
    ) {
        let options = textwrap::Options::new(self.style.width.saturating_sub(indent).max(20))
            .word_splitter(textwrap::WordSplitter::NoHyphenation)
            .break_words(false);
        for (index, line) in textwrap::wrap(text, options).iter().enumerate() {
            let start = if index == 0 { prefix.to_owned() } else { " ".repeat(indent) };
            self.line(&(start + &self.paint(style, line)));
        }
    }

    pub(super) fn labelled(&mut self, label: &str, style: anstyle::Style, text: &str) {
        let body = if style == BOLD { anstyle::Style::new() } else { BOLD };
        self.wrapped(&self.paint(style, &format!("{label}: ")), label.len() + 2, text, body);
    }

    pub(super) fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    /// Names a place, and its method unless that is the one of the place before.
    fn arrow(&mut self, location: &Location) {
        self.gutter = self.gutter.max(location.line.to_string().len());
        let is_new = std::mem::replace(&mut self.method, location.method.clone()) != self.method;
        let method = self.method.as_deref().filter(|_| is_new).map(without_namespace);
        let place =
            format!("{location}{}", method.map(|it| format!(" in {it}")).unwrap_or_default());
        let arrow = format!("{}{} ", " ".repeat(self.gutter), self.paint(FRAME, "-->"));
        self.wrapped(&arrow, self.gutter + 4, &printable(&place), anstyle::Style::new());
    }

    /// A place and its line, with nothing marked.
    pub(super) fn quote(&mut self, location: &Location) {
        self.arrow(location);
        self.code(location);
    }

    pub(super) fn code(&mut self, location: &Location) {
        let Some(excerpt) = &location.excerpt else { return };
        self.gutter = self.gutter.max(location.line.to_string().len());
        let number = self.paint(FRAME, &format!("{:>1$} |", location.line, self.gutter));
        let code = printable(&excerpt.text.trim().replace('\t', " "));
        self.line(&format!("{number} {}", fitted(&code, self.style.width - self.gutter - 3)));
    }

    pub(super) fn snippet(&mut self, location: &Location, label: &str, style: anstyle::Style) {
        self.arrow(location);
        let Some(excerpt) = &location.excerpt else { return };
        let paint = self.style.colour.then_some((style, FRAME));
        let look =
            Look { width: self.style.width, gutter: self.gutter, is_primary: style != BOLD, paint };
        snippet::lines(excerpt, location.line, label, look).iter().for_each(|line| self.line(line));
    }
}

/// Within so many columns, of which a character may take two.
pub(super) fn fitted(text: &str, columns: usize) -> String {
    let mut cuts = (columns / 2..=columns).rev().map(|length| shortened(text, length));
    cuts.find(|cut| cut.width() <= columns).unwrap_or_default()
}

pub(super) fn without_namespace(method: &str) -> &str {
    method.rsplit("::").next().unwrap_or(method)
}
