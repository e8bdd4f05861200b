//! One call of a method as the report shows it: its source with its values, and the calls that led to it.

mod excerpting;
mod values;

use girb_trace::{CallId, Ending, Program, SiteId, StepId, Style};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::edges::past::Past;
use crate::presenting::location;
use crate::report::{Call, SourceLine};

const CALLERS: usize = 3;
/// How far to each side of its telling step a call is read.
const REACH: StepId = 20_000;

/// Taken while the steps are at hand, for a method that may turn out to be the first suspect.
#[derive(Default, Clone)]
pub struct Snapshot {
    /// By line.
    values: FxHashMap<u32, String>,
    /// The lines that ran in the call.
    ran: FxHashSet<u32>,
    /// The call itself, and then the project's calls around it.
    pub calls: Vec<Call>,
}

impl Snapshot {
    /// Of the call in which `step` was taken.
    pub fn take(past: &Past, method: SiteId, step: StepId) -> Snapshot {
        let (program, trace) = (past.program, past.trace);
        let Some(call) = past.method_call(step) else { return Snapshot::default() };
        let (first, last) =
            (trace.call(call).entry.unwrap_or(step), trace.call(call).last.unwrap_or(step));
        let near =
            first.max(step.saturating_sub(REACH))..=last.max(step).min(step.saturating_add(REACH));
        let is_own = |&id: &StepId| {
            program.is_within(trace.step(id).site, method) && past.method_call(id) == Some(call)
        };
        let own: Vec<StepId> = near.filter(is_own).collect();
        let stack = trace.stack_at(Some(step)).take(200);
        let mut seen = FxHashSet::default();
        let around = stack.filter_map(|it| Some((past.method_call(it)?, it)));
        let calls = around.filter(|it| seen.insert(it.0)).filter_map(|it| summary(past, it));
        Snapshot {
            values: values::by_line(past, &own, step),
            ran: own.iter().map(|&id| program.line_of(trace.step(id).site)).collect(),
            calls: calls.take(1 + CALLERS).collect(),
        }
    }

    /// `wanted` are sites of the method, the suspect first and then by how much they matter.
    pub fn lines(&self, program: &Program, method: SiteId, wanted: &[SiteId]) -> Vec<SourceLine> {
        let file = program.file_of(method);
        let numbers = program.line_of(method)..=file.line_at(program[method].span.end);
        let lines = numbers.filter_map(|line| {
            let text = file.excerpt(&file.span_of_line(line).filter(|it| !it.is_empty())?).text;
            let (is_code, value) = (!text.trim_start().starts_with('#'), self.values.get(&line));
            is_code.then(|| SourceLine { line, text, value: value.cloned(), follows_gap: false })
        });
        let wanted: Vec<u32> = wanted.iter().map(|&site| program.line_of(site)).collect();
        excerpting::excerpt(lines.collect(), &self.ran, &wanted)
    }
}

/// Of a call that stands at `step`. Nothing, for a call of a test or of a file.
fn summary(past: &Past, (call, step): (CallId, StepId)) -> Option<Call> {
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
    let is_waiting = !trace.calls_after(step).is_empty();
    let site = trace.under_way(program, step).filter(|_| is_waiting);
    let location = location(program, site.unwrap_or(trace.step(step).site));
    let method = scope.title.to_string();
    Some(Call { location, method, arguments: arguments.collect(), result, raised })
}
