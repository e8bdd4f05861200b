//! A loop or a `retry` that does not end, and the conditions that would end it.

use girb_trace::{Does, Jump, Kind, Program, Role, SiteId, Style, Summary, Value};
use rustc_hash::FxHashSet;

use super::additions::additions;
use super::courses::course;
use super::progress;
use super::stand::{is_bounded, subject_of};
use crate::edges::conditions;
use crate::edges::flow::follow;
use crate::edges::past::{Past, Sighting};
use crate::edges::repetitions::{Form, Repetition, Turns};
use crate::rules::remark::Remark;
use crate::wording::statement;

const EXITS: usize = 4;

pub struct Spin<'a> {
    pub remarks: Vec<Remark>,
    /// The latest run of each condition that could have ended it.
    pub conditions: Vec<Sighting<'a>>,
}

pub fn explain<'a>(past: &Past<'a>, repetition: &Repetition) -> Option<Spin<'a>> {
    let (program, turns) = (past.program, repetition.last_turns(past)?);
    let count = format!(
        "{}{}",
        if repetition.is_cut { "more than " } else { "" },
        repetition.turns.len() - 1
    );
    if is_bounded(past, repetition) {
        let reason = format!(
            "`{}` has made {count} turns, and has more to go through",
            program.expression(repetition.site)
        );
        return Some(Spin {
            remarks: vec![Remark::evidence(repetition.site, 0.8, reason)],
            conditions: Vec::new(),
        });
    }
    let mut exits = exits(past, repetition);
    if exits.iter().all(|&it| turns.last_in(program, it).is_none()) {
        exits = unraised(past, &turns);
    }
    let exits = exits
        .into_iter()
        .filter_map(|it| turns.of(it).last().copied().or(turns.last_in(program, it)));
    let conditions: Vec<Sighting> = exits.take(EXITS).map(|it| past.sighting(it)).collect();
    let (mut remarks, facts) = progress::explain(past, repetition, &turns, &conditions);
    let subject = subject_of(past, repetition).filter(|it| it.is_collection());
    remarks.extend(subject.into_iter().flat_map(|it| additions(past, &turns, it, 1.0)));

    let what = match repetition.form {
        Form::Retry => "`retry` has run",
        Form::Recursion => "the method has called itself",
        _ => "the loop has gone round",
    };
    let mut own: Vec<Remark> = conditions
        .iter()
        .zip(0..)
        .map(|(condition, index)| {
            let (expression, values) =
                (past.expression(*condition), course(past, turns.of(condition.moment.site)));
            let reason = format!(
                "{what} {count} times, and `{expression}` {values}{}",
                if index == 0 {
                    facts
                        .iter()
                        .filter(|it| !it.starts_with(&format!("; `{expression}`")))
                        .cloned()
                        .collect()
                } else {
                    String::new()
                }
            );
            Remark::evidence(condition.moment.site, if index == 0 { 0.87 } else { 0.8 }, reason)
        })
        .collect();
    if conditions.is_empty() {
        let reason = format!("{what} {count} times, and no condition in it that ran could end it");
        own.push(Remark::evidence(repetition.site, 0.95, reason));
    }
    if repetition.form == Form::Retry {
        own.extend(retried(past, repetition, &turns));
    }
    if repetition.form == Form::Recursion {
        own.push(Remark::new(
            repetition.site,
            0.94,
            format!("`{}` leads to this method again", program.expression(repetition.site)),
        ));
    }
    // A predicate's own line is where the condition is decided.
    let deciders = conditions
        .iter()
        .map(|it| follow(past, *it).end())
        .filter(|it| it.moment.at >= turns.steps.start);
    own.extend(deciders.map(|it| Remark::new(it.moment.site, 0.79, statement(past, it))));
    own.extend(remarks);
    Some(Spin { remarks: own, conditions })
}

/// The conditions in the source that decide whether it goes on.
pub fn exits(past: &Past, repetition: &Repetition) -> Vec<SiteId> {
    let (program, body) = (past.program, repetition.body);
    let repeats = |id: SiteId| match &program[id].kind {
        Kind::Scope(scope) => scope.style == Style::Block,
        kind => matches!(kind, Kind::Loop),
    };
    let is_handling = |id| program.lineage(id).any(|it| matches!(program[it].kind, Kind::Rescue));
    let raises = program
        .ids()
        .filter(|&id| is_raise(program, id) && conditions::around(program, id).is_empty());
    let raising: FxHashSet<&str> = raises.map(|id| &*program.scope_of(id).name).collect();
    let leaves = |&id: &SiteId| match &program[id].kind {
        _ if id == repetition.site && repetition.form != Form::Keyword => true,
        _ if repetition.form == Form::Retry && !is_handling(id) => false,
        Kind::Jump(Jump::Return) => true,
        Kind::Jump(Jump::Break) => {
            program.lineage(id).chain([program[id].scope]).find(|&it| repeats(it)) == Some(body)
        }
        Kind::Call(message) => is_raise(program, id) || raising.contains(&*message.name),
        _ => false,
    };
    let is_inside = |&id: &SiteId| program.is_within(id, body) && program[id].parent != body;
    let own = program
        .children(body)
        .filter(|&it| program[it].role == Role::Condition && !program.is_constant(it));
    let guarded = (body..program[body].end).filter(leaves).flat_map(|exit| {
        let mut around: Vec<SiteId> =
            conditions::around(program, exit).into_iter().filter(is_inside).collect();
        if around.is_empty() {
            // As in `next unless done`, followed by `break`.
            let skips =
                (body..exit).filter(|&id| matches!(program[id].kind, Kind::Jump(Jump::Next)));
            around.extend(skips.flat_map(|id| conditions::around(program, id)).filter(is_inside));
        }
        around
    });
    let mut exits: Vec<SiteId> = own.chain(guarded).collect();
    exits.dedup();
    exits
}

fn is_raise(program: &Program, site: SiteId) -> bool {
    program[site]
        .message()
        .is_some_and(|it| !it.has_receiver && Summary::by_name(&it.name).has(Does::Raises))
}

/// The conditions that keep the methods which it calls from raising, as a check of a limit does.
fn unraised(past: &Past, turns: &Turns) -> Vec<SiteId> {
    let program = past.program;
    let methods =
        turns.sites().into_iter().filter(|&it| matches!(program[it].kind, Kind::Scope(_)));
    let raises = methods.flat_map(|it| it..program[it].end).filter(|&it| is_raise(program, it));
    let unrun = raises.filter(|&it| !turns.has_begun(it) && turns.last_in(program, it).is_none());
    unrun.filter_map(|it| conditions::around(program, it).first().copied()).collect()
}

/// The error that comes again and again.
fn retried(past: &Past, repetition: &Repetition, turns: &Turns) -> Vec<Remark> {
    let (program, trace) = (past.program, past.trace);
    let rescued = turns.steps.start;
    let error: Value = trace.value(rescued);
    let raise = trace.raises().iter().rfind(|it| it.handler == Some(rescued));
    let raised = raise.and_then(|it| trace.under_way(program, it.after?));
    let mut remarks = vec![
        Remark::new(
            repetition.site,
            0.77,
            format!("this tries again after each {}", error.class()),
        ),
        Remark::evidence(
            trace.step(rescued).site,
            0.76,
            format!("the error that is tried again is {}", error.show_at_length()),
        ),
    ];
    remarks.extend(raised.map(|it| {
        Remark::new(it, 0.75, format!("`{}` raises that {}", program.expression(it), error.class()))
    }));
    remarks
}
