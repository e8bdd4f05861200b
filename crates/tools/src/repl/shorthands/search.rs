//! `rg` and `rgf`.

use std::collections::BTreeSet;
use std::fmt::Write;

use async_trait::async_trait;
use girb_target::files::{Found, Match, Search, glob_of_type, shortened};
use girb_toolbox::{Action, Effect, Tool, ToolContext, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::files::{MAX_PATHS, listing, path_count};
use crate::support::paths;

const MAX_MATCHES: usize = 50_000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Query {
    pattern: String,
    path: Option<String>,
    glob: Option<String>,
    #[serde(rename = "type")]
    file_type: Option<String>,
    #[serde(default, rename = "i")]
    ignore_case: bool,
    head: Option<usize>,
    #[serde(rename = "A")]
    after: Option<usize>,
    #[serde(rename = "B")]
    before: Option<usize>,
    #[serde(rename = "C")]
    around: Option<usize>,
}

impl Query {
    fn action(&self, context: &ToolContext) -> Action {
        let path = self.path.as_deref();
        paths::reading(paths::within(&self.pattern, path), path, context)
    }

    async fn search(
        &self,
        limit: usize,
        first_only: bool,
        context: &ToolContext,
    ) -> Result<Found<Match>, ToolError> {
        let path = paths::resolve(self.path.as_deref(), context);
        let of_type = self.file_type.as_deref().map(|name| {
            glob_of_type(name)
                .ok_or_else(|| ToolError::new(format!("There is no file type {name}.")))
        });
        let search = Search {
            pattern: format!("{}{}", if self.ignore_case { "(?i)" } else { "" }, self.pattern),
            path: path.clone(),
            // As in ripgrep, a glob overrides a type.
            glob: self.glob.clone().filter(|glob| !glob.is_empty()).or(of_type.transpose()?),
            limit,
            first_only,
        };
        context.files().search(search).await.map_err(|error| paths::failure(&path, &error, context))
    }
}

pub struct Ripgrep;

#[async_trait]
impl Tool for Ripgrep {
    type Arguments = Query;

    const NAME: &str = "rg";
    const DESCRIPTION: &str = "Matching lines, as ripgrep prints them.";
    const EFFECT: Effect = Effect::Reads;

    async fn action(&self, query: &Query, context: &ToolContext) -> Action {
        query.action(context)
    }

    async fn run(&self, query: Query, context: &ToolContext) -> Result<Value, ToolError> {
        let head = query.head.filter(|head| (1..=MAX_MATCHES).contains(head));
        let found = query.search(head.unwrap_or(MAX_MATCHES), false, context).await?;
        let [before, after] =
            [query.before, query.after].map(|it| it.or(query.around).unwrap_or(0));
        let mut text = String::new();
        for matches in found.items.chunk_by(|left, right| left.path == right.path) {
            let name = context.project.display(&matches[0].path);
            if before == 0 && after == 0 {
                for Match { path, line, text: found } in matches {
                    context.gate().learn_file(path, found);
                    _ = writeln!(text, "{name}:{line}:{found}");
                }
                continue;
            }
            let source = context.files().read_text(&matches[0].path).await.unwrap_or_default();
            context.gate().learn_file(&matches[0].path, &source);
            write_with_context(&mut text, &name, &source, matches, before, after);
        }
        if !found.complete && head.is_none_or(|head| found.items.len() < head) {
            text.push_str("[There may be more. Narrow the pattern or the path.]\n");
        }
        text.pop();
        Ok(json!({"text": text}))
    }

    fn summarize(&self, result: &Value) -> String {
        super::line_count(result)
    }
}

fn write_with_context(
    text: &mut String,
    name: &str,
    source: &str,
    matches: &[Match],
    before: usize,
    after: usize,
) {
    let lines: Vec<&str> = source.lines().collect();
    let mut shown = BTreeSet::new();
    for line in matches.iter().map(|found| found.line as usize) {
        let first = line.saturating_sub(before).max(shown.last().copied().unwrap_or(1));
        shown.extend(first..=line.saturating_add(after).min(lines.len()).max(line));
    }
    for &number in &shown {
        if !text.is_empty() && !shown.contains(&(number - 1)) {
            text.push_str("--\n");
        }
        let _ = match matches.binary_search_by_key(&(number as u64), |found| found.line) {
            Ok(index) => writeln!(text, "{name}:{number}:{}", matches[index].text),
            Err(_) => {
                writeln!(
                    text,
                    "{name}-{number}-{}",
                    shortened(lines.get(number - 1).unwrap_or(&""))
                )
            }
        };
    }
}

pub struct MatchingFiles;

#[async_trait]
impl Tool for MatchingFiles {
    type Arguments = Query;

    const NAME: &str = "rgf";
    const DESCRIPTION: &str = "The paths of the files that have a match.";
    const EFFECT: Effect = Effect::Reads;

    async fn action(&self, query: &Query, context: &ToolContext) -> Action {
        query.action(context)
    }

    async fn run(&self, query: Query, context: &ToolContext) -> Result<Value, ToolError> {
        let found = query.search(MAX_PATHS, true, context).await?;
        let mut paths: Vec<_> = found.items.into_iter().map(|found| found.path).collect();
        paths.dedup();
        Ok(listing(&paths, found.complete, context))
    }

    fn summarize(&self, result: &Value) -> String {
        path_count(result)
    }
}
