//! Making untrusted text safe to print, and measuring it.

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

const TAB_STOP: usize = 8;

/// Spells out, as Ruby would, each character that a terminal would act on instead of showing.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        let code = u32::from(character);
        match character {
            '\n' | '\t' => shown.push(character),
            '\x1b' => shown.push_str("\\e"),
            '\r' => shown.push_str("\\r"),
            '\x07' => shown.push_str("\\a"),
            '\x08' => shown.push_str("\\b"),
            '\0'..='\x1f' | '\x7f' => shown.push_str(&format!("\\x{code:02X}")),
            // C1 controls, line and paragraph separators, and bidirectional overrides and isolates.
            '\u{80}'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                shown.push_str(&format!("\\u{code:04X}"));
            }
            _ => shown.push(character),
        }
    }
    shown
}

/// The columns that one line takes. The colours that [`crate::Screen`] adds take none.
pub fn display_width(text: &str) -> usize {
    let mut columns = 0;
    for (index, piece) in text.split("\x1b[").enumerate() {
        let after_style =
            piece.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').strip_prefix('m');
        let shown = if index == 0 { piece } else { after_style.unwrap_or(piece) };
        for (index, cell) in shown.split('\t').enumerate() {
            if index > 0 {
                columns += TAB_STOP - columns % TAB_STOP;
            }
            columns += cell.width();
        }
    }
    columns
}

/// `text` made visible, on one line of at most `max_width` columns. An ellipsis marks a cut.
pub fn one_line(text: &str, max_width: usize) -> String {
    let mut line = String::new();
    let mut columns = 0;
    let mut room_for_ellipsis = 0;
    let mut gap = "";
    for grapheme in text.graphemes(true) {
        if grapheme.chars().all(char::is_whitespace) {
            gap = if line.is_empty() { "" } else { " " };
            continue;
        }
        let piece = format!("{}{}", std::mem::take(&mut gap), visible(grapheme));
        columns += piece.width();
        if columns > max_width {
            line.truncate(room_for_ellipsis);
            return if max_width == 0 { line } else { line + "…" };
        }
        line.push_str(&piece);
        if columns < max_width {
            room_for_ellipsis = line.len();
        }
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shows_control_characters() {
        assert_eq!(
            visible("\x1b]0;x\x07\r\0\x7f\u{9b}\u{202e}\té\n"),
            "\\e]0;x\\a\\r\\x00\\x7F\\u009B\\u202E\té\n"
        );
    }

    #[test]
    fn measures_columns() {
        for (text, columns) in
            [("abc", 3), ("名前", 4), ("e\u{301}", 1), ("\x1b[1;31mab\x1b[0m", 2), ("a\tb", 9)]
        {
            assert_eq!(display_width(text), columns, "{text:?}");
        }
    }

    #[test]
    fn fits_text_on_one_line() {
        assert_eq!(one_line("  a\r\n\t b \x1b ", 20), "a b \\e");
        assert_eq!(one_line("abcde", 5), "abcde");
        assert_eq!(one_line("abcdef", 5), "abcd…");
        assert_eq!(one_line("日本語です", 6), "日本…");
        assert_eq!(one_line("👨‍👩‍👧👨‍👩‍👧", 3), "👨‍👩‍👧…");
        assert_eq!(one_line("abc", 1), "…");
        assert_eq!(one_line("abc", 0), "");
    }
}
