//! A value that some code checked and refused: where it was made, or last changed.

use girb_trace::{Kind, Shape, StepId, Value};

use super::verdict::Verdict;
use crate::edges::changes;
use crate::edges::flow::Chain;
use crate::edges::invocation::Invocation;
use crate::edges::past::{Past, Sighting};
use crate::rules::anomalies::surprise;
use crate::rules::fault::Fault;
use crate::wording::statement;

pub fn judge<'a>(past: &Past<'a>, chain: &mut Chain<'a>, before: StepId) -> Option<Verdict<'a>> {
    let (used, value) = (chain.steps[0].value, chain.end().value);
    let is_plain = value.is_collection() || value.shape() == Shape::String;
    let change = changes::certain(past, value, before).last().map(|&id| past.sighting(id));
    let change = change.filter(|it| is_plain || past.site(*it).message().is_some());
    // Code that was not recorded may have changed it since.
    let last = change.map_or(chain.end().moment, |it| it.moment);
    if is_plain
        && (used.is_same_at(last.time) == Some(false) && last.at < chain.steps[0].moment.at
            || !past.is_clear(Some(last.at), before))
    {
        return None;
    }
    if let Some(change) = change {
        chain.end_at_change(change);
        let changed =
            Some(chain.end().value).filter(|it| it.is_transparent() && it.size().is_some());
        let result = changed.map(|it| format!(", to {}", it.show())).unwrap_or_default();
        return Some(Verdict::Origin(format!(
            "`{}` was the last to change it{result}",
            past.expression(change)
        )));
    }
    let birth = chain.birth()?;
    cause(past, birth, before).or_else(|| {
        Some(Verdict::Origin(surprise(past, birth).unwrap_or_else(|| statement(past, birth))))
    })
}

/// A nil leaves a blank in a string. NaN and Infinity spread through arithmetic from a division by zero.
fn cause<'a>(past: &Past<'a>, birth: Sighting<'a>, before: StepId) -> Option<Verdict<'a>> {
    let because =
        |cause: Option<Sighting<'a>>, fault| Verdict::because(past, cause?, fault, before);
    if matches!(past.site(birth).kind, Kind::Built) {
        return because(
            past.operands(birth.moment).into_iter().map(|(_, it)| it).find(|it| it.value.is_nil()),
            Fault::Nil,
        );
    }
    let is_infinite = |value: Value| {
        !value.is_unique() && matches!(&*value.text(), "NaN" | "Infinity" | "-Infinity")
    };
    let call = Invocation::at(past, birth.moment).filter(|_| is_infinite(birth.value))?;
    because(call.receiver_and_arguments().find(|it| is_infinite(it.value)), Fault::Rejected)
        .or_else(|| because(call.arguments().find(|it| it.value.is_zero()), Fault::Zero))
}

#[cfg(test)]
mod tests {
    use girb_trace::sketch::{Fake::*, Sketch};

    use crate::testing::origin;

    fn converting(text: &'static str) -> Option<(u32, String)> {
        let run = Sketch::of("text = $field\ntext << $unit\nunseen\nInteger(text)")
            .step("$field", Text(1, "4"))
            .step("text = $field", Again(1))
            .step("2:text", Again(1))
            .step("$unit", Text(2, "kg"))
            .step("text << $unit", Text(1, "4kg"))
            .start("unseen")
            .step("unseen", Nil)
            .step("4:text", Text(1, text))
            .raise("ArgumentError", "invalid value", 4, &[]);
        origin(&run)
    }

    #[test]
    fn the_last_change_is_the_origin_unless_the_value_has_changed_again_unseen() {
        let reason = "`text << $unit` was the last to change it, to \"4kg\"";
        assert_eq!(converting("4kg"), Some((2, reason.to_owned())));
        assert_eq!(converting("other"), None);
    }
}
