//! Where a thread was when the program was stopped, and whether it was waiting or going round.

use girb_trace::{Does, Identity, Role, Shape, SiteId, StepId, ThreadState, Value};
use rustc_hash::FxHashMap;

use crate::edges::invocation::Invocation;
use crate::edges::past::{Past, Sighting};
use crate::edges::repetitions::{self, Form, Repetition};
use crate::edges::threads::{lock_of, thread_of};
use crate::rules::raise_site::parse_backtrace;

const DEPTH: usize = 64;
/// A loop with fewer turns shows no pattern.
const FEWEST_TURNS: usize = 3;
/// A thread that has made so many turns was most likely passing through the message that it was found in.
const MANY_TURNS: usize = 2000;

pub enum Wait<'a> {
    Lock(Value<'a>),
    /// The threads that it joins, if they are known.
    Thread(Vec<Identity>),
    Queue(Value<'a>),
    Condition(Value<'a>),
    /// A regular expression, and its input.
    Pattern(Sighting<'a>, Option<Sighting<'a>>),
    /// For input, output or a child process.
    Outside,
}

pub struct Stand<'a> {
    pub thread: &'a ThreadState,
    /// Such as "thread 2".
    pub name: String,
    pub is_main: bool,
    /// The last step of its innermost recorded call, unless that was dropped.
    pub after: Option<StepId>,
    /// The operation under way, or else what stands on the line of its backtrace.
    pub site: SiteId,
    pub call: Option<Invocation<'a>>,
    pub wait: Option<Wait<'a>>,
    /// The loop that is likeliest not to end.
    pub spin: Option<Repetition>,
    pub is_blocked: bool,
}

pub fn name_of(thread: &ThreadState, index: usize) -> String {
    match thread.name.as_str() {
        "main" => "the main thread".to_owned(),
        "" => format!("thread {}", index + 1),
        name => format!("thread {name}"),
    }
}

/// Of each thread that was in recorded code before the step `end`.
pub fn all<'a>(past: &Past<'a>, threads: &'a [ThreadState], end: StepId) -> Vec<Stand<'a>> {
    let mut lasts = FxHashMap::default();
    for step in (0..end).rev() {
        lasts.entry(thread_of(past, step)).or_insert(step);
    }
    let stands = threads.iter().enumerate().filter_map(|(index, thread)| {
        Stand::of(past, thread, index, lasts.get(&Some(thread.identity)).copied(), end)
    });
    stands.collect()
}

pub fn is_io(value: Value) -> bool {
    let class = value.class();
    matches!(class, "IO" | "File" | "Process::Waiter")
        || class.ends_with("Socket")
        || class.ends_with("Server")
}

impl<'a> Stand<'a> {
    fn of(
        past: &Past<'a>,
        thread: &'a ThreadState,
        index: usize,
        last: Option<StepId>,
        end: StepId,
    ) -> Option<Stand<'a>> {
        let (program, trace) = (past.program, past.trace);
        let mut frames = parse_backtrace(&thread.backtrace).into_iter();
        let (path, line) = frames.find(|(path, _)| program.file_named(path).is_some())?;
        let covers = |site| program.covers(site, path, line);
        let is_here = |&step: &StepId| trace.under_way(program, step).is_some_and(covers);
        let is_around = |&step: &StepId| covers(program[trace.step(step).site].scope);
        // The call of its last step may have returned since.
        let is_over = |&step: &StepId| {
            past.result_of(trace.step(step).call).is_some_and(|it| it.moment.at == step)
        };
        let stack = || trace.stack_at(last).take(DEPTH);
        let after = stack()
            .find(|it| is_here(it) || (is_around(it) && !is_over(it)))
            .or(stack().find(is_around));
        let moment = after.filter(is_here).and_then(|it| past.under_way(it, end));
        let on_line = || {
            let sites = program.ids().filter(|&id| covers(id) && program.line_of(id) == line);
            sites.min_by_key(|&id| program[id].message().is_none())
        };
        let clause = after.and_then(|it| matched_clause(past, it));
        let site =
            moment.map(|it| it.site).or(clause.map(|it| it.0.moment.site)).or_else(on_line)?;
        let call = moment.and_then(|it| Invocation::at(past, it));
        let clause = clause.map(|(pattern, input)| Wait::Pattern(pattern, input));
        let wait = call.as_ref().and_then(|it| wait_of(past, it)).or(clause);
        let spin = after.and_then(|it| likeliest(past, repetitions::around(past, it, end)));
        let (name, is_main) = (name_of(thread, index), index == 0);
        let mut stand =
            Stand { thread, name, is_main, after, site, call, wait, spin, is_blocked: false };
        stand.is_blocked = stand.seems_blocked(past);
        Some(stand)
    }

    /// The main thread is woken to be asked, so its status says nothing.
    fn seems_blocked(&self, past: &Past) -> bool {
        let Some(spin) = &self.spin else { return true };
        let (is_asleep, is_busy) = (self.thread.status != "run", self.is_busy(past));
        let does = |word| self.call.as_ref().is_some_and(|it| it.does(word));
        match self.wait {
            Some(Wait::Queue(_) | Wait::Condition(_) | Wait::Thread(_)) if !does(Does::Adds) => {
                !self.has_time_limit() && (is_asleep || self.is_main)
            }
            Some(Wait::Pattern(..)) => !is_busy,
            Some(Wait::Outside) if spin.form == Form::Retry => false,
            Some(_) => is_asleep || (self.is_main && !is_busy),
            None => is_bounded(past, spin) && !spin.is_cut && !self.has_time_limit(),
        }
    }

    /// It has gone round so often that the message in which it was found is of no account.
    pub fn is_busy(&self, past: &Past) -> bool {
        self.spin
            .as_ref()
            .is_some_and(|it| (it.is_cut || it.turns.len() >= MANY_TURNS) && !is_bounded(past, it))
    }

    /// As `sleep 1`, `join(1)` and `pop(true)` have.
    pub fn has_time_limit(&self) -> bool {
        let mut arguments = self.call.iter().flat_map(Invocation::arguments);
        arguments.any(|it| it.value.kind() == "Numeric" || it.value.is_boolean())
    }

    /// Whether any other thread could be the one to let it go on.
    pub fn may_need_others(&self) -> bool {
        !matches!(self.wait, Some(Wait::Lock(_) | Wait::Thread(_) | Wait::Pattern(..)))
    }

    /// The innermost frame, such as "`IO#wait_readable` (net/protocol.rb:229)", if it is in a library.
    pub fn library_frame(&self, past: &Past) -> Option<String> {
        let (place, label) = self.thread.backtrace.first()?.split_once(":in ")?;
        let is_recorded = past.program.file_named(place.rsplit_once(':')?.0).is_some();
        let name = place.rsplit('/').next().filter(|_| !is_recorded && !place.starts_with('<'))?;
        Some(format!("`{}` ({name})", label.trim_matches(['`', '\''])))
    }
}

