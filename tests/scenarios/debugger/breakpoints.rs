//! Setting breakpoints, with the usual slips.

use super::*;

#[test]
fn mends_slips_and_cleans_up_after_the_turn() {
    in_every_mode(|ruby, mode| {
        let mut session = Session::start(Scenario::new(ruby), mode, LEDGER);
        for (command, problem) in [
            ("break lib/app.rb:3", "There is no file lib/app.rb. Use app.rb."),
            ("break app.rb:99", "app.rb has no line 99"),
            ("break 12 if: total >", "not valid Ruby"),
            ("break nonsense", "Unknown breakpoint format"),
        ] {
            assert_contains!(session.debug(command)["error"], problem);
        }

        let result = session.debug("break app.rb:10 if amount < 0; continue");
        assert_contains!(result["earlier"][0]["note"], "Moved to app.rb:12");
        assert_contains!(result["note"], "2 separate commands", "written `if:`");
        assert_contains!(result["stopped"], "app.rb:12", "amount = -7");

        let kept = json!({"command": "break 14", "keep": true, "auto_continue": true});
        session.results_of(Step::call("run_debug_command", kept));
        let listed = session.debug("break").to_string();
        assert_contains!(listed, "app.rb:14");
        assert_lacks!(listed, "app.rb:12");

        let results = session.results_of(debug_each(&["break 11 if: totl < 0", "continue"]));
        let result = results.last().unwrap();
        assert_contains!(result["note"], "the condition `totl < 0` raised NameError");
        assert_eq!(result["stopped"]["at"], "app.rb:12");
        assert_contains!(session.run("continue"), "app.rb:14");
    });
}

#[test]
fn stops_at_methods_exceptions_changes_and_consoles() {
    in_every_mode(|ruby, mode| {
        let source = "\
class Cart
  def fill
    @size = 0
    STOP
    @size = 1
    check
  end

  def check
    raise KeyError, 'no price'
  rescue KeyError
    binding.irb
  end
end
Cart.new.fill
";
        let mut session = Session::start(Scenario::new(ruby), mode, source);
        let commands = ["watch @size; c", "break Cart#check; c", "catch KeyError; c", "continue"];
        let results = session.results_of(debug_each(&commands));
        assert_eq!(results[0]["stopped"]["changed"], json!(["@size = 1"]));
        assert_contains!(results[1]["stopped"]["reason"], "Cart#check");
        assert_eq!(results[2]["stopped"]["exception"], "KeyError: no price");
        assert_eq!(results[3]["stopped"]["at"], "app.rb:12");
    });
}

#[test]
fn a_mended_condition_is_still_judged() {
    let mut session = Session::start(Scenario::new(Ruby::newest()), Mode::Local, LEDGER);
    let tracking = json!({"expressions": ["total"], "at": "12", "until": "File.delete('app.rb')"});
    for step in [debug("break 12 if File.delete('app.rb')"), Step::call("track", tracking)] {
        session.script([step, Step::text("Refused.")]);
        session.terminal.type_line("qq go");
        session.terminal.expect("[y");
        session.terminal.type_line("n");
        session.terminal.expect("Refused.");
        session.prompt();
        assert_contains!(session.last_request().tool_results().pop().unwrap(), "the user declined");
    }
}
