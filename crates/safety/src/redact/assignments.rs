//! Values that are given a secret-looking name: in Ruby, JSON, YAML, `.env` files, headers and query strings.

use super::entries::is_phrase;
use super::names::{Secrecy, is_path, is_secret_value, looks_random, secrecy};
use super::syntax::string_at;
use super::{MARK_START, Span, is_word_byte, run_end};
use crate::listed;

const SEPARATORS: [&str; 6] = ["=>", "||=", "==", "!=", "=", ":"];
const SCHEMES: [&str; 6] = ["Bearer ", "Basic ", "Token ", "Digest ", "Bot ", "ApiKey "];
const NOT_VALUES: &str =
    "nil null none true false yes no on off ~ undefined string integer text required optional";
/// A rejected value longer than this is not searched for more names, which keeps the scan linear.
const MAX_RESCAN: usize = 256;
const MAX_NAME: usize = 64;

pub(super) fn find(text: &str, spans: &mut Vec<Span>) {
    let bytes = text.as_bytes();
    let mut index = 0;
    while index < bytes.len() {
        let end = run_end(text, index, is_word_byte);
        if end == index {
            index += match bytes[index..] {
                [b'\\', b'n' | b'r' | b't', ..] => 2,
                [b'\\', b'u', b'F', b'E', b'F', b'F', ..] => 6,
                [b'%', b'5', b'B', ..] => 3,
                _ => 1,
            };
            continue;
        }
        let value = Assignment::at(text, index..end).map(|assignment| assignment.value());
        index = match value {
            Some(Found::Secret(span)) => {
                spans.push(span.clone());
                // A header's value runs up to a quote, which may open the value of another name.
                let ends_at_quote = matches!(bytes.get(span.end), Some(b'"' | b'\'' | b'\\'));
                if ends_at_quote { span.end.saturating_sub(MAX_NAME).max(end) } else { span.end }
            }
            Some(Found::Plain(span)) if span.len() > MAX_RESCAN => span.end,
            _ => end,
        };
    }
}

/// The credential of an `Authorization` header. Its scheme is no secret, and a wrong one is a common bug.
pub(super) fn without_scheme(value: &str) -> &str {
    let has = |scheme: &&&str| {
        value.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme))
    };
    SCHEMES.iter().find(has).map_or(value, |scheme| &value[scheme.len()..])
}

/// The length of what joins a name to a value, if `after` starts with such a thing.
fn separator(before: &str, name: &str, after: &str) -> Option<usize> {
    let closed =
        after.strip_prefix("%5D").unwrap_or(after).trim_start_matches(['\\', '"', '\'', ']']);
    let is_quoted = closed.len() < after.len();
    let rest = closed.trim_start_matches(' ');
    let is_spaced = rest.len() < closed.len();
    let follows = |openings: &[&str]| openings.iter().any(|opening| before.ends_with(opening));
    let length = match rest.bytes().next()? {
        b':' if rest.starts_with("::") || follows(&["#<", "::"]) || (is_spaced && !is_quoted) => {
            return None;
        }
        // Rails logs bound values as pairs, and `fetch` takes a default.
        b',' if follows(&[
            "[[\"", "], [\"", "],\n [\"", "[[:", "], [:", "set :", "fetch(\"", "fetch('",
        ]) =>
        {
            1
        }
        b'>' if follows(&["<"]) && !is_spaced => 1,
        // As in SQL and in Ruby's DSLs. Other names are followed by quotations in prose.
        b'"' | b'\'' if is_spaced && !is_quoted && name.eq_ignore_ascii_case("password") => 0,
        first if is_spaced && name.starts_with("--") && first.is_ascii_alphanumeric() => 0,
        _ => SEPARATORS.iter().find(|separator| rest.starts_with(**separator))?.len(),
    };
    Some(after.len() - rest.len() + length)
}

enum Found {
    Secret(Span),
    Plain(Span),
}

struct Assignment<'a> {
    text: &'a str,
    before: &'a str,
    name: &'a str,
    secrecy: Secrecy,
    /// With the spaces around it.
    separator: &'a str,
    value_start: usize,
}

