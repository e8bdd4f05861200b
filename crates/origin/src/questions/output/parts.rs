//! Goes from what was written down to the values that make up its quoted part.

use std::ops::Range;

use girb_trace::{Does, EffectKind, Kind, Role, Shape, StepId, Value};
use rustc_hash::FxHashMap;

use super::quote::{Cover, Quote, is_blank};
use crate::edges::containers::{self, element, inside};
use crate::edges::flow::follow;
use crate::edges::invocation::Invocation;
use crate::edges::past::{Moment, Past, Sighting};
use crate::edges::places::Place;
use crate::edges::variables::last_write;
use crate::edges::{changes, stores};

const DEPTH: usize = 24;
const VISITS: usize = 400;
/// Of the pieces of one text: how many are looked at, and how many are taken.
const PIECES: usize = 20_000;
const CHOSEN: usize = 12;
/// How many steps back the earlier pieces of a line or of a page are looked for.
const RECENT_STEPS: StepId = 100_000;
const RECENT_PRINTS: usize = 50;

#[derive(Default)]
pub struct Parts<'a> {
    /// The values that were not put together from others that are quoted.
    pub values: Vec<Sighting<'a>>,
    /// The text that is written out beside them.
    pub wording: Vec<Sighting<'a>>,
    /// What put them together, the innermost first, each with which of the values it took.
    pub makers: Vec<(Sighting<'a>, Range<usize>)>,
}

