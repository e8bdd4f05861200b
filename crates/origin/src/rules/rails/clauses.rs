//! The line behind each condition of a query.

use girb_trace::sql::{Condition, Form};
use girb_trace::{Kind, Program, Shape, SiteId, Style, Value, bare};
use rustc_hash::FxHashSet;

use super::scene::{mentions, source};
use crate::edges::flow;
use crate::edges::invocation::{Invocation, pairs};
use crate::edges::past::{Aspect, Moment, Past, Sighting};

const MESSAGES: usize = 400;
/// How many steps before a query a piece of its text is looked for in.
const STEPS: u32 = 20_000;

/// The messages that built a query, the latest first.
pub struct Builders<'a>(Vec<(Sighting<'a>, Invocation<'a>)>);

fn is_relation(value: Value) -> bool {
    ["Relation", "CollectionProxy", "WhereChain"].iter().any(|it| value.class().ends_with(it))
}

impl<'a> Builders<'a> {
    pub fn of(past: &Past<'a>, sender: Moment) -> Builders<'a> {
        let mut waiting = vec![sender.seeing(past.trace.value(sender.time), Aspect::Running)];
        // As in `expect(relation).to`.
        let wrapped =
            past.operands(sender).into_iter().flat_map(|(_, it)| past.operands(it.moment));
        waiting.extend(
            wrapped.map(|(_, it)| it).filter(|it| is_relation(it.value) && past.site(*it).is_test),
        );
        // A class method that is called on a relation works inside it.
        let callers = past
            .with_callers(sender)
            .skip(1)
            .take(2)
            .filter_map(|it| Invocation::at(past, it)?.receiver);
        waiting.extend(callers.filter(|it| is_relation(it.value)));
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some(next) = waiting.pop().filter(|_| seen.len() < MESSAGES) {
            if !seen.insert((next.moment.at, next.moment.site)) {
                continue;
            }
            let operands = past.operands(next.moment).into_iter().map(|(_, it)| it);
            let results = past
                .callees(next.moment)
                .iter()
                .take(MESSAGES)
                .filter_map(|&it| past.result_of(it));
            let earlier = operands.chain(results).chain(flow::source(past, next).sighting());
            waiting.extend(earlier.filter(|it| is_relation(it.value)));
            let call = Invocation::at(past, next.moment)
                .filter(|it| it.method(past).is_none() || it.operands.is_empty());
            found.extend(call.map(|call| (next, call)));
        }
        found.sort_by_key(|(it, _)| std::cmp::Reverse(it.moment.at));
        Builders(found)
    }

    /// `text` is the condition as its statement has it.
    pub fn behind(
        &self,
        past: &Past<'a>,
        condition: &Condition,
        text: &str,
    ) -> Option<Sighting<'a>> {
        let is_either = matches!(condition.form, Form::Any(_));
        let scored = self.0.iter().map(|(sighting, call)| {
            let either = 3 * usize::from(is_either && call.name == "or");
            (either.max(likeness(past, call, condition, text)), *sighting, call)
        });
        let (_, sighting, call) = scored.filter(|it| it.0 > 0).rev().max_by_key(|it| it.0)?;
        let holds = |it: Sighting| {
            it.value.shape() == Shape::String && it.value.guessed().text().contains(text)
        };
        let is_handed_on = call
            .arguments()
            .any(|it| holds(it) && matches!(past.site(it).kind, Kind::Call(_) | Kind::Read(_)));
        let at = sighting.moment.at;
        let steps = (at.saturating_sub(STEPS).max(past.start)..at)
            .filter(|_| is_handed_on)
            .map(|id| past.sighting(id));
        let mut written =
            steps.filter(|it| matches!(past.site(*it).kind, Kind::Built | Kind::Literal));
        Some(written.find(|it| holds(*it)).unwrap_or(sighting))
    }
}

/// How surely a message gave a condition: by its text, by its column and value, or by its column alone.
fn likeness<'a>(
    past: &Past<'a>,
    call: &Invocation<'a>,
    condition: &Condition,
    text: &str,
) -> usize {
    let is_column = |key: &str| {
        condition.names.iter().any(|it| it == key || it.strip_suffix("_id") == Some(key))
    };
    let fragment = call
        .positional()
        .first()
        .map(|it| it.value.guessed())
        .filter(|it| it.shape() == Shape::String);
    if let Some(fragment) = fragment.map(|it| it.text()) {
        let start =
            fragment.split(['?', ':']).next().unwrap_or_default().trim_start_matches('(').trim();
        let is_same = fragment.contains(text)
            || (start.contains(' ') && text.trim_start_matches('(').starts_with(start));
        return if is_same {
            4
        } else {
            usize::from(condition.names.iter().any(|it| mentions(&fragment, it)))
        };
    }
    let mut keyed: Vec<(String, Value)> =
        pairs(&call.operands).into_iter().map(|(key, it)| (key, it.value)).collect();
    let hashes =
        call.arguments().map(|it| it.value.guessed()).filter(|it| it.shape() == Shape::Hash);
    keyed.extend(hashes.flat_map(Value::members).map(|(key, value)| (key.key(), value)));
    let keyed = keyed.into_iter().filter(|(key, _)| is_column(bare(key)));
    let by_key =
        keyed.map(|(_, value)| 2 + usize::from(mentions(text, &value.guessed().text()))).max();
    let is_spelt = |it: Sighting| {
        it.value.class().starts_with("Arel::")
            && condition
                .names
                .iter()
                .any(|name| mentions(&source(past.program, it.moment.site), name))
    };
    let weak = usize::from(call.arguments().any(is_spelt));
    // One of the alternatives does not stand for them all.
    by_key.map_or(weak, |score| if matches!(condition.form, Form::Any(_)) { 1 } else { score })
}

/// Such as "scope :paid", or the method around a site.
pub fn scope_around(program: &Program, site: SiteId) -> Option<String> {
    let scope = program.scope_of(program.method_of(site));
    if scope.style == Style::Method {
        return program.file_of(site).source.template.is_none().then(|| scope.title.to_string());
    }
    let declaration = program
        .lineage(program[program[site].scope].parent)
        .filter(|&it| program[it].message().is_some())
        .last()?;
    let name = &program[declaration].message().filter(|_| !program[site].is_test)?.name;
    let first = program
        .children(declaration)
        .next()
        .map(|it| source(program, it))
        .filter(|it| it.starts_with(':'));
    Some(first.map_or(name.to_string(), |first| format!("{name} {first}")))
}
