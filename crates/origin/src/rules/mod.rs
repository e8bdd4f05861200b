//! Explains an exception: where recorded code was, which value it is about, and that value's origin.
//!
//! `raise_site` finds the first, `blame` the second, and `origins` the third, with one file for each
//! kind of explanation. `anomalies` and `comparisons` know which values and steps are odd. `difference` and
//! `wrong_part` narrow a failed comparison to the part that is wrong, and `arithmetic` to an operator.
//! `expectations` explains an error, a change or a message that a test waited for in vain, and `rails` carries on
//! where a trail ends at that framework. `hangs` and `races` make a `remark` on each line that they suspect.

pub mod anomalies;
pub mod arithmetic;
pub mod blame;
pub mod comparisons;
pub mod difference;
pub mod expectations;
pub mod fault;
pub mod hangs;
pub mod origins;
pub mod races;
pub mod rails;
pub mod raise_site;
pub mod remark;
pub mod unrecorded;
pub mod wrong_part;
