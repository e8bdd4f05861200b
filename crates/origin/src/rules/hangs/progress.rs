//! The values that a loop's conditions depend on, and the lines that should have moved them on.

use girb_trace::{Does, Home, Kind, Role, Shape, SiteId, StepId, Style, Summary, bare};
use rustc_hash::FxHashSet;

use super::additions::additions;
use super::courses::{course, is_constant, is_same, is_unknown};
use super::{detours, quoted};
use crate::edges::flow::follow;
use crate::edges::invocation::Invocation;
use crate::edges::past::{Past, Sighting};
use crate::edges::repetitions::{Repetition, Turns};
use crate::edges::{slice, variables, withheld};
use crate::rules::remark::Remark;
use crate::wording::{is_near, statement};

/// A variable with less weight in the slice only chose the way to a condition.
const BEARING: f32 = 0.4;
const VARIABLES: usize = 16;
const WRITERS: usize = 24;
const INPUTS: usize = 6;
const SHOWN_VARIABLES: usize = 3;

struct Search<'s, 'a> {
    past: &'s Past<'a>,
    repetition: &'s Repetition,
    turns: &'s Turns,
    /// The sites that ran in those turns.
    sites: Vec<SiteId>,
    /// The variables that the conditions depend on.
    names: FxHashSet<String>,
}

/// Also returns phrases on how the nearest variables went, such as "; `low` stays 1".
pub fn explain<'a>(
    past: &Past<'a>,
    repetition: &Repetition,
    turns: &Turns,
    conditions: &[Sighting<'a>],
) -> (Vec<Remark>, Vec<String>) {
    let (mut reads, mut names) = (Vec::new(), FxHashSet::default());
    let starts: Vec<_> = conditions.iter().map(|it| (1.0, *it)).collect();
    // The operands of the first turn's condition come a little before it.
    let ignored = 0..turns.steps.start.max(turns.latest.saturating_sub(8));
    slice::walk(past, &starts, ignored, |visit| {
        let site = visit.sighting.moment.site;
        let name =
            name_read(past, site).filter(|_| visit.weight >= BEARING && !turns.of(site).is_empty());
        if let Some(name) =
            name.filter(|it| names.insert((past.program.method_of(site), it.clone())))
        {
            reads.push((name, site, visit.weight));
        }
    });
    let names = names.into_iter().map(|(_, name)| name).collect();
    let search = Search { past, repetition, turns, sites: turns.sites(), names };
    let (mut remarks, mut facts) =
        ([search.empty_branchings(), search.dropped_arguments()].concat(), Vec::new());
    for (name, site, weight) in reads.into_iter().take(VARIABLES) {
        let steps = turns.of(site);
        let read = past.sighting(steps[steps.len() - 1]);
        let changes = read.value.changes().iter().any(|it| turns.steps.contains(it));
        let is_plain = !read.value.is_unique() || read.value.is_transparent();
        let is_still = is_constant(past, steps) && !(changes && is_plain);
        let found = if is_still { search.still(&name, read) } else { search.moving(&name, read) };
        let factor = weight.powf(0.4);
        remarks.extend(found.into_iter().map(|it| it.scaled(factor)));
        let is_known =
            !read.value.is_unique() || read.value.size().is_some() && is_plain && !changes;
        if is_known && search.is_carried(&name, read) {
            facts.push(format!("; `{}` {}", past.expression(read), course(past, steps)));
        }
    }
    facts.dedup();
    (remarks, facts.into_iter().take(SHOWN_VARIABLES).collect())
}

/// The variable that a site reads, also through a method such as `job.done?`.
fn name_read(past: &Past, site: SiteId) -> Option<String> {
    match &past.program[site].kind {
        Kind::Read(variable) if variable.home != Home::Constant => Some(variable.name.to_string()),
        Kind::Call(message) if past.program.is_reader(&message.name) => {
            Some(format!("@{}", message.name))
        }
        _ => None,
    }
}

/// `line` beside `lines` is no slip.
fn is_slip(left: &str, right: &str) -> bool {
    is_near(left, right) && bare(left).trim_end_matches('s') != bare(right).trim_end_matches('s')
}

