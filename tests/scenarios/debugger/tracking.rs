//! `track`.

use super::*;

fn track(expressions: &[&str], at: &str, until: Option<&str>) -> Step {
    Step::call("track", json!({"expressions": expressions, "at": at, "until": until}))
}

#[test]
fn stops_where_the_condition_holds_in_two_model_calls() {
    in_every_mode(|ruby, mode| {
        let mut session = Session::start(Scenario::new(ruby), mode, LEDGER);
        let step = track(&["total", "amount"], "app.rb:10", Some("total < 0"));
        let result = session.results_of(step).remove(0);
        assert_contains!(session.terminal.screen(), "4 samples, total = -12, amount = 3");
        assert_eq!(session.model.requests().len(), 2);
        assert_contains!(result["note"], "Moved to app.rb:12");
        let expected = [
            "#1 total = 10, amount = 5",
            "#2 total = 15, amount = -7",
            "#3 total = 8, amount = -20",
            "#4 total = -12, amount = 3",
        ];
        assert_eq!(result["samples"], json!(expected));
        assert_eq!(result["stopped"]["at"], "app.rb:12");
        assert_contains!(session.run("p total * 100"), "-1200");

        let mut last = |step| session.results_of(step).pop().unwrap();
        assert_contains!(last(track(&["total +"], "12", None))["error"], "not valid Ruby");
        assert_contains!(last(track(&["total"], "app.rb", None))["error"], "not file:line");
        let result = last(track(&["total"], "12", Some("total < 0")));
        assert_eq!(result["samples"], json!(["#1 total = -12", "#2 total = -9 (after the loop)"]));
        assert_eq!(result["stopped"]["at"], "app.rb:14");
    });
}

#[test]
fn keeps_the_ends_and_the_anomalies_past_the_exit() {
    in_every_mode(|ruby, mode| {
        let source = "\
x = 0
STOP
120_000.times do |i|
  x = i == 500 ? nil : i + 1
end
";
        let mut session = Session::start(Scenario::new(ruby), mode, source);
        let lookup = Step::from_fn(|request| {
            let table = request.tool_results()[0]["table"].to_string();
            let id = table.split("id ").nth(1).and_then(|rest| rest.split(' ').next());
            let arguments = json!({"action": "get_output", "id": id.expect("the table's id")});
            Step::call("get_session_history", arguments)
        });
        session.script([track(&["x"], "app.rb:4", None)]);
        let table = session.results_at_exit(lookup).remove(0);
        let results = session.model.requests()[1].tool_results();
        assert_eq!(results[0]["count"], 120_001);
        assert_eq!(results[0]["exited"]["status"], 0);
        let samples = results[0]["samples"].as_array().unwrap();
        assert_eq!(samples.len(), 22);
        assert_eq!(samples[0], "#1 x = 0");
        assert_eq!(samples[10], "#502 x = nil (class changed)");
        assert_eq!(samples[21], "#120001 x = 120000 (after the loop)");
        assert!(table["text"].as_str().unwrap().starts_with("sample\tx\n20002\t20001\n"));
    });
}

#[test]
fn follows_every_shape_of_loop() {
    on_every_ruby(|ruby| {
        let source = "\
class Tree
  LIMIT = 2
  def initialize(name) = @name = name
  def depth(n)
    n.zero? ? 0 : depth(n - 1) + 1
  end
end
def count_down(n)
  while n > 0
    n -= 1
  end
end
log = []
STOP
2.times { |i| log << i }
count_down(2)
%w[a b].each { Tree.new(_1).depth(1) }
[[1, 2], [3]].each do |row|
  log << row.sum { |cell| cell }
end
require './late'
[1, nil].each do |value|
  value.to_s
end
";
        let scenario = Scenario::new(ruby).with_file("late.rb", "%w[y z].each do\n  _1\nend\n");
        let mut session = Session::start(scenario, Mode::Local, source);
        let mut last = |step| session.results_of(step).pop().unwrap();
        let result = last(track(&["log"], "15", Some("log.size == 2")));
        let expected = ["#1 log = []", "#2 log = [0]", "#3 log = [0, 1] (after the loop)"];
        assert_eq!(result["samples"], json!(expected));

        let result = last(track(&["n"], "9", Some("n == 0")));
        assert_eq!(result["samples"], json!(["#1 n = 2", "#2 n = 1", "#3 n = 0 (after the loop)"]));

        let result = last(track(&["@name * n", "LIMIT"], "4", Some("@name == 'b'")));
        assert_eq!(result["samples"][1], "#2 @name * n = \"\", LIMIT = 2");
        assert_eq!(result["samples"][2], "#3 @name * n = \"b\", LIMIT = 2");

        // The line that the program is stopped at counts once, whether a breakpoint or a step led there.
        last(debug("break 19; continue"));
        let result = last(track(&["row", "nope"], "19", Some("row.size == 1")));
        assert_eq!(result["count"], 2, "{result}");
        assert_contains!(result["samples"][0], "row = [1, 2], nope = (raised NameError");
        let result = last(track(&["1 + 1"], "late.rb:2", Some("true")));
        assert_eq!(result["stopped"]["at"], "late.rb:2");
        last(debug("break app.rb:22; continue"));
        let result = last(track(&["value"], "23", Some("value > 1")));
        assert_eq!(result["samples"], json!(["#1 value = 1", "#2 value = nil (class changed)"]));
        assert_contains!(result["note"], "`until` raised NoMethodError");
    });
}

