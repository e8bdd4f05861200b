//! Events and their values, as the recorder hands them over.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use super::value::{Identity, Shape, Value};

pub struct Batch {
    /// Each event's key, and a reference to its value.
    pub(super) events: Vec<[i64; 2]>,
    pub(super) objects: Vec<Object>,
    pub(super) members: Vec<[i64; 2]>,
    pub(super) texts: Vec<u8>,
    subjects: Vec<i64>,
}

pub(super) struct Object {
    pub shape: Shape,
    pub frozen: bool,
    pub identity: Identity,
    pub class: i64,
    /// Negative if unknown.
    pub size: i64,
    pub text: Range<u32>,
    pub members: Range<u32>,
}

pub fn numbers(bytes: &[u8]) -> impl Iterator<Item = i64> {
    bytes.as_chunks().0.iter().copied().map(i64::from_le_bytes)
}

impl Batch {
    /// Reads what `ValueTable#encode` wrote. Every reference is checked here, and trusted later.
    pub fn decode(events: &[u8], subjects: &[u8], table: &[u8], texts: &[u8]) -> Option<Batch> {
        let mut entries = numbers(events);
        let mut batch = Batch {
            events: Vec::with_capacity(events.len() / 16),
            objects: Vec::new(),
            members: Vec::new(),
            texts: texts.to_vec(),
            subjects: numbers(subjects).collect(),
        };
        batch.events.extend(std::iter::from_fn(|| Some([entries.next()?, entries.next()?])));
        let mut table = numbers(table).peekable();
        while table.peek().is_some() {
            batch.read_object(&mut table)?;
        }
        let count = batch.objects.len() as i64;
        let values = batch.events.iter().map(|event| &event[1]);
        let classes = batch.objects.iter().map(|object| &object.class);
        let mut references = values.chain(classes).chain(batch.members.as_flattened());
        let is_valid =
            |reference: &i64| reference & 1 == 1 || (0..count).contains(&(reference / 2));
        (references.all(is_valid) && batch.subjects.iter().all(is_valid)).then_some(batch)
    }

    /// The values that were sent beside the events.
    pub fn subjects(&self) -> Vec<Value<'_>> {
        self.subjects.iter().map(|&reference| Value::new(self, reference)).collect()
    }

    fn read_object(&mut self, table: &mut impl Iterator<Item = i64>) -> Option<()> {
        let shape = Shape::from_code(table.next()?)?;
        let (id, class, frozen) = (table.next()?, table.next()?, table.next()? == 1);
        let size = table.next()?;
        let text_start = self.objects.last().map_or(0, |previous| previous.text.end);
        let text = text_start..text_start.checked_add(table.next()?.try_into().ok()?)?;
        let bytes = self.texts.get(text.start as usize..text.end as usize)?;
        let identity = match shape {
            Shape::Scalar | Shape::Symbol => {
                let mut hasher = DefaultHasher::new();
                (shape, bytes).hash(&mut hasher);
                Identity::Content(hasher.finish())
            }
            _ => Identity::Object(id),
        };
        let first_member = self.members.len() as u32;
        for _ in 0..table.next()? {
            self.members.push([table.next()?, table.next()?]);
        }
        let members = first_member..self.members.len() as u32;
        self.objects.push(Object { shape, frozen, identity, class, size, text, members });
        Some(())
    }
}
