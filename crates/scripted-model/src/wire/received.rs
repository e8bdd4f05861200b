//! A request as it arrived, with accessors that read the same on every wire.

use std::collections::BTreeMap;
use std::time::Instant;

use serde_json::Value;

use super::{Entry, Transcript, Wire};

#[derive(Debug, Clone)]
pub struct Received {
    pub wire: Wire,
    /// The request target, with its query.
    pub path: String,
    /// Names are in lower case.
    pub headers: BTreeMap<String, String>,
    pub body: Value,
    /// The size of the body as it was sent.
    pub bytes: usize,
    pub arrived: Instant,
    /// Why the server refused the request, if it did.
    pub rejection: Option<String>,
}

impl Received {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }

    pub fn system(&self) -> String {
        self.transcript().system
    }

    pub fn tool_names(&self) -> Vec<String> {
        self.transcript().tool_names
    }

    /// Whether the request asks for text only, by its tool choice or by declaring no tools.
    pub fn forbids_tool_calls(&self) -> bool {
        let choice = &self.body["tool_choice"];
        self.tool_names().is_empty()
            || choice == "none"
            || choice["type"] == "none"
            || self.body["toolConfig"]["functionCallingConfig"]["mode"] == "NONE"
    }

    pub fn user_texts(&self) -> Vec<String> {
        let texts = self.transcript().entries.into_iter().filter_map(|entry| match entry {
            Entry::User(text) => Some(text),
            _ => None,
        });
        texts.collect()
    }

    pub fn last_user_text(&self) -> String {
        self.user_texts().pop().unwrap_or_default()
    }

    /// The results of the last round of calls. One that is not JSON comes as a string.
    pub fn tool_results(&self) -> Vec<Value> {
        let mut results: Vec<Value> = (self.transcript().entries.into_iter().rev())
            .skip_while(|entry| !matches!(entry, Entry::Result { .. }))
            .map_while(|entry| match entry {
                Entry::Result { content, .. } => Some(content),
                _ => None,
            })
            .collect();
        results.reverse();
        results
    }

    pub(crate) fn transcript(&self) -> Transcript {
        self.wire.dialect().transcript(&self.body)
    }
}
