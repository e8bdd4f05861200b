//! The turn loop, what goes with a question, and conversations.
//!
//! Nothing here prints, and nothing here knows a particular tool.

mod assistant;
pub mod context;
mod conversation;
mod history;
pub mod sessions;
pub mod turn;

pub use assistant::Assistant;
pub use conversation::{BYTES_PER_TOKEN, Conversation, DEFAULT_BUDGET_TOKENS};
