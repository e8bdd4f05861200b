//! Every object of a trace, with the pictures that were taken of it and the steps that may have changed it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::text::Text;

/// A step's place in its trace, counting from 0.
pub type StepId = u32;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shape {
    /// nil, a boolean or a number.
    Scalar,
    Symbol,
    String,
    Array,
    Hash,
    /// A Struct or a Data.
    Record,
    Module,
    /// Known by its text, such as a Date.
    Printed,
    Error,
    Object,
}

/// What tells a value from all others in its process.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Identity {
    Integer(i64),
    Content(u64),
    Object(i64),
}

/// An integer times two plus one, or twice the index of an object.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Datum(pub i64);

impl Datum {
    pub fn of_integer(integer: i64) -> Datum {
        Datum(integer * 2 + 1)
    }

    pub fn integer(self) -> Option<i64> {
        (self.0 & 1 == 1).then_some(self.0 >> 1)
    }

    fn index(self) -> Option<usize> {
        (self.0 & 1 == 0).then_some(self.0 as usize / 2)
    }
}

#[derive(Clone)]
pub struct StoredText {
    bytes: Range<u32>,
    encoding: u32,
}

pub struct Object {
    pub shape: Shape,
    /// Its members never change, as those of a Data.
    pub is_timeless: bool,
    pub identity: Identity,
    class: u32,
    pub text: StoredText,
    pub first_seen: Option<StepId>,
    pub sittings: Vec<Sitting>,
}

/// One taking of a picture.
#[derive(Clone, Copy)]
pub struct Sitting {
    pub picture: u32,
    /// The last step before it.
    pub after: StepId,
    /// The object may have changed since that step.
    pub is_late: bool,
}

pub struct Picture {
    /// Elements, pairs or instance variables; for a string, bytes.
    pub size: u64,
    pub is_frozen: bool,
    pub text: StoredText,
    members: Range<u32>,
}

#[derive(Default)]
pub struct History {
    /// The steps that changed it.
    pub changes: Vec<StepId>,
    /// The calls that it was given to, of which nothing is known.
    pub touches: Vec<StepId>,
    /// The steps just before which it may have changed. These include the others.
    pub disturbances: Vec<StepId>,
}

#[derive(Default)]
pub struct Heap {
    objects: Vec<Object>,
    by_identity: FxHashMap<Identity, Datum>,
    pictures: Vec<Picture>,
    members: Vec<Datum>,
    bytes: Vec<u8>,
    names: Vec<String>,
    by_name: FxHashMap<Vec<u8>, u32>,
    histories: FxHashMap<Datum, History>,
    /// The steps just before which code ran that was not recorded. It may have changed any object.
    unseen: Vec<StepId>,
}

/// What is known of an object for all time.
pub struct Description<'a> {
    pub shape: Shape,
    pub is_timeless: bool,
    pub id: i64,
    pub class: &'a [u8],
    pub text: &'a [u8],
    pub encoding: &'a [u8],
}

pub struct Contents<'a> {
    pub size: u64,
    pub is_frozen: bool,
    pub text: &'a [u8],
    pub encoding: &'a [u8],
    pub members: &'a [Datum],
}

fn push_once(steps: &mut Vec<StepId>, step: StepId) {
    if steps.last() != Some(&step) {
        steps.push(step);
    }
}

/// Whether any of `steps` is later than `after`, and no later than `until`.
fn any_between(steps: &[StepId], after: StepId, until: StepId) -> bool {
    steps.get(steps.partition_point(|&step| step <= after)).is_some_and(|&step| step <= until)
}

