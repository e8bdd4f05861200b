//! The tools that look into a live Ruby process, move it, or start one.

pub mod debugging;
mod evaluate_code;
mod get_source;
mod inspect_object;
mod list_methods;
mod targets;

use std::sync::Arc;

use girb_toolbox::AnyTool;

pub use self::targets::Targets;
pub(crate) use self::targets::{Aftermath, Routing, tools as target_tools};

pub(crate) fn tools() -> Vec<Arc<dyn AnyTool>> {
    vec![
        Arc::new(evaluate_code::EvaluateCode),
        Arc::new(inspect_object::InspectObject),
        Arc::new(get_source::GetSource),
        Arc::new(list_methods::ListMethods),
        Arc::new(debugging::RunDebugCommand),
        Arc::new(debugging::Track),
    ]
}
