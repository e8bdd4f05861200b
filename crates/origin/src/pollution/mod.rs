//! Finds the earlier test that left behind state on which a failure depends, from the one run.
//!
//! `dependence` and `withholding` say which steps the failure depends on, and `reads` which shared state those read.
//! `history` lists the writes to such a place, and `leftovers` picks the one that a test left, with `intent` to tell
//! those that were meant. Methods and rows have no such place, and are the job of `definitions` and `rows`.

mod command;
mod definitions;
mod dependence;
mod history;
mod intent;
mod leftovers;
mod reads;
mod rows;
mod surroundings;
mod victim;
mod withholding;

use girb_trace::facts::TestOrder;
use girb_trace::{Does, Kind, Program, Role, Segment, SiteId, StepId, Value, shortened};
use rustc_hash::FxHashSet;

use self::dependence::{Dependency, Walk};
use self::history::{Spot, State, Write};
use self::leftovers::Leftover;
use self::reads::Read;
use self::surroundings::Surroundings;
use self::victim::Victim;
use crate::edges::invocation::Invocation;
use crate::edges::past::{Past, Sighting};
use crate::presenting::{location, suspect};
use crate::report::{Failure, Polluter, Suspect};
use crate::rules::difference::Difference;
use crate::rules::raise_site::RaiseSite;

/// A counter goes up no more often than this in one test, as far as its failure can show.
const COUNTED: i64 = 10;

#[derive(Clone)]
pub struct Pollution {
    pub test: String,
    /// What wrote the state.
    pub site: SiteId,
    /// The line of the earlier test that led there, if that is another.
    pub from: Option<SiteId>,
    pub reason: String,
    order: Option<TestOrder>,
}

impl Pollution {
    /// `is_forked` says that the failure is not of the command's first process.
    pub fn add_to(
        &self,
        failure: &mut Failure,
        program: &Program,
        command: &[String],
        is_forked: bool,
    ) {
        let tests = [&*self.test, failure.test.as_deref().unwrap_or_default()];
        failure.polluter = Some(Polluter {
            test: self.test.clone(),
            location: location(program, self.site),
            reason: self.reason.clone(),
            from: self.from.map(|it| location(program, it)),
            command: self
                .order
                .and_then(|order| command::running(command, order, tests, is_forked)),
        });
        let from = self.from.map(|it| (it, format!("this line of {} led there", self.test)));
        let own =
            [(self.site, format!("in {}, {}", self.test, self.reason))].into_iter().chain(from);
        let own: Vec<Suspect> = own.map(|(site, reason)| suspect(program, site, reason)).collect();
        let count = failure.suspects.len().max(own.len());
        failure.suspects.retain(|other| {
            own.iter().all(|it| it.location.to_string() != other.location.to_string())
        });
        failure.suspects.splice(0..0, own);
        failure.suspects.truncate(count);
        failure.defer_to(1);
    }
}

/// What is known of a failure.
pub struct Symptom<'s, 'a> {
    pub raise: RaiseSite,
    /// The values that it is about.
    pub blamed: &'s [Sighting<'a>],
    pub is_assertion: bool,
    pub message: &'s str,
    pub difference: Option<&'s Difference<'a>>,
}

struct Candidate {
    /// The lowest is the best.
    doubt: u8,
    pollution: Pollution,
}

pub fn find<'a>(past: &Past<'a>, symptom: &Symptom<'_, 'a>) -> Option<Pollution> {
    let test = past.process.segment_at(symptom.raise.after).filter(|it| it.request.is_none())?;
    let steps = past.start..symptom.raise.at;
    let victim = Victim { past, test, steps: steps.clone(), surroundings: Surroundings::new(past) };
    past.process.segments().first().filter(|first| victim.follows(first))?;
    past.refuel();
    let failing = symptom.raise.failing(past);
    let starts: Vec<_> = symptom.blamed.iter().copied().chain([failing]).collect();
    let walk = Walk { past, steps: steps.clone(), follows_control: true, stops_at: &|_| false };
    let direct = walk.behind(&starts);
    let withheld = if symptom.is_assertion {
        withholding::conditions(past, steps, &direct)
    } else {
        Vec::new()
    };
    let indirect = Walk { follows_control: false, ..walk }.behind(&withheld);
    let mut search =
        Search { victim: &victim, symptom, direct: &direct, seen: FxHashSet::default() };
    let mut found = search.among(&direct, 0);
    found.extend(search.rows());
    found.extend(search.among(&indirect, 2));
    past.refuel();
    found
        .into_iter()
        .min_by_key(|it| it.doubt)
        .map(|it| Pollution { order: past.trace.test_order(), ..it.pollution })
}

