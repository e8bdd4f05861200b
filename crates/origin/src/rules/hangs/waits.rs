//! What a blocked thread waits for, and the code that would have let it go on.

use girb_trace::{Does, Kind, Role, Shape, SiteId, StepId, Summary, Value, bare};
use rustc_hash::FxHashSet;

use super::stand::{Stand, Wait, is_bounded, is_io};
use super::{detours, latest_before, locks, loops, quoted};
use crate::edges::flow::follow;
use crate::edges::invocation::Invocation;
use crate::edges::past::{Past, Sighting, earlier};
use crate::edges::repetitions::around;
use crate::edges::{threads, variables, withheld};
use crate::rules::remark::Remark;
use crate::wording::given;

const PARTNERS: usize = 12;

pub fn explain<'a>(
    past: &Past<'a>,
    stand: &Stand<'a>,
    stands: &[Stand<'a>],
    end: StepId,
) -> Vec<Remark> {
    let (name, expression) = (&stand.name, past.program.expression(stand.site));
    let here = |weight, reason| Remark::evidence(stand.site, weight, reason);
    if let Some(Wait::Pattern(own, input)) = stand.wait {
        return pattern(past, stand, own, input);
    }
    let (Some(wait), Some(call)) = (&stand.wait, &stand.call) else {
        let values =
            stand.call.as_ref().zip(stand.after).map(|(it, after)| {
                given(past, Sighting { moment: it.moment, ..past.sighting(after) })
            });
        let inside =
            stand.library_frame(past).map(|it| format!(", inside {it}")).unwrap_or_default();
        return vec![here(
            0.9,
            format!("{name} is in `{expression}`{}{inside}", values.unwrap_or_default()),
        )];
    };
    let (mut remarks, more) = match wait {
        Wait::Lock(_) => return locks::explain(past, stand, stands, end),
        Wait::Pattern(..) => return Vec::new(),
        Wait::Thread(_) => {
            return vec![Remark::new(
                stand.site,
                0.6,
                format!("{name} waits here for another thread to end"),
            )];
        }
        Wait::Outside => (
            vec![here(0.9, format!("{name} waits in `{expression}`{}", described(call)))],
            outside(past, stand, call, end),
        ),
        Wait::Condition(condition) => (
            vec![here(0.97, format!("{name} waits in `{expression}` to be signalled"))],
            partners(past, *condition, &[Does::Signals], stands, end),
        ),
        Wait::Queue(queue) if call.does(Does::Adds) => (
            vec![here(0.9, format!("{name} waits in `{expression}` for room in the queue"))],
            partners(past, *queue, &[Does::TakesAny], stands, end),
        ),
        Wait::Queue(queue) => (
            vec![here(
                0.85,
                format!(
                    "{name} waits in `{expression}`: the queue is empty, and nobody has closed it"
                ),
            )],
            partners(past, *queue, &[Does::Adds, Does::Signals], stands, end),
        ),
    };
    remarks.extend(more.into_iter().chain(surrounding_loop(past, stand, end)));
    remarks
}

fn described(call: &Invocation) -> String {
    match call.object.filter(|it| is_io(*it)).map(Value::class) {
        Some("Process::Waiter") => " for a child process to end".to_owned(),
        Some(class) => format!(" for the other end of this {class}"),
        None => String::new(),
    }
}

fn pattern<'a>(
    past: &Past<'a>,
    stand: &Stand<'a>,
    pattern: Sighting<'a>,
    input: Option<Sighting<'a>>,
) -> Vec<Remark> {
    let shown =
        input.map(|it| format!(" against {}", it.value.show_at_length())).unwrap_or_default();
    let reason =
        format!("{} is still matching {}{shown}", stand.name, pattern.value.show_at_length());
    let made = |it: Sighting<'a>, weight, reason: &str| {
        Remark::new(follow(past, it).end().moment.site, weight, reason.to_owned())
    };
    let pattern = made(pattern, 1.04, "this regular expression has not finished with its input");
    let input = input.map(|it| made(it, 0.7, "the regular expression's input comes from here"));
    [Remark::evidence(stand.site, 1.05, reason), pattern].into_iter().chain(input).collect()
}

