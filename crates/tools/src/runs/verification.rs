//! Runs a command before and after some edits, each time in a fresh copy of the project.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, io};

use girb_recorder::{Options, Output, Report, Status};
use girb_target::files::LocalFiles;
use girb_target::project::{Project, root_of};
use girb_toolbox::ToolError;

use super::command;
use super::scratch::Scratch;
use crate::support::edits;
use crate::support::edits::{Change, Edit};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);
const TEST_FOLDERS: [&str; 4] = ["test", "tests", "spec", "features"];
const MAX_NAMED: usize = 10;

pub struct Verification {
    /// Aimed at the user's own files.
    pub changes: Vec<Change>,
    edits: Vec<(PathBuf, Edit)>,
    pub(crate) before: Report,
    pub(crate) after: Report,
    pub(crate) changed_tests: Vec<String>,
    pub(crate) shared: Vec<PathBuf>,
}

impl Verification {
    /// The changes that would be tried.
    pub(crate) async fn plan(edits: &[Edit], directory: &Path) -> Result<Vec<Change>, ToolError> {
        Ok(planned(edits, &local(directory)?).await?.0)
    }

    pub(crate) async fn run(options: &Options, edits: &[Edit]) -> Result<Verification, ToolError> {
        let directory = local(&options.directory)?;
        let (changes, edits) = planned(edits, &directory).await?;
        let root = root_of(&directory);
        let inside = |path: &Path| path.strip_prefix(&root).unwrap_or(path).to_owned();
        let paths = changes.iter().map(|change| &change.path).chain([&directory]);
        let needed: Vec<PathBuf> = paths.map(|path| inside(path)).collect();
        // Two copies, so that nothing that the first run leaves behind can make the second pass.
        let (unedited, edited) = tokio::try_join!(copy(&root, &needed), copy(&root, &needed))?;
        let in_copy =
            |it: &Change| Change { path: edited.root.join(inside(&it.path)), ..it.clone() };
        edits::apply(&changes.iter().map(in_copy).collect::<Vec<_>>(), &LocalFiles).await?;

        let before = run_in(&unedited, &inside(&directory), options).await?;
        let after = run_in(&edited, &inside(&directory), options).await?;
        let tests = changes.iter().filter(|change| is_test(change, &inside(&change.path), &before));
        let changed_tests = tests.map(|change| change.name.clone()).collect();
        Ok(Verification { changes, edits, before, after, changed_tests, shared: edited.shared })
    }

    pub fn is_verified(&self) -> bool {
        self.reproduced() && self.after.status == Status::Passed
    }

    pub(crate) fn reproduced(&self) -> bool {
        self.before.status != Status::Passed
    }

    pub fn diff(&self) -> String {
        edits::diff(&self.changes)
    }

    /// The examples that fail only with the edits.
    pub(crate) fn newly_failing(&self) -> Vec<&str> {
        let failed_before = failing_tests(&self.before);
        let mut tests = failing_tests(&self.after);
        tests.retain(|test| !failed_before.contains(test));
        tests.truncate(MAX_NAMED);
        tests
    }

    /// What anyone who reads the verdict should know.
    pub fn notes(&self) -> Vec<String> {
        let outcome = match self.after.status {
            _ if !self.reproduced() => {
                Some("The failure did not reproduce: the command passed without the edits.")
            }
            Status::Failed => Some("The command still fails with the edits."),
            Status::Timeout => Some("The command timed out with the edits."),
            Status::Passed => None,
        };
        let mut notes = Vec::from_iter(outcome.map(str::to_owned));
        if !self.changed_tests.is_empty() {
            let files = self.changed_tests.join(", ");
            notes.push(format!(
                "The edits change the test itself ({files}), so a pass proves less."
            ));
        }
        if let tests @ [_, ..] = &self.newly_failing()[..] {
            notes.push(format!("Other examples now fail: {}.", tests.join("; ")));
        }
        notes
    }

    /// Only a file's first edit can tell, as the later ones meet what the earlier made of it.
    pub(super) fn is_outdated_for(&self, edit: &Edit, file: &Change) -> bool {
        let path = real(&file.path);
        let first = self.edits.iter().find(|(edited, _)| *edited == path);
        first.is_some_and(|(_, first)| (&first.old, &first.new) == (&edit.old, &edit.new))
            && self.changes.iter().any(|it| it.path == path && it.before != file.before)
    }
}

