//! What lasts from one question to the next.

use std::sync::{Arc, Mutex};

use girb_model::{Provider, Selection};
use girb_protocol::extensions::{Configuration, GetConfiguration};
use girb_protocol::state::GetSurroundings;
use girb_safety::PatternError;
use girb_target::project::Project;
use girb_target::{Target, TargetError};
use tokio_util::sync::CancellationToken;

use crate::gate::Gate;
use crate::guard::Guard;
use crate::investigation::Observer;
use crate::journal::Journal;
use crate::mcp_servers;
use crate::repl::Scripts;
use crate::runs::Runs;
use crate::settings::{Confirm, SettingError, Settings};
use crate::targets::Targets;
use crate::tools::Toolbox;
use crate::{Event, Frontend, ToolContext};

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
    pub(crate) providers: Mutex<Vec<(Selection, Arc<dyn Provider>)>>,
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
        self.gate.learn_rails_keys(&project.root);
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
