//! The pieces of text that templates wrote, and which of them stand where a test looked.

use std::ops::Range;

use girb_trace::{Kind, Program, Role, Shape, SiteId, StepId};
use rustc_hash::FxHashMap;

use super::scene::mentions;
use super::wanted::Wanted;
use crate::edges::past::{Past, Sighting};

/// Only the end of a longer page is compared, and the start of a longer text.
const PAGE_BYTES: usize = 200_000;
const TEXT_BYTES: usize = 80;

pub struct Piece<'a> {
    pub sighting: Sighting<'a>,
    /// In the page.
    pub span: Range<usize>,
    /// It is written out in the template.
    pub is_fixed: bool,
}

#[derive(Default)]
pub struct Page<'a> {
    pub text: String,
    pub pieces: Vec<Piece<'a>>,
}

/// Whether the code that a template's compiler added writes a site's value out.
fn is_written(program: &Program, site: SiteId) -> bool {
    let is_fixed = matches!(program[site].kind, Kind::Literal);
    if program.file_of(site).source.template.is_none() || (!is_fixed && program.is_generated(site))
    {
        return false;
    }
    let taker = program.consumer_of(site).filter(|&it| program.is_generated(it));
    let message = taker.and_then(|it| program[it].message());
    message.is_some_and(|it| {
        program[site].role != Role::Receiver || matches!(&*it.name, "to_s" | "freeze")
    })
}

impl<'a> Page<'a> {
    pub fn written_in(past: &Past<'a>, steps: Range<StepId>) -> Page<'a> {
        let (mut page, mut known) = (Page::default(), FxHashMap::default());
        for id in steps {
            let step = past.trace.step(id);
            if step.is_start
                || !*known.entry(step.site).or_insert_with(|| is_written(past.program, step.site))
            {
                continue;
            }
            let (sighting, start) = (past.sighting(id), page.text.len());
            let is_fixed = matches!(past.site(sighting).kind, Kind::Literal);
            // What `render` and `yield` give has been written already.
            let holds_others = page
                .pieces
                .last()
                .is_some_and(|it| Some(it.sighting.moment.at) > sighting.moment.previous)
                || past.site(sighting).message().is_some_and(|it| &*it.name == "yield");
            if holds_others && !is_fixed {
                continue;
            }
            if !sighting.value.is_nil()
                && !matches!(sighting.value.shape(), Shape::Object | Shape::Array | Shape::Hash)
            {
                page.text += &sighting.value.guessed().text();
            }
            page.pieces.push(Piece { sighting, span: start..page.text.len(), is_fixed });
        }
        page
    }

    pub fn text_of(&self, piece: &Piece) -> &str {
        &self.text[piece.span.clone()]
    }

    /// The stretch that is most like a text, and how like it is, up to 1.
    pub fn nearest(&self, text: &str) -> Option<(Range<usize>, f32)> {
        let skipped = self.text.len().saturating_sub(PAGE_BYTES);
        let wanted = &text.as_bytes()[..text.len().min(TEXT_BYTES)];
        let (span, edits) = nearest(&self.text.as_bytes()[skipped..], wanted)?;
        Some((span.start + skipped..span.end + skipped, 1.0 - edits as f32 / wanted.len() as f32))
    }

    /// From each tag that has the selector's innermost name to the next closing tag.
    fn selected(&self, wanted: &Wanted) -> Vec<Range<usize>> {
        let Some(name) = wanted.names.iter().find(|it| mentions(&self.text, it)) else {
            return Vec::new();
        };
        let starts = self.text.match_indices(name.as_str()).map(|(at, _)| at).take(200);
        let is_in_tag = |&at: &usize| {
            name.starts_with('<') || self.text[..at].rfind('<') > self.text[..at].rfind('>')
        };
        starts
            .filter(is_in_tag)
            .map(|at| at..self.text[at..].find("</").map_or(self.text.len(), |end| at + end))
            .collect()
    }

    /// The computed pieces that stand where the wanted text should, the likeliest first. `complaint` quotes what was there.
    pub fn misfits(&self, wanted: &Wanted, complaint: &str) -> Vec<&Piece<'a>> {
        const ALIKE: f32 = 0.4;
        let nearest = wanted
            .texts
            .iter()
            .filter_map(|it| self.nearest(it))
            .filter(|it| it.1 >= ALIKE && it.1 < 1.0);
        let (nearest, selected): (Vec<_>, _) = (nearest.collect(), self.selected(wanted));
        let touches = |piece: &Piece, span: &Range<usize>| {
            piece.span.start <= span.end && span.start <= piece.span.end
        };
        let scored = self.pieces.iter().filter(|it| !it.is_fixed).filter_map(|piece| {
            let text = self.text_of(piece).trim();
            let is_right = !text.is_empty()
                && wanted
                    .texts
                    .iter()
                    .any(|it| mentions(it, text) && (text.len() > 1 || it == text));
            let likeness = nearest
                .iter()
                .filter(|it| touches(piece, &it.0))
                .map(|it| it.1)
                .fold(0.0, f32::max);
            let is_selected = selected.iter().any(|it| touches(piece, it));
            let is_quoted = (is_selected || likeness > 0.0) && mentions(complaint, text);
            let score = 2.0 * likeness + f32::from(is_selected) + f32::from(is_quoted);
            (score > 0.0).then_some((if is_right { score / 4.0 } else { score }, piece))
        });
        let mut scored: Vec<_> = scored.collect();
        scored.sort_by(|left, right| right.0.total_cmp(&left.0));
        scored.into_iter().map(|(_, piece)| piece).collect()
    }
}

/// How like a whole text is to the wanted one, up to 1.
pub fn likeness(text: &str, wanted: &str) -> f32 {
    let is_comparable = text.len() <= TEXT_BYTES && wanted.len() <= TEXT_BYTES;
    if is_comparable { strsim::normalized_levenshtein(text, wanted) as f32 } else { 0.0 }
}

/// The first stretch of `text` that the fewest edits turn into `wanted`, and their number.
fn nearest(text: &[u8], wanted: &[u8]) -> Option<(Range<usize>, usize)> {
    // For each beginning of `wanted`, the edits and where their stretch starts.
    let mut column: Vec<(usize, usize)> = (0..=wanted.len()).map(|edits| (edits, 0)).collect();
    let mut best: Option<(Range<usize>, usize)> = None;
    for (at, byte) in text.iter().enumerate().filter(|_| !wanted.is_empty()) {
        let mut diagonal = std::mem::replace(&mut column[0], (0, at + 1));
        for index in 1..column.len() {
            let replaced = (diagonal.0 + usize::from(wanted[index - 1] != *byte), diagonal.1);
            let other = column[index].min(column[index - 1]);
            diagonal = std::mem::replace(&mut column[index], replaced.min((other.0 + 1, other.1)));
        }
        let (edits, start) = column[wanted.len()];
        if best.as_ref().is_none_or(|it| edits < it.1) {
            best = Some((start..at + 1, edits));
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_stretch_is_found_with_its_edits() {
        assert_eq!(nearest(b"<b>$1.00</b><i>$12.00</i>", b"$12.50"), Some((15..20, 1)));
        assert_eq!(nearest(b"abc", b""), None);
    }
}
