//! One question: model calls and tool calls in turn, until there is an answer.

use std::sync::{Arc, Mutex};

use girb_model::{
    ErrorKind, Finish, Message, ModelError, Progress, Provider, Reply, Request, Usage,
};
use girb_toolbox::{CallSummary, Event, ToolContext};

use crate::context::ContextSource;
use crate::conversation::{Conversation, Question};
use crate::history::NO_ANSWER;

const SYSTEM_PROMPT: &str = include_str!("../prompts/system.md");
const STEP_LIMIT: &str = include_str!("../prompts/step_limit.md");
const EMPTY_REPLY: &str = include_str!("../prompts/empty_reply.md");
const MALFORMED_CALL: &str = include_str!("../prompts/malformed_call.md");

#[derive(Debug, Clone, PartialEq)]
pub enum Ending {
    Answered(String),
    /// The model gave no answer. The user has been told why.
    Unanswered,
    Interrupted,
    Failed(ModelError),
}

#[derive(Debug)]
pub struct Outcome {
    pub ending: Ending,
    /// One entry for each model call that returned.
    pub usage: Vec<Usage>,
}

/// The instructions and the tools, with no messages yet.
pub(crate) fn empty_request(context: &ToolContext) -> Request {
    let (system, tools) = (system_prompt(context), context.toolbox.advertised(context));
    Request { system, tools, ..Request::default() }
}

fn system_prompt(context: &ToolContext) -> String {
    let custom = context.settings.custom_prompt.as_ref();
    let custom = custom.map(|custom| format!("\nThe user's own instructions:\n{custom}"));
    format!("{SYSTEM_PROMPT}{}{}", context.toolbox.prompt(context), custom.unwrap_or_default())
}

/// The sum of several calls. Its cost is unknown if that of any call is.
pub fn total_usage(calls: &[Usage]) -> Usage {
    Usage {
        input_tokens: calls.iter().map(|call| call.input_tokens).sum(),
        cached_tokens: calls.iter().map(|call| call.cached_tokens).sum(),
        output_tokens: calls.iter().map(|call| call.output_tokens).sum(),
        cost_usd: calls.iter().map(|call| call.cost_usd).sum(),
    }
}

/// Adds `question` to the conversation and answers it. `sources` may ask for more work.
pub async fn run(
    context: &ToolContext,
    model: &dyn Provider,
    conversation: &mut Conversation,
    question: impl Into<Question>,
    sources: &[Arc<dyn ContextSource>],
) -> Outcome {
    conversation.begin(question.into(), model.info(), context);
    let mut turn = Turn {
        context,
        model,
        conversation,
        sources,
        findings: Vec::new(),
        usage: Vec::new(),
        streamed: Mutex::default(),
        is_refused: false,
    };
    let ending = turn.take_steps().await;
    turn.close(&ending);
    if turn.is_refused {
        turn.conversation.withdraw_refused(context);
    }
    Outcome { ending, usage: turn.usage }
}

struct Turn<'a> {
    context: &'a ToolContext,
    model: &'a dyn Provider,
    conversation: &'a mut Conversation,
    sources: &'a [Arc<dyn ContextSource>],
    findings: Vec<CallSummary>,
    usage: Vec<Usage>,
    /// The text of the model call in progress.
    streamed: Mutex<String>,
    is_refused: bool,
}

