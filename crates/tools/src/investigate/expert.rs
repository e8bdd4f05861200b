//! The second opinion: which model gives it, what that model is sent, and what it said.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use girb_chat::turn::total_usage;
use girb_chat::{BYTES_PER_TOKEN, DEFAULT_BUDGET_TOKENS};
use girb_model::{ErrorKind, Message, ModelError, Provider, Request, Thinking, Usage};
use girb_safety::judge_read;
use girb_target::files::numbered_lines;
use girb_toolbox::{Event, Models, ToolContext};
use serde_json::{Value, json};

use super::expert_prompt::{File, case_text};
use super::investigation::Investigation;
use crate::support::paths;

const PROMPT: &str = include_str!("../../prompts/expert.md");
pub(crate) const FILES_REQUIRED: &str = "files_required_to_continue";
const AUTO: &str = "auto";
const MAX_CALLS: usize = 5;
const MAX_FILES_OF_FOLDER: usize = 20;
const MAX_NAMED_MODELS: usize = 20;
const SMALLEST_BUDGET: usize = 2000;

pub(crate) struct Expert {
    pub model: Arc<dyn Provider>,
    pub thinking: Option<Thinking>,
    pub temperature: Option<f64>,
}

pub(crate) enum Verdict {
    Analysis(Value),
    /// The expert's own request, for files that girb may not or cannot read.
    NeedsFiles(Value),
}

/// The model called `name`, or else the configured expert, or else the main model.
pub(crate) async fn choose(
    name: Option<&str>,
    models: &Models,
    context: &ToolContext,
) -> Result<Arc<dyn Provider>, ModelError> {
    let configured = context.settings.expert_model.as_deref();
    let name = name.or(configured);
    if !name.is_some_and(|name| name.eq_ignore_ascii_case(AUTO)) {
        return models.connect(name, context).await;
    }
    // Nothing is known of the strength of models on a server of one's own.
    let strongest = context.settings.selection.strongest();
    models.connect(strongest.as_deref().or(configured.filter(|name| *name != AUTO)), context).await
}

/// A sentence that lists what the argument `model` can be.
pub(crate) async fn available(models: &Models, context: &ToolContext) -> String {
    let listed = girb_model::listing(&context.settings.selection).await.models;
    let mut names: Vec<String> = listed.iter().map(|model| model.info.id()).collect();
    let main = models.connect(None, context).await.ok().map(|model| model.info().id());
    if let Some(main) = main.filter(|main| !names.contains(main)) {
        names.insert(0, main);
    }
    names.truncate(MAX_NAMED_MODELS);
    if names.is_empty() {
        return "No model is available: leave `model` out to end without a second opinion.".into();
    }
    format!("Available: {}, or auto.", names.join(", "))
}

impl Expert {
    pub async fn consult(
        &self,
        investigation: &Investigation,
        context: &ToolContext,
    ) -> Result<Verdict, ModelError> {
        let mut usage = Vec::new();
        let verdict = self.converse(investigation, context, &mut usage).await;
        if !usage.is_empty() {
            let model = self.model.info().id();
            context.emit(Event::Spent { model, usage: total_usage(&usage) });
        }
        verdict
    }

    /// Each call stands alone, so that files that the expert asked for fit in the same budget.
    async fn converse(
        &self,
        investigation: &Investigation,
        context: &ToolContext,
        usage: &mut Vec<Usage>,
    ) -> Result<Verdict, ModelError> {
        let mut files = Vec::new();
        for name in investigation.gathered(|step| &step.relevant_files).into_iter().rev() {
            files.extend(relevant(name, context).await);
        }
        let mut budget = self.budget(context);
        let mut calls = 0;
        loop {
            calls += 1;
            let text = case_text(investigation, &files, budget);
            let size = text.len();
            let reply = match self.ask(text, investigation, context, usage).await {
                Err(error) if error.kind == ErrorKind::ContextOverflow && calls < MAX_CALLS => {
                    budget = size.min(budget) / 2;
                    continue;
                }
                reply => parsed(&reply?),
            };
            if reply["status"] != FILES_REQUIRED {
                return Ok(Verdict::Analysis(reply));
            }
            let supplied = requested(&reply, &files, context).await;
            if supplied.is_empty() || calls == MAX_CALLS {
                return Ok(Verdict::NeedsFiles(reply));
            }
            files.splice(..0, supplied);
        }
    }

