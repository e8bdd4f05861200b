//! Answers where the value of one expression came from.

use girb_trace::{Kind, SiteId, StepId};

use crate::edges::past::{Past, earlier};
use crate::presenting;
use crate::report::Provenance;
use crate::rules::fault::Fault;
use crate::rules::origins::trail;
use crate::rules::unrecorded::unrecorded_source;

/// For its latest value before a step.
pub fn provenance(past: &Past, expression: &str, before: StepId) -> Option<Provenance> {
    let (program, expression) = (past.program, expression.trim());
    let is_wanted = |&id: &SiteId| {
        let site = &program[id];
        !matches!(site.kind, Kind::Scope(_))
            && !past.trace.steps_of(id).is_empty()
            && (site.written().is_some_and(|(name, _)| name == expression)
                || program.file_of(id).text(&site.span) == expression)
    };
    let latest = program
        .ids()
        .filter(is_wanted)
        .filter_map(|id| earlier(past.trace.steps_of(id), before).last());
    let start = past.sighting(*latest.max()?);
    let trail = trail(past, None, start, Fault::Rejected.of(start.value));
    let last = *trail.steps.last()?;
    let note = unrecorded_source(past, last);
    let reason = trail.reason.filter(|_| note.is_none());
    Some(Provenance {
        expression: expression.to_owned(),
        value: start.value.show(),
        run: which_run(past, start.moment.at, before),
        chain: presenting::chain(program, &trail.steps),
        origin: reason.map(|reason| presenting::origin(program, last.moment.site, reason)),
        note,
    })
}

/// Says which evaluation a step is, unless it was the only one.
fn which_run(past: &Past, step: StepId, before: StepId) -> Option<String> {
    let site = past.trace.step(step).site;
    let since = if step < past.start { 0 } else { past.start };
    let runs = earlier(past.trace.steps_of(site), before);
    let (count, place) = (runs.len() - earlier(runs, since).len(), past.program.place(site));
    let span = if since > 0 { "in the failing test" } else { "before the failure" };
    let ran_unseen = |after| {
        !past.trace.gaps_between(after, before).is_empty()
            && past.process.ran_unseen(past.program, site)
    };
    if ran_unseen(Some(step)) {
        Some(format!(
            "this is the last run of it at {place} that was kept; later ones may have been dropped"
        ))
    } else if ran_unseen(Some(since)) {
        Some(format!("this is the last of its runs at {place} {span}, of which {count} were kept"))
    } else {
        (count > 1).then(|| format!("this is the last of its {count} runs at {place} {span}"))
    }
}

#[cfg(test)]
mod tests {
    use girb_trace::sketch::{Fake::*, Sketch};

    use super::*;
    use crate::testing::past;

    #[test]
    fn it_says_which_of_several_runs_it_answers_for() {
        let sketch = Sketch::of("$list.each { $n }").step("$list", Object(1, "Range"));
        let run =
            (1..=3).fold(sketch, |it, n| it.enter("{").step("$n", Integer(n)).leave()).finish();
        let past = past(&run);
        let [many, one] =
            ["$n", "$list"].map(|it| provenance(&past, it, past.trace.end()).expect("it ran"));
        assert_eq!(many.value, "3");
        assert_eq!(
            many.run.as_deref(),
            Some("this is the last of its 3 runs at main.rb:1 before the failure")
        );
        assert_eq!(one.run, None);
    }
}
