//! What one call of the tape is told to log. `ruby/lib/girb/recorder/tape.rb` is the other end.
//!
//! A call takes a run of orders. Each is a key with flags, and then as those say its value, its slot and the
//! other values that its look takes. No number is over 32 bits, as Ruby 3.4 would compile it with `String#to_i`.

use std::fmt;

use crate::batch::SITE_BITS;

/// How many values one look takes.
pub(super) const LOOK: usize = 4;

#[derive(Clone, Default)]
pub(super) struct Order {
    /// Twice a site's id, plus one for its start. With 0 there is no step.
    pub key: u32,
    /// The place that pictures the value. With 0 there is no look.
    pub slot: u32,
    /// Variables that it pictures too.
    pub others: Vec<String>,
    /// If the value is nil, the next slot looks at what it was sought in.
    pub is_lookup: bool,
    /// Without one, it is the value that the call began with.
    pub value: Option<String>,
}

impl Order {
    pub fn step(key: u32, value: &str) -> Order {
        Order { key, value: Some(value.to_owned()), ..Order::default() }
    }
}

/// As further arguments.
impl fmt::Display for Order {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let flags = self.others.len() as u32
            | u32::from(self.is_lookup) << 2
            | u32::from(self.value.is_some()) << 3
            | u32::from(self.slot > 0) << 4;
        write!(formatter, ",{}", self.key | flags << SITE_BITS)?;
        let slot = (self.slot > 0).then(|| self.slot.to_string());
        let mut parts = self.value.iter().chain(&slot).chain(&self.others);
        parts.try_for_each(|it| write!(formatter, ",{it}"))
    }
}
