//! A loop that never ends because it adds to what it goes through.

use girb_trace::{Does, Kind, Value};
use rustc_hash::FxHashSet;

use super::quoted;
use crate::edges::conditions;
use crate::edges::invocation::Invocation;
use crate::edges::past::{Past, Sighting};
use crate::edges::repetitions::Turns;
use crate::rules::remark::Remark;
use crate::wording::statement;

/// The messages that add to a collection again and again.
pub fn additions(past: &Past, turns: &Turns, collection: Value, weight: f32) -> Vec<Remark> {
    let changes = collection.changes().iter().rev().filter(|it| turns.steps.contains(it)).take(64);
    let calls = changes.filter_map(|&it| Invocation::of_step(past, it));
    let adding =
        calls.filter(|it| it.does(Does::Adds) || it.arguments().any(|it| it.value.is_collection()));
    let mut sites = FxHashSet::default();
    let remarks = adding.filter(|it| sites.insert(it.moment.site)).flat_map(|call| {
        let site = call.moment.site;
        let reason = format!(
            "`{}` keeps adding to what the loop goes through",
            past.program.expression(site)
        );
        let mut remarks = vec![Remark::new(site, weight, reason)];
        // Such as a check for what has been seen, and the line that notes it.
        let is_own =
            |it: &Sighting| !matches!(past.program[past.site(*it).parent].kind, Kind::Loop);
        let guard = conditions::guard_of(past, call.moment).filter(is_own);
        let guard = guard.or_else(|| conditions::earlier(past, call.moment).take(1).find(is_own));
        if let Some(guard) = guard {
            remarks.push(Remark::new(
                guard.moment.site,
                weight * 0.94,
                format!("{}, which lets it be added", statement(past, guard)),
            ));
            let noted = Invocation::at(past, guard.moment).and_then(|it| {
                it.object?.changes().iter().rfind(|it| turns.steps.contains(it)).copied()
            });
            let noted = noted.map(|it| past.trace.step(it).site);
            remarks.extend(noted.map(|it| {
                Remark::new(
                    it,
                    weight * 0.96,
                    format!("this fills what {} looks in", quoted(past, guard.moment.site)),
                )
            }));
        }
        remarks
    });
    remarks.collect()
}
