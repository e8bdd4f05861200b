//! The twins of the methods in `table.rb`.

use std::ffi::c_long;

use crate::reel::mark;
use crate::ruby::{self, Global, Id, NIL, Value, kind};
use crate::shapes::{self, Shape};

const OBJECT_ROW: isize = 0;
const PICTURE_ROW: isize = 1;
const LAST_PICTURE_ROW: isize = 2;
const FACT_ROW: isize = 3;
const NO_TEXT: isize = 1;
const TEXT_BYTES: usize = 4000;
const OLDER_MEMBERS: usize = 32;
const DEPTH: usize = 3;
const PACKED_AT_ONCE: usize = 128;

/// What the table shares with Ruby code.
#[derive(Clone, Copy)]
struct Known {
    references: Value,
    waiting: Value,
    objects: Value,
    whole: Value,
    whole_members: usize,
    read_fact: (Value, Id),
    text_of: (Value, Id),
}

struct Table {
    rows: Vec<u8>,
    texts: Vec<u8>,
    budget: isize,
    pictures: usize,
}

static KNOWN: Global<Option<Known>> = Global::new(None);
static TABLE: Global<Table> = Global::new(Table::new(0));

impl Table {
    const fn new(budget: isize) -> Table {
        Table { rows: Vec::new(), texts: Vec::new(), budget, pictures: 0 }
    }
}

pub fn install() {
    let [table, facts, texts] = [c"Table", c"Facts", c"Texts"].map(ruby::constant);
    let known = Known {
        references: table.constant(c"REFERENCES"),
        waiting: table.constant(c"WAITING"),
        objects: table.constant(c"OBJECTS"),
        whole: facts.constant(c"WHOLE"),
        whole_members: facts.constant(c"MEMBERS").size(),
        read_fact: (facts, ruby::id(c"read")),
        text_of: (texts, ruby::id(c"of")),
    };
    KNOWN.with(|own| *own = Some(known));
    let table = ruby::rb_singleton_class(table);
    // SAFETY: each arity is that of its function.
    unsafe {
        ruby::define(table, c"start", start as _, 1);
        ruby::define(table, c"reference", reference_method as _, 1);
        ruby::define(table, c"replace_values", replace_values as _, 3);
        ruby::define(table, c"add_fact", add_fact as _, 1);
        ruby::define(table, c"describe_waiting", describe_waiting as _, 1);
        ruby::define(table, c"pack", pack as _, 2);
        ruby::define(table, c"finish", finish as _, 0);
    }
}

fn known() -> Known {
    KNOWN.read(|known| known.expect("it is set before any method is defined"))
}

fn bytes_of(number: isize) -> [u8; 8] {
    (number as i64).to_le_bytes()
}

fn add<const N: usize>(numbers: [isize; N]) {
    TABLE.with(|table| table.rows.extend(numbers.map(bytes_of).as_flattened()));
}

extern "C" fn start(_: Value, budget: Value) -> Value {
    TABLE.with(|table| *table = Table::new(budget.size() as isize));
    NIL
}

extern "C" fn reference_method(_: Value, value: Value) -> Value {
    Value::from_integer(reference(value))
}

fn reference(value: Value) -> isize {
    let Known { references, waiting, .. } = known();
    let found =
        shapes::inlined(value).or_else(|| ruby::rb_hash_lookup(references, value).integer());
    found.unwrap_or_else(|| {
        let reference = ruby::rb_hash_size(references).size() * 2;
        ruby::rb_ary_push(waiting, value);
        ruby::rb_hash_aset(references, value, Value::from_size(reference));
        reference as isize
    })
}

extern "C" fn replace_values(_: Value, entries: Value, start: Value, finish: Value) -> Value {
    let (facts, read) = known().read_fact;
    for pair in (start.size() / 2..finish.size() / 2).rev() {
        let index = pair * 2;
        let [key, value] = [index, index + 1].map(|it| entries.at(it));
        let number = match key.size() {
            mark::PICTURE => add_picture(value),
            mark::FACT => reference(facts.call(read, &[value])),
            _ => reference(value),
        };
        ruby::rb_ary_store(entries, index as c_long + 1, Value::from_integer(number));
    }
    NIL
}

extern "C" fn add_fact(_: Value, fact: Value) -> Value {
    add([FACT_ROW, reference(fact)]);
    NIL
}

extern "C" fn describe_waiting(_: Value, members: Value) -> Value {
    let waiting = known().waiting;
    let (mut depth, mut level_end, mut index) = (0, 0, 0);
    while index < waiting.array_size() {
        if index == level_end {
            (depth, level_end) = (depth + 1, waiting.array_size());
        }
        let limit = match depth {
            _ if depth > DEPTH || TABLE.read(|table| table.budget < 0) => 0,
            1 => members.size(),
            _ => OLDER_MEMBERS,
        };
        describe(waiting.at(index), limit);
        index += 1;
    }
    ruby::rb_ary_clear(waiting)
}

