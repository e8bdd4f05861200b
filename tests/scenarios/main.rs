//! End-to-end scenarios: real Rubies and terminals, with only the model scripted.

mod console;
mod conversations;
mod debugger;
mod install;
mod investigations;
mod manual;
mod mcp;
mod rails;
mod support;
