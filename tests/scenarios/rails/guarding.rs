//! Writes, mails and jobs that hide inside innocent methods.

use girb_scripted_model::Step;
use serde_json::Value;

use super::*;

const CITY: &str = "Customer.first.city";
const MAILS: &str = "ActionMailer::Base.deliveries.size";

/// Has the model evaluate `code`, and gives each answer in turn. Returns the prompts and the result.
#[track_caller]
pub fn answering(console: &mut Console, code: &str, answers: &[&str]) -> (String, Value) {
    console.script([evaluate(code), Step::text("Finished.")]);
    console.terminal.type_line("qq go");
    let mut prompts = String::new();
    for answer in answers {
        prompts += &console.terminal.expect("[y/N/a");
        prompts += &console.terminal.expect("]");
        console.terminal.type_line(answer);
    }
    assert_contains!(console.prompt(), "Finished.");
    (prompts, console.last_request().tool_results().remove(0))
}

#[test]
fn a_hidden_write_waits_for_the_user_and_never_runs_twice() {
    let mut console = open_console(application());
    let (prompt, result) = answering(&mut console, "Visitor.first.greeting", &["n"]);
    let update = r#"UPDATE "customers" SET "city" = ? WHERE "customers"."id" = ? ["Lisbon+", 1]"#;
    assert_contains!(prompt, "database writes", "app/models/visitor.rb:5", update, "[y/N/a/r]");
    assert_contains!(result["error"].as_str().unwrap(), update, "the user declined");
    assert_eq!(value_of(&mut console, CITY), r#""Lisbon""#);

    console.run("Thread.current[:tenant] = 'acme'; $greetings = 0");
    let code = "print 'a'; Visitor.first.greeting; print 'b'; Thread.current[:tenant] += '!'";
    let (_, result) = answering(&mut console, code, &["y"]);
    assert_eq!([&result["result"], &result["output"]], [r#""acme!""#, "ab"]);
    assert_eq!(result["sql"].as_array().unwrap().last().unwrap(), update);
    let state = format!("[{CITY}, $greetings, $commits, Thread.current[:tenant]]");
    assert_eq!(value_of(&mut console, &state), r#"["Lisbon+", 1, 1, "acme!"]"#);

    // What the user approved on reading the code is not asked about again.
    let (_, result) = answering(&mut console, "Customer.first.update(city: 'Porto')", &["y"]);
    assert_eq!(result["result"], "true");

    for (code, answers) in [
        ("Visitor.first.stubborn", &["n"][..]),
        (
            "Thread.new { Thread.current.report_on_exception = false; Visitor.first.greeting }.join",
            &[],
        ),
    ] {
        assert_contains!(answering(&mut console, code, answers).1["error"], "Stopped at");
    }

    console.script([evaluate("Visitor.first.greeting")]);
    console.terminal.type_line("qq go");
    console.terminal.expect("[y/N/a/r]");
    console.terminal.press(CTRL_C);
    assert_contains!(console.prompt(), "Interrupted.");
    let state = format!("[{CITY}, Customer.connection.open_transactions]");
    assert_eq!(value_of(&mut console, &state), r#"["Porto", 0]"#);
}

#[test]
fn mail_and_jobs_wait_too_and_a_rollback_leaves_nothing() {
    let mut console = open_console(application());
    let (prompt, result) = answering(&mut console, "Visitor.first.welcome", &["n"]);
    assert_contains!(prompt, "sending mail", r#"mail "Receipt for order 1" to alice@example.com"#);
    assert_contains!(result["error"], "the user declined");
    let (prompt, _) = answering(&mut console, "Visitor.first.reminder", &["n"]);
    assert_contains!(prompt, "enqueuing jobs", "enqueue ReceiptJob(#<Order id: 1");

    let (_, result) =
        answering(&mut console, &format!("[Visitor.first.everything, {CITY}]"), &["r"]);
    assert_eq!(result["result"], r#"[["Hello, Alice", :welcomed, :reminded, true], "Lisbon+"]"#);
    assert_contains!(result["rolled_back"], "rolled back");
    assert_contains!(result["left_out"], "Receipt for order 1", "ReceiptJob");
    let (_, result) = answering(&mut console, "LineItem.delete_all; LineItem.count", &["r"]);
    assert_eq!(result["result"], "0");
    assert_contains!(console.terminal.screen(), "→ rolled back; 0");
    let (_, result) = answering(&mut console, "Order.connection.execute('VACUUM')", &["r"]);
    assert_contains!(result["error"], "It cannot be rolled back.");
    let state = format!(
        "[{CITY}, Order.count, LineItem.count, {MAILS}, $commits, Order.connection.open_transactions]"
    );
    assert_eq!(value_of(&mut console, &state), r#"["Lisbon", 2, 3, 0, nil, 0]"#);

    // Each kind is asked about once. The job's own mail is part of the job.
    answering(&mut console, "Visitor.first.everything", &["y", "y", "y"]);
    assert_eq!(value_of(&mut console, &state), r#"["Lisbon+", 3, 3, 2, 1, 0]"#);
    answering(&mut console, "ReceiptJob.perform_later(Order.first)", &["y"]);
    assert_eq!(value_of(&mut console, MAILS), "3");
}

#[test]
fn production_asks_for_everything() {
    let mut console = open_console(application().with_env("RAILS_ENV", "production"));
    let (prompt, result) = answering(&mut console, "Visitor.first.greeting", &["y", "n"]);
    assert_contains!(prompt, "confirm = always", "database writes");
    assert_contains!(result["error"], "the user declined");

    console.run("Girb.configuration.confirm = :never");
    answering(&mut console, "Visitor.first.greeting", &[]);
    let result = console.call("query_model", serde_json::json!({"code": "Visitor.first.greeting"}));
    assert_contains!(result["error"], "This tool only reads.");
    assert_eq!(value_of(&mut console, CITY), r#""Lisbon+""#);
}
