//! Ruby's strings as text that can be shown.

use std::borrow::Cow;
use std::fmt::Write;

use encoding_rs::Encoding;

pub const UTF_8: &str = "UTF-8";

/// The encoding that Ruby knows by this name.
pub fn encoding_named(name: &str) -> Option<&'static Encoding> {
    let name = if name.eq_ignore_ascii_case("cp932") { "shift_jis" } else { name };
    // On the web, ASCII is a name of Windows-1252.
    Encoding::for_label(name.as_bytes()).filter(|_| !name.to_ascii_uppercase().contains("ASCII"))
}

/// Bytes as UTF-8, with `\xE9` for each that is no character.
pub fn decoded(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        chunk.invalid().iter().for_each(|byte| push_byte(&mut text, *byte));
    }
    text.into()
}

fn push_byte(text: &mut String, byte: u8) {
    let _ = write!(text, "\\x{byte:02X}");
}

/// The bytes of a Ruby string, or of its start.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub bytes: &'a [u8],
    pub encoding: &'a str,
    pub is_cut: bool,
}

impl<'a> Text<'a> {
    pub fn decode(self) -> Cow<'a, str> {
        self.characters().unwrap_or_else(|| decoded(self.bytes))
    }

    /// As `inspect` writes it, with at most `length` characters.
    pub fn quoted(self, length: usize) -> String {
        let mut pieces: Vec<Result<char, u8>> = Vec::new();
        match self.characters() {
            Some(text) => pieces.extend(text.chars().map(Ok)),
            None if self.encoding == UTF_8 => self.bytes.utf8_chunks().for_each(|chunk| {
                pieces.extend(chunk.valid().chars().map(Ok));
                pieces.extend(chunk.invalid().iter().copied().map(Err));
            }),
            None => pieces.extend(
                self.bytes.iter().map(|&it| if it.is_ascii() { Ok(it as char) } else { Err(it) }),
            ),
        }
        let mut out = String::from('"');
        for (index, piece) in pieces.iter().take(length).enumerate() {
            let opens = || matches!(pieces.get(index + 1), Some(Ok('{' | '$' | '@')));
            match *piece {
                Ok(special @ ('"' | '\\')) => out.extend(['\\', special]),
                Ok('#') if opens() => out += "\\#",
                Ok(character) => push_visible(&mut out, character),
                Err(byte) => push_byte(&mut out, byte),
            }
        }
        if self.is_cut || pieces.len() > length {
            out.push('…');
        }
        out + "\""
    }

    /// What follows a string that is in neither UTF-8 nor its ASCII part.
    pub fn label(self) -> String {
        match self.encoding {
            UTF_8 => String::new(),
            "US-ASCII" if self.bytes.is_ascii() => String::new(),
            "ASCII-8BIT" => " (BINARY)".to_owned(),
            other => format!(" ({other})"),
        }
    }

    fn characters(self) -> Option<Cow<'a, str>> {
        let encoding = encoding_named(self.encoding)?;
        // The cut may have gone through a character.
        let ends =
            (0..if self.is_cut { 4 } else { 1 }).filter_map(|it| self.bytes.len().checked_sub(it));
        ends.into_iter().find_map(|end| {
            encoding.decode_without_bom_handling_and_without_replacement(&self.bytes[..end])
        })
    }
}

fn push_visible(out: &mut String, character: char) {
    let is_invisible = matches!(
        character,
        '\u{a0}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{feff}'
    );
    match character {
        '\n' | '\r' | '\t' => out.extend(character.escape_default()),
        _ if is_invisible || character.is_control() => {
            let _ = write!(out, "\\u{:04X}", character as u32);
        }
        _ => out.push(character),
    }
}

/// Makes control characters and invisible ones visible.
pub fn printable(text: &str) -> String {
    let mut out = String::new();
    text.chars().for_each(|character| push_visible(&mut out, character));
    out
}

pub fn shortened(text: &str, length: usize) -> String {
    match text.char_indices().nth(length) {
        Some((end, _)) => printable(text[..end].trim_end_matches('…')) + "…",
        None => printable(text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(bytes: &[u8], encoding: &str, is_cut: bool) -> String {
        let text = Text { bytes, encoding, is_cut };
        text.quoted(20) + &text.label()
    }

    #[test]
    fn strings_show_their_escapes_and_any_other_encoding() {
        assert_eq!(shown(b"a\"\\\n#{b}", UTF_8, false), r#""a\"\\\n\#{b}""#);
        assert_eq!(shown(b"caf\xE9", UTF_8, false), r#""caf\xE9""#);
        assert_eq!(shown(b"caf\xE9", "ISO-8859-1", false), "\"café\" (ISO-8859-1)");
        assert_eq!(shown("é".as_bytes(), "ASCII-8BIT", false), r#""\xC3\xA9" (BINARY)"#);
        assert_eq!(shown(b"12", "US-ASCII", false), "\"12\"");
    }

    #[test]
    fn a_cut_through_a_character_is_no_invalid_byte() {
        assert_eq!(shown(b"caf\xC3", UTF_8, true), "\"caf…\"");
    }
}
