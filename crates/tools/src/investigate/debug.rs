//! `debug`: one step of an investigation. Its arguments and replies are those of the PAL MCP server's tool.

use std::io;
use std::sync::Arc;

use async_trait::async_trait;
use girb_model::{ModelError, Thinking};
use girb_safety::cutting::clipped;
use girb_toolbox::{Action, Effect, Models, Offer, Tool, ToolContext, ToolError, field};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use uuid::Uuid;

use super::conclusion::{conclude, latest, recalled, second_opinion};
use super::expert::Expert;
use super::investigation::{Confidence, Investigation, Step, store};
use super::observer::Observer;
use super::{expert, guidance, images};
use crate::support::paths;

const MAX_STEP_BYTES: usize = 200_000;

pub struct Debug {
    pub models: Arc<Models>,
    pub observer: Arc<Observer>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    /// Step 1: the symptom and your plan. Later: what you did
    step: String,
    #[schemars(range(min = 1))]
    step_number: u32,
    /// An estimate
    #[schemars(range(min = 1))]
    total_steps: u32,
    /// false ends it
    next_step_required: bool,
    /// Cite observation ids (obs-…) in the sentences they support
    findings: String,
    hypothesis: Option<String>,
    /// `certain` skips the second opinion: use it only with proof
    confidence: Option<Confidence>,
    #[serde(default)]
    files_checked: Vec<String>,
    /// Sent to the expert
    #[serde(default)]
    relevant_files: Vec<String>,
    /// Methods involved
    #[serde(default)]
    relevant_context: Vec<String>,
    #[serde(default)]
    #[schemars(with = "Vec<Issue>")]
    issues_found: Vec<Value>,
    /// Paths or data URLs
    #[serde(default)]
    images: Vec<String>,
    /// From the last reply
    continuation_id: Option<String>,
    /// The expert: a name from listmodels, or auto
    model: Option<String>,
    /// false skips the second opinion
    use_assistant_model: Option<bool>,
    #[serde(default)]
    #[schemars(with = "Option<String>", extend("enum" = ["minimal", "low", "medium", "high", "max"]))]
    thinking_mode: Option<Thinking>,
    #[schemars(range(min = 0, max = 1))]
    temperature: Option<f64>,
}

#[derive(JsonSchema)]
#[expect(dead_code, reason = "it is only a schema: an issue is kept in whatever form it has")]
struct Issue {
    severity: Option<String>,
    description: Option<String>,
}

#[async_trait]
impl Tool for Debug {
    type Arguments = Arguments;

    const NAME: &str = "debug";
    const DESCRIPTION: &str = "One step of a methodical investigation of a hard bug. Between steps, \
        test hypotheses with the runtime tools: their results are recorded as observations. The \
        last step gets an expert model's second opinion, unless confidence is `certain`.";
    const EFFECT: Effect = Effect::Reads;
    // The expert's analysis comes whole.
    const RESULT_BYTES: usize = 48_000;

    fn offer(&self, context: &ToolContext) -> Offer {
        Offer::advertised_to_clients(context)
    }

    async fn action(&self, arguments: &Arguments, context: &ToolContext) -> Action {
        let images = arguments.images.iter().filter(|source| images::is_path(source));
        let mut action = Action::harmless(format!("step {}", arguments.step_number));
        for path in arguments.relevant_files.iter().chain(images) {
            for risk in paths::reading(String::new(), Some(path), context).risks {
                action.text += &format!(", reading {path}");
                action.risks.push(risk);
            }
        }
        action
    }

    async fn run(
        &self,
        mut arguments: Arguments,
        context: &ToolContext,
    ) -> Result<Value, ToolError> {
        for text in
            [&mut arguments.continuation_id, &mut arguments.model, &mut arguments.hypothesis]
        {
            text.take_if(|text| text.trim().is_empty());
        }
        arguments.check_ranges()?;
        let (id, saved) = match arguments.continuation_id.clone() {
            Some(id) => (id.clone(), Investigation::open(&id, context)?),
            None => (Uuid::new_v4().to_string(), Investigation::default()),
        };
        let step = arguments.to_step(context).await?;
        let images = images::read(&arguments.images, &saved.images, context).await?;
        let expert = arguments.expert(&self.models, context).await?;
        let unsaved = |error| ToolError::new(format!("It could not be saved: {error}."));
        let mut investigation =
            self.observer.take_step(&id, step, images, context).map_err(unsaved)?;

        let mut reply = arguments.reply(&id, &investigation);
        if arguments.next_step_required {
            let actions =
                guidance::required_actions(&investigation, context.toolbox.serves_client());
            let next_steps = guidance::go_on(arguments.step_number.saturating_add(1));
            conclude(&mut reply, "pause_for_investigation", &next_steps);
            reply["investigation_required"] = true.into();
            reply["required_actions"] = actions.into();
            return Ok(reply);
        }
        if arguments.confidence == Some(Confidence::Certain) {
            conclude(&mut reply, "certain_confidence_proceed_with_fix", guidance::FIX);
            reply["skip_expert_analysis"] = true.into();
        } else {
            investigation.opinion =
                second_opinion(expert, &investigation, &mut reply, &self.models, context).await;
        }
        if let Some(opinion) = investigation.opinion.clone() {
            let with_opinion = |saved: Option<Investigation>| {
                let saved = saved.unwrap_or_else(|| investigation.clone());
                context.gate().pass(Investigation { opinion: Some(opinion), ..saved })
            };
            if let Err(error) = store(&context.project.root).update(&id, with_opinion) {
                reply["note"] = format!("The second opinion was not saved: {error}").into();
            }
        }
        reply["investigation_complete"] = true.into();
        reply["complete_investigation"] = recalled(&investigation);
        Ok(reply)
    }

