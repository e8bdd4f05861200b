//! Each way of installing girb, really installed outside the checkout and then used.
//!
//! Those that compile are ignored, and `bin/test --package` runs them. No gem server is named.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use girb_scripted_model::Step;
use girb_testkit::{Ruby, Terminal, checkout};
use serde_json::Value;

use crate::support::{GIRB, Scenario, assert_contains, assert_lacks, evaluate, printed};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const FAILING: &str = "order = { 'total' => 5 }\ntotal = order[:total]\ntotal + 1\n";
const STOPPING: &str = "require 'debug'\ntotal = 6\ndebugger\nputs 'went on'\n";

/// Copies Ruby's own json and irb into vendor/ under later versions. If girb activated either
/// before Bundler ran, the bundle would fail.
const VENDOR: &str = r##"
    require "fileutils"
    %w[json irb].each do |name|
      require name
      folder = File.dirname($LOAD_PATH.resolve_feature_path(name).last)
      FileUtils.mkdir_p("vendor/#{name}/lib")
      FileUtils.cp_r(["#{folder}/#{name}.rb", "#{folder}/#{name}"], "vendor/#{name}/lib")
      File.write("vendor/#{name}/#{name}.gemspec", <<~SPEC)
        Gem::Specification.new("#{name}", "#{Object.const_get(name.upcase)::VERSION}.1") do |spec|
          spec.summary = spec.author = "test"
        end
      SPEC
    end
"##;

struct Machine {
    scenario: Scenario,
    /// Holds the installed gems, and in `bin` the installed commands.
    prefix: PathBuf,
}

impl Machine {
    fn new(ruby: &Ruby) -> Machine {
        let mut scenario =
            Scenario::new(ruby).with_file("failing.rb", FAILING).with_file("stopping.rb", STOPPING);
        let prefix = scenario.project.home().join("installed");
        let path =
            [&prefix.join("bin"), ruby.bin_folder(), Path::new("/usr/bin"), Path::new("/bin")];
        scenario.project.set_env("PATH", env::join_paths(path).unwrap());
        scenario.project.set_env("GEM_HOME", &prefix);
        // The commands of a relocatable Ruby's gems look for it beside themselves.
        fs::create_dir_all(prefix.join("bin")).unwrap();
        symlink(&ruby.executable, prefix.join("bin/ruby")).unwrap();
        Machine { scenario, prefix }
    }

    fn command(&self, line: &str) -> Command {
        let mut command = self.scenario.project.command("sh");
        command.args(["-c", &format!("exec {line} \"$@\""), "sh"]);
        command
    }

    /// A command that can compile girb, from the crates that are already on this machine.
    fn building(&self, line: &str) -> Command {
        let home = env::home_dir().unwrap();
        let toolchain = Path::new(env!("CARGO")).parent().unwrap();
        let mut command = self.command(&format!("env PATH=\"$PATH:$TOOLCHAIN\" {line}"));
        command.env("TOOLCHAIN", toolchain).env("CARGO_HOME", home.join(".cargo"));
        command.envs(
            env::vars_os().filter(|(name, _)| name == "CARGO_HOME" || name == "GIRB_PROFILE"),
        );
        // In the checkout's own folder, cargo would later take these builds for the checkout's.
        command.env("CARGO_TARGET_DIR", concat!(env!("CARGO_TARGET_TMPDIR"), "/installs"));
        // RubyGems sets this and the others do not, which would compile the C libraries each time.
        command.env("SOURCE_DATE_EPOCH", "315619200").env("CARGO_NET_OFFLINE", "true");
        command
    }

    fn install(&self, mut installer: Command, gem: impl AsRef<Path>) {
        // A gemrc may name a gem folder of its own, as conda's does.
        installer.args(["--local", "--no-document", "--norc", "--install-dir"]);
        printed(installer.arg(&self.prefix).arg(gem.as_ref()));
    }

    fn bundle(&self, mut installer: Command, girb: &str) {
        printed(self.command("ruby -e").arg(VENDOR));
        let others = "gem 'json', path: 'vendor/json'\ngem 'irb', path: 'vendor/irb'\ngem 'debug'";
        self.scenario.project.write("Gemfile", format!("{others}\n{girb}\n"));
        printed(installer.args(["install", "--local"]));
        let prelude = "require 'bundler/setup'\nBundler.require\nraise unless \
                       %w[json irb].all? { Gem.loaded_specs[_1].full_gem_path.include?('vendor') }";
        self.scenario.project.write("bundled.rb", format!("{prelude}\n{STOPPING}"));
    }

    #[track_caller]
    fn explains(&self, girb_why: &str) {
        let output = self.command(girb_why).arg("failing.rb").output().unwrap();
        let report: Value =
            serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
        assert_eq!(report["failures"][0]["origin"]["line"], 2, "{report:#}");
        assert_eq!(output.status.code(), Some(1));
    }

