use async_trait::async_trait;
use girb_chat::context::frame::place;
use girb_protocol::evaluation::{Method, MethodList};
use girb_target::project::Project;
use girb_toolbox::wording::count;
use girb_toolbox::{Action, Effect, Offer, Tool, ToolContext, ToolError};
use regex::{Regex, RegexBuilder};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::support::evaluation;

/// The owners of what every object or class can do.
const UNIVERSAL_OWNERS: [&str; 5] = ["BasicObject", "Object", "Kernel", "Module", "Class"];

pub struct ListMethods;

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    expression: String,
    /// Regex on names
    pattern: Option<String>,
    #[serde(default)]
    include_inherited: bool,
}

#[async_trait]
impl Tool for ListMethods {
    type Arguments = Arguments;

    const NAME: &str = "list_methods";
    const DESCRIPTION: &str = "A value's public methods, with owners and parameters.";
    const EFFECT: Effect = Effect::Acts;
    const NEEDS_TARGET: bool = true;

    fn offer(&self, context: &ToolContext) -> Offer {
        evaluation::offer(context)
    }

    async fn action(&self, arguments: &Arguments, context: &ToolContext) -> Action {
        evaluation::action(&arguments.expression, false, context).await
    }

    async fn run(&self, arguments: Arguments, context: &ToolContext) -> Result<Value, ToolError> {
        let pattern = arguments.pattern.as_deref().filter(|pattern| !pattern.is_empty());
        let pattern = pattern.map(name_pattern).transpose()?;
        let request =
            girb_protocol::evaluation::ListMethods(evaluation::code(arguments.expression, context));
        let evaluated = context.target()?.request(request).await?;
        evaluation::result(evaluated, context, |list| {
            present(list, pattern, arguments.include_inherited, &context.project)
        })
    }

    fn summarize(&self, result: &Value) -> String {
        count(result["count"].as_u64().unwrap_or(0) as usize, "method", "methods")
    }
}

/// A name such as `[]` is not a valid pattern, and is then taken literally.
fn name_pattern(pattern: &str) -> Result<Regex, ToolError> {
    let build = |pattern: &str| RegexBuilder::new(pattern).case_insensitive(true).build();
    let built = build(pattern).or_else(|_| build(&regex::escape(pattern)));
    built.map_err(|error| ToolError::new(format!("pattern: {error}")))
}

fn present(
    list: MethodList,
    pattern: Option<Regex>,
    include_inherited: bool,
    project: &Project,
) -> Value {
    let MethodList { class, methods, instance_methods } = list;
    let is_own = |method: &Method| {
        method.owner == class
            || (method.singleton && method.owner.contains(&format!(":{class}>")))
            || method.owner.starts_with("#<Class:#<")
    };
    // Someone who looks for a name wants it wherever in the application it is defined.
    let is_wanted = |method: &Method| match &pattern {
        Some(pattern) if !pattern.is_match(&method.name) => false,
        Some(_) if !UNIVERSAL_OWNERS.contains(&method.owner.as_str()) => true,
        _ => include_inherited || is_own(method),
    };
    let mut result = json!({"class": class});
    let (mut shown, mut left_out) = (0, Vec::new());
    for (field, methods) in [("methods", &methods), ("instance_methods", &instance_methods)] {
        let (wanted, others): (Vec<_>, Vec<_>) = methods.iter().partition(|it| is_wanted(it));
        left_out.extend(others.iter().map(|method| method.owner.as_str()));
        shown += wanted.len();
        if !wanted.is_empty() {
            result[field] = by_owner(wanted, project).into();
        }
    }
    result["count"] = shown.into();
    left_out.retain(|owner| !UNIVERSAL_OWNERS.contains(owner));
    left_out.sort_unstable();
    left_out.dedup();
    if pattern.is_none() && !left_out.is_empty() {
        result["also_inherits_from"] = left_out[..left_out.len().min(20)].join(", ").into();
    }
    result
}

fn by_owner(mut methods: Vec<&Method>, project: &Project) -> Map<String, Value> {
    methods.sort_by_key(|method| (&method.owner, &method.name));
    let groups = methods.chunk_by(|left, right| left.owner == right.owner).map(|group| {
        let signatures: Vec<String> = group.iter().map(|method| entry(method, project)).collect();
        (group[0].owner.clone(), signatures.join("; ").into())
    });
    groups.collect()
}

fn entry(method: &Method, project: &Project) -> String {
    let signature = evaluation::signature(method);
    let Some(behind) = &method.behind else { return signature };
    let location = behind.location.as_ref().map(|it| format!(" at {}", place(it, project)));
    format!("{signature}{}, reached by super from {}", location.unwrap_or_default(), behind.owner)
}
