//! How many tests ran each arm, over all processes.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::journal::Outcome;
use crate::program::{ArmId, Program, SiteId};

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Tally {
    pub passed: u32,
    pub failed: u32,
}

/// A test that overlaps others on other threads is taken to have run what they ran.
#[derive(Default)]
pub struct Coverage {
    tests: Tally,
    arms: FxHashMap<ArmId, Tally>,
    /// A test that fails has its steps, which show where in an arm it stopped.
    failed_sites: FxHashMap<SiteId, u32>,
}

impl Tally {
    fn add(&mut self, outcome: Outcome) {
        self.passed += u32::from(outcome == Outcome::Passed);
        self.failed += u32::from(matches!(outcome, Outcome::Failed | Outcome::Unfinished));
    }
}

impl Coverage {
    pub fn tests(&self) -> Tally {
        self.tests
    }

    pub fn of(&self, arm: ArmId) -> Tally {
        self.arms.get(&arm).copied().unwrap_or_default()
    }

    /// As for its arm, but without the tests that failed before they came to it.
    pub fn of_site(&self, program: &Program, site: SiteId) -> Tally {
        let of_arm = self.of(program[site].arm);
        Tally { failed: self.failed_sites.get(&site).copied().unwrap_or(of_arm.failed), ..of_arm }
    }

    pub(crate) fn add_failed_sites(&mut self, sites: impl Iterator<Item = SiteId>) {
        let sites: FxHashSet<SiteId> = sites.collect();
        sites.into_iter().for_each(|site| *self.failed_sites.entry(site).or_default() += 1);
    }

    pub(crate) fn add(&mut self, outcome: Outcome, arms: impl Iterator<Item = ArmId>) {
        self.tests.add(outcome);
        arms.for_each(|arm| self.arms.entry(arm).or_default().add(outcome));
    }
}
