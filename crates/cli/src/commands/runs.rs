//! `girb runs`: the runs saved in this project.

use std::process::ExitCode;

use anyhow::Context;
use girb_recorder::Status;
use girb_recorder::saved::{Folder, Listed};
use girb_terminal::one_line;
use girb_toolbox::wording::count;
use serde_json::{Value, json};

use crate::screen;

const COMMAND_WIDTH: usize = 200;

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,

    #[command(flatten)]
    list: List,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List them, the latest first (the default)
    List(List),
    /// Delete some
    Delete {
        /// An id, or `last`
        #[arg(required = true, value_name = "RUN")]
        runs: Vec<String>,
    },
}

#[derive(clap::Args)]
struct List {
    /// Print the list as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let folder = Folder::around(&std::env::current_dir()?);
    match args.action.unwrap_or(Action::List(args.list)) {
        Action::List(List { json: true }) => screen::print(format!(
            "{:#}\n",
            Value::from_iter(folder.list()?.iter().map(described))
        ))?,
        Action::List(_) => match &folder.list()?[..] {
            [] => screen::tell("No run is saved here. `girb why COMMAND` saves one."),
            runs => screen::print(runs.iter().map(line).collect::<String>())?,
        },
        Action::Delete { runs } => {
            // A wrong name deletes none of them.
            let mut runs =
                runs.iter().map(|name| folder.listed(name)).collect::<Result<Vec<_>, _>>()?;
            runs.sort_by(|left, right| left.id.cmp(&right.id));
            runs.dedup_by(|left, right| left.id == right.id);
            for Listed { id, path, .. } in runs {
                std::fs::remove_file(&path).with_context(|| path.display().to_string())?;
                screen::print(format!("Deleted {}.\n", one_line(&id, COMMAND_WIDTH)))?;
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn described(run: &Listed) -> Value {
    let mut value =
        run.summary().map_or_else(|it| json!({"error": it.to_string()}), |it| json!(it));
    value["id"] = json!(run.id);
    value["path"] = json!(run.path.to_string_lossy());
    value["bytes"] = json!(run.bytes);
    value
}

fn line(run: &Listed) -> String {
    let (outcome, rest) = match run.summary() {
        Ok(summary) => {
            let outcome = match (summary.status, summary.failures) {
                (Status::Passed, _) => "passed".to_owned(),
                (Status::Timeout, _) => "timed out".to_owned(),
                (Status::Failed, 0) => "failed".to_owned(),
                (Status::Failed, failures) => count(failures, "failure", "failures"),
            };
            (outcome, summary.command.join(" "))
        }
        Err(error) => ("unreadable".to_owned(), error.to_string()),
    };
    let [id, rest] = [&run.id, &rest].map(|text| one_line(text, COMMAND_WIDTH));
    format!("{id}  {outcome:<12}{:>6} kB  {rest}\n", run.bytes.div_ceil(1000))
}
