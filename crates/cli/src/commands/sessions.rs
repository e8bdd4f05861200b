//! `girb sessions`: the conversations and investigations saved in this project.

use std::process::ExitCode;

use anyhow::{Context, ensure};
use girb_chat::sessions::{SavedConversation, listing};
use girb_safety::gate::Gate;
use girb_store::Store;
use girb_target::project::root_of;
use girb_terminal::visible;
use girb_tools::investigate::{self, Investigation};

use crate::screen;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List them, the latest first (the default)
    List,
    /// Print one as Markdown
    Show {
        /// As `girb sessions` lists it
        id: String,
    },
    /// Delete one
    Delete {
        /// As `girb sessions` lists it
        id: String,
    },
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let root = root_of(&std::env::current_dir()?);
    let store = Store::<SavedConversation>::in_project(&root);
    let investigations = Store::<Investigation>::in_project(&root);
    // The girb gem's files have never been redacted.
    let gate = Gate::default();
    gate.learn_environment();
    let missing = |id: &str| format!("nothing is saved as {id:?}; `girb sessions` lists what is");
    let text = match args.action.unwrap_or(Action::List) {
        Action::List => {
            let conversations = section("Conversations", listing(&root, &gate)?);
            match conversations + &section("Investigations", investigate::listing(&root)?) {
                text if text.is_empty() => format!("Nothing is saved in {}.", root.display()),
                text => text,
            }
        }
        Action::Show { id } => match store.read(&id)? {
            Some(conversation) => conversation.to_markdown(&id, &gate),
            None => {
                let investigation = investigations.read(&id)?.context(missing(&id))?;
                investigate::to_markdown(&gate.pass(investigation), &id)
            }
        },
        Action::Delete { id } => {
            ensure!(store.delete(&id)? || investigations.delete(&id)?, missing(&id));
            format!("Deleted {id}.")
        }
    };
    screen::print(format!("{}\n", visible(text.trim_end())))?;
    Ok(ExitCode::SUCCESS)
}

/// In a pipe there is only a line for each entry, for a script to read.
fn section(title: &str, lines: Vec<String>) -> String {
    let screen = screen::of_stdout();
    let heading = screen.width.filter(|_| !lines.is_empty()).map(|_| format!("{title}:\n"));
    let lines: String = lines.iter().map(|line| screen.wrapped(line, 4) + "\n").collect();
    heading.unwrap_or_default() + &lines
}
