//! A batch as a saved run holds it: packed as Ruby sent it, once its texts have been gone through.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_bytes::{ByteBuf, Bytes};

use super::{Batch, ObjectRow, TextField, mark};

impl Batch {
    pub(crate) fn empty() -> Batch {
        Batch::decode([&[]; 5]).expect("nothing is out of place")
    }

    /// A copy in which some texts are others. `replacement` is given the place of the object that a
    /// text belongs to. With nothing to replace there is no copy.
    pub(crate) fn with_texts<'a>(
        &'a self,
        mut replacement: impl FnMut(u32, &'a [u8]) -> Option<Vec<u8>>,
    ) -> Option<Batch> {
        let objects = self.objects.iter().zip(0..).map(|(row, place)| (place, &row.text));
        let pictures = self.pictures.iter().chain(&self.last_pictures);
        let texts = objects.chain(pictures.map(|row| (row.object, &row.text)));
        let replaced = texts.enumerate().filter(|(_, (_, text))| !text.bytes.is_empty());
        let replaced: Vec<_> = replaced
            .filter_map(|(row, (place, text))| Some((row, replacement(place, self.bytes(text))?)))
            .collect();
        if replaced.is_empty() {
            return None;
        }
        let parts = self.pack(&replaced);
        Some(Batch::decode(parts.each_ref().map(Vec::as_slice)).expect("it was just packed"))
    }

    /// A copy in which some small integers are known only by a text, as large ones are.
    pub(crate) fn with_integers(
        &self,
        mut text_for: impl FnMut(i64) -> Option<String>,
    ) -> Option<Batch> {
        const SCALAR: u8 = 0;
        const MODULE: u8 = 6;
        let mut copy = Batch::decode(self.pack(&[]).each_ref().map(Vec::as_slice))?;
        let Batch { entries, members, objects, texts, .. } = &mut copy;
        let class = objects.len() as u32;
        let mut add = |shape, text: &str| {
            let start = texts.len() as u32;
            texts.extend(text.bytes());
            let text = TextField { encoding: None, bytes: start..texts.len() as u32 };
            // Ruby gives no object a negative id.
            objects.push(ObjectRow { shape, identity: -1, class, text });
            reference(objects.len() as u32 - 1)
        };
        add(MODULE, "Integer");
        let values =
            entries.iter_mut().filter(|[key, _]| *key != mark::PICTURE).map(|[_, value]| value);
        let mut known = rustc_hash::FxHashMap::default();
        for value in values.chain(members).filter(|value| **value & 1 == 1) {
            let own = *value;
            *value = *known
                .entry(own)
                .or_insert_with(|| text_for(own >> 1).map_or(own, |it| add(SCALAR, &it)));
        }
        (copy.objects.len() as u32 > class + 1).then_some(copy)
    }

    /// `replaced` has other texts for some rows, in their order: objects, pictures, last pictures.
    fn pack(&self, replaced: &[(usize, Vec<u8>)]) -> [Vec<u8>; 5] {
        let (mut table, mut texts) = (Vec::new(), Vec::with_capacity(self.texts.len()));
        let (mut rows, mut replaced) = (0.., replaced.iter().peekable());
        let mut add_text = |text: &TextField| {
            let row = rows.next();
            let other = replaced.next_if(|(own, _)| Some(*own) == row);
            let bytes = other.map_or(self.bytes(text), |(_, bytes)| bytes);
            texts.extend_from_slice(bytes);
            [text.encoding.map_or(1, reference), bytes.len() as i64]
        };
        for row in &self.objects {
            table.extend([0, row.shape.into(), row.identity, reference(row.class)]);
            table.extend(add_text(&row.text));
        }
        for (kind, pictures) in [(1, &self.pictures), (2, &self.last_pictures)] {
            for row in pictures {
                let [encoding, length] = add_text(&row.text);
                // A string that was whole must not seem cut, nor the other way round.
                let size = (row.size as i64 + length - row.text.bytes.len() as i64).max(0);
                let members = &self.members[row.members.start as usize..row.members.end as usize];
                table.extend([kind, reference(row.object), size * 2 + i64::from(row.is_frozen)]);
                table.extend([encoding, length, members.len() as i64]);
                table.extend(members);
            }
        }
        table.extend(self.standing.iter().flat_map(|&fact| [3, fact]));
        let pieces =
            self.pieces.iter().flat_map(|it| [it.position as i64, it.entries.len() as i64 * 2]);
        let pieces: Vec<i64> = pieces.collect();
        [
            bytes(&pieces),
            bytes(self.entries.as_flattened()),
            bytes(&self.subjects),
            bytes(&table),
            texts,
        ]
    }
}

fn reference(place: u32) -> i64 {
    i64::from(place) * 2
}

fn bytes(numbers: &[i64]) -> Vec<u8> {
    numbers.iter().map(|number| number.to_le_bytes()).collect::<Vec<_>>().into_flattened()
}

impl Serialize for Batch {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.pack(&[]).map(ByteBuf::from).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Batch {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Batch, D::Error> {
        let parts = <[&Bytes; 5]>::deserialize(deserializer)?;
        Batch::decode(parts.map(|part| &**part))
            .ok_or_else(|| de::Error::custom("steps refer to what is not there"))
    }
}
