//! The steps of one process, arranged into calls.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::program::{Kind, Message, Name, Program, Role, SiteId};
use crate::summaries::{Does, EffectKind, Summary};
pub use crate::value::heap::StepId;
use crate::value::heap::{Datum, Heap};
use crate::value::{Identity, Shape, Value};

pub type CallId = u32;

/// One evaluation of a site. The first step of a call is its scope's, and holds `self`.
#[derive(Clone, Copy)]
pub struct Step {
    pub site: SiteId,
    pub call: CallId,
    /// The site, which sends a message, has only begun. There is no value yet.
    pub is_start: bool,
    /// The call's step before this one, or this one if none is known.
    pub(crate) previous: StepId,
    pub(crate) datum: Datum,
}

/// One run of a method, block or file.
#[derive(Clone, Default)]
pub struct Call {
    /// Its first step. Missing if that was dropped.
    pub entry: Option<StepId>,
    /// Missing if all of its steps were dropped.
    pub last: Option<StepId>,
    /// The call that a block closes over.
    pub outer: Option<CallId>,
    /// The parent's last step before this call began. Code that was not recorded may lie between.
    pub called_after: Option<StepId>,
    /// The writes to its variables, by it or by its blocks. Its parameters come first.
    pub writes: Vec<StepId>,
    /// An index into the trace's fibers.
    pub(crate) fiber: Option<u32>,
    pub(crate) receiver: Option<Datum>,
    pub(crate) has_left: bool,
    /// The raise that is passing through it.
    pub(crate) raise: Option<u32>,
    /// The value of a `return` in one of its blocks.
    pub(crate) returned: Option<StepId>,
    /// The step after which it last ran recorded code with nothing else between.
    pub(crate) delegated_after: Option<StepId>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ending {
    /// With the value of this step.
    Returned(StepId),
    /// By the raise at this index.
    Raised(usize),
    /// By `throw`, `break` or the end of its thread, or with a value that was not recorded.
    Left,
    /// It was still running, or its end was dropped.
    Unknown,
}

#[derive(Clone)]
pub struct Raise {
    pub error: Identity,
    /// How many steps came before.
    pub at: StepId,
    /// The last step of the innermost recorded call.
    pub after: Option<StepId>,
    /// The `rescue` that took it, if that was recorded.
    pub handler: Option<StepId>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Effect {
    pub kind: EffectKind,
    pub step: StepId,
}

/// A fact, before it is read.
#[derive(Clone, Copy)]
pub(crate) struct Logged {
    pub at: StepId,
    pub after: Option<StepId>,
    pub datum: Datum,
}

/// Steps that were not kept. How often each arm ran in them is still counted.
#[derive(Debug, Clone, PartialEq)]
pub struct Gap {
    /// The first step after it.
    pub before: StepId,
    /// In the process's whole log, as a segment's are.
    pub positions: Range<u64>,
    pub loss: Loss,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Loss {
    /// It is in tests that did not fail.
    PassedTests,
    /// It is in the middle of a long test that failed, or of a long stretch outside tests.
    Middle,
}

#[derive(Default)]
pub(crate) struct Fiber {
    /// Its `object_id`.
    pub number: i64,
    pub thread: Option<Datum>,
    /// The calls that are running, outermost first.
    pub stack: Vec<CallId>,
}

#[derive(Default)]
pub(crate) struct Thread {
    pub running_fiber: u32,
    /// The latest call that had no parent.
    pub root: Option<CallId>,
}

/// A message as it was sent.
pub struct Sent<'a> {
    pub message: &'a Message,
    /// For `send(:name)`, the name that is sent.
    pub name: Cow<'a, str>,
    /// Missing when it is `self`.
    pub receiver: Option<StepId>,
    /// The receiver or `self`, as it was once the arguments had been evaluated.
    pub object: Option<Value<'a>>,
    /// Without the receiver.
    pub operands: Vec<(&'a Role, StepId)>,
    pub summary: Summary,
}

/// The fields are written by `index` alone.
#[derive(Default)]
pub struct Trace {
    pub(crate) steps: Vec<Step>,
    pub(crate) calls: Vec<Call>,
    pub(crate) raises: Vec<Raise>,
    pub(crate) effects: Vec<Effect>,
    pub(crate) logged: Vec<Logged>,
    pub(crate) standing: Vec<Datum>,
    pub(crate) gaps: Vec<Gap>,
    pub(crate) heap: Heap,
    pub(crate) fibers: Vec<Fiber>,
    pub(crate) threads: FxHashMap<Datum, Thread>,
    pub(crate) by_site: FxHashMap<SiteId, Vec<StepId>>,
    pub(crate) callees: FxHashMap<StepId, Vec<CallId>>,
    pub(crate) shared_writes: FxHashMap<Name, Vec<StepId>>,
    /// The position in the log of each call's first step.
    pub(crate) positions: Vec<(u64, StepId)>,
}

impl Trace {
    pub fn step(&self, id: StepId) -> &Step {
        &self.steps[id as usize]
    }

