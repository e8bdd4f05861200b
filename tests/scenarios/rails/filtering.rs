//! The values of filtered columns, by every way that leads out of a record.

use serde_json::json;

use super::guarding::answering;
use super::*;

const MEMBER: &str = r##"class Member < ApplicationRecord
  self.filter_attributes += %i[iban pin born_on]
  encrypts :diagnosis
  validates :iban, uniqueness: { case_sensitive: false }

  def complain = raise("#{iban} and #{pin} are wrong")
  def new_numbers = update!(iban: "ZZ" + "77" * 4, pin: 4000 + 444, plan: "tin")
  def self.newcomers = insert_all!([6, 8].map { { name: "New", iban: "YY#{_1}MADEUP", pin: _1 * 1001 } })
end
"##;

const SETTINGS: &str = r#"Rails.application.config.filter_parameters += [:vault_code]
ActiveRecord::Encryption.configure(primary_key: "a" * 32, key_derivation_salt: "b" * 32)
"#;

const SEEDS: &str = r#"ActiveRecord::Schema.define do
  create_table(:members) { |t| t.string :name, :plan, :iban, :diagnosis; t.integer :pin; t.date :born_on }
  add_index :members, :iban, unique: true
  create_table(:safes) { |t| t.string :vault_code, :pin }
end
Member.create!(name: "Ann", plan: "gold", iban: "XX11MADEUP", pin: 7391, diagnosis: "Hay fever", born_on: "1990-03-04")
Member.create!(name: "Ben", plan: "free", iban: "XX22'MADEUP", pin: 58)
Member.connection.execute("insert into safes (vault_code, pin) values ('V-90210', 'brass')")
"#;

const SECRETS: [&str; 11] = [
    "XX11",
    "xx11",
    "XX22",
    "7391",
    "Hay fever",
    "1990",
    "V-90210",
    "ZZ77",
    "4444",
    "MADEUP",
    "6006",
];

fn club(prepared_statements: bool) -> Scenario {
    let scenario = application()
        .with_file("app/models/member.rb", MEMBER)
        .with_file("config/initializers/filters.rb", SETTINGS)
        .with_file("db/members.rb", SEEDS);
    let database = scenario.project.read("config/database.yml").replace(
        "  adapter: sqlite3\n",
        &format!("  adapter: sqlite3\n  prepared_statements: {prepared_statements}\n"),
    );
    scenario.project.write("config/database.yml", database);
    printed(scenario.project.command("ruby").args(["bin/rails", "runner", "db/members.rb"]));
    scenario
}

#[track_caller]
fn assert_no_secret(shown: impl std::fmt::Display) {
    for secret in SECRETS {
        assert_lacks!(shown.to_string(), secret);
    }
}

