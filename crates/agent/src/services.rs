//! What lasts from one question to the next, and what each question's tools are given.

use std::sync::{Arc, Mutex};

use girb_model::{ModelError, Provider, Selection};
use girb_protocol::extensions::{Configuration, GetConfiguration};
use girb_protocol::state::GetSurroundings;
use girb_safety::{PatternError, Scope};
use girb_target::files::{Files, LocalFiles};
use girb_target::project::Project;
use girb_target::{Target, TargetError};
use tokio_util::sync::CancellationToken;

use crate::gate::Gate;
use crate::guard::Guard;
use crate::investigation::Observer;
use crate::journal::Journal;
use crate::mcp_servers;
use crate::repl::Scripts;
use crate::ruby_provider::RubyProvider;
use crate::runs::Runs;
use crate::settings::{Confirm, SettingError, Settings};
use crate::targets::Targets;
use crate::tools::{ToolError, Toolbox};
use crate::{Event, Frontend};

/// How many providers stay connected: enough for the main, expert and fast models.
const KEPT_CONNECTIONS: usize = 4;

pub struct Services {
    /// The Ruby that has loaded `.girbrc`. In a console it is the target itself.
    pub host: Option<Target>,
    pub gate: Gate,
    pub journal: Arc<Journal>,
    pub toolbox: Toolbox,
    pub runs: Runs,
    pub(crate) observer: Observer,
    /// Whether the tools are called by an MCP client, and not on behalf of a person's question.
    pub serves_client: bool,
    pub targets: Targets,
    pub(crate) mcp_servers: mcp_servers::Connections,
    scripts: Arc<Scripts>,
    providers: Mutex<Vec<(Selection, Arc<dyn Provider>)>>,
}

#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    #[error(transparent)]
    Setting(#[from] SettingError),
    #[error("c.redact: {0}")]
    Pattern(#[from] PatternError),
    #[error(transparent)]
    Target(#[from] TargetError),
    #[error("the current directory cannot be read: {0}")]
    Directory(#[from] std::io::Error),
}

impl Services {
    pub fn new(host: Option<Target>) -> Arc<Services> {
        Services::build(host, false)
    }

    pub fn for_client(host: Option<Target>) -> Arc<Services> {
        Services::build(host, true)
    }

    fn build(host: Option<Target>, serves_client: bool) -> Arc<Services> {
        let journal = Arc::new(Journal::default());
        let gate = Gate::new(journal.clone());
        let toolbox = Toolbox::built_in();
        Arc::new(Services {
            host,
            gate,
            journal,
            toolbox,
            runs: Runs::default(),
            observer: Observer::default(),
            serves_client,
            targets: Targets::default(),
            mcp_servers: mcp_servers::Connections::default(),
            scripts: Arc::default(),
            providers: Mutex::default(),
        })
    }

    /// Reads the settings and the target's surroundings afresh, for one question or call.
    pub async fn open(
        self: &Arc<Services>,
        target: Option<Target>,
        frontend: Arc<dyn Frontend>,
        cancel: CancellationToken,
    ) -> Result<ToolContext, SetupError> {
        let configuration = self.configuration().await?;
        let settings = Settings::resolve(&configuration)?;
        self.gate.learn_settings(&settings)?;
        for problem in &configuration.problems {
            frontend.emit(Event::Warning(self.gate.redact(problem)));
        }
        self.toolbox.set_custom(configuration.tools);
        let project = match &target {
            Some(target) => Project::new(target.request(GetSurroundings {}).await?),
            None => Project::around(std::env::current_dir()?),
        };
        let cautious = project.is_rails_production().then_some(Confirm::Always);
        Ok(ToolContext {
            services: self.clone(),
            guard: Arc::new(Guard::new(settings.confirm.or(cautious).unwrap_or_default())),
            settings: Arc::new(settings),
            project: Arc::new(project),
            model: None,
            target,
            frontend,
            cancel,
            scripts: self.scripts.clone(),
            in_agent: false,
            target_id: None,
        })
    }

    async fn configuration(&self) -> Result<Configuration, TargetError> {
        let Some(host) = &self.host else { return Ok(configuration_without_ruby()) };
        host.request(GetConfiguration {}).await
    }
}

/// What is set by this process's environment alone.
pub fn configuration_without_ruby() -> Configuration {
    let env = std::env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    Configuration { env: env.collect(), ..Configuration::default() }
}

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
