//! Steps and their values, as a Ruby process packs them. `ruby/lib/girb/recorder/batch.rb` writes this.
//!
//! A batch is five byte strings. All but the last hold little-endian 64-bit numbers.
//!
//! - **Pieces**: for each unbroken stretch of the log, its position in the process's whole log and its
//!   length, both in numbers. A stretch that is missing between two pieces was dropped.
//! - **Entries**: the pieces' pairs of a key and a reference. The low 26 bits of a key are twice a
//!   site's id, plus one if the site has only begun, or else a [`mark`]. The rest number its call.
//!   A scope's site starts a call: its value is `self`, and the next pair holds the call that it
//!   closes over and its fiber.
//! - **Subjects**: references to values that are sent beside the steps.
//! - **Table**: rows. An object is `0, shape, identity, class, encoding, text length`. A picture is
//!   `1, object, size * 2 + frozen, encoding, text length, count, members…`. A picture that was taken
//!   as the batch was packed begins with 2. `3, reference` is a fact about the batch's objects.
//! - **Texts**: the rows' bytes, one after another.
//!
//! A reference is `integer * 2 + 1`, or twice an object's place among the objects.

mod packing;

use std::ops::Range;

pub const SITE_BITS: u32 = 26;

/// The keys that are no site.
pub mod mark {
    /// The call has ended, in whatever way.
    pub const LEFT: i64 = 1;
    /// The next pair names the fiber.
    pub const RAISED: i64 = 2;
    /// The value is a picture's place among those that begin with 1.
    pub const PICTURE: i64 = 3;
    /// The next pair names a fiber of this thread.
    pub const THREAD: i64 = 4;
    /// Repeats the call's `self`.
    pub const RECEIVER: i64 = 5;
    /// The value is a list that tells what a library did. The next pair names the fiber.
    pub const FACT: i64 = 6;
    pub const COUNT: i64 = 8;
}

pub struct Batch {
    pub(crate) pieces: Vec<Piece>,
    pub(crate) entries: Vec<[i64; 2]>,
    pub(crate) subjects: Vec<i64>,
    pub(crate) standing: Vec<i64>,
    pub(crate) objects: Vec<ObjectRow>,
    pub(crate) pictures: Vec<PictureRow>,
    pub(crate) last_pictures: Vec<PictureRow>,
    pub(crate) members: Vec<i64>,
    texts: Vec<u8>,
}

pub(crate) struct Piece {
    pub position: u64,
    pub entries: Range<usize>,
}

pub(crate) struct ObjectRow {
    pub shape: u8,
    pub identity: i64,
    pub class: u32,
    pub text: TextField,
}

pub(crate) struct PictureRow {
    pub object: u32,
    pub size: u64,
    pub is_frozen: bool,
    pub text: TextField,
    pub members: Range<u32>,
}

pub(crate) struct TextField {
    encoding: Option<u32>,
    bytes: Range<u32>,
}

pub(crate) fn numbers(bytes: &[u8]) -> impl Iterator<Item = i64> {
    bytes.as_chunks().0.iter().copied().map(i64::from_le_bytes)
}

fn pairs(bytes: &[u8]) -> impl Iterator<Item = [i64; 2]> {
    let pairs = bytes.as_chunks::<8>().0.as_chunks::<2>().0;
    pairs.iter().map(|&[first, second]| [i64::from_le_bytes(first), i64::from_le_bytes(second)])
}

fn place(reference: i64) -> Option<u32> {
    u32::try_from(reference / 2).ok().filter(|_| reference & 1 == 0)
}

impl Batch {
    /// Every reference is checked here, and trusted later.
    pub fn decode([pieces, entries, subjects, table, texts]: [&[u8]; 5]) -> Option<Batch> {
        let mut batch = Batch {
            pieces: Vec::new(),
            entries: pairs(entries).collect(),
            subjects: numbers(subjects).collect(),
            standing: Vec::new(),
            objects: Vec::new(),
            pictures: Vec::new(),
            last_pictures: Vec::new(),
            members: Vec::new(),
            texts: texts.to_vec(),
        };
        for [position, length] in pairs(pieces) {
            let start = batch.pieces.last().map_or(0, |piece| piece.entries.end);
            let entries = start..start.checked_add(usize::try_from(length / 2).ok()?)?;
            batch.entries.get(entries.clone())?;
            batch.pieces.push(Piece { position: position.try_into().ok()?, entries });
        }
        let (mut table, mut text_end) = (numbers(table), 0);
        while let Some(kind) = table.next() {
            batch.read_row(kind, &mut table, &mut text_end)?;
        }
        (text_end as usize <= texts.len() && batch.has_valid_references()).then_some(batch)
    }

