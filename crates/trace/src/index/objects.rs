//! Moves a batch's objects and pictures to the heap.

use crate::batch::{Batch, PictureRow};
use crate::text::UTF_8;
use crate::value::Shape;
use crate::value::heap::{Contents, Datum, Description, Heap, StepId};

/// By their numbers in `shapes.rb`. The last is a Data.
const SHAPES: [Shape; 11] = {
    use Shape::*;
    [Scalar, Symbol, String, Array, Hash, Record, Module, Printed, Error, Object, Record]
};

pub fn shape_numbered(number: u8) -> Shape {
    SHAPES.get(usize::from(number)).copied().unwrap_or(Shape::Object)
}

/// A batch, and where each of its objects is in the heap.
pub struct Objects<'a> {
    pub batch: &'a Batch,
    data: Vec<Datum>,
}

impl<'a> Objects<'a> {
    pub fn add(heap: &mut Heap, batch: &'a Batch) -> Objects<'a> {
        let data = batch.objects.iter().map(|row| {
            heap.add(Description {
                shape: shape_numbered(row.shape),
                is_timeless: usize::from(row.shape) == SHAPES.len() - 1,
                id: row.identity,
                class: batch.bytes(&batch.objects[row.class as usize].text),
                text: batch.bytes(&row.text),
                encoding: batch.encoding(&row.text),
            })
        });
        Objects { batch, data: data.collect() }
    }

    pub fn datum(&self, reference: i64) -> Datum {
        if reference & 1 == 1 { Datum(reference) } else { self.data[reference as usize / 2] }
    }

    pub fn add_picture(&self, heap: &mut Heap, index: usize, next: StepId) {
        self.add_row(heap, &self.batch.pictures[index], next, false);
    }

    pub fn add_last_pictures(&self, heap: &mut Heap, next: StepId) {
        self.batch.last_pictures.iter().for_each(|row| self.add_row(heap, row, next, true));
    }

    fn add_row(&self, heap: &mut Heap, row: &PictureRow, next: StepId, is_late: bool) {
        let members = &self.batch.members[row.members.start as usize..row.members.end as usize];
        let members: Vec<Datum> = members.iter().map(|&member| self.datum(member)).collect();
        let contents = Contents {
            size: row.size,
            is_frozen: row.is_frozen,
            text: self.batch.bytes(&row.text),
            encoding: self.batch.encoding(&row.text),
            members: &members,
        };
        heap.add_picture(self.data[row.object as usize], contents, next, is_late);
    }
}

pub fn symbol(heap: &mut Heap, name: &str) -> Datum {
    let (class, text, encoding) = (&b"Symbol"[..], name.as_bytes(), UTF_8.as_bytes());
    heap.add(Description { shape: Shape::Symbol, is_timeless: false, id: 0, class, text, encoding })
}
