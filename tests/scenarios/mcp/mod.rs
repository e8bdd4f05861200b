//! `girb mcp`, as a coding agent uses it.

mod console;
mod frames;
mod http;
mod protocol;
mod repl;
mod stubs;
mod targets;

use girb_testkit::{McpClient, Ruby};

use crate::support::Scenario;

const CART: &str = include_str!("../../fixtures/mcp/cart.rb");

impl Scenario {
    /// Starts `girb mcp` with the flags.
    pub fn mcp(&self, flags: &[&str]) -> McpClient {
        McpClient::start(self.girb(&[&["mcp"], flags].concat()))
    }
}

fn scenario() -> Scenario {
    Scenario::new(Ruby::newest())
}

/// A zombie has ended, and only waits for its parent.
fn is_alive(pid: u64) -> bool {
    let ps =
        std::process::Command::new("ps").args(["-o", "stat=", "-p", &pid.to_string()]).output();
    ps.expect("ps runs").stdout.trim_ascii().first().is_some_and(|state| *state != b'Z')
}
