//! A stretch of the log as Ruby keeps it: `[size, words, objects, count of the pictures' words]`.
//!
//! Each collection goes through all that the log keeps. So the entries and the pictures are bytes in the
//! string `words`, and refer to objects by their places in a list that seldom has one twice.

use std::ffi::c_long;

use crate::reel::{Stretch, mark};
use crate::ruby::{self, Value};
use crate::{pictures, table};

const WORD: usize = size_of::<Value>();
const REMEMBERED: usize = 1024;

pub fn close(Stretch { entries, pictures, texts }: Stretch) -> Value {
    let mut objects = Vec::with_capacity(entries.len() / 8);
    let mut places = [u32::MAX; REMEMBERED];
    let mut words = Vec::with_capacity(entries.len() + pictures.len());
    for part in [entries, pictures] {
        words.extend(part.iter().map(|it| it.bits().to_ne_bytes()));
    }
    let (own, pictured) = words.split_at_mut(entries.len());
    // A key is an integer.
    for [_, word] in own.as_chunks_mut().0 {
        refer(word, &mut objects, &mut places);
    }
    pictured.iter_mut().for_each(|word| refer(word, &mut objects, &mut places));
    let string = ruby::rb_str_buf_new((words.len() * WORD + texts.len()) as c_long);
    [words.as_flattened(), texts].into_iter().for_each(|bytes| string.append(bytes));
    let [size, count] = [entries.len(), pictures.len()].map(Value::from_size);
    ruby::array(&[size, string, ruby::array(&objects), count])
}

/// Turns an object's address into its place. `places` remembers those of the latest.
#[inline(always)]
fn refer(word: &mut [u8; WORD], objects: &mut Vec<Value>, places: &mut [u32; REMEMBERED]) {
    let value = Value::from_bits(usize::from_ne_bytes(*word));
    if value.is_immediate() {
        return;
    }
    let place = &mut places[value.bits() / WORD % REMEMBERED];
    if objects.get(*place as usize) != Some(&value) {
        *place = objects.len() as u32;
        objects.push(value);
    }
    // Like an address, this is no immediate value.
    *word = ((*place as usize + 1) * WORD).to_ne_bytes();
}

/// The twin of `Tape#open`.
pub extern "C" fn open(_: Value, piece: Value) -> Value {
    let (size, objects) = (piece.at(0).size(), piece.at(2));
    // A collection may move the string.
    let bytes = piece.at(1).with_bytes(<[u8]>::to_vec);
    let (words, mut texts) = bytes.split_at((size + piece.at(3).size()) * WORD);
    let (entries, pictures) = words.as_chunks().0.split_at(size);
    let value = |word: &[u8; WORD]| {
        let own = Value::from_bits(usize::from_ne_bytes(*word));
        if own.is_immediate() { own } else { objects.at(own.bits() / WORD - 1) }
    };
    let mut pictures = pictures.iter().map(value);
    let list = ruby::rb_ary_new_capa(size as c_long);
    for pair in entries.as_chunks::<2>().0 {
        let [key, own] = pair.each_ref().map(value);
        let count = own.integer().filter(|_| key.size() == mark::PICTURE);
        let next = || pictures.next().unwrap_or(ruby::NIL);
        let own = count.map_or(own, |count| pictures::develop(count, next, &mut texts));
        ruby::rb_ary_push(ruby::rb_ary_push(list, key), own);
    }
    list
}

/// The twin of `Tape#discard`.
pub extern "C" fn discard(_: Value, piece: Value) -> Value {
    ruby::rb_str_resize(piece.at(1), 0);
    ruby::rb_ary_clear(piece.at(2))
}

/// The twin of `Tape#lighten`.
pub extern "C" fn lighten(_: Value, piece: Value) -> Value {
    let objects = piece.at(2);
    for index in 0..objects.array_size() {
        if let Some(stub) = table::stub_of(objects.at(index)) {
            ruby::rb_ary_store(objects, index as c_long, stub);
        }
    }
    ruby::NIL
}
