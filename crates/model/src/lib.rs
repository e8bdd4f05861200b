//! One trait for every model provider.

mod message;
mod provider;

pub use message::{AssistantMessage, Image, Message, Replay, ToolCall, ToolResult};
pub use provider::{
    ErrorKind, Finish, ModelError, ModelInfo, Progress, Provider, Reply, Request, Thinking,
    ToolSpec, Usage,
};
