//! The Rails tools, on a healthy application and on broken ones.

use girb_testkit::Ruby;
use serde_json::json;

use super::*;

const MIGRATION: &str = "class CreateCoupons < ActiveRecord::Migration[7.2]
  def change = create_table(:coupons)
end
";

#[test]
fn the_tools_describe_the_application() {
    let mut console = open_console(application());
    let project = console.call("rails_project_info", json!({}));
    assert_eq!(project["models"], json!(["Customer", "LineItem", "Order", "Visitor"]));
    assert_eq!(project["database"]["tables"], json!(["customers", "line_items", "orders"]));
    assert_eq!(project["database"]["pending_migrations"], json!([]));
    assert_eq!(
        [&project["environment"], &project["settings"]["job_adapter"]],
        ["development", "inline"]
    );

    let models = ["Customer", "orders"]
        .map(|name| console.call("rails_model_info", json!({"model_name": name})));
    insta::assert_snapshot!(serde_json::to_string_pretty(&models).unwrap());
    assert_eq!(console.call("model_info", json!({"model_name": "Customer"})), models[0]);

    let routes = console.call("rails_routes", json!({"filter": "/orders/7/pay"}));
    assert_eq!(routes["routes"], json!(["POST /orders/:id/pay → orders#pay as pay_order"]));
    assert_eq!(console.call("rails_routes", json!({}))["count"], 5);

    console.run("30.times { Order.first.line_items.create!(product: 'Tea', price_cents: 1) }");
    let items = console
        .call("query_model", json!({"code": "LineItem.where(order_id: 1)", "explain": true}));
    assert_eq!(items["rows"].as_array().unwrap().len(), 20);
    assert_contains!(
        items,
        "There are more rows",
        "LIMIT ? [1, 21]",
        "USING INDEX index_line_items_on_order_id"
    );
    assert_eq!(console.call("query_model", json!({"code": "LineItem.count"}))["result"], "33");
    for code in ["Customer.pluck(:card_number)", "Customer.first.attributes", "Customer.all"] {
        assert_lacks!(console.call("query_model", json!({"code": code})), "4242424242424242");
    }
    for code in ["LineItem.delete_all", "Visitor.first.greeting", "Visitor.first.welcome"] {
        assert_contains!(console.call("query_model", json!({"code": code}))["error"], "only reads");
    }

    // The guard that reads the code does not see these statements.
    for function in ["lo_unlink", "lo_export", "set_config"] {
        let code = format!(
            "Order.pluck(Arel.sql({:?}.reverse + '(1)'))",
            String::from_iter(function.chars().rev())
        );
        assert_contains!(
            console.call("query_model", json!({"code": code}))["error"],
            "Stopped before",
            function
        );
    }

    let result = console.call("evaluate_code", json!({"code": "Order.all.map(&:total_cents)"}));
    assert_eq!(result["sql"][0], r#"SELECT "orders".* FROM "orders""#);
    assert_contains!(result["sql"][1], "2 times from app/models/order.rb:13, first as: SELECT");
}

#[test]
fn a_broken_model_or_database_gets_a_clear_message() {
    let scenario = application()
        .with_file("db/migrate/20240101000000_create_coupons.rb", MIGRATION)
        .with_file("app/models/coupon.rb", "class Coupon < ApplicationRecord; end")
        .with_file("app/models/broken.rb", "class Broken < ApplicationRecord\n  def\n");
    let mut console = open_console(scenario);
    let mut model = |name: &str| console.call("rails_model_info", json!({"model_name": name}));
    assert_contains!(
        model("Custmer")["error"],
        "There is no model Custmer. There are: Broken, Coupon, Customer"
    );
    assert_contains!(model("`id`")["error"], "There is no model");
    assert_contains!(model("String")["error"], "String is not an Active Record model");
    assert_contains!(model("Broken")["error"], "SyntaxError", "broken.rb");
    assert_eq!(
        model("Coupon")["problem"],
        "The table coupons does not exist. Run bin/rails db:migrate. Pending migrations: 20240101000000_create_coupons."
    );
    let project = console.call("rails_project_info", json!({}));
    assert_eq!(project["database"]["pending_migrations"], json!(["20240101000000_create_coupons"]));

    console.run("orders = Order.all; nil");
    console.run("ActiveRecord::Base.establish_connection(adapter: 'sqlite3', database: 'db'); nil");
    assert_contains!(
        console.message_for("qq what is here?"),
        "orders = #<Relation of Order, not loaded"
    );
    let project = console.call("rails_project_info", json!({}));
    assert_contains!(project["database"]["problem"], "unable to open database");
    let order = console.call("rails_model_info", json!({"model_name": "Order"}));
    assert_contains!(order, "The database is not available", "belongs_to :customer");
    assert_contains!(
        console.call("query_model", json!({"code": "Order.count"}))["error"],
        "unable to open"
    );
    assert_eq!(value_of(&mut console, "1 + 1"), "2");
}

#[test]
fn an_application_that_fails_to_boot_can_be_asked_about() {
    let scenario =
        application().with_file("config/initializers/keys.rb", "ENV.fetch('SHOP_REGION')\n");
    let failed = scenario.girb(&["exec", "bin/rails", "console"]).output().unwrap();
    assert_eq!(failed.status.code(), Some(1));
    assert_contains!(String::from_utf8_lossy(&failed.stderr), "keys.rb:1", "SHOP_REGION");

    let mut console = scenario.open(&[]);
    console.run("require './config/environment'");
    assert_contains!(
        console.message_for("qq"),
        "has not finished booting",
        "config/initializers/keys.rb:1"
    );
    assert_contains!(console.call("rails_routes", json!({}))["error"], "has not booted");
    assert_eq!(console.call("evaluate_code", json!({"code": "1 + 1"}))["result"], "2");
}

#[test]
fn the_tools_are_offered_only_in_rails() {
    let mut console = Scenario::new(Ruby::newest()).open(&[]);
    console.run("module Rails; end");
    assert_contains!(
        console.call("rails_routes", json!({}))["error"],
        "There is no tool rails_routes"
    );
}

const SHIPMENT: &str = "class Shipment < Order
  include Billed
  delegate :name,
           to: :customer, prefix: :buyer
  attribute :stage, :integer
  enum :stage, %i[packed paid], prefix: true
  has_many :parcels, class_name: 'LineItem', foreign_key: :order_id
  accepts_nested_attributes_for :parcels
  def self.pending = none
end
";

#[test]
fn the_source_of_a_generated_method_is_its_declaration() {
    let billed = "module Billed\n  extend ActiveSupport::Concern\n  included do\n    scope :billed, lambda {\n      paid\n    }\n  end\nend\n";
    let scenario = application().with_file("app/models/shipment.rb", SHIPMENT);
    let mut console = open_console(scenario.with_file("app/models/concerns/billed.rb", billed));
    for (target, place, text) in [
        ("Order.newest_first", "order.rb:10", "scope :newest_first"),
        ("Order.all.newest_first", "order.rb:10", "scope :newest_first"),
        ("Shipment.billed", "concerns/billed.rb:4", "5|       paid"),
        ("Order#customer", "order.rb:5", "belongs_to"),
        ("Shipment#build_customer", "order.rb:5", "belongs_to"),
        ("Order.first.line_item_ids", "order.rb:6", "has_many"),
        ("Shipment#parcels_attributes=", "shipment.rb:8", "accepts_nested"),
        ("Shipment#paid?", "order.rb:8", "enum :status"),
        ("Order.not_shipped", "order.rb:8", "enum :status"),
        ("Order.statuses", "order.rb:8", "enum :status"),
        ("Order.first.status", "order.rb:8", "enum :status"),
        ("Shipment#stage_paid!", "shipment.rb:6", "enum :stage"),
        ("Shipment#buyer_name", "shipment.rb:3", "prefix: :buyer"),
        ("Shipment.pending", "shipment.rb:9", "none"),
    ] {
        let found = console.call("get_source", json!({"target": target}));
        assert_eq!(found["location"], format!("app/models/{place}"), "{target}: {found:#}");
        assert_contains!(found["source"], text);
    }
}
