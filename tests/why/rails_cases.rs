//! The failures of `tests/fixtures/rails_cases`, each under Minitest and RSpec.

use girb_testkit::Rails;
use serde_json::Value;

use crate::support::*;

/// In a place, it stands for the file of the test.
const TEST: &str = "TEST";

/// Calls `check` with the failure under each framework, whose test file is called `TEST`.
fn each_failure(case: &str, check: impl Fn(&Value)) {
    let project = Rails::case(case);
    for [program, file] in [["ruby", "app_test.rb"], ["rspec", "app_spec.rb"]] {
        let report = report(&project, &["--no-save", program, file]);
        assert_eq!(report["notes"].to_string(), "[]");
        check(
            &serde_json::from_str(&report["failures"][0].to_string().replace(file, TEST)).unwrap(),
        );
    }
}

#[track_caller]
fn assert_stated(failure: &Value, origin: &str, words: &str) {
    assert_origin(failure, origin);
    assert_says(&failure["origin"]["reason"], words);
}

/// Among the first three, with no origin.
#[track_caller]
fn assert_suspected(failure: &Value, line: &str, words: &str) {
    assert_origin(failure, "nowhere");
    let first = failure["suspects"].as_array().into_iter().flatten().take(3);
    let suspect = first.into_iter().find(|it| place(it).ends_with(line));
    assert_says(
        &suspect.unwrap_or_else(|| panic!("{line} is not in {failure:#}"))["reason"],
        words,
    );
}

#[track_caller]
fn assert_handled(failure: &Value, class: &str, by: &str, handler: &str) {
    let handled = &failure["handled"];
    assert_says(&handled["error"]["class"], class);
    assert_says(&handled["by"], by);
    assert_eq!(place(&handled["handler"]), handler);
}

