//! The user's patterns: Ruby regular expressions, run by an engine that takes linear time.
//!
//! Where that engine lacks a construct, the translation matches more, never less.

use regex::{Regex, RegexBuilder};

use super::Span;

/// A pattern of `c.redact` that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("cannot use the redaction pattern /{pattern}/: {reason}")]
pub struct PatternError {
    pattern: String,
    reason: String,
}

pub(super) struct Pattern {
    pub(super) source: String,
    regex: Regex,
}

impl Pattern {
    pub(super) fn new(source: &str) -> Result<Self, PatternError> {
        let regex = RegexBuilder::new(&Translation::of(source)).multi_line(true).build().map_err(
            |error| {
                let reason = error
                    .to_string()
                    .lines()
                    .last()
                    .unwrap_or_default()
                    .trim_start_matches("error: ")
                    .to_owned();
                PatternError { pattern: source.replace('\n', "\\n"), reason }
            },
        )?;
        Ok(Self { source: source.to_owned(), regex })
    }

    pub(super) fn find(&self, text: &str, spans: &mut Vec<Span>) {
        spans.extend(self.regex.captures_iter(text).map(|found| {
            let whole = found.get_match();
            let marker = |kind: &str| {
                let mut names =
                    self.regex.capture_names().flatten().filter(|name| name.starts_with(kind));
                names.find_map(|name| found.name(name)).map(|place| place.start())
            };
            let start = marker("from").unwrap_or(whole.start());
            start..marker("to").unwrap_or(whole.end()).max(start)
        }));
    }
}

enum Group {
    Plain,
    /// A look-behind that starts the pattern. It is matched, and the group `from` marks where it ends.
    Before,
    /// A look-ahead, and where its translation starts. If it ends the pattern, the group `to` marks that place.
    Ahead(usize),
    /// Any other look-around, which is left out.
    Ignored,
}

#[derive(Default)]
struct Translation {
    output: String,
    groups: Vec<Group>,
    open_classes: usize,
    has_content: bool,
    is_extended: bool,
}

impl Translation {
    fn of(mut source: &str) -> String {
        let mut translation = Self::default();
        while let Some(character) = source.chars().next() {
            source = translation.step(character, &source[character.len_utf8()..]);
        }
        translation.output
    }

    /// Translates the construct that starts with `character`, and returns what is left of `rest`.
    fn step<'a>(&mut self, character: char, rest: &'a str) -> &'a str {
        let in_class = self.open_classes > 0;
        match character {
            '(' if !in_class => return self.open_group(rest),
            ')' if !in_class => self.close_group(rest),
            '\\' => return self.escape(rest),
            '|' if !in_class && self.groups.len() <= 1 => {
                self.output.push('|');
                self.has_content = false;
                return rest;
            }
            '#' if !in_class && self.is_extended => {
                return rest.split_once('\n').map_or("", |(_, after)| after);
            }
            ' ' | '\n' | '\t' if !in_class && self.is_extended => return rest,
            // Ruby's extended mode leaves these alone within a class.
            ' ' | '#' if in_class => self.output.extend(['\\', character]),
            '{' if !in_class && rest.starts_with(',') => self.output.push_str("{0"),
            '{' if !rest.starts_with(|next: char| next.is_ascii_digit())
                && !self.output.ends_with("\\p") =>
            {
                self.output.push_str("\\{");
            }
            _ => {
                self.open_classes += usize::from(character == '[');
                self.open_classes -= usize::from(character == ']' && in_class);
                self.output.push(character);
            }
        }
        self.has_content = true;
        rest
    }

    /// An empty group that records a position. Names may not repeat.
    fn marker(&self, kind: &str) -> String {
        format!("(?<{kind}{}>)", self.output.len())
    }

    fn escape<'a>(&mut self, rest: &'a str) -> &'a str {
        let mut characters = rest.chars();
        let escaped = characters.next();
        let literal = format!("\\{}", String::from_iter(escaped));
        let from = self.marker("from");
        self.has_content = true;
        // Ruby's shorthand classes are ASCII, which also compiles far faster than Unicode's.
        self.output.push_str(match escaped {
            Some('h') => "[[:xdigit:]]",
            Some('H') => "[[:^xdigit:]]",
            Some('w') => "[[:word:]]",
            Some('W') => "[[:^word:]]",
            Some('d') => "[0-9]",
            Some('s') => "[[:space:]]",
            Some('S') => "[[:^space:]]",
            Some('e') => "\\x1b",
            Some('K') => &from,
            Some('<') => "<",
            Some('>') => ">",
            // A pattern written for a whole value has to find that value within other text.
            Some('A') => "\\b{start-half}",
            Some('z' | 'Z') => "\\b{end-half}",
            _ => &literal,
        });
        characters.as_str()
    }

    fn open_group<'a>(&mut self, rest: &'a str) -> &'a str {
        let (group, rest, flags) = match rest.strip_prefix('?').map(|rest| (rest, rest.as_bytes()))
        {
            None => (Group::Plain, rest, String::new()),
            Some((rest, [b'#', ..])) => return rest.split_once(')').map_or("", |(_, after)| after),
            Some((rest, [b'<', b'=', ..])) if !self.has_content => {
                (Group::Before, &rest[2..], String::new())
            }
            Some((rest, [b'<', b'=' | b'!', ..])) => (Group::Ignored, &rest[2..], String::new()),
            Some((rest, [b'=', ..])) => {
                (Group::Ahead(self.output.len()), &rest[1..], String::new())
            }
            Some((rest, [b'!', ..])) => (Group::Ignored, &rest[1..], String::new()),
            Some((rest, [b'>', ..])) => (Group::Plain, &rest[1..], String::new()),
            Some((rest, [b'<', ..])) => {
                (Group::Plain, rest.split_once('>').map_or("", |it| it.1), String::new())
            }
            Some((rest, _)) => {
                let (flags, rest) = rest.split_at(rest.find([':', ')']).unwrap_or(rest.len()));
                // Ruby's `m` lets a dot match a newline.
                let flags = flags.replace('m', "s");
                if flags.contains('x') {
                    self.is_extended =
                        flags.split('-').next().is_some_and(|enabled| enabled.contains('x'));
                }
                if let Some(rest) = rest.strip_prefix(')') {
                    self.output.push_str(&format!("(?{flags})"));
                    return rest;
                }
                (Group::Plain, rest.strip_prefix(':').unwrap_or(rest), flags)
            }
        };
        self.output.push_str(&format!("(?{flags}:"));
        self.groups.push(group);
        rest
    }

    fn close_group(&mut self, rest: &str) {
        self.output.push(')');
        match self.groups.pop() {
            Some(Group::Before) => self.output.push_str(&self.marker("from")),
            Some(Group::Ahead(start)) if rest.chars().all(|c| c == ')') => {
                self.output.insert_str(start, &self.marker("to"))
            }
            Some(Group::Ahead(_) | Group::Ignored) => self.output.push_str("{0}"),
            Some(Group::Plain) | None => {}
        }
    }
}