impl Heap {
    pub fn add(&mut self, description: Description) -> Datum {
        let Description { shape, is_timeless, id, class, text, encoding } = description;
        let identity = if matches!(shape, Shape::Scalar | Shape::Symbol) {
            let mut hasher = DefaultHasher::new();
            (shape, text).hash(&mut hasher);
            Identity::Content(hasher.finish())
        } else {
            Identity::Object(id)
        };
        if let Some(&known) = self.by_identity.get(&identity) {
            return known;
        }
        let datum = Datum(self.objects.len() as i64 * 2);
        let (class, text) = (self.name(class), self.store(text, encoding));
        let (first_seen, sittings) = (None, Vec::new());
        self.objects.push(Object {
            shape,
            is_timeless,
            identity,
            class,
            text,
            first_seen,
            sittings,
        });
        self.by_identity.insert(identity, datum);
        datum
    }

    /// `next` is the step that has yet to come.
    pub fn add_picture(&mut self, of: Datum, contents: Contents, next: StepId, is_late: bool) {
        let (Some(index), Some(after)) = (of.index(), next.checked_sub(1)) else { return };
        let is_late = is_late || !self.is_quiet(of, after, next);
        let previous = self.objects[index].sittings.last().map(|sitting| sitting.picture);
        let picture = previous.filter(|&it| self.shows(it, &contents)).unwrap_or_else(|| {
            let Contents { size, is_frozen, text, encoding, members } = contents;
            let (text, first) = (self.store(text, encoding), self.members.len() as u32);
            self.members.extend(members);
            let members = first..self.members.len() as u32;
            self.pictures.push(Picture { size, is_frozen, text, members });
            self.pictures.len() as u32 - 1
        });
        self.objects[index].sittings.push(Sitting { picture, after, is_late });
    }

    pub fn note_seen(&mut self, datum: Datum, step: StepId) {
        if let Some(index) = datum.index() {
            self.objects[index].first_seen.get_or_insert(step);
        }
    }

    pub fn note_change(&mut self, datum: Datum, step: StepId) {
        push_once(&mut self.histories.entry(datum).or_default().changes, step);
        self.note_disturbance(datum, step);
    }

    pub fn note_touch(&mut self, datum: Datum, step: StepId) {
        push_once(&mut self.histories.entry(datum).or_default().touches, step);
        self.note_disturbance(datum, step);
    }

    pub fn note_disturbance(&mut self, datum: Datum, step: StepId) {
        push_once(&mut self.histories.entry(datum).or_default().disturbances, step);
    }

    pub fn note_unseen(&mut self, step: StepId) {
        push_once(&mut self.unseen, step);
    }

    pub fn find(&self, identity: Identity) -> Option<Datum> {
        match identity {
            Identity::Integer(integer) => Some(Datum::of_integer(integer)),
            _ => self.by_identity.get(&identity).copied(),
        }
    }

    pub fn object(&self, datum: Datum) -> Option<&Object> {
        datum.index().map(|index| &self.objects[index])
    }

    pub fn history(&self, datum: Datum) -> Option<&History> {
        self.histories.get(&datum)
    }

    pub fn class_of(&self, object: &Object) -> &str {
        &self.names[object.class as usize]
    }

