//! What an expression may hold, as far as can be told without running it.

use crate::listed;

/// Stands for the part of a string that is known only at run time.
pub(super) const HOLE: char = '\u{fffc}';
/// More alternatives than this are not told apart, which bounds the work for each call.
const MAX_ALTERNATIVES: usize = 32;
const MAX_TEXT_BYTES: usize = 8 * 1024;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    Unknown,
    /// The `self` of the stop, which has Kernel's private methods.
    Caller,
    /// An instance of a known class that is none of those below.
    Object,
    /// Of a class that is not known, and named as something that computes or is kept in memory.
    Local,
    /// Named as something that holds values, which may be a hash or a store.
    Holder,
    /// Named as a queue, which may be Ruby's or a broker's.
    Queue,
    /// Something whose purpose is to do work: a service, a job, an importer.
    Service,
    /// What `Marshal.dump` has just made, and is safe to load.
    Dumped,
    /// Data whose methods touch nothing else: a hash, a number, a `StringIO`.
    Memory,
    /// A string or a symbol, with a [`HOLE`] for each unknown part.
    Text(String),
    Path(String),
    /// An array, and what any one of its elements may be.
    List(Box<Value>),
    /// A literal hash, and those of its entries that say how a file is opened or found.
    Options(Vec<(String, Value)>),
    Constant(String),
    /// A method object: its receiver, and its name if that is known.
    Method(Box<Value>, Option<String>),
    /// A database record or a relation.
    Record,
    /// A collection that another object owns, such as `order.items`.
    Collection {
        of_record: bool,
    },
    Database,
    /// A cache, a key-value store or a job queue.
    Store,
    /// The client of a service. One that only its name suggests may be a customer instead.
    Remote {
        certain: bool,
    },
    Socket,
    Uri,
    File,
    Thread,
    /// A template, with the Ruby in it.
    Template(String),
    Either(Vec<Value>),
}

impl Value {
    pub(super) fn text(text: String) -> Self {
        Self::Text(if text.len() > MAX_TEXT_BYTES { HOLE.to_string() } else { text })
    }

    pub(super) fn list_of(element: Self) -> Self {
        // Only one level is kept, so that no value can grow without bound.
        let flat = |value: &Self| match value {
            Self::List(_) | Self::Method(..) | Self::Options(_) => Self::Unknown,
            other => other.clone(),
        };
        Self::List(Box::new(element.map(flat)))
    }

    pub(super) fn either(values: impl IntoIterator<Item = Self>) -> Self {
        let mut distinct = Vec::new();
        for value in values {
            for alternative in value.alternatives() {
                let alternative =
                    if distinct.len() < MAX_ALTERNATIVES { alternative } else { &Self::Unknown };
                if !distinct.contains(alternative) {
                    distinct.push(alternative.clone());
                }
            }
        }
        if distinct.len() > 1 {
            Self::Either(distinct)
        } else {
            distinct.pop().unwrap_or(Self::Unknown)
        }
    }

    pub(super) fn alternatives(&self) -> &[Self] {
        match self {
            Self::Either(values) => values,
            _ => std::slice::from_ref(self),
        }
    }

    pub(super) fn map(&self, change: impl FnMut(&Self) -> Self) -> Self {
        Self::either(self.alternatives().iter().map(change))
    }

    /// What `to_s` may give.
    pub(super) fn spellings(&self) -> Vec<String> {
        let spell = |value: &Self| match value {
            Self::Text(text) | Self::Path(text) => text.clone(),
            _ => HOLE.to_string(),
        };
        self.alternatives().iter().map(spell).collect()
    }

    pub(super) fn to_text(&self) -> Self {
        Self::either(self.spellings().into_iter().map(Self::Text))
    }

    pub(super) fn option(&self, names: &str) -> Option<&Self> {
        let Self::Options(entries) = self else { return None };
        entries.iter().rev().find(|(name, _)| listed(names, name)).map(|(_, value)| value)
    }

    /// Each spelling of this value, combined with each spelling of the other.
    pub(super) fn combine(&self, other: &Self, join: impl Fn(&str, &str) -> String) -> Self {
        let endings = other.spellings();
        let joined =
            |start: &String| Self::either(endings.iter().map(|end| Self::text(join(start, end))));
        Self::either(self.spellings().iter().map(joined))
    }

    /// What a block is given when it is passed to a method of this value.
    pub(super) fn element(&self) -> Self {
        self.map(|value| match value {
            Self::List(element) => (**element).clone(),
            Self::Record | Self::Collection { of_record: true } => Self::Record,
            Self::Store => Self::Store,
            _ => Self::Unknown,
        })
    }
}
