//! Ruby's C interface. What its headers would inline is written out here, and checked as the extension loads.

use std::cell::UnsafeCell;
use std::ffi::{CStr, c_char, c_int, c_long, c_void};
use std::sync::OnceLock;

#[repr(transparent)]
#[derive(Clone, Copy, PartialEq)]
pub struct Value(usize);

pub const FALSE: Value = Value(0);
pub const NIL: Value = Value(4);
pub const TRUE: Value = Value(0x14);

#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Id(pub usize);

/// The low bits of an object's flags.
pub mod kind {
    pub const OBJECT: usize = 1;
    pub const CLASS: usize = 2;
    pub const MODULE: usize = 3;
    pub const FLOAT: usize = 4;
    pub const STRING: usize = 5;
    pub const REGEXP: usize = 6;
    pub const ARRAY: usize = 7;
    pub const HASH: usize = 8;
    pub const STRUCT: usize = 9;
    pub const BIGNUM: usize = 0xa;
    pub const DATA: usize = 0xc;
    pub const MATCH: usize = 0xd;
    pub const RATIONAL: usize = 0xf;
    pub const SYMBOL: usize = 0x14;
}

/// Every field after these two is zero, however many this Ruby has.
#[repr(C)]
struct DataType(*const c_char, extern "C" fn(*mut c_void), [usize; 32]);

type Visitor = extern "C" fn(Value, Value, Value) -> c_int;

// Those marked safe are so for a live object of the class that their name says.
unsafe extern "C" {
    static rb_eLoadError: Value;

    pub safe fn rb_ary_clear(array: Value) -> Value;
    pub safe fn rb_ary_concat(array: Value, other: Value) -> Value;
    pub safe fn rb_ary_new_capa(capacity: c_long) -> Value;
    pub safe fn rb_ary_push(array: Value, value: Value) -> Value;
    pub safe fn rb_ary_store(array: Value, index: c_long, value: Value);
    pub safe fn rb_enc_associate_index(string: Value, encoding: c_int) -> Value;
    pub safe fn rb_enc_get_index(string: Value) -> c_int;
    pub safe fn rb_fiber_current() -> Value;
    pub safe fn rb_gc_count() -> usize;
    pub safe fn rb_gc_mark(value: Value);
    pub safe fn rb_hash_aset(hash: Value, key: Value, value: Value) -> Value;
    pub safe fn rb_hash_delete(hash: Value, key: Value) -> Value;
    pub safe fn rb_hash_foreach(hash: Value, visitor: Visitor, argument: Value);
    pub safe fn rb_hash_lookup(hash: Value, key: Value) -> Value;
    pub safe fn rb_hash_size(hash: Value) -> Value;
    pub safe fn rb_ivar_get(object: Value, name: Id) -> Value;
    pub safe fn rb_obj_class(object: Value) -> Value;
    pub safe fn rb_obj_encoding(string: Value) -> Value;
    pub safe fn rb_obj_id(object: Value) -> Value;
    pub safe fn rb_obj_instance_variables(object: Value) -> Value;
    pub safe fn rb_singleton_class(object: Value) -> Value;
    pub safe fn rb_str_buf_new(capacity: c_long) -> Value;
    pub safe fn rb_str_resize(string: Value, bytes: c_long) -> Value;
    pub safe fn rb_str_subseq(string: Value, start: c_long, bytes: c_long) -> Value;
    pub safe fn rb_struct_aref(record: Value, index: Value) -> Value;
    pub safe fn rb_struct_members(record: Value) -> Value;
    pub safe fn rb_sym2id(symbol: Value) -> Id;
    pub safe fn rb_thread_current() -> Value;
    safe fn rb_ary_entry(array: Value, index: c_long) -> Value;
    safe fn rb_const_get(owner: Value, name: Id) -> Value;
    safe fn rb_gc_register_mark_object(object: Value);
    safe fn rb_gc_stat(name: Value) -> usize;
    safe fn rb_id2sym(name: Id) -> Value;
    safe fn rb_obj_frozen_p(object: Value) -> Value;
    safe fn rb_obj_is_kind_of(object: Value, class: Value) -> Value;
    fn rb_ary_new_from_values(count: c_long, values: *const Value) -> Value;
    fn rb_data_typed_object_wrap(class: Value, data: *mut c_void, kind: *const DataType) -> Value;
    fn rb_define_method(owner: Value, name: *const c_char, function: *const (), arity: c_int);
    fn rb_funcallv(receiver: Value, name: Id, count: c_int, arguments: *const Value) -> Value;
    fn rb_intern(name: *const c_char) -> Id;
    fn rb_path2class(path: *const c_char) -> Value;
    fn rb_raise(class: Value, format: *const c_char, ...) -> !;
    fn rb_str_cat(string: Value, bytes: *const u8, count: c_long) -> Value;
    fn rb_str_new(bytes: *const u8, count: c_long) -> Value;
    fn rb_string_value_ptr(string: *mut Value) -> *const u8;
}

