//! The program's text in HTML, where it must stay text.

use girb_trace::printable;

/// Fit for an element and for a quoted attribute. Line breaks stay, and other control characters are spelt out.
pub fn escaped(text: &str) -> String {
    let lines: Vec<String> = text.replace('\t', "  ").split('\n').map(printable).collect();
    let entities = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;"), ("'", "&#39;")];
    entities
        .iter()
        .fold(lines.join("\n"), |text, (character, entity)| text.replace(character, entity))
}
