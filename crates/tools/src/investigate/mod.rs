//! The tools that bring in another model: structured investigations with a second opinion,
//! sub-agents and web search.

mod agent;
mod claims;
mod conclusion;
mod debug;
mod expert;
mod expert_prompt;
mod guidance;
mod images;
mod investigation;
mod listmodels;
mod markdown;
mod observer;
mod web_search;

use std::sync::Arc;

use girb_chat::context::ContextSources;
use girb_toolbox::{AnyTool, Models, ToolSource};

pub use self::investigation::Investigation;
pub use self::markdown::{listing, to_markdown};
pub(crate) use self::observer::Observer;

pub(crate) fn tools(models: &Arc<Models>, observer: &Arc<Observer>) -> Vec<Arc<dyn AnyTool>> {
    vec![
        Arc::new(debug::Debug { models: models.clone(), observer: observer.clone() }),
        Arc::new(web_search::WebSearch),
        Arc::new(listmodels::ListModels(models.clone())),
    ]
}

pub(crate) fn subagents(
    models: &Arc<Models>,
    observer: &Arc<Observer>,
    sources: ContextSources,
) -> Arc<dyn ToolSource> {
    let agent = agent::Agent { models: models.clone(), observer: observer.clone(), sources };
    Arc::new(agent::Subagents(Arc::new(agent)))
}
