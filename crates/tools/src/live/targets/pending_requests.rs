//! Requests that go on while the program is stopped, and their responses until they are reported.

use std::sync::{Arc, Mutex};

use girb_toolbox::ToolError;
use serde_json::Value;
use tokio::sync::Notify;
use tokio::task::JoinHandle;

pub type Sending = futures::future::BoxFuture<'static, Result<Value, ToolError>>;

#[derive(Default)]
pub struct PendingRequests {
    state: Arc<Mutex<Requests>>,
    answered: Arc<Notify>,
}

#[derive(Default)]
struct Requests {
    tasks: Vec<JoinHandle<()>>,
    responses: Vec<Value>,
    has_connected: bool,
}

impl PendingRequests {
    pub fn keep(&self, sending: Sending) {
        let (state, answered) = (self.state.clone(), self.answered.clone());
        let task = tokio::spawn(async move {
            let response = sending.await.unwrap_or_else(|error| error.0);
            state.lock().expect("not poisoned").responses.push(response);
            answered.notify_waiters();
        });
        let mut state = self.state.lock().expect("not poisoned");
        state.tasks.retain(|task| !task.is_finished());
        state.tasks.push(task);
    }

    pub fn has_connected(&self) -> bool {
        self.state.lock().expect("not poisoned").has_connected
    }

    pub fn note_connection(&self) {
        self.state.lock().expect("not poisoned").has_connected = true;
    }

    pub async fn next_answered(&self) {
        self.answered.notified().await;
    }

    /// The latest is `response`, unless the result has its own.
    pub fn add_responses_to(&self, result: &mut Value) {
        let mut responses = std::mem::take(&mut self.state.lock().expect("not poisoned").responses);
        if let Some(latest) = responses.pop_if(|_| result.get("response").is_none()) {
            result["response"] = latest;
        }
        if !responses.is_empty() {
            result["earlier_responses"] = responses.into();
        }
    }
}

impl Drop for PendingRequests {
    fn drop(&mut self) {
        self.state.lock().expect("not poisoned").tasks.iter().for_each(JoinHandle::abort);
    }
}