    async fn ask(
        &self,
        text: String,
        investigation: &Investigation,
        context: &ToolContext,
        usage: &mut Vec<Usage>,
    ) -> Result<String, ModelError> {
        let images = investigation.images.iter().map(|saved| saved.image.clone()).collect();
        let request = Request {
            system: PROMPT.to_owned(),
            messages: vec![Message::User { text, images }],
            temperature: self.temperature,
            thinking: self.thinking,
            ..Request::default()
        };
        context.emit(Event::Waiting);
        let reply = self.model.complete(&context.gate().pass(request), &|_| {}).await?;
        usage.push(reply.usage);
        Ok(reply.whole_text()?.to_owned())
    }

    fn budget(&self, context: &ToolContext) -> usize {
        // The rest of the window is for images, thinking and the reply.
        let window = self.model.info().context_tokens.map_or(u64::MAX, |tokens| tokens / 5 * 3);
        let tokens = context.settings.context_tokens.unwrap_or(DEFAULT_BUDGET_TOKENS).min(window);
        let bytes = (tokens as usize).saturating_mul(BYTES_PER_TOKEN);
        bytes.saturating_sub(PROMPT.len()).max(SMALLEST_BUDGET)
    }
}

/// A file that a step named, or the first files of a folder. The guard has allowed it.
async fn relevant(name: &str, context: &ToolContext) -> Vec<File> {
    let path = paths::resolve(Some(name), context);
    let mut paths = vec![path.clone()];
    if path.is_dir() {
        let found = context.files().find("*", &path, MAX_FILES_OF_FOLDER).await;
        paths = found.map(|found| found.items).unwrap_or_default();
    }
    let mut files = Vec::new();
    for path in paths {
        let unreadable = |error| (context.project.display(&path), format!("[unreadable: {error}]"));
        files.push(read(&path, context).await.unwrap_or_else(unreadable));
    }
    files
}

/// The files of the project and its gems that the expert wants and does not have yet.
async fn requested(request: &Value, known: &[File], context: &ToolContext) -> Vec<File> {
    let names = request["files_needed"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let mut supplied: Vec<File> = Vec::new();
    for name in names.take(MAX_FILES_OF_FOLDER) {
        for path in candidates(name, context).await {
            if judge_read(&path, &context.scope()).is_none()
                && let Ok(file) = read(&path, context).await
                && known.iter().chain(&supplied).all(|(name, _)| *name != file.0)
            {
                supplied.push(file);
            }
        }
    }
    supplied
}

/// The expert has not seen the project's layout, so it may give a bare name, a folder or a glob.
async fn candidates(name: &str, context: &ToolContext) -> Vec<PathBuf> {
    let path = paths::resolve(Some(name), context);
    if path.is_file() || judge_read(&path, &context.scope()).is_some() {
        return vec![path];
    }
    let (pattern, folder) =
        if path.is_dir() { ("*", &path) } else { (name, &context.project.root) };
    let found = context.files().find(pattern, folder, MAX_FILES_OF_FOLDER).await;
    found.map(|found| found.items).unwrap_or_default()
}

async fn read(path: &Path, context: &ToolContext) -> std::io::Result<File> {
    let text = context.files().read_text(path).await?;
    let gate = context.gate();
    gate.learn_file(path, &text);
    let lines = gate.redact(&numbered_lines(&text, 1, 1..=usize::MAX, None));
    Ok((context.project.display(path), lines))
}

/// Models put a fence or a sentence around their JSON. Prose that only quotes an object is raw.
fn parsed(reply: &str) -> Value {
    let whole = serde_json::from_str(reply).ok().filter(Value::is_object);
    let mut inner = reply.match_indices('{').take(50).filter_map(|(start, _)| {
        serde_json::Deserializer::from_str(&reply[start..]).into_iter::<Value>().next()?.ok()
    });
    let is_analysis = |value: &Value| {
        let statuses = ["analysis_complete", "no_bug_found", FILES_REQUIRED];
        value["hypotheses"].is_array() || statuses.iter().any(|status| value["status"] == *status)
    };
    let analysis = whole.or_else(|| inner.find(is_analysis));
    let mut analysis = analysis.unwrap_or_else(|| json!({"raw_analysis": reply.trim()}));
    if analysis["status"].is_null() {
        analysis["status"] = "analysis_complete".into();
    }
    analysis
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_is_found_inside_a_fence_and_prose() {
        let reply = "About {x}:\n```json\n{\"status\": \"no_bug_found\", \"extra\": 1}\n```\nBye }";
        assert_eq!(parsed(reply), json!({"status": "no_bug_found", "extra": 1}));
    }

    #[test]
    fn prose_that_quotes_an_object_is_raw() {
        let reply = r#"The API returns {"status": "ok"} here."#;
        assert_eq!(parsed(reply)["raw_analysis"], reply);
        assert_eq!(parsed("[1]")["raw_analysis"], "[1]");
    }
}
