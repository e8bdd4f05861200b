//! The entries that Ruby has not taken yet, the counts of arms, and the places that take no pictures.

use std::os::fd::{AsFd, AsRawFd};

use crate::ruby::{self, Global, NIL, Value};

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

/// A part of the reel.
pub struct Stretch<'a> {
    pub entries: &'a [Value],
    pub pictures: &'a [Value],
    pub texts: &'a [u8],
}

/// A place in the entries, in the pictures and in their texts.
type Cut = [usize; 3];

/// Ruby should take the entries now.
pub struct Turn {
    pub has_opened_files: bool,
}

pub static REEL: Global<Reel> = Global::new(Reel::new());
/// What Ruby code has appended since the reel was last used.
pub static ENTRIES: Global<Value> = Global::new(NIL);

/// Changes the reel, once it has all that came before.
#[inline(always)]
pub fn in_order<R>(change: impl FnOnce(&mut Reel) -> R) -> R {
    let appended = ENTRIES.read(|entries| *entries);
    if appended.array_size() > 0 {
        collect(appended);
    }
    REEL.with(change)
}

#[cold]
fn collect(appended: Value) {
    REEL.with(|reel| reel.entries.extend((0..appended.array_size()).map(|it| appended.at(it))));
    ruby::rb_ary_clear(appended);
}

pub struct Reel {
    pub entries: Vec<Value>,
    /// As `pictures.rs` says.
    pub pictures: Vec<Value>,
    pub texts: Vec<u8>,
    /// Where the chunk before the open one begins, and where the open one does.
    cuts: [Cut; 2],
    chunks: usize,
    /// Something holds on to the open chunk, so it must not be joined to others.
    pub is_held: bool,
    growth: usize,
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
            pictures: Vec::new(),
            texts: Vec::new(),
            cuts: [[0; 3]; 2],
            chunks: 0,
            is_held: false,
            growth: 0,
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
        self.entries.len() - self.cuts[1][0] > CHUNK_ENTRIES
    }

    fn end(&self) -> Cut {
        [self.entries.len(), self.pictures.len(), self.texts.len()]
    }

    /// Ends the open chunk, unless Ruby should take the entries. It must look at the memory whenever `growth` has moved.
    pub fn cut(&mut self, growth: usize) -> Option<Turn> {
        self.chunks += 1;
        let has_grown = std::mem::replace(&mut self.growth, growth) != growth;
        let has_opened_files = self.has_opened_files();
        let is_long = self.entries.len() > JOINED_CHUNKS * CHUNK_ENTRIES;
        if has_grown || has_opened_files || is_long || self.is_held {
            return Some(Turn { has_opened_files });
        }
        (self.cuts, self.fiber) = ([self.cuts[1], self.end()], [NIL; 2]);
        None
    }

    fn has_opened_files(&mut self) -> bool {
        if !self.chunks.is_multiple_of(CHUNKS_PER_DESCRIPTOR_CHECK) {
            return false;
        }
        let Ok(next) = std::io::stderr().as_fd().try_clone_to_owned() else { return true };
        std::mem::replace(&mut self.next_descriptor, next.as_raw_fd()) < next.as_raw_fd()
    }

    /// A hold is on a chunk and the one before it, so whichever may be held come apart from the rest.
    pub fn stretches(&self) -> impl Iterator<Item = Stretch<'_>> {
        let [earlier, open] = if self.is_held { self.cuts } else { [self.cuts[1]; 2] };
        let closed = [[[0; 3], earlier], [earlier, open]].into_iter().filter(|it| it[0] != it[1]);
        closed.chain([[open, self.end()]]).map(|[start, end]| Stretch {
            entries: &self.entries[start[0]..end[0]],
            pictures: &self.pictures[start[1]..end[1]],
            texts: &self.texts[start[2]..end[2]],
        })
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.pictures.clear();
        self.texts.clear();
        (self.cuts, self.is_held, self.fiber) = ([[0; 3]; 2], false, [NIL; 2]);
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
