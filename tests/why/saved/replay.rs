use girb_testkit::{Project, Ruby, checkout, dev_cache};
use serde_json::{Value, json};

use super::{ask, printed, shop, shop_afterwards};

/// tests/fixtures/runs/replay.js holds the moves, and what must be seen after each.
fn replay(project: &Project, configuration: Value, source: &str) {
    let mut node = project.command(dev_cache().join("mcp/bin/node"));
    node.env("NODE_PATH", dev_cache().join("dap/node_modules"));
    node.arg(checkout().join("tests/fixtures/runs/replay.js"));
    node.args([env!("CARGO_BIN_EXE_girb"), &configuration.to_string(), source]);
    assert_eq!(printed(node), "replayed\n");
}

#[test]
fn the_official_client_replays_a_run_whose_source_has_changed_with_no_ruby() {
    replay(&shop_afterwards(Ruby::newest()).0, json!({"run": "last"}), "changed");
}

#[test]
fn a_command_is_recorded_saved_and_replayed() {
    let project = shop(&Ruby::all()[0]);
    replay(&project, json!({"command": ["ruby", "cart_test.rb"], "cwd": project.root()}), "same");
    assert_eq!(ask(&project, &["calls", "Cart#total"])["total"], 3);
}