impl<'a> Assignment<'a> {
    fn at(text: &'a str, name: Span) -> Option<Self> {
        let (before, after) = (&text[..name.start], &text[name.end..]);
        let name = &text[name];
        let separator = separator(before, name, after)?;
        let value_start = run_end(text, text.len() - after.len() + separator, |byte| {
            byte == b' ' || byte == b'\t'
        });
        let separator = text[text.len() - after.len()..value_start]
            .trim_start_matches("%5D")
            .trim_start_matches(']');
        // In `"Password: "` the quote after the colon ends a string.
        let is_prompt = ["\"", "'"].iter().any(|quote| {
            before.ends_with(quote)
                && !after.starts_with(quote)
                && text[value_start..].starts_with(quote)
        });
        (!is_prompt).then_some(Self {
            text,
            before,
            name,
            secrecy: secrecy(name)?,
            separator,
            value_start,
        })
    }

    fn value(&self) -> Found {
        let rest = &self.text[self.value_start..];
        let is_header = self.separator.starts_with(':');
        let is_cookie = self.name.to_ascii_lowercase().ends_with("cookie");
        let (span, is_literal) = if let Some(span) = self.quoted() {
            (span, true)
        } else if is_header && (without_scheme(rest).len() < rest.len() || is_cookie) {
            let end = run_end(self.text, self.value_start, |byte| !b"\r\n\\\"'`".contains(&byte));
            (self.value_start..end, true)
        } else if let Some(span) = self.list() {
            (span, true)
        } else if let Some(span) = self.flow_phrase() {
            (span, true)
        } else if self.separator == ">" {
            let end = run_end(self.text, self.value_start, |byte| byte != b'<' && byte != b'\n');
            (self.value_start..end, self.text[end..].starts_with("</"))
        } else {
            let ends: &[u8] = if self.separator == "=" && !self.is_environment() {
                b"\"'`\\&,;>"
            } else {
                b"\"'`\\"
            };
            let end = run_end(self.text, self.value_start, |b| {
                !b.is_ascii_whitespace() && !ends.contains(&b)
            });
            (
                self.value_start..end,
                self.is_bare_literal(&self.text[self.value_start..end], &self.text[end..]),
            )
        };
        let value = without_scheme(&self.text[span.clone()]);
        let secrecy = match self.separator.trim() {
            // This is how a parser reads.
            "==" | "!=" if self.name == "token" => Secrecy::IfRandom,
            // `user: "ann", pass: "sunshine"`.
            ":" if self.secrecy == Secrecy::IfOdd && self.follows_user() => Secrecy::Certain,
            _ if is_cookie && value.contains('=') => Secrecy::Certain,
            _ => self.secrecy,
        };
        if is_literal && is_secret_value(secrecy, value) && !value.starts_with(MARK_START) {
            Found::Secret(span.end - value.len()..span.end)
        } else {
            Found::Plain(span)
        }
    }

    fn follows_user(&self) -> bool {
        let start = self.before.ceil_char_boundary(self.before.len().saturating_sub(MAX_NAME));
        ["user: ", "username: "].iter().any(|name| self.before[start..].contains(name))
    }

    fn quoted(&self) -> Option<Span> {
        let start = self.value_start + usize::from(self.text[self.value_start..].starts_with('+'));
        string_at(self.text, start).map(|(content, _)| content)
    }

    /// An array of strings, which is how Net::HTTP shows a header. A parser's token is often an array too.
    fn list(&self) -> Option<Span> {
        let items =
            self.text[self.value_start..].strip_prefix("[\"").filter(|_| self.name != "token")?;
        let start = self.value_start + 2;
        Some(
            start
                ..start
                    + items[..run_end(items, 0, |byte| byte != b']' && byte != b'\n')]
                        .trim_end_matches('"')
                        .len(),
        )
    }

