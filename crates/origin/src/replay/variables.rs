//! What a frame of a replay can see, as it was then.

use girb_trace::{Home, Kind, Shape, StepId, Value};

use super::Replay;
use crate::timeline::Held;

/// How far back an expression is looked for in its call.
const SEARCHED_STEPS: usize = 20_000;

pub struct Variable<'a> {
    pub name: String,
    pub text: String,
    /// Missing if it is not known.
    pub value: Option<Value<'a>>,
}

/// The steps that set a variable, or change an object.
#[derive(Clone)]
pub struct Watch {
    pub(super) writes: Vec<StepId>,
}

impl<'a> Variable<'a> {
    fn of(name: &str, value: Value<'a>) -> Variable<'a> {
        Variable { name: name.to_owned(), text: value.show_at_length(), value: Some(value) }
    }

    fn holding(name: &str, held: Held<'a>) -> Variable<'a> {
        Variable { name: name.to_owned(), text: held.show(), value: held.value }
    }

    /// The elements, pairs or instance variables that a value is known to have had.
    pub fn inside(value: Value<'a>) -> Vec<Variable<'a>> {
        let members = value.members().map(|(key, member)| match value.shape() {
            Shape::Hash => Variable::of(&key.show(), member),
            _ => Variable::of(&key.text(), member),
        });
        let mut members: Vec<Variable> = members.collect();
        if let more @ 1.. = value.size().unwrap_or(0).saturating_sub(members.len()) {
            let text = format!("{more} more were not recorded");
            members.push(Variable { name: "…".to_owned(), text, value: None });
        }
        members
    }
}

impl<'a> Replay<'a> {
    /// `self`, the local variables and the instance variables of a frame, which is counted from the innermost.
    pub fn variables(&self, frame: usize) -> Vec<Variable<'a>> {
        let (timeline, program, now) = (&self.timeline, self.timeline.program, self.position.step);
        let Some(step) = self.stack().nth(frame) else { return Vec::new() };
        let call = timeline.trace.step(step).call;
        let receiver = timeline.trace.self_of(call, now);
        let locals = timeline.locals(call, self.next_step(), now).into_iter();
        let file = program[timeline.site(step)].file;
        let mentioned = program.ids().filter(|&id| program[id].file == file).filter_map(|id| {
            match &program[id].kind {
                Kind::Read(variable)
                | Kind::Write { variable, .. }
                | Kind::Target { variable, .. } => {
                    (variable.home == Home::Instance).then(|| variable.name.to_string())
                }
                _ => None,
            }
        });
        let pictured =
            receiver.into_iter().flat_map(Value::members).map(|(name, _)| name.text().into_owned());
        let mut fields: Vec<String> =
            mentioned.chain(pictured.filter(|it| it.starts_with('@'))).collect();
        fields.sort_unstable();
        fields.dedup();
        let receiver = receiver.map(|it| Variable::of("self", it)).into_iter();
        let fields = fields.iter().filter_map(|name| self.variable(step, name));
        receiver
            .chain(locals.map(|(name, held)| Variable::holding(name, held)))
            .chain(fields)
            .collect()
    }

    /// A variable, or the latest value of an expression as the frame's code writes it. Nothing is run.
    pub fn evaluate(&self, frame: usize, expression: &str) -> Option<Variable<'a>> {
        let (timeline, program, trace) =
            (&self.timeline, self.timeline.program, self.timeline.trace);
        let (step, expression) = (self.stack().nth(frame)?, expression.trim());
        if expression == "self" {
            return Some(Variable::of(
                "self",
                trace.self_of(trace.step(step).call, self.position.step)?,
            ));
        }
        let is_it = |&id: &StepId| {
            let site = timeline.site(id);
            !trace.step(id).is_start
                && !matches!(program[site].kind, Kind::Scope(_))
                && program.file_of(site).text(&program[site].span) == expression
        };
        self.variable(step, expression).or_else(|| {
            let later = std::iter::successors(Some(step), |&it| timeline.next(it)).enumerate();
            let on_line =
                later.take_while(|&(count, it)| count == 0 || self.line_begun_by(it).is_none());
            let found = on_line
                .map(|(_, it)| it)
                .chain(trace.back_from(Some(step)).take(SEARCHED_STEPS))
                .find(is_it)?;
            Some(Variable::of(expression, trace.value(found)))
        })
    }

    /// Nothing if the frame has no such variable.
    pub fn watch_variable(&self, frame: usize, name: &str) -> Option<Watch> {
        let (timeline, program, trace) =
            (&self.timeline, self.timeline.program, self.timeline.trace);
        let call = trace.step(self.stack().nth(frame)?).call;
        let sets_it = |step: &StepId| {
            program[timeline.site(*step)].written().is_some_and(|(own, _)| own == name)
        };
        let writes = match name.as_bytes() {
            [b'$', ..] | [b'@', b'@', ..] => trace.shared_writes(name).to_vec(),
            [b'@', ..] => return self.watch_member(trace.self_of(call, self.position.step)?, name),
            _ => {
                let own = |owner| {
                    trace.call(owner).writes.iter().copied().filter(sets_it).collect::<Vec<_>>()
                };
                trace.outwards(call).map(own).find(|writes| !writes.is_empty())?
            }
        };
        (!writes.is_empty()).then_some(Watch { writes })
    }

    /// The writes of an instance variable. For a member of a collection, every change of the collection.
    pub fn watch_member(&self, object: Value<'a>, name: &str) -> Option<Watch> {
        let sets_it = |step: &StepId| {
            let site = &self.timeline.program[self.timeline.site(*step)];
            let own = site.written().map(|(own, _)| own).or(site.message().map(|it| &*it.name));
            own.is_some_and(|own| own.trim_matches(['@', '=']) == name.trim_start_matches('@'))
        };
        let writes: Vec<StepId> = object
            .changes()
            .iter()
            .copied()
            .filter(|it| object.is_collection() || sets_it(it))
            .collect();
        (!writes.is_empty()).then_some(Watch { writes })
    }

    /// The first step that has not been made yet.
    fn next_step(&self) -> StepId {
        self.position.step + StepId::from(self.position.is_after)
    }

    fn variable(&self, step: StepId, name: &str) -> Option<Variable<'a>> {
        let call = self.timeline.trace.step(step).call;
        Some(Variable::holding(
            name,
            self.timeline.variable_in(call, name, self.next_step(), self.position.step)?,
        ))
    }
}
