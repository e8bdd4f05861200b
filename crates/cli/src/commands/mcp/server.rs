//! Answers a client's requests from the toolbox.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use girb_safety::gate::{Gate, Redacted};
use girb_target::girbrc_host;
use girb_toolbox::settings::Confirm;
use girb_toolbox::{Effect, Guard, ListedTool, SetupError, ToolContext};
use girb_tools::Kit;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, SubscriptionFilter,
    Tool, ToolAnnotations,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};
use tokio::sync::{OnceCell, watch};
use tokio_util::sync::CancellationToken;

use super::progress::Reporter;

const INSTRUCTIONS: &str = include_str!("instructions.md");

/// Every client of one server shares its targets and its script variables.
#[derive(Clone)]
pub struct Server {
    read_only: bool,
    /// Made at the first need, so that `initialize` waits for no `.girbrc`.
    base: Arc<OnceCell<(Kit, ToolContext)>>,
    tool_changes: watch::Sender<()>,
    has_listed_without_settings: Arc<AtomicBool>,
    closing: CancellationToken,
}

impl Server {
    pub fn new(read_only: bool) -> Server {
        Server {
            read_only,
            base: Arc::default(),
            tool_changes: watch::Sender::default(),
            has_listed_without_settings: Arc::default(),
            closing: CancellationToken::new(),
        }
    }

    /// Ends the calls in progress and the launched programs. Attached ones run on.
    pub async fn close(&self) {
        self.closing.cancel();
        tokio::task::yield_now().await;
        if let Some((kit, _)) = self.base.get() {
            kit.targets.release_all().await;
        }
    }

    /// A failure is not kept, so a mended `.girbrc` takes effect at the next call.
    async fn base(&self) -> Result<&ToolContext, Redacted<String>> {
        let unread = |error: SetupError, gate: &Gate| {
            gate.learn_environment();
            gate.pass(format!("girb's settings could not be read: {error}"))
        };
        let open = || async {
            let host = std::env::current_dir()
                .and_then(|directory| girbrc_host::start_if_needed(&directory));
            let kit = Kit::for_client(
                host.map_err(|error| unread(SetupError::Host(error), &Gate::default()))?,
            );
            let opened =
                kit.toolbox.open(None, Arc::new(Reporter::default()), self.closing.clone());
            let mut context = opened.await.map_err(|error| unread(error, &kit.toolbox.gate))?;
            let read_only = self.read_only || context.settings.confirm == Some(Confirm::Always);
            context.guard =
                Guard::new(if read_only { Confirm::Risky } else { Confirm::Never }).into();
            let (mut changes, clients) = (kit.toolbox.changes(), self.tool_changes.clone());
            tokio::spawn(async move {
                while changes.changed().await.is_ok() {
                    clients.send_replace(());
                }
            });
            if self.has_listed_without_settings.load(Ordering::Relaxed) {
                self.tool_changes.send_replace(());
            }
            Ok((kit, context))
        };
        self.base.get_or_try_init(open).await.map(|(_, context)| context)
    }

    /// A client that gets no list drops the server, and its agent would never read what is wrong.
    async fn tools_without_settings(&self) -> Option<Vec<ListedTool>> {
        let context = Kit::for_client(None).toolbox.open_for_user(None).await.ok()?;
        self.has_listed_without_settings.store(true, Ordering::Relaxed);
        Some(context.toolbox.listed_for_client(&context))
    }

    async fn call(
        &self,
        params: CallToolRequestParams,
        request: &RequestContext<RoleServer>,
    ) -> Result<Redacted<Value>, Redacted<Value>> {
        let failure = |message: &str| Gate::default().pass(json!({"error": message}));
        let mut context = self.base().await.map_err(|error| failure(&error))?.clone();
        let reporter = Arc::new(Reporter::default());
        (context.frontend, context.cancel) = (reporter.clone(), request.ct.clone());
        let arguments = params.arguments.unwrap_or_default().into();
        tokio::select! {
            (outcome, _) = context.toolbox.call(&params.name, &arguments, &context) => outcome,
            () = self.closing.cancelled() => Err(failure("The server is ending.")),
            never = reporter.report(request, context.gate()) => match never {},
        }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_tools().enable_tool_list_changed();
        ServerConfig::new(capabilities.build())
            .with_server_info(Implementation::new("girb", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS.trim_end())
    }

    async fn list_tools(
        &self,
        _page: Option<PaginatedRequestParams>,
        _request: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = match self.base().await {
            Ok(context) => context.toolbox.listed_for_client(context),
            Err(error) => self
                .tools_without_settings()
                .await
                .ok_or_else(|| ErrorData::internal_error(error.into_inner(), None))?,
        };
        Ok(ListToolsResult::with_all_items(tools.into_iter().map(declaration).collect()))
    }

    async fn call_tool(
        &self,
        params: CallToolRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let text = |content: Redacted<Value>| vec![ContentBlock::text(content.to_string())];
        let result = match self.call(params, &request).await {
            Ok(content) => CallToolResult::success(text(content)),
            Err(content) => CallToolResult::error(text(content)),
        };
        Ok(result.into())
    }

    /// Before protocol 2026-07-28, a client hears of new tools without asking.
    async fn on_initialized(&self, notification: NotificationContext<RoleServer>) {
        let mut changes = self.tool_changes.subscribe();
        tokio::spawn(async move {
            let peer = notification.peer;
            while changes.changed().await.is_ok() && peer.notify_tool_list_changed().await.is_ok() {
            }
        });
    }

    fn accepted_subscription_filter(
        &self,
        asked: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        Some(asked.clone())
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Result<(), ErrorData> {
        let mut changes = self.tool_changes.subscribe();
        loop {
            tokio::select! {
                () = subscription.cancelled() => return Ok(()),
                _ = changes.changed() => drop(subscription.sink().notify_tool_list_changed().await),
            }
        }
    }
}

fn declaration(ListedTool { spec, effect }: ListedTool) -> Tool {
    let annotations = match effect {
        Effect::Recalls | Effect::Reads => ToolAnnotations::new().read_only(true),
        Effect::Acts => ToolAnnotations::new().read_only(false).destructive(true),
    };
    let spec = spec.into_inner();
    let schema = spec.parameters.as_object().cloned().unwrap_or_default();
    Tool::new(spec.name, spec.description, schema).with_annotations(annotations)
}
