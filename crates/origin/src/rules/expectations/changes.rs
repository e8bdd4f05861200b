//! A change that a test expected, and that did not come.

use std::ops::Range;

use girb_trace::{CallId, Does, Home, Kind, Program, Role, SiteId, StepId, Summary};
use rustc_hash::FxHashSet;

use super::clue::Clue;
use crate::edges::past::Past;

/// The conditions that kept from a write of what the test watched. `blocks` are those that the assertion ran, of
/// which the last looked at the value again.
pub fn clues<'a>(past: &Past<'a>, blocks: &[CallId], steps: &Range<StepId>) -> Vec<Clue<'a>> {
    let program = past.program;
    let looking =
        blocks.last().filter(|_| blocks.len() > 1).and_then(|&it| past.trace.call(it).entry);
    let Some(looking) = looking else { return Vec::new() };
    let looked_at = (looking..steps.end).take_while(|_| past.spend(1));
    let watched: FxHashSet<String> =
        looked_at.filter_map(|id| state_read_by(program, past.trace.step(id).site)).collect();
    let changes = |&id: &SiteId| {
        !program[id].is_test
            && state_changed_by(program, id).is_some_and(|it| watched.contains(&it))
    };
    Clue::why_not(past, &(steps.start..looking), program.ids().filter(changes))
}

/// The name of a variable that outlives a call, also behind its reader.
fn state_read_by(program: &Program, site: SiteId) -> Option<String> {
    match &program[site].kind {
        Kind::Read(variable) if !matches!(variable.home, Home::Local(_)) => {
            Some(variable.name.to_string())
        }
        Kind::Call(message) if program.is_reader(&message.name) => {
            Some(format!("@{}", message.name))
        }
        _ => None,
    }
}

fn state_changed_by(program: &Program, site: SiteId) -> Option<String> {
    let Some(message) = program[site].message() else {
        return program[site].written().map(|(name, _)| name.to_owned());
    };
    let attribute = message.name.trim_end_matches('=');
    if (message.assigns || message.operator.is_some()) && program.is_writer(attribute) {
        return Some(format!("@{attribute}"));
    }
    let changes = message.operator.is_some() || Summary::by_name(&message.name).has(Does::Changes);
    let receiver = program
        .children(site)
        .next()
        .filter(|&it| changes && program[it].role == Role::Receiver)?;
    state_read_by(program, receiver)
}
