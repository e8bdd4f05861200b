//! Where a program has got to, as a tool's result.

use girb_chat::context::frame::{cause_text, shortened_paths};
use girb_chat::context::{backtrace, frame};
use girb_protocol::debugger::{Exit, Progress, State, Stop};
use girb_protocol::state::RubyError;
use girb_target::project::Project;
use girb_toolbox::{ToolContext, field};
use serde_json::{Value, json};

use super::samples;

const SOURCE_RADIUS: usize = 2;
/// What `rdbg --open` prints as the program ends.
const SERVER_FAREWELL: &str = "DEBUGGER: Disconnected.\n";
const STILL_RUNNING: &str = "still running; use `wait` for the next stop, or `pause`";

/// The result is exact, and has not passed the gate.
pub async fn present(progress: Progress, context: &ToolContext) -> Value {
    let mut result = json!({});
    if let Some(tracked) = &progress.tracked {
        samples::add_to(&mut result, tracked, context);
    }
    let output = shortened_paths(progress.output.trim_end(), &context.project);
    let printed = progress.program_output.trim_end_matches(SERVER_FAREWELL);
    for (name, text) in [("output", &*output), ("program_output", printed)] {
        if !text.is_empty() {
            result[name] = text.into();
        }
    }
    match progress.state {
        State::Stopped(stop) => result["stopped"] = stop_fields(&stop, context).await,
        State::Exited(exit) => result["exited"] = exit_fields(&exit, &context.project),
        State::Running => result["status"] = STILL_RUNNING.into(),
        State::Unchanged => {}
    }
    add_notes(&mut result, progress.notes);
    result
}

pub fn add_notes(result: &mut Value, notes: impl IntoIterator<Item = String>) {
    for note in notes {
        result["note"] = format!("{} {note}", field(result, "note")).trim_start().into();
    }
}

async fn stop_fields(stop: &Stop, context: &ToolContext) -> Value {
    let project = &context.project;
    let mut fields = json!({"reason": cause_text(&stop.cause, project)});
    if let Some(selected) = &stop.frame {
        // A client has the lines around from its last stop, where a person wants to see them again.
        let is_known = stop.only_changes && context.toolbox.serves_client();
        let radius = SOURCE_RADIUS - usize::from(is_known);
        let excerpt = frame::excerpt(&selected.location, radius, context).await;
        let (place, source) = excerpt.split_once('\n').unwrap_or((&excerpt, ""));
        fields["at"] = place.into();
        fields["in"] = selected.label.clone().into();
        if !source.is_empty() {
            fields["source"] = source.into();
        }
    }
    if stop.frame_index > 0 {
        fields["frame"] = stop.frame_index.into();
    }
    if stop.cause.thread_count > 1 {
        fields["thread"] = stop.cause.thread.clone().into();
    }
    // The debugger's `_raised` is the exception, which has its own field.
    let variables =
        stop.variables.iter().filter(|it| it.name != "_raised" || stop.cause.error.is_none());
    let variables = variables.map(frame::variable_text).collect();
    fields[if stop.only_changes { "changed" } else { "variables" }] = variables;
    if !stop.as_before.is_empty() {
        fields["shown_before"] = stop.as_before.clone().into();
    }
    // Another frame is looked at only after the stop itself has been told.
    add_error(&mut fields, stop.cause.error.as_ref().filter(|_| stop.frame_index == 0), project);
    fields
}

fn exit_fields(exit: &Exit, project: &Project) -> Value {
    let mut fields = match (exit.status, exit.signal) {
        (Some(status), _) => json!({"status": status}),
        (_, Some(signal)) => json!({"signal": signal}),
        _ => json!({"status": "unknown: the process was killed, or its connection was lost"}),
    };
    add_error(&mut fields, exit.error.as_ref(), project);
    let pending = exit.breakpoints.iter().filter(|breakpoint| breakpoint.contains("(pending)"));
    let pending: Vec<String> = pending.map(|it| shortened_paths(it, project)).collect();
    if !pending.is_empty() {
        fields["breakpoints_whose_code_never_loaded"] = pending.into();
    }
    fields
}

fn add_error(fields: &mut Value, error: Option<&RubyError>, project: &Project) {
    if let Some(error) = error {
        fields["exception"] = format!("{}: {}", error.class, error.message).into();
        fields["backtrace"] = backtrace::folded(&error.backtrace, project).into();
    }
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

fn exit_text(exited: &Value) -> String {
    match (field(exited, "exception"), &exited["status"], &exited["signal"]) {
        ("", Value::Number(status), _) => format!("the program exited with status {status}"),
        ("", _, Value::Number(signal)) => format!("the program was ended by signal {signal}"),
        ("", ..) => "the process was killed, or its connection was lost".to_owned(),
        (exception, ..) => format!("the program crashed: {exception}"),
    }
}

/// One line on a result of [`present`].
pub fn summary(result: &Value) -> String {
    if let Some(stop) = result.get("stopped") {
        let parts: Vec<&str> =
            [field(stop, "at")].into_iter().chain(texts(&stop["changed"])).collect();
        return parts.join(", ");
    }
    match (result.get("exited"), result.get("status"), result.get("result")) {
        (Some(exited), ..) => exit_text(exited),
        (_, Some(_), _) => "still running".to_owned(),
        (.., Some(_)) => field(result, "result").to_owned(),
        _ => field(result, "output").to_owned(),
    }
}

/// A result of [`present`] or of a command, in full, for a person at a prompt.
pub fn stop_text(result: &Value) -> String {
    let earlier = result["earlier"].as_array().into_iter().flatten();
    let mut lines: Vec<String> = earlier.map(stop_text).collect();
    lines.extend(["note", "program_output", "output", "error"].map(|it| field(result, it).into()));
    lines.extend(result.get("result").map(|_| format!("=> {}", field(result, "result"))));
    let stop = &result["stopped"];
    if stop.is_object() {
        let thread = stop["thread"].as_str().map(|name| format!(", thread {name}"));
        let [at, label, reason] = ["at", "in", "reason"].map(|name| field(stop, name));
        lines.push(match stop["frame"].as_u64() {
            Some(number) => format!("Frame #{number}: {at} in {label}"),
            None => format!("Stopped at {at} in {label} ({reason}{})", thread.unwrap_or_default()),
        });
        lines.extend(["source", "exception"].map(|name| field(stop, name).into()));
        lines.extend(texts(&stop["changed"]).map(str::to_owned));
    }
    lines.extend(result.get("exited").map(|exited| format!("girb: {}", exit_text(exited))));
    let backtraces = [result, &result["exited"]].map(|holder| &holder["backtrace"]);
    lines.extend(backtraces.into_iter().flat_map(texts).map(|frame| format!("  {frame}")));
    let lines = lines.iter().map(|line| line.trim_end()).filter(|line| !line.is_empty());
    lines.collect::<Vec<_>>().join("\n")
}
