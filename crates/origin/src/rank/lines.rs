//! What raises or lowers a line among the suspects. Each signal scales the weight that the slice gave it.

use girb_trace::{Coverage, Kind, Program};

use super::influences::Influence;
use super::spectrum::ochiai;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Signal {
    /// Its values show a known trap.
    Surprise,
    /// It only hands a value on.
    Copy,
    /// It is written out, and computes nothing.
    Literal,
    /// It stands in a test.
    TestCode,
    /// Failing tests ran it, and few passing ones did.
    Spectrum,
}

/// To measure a signal, leave it out of this list and run `bin/eval`.
pub const SIGNALS: &[Signal] =
    &[Signal::Surprise, Signal::Copy, Signal::Literal, Signal::TestCode, Signal::Spectrum];

pub fn score(
    signals: &[Signal],
    program: &Program,
    coverage: &Coverage,
    influence: &Influence,
) -> f32 {
    let (site, &Influence { is_surprising, is_copy, .. }) = (&program[influence.site], influence);
    let is_literal = matches!(site.kind, Kind::Literal | Kind::Array | Kind::Hash);
    let factors = signals.iter().map(|signal| match signal {
        Signal::Surprise if is_surprising => 1.7,
        Signal::Copy if is_copy && !is_surprising => 0.4,
        Signal::Literal if is_literal && !is_copy && !is_surprising => 0.75,
        Signal::TestCode if site.is_test => 0.25,
        Signal::Spectrum => {
            0.5 + ochiai(coverage.of_site(program, influence.site), coverage.tests()).unwrap_or(0.3)
        }
        _ => 1.0,
    });
    influence.weight * factors.product::<f32>()
}

#[cfg(test)]
mod tests {
    use girb_trace::sketch::Sketch;

    use super::*;

    #[test]
    fn code_is_test_code_by_where_it_stands_and_each_signal_can_be_left_out() {
        let run =
            Sketch::of("module Helper\n  $a\nend\nclass CartTest < Minitest::Test\n  $b\nend")
                .finish();
        let program = run.program();
        let score_of = |name: &str, signals: &[Signal]| {
            let site =
                program.ids().find(|&id| program.expression(id) == name).expect("it is there");
            let (is_copy, is_surprising) = (false, false);
            let influence = Influence {
                site,
                weight: 1.0,
                is_copy,
                is_surprising,
                step: 0,
                reason: String::new(),
            };
            score(signals, program, run.coverage(), &influence)
        };
        assert_eq!(
            [score_of("$a", &[Signal::TestCode]), score_of("$b", &[Signal::TestCode])],
            [1.0, 0.25]
        );
        assert_eq!(score_of("$b", &[]), 1.0);
    }
}
