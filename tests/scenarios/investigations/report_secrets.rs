//! The report of `girb why` shows what the program never printed, so it is redacted as a request is.

use girb_scripted_model::Step;
use girb_testkit::Ruby;

use super::girb;
use crate::support::{Scenario, assert_contains, assert_lacks};

const CRASH: &str = r#"login = { "host" => "db.test", "password" => "eert9mulp".reverse }
copy = { "word" => login["password"], "customer" => "CUST-#{77 * 1000}", "key" => ENV["SHOP_TOKEN"] }
(ARGV[0] ? copy : login).fetch(:host)
"#;

#[test]
fn no_form_of_the_report_shows_a_secret() {
    let scenario = Scenario::new(Ruby::newest())
        .with_file("crash.rb", CRASH)
        .with_file(".girbrc", r"Girb.configure { |c| c.redact = [/CUST-\d+/] }")
        .with_env("SHOP_TOKEN", "fig7orchard");
    scenario.model.repeat(Step::text("Noted."));
    let flag_sets: [&[&str]; 4] = [&["--no-model"], &["--no-model", "--json"], &[], &["--json"]];
    for flags in flag_sets {
        for command in [&["crash.rb"][..], &["crash.rb", "copy"]] {
            let finished = girb(&scenario, &[&["why"], flags, command].concat());
            let shown = finished.stdout + &finished.stderr;
            assert_contains!(shown, "crash.rb", "[redacted");
            assert_lacks!(shown, "plum9tree", "CUST-77", "fig7orchard");
        }
    }
}

#[test]
fn a_secret_in_a_quoted_line_is_hidden_whatever_the_settings() {
    let source = "{ password: \"plum9tree\", host: nil }.fetch(:host).upcase\n";
    let scenario = Scenario::new(Ruby::newest()).with_file("crash.rb", source);
    let scenario = scenario.with_env("GIRB_CONFIRM", "sometimes");
    let report = girb(&scenario, &["why", "--no-model", "crash.rb"]).stdout;
    assert_contains!(report, ".fetch(:host)", "[redacted");
    assert_lacks!(report, "plum9tree");
}
