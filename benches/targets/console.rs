//! What girb adds to a console, beside plain `irb`.

use std::process::Command;
use std::time::Instant;

use girb_scripted_model::{ScriptedModel, Step, Wire};
use girb_testkit::{Project, Ruby, Terminal, cores_of};
use serde_json::json;

use crate::GIRB;
use crate::clocks::cpu_seconds;
use crate::conversation::resident_megabytes;
use crate::figures::{Figures, best, paired_bests};

const PROGRAM: &str = r#"
def raising(count) = count.times { begin; raise ArgumentError, "no"; rescue ArgumentError; end }
def timed
  started = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)
  yield
  puts "took=#{Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID) - started}"
end
class Hanging; def inspect = loop {}; end
"#;

pub fn measure(figures: &mut Figures) {
    for ruby in Ruby::all() {
        let bench = Bench::new(ruby);
        let on = |name: &str| format!("{name}, Ruby {}", ruby.version);

        let (plain, girb) = paired_bests(21, || start_up(&bench.irb()), || start_up(&bench.girb()));
        figures.at_most(&on("start-up"), girb / plain, 1.1, "x", &times(girb, plain));

        let (mut irb, mut girb) = (open(&bench.irb()), open(&bench.girb()));
        let (plain, girb) = paired_bests(9, || raising(&mut irb), || raising(&mut girb));
        figures.at_most(&on("raise-heavy code"), girb / plain, 1.6, "x", &times(girb, plain));

        let cold = best(11, || bench.first_request(&mut open(&bench.girb())));
        figures.at_most(&on("Enter to first request, core cold"), cold, 50.0, " ms", "");

        let heavy = best(3, || bench.beside_heavy_values());
        figures.at_most(&on("the same beside heavy values"), heavy, 1000.0, " ms", "");

        let hanging = best(5, || bench.cancel(Step::hang_after("Started now "), "Started"));
        figures.at_most(&on("Ctrl+C in a model call"), hanging, 200.0, " ms", "");
        let endless =
            || Step::call("evaluate_code", json!({"code": "$screen.puts 'go'.upcase; loop {}"}));
        let looping = best(5, || bench.cancel(endless(), "GO"));
        figures.at_most(&on("Ctrl+C in an endless evaluation"), looping, 200.0, " ms", "");
    }
    Bench::new(Ruby::newest()).sizes(figures);
}

struct Bench {
    project: Project,
    model: ScriptedModel,
}

impl Bench {
    fn new(ruby: &Ruby) -> Bench {
        let mut project = Project::new(ruby);
        let model = ScriptedModel::start(Wire::ChatCompletions, []);
        model.repeat(Step::text("Try:\n\n```ruby\ntotal = prices.compact.sum\n```\n"));
        for (name, value) in model.env() {
            project.set_env(&name, value);
        }
        project.write("program.rb", PROGRAM);
        Bench { project, model }
    }

    fn irb(&self) -> Command {
        self.project.command("irb")
    }

    fn girb(&self) -> Command {
        self.project.command(GIRB)
    }

    /// In milliseconds.
    fn first_request(&self, terminal: &mut Terminal) -> f64 {
        let earlier = self.model.requests().len();
        terminal.press("qq why?");
        terminal.expect("qq why?");
        let entered = Instant::now();
        terminal.press("\r");
        terminal.expect_prompt(is_prompt);
        (self.model.requests()[earlier].arrived - entered).as_secs_f64() * 1000.0
    }

    fn beside_heavy_values(&self) -> f64 {
        let mut terminal = open(&self.girb());
        run(
            &mut terminal,
            "a, b, c = Array.new(5_000_000) { _1 }, 'x' * 200_000_000, Hanging.new; nil",
        );
        self.first_request(&mut terminal)
    }

    /// From the key to the next prompt, in milliseconds.
    fn cancel(&self, step: Step, marker: &str) -> f64 {
        let mut terminal = open(&self.girb());
        run(&mut terminal, "$screen = STDOUT.dup; nil");
        self.model.push(step);
        terminal.type_line("qq why?");
        terminal.expect(marker);
        let pressed = Instant::now();
        terminal.press("\x03");
        terminal.expect_prompt(is_prompt);
        pressed.elapsed().as_secs_f64() * 1000.0
    }

    fn sizes(&self, figures: &mut Figures) {
        self.project.write("stop.rb", "binding.girb\n");
        // At a stop, the debugger's tools are offered too.
        let mut terminal = Terminal::spawn(self.girb().args(["exec", "ruby", "stop.rb"]));
        terminal.expect_prompt(is_prompt);
        self.model.push(Step::calls([
            ("evaluate_code", json!({"code": "[1] * 1000"})),
            ("search_code", json!({"pattern": "def \\w+"})),
            ("get_source", json!({"target": "IRB::Irb"})),
        ]));
        run(&mut terminal, "qq why?");
        let megabytes = resident_megabytes(cores_of(terminal.pid())[0]);
        figures.at_most("the core's resident memory", megabytes, 30.0, " MB", "");

        let request = &self.model.requests()[0];
        let bytes = request.system().len() + request.body["tools"].to_string().len();
        figures.at_most("system prompt and tool schemas", bytes as f64, 9000.0, " B", "");
    }
}

fn is_prompt(line: &str) -> bool {
    line.starts_with("irb(") && line.ends_with("> ")
}

fn run(terminal: &mut Terminal, line: &str) -> String {
    terminal.type_line(line);
    terminal.expect_prompt(is_prompt)
}

fn open(command: &Command) -> Terminal {
    let mut terminal = Terminal::spawn(command);
    terminal.expect_prompt(is_prompt);
    run(&mut terminal, "load 'program.rb'");
    terminal
}

/// `girb` becomes IRB, so one process has all the work.
fn start_up(command: &Command) -> f64 {
    let started = Instant::now();
    let mut terminal = Terminal::spawn(command);
    terminal.expect_prompt(is_prompt);
    if cfg!(target_os = "linux") {
        cpu_seconds(terminal.pid())
    } else {
        started.elapsed().as_secs_f64()
    }
}

fn raising(terminal: &mut Terminal) -> f64 {
    let screen = run(terminal, "timed { raising(100_000) }");
    let seconds = screen.split_once("took=").and_then(|(_, rest)| rest.lines().next());
    seconds.and_then(|seconds| seconds.trim().parse().ok()).expect("a time")
}

fn times(girb: f64, plain: f64) -> String {
    format!("{:.0} ms against {:.0} ms", girb * 1000.0, plain * 1000.0)
}
