//! Connects to models by the user's settings, and keeps the connections.

use std::sync::{Arc, Mutex};

use girb_model::{ModelError, Provider, Selection};
use girb_target::Target;

use crate::{Event, RubyProvider, ToolContext};

/// Enough for the main, expert and fast models.
const KEPT_CONNECTIONS: usize = 4;

pub struct Models {
    /// The Ruby that runs a provider of the user's.
    host: Option<Target>,
    connected: Mutex<Vec<(Selection, Arc<dyn Provider>)>>,
}

impl Models {
    pub fn new(host: Option<Target>) -> Models {
        Models { host, connected: Mutex::default() }
    }

    /// The model called `name`, or else the configured one.
    pub async fn connect(
        &self,
        name: Option<&str>,
        context: &ToolContext,
    ) -> Result<Arc<dyn Provider>, ModelError> {
        let settings = &context.settings;
        if let (None, Some(class), Some(host)) = (name, &settings.ruby_provider, &self.host) {
            return Ok(Arc::new(RubyProvider::new(class, host.clone())));
        }
        let configured = &settings.selection;
        let selection = name.map_or_else(|| configured.clone(), |name| configured.with_model(name));
        let connected = self.connected.lock().expect("not poisoned").clone();
        if let Some((_, provider)) = connected.into_iter().find(|(known, _)| *known == selection) {
            return Ok(provider);
        }
        let connection = girb_model::connect(&selection).await?;
        if let Some(notice) = connection.notice {
            context.emit(Event::Notice(notice));
        }
        let mut connected = self.connected.lock().expect("not poisoned");
        connected.insert(0, (selection, connection.provider.clone()));
        connected.truncate(KEPT_CONNECTIONS);
        Ok(connection.provider)
    }
}