/// The other end may be waiting for what this thread would do next, or for the rest of what it has written.
fn outside<'a>(
    past: &Past<'a>,
    stand: &Stand<'a>,
    call: &Invocation<'a>,
    end: StepId,
) -> Vec<Remark> {
    let program = past.program;
    let later = (program[stand.site].end..program[program[stand.site].scope].end).filter(|&id| {
        let read = receiver_of(past, id).and_then(|it| match &program[it].kind {
            Kind::Read(variable) if program[it].scope == program[stand.site].scope => {
                Some(variable)
            }
            _ => None,
        });
        let write = read.and_then(|it| variables::last_write(past, call.moment, it, None));
        write.is_some_and(|it| is_io(it.value) && Some(it.value) != call.object)
    });
    let reason = |id| {
        format!(
            "`{}` comes only after {}, which has not returned",
            program.expression(id),
            quoted(past, stand.site)
        )
    };
    let mut remarks: Vec<Remark> =
        later.take(1).map(|id| Remark::new(id, 0.88, reason(id))).collect();
    let is_write = |it: &Invocation| {
        it.object.is_some_and(is_io) && it.arguments().any(|it| it.value.shape() == Shape::String)
    };
    let sent = (past.start..end).rev().take(20_000).filter(|&it| !past.trace.step(it).is_start);
    if let Some(write) = sent.filter_map(|it| Invocation::of_step(past, it)).find(is_write) {
        let text = write.arguments().map(|it| it.value.show()).collect::<Vec<_>>().join(", ");
        remarks.push(Remark::new(
            write.moment.site,
            0.85,
            format!("this was the last write to a socket, pipe or file: {text}"),
        ));
    }
    let opened = call
        .receiver_and_arguments()
        .find(|it| it.value.is_unique() && it.value.shape() != Shape::Module);
    let opened = opened.map(|it| follow(past, it).end().moment.site);
    remarks.extend(
        opened.map(|it| {
            Remark::new(it, 0.7, format!("what {} waits for comes from here", stand.name))
        }),
    );
    remarks
}

fn receiver_of(past: &Past, site: SiteId) -> Option<SiteId> {
    past.program[site].message()?;
    past.program.children(site).next().filter(|&it| past.program[it].role == Role::Receiver)
}

/// The messages that do one of `words` to the object. Those that never ran are known by their receiver's name.
fn partner_sites(past: &Past, object: Value, words: &[Does], end: StepId) -> Vec<SiteId> {
    let program = past.program;
    let name =
        |site| bare(program.expression(site).rsplit('.').next().unwrap_or_default()).to_owned();
    let holds = |site: SiteId| {
        past.trace.steps_of(site).iter().rev().take(64).any(|&it| past.trace.value(it) == object)
    };
    let names: FxHashSet<String> = program.ids().filter(|&it| holds(it)).map(name).collect();
    let sites = program.ids().filter(|&id| {
        let does =
            program[id].message().is_some_and(|it| Summary::by_name(&it.name).has_any(words));
        let is_same = |it| match latest_before(past, it, end) {
            Some(_) => holds(it),
            None => names.contains(&name(it)),
        };
        does && receiver_of(past, id).is_some_and(is_same)
    });
    sites.take(PARTNERS).collect()
}