#[test]
fn no_way_of_reading_shows_a_filtered_value() {
    let mut console = open_console(club(true));
    let raw = |call: &str| format!("ActiveRecord::Base.connection.{call}");
    for (code, expected) in [
        // No model is loaded yet.
        (raw("select_rows('SELECT * FROM members')"), r#"[[1, "Ann", "gold", "[FILTERED]""#),
        (raw("select_rows('SELECT * FROM safes')"), r#"[[1, "[FILTERED]", "brass"]]"#),
        (raw("select_value('SELECT pin + 1 FROM members WHERE id = 2')"), "[FILTERED]"),
        (
            raw("exec_query('SELECT name, iban AS plan FROM members').rows"),
            r#"["Ben", "[FILTERED]"]"#,
        ),
        (
            raw("select_all('SELECT * FROM (SELECT pin AS x, name FROM members)').rows"),
            r#"[[FILTERED], "Ben"]"#,
        ),
        (
            raw("execute('SELECT pin x, name FROM members')"),
            r#"{"x" => [FILTERED], "name" => "Ben"}"#,
        ),
        (
            "Member.pluck(:id, :pin, :plan)".into(),
            r#"[[1, [FILTERED], "gold"], [2, [FILTERED], "free"]]"#,
        ),
        ("Member.pick(:born_on, :diagnosis, :name)".into(), r#"[[FILTERED], "[FILTERED]", "Ann"]"#),
        ("Member.pluck(Arel.sql('lower(substr(iban, 1, 4))')).first".into(), "[FILTERED]"),
        ("Member.group(:iban).count".into(), r#"{"[FILTERED]" => 1, "[FILTERED]" => 1}"#),
        ("Member.select('pin AS luck').last.luck".into(), "[FILTERED]"),
        ("Member.last.then { [_1.pin, _1[:pin], _1.id] }".into(), "[[FILTERED], [FILTERED], 2]"),
        (
            "Member.last.attributes.values".into(),
            r#"[2, "Ben", "free", "[FILTERED]", nil, [FILTERED]"#,
        ),
        ("Member.all.to_json".into(), r#"\"name\":\"Ben\""#),
        ("[Member.count(:iban), Member.all.map(&:id), 29 * 2]".into(), "[2, [1, 2], 58]"),
    ] {
        let result = console.call("evaluate_code", json!({"code": code}));
        assert_contains!(result["result"].as_str().unwrap_or(&result.to_string()), expected);
        assert_no_secret(result);
    }
    let printed = console.call("evaluate_code", json!({"code": "puts Member.last.pin, 'end'"}));
    assert_eq!(printed["output"], "[FILTERED]\nend\n");
    let raised = console.call("evaluate_code", json!({"code": "Member.last.complain"}));
    assert_eq!(raised["error"], "RuntimeError: [FILTERED] and [FILTERED] are wrong");
    let rows = console.call("query_model", json!({"code": "Member.pluck(:name, :iban, :pin)"}));
    assert_eq!(rows["rows"][1], r#"["Ben", "[FILTERED]", [FILTERED]]"#);
}

#[test]
fn a_value_that_was_loaded_before_the_question_is_hidden_too() {
    let mut console = open_console(club(true));
    console.run("rows = Member.pluck(:name, :iban, :pin, :born_on).first; nil");
    console.run("note = Member.first.then { \"#{_1.name} has #{_1.diagnosis}\" }; nil");
    console.run("GC.start");
    let message = console.message_for("qq what is here?");
    assert_contains!(
        message,
        r#"rows = ["Ann", "[FILTERED]", [FILTERED], [FILTERED]]"#,
        r#"note = "Ann has [FILTERED]""#
    );
    assert_no_secret(message);

    // A core that starts later is told again.
    let core = nix::unistd::Pid::from_raw(console.cores()[0] as i32);
    nix::sys::signal::kill(core, nix::sys::signal::SIGKILL).unwrap();
    girb_testkit::wait_until("the core has gone", || console.cores().is_empty());
    assert_no_secret(console.call("evaluate_code", json!({"code": "[rows, note]"})));
}

#[test]
fn sql_shows_no_filtered_value_with_or_without_prepared_statements() {
    for prepared in [true, false] {
        let mut console = open_console(club(prepared));
        let (prompt, refused) = answering(&mut console, "Member.first.new_numbers", &["n"]);
        assert_contains!(refused, "UPDATE", "tin", "LOWER(", "[FILTERED]");
        assert_no_secret(format!("{prompt}{refused}"));
        let (_, inserted) = answering(&mut console, "Member.newcomers; 1", &["y"]);
        assert_contains!(
            inserted,
            "('New', [FILTERED], [FILTERED]), ('New', [FILTERED], [FILTERED])"
        );
        let code = "Member.where(pin: [29 * 2, 3 * 11]).where('iban LIKE ?', 'W' * 3).where(plan: 'tin').to_a";
        let found = console.call("query_model", json!({"code": code, "explain": true}));
        assert_contains!(found, "tin", "[FILTERED], [FILTERED]");
        assert_lacks!(found["sql"], "58", "33", "WWW");
        assert_lacks!(found["plan"], "58", "33", "WWW");
        let sql =
            console.call("evaluate_code", json!({"code": "Member.where(pin: 5, id: 6).to_sql"}));
        assert_contains!(sql["result"].as_str().unwrap(), r#"\"pin\" = [FILTERED] AND"#, "= 6");
    }
}

#[test]
fn the_sql_of_a_job_goes_with_a_question_filtered() {
    let job = "class JoinJob < ActiveJob::Base\n  def perform\n    \
        Member.create!(name: 'Cy', iban: 'ZZ' + '77' * 4, pin: 4000 + 444)\n    debugger\n    nil\n  end\nend\n";
    let scenario = club(false).with_file("app/jobs/join_job.rb", job);
    let mut console = scenario.open(&["exec", "bin/rails", "runner", "JoinJob.perform_later"]);
    let message = console.message_for("qq what is this?");
    assert_contains!(
        message,
        "= LOWER([FILTERED])",
        "VALUES ('Cy', NULL, [FILTERED], NULL, [FILTERED]"
    );
    assert_no_secret(message);
}

#[test]
fn an_answer_from_the_query_cache_is_filtered_too() {
    let mut console = open_console(club(true));
    console.run("Member.connection.enable_query_cache!; Member.where(id: 2).pick(:pin); nil");
    let result = console.call("evaluate_code", json!({"code": "Member.where(id: 2).pick(:pin)"}));
    assert_contains!(result["sql"], "query cache");
    assert_eq!(result["result"], "[FILTERED]");
}

#[test]
fn an_application_in_one_file_is_filtered_and_restored() {
    let program = r#"require "active_record"
require "rails"

class App < Rails::Application
  config.root = Dir.pwd
  config.eager_load = false
  config.logger = Logger.new(nil)
  config.filter_parameters += [:iban]
end
App.initialize!
ActiveRecord::Base.establish_connection(adapter: "sqlite3", database: ":memory:")
ActiveRecord::Base.connection.create_table(:members) { |t| t.string :plan, :iban }

class Member < ActiveRecord::Base
  def downgrade = update(plan: "free")
end

Member.connection.execute("insert into members (plan, iban) values ('gold', 'XX' || '11' || 'MADE' || 'UP')")
member = Member.select(:id, :plan).first
binding.irb
"#;
    let scenario = Scenario::in_project(Rails::empty_project(), Wire::ChatCompletions);
    let mut console = scenario.with_file("main.rb", program).open(&["exec", "main.rb"]);
    let raw = "Member.connection.select_value('select iban from members')";
    for code in ["Member.pluck(:iban)", "Member.pick(:iban, :id)", "Member.first.iban + '!'", raw] {
        let result = console.call("evaluate_code", json!({"code": code}));
        assert_contains!(result["result"], "[FILTERED]");
        assert_no_secret(result);
    }
    answering(&mut console, "member.downgrade", &["n"]);
    assert_eq!(value_of(&mut console, "[member.plan, member.changed?]"), r#"["gold", false]"#);
}

#[test]
fn a_recorded_run_shows_the_model_no_filtered_value() {
    let script = "name, iban, pin = Member.pluck(:name, :iban, :pin).first\n\
        label = \"#{name} #{Member.first.diagnosis}\"\nwarn label\n{ name => pin }.fetch(iban)\n";
    let scenario = club(true).with_file("report.rb", script);
    let command = ["bin/rails", "runner", "report.rb"];
    assert_no_secret(scenario.mcp(&[]).call("why", json!({"command": command})));
    let arguments = json!({"command": command, "expression": "iban", "json": true});
    let why = scenario.mcp(&[]).call("why", arguments);
    assert_contains!(why, "KeyError", "Ann [FILTERED]");
    assert_contains!(why["expression"]["value"], "[FILTERED]");
    assert_no_secret(why);
    let mut client = scenario.mcp(&[]);
    for line in 1..=2 {
        let values =
            client.call("query_run", json!({"kind": "values", "at": format!("report.rb:{line}")}));
        assert_contains!(values, "Ann", "[FILTERED]");
        assert_no_secret(values);
    }

    scenario.model.push(evaluate("[pin, iban]"));
    scenario.model.push(girb_scripted_model::Step::text("No such key."));
    scenario.girb(&[&["why"], &command[..]].concat()).output().unwrap();
    let request = scenario.model.requests().pop().unwrap();
    assert_contains!(request.last_user_text(), "KeyError", "Ann [FILTERED]");
    assert_contains!(request.tool_results()[0], "[FILTERED]");
    assert_no_secret(&request.body["messages"]);
}
