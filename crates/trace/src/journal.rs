//! A process's tests, and how often each arm ran. `ruby/lib/girb/recorder/segments.rb` writes this.
//!
//! A journal is little-endian 64-bit numbers, in records. `0, n`, then `n` pairs of an arm and a count,
//! are the runs since the record before. `1, number, position, fiber` begins a test, which takes the next
//! of the names that come with the journal. `2, number, position, outcome` ends one.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::batch::numbers;
use crate::program::ArmId;
use crate::request::Request;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Outcome {
    Passed,
    Failed,
    Skipped,
    /// The process ended in it.
    Unfinished,
}

/// One test, or a request that failed.
#[derive(Debug, Clone)]
pub struct Segment {
    /// Unique in its process.
    pub number: u32,
    pub name: String,
    /// Missing while it runs.
    pub outcome: Option<Outcome>,
    /// In the process's whole log. Tests on other threads may have steps there too.
    pub positions: Range<u64>,
    /// The `object_id` of the fiber that ran it.
    pub fiber: i64,
    /// How often each arm ran while it did, by arm. A very large suite keeps this only for its failures.
    pub counts: Option<Vec<(ArmId, u64)>>,
    pub request: Option<Request>,
}

impl Segment {
    pub(crate) fn of_request(request: Request) -> Segment {
        Segment {
            number: request.number,
            name: format!("{} {}", request.method, request.path),
            outcome: Some(Outcome::Failed),
            positions: request.positions.clone(),
            fiber: request.fiber,
            counts: None,
            request: Some(request),
        }
    }
}

pub enum Record {
    Counted(Vec<(ArmId, u64)>),
    Began { number: u32, position: u64, fiber: i64 },
    Ended { number: u32, position: u64, outcome: Outcome },
}

/// Reads up to the first record that is damaged.
pub fn records(journal: &[u8]) -> impl Iterator<Item = Record> {
    let mut numbers = numbers(journal);
    std::iter::from_fn(move || {
        let (kind, number) = (numbers.next()?, numbers.next()?.try_into().ok()?);
        let mut next = || u64::try_from(numbers.next()?).ok();
        Some(match kind {
            0 => {
                let pairs = (0..number).map(|_| Some((next()?.try_into().ok()?, next()?)));
                Record::Counted(pairs.collect::<Option<_>>()?)
            }
            1 => Record::Began { number, position: next()?, fiber: next()? as i64 },
            _ => {
                use Outcome::*;
                let position = next()?;
                let outcome = *[Passed, Failed, Skipped, Unfinished].get(next()? as usize)?;
                Record::Ended { number, position, outcome }
            }
        })
    })
}

/// One journal with the counts of two, if they hold nothing else.
pub fn summed(journals: [&[u8]; 2]) -> Option<Vec<u8>> {
    let mut sums = BTreeMap::<ArmId, u64>::new();
    for record in journals.into_iter().flat_map(records) {
        let Record::Counted(counts) = record else { return None };
        counts.into_iter().for_each(|(arm, count)| *sums.entry(arm).or_default() += count);
    }
    let start = [0, sums.len() as u64];
    let pairs = sums.into_iter().flat_map(|(arm, count)| [arm.into(), count]);
    Some(start.into_iter().chain(pairs).flat_map(u64::to_le_bytes).collect())
}
