//! Driving the debugger. Most scenarios run at its own prompt, in irb:rdbg mode, and attached.

mod asking;
mod attaching;
mod breakpoints;
mod entering;
mod evaluating;
mod launching;
mod stepping;
mod threads;
mod tracking;

use std::ops::{Deref, DerefMut};

use girb_scripted_model::Step;
use girb_testkit::{Ruby, Terminal};
use serde_json::{Value, json};

use crate::support::*;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Local,
    /// Ruby 3.2's IRB has no such mode, and its `debug` command leads to the debugger's own prompt.
    Irb,
    Attached,
}

pub fn in_every_mode(scenario: impl Fn(&Ruby, Mode) + Sync) {
    on_every_ruby(|ruby| {
        for mode in [Mode::Local, Mode::Irb, Mode::Attached] {
            println!("Ruby {}, {mode:?}", ruby.version);
            scenario(ruby, mode);
        }
    });
}

pub fn debug(command: &str) -> Step {
    debug_each(&[command])
}

pub fn debug_each(commands: &[&str]) -> Step {
    Step::calls(commands.iter().map(|command| ("run_debug_command", json!({"command": command}))))
}

/// A program that is stopped at a debugger's prompt.
pub struct Session {
    console: Console,
    /// The terminal of a program that girb has attached to.
    pub program: Option<Terminal>,
}

impl Session {
    /// Runs `source` as app.rb, up to the word STOP in it.
    pub fn start(scenario: Scenario, mode: Mode, source: &str) -> Session {
        let stop = if mode == Mode::Irb { "binding.irb" } else { "debugger" };
        // IRB's other completor spends seconds on loading types.
        let scenario = scenario.with_env("IRB_COMPLETOR", "regexp");
        let scenario = scenario.with_file("app.rb", &source.replace("STOP", stop));
        match mode {
            Mode::Local => {
                let console = scenario.open(&["exec", "ruby", "-rdebug", "app.rb"]);
                Session { console, program: None }
            }
            Mode::Irb => {
                let mut console = scenario.open(&["exec", "ruby", "app.rb"]);
                console.run("debug");
                Session { console, program: None }
            }
            Mode::Attached => Session::attached(scenario, "wait for debugger connection"),
        }
    }

    /// Attaches once app.rb has printed `ready`. girb is not loaded in the program.
    pub fn attached(scenario: Scenario, ready: &str) -> Session {
        let scenario = with_socket_folder(scenario);
        let mut program = listening(&scenario);
        program.expect(ready);
        Session { console: scenario.open(&["attach"]), program: Some(program) }
    }

    pub fn debug(&mut self, command: &str) -> Value {
        self.results_of(debug(command)).pop().expect("a result")
    }

    pub fn program_terminal(&mut self) -> &mut Terminal {
        self.program.as_mut().unwrap_or(&mut self.console.terminal)
    }

    /// Has the model make calls that end the program, and returns their results once it has answered.
    pub fn results_at_exit(&mut self, step: Step) -> Vec<Value> {
        self.script([step, Step::text("It has ended.")]);
        self.terminal.type_line("qq go");
        self.terminal.expect("It has ended.");
        self.terminal.expect_exit();
        self.last_request().tool_results()
    }
}

/// So that only this test's programs are ever found.
pub fn with_socket_folder(scenario: Scenario) -> Scenario {
    let folder = scenario.project.home().to_str().unwrap().to_owned();
    scenario.with_env("RUBY_DEBUG_SOCK_DIR", &folder)
}

pub fn listening(scenario: &Scenario) -> Terminal {
    let mut command = scenario.project.command("ruby");
    let program = Terminal::spawn(command.args(["-rdebug/open_nonstop", "app.rb"]));
    // The program's own marker may come first.
    girb_testkit::wait_until("it listens", || program.screen().contains("Debugger can attach"));
    program
}

impl Deref for Session {
    type Target = Console;

    fn deref(&self) -> &Console {
        &self.console
    }
}

impl DerefMut for Session {
    fn deref_mut(&mut self) -> &mut Console {
        &mut self.console
    }
}

pub const LEDGER: &str = "\
def apply(total, amount)
  total + amount
end

def settle(amounts)
  total = 10
  STOP
  label = 'start'
  puts 'settling'
  amounts.each do |amount|
    # One entry.
    total = apply(total, amount)
  end
  warn 'settled'
  total
end

entries = [5, -7, -20, 3]
puts \"total is #{settle(entries)}\"
";
