//! What one process did: its events, arranged into frames and indexed by what they wrote.

mod batch;
mod value;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use batch::{Batch, numbers};
pub use value::{Identity, Shape, Value, bare, printable, shortened};

use crate::program::{Home, Kind, Name, NodeId, Program, Role, SITE_BITS};

pub type EventId = u32;
pub type FrameId = u32;

const RAISED: i64 = 1;
const TEST_STARTED: i64 = 2;
/// An object costs about as much memory as this many events.
const OBJECT_WEIGHT: usize = 2;

#[derive(Clone, Copy)]
pub struct Event {
    pub node: NodeId,
    pub frame: FrameId,
    /// The node, a call, has only begun.
    pub is_start: bool,
    /// The frame's event before this one, or this one if there is none.
    previous: EventId,
    batch: u16,
    reference: i64,
}

/// One run of a method, block or file.
#[derive(Clone, Default)]
pub struct Frame {
    /// Holds `self`. Missing if the frame began before the oldest event that was kept.
    pub entry: Option<EventId>,
    /// The frame that a block closes over.
    pub outer: Option<FrameId>,
    /// The caller's last event before this frame began.
    pub called_after: Option<EventId>,
    pub last: EventId,
    /// An index into the trace's stacks.
    thread: Option<u32>,
    /// The writes to its variables, by it or by its blocks.
    pub writes: Vec<EventId>,
}

#[derive(Clone)]
pub struct Raise {
    pub error: Identity,
    /// How many events came before.
    pub at: EventId,
    /// The last event of its thread.
    pub after: Option<EventId>,
}

#[derive(Clone, Default)]
pub struct Trace {
    batches: Vec<Arc<Batch>>,
    pub events: Vec<Event>,
    pub frames: Vec<Frame>,
    pub raises: Vec<Raise>,
    /// Where the latest test began.
    pub test_start: EventId,
    /// How many events are missing before the first.
    pub dropped: u64,
    /// The frames that have an entry, in its order.
    entered: Vec<FrameId>,
    frame_numbers: FxHashMap<i64, FrameId>,
    threads: FxHashMap<Identity, u32>,
    /// Each thread's frames that may still be running.
    stacks: Vec<Vec<FrameId>>,
    /// The thread of the latest event.
    running: u32,
    first_seen: FxHashMap<Identity, EventId>,
    changes: FxHashMap<Identity, Vec<EventId>>,
    global_writes: FxHashMap<Name, Vec<EventId>>,
}

fn weight(batch: &Batch) -> usize {
    batch.events.len() + batch.members.len() / 4 + batch.objects.len() * OBJECT_WEIGHT
}

impl Trace {
    /// Adds a batch that follows `dropped` lost events, keeping about `capacity` events in all.
    pub fn extend(&mut self, program: &Program, batch: Arc<Batch>, dropped: u64, capacity: usize) {
        let total = self.batches.iter().chain([&batch]).map(|it| weight(it)).sum::<usize>();
        // A write may hide in a gap, so nothing before one can be trusted.
        if dropped > 0 || total > capacity || self.batches.len() == usize::from(u16::MAX) {
            let mut room =
                if dropped > 0 { 0 } else { (capacity / 2).saturating_sub(weight(&batch)) };
            let mut older = std::mem::take(&mut self.batches);
            let newest = older.iter().rev().take(usize::from(u16::MAX / 2));
            let kept = newest.map_while(|it| room.checked_sub(weight(it)).map(|left| room = left));
            let kept = older.split_off(older.len() - kept.count());
            let forgotten: usize = older.into_iter().map(|batch| batch.events.len()).sum();
            *self =
                Trace { dropped: self.dropped + dropped + forgotten as u64, ..Trace::default() };
            kept.into_iter().for_each(|batch| self.index(program, batch));
        }
        self.index(program, batch);
    }

    pub fn event(&self, id: EventId) -> &Event {
        &self.events[id as usize]
    }

    pub fn frame(&self, id: FrameId) -> &Frame {
        &self.frames[id as usize]
    }

    pub fn end(&self) -> EventId {
        self.events.len() as EventId
    }

