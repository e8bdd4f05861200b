//! What a tool is, and the path that every call takes.
//!
//! Nothing here prints. A front end receives [`Event`]s, and is asked for confirmations.

pub mod arguments;
mod error;
mod frontend;
mod guard;
mod models;
mod ruby_provider;
pub mod settings;
mod toolbox;
pub mod wording;

pub use error::ToolError;
pub use frontend::{CallSummary, Confirmation, Decision, Event, Frontend, Silent, describe_usage};
pub use guard::{Action, Approval, Guard};
pub use models::Models;
pub use ruby_provider::RubyProvider;
pub use toolbox::{
    AnyTool, Call, Effect, Layer, ListedTool, Next, Offer, Router, SetupError, Tool, ToolContext,
    ToolSource, Toolbox, field,
};
