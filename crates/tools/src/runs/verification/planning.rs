//! Works out the changes that edits would make to the project.

use std::path::{Path, PathBuf};

use girb_target::files::LocalFiles;
use girb_target::project::Project;
use girb_toolbox::ToolError;

use crate::support::edits::{self, Change, Edit};

pub(super) fn local(directory: &Path) -> Result<PathBuf, ToolError> {
    let absent = |error| ToolError::new(format!("The project is not on this machine: {error}."));
    directory.canonicalize().map_err(absent)
}

pub(super) async fn planned(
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
pub(super) fn real(path: &Path) -> PathBuf {
    let existing = path.ancestors().find_map(|start| Some((start, start.canonicalize().ok()?)));
    let Some((start, real)) = existing else { return path.to_owned() };
    real.iter().chain(path.iter().skip(start.iter().count())).collect()
}
