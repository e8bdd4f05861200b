//! Where a launched program stops.

use girb_testkit::McpClient;
use serde_json::{Value, json};

use crate::support::*;

const AVERAGE: &str = "def average(scores)\n  total = scores.sum\n  total / scores.size\nend\n";

fn resume(client: &mut McpClient) -> Value {
    client.call("run_debug_command", json!({"command": "continue"}))
}

#[test]
fn a_stop_does_not_repeat_what_an_earlier_one_showed() {
    let program = "def serve(env, count)\n  count += 1\n  env.fetch(count)\nend\n\
        env = { path: 'a' * 99 }\nserve(env, 1)\n";
    let scenario = Scenario::new(girb_testkit::Ruby::newest()).with_file("main.rb", program);
    let mut client = scenario.mcp(&[]);
    let first =
        client.call("launch", json!({"command": ["main.rb"], "breakpoints": ["main.rb:6"]}));
    assert_contains!(first["stopped"]["variables"], "aaaa");
    let mut run = |command: &str| {
        client.call("run_debug_command", json!({"command": command}))["stopped"].take()
    };
    let inside = run("step");
    assert_eq!(
        (&inside["variables"], &inside["shown_before"]),
        (&json!(["count = 1"]), &json!(["env"]))
    );
    assert_eq!(run("next")["source"], "   2|   count += 1\n=> 3|   env.fetch(count)\n   4| end");
    assert_eq!(run("continue").to_string().matches("key not found").count(), 1);
    assert_lacks!(run("up"), "backtrace");
}

#[test]
fn a_method_breakpoint_survives_rails_reloading() {
    let program = "require 'rails'

class App < Rails::Application
  config.root = Dir.pwd
  config.eager_load = false
  config.enable_reloading = true
  config.logger = Logger.new(nil)
end
App.initialize!

[100, 200, 300].each do |net|
  Price.round(Price.new.gross(net))
  App.reloader.reload!
end
";
    let price = "class Price\n  def gross(net)\n    net * 6 / 5\n  end\n\n  \
        def self.round(cents)\n    cents.round(-1)\n  end\nend\n";
    let scenario =
        Scenario::with_gems().with_file("main.rb", program).with_file("app/models/price.rb", price);
    let mut client = scenario.mcp(&[]);
    let command = json!({"command": ["main.rb"], "breakpoints": ["Price#gross", "Price.round"]});
    assert_contains!(client.call("launch", command)["stopped"]["variables"], "100");
    for value in ["120", "200", "240"] {
        assert_contains!(resume(&mut client)["stopped"]["variables"], value);
    }
    client.call("run_debug_command", json!({"command": "delete"}));
    assert_eq!(resume(&mut client)["exited"]["status"], 0);
}

#[test]
fn the_failing_frame_is_kept_when_a_runner_rescues_the_error() {
    let scenario = Scenario::with_gems()
        .with_file("average.rb", AVERAGE)
        .with_file("Rakefile", "require './average'\ntask(:report) { puts average([]) }")
        .with_file(
            "own.rb",
            "require './average'\nbegin; average([]); rescue => e; abort e.message; end",
        )
        .with_file(
            "a_spec.rb",
            "require './average'\nRSpec.describe('it') { it('works') { average([]) } }",
        )
        .with_file(
            "a_test.rb",
            "require 'minitest/autorun'\nrequire './average'\n\
             class T < Minitest::Test\n  def test_a = average([])\n  \
             def test_b = 50.times { Integer('x') rescue nil }\nend",
        );
    let mut client = scenario.mcp(&[]);
    for command in ["rake report", "own.rb", "rspec a_spec.rb", "a_test.rb"] {
        let stop = client.call("launch", json!({"command": [command]}));
        assert_contains!(stop["stopped"], "average.rb:3", "ZeroDivisionError", "rescued");
        let values = client.call("evaluate_code", json!({"code": "[scores, total]"}));
        assert_eq!(values["result"], "[[], 0]", "{command}");
        assert_eq!(resume(&mut client)["exited"]["status"], 1, "{command}");
    }
}

#[test]
fn an_exit_that_no_error_of_the_program_caused_is_no_stop() {
    let scenario = Scenario::with_gems()
        .with_file("Rakefile", "task(:report)")
        .with_file("later.rb", "Integer('x') rescue nil\nexit 1")
        .with_file("content.rb", "begin; Integer('x'); rescue; exit 0; end")
        .with_file("a_spec.rb", "RSpec.describe('it') { it('works') { expect(1).to eq(2) } }");
    let mut client = scenario.mcp(&[]);
    for (command, status) in
        [("rake other", 1), ("later.rb", 1), ("content.rb", 0), ("rspec a_spec.rb", 1)]
    {
        let end = client.call("launch", json!({"command": [command]}));
        assert_eq!(end["exited"]["status"], status, "{command}: {end}");
    }
}

#[test]
fn an_exception_with_odd_overrides_is_kept_open_and_described() {
    let program = "class Odd < StandardError
  %i[message inspect cause class hash equal? == is_a? instance_variable_set frozen?].each do |name|
    define_method(name) { |*| throw :nowhere }
  end
end

def ship(weight) = raise(Odd.new('too heavy').freeze)
";
    on_every_ruby(|ruby| {
        let scenario = Scenario::new(ruby).with_file("odd.rb", program);
        let scenario = scenario.with_file("app.rb", "require './odd'\nship(99)");
        let stop = scenario.mcp(&[]).call("launch", json!({"command": ["app.rb"]}));
        assert_contains!(stop["stopped"], "odd.rb:7", "Odd", "too heavy", "99");
    });
}

#[test]
fn implicit_parameters_are_read_at_a_breakpoint_in_its_condition_and_by_track() {
    on_every_ruby(|ruby| {
        let name = if ruby.version.as_str() >= "4" { "it" } else { "_1" };
        let program =
            format!("[17, 23, 29].map {{ |n| n * 181 }}.each do\n  {name}.positive?\nend\n");
        let scenario = Scenario::new(ruby).with_file("app.rb", &program);
        let mut client = scenario.mcp(&[]);
        let breakpoint = format!("app.rb:2 if: {name} > 4000");
        let stop =
            client.call("launch", json!({"command": ["app.rb"], "breakpoints": [breakpoint]}));
        assert_contains!(stop["stopped"]["variables"], name, "4163");
        assert_eq!(client.call("evaluate_code", json!({"code": name}))["result"], "4163");
        let tracked = client.call("track", json!({"expressions": [name], "at": "app.rb:2"}));
        assert_contains!(tracked, "5249");
        assert_lacks!(tracked, "raised");
    });
}
