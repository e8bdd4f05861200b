//! A loopback server for tests that speaks each provider's wire format.
//!
//! It plays a script of [`Step`]s, one for each request that it accepts, and rejects what the real
//! provider rejects. A rejected request uses up no step.

mod http;
mod reply;
mod server;
mod step;
mod wire;

pub use server::ScriptedModel;
pub use step::Step;
pub use wire::{Received, Wire};
