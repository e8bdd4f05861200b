//! Renders Markdown while it arrives, by only ever appending.
//!
//! Input is taken one character at a time, so the output cannot depend on how it was cut into chunks. A parser for
//! whole documents would hold each paragraph back, and would take `Array<String>` for HTML and `__END__` for bold.

mod block;
mod fence;
mod inline;
mod table;
#[cfg(test)]
mod tests;

use std::mem::take;

use anstyle::Style;

use self::block::{Containers, Leaf};
use self::fence::Fence;
use self::inline::Inline;
use crate::screen::{Screen, Tone};
use crate::text::{display_width, visible};
use crate::wrap::Wrapper;

/// Turns a stream of Markdown into terminal output.
pub struct MarkdownStream {
    screen: Screen,
    output: String,
    /// The part of the line that has come while its kind is not known, or while it is needed whole.
    line: String,
    line_is_held: bool,
    /// The line being written, once it is known to be running text.
    prose: Option<(Inline, Wrapper)>,
    containers: Containers,
    fence: Option<Fence>,
    table_rows: Vec<String>,
    blank_line_due: bool,
    started: bool,
    at_line_start: bool,
    after_carriage_return: bool,
}

impl MarkdownStream {
    pub fn new(screen: Screen) -> Self {
        Self {
            screen,
            output: String::new(),
            line: String::new(),
            line_is_held: false,
            prose: None,
            containers: Containers::default(),
            fence: None,
            table_rows: Vec::new(),
            blank_line_due: false,
            started: false,
            at_line_start: true,
            after_carriage_return: false,
        }
    }

    /// Takes the next piece of Markdown, and returns what can be printed now.
    pub fn push(&mut self, chunk: &str) -> String {
        for character in chunk.chars() {
            if take(&mut self.after_carriage_return) && character != '\n' {
                self.accept_visibly('\r');
            }
            match character {
                '\r' => self.after_carriage_return = true,
                _ => self.accept_visibly(character),
            }
        }
        take(&mut self.output)
    }

    /// Returns all that was held back, ends the line, and makes the stream ready for another text.
    pub fn finish(&mut self) -> String {
        if !self.at_line_start {
            self.accept('\n');
        }
        self.end_table();
        std::mem::replace(self, Self::new(self.screen)).output
    }

    fn accept_visibly(&mut self, character: char) {
        visible(character.encode_utf8(&mut [0; 4])).chars().for_each(|shown| self.accept(shown));
    }

    fn accept(&mut self, character: char) {
        self.at_line_start = character == '\n';
        if self.screen.width.is_none() {
            self.output.push(character);
        } else if character == '\n' {
            self.end_line();
        } else if self.prose.is_some() {
            self.write_prose(character);
        } else {
            self.line.push(character);
            if self.fence.is_none() && !self.line_is_held && !block::may_be_markup(character) {
                self.start_line(false);
            }
        }
    }

    fn end_line(&mut self) {
        if self.fence.is_some() {
            self.write_fenced_line();
        } else if self.prose.is_none() {
            self.start_line(true);
        }
        self.end_prose();
        self.line.clear();
        self.line_is_held = false;
    }

    fn start_line(&mut self, complete: bool) {
        let line = take(&mut self.line);
        let (containers, rest) = self.containers.after(&line);
        let leaf = Leaf::of(rest);
        if !complete && !matches!(leaf, Leaf::Heading(_) | Leaf::Paragraph) {
            (self.line, self.line_is_held) = (line, true);
            return;
        }
        if leaf != Leaf::TableRow {
            self.end_table();
        }
        self.containers = containers;
        if leaf == Leaf::Blank && self.containers.is_invisible() {
            self.blank_line_due = self.started;
            return;
        }
        if take(&mut self.blank_line_due) {
            self.output.push('\n');
        }
        self.started = true;
        self.write_leaf(leaf, rest);
    }

    fn write_leaf(&mut self, leaf: Leaf, text: &str) {
        match leaf {
            Leaf::Blank => self.write_line(""),
            Leaf::Indented => self.write_line(text),
            Leaf::TableRow => self.table_rows.push(text.trim().to_owned()),
            Leaf::Rule => self.write_line(&self.screen.paint(Tone::Dim, &"─".repeat(self.room()))),
            Leaf::Heading(level) if self.screen.color => {
                let style =
                    if level <= 2 { Style::new().bold().underline() } else { Style::new().bold() };
                self.start_prose(style, &text.trim_start()[level..]);
            }
            Leaf::Heading(_) | Leaf::Paragraph => self.start_prose(Style::new(), text),
            Leaf::Fence => match Fence::open(text) {
                Some(fence) => {
                    self.fence = Some(fence);
                    self.write_fence_marker(text);
                }
                None => self.start_prose(Style::new(), text),
            },
        }
    }

    /// The columns left inside the open lists and quotes.
    fn room(&self) -> usize {
        let indent = display_width(&self.containers.hanging_indent(self.screen));
        self.screen.width.unwrap_or(usize::MAX).saturating_sub(indent).max(1)
    }

    fn write_line(&mut self, text: &str) {
        let prefix = self.containers.take_prefix(self.screen);
        self.output.push_str(if text.is_empty() { prefix.trim_end() } else { &prefix });
        self.output.push_str(text);
        self.output.push('\n');
    }

    fn start_prose(&mut self, style: Style, text: &str) {
        self.output.push_str(&self.containers.take_prefix(self.screen));
        let wrapper =
            Wrapper::new(self.screen, self.room(), self.containers.hanging_indent(self.screen));
        self.prose = Some((Inline::new(style, self.screen.color), wrapper));
        text.chars().for_each(|character| self.write_prose(character));
    }

    fn write_prose(&mut self, character: char) {
        if let Some((inline, wrapper)) = &mut self.prose {
            wrapper.write(&inline.push(character), &mut self.output);
        }
    }

    fn end_prose(&mut self) {
        if let Some((inline, mut wrapper)) = self.prose.take() {
            wrapper.write(&inline.finish(), &mut self.output);
            wrapper.end_word(&mut self.output);
            self.output.push('\n');
        }
    }

    fn write_fenced_line(&mut self) {
        let line = take(&mut self.line);
        let (_, text) = self.containers.continued_by(&line);
        match self.fence.as_mut().and_then(|fence| fence.render(self.screen, text)) {
            Some(code) => self.write_line(&code),
            None => {
                self.fence = None;
                self.write_fence_marker(text);
            }
        }
    }

    fn write_fence_marker(&mut self, marker: &str) {
        if !self.screen.color {
            self.write_line(marker.trim());
        }
    }

    fn end_table(&mut self) {
        if self.table_rows.is_empty() {
            return;
        }
        let rows = take(&mut self.table_rows);
        if let Some(lines) = table::render(self.screen, self.room(), &rows) {
            return lines.iter().for_each(|line| self.write_line(line));
        }
        for row in rows {
            self.start_prose(Style::new(), &row);
            self.end_prose();
        }
    }
}
