//! What has left the conversation, or never fitted in it, and can still be looked up.

use std::collections::VecDeque;
use std::sync::Mutex;

/// Each shelf drops its oldest entries past this size.
const SHELF_BYTES: usize = 2 << 20;

#[derive(Default)]
pub struct Journal {
    /// Output that was cut.
    pub outputs: Shelf,
    /// Each question with its answer.
    pub answers: Shelf,
}

/// Texts numbered from 1. They have passed the gate.
#[derive(Default)]
pub struct Shelf(Mutex<Entries>);

#[derive(Default)]
struct Entries {
    texts: VecDeque<String>,
    dropped: usize,
    bytes: usize,
}

impl Shelf {
    /// Returns the text's number.
    pub fn keep(&self, text: String) -> usize {
        let mut entries = self.0.lock().expect("not poisoned");
        entries.bytes += text.len();
        entries.texts.push_back(text);
        while entries.bytes > SHELF_BYTES && entries.texts.len() > 1 {
            entries.bytes -= entries.texts.pop_front().map_or(0, |oldest| oldest.len());
            entries.dropped += 1;
        }
        entries.dropped + entries.texts.len()
    }

    pub fn get(&self, number: usize) -> Option<String> {
        let entries = self.0.lock().expect("not poisoned");
        entries.texts.get(number.checked_sub(entries.dropped + 1)?).cloned()
    }

    /// The number and first line of each text that is still kept.
    pub fn headings(&self) -> Vec<(usize, String)> {
        let entries = self.0.lock().expect("not poisoned");
        let first_lines = entries.texts.iter().map(|text| text.lines().next().unwrap_or("").into());
        (entries.dropped + 1..).zip(first_lines).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_stay_valid_when_old_entries_are_dropped() {
        let shelf = Shelf::default();
        let numbers = ["a", "b", "c"].map(|letter| shelf.keep(letter.repeat(SHELF_BYTES / 2)));
        assert_eq!(numbers, [1, 2, 3]);
        assert_eq!(shelf.get(1), None);
        assert!(shelf.get(3).unwrap().starts_with('c'));
    }
}
