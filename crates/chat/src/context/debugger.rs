//! What the debugger adds to a question: the stack, the threads and the breakpoints.

use std::collections::HashSet;

use girb_protocol::debugger::{GetOverview, Overview, StackFrame};
use girb_target::project::Project;

use girb_toolbox::ToolContext;
use girb_toolbox::wording::count;

use super::{Section, frame};

const MAX_STACK_LINES: usize = 30;

pub async fn sections(context: &ToolContext) -> Vec<Section> {
    let project = &context.project;
    let Some(target) = context.target.as_ref().filter(|_| project.surroundings.debugger) else {
        return Vec::new();
    };
    let only = |text: String| vec![Section::text("Debugger", text)];
    let overview = match target.request(GetOverview {}).await {
        Ok(Some(overview)) => overview,
        Ok(None) => return only("The program is not stopped.".to_owned()),
        Err(error) => return only(format!("Its stack could not be read: {error}")),
    };
    let cause = &overview.cause;
    let mut heading = format!(
        "Stopped by: {}. Process {}, thread {}.",
        frame::cause_text(cause, project),
        cause.pid,
        cause.thread
    );
    heading.extend(cause.error.iter().map(|it| format!("\n{}: {}", it.class, it.message)));
    let cwd = format!("{}/", project.cwd().display());
    let breakpoints = overview.breakpoints.join("\n").replace(&format!(" {cwd}"), " ");
    let sections = [
        ("Debugger", heading),
        ("Stack", stack(&overview, project)),
        ("Threads", threads(&overview, project)),
        ("Breakpoints", breakpoints),
    ];
    let sections = sections.into_iter().filter(|(_, text)| !text.is_empty());
    sections.map(|(title, text)| Section::text(title, text)).collect()
}

/// Frames keep the numbers that the `frame` command takes.
fn stack(overview: &Overview, project: &Project) -> String {
    let numbered: Vec<(usize, &StackFrame)> = overview.frames.iter().enumerate().collect();
    let folded_into = |(number, frame): &(usize, &StackFrame)| {
        let is_folded = *number != overview.frame_index;
        project.library_of(&frame.frame.location.file).filter(|_| is_folded)
    };
    let runs = numbered.chunk_by(|left, right| folded_into(left).and(folded_into(right)).is_some());
    // Blocks share the variables of their method.
    let mut shown = HashSet::new();
    let lines = runs.map(|run| {
        let [(number, only)] = run else {
            let mut names: Vec<String> = run.iter().filter_map(folded_into).collect();
            names.sort();
            names.dedup();
            return format!("… {} in {}", count(run.len(), "frame", "frames"), names.join(", "));
        };
        let mark = if *number == overview.frame_index { "=> " } else { "" };
        let place = frame::place(&only.frame.location, project);
        let label = only.frame.label.as_deref().unwrap_or_default();
        let locals = only.locals.iter().map(|it| format!("\n    {}", frame::variable_text(it)));
        let method = label.rsplit(" in ").next();
        let locals = locals.filter(|text| shown.insert((method, text.clone())));
        format!("{mark}#{number} {place} in {label}{}", locals.collect::<String>())
    });
    let mut lines: Vec<String> = lines.collect();
    if lines.len() > MAX_STACK_LINES {
        lines.truncate(MAX_STACK_LINES);
        lines.push("… and more".to_owned());
    }
    lines.join("\n")
}

fn threads(overview: &Overview, project: &Project) -> String {
    let several = overview.threads.iter().filter(|_| overview.threads.len() > 1);
    let lines = several.map(|thread| {
        let place = thread.location.as_ref().map(|it| format!(" at {}", frame::place(it, project)));
        let waiting = if thread.waits_to_stop { " (at a stop of its own)" } else { "" };
        format!("{}{}{waiting}", thread.name, place.unwrap_or_default())
    });
    lines.collect::<Vec<_>>().join("\n")
}
