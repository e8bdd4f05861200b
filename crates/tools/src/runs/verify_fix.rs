use std::sync::Arc;

use async_trait::async_trait;
use girb_recorder::{Options, Report, Status};
use girb_safety::{MAX_CODE_BYTES, Risk, RiskKind, judge_ruby};
use girb_target::files::LocalFiles;
use girb_toolbox::{Action, Effect, Offer, Tool, ToolContext, ToolError, field};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::report::presented;
use super::{Runs, Verification, command};
use crate::support::edits;
use crate::support::edits::{Change, Edit};

/// For the failures of each run.
const FAILURE_BYTES: usize = 3000;
const OUTPUT_BYTES: usize = 2000;
const SHORT_OUTPUT_BYTES: usize = 400;
const BRIEF_FIELDS: [&str; 4] = ["test", "error", "raised_at", "origin"];

pub struct VerifyFix(pub Arc<Runs>);

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    /// The failing command, as words
    command: Vec<String>,
    /// Each `old` is exact text that occurs once
    edits: Vec<Edit>,
    /// Write the edits to the project if they are verified
    #[serde(default)]
    apply: bool,
    /// Seconds for each run
    timeout: Option<f64>,
}

#[async_trait]
impl Tool for VerifyFix {
    type Arguments = Arguments;

    const NAME: &str = "verify_fix";
    const DESCRIPTION: &str = "Run a command before and after edits, on a scratch copy of the \
        project. `verified` means it fails without them and passes with them, repeatedly, with no test weakened. Databases are not copied.";
    const EFFECT: Effect = Effect::Acts;
    const RESULT_BYTES: usize = 24_000;

    fn offer(&self, context: &ToolContext) -> Offer {
        match self.0.goal() {
            Some(_) => Offer::Advertised,
            None => Offer::advertised_to_clients(context),
        }
    }

    async fn action(&self, arguments: &Arguments, context: &ToolContext) -> Action {
        // With `--fix`, the user has asked for this command, but has not seen the edits that it will run.
        if let Some(goal) = self.0.goal() {
            // `preview` reports edits that cannot be made.
            let changes = Verification::plan(&arguments.edits, context.project.cwd()).await;
            let risks = added_risks(&changes.unwrap_or_default(), &arguments.edits, context);
            return Action { risks, ..Action::harmless(command::command_line(&goal)) };
        }
        let mut action = command::running(&command::options(&arguments.command, context));
        let written = arguments.edits.iter().filter(|_| arguments.apply);
        action.risks.extend(
            written.map(|it| Risk { kind: RiskKind::FileWrite, evidence: it.path.clone() }),
        );
        action
    }

    async fn preview(
        &self,
        arguments: &Arguments,
        context: &ToolContext,
    ) -> Result<String, ToolError> {
        let changes = Verification::plan(&arguments.edits, context.project.cwd()).await?;
        let has_goal = self.0.goal().is_some();
        let is_quiet = has_goal && added_risks(&changes, &arguments.edits, context).is_empty();
        Ok(if is_quiet { String::new() } else { edits::diff(&changes) })
    }

    async fn run(&self, arguments: Arguments, context: &ToolContext) -> Result<Value, ToolError> {
        let timeout = command::time_limit(arguments.timeout)?;
        let asked = Options { timeout, ..command::options(&arguments.command, context) };
        let options = self.0.goal().unwrap_or(asked);
        let verification = Arc::new(Verification::run(&options, &arguments.edits).await?);
        self.0.keep_fix(verification.clone());

        let (command, diff) = (command::command_line(&options), verification.diff());
        let (verified, notes) = (verification.is_verified(), verification.notes());
        let is_withheld = self.0.withholds_evidence();
        // Under `girb why --fix`, girb asks and applies by itself.
        let applied = match verified && arguments.apply && self.0.goal().is_none() {
            true => Some(edits::apply(&verification.changes, &LocalFiles).await),
            false => None,
        };
        let verdict = match &applied {
            Some(Ok(())) => "verified and applied.".to_owned(),
            Some(Err(error)) => format!("verified, but not applied: {error}."),
            None if verified => "verified.".to_owned(),
            None => "not verified.".to_owned(),
        };
        let verdict: Vec<&str> =
            [&verdict].into_iter().chain(notes.first()).map(String::as_str).collect();
        Ok(json!({
            "verdict": verdict.join(" "),
            "verified": verified,
            "applied": matches!(applied, Some(Ok(()))),
            "notes": notes,
            "reproduced": verification.reproduced(),
            "flaky": verification.tally.is_flaky(),
            "runs": verification.tally,
            "changed_tests": verification.changed_tests,
            "newly_failing": verification.newly_failing(),
            "command": command,
            "diff": diff,
            "before": run(&verification.before, false, is_withheld, context),
            "after": run(&verification.after, true, is_withheld, context),
            "not_copied": verification.left_out,
        }))
    }

    fn summarize(&self, result: &Value) -> String {
        field(result, "verdict").to_owned()
    }
}

/// The risky code that the edits bring into Ruby files, of kinds that those files then have more of.
fn added_risks(changes: &[Change], edits: &[Edit], context: &ToolContext) -> Vec<Risk> {
    let is_ruby = |name: &str| [".rb", ".rake", ".ru"].iter().any(|end| name.ends_with(end));
    let judge = |code: &[u8]| judge_ruby(&String::from_utf8_lossy(code), &context.scope());
    let mut added = Vec::new();
    for change in changes.iter().filter(|change| is_ruby(&change.name)) {
        let (before, after) = match change.after.len() > MAX_CODE_BYTES {
            false => (judge(change.before.as_deref().unwrap_or_default()), judge(&change.after)),
            // The whole would be too long to judge.
            true => (Vec::new(), edits.iter().flat_map(|it| judge(it.new.as_bytes())).collect()),
        };
        let count = |risks: &[Risk], kind| risks.iter().filter(|risk| risk.kind == kind).count();
        let is_added = |risk: &&Risk| {
            // Any program is full of calls that no rule knows.
            risk.kind != RiskKind::Opaque
                && !before.contains(risk)
                && count(&after, risk.kind) > count(&before, risk.kind)
        };
        added.extend(after.iter().filter(is_added).cloned());
    }
    added
}

/// Only a failure with the edits is news, so any other run is kept short.
fn run(report: &Report, is_edited: bool, is_withheld: bool, context: &ToolContext) -> Value {
    let is_news = is_edited && report.status != Status::Passed;
    let (failure_bytes, output_bytes) =
        if is_news { (FAILURE_BYTES, OUTPUT_BYTES) } else { (0, SHORT_OUTPUT_BYTES) };
    let mut presented =
        if is_withheld { Value::Null } else { presented(report, failure_bytes, context.gate()) };
    if let Some(failure) = presented["failures"].get_mut(0).and_then(Value::as_object_mut) {
        failure.retain(|name, _| is_news || BRIEF_FIELDS.contains(&name.as_str()));
    }
    json!({
        "status": report.status,
        "exit_code": report.exit_code,
        "stdout": context.gate().pass_text(&report.stdout, output_bytes),
        "stderr": context.gate().pass_text(&report.stderr, output_bytes),
        "failures": presented["failures"],
        "notes": presented["notes"],
    })
}
