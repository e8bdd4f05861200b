//! Runs the command in the copy, each time from the same files.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs, io};

use girb_recorder::{Options, Output, Report, Status};
use girb_target::files::LocalFiles;
use girb_target::project::root_of;
use girb_toolbox::ToolError;

use super::ledger::{self, Ledger};
use crate::runs::command;
use crate::runs::scratch::{Scratch, Wanted};
use crate::support::edits::{self, Change};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);
/// A run that hung once is known to hang again when it takes this many times as long as a pass.
const HANG_FACTOR: u32 = 10;
const SHORTEST_HANG: Duration = Duration::from_secs(5);

pub(super) struct Workbench<'a> {
    /// Away while a blocking task works on it.
    scratch: Option<Scratch>,
    options: &'a Options,
    directory: &'a Path,
    has_hung: bool,
    longest_pass: Option<Duration>,
}

pub(super) struct Try {
    pub report: Report,
    pub ledger: Ledger,
}

impl Try {
    pub fn failed(&self) -> bool {
        self.report.status != Status::Passed
    }
}

impl<'a> Workbench<'a> {
    /// `directory` is canonical.
    pub async fn new(
        options: &'a Options,
        directory: &'a Path,
        changes: &[Change],
    ) -> Result<Workbench<'a>, ToolError> {
        let paths = changes.iter().map(|change| change.path.clone()).collect();
        let wanted =
            Wanted { paths, directory: directory.into(), command: command::words(options) };
        let root = root_of(directory);
        let scratch = copying(directory, move || Scratch::of(&root, &wanted)).await?;
        Ok(Workbench {
            scratch: Some(scratch),
            options,
            directory,
            has_hung: false,
            longest_pass: None,
        })
    }

    pub fn left_out(&self) -> &[PathBuf] {
        self.scratch.as_ref().map_or(&[], |scratch| &scratch.left_out)
    }

    pub async fn run(&mut self, changes: &[&Change], seed: usize) -> Result<Try, ToolError> {
        let mut scratch = self.scratch.take().expect("a failure ends the verification");
        let scratch = copying(self.directory, move || scratch.restore().map(|()| scratch)).await?;
        let in_copy = |it: &&Change| Change { path: scratch.place_of(&it.path), ..(*it).clone() };
        edits::apply(&changes.iter().map(in_copy).collect::<Vec<_>>(), &LocalFiles).await?;
        let ledger_path = scratch.beside("ledger").and_then(|it| fs::write(&it, "").map(|()| it));
        let ledger_path = ledger_path.map_err(|error| not_copied(self.directory, error))?;

        let mut options = self.options_in(&scratch, changes.is_empty());
        options.environment.extend([
            (ledger::PATH_VARIABLE.into(), ledger_path.clone().into()),
            (ledger::SEED_VARIABLE.into(), seed.to_string().into()),
        ]);
        let started = Instant::now();
        let mut report = command::record(options).await?.report;
        match report.status {
            Status::Passed => self.longest_pass = self.longest_pass.max(Some(started.elapsed())),
            Status::Timeout => self.has_hung = true,
            Status::Failed => {}
        }
        report.censor(&|text| scratch.as_original(text));
        let ledger =
            Ledger::parse(&String::from_utf8_lossy(&fs::read(ledger_path).unwrap_or_default()));
        self.scratch = Some(scratch);
        Ok(Try { report, ledger })
    }

    fn options_in(&self, scratch: &Scratch, is_unedited: bool) -> Options {
        let directory = scratch.place_of(self.directory);
        // Bundler, for one, tells its children where the Gemfile is.
        let environment = env::vars_os().filter_map(|(name, value)| {
            Some((name, scratch.redirected(&value))).filter(|(_, redirected)| *redirected != value)
        });
        let timeout = self.options.timeout.unwrap_or(DEFAULT_TIMEOUT);
        let pass = self.longest_pass.filter(|_| self.has_hung && is_unedited);
        let hang = pass.map_or(timeout, |pass| (pass * HANG_FACTOR).max(SHORTEST_HANG));
        let command: Vec<OsString> =
            self.options.command.iter().map(|word| scratch.redirected(word)).collect();
        Options {
            environment: environment.chain([("PWD".into(), directory.clone().into())]).collect(),
            into: self.options.into.clone(),
            timeout: Some(timeout.min(hang)),
            input: self.options.input.clone(),
            output: Output::Capture,
            preload: vec![ledger::FEATURE.to_owned()],
            ..Options::new(command, directory)
        }
    }
}

async fn copying(
    directory: &Path,
    work: impl FnOnce() -> io::Result<Scratch> + Send + 'static,
) -> Result<Scratch, ToolError> {
    let copied = tokio::task::spawn_blocking(work).await;
    copied.map_err(io::Error::from).flatten().map_err(|error| not_copied(directory, error))
}

fn not_copied(directory: &Path, error: io::Error) -> ToolError {
    let root = root_of(directory);
    ToolError::new(format!("The project at {} could not be copied: {error}.", root.display()))
}
