//! Entries of YAML, `.env`, INI and properties files whose values have several words or several lines.

use super::names::{Secrecy, is_path, is_secret_value, secrecy};
use super::syntax::margin_of;
use super::{MARK_START, Span, is_word_byte, run_end};
use crate::listed;

/// A quotation or a continued line is followed no further, which keeps the scan linear.
const MAX_LINES: usize = 100;
const BYTE_ORDER_MARKS: [&str; 3] = ["\u{feff}", "\\uFEFF", "\\xEF\\xBB\\xBF"];

const NOT_VALUES: &str = "nil null none true false yes no on off undefined required optional";
/// How a message about a secret starts, as in `Password: can't be blank`.
const MESSAGE_STARTS: &str = "can't cannot is isn't must should doesn't does has was not invalid missing required \
    expired too unknown unexpected bad wrong incorrect";
const RUBY_WORDS: &str = "if unless rescue do then end nil self yield await";
/// What follows a variable that is set for one command.
const COMMANDS: &str = "psql pg_* mysql* mariadb* redis-cli mongo* bundle rails rake rspec ruby irb puma sidekiq \
    docker* kubectl kamal cap heroku git gh gem npm yarn node python* curl make env sudo sh bash aws girb";

/// How sure it is that the text is configuration.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    /// It may be code or prose too, and may be quoted or numbered.
    Anywhere,
    ConfigurationFile,
}

#[derive(Clone)]
struct Line {
    /// Without its margin, its indentation and its ending.
    content: Span,
    indent: usize,
}

struct Entry<'a> {
    name: &'a str,
    secrecy: Secrecy,
    /// With the spaces around it.
    separator: &'a str,
    /// The rest of the line.
    value: Span,
    /// The column of the name. Lines that are indented further go on with the value.
    column: usize,
}

pub(super) fn find(text: &str, origin: Origin, spans: &mut Vec<Span>) {
    let lines = lines_of(text, origin);
    let mut is_certain = origin == Origin::ConfigurationFile;
    let mut index = 0;
    while let Some(line) = lines.get(index) {
        index += 1;
        let content = &text[line.content.clone()];
        if origin == Origin::Anywhere {
            is_certain = is_section(content) || (is_certain && !listed(RUBY_WORDS, content));
        }
        let given_name = index.checked_sub(2).and_then(|above| name_for(text, &lines[above], line));
        let Some(entry) = Entry::on(text, line, given_name, is_certain) else { continue };
        let (parts, more_lines) =
            entry.parts(text, &lines[index..], is_certain || given_name.is_some());
        index += more_lines;
        let is_secret = |part: &Span| {
            let value = &text[part.clone()];
            is_secret_value(entry.secrecy, value) && !value.starts_with(MARK_START)
        };
        spans.extend(parts.into_iter().filter(is_secret));
    }
}

/// Kubernetes and its like put a variable's `name:` on the line above its `value:`.
fn name_for<'a>(text: &'a str, above: &Line, line: &Line) -> Option<&'a str> {
    let name = text[above.content.clone()].trim_start_matches(['-', ' ']).strip_prefix("name: ")?;
    text[line.content.clone()].starts_with("value:").then(|| name.trim_matches(['"', '\'']))
}

/// Such as `[database]`, which only an INI file has on a line of its own.
fn is_section(line: &str) -> bool {
    let name = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or_default();
    name.starts_with(char::is_alphabetic)
        && name.bytes().all(|byte| is_word_byte(byte) || b" .".contains(&byte))
}

/// Lines also end where `inspect` or JSON has written a line's end, or has started an array's next string.
fn lines_of(text: &str, origin: Origin) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut start = 0;
    for whole in text.split_inclusive('\n') {
        let is_inspected = origin == Origin::Anywhere
            && (whole.contains("\\n") || whole.trim_start().starts_with(['"', '[']));
        if is_inspected {
            let before = lines.len();
            lines.extend(quoted_lines(text, start..start + whole.len()));
            if lines.len() > before + 1 {
                start += whole.len();
                continue;
            }
        }
        lines.push(Line::within(text, start..start + whole.len()));
        start += whole.len();
    }
    lines
}

