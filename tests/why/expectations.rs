//! A test that expects an error, a change, a predicate or a message, in each framework's words.

use girb_testkit::Rails;
use serde_json::{Value, json};

use crate::support::*;

const ACCOUNT: &str = "class Account
  class Overdrawn < StandardError; end
  attr_reader :balance, :history
  def initialize(mailer = nil) = (@mailer, @balance, @history = mailer, 50, [])
  def withdraw(cents)
    raise Overdrawn if cents > balance + 100
    @balance -= cents
  end
  def transfer(cents)
    withdraw(cents)
  rescue StandardError
    false
  end
  def deposit(cents)
    return self if cents < 10
    @history << cents
    self
  end
  def rich? = balance > 50
  def fee = balance / 7
  def remind
    @mailer.deliver(subject, cents: balance) unless balance == 50
  end
  def greet = @mailer.deliver(subject, cents: balance)
  def nag = (greet if balance >= 50)
  def subject
    'balance'.upcase
  end
  def close = limits[:daily].abs
  def limits = { 'daily' => 1 }
end
";

/// Runs each line as a test. It must have its first suspect at the line of `ACCOUNT` that is given, for that reason.
fn check(
    head: &str,
    wrap: impl Fn(usize, &str) -> String,
    cases: &[(&str, u32, &str)],
) -> Vec<Value> {
    let project = Rails::empty_project();
    project.write("lib/account.rb", ACCOUNT);
    let tests: Vec<String> =
        cases.iter().enumerate().map(|(index, it)| wrap(index, it.0)).collect();
    project.write(
        "test/a_test.rb",
        format!("require './lib/account'\n{head}\n{}\nend\n", tests.join("\n")),
    );
    let report = report(&project, &["test/a_test.rb"]);
    let checked = cases.iter().enumerate().map(|(index, (code, line, reason))| {
        let mut failures = report["failures"].as_array().unwrap().iter();
        let failure = failures
            .find(|it| it["test"].as_str().unwrap_or_default().ends_with(&format!("_{index}")));
        let failure = failure.unwrap_or_else(|| panic!("{code} did not fail: {report:#}"));
        assert_eq!(
            place(&failure["suspects"][0]),
            format!("lib/account.rb:{line}"),
            "{code}: {failure:#}"
        );
        assert_says(&failure["suspects"][0]["reason"], reason);
        failure.clone()
    });
    checked.collect()
}

fn method(index: usize, code: &str) -> String {
    format!("def test_{index}\n  account = Account.new\n  {code}\nend")
}

const NOT_RAISED: &str = "so `raise Overdrawn` at lib/account.rb:6 did not run";
const RESCUED: &str = "this rescued the Account::Overdrawn that the test expected";
const OTHER: &str = "`raise Overdrawn` is not the error that the test expected";
const UNCHANGED: &str = "`cents < 10` gave true (`cents` is 5), so `@history << cents` at lib/account.rb:16 did not run";
const UNSENT: &str =
    "so `@mailer.deliver(subject, cents: balance)` at lib/account.rb:22 did not run";
const CRASHED: &str = "the hash has the key \"daily\", not :daily";

#[test]
fn minitest() {
    let head = "require 'minitest/autorun'\nrequire 'minitest/mock'\nrequire 'active_support/all'\nrequire 'active_support/testing/assertions'\n\
        class T < Minitest::Test\ninclude ActiveSupport::Testing::Assertions";
    let mock = "mailer = Minitest::Mock.new.expect(:deliver, true, ['Balance'], cents: 50); Account.new(mailer)";
    let failures = check(
        head,
        method,
        &[
            ("assert_raises(Account::Overdrawn) { account.withdraw(60) }", 6, NOT_RAISED),
            ("assert_raises(Account::Overdrawn) { account.transfer(900) }", 11, RESCUED),
            ("assert_raises(Account::Overdrawn) { account.close }", 29, CRASHED),
            (
                "assert_difference(-> { account.history.size }) { account.deposit(5) }",
                15,
                UNCHANGED,
            ),
            ("assert_raises(ArgumentError) { account.withdraw(900) }", 6, OTHER),
            ("assert_predicate account, :rich?", 19, "`balance > 50` gave false"),
            (&format!("{mock}.remind; mailer.verify"), 22, UNSENT),
            (&format!("{mock}.greet"), 27, "BALANCE"),
        ],
    );
    assert_eq!(
        failures[7]["difference"],
        json!({"path": "", "expected": "\"Balance\"", "actual": "\"BALANCE\""})
    );
}

#[test]
fn test_unit() {
    check(
        "require 'test/unit'\nclass T < Test::Unit::TestCase",
        method,
        &[
            ("assert_raise(Account::Overdrawn) { account.withdraw(60) }", 6, NOT_RAISED),
            ("assert_raise(Account::Overdrawn) { account.close }", 29, CRASHED),
            ("assert_nothing_raised { account.close }", 29, CRASHED),
            ("assert_predicate account, :rich?", 19, "`balance > 50` gave false"),
        ],
    );
}

#[test]
fn rspec() {
    let head = "require 'rspec/autorun'\nRSpec.describe Account do\n\
        let(:mailer) { spy }\nlet(:account) { Account.new(mailer) }";
    check(
        head,
        |index, code| format!("it '_{index}' do\n  {code}\nend"),
        &[
            ("expect { account.withdraw(60) }.to raise_error(Account::Overdrawn)", 6, NOT_RAISED),
            ("expect { account.transfer(900) }.to raise_error(Account::Overdrawn)", 11, RESCUED),
            ("expect { account.close }.to raise_error(Account::Overdrawn)", 29, CRASHED),
            ("expect { account.withdraw(900) }.to raise_error(ArgumentError)", 6, OTHER),
            ("expect { account.close }.not_to raise_error", 29, CRASHED),
            (
                "expect { account.deposit(5) }.to change { account.history.size }.by(1)",
                15,
                UNCHANGED,
            ),
            ("expect { account.withdraw(5) }.not_to change { account.balance }", 7, "45"),
            ("expect(account).to be_rich", 19, "`balance > 50` gave false"),
            (
                "expect(account).to have_attributes(subject: 'BALANCE', fee: 8)",
                20,
                "50 / 7 is a division of integers",
            ),
            ("expect(mailer).to receive(:deliver); account.remind", 22, UNSENT),
            ("account.remind; expect(mailer).to have_received(:deliver)", 22, UNSENT),
            (
                "account.greet; expect(mailer).to have_received(:deliver).with('Balance', cents: 50)",
                27,
                "BALANCE",
            ),
            ("expect(mailer).not_to receive(:deliver); account.nag", 25, "so `deliver` was sent"),
        ],
    );
}
