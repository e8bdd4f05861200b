//! The entries that Ruby has not taken yet, the counts of arms, and the places that take no pictures.

use std::os::fd::{AsFd, AsRawFd};

use crate::ruby::{NIL, Value};

pub const FRAME_STEP: usize = 1 << 26;
/// How many shallow looks a place takes before it rests.
const SHARE: u8 = 8;
const CHUNK_ENTRIES: usize = 384;
/// Ruby takes as long over one chunk as recording it took. So while nothing calls for a closer look,
/// so many go over as one.
const JOINED_CHUNKS: usize = 16;
const CHUNKS_PER_DESCRIPTOR_CHECK: usize = 3;

/// The keys that are no site, as in `entries.rb`.
pub mod mark {
    pub const LEFT: usize = 1;
    pub const PICTURE: usize = 3;
    pub const THREAD: usize = 4;
    pub const RECEIVER: usize = 5;
    pub const FACT: usize = 6;
    pub const COUNT: usize = 8;
}

#[derive(Clone, Copy, Default)]
struct Arm {
    count: usize,
    has_run: bool,
}

/// A place in the source that takes pictures.
#[derive(Clone, Copy, Default)]
struct Place {
    taken: u8,
    is_resting: bool,
}

pub struct Reel {
    pub entries: Vec<Value>,
    /// Where the chunk before the open one begins, and where the open one does.
    cuts: [usize; 2],
    chunks: usize,
    /// Something holds on to the open chunk, so it must not be joined to others.
    pub is_held: bool,
    collections: usize,
    next_descriptor: i32,
    /// The fiber that logged last, and its number. Each chunk names it again.
    pub fiber: [Value; 2],
    pub last_frame: usize,
    arms: Vec<Arm>,
    counted: Vec<usize>,
    places: Vec<Place>,
    used: Vec<usize>,
    pub looks_deep: bool,
}

fn grown_to<T: Clone + Default>(list: &mut Vec<T>, index: usize) -> &mut T {
    if index >= list.len() {
        list.resize(index + 1, T::default());
    }
    &mut list[index]
}

impl Reel {
    pub const fn new() -> Reel {
        Reel {
            entries: Vec::new(),
            cuts: [0; 2],
            chunks: 0,
            is_held: false,
            collections: 0,
            next_descriptor: 0,
            fiber: [NIL; 2],
            last_frame: 0,
            arms: Vec::new(),
            counted: Vec::new(),
            places: Vec::new(),
            used: Vec::new(),
            looks_deep: true,
        }
    }

    pub fn add(&mut self, key: usize, value: Value) {
        self.entries.extend([Value::from_size(key), value]);
    }

    pub fn is_full(&self) -> bool {
        self.entries.len() - self.cuts[1] > CHUNK_ENTRIES
    }

    /// Ends the open chunk, unless Ruby should take the entries now. Returns whether it did.
    /// The log can cost the program memory only once Ruby has collected, or else descriptors.
    pub fn cut(&mut self, collections: usize) -> bool {
        self.chunks += 1;
        let has_collected = std::mem::replace(&mut self.collections, collections) != collections;
        if self.is_held || has_collected || self.chunks >= JOINED_CHUNKS || self.has_opened_files()
        {
            return false;
        }
        self.cuts = [self.cuts[1], self.entries.len()];
        self.fiber = [NIL; 2];
        true
    }

    fn has_opened_files(&mut self) -> bool {
        if !self.chunks.is_multiple_of(CHUNKS_PER_DESCRIPTOR_CHECK) {
            return false;
        }
        let Ok(next) = std::io::stderr().as_fd().try_clone_to_owned() else { return true };
        std::mem::replace(&mut self.next_descriptor, next.as_raw_fd()) < next.as_raw_fd()
    }

    /// A hold is on a chunk and the one before it, so whichever may be held come apart from the rest.
    pub fn pieces(&self) -> impl Iterator<Item = &[Value]> {
        let [earlier, open] = if self.is_held { self.cuts } else { [self.cuts[1]; 2] };
        let (joined, open) = self.entries.split_at(open);
        let (joined, earlier) = joined.split_at(earlier);
        [joined, earlier].into_iter().filter(|piece| !piece.is_empty()).chain([open])
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        (self.cuts, self.chunks, self.is_held, self.fiber) = ([0; 2], 0, false, [NIL; 2]);
    }

    /// The values of the steps, the newest first.
    pub fn latest(&self) -> impl Iterator<Item = Value> {
        let pairs = self.entries.as_chunks().0.iter().rev();
        pairs.filter_map(|&[key, value]| {
            let low = key.size() % FRAME_STEP;
            (low == mark::RECEIVER || low >= mark::COUNT).then_some(value)
        })
    }

    /// Returns whether the arm has never run before.
    pub fn count(&mut self, id: usize) -> bool {
        let arm = grown_to(&mut self.arms, id);
        arm.count += 1;
        if arm.count > 1 {
            return false;
        }
        self.counted.push(id);
        !std::mem::replace(&mut arm.has_run, true)
    }

    /// Each arm that has run since the counts were cleared, with its count.
    pub fn counts(&self) -> impl ExactSizeIterator<Item = [usize; 2]> {
        self.counted.iter().map(|&id| [id, self.arms[id].count])
    }

    pub fn clear_counts(&mut self) {
        self.counted.drain(..).for_each(|id| self.arms[id].count = 0);
    }

    pub fn is_resting(&self, slot: usize) -> bool {
        self.places.get(slot).is_some_and(|place| place.is_resting)
    }

    /// A place of numbers or plain objects rests for good.
    pub fn looked(&mut self, slot: usize, may_have_contents: bool) {
        let place = grown_to(&mut self.places, slot);
        if may_have_contents || place.taken > 0 {
            self.used.extend((place.taken == 0).then_some(slot));
            place.taken = place.taken.saturating_add(1);
        }
        place.is_resting = !(1..SHARE).contains(&place.taken);
    }

    pub fn rest(&mut self, slot: usize) {
        self.looked(slot, true);
        self.places[slot].is_resting = true;
    }

    pub fn wake(&mut self) {
        self.used.drain(..).for_each(|slot| self.places[slot] = Place::default());
    }
}
