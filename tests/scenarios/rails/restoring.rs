//! A write that is refused or rolled back leaves the program's records as they were.

use serde_json::json;

use super::guarding::answering;
use super::*;

/// Its methods hide their writes from the guard that reads the code.
const BUYER: &str = r#"class Buyer < Customer
  serialize :city, coder: JSON
  has_many :orders, foreign_key: :customer_id, autosave: true, dependent: :destroy
  after_initialize { @ready = name.present? }

  def outcome_of(code) = instance_eval(ENV.fetch(code))
  def self.current = @current ||= last
end
"#;

const STATE: &str = "def state(record) = [record.attributes, record.changes, record.previous_changes, \
    record.frozen?, record.persisted?, record.destroyed?, record.marked_for_destruction?, record.errors.size]";
const STATES: &str = "[$buyer, *$buyer.orders, *$items].map { state(_1) }.inspect";

const ATTEMPTS: [&str; 16] = [
    "update(name: 'Eve')",
    "update_column(:name, 'Eve')",
    "update_columns(name: 'Eve', email: 'eve@example.com')",
    "self.name = 'Eve'; save",
    "name << '!'; save",
    "city['tags'] << 'new'; save",
    "$items.first.increment!(:quantity)",
    "$items.each { _1.quantity = 9 }.each(&:save!)",
    "orders.first.touch",
    "toggle!(:card_number)",
    "destroy",
    "orders.first.line_items.first.delete",
    "orders << Order.new",
    "orders.build; orders.first.status = :shipped; save",
    "orders.first.mark_for_destruction; self.email = ''; save; self.email = 'a@b'; save",
    "$orders.destroy_all",
];

fn shop() -> Console {
    let mut scenario = application().with_file("app/models/buyer.rb", BUYER);
    for (number, code) in ATTEMPTS.iter().enumerate() {
        scenario = scenario.with_env(&format!("TRY_{number}"), code);
    }
    let mut console = open_console(scenario);
    console.run(r#"Customer.update_all(city: '{"tags":["old"]}'); nil"#);
    console.run(STATE);
    console
        .run("$buyer = Buyer.first; $orders = $buyer.orders.load; $items = LineItem.all.to_a; nil");
    console.run("$buyer.email = 'unsaved@example.com'; $buyer.city['tags'] << 'unsaved'; nil");
    console.run(&format!("$before = {STATES}; nil"));
    console
}

#[track_caller]
fn assert_restored(console: &mut Console, attempt: &str) {
    let difference = format!("{STATES}.then {{ _1 == $before || _1.delete('>') }}");
    assert_eq!(value_of(console, &difference), "true", "after {attempt}");
}

#[test]
fn a_refusal_undoes_every_kind_of_change() {
    try_all(|console, code| {
        assert_contains!(answering(console, code, &["n"]).1["error"], "Records are as they were");
    });
}

#[test]
fn a_rollback_undoes_every_kind_of_change() {
    try_all(|console, code| {
        assert_contains!(answering(console, code, &["r"]).1["rolled_back"], "rolled back");
    });
}

#[test]
fn a_tool_that_only_reads_undoes_every_kind_of_change() {
    try_all(|console, code| {
        assert_contains!(console.call("query_model", json!({"code": code}))["error"], "Stopped at");
    });
}

fn try_all(run: impl Fn(&mut Console, &str)) {
    let mut console = shop();
    for (number, attempt) in ATTEMPTS.iter().enumerate() {
        run(&mut console, &format!("$buyer.outcome_of('TRY_{number}')"));
        assert_restored(&mut console, attempt);
    }
    console.run("$buyer.save!");
    let saved = "[Customer.pick(:name, :email, :city), Order.count]";
    assert_eq!(
        value_of(&mut console, saved),
        r#"[["Alice", "unsaved@example.com", "{\"tags\":[\"old\",\"unsaved\"]}"], 2]"#
    );
}

#[test]
fn a_value_in_a_variable_and_a_record_loaded_meanwhile_are_put_back_too() {
    let mut console = shop();
    console.run("buyer = $buyer; tags = buyer.city['tags']; nil");
    answering(&mut console, "tags << 'new'; buyer.outcome_of('TRY_0')", &["n"]);
    assert_restored(&mut console, "a change through a variable");
    assert_eq!(value_of(&mut console, "tags.equal?(buyer.city['tags'])"), "true");

    answering(&mut console, "Buyer.current.outcome_of('TRY_0')", &["n"]);
    let state = "Buyer.current.then { [_1.name, _1.changed?, _1.instance_variable_get(:@ready)] }";
    assert_eq!(value_of(&mut console, state), r#"["Bob", false, true]"#);

    // What was written stands, in memory too.
    let code = "buyer.outcome_of('TRY_0'); Visitor.first.welcome";
    assert_contains!(answering(&mut console, code, &["y", "n"]).1["error"], "before that stays");
    assert_eq!(value_of(&mut console, "[buyer.name, buyer.changed?]"), r#"["Eve", false]"#);
}
