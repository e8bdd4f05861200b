//! `origin`: where one value came from.

use super::Refusal;
use super::answer::{Answer, LineRow, Row};
use super::selection::{At, Selection};
use super::values::Subject;
use crate::presenting;
use crate::rules::fault::Fault;
use crate::rules::origins::trail;
use crate::rules::unrecorded::unrecorded_source;

pub fn answer<'a>(
    selection: &'a Selection<'a>,
    place: &str,
    expression: &str,
    step: Option<u64>,
) -> Result<Answer, Refusal> {
    let (program, subject) = (selection.program, Subject::of(selection, place, Some(expression))?);
    let (title, steps) = (subject.title(program, Some(expression)), subject.steps(selection));
    let unseen = subject.unseen_runs(selection);
    let at = match step {
        Some(number) => nearest(&steps, selection.numbered(number)?).ok_or_else(|| {
            format!("{title} has no value in the call of step {number}; `values` gives its steps")
        })?,
        None => *steps.last().ok_or_else(|| match unseen {
            0 => format!("{title} never had a value; `skipped {}` says why", subject.line.place),
            _ => format!("{title} ran only in steps that were not kept"),
        })?,
    };
    let start = match subject.variable {
        Some(name) => {
            let held = at.timeline.variable(name, at.step).filter(|it| it.value.is_some());
            held.and_then(|it| it.write)
                .ok_or_else(|| format!("no assignment of {title} was kept"))?
        }
        None => at.step,
    };
    let past = at.timeline.past_at(start);
    let start = past.sighting(start);
    let trail = trail(&past, None, start, Fault::Rejected.of(start.value));
    let sightings = if trail.steps.is_empty() { vec![start] } else { trail.steps };
    let chain = presenting::chain(program, &sightings);
    let mut answer =
        selection.answer(format!("{title}, {}", at.when().describe()), &chain, |step| {
            Row::Line(LineRow {
                file: step.location.file.clone(),
                line: step.location.line,
                expression: step.expression.clone(),
                value: step.value.clone(),
                ..LineRow::default()
            })
        });
    let unrecorded = unrecorded_source(&past, sightings[sightings.len() - 1]);
    let lost = || "the recording shows nothing earlier".to_owned();
    answer.notes.extend(unrecorded.or(trail.reason).or_else(|| trail.is_lost.then(lost)));
    if step.is_none() && (steps.len() > 1 || unseen > 0) {
        let kept = if unseen > 0 {
            format!(" that were kept, of {}", steps.len() as u64 + unseen)
        } else {
            String::new()
        };
        answer.notes.push(format!(
            "this is the last of its {} values{kept}; a step chooses another",
            steps.len()
        ));
    }
    Ok(answer)
}

/// The evaluation at a step. Or else, of those in the step's call and its blocks, the next, or the last.
fn nearest<'a>(steps: &[At<'a>], At { timeline, step }: At<'a>) -> Option<At<'a>> {
    let trace = timeline.trace;
    let is_in_call = |at: &&At| {
        std::ptr::eq(at.timeline, timeline)
            && trace.outwards(trace.step(at.step).call).any(|it| it == trace.step(step).call)
    };
    let mut own = steps.iter().filter(is_in_call);
    own.clone().find(|at| at.step >= step).or_else(|| own.next_back()).copied()
}