    pub fn value(&self, id: EventId) -> Value<'_> {
        let event = self.event(id);
        Value::new(&self.batches[usize::from(event.batch)], event.reference)
    }

    pub fn previous(&self, id: EventId) -> Option<EventId> {
        Some(self.event(id).previous).filter(|&previous| previous != id)
    }

    /// An event and those before it in its frame, latest first.
    pub fn back_from(&self, id: Option<EventId>) -> impl Iterator<Item = EventId> {
        std::iter::successors(id, |&id| self.previous(id))
    }

    pub fn self_of(&self, frame: FrameId) -> Option<Value<'_>> {
        self.frame(frame).entry.map(|entry| self.value(entry))
    }

    /// The frame that holds a variable which is so many blocks outwards.
    pub fn owner(&self, frame: FrameId, depth: u32) -> Option<FrameId> {
        (0..depth).try_fold(frame, |frame, _| self.frame(frame).outer)
    }

    /// The frames that began between two events.
    pub fn entered_between(&self, after: EventId, before: EventId) -> &[FrameId] {
        let count = |limit| self.entered.partition_point(|&id| self.frame(id).entry < Some(limit));
        &self.entered[count(after + 1)..count(before.max(after + 1))]
    }

    /// The frames that a thread was last seen in, outermost first.
    pub fn frames_of_thread(&self, thread: Value) -> &[FrameId] {
        // In a loop that enters no frame, no thread names itself.
        let index = self.threads.get(&thread.identity()).or(self.threads.is_empty().then_some(&0));
        index.and_then(|&index| self.stacks.get(index as usize)).map_or(&[], Vec::as_slice)
    }

    pub fn first_seen(&self, value: Value) -> Option<EventId> {
        self.first_seen.get(&value.identity()).copied()
    }

    /// The calls and assignments that changed an object before an event.
    pub fn changes(&self, object: Value, before: EventId) -> &[EventId] {
        earlier(self.changes.get(&object.identity()).map_or(&[], Vec::as_slice), before)
    }

    pub fn global_writes(&self, name: &str, before: EventId) -> &[EventId] {
        earlier(self.global_writes.get(name).map_or(&[], Vec::as_slice), before)
    }

    /// The call or other operation that a frame is in after this event.
    pub fn under_way(&self, program: &Program, id: EventId) -> Option<NodeId> {
        let event = self.event(id);
        if event.is_start { Some(event.node) } else { program.consumer_of(event.node) }
    }

    fn index(&mut self, program: &Program, batch: Arc<Batch>) {
        self.batches.push(batch.clone());
        if self.stacks.is_empty() {
            self.stacks.push(Vec::new());
        }
        self.events.reserve(batch.events.len());
        let mut events = batch.events.iter();
        while let Some(&[key, reference]) = events.next() {
            let (number, site) = (key >> SITE_BITS, key & ((1 << SITE_BITS) - 1));
            let node = Program::node_of_key(key);
            let is_mark = matches!(site, RAISED | TEST_STARTED);
            if !is_mark && !program.contains(node) {
                continue;
            }
            if !is_mark && !matches!(program[node].kind, Kind::Scope(_)) {
                let frame = self.resume(number);
                self.push(frame, node, site & 1 == 1, reference);
                if site & 1 == 0 {
                    self.complete(program, frame, node, reference);
                }
                continue;
            }
            // These are followed by the frame that they close over, and their thread.
            let Some(&[outer, thread]) = events.next() else { break };
            let thread = self.thread_index(Value::new(&batch, thread).identity());
            match site {
                RAISED => self.note_raise(thread, Value::new(&batch, reference).identity()),
                TEST_STARTED => {
                    self.test_start = self.end();
                    self.stacks[thread as usize].clear();
                }
                _ => {
                    let frame = self.enter(program, number, outer >> SITE_BITS, thread);
                    self.push(frame, node, false, reference);
                }
            }
        }
    }

    /// The first thread to name itself is taken to have made the events before.
    fn thread_index(&mut self, thread: Identity) -> u32 {
        let count = self.threads.len() as u32;
        self.running = *self.threads.entry(thread).or_insert(count);
        self.stacks.resize_with(self.threads.len(), Vec::new);
        self.running
    }

    fn frame_numbered(&mut self, number: i64) -> FrameId {
        *self.frame_numbers.entry(number).or_insert_with(|| {
            self.frames.push(Frame { last: EventId::MAX, ..Frame::default() });
            self.frames.len() as FrameId - 1
        })
    }

    /// No event marks a return. A frame that logs again shows that those above it have ended.
    fn resume(&mut self, number: i64) -> FrameId {
        let id = self.frame_numbered(number);
        // A frame whose entry was dropped is older than all the others of the thread that is running.
        self.running = *self.frames[id as usize].thread.get_or_insert_with(|| {
            self.stacks[self.running as usize].clear();
            self.running
        });
        let stack = &mut self.stacks[self.running as usize];
        match stack.iter().rposition(|&frame| frame == id) {
            Some(position) => stack.truncate(position + 1),
            None => stack.push(id),
        }
        id
    }

    fn enter(&mut self, program: &Program, number: i64, outer: i64, thread: u32) -> FrameId {
        let mut called_after = None;
        while let (None, Some(&top)) = (called_after, self.stacks[thread as usize].last()) {
            let last = self.frame(top).last;
            called_after = self.under_way(program, last).map(|_| last);
            if called_after.is_none() {
                self.stacks[thread as usize].pop();
            }
        }
        let outer = (outer != 0).then(|| self.frame_numbered(outer));
        let (id, entry) = (self.frame_numbered(number), Some(self.end()));
        let frame = &mut self.frames[id as usize];
        *frame =
            Frame { entry, outer, called_after, thread: Some(thread), ..std::mem::take(frame) };
        self.entered.push(id);
        self.stacks[thread as usize].push(id);
        id
    }

    fn push(&mut self, frame: FrameId, node: NodeId, is_start: bool, reference: i64) {
        let id = self.end();
        let previous = std::mem::replace(&mut self.frames[frame as usize].last, id).min(id);
        let batch = self.batches.len() as u16 - 1;
        self.events.push(Event { node, frame, is_start, previous, batch, reference });
    }

    /// Indexes the event that was just added, and adds those that it implies.
    fn complete(
        &mut self,
        program: &Program,
        frame: FrameId,
        mut node: NodeId,
        mut reference: i64,
    ) {
        self.note_effects(program);
        while let Some(implied) = program[node].implies {
            node = implied.node;
            reference = implied.value.map_or(reference, |integer| i64::from(integer) * 2 + 1);
            self.push(frame, node, false, reference);
            self.note_effects(program);
        }
    }

    fn note_raise(&mut self, thread: u32, error: Identity) {
        let top = self.stacks[thread as usize].last();
        let after = top.map(|&frame| self.frame(frame).last);
        self.raises.push(Raise { error, at: self.end(), after });
    }

    fn note_effects(&mut self, program: &Program) {
        let id = self.end() - 1;
        let Event { node, frame, .. } = *self.event(id);
        let value = self.value(id);
        if value.is_unique() {
            self.first_seen.entry(value.identity()).or_insert(id);
        }
        let changed = match program[node].written() {
            Some((_, Home::Instance)) => self.self_of(frame),
            Some((_, Home::Local(depth))) => {
                if let Some(owner) = self.owner(frame, depth) {
                    self.frames[owner as usize].writes.push(id);
                }
                None
            }
            Some((name, _)) => {
                self.global_writes.entry(name.into()).or_default().push(id);
                None
            }
            None if program[node].call().is_some_and(|call| call.mutates()) => {
                self.receiver_of(program, id)
            }
            None => None,
        };
        if let Some(object) = changed.filter(|object| object.is_unique()) {
            self.changes.entry(object.identity()).or_default().push(id);
        }
    }

    fn receiver_of(&self, program: &Program, call: EventId) -> Option<Value<'_>> {
        let Event { node, frame, .. } = *self.event(call);
        let first = program.children(node).next();
        let Some(receiver) = first.filter(|&it| program[it].role == Role::Receiver) else {
            return self.self_of(frame);
        };
        let mut operands = self.back_from(self.previous(call)).map(|id| (id, self.event(id).node));
        let (id, found) =
            operands.find(|&(_, it)| it < program[receiver].end || it >= program[node].end)?;
        program.is_within(found, receiver).then(|| self.value(id))
    }
}

pub fn earlier(events: &[EventId], before: EventId) -> &[EventId] {
    &events[..events.partition_point(|&event| event < before)]
}
