//! What some values depend on, strictly: unlike the slice, it leaves out whatever could not have changed them.

use std::collections::VecDeque;
use std::ops::Range;

use girb_trace::{CallId, Does, Kind, Program, Role, Shape, SiteId, StepId, Style, Summary, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::edges::containers::last_store;
use crate::edges::invocation::Invocation;
use crate::edges::past::{Aspect, Moment, Past, Sighting};
use crate::edges::places::{Lookup, Place};
use crate::edges::variables::last_write;
use crate::edges::{changes, conditions, flow};

const VISITS: usize = 20_000;
const VISITS_OF_A_SITE: u32 = 40;
/// Of the changes to one object, and of the runs of one block.
const LATEST: usize = 16;

/// How much of a value matters.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Need {
    Identity,
    Key(String),
    Whole,
}

#[derive(Clone)]
pub struct Dependency<'a> {
    pub sighting: Sighting<'a>,
    pub need: Need,
    /// Only numbers and booleans lie between it and a start or a condition.
    pub is_arithmetic: bool,
}

pub struct Walk<'p, 'a> {
    pub past: &'p Past<'a>,
    pub steps: Range<StepId>,
    /// Whether the conditions that led to a step count too.
    pub follows_control: bool,
    /// Neither such a step nor what is behind it is wanted.
    pub stops_at: &'p dyn Fn(Sighting<'a>) -> bool,
}

#[derive(Default)]
struct Pending<'a> {
    queue: VecDeque<Dependency<'a>>,
    entered: FxHashSet<CallId>,
    is_arithmetic: bool,
}

impl<'a> Pending<'a> {
    fn add(&mut self, sightings: impl IntoIterator<Item = Sighting<'a>>, need: &Need) {
        self.queue.extend(sightings.into_iter().map(|sighting| {
            let is_number = matches!(sighting.value.kind(), "Numeric" | "Boolean");
            let is_arithmetic = self.is_arithmetic && is_number;
            Dependency { sighting, need: need.clone(), is_arithmetic }
        }));
    }
}

