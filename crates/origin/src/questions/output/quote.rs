//! Which bytes of a quoted text a value can account for.

use std::ops::Range;

use girb_trace::{Shape, Value};

const DEPTH: usize = 4;
const MEMBERS: usize = 200;
/// Where a text only meets an end of the quoted one, so many bytes must agree.
const OVERLAP: usize = 4;

/// The quoted text, with what was written around it.
pub struct Quote {
    text: String,
    span: Range<usize>,
    /// With how many decimals each is written.
    numbers: Vec<(Range<usize>, f64, i32)>,
}

/// By byte of the quoted text.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Cover(Vec<bool>);

impl Cover {
    pub fn size(&self) -> usize {
        self.0.iter().filter(|it| **it).count()
    }

    pub fn start(&self) -> Option<usize> {
        self.0.iter().position(|it| *it)
    }

    /// How much it has that another lacks.
    pub fn beyond(&self, other: &Cover) -> usize {
        self.0.iter().zip(&other.0).filter(|(own, other)| **own && !**other).count()
    }

    pub fn add(&mut self, other: &Cover) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own |= other);
    }
}

pub fn is_blank(value: Value) -> bool {
    value.is_nil() || (value.is_transparent() && value.guessed().size() == Some(0))
}

impl Quote {
    pub fn new(before: &str, quoted: &str, after: &str) -> Quote {
        let (text, span) =
            ([before, quoted, after].concat(), before.len()..before.len() + quoted.len());
        Quote { numbers: numbers(&text), text, span }
    }

    pub fn quoted(&self) -> &str {
        &self.text[self.span.clone()]
    }

    pub fn nothing(&self) -> Cover {
        Cover(vec![false; self.span.len()])
    }

    /// Whether every letter and digit is accounted for.
    pub fn is_complete(&self, cover: &Cover) -> bool {
        self.quoted().bytes().zip(&cover.0).all(|(byte, is)| *is || !byte.is_ascii_alphanumeric())
    }

    pub fn cover(&self, value: Value) -> Cover {
        self.of_value(value.guessed(), DEPTH)
    }

    /// A value counts together with the word before it, which alone can stand for a blank one.
    pub fn labelled(&self, label: &str, value: Value) -> Cover {
        self.with_label(label, value, self.cover(value))
    }

    fn with_label(&self, label: &str, value: Value, mut cover: Cover) -> Cover {
        if cover.size() > 0 || is_blank(value) {
            cover.add(&self.of_text(label));
        }
        cover
    }

    fn of_value(&self, value: Value, depth: usize) -> Cover {
        let mut cover = self.nothing();
        match value.shape() {
            _ if value.is_nil() => {
                ["nil", "null"].iter().for_each(|it| cover.add(&self.of_text(it)))
            }
            _ if value.kind() == "Numeric" => self.add_number(value, &mut cover),
            Shape::String | Shape::Symbol | Shape::Scalar | Shape::Printed | Shape::Error => {
                cover = self.of_text(&value.text())
            }
            Shape::Module => {}
            _ if depth == 0 => {}
            Shape::Object if depth < DEPTH - 1 => {}
            shape => value.members().take(MEMBERS).for_each(|(key, member)| {
                let own = self.of_value(member, depth - 1);
                cover.add(&match shape {
                    Shape::Array => own,
                    _ => self.with_label(key.text().trim_start_matches('@'), member, own),
                })
            }),
        }
        cover
    }

    fn add_number(&self, value: Value, cover: &mut Cover) {
        let Ok(own) = value.text().parse::<f64>() else {
            return *cover = self.of_text(&value.text());
        };
        for (place, written, decimals) in &self.numbers {
            let slack =
                if value.integer().is_some() { 0.0 } else { 0.5001 * 10f64.powi(-decimals) };
            if (own.abs() - written).abs() <= slack {
                self.mark(place.clone(), cover);
            }
        }
    }

    fn of_text(&self, text: &str) -> Cover {
        let (text, quoted, mut cover) = (text.trim(), self.quoted(), self.nothing());
        if !text.contains(char::is_alphanumeric) {
            return cover;
        }
        if text.contains(quoted) {
            self.mark(self.span.clone(), &mut cover);
        }
        let joins = |left: &str, right: &str| {
            let is_word = |it: char| it.is_ascii_alphanumeric();
            left.ends_with(is_word) && right.starts_with(is_word) && text.len() < OVERLAP
        };
        for (at, _) in self.text.match_indices(text) {
            if !joins(&self.text[..at], text) && !joins(text, &self.text[at + text.len()..]) {
                self.mark(at..at + text.len(), &mut cover);
            }
        }
        // It may reach beyond what is known of the text around.
        if text.len() > self.span.start.min(self.text.len() - self.span.end) && cover.size() == 0 {
            let (before, after) =
                (self.text[..self.span.start].trim(), self.text[self.span.end..].trim());
            for (at, _) in quoted
                .char_indices()
                .filter(|(at, _)| (OVERLAP..=quoted.len().saturating_sub(OVERLAP)).contains(at))
            {
                if text.strip_suffix(&quoted[..at]).is_some_and(|it| it.trim().ends_with(before)) {
                    self.mark(self.span.start..self.span.start + at, &mut cover);
                }
                if text.strip_prefix(&quoted[at..]).is_some_and(|it| it.trim().starts_with(after)) {
                    self.mark(self.span.start + at..self.span.end, &mut cover);
                }
            }
        }
        cover
    }

    fn mark(&self, place: Range<usize>, cover: &mut Cover) {
        let inside = place.start.max(self.span.start)..place.end.min(self.span.end);
        inside.for_each(|at| cover.0[at - self.span.start] = true);
    }
}

/// A comma may part thousands, or two numbers.
fn numbers(text: &str) -> Vec<(Range<usize>, f64, i32)> {
    let mut found = Vec::new();
    for marks in [".", ".,"] {
        let mut at = 0;
        for piece in text.split_inclusive(|it: char| !it.is_ascii_digit() && !marks.contains(it)) {
            let digits = piece.trim_end_matches(|it: char| !it.is_ascii_digit());
            let decimals = digits.split_once('.').map_or(0, |(_, it)| it.len() as i32);
            if let Ok(number) = digits.replace(',', "").parse() {
                found.push((at..at + digits.len(), number, decimals));
            }
            at += piece.len();
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_text_covers_only_whole_words_of_the_quoted_part() {
        let quote = Quote::new("0 in ", "3100 fee 0", "\n");
        assert_eq!([quote.of_text("0").size(), quote.of_text("in").size()], [1, 0]);
        assert_eq!(quote.of_text("and 0 in 3100 fee 0 too").size(), 10);
    }

    #[test]
    fn a_comma_is_read_in_both_ways() {
        let values: Vec<f64> = numbers("é1,200.50.").iter().map(|it| it.1).collect();
        assert_eq!(values, [1.0, 200.5, 1200.5]);
    }
}
