//! `track` beside the debugger's own way of recording values: a breakpoint whose condition appends them.

use std::sync::mpsc;

use girb_scripted_model::{ScriptedModel, Step, Wire};
use girb_testkit::{Project, Ruby, Terminal};
use serde_json::json;

use crate::GIRB;
use crate::clocks::cpu_seconds;
use crate::conversation::resident_megabytes;
use crate::figures::{Figures, best, paired_bests};

const ITERATIONS: usize = 100_000;
const RUNS: usize = 7;
const SCRIPT: &str = "x = 0\ndebugger\nCOUNT.times do\n  x += 1\nend\nx\n";
const METHOD: &str = "def count(x)\ndebugger\nCOUNT.times do\n  x += 1\nend\nx\nend\ncount(0)\n";
/// A block's own variable needs a new binding at each hit, and the others do not.
const BLOCK: &str = "y = 0\ndebugger\nCOUNT.times do |x|\n  y += x\nend\ny\n";

pub fn measure(figures: &mut Figures) {
    // The last limit is no goal: it keeps the figure from getting worse.
    let shapes =
        [("a script's", SCRIPT, 10.0), ("a method's", METHOD, 10.0), ("a block's", BLOCK, 5.0)];
    for (variable, shape, limit) in shapes {
        for ruby in [&Ruby::all()[0], Ruby::newest()] {
            let (breakpoint, track) = paired_bests(
                RUNS,
                || Stopped::before(shape, ruby, ITERATIONS).breakpoint(),
                || Stopped::before(shape, ruby, ITERATIONS).track(),
            );
            let name = format!("track against a breakpoint, {variable} x, Ruby {}", ruby.version);
            let detail = format!("{:.0} ms against {:.0} ms", track * 1e3, breakpoint * 1e3);
            figures.at_least(&name, breakpoint / track, limit, "×", &detail);
        }
    }

    let [(short, short_memory), (long, long_memory)] = [ITERATIONS, ITERATIONS * 10].map(|size| {
        let mut megabytes = 0.0;
        let seconds = best(RUNS, || {
            let mut program = Stopped::before(BLOCK, Ruby::newest(), size);
            let seconds = program.track();
            megabytes = resident_megabytes(program.terminal.pid());
            seconds
        });
        (seconds, megabytes)
    });
    let detail = format!("{:.0} ms against {:.0} ms", long * 1e3, short * 1e3);
    figures.at_most("track's time at ten times the iterations", long / short, 11.0, "×", &detail);
    let detail = format!("{long_memory:.0} MB against {short_memory:.0} MB");
    let growth = long_memory / short_memory;
    figures.at_most("the program's memory at ten times the iterations", growth, 1.1, "×", &detail);

    let mut program = Stopped::before(METHOD, Ruby::newest(), 10);
    let next = || ("run_debug_command", json!({"command": "next"}));
    let tracking = json!({"expressions": ["x"], "at": "app.rb:4", "until": "x == 5"});
    for (name, step) in [
        ("model calls to step three lines", Step::calls([next(), next(), next()])),
        ("model calls to track x until a value", Step::call("track", tracking)),
    ] {
        let before = program.model.requests().len();
        program.ask([step, Step::text("Done.")]);
        let requests = &program.model.requests()[before..];
        let results = requests.last().expect("a request").tool_results();
        assert!(results.iter().all(|result| result["stopped"].is_object()), "{results:?}");
        figures.at_most(name, requests.len() as f64, 2.0, "", "");
    }
}

struct Stopped {
    terminal: Terminal,
    model: ScriptedModel,
    iterations: usize,
    _project: Project,
}

impl Stopped {
    fn before(source: &str, ruby: &Ruby, iterations: usize) -> Stopped {
        let mut project = Project::new(ruby);
        let model = ScriptedModel::start(Wire::ChatCompletions, []);
        for (name, value) in model.env() {
            project.set_env(&name, value);
        }
        project.write("app.rb", source.replace("COUNT", &iterations.to_string()));
        let terminal =
            Terminal::spawn(project.command(GIRB).args(["exec", "ruby", "-rdebug", "app.rb"]));
        let mut program = Stopped { terminal, model, iterations, _project: project };
        program.prompt();
        // Both ways end here. A `debugger` statement would add its search of all loaded code to each.
        program.run("break 6");
        program
    }

    fn prompt(&mut self) -> String {
        self.terminal.expect_prompt(|line| line == "(rdbg) ")
    }

    fn run(&mut self, line: &str) -> String {
        self.terminal.type_line(line);
        self.prompt()
    }

    /// Seconds of the program's CPU from Enter to the next prompt.
    fn timed(&mut self, line: &str) -> f64 {
        self.terminal.press(line);
        self.terminal.expect(line);
        let before = cpu_seconds(self.terminal.pid());
        self.run("");
        cpu_seconds(self.terminal.pid()) - before
    }

    fn ask(&mut self, steps: impl IntoIterator<Item = Step>) {
        steps.into_iter().for_each(|step| self.model.push(step));
        self.run("qq go");
    }

    fn breakpoint(&mut self) -> f64 {
        self.run("$log = []");
        self.run("break 4 if: ($log << x; false)");
        let seconds = self.timed("continue");
        assert!(self.run("$log.size").contains(&self.iterations.to_string()));
        seconds
    }

    /// Seconds of the program's CPU from the model's call to the request that brings it the result.
    fn track(&mut self) -> f64 {
        let ((sender, times), program) = (mpsc::channel(), self.terminal.pid());
        let call = Step::call("track", json!({"expressions": ["x"], "at": "app.rb:4"}));
        self.ask([call, Step::text("Done.")].map(|step| {
            let sender = sender.clone();
            Step::from_fn(move |_| {
                sender.send(cpu_seconds(program)).expect("the benchmark is waiting");
                step.clone()
            })
        }));
        let results = self.model.requests().pop().expect("a request").tool_results();
        assert_eq!(results[0]["count"], self.iterations + 1);
        let [called, answered] = [(); 2].map(|()| times.recv().expect("two model calls"));
        answered - called
    }
}
