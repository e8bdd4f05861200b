//! The providers against scripted servers, and in `live` against a real one.

mod conversation;
mod failures;
mod live;
mod selection;
mod server_errors;
mod support;
mod wires;
