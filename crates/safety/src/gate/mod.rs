//! The one way out: whatever reaches a model, a client or a log is redacted and bounded here.

pub mod journal;
mod redacted;

use std::fs;
use std::path::Path;
use std::sync::{Mutex, MutexGuard};

use serde_json::{Value, json};

use self::journal::{Journal, without_middle};
pub use self::redacted::{Redactable, Redacted};
use crate::redact::{PatternError, Redactor};

/// The most that one tool result may take, as JSON, unless its tool says otherwise.
pub const RESULT_BYTES: usize = 16_000;
/// A string is not cut below this. If that is not enough, the whole result is cut as text.
const SMALLEST_CUT: usize = 600;

/// Shorter runs of printable bytes come up by chance in compressed data.
const SHORTEST_EMBEDDED_TEXT: usize = 16;

#[derive(Default)]
pub struct Gate {
    redactor: Mutex<Redactor>,
    /// Keeps what was cut.
    pub journal: Journal,
}

impl Gate {
    /// For a value that is known to be secret, such as a provider's key.
    pub fn learn_secret(&self, value: &str) {
        self.redactor().learn_secret(value);
    }

    pub fn learn_pattern(&self, pattern: &str) -> Result<(), PatternError> {
        self.redactor().add_pattern(pattern)
    }

    pub fn learn_variable(&self, name: &str, value: &str) {
        self.redactor().learn_named(name, value);
    }

    /// For a command that reads no settings.
    pub fn learn_environment(&self) {
        let mut redactor = self.redactor();
        for (name, value) in std::env::vars_os() {
            redactor.learn_named(&name.to_string_lossy(), &value.to_string_lossy());
        }
    }

    /// Learns the secrets in a file, or in some lines of it, so that a part of one is still recognised.
    pub fn learn_file(&self, path: &Path, text: &str) {
        self.redactor().learn_file(&path.file_name().unwrap_or_default().to_string_lossy(), text);
    }

    /// The keys to Rails' credentials have neither a name nor a shape, and any command may print them.
    pub fn learn_rails_keys(&self, root: &Path) {
        let folder = fs::read_dir(root.join("config/credentials")).into_iter().flatten().flatten();
        let paths = folder.map(|entry| entry.path()).chain([root.join("config/master.key")]);
        for path in paths.filter(|it| it.extension().is_some_and(|it| it == "key") && it.is_file())
        {
            self.learn_file(&path, &fs::read_to_string(&path).unwrap_or_default());
        }
    }

    pub fn learn_named(&self, name: &str, value: &str) {
        self.redactor().learn_named(last_name_in(name), value);
    }

    /// Learns a value, as Ruby inspects it, if it is a secret or its expression names one.
    pub fn learn_inspected(&self, expression: &str, value: &str) {
        if let Some(text) = value.strip_prefix('"') {
            self.learn_named(expression, text.trim_end_matches(['"', '…']));
        }
    }

    pub fn pass<T: Redactable>(&self, mut value: T) -> Redacted<T> {
        value.redact(&self.redactor());
        Redacted(value)
    }

    /// For data that a mark would corrupt. `None` if any of its texts is or holds a secret.
    ///
    /// A field's name alone proves nothing here, since a `page_token` has to get through.
    pub fn pass_unaltered(&self, mut data: Value) -> Option<Redacted<Value>> {
        let (redactor, mut is_clean) = (self.redactor(), true);
        replace_strings(&mut data, &mut |text| {
            is_clean &= redactor.redact(&text) == text;
            text
        });
        is_clean.then_some(Redacted(data))
    }

    /// Whether a binary file holds a secret as text, as the metadata of an image may.
    pub fn finds_secret_in(&self, bytes: &[u8]) -> bool {
        let redactor = self.redactor();
        let runs = bytes.split(|byte| !matches!(byte, b' '..=b'~' | b'\n' | b'\t'));
        let texts = runs.filter(|run| run.len() >= SHORTEST_EMBEDDED_TEXT).flat_map(str::from_utf8);
        texts.into_iter().any(|text| redactor.redact(text) != text)
    }

    /// For text that is cut or compared before it leaves: a secret that was cut might not be found.
    pub fn redact(&self, text: &str) -> String {
        self.redactor().redact(text)
    }

    pub fn pass_text(&self, text: &str, limit: usize) -> String {
        self.journal.cut(self.redact(text), limit)
    }

    /// Keeps the result's shape where it can, by cutting its longest strings.
    pub fn pass_within(&self, result: Value, bytes: usize) -> Redacted<Value> {
        let Redacted(mut result) = self.pass(result);
        if result.to_string().len() <= bytes {
            return Redacted(result);
        }
        let limits = std::iter::successors(Some(bytes), |limit| Some(limit * 3 / 4));
        let mut limits = limits.take_while(|limit| *limit >= SMALLEST_CUT);
        match limits.find(|limit| size_when_cut(&result, *limit) <= bytes) {
            Some(limit) => replace_strings(&mut result, &mut |text| self.journal.cut(text, limit)),
            None => {
                result = json!({"result": self.journal.cut(result.to_string(), bytes / 2 - 20)})
            }
        }
        Redacted(result)
    }

    fn redactor(&self) -> MutexGuard<'_, Redactor> {
        self.redactor.lock().expect("not poisoned")
    }
}

/// `config[:password]` and `user.password` are both named `password`.
fn last_name_in(expression: &str) -> &str {
    let is_part = |character: char| character.is_alphanumeric() || matches!(character, '_' | '-');
    let is_phrase = expression.chars().all(|character| is_part(character) || character == ' ');
    let last = expression.rsplit(|character| !is_part(character)).find(|name| !name.is_empty());
    last.filter(|_| !is_phrase).unwrap_or(expression)
}

fn size_when_cut(result: &Value, limit: usize) -> usize {
    let mut trial = result.clone();
    replace_strings(&mut trial, &mut |text| without_middle(&text, limit, Journal::LARGEST_ID));
    trial.to_string().len()
}

fn replace_strings(value: &mut Value, replace: &mut impl FnMut(String) -> String) {
    match value {
        Value::String(text) => *text = replace(std::mem::take(text)),
        Value::Array(items) => items.iter_mut().for_each(|item| replace_strings(item, replace)),
        Value::Object(fields) => fields.values_mut().for_each(|it| replace_strings(it, replace)),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_string_keeps_its_ends_and_stays_retrievable() {
        let gate = Gate::default();
        let output = format!("start{}end", "é\n".repeat(50_000));
        let result = gate.pass_within(json!({"result": "42", "output": output}), RESULT_BYTES);
        assert!(result.to_string().len() <= RESULT_BYTES);
        assert_eq!(result["result"], "42");
        let shown = result["output"].as_str().unwrap();
        assert!(shown.starts_with("start") && shown.ends_with("end"));
        assert!(gate.journal.cited_in(shown, usize::MAX).into_values().eq([output]));
    }

    #[test]
    fn a_result_of_many_small_parts_is_cut_as_text() {
        let rows = json!({"rows": vec!["\"a\""; 50_000]});
        let result = Gate::default().pass_within(rows, RESULT_BYTES);
        assert!(result.to_string().len() <= RESULT_BYTES);
        assert!(result["result"].as_str().unwrap().starts_with(r#"{"rows":["#));
    }

    #[test]
    fn an_expression_is_named_by_its_last_word() {
        assert_eq!(last_name_in("config[:db_password]"), "db_password");
        assert_eq!(last_name_in("password.class.name"), "name");
        assert_eq!(last_name_in("API key"), "API key");
    }
}
