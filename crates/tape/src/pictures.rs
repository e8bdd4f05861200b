//! Pictures as the reel holds them. Few are ever sent, so until then they are no objects for Ruby to collect.
//!
//! A picture's entry has the number of its members, or for a string the complement of the number of its bytes.
//! Its words are the object, its size as in `shapes.rb`, and then the members or the string's encoding.

use std::ffi::{c_int, c_long};

use crate::reel::{self, REEL, mark};
use crate::ruby::{self, NIL, Value};
use crate::shapes::{self, BYTES_PER_MEMBER, Shape};

/// Logs what `shapes::picture` would give. Returns how many members that has.
pub fn take(value: Value, limit: usize) -> Option<usize> {
    let shape = shapes::shape(value);
    let size = match shape {
        Shape::String => value.string_bytes(),
        Shape::Array => value.array_size(),
        Shape::Hash => ruby::rb_hash_size(value).size(),
        Shape::Struct | Shape::Data => ruby::rb_struct_members(value).array_size(),
        _ => return None,
    };
    let framing = [value, shapes::sized(value, size)];
    let start = reel::in_order(|reel| {
        reel.pictures.extend(framing);
        reel.pictures.len()
    });
    match shape {
        Shape::String => {
            add_text(value, size.min(limit * BYTES_PER_MEMBER));
            return Some(0);
        }
        Shape::Array => (0..size.min(limit)).for_each(|index| add(value.at(index))),
        Shape::Hash if size <= limit => ruby::rb_hash_foreach(value, add_pair, NIL),
        Shape::Hash => {}
        _ => (0..size).for_each(|index| {
            add(ruby::rb_struct_members(value).at(index));
            add(ruby::rb_struct_aref(value, Value::from_size(index)));
        }),
    }
    REEL.with(|reel| {
        let count = reel.pictures.len() - start;
        reel.add(mark::PICTURE, Value::from_size(count));
        Some(count)
    })
}

/// Logs a picture that Ruby has as a list.
pub fn copy(picture: Value) {
    let members = picture.at(2);
    reel::in_order(|reel| {
        reel.pictures.extend([picture.at(0), picture.at(1)]);
        reel.pictures.extend((0..members.array_size()).map(|index| members.at(index)));
        reel.add(mark::PICTURE, Value::from_size(members.array_size()));
    });
}

fn add(word: Value) {
    REEL.with(|reel| reel.pictures.push(word));
}

/// Its result tells Ruby to go on to the next pair.
extern "C" fn add_pair(key: Value, value: Value, _: Value) -> c_int {
    [key, value].into_iter().for_each(add);
    0
}

fn add_text(string: Value, length: usize) {
    add(Value::from_size(ruby::rb_enc_get_index(string) as usize));
    string.with_bytes(|bytes| {
        REEL.with(|reel| {
            reel.texts.extend(&bytes[..length]);
            reel.add(mark::PICTURE, Value::from_integer(!(length as isize)));
        })
    });
}

/// Makes the picture whose entry has `count`, from the words and the bytes that come next.
pub fn develop(count: isize, mut word: impl FnMut() -> Value, texts: &mut &[u8]) -> Value {
    let (object, size) = (word(), word());
    let contents = if count < 0 {
        let text = ruby::string(texts.split_off(..!count as usize).unwrap_or_default());
        ruby::rb_enc_associate_index(text, word().size() as c_int)
    } else {
        (0..count)
            .fold(ruby::rb_ary_new_capa(count as c_long), |all, _| ruby::rb_ary_push(all, word()))
    };
    ruby::array(&[object, size, contents])
}
