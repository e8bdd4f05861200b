//! What counts as the user's project.

use std::path::{Path, PathBuf};

/// The nearest folder upwards with a Gemfile or `.git`, or else `directory` itself.
pub fn root_of(directory: &Path) -> PathBuf {
    let is_root = |folder: &&Path| folder.join("Gemfile").exists() || folder.join(".git").exists();
    directory.ancestors().find(is_root).unwrap_or(directory).to_owned()
}
