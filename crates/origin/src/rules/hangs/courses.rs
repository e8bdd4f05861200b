//! How the value of an expression went over the turns of a loop.

use girb_trace::{StepId, Value};

use crate::edges::past::Past;

const SHOWN_VALUES: usize = 3;

/// Two strings or collections count as one if their nearest pictures agree.
pub fn is_same(left: Value, right: Value) -> bool {
    let [own, other] = [left, right].map(Value::guessed);
    left == right
        || (own.is_transparent()
            && own.size().is_some()
            && own.size() == other.size()
            && own.key() == other.key())
}

pub fn is_unknown(value: Value) -> bool {
    value.is_transparent() && value.size().is_none()
}

pub fn is_constant(past: &Past, steps: &[StepId]) -> bool {
    steps.windows(2).all(|pair| is_same(past.trace.value(pair[0]), past.trace.value(pair[1])))
}

/// Such as "stays 3" or "ends with 4, 6, 8".
pub fn course(past: &Past, steps: &[StepId]) -> String {
    let shown = |&step: &StepId| past.trace.value(step).show();
    let latest: Vec<String> =
        steps[steps.len().saturating_sub(SHOWN_VALUES)..].iter().map(shown).collect();
    match latest.last() {
        _ if steps.iter().any(|&it| is_unknown(past.trace.value(it))) => {
            "was not pictured".to_owned()
        }
        Some(last) if is_constant(past, steps) && latest.iter().all(|it| it == last) => {
            format!("stays {last}")
        }
        _ => format!("was last {}", latest.join(", then ")),
    }
}