    /// Several bare words in YAML's braces, as in `{user: ann, password: two words}`.
    fn flow_phrase(&self) -> Option<Span> {
        let near = &self.before
            [self.before.ceil_char_boundary(self.before.len().saturating_sub(MAX_RESCAN))..];
        let opened = near.rsplit(['\n', '}']).next()?.contains('{');
        if !opened || !self.separator.starts_with(": ") {
            return None;
        }
        let rest = &self.text[self.value_start..];
        let rest = &rest[..rest.floor_char_boundary(MAX_RESCAN)];
        let end = rest.find([',', '}', '\n']).filter(|&end| !rest[end..].starts_with('\n'))?;
        let value = rest[..end].trim_end();
        let words: Vec<_> = value.split(' ').collect();
        (words.len() > 1 && is_phrase(&words))
            .then_some(self.value_start..self.value_start + value.len())
    }

    fn is_environment(&self) -> bool {
        self.separator == "="
            && !self.name.contains(char::is_lowercase)
            && !self.before.ends_with(['?', '&'])
    }

    /// Whether a value without quotes is data, as in YAML, and not an expression, as in Ruby.
    fn is_bare_literal(&self, value: &str, after: &str) -> bool {
        let is_short_number = value.len() < 4 && value.bytes().all(|byte| byte.is_ascii_digit());
        let word = value.trim_end_matches([',', ')', '}', ']', '>', ';']);
        let is_variable =
            value.strip_prefix('$').is_some_and(|name| !name.contains(char::is_lowercase));
        let is_reference = is_variable
            || value.starts_with("ENV")
            || value.starts_with(['<', '#'])
            || is_path(value);
        // YAML's `>-` and `!!str`, after which the value comes.
        let is_indicator = value.starts_with("!!")
            || value == "!binary"
            || (value.len() <= 3 && value.starts_with(['|', '>']));
        if is_short_number
            || is_indicator
            || is_reference
            || listed(NOT_VALUES, &word.to_ascii_lowercase())
        {
            return false;
        }
        if self.is_environment() || (self.separator == "=" && self.before.ends_with(['?', '&'])) {
            return true;
        }
        if is_expression(word) || word == self.name {
            return false;
        }
        let after = after.trim_start_matches(' ');
        let ends_line = after.is_empty()
            || after.starts_with(['\r', '\n', '#'])
            || ["\\n", "\\r"].iter().any(|end| after.starts_with(end));
        match self.separator {
            " " => !word.chars().all(char::is_alphabetic),
            "=" => !self.before.ends_with('@') || looks_random(word),
            _ if self.separator.starts_with(": ")
                && self.starts_line()
                && ends_line
                && !value.ends_with(',') =>
            {
                true
            }
            _ => looks_random(word) || is_word_with_digits(word),
        }
    }

    /// Indentation, a list's dash, or the line number that a listing or a search adds may come first.
    fn starts_line(&self) -> bool {
        let before = self.before.trim_end_matches([' ', '\t']);
        let is_margin = |last: char| last.is_ascii_digit() || "\n:|│→-+\u{feff}".contains(last);
        before.is_empty()
            || before.ends_with(is_margin)
            || ["\\n", "\\uFEFF"].iter().any(|start| before.ends_with(start))
    }
}

fn is_expression(value: &str) -> bool {
    let name_end =
        run_end(value, 0, |byte| byte.is_ascii_alphanumeric() || b"_.:&?!".contains(&byte));
    let (name, rest) = value.split_at(name_end);
    let is_call = rest.starts_with(['(', '['])
        || (rest.is_empty() && (name.contains('.') || name.contains("::")));
    let starts_as_code =
        value.starts_with([':', '@', '[', '{', '(', '&', '*', '/', '%']) || value.starts_with("->");
    // Names in code seldom have a digit between two letters, and passwords often do.
    let has_inner_digit = |part: &[u8]| matches!(part, [b'a'..=b'z', b'0'..=b'9', b'a'..=b'z']);
    (starts_as_code || is_call)
        && !looks_random(name)
        && !value.as_bytes().windows(3).any(has_inner_digit)
}

/// Such as `hunter2`. A variable's name seldom has digits.
fn is_word_with_digits(value: &str) -> bool {
    value.len() >= 7
        && !value.contains('_')
        && value.contains(char::is_numeric)
        && !value.starts_with("token")
}
