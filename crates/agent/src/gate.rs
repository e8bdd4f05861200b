//! The one way out: whatever reaches a model, a client or a log is redacted and bounded here.

use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};

use girb_model::Message;
use girb_safety::{PatternError, Redactor};
use girb_target::Target;
use serde_json::{Value, json};

use crate::journal::{Journal, without_middle};
use crate::settings::Settings;

/// The most that one tool result may take, as JSON, unless its tool says otherwise.
pub const RESULT_BYTES: usize = 16_000;
/// A string is not cut below this. If that is not enough, the whole result is cut as text.
const SMALLEST_CUT: usize = 600;

pub struct Gate {
    redactor: Mutex<Redactor>,
    journal: Arc<Journal>,
}

impl Gate {
    pub fn new(journal: Arc<Journal>) -> Gate {
        Gate { redactor: Mutex::default(), journal }
    }

    pub fn learn_settings(&self, settings: &Settings) -> Result<(), PatternError> {
        let mut redactor = self.redactor();
        settings.selection.secrets().iter().for_each(|key| redactor.learn_secret(key));
        settings.selection.env.iter().for_each(|(name, value)| redactor.learn_named(name, value));
        settings.redact.iter().try_for_each(|pattern| redactor.add_pattern(pattern))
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

    /// Learns the secrets among the values that `target` has described. Call it before passing them.
    pub fn learn_from(&self, target: &Target) {
        target.take_named_strings().iter().for_each(|(name, value)| self.learn_named(name, value));
    }

    /// Learns a value, as Ruby inspects it, if it is a secret or its expression names one.
    pub fn learn_inspected(&self, expression: &str, value: &str) {
        if let Some(text) = value.strip_prefix('"') {
            self.learn_named(expression, text.trim_end_matches(['"', '…']));
        }
    }

    pub fn redact(&self, text: &str) -> String {
        self.redactor().redact(text)
    }

    pub fn pass_text(&self, text: &str, limit: usize) -> String {
        self.journal.cut(self.redact(text), limit)
    }

    pub fn redact_json(&self, value: &mut Value) {
        self.redactor().redact_json(value);
    }

    pub fn pass_result(&self, result: Value) -> Value {
        self.pass_within(result, RESULT_BYTES)
    }

    /// Keeps the result's shape where it can, by cutting its longest strings.
    pub fn pass_within(&self, mut result: Value, bytes: usize) -> Value {
        self.redact_json(&mut result);
        if result.to_string().len() <= bytes {
            return result;
        }
        let limits = std::iter::successors(Some(bytes), |limit| Some(limit * 3 / 4));
        let mut limits = limits.take_while(|limit| *limit >= SMALLEST_CUT);
        let Some(limit) = limits.find(|limit| size_when_cut(&result, *limit) <= bytes) else {
            return json!({"result": self.journal.cut(result.to_string(), bytes / 2 - 20)});
        };
        replace_strings(&mut result, &mut |text| self.journal.cut(text, limit));
        result
    }

    /// For a message that is saved, or goes to another model than wrote it. Signatures stay exact.
    pub fn pass_message(&self, message: &mut Message) {
        let redactor = self.redactor();
        match message {
            Message::User { text, .. } => *text = redactor.redact(text),
            Message::Tool { results } => {
                results.iter_mut().for_each(|result| redactor.redact_json(&mut result.content));
            }
            Message::Assistant(message) => {
                message.text = redactor.redact(&message.text);
                message.calls.iter_mut().for_each(|call| redactor.redact_json(&mut call.arguments));
                let replay = message.replay.take();
                message.replay =
                    replay.and_then(|it| it.edited(&|part| redactor.redact_json(part)));
            }
        }
    }

    fn redactor(&self) -> MutexGuard<'_, Redactor> {
        self.redactor.lock().expect("not poisoned")
    }
}

/// The start of `text`, in about `limit` bytes.
pub(crate) fn clipped(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.to_owned();
    }
    format!("{}…", &text[..text.floor_char_boundary(limit)])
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

    fn gate() -> Gate {
        Gate::new(Arc::default())
    }

    #[test]
    fn a_long_string_keeps_its_ends_and_stays_retrievable() {
        let gate = gate();
        let output = format!("start{}end", "é\n".repeat(50_000));
        let result = gate.pass_result(json!({"result": "42", "output": output}));
        assert!(result.to_string().len() <= RESULT_BYTES);
        assert_eq!(result["result"], "42");
        let shown = result["output"].as_str().unwrap();
        assert!(shown.starts_with("start") && shown.ends_with("end"));
        assert!(gate.journal.cited_in(shown, usize::MAX).into_values().eq([output]));
    }

    #[test]
    fn a_result_of_many_small_parts_is_cut_as_text() {
        let result = gate().pass_result(json!({"rows": vec!["\"a\""; 50_000]}));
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
