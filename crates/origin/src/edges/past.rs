//! A process's trace together with its source, and the moments in it.

use std::cell::{Cell, OnceCell};

use girb_trace::facts::Ledger;
use girb_trace::{
    CallId, Ending, Kind, Process, Program, Role, Scope, Segment, Site, SiteId, StepId, Trace,
    Value,
};

/// How many steps one question may examine, however long the run was.
const FUEL: usize = 8_000_000;

/// What happened before a failure.
pub struct Past<'a> {
    pub program: &'a Program,
    pub process: &'a Process,
    pub trace: &'a Trace,
    /// The first step of the test in question, or of the trace.
    pub start: StepId,
    /// The step after each gap in that test, or in the program outside its tests.
    pub own_gaps: Vec<StepId>,
    fuel: Cell<usize>,
    ledger: OnceCell<Ledger<'a>>,
}

/// One evaluation of a site.
#[derive(Clone, Copy)]
pub struct Moment {
    pub site: SiteId,
    pub call: CallId,
    /// Everything that led to it has a lower id.
    pub at: StepId,
    /// The call's last step before it.
    pub previous: Option<StepId>,
    /// The step whose contents hold for it: its own, or if it has not finished, the one before.
    pub time: StepId,
}

/// A value at a moment.
#[derive(Clone, Copy)]
pub struct Sighting<'a> {
    pub moment: Moment,
    pub value: Value<'a>,
    pub aspect: Aspect,
}

/// What the value is to the site.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Aspect {
    Result,
    /// What `a += 1` read.
    Prior,
    /// The hash or array that Ruby gathered a call's arguments into.
    Gathered,
    /// An element of its result, or of the collection that it works on.
    Element,
    /// The object that it changed.
    Changed,
    /// An object that it was given, and may have changed.
    Touched,
    /// What it put into an attribute of a record.
    Stored,
    /// Nothing: it wrote to the database.
    Wrote,
    /// Nothing: the site had not finished.
    Running,
}

