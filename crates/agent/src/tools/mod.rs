//! The tools. Each is defined once, in a file of its own, and every call goes through [`Toolbox`].

mod agent;
pub(crate) mod arguments;
mod custom;
mod debug;
pub mod debugging;
mod evaluate_code;
mod find_file;
mod get_session_history;
mod get_source;
mod inspect_object;
mod legacy;
mod list_methods;
mod listmodels;
pub mod paths;
mod read_file;
pub mod ruby;
mod search_code;
mod tool;
mod toolbox;
mod verify_fix;
mod web_search;
mod why;
mod writing;

use std::sync::Arc;

pub use tool::{AnyTool, Effect, Offer, Tool, ToolError, count};
pub use toolbox::{ListedTool, Toolbox};

fn built_in() -> Vec<Arc<dyn AnyTool>> {
    vec![
        Arc::new(evaluate_code::EvaluateCode),
        Arc::new(inspect_object::InspectObject),
        Arc::new(get_source::GetSource),
        Arc::new(list_methods::ListMethods),
        Arc::new(debugging::RunDebugCommand),
        Arc::new(debugging::Track),
        Arc::new(read_file::ReadFile),
        Arc::new(find_file::FindFile),
        Arc::new(search_code::SearchCode),
        Arc::new(writing::EditFile),
        Arc::new(writing::WriteFile),
        Arc::new(why::Why),
        Arc::new(verify_fix::VerifyFix),
        Arc::new(debug::Debug),
        Arc::new(crate::repl::Repl),
        Arc::new(agent::Agent),
        Arc::new(get_session_history::GetSessionHistory),
        Arc::new(web_search::WebSearch),
        Arc::new(listmodels::ListModels),
        Arc::new(legacy::ContinueAnalysis),
        Arc::new(legacy::GetCurrentDirectory),
    ]
}