    pub fn text(&self, text: &StoredText) -> Text<'_> {
        let bytes = &self.bytes[text.bytes.start as usize..text.bytes.end as usize];
        Text { bytes, encoding: &self.names[text.encoding as usize], is_cut: false }
    }

    pub fn members(&self, picture: &Picture) -> &[Datum] {
        &self.members[picture.members.start as usize..picture.members.end as usize]
    }

    pub fn picture(&self, sitting: Sitting) -> &Picture {
        &self.pictures[sitting.picture as usize]
    }

    /// The picture that is true of an object at a step, if there is one.
    ///
    /// A picture holds for as long as nothing runs that could change the object, in both directions. For
    /// a string it is enough that the pictures on both sides agree, and that no call was given it.
    pub fn picture_at(&self, datum: Datum, step: StepId) -> Option<&Picture> {
        let object = self.object(datum)?;
        let fuller = |left: &&Picture, right: &&Picture| self.extent(left).cmp(&self.extent(right));
        let (earlier, later) =
            object.sittings.split_at(object.sittings.partition_point(|it| it.after < step));
        let ends = [earlier.last(), later.first(), later.last()].into_iter().flatten();
        if object.is_timeless || earlier.last().is_some_and(|it| self.picture(*it).is_frozen) {
            return ends.map(|it| self.picture(*it)).max_by(fuller);
        }
        let own = later.iter().take_while(|it| it.after == step && !it.is_late);
        if let Some(own) = own.map(|it| self.picture(*it)).max_by(fuller) {
            return Some(own);
        }
        let (before, after) = (earlier.last().filter(|it| !it.is_late), later.first());
        let still = before.filter(|it| self.is_quiet(datum, it.after, step));
        let already = after.filter(|it| !it.is_late && self.is_quiet(datum, step, it.after));
        match [still, already].map(|it| it.map(|it| self.picture(*it))) {
            [Some(still), Some(already)] => {
                self.agree(still, already).then(|| std::cmp::max_by(already, still, fuller))
            }
            [Some(only), None] | [None, Some(only)] => Some(only),
            [None, None] => {
                let (before, after) = (*before?, *after?);
                let picture = self.picture(before);
                let until = after.after + StepId::from(after.is_late);
                (object.shape == Shape::String
                    && picture.size > 0
                    && self.is_untouched(datum, before.after, until)
                    && self.agree(picture, self.picture(after)))
                .then_some(picture)
            }
        }
    }

    /// The best guess where no picture is sure: the fullest of those taken nearest in time.
    pub fn picture_near(&self, datum: Datum, step: StepId) -> Option<&Picture> {
        let sittings = &self.object(datum)?.sittings;
        let (earlier, later) = sittings.split_at(sittings.partition_point(|it| it.after < step));
        let unchanged = later.first().filter(|it| self.is_untouched(datum, step, it.after));
        let nearest = self.picture_at(datum, step).or_else(|| {
            unchanged.or(earlier.last()).or(later.first()).map(|it| self.picture(*it))
        })?;
        let last = self.picture(*sittings.last()?);
        let is_fuller = self.agree(nearest, last) && self.extent(last) > self.extent(nearest);
        Some(if is_fuller { last } else { nearest })
    }

    /// Whether two pictures show the same, as far as both go.
    pub fn agree(&self, left: &Picture, right: &Picture) -> bool {
        let (own, other) = (self.text(&left.text), self.text(&right.text));
        left.size == right.size
            && own.encoding == other.encoding
            && own.bytes.iter().zip(other.bytes).all(|(left, right)| left == right)
            && self.members(left).iter().zip(self.members(right)).all(|(left, right)| left == right)
    }

    fn extent(&self, picture: &Picture) -> usize {
        picture.members.len() + picture.text.bytes.len()
    }

    fn is_untouched(&self, datum: Datum, after: StepId, until: StepId) -> bool {
        self.history(datum).is_none_or(|it| !any_between(&it.disturbances, after, until))
    }

    fn is_quiet(&self, datum: Datum, after: StepId, until: StepId) -> bool {
        self.is_untouched(datum, after, until) && !any_between(&self.unseen, after, until)
    }

    fn shows(&self, picture: u32, contents: &Contents) -> bool {
        let picture = &self.pictures[picture as usize];
        let text = self.text(&picture.text);
        (picture.size, picture.is_frozen) == (contents.size, contents.is_frozen)
            && (text.bytes, text.encoding.as_bytes()) == (contents.text, contents.encoding)
            && self.members(picture) == contents.members
    }

    fn store(&mut self, text: &[u8], encoding: &[u8]) -> StoredText {
        let start = self.bytes.len() as u32;
        self.bytes.extend(text);
        StoredText { bytes: start..self.bytes.len() as u32, encoding: self.name(encoding) }
    }

    fn name(&mut self, name: &[u8]) -> u32 {
        if let Some(&known) = self.by_name.get(name) {
            return known;
        }
        self.names.push(String::from_utf8_lossy(name).into_owned());
        self.by_name.insert(name.to_vec(), self.names.len() as u32 - 1);
        self.names.len() as u32 - 1
    }
}
