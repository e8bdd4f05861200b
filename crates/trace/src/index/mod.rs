//! Reads batches into a trace: makes calls of the steps, and notes what each step may have changed.

mod changes;
mod objects;

use rustc_hash::FxHashMap;

use crate::batch::{Batch, Piece, SITE_BITS, mark};
use crate::program::{Implication, Jump, Kind, Program, SiteId, Style};
use crate::trace::{Call, CallId, Fiber, Gap, Logged, Loss, Raise, Step, StepId, Trace};
use crate::value::heap::Datum;
use crate::value::{Identity, Value};
use objects::Objects;
pub use objects::shape_numbered;

#[derive(Default)]
pub struct Indexer {
    pub trace: Trace,
    calls: FxHashMap<i64, CallId>,
    fibers: FxHashMap<i64, u32>,
    /// The fiber of the latest step.
    running: u32,
    /// Where the next piece begins, unless some were dropped.
    position: u64,
}

impl Indexer {
    /// Adds the batches of one delivery, whose pieces interleave. Returns the last one's subjects.
    pub fn add(
        &mut self,
        program: &Program,
        batches: &[&Batch],
        loss: impl Fn(&std::ops::Range<u64>) -> Loss,
    ) -> Vec<Identity> {
        let heap = &mut self.trace.heap;
        let tables: Vec<Objects> = batches.iter().map(|batch| Objects::add(heap, batch)).collect();
        let pieces =
            tables.iter().flat_map(|it| it.batch.pieces.iter().map(move |piece| (piece, it)));
        let mut pieces: Vec<_> = pieces.collect();
        pieces.sort_by_key(|(piece, _)| piece.position);
        self.trace.steps.reserve(batches.iter().map(|batch| batch.entries.len()).sum());
        if self.trace.fibers.is_empty() {
            self.trace.fibers.push(Fiber::default());
        }
        for (piece, objects) in pieces {
            if piece.position > self.position {
                let positions = self.position..piece.position;
                self.skip(Gap { before: self.trace.end(), loss: loss(&positions), positions });
            }
            self.read(program, piece, objects);
            self.position = piece.position + piece.entries.len() as u64 * 2;
        }
        let end = self.trace.end();
        tables.iter().for_each(|objects| objects.add_last_pictures(&mut self.trace.heap, end));
        for objects in &tables {
            self.trace.standing.extend(objects.batch.standing.iter().map(|&it| objects.datum(it)));
        }
        let subjects = tables.last().into_iter().flat_map(|objects| {
            objects.batch.subjects.iter().map(|&reference| objects.datum(reference))
        });
        subjects.map(|datum| Value::new(&self.trace.heap, datum, 0).identity()).collect()
    }

    fn skip(&mut self, gap: Gap) {
        self.trace.heap.note_unseen(gap.before);
        self.trace.fibers.iter_mut().for_each(|fiber| fiber.stack.clear());
        self.trace.gaps.push(gap);
    }

    fn read(&mut self, program: &Program, piece: &Piece, objects: &Objects) {
        let mut entries = objects.batch.entries[piece.entries.clone()].iter().zip(0..);
        while let Some((&[key, reference], offset)) = entries.next() {
            let (number, low) = (key >> SITE_BITS, key & ((1 << SITE_BITS) - 1));
            if key == mark::PICTURE {
                let next = self.trace.end();
                objects.add_picture(&mut self.trace.heap, reference as usize, next);
                continue;
            }
            let (site, datum) = (low as SiteId / 2, objects.datum(reference));
            let is_scope = program.contains(site) && matches!(program[site].kind, Kind::Scope(_));
            if is_scope || matches!(low, mark::RAISED | mark::THREAD | mark::FACT) {
                let Some((&[outer, fiber], _)) = entries.next() else { break };
                self.switch_to_numbered(fiber >> 1, (low == mark::THREAD).then_some(datum));
                if low == mark::RAISED {
                    self.raise(program, datum);
                } else if low == mark::FACT {
                    let (at, after) = (self.trace.end(), self.innermost(self.running));
                    self.trace.logged.push(Logged { at, after, datum });
                } else if is_scope {
                    self.trace.positions.push((piece.position + offset * 2, self.trace.end()));
                    self.enter(program, number, outer >> SITE_BITS, site, datum);
                }
            } else if low == mark::LEFT {
                self.leave(program, number);
            } else if low == mark::RECEIVER {
                let call = self.call_numbered(number);
                self.trace.calls[call as usize].receiver = Some(datum);
            } else if program.contains(site) {
                self.step(program, number, site, low & 1 == 1, datum);
            }
        }
    }

