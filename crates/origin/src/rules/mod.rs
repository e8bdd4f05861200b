//! Explains an exception: where recorded code was, which value it is about, and that value's origin.
//!
//! `raise_site` finds the first, `blame` the second, and `origins` the third, with one file for each
//! kind of explanation. `anomalies` knows which values and steps are odd.

pub mod anomalies;
pub mod blame;
pub mod fault;
pub mod origins;
pub mod raise_site;
pub mod unrecorded;
