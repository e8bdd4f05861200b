//! Conversations that outgrow the budget, or the model.

use girb_scripted_model::Received;
use serde_json::json;

use super::*;

const NOTES: &str = "The rows were all fine.";

fn with_budget(wire: Wire, tokens: usize) -> Scenario {
    let settings = format!("Girb.configure {{ |c| c.context_tokens = {tokens} }}");
    on_wire(wire).with_file(".girbrc", &settings)
}

fn is_for_a_summary(request: &Received) -> bool {
    request.system().starts_with("You keep the notes")
}

/// Answers `qq print N` by printing N rows, and anything else with a long paragraph.
fn play_along(scenario: &Scenario) {
    scenario.model.repeat(Step::from_fn(|request| {
        let message = request.last_user_text();
        let code = message
            .rsplit_once("\n\nprint ")
            .map(|(_, rows)| format!("{rows}.times {{ puts %(row #{{_1}} of {rows}) }}"));
        match code.filter(|code| !request.body.to_string().contains(code)) {
            _ if is_for_a_summary(request) => Step::text(NOTES),
            Some(code) => evaluate(&code),
            None => Step::text(format!("Done. {}", "All is well. ".repeat(10))),
        }
    }));
}

#[test]
fn five_hundred_questions_stay_within_the_budget_and_mostly_append() {
    let tokens = 5000;
    let scenario = with_budget(Wire::ChatCompletions, tokens);
    play_along(&scenario);
    let mut console = scenario.piped();
    console.run("marker = :unchanged");
    for number in 0..500 {
        let verb = if number % 20 == 0 { "print" } else { "ponder" };
        assert_contains!(console.run(&format!("qq {verb} {}", 100 + number / 20)), "Done.");
    }
    assert_contains!(scenario.last_body(), NOTES);
    let mut requests = scenario.model.requests();
    assert!(requests.iter().all(|request| request.bytes <= tokens * 4));
    requests.retain(|request| !is_for_a_summary(request));
    let mut rewritten = 0;
    for pair in requests.windows(2) {
        let [before, after] = [0, 1].map(|index| pair[index].body["messages"].as_array().unwrap());
        if !after.starts_with(before) {
            rewritten += 1;
            assert_contains!(pair[1].last_user_text(), "marker = :unchanged", "## Process");
        }
    }
    assert!((1..requests.len() / 7).contains(&rewritten), "{rewritten} of {}", requests.len());
    assert_first_turn_is_reachable(&scenario, &mut console);
}

#[track_caller]
fn assert_first_turn_is_reachable(scenario: &Scenario, console: &mut Piped) {
    let mut recall = |arguments: Value| {
        let earlier = scenario.model.requests().len();
        scenario.script([Step::from_fn(move |request| match is_for_a_summary(request) {
            true => Step::status(400, "no summary now", &[]),
            false => Step::call("get_session_history", arguments.clone()),
        })]);
        console.run("qq recall");
        let results = scenario.model.requests().split_off(earlier).pop().unwrap().tool_results();
        results[0]["text"].as_str().map(str::to_owned)
    };
    // A summary may have taken the scripted step.
    let mut recall =
        |arguments: Value| recall(arguments.clone()).or_else(|| recall(arguments)).unwrap();
    let detail = recall(json!({"action": "get_ai_detail", "id": 1}));
    assert_contains!(detail, "print 100", "All is well.");
    let output = recall(json!({"action": "get_output", "id": cited_id(&detail)}));
    assert_contains!(output, "row 50 of 100");
}

#[test]
fn compaction_is_valid_on_every_wire_and_outlasts_the_process() {
    for wire in Wire::ALL {
        let scenario = with_budget(wire, 5000).with_env("GIRB_SESSION", "long");
        play_along(&scenario);
        let mut console = scenario.piped();
        for rows in 100..108 {
            assert_contains!(console.run(&format!("qq print {rows}")), "Done.");
        }
        assert_eq!(scenario.answered_in("long").len(), 8);
        let mut console = scenario.piped();
        assert_contains!(console.run("qq /context"), NOTES);
        console.run("qq print 200");
        assert_lacks!(scenario.last_body(), "of 100");
        assert_first_turn_is_reachable(&scenario, &mut console);
    }
}

#[test]
fn a_request_that_is_too_long_is_compacted_and_sent_again() {
    for wire in Wire::ALL {
        let scenario = on_wire(wire);
        play_along(&scenario);
        scenario.model.limit_request_bytes(24_000);
        let mut console = scenario.piped();
        for rows in 400..405 {
            let printed = console.run(&format!("qq print {rows}"));
            assert_contains!(printed, "Done.");
            assert_lacks!(printed, "girb:");
        }
        // The limit is learned, and not run into at each question.
        assert!((1..=2).contains(&scenario.model.rejections().len()), "{wire:?}");
    }
}

#[test]
fn a_request_that_can_never_fit_ends_with_an_error() {
    let scenario = on_wire(Wire::ChatCompletions);
    scenario.model.limit_request_bytes(100);
    assert_contains!(scenario.piped().run("qq why?"), "girb:", "context");
    assert_eq!(scenario.model.requests().len(), 2);
}

#[test]
fn a_small_local_context_takes_a_large_state_and_large_output() {
    let scenario = on_wire(Wire::Ollama).with_env("OLLAMA_CONTEXT_LENGTH", "4096");
    let mut console = scenario.piped();
    console.run(&(0..60).map(|it| format!("v{it} = [{it}] * 200; ")).collect::<String>());
    for number in 0..4 {
        scenario.script([
            evaluate("puts 'line ' * 9000; :first"),
            evaluate("puts 'row ' * 9000; :last"),
        ]);
        scenario.ask(&mut console, &format!("round {number}"));
        assert_contains!(scenario.last_body(), format!("round {number}"), ":last", "row row");
    }
    assert!(scenario.model.requests().iter().all(|request| request.bytes < 4096 * 3 + 1000));
}

#[test]
fn a_summary_that_fails_or_is_cut_leaves_an_outline() {
    for failure in [Step::status(400, "not today", &[]), Step::truncated("Half a no")] {
        let scenario = with_budget(Wire::ChatCompletions, 6000);
        scenario.model.repeat(Step::from_fn(move |request| match is_for_a_summary(request) {
            true => failure.clone(),
            false => Step::text("Done. ".repeat(400)),
        }));
        let mut console = scenario.piped();
        for number in 0..8 {
            assert_lacks!(console.run(&format!("qq question {number}")), "girb:");
        }
        assert!(scenario.model.requests().iter().any(is_for_a_summary));
        assert_contains!(scenario.last_body(), "Q: question ");
        assert_lacks!(scenario.last_body(), "Half a no");
    }
}

#[test]
fn a_question_past_its_limit_is_refused_unsent() {
    let scenario = on_wire(Wire::ChatCompletions);
    let printed = scenario.piped().run(&format!("qq {}", "a".repeat(100_001)));
    assert_contains!(printed, "the limit is 100000");
    assert!(scenario.model.requests().is_empty());
}
