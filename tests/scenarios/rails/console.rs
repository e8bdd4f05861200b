//! What goes with a question in `rails console`.

use serde_json::json;

use super::*;

const COUNT_QUERIES: &str = "$queries = []; ActiveSupport::Notifications.subscribe('sql.active_record') \
    { |event| $queries << event.payload[:sql] unless event.payload[:name] == 'SCHEMA' }; nil";

const GUEST: &str = r#"class Guest < Customer
  self.filter_attributes += [:city]
  before_save :refuse
  def refuse = throw(:abort)
end
"#;

const BASKET: &str = r##"class Basket
  def initialize(orders) = @orders = orders
  def inspect = "#<Basket #{@orders.inspect}>"
end
"##;

#[test]
fn a_failed_update_is_explained_by_the_context_alone() {
    let mut console = open_console(application().with_file("app/models/guest.rb", GUEST));
    console.run("user = Customer.first; nil");
    console.run("user.update(email: 'bob@example.com', card_number: '5555444433331111')");
    let message = console.message_for("qq why did the update fail?");
    assert_contains!(
        message,
        "## Rails\n7.2",
        r#"user = #<Customer id: 1, name: "Alice", email: "bob@example.com", city: "Lisbon", card_number: [FILTERED]>"#,
        r#"email: "alice@example.com" → "bob@example.com", card_number: [FILTERED] → [FILTERED]"#,
        r#"errors: ["Email has already been taken"]"#,
    );
    assert_lacks!(message, "4242424242424242", "5555444433331111");

    // No variable holds these records.
    console.run("Customer.last.update(name: '')");
    assert_contains!(
        console.message_for("qq and now?"),
        r#"name: "Bob" → """#,
        "Name can't be blank"
    );
    insta::assert_snapshot!(
        "failed_save_question",
        console.message_for("qq").lines().last().unwrap()
    );
    console.run("Guest.first.update(name: 'Al')");
    assert_contains!(
        console.message_for("qq and now?"),
        "city: [FILTERED]",
        "Halted by throw :abort in the callback :refuse (app/models/guest.rb:4)"
    );

    let details = console.call("inspect_object", json!({"expression": "user"}));
    assert_eq!(details["errors"], json!(["Email has already been taken"]));
    assert_eq!(details["unsaved_changes"]["email"], r#""alice@example.com" → "bob@example.com""#);

    super::assert_prompt_is_small(&console);
}

#[test]
fn gathering_context_runs_no_query_and_survives_reloading() {
    let mut console = open_console(application().with_file("app/models/basket.rb", BASKET));
    console.run(
        "paid = Order.paid; user = Customer.first; owned = user.orders; model = LineItem; nil",
    );
    console.run("nested = {all: [Customer.where(card_number: '6011000990139424')]}; nil");
    console.run("basket = Basket.new(Order.all); loaded = Order.limit(1).load; nil");
    console.run("joined = Customer.eager_load(:orders).limit(1); nil");
    console.run(
        "form = ActionController::Parameters.new(user: {password: 'opensesame1', age: '3'}); nil",
    );
    console
        .run("Rails.application.config.filter_parameters += [:_key]; cache_key = 'orders/1'; nil");
    console.run("sorting = ActionController::Parameters.new(sort_key: 'customer_id'); nil");
    console.run(COUNT_QUERIES);
    let message = console.message_for("qq what is here?");
    assert_contains!(
        message,
        r#"paid = #<Relation of Order, not loaded: SELECT "orders".* FROM "orders" WHERE "orders"."status" = 1>"#,
        r#"owned = #<has_many of Order, not loaded: SELECT "orders".* FROM "orders" WHERE "orders"."customer_id" = 1>"#,
        r#""customers"."card_number" = [FILTERED]>]}"#,
        "model = LineItem",
        r#"cache_key = "orders/1""#,
        r#""sort_key" => "[FILTERED]""#,
        r#"basket = #<Basket @orders=#<Relation of Order, not loaded: SELECT "orders".* FROM "orders"> (inspect would run a query)>"#,
        "loaded = #<Relation of Order, loaded: [#<Order id: 1, customer_id: 1, status: \"paid\"",
        "joined = #<Relation of Customer, not loaded: no SQL, as it needs a query>",
        r#""age" => "3""#,
    );
    assert_lacks!(message, "6011000990139424", "opensesame1");
    assert_eq!(
        value_of(&mut console, "[$queries, paid.loaded?, owned.loaded?]"),
        "[[], nil, false]"
    );
    assert_eq!(value_of(&mut console, "paid.where!(id: 1).size"), "1");

    let order = console.project.read("app/models/order.rb");
    console
        .project
        .write("app/models/order.rb", order.replace("  enum", "  has_one :invoice\n  enum"));
    console.run("reload!");
    let model = console.call("rails_model_info", json!({"model_name": "Order"}));
    assert_contains!(model["associations"], "has_one :invoice (app/models/order.rb:8)");
    // These are instances of classes that are no longer there.
    console.run("user.name = 'Stale'");
    assert_contains!(console.message_for("qq and now?"), r#"name: "Alice" → "Stale""#);
}

#[test]
fn the_gem_loads_from_the_gemfile_and_reads_girbrc_at_the_root() {
    let scenario = application()
        .with_env("GIRB_CORE", GIRB)
        .with_file(".girbrc", "$girbrc = true; Girb.configure { _1.custom_prompt = 'Shop rules.' }")
        .with_file(
            "config/initializers/boot.rb",
            "Rails.application.config.after_initialize { \
            $at_boot = [$girbrc, $LOADED_FEATURES.grep(/girb.probe/).size] }",
        );
    let gem = format!("gem 'girb-rs', path: {:?}\n", env!("CARGO_MANIFEST_DIR"));
    let gemfile = scenario.project.read("Gemfile") + &gem;
    scenario.project.write("Gemfile", gemfile);
    let mut command = scenario.project.command(scenario.project.root().join("bin/rails"));
    command.arg("console").current_dir(scenario.project.home());
    let mut console = scenario.attach(girb_testkit::Terminal::spawn(&command));
    assert_eq!(value_of(&mut console, "$at_boot"), "[nil, 0]");
    assert!(console.cores().is_empty());
    assert_contains!(console.message_for("qq hello"), "## Rails");
    assert_contains!(console.last_request().system(), "Shop rules.");
}

/// As Spring does it: boot once, and give each child the environment of its own command.
const PRELOADER: &str = r#"current = ENV.to_h
ENV["GIRB_MODEL"] = "compatible/stale"
require_relative "config/environment"
require "irb"
Process.wait(fork do
  ENV.replace(current)
  Rails.application.load_console
  IRB.start
end)
"#;

#[test]
fn a_preloaded_child_reads_its_own_settings() {
    let scenario = application()
        .with_file("preloader.rb", PRELOADER)
        .with_file(".girbrc", "Girb.configure { _1.custom_prompt = \"Read in #{Process.pid}.\" }");
    let mut console = scenario.open(&["exec", "ruby", "preloader.rb"]);
    let child = value_of(&mut console, "Process.pid");
    console.message_for("qq hello");
    let request = console.last_request();
    assert_contains!(request.system(), format!("Read in {child}."));
    assert_lacks!(request.body["model"], "stale");
    assert_eq!(girb_testkit::cores_of(child.parse().unwrap()).len(), 1);
    assert!(console.cores().is_empty());
}

#[test]
fn a_console_that_uses_pry_has_the_tools_and_the_failed_save() {
    let settings = "Rails.application.console { Rails.application.config.console = Pry }";
    let scenario = application().with_file("config/initializers/pry.rb", settings);
    scenario.project.write("Gemfile", scenario.project.read("Gemfile") + "gem 'pry'\n");
    printed(scenario.project.command("bundle").args(["install", "--local"]));
    let mut console = open_console(scenario);
    assert_contains!(console.run("Customer.first.update(email: '')"), "false");
    assert_contains!(console.message_for("qq"), "Alice", "Email");
    let rows = console.call("query_model", serde_json::json!({"code": "Customer.pluck(:name)"}));
    assert_contains!(rows["rows"], "Alice");
}
