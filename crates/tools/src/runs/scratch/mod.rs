//! A copy of the project as it is on disk, in which a command can run and files can be edited.
//!
//! A write through any link would reach the user's file, so nothing in the copy leads to one. Each
//! path lies under the copy's base as it lies under `/`, so that relative paths lead where they did.

mod layout;
mod neighbours;
mod plan;
#[cfg(test)]
mod tests;

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, io};

use girb_target::embedded;
use tempfile::TempDir;

use self::layout::Layout;
pub use self::plan::Wanted;
use self::plan::{Budgets, PREFIX, Plan};

pub struct Scratch {
    folder: TempDir,
    layout: Layout,
    original: PathBuf,
    root: PathBuf,
    /// What was too large to copy.
    pub left_out: Vec<PathBuf>,
}

impl Scratch {
    /// `original` is canonical.
    pub fn of(original: &Path, wanted: &Wanted) -> io::Result<Scratch> {
        Scratch::within(original, wanted, Budgets::DEFAULT)
    }

    fn within(original: &Path, wanted: &Wanted, budgets: Budgets) -> io::Result<Scratch> {
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(place_near(original))?;
        let home = folder.path().canonicalize()?;
        let Plan { items, left_out } = Plan::of(original, wanted, budgets, &home)?;
        let mut layout = Layout::new(home.join("copy"), items);
        layout.restore()?;
        let root = layout.place_of(original);
        Ok(Scratch { folder, layout, original: original.to_owned(), root, left_out })
    }

    /// Undoes whatever a run or an edit has changed.
    pub fn restore(&mut self) -> io::Result<()> {
        self.layout.restore()
    }

    /// Where the copy of an absolute path is.
    pub fn place_of(&self, original: &Path) -> PathBuf {
        self.layout.place_of(original)
    }

    /// A path outside the copy that is removed with it.
    pub fn beside(&self, name: &str) -> io::Result<PathBuf> {
        Ok(self.folder.path().canonicalize()?.join(name))
    }

    /// An argument or a variable, with any paths into the project turned to the copy.
    pub fn redirected(&self, text: &OsStr) -> OsString {
        let (text, from) = (text.as_bytes(), self.original.as_os_str().as_bytes());
        let mut result = Vec::new();
        let mut at = 0;
        while at < text.len() {
            let starts_path = || {
                let before = &text[..at];
                before.last().is_none_or(|byte| b":= '\"".contains(byte))
                    || before.ends_with(b"-I")
                    || before.ends_with(b"-r")
            };
            let ends_name =
                || text.get(at + from.len()).is_none_or(|byte| b"/: '\"".contains(byte));
            if text[at..].starts_with(from) && starts_path() && ends_name() {
                result.extend(self.root.as_os_str().as_bytes());
                at += from.len();
            } else {
                result.push(text[at]);
                at += 1;
            }
        }
        OsString::from_vec(result)
    }

    /// Output as it would read had the command run in the project.
    pub fn as_original(&self, text: &str) -> String {
        text.replace(&*self.layout.base.to_string_lossy(), "")
    }
}

/// Files share their blocks only within one file system, and `/tmp` is often another.
fn place_near(original: &Path) -> PathBuf {
    let device = |path: &Path| path.metadata().map(|it| it.dev()).ok();
    let temporary = env::temp_dir();
    if device(&temporary) == device(original) {
        return temporary;
    }
    let cache = embedded::unpack().ok().and_then(|probe| Some(probe.parent()?.to_owned()));
    cache.filter(|cache| device(cache) == device(original)).unwrap_or(temporary)
}
