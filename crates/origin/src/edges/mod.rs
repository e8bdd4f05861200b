//! Data and control dependence: for a value at a step, where it was one step earlier, and what chose the way.
//!
//! The modules are listed so that each uses only those before it: `past`, `invocation`, `changes`,
//! `conditions`, `withheld`, `places`, `makers`, `elements`, `stores`, `containers`, `variables`, `lookups`,
//! `arguments`, `verdicts`, `frameworks`, `flow`, `slice`.

pub mod arguments;
pub mod changes;
pub mod conditions;
pub mod containers;
pub mod elements;
pub mod flow;
pub mod frameworks;
pub mod invocation;
pub mod lookups;
pub mod makers;
pub mod past;
pub mod places;
pub mod slice;
pub mod stores;
pub mod variables;
pub mod verdicts;
pub mod withheld;
