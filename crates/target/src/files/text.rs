//! Turns a file's bytes into text and numbered lines.

use std::fmt::Write;
use std::ops::RangeInclusive;

use encoding_rs::{Encoding, SHIFT_JIS, UTF_8};

const MAX_LINE_BYTES: usize = 500;

/// Honours a byte order mark and Ruby's `coding:` comment. `None` for a binary file.
pub fn decode(bytes: &[u8]) -> Option<String> {
    if Encoding::for_bom(bytes).is_none() && bytes.iter().take(8192).any(|&byte| byte == 0) {
        return None;
    }
    Some(declared_encoding(bytes).unwrap_or(UTF_8).decode(bytes).0.into_owned())
}

pub(super) fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let mut comments = bytes.split(|&byte| byte == b'\n').take(2).filter(|l| l.starts_with(b"#"));
    comments.find_map(|comment| {
        let comment = String::from_utf8_lossy(comment).to_ascii_lowercase();
        let value = comment.split_once("coding")?.1.trim_start().strip_prefix([':', '='])?;
        match value.trim_start().split([' ', ';', '\r']).next()? {
            "cp932" => Some(SHIFT_JIS),
            // The web's table takes ASCII for Windows-1252.
            "ascii" | "us-ascii" => None,
            label => Encoding::for_label_no_replacement(label.as_bytes()),
        }
    })
}

/// The lines of `text` in `range`, each after its number. `first` is the number of the first line,
/// and the line `marked` gets an arrow.
pub fn numbered_lines(
    text: &str,
    first: usize,
    range: RangeInclusive<usize>,
    marked: Option<usize>,
) -> String {
    let lines = (first..).zip(text.lines()).skip_while(|(number, _)| number < range.start());
    let lines: Vec<_> = lines.take_while(|(number, _)| number <= range.end()).collect();
    let width = lines.last().map_or(0, |(number, _)| number.to_string().len());
    let mut listing = String::new();
    for (number, line) in lines {
        let margin = marked.map_or("", |marked| if marked == number { "=> " } else { "   " });
        let _ = writeln!(listing, "{margin}{number:>width$}| {}", shortened(line));
    }
    listing.pop();
    listing
}

/// A line as listings show it, cut if it is very long.
pub fn shortened(line: &str) -> String {
    let kept = &line[..line.floor_char_boundary(MAX_LINE_BYTES)];
    if kept.len() == line.len() {
        line.to_owned()
    } else {
        format!("{kept}… ({} bytes)", line.len())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn reads_the_encodings_that_ruby_reads() {
        let text = "# -*- coding: Shift_JIS -*-\nputs '名前'\n";
        assert_eq!(decode(&SHIFT_JIS.encode(text).0).unwrap(), text);
        assert_eq!(decode(b"\xEF\xBB\xBFputs 1").unwrap(), "puts 1");
        assert_eq!(decode(b"\xFF\xFEa\0b\0").unwrap(), "ab");
        assert_eq!(decode(b"#!/bin/ruby\n# encoding: iso-8859-1\n\xE9").unwrap().pop(), Some('é'));
        assert_eq!(decode(b"\x7FELF\0\0"), None);
    }

    #[test]
    fn marks_a_line_and_aligns_the_numbers() {
        assert_eq!(numbered_lines("a\r\nb\r\nc", 8, 9..=20, Some(10)), "    9| b\n=> 10| c");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_range_gives_exactly_its_lines(
            lines in prop::collection::vec("\\PC{0,40}", 1..30),
            ending in "\r?\n",
            start in 1..40usize,
            end in 0..40usize,
        ) {
            let file = format!("first{ending}{}{ending}", lines.join(&ending));
            let listing = numbered_lines(&decode(file.as_bytes()).unwrap(), 0, start..=end, None);
            let shown: Vec<_> = listing.lines().map(|line| line.split_once("| ").unwrap().1).collect();
            let wanted: Vec<_> = lines.iter().take(end).skip(start - 1).collect();
            prop_assert_eq!(shown, wanted);
        }

        #[test]
        fn any_bytes_give_bounded_lines_or_a_refusal(bytes in prop::collection::vec(1u8.., 0..3000)) {
            let listing = numbered_lines(&decode(&bytes).unwrap(), 1, 1..=usize::MAX, None);
            prop_assert!(listing.lines().all(|line| line.len() < MAX_LINE_BYTES + 30));
        }
    }
}
