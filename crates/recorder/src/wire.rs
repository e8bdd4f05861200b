//! The recorder's messages: lists of byte strings, each after its length.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::str::FromStr;

use girb_trace::{Batch, Delivery, decoded};

pub fn encode(fields: &[&[u8]]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for field in fields {
        bytes.extend((field.len() as u32).to_le_bytes());
        bytes.extend(*field);
    }
    bytes
}

pub fn numbers(numbers: impl IntoIterator<Item = u32>) -> Vec<u8> {
    numbers.into_iter().flat_map(u32::to_le_bytes).collect()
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
        Some(decoded(self.bytes()?).into_owned())
    }

    /// A field that holds fields.
    pub fn list(&mut self) -> Option<Vec<String>> {
        let mut inner = Fields(self.bytes()?);
        Some(std::iter::from_fn(|| inner.text()).collect())
    }

    pub fn number<T: FromStr>(&mut self) -> Option<T> {
        self.text()?.parse().ok()
    }

    /// Empty for code that is not in a file.
    pub fn path(&mut self) -> Option<&'a Path> {
        Some(Path::new(OsStr::from_bytes(self.bytes()?)))
    }

    pub fn delivery(&mut self) -> Option<Delivery> {
        let (predecessor, number) = (self.text()?, self.number()?);
        Some(Delivery {
            predecessor,
            number,
            lasting: self.batch()?.into(),
            recent: self.batch()?.into(),
        })
    }

    fn batch(&mut self) -> Option<Batch> {
        Batch::decode([self.bytes()?, self.bytes()?, self.bytes()?, self.bytes()?, self.bytes()?])
    }
}
