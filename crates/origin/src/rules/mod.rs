//! Explains an exception: where recorded code was, which value it is about, and that value's origin.
//!
//! `raise_site` finds the first, `blame` the second, and `origins` the third, with one file for each
//! kind of explanation. `anomalies` knows which values and steps are odd. `difference` and `wrong_part`
//! narrow a failed comparison to the part that is wrong, and `expectations` explains an error, a change or a
//! message that a test waited for in vain.

pub mod anomalies;
pub mod blame;
pub mod difference;
pub mod expectations;
pub mod fault;
pub mod origins;
pub mod raise_site;
pub mod unrecorded;
pub mod wrong_part;
