//! Breaks running text into lines, a word at a time.

use anstyle::Style;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::screen::Screen;
use crate::text::{display_width, visible};

/// Japanese and Chinese typesetting keeps these off the start and the end of a line.
const NEVER_FIRST: &str =
    "、。，．・：；？！ー〜）」』】〕〉》］｝々ぁぃぅぇぉっゃゅょァィゥェォッャュョ,.:;?!)]}`*…";
const NEVER_LAST: &str = "（「『【〔〈《［｛([{`*";

pub(crate) type Styled = Vec<(char, Style)>;

impl Screen {
    /// `text` made visible, with long lines broken between words. The rest of such a line is
    /// indented by `hanging` more columns than its start.
    pub fn wrapped(&self, text: &str, hanging: usize) -> String {
        let text = visible(text);
        let Some(width) = self.width else { return text };
        let wrap = |line: &str| {
            let words = line.trim_start_matches(' ');
            let indent = line.len() - words.len();
            if display_width(line) < width || indent + hanging > width / 2 {
                return line.to_owned();
            }
            let room = width.saturating_sub(indent + hanging + 1);
            let mut wrapper = Wrapper::new(*self, room, " ".repeat(indent + hanging));
            let mut output = " ".repeat(indent);
            wrapper.write(&Vec::from_iter(words.chars().map(|it| (it, Style::new()))), &mut output);
            wrapper.end_word(&mut output);
            output
        };
        text.split('\n').map(wrap).collect::<Vec<_>>().join("\n")
    }
}

pub(crate) struct Wrapper {
    screen: Screen,
    room: usize,
    hanging_indent: String,
    column: usize,
    spaces: Styled,
    word: Styled,
}

impl Wrapper {
    pub(crate) fn new(screen: Screen, room: usize, hanging_indent: String) -> Self {
        Self { screen, room, hanging_indent, column: 0, spaces: Styled::new(), word: Styled::new() }
    }

    pub(crate) fn write(&mut self, text: &[(char, Style)], output: &mut String) {
        for &(character, style) in text {
            let is_space = character == ' ' || character == '\t';
            if is_space
                || self.word.last().is_some_and(|&(last, _)| may_break_between(last, character))
            {
                self.end_word(output);
            }
            if is_space {
                self.spaces.push((' ', style));
            } else {
                self.word.push((character, style));
            }
        }
    }

    /// A word wider than the line is left whole for the terminal to fold, so that a path or URL can be copied.
    pub(crate) fn end_word(&mut self, output: &mut String) {
        if self.word.is_empty() {
            return;
        }
        let mut text = std::mem::take(&mut self.spaces);
        let width = characters(&self.word).width();
        if self.column > 0 && self.column + text.len() + width > self.room {
            output.push('\n');
            output.push_str(&self.hanging_indent);
            self.column = 0;
        }
        if self.column == 0 {
            text.clear();
        }
        self.column += text.len() + width;
        text.append(&mut self.word);
        for run in text.chunk_by(|a, b| a.1 == b.1) {
            output.push_str(&self.screen.styled(run[0].1, &characters(run)));
        }
    }
}

fn characters(text: &[(char, Style)]) -> String {
    text.iter().map(|&(character, _)| character).collect()
}

/// Scripts written without spaces break beside any wide character. Korean is wide too, but has spaces.
fn may_break_between(before: char, after: char) -> bool {
    let is_unspaced =
        |character: char| character.width() == Some(2) && !('가'..='힣').contains(&character);
    (is_unspaced(before) || is_unspaced(after))
        && !NEVER_LAST.contains(before)
        && !NEVER_FIRST.contains(after)
        && before != '\u{200d}'
        && String::from_iter([before, after]).graphemes(true).count() == 2
}
