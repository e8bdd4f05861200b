//! What the other tests of the run say about the branches that a failing test took.

use girb_trace::{ArmId, Run, Segment, SiteId, Tally};

use super::signals::{Evidence, Signal};

/// 1 for what all the failing tests ran and no passing one did.
pub fn ochiai(own: Tally, all: Tally) -> Option<f32> {
    let runs = own.passed + own.failed;
    (all.passed > 0 && runs > 0)
        .then(|| own.failed as f32 / (all.failed as f32 * runs as f32).sqrt().max(1.0))
}

/// Whether it is certain that only failing tests ran a site.
pub fn is_untested(run: &Run, site: SiteId) -> bool {
    let site = &run.program()[site];
    !site.is_test && run.coverage().of(site.arm).failed > 0 && run.no_passing_test_ran(site.arm)
}

/// The first site of each branch of a method that a test took, the body's first.
pub fn branches_taken(run: &Run, test: &Segment, method: SiteId) -> Vec<SiteId> {
    let (program, counts) = (run.program(), test.counts.as_deref().unwrap_or_default());
    let mut firsts: Vec<(ArmId, SiteId)> =
        (method..program[method].end).map(|site| (program[site].arm, site)).collect();
    firsts.sort_unstable();
    firsts.dedup_by_key(|(arm, _)| *arm);
    firsts.retain(|(arm, _)| counts.binary_search_by_key(arm, |count| count.0).is_ok());
    firsts.into_iter().map(|(_, site)| site).collect()
}

pub fn weigh(run: &Run, test: &Segment, methods: &mut [(SiteId, Evidence)]) {
    let (program, coverage) = (run.program(), run.coverage());
    let all = coverage.tests();
    if all.passed == 0 {
        return;
    }
    for (method, evidence) in methods.iter_mut() {
        let entered = coverage.of(program[*method].arm);
        evidence[Signal::Commonplace] = entered.passed as f32 / all.passed as f32;
        for site in branches_taken(run, test, *method) {
            let taken = coverage.of(program[site].arm);
            evidence.raise(Signal::Ochiai, ochiai(taken, all).unwrap_or(0.0));
            evidence.raise(Signal::OchiaiAlone, (1.0 + taken.passed as f32).sqrt().recip());
            if entered.passed > 0 {
                evidence.raise(
                    Signal::UnusualBranch,
                    1.0 - taken.passed as f32 / entered.passed as f32,
                );
            }
        }
    }
    // In a large suite all scores are small, and only their order tells.
    for signal in [Signal::Ochiai, Signal::OchiaiAlone] {
        let highest =
            methods.iter().map(|(_, evidence)| evidence[signal]).fold(f32::EPSILON, f32::max);
        methods.iter_mut().for_each(|(_, evidence)| evidence[signal] /= highest);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_spectrum_says_nothing_without_a_passing_test() {
        let tally = |passed, failed| Tally { passed, failed };
        assert_eq!(ochiai(tally(0, 1), tally(0, 1)), None);
        assert_eq!(ochiai(tally(0, 1), tally(9, 1)), Some(1.0));
        assert_eq!(ochiai(tally(3, 1), tally(9, 1)), Some(0.5));
    }
}