impl Value {
    pub const fn from_integer(integer: isize) -> Value {
        Value((integer << 1) as usize | 1)
    }

    pub const fn from_size(size: usize) -> Value {
        Value::from_integer(size as isize)
    }

    pub fn integer(self) -> Option<isize> {
        (self.0 & 1 == 1).then_some(self.0 as isize >> 1)
    }

    /// Of a small integer that is not negative.
    pub fn size(self) -> usize {
        self.0 >> 1
    }

    pub fn bits(self) -> usize {
        self.0
    }

    pub fn from_bits(bits: usize) -> Value {
        Value(bits)
    }

    /// Of an array.
    pub fn at(self, index: usize) -> Value {
        rb_ary_entry(self, index as c_long)
    }

    pub fn is_truthy(self) -> bool {
        self != NIL && self != FALSE
    }

    pub fn is_static_symbol(self) -> bool {
        self.0 & 0xff == 0xc
    }

    /// Whether it is held in the word itself, as nil and small integers are.
    pub fn is_immediate(self) -> bool {
        self.0 & 7 != 0 || self == FALSE
    }

    pub fn kind(self) -> Option<usize> {
        (!self.is_immediate()).then(|| self.word(0) & 0x1f)
    }

    pub fn is_a(self, class: Value) -> bool {
        rb_obj_is_kind_of(self, class).is_truthy()
    }

    pub fn is_frozen(self) -> bool {
        rb_obj_frozen_p(self).is_truthy()
    }

    pub fn string_bytes(self) -> usize {
        self.word(2)
    }

    /// Of a string. `read` must not call Ruby.
    pub fn with_bytes<R>(mut self, read: impl FnOnce(&[u8]) -> R) -> R {
        // SAFETY: the string has so many bytes, and by that rule they stay where they are.
        read(unsafe {
            std::slice::from_raw_parts(rb_string_value_ptr(&mut self), self.string_bytes())
        })
    }

    /// To a string.
    pub fn append(self, bytes: &[u8]) {
        // SAFETY: the count is that of the slice.
        unsafe { rb_str_cat(self, bytes.as_ptr(), bytes.len() as c_long) };
    }

    /// Of a module. Ruby will neither free nor move its value.
    pub fn constant(self, name: &CStr) -> Value {
        let value = rb_const_get(self, id(name));
        rb_gc_register_mark_object(value);
        value
    }

    pub fn array_size(self) -> usize {
        const EMBEDDED: usize = 1 << 13;
        let flags = self.word(0);
        if flags & EMBEDDED == 0 { self.word(2) } else { flags >> 15 & 0x7f }
    }

    fn word(self, index: usize) -> usize {
        // SAFETY: this is asked only of objects on Ruby's heap. Each begins with its flags, and
        // strings and arrays have at least three words.
        unsafe { *(self.0 as *const usize).add(index) }
    }

    pub fn call(self, name: Id, arguments: &[Value]) -> Value {
        // SAFETY: the count is that of the slice.
        unsafe { rb_funcallv(self, name, arguments.len() as c_int, arguments.as_ptr()) }
    }
}

