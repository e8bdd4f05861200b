//! No caller of the model takes part of a reply for the whole.

use girb_scripted_model::Step;
use serde_json::json;

use super::{girb, last_step, shop};
use crate::support::assert_contains;

fn unfinished() -> [(Step, &'static str); 2] {
    [(Step::truncated("It is the"), "token limit"), (Step::ended_by("abort", "It is the"), "abort")]
}

#[test]
fn the_console_warns_and_names_the_reason() {
    let mut console = shop().open(&[]);
    for (step, reason) in unfinished() {
        console.script([step]);
        assert_contains!(console.run("qq why"), "It is the", "girb: the answer", reason);
    }
}

#[test]
fn the_answer_of_a_json_report_says_so_itself() {
    let scenario = shop();
    for (step, reason) in unfinished() {
        scenario.model.push(step);
        let report = girb(&scenario, &["why", "--json", "app.rb"]).json();
        assert_contains!(report["answer"], "It is the", reason);
    }
}

#[test]
fn the_second_opinion_haiku_and_the_agent_say_so() {
    let scenario = shop();
    let mut client = scenario.mcp(&[]);
    for (step, reason) in unfinished() {
        (0..3).for_each(|_| scenario.model.push(step.clone()));
        let opinion = client.call("debug", last_step(json!({})));
        assert_eq!(opinion["status"], "error");
        assert_contains!(opinion["content"], reason);
        assert_contains!(client.call("repl", json!({"code": "haiku('Why?')"})), "Error: ", reason);
        assert_contains!(client.call("agent", json!({"prompt": "Why?"}))["conclusion"], reason);
    }
}
