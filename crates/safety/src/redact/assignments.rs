//! Values that are given a secret-looking name: in Ruby, JSON, YAML, `.env` files, headers and query strings.

use super::names::{Secrecy, is_path, is_secret_value, looks_random, secrecy};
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
                [b'\\', b'n' | b't', ..] => 2,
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
        } else if let Some(span) = self.block_scalar().or_else(|| self.list()) {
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
            _ if is_cookie && value.contains('=') => Secrecy::Certain,
            _ => self.secrecy,
        };
        if is_literal && is_secret_value(secrecy, value) && !value.starts_with(MARK_START) {
            Found::Secret(span.end - value.len()..span.end)
        } else {
            Found::Plain(span)
        }
    }

    /// A string may be inside another one, where its quotes are escaped, and it may have been cut off.
    fn quoted(&self) -> Option<Span> {
        let bytes = self.text.as_bytes();
        let start = self.value_start + usize::from(self.text[self.value_start..].starts_with('+'));
        let opening = run_end(self.text, start, |byte| byte == b'\\');
        let quote = *bytes.get(opening).filter(|byte| b"\"'".contains(byte))?;
        let escapes = opening - start;
        let mut backslashes = 0;
        for (index, &byte) in bytes.iter().enumerate().skip(opening + 1) {
            if byte == quote && backslashes % (2 * escapes + 2) == escapes {
                return Some(opening + 1..index - escapes);
            }
            if byte == b'\n' {
                return Some(opening + 1..index);
            }
            backslashes = if byte == b'\\' { backslashes + 1 } else { 0 };
        }
        Some(opening + 1..bytes.len())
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

    /// The lines under YAML's `name: |`.
    fn block_scalar(&self) -> Option<Span> {
        let header_end = run_end(self.text, self.value_start, |byte| b"|>-+".contains(&byte));
        let lines =
            self.text[header_end..].strip_prefix('\n').filter(|_| header_end > self.value_start)?;
        let indent = &lines[..run_end(lines, 0, |byte| byte == b' ')];
        if indent.len() <= self.before.len() - self.before.trim_end_matches(' ').len() {
            return None;
        }
        let length: usize = lines
            .split_inclusive('\n')
            .take_while(|line| line.starts_with(indent))
            .map(str::len)
            .sum();
        let start = header_end + 1 + indent.len();
        Some(start..start + lines[indent.len()..length].trim_end().len())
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
        if is_short_number || is_reference || listed(NOT_VALUES, &word.to_ascii_lowercase()) {
            return false;
        }
        if self.is_environment() || (self.separator == "=" && self.before.ends_with(['?', '&'])) {
            return true;
        }
        if is_expression(word) || word == self.name {
            return false;
        }
        let after = after.trim_start_matches(' ');
        let ends_line =
            after.is_empty() || after.starts_with(['\r', '\n', '#']) || after.starts_with("\\n");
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
        let is_margin = |last: char| last.is_ascii_digit() || "\n:|│→-+".contains(last);
        before.is_empty() || before.ends_with(is_margin) || before.ends_with("\\n")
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