    /// About how many steps would take as much memory.
    pub(crate) fn weight(&self) -> usize {
        let rows = self.objects.len() + self.pictures.len() + self.last_pictures.len();
        20 + self.entries.len() + rows + (self.members.len() * 8 + self.texts.len()) / 32
    }

    pub(crate) fn bytes(&self, text: &TextField) -> &[u8] {
        &self.texts[text.bytes.start as usize..text.bytes.end as usize]
    }

    /// The name of a text's encoding, or nothing if there is no text.
    pub(crate) fn encoding(&self, text: &TextField) -> &[u8] {
        text.encoding.map_or(&[], |place| self.bytes(&self.objects[place as usize].text))
    }

    fn read_row(
        &mut self,
        kind: i64,
        table: &mut impl Iterator<Item = i64>,
        text_end: &mut u32,
    ) -> Option<()> {
        let mut text = |encoding: i64, length: i64| {
            let start = *text_end;
            *text_end = start.checked_add(length.try_into().ok()?)?;
            Some(TextField { encoding: place(encoding), bytes: start..*text_end })
        };
        if kind == 3 {
            self.standing.push(table.next()?);
            return Some(());
        }
        if kind == 0 {
            let (shape, identity) = (table.next()?.try_into().ok()?, table.next()?);
            let (class, text) = (place(table.next()?)?, text(table.next()?, table.next()?)?);
            self.objects.push(ObjectRow { shape, identity, class, text });
            return Some(());
        }
        let (object, size) = (place(table.next()?)?, u64::try_from(table.next()?).ok()?);
        let (text, first) = (text(table.next()?, table.next()?)?, self.members.len() as u32);
        for _ in 0..table.next()? {
            self.members.push(table.next()?);
        }
        let members = first..self.members.len() as u32;
        let row = PictureRow { object, size: size / 2, is_frozen: size & 1 == 1, text, members };
        if kind == 1 { &mut self.pictures } else { &mut self.last_pictures }.push(row);
        Some(())
    }

    fn has_valid_references(&self) -> bool {
        let exists = |place: u32| (place as usize) < self.objects.len();
        let is_valid =
            |reference: &i64| reference & 1 == 1 || place(*reference).is_some_and(exists);
        let has_encoding = |text: &TextField| text.encoding.is_none_or(exists);
        let is_entry = |&[key, value]: &[i64; 2]| match key {
            mark::PICTURE => usize::try_from(value).is_ok_and(|it| it < self.pictures.len()),
            _ => is_valid(&value),
        };
        let mut pictures = self.pictures.iter().chain(&self.last_pictures);
        self.entries.iter().all(is_entry)
            && self.members.iter().chain(&self.subjects).chain(&self.standing).all(is_valid)
            && self.objects.iter().all(|row| exists(row.class) && has_encoding(&row.text))
            && pictures.all(|row| exists(row.object) && has_encoding(&row.text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(pieces: &[i64], entries: &[i64], table: &[i64]) -> Option<Batch> {
        let [pieces, entries, table]: [Vec<u8>; 3] =
            [pieces, entries, table].map(|it| it.iter().flat_map(|it| it.to_le_bytes()).collect());
        Batch::decode([&pieces, &entries, &[], &table, b"ab"])
    }

    #[test]
    fn what_points_outside_the_batch_is_refused() {
        let object = [0, 6, 8, 0, 1, 2];
        assert!(decode(&[0, 2], &[16, 0], &object).is_some());
        assert!(decode(&[0, 4], &[16, 0], &object).is_none());
        assert!(decode(&[0, 2], &[16, 2], &object).is_none());
        assert!(decode(&[0, 2], &[mark::PICTURE, 0], &object).is_none());
        assert!(decode(&[0, 2], &[16, 0], &[0, 6, 8, 0, 1, 3]).is_none());
        assert!(decode(&[0, 2], &[16, 0], &object[..4]).is_none());
    }
}
