//! The bits of syntax that several finders read: string literals, and the margins of listings.

use super::{Span, run_end};

/// A margin is looked for in this much of a line.
const MAX_MARGIN: usize = 256;

/// The content of the string literal that opens at `start`, and where the literal ends.
/// It may be inside another string, where its quotes are escaped, and it may have been cut off.
pub(super) fn string_at(text: &str, start: usize) -> Option<(Span, usize)> {
    let bytes = text.as_bytes();
    let opening = run_end(text, start, |byte| byte == b'\\');
    let quote = *bytes.get(opening).filter(|byte| b"\"'".contains(byte))?;
    let escapes = opening - start;
    let mut backslashes = 0;
    for (index, &byte) in bytes.iter().enumerate().skip(opening + 1) {
        if byte == quote && backslashes % (2 * escapes + 2) == escapes {
            return Some((opening + 1..index - escapes, index + 1));
        }
        if byte == b'\n' || bytes[index..].starts_with(b"\r\n") {
            return Some((opening + 1..index, index));
        }
        backslashes = if byte == b'\\' { backslashes + 1 } else { 0 };
    }
    Some((opening + 1..bytes.len(), bytes.len()))
}

/// The length of what a listing or a search puts before a line: `=> 12| `, `app/a.yml:12:`, `a.yml-12-`.
pub(super) fn margin_of(line: &str) -> usize {
    let line = &line[..line.floor_char_boundary(MAX_MARGIN)];
    let rest = line.trim_start_matches([' ', '=', '>']);
    let word = rest.split(' ').next().unwrap_or_default();
    let numbered = |from: usize, marks: &[&str]| {
        let end = run_end(rest, from, |byte| byte.is_ascii_digit());
        let mark = marks.iter().find(|mark| end > from && rest[end..].starts_with(**mark))?;
        Some(end + mark.len())
    };
    let after_path = || {
        let mut marks = word.match_indices([':', '-']).filter(|(at, _)| word[..*at].contains('.'));
        marks.find_map(|(at, mark)| numbered(at + 1, &[mark]))
    };
    match numbered(0, &["| ", "|", " | ", ": ", ":", "\t", "→", "│"]).or_else(after_path) {
        Some(length) => line.len() - rest.len() + length,
        None => 0,
    }
}
