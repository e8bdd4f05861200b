//! A request that a server answered with an error.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// It is a segment of its process. Requests that went well leave none, since a server has no end of them.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Request {
    /// That of its segment.
    pub number: u32,
    pub method: String,
    /// Without the query.
    pub path: String,
    pub status: u16,
    pub positions: Range<u64>,
    pub fiber: i64,
    /// Otherwise the application chose the status itself, and the exception is only the last that it raised.
    pub is_cause_certain: bool,
}
