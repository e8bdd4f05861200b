//! Finds where a bad value came from, given a trace. Does no I/O.
//!
//! It is a pipeline, and each step uses only those before it:
//!
//! 1. `edges`: what each step depends on, from the trace and its summaries. It knows nothing of failures.
//! 2. `wording`: steps and values as sentences.
//! 3. `rules`: which value an exception is about, and which step of its chain is the origin.
//! 4. `rank`: the suspects, by named signals with fixed weights.
//! 5. `report`: what the user is told.
//!
//! `finding` takes one failure through all of them, and `provenance` one expression. `query` answers questions
//! about any part of a run and `replay` moves through it, both along a `timeline`. `pollution` finds the earlier
//! test that a failure depends on, and `questions` answers `--output`, `--cost` and `--since`.

mod edges;
mod finding;
mod investigation;
mod listing;
mod named;
mod page;
mod pollution;
mod presenting;
mod provenance;
pub mod query;
pub mod questions;
mod rank;
mod remarks;
pub mod replay;
mod report;
mod rules;
#[cfg(test)]
mod testing;
mod timeline;
mod wording;

pub use investigation::Investigation;
pub use report::{
    Call, Confidence, Difference, Error, Failure, Finding, Location, Origin, Provenance, Report,
    Request, Status, Step, Style, Suspect, ThreadStack,
};
