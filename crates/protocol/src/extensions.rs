//! The settings, provider and tools that the user defined in Ruby.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::evaluation::Evaluated;
use crate::request;

#[derive(Debug, Serialize)]
pub struct GetConfiguration {}
request!(GetConfiguration, "configuration", Configuration);

#[derive(Default, Deserialize)]
pub struct Configuration {
    /// As the user wrote them, unchecked.
    pub settings: Map<String, Value>,
    pub env: BTreeMap<String, String>,
    /// The class of a provider that is written in Ruby.
    pub provider: Option<String>,
    pub tools: Vec<CustomTool>,
    /// Why a tool is missing from `tools`.
    pub problems: Vec<String>,
    /// Why `.girbrc` or `GIRB_PROVIDER` did not load, so that settings may be missing.
    pub unloaded: Option<String>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct CustomTool {
    pub name: String,
    pub description: String,
    pub parameters: Value,
}

#[derive(Debug, Serialize)]
pub struct CallTool {
    pub name: String,
    /// JSON text, since the probe would turn nested keys into symbols. So is the result.
    pub arguments: String,
    pub seconds: f64,
}
request!(CallTool, "call_tool", Evaluated<String>);

#[derive(Debug, Serialize)]
pub struct CallProvider {
    pub system_prompt: String,
    pub messages: Vec<ProviderMessage>,
    pub tools: Vec<Value>,
}
request!(CallProvider, "call_provider", ProviderResponse);

#[derive(Debug, Serialize)]
#[serde(tag = "role", rename_all = "snake_case")]
pub enum ProviderMessage {
    User { content: String },
    Assistant { content: String },
    ToolCall { id: String, name: String, args: Value, metadata: Option<Value> },
    ToolResult { id: String, name: String, result: Value },
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct ProviderResponse {
    pub text: Option<String>,
    pub calls: Vec<ProviderCall>,
    pub error: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct ProviderCall {
    pub id: Option<String>,
    pub name: String,
    pub args: Value,
    pub metadata: Option<Value>,
}
