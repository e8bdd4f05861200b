//! One trait for every model provider.

mod catalog;
mod connect;
mod discovery;
mod endpoint;
mod failure;
mod http_provider;
mod message;
mod provider;
mod reply;
mod request;
mod rig_messages;
mod selection;
mod server_error;
mod service;
mod setting;
mod transport;

pub use catalog::ListedModel;
pub use connect::{Connection, Listing, connect, listing};
pub use message::{AssistantMessage, Image, Message, Replay, ToolCall, ToolResult};
pub use provider::{
    ErrorKind, Finish, ModelError, ModelInfo, Progress, Provider, Reply, Request, Thinking,
    ToolSpec, Usage,
};
pub use selection::Selection;
