//! The `debug` tool, verified fixes, and `girb why` with a model.

mod commands;
mod explaining;
mod false_fixes;
mod fixing;
mod opinions;
mod prompt_in_frame;
mod prompts;
mod report_secrets;
mod steps;
mod unfinished_replies;
mod verifying;

use std::process::Output;

use girb_testkit::Ruby;
use serde_json::{Value, json};

use crate::support::Scenario;

const APP: &str = r#"require_relative "lib/prices"

def total(name, count)
  price = Prices.of(name)
  price * count
end

puts "pid #{Process.pid}"
puts total("tea", 3)
"#;

const PRICES: &str = "module Prices
  TABLE = { tea: 4 }

  def self.of(name)
    TABLE[name]
  end
end
";

/// `ruby app.rb` fails, because of line 5 of lib/prices.rb.
fn shop_on(ruby: &Ruby) -> Scenario {
    let scenario = Scenario::new(ruby).with_env("GIRB_MAX_RETRIES", "0");
    scenario.with_file("app.rb", APP).with_file("lib/prices.rb", PRICES)
}

fn shop() -> Scenario {
    shop_on(Ruby::newest())
}

fn edit_to(lookup: &str) -> Value {
    json!({"path": "lib/prices.rb", "old": "TABLE[name]", "new": lookup})
}

/// Arguments of `verify_fix`.
fn fix_with(lookup: &str) -> Value {
    json!({"command": ["ruby", "app.rb"], "edits": [edit_to(lookup)]})
}

const RIGHT: &str = "TABLE[name.to_sym]";
const WRONG: &str = "TABLE[name.upcase]";

/// Arguments of `debug`: a first step that is not the last, with `fields` on top.
fn step(fields: Value) -> Value {
    let mut arguments = json!({
        "step": "The total crashes",
        "step_number": 1,
        "total_steps": 2,
        "next_step_required": true,
        "findings": "Nothing yet",
    });
    arguments.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    arguments
}

fn last_step(fields: Value) -> Value {
    let mut arguments = step(fields);
    arguments["next_step_required"] = false.into();
    arguments
}

struct Finished {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Finished {
    #[track_caller]
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}:\n{}\n{}", self.stdout, self.stderr))
    }
}

fn girb(scenario: &Scenario, arguments: &[&str]) -> Finished {
    let Output { status, stdout, stderr } = scenario.girb(arguments).output().unwrap();
    let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Finished { code: status.code(), stdout, stderr }
}
