//! The saved conversations of a project, a line each.

use std::path::Path;

use girb_safety::cutting::clipped;
use girb_safety::gate::Gate;
use girb_store::{Entry, Store, StoreError};
use girb_toolbox::wording::{age, count};

use super::SavedConversation;

const MAX_SUBJECT_BYTES: usize = 60;

/// The latest first.
pub fn listing(root: &Path, gate: &Gate) -> Result<Vec<String>, StoreError> {
    let store = Store::<SavedConversation>::in_project(root);
    let entries = store.list()?;
    let width = entries.iter().map(|entry| entry.id.chars().count()).max().unwrap_or(0);
    let lines = entries.into_iter().map(|Entry { id, saved_at }| {
        let about = match store.read(&id) {
            Ok(saved) => about(&saved.unwrap_or_default(), gate),
            Err(error) => gate.redact(&error.to_string()),
        };
        format!("{id:width$}  {:>11}  {about}", age(saved_at))
    });
    Ok(lines.collect())
}

fn about(saved: &SavedConversation, gate: &Gate) -> String {
    let first = saved.turns.first().map(|turn| gate.redact(&turn.question)).unwrap_or_default();
    let subject = clipped(first.lines().next().unwrap_or_default(), MAX_SUBJECT_BYTES);
    let questions = count(saved.question_count(), "question", "questions");
    format!("{questions:>13}  {subject}")
}
