use std::sync::Arc;

use async_trait::async_trait;
use girb_model::ListedModel;
use girb_toolbox::arguments::NoArguments;
use girb_toolbox::wording::count;
use girb_toolbox::{Action, Effect, Models, Offer, Tool, ToolContext, ToolError};
use serde_json::{Value, json};

/// OpenRouter and some local servers have hundreds.
const MAX_MODELS: usize = 60;

pub struct ListModels(pub Arc<Models>);

#[async_trait]
impl Tool for ListModels {
    type Arguments = NoArguments;

    const NAME: &str = "listmodels";
    const DESCRIPTION: &str = "The models configured for second opinions, strongest first.";
    const EFFECT: Effect = Effect::Reads;

    fn offer(&self, context: &ToolContext) -> Offer {
        Offer::advertised_if(context.toolbox.serves_client())
    }

    async fn action(&self, _arguments: &NoArguments, _context: &ToolContext) -> Action {
        Action::default()
    }

    async fn run(
        &self,
        _arguments: NoArguments,
        context: &ToolContext,
    ) -> Result<Value, ToolError> {
        let settings = &context.settings;
        let (listing, main) =
            tokio::join!(girb_model::listing(&settings.selection), self.0.connect(None, context));
        let models: Vec<Value> = listing.models.iter().take(MAX_MODELS).map(described).collect();
        let mut problems: Vec<String> = listing.errors.into_iter().map(|it| it.message).collect();
        problems.extend(main.as_ref().err().map(|error| error.message.clone()));
        problems.dedup();
        Ok(without_nulls(json!({
            "default": main.ok().map(|model| model.info().id()),
            "expert_model": settings.expert_model,
            "fast_model": settings.fast_model,
            "models": models,
            "more": listing.models.len().checked_sub(MAX_MODELS).filter(|more| *more > 0),
            "problems": Some(problems).filter(|problems| !problems.is_empty()),
        })))
    }

    fn summarize(&self, result: &Value) -> String {
        count(result["models"].as_array().map_or(0, Vec::len), "model", "models")
    }
}

fn described(model: &ListedModel) -> Value {
    without_nulls(json!({
        "name": model.info.id(),
        "context_tokens": model.info.context_tokens,
        "tools": model.calls_tools,
        "images": model.reads_images,
        "thinking": model.thinks,
        "usd_per_million": model.price.map(|(input, output)| json!({"in": input, "out": output})),
    }))
}

fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}
