//! What each kind of analysis gives.

use girb_trace::SiteId;

use crate::report::FindingKind;

pub struct Waste {
    pub kind: FindingKind,
    /// The line to change.
    pub site: SiteId,
    pub reason: String,
    /// The other lines that have a part in it.
    pub others: Vec<(SiteId, String)>,
    /// In the units of `work`.
    pub weight: u64,
}

/// Less work than this is never worth a change, nor is a smaller share of all the work.
const LEAST: u64 = 25_000;
const LEAST_SHARE: u64 = 8;

pub fn matters(wasted: u64, total: u64) -> bool {
    wasted >= LEAST && wasted >= total / LEAST_SHARE
}

/// As in 12,000.
pub fn counted(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", counted(number / 1000), number % 1000),
    }
}
