//! What girb costs a Rails application: loaded and idle, and recording its tests.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use girb_testkit::{Project, Rails};

use crate::GIRB;
use crate::clocks::cpu_of_commands;
use crate::figures::{Figures, paired_bests};

const PROCESS_PAIRS: usize = 3;
const BATCHES: usize = 15;
const RUNS: usize = 3;

/// For each line of input, serves a batch of requests and prints the CPU time of one, in ms.
/// With no server or network in the way, all of the difference is girb's. Each page makes three queries.
const SERVING: &str = r#"$stdout.sync = true
clock = -> { Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID, :float_millisecond) }
batch = lambda do
  100.times do |index|
    status, _, body = Rails.application.call(Rack::MockRequest.env_for("/orders/#{1 + index % 2}"))
    body.each(&:itself)
    body.close
    raise "status #{status}" unless status == 200
  end
end
3.times { batch.call }
while $stdin.gets
  started = clock.call
  batch.call
  puts (clock.call - started) / 100
end
"#;

/// A hundred tests that pass, and one that fails in a view, so that there is something to analyse.
const TESTS: &str = r##"require "test_helper"

class ShoppingTest < ActionDispatch::IntegrationTest
  setup { @order = Customer.create!(name: "Carol", email: "carol@example.com").orders.create! }

  100.times do |number|
    test "order #{number}" do
      5.times { @order.line_items.create!(product: "Mug", price_cents: number) }
      post pay_order_path(@order)
      follow_redirect!
      assert_select "li", 5
    end
  end

  test "no customer" do
    OrdersController.render(:show, assigns: { order: Order.new })
  end
end
"##;

pub fn measure(figures: &mut Figures) {
    let project = Rails::app();
    project.write("serving.rb", SERVING);
    project.write("test/integration/shopping_test.rb", TESTS);
    let mut report = |name: &str, (plain, with_girb): (f64, f64), unit: &str, limit: f64| {
        let detail = format!("{with_girb:.2} {unit} against {plain:.2}");
        figures.at_most(name, with_girb / plain, limit, "×", &detail);
    };
    report("a request, with girb loaded and idle", requests(&project), "ms", 1.05);

    // The time of a boot varies by far more than girb adds, and its count of objects does not.
    let boot = |girb| {
        let command = ["bin/rails", "runner", "print GC.stat(:total_allocated_objects)"];
        let output = command_in(&project, girb, &command).output().expect("it starts");
        String::from_utf8_lossy(&output.stdout).parse::<f64>().expect("a count") / 1000.0
    };
    let counts = paired_bests(3, || boot(&[]), || boot(&["exec"]));
    report("objects made in booting, with girb loaded", counts, "thousand", 1.05);

    let tests = |girb| {
        cpu_of_commands(|| {
            let output =
                command_in(&project, girb, &["bin/rails", "test"]).output().expect("it starts");
            assert!(
                String::from_utf8_lossy(&output.stdout).contains("0 failures, 1 errors"),
                "{output:?}"
            );
        })
    };
    let times = paired_bests(RUNS, || tests(&[]), || tests(&["why", "--no-model"]));
    report("girb why bin/rails test", times, "s", 1.5);
}

/// Two identical processes differ by a few percent, so several pairs are measured.
fn requests(project: &Project) -> (f64, f64) {
    let pair = |_| {
        let (mut plain, mut with_girb) =
            (Server::start(project, &[]), Server::start(project, &["exec"]));
        paired_bests(BATCHES, || plain.batch(), || with_girb.batch())
    };
    let pairs = (0..PROCESS_PAIRS).map(pair);
    pairs.reduce(|best, next| (best.0.min(next.0), best.1.min(next.1))).expect("there are some")
}

/// `command`, behind girb's own arguments if there are any.
fn command_in(project: &Project, girb: &[&str], command: &[&str]) -> Command {
    let mut words = (!girb.is_empty()).then_some(&GIRB).into_iter().chain(girb).chain(command);
    let mut command = project.command(project.root().join(words.next().expect("a program")));
    command.args(words);
    command
}

struct Server {
    child: Child,
    times: BufReader<ChildStdout>,
}

impl Server {
    fn start(project: &Project, girb: &[&str]) -> Server {
        let mut command = command_in(project, girb, &["bin/rails", "runner", "serving.rb"]);
        command.env("RAILS_ENV", "production").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().expect("it starts");
        Server { times: BufReader::new(child.stdout.take().expect("piped")), child }
    }

    fn batch(&mut self) -> f64 {
        writeln!(self.child.stdin.as_ref().expect("piped")).expect("it is running");
        let mut line = String::new();
        self.times.read_line(&mut line).expect("it answers");
        line.trim().parse().expect("a time")
    }
}

impl Drop for Server {
    /// Waiting closes its input, which ends it.
    fn drop(&mut self) {
        let _ = self.child.wait();
    }
}
