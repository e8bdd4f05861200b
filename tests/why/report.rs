//! The report as a person and as a program see it.

use girb_testkit::{Ruby, Terminal};

use crate::support::*;

const PROGRAM: &str = r#"Customer = Struct.new(:name, :address)

def import(row)
  Customer.new(row["name"], row[:address])
end

def label(customer)
  "A rather long line that cannot fit in the terminal, for #{customer.name} at #{customer.address.upcase}"
end

label(import({ "name" => "Ada", "address" => "1 Mill Lane" }))
"#;

#[test]
fn at_a_terminal_it_fits_the_width_and_ends_with_the_origin() {
    let project = project_with(Ruby::newest(), PROGRAM);
    let mut terminal = Terminal::spawn_with_width(&girb_why(&project, &["main.rb"]), 80);
    assert_eq!(terminal.expect_exit(), 1);
    let screen = terminal.screen();
    let expected = r#"
error: `customer.address` is nil because of main.rb:4
  NoMethodError: undefined method 'upcase' for nil

   --> main.rb:8 in label
  8 | ...r #{customer.name} at #{customer.address.upcase}"
    |                            ^^^^^^^^^^^^^^^^ nil

origin: `row[:address]` is nil; the hash has the key "address", not :address
   --> main.rb:4 in import
  4 | Customer.new(row["name"], row[:address])
    |                           ^^^^^^^^^^^^^ nil

next: girb query values main.rb:4"#;
    assert!(screen.trim_end().ends_with(expected), "{screen}");
    assert!(terminal.raw_output().contains("\x1b[31merror"));
}

#[test]
fn quiet_leaves_out_the_output_unless_nothing_else_tells_what_went_wrong() {
    let project = project_with(Ruby::newest(), "puts 'noise'.upcase\nnil.size");
    let explained = run(girb_why(&project, &["--quiet", "main.rb"]));
    let (stdout, stderr) = (text(&explained.stdout), text(&explained.stderr));
    assert!(stdout.trim_start().starts_with("error:") && stderr.is_empty(), "{stdout}{stderr}");
    let unexplained = run(girb_why(&project, &["--quiet", "sh", "-c", "echo full >&2; exit 3"]));
    assert_eq!(text(&unexplained.stderr), "full\n");
}

#[test]
fn the_json_has_the_promised_fields() {
    let report = report_on(PROGRAM);
    let failure = &report["failures"][0];
    assert_eq!((report["version"].as_i64(), report["exit_code"].as_i64()), (Some(1), Some(1)));
    assert_says(&report["stderr"], "undefined method");
    assert_eq!((report.get("answer"), report.get("fix")), (Some(&().into()), Some(&().into())));
    assert_eq!(failure.get("test"), Some(&().into()));
    assert_eq!(failure["error"]["class"], "NoMethodError");
    assert_eq!(place(&failure["raised_at"]), "main.rb:8");
    assert_eq!(places(&failure["chain"]), ["main.rb:8", "main.rb:4"]);
    assert_eq!(
        (&failure["chain"][0]["expression"], &failure["chain"][0]["value"]),
        (&"customer.address".into(), &"nil".into())
    );
    assert_eq!(failure["suspects"][0]["method"], "import");
}

#[test]
fn describing_values_runs_none_of_the_programs_code() {
    let program = "class Loud < Array
          %i[inspect to_s size first hash class frozen?].each { |name| define_method(name) { |*| puts name } }
        end
        loud, bare, cycle = Loud.new(2), BasicObject.new, []
        cycle << cycle << bare << loud << \"\\xff\\e[2J\"
        raise 'no' if cycle";
    let report = report_on(program);
    assert_eq!(report["stdout"], "");
    assert_says(&report["failures"][0]["chain"][0]["value"], "#<BasicObject>");
}

#[test]
fn a_failed_assertion_keeps_its_alignment_and_shows_source_for_the_first_suspects() {
    let program = "\
require 'minitest/autorun'
def total(items, rate = 1)
  sum = items.sum { _1[:price] }
  off = sum * (10 / 100)
  (sum - off) * rate
end
class TotalTest < Minitest::Test
  def test_total
    items = []
    items << { price: 120 }
    assert_equal 108, total(items)
  end
end
";
    let project = project_with(Ruby::newest(), program);
    let output = girb_why(&project, &["main.rb"]).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    let (_, report) = text.split_once("; the first suspect is main.rb:4").expect(&text);
    assert!(report.contains("  Expected: 108\n    Actual: 120\n"), "{report}");
    let (_, rest) = report.split_once("suspect 4: main.rb:").expect(report);
    assert!(!rest.contains("-->") && !report.contains("}] is built here"), "{report}");
}

#[test]
fn suspects_say_what_happened_and_are_not_mere_names() {
    let report = report_on(
        "require 'minitest/autorun'
        def price(item) = item[:price]
        def stock
          items = []
          items << { price: 120 }
          items
        end
        def total(items) = items.sum { |item| price(item) * 2 }
        class TotalTest < Minitest::Test
          def test_total = assert_equal(120, total(stock))
        end",
    );
    let suspects = &report["failures"][0]["suspects"];
    assert_says(suspects, "`item[:price]` gave 120");
    assert_says(suspects, "changed this Array to [{price: 120}]");
    assert!(!suspects.to_string().contains(":price is written here"), "{suspects:#}");
}
