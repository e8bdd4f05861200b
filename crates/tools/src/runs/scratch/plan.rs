//! Decides what the copy holds. The project's own files come first, and bulk as far as a budget goes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;
use nix::unistd::{AccessFlags, access};

use super::neighbours;

pub(super) const PREFIX: &str = "girb-fix-";
const DEPENDENCY_FOLDERS: [&str; 4] = ["node_modules", "vendor/bundle", ".bundle/ruby", ".venv"];
const EMPTIED_FOLDERS: [&str; 6] =
    ["tmp/cache", ".git/lfs", ".git/logs", ".git/modules", ".git/worktrees", ".girb"];
const OUTPUT_FOLDERS: [&str; 3] = ["tmp", "log", "coverage"];
const GIT_OBJECTS: &str = ".git/objects";
/// A folder that git ignores is bulk if it holds more than this, and so is any file.
const LARGE: Size = Size { files: 2000, bytes: 64 << 20 };
const LARGE_LOG_BYTES: u64 = 4 << 20;
/// More than this is hardly one project: the root is probably a home folder.
const LIMIT: Size = Size { files: 200_000, bytes: 4 << 30 };
const SMALL_SIBLING: Size = Size { files: 200, bytes: 2 << 20 };

pub(super) enum Item {
    Folder,
    File,
    Text(Vec<u8>),
    LinkToCopy(PathBuf),
    /// To a device, or to a file that the user cannot write to.
    LinkToProtected(PathBuf),
}

/// What the run is known to need.
#[derive(Default)]
pub struct Wanted {
    /// Absolute paths that are copied whatever their size.
    pub paths: Vec<PathBuf>,
    pub directory: PathBuf,
    pub command: Vec<String>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    pub files: usize,
    pub bytes: u64,
}

/// For each kind of [`Bulk`]. Bytes cost nothing where files can share their blocks.
pub(super) struct Budgets(pub [Size; 3]);

impl Budgets {
    pub const DEFAULT: Budgets = Budgets([
        Size { files: 200_000, bytes: 2 << 30 },
        Size { files: 20_000, bytes: 256 << 20 },
        Size { files: 2000, bytes: 16 << 20 },
    ]);
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Bulk {
    /// Installed dependencies, and what the project names or links to outside itself.
    Dependency,
    /// Large files, and large folders that git ignores.
    Data,
    /// Beside the project, and named by nothing in it.
    Sibling,
}

pub(super) struct Plan {
    pub items: BTreeMap<PathBuf, Item>,
    pub left_out: Vec<PathBuf>,
}

struct Planner<'a> {
    root: &'a Path,
    wanted: &'a Wanted,
    ignored: Gitignore,
}

/// One walk of a folder, which is kept whole or not at all.
#[derive(Default)]
struct Walk {
    items: Vec<(PathBuf, Item)>,
    bulk: Vec<(Bulk, PathBuf)>,
    size: Size,
    limit: Size,
    /// In bulk, nothing is set aside for its size again.
    is_bulk: bool,
}

