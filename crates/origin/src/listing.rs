//! One call of a method as the report shows it: its source with its values, and the calls that led to it.

use girb_trace::{CallId, Ending, Kind, Program, SiteId, StepId, Style, shortened};
use rustc_hash::FxHashMap;

use crate::edges::past::Past;
use crate::presenting::location;
use crate::report::{Call, SourceLine};

const CALLERS: usize = 3;
/// How far to each side of its telling step a call is read.
const REACH: StepId = 20_000;
/// How many lines of source are shown before the suspect line, and in all.
const LINES_BEFORE: usize = 7;
const LINES: usize = 11;
const EXPRESSION_LENGTH: usize = 28;

/// Taken while the steps are at hand, for a method that may turn out to be the first suspect.
#[derive(Default, Clone)]
pub struct Snapshot {
    /// By line.
    values: FxHashMap<u32, String>,
    /// The call itself, and then the project's calls around it.
    pub calls: Vec<Call>,
}

impl Snapshot {
    /// Of the call in which `step` was taken.
    pub fn take(past: &Past, method: SiteId, step: StepId) -> Snapshot {
        let (program, trace) = (past.program, past.trace);
        let method_call = |step: StepId| trace.outwards(trace.step(step).call).last();
        let Some(call) = method_call(step) else { return Snapshot::default() };
        let (first, last) =
            (trace.call(call).entry.unwrap_or(step), trace.call(call).last.unwrap_or(step));
        let near =
            first.max(step.saturating_sub(REACH))..=last.max(step).min(step.saturating_add(REACH));
        let own = near.filter(|&id| {
            program.is_within(trace.step(id).site, method) && method_call(id) == Some(call)
        });
        let mut around: Vec<CallId> =
            trace.stack_at(Some(step)).take(200).filter_map(method_call).collect();
        around.dedup();
        let calls =
            around.into_iter().filter_map(|call| summary(past, call)).take(1 + CALLERS).collect();
        Snapshot { values: values(past, own, step), calls }
    }

    /// The method's first line, and those around `site`, without comments and blank lines.
    pub fn lines(&self, program: &Program, method: SiteId, site: SiteId) -> Vec<SourceLine> {
        let (file, suspect) = (program.file_of(method), program.line_of(site));
        let numbers = program.line_of(method)..=file.line_at(program[method].span.end);
        let lines = numbers.filter_map(|line| {
            let text = file.excerpt(&file.span_of_line(line).filter(|it| !it.is_empty())?).text;
            let is_code = !text.trim_start().starts_with('#');
            is_code.then(|| SourceLine { line, text, value: self.values.get(&line).cloned() })
        });
        let lines: Vec<SourceLine> = lines.collect();
        let at = lines.partition_point(|it| it.line < suspect);
        let start = at.saturating_sub(LINES_BEFORE).min(lines.len().saturating_sub(LINES));
        let shown = lines
            .into_iter()
            .enumerate()
            .filter(|(index, _)| *index == 0 || (start..start + LINES).contains(index));
        shown.map(|(_, line)| line).collect()
    }
}

/// For each line, its widest expression. Of several runs, the last up to `telling`, or else the first after it.
fn values(
    past: &Past,
    steps: impl Iterator<Item = StepId>,
    telling: StepId,
) -> FxHashMap<u32, String> {
    let (program, trace) = (past.program, past.trace);
    let mut runs: FxHashMap<SiteId, (StepId, usize)> = FxHashMap::default();
    for id in steps.filter(|&id| !trace.step(id).is_start) {
        let (chosen, count) = runs.entry(trace.step(id).site).or_insert((id, 0));
        (*chosen, *count) = (if id <= telling { id } else { *chosen }, *count + 1);
    }
    let is_telling = |site: SiteId| {
        let is_structure = matches!(
            program[site].kind,
            Kind::Scope(_) | Kind::Branch | Kind::PatternBranch | Kind::Loop
        );
        let is_parameter = matches!(program[site].kind, Kind::Parameter { .. });
        let is_argument = is_parameter && program.scope_of(site).style == Style::Method;
        !is_structure
            && !is_argument
            && !matches!(program[site].kind, Kind::Literal | Kind::Nothing)
    };
    let mut runs: Vec<_> = runs.into_iter().filter(|(site, _)| is_telling(*site)).collect();
    // A message with a block of several lines says less on its first line than the block's parameter does.
    let width = |site: SiteId| {
        let span = &program[site].span;
        let is_one_line = program.file_of(site).line_at(span.end) == program.line_of(site);
        if is_one_line || program[site].written().is_some() { span.len() } else { 0 }
    };
    runs.sort_by_key(|&(site, _)| (width(site), site));
    let labelled = runs.into_iter().map(|(site, (step, count))| {
        let excerpt = program.file_of(site).excerpt(&program[site].span);
        let name = match program[site].written() {
            Some((name, _)) => format!("{name} = "),
            None if excerpt.span.len() == excerpt.text.trim().len() => "=> ".to_owned(),
            None => format!("{} => ", shortened(&program.expression(site), EXPRESSION_LENGTH)),
        };
        let others = if count > 1 { format!(" (1 of {count} runs)") } else { String::new() };
        (program.line_of(site), format!("{name}{}{others}", trace.value(step).show()))
    });
    labelled.collect()
}

/// Nothing, for a call of a test or of a file.
fn summary(past: &Past, call: CallId) -> Option<Call> {
    let (program, trace) = (past.program, past.trace);
    let method = trace.scope_of(program, call).filter(|&it| !program[it].is_test)?;
    // A template's parameters are the framework's.
    let is_template = program.file_of(method).source.template.is_some();
    let scope = Some(program.scope_of(method)).filter(|it| it.style == Style::Method)?;
    let arguments = past
        .parameters(call)
        .into_iter()
        .filter(|_| !is_template)
        .filter_map(|it| Some(format!("{} = {}", past.site(it).written()?.0, it.value.show())));
    let (result, raised) = match trace.ending_of(program, call) {
        Ending::Returned(step) => (Some(trace.value(step).show()), None),
        Ending::Raised(raise) => {
            let raise = &trace.raises()[raise];
            (None, trace.find(raise.error, raise.at).map(|error| error.class().to_owned()))
        }
        Ending::Left | Ending::Unknown => (None, None),
    };
    let (location, method) = (location(program, method), scope.title.to_string());
    Some(Call { location, method, arguments: arguments.collect(), result, raised })
}
