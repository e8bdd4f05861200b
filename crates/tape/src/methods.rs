//! The twins of the methods in `tape.rb`.

use std::ffi::{c_int, c_long, c_void};

use crate::reel::{ENTRIES, FRAME_STEP, REEL, Reel, in_order, mark};
use crate::ruby::{self, FALSE, Global, Id, NIL, TRUE, Value};
use crate::shapes::{self, Shape};
use crate::{pictures, pieces};

const SHALLOW_MEMBERS: usize = 32;
const DEEP_MEMBERS: usize = 200;
const FEW_VARIABLES: usize = 8;
const OBJECTS_PER_TURN: usize = 50_000;

/// What an order holds beside its key, in multiples of `FRAME_STEP`.
const OTHERS: usize = 3;
const IS_LOOKUP: usize = 4;
const HAS_VALUE: usize = 8;
const HAS_SLOT: usize = 16;

static HOOKS: Global<[Id; 4]> = Global::new([Id(0); 4]);

/// The methods of `Log` that the tape calls.
enum Hook {
    Turn,
    FirstRun,
    LookDeep,
    LookAtMiss,
}

impl Hook {
    #[cold]
    fn call(self, log: Value, arguments: &[Value]) {
        log.call(HOOKS.read(|names| names[self as usize]), arguments);
    }
}

pub fn install() {
    let hooks = [c"turn", c"first_run", c"look_deep", c"look_at_miss"].map(ruby::id);
    HOOKS.with(|names| *names = hooks);
    let (entries, tape) = (ruby::constant(c"ENTRIES"), ruby::constant(c"Tape"));
    ENTRIES.with(|own| *own = entries);
    ruby::at_each_collection(mark_entries);
    // SAFETY: each arity is that of its function.
    unsafe {
        ruby::define(tape, c"step", step as _, -1);
        ruby::define(tape, c"glance", glance as _, 1);
        ruby::define(tape, c"look_into", look_into as _, 2);
        ruby::define(tape, c"enter", enter as _, -1);
        ruby::define(tape, c"leave", leave as _, 1);
        ruby::define(tape, c"arm", arm as _, -1);
        ruby::define(tape, c"lap", lap as _, -1);
        ruby::define(tape, c"fiber", fiber as _, 0);
        ruby::define(tape, c"tidy", tidy as _, 0);
        ruby::define(tape, c"size", size as _, 0);
        ruby::define(tape, c"hold", hold as _, 0);
        ruby::define(tape, c"take", take as _, 0);
        ruby::define(tape, c"open", pieces::open as _, 1);
        ruby::define(tape, c"discard", pieces::discard as _, 1);
        ruby::define(tape, c"lighten", pieces::lighten as _, 1);
        ruby::define(tape, c"latest", latest as _, 1);
        ruby::define(tape, c"take_counts", take_counts as _, 0);
        ruby::define(tape, c"resting?", is_resting as _, 1);
        ruby::define(tape, c"rest", rest as _, 1);
        ruby::define(tape, c"wake", wake as _, 0);
        ruby::define(tape, c"looks_deep", looks_deep as _, 1);
    }
}

extern "C" fn mark_entries(_: *mut c_void) {
    REEL.read(|reel| {
        let values = reel.entries.iter().chain(&reel.pictures).chain(&reel.fiber);
        values.filter(|value| !value.is_immediate()).for_each(|&value| ruby::rb_gc_mark(value));
    });
}

/// The first `N` arguments of a method, and the run of orders that follows them.
fn arguments<'a, const N: usize>(count: c_int, first: *const Value) -> ([Value; N], &'a [Value]) {
    // SAFETY: Ruby passes `count` values, which stay on its stack until the method returns.
    let all = unsafe { std::slice::from_raw_parts(first, count as usize) };
    all.split_first_chunk().map_or(([Value::from_size(0); N], &[]), |(own, run)| (*own, run))
}

extern "C" fn step(count: c_int, first: *const Value, log: Value) -> Value {
    let ([value, frame], run) = arguments(count, first);
    follow(log, run, frame.size(), value);
    value
}

#[inline(always)]
fn follow(log: Value, mut run: &[Value], frame: usize, first: Value) {
    while let [order, rest @ ..] = run {
        let (key, flags) = (order.size() % FRAME_STEP, order.size() / FRAME_STEP);
        let (value, rest) = match rest {
            [value, rest @ ..] if flags & HAS_VALUE != 0 => (*value, rest),
            _ => (first, rest),
        };
        run = rest;
        if key > 0 {
            in_order(|reel| reel.add(frame + key, value));
        }
        let Some((slot, rest)) = rest.split_first().filter(|_| flags & HAS_SLOT != 0) else {
            continue;
        };
        let (slot, (others, rest)) = (slot.size(), rest.split_at(rest.len().min(flags & OTHERS)));
        run = rest;
        if !REEL.read(|reel| reel.is_resting(slot)) {
            look(log, slot, value, others);
        }
        let has_missed = flags & IS_LOOKUP != 0 && !value.is_truthy();
        if has_missed && !REEL.read(|reel| reel.is_resting(slot + 1)) {
            Hook::LookAtMiss.call(log, &[Value::from_size(slot + 1)]);
        }
    }
}

#[cold]
fn look(log: Value, slot: usize, first: Value, others: &[Value]) {
    if REEL.read(|reel| reel.looks_deep) {
        let values = ruby::array(&[first]);
        others.iter().for_each(|&other| _ = ruby::rb_ary_push(values, other));
        return Hook::LookDeep.call(log, &[Value::from_size(slot), values]);
    }
    let mut may_have_contents = !first.is_truthy();
    for &value in [first].iter().chain(others) {
        may_have_contents |= glance(log, value).is_truthy();
    }
    REEL.with(|reel| reel.looked(slot, may_have_contents));
}

