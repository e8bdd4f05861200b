//! What a method does to its receiver, its arguments and its block, by class and name.
//!
//! A call that the table lacks may change its receiver and its arguments, and depends on all of them.

mod does;
mod rails;
mod table;
mod uses;

use std::sync::LazyLock;

pub use does::{Does, EffectKind};
pub use rails::Convention;
use rustc_hash::FxHashMap;
use table::{Owner, ROWS};
pub use uses::Use;

use crate::value::{Shape, Value};

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Summary(u128);

type Row = (Owner, Summary);

#[derive(Default)]
struct Index {
    names: FxHashMap<&'static str, Vec<Row>>,
    /// By what stands before the `*` and after it.
    patterns: Vec<((&'static str, &'static str), Row)>,
}

/// Set for any method that the table has.
const LISTED: u128 = 1 << 127;

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let mut index = Index::default();
    for &(owner, names, words) in ROWS {
        let mut summary = words.iter().fold(Summary(LISTED), |all, word| all.with(*word));
        if !matches!(owner, Owner::Any | Owner::Module | Owner::Library) {
            summary = summary.with(Does::Contained);
        }
        for name in names.split(' ') {
            match name.split_once('*').filter(|_| !name.trim_matches('*').is_empty()) {
                Some(pattern) => index.patterns.push((pattern, (owner, summary))),
                None => index.names.entry(name).or_default().push((owner, summary)),
            }
        }
    }
    index
});

fn rows(name: &str) -> impl Iterator<Item = Row> + Clone {
    let is_word = name.starts_with(|first: char| first.is_alphabetic() || first == '_');
    let patterns = if is_word { &INDEX.patterns[..] } else { &[] };
    let fitting =
        patterns.iter().filter(|((start, end), _)| name.starts_with(start) && name.ends_with(end));
    INDEX.names.get(name).into_iter().flatten().copied().chain(fitting.map(|(_, row)| *row))
}

fn union(rows: impl Iterator<Item = Row>) -> Summary {
    Summary(rows.fold(0, |all, (_, summary)| all | summary.0))
}

fn owns(owner: Owner, receiver: Value) -> bool {
    let shape = receiver.shape();
    match owner {
        Owner::Any | Owner::Library => false,
        Owner::Enumerable => {
            receiver.is_collection() || shape == Shape::Record || receiver.class() == "Range"
        }
        Owner::Array => shape == Shape::Array,
        Owner::Hash => shape == Shape::Hash,
        Owner::Text => matches!(shape, Shape::String | Shape::Symbol),
        Owner::Scalar => shape == Shape::Scalar,
        Owner::Record => shape == Shape::Record,
        Owner::Instance(class) => receiver.class() == class,
        Owner::Constant(name) => {
            matches!(shape, Shape::Module | Shape::Printed) && receiver.text() == name
        }
        Owner::Module => shape == Shape::Module,
    }
}

impl Summary {
    /// An object of a library is taken to follow the conventions of Ruby's collections, and to do more.
    pub fn of(receiver: Option<Value>, name: &str) -> Summary {
        let rows = rows(name);
        let general = union(rows.clone().filter(|(owner, _)| *owner == Owner::Any));
        let own =
            union(rows.clone().filter(|(owner, _)| receiver.is_some_and(|it| owns(*owner, it))));
        let is_foreign = receiver.is_none_or(|it| {
            matches!(it.shape(), Shape::Object | Shape::Module | Shape::Error | Shape::Record)
        });
        if own.has(Does::Contained) || !is_foreign {
            return Summary(general.0 | own.0);
        }
        let is_convention = |(owner, _): &Row| {
            matches!(owner, Owner::Enumerable | Owner::Array | Owner::Hash | Owner::Library)
        };
        let by_convention = union(rows.filter(is_convention)).without(Does::Contained);
        Summary(general.0 | own.0 | by_convention.0)
    }

    /// All that a method of this name does in any class, for when the receiver is not known.
    pub fn by_name(name: &str) -> Summary {
        union(rows(name).filter(|(owner, _)| !matches!(owner, Owner::Constant(_))))
    }

    /// What a method of a constant does, going by how the constant is written.
    pub fn of_constant(constant: &str, name: &str) -> Summary {
        let is_own = |owner| matches!(owner, Owner::Constant(own) if own == constant);
        union(rows(name).filter(|(owner, _)| is_own(*owner)))
    }

    /// What a method that is being defined in a class of this name replaces.
    pub fn of_class(class: &str, name: &str) -> Summary {
        let own = match class {
            "Array" => Owner::Array,
            "Integer" => Owner::Scalar,
            _ => return Summary::default(),
        };
        union(rows(name).filter(|(owner, _)| *owner == own))
    }

    pub fn has(self, word: Does) -> bool {
        self.0 & (1 << word as u8) != 0
    }

    pub fn has_any(self, words: &[Does]) -> bool {
        words.iter().any(|word| self.has(*word))
    }

    pub fn is_listed(self) -> bool {
        self.0 != 0
    }

    pub fn only_reads(self) -> bool {
        self.has(Does::Contained) && !self.has(Does::Changes)
    }

    pub fn is_arithmetic(self) -> bool {
        self.has(Does::ServesRecorder) && !self.has_any(&[Does::ByKey, Does::Changes])
    }

    pub fn effect(self) -> Option<EffectKind> {
        const EFFECTS: [(Does, EffectKind); 7] = [
            (Does::WritesFile, EffectKind::File),
            (Does::Prints, EffectKind::Output),
            (Does::SetsEnvironment, EffectKind::Environment),
            (Does::SetsThreadLocal, EffectKind::ThreadLocal),
            (Does::Defines, EffectKind::Definition),
            (Does::Locks, EffectKind::Lock),
            (Does::Queues, EffectKind::Queue),
        ];
        EFFECTS.into_iter().find(|(word, _)| self.has(*word)).map(|(_, effect)| effect)
    }

    pub(crate) fn with(self, word: Does) -> Summary {
        Summary(self.0 | (1 << word as u8) | LISTED)
    }

    pub(crate) fn without(self, word: Does) -> Summary {
        Summary(self.0 & !(1 << word as u8))
    }
}

const _: () = assert!((Does::Queues as u8) < 127, "the last word needs a bit of its own");

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::heap::{Description, Heap};

    fn summary(shape: Shape, class: &str, name: &str) -> Summary {
        let mut heap = Heap::default();
        let (class, is_timeless) = (class.as_bytes(), false);
        let datum =
            heap.add(Description { shape, is_timeless, id: 8, class, text: b"", encoding: b"" });
        Summary::of(Some(Value::new(&heap, datum, 0)), name)
    }

    #[test]
    fn one_name_does_different_things_in_different_classes() {
        assert!(summary(Shape::String, "String", "delete").only_reads());
        assert!(summary(Shape::Hash, "Hash", "delete").has(Does::RemovesKey));
        assert!(summary(Shape::Scalar, "Float", "<<").only_reads());
        assert_eq!(summary(Shape::Object, "File", "puts").effect(), Some(EffectKind::File));
    }

    #[test]
    fn a_librarys_object_follows_the_conventions_and_may_do_more() {
        let push = summary(Shape::Object, "Stack", "push");
        assert!(push.has(Does::Adds) && !push.has(Does::Contained));
        assert!(!summary(Shape::Object, "StringIO", "truncate").is_listed());
    }

    #[test]
    fn a_pattern_fits_words_and_no_operators() {
        assert!(Summary::by_name("title=").has(Does::SetsAttribute));
        assert!(Summary::by_name("<=").only_reads() && Summary::by_name("**").only_reads());
    }
}
