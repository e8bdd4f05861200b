//! From a selection to a provider, or to the list of models on offer.

use std::sync::Arc;

use crate::http_provider::RemoteModel;
use crate::service::Service;
use crate::transport::Transport;
use crate::{ErrorKind, ListedModel, ModelError, Provider, Selection, catalog, discovery};

/// Room for an investigation, in memory that a laptop can spare. Ollama's own default is 4,096.
const OLLAMA_CONTEXT_TOKENS: u64 = 16_384;

pub struct Connection {
    pub provider: Arc<dyn Provider>,
    /// Says which model was picked, when none was named.
    pub notice: Option<String>,
}

#[derive(Debug, Default)]
pub struct Listing {
    /// Strongest first.
    pub models: Vec<ListedModel>,
    /// Why a configured provider has no models in the list.
    pub errors: Vec<ModelError>,
}

/// Uses the network only to ask Ollama or a compatible server for a model when none is named.
pub async fn connect(selection: &Selection) -> Result<Connection, ModelError> {
    let (service, named) = selection.choose()?;
    let transport = Transport::new(selection.endpoint(service)?)?;
    let (name, mut context_tokens) = match named.as_deref().or(service.facts().default_model) {
        Some(name) => (name.to_owned(), None),
        None => {
            let info = first_served(&transport, selection).await?.info;
            (info.name, info.context_tokens)
        }
    };
    if service == Service::Ollama {
        let wanted = selection
            .number("OLLAMA_CONTEXT_LENGTH", "a number of tokens", |&tokens: &u64| tokens > 0)?
            .unwrap_or(OLLAMA_CONTEXT_TOKENS);
        context_tokens = Some(context_tokens.map_or(wanted, |limit| limit.min(wanted)));
    }
    let provider = RemoteModel::new(transport, &name, context_tokens);
    let notice = named
        .is_none()
        .then(|| format!("Using {}. Set GIRB_MODEL to choose another.", provider.info().id()));
    Ok(Connection { provider: Arc::new(provider), notice })
}

async fn first_served(
    transport: &Transport,
    selection: &Selection,
) -> Result<ListedModel, ModelError> {
    let endpoint = &transport.endpoint;
    let first = discovery::served_models(transport).await.and_then(|models| {
        models.into_iter().find(|model| model.calls_tools != Some(false)).ok_or_else(|| {
            let message = match endpoint.service {
                Service::Ollama => {
                    "Ollama has no model that calls tools. Run `ollama pull qwen3`.".into()
                }
                _ => format!("{} lists no model. Set GIRB_MODEL.", endpoint.shown_url()),
            };
            ModelError::new(ErrorKind::Configuration, message)
        })
    });
    // An Ollama that was only found on PATH is not one that the user asked for.
    let was_asked_for = endpoint.url_setting.is_some() || selection.named_model().is_some();
    match first {
        Err(error) if !was_asked_for => Err(ModelError::new(
            ErrorKind::NotConfigured,
            format!(
                "No model is configured. {error} A provider's key, such as ANTHROPIC_API_KEY, works too."
            ),
        )),
        first => first,
    }
}

/// The known models of every configured provider. Hosted providers are not contacted.
pub async fn listing(selection: &Selection) -> Listing {
    let chosen = selection.choose().ok().map(|(service, _)| service);
    let configured = selection.configured();
    let others = selection.for_other_providers();
    let mut listing = Listing::default();
    let mut hosted = Vec::new();
    for service in Service::ALL {
        let endpoint = match chosen {
            Some(chosen) if chosen == service => selection.endpoint(service),
            _ if configured.contains(&service) => others.endpoint(service),
            _ => continue,
        };
        let served = async {
            let endpoint = endpoint?;
            if service.is_self_hosted() {
                return discovery::served_models(&Transport::new(endpoint)?).await;
            }
            hosted.push(service);
            Ok(Vec::new())
        };
        match served.await {
            Ok(models) => listing.models.extend(models),
            Err(error) => listing.errors.push(error),
        }
    }
    listing.models.splice(..0, catalog::ranked(&hosted));
    listing
}
