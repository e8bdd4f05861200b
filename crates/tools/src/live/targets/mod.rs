//! The programs that an MCP client has launched or attached to, and which of them a call is for.

mod error_page;
mod html;
mod http;
mod pending_requests;
mod registry;
mod routing;
mod sending;
mod tools;
mod visitor;

use std::sync::Arc;

use girb_toolbox::{AnyTool, Offer, ToolContext};

pub use self::registry::Targets;
pub use self::routing::{Aftermath, Routing};

pub fn tools(targets: &Arc<Targets>) -> Vec<Arc<dyn AnyTool>> {
    vec![
        Arc::new(tools::Launch(targets.clone())),
        Arc::new(tools::Attach(targets.clone())),
        Arc::new(tools::ListTargets(targets.clone())),
        Arc::new(tools::Detach(targets.clone())),
        Arc::new(http::HttpRequest { targets: targets.clone(), visitor: Arc::default() }),
    ]
}

fn offer(context: &ToolContext) -> Offer {
    Offer::advertised_if(context.toolbox.serves_client())
}
