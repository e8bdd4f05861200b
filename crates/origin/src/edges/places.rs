//! Places in a container, and the messages that read one.

use girb_trace::{Does, Shape, StepId, Value};

use super::invocation::Invocation;
use super::past::{Past, Source};

pub enum Place {
    /// As `Value::key` writes it, or an instance variable's name.
    Key(String),
    Index(i64),
    /// After so many elements that are equal to it.
    Nth(usize),
    Any,
}

/// Finds where a value was before it went to a place in a container. Containers are made from
/// containers, so what says how they are made is handed the search that it serves.
pub type Search<'a> = fn(&Past<'a>, Value<'a>, &Place, Value<'a>, StepId) -> Option<Source<'a>>;

/// The container that a message reads from, and where.
pub struct Lookup<'a> {
    /// As it was when the message was sent.
    pub container: Value<'a>,
    pub place: Place,
    /// The key as it was given.
    pub key: Option<Value<'a>>,
}

impl<'a> Lookup<'a> {
    pub fn of(call: &Invocation<'a>) -> Option<Lookup<'a>> {
        let container = call.object.filter(|it| it.is_unique() && it.shape() != Shape::String)?;
        let keys: Vec<Value> = call.positional().iter().map(|key| key.value).collect();
        let at = |place| Some(Lookup { container, place, key: None });
        match (&keys[..], container.shape()) {
            ([first, rest @ ..], _) if call.does(Does::Digs) => {
                let mut lookup = Lookup::by_key(container, *first);
                for key in rest {
                    let Some(inner) = lookup.member().filter(|inner| !inner.is_nil()) else {
                        break;
                    };
                    lookup = Lookup::by_key(inner.at(call.moment.previous?), *key);
                }
                Some(lookup)
            }
            ([key, ..], _) if call.does(Does::ByKey) => Some(Lookup::by_key(container, *key)),
            ([], Shape::Array) if call.does(Does::TakesFirst) => at(Place::Index(0)),
            ([], Shape::Array) if call.does(Does::TakesLast) => at(Place::Index(-1)),
            ([], _) if call.does_any(&[Does::TakesAny, Does::Searches, Does::TakesFirst]) => {
                at(Place::Any)
            }
            ([], Shape::Record | Shape::Object | Shape::Module | Shape::Error) => {
                at(Place::Key(format!(":{}", call.name.trim_end_matches('?'))))
            }
            _ => None,
        }
    }

    pub fn by_key(container: Value<'a>, key: Value<'a>) -> Lookup<'a> {
        let place = match (key.integer(), container.shape()) {
            (Some(index), Shape::Array) => Place::Index(index),
            _ => Place::Key(key.key()),
        };
        Lookup { container, place, key: Some(key) }
    }

    /// What was most likely at the place.
    pub fn member(&self) -> Option<Value<'a>> {
        let container = self.container.guessed();
        match &self.place {
            Place::Key(key) => container.member(key),
            Place::Index(index) => {
                let size = container.size()? as i64;
                let index = usize::try_from(if *index < 0 { size + index } else { *index }).ok()?;
                container.members().nth(index).map(|(_, member)| member)
            }
            Place::Nth(_) | Place::Any => None,
        }
    }

    /// Whether it is certain that the container was too short.
    pub fn is_out_of_range(&self) -> bool {
        let size = self.container.size().unwrap_or(usize::MAX >> 1) as i64;
        matches!(self.place, Place::Index(index) if index >= size || index < -size)
    }
}
