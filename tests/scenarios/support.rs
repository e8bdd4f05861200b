//! A project, a scripted model, and a console that talks to it.

use std::process::Command;
use std::sync::{Mutex, mpsc};

use girb_scripted_model::{Received, ScriptedModel, Step, Wire};
use girb_testkit::{Project, Rails, Ruby, Terminal};
use serde_json::{Value, json};

pub const GIRB: &str = env!("CARGO_BIN_EXE_girb");
pub const CTRL_C: &str = "\x03";
pub const CTRL_SPACE: &str = "\0";

/// Asserts that `text` holds each part, and shows the text if not.
macro_rules! assert_contains {
    ($text:expr, $($part:expr),+ $(,)?) => {{
        let text = $text.to_string();
        $(let part = $part.to_string(); assert!(text.contains(&part), "{part:?} is not in:\n{text}");)+
    }};
}

macro_rules! assert_lacks {
    ($text:expr, $($part:expr),+ $(,)?) => {{
        let text = $text.to_string();
        $(let part = $part.to_string(); assert!(!text.contains(&part), "{part:?} is in:\n{text}");)+
    }};
}
pub(crate) use {assert_contains, assert_lacks};

/// Runs a scenario on each Ruby, in a thread named after it so that a failure says which.
pub fn on_every_ruby(scenario: impl Fn(&'static Ruby) + Sync) {
    for ruby in Ruby::all() {
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().name(format!("Ruby {}", ruby.version));
            thread.spawn_scoped(scope, || scenario(ruby)).unwrap();
        });
    }
}

/// IRB or Pry, on one Ruby.
pub struct Repl {
    pub ruby: &'static Ruby,
    pub is_pry: bool,
    /// The `lib` folder of another IRB than the Ruby's own.
    pub irb: Option<String>,
}

impl Repl {
    /// Its `girb`, when given no command, opens this console.
    pub fn scenario(&self) -> Scenario {
        let scenario = Scenario::new(self.ruby);
        match &self.irb {
            Some(folder) => scenario.with_env("RUBYLIB", folder),
            None if self.is_pry => scenario.with_pry(),
            None => scenario,
        }
    }
}

/// Runs a scenario in each Ruby's IRB, and in Pry on the oldest Ruby and the newest, which differ in their line editor.
/// `GIRB_TEST_IRBS` adds more IRBs, on the second Ruby.
pub fn in_every_console(scenario: impl Fn(&Repl) + Sync) {
    let rubies = Ruby::all();
    let own = rubies.iter().map(|ruby| Repl { ruby, is_pry: false, irb: None });
    let ends = rubies.iter().enumerate().filter(|(index, _)| [0, rubies.len() - 1].contains(index));
    let prys = ends.map(|(_, ruby)| Repl { ruby, is_pry: true, irb: None });
    let (folders, ruby) =
        (std::env::var("GIRB_TEST_IRBS").unwrap_or_default(), rubies.get(1).unwrap_or(&rubies[0]));
    let others = folders.split_terminator(':').map(|it| Repl {
        ruby,
        is_pry: false,
        irb: Some(it.to_owned()),
    });
    for repl in own.chain(prys).chain(others) {
        let console = repl.irb.as_deref().unwrap_or(if repl.is_pry { "Pry" } else { "IRB" });
        std::thread::scope(|scope| {
            let thread =
                std::thread::Builder::new().name(format!("{console}, Ruby {}", repl.ruby.version));
            thread.spawn_scoped(scope, || scenario(&repl)).unwrap();
        });
    }
}

/// Runs a command that must succeed, and returns its standard output.
#[track_caller]
pub fn printed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    assert!(output.status.success(), "{:?} failed:\n{stdout}{stderr}", command.get_args());
    stdout.into_owned()
}

pub fn evaluate(code: &str) -> Step {
    Step::call("evaluate_code", json!({"code": code}))
}

/// A step that the model takes only once the other value is dropped.
pub fn held(step: Step) -> (Step, impl Sized) {
    let (release, released) = mpsc::channel::<()>();
    let released = Mutex::new(released);
    let step = Step::from_fn(move |_| {
        released.lock().unwrap().recv().ok();
        step.clone()
    });
    (step, release)
}

/// The id under which the first text that was cut from `shown` can be looked up.
#[track_caller]
pub fn cited_id(shown: &str) -> u64 {
    let (_, rest) = shown.split_once("get_output, id ").expect("something was cut");
    rest.split(' ').next().unwrap().parse().unwrap()
}

