//! Says why a value was what it was, from recorded facts alone.

use super::containers::Place;
use super::frameworks::controller_of;
use super::invocation::Invocation;
use super::lookups::Lookup;
use super::{Aspect, Run, Sighting};
use crate::program::{Kind, Passing, Role, Style};
use crate::trace::{Shape, Value, bare};

/// Whether two names are likely to have been meant as one.
pub fn is_near(left: &str, right: &str) -> bool {
    let plain = |name: &str| -> String {
        let name = bare(name).replace("\\uFEFF", "");
        name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
    };
    let (left, right) = (plain(left), plain(right));
    let is_number = left.chars().all(|c| c.is_ascii_digit());
    let allowance = if is_number { 0 } else { (left.len().min(right.len()) / 4).min(2) };
    !left.is_empty() && strsim::osa_distance(&left, &right) <= allowance
}

impl<'a> Run<'a> {
    /// Such as "`price * count` is 12".
    pub fn statement(&self, sighting: Sighting<'a>) -> String {
        let (expression, value) =
            (self.program.expression(sighting.moment.node), sighting.value.show());
        match (sighting.aspect, &self.node(sighting).kind) {
            (Aspect::Element, _) => format!("`{expression}` gave the element {value}"),
            (Aspect::Changed, _) => {
                let class = sighting.value.class();
                format!("`{expression}` changed this {class}, which ended up as {value}")
            }
            (Aspect::Gathered, _) => format!("`{expression}` passed {value}"),
            (_, Kind::Literal) => format!("{value} is written here"),
            (_, Kind::Array | Kind::Hash)
                if matches!(&*expression, "[]" | "{}") && value != expression =>
            {
                format!("`{expression}` is made here, and came to hold {value}")
            }
            (_, Kind::Array | Kind::Hash) => format!("{value} is built here"),
            (_, Kind::Parameter { has_default: true, name, .. }) => {
                format!("the parameter `{name}` is {value}")
            }
            (_, Kind::Call(_)) => format!("`{expression}` gave {value}{}", self.given(sighting)),
            _ => format!("`{expression}` is {value}"),
        }
    }

    /// The values of a call's operands, where its source does not show them.
    pub(super) fn given(&self, sighting: Sighting<'a>) -> String {
        let operands = self.operands(sighting.moment).into_iter().map(|(_, operand)| operand);
        let shown = operands
            .filter(|it| {
                !self.is_constant(it.moment.node)
                    && self.program[it.moment.node].span.len() <= 30
                    && it.value.shape() != Shape::Object
            })
            .take(2)
            .map(|it| {
                format!("`{}` is {}", self.program.expression(it.moment.node), it.value.show())
            });
        let shown: Vec<String> = shown.collect();
        if shown.is_empty() { String::new() } else { format!(" ({})", shown.join(" and ")) }
    }

