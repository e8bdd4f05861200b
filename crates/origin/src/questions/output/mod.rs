//! `--output`: explains a text that the program wrote, as if an assertion had refused the part that was quoted.

mod parts;
mod pattern;
mod quote;

use girb_trace::facts::Quoted;
use girb_trace::{Does, EffectKind, Kind, Program, Role, Run, Shape, SiteId};

use self::parts::{Parts, Search};
pub use self::pattern::{nearest, pattern};
use self::quote::Quote;
use crate::edges::conditions;
use crate::edges::flow::follow;
use crate::edges::invocation::Invocation;
use crate::edges::past::{Aspect, Past, Sighting};
use crate::presenting::{self, location};
use crate::rank::influences::{Influence, behind};
use crate::rank::{self, Candidates};
use crate::report::{Finding, FindingKind, Step};
use crate::rules::fault::Fault;
use crate::rules::origins::trail;
use crate::wording::statement;

/// A value that is only passed along from the input, such as a name: alone, and beside one that was computed.
const GIVEN: f32 = 0.7;
const LABEL: f32 = 0.35;
/// What chose such a value: a condition, or the way to the object that holds it.
const CHOSEN: f32 = 1.0;
const CONDITIONS: usize = 3;
/// The innermost line that put the values together, and each further one.
const MAKER: f32 = 0.7;
const OUTER_MAKER: f32 = 0.8;
const WRITER: f32 = 0.3;
const CHOICE: f32 = 1.25;
const SCRIPT_DATA: f32 = 0.8;

/// One time that the quoted text was seen. It refers to no step.
pub(crate) struct Appearance {
    pub process: usize,
    /// It was printed or written, and not only made.
    is_written: bool,
    /// Some value is known to be in it.
    is_explained: bool,
    site: SiteId,
    reason: String,
    chain: Vec<Step>,
    pub candidates: Candidates,
}

/// Of the latest appearance that a process has told of. Nothing, if no recorded code was running.
pub(crate) fn explain(run: &Run, index: usize) -> Option<Appearance> {
    let process = &run.processes()[index];
    let Quoted { at, after, string, text: [before, quoted, rest] } = process.trace().quoted()?;
    let test = at.checked_sub(1).and_then(|step| process.segment_at(step));
    let (past, quote) =
        (Past::new(run.program(), process, test), Quote::new(&before, &quoted, &rest));
    let search = Search::new(&past, &quote);
    let (place, parts, is_written) = match string {
        None => {
            let (call, last) = (past.under_way(after?, at)?, past.trace.value(after?));
            (call.seeing(last, Aspect::Running), search.in_call(call), true)
        }
        Some(string) => {
            let last = (0..at).rev().find(|&id| past.trace.value(id) == string)?;
            let parts = search.in_string(past.sighting(last));
            let (place, is_written) = place_of_string(&past, past.sighting(last), &parts);
            (place, parts, is_written)
        }
    };
    let (starts, weights) = starts(&past, &parts, place);
    let mut candidates =
        Candidates { influences: behind(&past, &starts, &[], 0..0), ..Candidates::default() };
    candidates.influences.iter_mut().for_each(|it| it.weight *= emphasis(past.program, it.site));
    add_makers(&past, &parts, &weights, &mut candidates.influences);
    // A line names what it is about, and then says what it has to say.
    let main = weights.iter().zip(&parts.values).max_by(|left, right| left.0.total_cmp(right.0));
    let mut chain = Vec::new();
    if let Some((_, &main)) = main {
        let trail = trail(&past, None, main, Fault::Unexpected.of(main.value));
        chain = presenting::chain(past.program, &trail.steps);
        candidates.origin = trail.steps.last().map(|it| it.moment.site).zip(trail.reason);
    }
    let (expression, quoted) = (past.expression(place), without_colours(&quoted));
    let reason =
        match (is_written, past.program.file_of(place.moment.site).source.template.is_some()) {
            (true, _) => format!("`{expression}` wrote {quoted:?}"),
            (_, true) => format!("this template rendered {quoted:?}"),
            _ => format!(
                "`{expression}` made a string with {quoted:?}, which was not seen to be printed"
            ),
        };
    let is_explained = !parts.values.is_empty() || !parts.wording.is_empty();
    Some(Appearance {
        process: index,
        is_written,
        is_explained,
        site: place.moment.site,
        reason,
        chain,
        candidates,
    })
}

