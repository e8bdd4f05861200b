//! What a recorded Ruby program did. Reading it needs no Ruby, and this crate does no I/O.
//!
//! A [`Run`] is one command. It only grows, and can be read while it does.
//!
//! | Part | Is | Found in |
//! | --- | --- | --- |
//! | [`File`] | The path, digest and text of a source as it ran; one for each version that was loaded | [`Program`] |
//! | [`Site`] | A place in a source. Its [`SiteKey`] is the same in every run and load order | [`Program`] |
//! | Arm | Sites that run together: a body, or a branch. Its counts are never dropped | [`Coverage`], [`Segment`] |
//! | [`Segment`] | One test with its outcome, or a [`Request`] that failed. Segments may nest and interleave | [`Process`] |
//! | [`Call`] | One run of a method, block or file: receiver, arguments, parent, fiber, [`Ending`] | [`Trace`] |
//! | [`Step`] | One evaluation of a site in a call, with its value | [`Trace`] |
//! | [`Raise`] | An exception, and the step that it followed | [`Trace`] |
//! | [`Effect`] | A step that left the object graph, or wrote what is shared | [`Trace`] |
//! | [`facts::Fact`] | What Rails did between two steps, such as an [`sql`] statement | [`Trace`] |
//! | [`Value`] | An object at one step: its contents are those of that step, or unknown | [`Trace`] |
//! | [`Gap`] | Steps that were not kept, and why | [`Trace`] |
//! | [`Failure`] | An exception that ended a test or a process, or a hang | [`Run`] |
//!
//! [`Program::add`] rewrites a source so that it logs its steps. Each Ruby process then sends a journal
//! of its tests and counts, and, when something fails, a [`Delivery`] of the steps that it kept. Those
//! messages are the whole recording: giving them to a new `Run` in the same order makes the same run.
//! The [`Log`] keeps them for a saved run, so a change to a type that it holds changes that format.
//!
//! [`Summary`] is the one table of what Ruby's methods do. [`sketch`] writes a trace by hand, for tests.

mod batch;
mod coverage;
pub mod facts;
mod failure;
mod index;
mod journal;
mod log;
mod process;
mod program;
mod request;
mod run;
pub mod sketch;
pub mod sql;
mod summaries;
mod text;
mod trace;
mod value;

pub use batch::Batch;
pub use coverage::{Coverage, Tally};
pub use failure::{Cause, Exception, Failure, ThreadState};
pub use journal::{Outcome, Segment};
pub use log::{Event, Log};
pub use process::{Delivery, Process};
pub use program::{
    ArmId, Excerpt, File, Home, Jump, Kind, Message, Name, Passing, Program, Rewritten, Role,
    Scope, Site, SiteId, SiteKey, Source, Style, Template, Variable,
};
pub use request::Request;
pub use run::Run;
pub use summaries::{Convention, Does, EffectKind, Summary, Use};
pub use text::{decoded, printable, shortened};
pub use trace::{Call, CallId, Effect, Ending, Gap, Loss, Raise, Sent, Step, StepId, Trace};
pub use value::{Identity, Shape, Value, bare};
