//! `launch`: opens a saved run, or records a command first.

use std::path::PathBuf;

use anyhow::{Context, bail};
use girb_recorder::saved::{Folder, LAST, SavedRun, Steps};
use girb_recorder::{Options, Recorded};
use girb_target::girbrc_host;
use girb_tools::Kit;
use serde::Deserialize;
use serde_json::Value;

use crate::commands::recording_settings;

pub struct Launched {
    pub steps: Steps,
    /// Where the files may be today: where they ran, and where the editor is.
    pub directories: [PathBuf; 2],
    /// What the command printed, by category.
    pub output: Vec<(&'static str, String)>,
}

#[derive(Deserialize)]
struct Arguments {
    run: Option<String>,
    command: Option<Vec<String>>,
    cwd: Option<PathBuf>,
}

pub async fn launch(arguments: &Value) -> anyhow::Result<Launched> {
    let Arguments { run, command, cwd } = Option::deserialize(arguments)
        .context("`run` and `cwd` must be texts, and `command` a list of words")?
        .unwrap_or(Arguments { run: None, command: None, cwd: None });
    let directory = std::env::current_dir()?.join(cwd.unwrap_or_default());
    let directory = directory.canonicalize().with_context(|| directory.display().to_string())?;
    let (folder, mut output) = (Folder::around(&directory), Vec::new());
    let run = match (run, command) {
        (Some(_), Some(_)) => bail!("give `run` or `command`, not both"),
        (run, None) => folder.open(run.as_deref().unwrap_or(LAST))?,
        (None, Some(command)) => {
            let toolbox = Kit::new(girbrc_host::start_if_needed(&directory).ok().flatten()).toolbox;
            let limits = recording_settings::learn(&toolbox, &directory).await;
            let options = Options::new(command, &directory);
            let Recorded { report, recording } = girb_recorder::record(options.clone()).await?;
            let run = SavedRun::of(&options, &report, &recording, &toolbox.gate);
            if let Err(error) = folder.save(&run, limits) {
                output.push(("console", format!("The run was not saved: {error}\n")));
            }
            run.into_inner()
        }
    };
    output.extend(["stdout", "stderr"].into_iter().zip(run.output().map(str::to_owned)));
    let ran_in = PathBuf::from(&run.summary.directory);
    // A run that was made elsewhere in this project has its paths from there.
    let is_here = ran_in.starts_with(girb_target::project::root_of(&directory));
    let directories = if is_here { [ran_in, directory] } else { [directory, ran_in] };
    Ok(Launched { steps: run.steps()?, directories, output })
}