#[test]
fn the_exception_behind_a_500_is_explained() {
    each_failure("test-500", |failure| {
        assert_handled(failure, "NoMethodError", "error page", "nowhere");
        assert_stated(failure, "app.rb:7", r#"the key :eu, not "eu""#);
        assert_eq!(
            failure["request"].to_string(),
            r#"{"method":"GET","path":"/rates/eu","status":500}"#
        );
    });
}

#[test]
fn a_record_that_was_not_found_leads_to_its_key() {
    each_failure("rescue-from-404", |failure| {
        assert_handled(failure, "RecordNotFound", "rescue_from", "app.rb:10");
        assert_suspected(failure, "app.rb:6", "mug-1");
        assert_suspected(failure, "app.rb:14", "where sku = 'MUG-1'");
    });
}

#[test]
fn a_redirect_leads_to_the_exception_that_was_rescued() {
    each_failure("rescue-from-redirect", |failure| {
        assert_handled(failure, "Forbidden", "rescue_from", "app.rb:13");
        assert_stated(failure, "app.rb:9", r#"the key "ann", not :ann"#);
    });
}

#[test]
fn a_discarded_job_leads_to_what_was_queued() {
    each_failure("job-discard", |failure| {
        assert_handled(failure, "RecordNotFound", "discard_on", "app.rb:9");
        assert_suspected(failure, "app.rb:5", "`number` gave 1001");
    });
}

#[test]
fn a_job_that_is_retried_is_explained() {
    each_failure("job-retry", |failure| {
        assert_handled(failure, "NoMethodError", "retry_on", "app.rb:7");
        assert_stated(failure, "app.rb:10", r#"the key :cents, not "cents""#);
    });
}

#[test]
fn an_exception_that_was_only_reported_is_explained() {
    each_failure("mailer-reported", |failure| {
        assert_handled(failure, "NoMethodError", "Rails.error", "app.rb:12");
        assert_stated(failure, "app.rb:5", r#"the key :name, not "name""#);
    });
}

#[test]
fn a_page_leads_to_its_helper() {
    each_failure("body-helper", |failure| {
        assert_suspected(failure, "show.html.erb:2", r#"wrote "$12.00""#);
        assert_suspected(failure, "app.rb:5", "a division of integers");
    });
}

#[test]
fn a_page_leads_to_its_model() {
    each_failure("body-model", |failure| assert_suspected(failure, "app.rb:6", "Ann Ann"));
}

#[test]
fn a_page_leads_to_its_view() {
    each_failure("body-view", |failure| assert_suspected(failure, "show.html.erb:2", "wrote 2"));
}

#[test]
fn json_leads_to_the_field_that_differs() {
    each_failure("body-json", |failure| {
        assert_suspected(failure, "show.json.jbuilder:5", "wrote 30 as the field `height`");
    });
}

#[test]
fn what_a_page_lacks_leads_to_the_condition_that_left_it_out() {
    each_failure("body-left-out", |failure| {
        assert_suspected(failure, "show.html.erb:5", "show.html.erb:6 was left out");
        assert_suspected(failure, "app.rb:6", "gave false");
    });
}

#[test]
fn a_column_leads_to_the_line_that_wrote_it() {
    each_failure("db-written", |failure| {
        assert_suspected(failure, "app.rb:7", "wrote 200 to `orders.cents`")
    });
}

#[test]
fn a_nil_is_followed_through_the_database() {
    each_failure("db-association", |failure| assert_stated(failure, "app.rb:9", r#"only "city""#));
}

#[test]
fn a_key_with_no_row_leads_to_its_fixture() {
    each_failure("db-fixture", |failure| {
        assert_stated(failure, "fixtures/orders.yml:5", "`customers` has no such row");
    });
}

#[test]
fn a_nil_column_leads_to_the_making_of_its_own_record() {
    each_failure("later-nil-column", |failure| {
        assert_stated(failure, "TEST:8", "left `cents` nil")
    });
}

#[test]
fn a_nil_association_names_its_key() {
    each_failure("later-nil-association", |failure| {
        assert_stated(failure, "TEST:8", "its key `product_id`")
    });
}

#[test]
fn a_missing_record_leads_to_the_condition_that_excluded_it() {
    each_failure("wrong-scope", |failure| {
        assert_suspected(failure, "app.rb:7", "`cents > 5000` excluded row 1");
        let (sql, conditions) = (&failure["query"]["sql"], &failure["query"]["conditions"]);
        assert_says(sql, r#"IS NULL AND "orders"."state" = 'paid' AND (cents > 5000)"#);
        assert_eq!(places(conditions)[..3], ["app.rb:5", "app.rb:6", "app.rb:7"]);
        assert_eq!(conditions[2]["scope"], "scope :ships_free");
    });
}

#[test]
fn a_record_too_many_leads_to_the_condition_that_let_it_in() {
    each_failure("scope-too-many", |failure| {
        assert_suspected(failure, "app.rb:7", "let in row 2 of `orders`, where shop_id = 2");
        assert_says(&failure["query"]["sql"], r#" OR "orders"."state" = 'packed'"#);
    });
}

#[test]
fn a_validation_is_named_with_the_value_that_it_refused() {
    each_failure("save-validation", |failure| {
        assert_suspected(failure, "app.rb:6", "refused 10 for `percent`")
    });
}

#[test]
fn a_callback_that_aborts_is_named() {
    each_failure("save-abort", |failure| assert_suspected(failure, "app.rb:8", "`throw :abort`"));
}

#[test]
fn a_rollback_leads_to_its_condition() {
    each_failure("save-rollback", |failure| {
        assert_suspected(failure, "app.rb:10", "rolled the transaction back");
        assert_suspected(failure, "app.rb:5", "gave true");
    });
}

#[test]
fn a_parameter_that_is_not_permitted_is_named() {
    each_failure("params-unpermitted", |failure| {
        assert_suspected(failure, "app.rb:15", "does not permit `phone`")
    });
}

#[test]
fn a_factory_does_not_crowd_out_the_application() {
    each_failure("factory-noise", |failure| {
        assert_suspected(failure, "app.rb:7", "with `*` in the place of `+`");
        assert!(places(&failure["suspects"])[..4].iter().all(|it| it.starts_with("app.rb")));
    });
}

#[test]
fn other_ways_in_which_nothing_happens_are_each_explained() {
    let report = report(&Rails::case("several"), &["--no-save", "ruby", "app_test.rb"]);
    let failure = |name: &str| {
        let mut all = report["failures"].as_array().unwrap().iter();
        all.find(|it| it["test"].as_str().unwrap().ends_with(name))
            .unwrap_or_else(|| panic!("{name} passed"))
    };
    for (test, line, words) in [
        ("bulk_update", "app.rb:14", "wrote 'closed' to `seats.state`"),
        ("unsaved", "app.rb:15", "no such change was saved"),
        ("stale", "app_test.rb:19", "this Seat is stale"),
        ("skipped", "app.rb:16", "did not run"),
        ("lax", "app.rb:10", "did not refuse 500 for `row`"),
        ("null", "app.rb:11", "where state = NULL"),
        ("turned_away", "app.rb:30", "answered 302"),
        ("shown", "show.html.erb:2", "what the test did not want"),
        ("block", "app.rb:45", "halted the callbacks"),
        ("before_action", "app.rb:49", "did not call `load_user`"),
        ("callback", "app.rb:12", "did not call `stamp`"),
    ] {
        assert_suspected(failure(test), line, words);
    }
    assert_handled(failure("rescued"), "NoMethodError", "a `rescue`", "app.rb:39");
    assert_origin(failure("rescued"), "app.rb:38");
    assert_stated(failure("queued"), "app.rb:56", r#"has no key "row""#);
    assert!(failure("default")["handled"].is_null());
    let after_a_wanted_404 = failure("expected_refusal");
    assert_origin(after_a_wanted_404, "nowhere");
    assert_says(&after_a_wanted_404["chain"][0]["expression"], "response.body");
}

#[test]
fn a_secret_in_a_query_or_a_validation_is_not_reported() {
    let report = report(&Rails::case("several"), &["ruby", "secrets_test.rb"]);
    let failures = report["failures"].to_string();
    assert!(
        failures.contains("this validation refused") && failures.contains("excluded row"),
        "{report:#}"
    );
    for secret in ["plum9tree", "fig7bush", "pear3wood"] {
        assert!(!failures.contains(secret), "{secret} is in {failures}");
    }
}

#[test]
fn a_hook_whose_method_is_gone_turns_itself_off_with_a_note() {
    let project = Rails::case("rescue-from-redirect");
    let mut locate = project.command("ruby");
    locate.args(["-e", "print Gem.find_files('active_support/rescuable.rb').first"]);
    let source = std::fs::read_to_string(text(&run(locate).stdout).trim()).unwrap();
    project.write(
        "../other/active_support/rescuable.rb",
        source.replace("find_rescue_handler", "look_up_handler"),
    );
    let report = report(&project, &["--no-save", "ruby", "-I../other", "app_test.rb"]);
    assert_says(&report["notes"], "explaining handled exceptions is turned off");
    assert_says(&report["failures"][0]["error"]["message"], "302");
    assert!(report["failures"][0]["handled"].is_null());
}
