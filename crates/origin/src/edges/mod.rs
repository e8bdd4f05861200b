//! Data and control dependence: for a value at a step, where it was one step earlier, and what chose the way.
//!
//! The modules are listed so that each uses only those before it: `past`, `checks`, `invocation`, `changes`,
//! `conditions`, `withheld`, `places`, `makers`, `elements`, `stores`, `containers`, `variables`, `lookups`,
//! `arguments`, `verdicts`, `frameworks`, `records`, `jobs`, `flow`, `slice`, `threads`, `repetitions`, `accesses`.

pub mod accesses;
pub mod arguments;
pub mod changes;
pub mod checks;
pub mod conditions;
pub mod containers;
pub mod elements;
pub mod flow;
pub mod frameworks;
pub mod invocation;
pub mod jobs;
pub mod lookups;
pub mod makers;
pub mod past;
pub mod places;
pub mod records;
pub mod repetitions;
pub mod slice;
pub mod stores;
pub mod threads;
pub mod variables;
pub mod verdicts;
pub mod withheld;
