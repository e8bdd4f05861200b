//! A callback that would have set something, and that Rails did not call.

use std::ops::Range;

use girb_trace::{Home, Kind, SiteId, StepId, Style};

use super::evidence::{Evidence, Place};
use super::scene::{Scene, source};
use crate::edges::withheld;

/// For an instance variable that nothing assigned.
pub fn add(scene: &Scene, evidence: &mut Evidence) -> Option<()> {
    let end = scene.failing.trail.last().filter(|it| it.value.is_nil())?;
    let Kind::Read(variable) = &scene.past.site(*end).kind else { return None };
    let writes = scene.past.program.writes_of(&variable.name);
    (variable.home == Home::Instance)
        .then(|| add_idle(scene, writes, &scene.request(), &variable.name, evidence))
}

/// `writes` would have set what is called `name`.
pub fn add_idle(
    scene: &Scene,
    writes: &[SiteId],
    steps: &Range<StepId>,
    name: &str,
    evidence: &mut Evidence,
) {
    let (past, program) = (scene.past, scene.past.program);
    let mut idle = writes.iter().map(|&it| program.method_of(it)).filter(|&method| {
        program.scope_of(method).style == Style::Method
            && withheld::last_step_in(past, steps, method).is_none()
    });
    if let Some((site, method)) = idle.find_map(|method| Some((callback(scene, method)?, method))) {
        let method = &program.scope_of(method).name;
        evidence.remark(
            Place::Site(site),
            format!("this did not call `{method}`, which sets `{name}`"),
        );
        evidence.is_write_missing = true;
    }
}

/// The line in a method's class that names it as a callback.
fn callback(scene: &Scene, method: SiteId) -> Option<SiteId> {
    let program = scene.past.program;
    let (class, symbol) =
        (program[program[method].parent].scope, format!(":{}", program.scope_of(method).name));
    let mut names = (class..program[class].end).filter(|&id| {
        program[id].scope == class
            && matches!(program[id].kind, Kind::Literal)
            && source(program, id) == symbol
    });
    names.find_map(|id| {
        let message = program[program[id].parent].message()?;
        ["before_", "after_", "around_"]
            .iter()
            .any(|it| message.name.starts_with(it))
            .then_some(program[id].parent)
    })
}
