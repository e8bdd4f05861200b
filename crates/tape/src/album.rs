//! The latest pictures. Most looks find an object as it was a few steps before, and giving that picture
//! again spares the collector two objects.

use std::ffi::c_long;

use crate::ruby::{self, Global, NIL, Value, kind};
use crate::shapes;

const SIZE: usize = 256;

/// By the object's address.
static PICTURES: Global<[Value; SIZE]> = Global::new([NIL; SIZE]);

pub fn picture(value: Value, members: usize) -> Option<Value> {
    if !matches!(value.kind()?, kind::STRING | kind::ARRAY | kind::STRUCT) {
        return shapes::picture(value, members);
    }
    let place = value.address() / 8 % SIZE;
    let earlier = PICTURES.read(|pictures| pictures[place]);
    if earlier != NIL && still_shows(earlier, value) {
        return Some(earlier);
    }
    let picture = shapes::picture(value, members)?;
    PICTURES.with(|pictures| pictures[place] = picture);
    Some(picture)
}

/// Only a picture of the whole object can.
fn still_shows(picture: Value, value: Value) -> bool {
    let [object, size, contents] = [0, 1, 2].map(|index| ruby::rb_ary_entry(picture, index));
    if object != value || (size.size() % 2 == 1) != value.is_frozen() {
        return false;
    }
    let (size, member) = (size.size() / 2, |index| ruby::rb_ary_entry(contents, index as c_long));
    match value.kind() {
        Some(kind::STRING) => {
            value.string_bytes() == size
                && ruby::rb_enc_get_index(value) == ruby::rb_enc_get_index(contents)
                && ruby::rb_str_hash_cmp(value, contents) == 0
        }
        Some(kind::ARRAY) => {
            value.array_size() == size
                && contents.array_size() == size
                && (0..size)
                    .all(|index| member(index) == ruby::rb_ary_entry(value, index as c_long))
        }
        _ => (0..size).all(|index| {
            member(index * 2 + 1) == ruby::rb_struct_aref(value, Value::from_size(index))
        }),
    }
}

pub fn mark() {
    PICTURES.read(|pictures| pictures.iter().for_each(|&picture| ruby::rb_gc_mark(picture)));
}

/// It must keep nothing alive that the log has let go of.
pub fn clear() {
    PICTURES.with(|pictures| pictures.fill(NIL));
}
