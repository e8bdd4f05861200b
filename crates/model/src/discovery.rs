//! Asks a server of one's own which models it has.

use std::cmp::Reverse;

use futures::future::join_all;
use rig_core::ProviderError;
use serde_json::{Value, json};

use crate::ModelError;
use crate::catalog::{self, ListedModel};
use crate::failure::Failure;
use crate::service::Service;
use crate::setting::misconfigured;
use crate::transport::Transport;

/// The chat models, the most promising first.
pub async fn served_models(transport: &Transport) -> Result<Vec<ListedModel>, ModelError> {
    let service = transport.endpoint.service;
    let path = if service == Service::Ollama { "/api/tags" } else { "/models" };
    let listing = transport.json(path, None).await.map_err(|error| {
        let endpoint = &transport.endpoint;
        if error.non_success_status().is_some_and(|status| status == 404) {
            let (url, setting) =
                (endpoint.shown_url(), endpoint.url_setting.unwrap_or("its address"));
            return misconfigured(format!(
                "{url} lists no models. Check {setting}, or set GIRB_MODEL."
            ));
        }
        Failure::new(&ProviderError::from_transport_error(error), endpoint, "").error
    })?;
    Ok(match service {
        Service::Ollama => ollama_models(transport, &listing).await,
        _ => items(&listing["data"]).filter_map(compatible_model).collect(),
    })
}

fn compatible_model(entry: &Value) -> Option<ListedModel> {
    let name = entry["id"].as_str().filter(|name| !name.contains("embed"))?;
    let mut info = catalog::info(Service::Compatible, name);
    info.context_tokens = entry["max_model_len"].as_u64().or(entry["context_length"].as_u64());
    Some(ListedModel { info, ..ListedModel::default() })
}

/// Those that call tools come first, and the largest first among equals. A cloud model takes up
/// next to no space, so it is never preferred to a local one.
async fn ollama_models(transport: &Transport, tags: &Value) -> Vec<ListedModel> {
    let described = join_all(items(&tags["models"]).map(|tag| async move {
        let name = tag["name"].as_str()?;
        let shown = transport.json("/api/show", Some(json!({"model": name}))).await;
        Some((tag["size"].as_u64(), ollama_model(name, &shown.unwrap_or_default())?))
    }));
    let mut models: Vec<_> = described.await.into_iter().flatten().collect();
    models.sort_by_key(|(size, model)| Reverse((model.calls_tools, *size)));
    models.into_iter().map(|(_, model)| model).collect()
}

fn ollama_model(name: &str, shown: &Value) -> Option<ListedModel> {
    let can = |ability: &str| Some(shown["capabilities"].as_array()?.contains(&ability.into()));
    let facts = &shown["model_info"];
    let architecture = facts["general.architecture"].as_str().unwrap_or_default();
    let mut info = catalog::info(Service::Ollama, name);
    info.context_tokens = facts[format!("{architecture}.context_length")].as_u64();
    (can("completion") != Some(false)).then(|| ListedModel {
        info,
        calls_tools: can("tools"),
        reads_images: can("vision"),
        thinks: can("thinking"),
        price: None,
    })
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
