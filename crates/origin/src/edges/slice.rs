//! The whole slice behind some values: all that they were computed from, and all that chose the way.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::ops::Range;

use girb_trace::{CallId, Home, Identity, Kind, Role, Shape, SiteId, StepId, Style};
use rustc_hash::{FxHashMap, FxHashSet};

use super::containers::last_store;
use super::invocation::Invocation;
use super::past::{Aspect, Moment, Past, Sighting};
use super::places::{Lookup, Place};
use super::variables::last_write;
use super::{changes, conditions, flow, jobs, records, verdicts};

const VISITS: usize = 150_000;
/// Later runs of one site seldom add anything, so they wait until all else has been visited.
const PROMPT_VISITS: u32 = 12;
const PROMPT_CHANGES: usize = 16;
const PROMPT_CALLEES: usize = 8;
const CONDITIONS: usize = 16;

// How much of a step's weight passes to what it depends on.
pub const COPIED: f32 = 0.995;
const COMPUTED: f32 = 0.93;
const CHANGED: f32 = 0.9;
const TOUCHED: f32 = 0.8;
pub const LOCATED: f32 = 0.75;
const CHOSEN: f32 = 0.75;
const PASSED_BY: f32 = 0.6;

/// A step of the slice.
pub struct Visit<'a> {
    pub sighting: Sighting<'a>,
    /// 1 for a start, and less with each edge.
    pub weight: f32,
    /// It only passes a value on, or leads to other code.
    pub is_copy: bool,
    /// It is one of the first runs of its site that were visited.
    pub is_prompt: bool,
}

struct Waiting<'a> {
    is_prompt: bool,
    weight: f32,
    sighting: Sighting<'a>,
}

impl Ord for Waiting<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_weight =
            self.is_prompt.cmp(&other.is_prompt).then(self.weight.total_cmp(&other.weight));
        by_weight.then(self.sighting.moment.at.cmp(&other.sighting.moment.at))
    }
}

impl PartialOrd for Waiting<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Waiting<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Waiting<'_> {}

struct Walk<'p, 'a> {
    past: &'p Past<'a>,
    queue: BinaryHeap<Waiting<'a>>,
    /// By object, how many of its changes have been queued.
    opened: FxHashMap<Identity, (usize, usize)>,
    entered: FxHashSet<CallId>,
}

