//! The start and the end of an output of any length.

use std::collections::VecDeque;

/// A longer run without a space is no secret that the gate could know, and is cut anywhere.
const MAX_WORD_BYTES: usize = 200;

pub struct Ends {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    head_bytes: usize,
    tail_bytes: usize,
    size: usize,
}

impl Ends {
    pub fn new(head_bytes: usize, tail_bytes: usize) -> Ends {
        Ends { head: Vec::new(), tail: VecDeque::new(), head_bytes, tail_bytes, size: 0 }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        let (head, tail) = bytes.split_at(bytes.len().min(self.head_bytes - self.head.len()));
        self.head.extend(head);
        self.tail.extend(tail);
        self.tail.drain(..self.tail.len().saturating_sub(self.tail_bytes));
        self.size += bytes.len();
    }

    /// No word is cut in two, since the gate could not recognise part of a secret.
    pub fn text(&self) -> String {
        let (mut head, mut tail) = (self.head.clone(), Vec::from(self.tail.clone()));
        if self.size > head.len() + tail.len() {
            head.truncate(head.len() - broken_word(head.iter().rev()));
            tail.drain(..broken_word(tail.iter()));
            let lost = self.size - head.len() - tail.len();
            head.extend(format!("\n… {lost} bytes were not kept …\n").bytes());
        }
        String::from_utf8_lossy(&[head, tail].concat()).into_owned()
    }

    /// Returns the text, and starts afresh.
    pub fn take(&mut self) -> String {
        std::mem::replace(self, Ends::new(self.head_bytes, self.tail_bytes)).text()
    }
}

fn broken_word<'a>(from_the_cut: impl Iterator<Item = &'a u8>) -> usize {
    from_the_cut.take(MAX_WORD_BYTES + 1).position(u8::is_ascii_whitespace).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_output_loses_its_middle_and_the_words_at_the_cuts() {
        let mut ends = Ends::new(9, 8);
        ends.push(b"first secret, more ");
        ends.push(b"secret last");
        assert_eq!(ends.take(), "first \n… 19 bytes were not kept …\n last");
        ends.push(b"one that just fit");
        assert_eq!(ends.take(), "one that just fit");
    }
}