/// The lines inside the strings of one line of text.
fn quoted_lines(text: &str, whole: Span) -> Vec<Line> {
    let bytes = &text.as_bytes()[..whole.end];
    let (mut lines, mut opened, mut index) = (Vec::new(), None, whole.start);
    while index < whole.end {
        let length = match (&bytes[index..], opened) {
            ([b'\\', b'r', b'\\', b'n', ..], Some(_)) => 4,
            ([b'\\', b'n', ..], Some(_)) => 2,
            ([b'"', ..], _) => 1,
            ([b'\\', _, ..], _) => {
                index += 2;
                continue;
            }
            _ => {
                index += 1;
                continue;
            }
        };
        lines.extend(
            opened.filter(|&from| from < index).map(|from| Line::within(text, from..index)),
        );
        index += length;
        opened = (length > 1 || opened.is_none()).then_some(index);
    }
    lines.extend(opened.map(|from| Line::within(text, from..whole.end)));
    lines
}

impl Line {
    fn within(text: &str, span: Span) -> Line {
        let whole = text[span.clone()].trim_end();
        let rest = &whole[margin_of(whole)..];
        let rest = BYTE_ORDER_MARKS.iter().find_map(|mark| rest.strip_prefix(mark)).unwrap_or(rest);
        let content = rest.trim_start();
        let end = span.start + whole.len();
        Line { content: end - content.len()..end, indent: rest.len() - content.len() }
    }
}

impl<'a> Entry<'a> {
    fn on(text: &'a str, line: &Line, given_name: Option<&str>, is_certain: bool) -> Option<Self> {
        let content = &text[line.content.clone()];
        // A secret that is commented out is still one, but elsewhere a comment is prose.
        let lead_ins: &[char] =
            if is_certain { &['-', '+', ' ', '#', ';'] } else { &['-', '+', ' '] };
        let key = content.trim_start_matches(lead_ins);
        let column = line.indent + content.len() - key.len();
        let key = key.strip_prefix("export ").unwrap_or(key).trim_start_matches(['"', '\'', ':']);
        let (name, rest) = key.split_at(run_end(key, 0, |byte| is_word_byte(byte) || byte == b'.'));
        let rest = rest.strip_prefix(['"', '\'']).unwrap_or(rest);
        let value = match rest.trim_start().strip_prefix([':', '=']) {
            Some(value) if value.starts_with(['=', ':', '~']) => return None,
            Some(value) => value,
            // A properties file needs only a space.
            None if is_certain && name.contains('.') && rest.starts_with(' ') => rest,
            None => return None,
        };
        let value = value.trim_start();
        Some(Entry {
            name,
            secrecy: secrecy(given_name.unwrap_or(name)).filter(|it| *it != Secrecy::IfRandom)?,
            separator: &rest[..rest.len() - value.len()],
            value: line.content.end - value.len()..line.content.end,
            column,
        })
    }

    /// The pieces of the value, one for each line, and how many of the lines below it takes.
    fn parts(&self, text: &str, below: &[Line], is_certain: bool) -> (Vec<Span>, usize) {
        let is_yaml = self.separator.starts_with(':');
        let mut value = self.value.clone();
        // A tag or an anchor, as in `!!str` and `&shared`.
        if let Some((tag, rest)) = text[value.clone()].split_once(' ')
            && is_yaml
            && tag.starts_with(['!', '&'])
        {
            value.start = value.end - rest.trim_start().len();
        }
        let first = &text[value.clone()];
        if first.starts_with(['"', '\'']) {
            return quotation(text, value, below, is_certain);
        }
        let is_deeper = |line: &&Line| line.indent > self.column || line.content.is_empty();
        let nested = || below.iter().take_while(is_deeper).map(|line| line.content.clone());
        if is_yaml && is_block_header(first) {
            return (nested().collect(), nested().count());
        }
        let mut parts = vec![value];
        if is_yaml {
            let is_scalar = |part: &Span| !is_mapping(&text[part.clone()]);
            parts.extend(nested().take_while(is_scalar));
        } else {
            let continued = |part: &Span| text[part.clone()].ends_with('\\');
            while let Some(line) = below
                .get(parts.len() - 1)
                .filter(|_| parts.len() <= MAX_LINES && parts.last().is_some_and(continued))
            {
                parts.push(line.content.clone());
            }
        }
        let more_lines = parts.len() - 1;
        let is_environment = self.separator == "=";
        let mut parts: Vec<_> = parts.into_iter().map(|part| bare(text, part, is_yaml)).collect();
        parts.retain(|part| !part.is_empty());
        let words: Vec<_> = parts.iter().flat_map(|it| text[it.clone()].split(' ')).collect();
        let is_data = match words[..] {
            [] => false,
            [word] if listed(NOT_VALUES, &word.to_ascii_lowercase()) || is_path(word) => false,
            [word, ..] if word.starts_with(['$', '*', '<', '{']) => false,
            _ if is_certain => !words[0].starts_with('['),
            // One word on the line of its name is found as an assignment.
            [_] if more_lines == 0 => false,
            [_, second, ..] if is_environment && is_command(second) => false,
            _ if is_environment && !self.name.contains(char::is_lowercase) => true,
            _ => is_phrase(&words),
        };
        if is_data { (parts, more_lines) } else { (Vec::new(), 0) }
    }
}

