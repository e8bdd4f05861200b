//! From a failed assertion on a body to the line that wrote that part, or the condition that left it out.

use std::ops::Range;

use girb_trace::{Convention, Kind, Role, Shape, SiteId, StepId};

use super::evidence::{Evidence, Place};
use super::fields;
use super::pieces::{Page, likeness};
use super::scene::{Scene, follows, mentions, source};
use super::wanted::Wanted;
use crate::edges::past::{Past, Sighting};
use crate::edges::{conditions, flow, withheld};
use crate::rules::expectations::Clue;
use crate::wording::statement;

/// How much the failure depends on a piece near the place, on a literal with its words, and on the rest of the page.
const NEAR: f32 = 0.9;
const WORDED: f32 = 0.85;
const ELSEWHERE: f32 = 0.65;
const CANDIDATES: usize = 6;
const OTHERS: usize = 300;

pub fn add<'a>(scene: &Scene<'_, 'a>, evidence: &mut Evidence<'a>) {
    let selects = scene.asks(Convention::Selects);
    if !selects && !scene.asks(Convention::ReadsPage) {
        return;
    }
    let (past, steps, wanted) = (scene.past, scene.request(), Wanted::of(scene));
    let page = Page::written_in(past, steps.clone());
    let literals = worded(scene, &wanted);
    let ran =
        |site: &SiteId| withheld::last_step_in(past, &steps, *site).map(|it| past.sighting(it));
    if !fields::add(scene, &wanted, evidence) {
        if wanted.is_absence {
            let has_it = |text: &str| wanted.texts.iter().any(|it| text.contains(it));
            let piece =
                page.pieces.iter().find(|it| has_it(page.text_of(it))).map(|it| it.sighting);
            piece
                .or_else(|| literals.iter().find_map(ran))
                .into_iter()
                .for_each(|it| let_in(past, it, evidence));
        } else {
            left_out(past, &steps, &literals, evidence);
            misfit(
                scene,
                &page,
                &wanted,
                if selects { scene.failing.thrown.message() } else { "" },
                evidence,
            );
        }
    }
    evidence.hint(WORDED, literals.iter().filter_map(ran));
    let is_output = |it: &Sighting| {
        let site = it.moment.site;
        let is_in_template = past.program.file_of(site).source.template.is_some();
        let is_whole =
            || past.program.consumer_of(site).is_none_or(|it| past.program.is_generated(it));
        follows(past.program, site, Convention::Responds)
            || (is_in_template
                && past.site(*it).role != Role::Receiver
                && !past.program.is_generated(site)
                && is_whole())
    };
    let own = scene.expressions().take_while(|it| steps.contains(&it.moment.at));
    evidence.hint(ELSEWHERE, own.filter(is_output).take(OTHERS));
}

/// The literals that have the wanted words, those with the rarest first.
fn worded(scene: &Scene, wanted: &Wanted) -> Vec<SiteId> {
    let program = scene.past.program;
    let terms = wanted.names.iter().chain(&wanted.texts).chain(wanted.keys.first()).take(12);
    let terms: Vec<String> = terms.map(|it| it.trim().to_lowercase()).collect();
    let named = scene.nearby().into_iter().filter_map(|site| match &program[site].kind {
        Kind::Literal => Some((site, source(program, site).to_lowercase())),
        Kind::Call(message) if !wanted.keys.is_empty() => Some((site, message.name.to_string())),
        _ => None,
    });
    let named: Vec<(SiteId, String)> = named.collect();
    let mut scores = vec![0.0; named.len()];
    for (term, place) in terms.iter().zip(0..) {
        let has_it = |text: &str| mentions(text, term) || mentions(text, &term.replace(' ', "_"));
        let holders: Vec<usize> = (0..named.len()).filter(|&it| has_it(&named[it].1)).collect();
        holders.iter().for_each(|&it| scores[it] += 0.9_f32.powi(place) / holders.len() as f32);
    }
    let mut scored: Vec<_> = named.iter().zip(scores).filter(|(_, score)| *score > 0.1).collect();
    scored.sort_by(|left, right| right.1.total_cmp(&left.1));
    let best = scored.first().map_or(0.0, |it| it.1);
    scored
        .into_iter()
        .take_while(|it| it.1 * 2.0 > best)
        .map(|((site, _), _)| *site)
        .take(CANDIDATES)
        .collect()
}