/// Stands for an object that may hold others, and gets the same row, but no last picture.
/// It is a list that begins with what no program has, and goes on with the shape, the identity and the class.
pub fn stub_of(object: Value) -> Option<Value> {
    let (Known { references, text_of: (texts, of), .. }, shape) = (known(), shapes::shape(object));
    let number = Value::from_size(shape as usize);
    // Only its last picture may tell what a frozen one holds, and a fact is a block.
    let is_container = match shape {
        Shape::Array | Shape::Hash | Shape::Struct => true,
        Shape::Object => {
            object.kind() == Some(kind::OBJECT) && texts.call(of, &[object, number]) == NIL
        }
        _ => false,
    };
    (is_container && !object.is_frozen() && !is_stub(object)).then(|| {
        ruby::array(&[references, number, ruby::rb_obj_id(object), ruby::rb_obj_class(object)])
    })
}

fn is_stub(value: Value) -> bool {
    value.kind() == Some(kind::ARRAY) && value.at(0) == known().references
}

fn describe(object: Value, members: usize) {
    if is_stub(object) {
        let [shape, identity] = [1, 2].map(|index| object.at(index).size() as isize);
        return add([OBJECT_ROW, shape, identity, reference(object.at(3)), NO_TEXT, 0]);
    }
    let (Known { objects, text_of: (texts, of), .. }, mut shape) = (known(), shapes::shape(object));
    let has_contents = matches!(shape, Shape::String | Shape::Array | Shape::Hash | Shape::Struct);
    let text = (!has_contents).then(|| texts.call(of, &[object, Value::from_size(shape as usize)]));
    let text = text.filter(|&it| shapes::shape(it) == Shape::String);
    if text.is_some() && shape == Shape::Object {
        shape = Shape::Printed;
    }
    let identity = if shape <= Shape::Symbol { 0 } else { ruby::rb_obj_id(object).size() };
    add([OBJECT_ROW, shape as isize, identity as isize, reference(ruby::rb_obj_class(object))]);
    add_text(text, TEXT_BYTES);
    if shape >= Shape::Error {
        ruby::rb_ary_push(objects, object);
    }
    if identity > 0 {
        add_last_picture(object, shape, members);
    }
}

fn add_last_picture(object: Value, shape: Shape, members: usize) {
    let Known { whole, whole_members, .. } = known();
    let is_whole = ruby::rb_hash_delete(whole, object).is_truthy();
    let limit = match shape {
        _ if is_whole => whole_members,
        Shape::String => OLDER_MEMBERS,
        _ => members,
    };
    let has_variables = members > 0 && matches!(shape, Shape::Object | Shape::Module);
    let variables = || has_variables.then(|| shapes::of_variables(NIL, object));
    let Some(picture) = shapes::picture(object, limit).or_else(variables) else { return };
    if !is_whole && shape != Shape::String {
        let count = picture.at(2).array_size();
        TABLE.with(|table| table.budget -= count as isize);
    }
    add_row(LAST_PICTURE_ROW, picture);
}

fn add_picture(picture: Value) -> isize {
    add_row(PICTURE_ROW, picture);
    TABLE.with(|table| {
        table.pictures += 1;
        table.pictures as isize - 1
    })
}

fn add_row(kind: isize, picture: Value) {
    let [object, size, contents] = [0, 1, 2].map(|index| picture.at(index));
    add([kind, reference(object), size.size() as isize]);
    if shapes::shape(contents) == Shape::String {
        add_text(Some(contents), usize::MAX);
        return add([0]);
    }
    add([NO_TEXT, 0, contents.array_size() as isize]);
    for index in 0..contents.array_size() {
        add([reference(contents.at(index))]);
    }
}

fn add_text(text: Option<Value>, limit: usize) {
    let Some(text) = text else { return add([NO_TEXT, 0]) };
    let size = text.string_bytes().min(limit);
    add([reference(ruby::rb_obj_encoding(text)), size as isize]);
    text.with_bytes(|bytes| TABLE.with(|table| table.texts.extend(&bytes[..size])));
}

extern "C" fn pack(_: Value, numbers: Value, bytes: Value) -> Value {
    let number = |index| numbers.at(index).integer().unwrap_or(0);
    let size = numbers.array_size();
    for start in (0..size).step_by(PACKED_AT_ONCE) {
        let count = PACKED_AT_ONCE.min(size - start);
        let mut packed = [[0; 8]; PACKED_AT_ONCE];
        packed.iter_mut().zip(start..size).for_each(|(it, index)| *it = bytes_of(number(index)));
        bytes.append(packed[..count].as_flattened());
    }
    NIL
}

extern "C" fn finish(_: Value) -> Value {
    let fields = TABLE.read(|table| [&table.rows, &table.texts].map(|it| ruby::string(it)));
    TABLE.with(|table| *table = Table::new(0));
    ruby::array(&fields)
}
