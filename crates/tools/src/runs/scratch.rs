//! A copy of the project as it is on disk, in which a command can run and files can be edited.
//!
//! Hard links would let a write reach the user's file, and Ruby resolves symbolic ones, so files are
//! really copied. What makes a project large is emptied, or shared through a link.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;
use tempfile::TempDir;

const PREFIX: &str = "girb-fix-";
/// Installed dependencies.
const SHARED_FOLDERS: [&str; 4] = ["node_modules", "vendor/bundle", ".bundle/ruby", ".venv"];
const EMPTIED_FOLDERS: [&str; 6] =
    ["tmp/cache", ".git/lfs", ".git/logs", ".git/modules", ".git/worktrees", ".girb"];
const GIT_OBJECTS: &str = ".git/objects";
/// A folder that git ignores is shared if it holds more than this.
const LARGE_FOLDER: Size = Size { files: 2000, bytes: 64 << 20 };
const LARGE_FILE_BYTES: u64 = 64 << 20;
const LARGE_LOG_BYTES: u64 = 4 << 20;
/// More than this is hardly one project: the root is probably a home folder.
const LIMIT: Size = Size { files: 200_000, bytes: 4 << 30 };
/// How far a Gemfile's `path: "../…"` may reach.
const PARENT_LEVELS: usize = 2;
const MAX_NEIGHBOURS: usize = 500;

#[derive(Clone, Copy, Default)]
struct Size {
    files: usize,
    bytes: u64,
}

pub struct Scratch {
    _folder: TempDir,
    original: PathBuf,
    pub root: PathBuf,
    /// What is not a copy, relative to the root.
    pub shared: Vec<PathBuf>,
}

struct Copier<'a> {
    scratch: &'a mut Scratch,
    needed: &'a [PathBuf],
    ignored: Gitignore,
    copied: Size,
}

impl Scratch {
    /// `original` is canonical. The `needed` paths, relative to it, are never shared.
    pub fn of(original: &Path, needed: &[PathBuf]) -> io::Result<Scratch> {
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir()?;
        let base = folder.path().canonicalize()?;
        let root = among_neighbours(original, &base)?;
        let original = original.to_owned();
        let ignored = Gitignore::new(original.join(".gitignore")).0;
        let mut scratch = Scratch { _folder: folder, original, root, shared: Vec::new() };
        let mut copier = Copier { scratch: &mut scratch, needed, ignored, copied: Size::default() };
        copier.copy_entries(Path::new(""), false)?;
        Ok(scratch)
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
    pub fn restored(&self, text: &str) -> String {
        text.replace(&*self.root.to_string_lossy(), &self.original.to_string_lossy())
    }
}

/// Makes the copy's root, under its own name and beside links to the folders around the project.
fn among_neighbours(original: &Path, base: &Path) -> io::Result<PathBuf> {
    let named =
        original.ancestors().take(PARENT_LEVELS).filter_map(|it| it.parent().zip(it.file_name()));
    let mut place = base.to_owned();
    for (parent, name) in named.collect::<Vec<_>>().into_iter().rev() {
        let neighbours = fs::read_dir(parent).into_iter().flatten().flatten().take(MAX_NEIGHBOURS);
        for neighbour in neighbours.filter(|it| it.file_name() != name && it.file_name() != ".git")
        {
            symlink(neighbour.path(), place.join(neighbour.file_name()))?;
        }
        place.push(name);
        fs::create_dir(&place)?;
    }
    Ok(place)
}

impl Copier<'_> {
    fn copy_entries(&mut self, folder: &Path, is_ignored: bool) -> io::Result<()> {
        for entry in fs::read_dir(self.scratch.original.join(folder))? {
            let entry = entry?;
            let path = folder.join(entry.file_name());
            match entry.metadata().and_then(|metadata| self.copy(&path, &metadata, is_ignored)) {
                // It has just been deleted, or the command could not read it either.
                Err(error)
                    if matches!(
                        error.kind(),
                        ErrorKind::NotFound | ErrorKind::PermissionDenied
                    ) => {}
                outcome => outcome?,
            }
        }
        Ok(())
    }

    fn copy(&mut self, path: &Path, metadata: &Metadata, is_ignored: bool) -> io::Result<()> {
        let (from, to) = (self.scratch.original.join(path), self.scratch.root.join(path));
        if metadata.is_symlink() {
            return symlink(self.link_target(&from)?, to);
        }
        if metadata.is_dir() {
            return self.copy_folder(path, is_ignored);
        }
        // A `.git` file leads to the user's own index.
        if !metadata.is_file() || path.ends_with(".git") {
            return Ok(());
        }
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        let is_database = extension.starts_with("sqlite") || extension.starts_with("db");
        if !self.is_needed(path) && extension == "log" && metadata.len() > LARGE_LOG_BYTES {
            return File::create(to).map(drop);
        }
        if !self.is_needed(path) && !is_database && metadata.len() > LARGE_FILE_BYTES {
            return self.share(path);
        }
        if self.copied.add(metadata).exceeds(LIMIT) {
            let (files, gigabytes) = (LIMIT.files, LIMIT.bytes >> 30);
            return Err(io::Error::other(format!("it has over {files} files or {gigabytes} GiB")));
        }
        fs::copy(from, &to)?;
        // Rake, make and caches compare these times.
        File::open(to)?.set_modified(metadata.modified()?)
    }

