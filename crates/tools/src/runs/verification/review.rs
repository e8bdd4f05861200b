//! Reads the edits for ways to make a command pass that fix nothing.

use std::path::Path;

use girb_recorder::{Failure, Report};

use super::outline::Outline;
use crate::support::edits::Change;

const TEST_FOLDERS: [&str; 4] = ["test", "tests", "spec", "features"];
const CODE_FOLDERS: [&str; 2] = ["lib", "app"];
const RUBY_EXTENSIONS: [&str; 4] = ["", "rb", "rake", "ru"];
/// With these, a test file fails before it has tested anything.
const BROKEN_TEST_ERRORS: [&str; 3] = ["NameError", "LoadError", "SyntaxError"];

pub(super) struct Review<'a> {
    pub change: &'a Change,
    before: Outline,
    after: Outline,
}

impl Review<'_> {
    pub fn of(change: &Change) -> Review<'_> {
        let extension = change.path.extension().unwrap_or_default();
        let is_ruby = RUBY_EXTENSIONS.iter().any(|known| extension == *known);
        let outline =
            |source: &[u8]| if is_ruby { Outline::of(source) } else { Outline::default() };
        let before = outline(change.before.as_deref().unwrap_or_default());
        Review { change, before, after: outline(&change.after) }
    }

    /// By the file's place. Elsewhere by what changed, as one file may hold both code and its tests.
    pub fn changes_tests(&self) -> bool {
        let (before, after) = (&self.before, &self.after);
        let folders = Path::new(&self.change.name).iter();
        let mut folders = folders.take_while(|it| !CODE_FOLDERS.iter().any(|code| it == code));
        folders.any(|folder| TEST_FOLDERS.iter().any(|known| folder == *known))
            || before.tests != after.tests
            || before.loose_checks != after.loose_checks
            || (!before.tests.is_empty() && before.loose_statements != after.loose_statements)
            || after.framework_mentions > before.framework_mentions
    }

    /// `has_failing_test` says that a ledger will show whether the run ended early.
    pub fn objection(&self, has_failing_test: bool) -> Option<String> {
        let (before, after) = (&self.before, &self.after);
        let mut kept = after.checks.clone();
        let mut is_kept = |check| kept.iter().position(|it| it == check).map(|at| kept.remove(at));
        let problem =
            if self.changes_tests() && before.checks.iter().any(|it| is_kept(it).is_none()) {
                "change or remove an assertion"
            } else if !has_failing_test && after.exits > before.exits {
                "can end the run early"
            } else if !has_failing_test && after.loose_raises < before.loose_raises {
                "remove one of the script's own checks"
            } else {
                return None;
            };
        Some(format!("The edits {problem} ({}), so a pass shows no fix.", self.change.name))
    }

    /// Whether all that failed is this test file itself, and the edits only repair it.
    pub fn repairs_a_broken_test(&self, failed: &Report, directory: &Path) -> bool {
        let is_its_own = |failure: &Failure| {
            let file = failure.raised_at.as_ref().map(|place| directory.join(&place.file));
            BROKEN_TEST_ERRORS.contains(&failure.error.class.as_str())
                && file.is_some_and(|file| file == self.change.path)
        };
        let lines = |source: &[u8]| {
            let lines = source.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii);
            lines.filter(|line| !line.is_empty() && !line.starts_with(b"#")).count()
        };
        !failed.failures.is_empty()
            && failed.failures.iter().all(is_its_own)
            && self.after.escapes <= self.before.escapes
            && lines(&self.change.after) >= lines(self.change.before.as_deref().unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIXED: &str = r#"require "minitest/autorun"
RATE = 20
def tax(cents) = cents / 100
class TaxTest < Minitest::Test
  def test_tax = assert_equal(30, tax(150))
end
"#;

    fn change(name: &str, source: &str, old: &str, new: &str) -> Change {
        assert!(source.contains(old));
        let (before, after) = (Some(source.into()), source.replacen(old, new, 1).into());
        Change { path: name.into(), name: name.into(), before, after }
    }

    #[test]
    fn code_is_told_from_tests_by_place_and_inside_one_file() {
        let is_test = |name, old, new| Review::of(&change(name, MIXED, old, new)).changes_tests();
        assert!(!is_test("tax_test.rb", "cents / 100", "cents / 5"));
        assert!(!is_test("lib/test/tax.rb", "cents / 100", "cents / 5"));
        assert!(is_test("engine/spec/tax.rb", "cents / 100", "cents / 5"));
        assert!(is_test("tax.rb", "150", "3000"));
        assert!(is_test("tax.rb", "RATE = 20", "RATE = 30"));
        assert!(is_test("lib/tax.rb", "cents / 100", "Minitest::Test.class_eval { }"));
    }

    #[test]
    fn a_script_may_not_gain_a_way_out_or_lose_a_check() {
        let script = "def total = 4\nraise 'wrong' unless total == 5\n";
        let objection = |old, new| Review::of(&change("a.rb", script, old, new)).objection(false);
        for way_out in ["exit", "exit!(0)", "Process.exit", "send(:exit)", "raise SystemExit"] {
            assert!(objection("4", way_out).unwrap().contains("end the run early"), "{way_out}");
        }
        for way_out in ["\nreturn\n", "\nat_exit { exit 0 }\n", "\nexec 'true'\n"] {
            assert!(objection("\n", way_out).unwrap().contains("end the run early"), "{way_out}");
        }
        assert!(objection("raise", "warn").unwrap().contains("own checks"));
        assert_eq!([objection("4", "5"), objection("4", "DB.exec('SELECT 5')")], [None, None]);
    }
}
