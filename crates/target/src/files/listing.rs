//! Text as numbered lines.

use std::fmt::Write;
use std::ops::RangeInclusive;

use girb_safety::cutting::clipped;

const MAX_LINE_BYTES: usize = 500;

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
    match line.len() {
        ..=MAX_LINE_BYTES => line.to_owned(),
        size => format!("{} ({size} bytes)", clipped(line, MAX_LINE_BYTES)),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::files::decode;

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
        fn any_bytes_give_bounded_lines(bytes in prop::collection::vec(1u8.., 0..3000)) {
            let text = decode(&bytes).unwrap_or_else(|invalid| invalid.lossy);
            let listing = numbered_lines(&text, 1, 1..=usize::MAX, None);
            prop_assert!(listing.lines().all(|line| line.len() < MAX_LINE_BYTES + 30));
        }
    }
}
