//! An investigation as text for another model, within a budget.

use girb_chat::context::marked_as_data;
use girb_safety::cutting::{clipped, ends_around};

use super::investigation::{Investigation, Observation, Step};

/// With less room than this, a text is left out.
const SMALLEST_PART: usize = 200;

/// A file's name and its numbered lines, or why it has none.
pub(super) type File = (String, String);

/// Each section is sure of a third of the budget, and gets what the others leave.
pub(super) fn case_text(investigation: &Investigation, files: &[File], budget: usize) -> String {
    // When room is short, what comes first is kept.
    let mut observations: Vec<&Observation> = investigation.observations.iter().rev().collect();
    observations.sort_by_key(|observation| !investigation.cites(observation));
    let mut steps: Vec<String> = investigation.steps.iter().map(step).collect();
    let first = steps.len().min(1);
    steps[first..].reverse();
    let sections = [
        steps,
        observations.into_iter().map(observed).collect(),
        files.iter().map(|(name, lines)| format!("### {name}\n{lines}")).collect(),
    ];
    let sizes = sections.each_ref().map(|parts| parts.iter().map(String::len).sum());
    let mut shares = shares(&sizes, budget).into_iter();
    let [mut steps, observations, files] =
        sections.map(|parts| fitted(parts, shares.next().unwrap_or_default()));
    steps[first..].reverse();
    let opinion =
        investigation.opinion.iter().map(|it| clipped(&it.analysis.to_string(), budget / 4));
    let sections = [
        ("Steps", steps),
        ("Observations", observations),
        ("Files", files),
        ("Second opinion", opinion.collect()),
    ];
    let sections = sections.into_iter().filter(|(_, parts)| !parts.is_empty());
    let texts = sections.map(|(title, parts)| format!("## {title}\n{}", parts.join("\n\n")));
    marked_as_data(&texts.collect::<Vec<_>>().join("\n\n"))
}

fn step(step: &Step) -> String {
    let issues: Vec<String> = step.issues_found.iter().map(ToString::to_string).collect();
    let fields = [
        ("Hypothesis", step.hypothesis.clone().unwrap_or_default()),
        ("Confidence", step.confidence.map(|it| it.name()).unwrap_or_default()),
        ("Findings", step.findings.clone()),
        ("Methods", step.relevant_context.join(", ")),
        ("Issues", issues.join(", ")),
        ("Files checked", step.files_checked.join(", ")),
    ];
    let lines = fields.into_iter().filter(|(_, text)| !text.is_empty());
    let lines: String = lines.map(|(name, text)| format!("\n{name}: {text}")).collect();
    format!("### Step {}\n{}{lines}", step.number, step.step)
}

fn observed(Observation { id, tool, subject, result }: &Observation) -> String {
    format!("{id}: {tool} {subject}\n→ {result}")
}

/// Cuts the longest parts, and leaves out the last ones if there are too many.
fn fitted(mut parts: Vec<String>, budget: usize) -> Vec<String> {
    let fits = parts.iter().map(String::len).sum::<usize>() <= budget;
    let kept = if fits { parts.len() } else { parts.len().min((budget / SMALLEST_PART).max(1)) };
    let left_out = parts.drain(kept..).len();
    let sizes: Vec<usize> = parts.iter().map(String::len).collect();
    for (part, share) in parts.iter_mut().zip(shares(&sizes, budget)) {
        let note = format!("\n[{} bytes cut to fit]\n", part.len().saturating_sub(share));
        *part = ends_around(part, share, &note);
    }
    parts.extend((left_out > 0).then(|| format!("[{left_out} more left out to fit]")));
    parts
}

/// Divides `budget` evenly, except that nothing gets more than its size.
fn shares(sizes: &[usize], mut budget: usize) -> Vec<usize> {
    let mut order: Vec<usize> = (0..sizes.len()).collect();
    order.sort_by_key(|&index| sizes[index]);
    let mut shares = vec![0; sizes.len()];
    for (done, index) in order.into_iter().enumerate() {
        shares[index] = sizes[index].min(budget / (sizes.len() - done));
        budget -= shares[index];
    }
    shares
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_parts_stay_whole_and_large_ones_share_the_rest() {
        assert_eq!(shares(&[900, 10, 5000], 1000), [495, 10, 495]);
        assert_eq!(shares(&[900, 10], 1000), [900, 10]);
    }

    #[test]
    fn a_long_history_keeps_its_first_and_latest_steps_in_order() {
        let step = |number| Step { number, findings: "é".repeat(300), ..Step::default() };
        let steps = (1..=100).map(step).collect();
        let text = case_text(&Investigation { steps, ..Investigation::default() }, &[], 2000);
        let places = ["Step 1\n", "[90 more left out", "Step 99\n", "Step 100\n"];
        assert!(places.map(|it| text.find(it).unwrap()).is_sorted());
        assert!(text.len() < 2500);
    }
}
