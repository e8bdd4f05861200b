//! The tools that are offered only in a Rails application.

mod declarations;
mod model_info;
mod project_info;
mod query_model;
mod routes;

use std::sync::Arc;

use crate::ToolContext;
use crate::tools::{AnyTool, Offer};

pub fn all() -> Vec<Arc<dyn AnyTool>> {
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
