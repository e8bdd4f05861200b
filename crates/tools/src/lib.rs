//! The tools, in families that do not use each other, and the one list of them all.

mod custom;
mod files;
pub mod investigate;
pub mod live;
mod mcp_client;
mod rails;
mod repl;
pub mod runs;
mod session;
mod support;

use std::sync::Arc;

use girb_chat::Assistant;
use girb_chat::context::ContextSources;
use girb_target::Target;
use girb_toolbox::{Layer, Models, Router, ToolSource, Toolbox};

use self::investigate::Observer;
use self::live::Targets;
use self::runs::Runs;
pub use self::support::edits;

/// A toolbox with every tool, and the state of theirs that a command works with.
pub struct Kit {
    pub toolbox: Arc<Toolbox>,
    pub models: Arc<Models>,
    pub runs: Arc<Runs>,
    pub targets: Arc<Targets>,
    context_sources: ContextSources,
}

impl Kit {
    /// For a person's questions. `host` is the Ruby that has loaded `.girbrc`.
    pub fn new(host: Option<Target>) -> Kit {
        Kit::build(host, false)
    }

    /// For an MCP client, which starts its own targets.
    pub fn for_client(host: Option<Target>) -> Kit {
        Kit::build(host, true)
    }

    pub fn assistant(&self) -> Assistant {
        Assistant::new(self.toolbox.clone(), self.models.clone(), self.context_sources.clone())
    }

    fn build(host: Option<Target>, serves_client: bool) -> Kit {
        let models = Arc::new(Models::new(host.clone()));
        let runs = Arc::new(Runs::default());
        let targets = Arc::new(Targets::default());
        let observer = Arc::new(Observer::default());
        let context_sources: ContextSources = vec![runs.clone(), Arc::new(rails::RailsContext)];
        let built_in = [
            live::tools(),
            files::tools(runs.clone()),
            runs::tools(&runs),
            investigate::tools(&models, &observer),
            session::tools(),
            rails::tools(),
            live::target_tools(&targets),
        ];
        let sources: Vec<Arc<dyn ToolSource>> = vec![
            // First, so that a tool of the user's replaces a built-in one of the same name.
            Arc::new(custom::RubyTools::new(host.clone())),
            Arc::new(built_in.concat()),
            investigate::subagents(&models, &observer, context_sources.clone()),
            Arc::new(repl::Scripting::new(models.clone())),
            Arc::new(mcp_client::Servers::default()),
        ];
        let router =
            serves_client.then(|| Arc::new(live::Routing(targets.clone())) as Arc<dyn Router>);
        let layers: Vec<Arc<dyn Layer>> =
            vec![observer, Arc::new(rails::WriteCheck), Arc::new(live::Aftermath(targets.clone()))];
        let toolbox = Arc::new(Toolbox::new(host, sources, router, layers));
        Kit { toolbox, models, runs, targets, context_sources }
    }
}
