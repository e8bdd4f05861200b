use girb_testkit::{McpClient, Project, Ruby};
use serde_json::json;

use super::{ask, printed, refusal, rows, shop, shop_afterwards};
use crate::support::{assert_says, both_parsers, girb, project_with, report};

const LINE: &[&str] = &["line", "expression", "value"];

pub fn assert_answers_about_the_shop(project: &Project, run: &str) {
    let ask = |question: &[&str]| ask(project, &[&["--run", run], question].concat());
    let sums = ask(&["values", "cart.rb:23"]);
    assert_eq!(rows(&sums, &["value"]), ["10", "30", "200", "120", "200"]);
    assert_eq!(rows(&sums, &["test", "expression"])[3], "CartTest#test_member sum += price");
    let prices = ask(&["values", "./cart.rb:16", "@prices", "--test", "member"]);
    assert_eq!(rows(&prices, &["value"]), ["[]", "[120]"]);
    assert_eq!(rows(&ask(&["values", "cart.rb:35", "@level"]), &["value"]), ["\"gold\"", ":gold"]);

    let totals = ask(&["calls", "Cart#total"]);
    assert_eq!(rows(&totals, &["result"]), ["30", "180", "null"]);
    assert_says(&totals["results"][2]["raised"], "TypeError");
    let page = ask(&["calls", "Shop::Cart#add", "--offset", "3", "--limit", "2"]);
    assert_eq!(
        (&page["total"], rows(&page, &["arguments"])),
        (&json!(6), vec![r#"["120"]"#.into(), r#"["80"]"#.to_owned()])
    );

    let origin = ask(&["origin", "cart.rb:35", "rate"]);
    assert_eq!(rows(&origin, LINE), ["35 rate nil", "31 RATES[@level] nil"]);
    assert_says(&origin["notes"], "the last of its 2 values");
    let first = ask(&["calls", "Cart#discount"])["results"][0]["step"].to_string();
    assert_eq!(
        rows(&ask(&["origin", "cart.rb:35", "rate", "--step", &first]), LINE)[0],
        "35 rate 10"
    );

    assert_eq!(rows(&ask(&["skipped", "cart.rb:33"]), LINE), ["32 sum > 1000 false"]);
    assert_eq!(
        rows(&ask(&["skipped", "cart.rb:31", "--test", "cheap"]), LINE),
        ["25 sum < 100 true"]
    );
    assert_eq!(
        rows(&ask(&["skipped", "cart.rb:16", "--test", "refund"]), LINE)[0],
        "14 price.negative? true"
    );
    assert_says(&ask(&["skipped", "cart.rb:39"])["notes"], "Shop::Cart#receipt was never called");
    assert_eq!(ask(&["skipped", "cart.rb:23"])["about"], "cart.rb:23 ran 5 times");

    let lines = [
        "30 sum 200",
        "31 rate = RATES[@level] 10",
        "32 sum > 1000 false",
        "35 sum * rate / 100 20",
    ];
    assert_eq!(rows(&ask(&["trace", &first]), LINE), lines);
    let total = ask(&["trace", "Cart#total", "--test", "gold"]);
    assert_eq!(rows(&total, &["line"]), ["21", "22", "23", "22", "25", "27", "27"]);
    assert_eq!(total["results"][5]["call"].to_string(), first);
}

#[test]
fn a_run_answers_after_its_source_has_changed_and_ruby_is_gone() {
    for ruby in both_parsers() {
        let (project, mut live) = shop_afterwards(ruby);
        assert_answers_about_the_shop(&project, "last");
        let mut again = report(&project, &["--run", live["run"].as_str().unwrap()]);
        (live["analysis_ms"], again["analysis_ms"]) = (json!(0), json!(0));
        assert_eq!(again, live);
    }
}

#[test]
fn text_is_short_and_a_slip_gets_the_near_names() {
    let (project, _) = shop_afterwards(Ruby::newest());
    let text = printed(girb(&project, &["query", "skipped", "cart.rb:14", "--test", "gold"]));
    assert_eq!(
        text,
        "cart.rb:14 did not run, because of\ncart.rb\n   14  price.negative? => false  (price is 200)\n"
    );
    let page = printed(girb(&project, &["query", "--limit", "1", "values", "cart.rb:25"]));
    assert_says(&page.into(), "true\n2 more: --offset 1\n");
    let slips: [(&[&str], &str); 7] = [
        (&["calls", "Cart#totl"], "the nearest: Shop::Cart#total"),
        (&["values", "crat.rb:23"], "the nearest: cart.rb"),
        (&["values", "cart.rb:26"], "cart.rb:25, cart.rb:27"),
        (&["values", "cart.rb"], "is no FILE:LINE"),
        (&["values", "cart.rb:27", "price"], "`discount(sum)`"),
        (&["trace", "99999"], "no step 99999"),
        (&["--test", "membr", "calls", "add"], "CartTest#test_member"),
    ];
    for (question, advice) in slips {
        assert_says(&refusal(&project, &[&["query"], question].concat()), advice);
    }
}

#[test]
fn a_program_that_passes_answers_about_its_branches_and_chains() {
    let program = "\
class Base
  def kind(n)
    case n
    when 0 then :zero
    when 1 then :one
    else :many
    end
  end
end
class Sub < Base; end
names = [1, 2]
  .map { |n| Sub.new.kind(n) }
  .first(1)
label = names[3] || names[0]
[].each do |item|
  p item
end
if label == :one
  p 1
elsif label
  p 2
end
";
    let project = project_with(Ruby::newest(), program);
    assert_eq!(report(&project, &["main.rb"])["status"], "passed");
    let values =
        |question: &[&str]| rows(&ask(&project, &[&["values"], question].concat()), &["value"]);
    assert_eq!(values(&["main.rb:12"]), ["[:one, :many]"]);
    assert_eq!(values(&["main.rb:12", "n"]), ["1", "2"]);
    assert_eq!(values(&["main.rb:14", "names[3] || names[0]"]), [":one"]);
    assert_eq!(rows(&ask(&project, &["calls", "Sub#kind"]), &["result"]), [":one", ":many"]);
    let skipped = |place: &str| rows(&ask(&project, &["skipped", place]), LINE);
    assert_eq!(skipped("main.rb:4"), ["3 n 1", "3 n 2"]);
    assert_eq!(skipped("main.rb:16"), ["15 [] []"]);
    assert_eq!(skipped("main.rb:21"), ["18 label == :one true"]);
}

#[test]
fn totals_count_the_steps_that_were_dropped() {
    let program = "def twice(n)\n  n * 2\nend\n150_000.times do |n|\n  twice(n)\nend\nnil.fail\n";
    let project = project_with(Ruby::newest(), program);
    report(&project, &["main.rb"]);
    for question in [["calls", "twice"], ["values", "main.rb:2"], ["values", "main.rb:5"]] {
        let answer = ask(&project, &question);
        assert_eq!(answer["total"], 150_000, "{question:?}");
        assert!(answer["kept"].as_u64().unwrap() < 150_000);
        assert_says(&answer["notes"], "were only counted");
    }
    assert_eq!(rows(&ask(&project, &["trace", "twice"]), LINE), ["1 n 149999", "2 n * 2 299998"]);
}

#[test]
fn the_tool_asks_the_run_that_why_made_and_so_does_a_script() {
    let mut project = shop(Ruby::newest());
    project.set_env("GIRB_CONFIRM", "never");
    let mut client = McpClient::start(girb(&project, &["mcp"]));
    let question = json!({"kind": "values", "at": "cart.rb:31"});
    assert_says(&client.failure("query_run", question.clone()), "no run is saved");
    client.call("why", json!({"command": ["ruby", "cart_test.rb"]}));
    assert_eq!(client.call("query_run", question), ask(&project, &["values", "cart.rb:31"]));
    assert_says(&client.failure("query_run", json!({"kind": "calls"})), "needs `method`");
    let code = "(await query_run({kind: 'calls', method: 'Cart#add'})).results.map(it => it.arguments[0]).join()";
    assert_says(&client.call("repl", json!({"code": code})), "10,20,200,120,80,-1");
}

#[test]
fn an_object_has_the_fields_of_its_step() {
    let program = "\
class Coin
  attr_writer :cents
  def initialize(cents) = @cents = cents
end
500.times do |n|
  coin = Coin.new(n)
  coin.cents = n + 1
  coin.itself
  coin.instance_eval('@cents = -1')
  coin.itself
end
";
    let project = project_with(Ruby::newest(), program);
    report(&project, &["main.rb"]);
    let last = |place: &str| {
        let answer = ask(&project, &["values", place, "coin", "--limit", "500"]);
        rows(&answer, &["value"]).pop().unwrap()
    };
    assert_eq!(last("main.rb:6"), "#<Coin @cents=499, …>");
    assert_eq!(last("main.rb:8"), "#<Coin @cents=500, …>");
    assert!(
        ["#<Coin>", "#<Coin @cents=-1>"].contains(&&*last("main.rb:10")),
        "{}",
        last("main.rb:10")
    );
}
