//! What it costs to find a distant polluter, and what `--cost` adds to a recorded run.

use girb_testkit::{Project, Rails, Ruby};

use crate::GIRB;
use crate::figures::{Figures, paired_bests};
use crate::why::{
    ARITHMETIC, CALLS, RUNS, SUITE, added_memory, command, cpu_time, project_with, report, suite_of,
};

const DISTANCE: usize = 2000;

/// Goes after a suite of carts. Its first test changes a default through an instance variable, and its last fails.
const POLLUTION: &str = r#"
class Cart
  STYLE = { currency: "EUR", width: 10 }
  def style(name, value) = (@style = STYLE; @style[name] = value)
  def currency = STYLE[:currency]
end
class CartTest
  def setup = Cart.new(member: true).style(:width, 10)
  def test_ = Cart.new(member: true).style(:currency, "USD")
  remove_method :test_last
  def test_last = assert_equal("EUR", Cart.new(member: true).currency)
end
"#;

const SCANS: &str = "
Row = Struct.new(:id)
rows = (1..1000).map { |id| Row.new(id) }
1000.times { |id| rows.find { |row| row.id == id } }
";

const QUERIES: &str = r#"
require "active_record"
ActiveRecord::Base.establish_connection(adapter: "sqlite3", database: ":memory:")
ActiveRecord::Base.connection.create_table(:posts) { |t| t.references :post }
class Post < ActiveRecord::Base; belongs_to :post; end
Post.insert_all((1..2000).map { |id| { post_id: id } })
Post.all.each { |post| post.post.id }
"#;

pub fn measure(figures: &mut Figures) {
    let (ruby, polluted) = (Ruby::newest(), suite_of(DISTANCE) + POLLUTION);
    let why = ["why", "--no-model", "--json", "main.rb"];
    let found = report(command(&project_with(ruby, &polluted), GIRB, &why));
    let is_found = found["failures"][0]["polluter"]["test"] == "CartTest#test_";
    figures.at_least(
        "polluters found 2,000 tests before their victim",
        f64::from(is_found),
        1.0,
        "",
        "",
    );
    if cfg!(target_os = "linux") {
        added_memory(figures, "that suite", &polluted);
    }
    let rails = Rails::empty_project();
    rails.write("main.rb", QUERIES);
    for (name, project) in [
        ("a short script", project_with(ruby, &CALLS.replace("500_000", "10_000"))),
        ("a loop of calls and objects", project_with(ruby, CALLS)),
        ("a loop of arithmetic", project_with(ruby, ARITHMETIC)),
        ("a scan in a loop", project_with(ruby, SCANS)),
        ("5,000 small tests", project_with(ruby, &suite_of(5000))),
        ("a suite that works in gems", project_with(ruby, SUITE)),
        ("2,000 queries", rails),
    ] {
        added_time(figures, name, &project);
    }
}

fn added_time(figures: &mut Figures, name: &str, project: &Project) {
    let seconds = |flags: &[&str]| {
        let arguments = [&["why", "--no-model"], flags, &["main.rb"]].concat();
        cpu_time(command(project, GIRB, &arguments)).0
    };
    let (recorded, with_cost) = paired_bests(RUNS, || seconds(&[]), || seconds(&["--cost"]));
    let detail = format!("{recorded:.2} s to {with_cost:.2} s");
    figures.at_most(&format!("`--cost` on {name}"), with_cost / recorded, 2.0, "×", &detail);
}
