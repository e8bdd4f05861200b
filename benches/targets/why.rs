//! What recording and analysis cost.

use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};

use girb_testkit::{Project, Ruby};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use serde_json::Value;

use crate::GIRB;
use crate::figures::{Figures, paired_bests};

pub const RUNS: usize = 3;
/// A second of CPU time varies by half on a shared machine.
const SLOWDOWN_RUNS: usize = 9;

/// 150 tests that parse and query XML and CSV with Ruby's own libraries.
pub const SUITE: &str = r#"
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

/// Small tests of a small model, `COUNT` of them. The last one fails.
const PROJECT_SUITE: &str = r#"
require "minitest/autorun"
Item = Struct.new(:name, :cents, :count)
class Cart
  def initialize(member:) = (@member = member; @items = [])
  def add(name, cents, count = 1) = tap { @items << Item.new(name.strip.capitalize, cents, count) }
  def net = @items.sum { |item| item.cents * item.count }
  def discount = @member && net > 1000 ? net / 10 : 0
  def total = net - discount
  def by_name = @items.group_by(&:name).transform_values { |items| items.sum(&:count) }
  def receipt = by_name.sort.map { |name, count| format("%-10s %d", name, count) }.join("\n")
end
class CartTest < Minitest::Test
  i_suck_and_my_tests_are_order_dependent!
  COUNT.times do |number|
    define_method("test_#{number}") do
      cart = Cart.new(member: number.even?)
      %w[tea jam oil tea].each_with_index { |name, index| cart.add(" #{name}", 100 * index + number, 2) }
      assert_operator cart.total, :<=, cart.net
      assert_equal 4, cart.by_name["Tea"]
      assert_includes cart.receipt, "Jam"
    end
  end
  def test_last = assert_equal(1, Cart.new(member: true).total)
end
"#;

pub const ARITHMETIC: &str = "
sum = index = 0
while index < 3_000_000
  sum = (sum + index * 3) % 1000
  index += 1
end
";

pub const CALLS: &str = r#"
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

/// The loops end in a failure, so that their time includes handing the recording over.
const FAILURE: &str = "nil.fail";