pub fn array(values: &[Value]) -> Value {
    // SAFETY: the count is that of the slice.
    unsafe { rb_ary_new_from_values(values.len() as c_long, values.as_ptr()) }
}

pub fn string(bytes: &[u8]) -> Value {
    // SAFETY: the count is that of the slice.
    unsafe { rb_str_new(bytes.as_ptr(), bytes.len() as c_long) }
}

pub fn id(name: &CStr) -> Id {
    // SAFETY: it ends in a zero.
    unsafe { rb_intern(name.as_ptr()) }
}

/// Since the process began.
pub fn allocated_objects() -> usize {
    static NAME: OnceLock<Value> = OnceLock::new();
    rb_gc_stat(*NAME.get_or_init(|| rb_id2sym(id(c"total_allocated_objects"))))
}

/// A constant of `Girb::Recorder`.
pub fn constant(name: &CStr) -> Value {
    // SAFETY: it ends in a zero.
    unsafe { rb_path2class(c"Girb::Recorder".as_ptr()) }.constant(name)
}

/// # Safety
/// `function` takes the receiver and `arity` more values. With -1 it takes a count, a pointer and the receiver.
pub unsafe fn define(owner: Value, name: &CStr, function: *const (), arity: c_int) {
    // SAFETY: as the caller promises.
    unsafe { rb_define_method(owner, name.as_ptr(), function, arity) }
}

/// Has every collection call `mark`.
pub fn at_each_collection(mark: extern "C" fn(*mut c_void)) {
    let kind = Box::leak(Box::new(DataType(c"girb".as_ptr(), mark, [0; 32])));
    // SAFETY: `kind` lives for ever. Ruby marks no object whose data is null, and reads no data itself.
    let object =
        unsafe { rb_data_typed_object_wrap(FALSE, std::ptr::dangling_mut::<u64>().cast(), kind) };
    rb_gc_register_mark_object(object);
}

/// Raises LoadError in a Ruby that lays out its values in another way.
pub fn refuse_unless_known() {
    let is_known_at = |size: usize| {
        // SAFETY: Ruby allocates a string of that size for a null pointer.
        let string = unsafe { rb_str_new(std::ptr::null(), size as c_long) };
        let array = array(&[NIL; 1000][..size]);
        (string.kind(), string.string_bytes()) == (Some(kind::STRING), size)
            && (array.kind(), array.array_size()) == (Some(kind::ARRAY), size)
    };
    let is_known = usize::BITS == 64
        && rb_ary_entry(array(&[]), 0) == NIL
        && rb_obj_frozen_p(NIL) == TRUE
        && rb_id2sym(id(c"new")).is_static_symbol()
        && [0, 3, 70, 1000].into_iter().all(is_known_at);
    if !is_known {
        // SAFETY: the format takes no argument.
        unsafe {
            rb_raise(rb_eLoadError, c"this Ruby lays out its objects in an unknown way".as_ptr())
        }
    }
}

/// State that only the holder of Ruby's global lock touches.
pub struct Global<T>(UnsafeCell<T>);

// SAFETY: Ruby calls the extension from its main Ractor alone, and stops that to collect.
unsafe impl<T> Sync for Global<T> {}

impl<T> Global<T> {
    pub const fn new(value: T) -> Global<T> {
        Global(UnsafeCell::new(value))
    }

    /// `change` must not allocate a Ruby object or run Ruby code, since either can come back here.
    pub fn with<R>(&self, change: impl FnOnce(&mut T) -> R) -> R {
        // SAFETY: by that rule there is no other reference.
        change(unsafe { &mut *self.0.get() })
    }

    /// `read` may allocate, as the collector only reads. It must not run Ruby code.
    pub fn read<R>(&self, read: impl FnOnce(&T) -> R) -> R {
        // SAFETY: by that rule nothing changes it meanwhile.
        read(unsafe { &*self.0.get() })
    }
}