#[derive(Clone)]
struct Piece<'a> {
    source: Source<'a>,
    cover: Cover,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    Step(Sighting<'a>),
    /// A container at a step, with a key and a member.
    Member(Sighting<'a>, Value<'a>, Value<'a>),
}

pub struct Search<'s, 'a> {
    past: &'s Past<'a>,
    quote: &'s Quote,
    visits: usize,
    parts: Parts<'a>,
}

impl<'s, 'a> Search<'s, 'a> {
    pub fn new(past: &'s Past<'a>, quote: &'s Quote) -> Self {
        Search { past, quote, visits: 0, parts: Parts::default() }
    }

    /// `call` was running when the text was written.
    pub fn in_call(mut self, call: Moment) -> Parts<'a> {
        let mut cover = self.quote.nothing();
        self.descend(self.given_to(call), &mut cover, 0);
        if !self.quote.is_complete(&cover) {
            self.descend(self.emitted_before(call.at), &mut cover, 0);
        }
        self.parts
    }

    pub fn in_string(mut self, string: Sighting<'a>) -> Parts<'a> {
        self.visit(string, 0);
        self.parts
    }

    fn descend(&mut self, pieces: Vec<Piece<'a>>, cover: &mut Cover, depth: usize) {
        for source in choose(&pieces, cover) {
            let sighting = match source {
                Source::Step(sighting) => Some(sighting),
                Source::Member(holder, key, member) => {
                    let place = match (key.integer(), holder.value.shape()) {
                        (Some(index), Shape::Array) => Place::Index(index),
                        _ => Place::Key(key.key()),
                    };
                    let found = element(self.past, holder.value, &place, member, holder.moment.at);
                    found.and_then(|it| it.sighting()).or_else(|| self.past.first_sighting(member))
                }
            };
            sighting.into_iter().for_each(|it| self.visit(it, depth + 1));
        }
    }

    fn visit(&mut self, sighting: Sighting<'a>, depth: usize) {
        let (past, value) = (self.past, sighting.value);
        let is_wording =
            matches!(past.site(sighting).kind, Kind::Literal) && value.changes().is_empty();
        if is_wording
            && (past.site(sighting).role != Role::Value
                || past.program.is_generated(sighting.moment.site))
        {
            return self.parts.wording.push(sighting);
        }
        self.visits += 1;
        let (known, birth) = (self.parts.values.len(), follow(past, sighting).end());
        if value.is_unique()
            && value.shape() != Shape::Printed
            && depth < DEPTH
            && self.visits < VISITS
        {
            self.descend(self.pieces_of(sighting, birth), &mut self.quote.nothing(), depth);
            // A library put it together, from the pieces of a template or from whole lines.
            let is_long = value.guessed().size().is_some_and(|it| it > self.quote.quoted().len());
            let is_page = value.shape() == Shape::String && is_long && depth <= 2;
            for earlier in [Self::rendered_before, Self::worded_before] {
                if self.parts.values.len() == known && is_page {
                    let pieces = earlier(self, sighting.moment.at);
                    self.descend(pieces, &mut self.quote.nothing(), depth + 2);
                }
            }
        }
        match self.parts.values.len() > known {
            true => self.parts.makers.push((birth, known..self.parts.values.len())),
            false => self.parts.values.push(sighting),
        }
    }

    fn piece(&self, sighting: Sighting<'a>) -> Piece<'a> {
        Piece { source: Source::Step(sighting), cover: self.quote.cover(sighting.value) }
    }

    fn pieces_of(&self, whole: Sighting<'a>, birth: Sighting<'a>) -> Vec<Piece<'a>> {
        let (past, value) = (self.past, whole.value.guessed());
        let changed = changes::certain(past, value, whole.moment.at);
        let changed = changed[changed.len().saturating_sub(PIECES)..].iter().copied();
        if value.shape() == Shape::String {
            let added = changed.flat_map(|id| past.operands(past.sighting(id).moment));
            let added =
                added.filter(|(role, _)| **role != Role::Receiver).map(|(_, it)| self.piece(it));
            let mut pieces = self.given_to(birth.moment);
            // `text += piece`
            if let Kind::Write { variable, operator: Some(_) } = &past.site(birth).kind {
                let writes = std::iter::successors(Some(birth), |it| {
                    last_write(past, it.moment, variable, None)
                });
                let mut all: Vec<_> =
                    writes.take(PIECES).flat_map(|it| self.given_to(it.moment)).collect();
                all.reverse();
                pieces = all;
            }
            return pieces.into_iter().chain(added).collect();
        }
        if value.has_all_members() {
            let members = value.members().map(|(key, member)| {
                let label = if value.shape() == Shape::Array { "".into() } else { key.text() };
                let cover = self.quote.labelled(label.trim_start_matches('@'), member);
                Piece { source: Source::Member(whole, key, member), cover }
            });
            return members.collect();
        }
        let first = stores::birth(past, birth, inside);
        let all = [first].into_iter().chain(changed.map(|id| containers::change(past, value, id)));
        all.flat_map(|store| {
            let copied = store.copied.into_iter().filter_map(|it| past.first_sighting(it));
            copied.chain(store.stored.into_iter().map(|(_, it)| it))
        })
        .map(|it| self.piece(it))
        .collect()
    }

    /// An operation's operands, and what the code that it ran gave back.
    fn given_to(&self, moment: Moment) -> Vec<Piece<'a>> {
        let (past, file) = (self.past, self.past.program.file_of(moment.site));
        let mut start = past.program[moment.site].span.start;
        let operands = past.operands(moment).into_iter().map(|(_, operand)| {
            let span = &past.site(operand).span;
            // A heredoc's text lies after the end of its site.
            let before = file.text(&(start.min(span.start)..span.start));
            let line =
                before.rsplit('\n').next().filter(|it| it.ends_with("#{")).unwrap_or_default();
            let label = line.rsplit(|it: char| !it.is_alphanumeric()).find(|it| !it.is_empty());
            let cover = self.quote.labelled(label.unwrap_or_default(), operand.value);
            start = span.end;
            Piece { source: Source::Step(operand), cover }
        });
        let operands: Vec<_> = operands.collect();
        let results = past.callees(moment).iter().take(PIECES).filter_map(|&it| past.result_of(it));
        // A library's buffer does not show what went into it.
        let results = results.filter(|it| {
            it.value.shape() != Shape::Object
                || past.program.file_of(it.moment.site).source.template.is_none()
        });
        operands.into_iter().chain(results.map(|it| self.piece(it))).collect()
    }

    fn emitted_before(&self, step: StepId) -> Vec<Piece<'a>> {
        let effects = self.past.trace.effects().iter().rev();
        let prints = effects.filter(|it| {
            matches!(it.kind, EffectKind::Output | EffectKind::File) && it.step < step
        });
        let mut prints: Vec<StepId> = prints.take(RECENT_PRINTS).map(|it| it.step).collect();
        prints.reverse();
        let printed =
            prints.into_iter().flat_map(|id| self.given_to(self.past.sighting(id).moment));
        self.rendered_before(step).into_iter().chain(printed).collect()
    }

    /// The interpolated strings that hold all of the quoted text.
    fn worded_before(&self, step: StepId) -> Vec<Piece<'a>> {
        let past = self.past;
        let holds_it = |&id: &StepId| {
            matches!(past.program[past.trace.step(id).site].kind, Kind::Built)
                && past.trace.value(id).guessed().text().contains(self.quote.quoted())
        };
        let first = (step.saturating_sub(RECENT_STEPS)..step).find(holds_it);
        first.map(|id| self.piece(past.sighting(id))).into_iter().collect()
    }

    /// What templates added to their buffers.
    fn rendered_before(&self, step: StepId) -> Vec<Piece<'a>> {
        let past = self.past;
        let generated = (step.saturating_sub(RECENT_STEPS)..step).filter(|&id| {
            let step = past.trace.step(id);
            !step.is_start
                && past.program[step.site].message().is_some()
                && past.program.is_generated(step.site)
        });
        let calls = generated
            .filter_map(|id| Invocation::of_step(past, id))
            .filter(|it| it.does(Does::Changes));
        calls.filter_map(|it| it.arguments().next_back()).map(|it| self.piece(it)).collect()
    }
}

