use async_trait::async_trait;
use girb_protocol::rails_requests::{ListRoutes, Route};
use girb_toolbox::wording::count;
use girb_toolbox::{Action, Effect, Offer, Tool, ToolContext, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::evaluation;

const MAX_ROUTES: usize = 100;

pub struct Routes;

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    /// Words to find, or a URL path
    #[serde(default)]
    filter: String,
}

#[async_trait]
impl Tool for Routes {
    type Arguments = Arguments;

    const NAME: &str = "rails_routes";
    const DESCRIPTION: &str = "Routes, in the order that they are tried.";
    const EFFECT: Effect = Effect::Reads;
    const NEEDS_TARGET: bool = true;

    fn offer(&self, context: &ToolContext) -> Offer {
        super::offer(context)
    }

    async fn action(&self, arguments: &Arguments, _context: &ToolContext) -> Action {
        Action::harmless(&arguments.filter)
    }

    async fn run(&self, arguments: Arguments, context: &ToolContext) -> Result<Value, ToolError> {
        let request = ListRoutes { seconds: super::seconds(context) };
        let routes = evaluation::value_of(context.target()?.request(request).await?, context)?;
        let found = routes.iter().filter(|route| is_wanted(route, &arguments.filter));
        let found: Vec<String> = found.map(line).collect();
        let mut result =
            json!({"count": found.len(), "routes": found[..found.len().min(MAX_ROUTES)]});
        if found.len() > MAX_ROUTES {
            result["note"] = format!("Only the first {MAX_ROUTES} are shown. Use filter.").into();
        }
        Ok(result)
    }

    fn summarize(&self, result: &Value) -> String {
        count(result["count"].as_u64().unwrap_or(0) as usize, "route", "routes")
    }
}

fn line(route: &Route) -> String {
    let verb = if route.verb.is_empty() { "ANY" } else { &route.verb };
    let name = route.name.as_ref().map(|name| format!(" as {name}")).unwrap_or_default();
    format!("{verb} {} → {}{name}", route.path, route.endpoint)
}

/// Case and underscores do not count, so that `LineItemsController` finds `line_items#index`.
fn is_wanted(route: &Route, filter: &str) -> bool {
    let plain = |text: &str| text.to_lowercase().replace("::", "/").replace('_', "");
    let line = plain(&line(route));
    filter.split_whitespace().all(|word| {
        let name =
            word.trim_end_matches("_path").trim_end_matches("_url").replace("Controller", "");
        line.contains(&plain(&name)) || serves(&route.path, word)
    })
}

/// Whether a pattern such as `/orders/:id` fits the path. Constraints are not known here.
fn serves(pattern: &str, path: &str) -> bool {
    let path = path.split('?').next().unwrap_or_default();
    let (mut wanted, mut given) = (pattern.split('/'), path.trim_end_matches('/').split('/'));
    loop {
        match (wanted.next(), given.next()) {
            (None, None) => return true,
            (Some(part), Some(_)) if part.starts_with('*') => return true,
            (Some(part), Some(segment))
                if part.starts_with(':') || segment.split('.').next() == Some(part) => {}
            _ => return false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filter_takes_words_names_and_paths() {
        let route = Route {
            name: Some("pay_line_item".into()),
            verb: "POST".into(),
            path: "/line_items/:id/pay".into(),
            endpoint: "admin/line_items#pay".into(),
        };
        let filters = ["", "post pay", "Admin::LineItemsController#pay", "pay_line_item_path"];
        for filter in filters.into_iter().chain(["POST /line_items/7/pay.json?a=1"]) {
            assert!(is_wanted(&route, filter), "{filter}");
        }
        for filter in ["GET pay", "/line_items/7", "/line_items/7/pay/now", "orders"] {
            assert!(!is_wanted(&route, filter), "{filter}");
        }
    }
}