    #[track_caller]
    fn answers(&self, line: &str) {
        let mut terminal = Terminal::spawn(&self.command(line));
        terminal.expect_prompt(|line| line == "(rdbg) ");
        self.scenario.model.push(evaluate("total * 7"));
        self.scenario.model.push(Step::text("Answered."));
        terminal.type_line("qq what is seven times the total?");
        assert_contains!(terminal.expect("Answered."), "→ 42");
        terminal.expect_prompt(|line| line == "(rdbg) ");
        terminal.type_line("continue");
        terminal.expect("went on");
        assert_eq!(terminal.expect_exit(), 0);
        assert_lacks!(terminal.screen(), "girb: ", "already initialized", "Ignoring");
    }

    fn works_alone(&self) {
        assert_eq!(printed(&mut self.command("girb --version")), format!("girb {VERSION}\n"));
        self.explains("girb why --json --no-model");
        self.answers("girb exec ruby stopping.rb");
    }

    fn works_from_the_bundle(&self) {
        self.explains("bundle exec girb why --json --no-model");
        self.answers("bundle exec ruby bundled.rb");
        self.answers("bundle exec girb exec ruby bundled.rb");
    }

    fn works_as_a_gem(&self) {
        self.works_alone();
        self.bundle(self.command("bundle"), "gem 'girb-rs'");
        self.works_from_the_bundle();
        self.answers("girb exec ruby bundled.rb");
    }
}

#[test]
fn the_gem_has_the_crates_version_and_no_dependencies() {
    let describe =
        "spec = Gem::Specification.load(ARGV[0]); p spec.version.to_s, spec.dependencies";
    let mut ruby = Machine::new(Ruby::newest()).scenario.project.command("ruby");
    let described = printed(ruby.current_dir(checkout()).args(["-e", describe, "girb-rs.gemspec"]));
    assert_eq!(described, format!("{:?}\n[]\n", VERSION.replace('-', ".pre.")));
}

#[test]
fn the_platform_gem_works() {
    let builder = Machine::new(Ruby::newest());
    // Compressing the debug binary would take longer than the rest of the test.
    let mut package =
        builder.command("ruby -W0 -rzlib -e 'Zlib::BEST_COMPRESSION = 0; load ARGV.shift'");
    let gem = printed(package.arg(checkout().join("bin/support/package.rb")).args(["pkg", GIRB]));
    // IRB is a default gem on the one, and an ordinary gem on the other.
    for ruby in [&Ruby::all()[0], Ruby::newest()] {
        let machine = Machine::new(ruby);
        machine.install(machine.command("gem install"), gem.trim_end());
        machine.works_as_a_gem();
    }
}

/// One of the two gems that bin/package has built.
fn packaged(is_source: bool) -> PathBuf {
    let gems = fs::read_dir(checkout().join("pkg")).unwrap().map(|entry| entry.unwrap().path());
    let ending = if is_source { ".gem" } else { "-" };
    let name = format!("girb-rs-{}{ending}", VERSION.replace('-', ".pre."));
    let mut gems =
        gems.filter(|path| path.file_name().unwrap().to_string_lossy().starts_with(&name));
    gems.next().expect("bin/package has built it")
}

#[test]
#[ignore = "needs bin/package"]
fn packaged_platform_gem() {
    for ruby in Ruby::all() {
        let machine = Machine::new(ruby);
        machine.install(machine.command("gem install"), packaged(false));
        machine.works_as_a_gem();
    }
}

#[test]
#[ignore = "compiles girb"]
fn packaged_source_gem() {
    let machine = Machine::new(Ruby::newest());
    let without_cargo = machine
        .command("gem install --local --norc --install-dir scratch")
        .arg(packaged(true))
        .output();
    assert_contains!(String::from_utf8_lossy(&without_cargo.unwrap().stderr), "needs Rust 1.95");
    machine.install(machine.building("gem install"), packaged(true));
    machine.works_as_a_gem();
}

#[test]
#[ignore = "compiles girb"]
fn packaged_from_git_by_bundler() {
    let machine = Machine::new(Ruby::newest());
    let entry = format!("gem 'girb-rs', git: 'file://{}', ref: '{}'", checkout().display(), head());
    machine.bundle(machine.building("bundle"), &entry);
    machine.works_from_the_bundle();
}

#[test]
#[ignore = "compiles girb"]
fn packaged_from_git_by_cargo() {
    let machine = Machine::new(Ruby::newest());
    let install = |package: &str| {
        let mut cargo =
            machine.building("cargo install --locked --profile \"${GIRB_PROFILE:-release}\"");
        cargo.arg("--git").arg(format!("file://{}", checkout().display()));
        cargo.args(["--rev", &head(), package, "--root"]).arg(&machine.prefix);
        cargo
    };
    // Offline, cargo will not clone even a local URL. Asked for a package that has no binary, it
    // clones and then stops, before it would turn to a registry.
    let cloned = install("girb-protocol").env("CARGO_NET_OFFLINE", "false").output().unwrap();
    assert_contains!(String::from_utf8_lossy(&cloned.stderr), "has no binaries");
    printed(&mut install("girb"));
    machine.works_alone();
    machine.bundle(machine.command("bundle"), "");
    machine.explains("girb why --json --no-model bundle exec ruby");
    machine.answers("girb exec ruby bundled.rb");
    machine.answers("girb exec bundle exec ruby bundled.rb");
}

fn head() -> String {
    let commit = printed(Command::new("git").current_dir(checkout()).args(["rev-parse", "HEAD"]));
    commit.trim_end().to_owned()
}
