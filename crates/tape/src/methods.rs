//! The twins of the methods in `tape.rb`.

use std::ffi::{c_int, c_long, c_void};

use crate::album;
use crate::reel::{FRAME_STEP, Reel, mark};
use crate::ruby::{self, Global, Id, NIL, TRUE, Value};
use crate::shapes::{self, Shape};

const SHALLOW_MEMBERS: usize = 32;
const DEEP_MEMBERS: usize = 200;
const FEW_VARIABLES: usize = 8;

static REEL: Global<Reel> = Global::new(Reel::new());
/// What Ruby code has appended since the reel was last used.
static ENTRIES: Global<Value> = Global::new(NIL);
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
        ruby::define(tape, c"step", step as _, 3);
        ruby::define(tape, c"shown", shown as _, -1);
        ruby::define(tape, c"look", look as _, -1);
        ruby::define(tape, c"look_into", look_into as _, 2);
        ruby::define(tape, c"missed", missed as _, 1);
        ruby::define(tape, c"enter", enter as _, 4);
        ruby::define(tape, c"leave", leave as _, 1);
        ruby::define(tape, c"arm", arm as _, 1);
        ruby::define(tape, c"lap", lap as _, 3);
        ruby::define(tape, c"fiber", fiber as _, 0);
        ruby::define(tape, c"tidy", tidy as _, 0);
        ruby::define(tape, c"size", size as _, 0);
        ruby::define(tape, c"hold", hold as _, 0);
        ruby::define(tape, c"take", take as _, 0);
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
        let values = reel.entries.iter().chain(&reel.fiber);
        values.filter(|value| !value.is_immediate()).for_each(|&value| ruby::rb_gc_mark(value));
    });
    album::mark();
}

/// Changes the reel, once it has all that came before.
fn in_order<R>(change: impl FnOnce(&mut Reel) -> R) -> R {
    let appended = ENTRIES.read(|entries| *entries);
    if appended.array_size() > 0 {
        collect(appended);
    }
    REEL.with(change)
}

#[cold]
fn collect(appended: Value) {
    let values =
        (0..appended.array_size()).map(|index| ruby::rb_ary_entry(appended, index as c_long));
    REEL.with(|reel| reel.entries.extend(values));
    ruby::rb_ary_clear(appended);
}

/// The first `N` arguments of a method that takes any number. Those that it lacks are nil.
fn arguments<const N: usize>(count: c_int, first: *const Value) -> [Value; N] {
    // SAFETY: Ruby passes `count` values.
    std::array::from_fn(
        |index| if index < count as usize { unsafe { *first.add(index) } } else { NIL },
    )
}

extern "C" fn step(_: Value, value: Value, frame: Value, site: Value) -> Value {
    in_order(|reel| reel.add(frame.size() + site.size(), value));
    value
}

extern "C" fn shown(count: c_int, first: *const Value, log: Value) -> Value {
    let [value, frame, site, slot] = arguments(count, first);
    step(log, value, frame, site);
    if !REEL.read(|reel| reel.is_resting(slot.size())) {
        let [_, _, _, _, second, third, fourth] = arguments(count, first);
        take_pictures(log, slot, [value, second, third, fourth]);
    }
    value
}

extern "C" fn look(count: c_int, first: *const Value, log: Value) -> Value {
    let [slot, values @ ..] = arguments::<5>(count, first);
    if !REEL.read(|reel| reel.is_resting(slot.size())) {
        take_pictures(log, slot, values);
    }
    NIL
}

#[cold]
fn take_pictures(log: Value, slot: Value, values: [Value; 4]) {
    if REEL.read(|reel| reel.looks_deep) {
        return Hook::LookDeep.call(log, &[slot, ruby::array(&values)]);
    }
    let mut may_have_contents = !values[0].is_truthy();
    for picture in values.into_iter().filter_map(|value| album::picture(value, SHALLOW_MEMBERS)) {
        in_order(|reel| reel.add(mark::PICTURE, picture));
        may_have_contents = true;
    }
    REEL.with(|reel| reel.looked(slot.size(), may_have_contents));
}

extern "C" fn look_into(log: Value, queue: Value, limit: Value) -> Value {
    let mut index = 0;
    while index < queue.array_size().min(limit.size()) {
        let value = ruby::rb_ary_entry(queue, index as c_long);
        index += 1;
        let shape = shapes::shape(value);
        let variables = || (shape == Shape::Object).then(|| shapes::of_variables(log, value));
        let Some(picture) = shapes::picture(value, DEEP_MEMBERS).or_else(variables) else {
            continue;
        };
        in_order(|reel| reel.add(mark::PICTURE, picture));
        let [size, members] = [1, 2].map(|index| ruby::rb_ary_entry(picture, index));
        let opens = if shape == Shape::Object {
            size.size() / 2 <= FEW_VARIABLES
        } else {
            shape > Shape::String
        };
        if opens && queue.array_size() < limit.size() {
            ruby::rb_ary_concat(queue, members);
        }
    }
    Value::from_size(index)
}

extern "C" fn missed(log: Value, slot: Value) -> Value {
    if !REEL.read(|reel| reel.is_resting(slot.size())) {
        Hook::LookAtMiss.call(log, &[slot]);
    }
    NIL
}

extern "C" fn enter(log: Value, site: Value, id: Value, receiver: Value, outer: Value) -> Value {
    tidy(log);
    let number = fiber(log);
    let frame = in_order(|reel| {
        reel.last_frame += FRAME_STEP;
        reel.add(reel.last_frame + site.size(), receiver);
        reel.add(outer.size(), number);
        reel.last_frame
    });
    arm(log, id);
    Value::from_size(frame)
}

extern "C" fn leave(_: Value, frame: Value) -> Value {
    in_order(|reel| reel.add(frame.size() + mark::LEFT, NIL));
    NIL
}

extern "C" fn arm(log: Value, id: Value) -> Value {
    if REEL.with(|reel| reel.count(id.size())) {
        Hook::FirstRun.call(log, &[id]);
    }
    NIL
}

extern "C" fn lap(log: Value, id: Value, frame: Value, receiver: Value) -> Value {
    arm(log, id);
    if tidy(log).is_truthy() {
        fiber(log);
        in_order(|reel| reel.add(frame.size() + mark::RECEIVER, receiver));
    }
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
    let collections = ruby::rb_gc_count();
    if !REEL.with(|reel| reel.cut(collections)) {
        Hook::Turn.call(log, &[]);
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
        reel.pieces().for_each(|piece| _ = ruby::rb_ary_push(pieces, ruby::array(piece)))
    });
    REEL.with(Reel::clear);
    album::clear();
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