pub struct Scenario {
    pub project: Project,
    pub model: ScriptedModel,
    opens_pry: bool,
}

impl Scenario {
    pub fn new(ruby: &Ruby) -> Scenario {
        Scenario::in_project(Project::new(ruby), Wire::ChatCompletions)
    }

    pub fn in_project(mut project: Project, wire: Wire) -> Scenario {
        let model = ScriptedModel::start(wire, []);
        for (name, value) in model.env() {
            project.set_env(&name, value);
        }
        // The completion menu redraws at every key, which only slows the tests down.
        project.write(project.home().join(".irbrc"), "IRB.conf[:USE_AUTOCOMPLETE] = false\n");
        Scenario { project, model, opens_pry: false }
    }

    /// With Rails, RSpec, Pry and the other gems of the tests.
    pub fn with_gems() -> Scenario {
        Scenario::in_project(Rails::empty_project(), Wire::ChatCompletions)
    }

    fn with_pry(self) -> Scenario {
        self.project.write(self.project.home().join(".pryrc"), "Pry.config.pager = false\n");
        Scenario { opens_pry: true, ..self.with_env("RUBYLIB", Rails::pry_load_path()) }
    }

    pub fn with_file(self, path: &str, content: &str) -> Scenario {
        self.project.write(path, content);
        self
    }

    pub fn with_env(mut self, name: &str, value: &str) -> Scenario {
        self.project.set_env(name, value);
        self
    }

    pub fn without_model(mut self) -> Scenario {
        for (name, _) in self.model.env() {
            self.project.unset_env(&name);
        }
        self
    }

    pub fn girb(&self, arguments: &[&str]) -> Command {
        let mut command = self.project.command(GIRB);
        if self.opens_pry && arguments.first().is_none_or(|first| first.starts_with('-')) {
            command.args([
                "exec",
                "ruby",
                "-rpry",
                "-ePry::CLI.start(Pry::CLI.parse_options)",
                "--",
            ]);
        }
        command.args(arguments);
        command
    }

    /// Runs `girb` with the arguments, and waits for its first prompt.
    pub fn open(self, arguments: &[&str]) -> Console {
        let terminal = Terminal::spawn(&self.girb(arguments));
        self.attach(terminal)
    }

    pub fn attach(self, terminal: Terminal) -> Console {
        let (project, model) = (self.project, self.model);
        let mut console = Console { terminal, model, project, greeting: String::new() };
        console.greeting = console.prompt();
        console
    }
}

pub struct Console {
    pub terminal: Terminal,
    pub model: ScriptedModel,
    pub project: Project,
    /// What was printed before the first prompt.
    pub greeting: String,
}

impl Console {
    /// Waits for the next prompt, and returns what was printed since the last.
    #[track_caller]
    pub fn prompt(&mut self) -> String {
        self.terminal.expect_prompt(|line| {
            line.ends_with("> ") && line.contains('(')
                || line.starts_with("(rdbg") && line.ends_with(") ")
        })
    }

    #[track_caller]
    pub fn run(&mut self, line: &str) -> String {
        self.terminal.type_line(line);
        self.prompt()
    }

    pub fn script(&self, steps: impl IntoIterator<Item = Step>) {
        steps.into_iter().for_each(|step| self.model.push(step));
    }

    /// Types `line`, has the model answer at once, and returns the message that it was sent.
    #[track_caller]
    pub fn message_for(&mut self, line: &str) -> String {
        self.script([Step::text("Noted.")]);
        assert_contains!(self.run(line), "Noted.");
        self.last_request().last_user_text()
    }

    /// Has the model make the calls of `step`, and returns their results.
    #[track_caller]
    pub fn results_of(&mut self, step: Step) -> Vec<Value> {
        self.script([step, Step::text("Finished.")]);
        assert_contains!(self.run("qq go"), "Finished.");
        self.last_request().tool_results()
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.results_of(Step::call(tool, arguments)).remove(0)
    }

    #[track_caller]
    pub fn last_request(&self) -> Received {
        assert_eq!(self.model.rejections(), Vec::<String>::new());
        self.model.requests().pop().expect("the model was called")
    }

    /// The cores that this console has started.
    pub fn cores(&self) -> Vec<u32> {
        girb_testkit::cores_of(self.terminal.pid())
    }
}
