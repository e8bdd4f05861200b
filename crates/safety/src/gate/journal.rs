//! What has left the conversation, or never fitted in it, and can still be looked up.

use std::collections::{BTreeMap, VecDeque};
use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::os::unix::fs::FileExt;
use std::sync::{Mutex, MutexGuard};

use crate::cutting::ends_around;

/// Past this, a shelf moves its oldest texts to a file that has no name and ends with the process.
const MEMORY_BYTES: usize = 512 << 10;
/// The file is a ring, so past this the oldest texts are dropped.
const FILE_BYTES: u64 = 256 << 20;
const HEADING_BYTES: usize = 120;
const CITATION: &str = "action get_output, id ";
const SMALLEST_ID: usize = 10_000_000;

#[derive(Default)]
pub struct Journal {
    /// Output that was cut.
    pub outputs: Shelf,
    /// Each question with its steps and its answer.
    pub answers: Shelf,
}

impl Journal {
    pub const LARGEST_ID: usize = 99_999_999;

    /// Cuts the middle out of a long text, and leaves a note on how to get all of it.
    ///
    /// The id comes from the text, so it is the same in every process that shares a saved conversation.
    pub fn cut(&self, text: String, limit: usize) -> String {
        if text.len() <= limit {
            return text;
        }
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        let ids = (0..).map(|attempt| hasher.hash_one((attempt, &text)) as usize);
        let id = ids
            .map(|hash| SMALLEST_ID + hash % (Journal::LARGEST_ID - SMALLEST_ID))
            .find(|id| self.outputs.get(*id).is_none_or(|kept| kept == text))
            .expect("endless");
        let shown = without_middle(&text, limit, id);
        self.outputs.keep_as(id, text);
        shown
    }

    /// The outputs that the notes in `text` lead to, up to `limit` bytes of them.
    pub fn cited_in(&self, text: &str, mut limit: usize) -> BTreeMap<usize, String> {
        let mut outputs = BTreeMap::new();
        let mut ids = VecDeque::from(citations(text));
        while let Some(id) = ids.pop_front() {
            let output = self.outputs.get(id).filter(|_| !outputs.contains_key(&id));
            if let Some(output) = output.filter(|output| output.len() <= limit) {
                limit -= output.len();
                ids.extend(citations(&output));
                outputs.insert(id, output);
            }
        }
        outputs
    }

    pub fn clear(&self) {
        *self.outputs.entries() = Entries::default();
        *self.answers.entries() = Entries::default();
    }
}

pub fn without_middle(text: &str, limit: usize, id: usize) -> String {
    if text.len() <= limit {
        return text.to_owned();
    }
    let size = text.len();
    let note =
        format!("\n[… cut from {size} bytes; get_session_history has it: {CITATION}{id} …]\n");
    ends_around(text, limit.saturating_sub(note.len()), &note)
}

fn citations(text: &str) -> Vec<usize> {
    text.split(CITATION).skip(1).filter_map(|rest| rest.split(' ').next()?.parse().ok()).collect()
}

/// Texts by number. They have passed the gate.
#[derive(Default)]
pub struct Shelf(Mutex<Entries>);

#[derive(Default)]
struct Entries {
    numbered: usize,
    /// Oldest first, as is `filed`.
    held: VecDeque<(usize, String)>,
    held_bytes: usize,
    filed: VecDeque<Filed>,
    file: Option<File>,
}

struct Filed {
    number: usize,
    start: u64,
    bytes: usize,
}

impl Shelf {
    /// Returns the text's number. They count from 1.
    pub fn keep(&self, text: String) -> usize {
        let mut entries = self.entries();
        entries.numbered += 1;
        let number = entries.numbered;
        entries.hold(number, text);
        number
    }

    /// Does nothing if the number is taken.
    pub fn keep_as(&self, number: usize, text: String) {
        let mut entries = self.entries();
        if entries.read(number, 0).is_none() {
            entries.hold(number, text);
        }
    }

    pub fn get(&self, number: usize) -> Option<String> {
        self.entries().read(number, usize::MAX)
    }

    /// The number and the start of the first line of each text that `keep` numbered.
    pub fn headings(&self) -> Vec<(usize, String)> {
        let entries = self.entries();
        let headings = (1..=entries.numbered).filter_map(|number| {
            let start = entries.read(number, HEADING_BYTES)?;
            Some((number, start.lines().next().unwrap_or_default().to_owned()))
        });
        headings.collect()
    }

    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().expect("not poisoned")
    }
}

impl Entries {
    fn hold(&mut self, number: usize, mut text: String) {
        text.shrink_to_fit();
        self.held_bytes += text.len();
        self.held.push_back((number, text));
        while self.held_bytes > MEMORY_BYTES && self.held.len() > 1 {
            let (number, oldest) = self.held.pop_front().expect("there are several");
            self.held_bytes -= oldest.len();
            // On a full disk the text is dropped, and a lookup says that it is not kept.
            self.file_away(number, &oldest).ok();
        }
    }

    fn file_away(&mut self, number: usize, text: &str) -> io::Result<()> {
        let file = match &self.file {
            Some(file) => file,
            None => self.file.insert(tempfile::tempfile()?),
        };
        let next = self.filed.back().map_or(0, |last| last.start + last.bytes as u64);
        let start = if next < FILE_BYTES { next } else { 0 };
        let end = start + text.len() as u64;
        self.filed.retain(|old| old.start >= end || old.start + old.bytes as u64 <= start);
        file.write_all_at(text.as_bytes(), start)?;
        self.filed.push_back(Filed { number, start, bytes: text.len() });
        Ok(())
    }

    fn read(&self, number: usize, limit: usize) -> Option<String> {
        if let Some((_, text)) = self.held.iter().find(|(held, _)| *held == number) {
            return Some(text[..text.floor_char_boundary(limit)].to_owned());
        }
        let filed = self.filed.iter().find(|filed| filed.number == number)?;
        let mut bytes = vec![0; filed.bytes.min(limit)];
        self.file.as_ref()?.read_exact_at(&mut bytes, filed.start).ok()?;
        Some(bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid()).to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_texts_leave_memory_and_can_still_be_read() {
        let shelf = Shelf::default();
        let texts = ["a", "é", "c"].map(|letter| format!("{letter}\n").repeat(MEMORY_BYTES / 4));
        assert_eq!(texts.clone().map(|text| shelf.keep(text)), [1, 2, 3]);
        assert!(shelf.entries().held_bytes <= MEMORY_BYTES);
        assert_eq!([1, 2, 3].map(|number| shelf.get(number).unwrap()), texts);
        assert_eq!(shelf.headings()[1], (2, "é".to_owned()));
    }

    #[test]
    fn a_text_gets_the_same_id_in_any_journal() {
        let (first, second) = (Journal::default(), Journal::default());
        second.cut("other".repeat(100), 200);
        let text = "line\n".repeat(100);
        let shown = first.cut(text.clone(), 200);
        assert_eq!(second.cut(text.clone(), 200), shown);
        assert_eq!(second.cited_in(&shown, 500).into_values().collect::<Vec<_>>(), [text]);
    }
}
