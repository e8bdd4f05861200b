//! The front end of one call from a client: its events become progress notifications.

use std::convert::Infallible;
use std::sync::Mutex;
use std::time::Duration;

use async_trait::async_trait;
use girb_safety::gate::Gate;
use girb_terminal::{one_line, visible};
use girb_toolbox::{Confirmation, Decision, Event, Frontend};
use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;
use tokio::time::{Instant, sleep};

/// A quick call reports nothing.
const FIRST_REPORT: Duration = Duration::from_millis(250);
const REPORT_INTERVAL: Duration = Duration::from_secs(2);
const MESSAGE_WIDTH: usize = 200;

#[derive(Default)]
pub struct Reporter {
    activity: Mutex<Option<String>>,
}

impl Reporter {
    /// Reports even when nothing changes, since clients time a silent call out.
    pub async fn report(&self, request: &RequestContext<RoleServer>, gate: &Gate) -> Infallible {
        let Some(token) = request.meta.get_progress_token() else {
            return std::future::pending().await;
        };
        let started = Instant::now();
        sleep(FIRST_REPORT).await;
        loop {
            let seconds = started.elapsed().as_secs_f64();
            let mut progress = ProgressNotificationParam::new(token.clone(), seconds);
            let activity = gate.pass(self.activity.lock().expect("not poisoned").clone());
            progress.message = activity.as_deref().map(|text| one_line(text, MESSAGE_WIDTH));
            // A client that has gone is noticed by the transport.
            let _ = request.peer.notify_progress(progress).await;
            sleep(REPORT_INTERVAL).await;
        }
    }
}

#[async_trait]
impl Frontend for Reporter {
    fn emit(&self, event: Event) {
        let activity = match event {
            Event::Waiting => "waiting for the model".to_owned(),
            Event::Retrying { reason, .. } => format!("{reason}; trying again"),
            Event::ToolStarted { name, subject } => format!("{name} {subject}"),
            Event::Notice(message) => message,
            Event::Warning(message) | Event::Error(message) | Event::Diagnostic(message) => {
                return eprintln!("girb: {}", visible(&message));
            }
            _ => return,
        };
        *self.activity.lock().expect("not poisoned") = Some(activity);
    }

    /// The client's own approval stands in for a prompt, so the guard asks only when read-only.
    async fn confirm(&self, _confirmation: &Confirmation) -> Decision {
        let reason = "girb is read-only here (--read-only, confirm = always, or Rails production)";
        Decision::Unavailable(reason.to_owned())
    }
}