impl<'a> Search<'_, 'a> {
    fn ran(&self, site: SiteId) -> bool {
        !self.turns.of(site).is_empty()
    }

    /// It is in the loop, or in a method that the loop calls.
    fn is_in_reach(&self, site: SiteId) -> bool {
        let program = self.past.program;
        program.is_within(site, self.repetition.body) || self.ran(program.method_of(site))
    }

    /// The assignments to a variable, and the messages to its writer.
    fn writers(&self, name: &str, read: Sighting) -> Vec<SiteId> {
        let program = self.past.program;
        let mut writers = variables::writers(self.past, read.moment.site, name);
        writers.retain(|&it| !matches!(program[it].kind, Kind::Parameter { .. }));
        if name.starts_with('@') && program.is_writer(bare(name)) {
            let updates = withheld::senders(self.past, bare(name)).into_iter();
            writers.extend(
                updates.filter(|&it| program[it].message().is_some_and(|it| it.operator.is_some())),
            );
            writers.extend(withheld::senders(self.past, &format!("{}=", bare(name))));
        }
        writers
    }

    /// The messages to a variable of this name.
    fn messages_to(&self, name: &str, sites: impl Iterator<Item = SiteId>) -> Vec<SiteId> {
        let program = self.past.program;
        let is_read = |it: SiteId| {
            program[it].role == Role::Receiver
                && name_read(self.past, it).is_some_and(|own| own == name)
        };
        sites
            .filter(|&id| {
                program[id].message().is_some() && program.children(id).next().is_some_and(is_read)
            })
            .collect()
    }

    /// It is set before the loop, so it carries something from one turn to the next.
    fn is_carried(&self, name: &str, read: Sighting) -> bool {
        let writers = variables::writers(self.past, read.moment.site, name);
        let is_outer = |&it: &SiteId| {
            let is_before = self.past.program.method_of(it)
                == self.past.program.method_of(self.repetition.body);
            !self.past.program.is_within(it, self.repetition.body) && is_before
        };
        name.starts_with(['@', '$']) || writers.iter().any(is_outer)
    }

    fn still(&self, name: &str, read: Sighting<'a>) -> Vec<Remark> {
        let (past, program) = (self.past, self.past.program);
        let (mut ran, mut unrun): (Vec<_>, Vec<_>) =
            self.writers(name, read).into_iter().partition(|&it| self.ran(it));
        if let Some(index) = ran.iter().position(|&it| program.scope_of(it).is_initializer()) {
            let made = past
                .caller(past.trace.step(self.turns.of(ran.remove(index))[0]).call)
                .filter(|_| !ran.is_empty());
            let reason = |site| {
                format!(
                    "`{}` makes a new object in every turn, so `{name}` starts again",
                    program.expression(site)
                )
            };
            return Vec::from_iter(made.map(|it| Remark::new(it.site, 1.1, reason(it.site))));
        }
        let mut remarks = self.resets(name, &ran);
        if !self.is_carried(name, read) {
            return remarks;
        }
        for &writer in ran.iter().filter(|&&it| is_constant(past, self.turns.of(it))) {
            let write = past.sighting(*self.turns.of(writer).last().expect("it ran"));
            let reason = match is_unknown(write.value) {
                true => format!("`{}` seems to leave `{name}` as it was", past.expression(write)),
                false => format!(
                    "`{}` sets `{name}` to {} in every turn",
                    past.expression(write),
                    write.value.show()
                ),
            };
            remarks.push(Remark::new(writer, 1.0, reason));
            remarks.extend(self.computed_at(write).into_iter().chain(self.inputs(write)));
        }
        if read.value.is_unique() {
            let method = program.method_of(read.moment.site);
            let sites = program.ids().filter(|&it| {
                program[it].file == program[method].file
                    && (name.starts_with('@') || program.is_within(it, method))
            });
            let changes = |&id: &SiteId| {
                let summary =
                    Summary::of(Some(read.value), &program[id].message().expect("a message").name);
                !self.ran(id) && (summary.has(Does::Changes) || !summary.is_listed())
            };
            unrun.extend(self.messages_to(name, sites).into_iter().filter(changes));
        }
        let factor = if ran.is_empty() { 1.0 } else { 0.8 };
        let unrun = unrun.into_iter().take(WRITERS).flat_map(|it| self.unrun(name, it));
        remarks.extend(unrun.map(|it| it.scaled(factor)));
        if ran.is_empty() {
            remarks.extend(self.near_misses(name, read));
        }
        remarks
    }

    /// One line puts back in each turn what another has counted.
    fn resets(&self, name: &str, ran: &[SiteId]) -> Vec<Remark> {
        let program = self.past.program;
        let is_fixed = |&&id: &&SiteId| {
            matches!(program[id].kind, Kind::Write { operator: None, .. })
                && program.children(id).all(|it| program.is_constant(it))
        };
        let (fixed, counting): (Vec<SiteId>, Vec<SiteId>) = ran.iter().partition(is_fixed);
        let Some(&counter) = counting.first() else { return Vec::new() };
        let reason = |id| {
            format!(
                "`{}` runs in every turn, and undoes what {} did to `{name}`",
                program.expression(id),
                quoted(self.past, counter)
            )
        };
        fixed.into_iter().map(|id| Remark::new(id, 1.1, reason(id))).collect()
    }

    /// The line from which an assignment has its value.
    fn computed_at(&self, write: Sighting<'a>) -> Option<Remark> {
        let past = self.past;
        let steps = follow(past, past.operand(write.moment, &Role::Assigned)?).steps;
        let place = past.program.place(write.moment.site);
        let is_recent = |it: &&Sighting| {
            it.moment.at >= self.turns.latest && it.moment.site != write.moment.site
        };
        let recent: Vec<&Sighting> = steps.iter().take_while(is_recent).collect();
        let birth = steps.last().filter(|_| recent.len() == steps.len() || steps.len() < 20);
        let source =
            birth.or(recent.into_iter().find(|it| past.program.place(it.moment.site) != place))?;
        Some(Remark::new(source.moment.site, 0.88, statement(past, *source)))
    }

    /// The nearest other lines of the same turn that an assignment depends on.
    fn inputs(&self, write: Sighting<'a>) -> Vec<Remark> {
        let (past, mut remarks) = (self.past, Vec::new());
        let start =
            self.repetition.turns.iter().rfind(|&&it| it < write.moment.at).copied().unwrap_or(0);
        slice::walk(past, &[(1.0, write)], 0..start, |visit| {
            let site = visit.sighting.moment.site;
            if !visit.is_copy
                && visit.weight > 0.6
                && past.program.place(site) != past.program.place(write.moment.site)
            {
                remarks.push(Remark::new(
                    site,
                    0.7 + visit.weight * 0.22,
                    statement(past, visit.sighting),
                ));
            }
        });
        remarks.truncate(INPUTS);
        remarks
    }

    fn unrun(&self, name: &str, writer: SiteId) -> Vec<Remark> {
        let (past, program, what) = (self.past, self.past.program, quoted(self.past, writer));
        let reason =
            format!("`{}` would change `{name}`, but does not run", program.expression(writer));
        let senders = detours::with_senders(past, writer);
        let reachable = senders.iter().copied().find(|&it| self.is_in_reach(it) && !self.ran(it));
        // Otherwise it may be for another thread to run.
        let whole = past.start..self.turns.steps.end;
        let is_awaited = withheld::last_step_in(past, &whole, writer).is_none()
            && !past.process.ran_unseen(program, writer)
            && (name.starts_with(['@', '$']) || program.scope_of(writer).style == Style::Block);
        let (steps, sites, factor) = match reachable {
            Some(site) => (self.turns.steps.clone(), vec![site], 1.0),
            None if is_awaited => (whole, senders, 0.9),
            None => return Vec::new(),
        };
        let mut remarks = vec![Remark::new(writer, 0.85, reason)];
        for site in sites {
            let leaps =
                detours::leaps(past, &steps, site, &what).into_iter().map(|it| it.scaled(1.05));
            remarks.extend(leaps.chain(detours::turning(past, &steps, site, &what)));
        }
        remarks.into_iter().map(|it| it.scaled(factor)).collect()
    }

    /// Lines that run, and look as if they were meant to change it.
    fn near_misses(&self, name: &str, read: Sighting<'a>) -> Vec<Remark> {
        let (past, program) = (self.past, self.past.program);
        let is_discarded = |id| {
            let outer = program.lineage(id).find(|&it| program[it].role != Role::Value);
            outer.map_or(program[id].scope == self.repetition.body, |it| {
                program[it].role == Role::Discarded
            })
        };
        let uses = self.messages_to(name, self.sites.iter().copied()).into_iter().filter_map(|id| {
            let call = Invocation::of_step(past, *self.turns.of(id).last()?)?;
            let (expression, only_reads) = (program.expression(id), call.summary.only_reads() && read.value.shape() != Shape::Object);
            Some(match only_reads && is_discarded(id) && !call.does(Does::Iterates) {
                true => Remark::new(id, 1.1, format!("the result of `{expression}` is thrown away, and `{name}` is not changed by it")),
                false if only_reads && !call.does(Does::GivesScalar) && program.is_within(id, self.repetition.body) => Remark::new(id, 0.72, format!("`{expression}` does not change `{name}`")),
                false => Remark::new(id, 0.6, statement(past, past.sighting(call.moment.at))),
            })
        });
        let since = self.repetition.turns[0];
        let has_run = |&id: &SiteId| past.trace.steps_of(id).last().is_some_and(|&it| it > since);
        let namesakes = program.ids().filter(has_run).filter_map(|id| {
            let (other, _) =
                program[id].written().filter(|_| matches!(program[id].kind, Kind::Write { .. }))?;
            let is_apart = other == name || !self.names.contains(other);
            let is_alike = is_apart
                && (bare(other).rsplit('_').next() == Some(bare(name))
                    || bare(other) == bare(name)
                    || is_slip(other, name));
            let reason = format!(
                "this sets {}`{other}`, and the loop depends on `{name}`",
                if other == name { "another " } else { "" }
            );
            is_alike.then(|| Remark::new(id, 0.98, reason))
        });
        let mut earlier = follow(past, read)
            .steps
            .into_iter()
            .filter(|it| !it.value.is_unique() || it.value.is_transparent());
        let last = earlier.find(|it| {
            matches!(past.site(*it).kind, Kind::Write { .. })
                || past.site(*it).role == Role::Assigned
        });
        let last = last.map(|it| {
            Remark::new(
                it.moment.site,
                if it.moment.at > since { 0.92 } else { 0.65 },
                format!("`{name}` was last set here, to {}", it.value.show()),
            )
        });
        uses.chain(namesakes).chain(last).collect()
    }

    fn moving(&self, name: &str, read: Sighting<'a>) -> Vec<Remark> {
        let past = self.past;
        if !self.is_carried(name, read) {
            return Vec::new();
        }
        let mut remarks = additions(past, self.turns, read.value, 0.95);
        for writer in self.writers(name, read).into_iter().filter(|&it| self.ran(it)) {
            let steps = self.turns.of(writer);
            let (last, before) = steps.split_last().expect("it ran");
            let value = past.trace.value(*last);
            let period = before
                .iter()
                .rev()
                .position(|&it| is_same(past.trace.value(it), value))
                .map(|it| it + 1);
            let course = match period {
                Some(period @ 2..) => {
                    format!("comes back to {} every {period} turns", value.show())
                }
                _ => course(past, steps),
            };
            remarks.push(Remark::new(
                writer,
                0.85,
                format!("`{}` {course}", past.program.expression(writer)),
            ));
            match period {
                Some(period) => remarks.extend(self.closing_link(&steps[steps.len() - period..])),
                None => {
                    remarks.extend(self.computed_at(past.sighting(*last)).map(|it| it.scaled(0.9)))
                }
            }
        }
        remarks
    }

    /// Of the links that a loop follows round, the one that was made last.
    fn closing_link(&self, steps: &[StepId]) -> Option<Remark> {
        let past = self.past;
        let links =
            steps.iter().filter(|&&it| past.trace.value(it).is_unique()).filter_map(|&step| {
                follow(past, past.sighting(step))
                    .steps
                    .into_iter()
                    .find(|it| it.moment.at < self.repetition.turns[0])
            });
        let link = links.max_by_key(|it| it.moment.at)?;
        Some(Remark::new(
            link.moment.site,
            0.95,
            "of the links that the loop follows round, this one was made last".to_owned(),
        ))
    }

    /// A method that is given something new in each turn, and never looks at it.
    fn dropped_arguments(&self) -> Vec<Remark> {
        let (past, program) = (self.past, self.past.program);
        let dropped = self.sites.iter().filter_map(|&id| {
            let Kind::Parameter { name, .. } = &program[id].kind else { return None };
            let (scope, steps) = (program[id].scope, self.turns.of(id));
            let uses = |it: SiteId| match &program[it].kind {
                Kind::Read(variable) => variable.name == *name,
                _ => program[it]
                    .message()
                    .is_some_and(|it| Summary::by_name(&it.name).has(Does::Inherits)),
            };
            let is_meant = program.scope_of(id).style == Style::Method && !name.starts_with('_');
            let is_dropped =
                is_meant && !is_constant(past, steps) && !(scope..program[scope].end).any(uses);
            let result =
                past.result_of(past.trace.step(*steps.first().filter(|_| is_dropped)?).call)?;
            Some(Remark::new(
                result.moment.site,
                1.0,
                format!("`{name}` changes from turn to turn, but this method never uses it"),
            ))
        });
        dropped.collect()
    }

    /// An `if` or a `case` with several ways, of which none is taken.
    fn empty_branchings(&self) -> Vec<Remark> {
        let program = self.past.program;
        let mut deciders: Vec<SiteId> = self
            .sites
            .iter()
            .flat_map(|&it| program.lineage(it))
            .filter(|&it| matches!(program[it].kind, Kind::Branch) && self.is_in_reach(it))
            .collect();
        deciders.sort_unstable();
        deciders.dedup();
        let is_arm = |&it: &SiteId| matches!(program[it].role, Role::Value | Role::Discarded);
        let empty = deciders.into_iter().filter(|&id| {
            let arms = || program.children(id).filter(is_arm);
            arms().count() > 1 && arms().all(|it| self.turns.last_in(program, it).is_none())
        });
        let reason =
            format!("none of these branches was taken in the last {} turns", self.turns.count);
        empty.map(|id| Remark::new(id, 1.0, reason.clone())).collect()
    }
}
