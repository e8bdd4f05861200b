//! A frame's source and variables as text.

use girb_protocol::debugger::Cause;
use girb_protocol::state::{Described, FrameState, Location, Variable};
use girb_target::files::numbered_lines;
use girb_target::project::Project;
use girb_toolbox::ToolContext;

use super::Section;

/// Their `inspect` leaves no doubt about the class.
const EVIDENT_CLASSES: &[&str] = &[
    "",
    "NilClass",
    "TrueClass",
    "FalseClass",
    "Integer",
    "Float",
    "String",
    "Symbol",
    "Array",
    "Hash",
    "Range",
    "Regexp",
];

pub fn place(location: &Location, project: &Project) -> String {
    format!("{}:{}", project.display(&location.file), location.line)
}

/// The place, and `radius` lines on each side of it if the file can be read.
pub async fn excerpt(location: &Location, radius: usize, context: &ToolContext) -> String {
    let place = place(location, &context.project);
    let source = context.files().read_text(&context.project.resolve(&location.file)).await;
    let (Ok(source), Ok(line)) = (source, usize::try_from(location.line)) else { return place };
    let range = line.saturating_sub(radius)..=line + radius;
    format!("{place}\n{}", numbered_lines(&source, 1, range, Some(line)))
}

pub fn variables(title: &str, state: &FrameState) -> Section {
    let receiver = Variable { name: "self".to_owned(), value: state.receiver.clone() };
    let variables = [&receiver].into_iter().chain(&state.locals).chain(&state.instance_variables);
    Section::table(title, variables.map(|it| (it.name.clone(), variable_text(it))))
}

pub fn variable_text(variable: &Variable) -> String {
    format!("{} = {}", variable.name, value_text(&variable.value))
}

pub fn value_text(value: &Described) -> String {
    let Described { class, text } = value;
    let evident = EVIDENT_CLASSES.contains(&class.as_str()) || text.contains(class);
    if evident { text.clone() } else { format!("{text} ({class})") }
}

/// The debugger gives every path in full.
pub fn shortened_paths(text: &str, project: &Project) -> String {
    match project.cwd().parent() {
        Some(_) => text.replace(&format!(" {}/", project.cwd().display()), " "),
        None => text.to_owned(),
    }
}

/// Such as `step` or `breakpoint #0 Line app.rb:3`.
pub fn cause_text(cause: &Cause, project: &Project) -> String {
    shortened_paths(cause.reason.trim_end(), project)
}