fn left_out<'a>(
    past: &Past<'a>,
    steps: &Range<StepId>,
    literals: &[SiteId],
    evidence: &mut Evidence<'a>,
) {
    let turns =
        literals.iter().filter_map(|&site| Some((site, withheld::condition(past, steps, site)?)));
    for (index, (site, turn)) in turns.filter(|(_, it)| !past.site(*it).is_test).enumerate() {
        if index == 0 {
            evidence.lead(
                turn,
                format!("{}, so {} was left out", statement(past, turn), past.program.place(site)),
            );
        } else {
            evidence.hint(NEAR, [turn]);
        }
    }
}

fn let_in<'a>(past: &Past<'a>, piece: Sighting<'a>, evidence: &mut Evidence<'a>) {
    let place = past.program.place(piece.moment.site);
    match conditions::enclosing(past, piece.moment).first() {
        Some(&guard) => evidence.lead(
            guard,
            format!("{}, so {place} wrote what the test did not want", statement(past, guard)),
        ),
        None if past.program.is_generated(piece.moment.site) => {
            let line = past.program.line_of(piece.moment.site);
            evidence.remark(
                Place::Line(piece.moment.site, line),
                "this wrote what the test did not want".to_owned(),
            );
        }
        None => evidence
            .lead(piece, format!("`{}` wrote what the test did not want", past.expression(piece))),
    }
    evidence.hint(1.0, [piece]);
}

fn misfit<'a>(
    scene: &Scene<'_, 'a>,
    page: &Page<'a>,
    wanted: &Wanted,
    complaint: &str,
    evidence: &mut Evidence<'a>,
) {
    const SLIP: f32 = 0.7;
    let past = scene.past;
    let misfits = page.misfits(wanted, complaint);
    if let Some(piece) = misfits.first().filter(|_| !wanted.texts.is_empty()) {
        let (expression, value) = (past.expression(piece.sighting), piece.sighting.value.show());
        evidence.lead(piece.sighting, format!("`{expression}` wrote {value} into the page"));
        inside(past, piece.sighting, page.text_of(piece), wanted, evidence);
    }
    evidence.hint(NEAR, misfits.iter().take(CANDIDATES).map(|it| it.sighting));
    // The template's own text may be what is wrong.
    let terms = wanted.texts.iter().chain(wanted.names.iter().filter(|it| it.len() > 4));
    let slips = terms.filter_map(|it| page.nearest(it)).filter(|it| it.1 >= SLIP && it.1 < 1.0);
    for (span, _) in slips.take(1) {
        let holder = page
            .pieces
            .iter()
            .find(|it| it.is_fixed && it.span.start <= span.start && span.end < it.span.end);
        let Some(piece) = holder else { continue };
        let (site, bytes) = (piece.sighting.moment.site, page.text.as_bytes());
        let lines = bytes[piece.span.start..span.start].iter().filter(|it| **it == b'\n').count();
        let reason = format!(
            "this wrote {:?}, which is nearly what the test wanted",
            String::from_utf8_lossy(&bytes[span])
        );
        evidence.remark(Place::Line(site, past.program.line_of(site) + lines as u32), reason);
    }
}

/// Of a long piece, the part that is nearly the wanted text: where it was made, and where it was last seen.
fn inside<'a>(
    past: &Past<'a>,
    piece: Sighting<'a>,
    whole: &str,
    wanted: &Wanted,
    evidence: &mut Evidence<'a>,
) -> Option<()> {
    const ALIKE: f32 = 0.5;
    let first = past.trace.call(*past.callees(piece.moment).first()?).entry?;
    let texts = (first..piece.moment.at).filter(|&id| {
        !past.trace.step(id).is_start && past.trace.value(id).shape() == Shape::String
    });
    let scored = texts.filter_map(|id| {
        let text =
            Some(past.trace.value(id).guessed().text()).filter(|it| it.len() * 2 < whole.len())?;
        let score = wanted.texts.iter().map(|it| likeness(&text, it)).fold(0.0, f32::max);
        (ALIKE..1.0).contains(&score).then_some((score, id))
    });
    let (_, last) = scored.max_by(|left, right| left.0.total_cmp(&right.0))?;
    let chain = flow::follow(past, past.sighting(last));
    let reason =
        |it: Sighting| format!("{}, which is nearly what the test wanted", statement(past, it));
    let ends = [chain.end(), chain.steps[0]].into_iter().filter(|it| !past.site(*it).is_test);
    evidence.clues.extend(ends.map(|sighting| Clue { sighting, reason: reason(sighting) }));
    Some(())
}
