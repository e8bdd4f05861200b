//! The turn loop, its tools and the conversation.
//!
//! Nothing here prints. A front end receives [`Event`]s, and is asked for confirmations.

mod assistant;
mod commands;
pub mod context;
pub mod conversation;
pub mod edits;
mod frontend;
pub mod gate;
pub mod guard;
pub mod investigation;
pub mod journal;
mod mcp_servers;
mod rails;
mod repl;
mod ruby_provider;
pub mod runs;
mod services;
pub mod sessions;
pub mod settings;
pub mod store;
mod targets;
mod tool_context;
pub mod tools;
pub mod turn;
mod web;

pub use assistant::Assistant;
pub use frontend::{CallSummary, Confirmation, Decision, Event, Frontend, describe_usage};
pub use ruby_provider::RubyProvider;
pub use services::{Services, SetupError, configuration_without_ruby};
pub use tool_context::ToolContext;