/// Visits the slice behind `starts`, the heaviest steps first. It leaves out the steps in `ignored`.
pub fn walk<'a>(
    past: &Past<'a>,
    starts: &[(f32, Sighting<'a>)],
    ignored: Range<StepId>,
    visit: impl FnMut(Visit<'a>),
) {
    walk_above(past, starts, ignored, 0.0, visit);
}

/// With a floor above 0, it ends at the first step that is lighter or not prompt.
pub fn walk_above<'a>(
    past: &Past<'a>,
    starts: &[(f32, Sighting<'a>)],
    ignored: Range<StepId>,
    floor: f32,
    mut visit: impl FnMut(Visit<'a>),
) {
    past.refuel();
    let mut walk = Walk {
        past,
        queue: BinaryHeap::new(),
        opened: FxHashMap::default(),
        entered: FxHashSet::default(),
    };
    starts.iter().for_each(|&(weight, start)| walk.add(weight, [start]));
    let mut seen = FxHashSet::default();
    let mut visits: FxHashMap<SiteId, u32> = FxHashMap::default();
    while let Some(next) = walk.queue.pop().filter(|_| seen.len() < VISITS && past.spend(1)) {
        let Waiting { weight, sighting, .. } = next;
        if floor > 0.0 && (weight < floor || !next.is_prompt) {
            break;
        }
        let key = (sighting.moment.at, sighting.moment.site, sighting.aspect);
        if seen.contains(&key) || ignored.contains(&sighting.moment.time) {
            continue;
        }
        let count = visits.entry(sighting.moment.site).or_default();
        let is_prompt = *count < PROMPT_VISITS;
        if next.is_prompt && !is_prompt {
            walk.queue.push(Waiting { is_prompt, ..next });
            continue;
        }
        *count += 1;
        seen.insert(key);
        let is_copy = walk.expand(sighting, weight);
        visit(Visit { sighting, weight, is_copy, is_prompt });
    }
}

impl<'a> Walk<'_, 'a> {
    fn add(&mut self, weight: f32, sightings: impl IntoIterator<Item = Sighting<'a>>) {
        self.add_some_promptly(weight, usize::MAX, sightings);
    }

    fn add_some_promptly(
        &mut self,
        weight: f32,
        prompt: usize,
        sightings: impl IntoIterator<Item = Sighting<'a>>,
    ) {
        let all = sightings.into_iter().enumerate();
        self.queue.extend(all.map(|(index, sighting)| Waiting {
            is_prompt: index < prompt,
            weight,
            sighting,
        }));
    }

    /// Queues what a step depends on, and says whether the step only copies a value.
    fn expand(&mut self, sighting: Sighting<'a>, weight: f32) -> bool {
        let (past, Sighting { moment, value, aspect }) = (self.past, sighting);
        let call = Invocation::at(past, moment);
        let method = call.as_ref().and_then(|call| call.method(past));
        let decider = call.as_ref().filter(|_| aspect == Aspect::Result && method.is_none());
        let decider = decider.and_then(|call| verdicts::decider(past, call, value)?.sighting());
        let grounds = if verdicts::is_verdict(past, sighting) {
            verdicts::grounds(past, sighting)
        } else {
            Vec::new()
        };
        let sources: Vec<_> = flow::source(past, sighting)
            .sighting()
            .into_iter()
            .chain(decider)
            .chain(grounds)
            .collect();
        let has_source = !sources.is_empty();
        self.add(weight * COPIED, sources);
        // A recorded method shows for itself which arguments it used.
        let share = match method {
            Some(_) if aspect != Aspect::Running => PASSED_BY,
            None if !has_source => COMPUTED,
            _ => LOCATED,
        };
        self.add(weight * share, past.operands(moment).into_iter().map(|(_, operand)| operand));
        if !has_source && method.is_none() {
            let callees = past.callees(moment);
            past.spend(callees.len());
            let latest = callees.first().into_iter().chain(callees.iter().skip(1).rev());
            self.add_some_promptly(
                weight * COMPUTED,
                PROMPT_CALLEES + 1,
                latest.filter_map(|&it| past.result_of(it)),
            );
        }
        self.add(weight * COMPUTED, replaced(past, sighting, call.as_ref()));
        // As for `threads.map(&:value)`.
        let thread = past.trace.root_of(value).filter(|_| value.first_seen() == Some(moment.at));
        self.add(weight * COMPUTED, thread.and_then(|it| past.result_of(it)));
        self.add(weight * COPIED, jobs::queued(past, sighting));
        if let Some(call) =
            call.as_ref().filter(|_| matches!(aspect, Aspect::Result | Aspect::Running))
        {
            let [written, queried] = records::behind(past, call, value);
            self.add(weight * COMPUTED, written);
            self.add(weight * TOUCHED, queried);
        }
        let is_change =
            matches!(aspect, Aspect::Changed | Aspect::Touched | Aspect::Stored | Aspect::Wrote);
        if !is_change && aspect != Aspect::Running && value.is_unique() {
            self.expand_contents(sighting, weight);
        }
        self.expand_control(moment, weight);
        let site = past.site(sighting);
        let is_name = matches!(
            site.kind,
            Kind::Read(_) | Kind::SelfValue | Kind::Parameter { has_default: false, .. }
        );
        // Such as `Item = Struct.new(:price)`.
        let is_definition = value.shape() == Shape::Module
            && aspect == Aspect::Result
            && site.role == Role::Assigned;
        let is_found = call.as_ref().is_some_and(|it| it.name == "find")
            && past.ledger().record(value).is_some();
        // Which column to read is a choice.
        let is_column = aspect == Aspect::Result
            && call.is_some_and(|it| records::Attribute::read_by(past, &it).is_some());
        (has_source || is_name || is_found || is_definition || aspect == Aspect::Running)
            && !is_change
            && !is_column
    }

    fn expand_contents(&mut self, Sighting { moment, value, .. }: Sighting<'a>, weight: f32) {
        let past = self.past;
        let count = |steps: &[StepId]| steps.partition_point(|&step| step < moment.at);
        let counts = (count(value.changes()), count(value.touches()));
        let known = self.opened.get(&value.identity()).copied();
        if counts == (0, 0) || known == Some(counts) {
            return;
        }
        self.opened.insert(value.identity(), counts);
        // Older changes are queued only the first time.
        let most = if known.is_some() { PROMPT_CHANGES } else { usize::MAX };
        // The reads of an object's variables lead to their writes, unless the whole object is blamed.
        let is_opened = value.shape() != Shape::Object || weight > COMPUTED;
        let is_wanted = |&&id: &&StepId| {
            is_opened || past.program[past.trace.step(id).site].message().is_some()
        };
        let seen_as = |aspect| move |&id: &StepId| past.sighting(id).moment.seeing(value, aspect);
        let certain = changes::certain(past, value, moment.at);
        let latest =
            certain.iter().rev().take_while(|_| past.spend(1)).filter(is_wanted).take(most);
        self.add_some_promptly(
            weight * CHANGED,
            PROMPT_CHANGES,
            latest.map(seen_as(Aspect::Changed)),
        );
        let possible = changes::possible(past, value, moment.at);
        past.spend(possible.len());
        let latest = possible.iter().rev().take(most).map(seen_as(Aspect::Touched));
        // A message that is given nothing most likely only asks.
        let (commands, questions): (Vec<_>, Vec<_>) =
            latest.partition(|it| past.operands(it.moment).len() > 1);
        self.add_some_promptly(weight * TOUCHED, PROMPT_CHANGES, commands);
        self.add_some_promptly(weight * PASSED_BY * PASSED_BY, PROMPT_CHANGES, questions);
    }

    fn expand_control(&mut self, moment: Moment, weight: f32) {
        let past = self.past;
        self.add(weight * CHOSEN, conditions::enclosing(past, moment));
        if self.entered.insert(moment.call) {
            self.add(weight * PASSED_BY, conditions::earlier(past, moment).take(CONDITIONS));
            // The `require` that ran a file chose nothing in it.
            let is_called = past.program.scope_of(moment.site).style != Style::Body;
            let caller = past.caller(moment.call).filter(|_| is_called).zip(past.self_at(moment));
            self.add(
                weight * CHOSEN,
                caller.map(|(call, object)| call.seeing(object, Aspect::Running)),
            );
        }
    }
}

/// The value that an assignment such as `a += 1` started from.
fn replaced<'a>(
    past: &Past<'a>,
    sighting: Sighting<'a>,
    call: Option<&Invocation<'a>>,
) -> Option<Sighting<'a>> {
    if let Kind::Write { variable, operator: Some(_) } = &past.site(sighting).kind {
        return last_write(past, sighting.moment, variable, None)
            .filter(|_| variable.home != Home::Constant);
    }
    let lookup = Lookup::of(call.filter(|call| call.message.operator.is_some())?)?;
    let Place::Key(key) = &lookup.place else { return None };
    last_store(past, lookup.container, key, sighting.moment.at)
}

#[cfg(test)]
mod tests {
    use girb_trace::sketch::{Fake::*, Sketch};

    use super::*;
    use crate::testing::{last, past};

    fn visited(past: &Past, start: &str, ignored: Range<StepId>) -> Vec<String> {
        let mut found = Vec::new();
        walk(past, &[(1.0, last(past, start))], ignored, |it| {
            found.push(past.expression(it.sighting))
        });
        found
    }

    #[test]
    fn every_run_of_a_block_counts() {
        let mut sketch =
            Sketch::of("$items.sum { $odd ? -5 : 5 }").step("$items", Object(1, "Range"));
        for item in 1..=60 {
            sketch = sketch.enter("{").step("$odd", Boolean(item == 20));
            sketch = if item == 20 {
                sketch.step("-5", Integer(-5))
            } else {
                sketch.step("5", Integer(5))
            }
            .leave();
        }
        let run = sketch.step("$items.sum { $odd ? -5 : 5 }", Integer(290)).finish();
        let past = past(&run);
        let odd = last(&past, "-5").moment.at;
        assert!(visited(&past, "$items.sum { $odd ? -5 : 5 }", 0..0).contains(&"-5".to_owned()));
        assert!(
            !visited(&past, "$items.sum { $odd ? -5 : 5 }", odd..odd + 1)
                .contains(&"-5".to_owned())
        );
    }

    #[test]
    fn a_call_that_nothing_is_known_of_may_have_changed_its_receiver() {
        let run = Sketch::of("$out.emit(7)\n$out.text")
            .step("1:$out", Object(1, "Writer"))
            .step("$out.emit(7)", Nil)
            .step("2:$out", Again(1))
            .step("$out.text", Text(2, "7"))
            .finish();
        assert!(visited(&past(&run), "$out.text", 0..0).contains(&"$out.emit(7)".to_owned()));
    }
}
