//! What recording and analysis cost.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use girb_testkit::{Project, Ruby};
use serde_json::Value;

use crate::GIRB;
use crate::figures::{Figures, paired_bests};

const RUNS: usize = 3;

/// 150 tests that parse and query XML and CSV with Ruby's own libraries.
const SUITE: &str = r#"
require "csv"
require "minitest/autorun"
require "rexml/document"
module Orders
  def self.xml(count) = "<orders>#{"<order id='1'><total>12</total></order>" * count}</orders>"
  def self.totals(xml) = REXML::XPath.match(REXML::Document.new(xml), "//total").map(&:text)
  def self.table(totals) = CSV.parse(totals.join("\n"), converters: :integer)
end
class OrdersTest < Minitest::Test
  150.times do |number|
    define_method("test_#{number}") { assert_equal 40, Orders.table(Orders.totals(Orders.xml(40))).size }
  end
end
"#;

const ARITHMETIC: &str = "
sum = index = 0
while index < 3_000_000
  sum = (sum + index * 3) % 1000
  index += 1
end
";

const CALLS: &str = r#"
class Line
  attr_reader :price
  def initialize(price) = @price = price
  def total(count) = count > 5 ? price * count - 1 : price * count
end
totals = Hash.new(0)
500_000.times { |index| totals["key#{index % 10}"] += Line.new(index).total(index % 9) }
"#;

const LARGE_VALUES: &str = r#"1000.times { |index| ("x" * 1_000_000 + index.to_s).size }"#;

const LARGE_GRAPHS: &str = r#"
require "json"
text = JSON.generate(Array.new(2000) { |index| { id: index, name: "item" } })
2000.times { JSON.parse(text).size }
"#;

/// Ends a program in failure, after the recording has been handed over and analysed. Prints the
/// peak memory of Ruby and of its parent, in kB.
const PEAKS: &str = r#"
report = -> { puts [$$, Process.ppid].map { |pid| File.read("/proc/#{pid}/status")[/VmHWM:\s*(\d+)/, 1] } }
defined?(Girb) ? Girb::Recorder.after_failure { report.call } : report.call
nil.fail
"#;

pub fn measure(figures: &mut Figures) {
    for ruby in [&Ruby::all()[0], Ruby::newest()] {
        let on = |name: &str| format!("{name}, Ruby {}", ruby.version);
        slowdown(figures, &on("a suite that works in gems"), ruby, SUITE, 2.0);
        slowdown(figures, &on("a loop of arithmetic"), ruby, ARITHMETIC, 20.0);
        slowdown(figures, &on("a loop of calls and objects"), ruby, CALLS, 20.0);
    }
    analysis(figures);
    // Only Linux tells a process its peak memory.
    if cfg!(target_os = "linux") {
        added_memory(figures, "memory added to a loop of calls", CALLS);
        added_memory(figures, "memory added to 1 GB of strings", LARGE_VALUES);
        added_memory(figures, "memory added to parsing JSON", LARGE_GRAPHS);
    }
}

fn command(project: &Project, program: &str, arguments: &[&str]) -> Command {
    let mut command = project.command(program);
    command.args(arguments).stderr(Stdio::null());
    command
}

fn seconds(mut command: Command) -> f64 {
    let started = Instant::now();
    assert!(command.output().expect("it starts").status.success(), "{command:?} failed");
    started.elapsed().as_secs_f64()
}

fn slowdown(figures: &mut Figures, name: &str, ruby: &Ruby, program: &str, limit: f64) {
    let project = Project::new(ruby);
    project.write("main.rb", program);
    let (plain, recorded) = paired_bests(
        RUNS,
        || seconds(command(&project, "ruby", &["main.rb"])),
        || seconds(command(&project, GIRB, &["why", "--no-model", "main.rb"])),
    );
    figures.at_most(
        name,
        recorded / plain,
        limit,
        "×",
        &format!("{plain:.2} s to {recorded:.2} s"),
    );
}

fn report(mut command: Command) -> Value {
    serde_json::from_slice(&command.output().expect("it starts").stdout).expect("a report")
}

fn analysis(figures: &mut Figures) {
    let project = Project::new(&Ruby::all()[0]);
    let sets: [(&str, &[&str]); 2] =
        [("apps", &["main.rb"]), ("libraries", &["--into", "all", "repro.rb"])];
    for (set, arguments) in sets {
        let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("eval/cases").join(set);
        let times = cases.read_dir().expect("the cases").map(|case| {
            let mut why =
                command(&project, GIRB, &[&["why", "--no-model", "--json"], arguments].concat());
            why.current_dir(case.expect("a case").path());
            report(why)["analysis_ms"].as_f64().expect("a time")
        });
        figures.at_most(
            &format!("slowest analysis in {set}"),
            times.fold(0.0, f64::max),
            200.0,
            " ms",
            "",
        );
    }
}

fn added_memory(figures: &mut Figures, name: &str, program: &str) {
    let project = Project::new(Ruby::newest());
    project.write("main.rb", format!("{program}{PEAKS}"));
    let megabytes = |text: &str| -> Vec<f64> {
        text.lines().flat_map(str::parse).map(|kb: f64| kb / 1024.0).collect()
    };
    let output = command(&project, "ruby", &["main.rb"]).output().expect("it starts");
    let plain = megabytes(&String::from_utf8_lossy(&output.stdout))[0];
    let recorded = report(command(&project, GIRB, &["why", "--no-model", "--json", "main.rb"]));
    let [ruby, girb] = megabytes(recorded["stdout"].as_str().expect("output"))[..] else {
        panic!("no peaks in {recorded}");
    };
    let detail = format!("Ruby {plain:.0} MB to {ruby:.0} MB, girb {girb:.0} MB");
    figures.at_most(name, ruby + girb - plain, 256.0, " MB", &detail);
}
