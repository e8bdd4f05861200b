//! `girb mcp`, as a coding agent uses it.

mod protocol;

use girb_testkit::{McpClient, Ruby};

use crate::support::Scenario;

impl Scenario {
    /// Starts `girb mcp` with the flags.
    pub fn mcp(&self, flags: &[&str]) -> McpClient {
        McpClient::start(self.girb(&[&["mcp"], flags].concat()))
    }
}

fn scenario() -> Scenario {
    Scenario::new(Ruby::newest())
}
