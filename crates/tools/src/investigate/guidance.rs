//! What the investigator should do next.

use super::claims::claims;
use super::investigation::{Confidence, Investigation};

macro_rules! guidance {
    ($name:literal) => {
        include_str!(concat!("../../prompts/guidance/", $name, ".md")).trim_ascii_end()
    };
}

const REPRODUCE: &str = guidance!("reproduce");
const STOP_THERE: &str = guidance!("stop_there");
const READ: &str = guidance!("read");
const LOOK: &str = guidance!("look");
const WIDEN: &str = guidance!("widen");
const TRACE: &str = guidance!("trace");
const REFUTE: &str = guidance!("refute");
const STEP: &str = guidance!("step");
const CALLERS: &str = guidance!("callers");
const PROVE: &str = guidance!("prove");
const UNOBSERVED: &str = guidance!("unobserved");

pub(crate) fn required_actions(
    investigation: &Investigation,
    can_launch: bool,
) -> Vec<&'static str> {
    use Confidence::*;
    let is_first = investigation.steps.len() == 1;
    let mut actions = match investigation.confidence() {
        Exploring | Low if is_first => vec![REPRODUCE, READ, STOP_THERE, LOOK],
        Exploring | Low => vec![WIDEN, STOP_THERE, LOOK, TRACE],
        Medium => vec![REFUTE, TRACE, STEP],
        High | VeryHigh => vec![REFUTE, CALLERS, PROVE],
        AlmostCertain | Certain => vec![PROVE, CALLERS],
    };
    actions.retain(|action| can_launch || *action != STOP_THERE);
    if is_first && !actions.contains(&REPRODUCE) && investigation.observations.is_empty() {
        actions.insert(0, REPRODUCE);
    }
    if claims(investigation).0.is_empty() {
        actions.push(UNOBSERVED);
    }
    actions
}

pub(crate) fn go_on(next_step: u32) -> String {
    guidance!("go_on").replace("{next_step}", &next_step.to_string())
}

pub(crate) const FIX: &str = guidance!("fix");
pub(crate) const WEIGH: &str = guidance!("weigh");
pub(crate) const NO_BUG: &str = guidance!("no_bug");
pub(crate) const SUPPLY_FILES: &str = guidance!("supply_files");
pub(crate) const RETRY: &str = guidance!("retry");