/// The regular expression of a `when` that is being tried, and what the `case` examines.
fn matched_clause<'a>(
    past: &Past<'a>,
    after: StepId,
) -> Option<(Sighting<'a>, Option<Sighting<'a>>)> {
    let (program, pattern) = (past.program, past.sighting(after));
    (pattern.value.class() == "Regexp" && past.site(pattern).role == Role::Condition)
        .then_some(())?;
    let subject =
        program.children(past.site(pattern).parent).find(|&it| program[it].role == Role::Subject);
    Some((pattern, subject.and_then(|it| past.latest_within(it, Some(after)))))
}

fn wait_of<'a>(past: &Past<'a>, call: &Invocation<'a>) -> Option<Wait<'a>> {
    if let Some(lock) = lock_of(past, call) {
        return Some(Wait::Lock(lock));
    }
    let object = call.object?;
    let operand = |class| call.receiver_and_arguments().find(|it| it.value.class() == class);
    let members = || object.guessed().members().map(|(_, it)| it);
    Some(match object.class() {
        "Thread" => Wait::Thread(vec![object.identity()]),
        "Array"
            if call.message.symbol_block.is_some()
                && members().any(|it| it.class() == "Thread") =>
        {
            Wait::Thread(members().map(Value::identity).collect())
        }
        "Thread::Queue" if call.does(Does::TakesAny) => Wait::Queue(object),
        "Thread::SizedQueue" if call.does_any(&[Does::TakesAny, Does::Adds]) => Wait::Queue(object),
        class if class.ends_with("::ConditionVariable") && !call.does(Does::Signals) => {
            Wait::Condition(object)
        }
        _ if let Some(pattern) = operand("Regexp") => Wait::Pattern(pattern, operand("String")),
        _ if is_io(object) || call.arguments().any(|it| is_io(it.value)) => Wait::Outside,
        _ if object.shape() == Shape::Module
            && matches!(&*object.text(), "Process" | "Open3" | "IO") =>
        {
            Wait::Outside
        }
        _ => return None,
    })
}

/// The collection or the number that a block's message goes through.
pub fn subject_of<'a>(past: &Past<'a>, repetition: &Repetition) -> Option<Value<'a>> {
    let first = past.trace.step(*repetition.turns.first()?).call;
    Invocation::of_caller(past, first).filter(|_| repetition.form == Form::Block)?.object
}

/// It ends by itself, however long that takes.
pub fn is_bounded(past: &Past, repetition: &Repetition) -> bool {
    subject_of(past, repetition).is_some_and(|subject| match subject.shape() {
        Shape::Array | Shape::Hash => {
            let is_later = |step: &StepId| *step > repetition.turns[repetition.turns.len() / 2];
            !subject.changes().last().is_some_and(is_later)
        }
        Shape::Printed => !subject.text().ends_with('.'),
        _ => subject.integer().is_some() || subject.shape() == Shape::String,
    })
}

/// A loop inside the endless one has ended before, after about as many turns as it has made now.
fn likeliest(past: &Past, repetitions: Vec<Repetition>) -> Option<Repetition> {
    let candidates = repetitions.into_iter().filter(|it| it.turns.len() > 1).enumerate();
    let best = candidates.min_by_key(|(index, it)| {
        let turns = it.turns.len();
        let is_unusual = turns >= FEWEST_TURNS && (it.is_cut || turns > 2 * it.usual_turns);
        (is_bounded(past, it), !is_unusual, if is_unusual { *index } else { usize::MAX - turns })
    });
    best.map(|(_, it)| it)
        .filter(|it| !is_bounded(past, it) || it.is_cut || it.turns.len() >= FEWEST_TURNS)
}
