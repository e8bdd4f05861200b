//! Launched programs, through the library that `girb mcp` is built on.

use std::time::Duration;

use girb_protocol::debugger::{Drive, Progress, State, Stop};
use girb_protocol::evaluation::{Code, Evaluate};
use girb_target::debuggee::{Debuggee, DebuggeeError, Launch};
use girb_testkit::{Project, wait_until};
use tokio::runtime::Runtime;

use super::*;

const PATIENCE: Duration = Duration::from_secs(60);

struct Launcher {
    project: Project,
    runtime: Runtime,
}

impl Launcher {
    fn new(ruby: &Ruby, source: &str) -> Launcher {
        girb_target::embedded::install(girb_testkit::ruby_files());
        let project = Project::new(ruby);
        project.write("app.rb", source);
        Launcher { project, runtime: Runtime::new().unwrap() }
    }

    /// The command runs in the project's environment.
    fn try_launch(
        &self,
        words: &[&str],
        breakpoints: &[&str],
        patience: Duration,
    ) -> Result<(Debuggee, Progress), DebuggeeError> {
        let model = self.project.command("env");
        let settings = model
            .get_envs()
            .filter_map(|(name, value)| Some(format!("{}={}", name.to_str()?, value?.to_str()?)));
        let words = words.iter().map(|word| word.to_string());
        self.runtime.block_on(Debuggee::launch(Launch {
            command: settings.chain(words).collect(),
            breakpoints: breakpoints.iter().map(|place| place.to_string()).collect(),
            cwd: self.project.root().to_owned(),
            patience,
        }))
    }

    fn launch(&self, words: &[&str], breakpoints: &[&str]) -> (Debuggee, Progress) {
        self.try_launch(words, breakpoints, PATIENCE).unwrap()
    }

    fn drive(&self, debuggee: &Debuggee, command: &str) -> Progress {
        let request = Drive::command(command, PATIENCE.as_secs_f64());
        self.runtime.block_on(debuggee.target().request(request)).unwrap()
    }

    fn value(&self, debuggee: &Debuggee, code: &str) -> String {
        let evaluated = self.runtime.block_on(debuggee.target().request(evaluation(code))).unwrap();
        evaluated.value.unwrap_or_else(|| panic!("{:?}", evaluated.error)).value.text
    }
}

fn evaluation(code: &str) -> Evaluate {
    Evaluate(Code { code: code.to_owned(), seconds: PATIENCE.as_secs_f64(), at_raise: false })
}

#[track_caller]
fn stop_of(progress: &Progress) -> (i64, &Stop) {
    let State::Stopped(stop) = &progress.state else { panic!("no stop: {progress:?}") };
    (stop.frame.as_ref().unwrap().location.line, stop)
}

#[track_caller]
fn status_of(progress: &Progress) -> Option<i32> {
    let State::Exited(exit) = &progress.state else { panic!("no exit: {progress:?}") };
    exit.status
}

#[test]
fn returns_at_each_kind_of_stop() {
    on_every_ruby(|ruby| {
        let source = "\
class Cart
  def total(prices)
    prices.sum { |price| Integer(price) }
  end
end
puts 'starting'
2.times do |round|
  warn round
end
debugger
Cart.new.total([1, nil])
";
        let launcher = Launcher::new(ruby, source);
        let places = ["app.rb:7 if round == 1", "Cart#total", "Cart#missing"];
        let (program, first) = launcher.launch(&["ruby", "app.rb"], &places);
        assert_eq!((stop_of(&first).0, &*first.program_output), (8, "starting\n0\n"));
        assert_contains!(first.notes.join(" "), "Moved to app.rb:8");
        assert_eq!(stop_of(&launcher.drive(&program, "continue")).0, 10);
        assert_contains!(
            stop_of(&launcher.drive(&program, "continue")).1.cause.reason,
            "Cart#total"
        );
        let crash = launcher.drive(&program, "continue");
        assert_eq!(stop_of(&crash).1.cause.reason, "uncaught exception");
        assert_eq!(launcher.value(&program, "[prices, _raised.class]"), "[[1, nil], TypeError]");
        let end = launcher.drive(&program, "continue");
        assert_eq!(status_of(&end), Some(1));
        assert_contains!(format!("{end:?}"), "TypeError", "(pending) Cart#missing");
        assert!(program.has_ended());
        assert_eq!(status_of(&launcher.drive(&program, "next")), Some(1));
    });
}

