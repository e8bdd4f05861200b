//! What the investigator should do next.

use super::claims::claims;
use super::investigation::{Confidence, Investigation};

const REPRODUCE: &str =
    "Reproduce the failure with `why(command)`, which also traces the bad value to its origin.";
const STOP_THERE: &str =
    "Stop the program where it goes wrong with `launch(command, breakpoints)` or `attach`.";
const READ: &str =
    "Read the code on the failing path with `get_source`, `search_code` and `read_file`.";
const LOOK: &str = "Look at the real values with `evaluate_code` and `inspect_object`.";
const WIDEN: &str = "Form two or three rival explanations, and note what each predicts. That there is no bug is one.";
const TRACE: &str =
    "Follow the suspect value back with `why(expression)`, or watch it change with `track`.";
const REFUTE: &str = "Try to refute the hypothesis: state a value that it predicts, and check it with `evaluate_code`.";
const STEP: &str = "Step through the suspect lines with `run_debug_command`, and compare a good input with a bad one.";
const CALLERS: &str =
    "Find the other callers with `search_code`, and see whether the cause explains every symptom.";
const PROVE: &str = "Prove the cause with `verify_fix(command, edits)`: the smallest edit must make the failing command pass.";
const UNOBSERVED: &str = "No finding cites an observation yet. Quote the `observation` id of a runtime tool's result in the sentence that it supports.";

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
    format!(
        "Do the required_actions first. Then call debug with step_number {next_step}, this \
         continuation_id and what you found. Finding no bug is a valid ending."
    )
}

pub(crate) const FIX: &str = "Tell the user the cause, keeping observed claims apart from asserted \
    ones. If there is a bug, check the smallest edit with verify_fix before you apply it.";
pub(crate) const WEIGH: &str = "Weigh the expert's analysis against your evidence, and test where \
    the two differ. Tell the user the cause, keeping observed claims apart from asserted ones. \
    Check the smallest edit with verify_fix before you apply it.";
pub(crate) const NO_BUG: &str = "The expert found no bug. Tell the user what was examined, and ask \
    what they expected to happen. Change no code.";
pub(crate) const SUPPLY_FILES: &str = "girb cannot read the files that `content` names. Send the last \
    step again with this continuation_id, and their paths in relevant_files or their text in findings.";
pub(crate) const RETRY: &str = "Every step is kept. Send the last step again with this \
    continuation_id: as it was, with another model, or with use_assistant_model false.";