    pub(super) fn why_nil(&self, birth: Sighting<'a>) -> String {
        let expression = self.program.expression(birth.moment.node);
        if let Some(error) = self.swallowed(birth) {
            return format!("this `rescue` swallowed {} and gave nil", error.show());
        }
        match (&self.node(birth).kind, birth.aspect) {
            (_, Aspect::Element) => {
                format!("`{expression}` gave nil as an element{}", self.given(birth))
            }
            (Kind::Call(_), _) => {
                let reason =
                    self.invocation(birth.moment).and_then(|call| self.why_call_gave_nil(&call));
                reason.unwrap_or_else(|| self.statement(birth))
            }
            (Kind::Branch, _) => {
                let operands = self.operands(birth.moment);
                let decider =
                    operands.iter().find(|(role, _)| **role == Role::Subject).or(operands.last());
                let because =
                    decider.map(|(_, it)| format!(": {}", self.statement(*it))).unwrap_or_default();
                format!("no branch gave a value, so this is nil{because}")
            }
            (Kind::Nothing, _) if expression.starts_with("def") => {
                "the method is empty, so it gives nil".to_owned()
            }
            (Kind::Nothing, _) => format!("a bare `{expression}` gives nil{}", self.because(birth)),
            (Kind::Literal, _) => format!("nil is written here{}", self.because(birth)),
            (Kind::Built, _) if expression.starts_with('$') => {
                format!("the last match has no part for `{expression}`")
            }
            (Kind::Loop, _) => "a loop's own value is nil".to_owned(),
            (Kind::Parameter { passing: Passing::Block, .. }, _) => {
                "the caller gave no block".to_owned()
            }
            (Kind::Parameter { has_default: true, .. }, _) => {
                format!("the caller left out `{expression}`, so it is nil")
            }
            (Kind::Parameter { .. } | Kind::ImplicitParameter(_), _) => {
                format!("the block was given no value for `{expression}`")
            }
            (Kind::Target { source, .. }, _) => match self
                .latest_within(*source, birth.moment.previous)
            {
                Some(whole) => format!("{} has no element for `{expression}`", whole.value.show()),
                None => self.statement(birth),
            },
            (Kind::Read(variable) | Kind::Write { variable, .. }, _) => {
                format!("`{}` was never assigned before it was read", variable.name)
            }
            _ => self.statement(birth),
        }
    }

    pub(super) fn because(&self, sighting: Sighting<'a>) -> String {
        let condition = self.enclosing_conditions(sighting.moment).into_iter().next();
        condition
            .map(|it| format!(", and was reached because {}", self.statement(it)))
            .unwrap_or_default()
    }

    pub(super) fn why_unassigned(
        &self,
        object: Value<'a>,
        name: &str,
        read: Sighting<'a>,
    ) -> String {
        match self
            .last_store(object, name, self.trace.end())
            .filter(|it| it.moment.at > read.moment.at)
        {
            Some(later) => format!(
                "`{name}` was read before it was assigned, at {}",
                self.place(later.moment.node)
            ),
            None => {
                let owner = match object.shape() {
                    Shape::Module => object.show(),
                    _ => format!("this {}", controller_of(object).unwrap_or(object).class()),
                };
                let mut writes = self
                    .program
                    .ids()
                    .filter(|&id| self.program[id].written().is_some_and(|(own, _)| own == name));
                let nearest =
                    writes.clone().find(|&id| self.program[id].file == self.node(read).file);
                let skipped = nearest
                    .or_else(|| writes.next())
                    .map(|id| format!("; {} did not run for it", self.place(id)));
                format!("`{name}` was never assigned on {owner}{}", skipped.unwrap_or_default())
            }
        }
    }

    fn why_call_gave_nil(&self, call: &Invocation<'a>) -> Option<String> {
        let expression = self.program.expression(call.moment.node);
        let object = call.object?;
        let is_core = object.is_collection() || object.shape() == Shape::String;
        if call.name.ends_with('!') && is_core && !call.is(&["slice!"]) {
            return Some(format!(
                "`{expression}` gives nil when it changes nothing, as it did here"
            ));
        }
        if call.is(&["puts", "print", "printf", "warn"]) {
            let scope = self.program.scope_of(call.moment.node);
            let is_result =
                self.result_of(call.moment.frame).is_some_and(|it| it.moment.at == call.moment.at);
            let owner = if scope.style == Style::Method {
                format!("`{}`", scope.name)
            } else {
                "its block".to_owned()
            };
            let role = if is_result {
                format!(", and is the last expression of {owner}")
            } else {
                String::new()
            };
            return Some(format!("`{}` gives nil{role}", call.name));
        }
        if object.is_collection() && object.size() == Some(0) && call.operands.is_empty() {
            let receiver = self.program.expression(call.receiver?.moment.node);
            return Some(format!("`{receiver}` is empty, so `{}` gives nil", call.name));
        }
        if call.is(&["find", "detect", "index", "find_index"]) && call.call.has_block {
            let tried = self.callees(call.moment).len();
            return Some(format!("`{}` found no match among {tried} elements", call.name));
        }
        self.why_missed(&self.lookup(call)?, call, &expression)
    }

