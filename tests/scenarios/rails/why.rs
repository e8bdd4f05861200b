//! `girb why` on the application's own tests.

use serde_json::{Value, json};

use super::*;

const CONTROLLER: &str = "class CustomersController < ActionController::Base
  def show
    @customer = Customer.find_by(email: params[:email])
  end

  def discount
    code = params[:coupon]
    render plain: Discount.new(code).label
  end

  def city
    @customer = Customer.find(params[:id])
  end
end
";

const DISCOUNT: &str = "class Discount
  def initialize(code)
    @code = code
  end

  def label = @code.upcase
end
";

const ROUTES: &str = r###"Rails.application.routes.draw do
  %w[show discount city].each { get "customers/#{_1}", to: "customers##{_1}" }
end
"###;

const TEST: &str = r#"require "test_helper"

class CustomersTest < ActionDispatch::IntegrationTest
  test "lookup" do
    get "/customers/show", params: { email: "nobody@example.com" }
  end

  test "params" do
    get "/customers/discount", params: { code: "spring" }
  end

  test "attribute" do
    customer = Customer.create!(name: "Carol", email: "carol@example.com", city: "Faro")
    customer.move_out
    customer.label
  end

  test "column" do
    customer = Customer.create!(name: "Carol", email: "carol@example.com")
    get "/customers/city", params: { id: customer.id }
  end
end
"#;

const SPEC: &str = r#"require "rails_helper"

RSpec.describe "Customers", type: :request do
  it "lookup" do
    get "/customers/show", params: { email: "nobody@example.com" }
  end

  it "attribute" do
    customer = Customer.new(name: "Carol", city: "Faro")
    customer.move_out
    expect(customer.city).to eq("Faro")
  end
end
"#;

const MOVING: &str = "module Moving
  def move_out
    self.city = nil
  end

  def label = city.upcase
end
";

fn failures_of(command: &[&str]) -> Vec<Value> {
    let scenario = application()
        .with_file("app/controllers/customers_controller.rb", CONTROLLER)
        .with_file("app/models/discount.rb", DISCOUNT)
        .with_file("app/models/concerns/moving.rb", MOVING)
        .with_file(
            "app/views/customers/show.html.erb",
            "<h1>Customer</h1>\n<%= render 'card', customer: @customer %>\n",
        )
        .with_file(
            "app/views/customers/_card.html.erb",
            "<div>\n  <p><%= customer.name %></p>\n</div>\n",
        )
        .with_file(
            "app/views/customers/city.html.erb",
            "<h1>City</h1>\n<p><%= @customer.city.upcase %></p>\n",
        )
        .with_file("config/routes.rb", ROUTES)
        .with_file("test/integration/customers_test.rb", TEST)
        .with_file("spec/requests/customers_spec.rb", SPEC);
    let customer = scenario.project.read("app/models/customer.rb");
    scenario.project.write(
        "app/models/customer.rb",
        customer.replace("  has_many", "  include Moving\n  has_many"),
    );
    let output = scenario.girb(&["why", "--json", "--no-model"]).args(command).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).expect("a report");
    assert_eq!(output.status.code(), Some(1), "{report:#}");
    report["failures"].as_array().expect("a list").clone()
}

/// Checks where the test called `name` raised, and the origin of its bad value.
#[track_caller]
fn check(failures: &[Value], name: &str, raised_at: &str, origin: &str) {
    let is_named = |failure: &&Value| failure["test"].as_str().is_some_and(|it| it.contains(name));
    let failure = failures.iter().find(is_named).unwrap_or_else(|| panic!("{:#}", json!(failures)));
    let place = |at: &Value| format!("{}:{}", at["file"].as_str().unwrap_or_default(), at["line"]);
    assert_eq!(
        [place(&failure["raised_at"]), place(&failure["origin"])],
        [raised_at, origin],
        "{failure:#}"
    );
    assert_lacks!(failure["chain"], "/gems/");
}

#[test]
fn values_are_followed_through_views_params_and_attributes() {
    let failures = failures_of(&["bin/rails", "test", "test/integration/customers_test.rb"]);
    let controller = "app/controllers/customers_controller.rb";
    check(&failures, "lookup", "app/views/customers/_card.html.erb:2", &format!("{controller}:3"));
    check(&failures, "params", "app/models/discount.rb:6", &format!("{controller}:7"));
    check(
        &failures,
        "attribute",
        "app/models/concerns/moving.rb:6",
        "app/models/concerns/moving.rb:3",
    );
    let creation = "test/integration/customers_test.rb:19";
    check(&failures, "column", "app/views/customers/city.html.erb:2", creation);
    let column = failures.iter().find(|it| it["test"] == "CustomersTest#test_column");
    assert_eq!(column.expect("it fails").get("query"), None);
}

#[test]
fn rspec_is_followed_too() {
    let failures = failures_of(&["bundle", "exec", "rspec", "spec/requests"]);
    let lookup = "app/controllers/customers_controller.rb:3";
    check(&failures, "lookup", "app/views/customers/_card.html.erb:2", lookup);
    check(
        &failures,
        "attribute",
        "spec/requests/customers_spec.rb:11",
        "app/models/concerns/moving.rb:3",
    );
}