extern "C" fn glance(_: Value, value: Value) -> Value {
    pictures::take(value, SHALLOW_MEMBERS).map_or(NIL, |_| TRUE)
}

extern "C" fn look_into(log: Value, queue: Value, limit: Value) -> Value {
    let mut index = 0;
    while index < queue.array_size().min(limit.size()) {
        let (value, has_room) = (queue.at(index), queue.array_size() < limit.size());
        index += 1;
        if let Some(count) = pictures::take(value, DEEP_MEMBERS).filter(|_| has_room) {
            REEL.read(|reel| {
                let members = &reel.pictures[reel.pictures.len() - count..];
                members.iter().for_each(|&member| _ = ruby::rb_ary_push(queue, member));
            });
        } else if shapes::shape(value) == Shape::Object {
            let picture = shapes::of_variables(log, value);
            pictures::copy(picture);
            if has_room && picture.at(1).size() / 2 <= FEW_VARIABLES {
                ruby::rb_ary_concat(queue, picture.at(2));
            }
        }
    }
    Value::from_size(index)
}

extern "C" fn enter(count: c_int, first: *const Value, log: Value) -> Value {
    let ([site, id, receiver, outer], run) = arguments(count, first);
    tidy(log);
    let number = fiber(log);
    let frame = in_order(|reel| {
        reel.last_frame += FRAME_STEP;
        reel.add(reel.last_frame + site.size(), receiver);
        reel.add(outer.size(), number);
        reel.last_frame
    });
    count_run(log, id);
    follow(log, run, frame, NIL);
    Value::from_size(frame)
}

extern "C" fn leave(_: Value, frame: Value) -> Value {
    in_order(|reel| reel.add(frame.size() + mark::LEFT, NIL));
    NIL
}

fn count_run(log: Value, id: Value) {
    if REEL.with(|reel| reel.count(id.size())) {
        Hook::FirstRun.call(log, &[id]);
    }
}

extern "C" fn arm(count: c_int, first: *const Value, log: Value) -> Value {
    let ([id, frame], run) = arguments(count, first);
    count_run(log, id);
    follow(log, run, frame.size(), NIL);
    NIL
}

extern "C" fn lap(count: c_int, first: *const Value, log: Value) -> Value {
    let ([id, frame, receiver], run) = arguments(count, first);
    count_run(log, id);
    if tidy(log).is_truthy() {
        fiber(log);
        in_order(|reel| reel.add(frame.size() + mark::RECEIVER, receiver));
    }
    follow(log, run, frame.size(), NIL);
    TRUE
}

extern "C" fn fiber(_: Value) -> Value {
    let (running, [known, number]) = (ruby::rb_fiber_current(), REEL.read(|reel| reel.fiber));
    if running == known {
        return number;
    }
    let (number, thread) = (ruby::rb_obj_id(running), ruby::rb_thread_current());
    in_order(|reel| {
        reel.add(mark::THREAD, thread);
        reel.add(0, number);
        reel.fiber = [running, number];
    });
    number
}

extern "C" fn tidy(log: Value) -> Value {
    if !in_order(|reel| reel.is_full()) {
        return NIL;
    }
    // Many bytes soon cause a collection, but many objects can fill a large heap without one.
    let growth = ruby::rb_gc_count() + ruby::allocated_objects() / OBJECTS_PER_TURN;
    if let Some(turn) = REEL.with(|reel| reel.cut(growth)) {
        Hook::Turn.call(log, &[if turn.has_opened_files { TRUE } else { FALSE }]);
    }
    TRUE
}

extern "C" fn size(_: Value) -> Value {
    Value::from_size(in_order(|reel| reel.entries.len()))
}

extern "C" fn hold(_: Value) -> Value {
    REEL.with(|reel| reel.is_held = true);
    NIL
}

extern "C" fn take(_: Value) -> Value {
    in_order(|_| ());
    let pieces = ruby::rb_ary_new_capa(3);
    REEL.read(|reel| {
        reel.stretches().for_each(|it| _ = ruby::rb_ary_push(pieces, pieces::close(it)))
    });
    REEL.with(Reel::clear);
    pieces
}

extern "C" fn latest(_: Value, count: Value) -> Value {
    in_order(|_| ());
    let values = ruby::rb_ary_new_capa(count.size() as c_long);
    REEL.read(|reel| {
        reel.latest().take(count.size()).for_each(|it| _ = ruby::rb_ary_push(values, it))
    });
    values
}

extern "C" fn take_counts(_: Value) -> Value {
    let counts = REEL.read(|reel| {
        let counts = ruby::rb_ary_new_capa(reel.counts().len() as c_long * 2);
        reel.counts().flatten().for_each(|it| _ = ruby::rb_ary_push(counts, Value::from_size(it)));
        counts
    });
    REEL.with(Reel::clear_counts);
    counts
}

extern "C" fn is_resting(_: Value, slot: Value) -> Value {
    if REEL.read(|reel| reel.is_resting(slot.size())) { TRUE } else { NIL }
}

extern "C" fn rest(_: Value, slot: Value) -> Value {
    REEL.with(|reel| reel.rest(slot.size()));
    NIL
}

extern "C" fn wake(_: Value) -> Value {
    REEL.with(Reel::wake);
    NIL
}

extern "C" fn looks_deep(_: Value, is_deep: Value) -> Value {
    REEL.with(|reel| reel.looks_deep = is_deep.is_truthy());
    NIL
}