/// One for each place. A string that was only made counts if nothing better was seen.
pub(crate) fn best(all: &[Appearance]) -> Vec<&Appearance> {
    let grade = |it: &Appearance| (it.is_explained, it.is_written);
    let highest = all.iter().map(grade).max();
    let mut best: Vec<&Appearance> = Vec::new();
    for appearance in all.iter().filter(|it| Some(grade(it)) == highest) {
        if !best.iter().any(|it| it.site == appearance.site) {
            best.push(appearance);
        }
    }
    best
}

impl Appearance {
    pub fn finding(&self, run: &Run) -> Finding {
        let (program, ranking) = (run.program(), rank::rank(run, None, &self.candidates));
        let suspects = ranking
            .suspects
            .into_iter()
            .map(|(site, reason)| presenting::suspect(program, site, reason));
        Finding {
            kind: FindingKind::Output,
            location: location(program, self.site),
            reason: self.reason.clone(),
            chain: self.chain.clone(),
            suspects: suspects.collect(),
        }
    }
}

/// Where a string went into a file, or else the template or the expression that made it.
fn place_of_string<'a>(
    past: &Past<'a>,
    string: Sighting<'a>,
    parts: &Parts<'a>,
) -> (Sighting<'a>, bool) {
    let writes = past.trace.effects().iter().rev().filter(|it| it.kind == EffectKind::File);
    let mut writes =
        writes.map(|it| past.sighting(it.step)).take_while(|it| it.moment.at > string.moment.at);
    let is_in_template =
        |it: &&Sighting| past.program.file_of(it.moment.site).source.template.is_some();
    match writes.find(|it| past.operands(it.moment).iter().any(|(_, it)| it.value == string.value))
    {
        Some(write) => (write, true),
        None => (
            parts.values.iter().find(is_in_template).copied().unwrap_or(follow(past, string).end()),
            false,
        ),
    }
}

/// Whether a value is part of the input, which the program only took apart or tidied.
fn is_given<'a>(past: &Past<'a>, value: Sighting<'a>) -> bool {
    let earlier = |it: &Sighting<'a>| {
        let birth = follow(past, *it).end();
        let text = Invocation::at(past, birth.moment)?.receiver?;
        let is_same = |it: &Sighting| {
            it.value.guessed().text().to_lowercase().trim()
                == birth.value.guessed().text().to_lowercase().trim()
        };
        Some(text).filter(|it| it.value.shape() != Shape::Scalar && is_same(it))
    };
    let first = std::iter::successors(Some(value), earlier).take(CONDITIONS + 1).last();
    let birth = follow(past, first.unwrap_or(value)).end();
    let is_read = Invocation::at(past, birth.moment).is_some_and(|it| {
        birth.value.shape() == Shape::String
            && (it.does(Does::ByKey) || it.operands.is_empty() && !it.summary.is_listed())
    });
    let is_written = matches!(past.site(birth).kind, Kind::Literal | Kind::Parameter { .. });
    (is_written || is_read || birth.aspect == Aspect::Element)
        && choices(past, birth).is_empty()
        && value.value.changes().is_empty()
        && !value.value.is_nil()
}

/// The conditions that made a literal the result.
fn choices<'a>(past: &Past<'a>, birth: Sighting<'a>) -> Vec<Sighting<'a>> {
    let site = past.site(birth);
    let is_result =
        matches!(site.kind, Kind::Literal) && matches!(site.role, Role::Value | Role::Assigned);
    let all = conditions::earlier(past, birth.moment).take(CONDITIONS);
    all.filter(|_| {
        is_result
            && conditions::guard_of(past, birth.moment)
                .is_some_and(|it| it.moment.call == birth.moment.call)
    })
    .collect()
}