/// Such as `|`, `>-` and `|2 # note`.
fn is_block_header(value: &str) -> bool {
    let header = value.split(" #").next().unwrap_or_default().trim_end();
    header.strip_prefix(['|', '>']).is_some_and(|rest| {
        rest.len() <= 2 && rest.bytes().all(|byte| byte.is_ascii_digit() || b"+-".contains(&byte))
    })
}

fn is_mapping(line: &str) -> bool {
    line.ends_with(':') || line.contains(": ") || line.starts_with('#')
}

/// A line of a value without its comment, a list's dash, or the backslash that continues it.
fn bare(text: &str, part: Span, is_yaml: bool) -> Span {
    let whole = &text[part.clone()];
    let line = whole.strip_prefix("- ").filter(|_| is_yaml).unwrap_or(whole);
    let start = part.end - line.len();
    let kept =
        if line.starts_with("# ") { "" } else { line.split(" #").next().unwrap_or_default() };
    start..start + kept.trim_end_matches('\\').trim_end().len()
}

/// A quoted value, which may go on for lines, and in which YAML writes a `'` twice.
fn quotation(text: &str, value: Span, below: &[Line], is_certain: bool) -> (Vec<Span>, usize) {
    let opening = &text[value.start..=value.start];
    let triple = opening.repeat(3);
    let quote = if text[value.clone()].starts_with(&triple) { &triple } else { opening };
    let first = value.start + quote.len()..value.end;
    let lines = below.iter().take(MAX_LINES).map(|line| line.content.clone());
    let mut parts = Vec::new();
    for part in [first].into_iter().chain(lines) {
        let line = &text[part.clone()];
        let Some(end) = closing(line, quote) else {
            parts.push(part);
            continue;
        };
        let after = line[end + quote.len()..].trim_start();
        if !after.is_empty() && !after.starts_with('#') {
            break;
        }
        parts.push(part.start..part.start + end);
        let more_lines = parts.len() - 1;
        // Other strings on one line are found as assignments, which know a header's scheme.
        let is_new = is_certain || more_lines > 0 || quote.len() > 1 || line[..end].contains("''");
        return (if is_new { parts } else { Vec::new() }, more_lines);
    }
    (Vec::new(), 0)
}

fn closing(line: &str, quote: &str) -> Option<usize> {
    let mut index = 0;
    while index < line.len() {
        match &line.as_bytes()[index..] {
            [b'\\', ..] if quote != "'" => index += 2,
            [b'\'', b'\'', ..] if quote == "'" => index += 2,
            rest if rest.starts_with(quote.as_bytes()) => return Some(index),
            _ => index += 1,
        }
    }
    None
}

fn is_command(word: &str) -> bool {
    listed(COMMANDS, word) || word.contains(['=', '/']) || listed("&& || | \\", word)
}

/// Whether words are neither Ruby nor a message.
pub(super) fn is_phrase(words: &[&str]) -> bool {
    let is_code = |word: &&str| {
        let is_operator = !word.contains(char::is_alphanumeric) && !listed("& -", word);
        let is_call = word.trim_end_matches('.').contains('.') && !word.contains(char::is_numeric);
        is_operator
            || is_call
            || listed(RUBY_WORDS, word)
            || word.contains(['(', ')', '[', ']', '{', '}', '"', '_', '`'])
            || word.starts_with([':', '@', '\''])
            || word.ends_with(':')
    };
    let is_argument = words.last().is_some_and(|last| last.ends_with(','));
    !is_argument && !listed(MESSAGE_STARTS, &words[0].to_lowercase()) && !words.iter().any(is_code)
}
