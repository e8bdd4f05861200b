//! What a report says of Rails: an exception that was handled, and a query with its conditions.

use girb_trace::{printable, shortened};
use serde::Serialize;

use super::page::{BOLD, FRAME, ORIGIN, Page};
use super::{Error, Location};

const MESSAGE_LENGTH: usize = 240;
const CONDITION_LENGTH: usize = 120;

/// An exception that never reached the test.
#[derive(Debug, Clone, Serialize)]
pub struct Handled {
    pub error: Error,
    pub raised_at: Option<Location>,
    /// Such as "`rescue_from`".
    pub by: String,
    pub handler: Option<Location>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Query {
    /// Where it was sent.
    #[serde(flatten)]
    pub location: Location,
    pub sql: String,
    pub conditions: Vec<Condition>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Condition {
    pub sql: String,
    #[serde(flatten)]
    pub location: Option<Location>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
    /// The row that it excluded or let in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<String>,
}

impl Page {
    pub(super) fn handled(&mut self, handled: &Handled) {
        let at = |place: &Option<Location>| {
            place.as_ref().map(|it| format!(" at {it}")).unwrap_or_default()
        };
        let innermost =
            std::iter::successors(Some(&handled.error), |it| it.cause.as_deref()).last();
        let Error { class, message, .. } = innermost.unwrap_or(&handled.error);
        let text = format!(
            "{} took {class}, raised{}",
            handled.by.clone() + &at(&handled.handler),
            at(&handled.raised_at)
        );
        self.labelled("handled", BOLD, &printable(&text));
        let message = shortened(message.lines().next().unwrap_or_default(), MESSAGE_LENGTH);
        self.wrapped("  ", 2, &printable(&message), anstyle::Style::new());
    }

    pub(super) fn query(&mut self, query: &Query) {
        self.gap();
        self.labelled("query", BOLD, &printable(&query.sql));
        for Condition { sql, location, scope, verdict } in &query.conditions {
            let source: Vec<String> =
                location.iter().map(Location::to_string).chain(scope.clone()).collect();
            let source = if source.is_empty() {
                String::new()
            } else {
                format!("  ({})", source.join(", "))
            };
            let text = format!("{}{source}", shortened(sql, CONDITION_LENGTH));
            self.wrapped(&self.paint(FRAME, "  - "), 4, &printable(&text), anstyle::Style::new());
            verdict.iter().for_each(|it| self.wrapped("    ", 4, &printable(it), ORIGIN));
        }
        self.gap();
    }
}
