//! One titled part of the program's state, which knows how it differs from an earlier one.

use girb_safety::Redactor;
use girb_safety::gate::Redactable;

#[derive(Debug, Clone)]
pub struct Section {
    pub title: String,
    /// A name that lasts from one question to the next, and the text to show.
    entries: Vec<(String, String)>,
    reports_removals: bool,
    /// What `qq` alone asks, when there is no exception or stop to explain.
    pub(super) question: Option<&'static str>,
}

impl Redactable for Section {
    fn redact(&mut self, redactor: &Redactor) {
        self.entries.iter_mut().for_each(|(_, text)| text.redact(redactor));
    }
}

impl Section {
    /// Sent again, whole, when any of it changes.
    pub fn text(title: &str, text: String) -> Section {
        Section::log(title, [(String::new(), text)])
    }

    /// Only new and changed entries are sent again.
    pub fn log(title: &str, entries: impl IntoIterator<Item = (String, String)>) -> Section {
        let entries = entries.into_iter().collect();
        Section { title: title.to_owned(), entries, reports_removals: false, question: None }
    }

    /// Like a log, but it also names the entries that have gone.
    pub fn table(title: &str, entries: impl IntoIterator<Item = (String, String)>) -> Section {
        Section { reports_removals: true, ..Section::log(title, entries) }
    }

    pub fn asking(self, question: &'static str) -> Section {
        Section { question: Some(question), ..self }
    }

    pub fn body(&self) -> String {
        self.entries.iter().map(|(_, text)| text.as_str()).collect::<Vec<_>>().join("\n")
    }

    pub(super) fn changes_since(&self, before: &Section) -> String {
        let changed = self.entries.iter().filter(|entry| !before.entries.contains(entry));
        let mut lines: Vec<String> = changed.map(|(_, text)| text.clone()).collect();
        let names = before.entries.iter().map(|(name, _)| name.as_str());
        let gone: Vec<&str> =
            names.filter(|name| self.entries.iter().all(|(kept, _)| kept != name)).collect();
        if self.reports_removals && !gone.is_empty() {
            lines.push(format!("Gone: {}", gone.join(", ")));
        }
        lines.join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(entries: &[(&str, &str)]) -> Section {
        let entries =
            entries.iter().map(|(name, value)| (name.to_string(), format!("{name} = {value}")));
        Section::table("Variables", entries)
    }

    #[test]
    fn a_table_sends_what_changed_came_and_went() {
        let before = table(&[("a", "1"), ("b", "2"), ("c", "3")]);
        let after = table(&[("a", "1"), ("b", "5"), ("d", "nil")]);
        assert_eq!(after.changes_since(&before), "b = 5\nd = nil\nGone: c");
        assert_eq!(after.changes_since(&after), "");
    }
}
