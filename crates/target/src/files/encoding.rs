//! A file's bytes as text, and back in the same encoding.

use encoding_rs::{Encoding, SHIFT_JIS, UTF_8};

/// Ruby reads a `coding:` comment only at the very start, so no more is parsed.
const MAX_HEADER_BYTES: usize = 1024;

#[derive(Debug, thiserror::Error)]
#[error(
    "line {line} is not valid {encoding}. It is a binary file, or text that needs a `# coding:` \
     comment with its encoding"
)]
pub struct InvalidText {
    encoding: &'static str,
    line: usize,
    /// With U+FFFD for what is not valid.
    pub lossy: String,
}

/// In the encoding that a byte order mark or Ruby's `coding:` comment names, or else in UTF-8.
pub fn decode(bytes: &[u8]) -> Result<String, InvalidText> {
    let (text, encoding, is_invalid) = declared_encoding(bytes).decode(bytes);
    if !is_invalid {
        return Ok(text.into_owned());
    }
    let valid = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
    let line = valid.matches('\n').count() + 1;
    Err(InvalidText { encoding: encoding.name(), line, lossy: text.into_owned() })
}

fn declared_encoding(bytes: &[u8]) -> &'static Encoding {
    let mut lines = bytes[..bytes.len().min(MAX_HEADER_BYTES)].split(|&byte| byte == b'\n');
    let line = lines.nth(usize::from(bytes.starts_with(b"#!"))).unwrap_or_default().trim_ascii();
    let parsed = line.starts_with(b"#").then(|| ruby_prism::parse(line));
    let mut comments = parsed.iter().flat_map(|parsed| parsed.magic_comments());
    let named = comments.find(|it| it.key().to_ascii_lowercase().ends_with(b"coding"));
    match &named.map(|it| it.value().to_ascii_lowercase()).unwrap_or_default()[..] {
        // Ruby's names, where the web's table lacks them or means Windows-1252.
        b"cp932" => SHIFT_JIS,
        b"ascii" | b"us-ascii" => UTF_8,
        label => Encoding::for_label_no_replacement(label).unwrap_or(UTF_8),
    }
}

/// The text of a file that is to be changed.
pub struct Source {
    pub text: String,
    has_byte_order_mark: bool,
}

impl Source {
    /// Refuses a file that would not come back byte for byte.
    pub fn read(bytes: &[u8]) -> Result<Source, String> {
        let marked = Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
        let text = decode(bytes).map_err(|error| error.to_string())?;
        let source = Source { text, has_byte_order_mark: marked.is_some() };
        if source.encode(&source.text).is_ok_and(|again| again == bytes) {
            return Ok(source);
        }
        let name = marked.unwrap_or_else(|| declared_encoding(bytes)).name();
        Err(format!("it cannot be written back exactly in {name}. Convert it to UTF-8 first"))
    }

    /// The bytes of a new text for the file.
    pub fn encode(&self, text: &str) -> Result<Vec<u8>, String> {
        if self.has_byte_order_mark {
            return Ok(format!("\u{FEFF}{}", text.trim_start_matches('\u{FEFF}')).into_bytes());
        }
        match declared_encoding(text.as_bytes()).encode(text) {
            (bytes, _, false) => Ok(bytes.into_owned()),
            (_, encoding, true) => {
                Err(format!("its encoding, {}, lacks a character of the new text", encoding.name()))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_encodings_that_ruby_reads() {
        for comment in
            ["-*- coding: Shift_JIS -*-", "encoding: cp932\r", "-*- a: b; Coding: sjis -*-"]
        {
            let text = format!("# {comment}\nputs '名前'\n");
            assert_eq!(decode(&SHIFT_JIS.encode(&text).0).unwrap(), text);
        }
        assert_eq!(decode(b"\xEF\xBB\xBFputs 1").unwrap(), "puts 1");
        assert_eq!(decode(b"\xFF\xFEa\0b\0").unwrap(), "ab");
        assert_eq!(decode(b"#!/bin/ruby\n# encoding: iso-8859-1\n\xE9").unwrap().pop(), Some('é'));
    }

    #[test]
    fn what_is_not_valid_names_its_line_and_its_encoding() {
        for (bytes, expected) in [
            (&b"\x7FELF\x02\x01\0\0\xB0"[..], "line 1 is not valid UTF-8. It is a binary file"),
            (b"a\r\ncaf\xE9\n", "line 2 is not valid UTF-8"),
            (b"# a\n# coding: iso-8859-1\n\xE9", "line 3 is not valid UTF-8"),
            (b"# coding: euc-jp\n\xFF", "line 2 is not valid EUC-JP"),
        ] {
            let error = decode(bytes).unwrap_err().to_string();
            assert!(error.starts_with(expected), "{error}");
        }
    }
}