#[test]
fn finds_the_ruby_that_stops_among_those_that_a_command_starts() {
    on_every_ruby(|ruby| {
        let launcher = Launcher::new(ruby, "x = 1\nexit x + 2\n");
        launcher.project.write("Gemfile", "");
        launcher.project.write("script", "#!/usr/bin/env ruby\nload './app.rb'\n");
        let script = launcher.project.root().join("script");
        std::fs::set_permissions(script, std::os::unix::fs::PermissionsExt::from_mode(0o755))
            .unwrap();
        let commands: [&[&str]; 4] = [
            &["bundle", "exec", "ruby", "app.rb"],
            &["bundle", "exec", "./script"],
            &["ruby", "-e", "system('ruby app.rb'); exit $?.exitstatus"],
            &["ruby", "-e", "Process.wait(fork { load './app.rb' }); exit $?.exitstatus"],
        ];
        for words in commands {
            println!("{words:?}");
            let (program, first) = launcher.launch(words, &["app.rb:2"]);
            assert_eq!(stop_of(&first).0, 2);
            assert_eq!(status_of(&launcher.drive(&program, "continue")), Some(3));
        }
    });
}

#[test]
fn a_running_program_can_be_used_and_ends_with_its_handle() {
    on_every_ruby(|ruby| {
        let source = "\
Thread.new do
  sleep 0.01 until File.exist?('request')
  handled = true
end
File.write('pid', $$)
sleep
";
        let launcher = Launcher::new(ruby, source);
        let (program, _) = launcher.launch(&["ruby", "app.rb"], &["app.rb:5"]);
        let resume = Drive::command("continue", 0.0);
        launcher.runtime.block_on(program.target().request(resume)).unwrap();

        let started = launcher.project.root().join("started");
        let endless = launcher.runtime.spawn({
            let target = program.target();
            async move { target.request(evaluation("File.write('started', ''); loop {}")).await }
        });
        wait_until("the code started", || started.exists());
        endless.abort();
        assert_eq!(launcher.value(&program, "6 * 7"), "42");

        assert!(matches!(launcher.drive(&program, "break app.rb:3").state, State::Running));
        launcher.project.write("request", "");
        assert_eq!(stop_of(&launcher.drive(&program, "wait")).0, 3);

        let pid = nix::unistd::Pid::from_raw(program.pid() as i32);
        drop(program);
        wait_until("it has ended", || nix::sys::signal::kill(pid, None).is_err());
    });
}

#[test]
fn bad_input_is_refused_and_other_commands_just_run() {
    let launcher = Launcher::new(Ruby::newest(), "sleep\n");
    for (place, problem) in [
        ("missing.rb:1", "There is no file missing.rb"),
        ("app.rb:9", "has no line 9"),
        ("total", "neither file:line nor Class#method"),
        ("app.rb:1 if: x >", "valid Ruby"),
    ] {
        let refusal = launcher.try_launch(&["ruby", "app.rb"], &[place], PATIENCE).err();
        assert_contains!(refusal.expect("a refusal"), problem);
    }
    let (_, end) = launcher.launch(&["sh", "-c", "echo plain; exit 4"], &[]);
    assert_eq!((status_of(&end), &*end.program_output), (Some(4), "plain\n"));
    let (_, end) = launcher.launch(&["ruby", "-e", "def"], &[]);
    assert_eq!(status_of(&end), Some(1));
    let brief = Duration::from_millis(50);
    let (_, going) = launcher.try_launch(&["sleep", "600"], &[], brief).unwrap();
    assert!(matches!(going.state, State::Running), "{going:?}");
}
