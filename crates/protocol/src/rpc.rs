//! The JSON-RPC envelope.

use serde::Deserialize;
use serde_json::Value;

use crate::rails::Filtered;

/// Anything that the probe sends: a call if it has a method, and otherwise a response.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Envelope {
    pub id: Option<u64>,
    pub method: Option<String>,
    pub params: Value,
    pub result: Value,
    pub error: Option<Fault>,
    /// The strings that the probe met while answering, each with the name it was stored under.
    pub named_strings: Vec<(String, String)>,
    pub filtered: Option<Filtered>,
}

#[derive(Debug, Deserialize)]
pub struct Fault {
    pub message: String,
}
