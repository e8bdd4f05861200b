//! Checks that the model answers, calls a tool and takes its result. Nothing of the project is sent.

use std::sync::Arc;

use girb_model::{
    ErrorKind, Message, ModelError, Provider, Request, Selection, ToolResult, ToolSpec,
};
use girb_safety::gate::Gate;
use girb_target::girbrc_host;
use girb_toolbox::RubyProvider;
use girb_toolbox::settings::Settings;
use serde_json::json;

use super::Finding;

const PROMPT: &str = include_str!("tool_call.md");
const TOOL: &str = "get_code_word";

pub async fn check(settings: &Settings, gate: &Gate, report: &mut impl FnMut(Finding)) {
    match connect(settings).await {
        Ok(model) => converse(&*model, gate, report).await,
        Err(error) => report(fault("Model", &error)),
    }
    // These are not called, but a wrong name or a missing key shows without that.
    for (setting, name) in
        [("expert_model", &settings.expert_model), ("fast_model", &settings.fast_model)]
    {
        let Some(name) = name.as_ref().filter(|name| *name != "auto") else { continue };
        let selection = Selection { model: Some(name.clone()), ..settings.selection.clone() };
        if let Err(error) = girb_model::connect(&selection).await {
            let detail = format!("{setting}: {error}");
            report(Finding::fault("Model", detail, "Mend that, or leave the setting out."));
        }
    }
}

async fn connect(settings: &Settings) -> Result<Arc<dyn Provider>, ModelError> {
    let Some(class) = &settings.ruby_provider else {
        return Ok(girb_model::connect(&settings.selection).await?.provider);
    };
    let host =
        std::env::current_dir().and_then(|directory| girbrc_host::start_if_needed(&directory));
    let problem = || ModelError::new(ErrorKind::Configuration, format!("{class} was not loaded."));
    Ok(Arc::new(RubyProvider::new(class, host.ok().flatten().ok_or_else(problem)?)))
}

async fn converse(model: &dyn Provider, gate: &Gate, report: &mut impl FnMut(Finding)) {
    let tools = [ToolSpec {
        name: TOOL.to_owned(),
        description: "Returns the code word.".to_owned(),
        parameters: json!({"type": "object", "properties": {}}),
    }];
    let reply_to = async |messages: &[Message]| {
        let (system, messages, tools) = (PROMPT.to_owned(), messages.to_vec(), tools.to_vec());
        let request = gate.pass(Request { system, messages, tools, ..Request::default() });
        model.complete(&request, &|_| {}).await.map(|reply| reply.message)
    };
    let question = Message::user(PROMPT);
    let reply = match reply_to(std::slice::from_ref(&question)).await {
        Ok(reply) => reply,
        Err(error) => return report(fault("Model", &error)),
    };
    report(Finding::good("Model", format!("{} answers", model.info().id())));
    if !reply.calls.iter().any(|call| call.name == TOOL) {
        let remedy = "girb needs tool calls to look at a program. Set GIRB_MODEL to a model that \
                      makes them; `girb models` lists some.";
        return report(Finding::fault("Tool call", "the model did not call the tool", remedy));
    }
    let results = reply.calls.iter().map(|call| ToolResult {
        id: call.id.clone(),
        name: call.name.clone(),
        content: json!({"word": "ruby"}),
        is_error: false,
    });
    let results = Message::Tool { results: results.collect() };
    report(match reply_to(&[question, Message::Assistant(reply), results]).await {
        Ok(_) => Finding::good("Tool call", "the model called a tool and took its result"),
        Err(error) => fault("Tool call", &error),
    });
}

fn fault(subject: &'static str, error: &ModelError) -> Finding {
    let remedy = match error.kind {
        ErrorKind::NotConfigured => {
            "Export one of these keys. `girb why` works without a model, and \
             `girb doctor --no-model` leaves this check out."
        }
        ErrorKind::Configuration => "Correct it in .girbrc or the environment.",
        ErrorKind::Authentication => "Set a key that this provider accepts.",
        ErrorKind::UnknownModel => "Set GIRB_MODEL to one of those that `girb models` lists.",
        ErrorKind::Quota => "Add credit to the account, or use another provider.",
        ErrorKind::Unavailable => "Check the server's address, the network and any proxy.",
        ErrorKind::ContextOverflow | ErrorKind::Rejected => {
            "Check that this model and its server take tool calls, or set GIRB_MODEL to another."
        }
    };
    Finding::fault(subject, &error.message, remedy)
}
