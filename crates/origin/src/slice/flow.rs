//! Follows one value backwards, for as long as it is the same value.

use super::containers::Place;
use super::frameworks::controller_of;
use super::invocation::Invocation;
use super::{Aspect, Moment, Run, Sighting};
use crate::program::{Home, Kind, NodeId, Passing, Role, Style, Variable};
use crate::trace::{EventId, Shape, Value, earlier};

/// Recursion can pass a value on without end.
const LONGEST_CHAIN: usize = 20_000;
/// These give back their receiver or their argument. An object proves that itself; nil cannot.
const PASSES_THROUGH: &[&str] = &[
    "Integer", "clone", "dup", "freeze", "itself", "p", "pp", "presence", "tap", "to_i", "to_sym",
];
/// These run a block, and give back something else.
const IGNORES_BLOCK_RESULT: &[&str] =
    &["bsearch", "count", "detect", "find", "find_index", "index", "rindex", "sum", "zip"];

/// Where a value was one step earlier.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    Earlier(Sighting<'a>),
    /// One of several equal values, which the recording cannot tell apart.
    Perhaps(Sighting<'a>),
    /// It was made here, or came from code that was not recorded.
    Here,
    /// It was set before the oldest event, or in a way that leaves none.
    Unseen,
}

pub struct Chain<'a> {
    /// From where the value was used back to the earliest place known.
    pub steps: Vec<Sighting<'a>>,
    /// How many of the steps are certain.
    pub certain: usize,
    pub reaches_birth: bool,
}

impl<'a> Chain<'a> {
    pub fn end(&self) -> Sighting<'a> {
        self.steps[self.steps.len() - 1]
    }

    pub fn is_proven(&self) -> bool {
        self.reaches_birth && self.certain == self.steps.len()
    }
}

impl<'a> Source<'a> {
    pub fn sighting(self) -> Option<Sighting<'a>> {
        match self {
            Source::Earlier(sighting) | Source::Perhaps(sighting) => Some(sighting),
            Source::Here | Source::Unseen => None,
        }
    }
}

/// A step counts only if it shows the very same value.
fn checked<'a>(earlier: Option<Sighting<'a>>, value: Value) -> Option<Source<'a>> {
    earlier.filter(|earlier| earlier.value == value).map(Source::Earlier)
}

