//! `girb models`: what the configured providers offer.

use std::process::ExitCode;
use std::sync::Arc;

use girb_model::{ErrorKind, ListedModel};
use girb_terminal::{display_width, visible};
use girb_toolbox::{Models, Silent, ToolContext};
use girb_tools::Kit;

use crate::screen::stdout;

const HEADINGS: [&str; 5] = ["MODEL", "CONTEXT", "ABILITIES", "$/M IN, OUT", "USED AS"];

pub fn run() -> anyhow::Result<ExitCode> {
    let runtime = super::runtime()?;
    let text = runtime.block_on(async {
        let host = girb_target::girbrc_host::start_if_needed(&std::env::current_dir()?)?;
        let kit = Kit::new(host);
        let context = kit.toolbox.open(None, Arc::new(Silent), Default::default()).await?;
        anyhow::Ok(context.gate().redact(&describe(&kit.models, &context).await))
    })?;
    stdout::print(visible(&text))?;
    Ok(ExitCode::SUCCESS)
}

async fn describe(connections: &Models, context: &ToolContext) -> String {
    let settings = &context.settings;
    let listing = girb_model::listing(&settings.selection).await;
    let (mut models, mut errors) = (listing.models, listing.errors);
    let named = [("expert", &settings.expert_model), ("fast", &settings.fast_model)];
    let named = named.into_iter().filter_map(|(role, name)| Some((role, Some(name.as_deref()?))));
    let mut roles = Vec::new();
    for (role, name) in [("default", None)].into_iter().chain(named) {
        match connections.connect(name, context).await.map(|model| model.info().clone()) {
            Ok(info) => {
                roles.push((info.id(), role));
                if models.iter().all(|listed| listed.info.id() != info.id()) {
                    models.push(ListedModel { info, ..ListedModel::default() });
                }
            }
            // This says the same as the listing's error, and what else can be done.
            Err(error) if error.kind == ErrorKind::NotConfigured => errors = vec![error],
            Err(error) if !errors.contains(&error) => errors.push(error),
            Err(_) => {}
        }
    }
    let rows: Vec<_> = models.iter().map(|model| row(model, &roles)).collect();
    let problems: String = errors.iter().map(|error| format!("{error}\n")).collect();
    let problems = stdout::of_stdout().wrapped(&context.gate().redact(&problems), 0);
    if rows.is_empty() { problems } else { table(rows) + &problems }
}

fn row(model: &ListedModel, roles: &[(String, &str)]) -> [String; 5] {
    let id = model.info.id();
    let known =
        [("tools", model.calls_tools), ("images", model.reads_images), ("thinking", model.thinks)];
    let abilities: Vec<_> = known.iter().filter(|it| it.1 == Some(true)).map(|it| it.0).collect();
    let is_unknown = known.iter().all(|(_, has)| has.is_none());
    let roles: Vec<_> = roles.iter().filter(|it| it.0 == id).map(|it| it.1).collect();
    [
        id,
        model.info.context_tokens.map_or("?".into(), |tokens| tokens.to_string()),
        if is_unknown { "?".into() } else { abilities.join(", ") },
        model.price.map_or("?".into(), |(input, output)| format!("{input:.2}, {output:.2}")),
        roles.join(", "),
    ]
}

fn table(mut rows: Vec<[String; 5]>) -> String {
    rows.insert(0, HEADINGS.map(str::to_owned));
    let width = |column: usize| rows.iter().map(|row| display_width(&row[column])).max();
    let widths: Vec<usize> = (0..HEADINGS.len()).filter_map(width).collect();
    let lines = rows.iter().map(|row| {
        let cells = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  "));
        format!("{}\n", cells.collect::<String>().trim_end())
    });
    lines.collect()
}
