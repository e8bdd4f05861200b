//! Takes the best of several runs, and prints each figure beside its target.

use std::collections::BTreeSet;

/// A burst of load can outlast all the runs of a figure, but seldom comes back for the same one.
const ATTEMPTS: usize = 3;

#[derive(Default)]
pub struct Figures {
    missed: BTreeSet<String>,
}

/// Measures a group, and again while a figure has missed its target each time. Returns whether none has.
pub fn meets_targets(measure: fn(&mut Figures)) -> bool {
    let attempt = || {
        let mut figures = Figures::default();
        measure(&mut figures);
        figures.missed
    };
    let mut missed = attempt();
    for _ in 1..ATTEMPTS {
        if !missed.is_empty() {
            println!("  again, for: {}", Vec::from_iter(missed.iter().cloned()).join("; "));
            missed = &missed & &attempt();
        }
    }
    missed.is_empty()
}

impl Figures {
    /// `detail` gives what the figure was made from, such as both times of a ratio.
    pub fn at_most(&mut self, name: &str, value: f64, limit: f64, unit: &str, detail: &str) {
        self.print(name, value, unit, value <= limit, &format!("at most {limit}{unit}"), detail);
    }

    /// For a goal that girb does not reach yet. The figure says so, and fails only past its `guard`.
    pub fn short_of(
        &mut self,
        name: &str,
        value: f64,
        [goal, guard]: [f64; 2],
        unit: &str,
        detail: &str,
    ) {
        if value <= goal || value > guard {
            return self.at_most(name, value, goal, unit, detail);
        }
        let figure = format!("{value:.2}{unit}");
        println!(
            "  {name:<52}{figure:>14}  SHORT  (goal {goal}{unit}, guard {guard}{unit}) {detail}"
        );
    }

    pub fn at_least(&mut self, name: &str, value: f64, limit: f64, unit: &str, detail: &str) {
        self.print(name, value, unit, value >= limit, &format!("at least {limit}{unit}"), detail);
    }

    fn print(&mut self, name: &str, value: f64, unit: &str, met: bool, target: &str, detail: &str) {
        self.missed.extend((!met).then(|| name.to_owned()));
        let verdict = if met { "met" } else { "MISSED" };
        let figure = format!("{value:.2}{unit}");
        println!("  {name:<52}{figure:>14}  {verdict:<6} ({target}) {detail}");
    }
}

/// The least of several measurements, since noise only adds.
pub fn best(runs: usize, mut measure: impl FnMut() -> f64) -> f64 {
    (0..runs).map(|_| measure()).fold(f64::INFINITY, f64::min)
}

/// The best of each of two measurements, taken in turns so that a quiet moment serves both.
pub fn paired_bests(
    runs: usize,
    mut plain: impl FnMut() -> f64,
    mut with_girb: impl FnMut() -> f64,
) -> (f64, f64) {
    (0..runs).fold((f64::INFINITY, f64::INFINITY), |(left, right), _| {
        (left.min(plain()), right.min(with_girb()))
    })
}
