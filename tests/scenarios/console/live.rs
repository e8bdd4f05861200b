//! With a real model. `bin/test --live` starts its server and runs these.

use girb_testkit::{Project, Ruby, Terminal};

use crate::support::*;

#[test]
#[ignore = "needs the Ollama server that bin/test --live starts"]
fn live_model_answers_about_a_real_library_bug() {
    let variable = |name: &str| std::env::var(name).expect("bin/test --live sets it");
    // The bug is in the library of the oldest Ruby.
    let mut project = Project::new(&Ruby::all()[0]);
    project.set_env("OLLAMA_HOST", variable("GIRB_LIVE_OLLAMA"));
    project.set_env("GIRB_MODEL", format!("ollama/{}", variable("GIRB_LIVE_MODEL")));
    project.set_env("GIRB_REQUEST_TIMEOUT", "900");
    let case = "/eval/cases/libraries/ipaddr-compat-prefix/repro.rb";
    project
        .write("repro.rb", std::fs::read(format!("{}{case}", env!("CARGO_MANIFEST_DIR"))).unwrap());
    project.write(".girbrc", "Girb.configuration.max_steps = 3");

    let mut terminal = Terminal::spawn(&project.command(GIRB));
    terminal.set_patience(std::time::Duration::from_secs(1200));
    let is_prompt = |line: &str| line.ends_with("> ");
    terminal.expect_prompt(is_prompt);
    terminal.type_line("load 'repro.rb'");
    assert_contains!(terminal.expect_prompt(is_prompt), "Error");
    terminal.type_line(
        "qq Call the get_source tool with target IPAddr#ipv4_compat, then say why this failed.",
    );
    let screen = terminal.expect_prompt(is_prompt);
    println!("{screen}");
    assert_contains!(screen, "● ", "tokens in");
    assert_lacks!(screen, "gave no answer");
}
