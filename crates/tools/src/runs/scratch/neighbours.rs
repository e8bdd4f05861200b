//! Finds what a project uses from the folders around it.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::Regex;

/// Version managers look for these in every folder upwards.
const VERSION_FILES: [&str; 4] = [".ruby-version", ".tool-versions", "mise.toml", ".mise.toml"];
const SEARCHED_EXTENSIONS: [&str; 11] =
    ["", "rb", "rake", "ru", "gemspec", "lock", "yml", "yaml", "json", "erb", "sh"];
const MAX_SEARCHED_BYTES: u64 = 512 << 10;
const MAX_SIBLINGS: usize = 100;

/// `../../name`, also as the arguments of `File.join`.
static UPWARD_PATH: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"((?:\.\.(?:/|["'], *["']))+)(\.?[\w@][\w@.+-]*)"#).expect("it is valid")
});

/// The paths outside `root` that a file names with `..`.
pub(super) fn named_in_file(file: &Path, bytes: u64, root: &Path) -> Vec<PathBuf> {
    let extension = file.extension().unwrap_or_default();
    if bytes > MAX_SEARCHED_BYTES || !SEARCHED_EXTENSIONS.iter().any(|it| extension == *it) {
        return Vec::new();
    }
    let (text, folder) = (fs::read(file).unwrap_or_default(), file.parent().unwrap_or(root));
    let lines = text.split(|byte| *byte == b'\n').filter(|line| UPWARD_PATH.is_match(line));
    let named = lines.flat_map(|line| match String::from_utf8_lossy(line).contains("__FILE__") {
        true => named_in(line, &[file, folder], root),
        false => named_in(line, &[folder, root], root),
    });
    named.collect()
}

/// Each path is read from the first of `starts` where it exists.
pub(super) fn named_in(text: &[u8], starts: &[&Path], root: &Path) -> Vec<PathBuf> {
    let found = UPWARD_PATH.captures_iter(text).filter_map(|found| {
        let levels = found[1].iter().filter(|byte| **byte == b'.').count() / 2;
        let name = str::from_utf8(&found[2]).ok()?;
        let paths =
            starts.iter().filter_map(|start| Some(start.ancestors().nth(levels)?.join(name)));
        paths.into_iter().find(|path| path.exists())
    });
    found.filter(|path| !path.starts_with(root) && !root.starts_with(path)).collect()
}

pub(super) fn version_files(root: &Path) -> impl Iterator<Item = PathBuf> {
    let paths = root.ancestors().flat_map(|folder| VERSION_FILES.map(|name| folder.join(name)));
    paths.filter(|path| path.is_file())
}

/// Code may reach these by a path that it computes. A home folder's are the user's other affairs.
pub(super) fn siblings(root: &Path) -> Vec<PathBuf> {
    let is_shared = |folder: &Path| {
        folder.parent().is_none() || std::env::home_dir().is_some_and(|home| home == folder)
    };
    let parent = root.parent().filter(|parent| !is_shared(parent));
    let entries = parent.into_iter().flat_map(fs::read_dir).flatten().flatten();
    let visible = entries.filter(|it| !it.file_name().as_encoded_bytes().starts_with(b"."));
    let files = visible.filter(|it| it.file_type().is_ok_and(|kind| !kind.is_symlink()));
    files.map(|it| it.path()).filter(|path| path != root).take(MAX_SIBLINGS).collect()
}

/// Where a link leads in the end, whether or not anything is there.
pub(super) fn destination(link: &Path) -> std::io::Result<PathBuf> {
    let written = link.parent().unwrap_or(link).join(link.read_link()?);
    Ok(written.canonicalize().unwrap_or_else(|_| {
        let mut path = PathBuf::new();
        for part in written.components() {
            if part == Component::ParentDir {
                path.pop();
            } else {
                path.push(part);
            }
        }
        path
    }))
}
