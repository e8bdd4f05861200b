//! What counts as a question at a debugger's prompt, and what goes with it.

use super::*;

#[test]
fn a_question_carries_the_stack_the_breakpoints_and_what_was_typed() {
    in_every_mode(|ruby, mode| {
        let source = "\
require 'tsort'
def check(名前)
  STOP
  名前
end
batch = 42
TSort.tsort(->(&block) { [1].each(&block) }, ->(node) { check('é') })
";
        let mut session = Session::start(Scenario::new(ruby), mode, source);
        session.run("break 4");
        let message = session.message_for("qq why \"step\" #{here}?");
        assert_contains!(message, "why \"step\" #{here}?", "名前 = \"é\"", "=> #0 app.rb:3");
        assert_contains!(message, "#1 app.rb:7", "    batch = 42", "    node = 1");
        // Some versions of IRB hide Ruby's library from the debugger altogether.
        assert!(mode == Mode::Irb || message.contains("… 2 frames in "), "{message}");
        assert_contains!(message, "#0 Line app.rb:4", "] break 4");
        assert_lacks!(message, "in TSort", "/girb/");

        assert!(session.message_for("名前 はなぜ空？").ends_with("名前 はなぜ空？"));
        assert!(session.message_for("step して").ends_with("step して"));
        assert_contains!(session.message_for("qq"), "Explain what the program is doing");
        session.script([Step::text("By key.")]);
        session.terminal.press(&format!("next, what's this{CTRL_SPACE}"));
        session.terminal.expect("By key.");
        session.prompt();

        let asked = session.model.requests().len();
        for (code, value) in [
            ("名前", "é"),
            ("p 名前.upcase", "É"),
            ("x = \"ü\".upcase", "Ü"),
            ("名前.bytesize * 1000", "2000"),
            ("qq = 6 * 7", "42"),
        ] {
            assert_contains!(session.run(code), value);
        }
        assert_eq!(session.model.requests().len(), asked);
    });
}

#[test]
fn girb_and_the_debugger_load_in_either_order() {
    on_every_ruby(|ruby| {
        let library = concat!(env!("CARGO_MANIFEST_DIR"), "/ruby/lib");
        let scenario = Scenario::new(ruby)
            .with_env("GIRB_CORE", GIRB)
            .with_file("app.rb", "require 'debug'\nrequire 'girb'\ndebugger\nx = 1\n");
        let terminal =
            Terminal::spawn(scenario.project.command("ruby").args(["-I", library, "app.rb"]));
        let result = scenario.attach(terminal).results_of(debug("next")).remove(0);
        assert_eq!(result["stopped"]["at"], "app.rb:4");
    });
}

#[test]
fn a_stubbed_or_broken_ruby_does_not_make_girb_end_the_program() {
    on_every_ruby(|ruby| {
        let source = "\
def ENV.fetch(name, ...)
  name.start_with?('GIRB') ? raise(Exception) : to_h.fetch(name, ...)
end
STOP
puts 'went on'.upcase
";
        let mut session = Session::start(Scenario::new(ruby), Mode::Local, source);
        assert_lacks!(session.greeting, "girb: ");
        assert_contains!(session.message_for("qq what is here?"), "app.rb:4");
        session.run("def (Girb::Console::Terminal).describe = raise(Exception, 'private')");
        let shown = session.run("qq and now?");
        assert_contains!(shown, "girb: it failed with Exception");
        assert_lacks!(shown, "private", "WENT ON");
        session.terminal.type_line("continue");
        session.terminal.expect("WENT ON");

        let source = "Dir.mkdir('gone'); Dir.chdir('gone'); Dir.rmdir('../gone')\nSTOP\nx = 1\n";
        let mut session = Session::start(Scenario::new(ruby), Mode::Local, source);
        assert_lacks!(session.greeting, "girb: ");
        assert_contains!(session.run("p 6 * 7"), "42");
    });
}
