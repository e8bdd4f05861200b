//! The tools that move the program: `run_debug_command` and `track`.

pub mod command;
mod run_debug_command;
mod samples;
mod stop_report;
mod track;

use girb_protocol::state::TakeSnapshot;
use girb_target::placement::{self, Placement, Purpose};
use girb_toolbox::{Offer, ToolContext, ToolError};

pub use self::run_debug_command::{RunDebugCommand, evaluate, run_commands};
pub use self::stop_report::{add_notes, present, stop_text};
pub use self::track::Track;

/// A console that was opened from the program can enter the debugger.
fn offer(context: &ToolContext) -> Offer {
    let surroundings = &context.project.surroundings;
    Offer::advertised_if(
        surroundings.debugger || surroundings.stopped || context.toolbox.serves_client(),
    )
}

/// With no file, the line is in the current frame's.
async fn place(
    (file, line): (Option<&str>, usize),
    purpose: Purpose,
    context: &ToolContext,
) -> Result<Placement, ToolError> {
    let file = match file {
        Some(file) => file.into(),
        None => {
            let location = context.target()?.request(TakeSnapshot {}).await?.location;
            let problem = "The program is not stopped in a file. Give the place as file:line.";
            location.ok_or_else(|| ToolError::new(problem))?.file
        }
    };
    let files = context.files();
    placement::place(&file, line, purpose, &*files, &context.project).await.map_err(ToolError::new)
}