/// The pieces that together add most to `cover`, in their order. Rows repeat their words, so the piece that
/// is most its own comes first, and of equal ones the nearest to that.
fn choose<'a>(pieces: &[Piece<'a>], cover: &mut Cover) -> Vec<Source<'a>> {
    let useful: Vec<usize> =
        (0..pieces.len()).filter(|&it| pieces[it].cover.beyond(cover) > 0).collect();
    let mut equals = FxHashMap::<&Cover, usize>::default();
    useful.iter().for_each(|&it| *equals.entry(&pieces[it].cover).or_default() += 1);
    let is_whole = |it: usize| {
        useful
            .iter()
            .take(PIECES / useful.len().max(1) + 8)
            .all(|&other| pieces[other].cover.beyond(&pieces[it].cover) == 0)
    };
    let worth = |&&it: &&usize| pieces[it].cover.beyond(cover) * 1000 / equals[&pieces[it].cover];
    let largest =
        useful.iter().max_by_key(|&&it| pieces[it].cover.size()).filter(|&&it| is_whole(it));
    let Some(&pivot) = largest.or_else(|| useful.iter().max_by_key(worth)) else {
        return Vec::new();
    };
    let mut chosen = vec![pivot];
    cover.add(&pieces[pivot].cover);
    while chosen.len() < CHOSEN {
        let merit = |&&it: &&usize| {
            let is_in_order =
                (it > pivot) == (pieces[it].cover.start() > pieces[pivot].cover.start());
            (pieces[it].cover.beyond(cover) > 0, is_in_order, std::cmp::Reverse(it.abs_diff(pivot)))
        };
        let Some(&next) = useful.iter().max_by_key(merit).filter(|it| merit(it).0) else { break };
        cover.add(&pieces[next].cover);
        chosen.push(next);
    }
    chosen.sort_unstable();
    let is_hole = |it: usize| match pieces[it].source {
        Source::Step(sighting) => is_blank(sighting.value),
        Source::Member(.., member) => is_blank(member),
    };
    let between = chosen.windows(2).filter(|it| it[1] - it[0] == 2).map(|it| it[0] + 1);
    let holes: Vec<usize> = between.filter(|&it| is_hole(it)).collect();
    chosen.into_iter().chain(holes).map(|it| pieces[it].source).collect()
}
