//! The tools that look things up.

use girb_testkit::Ruby;
use serde_json::json;

use super::CART;
use crate::support::*;

#[test]
fn get_source_finds_files_gems_and_typed_code() {
    in_every_console(|repl| {
        let scenario = repl.scenario().with_file("cart.rb", CART);
        let mut console = scenario.open(&["-r", "./cart", "-r", "ipaddr"]);
        console.run("cart = Cart.new([1])");
        console.run("def twice(n) = n * 2");
        console.results_of(evaluate("1\ndef made\n  :by_model\nend"));
        let mut source = |target: &str| console.call("get_source", json!({"target": target}));

        let total = source("Cart#total");
        assert_eq!(total["location"], "cart.rb:6");
        assert_eq!(total["signature"], "total(discount: …)");
        let listing = total["source"].as_str().unwrap();
        assert!(
            listing.starts_with(" 5|   # Adds up") && listing.ends_with("12|   end"),
            "{listing}"
        );
        assert_eq!(source("cart.total"), total);
        assert_contains!(source("cart")["source"], "class Cart", "13| end");
        assert_contains!(source("IPAddr.new_ntoh")["source"], "def self.new_ntoh");
        assert_eq!(source("twice")["source"], "2| def twice(n) = n * 2");
        assert_contains!(source("made")["source"], "2| def made", ":by_model");
        assert_contains!(source("String#upcase")["note"], "written in C");
        assert_contains!(source("Cart#missing")["error"], "undefined method");
    });
}

#[test]
fn objects_and_their_methods() {
    in_every_console(|repl| {
        let mut console = repl.scenario().with_file("cart.rb", CART).open(&["-r", "./cart"]);
        console.run("cart = Cart.new([1, 2]).extend(Comparable)");
        let cart = console.call("inspect_object", json!({"expression": "cart"}));
        assert_eq!(
            (&cart["class"], &cart["instance_variables"]),
            (&json!("Cart"), &json!(["@prices = [1, 2]"]))
        );
        assert_eq!(console.call("inspect_object", json!({"expression": "[1, 2]"}))["size"], 2);
        assert_eq!(
            console.call("inspect_object", json!({"expression": "BasicObject.new"}))["class"],
            "BasicObject"
        );

        let mut list = |arguments| console.call("list_methods", arguments);
        let own = list(json!({"expression": "cart"}));
        assert_eq!(own["methods"], json!({"Cart": "total(discount: …)"}));
        assert_contains!(own["also_inherits_from"], "Comparable");
        assert_eq!(list(json!({"expression": "Cart"}))["instance_methods"], own["methods"]);
        let inherited =
            list(json!({"expression": "cart", "pattern": "^frozen", "include_inherited": true}));
        assert_eq!(inherited["methods"], json!({"Kernel": "frozen?"}));
    });
}

#[test]
fn files_are_read_found_and_searched() {
    let scenario = Scenario::new(Ruby::newest())
        .with_file("lib/shop/cart.rb", &CART.replace('\n', "\r\n"))
        .with_file("log/big.log", &"sum += price\n".repeat(1000))
        .with_file(".gitignore", "log/\n");
    scenario.project.write("logo.png", b"\x89PNG\0 sum");
    let mut console = scenario.open(&[]);

    let read = console
        .call("read_file", json!({"path": "lib/shop/cart.rb", "start_line": 9, "end_line": "9"}));
    assert_eq!(read["content"], "9|       sum += price");
    assert_eq!(console.call("read_file", json!({"path": "log/big.log"}))["next_start_line"], 401);
    for (path, problem) in
        [("nope.rb", "does not exist"), ("lib", "folder"), ("logo.png", "binary")]
    {
        assert_contains!(console.call("read_file", json!({"path": path}))["error"], problem);
    }
    std::fs::File::create(console.project.root().join("log/huge"))
        .unwrap()
        .set_len(9 << 20)
        .unwrap();
    assert_contains!(
        console.call("read_file", json!({"path": "log/huge"}))["error"],
        "the limit is"
    );

    for pattern in ["*.rb", "lib/**/*.rb", "shop/car"] {
        assert_eq!(
            console.call("find_file", json!({"pattern": pattern}))["files"],
            json!(["lib/shop/cart.rb"])
        );
    }
    let found = console.call("search_code", json!({"pattern": r"sum \+= \w+$"}));
    assert_eq!(found["matches"], "lib/shop/cart.rb:9: sum += price");
    let in_gem = console.call(
        "search_code",
        json!({"pattern": "^module Reline", "path": "reline", "glob": "reline.rb"}),
    );
    assert_contains!(in_gem["matches"], "/reline.rb:");
    console.call("evaluate_code", json!({"code": "require 'shellwords'"}));
    let in_ruby =
        console.call("search_code", json!({"pattern": "^module Shellwords", "path": "shellwords"}));
    assert_contains!(in_ruby["matches"], "/shellwords.rb:");
    assert_contains!(
        console.call("search_code", json!({"pattern": "("}))["error"],
        "unclosed group"
    );
}

#[test]
fn history_holds_inputs_and_answers() {
    let mut console = Scenario::new(Ruby::newest()).open(&[]);
    console.run("first = 1");
    console.run("def second = 2");
    console.message_for("qq what is first?");
    let mut history = |arguments| console.call("get_session_history", arguments)["text"].clone();
    assert_eq!(history(json!({"action": "full_history"})), "[1] first = 1\n[2] def second = 2\n");
    assert_eq!(history(json!({"action": "get_line", "line": 1})), "[1] first = 1\n");
    assert_eq!(
        history(json!({"action": "get_method", "method_name": "second"})),
        "[2] def second = 2\n"
    );
    assert_contains!(history(json!({"action": "list_ai_conversations"})), "[1] what is first?");
    assert_eq!(history(json!({"action": "get_ai_detail", "id": 1})), "what is first?\n\nNoted.");

    let directory = console.call("get_current_directory", json!({}));
    assert_eq!(directory["current_directory"], console.project.root().to_str().unwrap());
    assert!(!console.last_request().tool_names().contains(&"get_current_directory".to_owned()));
}

#[test]
fn why_points_to_libraries_and_can_record_them() {
    let program = r#"
        require "ipaddr"
        require "minitest/autorun"
        describe("a network") { it("keeps its host") { _(IPAddr.new("10.0.0.9/8").to_s).must_equal "10.0.0.9" } }
    "#;
    let scenario = Scenario::new(Ruby::newest()).with_env("GIRB_CONFIRM", "never");
    let mut console = scenario.with_file("a.rb", program).open(&[]);
    let outside = console.call("why", json!({"command": ["ruby", "a.rb"]}));
    assert_contains!(outside["next"], "`into`");
    assert_lacks!(outside["failures"], "ipaddr.rb");
    let inside = console.call("why", json!({"command": ["ruby", "a.rb"], "into": ["ipaddr"]}));
    assert_contains!(inside["failures"][0]["suspects"], "ipaddr.rb");
    assert!(inside["next"].is_null());
}