fn partners<'a>(
    past: &Past<'a>,
    object: Value<'a>,
    words: &[Does],
    stands: &[Stand<'a>],
    end: StepId,
) -> Vec<Remark> {
    let (program, steps) = (past.program, past.start..end);
    let sites = partner_sites(past, object, words, end);
    let mut remarks = Vec::new();
    for &site in &sites {
        let (has_run, what) = (
            latest_before(past, site, end).is_some_and(|it| steps.contains(&it)),
            quoted(past, site),
        );
        let factor = if has_run { 0.95 } else { 1.0 };
        for sender in detours::with_senders(past, site) {
            let factor = factor * if sender == site { 1.0 } else { 0.97 };
            remarks.extend(
                detours::leaps(past, &steps, sender, &what).into_iter().map(|it| it.scaled(factor)),
            );
            if withheld::last_step_in(past, &steps, sender).is_none() && !has_run {
                remarks.extend(detours::turning(past, &steps, sender, &what));
                remarks.extend(behind_a_wait(past, sender, &what, stands));
            }
        }
        if !has_run && !past.process.ran_unseen(program, site) {
            let reason =
                format!("`{}` would end the wait, but has not run", program.expression(site));
            remarks.push(Remark::evidence(site, 0.92, reason));
        }
    }
    let last = sites.iter().filter_map(|&it| latest_before(past, it, end)).max();
    if let Some(call) = last.and_then(|it| Invocation::of_step(past, it)) {
        // A queue's consumers are often stopped by such a mark.
        let mark = call.arguments().next().map(|it| follow(past, it).end());
        let mark = mark.filter(|it| {
            past.is_constant(*it)
                && it.value.kind() != "Numeric"
                && (!it.value.is_unique()
                    || stands.iter().any(|it| matches!(it.wait, Some(Wait::Thread(_)))))
        });
        let runs = earlier(past.trace.steps_of(call.moment.site), end)
            .iter()
            .filter(|it| steps.contains(it))
            .count();
        let least = if past.is_clear(None, end) { "" } else { "at least " };
        let times = if runs == 1 { "once".to_owned() } else { format!("{runs} times") };
        let reason = format!(
            "`{}` was the last that could end such a wait, and it ran {least}{times}",
            program.expression(call.moment.site)
        );
        remarks.push(Remark::new(
            call.moment.site,
            if mark.is_some() { 0.87 } else { 0.8 },
            reason,
        ));
        remarks.extend(mark.map(|it| {
            let reason = format!(
                "{} was the last thing put into the queue, by a line that ran {least}{times}",
                it.value.show()
            );
            Remark::new(it.moment.site, 0.98, reason)
        }));
    }
    let made = past.first_sighting(object).map(|it| it.moment.site);
    remarks.extend(
        made.map(|it| Remark::new(it, 0.55, format!("the {} is made here", object.class()))),
    );
    remarks
}

/// A site stands later in a call that is itself waiting.
fn behind_a_wait(past: &Past, site: SiteId, what: &str, stands: &[Stand]) -> Vec<Remark> {
    let program = past.program;
    let found = stands.iter().filter(|it| it.is_blocked).find_map(|stand| {
        let outer =
            stand.after.into_iter().flat_map(|it| threads::callers(past, it)).map(|it| it.site);
        let is_before = |&it: &SiteId| {
            program.method_of(it) == program.method_of(site)
                && program[it].end <= site
                && program.is_within(site, program[it].scope)
        };
        Some((stand, [stand.site].into_iter().chain(outer).find(is_before)?))
    });
    let remarks = found.into_iter().flat_map(|(stand, waiting)| {
        let reason = format!(
            "`{}` comes only after {}, in which {} waits",
            program.expression(site),
            quoted(past, waiting),
            stand.name
        );
        [
            Remark::new(site, 1.1, reason),
            Remark::new(
                waiting,
                1.05,
                format!("{} waits here before it gets to {what}", stand.name),
            ),
        ]
    });
    remarks.collect()
}

/// The loop that made it wait once more.
fn surrounding_loop(past: &Past, stand: &Stand, end: StepId) -> Vec<Remark> {
    let loops = stand.after.map(|it| around(past, it, end)).unwrap_or_default();
    let Some(repetition) = loops.iter().find(|it| {
        it.turns.len() > 1 && (!is_bounded(past, it) || past.program.is_within(stand.site, it.body))
    }) else {
        return Vec::new();
    };
    let turn = repetition.turns.len();
    if is_bounded(past, repetition) {
        let reason = format!(
            "`{}` is in its turn {turn}, in which {} waits",
            past.program.expression(repetition.site),
            stand.name
        );
        return vec![Remark::new(repetition.site, 0.86, reason)];
    }
    let exits = loops::exits(past, repetition).into_iter();
    let last = exits.filter_map(|it| withheld::last_step_in(past, &(repetition.turns[0]..end), it));
    let remarks = last.map(|it| past.sighting(it)).map(|it| {
        Remark::new(
            it.moment.site,
            0.84,
            format!("{}, so {} went round again", crate::wording::statement(past, it), stand.name),
        )
    });
    remarks.collect()
}
