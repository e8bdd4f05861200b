//! What led past a line that should have run.

use std::ops::Range;

use girb_trace::{Jump, Kind, Role, SiteId, StepId, Style};

use crate::edges::past::Past;
use crate::edges::{conditions, withheld};
use crate::rules::remark::Remark;
use crate::wording::{because, statement};

/// How far a method is followed to the messages that would call it.
const CALLER_DEPTH: usize = 2;
const CALLERS: usize = 8;
const RAISES: usize = 50;

/// A site, then the messages that would call its method, and those that would call theirs.
pub fn with_senders(past: &Past, site: SiteId) -> Vec<SiteId> {
    let (program, mut all, mut done) = (past.program, vec![site], 0);
    for _ in 0..CALLER_DEPTH {
        let methods = all[done..].iter().map(|&it| program.scope_of(program.method_of(it)));
        let methods = methods.filter(|it| it.style == Style::Method);
        let senders: Vec<_> =
            methods.flat_map(|it| withheld::senders(past, &it.name)).take(CALLERS).collect();
        done = all.len();
        all.extend(senders);
    }
    all
}

/// The jumps and exceptions among `steps` that left the code before `site`. `what` is a phrase for that site.
pub fn leaps(past: &Past, steps: &Range<StepId>, site: SiteId, what: &str) -> Vec<Remark> {
    let (program, trace, scope) = (past.program, past.trace, past.program[site].scope);
    if program.is_in_ensure(site) {
        return Vec::new();
    }
    let skips = |id: SiteId| match program[id].kind {
        Kind::Jump(Jump::Return) => true,
        Kind::Jump(_) if program[id].scope == scope => {
            let own = program.lineage(id).find(|&it| matches!(program[it].kind, Kind::Loop));
            own.is_none_or(|it| program.is_within(site, it))
        }
        _ => false,
    };
    let jumps =
        (scope..site).filter(|&id| skips(id) && !program.is_within(site, id)).filter_map(|id| {
            let step = past.sighting(withheld::last_step_in(past, steps, id)?);
            Some(Remark::new(
                id,
                1.0,
                format!("`{}` goes past {what}{}", program.expression(id), because(past, step)),
            ))
        });
    let raises = trace.raises().iter().rev().filter(|it| steps.contains(&it.at)).take(RAISES);
    let raised = raises.into_iter().find_map(|raise| {
        let is_before = |&step: &StepId| {
            let own = trace.step(step).site;
            program[own].scope == scope && own < program[site].end
        };
        let frame = trace.stack_at(raise.after).take(64).find(is_before)?;
        // A `rescue` further in, or before the site, lets the code go on.
        let handler = raise.handler.map(|it| (trace.step(it), it));
        let is_inside =
            |(step, id): (&girb_trace::Step, StepId)| match step.call == trace.step(frame).call {
                true => step.site < site,
                false => trace.stack_at(Some(id)).take(64).any(|it| it == frame),
            };
        let has_gone_on =
            handler.map_or(trace.call(trace.step(frame).call).last > Some(raise.at), is_inside);
        (!has_gone_on).then_some((raise, trace.under_way(program, frame)?))
    });
    let raised = raised.into_iter().flat_map(|(raise, from)| {
        let error = trace.find(raise.error, raise.at).map_or("an exception", |it| it.class());
        let handler =
            raise.handler.map(|it| trace.step(it).site).filter(|&it| program[it].scope == scope);
        let rescued = handler.map(|it| {
            Remark::new(it, 1.0, format!("this takes the {error} that went past {what}"))
        });
        let reason =
            format!("`{}` raised {error}, which went past {what}", program.expression(from));
        let skipped = Remark::new(
            site,
            0.93,
            format!("this does not run after the {error} from {}", program.place(from)),
        );
        rescued.into_iter().chain([Remark::new(from, 0.98, reason), skipped])
    });
    jumps.chain(raised).collect()
}

/// The condition that turned away from `site` among `steps`, and the branch that ran in its place.
pub fn turning(past: &Past, steps: &Range<StepId>, site: SiteId, what: &str) -> Vec<Remark> {
    let program = past.program;
    let mut deciders = conditions::around(program, site).into_iter();
    let found = deciders.find_map(|it| Some((it, withheld::last_step_in(past, steps, it)?)));
    let Some((decider, step)) =
        found.filter(|(it, _)| !matches!(program[program[*it].parent].kind, Kind::Loop))
    else {
        return Vec::new();
    };
    let fact = statement(past, past.sighting(step));
    let is_other = |&arm: &SiteId| {
        matches!(program[arm].role, Role::Value | Role::Discarded)
            && !program.is_within(site, arm)
            && withheld::last_step_in(past, steps, arm).is_some()
    };
    let Some(arm) = program.children(program[decider].parent).find(is_other) else {
        return vec![Remark::new(decider, 0.95, format!("{fact}, so {what} does not run"))];
    };
    let first =
        if matches!(program[arm].kind, Kind::Group) { program.children(arm).last() } else { None };
    let instead =
        Remark::new(first.unwrap_or(arm), 0.9, format!("this branch runs, and not that of {what}"));
    vec![instead, Remark::new(decider, 0.75, format!("{fact}, so {what} does not run"))]
}
