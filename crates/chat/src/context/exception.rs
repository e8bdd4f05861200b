//! The last exception and its causes as text.

use girb_protocol::state::{Failure, RaisedError};
use girb_toolbox::ToolContext;

use super::{Section, backtrace, frame};

pub const TITLE: &str = "Last exception";

pub async fn sections(failure: &Failure, context: &ToolContext) -> Vec<Section> {
    let mut sections = Vec::new();
    for (depth, raised) in failure.errors.iter().enumerate() {
        let (title, origin) = match depth {
            // A process that `girb why` holds has had no input.
            0 if failure.input_number == 0 => (TITLE.to_owned(), String::new()),
            0 => (TITLE.to_owned(), format!("From input [{}]: ", failure.input_number)),
            _ => (format!("Its cause, level {depth}"), String::new()),
        };
        sections.push(Section::text(&title, origin + &describe(raised, context).await));
    }
    sections
}

async fn describe(raised: &RaisedError, context: &ToolContext) -> String {
    let (error, project) = (&raised.error, &context.project);
    let mut lines = vec![format!("{}: {}", error.class, error.message.trim_end())];
    lines.extend(backtrace::folded(&error.backtrace, project).iter().map(|it| format!("  {it}")));

    let mut locations = error.backtrace.iter().map(|frame| &frame.location);
    let top = locations.clone().next();
    let own = locations.find(|location| project.library_of(&location.file).is_none());
    for location in top.filter(|_| top != own).into_iter().chain(own) {
        let excerpt = frame::excerpt(location, 4, context).await;
        // Code that is in no file has only its place, which the backtrace has given.
        if excerpt.contains('\n') {
            lines.push(format!("Source at {excerpt}"));
        }
    }

    for raise_frame in &raised.frames {
        let place = frame::place(&raise_frame.location, project);
        let caveat = if raise_frame.exact { "" } else { ", read after any ensure ran" };
        lines.push(format!("Variables at the raise, in {place}{caveat}:"));
        let variables = frame::variables("", &raise_frame.state).body();
        lines.extend(variables.lines().map(|line| format!("  {line}")));
    }
    lines.join("\n")
}
