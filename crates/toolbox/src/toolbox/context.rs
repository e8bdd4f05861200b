//! What a call is handed. Anything else that a tool needs, it is given when it is built.

use std::sync::Arc;

use girb_model::Provider;
use girb_protocol::extensions::{Configuration, GetConfiguration};
use girb_protocol::state::GetSurroundings;
use girb_safety::gate::Gate;
use girb_safety::{PatternError, Scope};
use girb_target::files::{Files, LocalFiles};
use girb_target::project::Project;
use girb_target::{Target, TargetError};
use tokio_util::sync::CancellationToken;

use super::Toolbox;
use crate::settings::{Confirm, SettingError, Settings, configuration_without_ruby, teach};
use crate::{Event, Frontend, Guard, Silent, ToolError};

const MAX_DIAGNOSTIC_BYTES: usize = 4000;

#[derive(Clone)]
pub struct ToolContext {
    pub cancel: CancellationToken,
    /// For wrapping and asking. Events go through [`ToolContext::emit`].
    pub frontend: Arc<dyn Frontend>,
    pub target: Option<Target>,
    pub project: Arc<Project>,
    pub toolbox: Arc<Toolbox>,
    // These three hold for one question.
    pub settings: Arc<Settings>,
    pub guard: Arc<Guard>,
    /// The model that is answering, if one is.
    pub model: Option<Arc<dyn Provider>>,
}

#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    #[error(transparent)]
    Setting(#[from] SettingError),
    #[error("c.redact: {0}")]
    Pattern(#[from] PatternError),
    #[error(transparent)]
    Target(#[from] TargetError),
    /// What did not load may have chosen a local model, a stricter guard or more secrets.
    #[error("{0}. Until that is mended, girb asks no model and runs no tool")]
    Unloaded(String),
    #[error("no Ruby could be started to load .girbrc: {0}")]
    Host(std::io::Error),
    #[error("the current directory cannot be read: {0}")]
    Directory(#[from] std::io::Error),
}

impl Toolbox {
    /// Reads the settings and the target's surroundings afresh, for one question or call.
    pub async fn open(
        self: &Arc<Toolbox>,
        target: Option<Target>,
        frontend: Arc<dyn Frontend>,
        cancel: CancellationToken,
    ) -> Result<ToolContext, SetupError> {
        let mut configuration = self.configuration().await?;
        match configuration.unloaded.take() {
            Some(problem) => Err(SetupError::Unloaded(problem)),
            None => self.context(configuration, target, frontend, cancel).await,
        }
    }

    /// For what the user does by hand, which goes on while `.girbrc` is broken.
    pub async fn open_for_user(
        self: &Arc<Toolbox>,
        target: Option<Target>,
    ) -> Result<ToolContext, SetupError> {
        let configuration = self.configuration().await?;
        self.context(configuration, target, Arc::new(Silent), CancellationToken::new()).await
    }

    /// The gate learns from it first, since even an error may quote a secret.
    async fn configuration(&self) -> Result<Configuration, SetupError> {
        let configuration = match &self.host {
            Some(host) => host.request(GetConfiguration {}).await?,
            None => configuration_without_ruby(),
        };
        teach(&configuration, &self.gate)?;
        Ok(configuration)
    }

    async fn context(
        self: &Arc<Toolbox>,
        configuration: Configuration,
        target: Option<Target>,
        frontend: Arc<dyn Frontend>,
        cancel: CancellationToken,
    ) -> Result<ToolContext, SetupError> {
        let settings = Settings::resolve(&configuration)?;
        let project = match &target {
            Some(target) => Project::new(target.request(GetSurroundings {}).await?),
            None => Project::around(std::env::current_dir()?),
        };
        self.gate.learn_rails_keys(&project.root);
        let cautious = project.is_rails_production().then_some(Confirm::Always);
        let context = ToolContext {
            cancel,
            frontend,
            target,
            project: Arc::new(project),
            toolbox: self.clone(),
            guard: Arc::new(Guard::new(settings.confirm.or(cautious).unwrap_or_default())),
            settings: Arc::new(settings),
            model: None,
        };
        configuration.problems.into_iter().for_each(|it| context.emit(Event::Warning(it)));
        Ok(context)
    }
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
        let gate = &*self.toolbox.gate;
        for target in self.target.iter().chain(&self.toolbox.host) {
            target.take_named_strings().iter().for_each(|(name, it)| gate.learn_named(name, it));
        }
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

    pub fn emit(&self, event: Event) {
        self.frontend.emit(self.gate().pass(event).into_inner());
    }

    pub fn diagnose(&self, message: impl FnOnce() -> String) {
        if self.settings.debug {
            self.emit(Event::Diagnostic(self.gate().pass_text(&message(), MAX_DIAGNOSTIC_BYTES)));
        }
    }
}