fn local(directory: &Path) -> Result<PathBuf, ToolError> {
    let absent = |error| ToolError::new(format!("The project is not on this machine: {error}."));
    directory.canonicalize().map_err(absent)
}

async fn planned(
    edits: &[Edit],
    directory: &Path,
) -> Result<(Vec<Change>, Vec<(PathBuf, Edit)>), ToolError> {
    let wrong = |problem: String| ToolError::new(format!("edits: {problem}."));
    let project = Project::around(directory.to_owned());
    let resolve = |path: &str| real(&project.resolve(path));
    let located: Vec<_> = edits.iter().map(|edit| (resolve(&edit.path), edit.clone())).collect();
    let is_inside =
        |path: &Path| path.starts_with(&project.root) && !path.iter().any(|it| it == "..");
    if let Some((_, edit)) = located.iter().find(|(path, _)| !is_inside(path)) {
        return Err(wrong(format!(
            "{} is outside the project, which is all that is copied. To try a fix to a library, \
             reopen its class in a file of the project",
            edit.path
        )));
    }
    let planned = edits::plan(edits, resolve, &LocalFiles).await;
    let mut changes = planned.map_err(|error| wrong(error.to_string()))?;
    changes.retain(|change| change.before.as_ref() != Some(&change.after));
    for change in &mut changes {
        change.name =
            change.path.strip_prefix(&project.root).unwrap_or(&change.path).display().to_string();
    }
    if changes.is_empty() {
        return Err(wrong("they change nothing".to_owned()));
    }
    Ok((changes, located))
}

/// The path without links, as far as it exists.
fn real(path: &Path) -> PathBuf {
    let existing = path.ancestors().find_map(|start| Some((start, start.canonicalize().ok()?)));
    let Some((start, real)) = existing else { return path.to_owned() };
    real.iter().chain(path.iter().skip(start.iter().count())).collect()
}

async fn copy(root: &Path, needed: &[PathBuf]) -> Result<Scratch, ToolError> {
    let (original, needed) = (root.to_owned(), needed.to_owned());
    let copied = tokio::task::spawn_blocking(move || Scratch::of(&original, &needed)).await;
    copied.map_err(io::Error::from).flatten().map_err(|error| {
        ToolError::new(format!("The project at {} could not be copied: {error}.", root.display()))
    })
}

async fn run_in(
    scratch: &Scratch,
    directory: &Path,
    options: &Options,
) -> Result<Report, ToolError> {
    let directory: PathBuf = scratch.root.iter().chain(directory).collect();
    // Bundler, for one, tells its children where the Gemfile is.
    let environment = env::vars_os().filter_map(|(name, value)| {
        Some((name, scratch.redirected(&value))).filter(|(_, redirected)| *redirected != value)
    });
    let options = Options {
        command: options.command.iter().map(|word| scratch.redirected(word)).collect(),
        environment: environment.chain([("PWD".into(), directory.clone().into())]).collect(),
        into: options.into.clone(),
        timeout: options.timeout.or(Some(DEFAULT_TIMEOUT)),
        output: Output::Capture,
        ..Options::new(&options.command, directory)
    };
    let mut report = command::record(options).await?.report;
    let messages = report.failures.iter_mut().map(|failure| &mut failure.error.message);
    for text in messages.chain([&mut report.stdout, &mut report.stderr]) {
        *text = scratch.restored(text);
    }
    Ok(report)
}

fn failing_tests(report: &Report) -> Vec<&str> {
    report.failures.iter().filter_map(|failure| failure.test.as_deref()).collect()
}

/// By its place or name, or because an assertion in it is gone, as in a script with its own tests.
fn is_test(change: &Change, path: &Path, before: &Report) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let is_named = stem.starts_with("test_") || stem.ends_with("_test") || stem.ends_with("_spec");
    let diff = change.diff();
    let mut removed = diff.lines().filter_map(|line| line.strip_prefix('-')).map(str::trim_start);
    let is_check = |line: &str| {
        ["assert", "refute", "expect"].iter().any(|start| line.starts_with(start))
            || line.contains(".must_")
    };
    is_named
        || path.iter().any(|part| TEST_FOLDERS.iter().any(|folder| part == *folder))
        || (!failing_tests(before).is_empty() && removed.any(is_check))
}
