//! `girb why --console`.

use girb_scripted_model::Step;
use girb_testkit::{Terminal, wait_until};

use super::{girb, shop, shop_on};
use crate::support::*;

#[track_caller]
fn enter(terminal: &mut Terminal, line: &str) -> String {
    terminal.type_line(line);
    terminal.expect_prompt(|line| line == "(girb) ")
}

fn open(scenario: &Scenario, command: &[&str]) -> (Terminal, String) {
    let mut terminal = Terminal::spawn(&scenario.girb(&[&["why", "--console"], command].concat()));
    let shown = terminal.expect_prompt(|line| line == "(girb) ");
    (terminal, shown)
}

#[test]
fn it_opens_in_the_failing_frame_below_the_report_with_no_model() {
    on_every_ruby(|ruby| {
        let scenario = shop_on(ruby).without_model();
        let (mut terminal, shown) = open(&scenario, &["app.rb"]);
        assert_contains!(
            shown,
            "because of lib/prices.rb:5",
            "At app.rb:5, with name, count, price."
        );
        assert_contains!(enter(&mut terminal, "puts name; count * 2"), "tea\n=> 6");
        assert_contains!(enter(&mut terminal, "price.abs"), "NoMethodError");
        terminal.type_line("def twice(it)");
        terminal.expect("     *");
        enter(&mut terminal, "it * 2 end");
        assert_contains!(enter(&mut terminal, "twice(count)"), "=> 6");

        terminal.type_line("File.write('started', ''); sleep");
        wait_until("the code starts", || scenario.project.root().join("started").exists());
        terminal.press(CTRL_C);
        terminal.expect("Interrupted.");
        terminal.expect("(girb)");
        terminal.type_line("exit");
        assert_eq!(terminal.expect_exit(), 1);
    });
}

#[test]
fn a_model_is_asked_only_at_qq_and_never_under_no_model() {
    let scenario = shop();
    let (mut terminal, _) = open(&scenario, &["--no-model", "app.rb"]);
    assert_contains!(enter(&mut terminal, "qq why?"), "off under --no-model");
    let (mut terminal, _) = open(&scenario, &["app.rb"]);
    assert!(scenario.model.requests().is_empty());
    scenario.model.push(Step::text("A String key."));
    assert_contains!(enter(&mut terminal, "qq what's wrong?"), "A String key.");
    assert_contains!(scenario.model.requests()[0].last_user_text(), "lib/prices.rb:5");
}

#[test]
fn a_failing_test_is_opened_too() {
    let spec = "RSpec.describe 'a sum' do\n  it 'is right' do\n    sum = 2 + 2\n    \
        expect(sum).to eq(5)\n  end\nend\n";
    let test = "require 'minitest/autorun'\nclass T < Minitest::Test\n  def test_sum\n    \
        assert_equal 5, (sum = 2 + 2)\n  end\nend\n";
    let scenario = Scenario::with_gems().without_model();
    let scenario = scenario.with_file("sum_spec.rb", spec).with_file("sum_test.rb", test);
    let shell = ["sh", "-c", "ruby sum_test.rb; exit $?"];
    for command in [&["rspec", "sum_spec.rb"][..], &["sum_test.rb"], &shell] {
        let (mut terminal, shown) = open(&scenario, command);
        assert_contains!(shown, ".rb:4, with sum");
        assert_contains!(enter(&mut terminal, "sum"), "=> 4");
    }
}

#[test]
fn there_is_no_prompt_without_a_failure_in_ruby() {
    let scenario = shop().without_model();
    let passed = girb(&scenario, &["why", "--console", "ruby", "-e", "1"]);
    assert_eq!((passed.code, &*passed.stdout), (Some(0), ""));
    let failed = girb(&scenario, &["why", "--console", "false"]);
    assert_contains!(failed.stdout, "There is no prompt");
}

#[test]
fn a_process_is_kept_although_its_runner_ends_the_whole_group() {
    let runner = "pid = spawn('ruby', 'app.rb', pgroup: true)\nProcess.wait(pid)\n\
        Process.kill(:KILL, -pid) rescue nil\nexit 1";
    let scenario = shop().without_model().with_file("runner.rb", runner);
    let (mut terminal, shown) = open(&scenario, &["runner.rb"]);
    assert_contains!(shown, "At app.rb:5");
    assert_contains!(enter(&mut terminal, "count"), "=> 3");
}

#[test]
fn a_process_is_kept_although_something_is_rescued_as_it_ends() {
    // The recorder asks a KeyError for its key, and one that was raised by hand has none.
    let scenario =
        shop().without_model().with_file("app.rb", "count = 3\nraise KeyError, 'no tea'");
    on_every_ruby(|ruby| {
        let mut command = scenario.girb(&["why", "--console", "app.rb"]);
        let mut terminal = Terminal::spawn(command.env("GIRB_RUBY", &ruby.executable));
        terminal.expect_prompt(|line| line == "(girb) ");
        assert_contains!(enter(&mut terminal, "count"), "=> 3");
    });
}