    fn call_numbered(&mut self, number: i64) -> CallId {
        *self.calls.entry(number).or_insert_with(|| {
            self.trace.calls.push(Call::default());
            self.trace.calls.len() as CallId - 1
        })
    }

    /// The first fiber to name itself is taken to have made the steps before.
    fn switch_to_numbered(&mut self, number: i64, thread: Option<Datum>) {
        let count = self.fibers.len() as u32;
        let index = *self.fibers.entry(number).or_insert(count);
        self.trace.fibers.resize_with(self.fibers.len(), Fiber::default);
        let fiber = &mut self.trace.fibers[index as usize];
        (fiber.number, fiber.thread) = (number, thread.or(fiber.thread));
        self.switch_to(index);
    }

    fn switch_to(&mut self, fiber: u32) {
        if std::mem::replace(&mut self.running, fiber) != fiber {
            // The one that ran may have been in the middle of any change.
            self.trace.heap.note_unseen(self.trace.end());
        }
    }

    fn stack(&mut self) -> &mut Vec<CallId> {
        &mut self.trace.fibers[self.running as usize].stack
    }

    /// The last step of the call that is running.
    fn innermost(&self, fiber: u32) -> Option<StepId> {
        self.trace.call(*self.trace.fibers[fiber as usize].stack.last()?).last
    }

    fn enter(&mut self, program: &Program, number: i64, outer: i64, site: SiteId, receiver: Datum) {
        let outer = (outer != 0).then(|| self.call_numbered(outer));
        let (id, entry) = (self.call_numbered(number), self.trace.end());
        let thread = self.trace.fibers[self.running as usize].thread;
        let resumer = thread.and_then(|it| self.trace.threads.get(&it)).map(|it| it.running_fiber);
        let called_after = self
            .innermost(self.running)
            .or_else(|| self.waiting_for_block(program, site, outer?))
            .or_else(|| self.innermost(resumer?));
        if let Some(thread) = thread {
            let thread = self.trace.threads.entry(thread).or_default();
            thread.running_fiber = self.running;
            thread.root = thread.root.filter(|_| called_after.is_some()).or(Some(id));
        }
        if let Some(after) = called_after {
            self.trace.callees.entry(after).or_default().push(id);
        }
        changes::before_entry(&mut self.trace, program, called_after, site);
        let call = &mut self.trace.calls[id as usize];
        (call.entry, call.outer, call.called_after) = (Some(entry), outer, called_after);
        (call.fiber, call.receiver) = (Some(self.running), Some(receiver));
        self.stack().push(id);
        self.push(program, id, site, false, receiver);
    }

    /// After a gap no stack is known, but a block still shows whose message is running it.
    fn waiting_for_block(&self, program: &Program, block: SiteId, outer: CallId) -> Option<StepId> {
        let call = Some(self.trace.call(outer)).filter(|call| call.fiber == Some(self.running))?;
        let (last, message) = (call.last?, program[block].parent);
        let is_waiting = !call.has_left && self.trace.under_way(program, last) == Some(message);
        (is_waiting && !program.is_in_loop(message)).then_some(last)
    }

