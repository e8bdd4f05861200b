//! What the tools that run Ruby code have in common.

use girb_chat::context::backtrace;
use girb_protocol::evaluation::{Code, Evaluated, Method, Stopped};
use girb_protocol::state::GetVariableClasses;
use girb_safety::{Scope, judge_ruby};
use girb_toolbox::{Action, Offer, ToolContext, ToolError};
use serde_json::{Value, json};

use super::effects;

pub fn offer(context: &ToolContext) -> Offer {
    Offer::advertised_if(context.target.is_some() || context.toolbox.serves_client())
}

pub fn code(code: String, context: &ToolContext) -> Code {
    Code { code, seconds: context.settings.eval_timeout.as_secs_f64(), at_raise: false }
}

/// The guard's scope, with the classes of the frame's variables where the target can tell them.
pub async fn scope(at_raise: bool, context: &ToolContext) -> Scope {
    let mut scope = context.scope();
    if let Some(target) = &context.target {
        let classes = target.request(GetVariableClasses { at_raise }).await;
        scope.local_classes = classes.unwrap_or_default();
    }
    scope
}

pub async fn action(code: &str, at_raise: bool, context: &ToolContext) -> Action {
    if !context.guard.may_ask() {
        return Action::harmless(code);
    }
    Action {
        risks: judge_ruby(code, &scope(at_raise, context).await),
        ..Action::harmless(code.to_owned())
    }
}

/// The value as `present` shows it, or the reason that there is none. Either way, with any output.
pub fn result<T>(
    mut evaluated: Evaluated<T>,
    context: &ToolContext,
    present: impl FnOnce(T) -> Value,
) -> Result<Value, ToolError> {
    let mut output = std::mem::take(&mut evaluated.output);
    if evaluated.effects.is_some() {
        output = effects::without_sql_log(&output);
    }
    let effects = evaluated.effects.as_ref().map(|it| effects::fields(it, &context.project));
    let with_output = |mut result: Value| {
        for (name, value) in effects.iter().flatten() {
            result[name] = value.clone();
        }
        if !output.is_empty() {
            result["output"] = output.clone().into();
        }
        result
    };
    match value_of(evaluated, context) {
        Ok(value) => Ok(with_output(present(value))),
        Err(ToolError(failure)) => Err(ToolError(with_output(failure))),
    }
}

pub fn value_of<T>(evaluated: Evaluated<T>, context: &ToolContext) -> Result<T, ToolError> {
    // The code may have rescued the exception that stopped it, and then its value misleads.
    if let Some(refusal) = evaluated.effects.and_then(|it| effects::refusal(&it, &context.project))
    {
        return Err(ToolError::new(refusal));
    }
    let message = match (evaluated.value, evaluated.stopped, &evaluated.error) {
        (Some(value), ..) => return Ok(value),
        (_, Some(Stopped::Timeout), _) => {
            let seconds = context.settings.eval_timeout.as_secs_f64();
            format!("Timed out after {seconds} s, and was stopped.")
        }
        (_, _, Some(error)) if evaluated.stopped.is_none() => {
            format!("{}: {}", error.class, error.message)
        }
        _ => "The user interrupted this call.".to_owned(),
    };
    let mut failure = json!({"error": message});
    if let Some(error) = evaluated.error.filter(|error| !error.backtrace.is_empty()) {
        failure["backtrace"] = backtrace::folded(&error.backtrace, &context.project).into();
    }
    Err(ToolError(failure))
}

/// Such as `fetch(key, default = …, strict:, &block)`.
pub fn signature(method: &Method) -> String {
    let parameters = method.parameters.iter().map(|(kind, name)| {
        // Ruby names an anonymous parameter by its sigil.
        let name = name.as_deref().filter(|name| !name.starts_with(['*', '&']));
        match (kind.as_str(), name) {
            ("req", name) => name.unwrap_or("_").to_owned(),
            ("opt", name) => format!("{} = …", name.unwrap_or("_")),
            ("rest", name) => format!("*{}", name.unwrap_or_default()),
            ("keyreq", Some(name)) => format!("{name}:"),
            ("key", Some(name)) => format!("{name}: …"),
            ("keyrest", name) => format!("**{}", name.unwrap_or_default()),
            ("nokey", _) => "**nil".to_owned(),
            (_, name) => format!("&{}", name.unwrap_or_default()),
        }
    });
    match parameters.collect::<Vec<_>>().join(", ") {
        list if list.is_empty() => method.name.clone(),
        list => format!("{}({list})", method.name),
    }
}
