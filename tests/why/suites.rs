//! Test suites and task runners.

use girb_testkit::{Project, Rails, Ruby};
use serde_json::Value;

use crate::support::*;

const SHOP: &str = "\
module Shop
  def self.price(name) = { 'tea' => 3 }[name]
  def self.total(name, count)
    sum = price(name) * count
    sum -= 1 if count > 9
    sum
  end
end
";

const MINITEST: &str = "\
require 'minitest/autorun'
require_relative 'shop'
class ShopTest < Minitest::Test
  def test_one = assert_equal(3, Shop.total('tea', 1))
  def test_many = assert_equal(27, Shop.total('tea', 10))
  def test_jam = Shop.total('jam', 1)
  def test_oil = assert_equal(2, Shop.price('oil'))
  def test_later = skip
  def test_raises = assert_raises(NoMethodError) { Shop.total('egg', 1) }
end
";

fn with_shop(project: Project) -> Project {
    project.write("shop.rb", SHOP);
    project.write("shop_test.rb", MINITEST);
    project
}

#[track_caller]
fn assert_explains_the_shop(report: &Value) {
    let failures = report["failures"].as_array().expect("a list");
    let named = |name| {
        let found =
            failures.iter().find(|it| it["test"].as_str().is_some_and(|it| it.ends_with(name)));
        found.unwrap_or_else(|| panic!("{name} is not in {report:#}"))
    };
    assert_eq!(failures.len(), 3, "{report:#}");
    assert_origin(named("jam"), "shop.rb:2");
    assert_origin(named("oil"), "shop.rb:2");
    assert_origin(named("many"), "nowhere");
    assert_eq!(place(&named("many")["suspects"][0]), "shop.rb:5");
    assert_says(&named("many")["suspects"][0]["reason"], "no passing test ran this");
}

#[test]
fn minitest() {
    for ruby in both_parsers() {
        assert_explains_the_shop(&report(&with_shop(Project::new(ruby)), &["shop_test.rb"]));
    }
}

#[test]
fn failures_with_one_origin_are_shown_together() {
    let output =
        text(&run(girb_why(&with_shop(Project::new(Ruby::newest())), &["shop_test.rb"])).stdout);
    assert_eq!(output.matches("\norigin: ").count(), 1, "{output}");
    assert!(
        output.contains("  in ShopTest#test_jam\n") && output.contains("  in ShopTest#test_oil\n")
    );
    assert!(output.contains("summary: 3 failures, 1 origin found\nnext: "), "{output}");
}

#[test]
fn test_unit() {
    let project = with_shop(Project::new(Ruby::newest()));
    let suite = MINITEST
        .replace("minitest/autorun", "test/unit")
        .replace("Minitest::Test", "Test::Unit::TestCase");
    project.write("shop_test.rb", suite.replace("skip", "omit"));
    assert_explains_the_shop(&report(&project, &["shop_test.rb"]));
}

#[test]
fn a_sub_test_case_goes_by_the_name_of_its_class() {
    let suite = "require 'test/unit'
        class ShopTest < Test::Unit::TestCase
          sub_test_case('prices') { test('tea') { assert_equal 3, 2 } }
        end";
    assert_eq!(report_on(suite)["failures"][0]["test"], "ShopTest#test: tea");
}

#[test]
fn contents_are_known_after_many_tests_and_many_assertions() {
    let suite = r#"require "minitest/autorun"
        def shout(words) = words.map { |word| word.upcase }.join(" ")
        def tidy(text) = shout(text.split).then { |loud| loud.squeeze }
        class WordsTest < Minitest::Test
          i_suck_and_my_tests_are_order_dependent!
          2000.times { |n| define_method("test_#{n}") { assert_equal "A B C D E F", tidy("a b c d e f") } }
          def test_last
            30.times { assert_equal "A B C", tidy("a b c") }
            assert_equal "ONE TWO THREE", tidy("one two three")
          end
        end"#;
    let project = project_with(Ruby::newest(), suite);
    report(&project, &["main.rb"]);
    let question = [
        "query",
        "--json",
        "values",
        "main.rb:2",
        "word.upcase",
        "--test",
        "last",
        "--offset",
        "90",
    ];
    let answer: Value =
        serde_json::from_slice(&run(girb(&project, &question)).stdout).expect("JSON");
    let values: Vec<_> =
        answer["results"].as_array().expect("a list").iter().map(|it| &it["value"]).collect();
    assert_eq!(values, [r#""ONE""#, r#""TWO""#, r#""THREE""#]);
}

#[test]
fn rspec_under_bundler() {
    let project = with_shop(Rails::empty_project());
    project.write("Gemfile", "gem 'rspec'");
    project.write(
        "spec/shop_spec.rb",
        "require_relative '../shop'
        RSpec.describe Shop do
          let(:oil) { Shop.price('oil') }
          it('sells one') { expect(Shop.total('tea', 1)).to eq 3 }
          it('sells many') { expect(Shop.total('tea', 10)).to eq 27 }
          it('sells jam') { Shop.total('jam', 1) }
          it('sells oil') { oil; expect(oil).to eq 2 }
          it('waits') { pending; raise 'later' }
        end",
    );
    assert_explains_the_shop(&report(&project, &["bundle", "exec", "rspec"]));
}

#[test]
fn rake_reports_its_tests_or_its_task_and_not_its_own_exit() {
    let project = with_shop(Rails::empty_project());
    project.write(
        "Rakefile",
        "require_relative 'shop'\ntask(:test) { ruby 'shop_test.rb' }\ntask(:jam) { Shop.total('jam', 1) }",
    );
    assert_explains_the_shop(&report(&project, &["rake", "test"]));
    let task = report(&project, &["rake", "jam"]);
    assert_eq!(task["failures"][0]["error"]["class"], "NoMethodError");
    assert_origin(&task["failures"][0], "shop.rb:2");
}