impl Turn<'_> {
    async fn take_steps(&mut self) -> Ending {
        let max_steps = self.context.settings.max_steps;
        let mut nudged = false;
        for step in 1..=max_steps {
            let is_last = step == max_steps;
            if is_last && step > 1 {
                self.warn(format!("reached the limit of {max_steps} model calls; summing up"));
                self.conversation.push(Message::user(STEP_LIMIT.trim_end()));
            }
            let Reply { mut message, finish, .. } = match self.call_model(is_last).await {
                Ok(reply) => reply,
                Err(ending) => return ending,
            };
            if is_last && !message.calls.is_empty() {
                // Some servers ignore the ban. What is replayed would still name the calls.
                (message.calls, message.replay) = (Vec::new(), None);
            }
            let (text, calls) = (message.text.trim().to_owned(), message.calls.clone());
            if !text.is_empty() || !calls.is_empty() {
                self.conversation.push(Message::Assistant(message));
            }
            if !calls.is_empty() {
                // A call may end the process.
                self.conversation.save(self.context);
                let toolbox = &self.context.toolbox;
                let (results, summaries) = toolbox.call_all(&calls, self.context).await;
                self.conversation.push(Message::Tool { results });
                self.conversation.save(self.context);
                self.findings.extend(summaries.into_iter().filter(|summary| !summary.failed));
                if self.context.cancel.is_cancelled() {
                    return Ending::Interrupted;
                }
                continue;
            }
            self.is_refused = matches!(finish, Finish::Refused(_));
            let may_nudge = !(nudged || is_last || self.is_refused);
            let unfinished = || self.sources.iter().find_map(|source| source.unfinished());
            match nudge_for(&finish, &text).or_else(unfinished).filter(|_| may_nudge) {
                Some(nudge) => self.conversation.push(Message::user(nudge.trim_end())),
                None => return self.conclude(finish, text),
            }
            nudged = true;
        }
        Ending::Unanswered
    }

    /// Compacts first if the conversation is over its budget, and again if the provider finds it too long.
    async fn call_model(&mut self, forbid_tool_calls: bool) -> Result<Reply, Ending> {
        let (context, model) = (self.context, self.model);
        let frame = Request { forbid_tool_calls, ..empty_request(context) };
        let mut is_retry = false;
        loop {
            let room = self.conversation.room(&frame, model.info(), context);
            if is_retry || self.conversation.history.size() > room {
                let compaction = self.conversation.compact(room, model, context);
                let usage = context.cancel.run_until_cancelled(compaction).await;
                self.usage.extend(usage.ok_or(Ending::Interrupted)?);
            }
            let messages = self.conversation.messages();
            match self.send(Request { messages, ..frame.clone() }).await {
                Err(Ending::Failed(error)) if error.kind == ErrorKind::ContextOverflow => {
                    let can_shrink = self.conversation.lower_ceiling(model.info());
                    if is_retry && !can_shrink {
                        return Err(Ending::Failed(error));
                    }
                    is_retry = true;
                }
                outcome => return outcome,
            }
        }
    }

    async fn send(&mut self, request: Request) -> Result<Reply, Ending> {
        let context = self.context;
        let request = context.gate().pass(request);
        context.diagnose(|| {
            format!(
                "request to {} with {} messages",
                self.model.info().id(),
                request.messages.len()
            )
        });
        context.emit(Event::Waiting);
        let on_progress = |progress| self.report(progress);
        let call = context.cancel.run_until_cancelled(self.model.complete(&request, &on_progress));
        let reply = call.await.filter(|_| !context.cancel.is_cancelled());
        let reply = reply.ok_or(Ending::Interrupted)?.map_err(Ending::Failed)?;
        context.diagnose(|| format!("reply: {:?}, {:?}", reply.finish, reply.usage));
        self.streamed.lock().expect("not poisoned").clear();
        self.usage.push(reply.usage);
        Ok(reply)
    }

    fn report(&self, progress: Progress) {
        let mut streamed = self.streamed.lock().expect("not poisoned");
        self.context.emit(match progress {
            Progress::Text(text) => {
                streamed.push_str(&text);
                Event::Text(text)
            }
            Progress::Retrying { reason, delay } => {
                streamed.clear();
                Event::Retrying { reason, delay }
            }
        });
    }

    fn conclude(&self, finish: Finish, text: String) -> Ending {
        let shortfall = finish.shortfall();
        match (finish, &shortfall) {
            (Finish::Refused(reason), _) => self.warn(format!(
                "the model declined: {}. This question is left out of later requests",
                reason.trim_end_matches('.')
            )),
            (Finish::MalformedCall, _) => {
                self.warn("the model's tool calls could not be parsed".into())
            }
            (_, Some(shortfall)) => self.warn(format!("the answer {shortfall}")),
            _ if text.is_empty() => self.warn("the model gave no answer".into()),
            _ => {}
        }
        match shortfall {
            _ if text.is_empty() => Ending::Unanswered,
            // The warning is gone when the answer is read from a file, a report or by another model.
            Some(shortfall) => Ending::Answered(format!("{text}\n\n(This answer {shortfall}.)")),
            None => Ending::Answered(text),
        }
    }

    fn close(&mut self, ending: &Ending) {
        let note = match ending {
            Ending::Answered(answer) => {
                self.conversation.conclude(answer.clone());
                return self.conversation.save(self.context);
            }
            Ending::Failed(_) if self.usage.is_empty() => {
                return self.conversation.withdraw_question();
            }
            Ending::Failed(_) | Ending::Unanswered => NO_ANSWER,
            Ending::Interrupted => {
                let findings = std::mem::take(&mut self.findings);
                self.context.emit(Event::Interrupted { findings });
                "(The user interrupted here.)"
            }
        };
        let streamed = self.streamed.get_mut().expect("not poisoned");
        self.conversation.close_turn(format!("{streamed}\n{note}").trim_start().to_owned());
        self.conversation.save(self.context);
    }

    fn warn(&self, message: String) {
        self.context.emit(Event::Warning(message));
    }
}

/// What to tell a model whose reply is neither an answer nor a usable call.
fn nudge_for(finish: &Finish, text: &str) -> Option<&'static str> {
    match finish {
        Finish::MalformedCall => Some(MALFORMED_CALL),
        Finish::Complete if text.is_empty() => Some(EMPTY_REPLY),
        _ => None,
    }
}
