//! Replaces secrets in text with a mark that keeps their length.
//!
//! The built-in rules are plain scans, so there is nothing to compile before the first request.

mod arguments;
mod assignments;
mod commands;
mod entries;
mod formats;
mod learned;
mod names;
mod patterns;
mod syntax;
#[cfg(test)]
mod tests;

use std::fmt;
use std::ops::Range;

use serde_json::Value;

use self::entries::Origin;
use self::learned::Learned;
pub(crate) use self::learned::spellings_of;
use self::names::is_secret_entry;
use self::patterns::Pattern;
pub use self::patterns::PatternError;

const MARK_START: &str = "[redacted: ";
const MARK_END: &str = " chars]";
/// A mark can give what is beside it a word boundary, and so reveal another secret to the next pass.
const MAX_PASSES: usize = 4;

type Span = Range<usize>;

/// Finds secrets by their format, by the name or the position that they are given, by the user's patterns, and by having seen them.
#[derive(Default)]
pub struct Redactor {
    patterns: Vec<Pattern>,
    learned: Learned,
}

impl fmt::Debug for Redactor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Redactor").finish_non_exhaustive()
    }
}

impl Redactor {
    /// Adds a Ruby regular expression, as `Regexp#to_s` or `#source` gives it. Adding one again changes nothing.
    pub fn add_pattern(&mut self, pattern: &str) -> Result<(), PatternError> {
        if self.patterns.iter().all(|known| known.source != pattern) {
            self.patterns.push(Pattern::new(pattern)?);
        }
        Ok(())
    }

    /// Remembers a value that is known to be secret, such as a provider's key. It is never forgotten.
    pub fn learn_secret(&mut self, value: &str) {
        self.learned.keep(value.trim());
    }

    /// Remembers the raw value of a variable, key or environment entry if it looks secret, or else the secrets in it.
    pub fn learn_named(&mut self, name: &str, value: &str) {
        // A parser's `token` holds a word of its input, which has to stay readable elsewhere.
        let is_word = value.len() < 12
            && value.chars().all(|character| character.is_alphabetic() || character == '_');
        let is_parsed =
            (is_word && name.trim_start_matches('@') == "token") || is_markup_token(name, value);
        if is_secret_entry(name, value) && !is_parsed {
            self.learned.notice(value.trim());
            self.learned.notice(assignments::without_scheme(value.trim()));
        }
        let mut spans = Vec::new();
        formats::find(value, &mut spans);
        for span in spans {
            self.learned.notice(&value[span]);
        }
        self.learn_private_keys(value);
    }

    /// Remembers a file's secrets, so that they are recognised apart from their names and labels.
    pub fn learn_file(&mut self, name: &str, text: &str) {
        self.learn_private_keys(text);
        // Rails keeps a key alone in such a file.
        if name.ends_with(".key") && names::looks_random(text.trim()) {
            self.learned.notice(text.trim());
        }
        let mut spans = Vec::new();
        assignments::find(text, &mut spans);
        arguments::find(text, &mut spans);
        commands::find(text, &mut spans);
        // In source and in translations, such a name often has a word that must stay readable elsewhere.
        spans.retain(|span| {
            name.starts_with(".env") || text[span.clone()].contains(|it: char| it.is_ascii_digit())
        });
        if names::is_configuration_file(name) {
            entries::find(text, Origin::ConfigurationFile, &mut spans);
        }
        for span in spans {
            self.learned.notice(assignments::without_scheme(&text[span]));
        }
    }

    fn learn_private_keys(&mut self, text: &str) {
        formats::key_lines(text).for_each(|line| self.learned.notice(line));
    }

    /// `text` with each secret replaced by `[redacted: N chars]`. Redacting the result again changes nothing.
    pub fn redact(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for _ in 0..MAX_PASSES {
            let spans = outside_marks(&text, self.find(&text));
            if spans.is_empty() {
                break;
            }
            text = replace(&text, &spans);
        }
        text
    }

    /// Where the secrets are, in order, for a caller that must know what a mark moves.
    pub fn secrets_in(&self, text: &str) -> Vec<Range<usize>> {
        outside_marks(text, self.find(text))
    }

    pub fn mark(secret: &str) -> String {
        mark(secret)
    }

    /// Whether some value would be a secret under this name.
    pub fn may_name_secret(name: &str) -> bool {
        names::secrecy(name).is_some()
    }