impl<'a> Run<'a> {
    pub fn follow(&self, start: Sighting<'a>) -> Chain<'a> {
        let mut chain = Chain { steps: vec![start], certain: 1, reaches_birth: false };
        while chain.steps.len() < LONGEST_CHAIN {
            let source = self.source(chain.end());
            let Some(earlier) = source.sighting() else {
                chain.reaches_birth = matches!(source, Source::Here) && self.spend(0);
                break;
            };
            let stays_certain = chain.certain == chain.steps.len();
            chain.certain += usize::from(stays_certain && matches!(source, Source::Earlier(_)));
            chain.steps.push(earlier);
        }
        chain
    }

    pub(super) fn source(&self, sighting: Sighting<'a>) -> Source<'a> {
        let Sighting { moment, value, aspect } = sighting;
        let operand = |role| checked(self.operand(moment, &role), value);
        let source = match (&self.node(sighting).kind, aspect) {
            (_, Aspect::Gathered | Aspect::Element | Aspect::Changed | Aspect::Running) => {
                return Source::Here;
            }
            (Kind::Read(variable), _) | (Kind::Write { variable, .. }, Aspect::Prior) => {
                self.variable(sighting, variable)
            }
            (Kind::Write { variable, operator }, _) => match operator.as_deref() {
                None => operand(Role::Assigned),
                Some("||" | "&&") => {
                    operand(Role::Assigned).or_else(|| self.variable(sighting, variable))
                }
                Some("&" | "|") if value.is_boolean() => {
                    self.accumulated(sighting, variable).or(Some(Source::Here))
                }
                Some(_) => Some(Source::Here),
            },
            (Kind::Target { source, index, .. }, _) => self.target(sighting, *source, *index),
            (Kind::Parameter { passing, .. }, _) => self.argument(sighting, *passing),
            (Kind::ImplicitParameter(index), _) => {
                self.argument(sighting, Passing::Positional(*index as i64))
            }
            (Kind::SelfValue, _) => {
                let call = self.caller(moment.frame).and_then(|call| self.invocation(call));
                checked(call.and_then(|call| call.receiver), value)
            }
            (Kind::Branch, _) => operand(Role::Value).or(Some(Source::Here)),
            (Kind::Loop, _) => self.jump_before(sighting).or(Some(Source::Here)),
            (Kind::Call(_), _) => {
                self.invocation(moment).and_then(|it| self.returned(sighting, &it))
            }
            _ => return Source::Here,
        };
        match source {
            Some(source @ (Source::Earlier(_) | Source::Perhaps(_))) => source,
            _ => self.seen_before(sighting).or(source).unwrap_or(Source::Unseen),
        }
    }

    /// An object keeps its identity through code that was not recorded.
    fn seen_before(&self, sighting: Sighting<'a>) -> Option<Source<'a>> {
        let value = sighting.value;
        // Equal frozen literals are one object, and a class is the same wherever it is named.
        let is_shared =
            value.shape() == Shape::Module || (value.is_frozen() && value.shape() == Shape::String);
        let first = self.trace.first_seen(value).filter(|_| !is_shared)?;
        (first < sighting.moment.at).then(|| Source::Earlier(self.sighting(first)))
    }

    fn variable(&self, sighting: Sighting<'a>, variable: &Variable) -> Option<Source<'a>> {
        let Sighting { moment, value, .. } = sighting;
        match self.last_write(moment, variable, Some(value)) {
            Some(write) => checked(Some(write), value),
            None if !value.is_nil() => None,
            None => self.was_never_assigned(moment, variable).then_some(Source::Here),
        }
    }

    /// `expected` tells constants of one name apart.
    pub(super) fn last_write(
        &self,
        moment: Moment,
        variable: &Variable,
        expected: Option<Value<'a>>,
    ) -> Option<Sighting<'a>> {
        let writes = match variable.home {
            Home::Local(depth) => {
                earlier(&self.trace.frame(self.trace.owner(moment.frame, depth)?).writes, moment.at)
            }
            Home::Global | Home::Constant => self.trace.global_writes(&variable.name, moment.at),
            Home::Instance => {
                let object = self.trace.self_of(moment.frame)?;
                let own = self.last_store(object, &variable.name, moment.at);
                return own.or_else(|| {
                    self.last_store(controller_of(object)?, &variable.name, moment.at)
                });
            }
        };
        let is_wanted = |&id: &EventId| {
            let written = self.program[self.trace.event(id).node].written();
            written.is_some_and(|(name, _)| name == &*variable.name)
                && (variable.home != Home::Constant
                    || expected.is_none_or(|value| self.trace.value(id) == value))
                && !self.kept_its_value(self.sighting(id).moment)
        };
        let write = writes.iter().rev().copied().take_while(|_| self.spend(1)).find(is_wanted);
        write.map(|id| self.sighting(id))
    }

    /// Whether a `||=` or `&&=` left its target alone.
    pub(super) fn kept_its_value(&self, moment: Moment) -> bool {
        let operator = match &self.program[moment.node].kind {
            Kind::Write { operator, .. } => operator.as_deref(),
            Kind::Call(call) => call.operator.as_deref(),
            _ => None,
        };
        matches!(operator, Some("||" | "&&")) && self.operand(moment, &Role::Assigned).is_none()
    }

    fn was_never_assigned(&self, moment: Moment, variable: &Variable) -> bool {
        match variable.home {
            Home::Local(depth) => {
                let owner = self.trace.owner(moment.frame, depth);
                owner.is_some_and(|owner| self.trace.frame(owner).entry.is_some())
            }
            Home::Instance => self
                .trace
                .self_of(moment.frame)
                .is_some_and(|object| self.never_had(object, &variable.name, moment.at)),
            Home::Global | Home::Constant => self.trace.dropped == 0,
        }
    }

    /// Whether an instance variable without a recorded write really had none.
    pub(super) fn never_had(&self, object: Value<'a>, name: &str, at: EventId) -> bool {
        let is_complete = self.trace.dropped == 0;
        match object.member(name) {
            None => is_complete || object.has_all_members(),
            // Code that was not recorded may have set it, unless a recorded write came later.
            Some(_) => {
                let later = self.last_store(object, name, self.trace.end());
                is_complete && later.is_some_and(|write| write.moment.at > at)
            }
        }
    }

    fn target(
        &self,
        sighting: Sighting<'a>,
        source: NodeId,
        index: Option<i64>,
    ) -> Option<Source<'a>> {
        let Sighting { moment, value, .. } = sighting;
        let whole = self.latest_within(source, moment.previous)?;
        if whole.value == value {
            return Some(Source::Earlier(whole));
        }
        // A pattern follows its subject, and takes a record apart. `a, b = record` does not.
        let is_pattern = self.program[source].span.start < self.node(sighting).span.start;
        if let (true, Shape::Record, Some(index)) = (is_pattern, whole.value.shape(), index) {
            let members: Vec<_> = whole.value.members().collect();
            let index = if index < 0 { members.len() as i64 + index } else { index };
            let (name, _) = members.get(usize::try_from(index).ok()?)?;
            return self.element(whole.value, &Place::Key(name.key()), value, moment.at);
        }
        let is_beyond = |index: i64| whole.value.size().is_some_and(|size| index >= size as i64);
        if value.is_nil()
            && index.is_some_and(|it| whole.value.shape() != Shape::Array || is_beyond(it))
        {
            return Some(Source::Here);
        }
        let name = self.node(sighting).written().map(|(name, _)| format!(":{name}"))?;
        let place = match (index, whole.value.member(&name)) {
            (Some(index), _) => Place::Index(index),
            (None, Some(member)) if member == value => Place::Key(name),
            (None, _) => Place::Any,
        };
        let found = self.inside(whole.value, &place, value, moment.at);
        found
            .or_else(|| self.nested(whole.value, value, moment.at))
            .or_else(|| Some(self.maker(whole.value, value).map_or(Source::Here, Source::Earlier)))
    }

    /// The value of the `break` or `return` that has just been taken.
    fn jump_before(&self, sighting: Sighting<'a>) -> Option<Source<'a>> {
        const ENSURE_ALLOWANCE: u32 = 40;
        let Moment { at, previous, node, .. } = sighting.moment;
        let is_loop = matches!(self.program[node].kind, Kind::Loop);
        let first = if is_loop { previous? } else { previous? + 1 };
        let jump = (first.max(at.saturating_sub(ENSURE_ALLOWANCE))..at).rev().find_map(|id| {
            let mut lineage = self.program.lineage(self.trace.event(id).node);
            let mut parent = lineage.clone().skip(1);
            let jump = std::iter::from_fn(|| Some((lineage.next()?, parent.next()?)))
                .take_while(|&(inner, _)| {
                    matches!(self.program[inner].role, Role::Value | Role::Left)
                })
                .find(|&(_, outer)| matches!(self.program[outer].kind, Kind::Jump));
            jump.map(|(_, jump)| (id, jump))
        });
        let (id, jump) = jump?;
        let frame = self.trace.event(id).frame;
        let leaves_call = match self.program.expression(jump).split([' ', '(']).next() {
            Some("break") if is_loop => frame == sighting.moment.frame,
            Some("break") => self.program[self.program[jump].scope].parent == node,
            Some("return") if !is_loop && self.program.scope_of(jump).style == Style::Block => self
                .outwards(frame)
                .last()
                .is_some_and(|it| self.trace.frame(it).called_after == previous),
            _ => false,
        };
        checked(leaves_call.then(|| self.sighting(id)), sighting.value)
    }

    /// The value of the `throw` that has just ended a `catch`.
    fn thrown_to(&self, catch: &Invocation<'a>, value: Value<'a>) -> Option<Source<'a>> {
        let last = catch.moment.at.checked_sub(1).filter(|_| catch.is(&["catch"]))?;
        let throw = self.invocation(self.under_way(last, catch.moment.at)?)?;
        checked(throw.positional().get(1).copied().filter(|_| throw.is(&["throw"])), value)
    }

    fn returned(&self, sighting: Sighting<'a>, call: &Invocation<'a>) -> Option<Source<'a>> {
        let value = sighting.value;
        if call.call.safe_navigation && call.object.is_some_and(Value::is_nil) {
            return checked(call.receiver, value);
        }
        if call.call.assigns {
            return checked(call.arguments().next_back(), value);
        }
        if let (Some(operator), Aspect::Result) = (&call.call.operator, sighting.aspect) {
            let assigned = checked(call.with_role(&Role::Assigned).next(), value);
            return match &**operator {
                "||" | "&&" => assigned.or_else(|| self.looked_up(sighting, call)),
                _ => Some(Source::Here),
            };
        }
        if let Some(jump) = self.jump_before(sighting).or_else(|| self.thrown_to(call, value)) {
            return Some(jump);
        }
        if let Some(result) =
            checked(self.method_called(call).and_then(|it| self.result_of(it)), value)
        {
            return Some(result);
        }
        if let Some(decider) = self.decider(call, value) {
            let is_same = decider.sighting().is_some_and(|it| it.value == value);
            return Some(if is_same { decider } else { Source::Here });
        }
        let passes_through = value.is_unique() || call.is(PASSES_THROUGH);
        let receiver = checked(call.receiver.filter(|_| passes_through), value);
        receiver
            .or_else(|| self.relayed(call, value))
            .or_else(|| self.template_local(call, value))
            .or_else(|| self.remembered(call, value))
            .or_else(|| self.looked_up(sighting, call).filter(|it| !matches!(it, Source::Here)))
            .or_else(|| self.loaded_with(call, value))
            .or_else(|| {
                checked(call.arguments().find(|it| passes_through && it.value == value), value)
            })
            .or(Some(Source::Here))
    }

    /// The result of a recorded frame that unrecorded code ran, and gave back as its own.
    fn relayed(&self, call: &Invocation<'a>, value: Value<'a>) -> Option<Source<'a>> {
        if let Some(thread) = call.object.filter(|_| call.is(&["value"])) {
            let outermost = self.trace.frames_of_thread(thread).first();
            if let Some(result) = checked(outermost.and_then(|&it| self.result_of(it)), value) {
                return Some(result);
            }
        }
        let callees = self.callees(call.moment);
        if value.is_unique() {
            let mut results = callees.iter().rev().filter_map(|&frame| self.result_of(frame));
            return checked(results.find(|result| result.value == value), value);
        }
        // An equal nil proves nothing, so the call must be of a kind that relays.
        let &last = callees.last()?;
        let scope = self.program.scope_of(self.scope_node(last));
        let iterates = call.is(IGNORES_BLOCK_RESULT)
            || call.name.contains("each")
            || call.name.ends_with('!')
            || call.name.ends_with("_by");
        let relays = match scope.style {
            Style::Block => !iterates && (callees.len() == 1 || call.is(&["inject", "reduce"])),
            Style::Method => call.is(&["super", "call", "yield"]) || *scope.name == call.name,
            Style::Body => false,
        };
        checked(self.result_of(last).filter(|_| relays), value)
    }
}
