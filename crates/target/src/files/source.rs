//! A file's text, with what it takes to write it back in the same encoding.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, X_USER_DEFINED};

use super::text::{declared_encoding, decode};

pub struct Source {
    pub text: String,
    /// The encoding that a byte order mark named.
    marked: Option<&'static Encoding>,
    /// False when the bytes do not survive decoding. `text` then has a stand-in for each that is not ASCII.
    valid: bool,
}

impl Source {
    /// `None` for a binary file.
    pub fn read(bytes: &[u8]) -> Option<Source> {
        let marked = Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
        let source = Source { text: decode(bytes)?, marked, valid: true };
        if source.encode(&source.text).is_ok_and(|again| again == bytes) {
            return Some(source);
        }
        let text = X_USER_DEFINED.decode_without_bom_handling(bytes).0.into_owned();
        Some(Source { text, marked, valid: false })
    }

    /// The bytes of a changed copy of [`Source::text`].
    pub fn encode_edited(&self, text: &str) -> Result<Vec<u8>, String> {
        if self.valid {
            return self.encode(text);
        }
        strictly(X_USER_DEFINED, text)
            .ok_or_else(|| "it is not valid in its encoding, so only ASCII can be added".into())
    }

    /// The bytes of a whole new text, which may have been made from a lossy reading of the file.
    pub fn encode_replacement(&self, text: &str) -> Result<Vec<u8>, String> {
        if !self.valid && text.contains(char::REPLACEMENT_CHARACTER) {
            return Err("it has bytes that are not valid text, and this would lose them. \
                Edit it instead"
                .into());
        }
        self.encode(text)
    }

    fn encode(&self, text: &str) -> Result<Vec<u8>, String> {
        let marked = || format!("\u{FEFF}{}", text.trim_start_matches('\u{FEFF}'));
        match self.marked {
            Some(encoding) if encoding == UTF_16LE => {
                Ok(marked().encode_utf16().flat_map(u16::to_le_bytes).collect())
            }
            Some(encoding) if encoding == UTF_16BE => {
                Ok(marked().encode_utf16().flat_map(u16::to_be_bytes).collect())
            }
            Some(_) => Ok(marked().into_bytes()),
            None => {
                let encoding = declared_encoding(text.as_bytes()).unwrap_or(UTF_8);
                strictly(encoding, text).ok_or_else(|| {
                    format!("its encoding, {}, lacks a character of the new text", encoding.name())
                })
            }
        }
    }
}

fn strictly(encoding: &'static Encoding, text: &str) -> Option<Vec<u8>> {
    let (bytes, _, had_errors) = encoding.encode(text);
    (!had_errors).then(|| bytes.into_owned())
}
