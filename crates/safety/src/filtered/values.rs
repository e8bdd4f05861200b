//! A set of values that can be searched for in text, however many there are.

use std::collections::BTreeSet;
use std::ops::Bound::{Included, Unbounded};
use std::ops::Range;

use super::MASK;
use crate::redact::{spellings_of, starts_word};

const CUT: &str = "…";
/// How much of a value's start counts as the value when the rest was cut off.
const MIN_BEFORE_CUT: usize = 4;

/// Each spelling of each value, in lower case since SQL and callbacks often change the case.
#[derive(Default)]
pub(super) struct Values(BTreeSet<Vec<u8>>);

impl Values {
    pub(super) fn add(&mut self, value: &str) {
        let value = value.trim();
        if value.is_empty() || value == MASK {
            return;
        }
        if value.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            self.0.insert(value.to_ascii_lowercase().into());
            return;
        }
        let in_sql = [value.replace('\'', "''"), value.replace('\'', "\\'")];
        let spellings = spellings_of(value).into_iter().chain(in_sql);
        self.0.extend(spellings.map(|spelling| spelling.to_ascii_lowercase().into()));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn find(&self, text: &str) -> Vec<Range<usize>> {
        let mut spans: Vec<Range<usize>> = Vec::new();
        if self.is_empty() {
            return spans;
        }
        let lowercase = text.to_ascii_lowercase();
        for (start, _) in text.char_indices() {
            if starts_value(text, start) && spans.last().is_none_or(|last| last.end <= start) {
                let rest = &lowercase[start..];
                let length = self.cut_value(rest).max(self.whole_value(rest));
                spans.extend(length.map(|length| start..start + length));
            }
        }
        spans
    }

    /// The length of the longest value that `text` starts with, and that ends where a word does.
    fn whole_value(&self, text: &str) -> Option<usize> {
        let mut bound = text.as_bytes();
        loop {
            let value = self.before(bound)?;
            let shared = shared_length(value, bound);
            if shared < value.len() {
                bound = &bound[..shared];
            } else if is_distinct(&text[..shared]) || !goes_on(&text[shared..]) {
                return Some(shared);
            } else {
                bound = &bound[..shared - 1];
            }
        }
    }

    fn cut_value(&self, text: &str) -> Option<usize> {
        let after = self.0.range::<[u8], _>((Included(text.as_bytes()), Unbounded)).next();
        let neighbours = self.before(text.as_bytes()).into_iter().chain(after);
        let shared = neighbours.map(|value| shared_length(value, text.as_bytes())).max()?;
        let shared = text.floor_char_boundary(shared);
        let is_cut = text[shared..].trim_start_matches('"').starts_with(CUT);
        (is_cut && shared >= MIN_BEFORE_CUT).then_some(shared)
    }

    fn before(&self, bound: &[u8]) -> Option<&Vec<u8>> {
        self.0.range::<[u8], _>((Unbounded, Included(bound))).next_back()
    }
}

/// Whether the value is unlikely to stand for anything else, as a word or a small number may.
pub(super) fn is_distinct(value: &str) -> bool {
    let is_word = value.chars().all(|character| character.is_alphabetic() || character == '_');
    let is_number = value.chars().all(|character| character.is_ascii_digit() || character == '.');
    !is_word && value.len() >= if is_number { 8 } else { 6 }
}

/// The `5` of `0.5` is no value, and neither is the `0`.
fn starts_value(text: &str, index: usize) -> bool {
    let is_fraction = matches!(text.as_bytes()[..index], [.., b'0'..=b'9', b'.'])
        && text.as_bytes()[index].is_ascii_digit();
    starts_word(text, index) && !is_fraction
}

fn goes_on(rest: &str) -> bool {
    matches!(rest.as_bytes(), [b'.', b'0'..=b'9', ..])
        || rest.starts_with(|next: char| next.is_ascii_alphanumeric())
}

fn shared_length(left: &[u8], right: &[u8]) -> usize {
    left.iter().zip(right).take_while(|(left, right)| left == right).count()
}
