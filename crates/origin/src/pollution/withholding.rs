//! The conditions that kept a test from doing something. What did not happen is in no value's past.

use std::ops::Range;

use girb_trace::{Does, Kind, Role, SiteId, StepId, Summary};
use rustc_hash::{FxHashMap, FxHashSet};

use super::dependence::{Dependency, branch_of, is_guard};
use crate::edges::past::{Past, Sighting};

const STEPS: usize = 20_000;
const RUNS_OF_A_SITE: u32 = 3;

/// Those whose skipped code could have changed something that the failure depends on. The latest come first.
pub fn conditions<'a>(
    past: &Past<'a>,
    steps: Range<StepId>,
    known: &[Dependency<'a>],
) -> Vec<Sighting<'a>> {
    let program = past.program;
    let names: FxHashSet<&str> =
        known.iter().filter_map(|it| name_of(past, it.sighting.moment.site)).collect();
    let ran: FxHashSet<SiteId> = steps.clone().map(|id| past.trace.step(id).site).collect();
    let mut runs = FxHashMap::<SiteId, u32>::default();
    let latest = steps.rev().take(STEPS).filter(|&id| {
        let step = past.trace.step(id);
        let mut roles = program.lineage(step.site).map(|it| &program[it].role);
        let role = roles.find(|role| !matches!(role, Role::Value | Role::Left));
        if step.is_start || !matches!(role, Some(Role::Condition | Role::Subject)) {
            return false;
        }
        let count = runs.entry(step.site).or_default();
        *count += 1;
        *count <= RUNS_OF_A_SITE
    });
    let withholds = |&id: &StepId| {
        let site = past.trace.step(id).site;
        let Some(branch) = branch_of(program, site) else { return false };
        let end = program[if is_guard(program, site) { program[site].scope } else { branch }].end;
        past.spend((end - site) as usize)
            && (site..end).any(|it| !ran.contains(&it) && matters(past, it, &names))
    };
    latest.filter(withholds).map(|id| past.sighting(id)).collect()
}

fn name_of<'a>(past: &Past<'a>, site: SiteId) -> Option<&'a str> {
    let name = match &past.program[site].kind {
        Kind::Read(variable) | Kind::Write { variable, .. } => &variable.name,
        Kind::Call(message) => &message.name,
        _ => return None,
    };
    Some(name.trim_start_matches('@'))
}

fn matters(past: &Past, site: SiteId, names: &FxHashSet<&str>) -> bool {
    let program = past.program;
    let is_known = |site| name_of(past, site).is_some_and(|name| names.contains(name));
    match &program[site].kind {
        Kind::Write { .. } => is_known(site),
        Kind::Call(message) => {
            let summary = Summary::by_name(&message.name);
            let is_statement = program[site].role == Role::Discarded || program.gives_result(site);
            match summary.has(Does::Changes) {
                true => (site..program[site].end).any(is_known),
                false => {
                    is_statement && !summary.is_listed()
                        || summary.has(Does::Invokes) && !summary.has(Does::ByKey)
                }
            }
        }
        _ => false,
    }
}
