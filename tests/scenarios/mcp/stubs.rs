//! Breakpoints in tests that stub Ruby itself.

use std::path::Path;

use serde_json::json;

use crate::support::*;

/// Looks around at the line, and then expects the test to pass.
fn check(runner: &str, file: &str, line: usize, method: &str) {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/stubs");
    let source = std::fs::read_to_string(fixtures.join(file)).unwrap();
    let scenario = Scenario::with_gems().with_file(file, &source);
    let mut client = scenario.mcp(&[]);
    let command = json!({"command": [runner, file], "breakpoints": [format!("{file}:{line}")]});
    let stop = client.call("launch", command);
    assert_contains!(stop["stopped"]["at"], format!("{file}:{line}"));
    assert_contains!(client.call("read_file", json!({"path": file})), "def self.");
    let evaluated = client.call("evaluate_code", json!({"code": "6 * 7"}));
    assert_eq!(evaluated["result"], "42");
    assert_contains!(client.call("get_source", json!({"target": method}))["source"], "def self.");
    let end = client.call("run_debug_command", json!({"command": "continue"}));
    assert_eq!(end["exited"]["status"], 0, "{file}: {end}");
}

#[test]
fn the_file_system_may_be_fake() {
    check("ruby", "notes_test.rb", 7, "Notes.keep");
    check("rspec", "settings_spec.rb", 5, "Settings.read");
}

#[test]
fn the_directory_may_have_changed() {
    check("ruby", "build_test.rb", 7, "Build.run");
}

#[test]
fn clocks_may_be_stubbed() {
    check("rspec", "lease_spec.rb", 4, "Lease.elapsed");
    check("rspec", "stamp_spec.rb", 4, "Stamp.span");
    check("ruby", "rates_test.rb", 8, "Rates.today");
}

#[test]
fn the_thread_and_the_output_may_be_stubbed() {
    check("ruby", "tenant_test.rb", 5, "Tenant.label");
    check("rspec", "banner_spec.rb", 4, "Banner.show");
}

/// Replaces every method that a test could stub with one that tells on its caller.
const SPY: &str = "CALLS = []
[File, Dir, IO, Process, Thread, Time, ENV, $stdin, $stdout, $stderr].each do |object|
  names = IO === object ? IO.instance_methods(false) : object.singleton_methods | (object.methods & [:new])
  object.singleton_class.prepend(Module.new do
    names.each do |name|
      define_method(name) do |*arguments, **options, &block|
        place = caller_locations(1, 1).first
        CALLS << \"#{name} at #{place}\" if place&.path&.match?(%r{/girb/|/debug/})
        super(*arguments, **options, &block)
      end
    end
  end)
end

def work(items)
  items.each do |item|
    item.succ
  end
  CALLS.uniq
end

STOP
puts \"calls: #{work([1, 2, 3])}\"
";

#[test]
fn no_tool_calls_a_method_that_a_test_could_stub() {
    on_every_ruby(|ruby| {
        let scenario = Scenario::new(ruby).with_file("app.rb", &SPY.replace("STOP", ""));
        let mut client = scenario.mcp(&[]);
        client.call("launch", json!({"command": ["app.rb"], "breakpoints": ["app.rb:16"]}));
        for (tool, arguments) in [
            ("evaluate_code", json!({"code": "items.sum"})),
            ("inspect_object", json!({"expression": "Object.new"})),
            ("get_source", json!({"target": "work"})),
            ("list_methods", json!({"expression": "items"})),
            ("run_debug_command", json!({"command": "step"})),
            ("run_debug_command", json!({"command": "bt"})),
        ] {
            client.call(tool, arguments);
        }
        let end = client.call("track", json!({"expressions": ["item"], "at": "app.rb:17"}));
        assert_contains!(end["program_output"], "calls: []");

        let program = SPY.replace("STOP", "binding.irb");
        let mut console = scenario.with_file("app.rb", &program).open(&["exec", "app.rb"]);
        console.call("evaluate_code", json!({"code": "6 * 7"}));
        console.terminal.type_line("exit");
        console.terminal.expect("calls: [");
        assert_eq!(console.terminal.expect("]"), "]");
    });
}
