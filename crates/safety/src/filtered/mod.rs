//! Hides the values of a Rails application's filtered columns in what its process shows.
//!
//! A long value is recognised wherever it stands. A short one, such as `7`, is too common for that:
//! it is hidden only in the reply to the code that read it.

mod sql;
#[cfg(test)]
mod tests;
mod values;

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use self::sql::Columns;
use self::values::Values;

const MASK: &str = "[FILTERED]";
/// A shorter value, once it has left its record, is recognised only as a whole string.
const MIN_RECOGNISED_BYTES: usize = 4;
const MIN_QUOTED_BYTES: usize = 3;

/// What one process has told of its filtered columns.
#[derive(Default)]
pub struct FilteredColumns {
    columns: Columns,
    plain_columns: HashSet<String>,
    known: Values,
    just_read: Values,
    secrets: BTreeSet<String>,
}

impl FilteredColumns {
    /// With no table, the column is filtered in every table.
    pub fn learn_column(&mut self, table: Option<&str>, name: &str) {
        self.columns.add(table, name);
    }

    pub fn learn_plain_column(&mut self, name: &str) {
        self.plain_columns.insert(name.to_owned());
    }

    pub fn learn_value(&mut self, value: &str) {
        if value.len() >= MIN_QUOTED_BYTES {
            self.known.add(value);
        }
    }

    /// A value that the code behind the current reply has read or sent.
    pub fn learn_value_just_read(&mut self, value: &str) {
        self.learn_value(value);
        self.just_read.add(value);
    }

    pub fn is_empty(&self) -> bool {
        self.columns.is_empty() && self.known.is_empty() && self.just_read.is_empty()
    }

    /// Hides what a statement compares with a filtered column or stores in it, and learns those values.
    pub fn hide_in_statement(&mut self, statement: &mut String, binds: &mut [String]) {
        let found = sql::filtered_parts(statement, &self.columns);
        for index in found.binds {
            let is_shown = |bind: &&mut String| !["nil", "\"\"", MASK].contains(&bind.as_str());
            if let Some(bind) = binds.get_mut(index).filter(is_shown) {
                self.learn_from_sql(std::mem::replace(bind, MASK.to_owned()).trim_matches('"'));
            }
        }
        found.literals.iter().for_each(|literal| self.learn_from_sql(&literal.value));
        mask(statement, found.literals.into_iter().map(|literal| literal.span));
    }

    /// The statement's error may repeat the value.
    fn learn_from_sql(&mut self, value: &str) {
        let value = value.trim_matches('%');
        self.learn_value(value);
        self.note_secret(value);
    }

    /// Hides the values in a description, an output or a message.
    pub fn hide_in_text(&mut self, text: &mut String) {
        let spans = self.find(text);
        mask(text, spans.into_iter());
    }

    /// Notes the long values in a text that has to stay exact, such as source code.
    pub fn look_through(&mut self, text: &str) {
        self.find(text);
    }

    /// Ends a reply. Returns the values met in it that are distinct enough to hide in files too.
    pub fn end_reply(&mut self) -> BTreeSet<String> {
        self.just_read = Values::default();
        std::mem::take(&mut self.secrets)
    }

    fn find(&mut self, text: &str) -> Vec<Range<usize>> {
        let is_recognised = |span: &Range<usize>| {
            let before = text[..span.start].trim_end_matches('\\');
            let after = text[span.end..].trim_start_matches('\\');
            span.len() >= MIN_RECOGNISED_BYTES
                || (before.ends_with(['"', '\'']) && after.starts_with(['"', '\'']))
        };
        let mut spans = self.just_read.find(text);
        spans.extend(self.known.find(text).into_iter().filter(is_recognised));
        spans.retain(|span| {
            values::is_distinct(&text[span.clone()]) || !self.is_of_plain_column(text, span.start)
        });
        spans.sort_by_key(|span| span.start);
        spans.iter().for_each(|span| self.note_secret(&text[span.clone()]));
        spans
    }

    fn note_secret(&mut self, value: &str) {
        if values::is_distinct(value) {
            self.secrets.insert(value.to_owned());
        }
    }

    /// Whether the value at `start` follows a label such as `id: `, `"id" => ` or `"id":`.
    fn is_of_plain_column(&self, text: &str, start: usize) -> bool {
        let before = text[..start].trim_end_matches(['"', '\\', ' ']);
        let Some(label) = before.strip_suffix(':').or(before.strip_suffix("=>")) else {
            return false;
        };
        let label = label.trim_end_matches(['"', '\\', ' ']);
        let name = label.rsplit(|it: char| !it.is_alphanumeric() && it != '_').next();
        name.is_some_and(|name| self.plain_columns.contains(name) && !self.columns.has_name(name))
    }
}

/// `spans` are in the order of their starts, and may overlap.
fn mask(text: &mut String, spans: impl Iterator<Item = Range<usize>>) {
    let mut masked = String::new();
    let mut done = 0;
    for span in spans {
        if span.start >= done {
            masked += &text[done..span.start];
            masked += MASK;
        }
        done = done.max(span.end);
    }
    if !masked.is_empty() {
        *text = masked + &text[done..];
    }
}
