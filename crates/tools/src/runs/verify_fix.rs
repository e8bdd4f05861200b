use std::sync::Arc;

use async_trait::async_trait;
use girb_recorder::{Options, Report};
use girb_safety::{MAX_CODE_BYTES, Risk, RiskKind, judge_ruby};
use girb_toolbox::{Action, Effect, Offer, Tool, ToolContext, ToolError};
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

pub struct VerifyFix(pub Arc<Runs>);

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    /// The failing command, as words
    command: Vec<String>,
    /// Each `old` is exact text that occurs once
    edits: Vec<Edit>,
    /// Seconds for each run
    timeout: Option<f64>,
}

#[async_trait]
impl Tool for VerifyFix {
    type Arguments = Arguments;

    const NAME: &str = "verify_fix";
    const DESCRIPTION: &str = "Run a command before and after edits, on a scratch copy of the \
        project. `verified` means it fails without them and passes with them, repeatedly, with no test weakened. Applies nothing. Databases are not copied.";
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
        command::running(&command::options(&arguments.command, context))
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
        Ok(json!({
            "verified": verified,
            "notes": notes,
            "reproduced": verification.reproduced(),
            "flaky": verification.tally.is_flaky(),
            "runs": verification.tally,
            "changed_tests": verification.changed_tests,
            "newly_failing": verification.newly_failing(),
            "command": command,
            "diff": diff,
            "before": run(&verification.before, is_withheld, context),
            "after": run(&verification.after, is_withheld, context),
            "not_copied": verification.left_out,
        }))
    }

    fn summarize(&self, result: &Value) -> String {
        let verdict = if result["verified"] == true { "verified." } else { "not verified." };
        let notes = result["notes"].as_array().into_iter().flatten().filter_map(Value::as_str);
        [verdict].into_iter().chain(notes).collect::<Vec<_>>().join(" ")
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

fn run(report: &Report, is_withheld: bool, context: &ToolContext) -> Value {
    let presented =
        if is_withheld { Value::Null } else { presented(report, FAILURE_BYTES, context.gate()) };
    json!({
        "status": report.status,
        "exit_code": report.exit_code,
        "stdout": context.gate().pass_text(&report.stdout, OUTPUT_BYTES),
        "stderr": context.gate().pass_text(&report.stderr, OUTPUT_BYTES),
        "failures": presented["failures"],
        "notes": presented["notes"],
    })
}
