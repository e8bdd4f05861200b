//! A Ruby extension with faster twins of the recorder's busiest methods. `ruby/lib/girb/recorder/tape.rb`,
//! `shapes.rb` and `table.rb` say what each one does, and do it where this cannot be loaded.
//!
//! It needs no Ruby headers, so one build serves every Ruby. Ruby's global lock guards its state. Ruby may
//! unwind through any function that calls back into it, so none of those holds more than memory.

#![allow(unsafe_code, reason = "Ruby's interface is C's")]

mod methods;
mod pictures;
mod pieces;
mod reel;
mod ruby;
mod shapes;
mod table;

/// Ruby calls this once, as it loads the extension.
#[unsafe(no_mangle)]
extern "C" fn Init_extension() {
    ruby::refuse_unless_known();
    shapes::install();
    table::install();
    methods::install();
}