/// What a value was taken out of on its way: which element that was may be the question.
fn holders<'a>(past: &Past<'a>, value: Sighting<'a>) -> Vec<Sighting<'a>> {
    let steps = follow(past, value).steps.into_iter();
    let calls = steps.filter_map(|it| match past.site(it).kind {
        Kind::Parameter { .. } | Kind::ImplicitParameter(_) => {
            Invocation::of_caller(past, it.moment.call)
        }
        _ => Invocation::at(past, it.moment).filter(|_| it.aspect == Aspect::Result),
    });
    calls
        .filter_map(|it| it.receiver)
        .filter(|it| !matches!(it.value.shape(), Shape::String | Shape::Module))
        .collect()
}

/// The starts of the slice, and the weight of each value.
fn starts<'a>(
    past: &Past<'a>,
    parts: &Parts<'a>,
    place: Sighting<'a>,
) -> (Vec<(f32, Sighting<'a>)>, Vec<f32>) {
    let given: Vec<bool> = parts.values.iter().map(|it| is_given(past, *it)).collect();
    let is_fixed = given.iter().all(|it| *it);
    let weights = given.iter().map(|is| {
        if !is {
            1.0
        } else if is_fixed {
            GIVEN
        } else {
            LABEL
        }
    });
    let mut starts: Vec<_> = weights.clone().zip(parts.values.iter().copied()).collect();
    let mut choosers: Vec<_> =
        parts.values.iter().flat_map(|it| choices(past, follow(past, *it).end())).collect();
    if is_fixed {
        let wholes = parts.wording.iter().chain(parts.makers.iter().map(|(maker, _)| maker));
        choosers
            .extend(wholes.chain([&place]).filter_map(|it| conditions::guard_of(past, it.moment)));
        choosers.extend(parts.values.iter().flat_map(|it| holders(past, *it)));
        starts.extend(parts.wording.iter().map(|it| (GIVEN, *it)));
    }
    starts.extend(choosers.into_iter().map(|it| (CHOSEN, it)));
    starts.push((if starts.is_empty() { 1.0 } else { WRITER }, place));
    (starts, weights.collect())
}

/// With no expected value to go by, a choice is more suspect than a sum, and a script's own data less so.
fn emphasis(program: &Program, site: SiteId) -> f32 {
    let is_in_script = program[program[site].scope].parent == program[site].scope;
    let is_chosen = matches!(program[site].kind, Kind::Literal)
        && !conditions::around(program, site).is_empty();
    match program[site].role {
        Role::Condition => CHOICE,
        Role::Value if is_chosen => CHOICE,
        _ if is_in_script && program.is_constant(site) => SCRIPT_DATA,
        _ => 1.0,
    }
}

fn without_colours(text: &str) -> String {
    let mut pieces = text.split('\x1b');
    let first = pieces.next().unwrap_or_default();
    [first]
        .into_iter()
        .chain(pieces.map(|it| it.split_once('m').map_or(it, |(_, rest)| rest)))
        .collect()
}

/// They may have the wrong format. Their other operands are no part of the question.
fn add_makers(past: &Past, parts: &Parts, weights: &[f32], influences: &mut Vec<Influence>) {
    let best = weights.iter().copied().fold(0.0, f32::max);
    let texts = parts.makers.iter().filter(|(it, values)| {
        !it.value.is_collection() && weights[values.clone()].contains(&best)
    });
    influences.extend(texts.zip(0..).map(|((maker, _), index)| Influence {
        site: maker.moment.site,
        weight: MAKER * OUTER_MAKER.powi(index),
        is_copy: false,
        is_surprising: false,
        step: maker.moment.time,
        reason: statement(past, *maker),
    }));
}
