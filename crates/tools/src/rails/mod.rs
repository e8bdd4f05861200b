//! Rails: its tools, what goes with a question, and the guard on code as it runs.

mod context;
mod model_info;
mod project_info;
mod query_model;
mod routes;
mod write_check;

use std::sync::Arc;

use girb_toolbox::{AnyTool, Offer, ToolContext};

pub use self::context::RailsContext;
pub use self::write_check::WriteCheck;

pub fn tools() -> Vec<Arc<dyn AnyTool>> {
    vec![
        Arc::new(project_info::ProjectInfo),
        Arc::new(model_info::ModelInfo::<false>),
        Arc::new(routes::Routes),
        Arc::new(query_model::QueryModel),
        Arc::new(model_info::ModelInfo::<true>),
    ]
}

fn offer(context: &ToolContext) -> Offer {
    Offer::advertised_if(context.project.surroundings.rails.is_some())
}

fn seconds(context: &ToolContext) -> f64 {
    context.settings.eval_timeout.as_secs_f64()
}