impl<'a> Walk<'_, 'a> {
    /// The nearest come first.
    pub fn behind(&self, starts: &[Sighting<'a>]) -> Vec<Dependency<'a>> {
        let mut pending = Pending { is_arithmetic: true, ..Pending::default() };
        pending.add(starts.iter().copied(), &Need::Whole);
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        let mut visits = FxHashMap::<SiteId, u32>::default();
        while let Some(next) = pending.queue.pop_front() {
            let Sighting { moment, aspect, .. } = next.sighting;
            if found.len() >= VISITS || !self.past.spend(1) {
                break;
            }
            let count = visits.entry(moment.site).or_default();
            if *count >= VISITS_OF_A_SITE
                || !self.steps.contains(&moment.time)
                || !seen.insert((moment.at, moment.site, aspect, next.need.clone()))
                || (self.stops_at)(next.sighting)
            {
                continue;
            }
            *count += 1;
            pending.is_arithmetic = next.is_arithmetic;
            self.add_data(&next, &mut pending);
            if self.follows_control {
                pending.is_arithmetic = true;
                self.add_control(moment, &mut pending);
            }
            found.push(next);
        }
        found
    }

    fn add_data(&self, Dependency { sighting, need, .. }: &Dependency<'a>, all: &mut Pending<'a>) {
        let (past, Sighting { moment, value, aspect }) = (self.past, *sighting);
        let source = flow::source(past, *sighting).sighting();
        all.add(source, need);
        let operands = || past.operands(moment).into_iter();
        match (&past.site(*sighting).kind, Invocation::at(past, moment)) {
            (_, Some(call)) => self.add_operands(&call, aspect, need, source.is_some(), all),
            (Kind::Write { variable, operator: Some(_) }, _) if source.is_none() => {
                all.add(last_write(past, moment, variable, None), &Need::Whole);
                all.add(operands().map(|(_, it)| it), &Need::Whole);
            }
            (Kind::Array | Kind::Hash, _) if *need != Need::Whole => {
                let is_spread = |role: &Role| matches!(role, Role::Splat | Role::DoubleSplat);
                all.add(operands().filter(|(role, _)| is_spread(role)).map(|(_, it)| it), need);
            }
            _ if source.is_none() => all.add(operands().map(|(_, it)| it), &Need::Whole),
            _ => {}
        }
        // A library's object keeps what it is told in ways that no picture shows.
        let is_opened = match need {
            Need::Whole => true,
            Need::Key(key) => {
                value.shape() == Shape::Object && value.guessed().member(key).is_none()
            }
            Need::Identity => false,
        };
        if is_opened
            && aspect == Aspect::Result
            && value.is_unique()
            && value.shape() != Shape::Module
        {
            let certain = changes::certain(past, value, moment.at);
            let possible = changes::possible(past, value, moment.at);
            for steps in [&certain[..], &possible] {
                let latest = steps.iter().rev().take(LATEST).map(|&id| past.sighting(id).moment);
                all.add(latest.map(|it| it.seeing(value, Aspect::Changed)), &Need::Identity);
            }
        }
    }

    fn add_operands(
        &self,
        call: &Invocation<'a>,
        aspect: Aspect,
        need: &Need,
        has_source: bool,
        all: &mut Pending<'a>,
    ) {
        let past = self.past;
        if call.method(past).is_some() && aspect == Aspect::Result {
            all.add(call.receiver, &Need::Identity);
            return all.add(call.arguments().filter(|_| !has_source), &Need::Whole);
        }
        let copies = [Does::Merges, Does::Duplicates, Does::AddsNoKey, Does::PassesThrough];
        let stores = [Does::Adds, Does::SetsByKey, Does::SetsAttribute];
        let is_copy = *need != Need::Whole && aspect == Aspect::Result && call.does_any(&copies);
        match key_read_by(call) {
            Some((container, key)) => {
                if call.message.operator.is_some() {
                    all.add(last_store(past, container, &key, call.moment.at), &Need::Whole);
                }
                all.add(call.receiver, &Need::Key(key));
            }
            None if is_copy => all.add(call.receiver, need),
            None if aspect == Aspect::Changed || call.does_any(&stores) => {
                all.add(call.receiver, &Need::Identity)
            }
            None => all.add(call.receiver, &Need::Whole),
        }
        // What an initializer keeps is reached through its own writes.
        if call.does(Does::Constructs) && *need == Need::Identity {
            return;
        }
        all.add(call.arguments(), if is_copy { need } else { &Need::Whole });
        if !has_source && (call.message.has_block || !call.does(Does::Constructs)) {
            let latest = past.callees(call.moment).iter().rev().take(LATEST);
            all.add(latest.filter_map(|&it| past.result_of(it)), &Need::Whole);
        }
    }

    fn add_control(&self, moment: Moment, all: &mut Pending<'a>) {
        let past = self.past;
        for moment in past.with_callers(moment) {
            all.add(conditions::enclosing(past, moment), &Need::Identity);
            if !all.entered.insert(moment.call) {
                break;
            }
            let guards = conditions::earlier(past, moment).take(LATEST);
            all.add(guards.filter(|it| is_guard(past.program, it.moment.site)), &Need::Identity);
            let is_block = past.program.scope_of(moment.site).style == Style::Block;
            let receiver = Invocation::of_caller(past, moment.call).and_then(|it| it.receiver);
            let is_gone_through = is_block && receiver.is_some_and(|it| it.value.is_collection());
            all.add(receiver, if is_gone_through { &Need::Whole } else { &Need::Identity });
        }
    }
}

/// The object and the key, if a message reads no more than one member.
pub fn key_read_by<'a>(call: &Invocation<'a>) -> Option<(Value<'a>, String)> {
    let container = call.object?;
    if call.does(Does::TestsKey)
        && container.shape() != Shape::Array
        && container.shape() != Shape::String
    {
        return Some((container, call.positional().first()?.value.key()));
    }
    match Lookup::of(call)? {
        Lookup { container, place: Place::Key(key), .. }
            if !call.message.has_block || call.does(Does::ByKey) =>
        {
            Some((container, key))
        }
        _ => None,
    }
}

/// The branch that a condition decides.
pub fn branch_of(program: &Program, condition: SiteId) -> Option<SiteId> {
    let decides = |&id: &SiteId| matches!(program[id].role, Role::Condition | Role::Subject);
    program.lineage(condition).find(decides).map(|id| program[id].parent)
}

/// Whether a condition decides if its method goes on.
pub fn is_guard(program: &Program, condition: SiteId) -> bool {
    let leaves = |id: SiteId| match &program[id].kind {
        Kind::Jump(_) => true,
        Kind::Call(message) => Summary::by_name(&message.name).has(Does::Raises),
        _ => false,
    };
    branch_of(program, condition).is_some_and(|it| (it..program[it].end).any(leaves))
}