    pub fn call(&self, id: CallId) -> &Call {
        &self.calls[id as usize]
    }

    pub fn raises(&self) -> &[Raise] {
        &self.raises
    }

    pub fn effects(&self) -> &[Effect] {
        &self.effects
    }

    pub fn gaps(&self) -> &[Gap] {
        &self.gaps
    }

    /// The gaps that lie after one step and no later than another. With no first, from the start.
    pub fn gaps_between(&self, after: Option<StepId>, until: StepId) -> &[Gap] {
        let first = self.gaps.partition_point(|gap| Some(gap.before) <= after);
        &self.gaps[first..self.gaps.partition_point(|gap| gap.before <= until).max(first)]
    }

    /// How many steps there are.
    pub fn end(&self) -> StepId {
        self.steps.len() as StepId
    }

    pub fn value(&self, id: StepId) -> Value<'_> {
        Value::new(&self.heap, self.step(id).datum, id)
    }

    /// An object as it was at a step, if the trace knows of it.
    pub fn find(&self, identity: Identity, at: StepId) -> Option<Value<'_>> {
        Some(Value::new(&self.heap, self.heap.find(identity)?, at))
    }

    /// The steps at which a site gave a value, in order. Those of a scope begin its calls.
    pub fn steps_of(&self, site: SiteId) -> &[StepId] {
        self.by_site.get(&site).map_or(&[], Vec::as_slice)
    }

    /// The first step of the first call that began at this position of the log, or after it.
    pub fn step_at(&self, position: u64) -> StepId {
        let index = self.positions.partition_point(|&(own, _)| own < position);
        self.positions.get(index).map_or(self.end(), |&(_, step)| step)
    }

    /// The latest position in the log that is known to be no later than a step. It lies in the same test.
    pub fn position_before(&self, id: StepId) -> u64 {
        let entries = &self.positions[..self.positions.partition_point(|&(_, step)| step <= id)];
        let gap = self.gaps_between(None, id).last().map(|gap| gap.positions.end);
        entries.last().map(|&(position, _)| position).max(gap).unwrap_or(0)
    }

    pub fn previous(&self, id: StepId) -> Option<StepId> {
        Some(self.step(id).previous).filter(|&previous| previous != id)
    }

    /// A step and those before it in its call, latest first.
    pub fn back_from(&self, id: Option<StepId>) -> impl Iterator<Item = StepId> + Clone {
        std::iter::successors(id, |&id| self.previous(id))
    }

    /// A step, then the step at which each call around it was waiting: the stack, innermost first.
    pub fn stack_at(&self, id: Option<StepId>) -> impl Iterator<Item = StepId> + Clone {
        std::iter::successors(id, |&id| self.call(self.step(id).call).called_after)
    }

    /// The calls that began while their parent stood at this step.
    pub fn calls_after(&self, step: StepId) -> &[CallId] {
        self.callees.get(&step).map_or(&[], Vec::as_slice)
    }

    pub fn self_of(&self, call: CallId, at: StepId) -> Option<Value<'_>> {
        Some(Value::new(&self.heap, self.call(call).receiver?, at))
    }

    /// The method, block or file that a call ran.
    pub fn scope_of(&self, program: &Program, call: CallId) -> Option<SiteId> {
        Some(program[self.step(self.call(call).last?).site].scope)
    }

    /// A call, then those that it closes over.
    pub fn outwards(&self, call: CallId) -> impl Iterator<Item = CallId> {
        std::iter::successors(Some(call), |&call| self.call(call).outer)
    }

    /// The steps that hold what a call was given, in the order of its parameters.
    pub fn arguments_of(&self, program: &Program, call: CallId) -> &[StepId] {
        let is_parameter =
            |&&id: &&StepId| matches!(program[self.step(id).site].kind, Kind::Parameter { .. });
        let writes = &self.call(call).writes;
        &writes[..writes.iter().take_while(is_parameter).count()]
    }

