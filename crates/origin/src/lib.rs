//! Finds where a bad value came from, given a recording and the source. Does no I/O.
//!
//! `program` rewrites source so that it logs its values, `trace` arranges that log, `slice` walks it
//! backwards from a failure, and `report` is what the user is told.

mod finding;
mod investigation;
mod named;
mod program;
mod provenance;
mod ranking;
mod report;
mod slice;
mod trace;

pub use finding::{ErrorFacts, ThreadFacts};
pub use investigation::{Handover, Investigation};
pub use program::{Rewritten, Source, Template};
pub use report::{
    Error, Failure, Location, Origin, Provenance, Report, Status, Step, Style, Suspect, ThreadStack,
};
pub use trace::Batch;
