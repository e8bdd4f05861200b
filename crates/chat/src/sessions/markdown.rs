//! A saved conversation as Markdown, to paste into a pull request or an issue.

use girb_model::{ToolCall, ToolResult};
use girb_safety::cutting::clipped;
use serde_json::Value;

use girb_safety::gate::Gate;
use girb_toolbox::wording::{count, fenced};

use super::SavedConversation;
use crate::history::{Exchange, NO_ANSWER};

const MAX_RESULT_LINES: usize = 20;
const MAX_LINE_BYTES: usize = 200;

impl SavedConversation {
    pub fn to_markdown(&self, id: &str, gate: &Gate) -> String {
        let turns = self.turns.iter().map(|turn| section(&turn.restore(gate)));
        format!("# {id}\n{}", turns.collect::<String>())
    }
}

fn section(turn: &Exchange) -> String {
    let (heading, more) = turn.question.split_once('\n').unwrap_or((&turn.question, ""));
    let mut parts = vec![format!("## {heading}")];
    parts.extend((!more.trim().is_empty()).then(|| fenced("", more)));
    parts.push(turn.answer.as_deref().unwrap_or(NO_ANSWER).to_owned());
    let diff = diff_of(turn);
    parts.extend((!diff.is_empty()).then(|| fenced("diff", &diff)));
    let calls: Vec<String> = turn.calls().map(|(call, result)| step(call, result)).collect();
    if !calls.is_empty() {
        let title = count(calls.len(), "step", "steps");
        let steps = calls.join("\n\n");
        parts.push(format!("<details><summary>{title}</summary>\n\n{steps}\n\n</details>"));
    }
    let facts = [&*turn.asked_at, &*turn.model].into_iter().filter(|fact| !fact.is_empty());
    parts.push(format!("<sub>{}</sub>", facts.collect::<Vec<_>>().join(" · ")));
    format!("\n{}\n", parts.join("\n\n"))
}

/// What the turn wrote, or else the last fix that it verified.
fn diff_of(turn: &Exchange) -> String {
    let diffs =
        turn.calls().filter_map(|(call, it)| Some((call, it, it.content["diff"].as_str()?)));
    let (tried, written): (Vec<_>, Vec<_>) =
        diffs.partition(|(call, ..)| call.name == "verify_fix");
    let verified = tried.into_iter().rfind(|(_, result, _)| result.content["verified"] == true);
    let shown = if written.is_empty() { Vec::from_iter(verified) } else { written };
    shown.into_iter().map(|(.., diff)| diff).collect()
}

fn step(call: &ToolCall, result: &ToolResult) -> String {
    let text = format!("{}\n→ {}", fields(&call.arguments), excerpt(&fields(&result.content)));
    format!("`{}`\n\n{}", call.name, fenced("", text.trim_start()))
}

/// One field to a line, with strings as they read and not as JSON escapes them.
fn fields(value: &Value) -> String {
    let Value::Object(fields) = value else { return value.to_string() };
    let lines = fields.iter().map(|(name, value)| match value.as_str().map(str::trim_end) {
        Some(text) if text.contains('\n') => format!("{name}:\n{text}"),
        Some(text) => format!("{name}: {text}"),
        None => format!("{name}: {value}"),
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn excerpt(text: &str) -> String {
    let shown = text.lines().take(MAX_RESULT_LINES).map(|line| clipped(line, MAX_LINE_BYTES));
    let left_out = text.lines().count().saturating_sub(MAX_RESULT_LINES);
    let note = (left_out > 0).then(|| format!("… {}", count(left_out, "more line", "more lines")));
    shown.chain(note).collect::<Vec<_>>().join("\n  ")
}
