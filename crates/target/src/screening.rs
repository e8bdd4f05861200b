//! Every reply of a probe passes here: its secrets are noted, and its filtered values hidden.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use girb_protocol::Request;
use girb_protocol::extensions::CallProvider;
use girb_protocol::rails::{Filtered, Statement};
use girb_protocol::rpc::Envelope;
use girb_safety::FilteredColumns;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::files::Files;
use crate::{TargetError, Transport};

/// The fields of a reply that show the program's values. The others hold names, paths and code.
const SHOWING: &[&str] = &[
    "arguments",
    "errors",
    "latest",
    "message",
    "notes",
    "output",
    "params",
    "plans",
    "program_output",
    "record",
    "rows",
    "text",
    "value",
    "values",
];

pub(crate) struct Screened {
    transport: Arc<dyn Transport>,
    filter: Mutex<FilteredColumns>,
    /// A set, since every report of a running program repeats its environment.
    named_strings: Mutex<BTreeSet<(String, String)>>,
}

impl Screened {
    pub(crate) fn new(transport: Arc<dyn Transport>) -> Screened {
        Screened { transport, filter: Mutex::default(), named_strings: Mutex::default() }
    }

    pub(crate) fn take_named_strings(&self) -> BTreeSet<(String, String)> {
        std::mem::take(&mut self.named_strings.lock().expect("not poisoned"))
    }
}

#[async_trait]
impl Transport for Screened {
    async fn call(&self, method: &str, params: Value) -> Result<Envelope, TargetError> {
        let mut reply = self.transport.call(method, params).await?;
        let mut filter = self.filter.lock().expect("not poisoned");
        learn(&mut filter, reply.filtered.take().unwrap_or_default());
        // What the user's own provider answers is the model's text, and no value of the program.
        if !filter.is_empty() && method != CallProvider::METHOD {
            // Statements come first, as the rest may repeat their values.
            hide_in_statements(&mut filter, &mut reply.result);
            hide_in_texts(&mut filter, &mut reply.result, false);
            reply.error.iter_mut().for_each(|fault| filter.hide_in_text(&mut fault.message));
        }
        let secrets = filter.end_reply().into_iter().map(|value| ("secret".to_owned(), value));
        let mut named_strings = self.named_strings.lock().expect("not poisoned");
        named_strings.extend(reply.named_strings.drain(..).chain(secrets));
        Ok(reply)
    }

    fn files(&self) -> Arc<dyn Files> {
        self.transport.files()
    }
}

/// The filtered values that a recorded process has told of as it ended.
#[derive(Default)]
pub struct RecordedFilter(Mutex<FilteredColumns>);

impl RecordedFilter {
    pub fn learn(&self, json: &[u8]) {
        learn(
            &mut self.0.lock().expect("not poisoned"),
            serde_json::from_slice(json).unwrap_or_default(),
        );
    }

    pub fn learn_values(&self, values: Vec<String>) {
        learn(
            &mut self.0.lock().expect("not poisoned"),
            Filtered { values, ..Filtered::default() },
        );
    }

    pub fn is_empty(&self) -> bool {
        self.0.lock().expect("not poisoned").is_empty()
    }

    pub fn hide(&self, text: &str) -> String {
        let (mut filter, mut text) = (self.0.lock().expect("not poisoned"), text.to_owned());
        filter.hide_in_statement(&mut text, &mut []);
        filter.hide_in_text(&mut text);
        text
    }
}

fn learn(filter: &mut FilteredColumns, news: Filtered) {
    news.columns.iter().for_each(|(table, name)| filter.learn_column(table.as_deref(), name));
    news.plain_columns.iter().for_each(|name| filter.learn_plain_column(name));
    news.values.iter().for_each(|value| filter.learn_value(value));
    news.just_read.iter().for_each(|value| filter.learn_value_just_read(value));
}

fn hide_in_statements(filter: &mut FilteredColumns, value: &mut Value) {
    if let Some(Ok(Statement { mut sql, mut binds })) =
        value.get("sql").map(|_| Statement::deserialize(&*value))
    {
        filter.hide_in_statement(&mut sql, &mut binds);
        (value["sql"], value["binds"]) = (json!(sql), json!(binds));
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(|it| hide_in_statements(filter, it)),
        Value::Object(fields) => fields.values_mut().for_each(|it| hide_in_statements(filter, it)),
        _ => {}
    }
}

fn hide_in_texts(filter: &mut FilteredColumns, value: &mut Value, is_showing: bool) {
    match value {
        Value::String(text) if is_showing => {
            filter.hide_in_statement(text, &mut []);
            filter.hide_in_text(text);
        }
        Value::String(text) => filter.look_through(text),
        Value::Array(items) => {
            items.iter_mut().for_each(|it| hide_in_texts(filter, it, is_showing))
        }
        Value::Object(fields) => {
            for (name, field) in fields {
                hide_in_texts(filter, field, SHOWING.contains(&name.as_str()));
            }
        }
        _ => {}
    }
}
