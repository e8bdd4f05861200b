//! A frozen object: the `freeze`, or the frozen literal.

use girb_trace::{Does, Kind, StepId};

use super::verdict::Verdict;
use crate::edges::flow::Chain;
use crate::edges::invocation::Invocation;
use crate::edges::past::{Past, earlier};

pub fn judge<'a>(past: &Past<'a>, chain: &mut Chain<'a>, before: StepId) -> Option<Verdict<'a>> {
    let freezes =
        |&&id: &&StepId| Invocation::of_step(past, id).is_some_and(|call| call.does(Does::Freezes));
    if let Some(&freeze) = earlier(chain.end().value.changes(), before).iter().find(freezes) {
        chain.end_at_change(past.sighting(freeze));
        return Some(Verdict::Origin(format!("`{}` froze it", past.expression(chain.end()))));
    }
    // It may have been made unfrozen, and frozen by code that was not recorded.
    let birth = chain.birth().filter(|it| it.value.is_frozen() || it.value.size().is_none())?;
    let expression = past.expression(birth);
    Some(Verdict::Origin(match past.site(birth).kind {
        Kind::Literal if expression.ends_with("freeze") => format!("`{expression}` froze it"),
        Kind::Literal => format!("{expression} is a frozen literal"),
        _ => format!("`{expression}` gave an object that is frozen"),
    }))
}

#[cfg(test)]
mod tests {
    use girb_trace::sketch::{Fake::*, Sketch};

    use crate::testing::origin;

    fn changing(first: &str) -> girb_trace::Run {
        Sketch::of(&format!("list = []\n{first}\nlist << 1"))
            .step("[]", Array(1, vec![]))
            .step("list = []", Again(1))
            .step("2:list", Again(1))
            .step(first, Again(1))
            .step("3:list", Again(1))
            .raise("FrozenError", "can't modify frozen Array", 3, &[Again(1)])
    }

    #[test]
    fn the_freeze_is_the_origin_and_an_unfrozen_birth_is_not() {
        assert_eq!(
            origin(&changing("list.freeze")),
            Some((2, "`list.freeze` froze it".to_owned()))
        );
        assert_eq!(origin(&changing("seal(list)")), None);
    }
}