impl Plan {
    /// `home` is an empty folder on the file system that will hold the copy.
    pub fn of(root: &Path, wanted: &Wanted, budgets: Budgets, home: &Path) -> io::Result<Plan> {
        let planner = Planner { root, wanted, ignored: Gitignore::new(root.join(".gitignore")).0 };
        let mut own = Walk { limit: LIMIT, ..Walk::default() };
        planner.add_entries(root, false, &mut own)?;
        if own.is_over() {
            let (files, gigabytes) = (LIMIT.files, LIMIT.bytes >> 30);
            return Err(io::Error::other(format!("it has over {files} files or {gigabytes} GiB")));
        }
        let Budgets(mut budgets) = budgets;
        if shares_blocks(&own, home) {
            budgets.iter_mut().for_each(|budget| budget.bytes = u64::MAX);
        }
        let command = wanted.command.join(" ");
        let named = neighbours::named_in(command.as_bytes(), &[&wanted.directory], root);
        let named = named.into_iter().chain(neighbours::version_files(root));
        let mut waiting: BTreeSet<_> = named.map(|path| (Bulk::Dependency, path)).collect();
        waiting.extend(neighbours::siblings(root).into_iter().map(|path| (Bulk::Sibling, path)));
        waiting.extend(own.bulk);

        let mut plan = Plan { items: BTreeMap::new(), left_out: Vec::new() };
        plan.keep(root, [(root.to_owned(), Item::Folder)].into_iter().chain(own.items));
        let mut tried = BTreeSet::new();
        while let Some((kind, path)) = waiting.pop_first() {
            if !tried.insert(path.clone()) || plan.items.contains_key(&path) {
                continue;
            }
            let budget = &mut budgets[kind as usize];
            let limit = if kind == Bulk::Sibling { budget.min(SMALL_SIBLING) } else { *budget };
            let mut walk = Walk { limit, is_bulk: true, ..Walk::default() };
            planner.add(&path, false, &mut walk)?;
            if !walk.is_over() {
                budget.files -= walk.size.files;
                budget.bytes -= walk.size.bytes;
                waiting.extend(walk.bulk.into_iter().filter(|_| kind != Bulk::Sibling));
                plan.keep(&path, walk.items);
            } else if kind != Bulk::Sibling {
                plan.left_out.push(path);
            }
        }
        Ok(plan)
    }

    fn keep(&mut self, top: &Path, items: impl IntoIterator<Item = (PathBuf, Item)>) {
        let above = top.ancestors().skip(1).map(|folder| (folder.to_owned(), Item::Folder));
        for (path, item) in above.chain(items) {
            self.items.entry(path).or_insert(item);
        }
    }
}

impl Planner<'_> {
    fn add_entries(&self, folder: &Path, is_ignored: bool, walk: &mut Walk) -> io::Result<()> {
        for entry in fs::read_dir(folder)? {
            if walk.is_over() {
                break;
            }
            self.add(&entry?.path(), is_ignored, walk)?;
        }
        Ok(())
    }

    fn add(&self, path: &Path, is_ignored: bool, walk: &mut Walk) -> io::Result<()> {
        let added = path.symlink_metadata().and_then(|found| match found {
            _ if found.is_symlink() => add_link(path, walk),
            _ if found.is_dir() => self.add_folder(path, is_ignored, walk),
            _ => {
                self.add_file(path, &found, walk);
                Ok(())
            }
        });
        added.or_else(|error| if is_out_of_reach(&error) { Ok(()) } else { Err(error) })
    }

    fn add_file(&self, path: &Path, file: &Metadata, walk: &mut Walk) {
        // A `.git` file leads to the user's own index.
        if !file.is_file() || path.ends_with(".git") {
            return;
        }
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        let is_database = extension.starts_with("sqlite") || extension.starts_with("db");
        if extension == "log" && file.len() > LARGE_LOG_BYTES && !self.is_wanted(path) {
            return walk.push(path, Item::Text(Vec::new()), 0);
        }
        if file.len() > LARGE.bytes && !(walk.is_bulk || is_database || self.is_wanted(path)) {
            return walk.bulk.push((Bulk::Data, path.to_owned()));
        }
        if !path.ancestors().any(|it| is_any(it, &DEPENDENCY_FOLDERS) || it.ends_with(".git")) {
            let named = neighbours::named_in_file(path, file.len(), self.root);
            walk.bulk.extend(named.into_iter().map(|path| (Bulk::Dependency, path)));
        }
        walk.push(path, Item::File, file.len());
    }

    fn add_folder(&self, path: &Path, is_ignored: bool, walk: &mut Walk) -> io::Result<()> {
        // The temporary folder may be in the project, or be the project.
        let is_copy =
            path.file_name().is_some_and(|it| it.as_bytes().starts_with(PREFIX.as_bytes()));
        if is_copy || path == self.root {
            return Ok(());
        }
        let inside = path.strip_prefix(self.root).ok().filter(|_| !walk.is_bulk);
        let is_ignored =
            is_ignored || inside.is_some_and(|it| self.ignored.matched(it, true).is_ignore());
        let is_optional = !self.is_wanted(path);
        let mut is_emptied = is_optional && is_any(path, &EMPTIED_FOLDERS);
        if let Some(inside) = inside.filter(|_| is_optional && !is_emptied) {
            let is_output = OUTPUT_FOLDERS.iter().any(|name| inside.starts_with(name));
            let is_large =
                || is_ignored && !inside.starts_with("db") && holds_more_than(path, LARGE);
            if is_any(path, &DEPENDENCY_FOLDERS) {
                walk.bulk.push((Bulk::Dependency, path.to_owned()));
                return Ok(());
            }
            if !is_output && is_large() {
                walk.bulk.push((Bulk::Data, path.to_owned()));
                return Ok(());
            }
            is_emptied = is_output && inside.components().count() > 1 && is_large();
        }
        walk.push(path, Item::Folder, 0);
        if path.ends_with(GIT_OBJECTS) {
            // Git only reads the user's objects through this, and writes new ones here.
            walk.push(&path.join("info"), Item::Folder, 0);
            let alternates = Item::Text(path.as_os_str().as_bytes().to_vec());
            walk.push(&path.join("info/alternates"), alternates, 0);
            return Ok(());
        }
        if is_emptied { Ok(()) } else { self.add_entries(path, is_ignored, walk) }
    }

    fn is_wanted(&self, path: &Path) -> bool {
        self.wanted.paths.iter().chain([&self.wanted.directory]).any(|it| it.starts_with(path))
    }
}

