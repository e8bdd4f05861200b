//! What is written beside each line of a call: the value that the line's source does not show.

use girb_trace::{Kind, Program, Role, Shape, SiteId, StepId, Style, shortened};
use rustc_hash::FxHashMap;

use crate::edges::past::Past;

const EXPRESSION_LENGTH: usize = 28;
const TARGETS: usize = 3;

/// One of the runs of a site.
#[derive(Clone, Copy)]
struct Chosen {
    site: SiteId,
    step: StepId,
    /// From 1.
    number: usize,
    count: usize,
}

/// `steps` are those of the call. In a loop, the values are of the turn that took the step `telling`.
pub fn by_line(past: &Past, steps: &[StepId], telling: StepId) -> FxHashMap<u32, String> {
    let (program, trace) = (past.program, past.trace);
    let mut runs: FxHashMap<SiteId, Vec<StepId>> = FxHashMap::default();
    for &id in steps.iter().filter(|&&id| !trace.step(id).is_start) {
        runs.entry(trace.step(id).site).or_default().push(id);
    }
    let own = trace.step(telling).site;
    let next_turn = runs.get(&own).and_then(|it| it.iter().find(|&&id| id > telling).copied());
    let mut lines: FxHashMap<u32, Vec<Chosen>> = FxHashMap::default();
    for (&site, steps) in &runs {
        let later = steps.partition_point(|&id| id <= telling);
        let follows = site != own
            && program[site].span.end >= program[own].span.end
            && steps.get(later).is_some_and(|&id| next_turn.is_none_or(|next| id < next));
        let index = if follows { later } else { later.saturating_sub(1) };
        let run = Chosen { site, step: steps[index], number: index + 1, count: steps.len() };
        lines.entry(program.line_of(site)).or_default().push(run);
    }
    lines.into_iter().filter_map(|(line, runs)| Some((line, remark(past, runs)?))).collect()
}

fn remark(past: &Past, mut runs: Vec<Chosen>) -> Option<String> {
    let program = past.program;
    // An error that a line makes is told with the call's ending.
    let is_made_error = |it: &Chosen| {
        program[it.site].message().is_some() && past.trace.value(it.step).shape() == Shape::Error
    };
    runs.retain(|it| has_value(program, it.site) && !is_made_error(it));
    runs.sort_by_key(|it| it.site);
    let is_target = |it: &&Chosen| {
        matches!(program[it.site].kind, Kind::Target { .. } | Kind::Parameter { .. })
    };
    let widest = runs.iter().max_by_key(|it| (width(program, it.site), it.site))?;
    let shown: Vec<&Chosen> =
        if is_target(&widest) || matches!(program[widest.site].kind, Kind::Destructure) {
            runs.iter().filter(is_target).take(TARGETS).collect()
        } else {
            vec![deciding(program, widest, &runs)]
        };
    let shown: Vec<&Chosen> = shown.into_iter().filter(|it| is_news(past, it)).collect();
    let Chosen { number, count, .. } = shown.first()?;
    let values = shown
        .iter()
        .map(|it| format!("{}{}", subject(program, it.site), past.trace.value(it.step).show()));
    let turn = if *count > 1 { format!(" (run {number} of {count})") } else { String::new() };
    Some(values.collect::<Vec<_>>().join(", ") + &turn)
}

/// A method's arguments are shown with its call.
fn has_value(program: &Program, site: SiteId) -> bool {
    match program[site].kind {
        Kind::Scope(_) | Kind::Branch | Kind::PatternBranch | Kind::Loop => false,
        Kind::Literal | Kind::Nothing => false,
        Kind::Parameter { .. } => program.scope_of(site).style == Style::Block,
        _ => true,
    }
}

/// Where a block of several lines begins, what is assigned says most, and then the block's parameters.
fn width(program: &Program, site: SiteId) -> (u8, usize) {
    match program[site].kind {
        Kind::Parameter { .. } if !is_one_line(program, program[site].scope) => (1, 0),
        _ if is_one_line(program, site) => (0, program[site].span.len()),
        Kind::Write { .. } => (2, 0),
        _ => (0, 0),
    }
}

fn is_one_line(program: &Program, site: SiteId) -> bool {
    program.file_of(site).line_at(program[site].span.end) == program.line_of(site)
}

/// Of `a && b`, the operand that ran last gives the value.
fn deciding<'r>(program: &Program, widest: &'r Chosen, runs: &'r [Chosen]) -> &'r Chosen {
    let logic = |site: SiteId| {
        let around = program.lineage(site).skip(1);
        around.take_while(|&it| matches!(program[it].kind, Kind::Logic)).last()
    };
    let whole = logic(widest.site);
    let operands = runs.iter().filter(|it| whole.is_some() && logic(it.site) == whole);
    operands.max_by_key(|it| it.step).unwrap_or(widest)
}

fn is_news(past: &Past, run: &Chosen) -> bool {
    let (program, value) = (past.program, past.trace.value(run.step));
    let site = &program[run.site];
    let is_written_out = matches!(site.kind, Kind::Write { operator: None, .. })
        && (run.site + 1..site.end)
            .all(|it| matches!(program[it].kind, Kind::Literal | Kind::Array | Kind::Hash));
    let is_class_name = matches!(site.kind, Kind::Read(_))
        && value.shape() == Shape::Module
        && program.is_constant(run.site);
    let is_unknown = value.is_transparent() && value.size().is_none();
    !is_written_out && !is_class_name && !is_unknown
}

/// What the value is of. That goes unsaid where the line holds nothing else but a keyword.
fn subject(program: &Program, site: SiteId) -> String {
    let excerpt = program.file_of(site).excerpt(&program[site].span);
    let before = excerpt.text.get(..excerpt.span.start).unwrap_or_default().trim();
    let is_asked = matches!(program[site].role, Role::Condition | Role::Subject)
        && ["if", "elsif", "unless", "while", "until", "case"].contains(&before);
    let is_last = excerpt.text.get(excerpt.span.end..).is_none_or(|it| it.trim().is_empty());
    match program[site].written() {
        _ if is_one_line(program, site) && is_last && (before.is_empty() || is_asked) => {
            "=> ".to_owned()
        }
        Some((name, _)) => format!("{name} = "),
        None => format!("{} => ", shortened(&program.expression(site), EXPRESSION_LENGTH)),
    }
}