    fn leave(&mut self, program: &Program, number: i64) {
        let Some(&id) = self.calls.get(&number) else { return };
        self.resume(id);
        self.stack().pop();
        let call = &mut self.trace.calls[id as usize];
        call.has_left = true;
        let (raise, last) = (call.raise, call.last);
        if let Some(&parent) = self.stack().last().filter(|_| raise.is_some()) {
            self.trace.calls[parent as usize].raise = raise;
        }
        let Some(last) = last else { return };
        changes::while_running(&mut self.trace, program, last);
        let site = self.trace.step(last).site;
        if program.jump_taking(site).is_some_and(|(_, jump)| jump == Jump::Return)
            && program.scope_of(site).style == Style::Block
            && !self.trace.step(last).is_start
            && let Some(home) = self.trace.outwards(id).last()
            && !self.trace.call(home).has_left
        {
            // If the block is a lambda, the method's next step takes this back.
            self.trace.calls[home as usize].returned = Some(last);
        }
    }

    /// Makes a call the running one. A call whose start was dropped belongs to the fiber that is running.
    fn resume(&mut self, id: CallId) {
        let fiber = *self.trace.calls[id as usize].fiber.get_or_insert(self.running);
        if fiber != self.running {
            self.switch_to(fiber);
            let thread = self.trace.fibers[fiber as usize].thread;
            if let Some(thread) = thread.and_then(|it| self.trace.threads.get_mut(&it)) {
                thread.running_fiber = fiber;
            }
        }
        let stack = self.stack();
        match stack.iter().rposition(|&call| call == id) {
            Some(index) => stack.truncate(index + 1),
            None => stack.push(id),
        }
    }

    fn raise(&mut self, program: &Program, error: Datum) {
        let (at, after) = (self.trace.end(), self.innermost(self.running));
        let error = Value::new(&self.trace.heap, error, at).identity();
        let index = self.trace.raises.len() as u32;
        self.trace.raises.push(Raise { error, at, after, handler: None });
        let Some(after) = after else { return self.trace.heap.note_unseen(at) };
        let call = self.trace.step(after).call;
        self.trace.calls[call as usize].raise = Some(index);
        changes::while_running(&mut self.trace, program, after);
    }

    fn step(&mut self, program: &Program, number: i64, site: SiteId, is_start: bool, datum: Datum) {
        let id = self.call_numbered(number);
        self.resume(id);
        if let Some(thread) = self.trace.fibers[self.running as usize].thread
            && self.trace.call(id).last.is_none()
        {
            self.trace.threads.entry(thread).or_default().running_fiber = self.running;
        }
        let (next, call) = (self.trace.end(), &mut self.trace.calls[id as usize]);
        if (call.raise.is_some() || call.returned.is_some()) && !program.is_in_ensure(site) {
            call.returned = None;
            let raise = call.raise.take().filter(|_| matches!(program[site].kind, Kind::Rescued));
            raise.inspect(|&raise| self.trace.raises[raise as usize].handler = Some(next));
        }
        self.push(program, id, site, is_start, datum);
        let (mut site, mut datum) = (site, datum);
        while let Some(implied) = program[site].implies.as_ref().filter(|_| !is_start) {
            site = implied.site;
            datum = match &implied.value {
                Implication::Same => datum,
                Implication::Integer(integer) => Datum::of_integer(i64::from(*integer)),
                Implication::Symbol(name) => objects::symbol(&mut self.trace.heap, name),
            };
            self.push(program, id, site, false, datum);
        }
    }

    fn push(
        &mut self,
        program: &Program,
        call: CallId,
        site: SiteId,
        is_start: bool,
        datum: Datum,
    ) {
        let (id, last) = (self.trace.end(), self.trace.call(call).last);
        // Across a gap, only a message that was under way, and can be sent but once, is the same one.
        let continues = |&last: &StepId| {
            self.trace.gaps.last().is_none_or(|gap| gap.before <= last)
                || (self.trace.under_way(program, last) == Some(site) && !program.is_in_loop(site))
        };
        let previous = last.filter(continues).unwrap_or(id);
        self.trace.calls[call as usize].last = Some(id);
        self.trace.steps.push(Step { site, call, is_start, previous, datum });
        if !is_start {
            self.trace.by_site.entry(site).or_default().push(id);
            changes::after_step(&mut self.trace, program, id);
        }
    }
}