#[test]
fn each_sample_is_of_the_frame_that_reached_the_line() {
    on_every_ruby(|ruby| {
        let source = "\
class Money < Numeric; def inspect = sleep; end
def counter(x) = -> do
  x += 1
end
x = 0
STOP
[7, 8].each do |x|
  x.to_s
end
[counter(10), counter(20)].cycle(2, &:call)
[[1], [2]].each do |row|
  y = row[0] * 100
  row.each do
    x += y
  end
end
[Money.new].each do |price|
  price.to_s
end
x
";
        let mut session = Session::start(Scenario::new(ruby), Mode::Local, source);
        let mut values = |expression: &str, line: &str, until: &str| {
            let result = session.results_of(track(&[expression], line, Some(until))).pop().unwrap();
            let samples = result["samples"].as_array().unwrap_or_else(|| panic!("{result}")).iter();
            let values = samples.map(|it| it.as_str().unwrap().split_once(" = ").unwrap().1.into());
            values.collect::<Vec<String>>().join(", ")
        };
        assert_eq!(values("x", "8", "x == 8"), "7, 8");
        assert_eq!(values("x", "3", "x == 21"), "10, 20, 11, 21");
        assert_eq!(values("x + y", "14", "y == 200"), "100, 200 (after the loop), 300");
        assert_contains!(values("price", "18", "true"), "inspect was too slow");
    });
}

#[test]
fn a_methods_local_is_never_read_from_another_of_its_runs() {
    on_every_ruby(|ruby| {
        let source = "\
def run(x, items, &inner)
  items.each do |item|
    x += 1
    inner&.call
  end
end
class Keeper
  def each(&block) = $kept = block
end
STOP
run(10, [1, 2]) { run(20, [1]) }
run(0, [1]) { nil }
fiber = Fiber.new { run(30, [1, 2]) { Fiber.yield } }
debugger
fiber.resume
debugger
run(40, [1, 2]) { fiber.resume }
debugger
run(50, Keeper.new)
debugger
run(60, [1, 2]) { $kept.call }
$kept = nil; GC.start; deeper = true
debugger
run(70, [1, 2]) { (deeper = false; run(80, [1, 2])) if deeper }
nil
";
        let mut session = Session::start(Scenario::new(ruby), Mode::Local, source);
        let mut values = |command: &str, until: &str| {
            let calls = [
                ("run_debug_command", json!({"command": command})),
                ("track", json!({"expressions": ["x"], "at": "3", "until": until})),
            ];
            let result = session.results_of(Step::calls(calls)).pop().unwrap();
            let samples = result["samples"].as_array().unwrap_or_else(|| panic!("{result}")).iter();
            let values = samples.filter_map(|it| it.as_str()?.split_once(" = ")?.1.parse().ok());
            values.collect::<Vec<u32>>()
        };
        assert_eq!(values("whereami", "false"), [10, 20, 11, 20, 0]);
        assert_eq!(values("continue", "false"), [40, 31, 41]);
        assert_eq!(values("continue", "false"), [60, 50, 61, 51]);
        // From the inner of two runs, out into one that began before the tracking did.
        assert_eq!(values("break 2 if: x == 80; continue", "x == 72"), [80, 81, 71]);
    });
}