struct Search<'s, 'a> {
    victim: &'s Victim<'s, 'a>,
    symptom: &'s Symptom<'s, 'a>,
    direct: &'s [Dependency<'a>],
    seen: FxHashSet<Spot>,
}

impl<'a> Search<'_, 'a> {
    fn among(&mut self, dependencies: &[Dependency<'a>], doubt: u8) -> Vec<Candidate> {
        let (victim, program) = (self.victim, self.victim.past.program);
        let (mut found, mut scopes) = (Vec::new(), FxHashSet::default());
        for dependency in dependencies {
            let site = dependency.sighting.moment.site;
            let scope = Some(program[site].scope).filter(|&it| scopes.insert(it));
            if let Some((test, site)) =
                scope.and_then(|it| definitions::defined_earlier(victim, it))
            {
                let reason =
                    format!("`{}` defined a method that this test ran", program.expression(site));
                let pollution =
                    Pollution { test: test.name.clone(), site, from: None, reason, order: None };
                found.push(Candidate { doubt, pollution });
            }
            for read in reads::of(victim, dependency) {
                found.extend(self.judge(dependency, read, doubt));
            }
        }
        found
    }

    fn judge(&mut self, dependency: &Dependency<'a>, read: Read, doubt: u8) -> Option<Candidate> {
        let (victim, past, at) = (self.victim, self.victim.past, dependency.sighting.moment.at);
        if self.seen.contains(&read.spot) {
            return None;
        }
        let Leftover { write, baseline } = match &read.spot {
            Spot::Contents(object) => {
                self.seen.insert(read.spot.clone());
                let is_used = |value: Value| {
                    self.mentions(value)
                        || self
                            .direct
                            .iter()
                            .any(|it| value.is_unique() && it.sighting.value == value)
                };
                leftovers::in_contents(victim, past.trace.find(*object, at)?, at, is_used)?
            }
            spot => {
                let history = reads::history(victim, spot, at)?;
                // An earlier read may not have seen the victim's own write.
                if history.writes.last().is_none_or(|it| it.step.moment.at < past.start) {
                    self.seen.insert(spot.clone());
                }
                leftovers::in_place(victim, history)?
            }
        };
        if !read.is_vague && saw_another(past, dependency.sighting, &read.spot, write.state) {
            return None;
        }
        if intent::is_counting(past, &write) && !self.is_about_count(dependency, &read.spot, &write)
        {
            return None;
        }
        let is_named = matches!(write.state, State::Holds(value) if self.mentions(value));
        let reason = wording(past, &read.spot, &write, baseline, dependency.sighting);
        let doubt = doubt + u8::from(read.is_vague && !is_named) + u8::from(!is_named);
        Some(Candidate { doubt, pollution: self.pollution(&write, reason)? })
    }

    fn rows(&self) -> Option<Candidate> {
        let operations: FxHashSet<StepId> =
            self.direct.iter().filter_map(|it| it.sighting.moment.previous).collect();
        let (write, statement) = rows::left_behind(self.victim, &operations)?;
        let reason = format!(
            "`{}` wrote to a table that this test read, and nothing took that back: {statement}",
            self.victim.past.expression(write.step)
        );
        Some(Candidate { doubt: 1, pollution: self.pollution(&write, reason)? })
    }

    fn pollution(&self, write: &Write<'a>, reason: String) -> Option<Pollution> {
        let (program, moment) = (self.victim.past.program, write.step.moment);
        let test: &Segment = self.victim.earlier_test(moment.time)?;
        let from = self
            .victim
            .stack(moment)
            .into_iter()
            .map(|it| it.site)
            .rfind(|&it| program[it].is_test);
        let from = from.filter(|&it| program.place(it) != program.place(moment.site));
        Some(Pollution { test: test.name.clone(), site: moment.site, from, reason, order: None })
    }

    fn mentions(&self, value: Value) -> bool {
        let text = value.guessed().text();
        text.len() > 1
            && !value.is_boolean()
            && !value.is_nil()
            && self.symptom.message.contains(&*text)
    }

    /// Serial numbers reach most values of a suite, and matter to few of its tests.
    fn is_about_count(&self, dependency: &Dependency<'a>, spot: &Spot, write: &Write<'a>) -> bool {
        let (victim, past) = (self.victim, self.victim.past);
        let actual = self.symptom.blamed.first().map(|it| it.moment.at);
        let operands = self.symptom.raise.operation.filter(|_| self.symptom.difference.is_some());
        let operands = operands.map(|it| past.operands(it)).unwrap_or_default().into_iter();
        let expected =
            operands.filter(|(role, it)| **role != Role::Receiver && Some(it.moment.at) != actual);
        let walk = Walk {
            past,
            steps: victim.steps.clone(),
            follows_control: false,
            stops_at: &|_| false,
        };
        let behind = walk.behind(&expected.map(|(_, it)| it).collect::<Vec<_>>());
        if behind.iter().any(|it| reads::of(victim, it).iter().any(|it| it.spot == *spot)) {
            return false;
        }
        let State::Holds(count) = write.state else { return false };
        let shows_count = |difference: &Difference| {
            let [expected, actual] = [difference.expected, difference.actual]
                .map(|it| it.map(|it| it.guessed().text()).unwrap_or_default());
            let is_digit = |it: char| it.is_ascii_digit();
            let mut numbers =
                actual.split(|it| !is_digit(it)).filter_map(|it| it.parse::<i64>().ok());
            expected.replace(is_digit, "") == actual.replace(is_digit, "")
                && numbers.any(|it| {
                    count
                        .integer()
                        .is_some_and(|own| (own..=own.saturating_add(COUNTED)).contains(&it))
                })
        };
        dependency.is_arithmetic || self.symptom.difference.is_some_and(shows_count)
    }
}

