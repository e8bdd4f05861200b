//! Judges what an action would do, and finds secrets in text.
//!
//! Both catch mistakes. Neither is a sandbox: see docs/safety.md.

pub mod cutting;
mod filtered;
pub mod gate;
mod judge;
mod loopback;
mod redact;

pub use filtered::FilteredColumns;
pub use judge::{
    MAX_CODE_BYTES, Risk, RiskKind, SQL_READS, SQL_WRITES_WITHIN, Scope, judge_debugger_command,
    judge_read, judge_ruby,
};
pub use loopback::is_loopback;
pub use redact::{PatternError, Redactor, contains_redaction_mark};

/// Whether `word` is in a list of words that spaces separate. A `*` at either end of an entry matches anything.
fn listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| match (entry.strip_suffix('*'), entry.strip_prefix('*')) {
        (Some(start), _) => word.starts_with(start),
        (_, Some(end)) => word.ends_with(end),
        _ => entry == word,
    })
}

/// The lowercase words of a name in any style: `@apiKey`, `X-API-Key` and `APIKey` all end in `api`, `key`.
fn words_of(name: &str) -> Vec<String> {
    let bytes = name.as_bytes();
    let mut words = vec![String::new()];
    for (index, byte) in bytes.iter().enumerate() {
        let after_capital = index > 0 && bytes[index - 1].is_ascii_uppercase();
        let before_lowercase = bytes.get(index + 1).is_some_and(u8::is_ascii_lowercase);
        if !byte.is_ascii_alphanumeric()
            || (byte.is_ascii_uppercase() && (!after_capital || before_lowercase))
        {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| byte.is_ascii_alphanumeric()) {
            word.push(char::from(byte.to_ascii_lowercase()));
        }
    }
    words.retain(|word| !word.is_empty());
    words
}