fn add_link(path: &Path, walk: &mut Walk) -> io::Result<()> {
    let target = neighbours::destination(path)?;
    let is_protected = target.metadata().is_ok_and(|found| {
        found.file_type().is_char_device()
            || (found.is_file() && access(&target, AccessFlags::W_OK).is_err() && !is_mine(&found))
    });
    if is_protected {
        walk.push(path, Item::LinkToProtected(target), 0);
    } else {
        walk.bulk.push((Bulk::Dependency, target.clone()));
        walk.push(path, Item::LinkToCopy(target), 0);
    }
    Ok(())
}

/// The owner of a file can make it writable.
fn is_mine(file: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::uid(file) == nix::unistd::geteuid().as_raw()
}

fn is_any(path: &Path, names: &[&str]) -> bool {
    names.iter().any(|name| path.ends_with(name))
}

fn shares_blocks(own: &Walk, home: &Path) -> bool {
    let sample = own.items.iter().find(|(_, item)| matches!(item, Item::File));
    sample.is_some_and(|(path, _)| reflink_copy::reflink(path, home.join("sample")).is_ok())
}

/// Stops counting at the limit.
fn holds_more_than(folder: &Path, limit: Size) -> bool {
    let mut size = Size::default();
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten();
    entries.filter_map(|entry| entry.metadata().ok()).any(|file| {
        size.add(file.len());
        size.exceeds(limit)
    })
}

impl Walk {
    fn push(&mut self, path: &Path, item: Item, bytes: u64) {
        self.size.add(bytes);
        self.items.push((path.to_owned(), item));
    }

    fn is_over(&self) -> bool {
        self.size.exceeds(self.limit)
    }
}

impl Size {
    fn add(&mut self, bytes: u64) {
        *self = Size { files: self.files + 1, bytes: self.bytes + bytes };
    }

    fn min(self, other: Size) -> Size {
        Size { files: self.files.min(other.files), bytes: self.bytes.min(other.bytes) }
    }

    fn exceeds(self, limit: Size) -> bool {
        self.files > limit.files || self.bytes > limit.bytes
    }
}

/// It has just been deleted, or the command could not read it either.
pub(super) fn is_out_of_reach(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied)
}
