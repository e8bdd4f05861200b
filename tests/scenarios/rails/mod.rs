//! A real Rails application: its console, its requests, and its database.

mod console;
mod filtering;
mod guarding;
mod http_request;
mod requests;
mod restoring;
mod tools;
mod why;

use girb_scripted_model::Wire;
use girb_testkit::Rails;

use crate::support::*;

/// Methods whose names give no hint of what they do.
const VISITOR: &str = r##"class Visitor < Customer
  def greeting
    $greetings = $greetings.to_i + 1
    self.city = "#{city}+"
    save
    "Hello, #{name}"
  end

  def welcome = OrderMailer.receipt(orders.first).deliver_now && :welcomed
  def reminder = ReceiptJob.perform_later(orders.first) && :reminded
  def everything = [greeting, welcome, reminder, orders.create!.persisted?]

  def stubborn
    greeting
  rescue Exception
    update_column(:city, "Anyway") rescue nil
  end

  after_commit { $commits = $commits.to_i + 1 }
end
"##;

fn application() -> Scenario {
    Scenario::in_project(Rails::app(), Wire::ChatCompletions)
        .with_file("app/models/visitor.rb", VISITOR)
}

fn open_console(scenario: Scenario) -> Console {
    scenario.open(&["exec", "bin/rails", "console"])
}

/// What the user sees of `code`'s value.
#[track_caller]
fn value_of(console: &mut Console, code: &str) -> String {
    let shown = console.run(&format!("puts \"<\" + \"<#{{({code}).inspect}}>\" + \">\""));
    let value = shown.split_once("<<").and_then(|(_, rest)| rest.split_once(">>"));
    value.unwrap_or_else(|| panic!("no value in:\n{shown}")).0.to_owned()
}

#[track_caller]
fn assert_prompt_is_small(console: &Console) {
    let request = &console.last_request();
    let size = request.system().len() + request.body["tools"].to_string().len();
    assert!(size <= 10_500, "the system prompt and the tools take {size} bytes");
}