    pub fn ending_of(&self, program: &Program, id: CallId) -> Ending {
        let call = self.call(id);
        match (call.raise, call.returned.or_else(|| self.last_value(program, id))) {
            (Some(raise), _) if call.has_left => Ending::Raised(raise as usize),
            (_, Some(step)) => Ending::Returned(step),
            _ if call.has_left => Ending::Left,
            _ => Ending::Unknown,
        }
    }

    /// The `object_id` of the fiber that ran a call, and its thread.
    pub fn fiber_of(&self, call: CallId) -> Option<(i64, Option<Value<'_>>)> {
        let (fiber, at) = (&self.fibers[self.call(call).fiber? as usize], self.call(call).last?);
        Some((fiber.number, fiber.thread.map(|thread| Value::new(&self.heap, thread, at))))
    }

    /// How many threads have run recorded code.
    pub fn thread_count(&self) -> usize {
        self.threads.len()
    }

    /// The latest outermost call of a thread.
    pub fn root_of(&self, thread: Value) -> Option<CallId> {
        self.threads.get(&thread.datum)?.root
    }

    /// The last step of the call that a thread was in when the trace ended.
    pub fn last_step_of(&self, thread: Value) -> Option<StepId> {
        let fiber = &self.fibers[self.threads.get(&thread.datum)?.running_fiber as usize];
        self.call(*fiber.stack.last()?).last
    }

    /// The writes to a global, a class variable or a constant.
    pub fn shared_writes(&self, name: &str) -> &[StepId] {
        self.shared_writes.get(name).map_or(&[], Vec::as_slice)
    }

    /// The message or other operation that a call is in after this step.
    pub fn under_way(&self, program: &Program, id: StepId) -> Option<SiteId> {
        let step = self.step(id);
        if step.is_start { Some(step.site) } else { program.consumer_of(step.site) }
    }

    /// The values of a site's children, in the order of the source. `last` is the latest step before its own.
    pub fn operands<'a>(
        &self,
        program: &'a Program,
        site: SiteId,
        last: Option<StepId>,
    ) -> Vec<(&'a Role, StepId)> {
        /// A loop among the operands may have made any number of steps.
        const LONGEST: usize = 20_000;
        let mut operands = Vec::new();
        let mut last_child = None;
        for id in self.back_from(last).take(LONGEST) {
            let inner = self.step(id).site;
            if inner == site || !program.is_within(inner, site) {
                break;
            }
            let inside = || program.lineage(inner).take_while(|&it| it != site);
            let child = inside().last();
            if child != last_child && !inside().any(|it| program[it].role == Role::Ensure) {
                last_child = child;
                operands.extend(child.map(|child| (&program[child].role, id)));
            }
        }
        operands.reverse();
        operands
    }

    /// The message that a site sends in a call, after the step `last`.
    pub fn sent<'a>(
        &'a self,
        program: &'a Program,
        site: SiteId,
        call: CallId,
        last: Option<StepId>,
    ) -> Option<Sent<'a>> {
        let message = program[site].message()?;
        let mut operands = self.operands(program, site, last);
        let has_receiver = matches!(operands.first(), Some((Role::Receiver, _)));
        let receiver = has_receiver.then(|| operands.remove(0).1);
        let at = last.unwrap_or_default();
        let object = match receiver {
            Some(step) => Some(self.value(step).at(at)),
            // Its step may have been dropped.
            None if message.has_receiver => None,
            None => self.self_of(call, at),
        };
        let mut name = Cow::from(&*message.name);
        let mut summary = Summary::of(object, &name);
        if summary.has(Does::Sends)
            && let Some(&(Role::Positional, first)) = operands.first()
            && matches!(self.value(first).shape(), Shape::Symbol | Shape::String)
        {
            name = self.value(operands.remove(0).1).guessed().text();
            summary = Summary::of(object, &name);
        }
        if message.operator.is_some() {
            summary = summary.with(Does::Changes);
        }
        Some(Sent { message, name, receiver, object, operands, summary })
    }

    /// A call's last step outside any `ensure`, if it stands where its value is the call's.
    fn last_value(&self, program: &Program, call: CallId) -> Option<StepId> {
        let mut steps = self.back_from(self.call(call).last);
        let last = steps.find(|&id| !program.is_in_ensure(self.step(id).site))?;
        let Step { site, is_start, .. } = *self.step(last);
        let is_scope = matches!(program[site].kind, Kind::Scope(_));
        (!is_start && !is_scope && program.gives_result(site)).then_some(last)
    }
}