/// The read did not get what was left. It is of another variable of that name, or something that was not
/// followed has removed the value since.
fn saw_another(past: &Past, read: Sighting, spot: &Spot, left: State) -> bool {
    let State::Holds(value) = left else { return false };
    if matches!((spot, &past.site(read).kind), (Spot::Variable(_), Kind::Read(_))) {
        return !left.is_like(State::Holds(read.value));
    }
    let is_lookup = Invocation::at(past, read.moment)
        .is_some_and(|call| call.does(Does::ByKey) && !call.does(Does::Digs));
    is_lookup && read.value.is_nil() && !value.is_nil()
}

fn wording(past: &Past, spot: &Spot, write: &Write, baseline: State, read: Sighting) -> String {
    let what = match (spot, write.state, baseline) {
        (Spot::File(_), State::Absent, _) => "removed a file".to_owned(),
        (Spot::File(_), ..) => "left a file".to_owned(),
        (Spot::Method(_), ..) => "changed a method".to_owned(),
        (Spot::Contents(_), _, State::Holds(object)) => format!("changed this {}", object.class()),
        (_, State::Holds(value), State::Holds(old)) => {
            format!("left {} in place of {}", shown(value), shown(old))
        }
        (_, State::Holds(value), _) => format!("left {}", shown(value)),
        (_, State::Absent, _) => "removed a value".to_owned(),
        _ => "made a change".to_owned(),
    };
    let (write, place) = (past.expression(write.step), past.program.place(read.moment.site));
    format!("`{write}` {what}, on which `{}` depended at {place}", past.expression(read))
}

fn shown(value: Value) -> String {
    shortened(&value.show(), 100)
}
