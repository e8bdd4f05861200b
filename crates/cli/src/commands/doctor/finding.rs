//! The outcome of one check, and its lines in the report.

use girb_safety::gate::Gate;
use girb_terminal::{Screen, Tone, visible};

const SUBJECT_WIDTH: usize = 10;
/// The mark, the subject and the space after each.
const INDENT: usize = SUBJECT_WIDTH + 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Health {
    Good,
    /// Only some ways of using girb are affected.
    Warning,
    Fault,
}

pub struct Finding {
    pub health: Health,
    subject: &'static str,
    detail: String,
    remedy: Option<String>,
}

impl Finding {
    pub fn good(subject: &'static str, detail: impl Into<String>) -> Finding {
        Finding { health: Health::Good, subject, detail: detail.into(), remedy: None }
    }

    pub fn warning(subject: &'static str, detail: impl Into<String>, remedy: &str) -> Finding {
        Finding { health: Health::Warning, ..Finding::fault(subject, detail, remedy) }
    }

    pub fn fault(subject: &'static str, detail: impl Into<String>, remedy: &str) -> Finding {
        let remedy = Some(remedy.to_owned());
        Finding { health: Health::Fault, remedy, ..Finding::good(subject, detail) }
    }

    pub fn render(&self, gate: &Gate, screen: Screen) -> String {
        let mark = match self.health {
            Health::Good => screen.paint(Tone::Success, "✓"),
            Health::Warning => screen.paint(Tone::Warning, "!"),
            Health::Fault => screen.paint(Tone::Error, "✗"),
        };
        let room = screen.width.map_or(usize::MAX, |width| width.saturating_sub(INDENT).max(20));
        // A path or a URL stays whole, so that it can be copied.
        let options = textwrap::Options::new(room)
            .word_separator(textwrap::WordSeparator::AsciiSpace)
            .word_splitter(textwrap::WordSplitter::NoHyphenation)
            .break_words(false);
        let mut text = textwrap::fill(&visible(&gate.redact(&self.detail)), &options);
        if let Some(remedy) = &self.remedy {
            let options = options.initial_indent("→ ").subsequent_indent("  ");
            text = format!("{text}\n{}", textwrap::fill(remedy, options));
        }
        let text = text.replace('\n', &format!("\n{:INDENT$}", ""));
        format!("{mark} {:SUBJECT_WIDTH$} {text}\n", self.subject)
    }
}
