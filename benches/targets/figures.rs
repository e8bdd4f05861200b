//! Takes medians, and prints each figure beside its target.

#[derive(Default)]
pub struct Figures {
    missed: usize,
}

impl Figures {
    /// `detail` gives what the figure was made from, such as both times of a ratio.
    pub fn at_most(&mut self, name: &str, value: f64, limit: f64, unit: &str, detail: &str) {
        self.print(name, value, unit, value <= limit, &format!("at most {limit}{unit}"), detail);
    }

    pub fn at_least(&mut self, name: &str, value: f64, limit: f64, unit: &str, detail: &str) {
        self.print(name, value, unit, value >= limit, &format!("at least {limit}{unit}"), detail);
    }

    pub fn all_met(&self) -> bool {
        self.missed == 0
    }

    fn print(&mut self, name: &str, value: f64, unit: &str, met: bool, target: &str, detail: &str) {
        self.missed += usize::from(!met);
        let verdict = if met { "met" } else { "MISSED" };
        let figure = format!("{value:.2}{unit}");
        println!("  {name:<52}{figure:>14}  {verdict:<6} ({target}) {detail}");
    }
}

pub fn median(runs: usize, mut measure: impl FnMut() -> f64) -> f64 {
    middle((0..runs).map(|_| measure()).collect())
}

/// The medians of two measurements taken in turns, so that a change in load falls on both.
pub fn paired_medians(
    runs: usize,
    mut plain: impl FnMut() -> f64,
    mut with_girb: impl FnMut() -> f64,
) -> (f64, f64) {
    let (plain, with_girb) = (0..runs).map(|_| (plain(), with_girb())).unzip();
    (middle(plain), middle(with_girb))
}

fn middle(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}