    fn summarize(&self, result: &Value) -> String {
        field(result, "status").replace('_', " ")
    }
}

impl Arguments {
    fn check_ranges(&self) -> Result<(), ToolError> {
        let problem = match self {
            Arguments { step_number: 0, .. } => "step_number: it must be 1 or more",
            Arguments { total_steps: 0, .. } => "total_steps: it must be 1 or more",
            Arguments { temperature: Some(value), .. } if !(0.0..=1.0).contains(value) => {
                "temperature: it must be from 0 to 1"
            }
            _ => return Ok(()),
        };
        Err(ToolError::new(format!("{problem}.")))
    }

    async fn to_step(&self, context: &ToolContext) -> Result<Step, ToolError> {
        let step = Step {
            number: self.step_number,
            step: self.step.clone(),
            findings: self.findings.clone(),
            hypothesis: self.hypothesis.clone(),
            confidence: self.confidence,
            files_checked: existing("files_checked", &self.files_checked, context).await?,
            relevant_files: existing("relevant_files", &self.relevant_files, context).await?,
            relevant_context: self.relevant_context.clone(),
            issues_found: self.issues_found.clone(),
            is_last: !self.next_step_required,
        };
        let fields = json!(step);
        let mut entries = fields.as_object().into_iter().flatten();
        if let Some((name, _)) = entries.find(|(_, it)| it.to_string().len() > MAX_STEP_BYTES) {
            return Err(ToolError::new(format!(
                "{name}: it is over {MAX_STEP_BYTES} bytes. Name long texts in relevant_files."
            )));
        }
        // Redacted now, so that it equals the saved one when it is sent again.
        Ok(context.gate().pass(step).into_inner())
    }

    /// `None` when no second opinion is due. A name that cannot be used is refused at any step.
    async fn expert(
        &self,
        models: &Models,
        context: &ToolContext,
    ) -> Result<Option<Result<Expert, ModelError>>, ToolError> {
        let is_wanted =
            self.use_assistant_model != Some(false) && self.confidence != Some(Confidence::Certain);
        let named = self.model.as_deref().filter(|name| !name.eq_ignore_ascii_case("auto"));
        // The steps before the last work with no model, whichever they name.
        let is_idle = async || named.is_none() || models.connect(None, context).await.is_err();
        if !is_wanted || (self.next_step_required && is_idle().await) {
            return Ok(None);
        }
        let chosen = expert::choose(self.model.as_deref(), models, context).await;
        if let (Some(name), Err(error)) = (named, &chosen) {
            let available = expert::available(models, context).await;
            return Err(ToolError::new(format!(
                "model: {name} cannot be used. {error} {available}"
            )));
        }
        let (thinking, temperature) = (self.thinking_mode, self.temperature);
        Ok(Some(chosen.map(|model| Expert { model, thinking, temperature })))
    }

    fn reply(&self, id: &str, investigation: &Investigation) -> Value {
        let mut reply = json!({
            "status": null,
            "step_number": self.step_number,
            "total_steps": self.total_steps.max(self.step_number),
            "next_step_required": self.next_step_required,
            "continuation_id": id,
            "next_steps": null,
            "metadata": {"tool_name": Debug::NAME, "model_used": null, "provider_used": null},
            "investigation_status": {
                "files_checked": investigation.gathered(|step| &step.files_checked).len(),
                "relevant_files": investigation.gathered(|step| &step.relevant_files).len(),
                "relevant_context": investigation.gathered(|step| &step.relevant_context).len(),
                "issues_found": investigation.gathered(|step| &step.issues_found).len(),
                "images_collected": investigation.images.len(),
                "hypotheses_formed": investigation.hypotheses().count(),
                "observations": investigation.observations.len(),
                "current_confidence": investigation.confidence(),
            },
        });
        if !investigation.observations.is_empty() {
            let observations = investigation.observations.iter();
            let lines = observations.map(|it| format!("{}: {} {}", it.id, it.tool, it.subject));
            reply["observations"] = latest(lines.map(|line| clipped(&line, 100)).collect());
        }
        if self.continuation_id.is_none() && self.step_number > 1 {
            reply["note"] = "There was no continuation_id, so a new investigation began.".into();
        }
        reply
    }
}

/// Each file under one name, however it was written.
async fn existing(
    argument: &str,
    names: &[String],
    context: &ToolContext,
) -> Result<Vec<String>, ToolError> {
    let mut found = Vec::new();
    for name in names {
        let path = paths::resolve(Some(name), context);
        let read = context.files().read(&path).await;
        let is_absent =
            |kind| matches!(kind, io::ErrorKind::NotFound | io::ErrorKind::NotADirectory);
        if name.is_empty() || read.is_err_and(|error| is_absent(error.kind())) {
            return Err(ToolError::new(format!("{argument}: {name:?} does not exist.")));
        }
        found.push(path.strip_prefix(&context.project.root).unwrap_or(&path).display().to_string());
    }
    Ok(found)
}
