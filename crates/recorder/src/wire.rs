//! The recorder's messages: lists of byte strings, each after its length.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::str::FromStr;

use girb_origin::{Batch, Handover};

pub fn encode(fields: &[&[u8]]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for field in fields {
        bytes.extend((field.len() as u32).to_le_bytes());
        bytes.extend(*field);
    }
    bytes
}

pub struct Fields<'a>(pub &'a [u8]);

impl<'a> Fields<'a> {
    pub fn bytes(&mut self) -> Option<&'a [u8]> {
        let (length, rest) = self.0.split_first_chunk()?;
        let (field, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        self.0 = rest;
        Some(field)
    }

    pub fn text(&mut self) -> Option<String> {
        Some(String::from_utf8_lossy(self.bytes()?).into_owned())
    }

    pub fn lines(&mut self) -> Option<Vec<String>> {
        Some(self.text()?.lines().map(str::to_owned).collect())
    }

    pub fn number<T: FromStr>(&mut self) -> Option<T> {
        self.text()?.parse().ok()
    }

    /// Empty for code that is not in a file.
    pub fn path(&mut self) -> Option<&'a Path> {
        Some(Path::new(OsStr::from_bytes(self.bytes()?)))
    }

    pub fn handover(&mut self, process: String) -> Option<Handover> {
        let (predecessor, position, dropped) = (self.text()?, self.number()?, self.number()?);
        let batch = Batch::decode(self.bytes()?, self.bytes()?, self.bytes()?, self.bytes()?)?;
        Some(Handover { process, predecessor, position, dropped, batch })
    }
}
