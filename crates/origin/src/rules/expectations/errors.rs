//! An error that a test expected, and that did not come.

use std::ops::Range;

use girb_trace::{Does, Kind, Program, Role, Shape, SiteId, StepId, Summary};

use super::clue::Clue;
use crate::edges::invocation::Invocation;
use crate::edges::past::{Aspect, Past};
use crate::wording::because;

/// The `rescue` that took the error, and the conditions that kept a `raise` of it from running.
pub fn clues<'a>(
    past: &Past<'a>,
    matcher: &Invocation<'a>,
    steps: &Range<StepId>,
) -> Vec<Clue<'a>> {
    let classes = matcher.arguments().filter(|it| it.value.shape() == Shape::Module);
    let classes: Vec<String> = classes.map(|it| it.value.text().into_owned()).collect();
    let is_wanted = |class: &str| {
        classes.is_empty() || classes.iter().any(|it| last_name(it) == last_name(class))
    };
    let (program, trace) = (past.program, past.trace);
    let rescued =
        trace.raises().iter().rev().filter(|it| steps.start < it.at && it.at <= steps.end);
    let rescued = rescued.filter_map(|raise| {
        let (class, sighting) =
            (trace.find(raise.error, raise.at)?.class(), past.sighting(raise.handler?));
        let reason = format!("this rescued the {class} that the test expected");
        (is_wanted(class) && !past.site(sighting).is_test).then_some(Clue { sighting, reason })
    });
    let raises = program.ids().filter(|&id| {
        !program[id].is_test && raised_by(program, id).is_some_and(|it| is_wanted(&it))
    });
    rescued.take(1).chain(Clue::why_not(past, steps, raises)).collect()
}

pub fn other_raise<'a>(past: &Past<'a>, raise: &Invocation<'a>) -> Option<Clue<'a>> {
    let sighting = raise.moment.seeing(raise.object?, Aspect::Running);
    let reason = format!(
        "`{}` is not the error that the test expected{}",
        past.expression(sighting),
        because(past, sighting)
    );
    Some(Clue { sighting, reason })
}

fn last_name(class: &str) -> &str {
    class.rsplit("::").next().unwrap_or(class)
}

/// The class that a site raises, going by how it is written.
fn raised_by(program: &Program, site: SiteId) -> Option<String> {
    let message = program[site].message().filter(|it| !it.has_receiver)?;
    Summary::by_name(&message.name).has(Does::Raises).then_some(())?;
    let mut argument = program.children(site).find(|&it| program[it].role == Role::Positional)?;
    if program[argument].message().is_some() {
        argument = program.children(argument).find(|&it| program[it].role == Role::Receiver)?;
    }
    match &program[argument].kind {
        Kind::Read(variable) => Some(variable.name.to_string()),
        _ => Some("RuntimeError".to_owned()),
    }
}
