//! Runs a script's calls: at once where they are independent, and otherwise in the order made.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use girb_toolbox::{AnyTool, Effect, ToolContext, ToolError};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use crate::support::paths;

const MAX_AT_ONCE: usize = 32;

#[derive(Deserialize)]
struct Call {
    id: u64,
    name: String,
    arguments: Value,
    /// Each `chdir` so far.
    directories: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
enum Kind {
    Reads,
    Writes,
    /// `None` is the current target.
    UsesTarget(Option<String>),
    AddsTarget,
    Other,
}

impl Kind {
    fn of(tool: &dyn AnyTool, arguments: &Value) -> Kind {
        match tool.name() {
            "edit_file" | "write_file" => Kind::Writes,
            "launch" | "attach" => Kind::AddsTarget,
            name if tool.needs_target() || matches!(name, "http_request" | "detach") => {
                Kind::UsesTarget(tool.named_target(arguments))
            }
            _ if tool.effect() == Effect::Acts => Kind::Other,
            _ => Kind::Reads,
        }
    }

    fn must_follow(&self, earlier: &Kind) -> bool {
        match (self, earlier) {
            (_, Kind::Writes) | (Kind::Writes, Kind::Reads) => true,
            (Kind::UsesTarget(Some(own)), Kind::UsesTarget(Some(other))) => own == other,
            (Kind::UsesTarget(_), Kind::UsesTarget(_) | Kind::AddsTarget) => true,
            _ => false,
        }
    }
}

pub struct Calls {
    shorthands: Vec<Arc<dyn AnyTool>>,
    /// A target that the script launches or attaches to becomes its current one.
    context: Mutex<ToolContext>,
    /// Each token is cancelled when its call ends.
    unfinished: Mutex<BTreeMap<u64, (Kind, CancellationToken)>>,
    slots: Semaphore,
}

impl Calls {
    pub fn new(shorthands: Vec<Arc<dyn AnyTool>>, context: ToolContext) -> Calls {
        let slots = Semaphore::new(MAX_AT_ONCE);
        Calls { shorthands, context: Mutex::new(context), unfinished: Mutex::default(), slots }
    }

    /// Takes the call's place in the order now. The future gives its id and its result.
    pub fn begin(&self, json: &str) -> Option<BoxFuture<'_, (u64, Value)>> {
        let call: Call = serde_json::from_str(json).ok()?;
        if call.name == "setTimeout" {
            let delay = Duration::from_millis(call.arguments["ms"].as_f64()? as u64);
            return Some(tokio::time::sleep(delay).map(move |()| (call.id, json!({}))).boxed());
        }
        let shorthand = self.shorthands.iter().find(|tool| tool.name() == call.name);
        let tool = shorthand.cloned().map(Ok).unwrap_or_else(|| {
            let context = self.context();
            context.toolbox.find(&call.name, &context)
        });
        let kind = tool.as_ref().map_or(Kind::Other, |tool| Kind::of(&**tool, &call.arguments));
        let mut unfinished = self.unfinished.lock().expect("not poisoned");
        let earlier = unfinished.values().filter(|(earlier, _)| kind.must_follow(earlier));
        let earlier: Vec<CancellationToken> = earlier.map(|(_, ended)| ended.clone()).collect();
        let ended = CancellationToken::new();
        unfinished.insert(call.id, (kind.clone(), ended.clone()));
        Some(Box::pin(async move {
            for call in earlier.iter().rev() {
                call.cancelled().await;
            }
            let id = call.id;
            let result = self.run(tool, call).await.unwrap_or_else(|error| error.0);
            if kind == Kind::AddsTarget {
                self.switch_to(&result);
            }
            self.unfinished.lock().expect("not poisoned").remove(&id);
            ended.cancel();
            (id, result)
        }))
    }

    async fn run(
        &self,
        tool: Result<Arc<dyn AnyTool>, ToolError>,
        mut call: Call,
    ) -> Result<Value, ToolError> {
        let (tool, _slot) = (tool?, self.slots.acquire().await);
        let mut context = self.context();
        if !call.directories.is_empty() && !tool.needs_target() {
            change_directory(&mut context, &mut call, &*tool);
        }
        context.toolbox.call_exact(&*tool, &call.arguments, &context).await
    }

    fn switch_to(&self, result: &Value) {
        let mut context = self.context.lock().expect("not poisoned");
        if let Some(aimed) =
            result["target"].as_str().and_then(|id| context.toolbox.aim_at(id, &context))
        {
            *context = aimed;
        }
    }

    fn context(&self) -> ToolContext {
        self.context.lock().expect("not poisoned").clone()
    }
}

/// Paths are made absolute here, as a relative one that is missing would be looked for at the root.
fn change_directory(context: &mut ToolContext, call: &mut Call, tool: &dyn AnyTool) {
    let first = paths::resolve(call.directories.first().map(String::as_str), context);
    let directory = call.directories[1..].iter().fold(first, |from: PathBuf, to| from.join(to));
    let directory = directory.canonicalize().unwrap_or(directory);
    let schema = tool.spec().parameters;
    for name in ["path", "directory", "cwd"] {
        let path = call.arguments[name].as_str().unwrap_or_default();
        let is_taken = schema["properties"].get(name).is_some() && call.arguments.is_object();
        if is_taken && !path.starts_with("~/") {
            call.arguments[name] = directory.join(path).to_string_lossy().into();
        }
    }
    Arc::make_mut(&mut context.project).surroundings.cwd = directory;
}
