use async_trait::async_trait;
use girb_chat::context::frame::place;
use girb_protocol::rails_requests::{Declaration, DescribeModel, ModelFacts};
use girb_protocol::state::Location;
use girb_safety::cutting::clipped;
use girb_target::project::Project;
use girb_toolbox::wording::count;
use girb_toolbox::{Action, Effect, Offer, Tool, ToolContext, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::declarations::{Macro, macros_of};
use crate::support::evaluation;

const MAX_SCOPE_BYTES: usize = 200;

/// The girb gem has the same tool under a second name, which is accepted and not advertised.
pub struct ModelInfo<const LEGACY: bool>;

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    model_name: String,
}

#[async_trait]
impl<const LEGACY: bool> Tool for ModelInfo<LEGACY> {
    type Arguments = Arguments;

    const NAME: &'static str = if LEGACY { "model_info" } else { "rails_model_info" };
    const DESCRIPTION: &'static str = "A model's columns, indexes, associations, validations, \
        callbacks, enums and scopes, with their lines.";
    const EFFECT: Effect = Effect::Reads;
    const NEEDS_TARGET: bool = true;

    fn offer(&self, context: &ToolContext) -> Offer {
        match super::offer(context) {
            Offer::Advertised if LEGACY => Offer::Hidden,
            offer => offer,
        }
    }

    async fn action(&self, arguments: &Arguments, _context: &ToolContext) -> Action {
        Action::harmless(&arguments.model_name)
    }

    async fn run(&self, arguments: Arguments, context: &ToolContext) -> Result<Value, ToolError> {
        let name = arguments.model_name.trim().to_owned();
        let request = DescribeModel { name, seconds: super::seconds(context) };
        let facts = evaluation::value_of(context.target()?.request(request).await?, context)?;
        let macros = macros_of(&facts.files, context).await;
        Ok(present(facts, &macros, &context.project))
    }

    fn summarize(&self, result: &Value) -> String {
        let columns = result["columns"].as_array().map_or(0, Vec::len);
        result["problem"]
            .as_str()
            .map_or_else(|| count(columns, "column", "columns"), str::to_owned)
    }
}

fn present(facts: ModelFacts, macros: &[Macro], project: &Project) -> Value {
    let located = |text: String, location: Option<&Location>| match location {
        Some(location) => format!("{text} ({})", place(location, project)),
        None => text,
    };
    let listed = |declarations: &[Declaration]| -> Vec<String> {
        let line = |it| located(text_of(it), declaring(it, macros).map(|found| &found.location));
        declarations.iter().map(line).collect()
    };
    // Rails adds callbacks of its own for every association.
    let callbacks = facts.callbacks.iter().filter_map(|callback| {
        let library = callback.location.as_ref().and_then(|it| project.library_of(&it.file));
        let text = format!("{} {}", callback.event.as_deref()?, callback.name);
        let is_internal = library.is_some_and(|name| name.starts_with("activerecord-"));
        (!is_internal).then(|| located(text, callback.location.as_ref()))
    });
    let is_enum_scope = |name: &str| {
        let values = facts.enums.iter().flat_map(|it| it.options.split('"').skip(1).step_by(2));
        values.into_iter().any(|value| name.contains(value))
    };
    let scopes = facts.scopes.iter().filter_map(|name| {
        let Some(found) = macros.iter().find(|it| it.name == "scope" && it.mentions(name)) else {
            return (!is_enum_scope(name)).then(|| format!("scope :{name}"));
        };
        let source = found.source.split_whitespace().collect::<Vec<_>>().join(" ");
        Some(located(clipped(&source, MAX_SCOPE_BYTES), Some(&found.location)))
    });
    let file = facts.files.first().map(|file| project.display(file));
    let mut result = json!({
        "model": facts.name,
        "file": file,
        "table": facts.table,
        "problem": facts.problem,
        "columns": facts.columns,
        "indexes": facts.indexes,
        "associations": listed(&facts.associations),
        "validations": listed(&facts.validations),
        "callbacks": callbacks.collect::<Vec<_>>(),
        "enums": listed(&facts.enums),
        "scopes": scopes.collect::<Vec<_>>(),
    });
    result.as_object_mut().expect("an object").retain(|_, value| !value.is_null());
    result
}

fn text_of(declaration: &Declaration) -> String {
    let Declaration { kind, names, options } = declaration;
    let names = names.iter().map(|name| format!(":{name}"));
    let arguments: Vec<_> = names.chain([options.clone()]).filter(|it| !it.is_empty()).collect();
    format!("{kind} {}", arguments.join(", ")).trim_end().to_owned()
}

/// `presence` may come from `validates`, `validates_presence_of` or, with neither, `belongs_to`.
fn declaring<'a>(declaration: &Declaration, macros: &'a [Macro]) -> Option<&'a Macro> {
    let Declaration { kind, names, .. } = declaration;
    let name = names.first()?;
    let mut about = macros.iter().filter(|it| it.mentions(name));
    let exact = about.clone().find(|it| it.name.contains(kind) || it.mentions(kind));
    exact.or_else(|| about.find(|it| it.name == "belongs_to" || it.name.starts_with("has_")))
}
