//! How each test of one run ended, as `girb/verification/ledger` wrote it down.

use std::collections::BTreeMap;

pub(super) const FEATURE: &str = "girb/verification/ledger";
pub(super) const PATH_VARIABLE: &str = "GIRB_LEDGER";
pub(super) const SEED_VARIABLE: &str = "GIRB_SEED";

/// By the tests' names, which several may share.
#[derive(Default)]
pub(super) struct Ledger(BTreeMap<String, Tally>);

#[derive(Default, Clone, Copy)]
struct Tally {
    passed: usize,
    failed: usize,
    skipped: usize,
    assertions: usize,
}

impl Ledger {
    /// Each line holds an outcome, a count of assertions and a name, between tabs.
    pub fn parse(text: &str) -> Ledger {
        let mut ledger = Ledger::default();
        for line in text.lines() {
            let [outcome, assertions, name] = line.splitn(3, '\t').collect::<Vec<_>>()[..] else {
                continue;
            };
            let tally = ledger.0.entry(name.to_owned()).or_default();
            tally.assertions += assertions.parse().unwrap_or(0);
            *match outcome {
                "passed" => &mut tally.passed,
                "skipped" => &mut tally.skipped,
                _ => &mut tally.failed,
            } += 1;
        }
        ledger
    }

    pub fn has_failure(&self) -> bool {
        self.0.values().any(|tally| tally.failed > 0)
    }

    /// Why a run that exited with 0 is no pass of the tests that ran in `self`.
    pub fn shortfall_of(&self, after: &Ledger) -> Option<String> {
        let shortfalls = self.0.iter().filter_map(|(name, before)| {
            let now = after.0.get(name).copied().unwrap_or_default();
            let problem = match now {
                Tally { failed: 1.., .. } => "still fails, though the command exits with 0",
                _ if now.skipped > before.skipped => "is skipped",
                _ if now.passed < before.passed + before.failed => "no longer runs to its end",
                Tally { assertions: 0, .. } if before.assertions > 0 => {
                    "no longer asserts anything"
                }
                _ => return None,
            };
            Some((before.failed == 0, format!("{name} {problem}")))
        });
        shortfalls.min().map(|(_, shortfall)| format!("With the edits, {shortfall}."))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_test_that_ran_has_to_pass() {
        let before = Ledger::parse("passed\t1\ta\nfailed\t2\tb\nskipped\t0\tc\n");
        let verdict = |after: &str| before.shortfall_of(&Ledger::parse(after)).unwrap_or_default();
        assert_eq!(verdict("passed\t1\ta\npassed\t1\tb\nskipped\t0\tc\npassed\t1\td\n"), "");
        assert_eq!(verdict(""), "With the edits, b no longer runs to its end.");
        assert!(verdict("passed\t2\tb\n").contains("a no longer runs"));
        assert!(verdict("passed\t1\ta\nskipped\t0\tb\n").contains("b is skipped"));
        assert!(verdict("passed\t1\ta\nfailed\t2\tb\n").contains("b still fails"));
        assert!(verdict("passed\t1\ta\npassed\t0\tb\n").contains("b no longer asserts"));
    }
}
