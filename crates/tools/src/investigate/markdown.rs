//! An investigation as Markdown, to paste into a pull request.

use std::path::Path;

use girb_safety::cutting::clipped;
use girb_store::{Entry, StoreError};
use girb_toolbox::wording::{age, count, fenced};
use serde_json::Value;

use super::claims::{Claim, claims};
use super::investigation::{Fix, Investigation, Observation, store};

const MAX_TITLE_BYTES: usize = 70;
const MAX_RESULT_BYTES: usize = 1000;

pub fn to_markdown(investigation: &Investigation, id: &str) -> String {
    let sections = [
        ("Symptom", investigation.symptom().to_owned()),
        ("Cause", cause(investigation)),
        ("Evidence", evidence(investigation)),
        ("Fix", investigation.fix.as_ref().map_or("None was tried with `verify_fix`.".into(), fix)),
    ];
    let sections = sections.map(|(title, text)| format!("## {title}\n\n{}\n\n", text.trim()));
    let steps = count(investigation.steps.len(), "step", "steps");
    format!(
        "# {}\n\n{}<sub>Investigation {id} · {steps}</sub>\n",
        title(investigation),
        sections.concat()
    )
}

fn title(investigation: &Investigation) -> String {
    clipped(investigation.symptom().trim().lines().next().unwrap_or_default(), MAX_TITLE_BYTES)
}

fn cause(investigation: &Investigation) -> String {
    let hypothesis = investigation.hypotheses().next_back().unwrap_or("No hypothesis was stated.");
    let is_open = !investigation.steps.last().is_some_and(|step| step.is_last);
    let caveat = if is_open { " The investigation is still open." } else { "" };
    let confidence = investigation.confidence().name().replace('_', " ");
    let mut parts = vec![hypothesis.to_owned(), format!("Confidence: {confidence}.{caveat}")];
    if let Some(opinion) = &investigation.opinion {
        let analysis = &opinion.analysis;
        let verdict = if analysis["status"] == "no_bug_found" { "No bug found. " } else { "" };
        let summary = text(&analysis["summary"]) + &text(&analysis["raw_analysis"]);
        parts.push(format!("**Second opinion** ({}): {verdict}{summary}", opinion.model));
        parts.extend(investigation.expert_hypotheses().zip(1..).map(ranked));
    }
    parts.join("\n\n")
}

fn evidence(investigation: &Investigation) -> String {
    let (observed, asserted) = claims(investigation);
    let lists = [("Observed", observed), ("Asserted, with no observation cited", asserted)];
    let lists = lists.into_iter().filter(|(_, claims)| !claims.is_empty());
    let mut parts: Vec<String> = lists
        .map(|(title, claims)| {
            format!("{title}:\n\n{}", claims.iter().map(item).collect::<String>())
        })
        .collect();
    if !investigation.observations.is_empty() {
        let title = count(investigation.observations.len(), "observation", "observations");
        let all: String = investigation.observations.iter().map(observation).collect();
        parts.push(format!("<details><summary>{title}</summary>\n\n{all}</details>"));
    }
    parts.join("\n")
}

fn ranked((hypothesis, rank): (&Value, usize)) -> String {
    let details = [("Minimal fix", "minimal_fix"), ("Regression check", "regression_check")];
    let details = details.iter().filter(|(_, field)| !hypothesis[field].is_null());
    let details: String = details
        .map(|(title, field)| format!("\n- {title}: {}", text(&hypothesis[field])))
        .collect();
    format!("{rank}. {}{details}", text(&hypothesis["root_cause"])).replace('\n', "\n   ")
}

fn item(Claim { claim, by, .. }: &Claim) -> String {
    format!("- {} ({by})\n", claim.trim_start_matches("- ").replace('\n', "\n  "))
}

fn observation(Observation { id, tool, subject, result }: &Observation) -> String {
    let exchange = format!("{subject}\n→ {}", clipped(result, MAX_RESULT_BYTES));
    format!("{id}: `{tool}`\n\n{}\n\n", fenced("", &exchange))
}

fn fix(Fix { command, diff, verified, notes }: &Fix) -> String {
    let verdict = match verified {
        true => format!("Verified: `{command}` failed before this change, and passes after it."),
        false => format!("Not verified with `{command}`."),
    };
    format!("{}\n\n{verdict} {}", fenced("diff", diff), notes.join(" "))
}

fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// A line for each investigation of the project, the latest first.
pub fn listing(root: &Path) -> Result<Vec<String>, StoreError> {
    let store = store(root);
    let lines = store.list()?.into_iter().map(|Entry { id, saved_at }| {
        let about = match store.read(&id).map(Option::unwrap_or_default) {
            Ok(saved) => {
                format!("{:>9}  {}", count(saved.steps.len(), "step", "steps"), title(&saved))
            }
            Err(error) => error.to_string(),
        };
        format!("{id}  {:>11}  {about}", age(saved_at))
    });
    Ok(lines.collect())
}