    fn copy_folder(&mut self, path: &Path, is_ignored: bool) -> io::Result<()> {
        let (from, to) = (self.scratch.original.join(path), self.scratch.root.join(path));
        let is_any = |names: &[&str]| names.iter().any(|name| path.ends_with(name));
        let is_ignored = is_ignored || self.ignored.matched(path, true).is_ignore();
        if self.is_needed(path) {
            fs::create_dir(to)?;
            return self.copy_entries(path, is_ignored);
        }
        if is_any(&[GIT_OBJECTS]) {
            // Git reads the user's objects through this, and writes new ones here.
            fs::create_dir_all(to.join("info"))?;
            return fs::write(to.join("info/alternates"), from.as_os_str().as_bytes());
        }
        // The temporary folder may be in the project, or be the project.
        let is_copy =
            path.file_name().is_some_and(|it| it.as_bytes().starts_with(PREFIX.as_bytes()));
        if is_any(&EMPTIED_FOLDERS) || is_copy {
            return fs::create_dir(to);
        }
        // Commands write to these, so they are never shared.
        let is_output = ["tmp", "log", "coverage", "db"].iter().any(|name| path.starts_with(name));
        let is_large = is_ignored && holds_more_than(&from, LARGE_FOLDER);
        if is_any(&SHARED_FOLDERS) || (is_large && !is_output) {
            return self.share(path);
        }
        fs::create_dir(to)?;
        if is_large && !path.starts_with("db") && path.components().count() > 1 {
            return Ok(());
        }
        self.copy_entries(path, is_ignored)
    }

    fn is_needed(&self, path: &Path) -> bool {
        self.needed.iter().any(|needed| needed.starts_with(path))
    }

    fn share(&mut self, path: &Path) -> io::Result<()> {
        self.scratch.shared.push(path.to_owned());
        symlink(self.scratch.original.join(path), self.scratch.root.join(path))
    }

    /// A link into the project leads into the copy, and any other where it did.
    fn link_target(&self, link: &Path) -> io::Result<PathBuf> {
        let written = link.parent().unwrap_or(link).join(link.read_link()?);
        let target = written.canonicalize().unwrap_or(written);
        let inside = target.strip_prefix(&self.scratch.original);
        Ok(inside.map(|inside| self.scratch.root.join(inside)).unwrap_or(target.clone()))
    }
}

impl Size {
    fn add(&mut self, file: &Metadata) -> Size {
        *self = Size { files: self.files + 1, bytes: self.bytes + file.len() };
        *self
    }

    fn exceeds(self, limit: Size) -> bool {
        self.files > limit.files || self.bytes > limit.bytes
    }
}

/// Stops counting at the limit.
fn holds_more_than(folder: &Path, limit: Size) -> bool {
    let mut size = Size::default();
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten();
    entries.filter_map(|entry| entry.metadata().ok()).any(|file| size.add(&file).exceeds(limit))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn project(files: &[&str]) -> (TempDir, PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap().join("code/app");
        for file in files {
            let path = root.join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "original").unwrap();
        }
        (folder, root)
    }

    fn grow(path: PathBuf) {
        File::options().write(true).open(path).unwrap().set_len(LARGE_FILE_BYTES + 1).unwrap();
    }

    #[test]
    fn bulk_is_shared_or_emptied() {
        let large = ["log/test.log", "video.mp4", "storage/blob", "tmp/uploads/blob"];
        let small = ["node_modules/a/index.js", "tmp/cache/x", ".env", "tmp/pids/.keep"];
        let (_folder, root) = project(&[large, small].concat());
        fs::write(root.join(".gitignore"), "/storage\n/tmp\n.env\n").unwrap();
        large.iter().for_each(|file| grow(root.join(file)));
        let mut scratch = Scratch::of(&root, &[]).unwrap();
        scratch.shared.sort();
        assert_eq!(scratch.shared, ["node_modules", "storage", "video.mp4"].map(PathBuf::from));
        let size = |file: &str| scratch.root.join(file).metadata().ok().map(|it| it.len());
        assert_eq!(["log/test.log", ".env", "tmp/pids/.keep"].map(size), [0, 8, 8].map(Some));
        assert_eq!(["tmp/cache/x", "tmp/uploads/blob"].map(size), [None, None]);
    }

    #[test]
    fn writes_through_links_and_to_needed_files_stay_in_the_copy() {
        let files = ["lib/a.rb", "vendor/bundle/gem/b.rb"];
        let (_folder, root) = project(&files);
        symlink(root.join("lib"), root.join("absolute")).unwrap();
        let scratch = Scratch::of(&root, &[files[1].into()]).unwrap();
        fs::write(scratch.root.join("absolute/a.rb"), "changed").unwrap();
        fs::write(scratch.root.join(files[1]), "changed").unwrap();
        assert_eq!(files.map(|it| fs::read_to_string(root.join(it)).unwrap()), ["original"; 2]);
        assert_eq!(fs::read_to_string(scratch.root.join(files[0])).unwrap(), "changed");
    }

    #[test]
    fn neighbours_are_reachable_and_outlast_the_copy() {
        let (_folder, root) = project(&["Gemfile", "../engine/lib.rb"]);
        let scratch = Scratch::of(&root, &[]).unwrap();
        let copy = scratch.root.clone();
        assert!(copy.join("../engine/lib.rb").exists());
        drop(scratch);
        assert!(!copy.exists() && root.join("../engine/lib.rb").exists());
    }

    #[test]
    fn only_whole_paths_are_redirected() {
        let (_folder, root) = project(&["Gemfile"]);
        let scratch = Scratch::of(&root, &[]).unwrap();
        let (from, to) = (root.display(), scratch.root.display());
        let text = format!("-I{from}/lib:{from}:{from}2:/mnt{from}");
        let expected = format!("-I{to}/lib:{to}:{from}2:/mnt{from}");
        assert_eq!(scratch.redirected(text.as_ref()), *expected);
    }
}