/// Goes before a program that fails. Prints the peak memory of Ruby and of its parent, in kB, after the
/// recording has been handed over and analysed.
const PEAKS: &str = r#"
report = -> { [$$, Process.ppid].each { |pid| puts "peak #{File.read("/proc/#{pid}/status")[/VmHWM:\s*(\d+)/, 1]}" } }
defined?(Girb) ? Girb::Recorder.after_failure { report.call } : at_exit(&report)
"#;

pub fn measure(figures: &mut Figures) {
    for ruby in [&Ruby::all()[0], Ruby::newest()] {
        let mut slowdown = |name: &str, project: Project, goal_and_guard: [f64; 2]| {
            let (plain, recorded) = cpu_times(&project);
            let (name, detail) = (
                format!("{name}, Ruby {}", ruby.version),
                format!("{plain:.2} s to {recorded:.2} s"),
            );
            figures.short_of(&name, recorded / plain, goal_and_guard, "×", &detail);
        };
        slowdown("a suite that works in gems", project_with(ruby, SUITE), [1.5, 2.0]);
        slowdown(
            "a suite of small tests of project code",
            project_with(ruby, &suite_of(5000)),
            [3.0, 4.5],
        );
        slowdown("a suite that works in a parser of its own", with_own_rexml(ruby), [3.0, 6.5]);
        slowdown(
            "a loop of arithmetic",
            project_with(ruby, &format!("{ARITHMETIC}{FAILURE}")),
            [12.0, 12.0],
        );
        slowdown(
            "a loop of calls and objects",
            project_with(ruby, &format!("{CALLS}{FAILURE}")),
            [12.0, 12.0],
        );
    }
    let [few, many] =
        [2000, 20_000].map(|count| cpu_times(&project_with(Ruby::newest(), &suite_of(count))).1);
    figures.at_most(
        "time at ten times the tests",
        many / few,
        10.0,
        "×",
        &format!("{few:.2} s to {many:.2} s"),
    );
    analysis(figures);
    // Only Linux tells a process its peak memory.
    if cfg!(target_os = "linux") {
        for (name, program) in [
            ("a loop of calls", CALLS),
            ("1 GB of strings", LARGE_VALUES),
            ("parsing JSON", LARGE_GRAPHS),
        ] {
            added_memory(figures, name, &format!("{program}\n{FAILURE}"));
        }
        let [few, many] = [2000, 20_000]
            .map(|count| added_memory(figures, &format!("{count} tests"), &suite_of(count)));
        figures.at_most("memory added at ten times the tests", many / few, 10.0, "×", "");
    }
}

pub fn suite_of(count: usize) -> String {
    PROJECT_SUITE.replace("COUNT", &count.to_string())
}

pub fn project_with(ruby: &Ruby, program: &str) -> Project {
    let project = Project::new(ruby);
    project.write("main.rb", program);
    project
}

/// The suite that works in gems, with REXML copied into the project, so that nearly all of its time is recorded.
fn with_own_rexml(ruby: &Ruby) -> Project {
    let project =
        project_with(ruby, &format!("$LOAD_PATH.unshift File.expand_path('lib')\n{SUITE}"));
    let copy =
        "FileUtils.cp_r(File.join(Gem::Specification.find_by_name('rexml').gem_dir, 'lib'), '.')";
    assert!(
        command(&project, "ruby", &["-rfileutils", "-e", copy])
            .status()
            .expect("it starts")
            .success()
    );
    project
}

pub fn command(project: &Project, program: &str, arguments: &[&str]) -> Command {
    let mut command = project.command(program);
    command.args(arguments).stderr(Stdio::null());
    command
}

/// The CPU seconds of a command with all that it starts, and how it ended.
pub fn cpu_time(mut command: Command) -> (f64, ExitStatus) {
    let spent = || {
        let usage = getrusage(UsageWho::RUSAGE_CHILDREN).expect("the children's usage");
        (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6
    };
    let before = spent();
    let status = command.output().expect("it starts").status;
    (spent() - before, status)
}

/// The CPU seconds of the plain run, and of girb with the run that it records.
fn cpu_times(project: &Project) -> (f64, f64) {
    let status = command(project, "ruby", &["main.rb"]).output().expect("it starts").status;
    let seconds = |command: Command| {
        let (seconds, own) = cpu_time(command);
        assert_eq!(own, status);
        seconds
    };
    paired_bests(
        SLOWDOWN_RUNS,
        || seconds(command(project, "ruby", &["main.rb"])),
        || seconds(command(project, GIRB, &["why", "--no-model", "main.rb"])),
    )
}

pub fn report(mut command: Command) -> Value {
    serde_json::from_slice(&command.output().expect("it starts").stdout).expect("a report")
}

fn analysis(figures: &mut Figures) {
    let suite = project_with(Ruby::newest(), &suite_of(2000));
    let why = command(&suite, GIRB, &["why", "--no-model", "--json", "main.rb"]);
    let time = report(why)["analysis_ms"].as_f64().expect("a time");
    figures.at_most("analysis of a suite of 2,000 tests", time, 2000.0, " ms", "");
    let project = Project::new(&Ruby::all()[0]);
    let sets: [(&str, &[&str]); 2] =
        [("apps", &["main.rb"]), ("libraries", &["--into", "all", "repro.rb"])];
    for (set, arguments) in sets {
        let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("eval/cases").join(set);
        let times = cases.read_dir().expect("the cases").map(|case| {
            let mut why = command(
                &project,
                GIRB,
                &[&["why", "--no-model", "--no-save", "--json"], arguments].concat(),
            );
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

pub fn added_memory(figures: &mut Figures, name: &str, program: &str) -> f64 {
    let project = project_with(Ruby::newest(), &format!("{PEAKS}{program}"));
    let megabytes = |text: &str| -> Vec<f64> {
        let peaks = text.lines().filter_map(|line| line.strip_prefix("peak "));
        peaks.flat_map(str::parse).map(|kb: f64| kb / 1024.0).collect()
    };
    let output = command(&project, "ruby", &["main.rb"]).output().expect("it starts");
    let plain = megabytes(&String::from_utf8_lossy(&output.stdout))[0];
    let recorded = report(command(&project, GIRB, &["why", "--no-model", "--json", "main.rb"]));
    let [ruby, girb] = megabytes(recorded["stdout"].as_str().expect("output"))[..] else {
        panic!("no peaks in {recorded}");
    };
    let detail = format!("Ruby {plain:.0} MB to {ruby:.0} MB, girb {girb:.0} MB");
    figures.at_most(&format!("memory added to {name}"), ruby + girb - plain, 256.0, " MB", &detail);
    ruby + girb - plain
}