    fn why_missed(
        &self,
        lookup: &Lookup<'a>,
        call: &Invocation<'a>,
        expression: &str,
    ) -> Option<String> {
        let (container, key, at) = (lookup.container, lookup.key?, call.moment.at);
        let noun = if container.shape() == Shape::Hash { "the hash" } else { "it" };
        let fact = match &lookup.place {
            Place::Index(index) if lookup.is_out_of_range() => {
                format!("the index is {index}, and the array has {} elements", container.size()?)
            }
            Place::Key(name) => {
                let later = self
                    .last_store(container, name, self.trace.end())
                    .filter(|it| it.moment.at > at);
                let later = later.map(|it| {
                    format!("{} was only set later, at {}", key.show(), self.place(it.moment.node))
                });
                let held = lookup
                    .member()
                    .filter(|it| it.is_nil())
                    .map(|_| format!("{noun} holds nil under {}", key.show()));
                later
                    .or(held)
                    .or_else(|| self.near_key(container, key))
                    .or_else(|| self.set_on_another_thread(container, name, at))
                    .or_else(|| other_keys(container, key))?
            }
            _ => return None,
        };
        Some(format!("`{expression}` is nil; {fact}"))
    }

    fn set_on_another_thread(&self, thread: Value<'a>, key: &str, before: u32) -> Option<String> {
        let others = (0..before).rev().take_while(|_| thread.class() == "Thread" && self.spend(1));
        let mut others = others
            .map(|id| self.trace.value(id))
            .filter(|it| it.class() == "Thread" && *it != thread);
        let store = others.find_map(|other| self.last_store(other, key, before))?;
        Some(format!("{key} was set on another thread, at {}", self.place(store.moment.node)))
    }

    pub(super) fn near_key(&self, container: Value<'a>, key: Value<'a>) -> Option<String> {
        let wanted = key.key();
        let mut keys: Vec<Value> = container.members().map(|(key, _)| key).collect();
        if container.shape() != Shape::Hash {
            // An object of a gem keeps its keys somewhere inside.
            let mut level = vec![container];
            keys.clear();
            for _ in 0..3 {
                keys.extend(
                    level
                        .iter()
                        .filter(|it| it.shape() == Shape::Hash)
                        .flat_map(|it| it.members())
                        .map(|(key, _)| key),
                );
                level =
                    level.iter().flat_map(|it| it.members()).map(|(_, it)| it).take(200).collect();
                keys.extend(
                    level.iter().filter(|it| matches!(it.shape(), Shape::String | Shape::Symbol)),
                );
            }
            if keys.iter().any(|it| it.key() == wanted) {
                return Some(format!("it knows {}, but has no value for it", key.show()));
            }
        }
        let noun = if container.shape() == Shape::Hash { "the hash" } else { "it" };
        let near = keys.iter().filter(|it| it.key() != wanted && is_near(&it.key(), &wanted));
        let nearest = near.min_by_key(|it| strsim::osa_distance(bare(&it.key()), bare(&wanted)));
        nearest.map(|near| format!("{noun} has the key {}, not {}", near.show(), key.show()))
    }
}

/// Says that a hash, or the one inside Rails' parameters, lacks a key, and which keys it has.
fn other_keys(container: Value, key: Value) -> Option<String> {
    const LISTED: usize = 6;
    let hash = container
        .member("@parameters")
        .filter(|_| container.shape() == Shape::Object)
        .unwrap_or(container);
    if hash.shape() != Shape::Hash || !hash.has_all_members() || hash.member(&key.key()).is_some() {
        return None;
    }
    let keys: Vec<String> = hash.members().map(|(own, _)| own.show()).collect();
    let listed = (1..=LISTED).contains(&keys.len()).then(|| format!(", only {}", keys.join(", ")));
    Some(format!("the hash has no key {}{}", key.show(), listed.unwrap_or_default()))
}
