//! What the tools of one question or call are given.

use std::sync::Arc;

use girb_model::{ModelError, Provider};
use girb_safety::Scope;
use girb_target::Target;
use girb_target::files::{Files, LocalFiles};
use girb_target::project::Project;
use tokio_util::sync::CancellationToken;

use crate::gate::Gate;
use crate::guard::Guard;
use crate::repl::Scripts;
use crate::ruby_provider::RubyProvider;
use crate::settings::Settings;
use crate::tools::ToolError;
use crate::{Event, Frontend, Services};

/// How many providers stay connected: enough for the main, expert and fast models.
const KEPT_CONNECTIONS: usize = 4;

#[derive(Clone)]
pub struct ToolContext {
    pub services: Arc<Services>,
    pub settings: Arc<Settings>,
    pub target: Option<Target>,
    pub project: Arc<Project>,
    pub guard: Arc<Guard>,
    /// The model that is answering, if one is.
    pub model: Option<Arc<dyn Provider>>,
    pub frontend: Arc<dyn Frontend>,
    pub cancel: CancellationToken,
    pub(crate) scripts: Arc<Scripts>,
    /// Whether the caller is the `agent` tool's model, which may not start another.
    pub(crate) in_agent: bool,
    /// What an MCP client calls `target`.
    pub(crate) target_id: Option<String>,
}

impl ToolContext {
    pub fn target(&self) -> Result<&Target, ToolError> {
        self.target.as_ref().ok_or_else(|| ToolError::new("There is no live Ruby process."))
    }

    pub fn files(&self) -> Arc<dyn Files> {
        self.target.as_ref().map_or_else(|| Arc::new(LocalFiles) as _, Target::files)
    }

    /// The gate, up to date with every secret that the target has shown so far.
    pub fn gate(&self) -> &Gate {
        let gate = &self.services.gate;
        self.target.iter().chain(&self.services.host).for_each(|target| gate.learn_from(target));
        gate
    }

    /// What the guard's rules need to know about the file system.
    pub fn scope(&self) -> Scope {
        Scope {
            cwd: self.project.cwd().to_owned(),
            home: self.settings.selection.env.get("HOME").map(Into::into),
            readable: self.project.readable_roots(),
            ..Scope::default()
        }
    }

    pub fn diagnose(&self, message: impl FnOnce() -> String) {
        if self.settings.debug {
            self.frontend.emit(Event::Diagnostic(self.gate().pass_text(&message(), 4000)));
        }
    }

    /// The model called `name`, or else the configured one.
    pub async fn connect(&self, name: Option<&str>) -> Result<Arc<dyn Provider>, ModelError> {
        let Services { host, providers, .. } = &*self.services;
        if let (None, Some(class), Some(host)) = (name, &self.settings.ruby_provider, host) {
            return Ok(Arc::new(RubyProvider::new(class, host.clone())));
        }
        let configured = &self.settings.selection;
        let selection = name.map_or_else(|| configured.clone(), |name| configured.with_model(name));
        let connected = providers.lock().expect("not poisoned").clone();
        if let Some((_, provider)) = connected.into_iter().find(|(known, _)| *known == selection) {
            return Ok(provider);
        }
        let connection = girb_model::connect(&selection).await?;
        if let Some(notice) = connection.notice {
            self.frontend.emit(Event::Notice(notice));
        }
        let mut providers = providers.lock().expect("not poisoned");
        providers.insert(0, (selection, connection.provider.clone()));
        providers.truncate(KEPT_CONNECTIONS);
        Ok(connection.provider)
    }
}