/// Where a value was one step earlier.
#[derive(Clone)]
pub enum Source<'a> {
    Earlier(Sighting<'a>),
    /// The recording cannot tell this from another way that the value may have come.
    Perhaps(Sighting<'a>),
    /// One of these equal values, oldest first.
    OneOf(Vec<Sighting<'a>>),
    /// It was made here, or came from code that was not recorded.
    Here,
    /// It was set in a gap, or in a way that leaves no step.
    Unseen,
}

impl<'a> Source<'a> {
    /// A step counts only if it shows the very same value.
    pub fn checked(earlier: Option<Sighting<'a>>, value: Value) -> Option<Source<'a>> {
        earlier.filter(|earlier| earlier.value == value).map(Source::Earlier)
    }

    pub fn sighting(&self) -> Option<Sighting<'a>> {
        match self {
            Source::Earlier(sighting) | Source::Perhaps(sighting) => Some(*sighting),
            Source::OneOf(equal) => equal.first().copied(),
            Source::Here | Source::Unseen => None,
        }
    }

    pub fn doubted_if(self, is_doubtful: bool) -> Source<'a> {
        self.sighting().filter(|_| is_doubtful).map_or(self, Source::Perhaps)
    }
}

impl Moment {
    pub fn seeing(self, value: Value<'_>, aspect: Aspect) -> Sighting<'_> {
        Sighting { moment: self, value: value.at(self.time), aspect }
    }
}

/// The steps that come before another.
pub fn earlier(steps: &[StepId], before: StepId) -> &[StepId] {
    &steps[..steps.partition_point(|&step| step < before)]
}

impl<'a> Past<'a> {
    pub fn new(program: &'a Program, process: &'a Process, test: Option<&'a Segment>) -> Past<'a> {
        Past {
            program,
            process,
            trace: process.trace(),
            start: test.map_or(0, |test| process.steps_in(test).start),
            own_gaps: process.gaps_in(test).map(|gap| gap.before).collect(),
            fuel: Cell::new(FUEL),
            ledger: OnceCell::new(),
        }
    }

    /// What Rails did since the start.
    pub fn ledger(&self) -> &Ledger<'a> {
        self.ledger.get_or_init(|| Ledger::new(self.trace, self.start..self.trace.end()))
    }

    /// Takes fuel, and says whether there was enough.
    pub fn spend(&self, amount: usize) -> bool {
        self.fuel.set(self.fuel.get().saturating_sub(amount));
        self.fuel.get() > 0
    }

    pub fn refuel(&self) {
        self.fuel.set(FUEL);
    }

    /// Whether nothing of this test is missing after one step and up to another.
    pub fn is_clear(&self, after: Option<StepId>, until: StepId) -> bool {
        !self.own_gaps.iter().any(|&gap| Some(gap) > after && gap <= until)
    }

    pub fn site(&self, sighting: Sighting) -> &'a Site {
        &self.program[sighting.moment.site]
    }

    pub fn expression(&self, sighting: Sighting) -> String {
        self.program.expression(sighting.moment.site)
    }

    pub fn is_constant(&self, sighting: Sighting) -> bool {
        self.program.is_constant(sighting.moment.site)
    }

    pub fn sighting(&self, id: StepId) -> Sighting<'a> {
        let (step, previous) = (self.trace.step(id), self.trace.previous(id));
        let moment = Moment { site: step.site, call: step.call, at: id, previous, time: id };
        moment.seeing(self.trace.value(id), Aspect::Result)
    }

    /// The step at which an object was first the value.
    pub fn first_sighting(&self, object: Value) -> Option<Sighting<'a>> {
        object.first_seen().map(|id| self.sighting(id))
    }

    pub fn self_at(&self, moment: Moment) -> Option<Value<'a>> {
        self.trace.self_of(moment.call, moment.time)
    }

    /// The operation that a call began after a step, as it stood at `at`.
    pub fn under_way(&self, after: StepId, at: StepId) -> Option<Moment> {
        let (site, call) =
            (self.trace.under_way(self.program, after)?, self.trace.step(after).call);
        Some(Moment { site, call, at, previous: Some(after), time: after })
    }

    /// The operation that led to a call, directly or through code that was not recorded.
    pub fn caller(&self, call: CallId) -> Option<Moment> {
        let call = self.trace.call(call);
        self.under_way(call.called_after?, call.entry?)
    }

    /// A moment, then the operation that each call around it was in.
    pub fn with_callers(&self, moment: Moment) -> impl Iterator<Item = Moment> {
        std::iter::successors(Some(moment), |inner| self.caller(inner.call))
    }

    /// The values of a site's children, in the order of the source.
    pub fn operands(&self, moment: Moment) -> Vec<(&'a Role, Sighting<'a>)> {
        let operands = self.trace.operands(self.program, moment.site, moment.previous);
        self.spend(operands.len());
        operands.into_iter().map(|(role, id)| (role, self.sighting(id))).collect()
    }

    pub fn operand(&self, moment: Moment, role: &Role) -> Option<Sighting<'a>> {
        self.operands(moment).into_iter().rfind(|(own, _)| *own == role).map(|(_, it)| it)
    }

    /// The latest value of a site in a call.
    pub fn latest_within(&self, site: SiteId, from: Option<StepId>) -> Option<Sighting<'a>> {
        let mut steps = self.trace.back_from(from).take_while(|_| self.spend(1));
        let found = steps.find(|&id| self.program.is_within(self.trace.step(id).site, site));
        found.map(|id| self.sighting(id))
    }

    /// The calls that an operation ran, other than those that they ran in turn.
    pub fn callees(&self, moment: Moment) -> &'a [CallId] {
        let all = moment.previous.map_or(&[][..], |previous| self.trace.calls_after(previous));
        &all[..all.partition_point(|&call| self.trace.call(call).entry < Some(moment.at))]
    }

    /// The call of the method in which a step was taken, looking out of blocks.
    pub fn method_call(&self, step: StepId) -> Option<CallId> {
        self.trace.outwards(self.trace.step(step).call).last()
    }

    /// The method, block or file of a call that has steps.
    pub fn scope(&self, call: CallId) -> Option<&'a Scope> {
        Some(self.program.scope_of(self.trace.scope_of(self.program, call)?))
    }

    /// What a call gave back, if it ran to its end.
    pub fn result_of(&self, call: CallId) -> Option<Sighting<'a>> {
        match self.trace.ending_of(self.program, call) {
            Ending::Returned(step) => Some(self.sighting(step)),
            _ => None,
        }
    }

    /// What a call was given, in the order of its parameters.
    pub fn parameters(&self, call: CallId) -> Vec<Sighting<'a>> {
        self.trace.arguments_of(self.program, call).iter().map(|&id| self.sighting(id)).collect()
    }

    /// Whether a `||=` or `&&=` left its target alone.
    pub fn kept_its_value(&self, moment: Moment) -> bool {
        let operator = match &self.program[moment.site].kind {
            Kind::Write { operator, .. } => operator.as_deref(),
            Kind::Call(message) => message.operator.as_deref(),
            _ => None,
        };
        matches!(operator, Some("||" | "&&")) && self.operand(moment, &Role::Assigned).is_none()
    }
}
