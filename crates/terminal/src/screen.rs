//! What the output device can show, and the few styles that girb uses on it.

use anstyle::{AnsiColor, Style};

/// The device that output is made for.
#[derive(Clone, Copy, Debug)]
pub struct Screen {
    /// Columns. `None` is a pipe, where nothing is wrapped.
    pub width: Option<usize>,
    pub color: bool,
}

/// The role of a piece of text. Each is an attribute or one of the 16 colours, which the user's theme defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Dim,
    Accent,
    Success,
    Warning,
    Error,
    Strong,
}

impl Tone {
    pub(crate) const fn style(self) -> Style {
        match self {
            Self::Dim => Style::new().dimmed(),
            Self::Accent => AnsiColor::Cyan.on_default(),
            Self::Success => AnsiColor::Green.on_default(),
            // Yellow cannot be read on a light background.
            Self::Warning => AnsiColor::Magenta.on_default(),
            Self::Error => AnsiColor::Red.on_default(),
            Self::Strong => Style::new().bold(),
        }
    }
}

impl Screen {
    /// Colours `text`, which is taken as it is: pass untrusted text through [`crate::visible`] first.
    pub fn paint(&self, tone: Tone, text: &str) -> String {
        self.styled(tone.style(), text)
    }

    /// A style ends with each line, so that callers can indent or cut the result by lines.
    pub(crate) fn styled(&self, style: Style, text: &str) -> String {
        if !self.color || style.is_plain() {
            return text.to_owned();
        }
        let paint = |line: &str| {
            if line.is_empty() { String::new() } else { format!("{style}{line}{style:#}") }
        };
        text.split('\n').map(paint).collect::<Vec<_>>().join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const COLOR: Screen = Screen { width: Some(80), color: true };

    #[test]
    fn paints_each_line_on_its_own() {
        assert_eq!(COLOR.paint(Tone::Error, "a\n\nb"), "\x1b[31ma\x1b[0m\n\n\x1b[31mb\x1b[0m");
    }

    #[test]
    fn adds_nothing_without_colour() {
        let screen = Screen { color: false, ..COLOR };
        assert_eq!(screen.paint(Tone::Error, "a"), "a");
        assert_eq!(screen.ruby("puts \"\x1b[2J\" if x"), "puts \"\\e[2J\" if x");
    }

    #[test]
    fn wraps_between_words_under_the_lines_own_indent() {
        let screen = Screen { width: Some(16), color: false };
        let text = "short  one\n  one two three four five\n/a/path/that/stays/whole";
        let expected = "short  one\n  one two\n    three four\n    five\n/a/path/that/stays/whole";
        assert_eq!(screen.wrapped(text, 2), expected);
        assert_eq!(Screen { width: None, ..screen }.wrapped(text, 2), text);
    }

    #[test]
    fn colours_a_diff_by_line() {
        assert_eq!(COLOR.diff(" a\n-b\n+c\n"), " a\n\x1b[31m-b\x1b[0m\n\x1b[32m+c\x1b[0m\n");
    }
}
