//! Counts runs without and with the edits, and says when they are enough to tell.

use std::time::Duration;

use serde::Serialize;

/// An edit that does nothing fails and then passes a coin-flip test this often once in 256.
const MIN_PAIRS: usize = 4;
const MAX_PAIRS: usize = 8;
const PATIENCE: Duration = Duration::from_secs(30);
/// Runs that cannot verify the edits any more only tell a flaky command from a steady one.
const PATIENCE_WITHOUT_HOPE: Duration = Duration::from_secs(10);
/// If the edits did nothing, so many failures would all fall on one side once in 4,096.
const FAILURES_THAT_SHOW_A_CURE: usize = 12;
const MAX_FLAKY_PAIRS: usize = 100;
const FLAKY_PATIENCE: Duration = Duration::from_secs(120);

#[derive(Debug, Default, Clone, Copy, Serialize)]
pub(crate) struct Tally {
    /// Runs without the edits, and as many with them.
    pub pairs: usize,
    pub failed_before: usize,
    pub failed_after: usize,
}

impl Tally {
    pub fn add(&mut self, failed_before: bool, failed_after: bool) {
        self.pairs += 1;
        self.failed_before += usize::from(failed_before);
        self.failed_after += usize::from(failed_after);
    }

    pub fn is_flaky(&self) -> bool {
        [self.failed_before, self.failed_after].iter().any(|count| (1..self.pairs).contains(count))
    }

    pub fn shows_a_cure(&self) -> bool {
        let needed = if self.is_flaky() { FAILURES_THAT_SHOW_A_CURE } else { MIN_PAIRS };
        self.failed_after == 0 && self.failed_before >= needed
    }

    pub fn is_enough(&self, spent: Duration) -> bool {
        let Tally { pairs, failed_before, failed_after } = *self;
        match (failed_before > 0 && failed_after == 0, self.is_flaky()) {
            (false, is_flaky) => is_flaky || pairs >= MAX_PAIRS || spent >= PATIENCE_WITHOUT_HOPE,
            (true, false) => pairs >= MAX_PAIRS || (pairs >= MIN_PAIRS && spent >= PATIENCE),
            (true, true) => {
                self.shows_a_cure() || pairs >= MAX_FLAKY_PAIRS || spent >= FLAKY_PATIENCE
            }
        }
    }

    /// Nothing, for a steady failure that became a steady pass.
    pub fn note(&self) -> Option<String> {
        let Tally { pairs, failed_before, failed_after } = *self;
        let counts = format!(
            "The command is flaky: of {pairs} runs each, {failed_before} failed without the edits \
             and {failed_after} with them."
        );
        Some(match (self.is_flaky(), failed_before, failed_after) {
            (true, _, 0) if self.shows_a_cure() => format!("{counts} That is too many for chance."),
            (true, _, 0) => format!("{counts} That is too few to tell a fix from luck."),
            (true, ..) => counts,
            (_, 0, _) => {
                "The failure did not reproduce: the command passed without the edits.".into()
            }
            (_, _, 0) => return None,
            _ => "The command still fails with the edits.".into(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs pairs of `seconds` each until they are enough.
    fn settled(seconds: u64, mut pair: impl FnMut(usize) -> (bool, bool)) -> Tally {
        let mut tally = Tally::default();
        loop {
            let (before, after) = pair(tally.pairs);
            tally.add(before, after);
            if tally.is_enough(Duration::from_secs(seconds * tally.pairs as u64)) {
                return tally;
            }
        }
    }

    #[test]
    fn a_slow_command_is_repeated_less_and_never_too_little() {
        let pairs = |seconds, after| settled(seconds, |_| (true, after)).pairs;
        assert_eq!([pairs(0, false), pairs(600, false), pairs(600, true)], [8, 4, 1]);
        assert!(settled(600, |_| (true, false)).shows_a_cure());
    }

    #[test]
    fn a_flaky_failure_is_cured_only_by_many_runs() {
        let every_other = |pair: usize| (pair.is_multiple_of(2), false);
        let quick = settled(0, every_other);
        assert!(quick.is_flaky() && quick.shows_a_cure() && quick.failed_before == 12);
        let slow = settled(60, every_other);
        assert!(!slow.shows_a_cure() && slow.note().unwrap().contains("too few"));
    }

    #[test]
    fn an_idle_edit_to_a_quick_coin_flip_is_all_but_never_verified() {
        let mut state = 0x2545_f491_4f6c_dd1d_u64;
        let mut flip = || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            state >> 63 == 1
        };
        let verified = (0..20_000).filter(|_| settled(0, |_| (flip(), flip())).shows_a_cure());
        assert!(verified.count() <= 2);
    }
}
