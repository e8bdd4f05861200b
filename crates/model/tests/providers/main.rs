//! The providers against scripted servers, and in `live` against a real one.

mod conversation;
mod support;
