//! Who holds the lock that a thread waits for.

use girb_trace::{Does, Ending, Home, Kind, Role, StepId, Summary, Value, Variable};

use super::stand::{Stand, Wait};
use super::{detours, quoted};
use crate::edges::invocation::Invocation;
use crate::edges::past::{Moment, Past, Sighting};
use crate::edges::threads::{Held, held_at};
use crate::edges::variables::last_write;
use crate::rules::remark::Remark;

pub fn holding<'a>(past: &Past<'a>, stand: &Stand<'a>, lock: Value) -> Option<Held<'a>> {
    // To wait for a condition is to let go of the innermost lock.
    let released = usize::from(matches!(stand.wait, Some(Wait::Condition(_))));
    held_at(past, stand.after?).into_iter().skip(released).find(|it| it.lock == lock)
}

fn holder<'s, 'a>(
    past: &Past<'a>,
    waiter: &Stand<'a>,
    stands: &'s [Stand<'a>],
) -> Option<(&'s Stand<'a>, Held<'a>)> {
    let Some(Wait::Lock(lock)) = waiter.wait else { return None };
    let mut others = stands.iter().filter(|it| it.thread.identity != waiter.thread.identity);
    others.find_map(|it| Some((it, holding(past, it, lock)?)))
}

pub fn explain<'a>(
    past: &Past<'a>,
    waiter: &Stand<'a>,
    stands: &[Stand<'a>],
    end: StepId,
) -> Vec<Remark> {
    let program = past.program;
    let name_of = |call: Option<&Invocation>| {
        call.and_then(|it| it.receiver)
            .map_or("the lock".to_owned(), |it| format!("`{}`", past.expression(it)))
    };
    let waits = format!("{} waits for {}", waiter.name, name_of(waiter.call.as_ref()));
    let Some((owner, Held { taken, .. })) = holder(past, waiter, stands) else {
        return vec![Remark::evidence(
            waiter.site,
            0.9,
            format!("{waits}; the recording does not show who holds it"),
        )];
    };
    let onwards = std::iter::successors(Some(owner), |it| Some(holder(past, it, stands)?.0));
    let is_deadlock =
        onwards.take(stands.len()).any(|it| it.thread.identity == waiter.thread.identity);
    let taking = Invocation::at(past, taken);
    let waits = format!("{waits}, which {} took at {}", owner.name, program.place(taken.site));
    let took = format!(
        "{} took {} here, and holds it at {}",
        owner.name,
        name_of(taking.as_ref()),
        program.place(owner.site)
    );
    if is_deadlock {
        // Of the two orders, the one that came later is the likelier to be the odd one.
        let lateness = taken.at as f32 / end as f32 / 100.0;
        let own = waiter.after.and_then(|it| held_at(past, it).first().map(|it| it.taken.at));
        let is_later = own.is_some_and(|it| it > taken.at);
        let mut remarks = vec![
            Remark::evidence(taken.site, 1.5 + lateness, format!("deadlock: {took}")),
            Remark::evidence(waiter.site, if is_later { 1.45 } else { 1.4 }, waits),
        ];
        remarks.extend(choice(past, taken).map(|it| {
            Remark::new(
                it.moment.site,
                1.3,
                format!("`{}` decides which lock is taken first", past.expression(it)),
            )
        }));
        return remarks;
    }
    let mut remarks =
        vec![Remark::evidence(waiter.site, 0.7, waits), Remark::evidence(taken.site, 0.95, took)];
    if taking.is_some_and(|it| !it.message.has_block)
        && past.trace.ending_of(program, taken.call) != Ending::Unknown
    {
        let releases = |&id: &u32| {
            program[id].message().is_some_and(|it| Summary::by_name(&it.name).has(Does::Unlocks))
        };
        for release in (taken.site..program[program.method_of(taken.site)].end).filter(releases) {
            let (steps, what) = (taken.at..end, quoted(past, release));
            let reasons = [
                detours::leaps(past, &steps, release, &what),
                detours::turning(past, &steps, release, &what),
            ];
            remarks.extend(reasons.into_iter().flatten().map(|it| it.scaled(1.1)));
            remarks.push(Remark::new(
                release,
                0.8,
                "this would let go of the lock, but did not run".to_owned(),
            ));
        }
    } else {
        remarks.push(Remark::new(
            owner.site,
            1.0,
            format!("{} is here while it holds the lock that {} needs", owner.name, waiter.name),
        ));
    }
    remarks
}

/// Where the variable was set that a lock is reached through, as `first` is in `first.lock.synchronize`.
fn choice<'a>(past: &Past<'a>, taken: Moment) -> Option<Sighting<'a>> {
    let receiver = |moment| past.operand(moment, &Role::Receiver);
    let root = std::iter::successors(receiver(taken), |it| receiver(it.moment)).last()?;
    let Kind::Read(variable @ Variable { home: Home::Local(_), .. }) = &past.site(root).kind else {
        return None;
    };
    last_write(past, root.moment, variable, None)
}
