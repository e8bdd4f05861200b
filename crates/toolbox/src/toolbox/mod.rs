//! The tools that a model, a client or a script can call, and what wraps their calls.

mod calling;
mod context;
mod layer;
mod source;
mod tool;

use std::collections::HashSet;
use std::sync::Arc;

use girb_model::ToolSpec;
use girb_safety::gate::{Gate, Redacted};
use girb_target::Target;
use serde_json::json;
use tokio::sync::watch;

pub use self::context::{SetupError, ToolContext};
use self::layer::Guarding;
pub use self::layer::{Call, Layer, Next, Router};
pub use self::source::ToolSource;
pub use self::tool::{AnyTool, Effect, Offer, Tool, field};
use crate::ToolError;

#[derive(Clone)]
pub struct Toolbox {
    pub gate: Arc<Gate>,
    /// The Ruby that has loaded `.girbrc`. In a console it is the target itself.
    host: Option<Target>,
    /// Of two tools with one name, the earlier source's is used.
    sources: Vec<Arc<dyn ToolSource>>,
    router: Option<Arc<dyn Router>>,
    /// Outermost first, with the router and the guard.
    layers: Vec<Arc<dyn Layer>>,
    changes: watch::Sender<()>,
}

/// A tool as an MCP client is told of it.
pub struct ListedTool {
    pub spec: Redacted<ToolSpec>,
    pub effect: Effect,
}

impl Toolbox {
    /// `layers` see only the calls that the guard has let through.
    pub fn new(
        host: Option<Target>,
        sources: Vec<Arc<dyn ToolSource>>,
        router: Option<Arc<dyn Router>>,
        layers: Vec<Arc<dyn Layer>>,
    ) -> Toolbox {
        let outer = router.iter().map(|router| router.clone() as Arc<dyn Layer>);
        let layers = outer.chain([Arc::new(Guarding) as _]).chain(layers).collect();
        Toolbox { gate: Arc::default(), host, sources, router, layers, changes: Default::default() }
    }

    pub fn for_subagent(&self) -> Toolbox {
        let sources = self.sources.iter().filter_map(|source| source.clone().for_subagent());
        Toolbox { sources: sources.collect(), ..self.clone() }
    }

    /// Whether the tools are called by an MCP client, and not on behalf of a person's question.
    pub fn serves_client(&self) -> bool {
        self.router.is_some()
    }

    /// The context for the client's target of this id.
    pub fn aim_at(&self, id: &str, context: &ToolContext) -> Option<ToolContext> {
        self.router.as_ref()?.aim_at(id, context)
    }

    /// Fires when other tools may be on offer than before.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    pub fn announce_change(&self) {
        self.changes.send_replace(());
    }

    /// On offer or not.
    pub fn all(&self, context: &ToolContext) -> Vec<Arc<dyn AnyTool>> {
        let mut names = HashSet::new();
        let tools = self.sources.iter().flat_map(|source| source.tools(context));
        tools.filter(|tool| names.insert(tool.name().to_owned())).collect()
    }

    /// Whether a client's tool suits its target is known only once the call has been routed.
    pub fn usable(&self, context: &ToolContext) -> Vec<Arc<dyn AnyTool>> {
        let mut tools = self.all(context);
        tools.retain(|tool| {
            (self.serves_client() && tool.needs_target())
                || tool.offer(context) != Offer::Unavailable
        });
        tools
    }

    pub fn advertised(&self, context: &ToolContext) -> Vec<ToolSpec> {
        let tools = self.all(context).into_iter();
        tools.filter(|tool| tool.offer(context) == Offer::Advertised).map(|it| it.spec()).collect()
    }

    /// What is on offer with any of the client's targets, each with the argument that picks one.
    pub fn listed_for_client(&self, context: &ToolContext) -> Vec<ListedTool> {
        let contexts: Vec<_> = self.router.iter().flat_map(|it| it.prospects(context)).collect();
        let is_offered = |tool: &Arc<dyn AnyTool>| {
            contexts.iter().any(|context| tool.offer(context) == Offer::Advertised)
        };
        let listed = self.all(context).into_iter().filter(is_offered).map(|tool| {
            let mut spec = tool.spec();
            if let Some(name) = tool.target_argument() {
                spec.parameters["properties"][name] = json!({"type": "string"});
            }
            ListedTool { spec: context.gate().pass(spec), effect: tool.effect() }
        });
        listed.collect()
    }

    pub fn find(&self, name: &str, context: &ToolContext) -> Result<Arc<dyn AnyTool>, ToolError> {
        let listed = self.usable(context).into_iter().find(|tool| tool.name() == name);
        let unlisted = || self.sources.iter().find_map(|source| source.unlisted(name, context));
        listed.or_else(unlisted).ok_or_else(|| {
            let names: Vec<_> = self.advertised(context).into_iter().map(|it| it.name).collect();
            ToolError::new(format!("There is no tool {name}. There are: {}.", names.join(", ")))
        })
    }

    /// Lines that tell a model of the tools that no request lists.
    pub fn prompt(&self, context: &ToolContext) -> String {
        self.sources.iter().map(|source| source.prompt(context)).collect()
    }

    /// A tool's description and schema.
    pub async fn help(&self, name: &str, context: &ToolContext) -> Result<String, ToolError> {
        for source in &self.sources {
            if let Some(help) = source.help(name, context).await {
                return help;
            }
        }
        let spec = self.find(name, context)?.spec();
        Ok(format!("{}: {}\nArguments: {}", spec.name, spec.description, spec.parameters))
    }
}
