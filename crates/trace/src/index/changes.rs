//! What a step wrote, what it may have changed, and where code ran that was not recorded.

use crate::program::{Home, Kind, Program, SiteId, Style};
use crate::summaries::{Does, EffectKind, Summary};
use crate::text::UTF_8;
use crate::trace::{Effect, Sent, Step, StepId, Trace};
use crate::value::heap::{Contents, Datum};
use crate::value::{Shape, Value};

/// What a message does to objects, apart from what recorded code shows.
#[derive(Default)]
struct Reach {
    changed: Option<Datum>,
    /// It runs code that may change any object.
    is_open: bool,
    /// The receiver and the arguments of a message that the table lacks.
    touched: Vec<Datum>,
    effect: Option<EffectKind>,
}

pub fn after_step(trace: &mut Trace, program: &Program, id: StepId) {
    let Step { site, call, datum, .. } = *trace.step(id);
    if program[site].follows_unseen {
        trace.heap.note_unseen(id);
    }
    if !matches!(program[site].kind, Kind::Scope(_)) {
        trace.heap.note_seen(datum, id);
    }
    if let Some(text) =
        program[site].text.as_deref().filter(|_| trace.value(id).shape() == Shape::String)
    {
        let (size, encoding) = (text.len() as u64, UTF_8.as_bytes());
        let is_frozen = program.file_of(site).has_frozen_literals;
        trace.heap.add_picture(
            datum,
            Contents { size, is_frozen, text, encoding, members: &[] },
            id + 1,
            false,
        );
    }
    if let Some((name, home)) = program[site].written() {
        return note_write(trace, id, name, home);
    }
    let previous = trace.previous(id);
    let Some(sent) = trace.sent(program, site, call, previous) else { return };
    let is_delegated = previous.is_some() && trace.call(call).delegated_after == previous;
    let Reach { changed, is_open, touched, effect } = reach(trace, program, &sent, is_delegated);
    changed.inspect(|&object| trace.heap.note_change(object, id));
    touched.into_iter().for_each(|object| trace.heap.note_touch(object, id));
    trace.effects.extend(effect.map(|kind| Effect { kind, step: id }));
    if is_open {
        trace.heap.note_unseen(id);
    }
}

/// A call of `scope` is about to begin, while its parent stands after a step.
pub fn before_entry(trace: &mut Trace, program: &Program, after: Option<StepId>, scope: SiteId) {
    let Some(after) = after else { return trace.heap.note_unseen(trace.end()) };
    let (callee, call) = (program.scope_of(scope), trace.step(after).call);
    let sent =
        trace.under_way(program, after).and_then(|it| trace.sent(program, it, call, Some(after)));
    let is_direct = sent.is_some_and(|Sent { name, summary, .. }| match callee.style {
        Style::Method => {
            *callee.name == *name
                || summary.has(Does::Inherits)
                || (summary.has(Does::Constructs) && callee.is_initializer())
        }
        Style::Block => summary.has(Does::Invokes) && !summary.has(Does::Contained),
        Style::Body => false,
    });
    if is_direct {
        trace.calls[call as usize].delegated_after = Some(after);
    } else {
        while_running(trace, program, after);
    }
}

/// The message that is under way after a step may have done part of its work.
pub fn while_running(trace: &mut Trace, program: &Program, after: StepId) {
    let (call, next) = (trace.step(after).call, trace.end());
    let site = trace.under_way(program, after);
    let Some(sent) = site.and_then(|site| trace.sent(program, site, call, Some(after))) else {
        return;
    };
    if trace.call(call).delegated_after == Some(after) {
        return;
    }
    let Reach { changed, is_open, touched, .. } = reach(trace, program, &sent, false);
    changed.into_iter().chain(touched).for_each(|object| trace.heap.note_disturbance(object, next));
    if is_open {
        trace.heap.note_unseen(next);
    }
}

fn note_write(trace: &mut Trace, id: StepId, name: &str, home: Home) {
    let call = trace.step(id).call;
    let mut is_shared = true;
    match home {
        Home::Local(depth) => {
            let owner = trace.outwards(call).nth(depth as usize);
            owner.inspect(|&owner| trace.calls[owner as usize].writes.push(id));
            is_shared = false;
        }
        Home::Instance => {
            let object = trace.self_of(call, id).map(|it| (it.datum, it.shape()));
            is_shared = object.is_some_and(|(_, shape)| shape == Shape::Module);
            match object {
                Some((object, _)) => trace.heap.note_change(object, id),
                None => trace.heap.note_unseen(id),
            }
        }
        Home::Global | Home::Constant => {
            trace.shared_writes.entry(name.into()).or_default().push(id)
        }
    }
    if is_shared {
        trace.effects.push(Effect { kind: EffectKind::Variable, step: id });
    }
}

/// `is_delegated` says that recorded code took the message, and so shows for itself what it did.
fn reach(trace: &Trace, program: &Program, sent: &Sent, is_delegated: bool) -> Reach {
    let Sent { message, summary, object, .. } = *sent;
    let changed =
        object.filter(|it| it.is_unique() && summary.has(Does::Changes)).map(|it| it.datum);
    if is_delegated {
        return Reach { changed, ..Reach::default() };
    }
    let arguments = || sent.operands.iter().map(|&(_, step)| trace.value(step));
    let is_changeable = |it: &Value| it.is_unique() && it.shape() != Shape::Module;
    // With no object to start from, even an unknown method finds none.
    let has_only_scalars =
        object.is_some_and(|it| !it.is_unique()) && !arguments().any(|it| it.is_unique());
    let is_contained =
        summary.has(Does::Contained) || has_only_scalars || is_accessor(program, sent);
    let has_open_block = match &message.symbol_block {
        Some(name) => !(Summary::by_name(name).only_reads() || program.is_reader(name)),
        None => message.passes_block,
    };
    let is_unknown = !summary.is_listed()
        || (summary.has_any(&[Does::Invokes, Does::Prints]) && !summary.has(Does::ByKey));
    // A convention says what happens to the receiver, and still the call may fill a buffer.
    let given = arguments().filter(|it| is_unknown || it.is_transparent());
    let receiver = object.filter(|_| is_unknown && message.has_receiver);
    let touched = receiver.into_iter().chain(given).filter(|it| !is_contained && is_changeable(it));
    let touched = touched.map(|it| it.datum).collect();
    // Without a receiver these go to the standard streams, which hold no object of the program's.
    let only_prints = summary.has(Does::Prints) && !message.has_receiver;
    if only_prints {
        return Reach { effect: summary.effect(), ..Reach::default() };
    }
    Reach { changed, is_open: !is_contained || has_open_block, touched, effect: summary.effect() }
}

/// Whether it is a method that `attr_accessor` or `Struct` made.
fn is_accessor(program: &Program, sent: &Sent) -> bool {
    let field = sent.name.strip_suffix('=');
    let is_member = |name: &str| {
        let record = sent.object.filter(|it| it.shape() == Shape::Record);
        record.is_some_and(|it| it.guessed().members().any(|(key, _)| key.text() == name))
    };
    match field {
        Some(name) => program.is_writer(name) || is_member(name),
        None => {
            (sent.operands.is_empty() || sent.message.operator.is_some())
                && (program.is_reader(&sent.name) || is_member(&sent.name))
        }
    }
}
