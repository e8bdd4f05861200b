//! Finds what a user quoted in what a program wrote. A terminal or a browser stood between the two.

const COLOUR: &str = r"\e\[[0-9;]*m";
const TAG: &str = "<[^<>]{1,300}>";
const ENTITIES: [(char, &str); 5] =
    [('&', "amp"), ('<', "lt"), ('>', "gt"), ('"', "quot|#34"), ('\'', "apos|#39|#x27")];
/// Of a longer line, only so many words around the likeness are shown.
const NEAREST_WORDS: usize = 12;
const COMPARED_WORDS: usize = 200_000;
const LEAST_LIKENESS: f64 = 0.3;

/// A regular expression for Ruby, over bytes. Any white space stands for any other, colours and tags are passed
/// over, and a number at either end is a whole one.
pub fn pattern(quoted: &str) -> String {
    let is_digit = |it: char| it.is_ascii_digit();
    let words = quoted.split_whitespace().map(|word| {
        word.chars().map(character).collect::<Vec<_>>().join(&format!("(?:{COLOUR})*"))
    });
    let space = format!(r"(?:\s|\xC2\xA0|&nbsp;|{COLOUR}|{TAG})+");
    let start = if quoted.trim().starts_with(is_digit) { "(?<![0-9])" } else { "" };
    let end = if quoted.trim().ends_with(is_digit) { "(?![0-9])" } else { "" };
    format!("{start}{}{end}", words.collect::<Vec<_>>().join(&space))
}

fn character(letter: char) -> String {
    let bytes: String = letter.to_string().bytes().map(|it| format!(r"\x{it:02X}")).collect();
    match ENTITIES.iter().find(|(own, _)| *own == letter) {
        Some((_, names)) => format!("(?:&(?:{names});|{bytes})"),
        None => bytes,
    }
}

/// The words of some output that are most like the quoted ones. None is cut, since it may be a secret.
pub fn nearest(quoted: &str, output: &str) -> Option<String> {
    let (wanted, count) = (quoted.to_lowercase(), quoted.split_whitespace().count().max(1));
    let lines = output.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    let mut budget = COMPARED_WORDS / count;
    let mut best = (LEAST_LIKENESS, None);
    for words in lines.filter(|it| !it.is_empty()) {
        for (index, window) in words.windows(count.min(words.len())).enumerate().take(budget) {
            budget -= 1;
            let likeness = strsim::sorensen_dice(&window.join(" ").to_lowercase(), &wanted);
            if likeness > best.0 {
                let margin = NEAREST_WORDS.saturating_sub(count) / 2;
                let around = index.saturating_sub(margin)..words.len().min(index + count + margin);
                best = (likeness, Some(words[around].join(" ")));
            }
        }
    }
    best.1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_text_is_like_the_quoted_one_or_there_is_none() {
        let output = "Subtotal: 12.00\nTotal:   15.50\nThank you\n";
        assert_eq!(nearest("total: 15.05", output).as_deref(), Some("Total: 15.50"));
        assert_eq!(nearest("zebra", output), None);
    }
}
