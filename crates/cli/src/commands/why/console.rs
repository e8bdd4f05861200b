//! `girb why --console`: a prompt in the frame that failed.

use girb_protocol::console::Stream;
use girb_protocol::debugger::Typed;
use girb_protocol::evaluation::{Code, Evaluate};
use girb_protocol::state::TakeSnapshot;
use girb_target::placement::is_valid_ruby;
use girb_target::project::Project;
use girb_target::{Target, TargetError};
use nix::sys::signal::Signal;

use super::inquiry::Inquiry;
use super::running::Signals;
use crate::screen::{Editor, Entry, Surface};

const PROMPT: &str = "(girb) ";
const MORE_PROMPT: &str = "     * ";
const LEAVING: [&str; 4] = ["exit", "quit", "exit!", "continue"];
/// A person stops their own code with Ctrl+C.
const SECONDS: f64 = 86_400.0;

pub async fn converse(inquiry: &mut Inquiry, may_ask: bool, signals: &mut Signals) {
    let Some(target) = inquiry.postmortem.target().await else {
        return say(
            inquiry,
            "There is no prompt, as no Ruby process ended with an exception or a failed test.",
        );
    };
    let outcome = async {
        say(inquiry, &greeting(&target).await?);
        let mut editor = Editor::new(inquiry.stdio.clone());
        while let Some(line) = read(&mut editor, signals).await {
            match target.request(Typed { line: line.clone() }).await? {
                Some(question) if may_ask => drop(inquiry.ask(&question, signals).await),
                Some(_) => say(inquiry, "girb: qq is off under --no-model."),
                None => {
                    let text = evaluate(line, &target, inquiry, signals).await?;
                    say(inquiry, &text);
                }
            }
        }
        Ok::<_, TargetError>(())
    };
    if let Err(error) = outcome.await {
        say(inquiry, &format!("girb: {error}"));
    }
}

async fn greeting(target: &Target) -> Result<String, TargetError> {
    let snapshot = target.request(TakeSnapshot {}).await?;
    let error = snapshot.failure.as_ref().and_then(|failure| failure.errors.first());
    let place = match error.and_then(|error| error.frames.last()) {
        None => "The frame that failed was not kept, so this is the top level.".to_owned(),
        Some(frame) => {
            let project = Project::around(std::env::current_dir().unwrap_or_default());
            let state = &snapshot.state;
            let variables = state.locals.iter().chain(&state.instance_variables);
            let names: Vec<&str> = variables.map(|variable| &*variable.name).collect();
            let with = if names.is_empty() {
                String::new()
            } else {
                format!(", with {}", names.join(", "))
            };
            format!("At {}:{}{with}.", project.display(&frame.location.file), frame.location.line)
        }
    };
    Ok(format!("{place}\nType Ruby, `qq QUESTION` or `exit`."))
}

/// Ruby that is not complete goes on in the next line, up to an empty one. `None` ends the console.
async fn read(editor: &mut Editor, signals: &mut Signals) -> Option<String> {
    let mut code = String::new();
    while signals.last.is_none_or(|signal| signal == Signal::SIGINT) {
        let entry = tokio::select! {
            entry = editor.read(if code.is_empty() { PROMPT } else { MORE_PROMPT }) => entry,
            _ = signals.next() => Entry::Interrupted,
        };
        let line = match entry {
            Entry::Line(line) => line.trim_end().to_owned(),
            Entry::Interrupted => {
                code.clear();
                continue;
            }
            Entry::End => break,
        };
        if code.is_empty() && LEAVING.contains(&line.trim()) {
            break;
        }
        code += &line;
        let is_question = code.split_whitespace().next() == Some("qq");
        if !code.is_empty() && (line.is_empty() || is_question || is_valid_ruby(&code)) {
            return Some(code);
        }
        code.extend((!code.is_empty()).then_some('\n'));
    }
    None
}

async fn evaluate(
    code: String,
    target: &Target,
    inquiry: &Inquiry,
    signals: &mut Signals,
) -> Result<String, TargetError> {
    let request = target.request(Evaluate(Code { code, seconds: SECONDS, at_raise: false }));
    let (mut request, mut interrupted) = (Box::pin(request), false);
    let evaluated = loop {
        tokio::select! {
            evaluated = &mut request => break evaluated?,
            _ = signals.next() => {
                if std::mem::replace(&mut interrupted, true) {
                    return Err(TargetError::Refused("the code does not stop".to_owned()));
                }
                inquiry.postmortem.interrupt();
            }
        }
    };
    let outcome = match (evaluated.value, evaluated.error.filter(|_| evaluated.stopped.is_none())) {
        (Some(evaluation), _) => format!("=> {}", evaluation.value.text),
        (None, Some(error)) => format!("{}: {}", error.class, error.message),
        (None, None) => "Interrupted.".to_owned(),
    };
    Ok(evaluated.output.lines().chain([&*outcome]).collect::<Vec<_>>().join("\n"))
}

fn say(inquiry: &Inquiry, text: &str) {
    for line in text.lines() {
        inquiry.stdio.write(&format!("{}\n", girb_terminal::visible(line)), Stream::Stdout);
    }
}
