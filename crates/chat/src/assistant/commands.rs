//! What `qq` does by itself, without asking a model.

use girb_model::{Message, Request};
use girb_toolbox::wording::count;
use girb_toolbox::{Event, ToolContext, describe_usage};

use super::session_commands::SessionCommand;
use super::{AskError, Assistant};
use crate::context::ProgramState;
use crate::turn;

const HELP: &str = "\
qq QUESTION       Ask. So does QUESTION, then Ctrl+Space
qq                Explain the last exception, or else the current stop
qq /context       Show what the next question would send
qq /usage         Show tokens and cost so far
qq /model [NAME]  Show the model, or switch to another
qq session status Show where this conversation is saved; also list, and clear
Ctrl+C            Stop the assistant";

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Command<'a> {
    Help,
    Context,
    Usage,
    Model(Option<&'a str>),
    Session(SessionCommand),
    Unknown(&'a str),
}

impl<'a> Command<'a> {
    /// `None` for a question, which may well start with a slash: `/users returns 500, why?`.
    pub fn parse(input: &'a str) -> Option<Command<'a>> {
        let words: Vec<&str> = input.split_whitespace().take(3).collect();
        let is_word = |name: &str| name.chars().all(|letter| letter.is_ascii_alphabetic());
        match words[..] {
            ["/help" | "help"] => Some(Command::Help),
            ["/context"] => Some(Command::Context),
            ["/usage"] => Some(Command::Usage),
            ["/model"] => Some(Command::Model(None)),
            ["/model", name] => Some(Command::Model(Some(name))),
            ["session"] | ["session", "status"] => Some(Command::Session(SessionCommand::Status)),
            ["session", "list"] => Some(Command::Session(SessionCommand::List)),
            ["session", "clear"] => Some(Command::Session(SessionCommand::Clear)),
            [word] if word.strip_prefix('/').is_some_and(is_word) => Some(Command::Unknown(word)),
            _ => None,
        }
    }

    pub async fn run(
        self,
        assistant: &mut Assistant,
        context: ToolContext,
    ) -> Result<(), AskError> {
        let event = match self {
            Command::Help => report("Asking girb", HELP),
            Command::Context => return show_context(assistant, context).await,
            Command::Usage => usage(assistant),
            Command::Model(name) => {
                let model = assistant
                    .models
                    .connect(name.or(assistant.chosen_model.as_deref()), &context)
                    .await?;
                if let Some(name) = name {
                    assistant.chosen_model = Some(name.to_owned());
                }
                Event::Notice(format!("The model is {}.", model.info().id()))
            }
            Command::Session(command) => command.run(&mut assistant.conversation, &context),
            Command::Unknown(word) => {
                Event::Error(format!("there is no command {word}; qq /help lists them"))
            }
        };
        context.emit(event);
        Ok(())
    }
}

fn report(title: &str, body: &str) -> Event {
    Event::Report { title: title.to_owned(), body: body.trim_end().to_owned() }
}

fn usage(assistant: &Assistant) -> Event {
    if assistant.spending.is_empty() {
        return Event::Notice("No model has been called yet.".to_owned());
    }
    let lines = assistant.spending.iter().map(|spending| {
        let calls = count(spending.calls, "call", "calls");
        format!("{} · {calls} · {}", spending.model, describe_usage(&spending.usage))
    });
    report("Used so far", &lines.collect::<Vec<_>>().join("\n"))
}

async fn show_context(assistant: &mut Assistant, mut context: ToolContext) -> Result<(), AskError> {
    let state = ProgramState::gather(&assistant.sources, &context).await?;
    // Which tools are offered can depend on the model, but the rest is worth seeing without one.
    context.model =
        assistant.models.connect(assistant.chosen_model.as_deref(), &context).await.ok();
    assistant.catch_up(&context);
    let model = context.model.as_ref().map(|model| model.info().clone()).unwrap_or_default();
    assistant.conversation.hand_to(&model, &context);
    let show = |title: &str, body: &str| context.emit(report(title, body));
    let frame = turn::empty_request(&context);
    let messages = assistant.conversation.messages();
    let request = context.gate().pass(Request { messages, ..frame.clone() });
    show("System prompt", &request.system);
    let tools = request
        .tools
        .iter()
        .map(|tool| format!("{}: {} {}", tool.name, tool.description, tool.parameters));
    show("Tools", &tools.collect::<Vec<_>>().join("\n"));
    for message in &request.messages {
        match message {
            Message::User { text, .. } => show("User", text),
            Message::Assistant(message) => {
                let calls = message.calls.iter();
                let calls = calls.map(|call| format!("\n{} {}", call.name, call.arguments));
                show("Assistant", (message.text.clone() + &calls.collect::<String>()).trim());
            }
            Message::Tool { results } => results.iter().for_each(|result| {
                show(&format!("Result of {}", result.name), &result.content.to_string());
            }),
        }
    }
    let next = assistant.state_prompt(&state, &context);
    show("With the next question", &next);
    let room = assistant.conversation.room(&frame, &model, &context);
    if assistant.conversation.history.size_with(next) > room {
        let note = "This is over the budget. It will be shortened, and the state sent afresh.";
        context.emit(Event::Notice(note.to_owned()));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_may_start_with_a_slash() {
        assert_eq!(Command::parse("/users returns 500, why?"), None);
        assert_eq!(Command::parse("/a+b/"), None);
        assert_eq!(Command::parse("session clear fails, why?"), None);
        assert_eq!(Command::parse("/model  ollama/x"), Some(Command::Model(Some("ollama/x"))));
        assert_eq!(Command::parse("/modle"), Some(Command::Unknown("/modle")));
    }
}
