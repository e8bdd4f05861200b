//! What evaluated code did, or was about to do, to the application.

use std::sync::LazyLock;

use girb_chat::context::frame::place;
use girb_protocol::rails::{Effect, Effects, StoppedEffect};
use girb_target::project::Project;
use regex::Regex;
use serde_json::{Map, Value};

use super::sql;

const MAX_QUERY_LINES: usize = 10;
const RESTORED: &str = "Records are as they were before the call. Other objects stay changed.";

/// What Active Record logs for one statement, with or without colours.
static LOG_ENTRY: LazyLock<Regex> = LazyLock::new(|| {
    let (name, time) = (r"(?:[A-Z][\w:? ]*)?", r" ?\(\d+\.\dms\)");
    let coloured = format!(r"(?:\x1b\[\d+m)+{name}{time}\x1b\[0m  (?s:.*?)\x1b\[0m");
    Regex::new(&format!(r"  (?:{coloured}|{name}{time}  [A-Za-z]).*\n(?:  ↳ .*\n)?"))
        .expect("valid")
});

/// `rails console` prints each statement, which the result already lists, filtered and counted.
pub fn without_sql_log(output: &str) -> String {
    LOG_ENTRY.replace_all(output, "").into_owned()
}

pub fn text(effect: &Effect) -> String {
    effect.statement.as_ref().map(sql::text).or_else(|| effect.text.clone()).unwrap_or_default()
}

/// Such as ` at app/models/user.rb:12`, or nothing.
pub fn site(effect: &Effect, project: &Project) -> String {
    effect.call_site.as_ref().map(|it| format!(" at {}", place(it, project))).unwrap_or_default()
}

/// Why the code was stopped, if it was.
pub fn refusal(effects: &Effects, project: &Project) -> Option<String> {
    let StoppedEffect { effect, reason } = effects.stopped.as_ref()?;
    let reason = reason.as_deref().unwrap_or("This tool only reads.");
    let memory = if effects.restored { RESTORED } else { "What the code did before that stays." };
    Some(format!("Stopped{} before: {}\n{reason} {memory}", site(effect, project), text(effect)))
}

/// The fields to add to a tool's result.
pub fn fields(effects: &Effects, project: &Project) -> Map<String, Value> {
    let mut fields = Map::new();
    if effects.queries.total > 0 {
        fields.insert("sql".into(), sql::lines(&effects.queries, MAX_QUERY_LINES, project).into());
    }
    if effects.rolled_back {
        let note = format!("Its SQL was rolled back, at the user's choice. {RESTORED}");
        fields.insert("rolled_back".into(), note.into());
    }
    if !effects.withheld.is_empty() {
        fields.insert("left_out".into(), effects.withheld.clone().into());
    }
    fields
}
