//! Lines of a report, wrapped and coloured for one screen.

use anstyle::AnsiColor;
use girb_trace::printable;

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
}

impl Page {
    pub(super) fn new(style: Style) -> Page {
        Page {
            style: Style { width: style.width.max(40), ..style },
            text: String::new(),
            gutter: 3,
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

    pub(super) fn snippet(&mut self, location: &Location, label: &str, style: anstyle::Style) {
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
