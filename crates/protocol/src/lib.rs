//! The messages between the core and the probe: types only.
//!
//! They travel as JSON-RPC 2.0, one message to a line. A probe and a core of one version always
//! ship together, so nothing here is a public format.

pub mod console;
pub mod debugger;
pub mod evaluation;
pub mod extensions;
mod location;
pub mod rails;
pub mod rails_requests;
pub mod rpc;
pub mod state;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Something that the core asks of the probe.
pub trait Request: Serialize + Send + Sync {
    const METHOD: &'static str;
    type Response: DeserializeOwned;
}

/// Ties a request's type to its method name and its response.
macro_rules! request {
    ($request:ty, $method:literal, $response:ty) => {
        impl $crate::Request for $request {
            const METHOD: &'static str = $method;
            type Response = $response;
        }
    };
}
pub(crate) use request;
