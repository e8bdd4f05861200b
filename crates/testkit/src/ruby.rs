//! The Rubies that tests run on.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// Where the scripts in `bin/` install what tests need.
pub fn dev_cache() -> PathBuf {
    if let Some(folder) = env::var_os("GIRB_DEV_CACHE") {
        return folder.into();
    }
    let home = || Path::new(&env::var_os("HOME").expect("HOME is set")).join(".cache");
    env::var_os("XDG_CACHE_HOME").map_or_else(home, PathBuf::from).join("girb-dev")
}

#[derive(Debug, Clone)]
pub struct Ruby {
    pub executable: PathBuf,
    /// Such as `3.4.8`.
    pub version: String,
}

static RUBIES: LazyLock<Vec<Ruby>> = LazyLock::new(|| {
    let executables: Vec<PathBuf> = match env::var_os("GIRB_TEST_RUBIES") {
        Some(list) => env::split_paths(&list).collect(),
        None => cached_executables(),
    };
    assert!(!executables.is_empty(), "no Ruby to test with: run bin/test, which installs them");
    let mut rubies: Vec<Ruby> = executables.into_iter().map(Ruby::at).collect();
    rubies.sort_by(|left, right| left.version.cmp(&right.version));
    rubies
});

fn cached_executables() -> Vec<PathBuf> {
    let entries = std::fs::read_dir(dev_cache()).into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_name().to_string_lossy().starts_with("ruby-"))
        .map(|entry| entry.path().join("bin/ruby"))
        .filter(|executable| executable.exists())
        .collect()
}

impl Ruby {
    /// Every Ruby under test, oldest first.
    pub fn all() -> &'static [Ruby] {
        &RUBIES
    }

    /// For behaviour that does not depend on the version.
    pub fn newest() -> &'static Ruby {
        RUBIES.last().expect("there is at least one")
    }

    pub fn bin_folder(&self) -> &Path {
        self.executable.parent().expect("an executable is in a folder")
    }

    fn at(executable: PathBuf) -> Ruby {
        let output = Command::new(&executable).arg("--version").output().expect("Ruby starts");
        let banner = String::from_utf8_lossy(&output.stdout);
        let version = banner.split_whitespace().nth(1).expect("a version").to_owned();
        Ruby { executable, version }
    }
}

/// The checkout's `ruby/lib`, for tests that use girb's crates without its binary.
pub fn ruby_files() -> BTreeMap<PathBuf, Cow<'static, [u8]>> {
    let root = crate::manual::checkout().join("ruby/lib");
    let entries = ignore::WalkBuilder::new(&root).standard_filters(false).build().flatten();
    let files = entries.filter_map(|entry| {
        let name = entry.path().strip_prefix(&root).ok()?.to_owned();
        Some((name, std::fs::read(entry.path()).ok()?.into()))
    });
    files.collect()
}
