//! A test that fails only after another. `eval/kinds` has each kind of state.

use girb_testkit::{Project, Rails, Ruby};
use serde_json::Value;

use crate::support::*;

const SETTINGS: &str = "class Settings
  ALL = { unit: 'cm', size: 1 }
  def initialize = @all = ALL
  def set(name, value) = @all[name] = value
  def label = \"#{@all[:size]} #{@all[:unit]}\"
end
";

/// Runs in the order of the names, which the tests begin with a letter for.
fn suite(ruby: &Ruby, tests: &str) -> Project {
    let project = Project::new(ruby);
    project.write("settings.rb", SETTINGS);
    project.write(
        "main.rb",
        format!(
            "require 'minitest/autorun'; require_relative 'settings'
class T < Minitest::Test; i_suck_and_my_tests_are_order_dependent!
{tests}
  def test_z = assert_equal('1 cm', Settings.new.label)
end"
        ),
    );
    project
}

fn polluter(project: &Project, command: &[&str]) -> Value {
    report(project, command)["failures"][0]["polluter"].clone()
}

#[track_caller]
fn assert_shows_the_failure(project: &Project, polluter: &Value, summary: &str) {
    let mut shell = project.command("sh");
    shell.args(["-c", polluter["command"].as_str().expect("a command")]);
    assert_says(&text(&run(shell).stdout).into(), summary);
}

#[test]
fn a_write_through_an_instance_variable_is_found_after_many_tests_that_write_other_keys() {
    let tests = "  def test_a = Settings.new.set(:unit, 'in')
  1500.times { |n| define_method(\"test_b#{n}\") { 20.times { Settings.new.label }; Settings.new.set(:size, 1) } }";
    for ruby in both_parsers() {
        let project = suite(ruby, tests);
        let found = polluter(&project, &["main.rb"]);
        assert_eq!(
            [place(&found), place(&found["from"])],
            ["settings.rb:4", "main.rb:3"],
            "{found:#}"
        );
        assert_eq!(found["test"], "T#test_a");
        assert_shows_the_failure(&project, &found, "2 runs, 1 assertions, 1 failures");
        assert_eq!(polluter(&project, &["--run", "last"]), found);
    }
}

#[test]
fn a_test_that_puts_back_what_it_found_is_not_to_blame() {
    let tests = "  def test_a = Settings::ALL[:unit] = 'in'
  def test_b
    old = Settings::ALL[:unit]
    Settings::ALL[:unit] = 'm'
    Settings::ALL[:unit] = old
  end";
    assert_eq!(polluter(&suite(Ruby::newest(), tests), &["main.rb"])["test"], "T#test_a");
}

#[test]
fn state_that_the_failure_does_not_depend_on_names_no_polluter() {
    let tests = "  Settings::ALL[:size] = 2\n  def test_a = Settings::ALL[:colour] = :red";
    let report = report(&suite(Ruby::newest(), tests), &["main.rb"]);
    assert_eq!(report["failures"][0]["test"], "T#test_z");
    assert_eq!(report["failures"][0].get("polluter"), None, "{report:#}");
}

#[test]
fn a_class_that_a_test_was_first_to_load_is_no_pollution() {
    let tests = "  def test_a = require_relative('more')";
    let project = suite(Ruby::newest(), tests);
    project.write("more.rb", "class Settings\n  UNIT = 'm'\n  def label = \"1 #{UNIT}\"\nend");
    let report = report(&project, &["main.rb"]);
    assert_eq!(report["failures"][0]["test"], "T#test_z");
    assert_ne!(place(&report["failures"][0]["polluter"]), "more.rb:2");
}

#[test]
fn the_command_keeps_the_random_order_of_rspec() {
    let project = Rails::empty_project();
    project.write(
        "a_spec.rb",
        "RSpec.describe 'Mode' do
  it(\"isn't set\") { expect(ENV['MODE']).to be_nil }
  it('is `set`') { ENV['MODE'] = 'on' }
  it('is other') { expect(1).to eq 1 }
end",
    );
    let orders = (1..10).map(|seed| {
        polluter(&project, &["rspec", "a_spec.rb", "--order", &format!("rand:{seed}")])
    });
    let found = orders.into_iter().find(|it| !it.is_null()).expect("one order fails");
    assert_eq!((place(&found), &found["test"]), ("a_spec.rb:3".into(), &"Mode is `set`".into()));
    assert_shows_the_failure(&project, &found, "2 examples, 1 failure");
}

#[test]
fn a_row_that_was_committed_long_before_is_found_unless_it_was_deleted() {
    let program = |clean_up: &str| {
        format!(
            "require 'active_record'; require 'minitest/autorun'
ActiveRecord::Base.establish_connection(adapter: 'sqlite3', database: ':memory:')
ActiveRecord::Base.connection.create_table(:notes) {{ |t| t.string :text }}
class Note < ActiveRecord::Base; end
class T < Minitest::Test; i_suck_and_my_tests_are_order_dependent!
  def test_a = Note.create!(text: 'left')
  def test_b = 30_000.times {{ |n| n + 1 }}
  def test_c = {clean_up}
  def test_d = Note.transaction {{ Note.create!(text: 'undone'); raise ActiveRecord::Rollback }}
  def test_e = 30_000.times {{ |n| n + 1 }}
  def test_z = assert_equal(7, Note.count)
end"
        )
    };
    let project = Rails::empty_project();
    let places = ["nil", "Note.delete_all"].map(|clean_up| {
        project.write("main.rb", program(clean_up));
        place(&polluter(&project, &["main.rb"]))
    });
    assert_eq!(places, ["main.rb:6", "nowhere"]);
}

#[test]
fn a_write_that_the_failure_cannot_have_seen_is_no_pollution() {
    // Each last test fails alone too.
    let suites = [
        "def test_a = ENV['SHOP'] = 'open'
         def test_b = assert_equal('shut', Shop.sign)
         def teardown = ENV.delete_if { |name, _| name == 'SHOP' }",
        "def test_a = Shop.print_list
         def test_b = assert_equal(9, Shop.print_list)",
        "def test_a = FileUtils.cp('/dev/null', '.')
         def test_b = assert_equal('x', Shop.folder)",
        "def setup = Shop.till(:cash)
         def test_a = pass
         def test_b = assert_equal(1, Shop.till.size)",
    ];
    let shop = "module Shop
          def self.sign = ENV['SHOP']
          def self.print_list = File.open('list.txt', 'w') { |file| file.write('tea') }
          def self.folder = Pathname.new(Dir.pwd).to_s
          def self.till(kind = nil)
            return @till if @till && kind.nil?
            @till = [kind, Object.new, rand]
          end
        end";
    for tests in suites {
        let suite = format!(
            "%w[minitest/autorun fileutils pathname ./shop].each {{ require _1 }}
            class ShopTest < Minitest::Test
              i_suck_and_my_tests_are_order_dependent!
              {tests}
            end"
        );
        let project = project_with(Ruby::newest(), &suite);
        project.write("shop.rb", shop);
        let failure = &report(&project, &["main.rb"])["failures"][0];
        assert_eq!(failure["test"], "ShopTest#test_b");
        assert!(failure["polluter"].is_null(), "{tests}: {failure:#}");
    }
}
