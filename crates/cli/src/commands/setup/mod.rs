//! `girb setup`: tells a coding agent or an editor about girb, in the project's own files.

mod addition;
mod clients;
pub mod hook;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use girb_safety::gate::Gate;
use girb_target::files::LocalFiles;
use girb_target::project::root_of;
use girb_terminal::visible;
use girb_tools::edits::{self, Change};

use self::addition::Addition;
use self::clients::Client;
use crate::screen;

#[derive(clap::Args)]
pub struct Args {
    client: Client,

    /// Show the changes, and make none
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let root = root_of(&std::env::current_dir()?.canonicalize()?);
    let changes = super::runtime()?.block_on(async {
        let mut changes = Vec::new();
        for (name, addition) in args.client.additions() {
            let change = planned(&root, name, &addition).await;
            changes
                .extend(change.with_context(|| format!("nothing was changed, because of {name}"))?);
        }
        if !args.dry_run {
            edits::apply(&changes, &LocalFiles).await?;
        }
        anyhow::Ok(changes)
    })?;
    let verdict = match (changes.is_empty(), args.dry_run) {
        (true, _) => "girb is set up already, and nothing was changed.",
        (_, true) => "Nothing was changed: this was a dry run.",
        _ => args.client.last_step().unwrap_or("Done."),
    };
    // The lines around a change may hold another server's key.
    let diff = Gate::default().redact(&edits::diff(&changes));
    screen::print(visible(&format!("{}{verdict}\n", diff.replace("\r\n", "\n"))))?;
    Ok(ExitCode::SUCCESS)
}

async fn planned(root: &Path, name: &str, addition: &Addition) -> anyhow::Result<Option<Change>> {
    let path = root.join(name);
    let existing = path.ancestors().find(|it| it.symlink_metadata().is_ok()).unwrap_or(root);
    let is_inside = existing.canonicalize().is_ok_and(|real| real.starts_with(root));
    ensure!(is_inside, "a link leads out of the project");
    let mut change = Change::open(name, path, &LocalFiles).await?;
    let Some(text) = addition.to(&change.text()?)? else { return Ok(None) };
    change.overwrite(&text)?;
    Ok(Some(change))
}