    /// Whether a variable's raw value is a secret as a whole. A parser's `token` is short.
    pub fn is_named_secret(name: &str, value: &str) -> bool {
        let is_short = value.len() < 12 && name.trim_start_matches('@') == "token";
        let is_parsed = is_short || is_markup_token(name, value);
        is_secret_entry(name, value) && !is_parsed && !contains_redaction_mark(value)
    }

    /// Redacts every string in `value`, and hides those under secret-looking keys whole.
    pub fn redact_json(&self, value: &mut Value) {
        self.redact_entry("", value);
    }

    fn redact_entry(&self, key: &str, value: &mut Value) {
        match value {
            Value::String(text) if is_secret_entry(key, text) && !contains_redaction_mark(text) => {
                *text = mark(text)
            }
            Value::String(text) => *text = self.redact(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.redact_entry(key, item)),
            Value::Object(entries) => {
                for (key, mut value) in std::mem::take(entries) {
                    self.redact_entry(&key, &mut value);
                    let mut key = self.redact(&key);
                    // Secrets of one length get the same mark.
                    while entries.contains_key(&key) {
                        key.push(' ');
                    }
                    entries.insert(key, value);
                }
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }

    fn find(&self, text: &str) -> Vec<Span> {
        let mut spans = Vec::new();
        // A table of numbers can be megabytes long, and has neither a token's prefix nor a name.
        if !text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'-' | b'.' | b'\t' | b'\n')) {
            formats::find(text, &mut spans);
            assignments::find(text, &mut spans);
            entries::find(text, Origin::Anywhere, &mut spans);
            arguments::find(text, &mut spans);
            commands::find(text, &mut spans);
        }
        self.learned.find(text, &mut spans);
        self.patterns.iter().for_each(|pattern| pattern.find(text, &mut spans));
        spans
    }
}

/// Whether `text` holds a mark, and so must not be written to the user's files in place of the real value.
pub fn contains_redaction_mark(text: &str) -> bool {
    marks(text).next().is_some()
}

/// No credential has spaces or brackets, as `{% if a %}` from a template's tokenizer has.
fn is_markup_token(name: &str, value: &str) -> bool {
    let is_markup = |character: char| character.is_whitespace() || "{}<>()[]".contains(character);
    name.trim_start_matches('@') == "token"
        && assignments::without_scheme(value.trim()).contains(is_markup)
}

fn mark(secret: &str) -> String {
    format!("{MARK_START}{}{MARK_END}", secret.chars().count())
}

fn marks(text: &str) -> impl Iterator<Item = Span> {
    text.match_indices(MARK_START).filter_map(|(start, _)| {
        let digits = start + MARK_START.len();
        let end = run_end(text, digits, |byte| byte.is_ascii_digit());
        (end > digits && text[end..].starts_with(MARK_END)).then_some(start..end + MARK_END.len())
    })
}

/// The spans in order, joined where they touch, and less the marks that are already there.
fn outside_marks(text: &str, mut spans: Vec<Span>) -> Vec<Span> {
    spans.sort_unstable_by_key(|span| span.start);
    spans.dedup_by(|next, joined| {
        let touches = next.start <= joined.end;
        if touches {
            joined.end = joined.end.max(next.end);
        }
        touches
    });
    let mut marks = marks(text).peekable();
    let mut remaining = Vec::new();
    for mut span in spans {
        while let Some(mark) = marks.peek().filter(|mark| mark.start < span.end).cloned() {
            remaining.push(span.start..mark.start);
            span.start = span.start.max(mark.end);
            if mark.end > span.end {
                break;
            }
            marks.next();
        }
        remaining.push(span);
    }
    remaining.retain(|span| span.start < span.end);
    remaining
}

fn replace(text: &str, spans: &[Span]) -> String {
    let mut redacted = String::with_capacity(text.len());
    let mut done = 0;
    for span in spans {
        redacted.push_str(&text[done..span.start]);
        redacted.push_str(&mark(&text[span.clone()]));
        done = span.end;
    }
    redacted + &text[done..]
}

/// Where the bytes from `start` on stop satisfying `belongs`.
fn run_end(text: &str, start: usize, belongs: impl Fn(u8) -> bool) -> usize {
    start + text.as_bytes()[start..].iter().take_while(|&&byte| belongs(byte)).count()
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

/// Whether a word begins at `index`. The letter or digits of an escape such as `\n` or `%3D` are not part of one.
pub(crate) fn starts_word(text: &str, index: usize) -> bool {
    match text.as_bytes()[..index] {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', b'2' | b'3', _] | [] => true,
        [.., previous] => !previous.is_ascii_alphanumeric(),
    }
}
