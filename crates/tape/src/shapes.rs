//! The twins of the methods in `shapes.rb`.

use std::ffi::{c_int, c_long};

use crate::ruby::{self, Global, NIL, Value, kind};

pub const BYTES_PER_MEMBER: usize = 12;
const SMALL: isize = 1 << 60;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Shape {
    Scalar,
    Symbol,
    String,
    Array,
    Hash,
    Struct,
    Module,
    Printed,
    Error,
    Object,
    Data,
}

/// The classes that an object's flags do not tell.
static CLASSES: Global<[(Value, Shape); 6]> = Global::new([(NIL, Shape::Object); 6]);

pub fn install() {
    let classes = [
        (c"Exception", Shape::Error),
        (c"Time", Shape::Printed),
        (c"Encoding", Shape::Printed),
        (c"Struct", Shape::Struct),
        (c"Range", Shape::Printed),
        (c"Data", Shape::Data),
    ];
    let classes = classes.map(|(name, shape)| (ruby::constant(name), shape));
    CLASSES.with(|known| *known = classes);
    let shapes = ruby::rb_singleton_class(ruby::constant(c"Shapes"));
    // SAFETY: each arity is that of its function.
    unsafe {
        ruby::define(shapes, c"of", of as _, 1);
        ruby::define(shapes, c"picture", picture_method as _, 2);
        ruby::define(shapes, c"of_variables", of_variables as _, 1);
        ruby::define(shapes, c"class_of", class_of as _, 1);
        ruby::define(shapes, c"identity", identity as _, 1);
    }
}

pub fn shape(value: Value) -> Shape {
    let candidates = match value.kind() {
        None if value.is_static_symbol() => return Shape::Symbol,
        None | Some(kind::FLOAT | kind::BIGNUM | kind::RATIONAL) => return Shape::Scalar,
        Some(kind::SYMBOL) => return Shape::Symbol,
        Some(kind::STRING) => return Shape::String,
        Some(kind::ARRAY) => return Shape::Array,
        Some(kind::HASH) => return Shape::Hash,
        Some(kind::CLASS | kind::MODULE) => return Shape::Module,
        Some(kind::REGEXP | kind::MATCH) => return Shape::Printed,
        Some(kind::STRUCT) => 3..6,
        Some(kind::DATA) => 0..3,
        Some(_) => 0..1,
    };
    let found = CLASSES.read(|known| known[candidates].iter().copied().find(|it| value.is_a(it.0)));
    found.map_or(Shape::Object, |(_, shape)| shape)
}

pub fn picture(value: Value, members: usize) -> Option<Value> {
    let (size, contents) = match shape(value) {
        Shape::String => {
            let size = value.string_bytes();
            (size, ruby::rb_str_subseq(value, 0, size.min(members * BYTES_PER_MEMBER) as c_long))
        }
        Shape::Array => {
            let size = value.array_size();
            let count = size.min(members);
            let contents = ruby::rb_ary_new_capa(count as c_long);
            for index in 0..count {
                ruby::rb_ary_push(contents, value.at(index));
            }
            (size, contents)
        }
        Shape::Hash => {
            let size = ruby::rb_hash_size(value).size();
            let pairs = ruby::rb_ary_new_capa(if size > members { 0 } else { size as c_long * 2 });
            if size <= members {
                ruby::rb_hash_foreach(value, add_pair, pairs);
            }
            (size, pairs)
        }
        Shape::Struct | Shape::Data => {
            let member = |index, _| ruby::rb_struct_aref(value, Value::from_size(index));
            return Some(of_named(value, ruby::rb_struct_members(value), member));
        }
        _ => return None,
    };
    Some(framed(value, size, contents))
}

fn framed(object: Value, size: usize, contents: Value) -> Value {
    ruby::array(&[object, sized(object, size), contents])
}

pub fn sized(object: Value, size: usize) -> Value {
    Value::from_size(size * 2 + usize::from(object.is_frozen()))
}

fn of_named(object: Value, names: Value, member: impl Fn(usize, Value) -> Value) -> Value {
    let count = names.array_size();
    let pairs = ruby::rb_ary_new_capa(count as c_long * 2);
    for index in 0..count {
        let name = names.at(index);
        add_pair(name, member(index, name), pairs);
    }
    framed(object, count, pairs)
}

/// Its result tells Ruby to go on to the next pair.
extern "C" fn add_pair(key: Value, value: Value, pairs: Value) -> c_int {
    ruby::rb_ary_push(ruby::rb_ary_push(pairs, key), value);
    0
}

extern "C" fn of(_: Value, value: Value) -> Value {
    Value::from_size(shape(value) as usize)
}

extern "C" fn picture_method(_: Value, value: Value, members: Value) -> Value {
    picture(value, members.size()).unwrap_or(NIL)
}

pub extern "C" fn of_variables(_: Value, object: Value) -> Value {
    let variable = |_, name| ruby::rb_ivar_get(object, ruby::rb_sym2id(name));
    of_named(object, ruby::rb_obj_instance_variables(object), variable)
}

/// The reference that stands for a small integer.
pub fn inlined(value: Value) -> Option<isize> {
    value.integer().filter(|integer| integer.abs() < SMALL).map(|integer| integer * 2 + 1)
}

extern "C" fn class_of(_: Value, object: Value) -> Value {
    ruby::rb_obj_class(object)
}

extern "C" fn identity(_: Value, object: Value) -> Value {
    ruby::rb_obj_id(object)
}
