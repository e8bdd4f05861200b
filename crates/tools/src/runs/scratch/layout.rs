//! Makes a folder hold what a plan lists, and nothing else.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use super::plan::{Item, is_out_of_reach};

const OWNERS_RIGHTS: u32 = 0o700;

pub(super) struct Layout {
    pub base: PathBuf,
    /// By the original's path, so a folder comes before what it holds. Stamped while it is in place.
    items: BTreeMap<PathBuf, (Item, Option<Stamp>)>,
}

/// Any write changes it, since no program can set the time of the last change.
#[derive(PartialEq)]
enum Stamp {
    Folder,
    File { inode: u64, length: u64, modified: i64, changed: (i64, i64) },
}

impl Stamp {
    fn of(file: &Metadata) -> Stamp {
        if file.is_dir() {
            return Stamp::Folder;
        }
        let changed = (file.ctime(), file.ctime_nsec());
        Stamp::File { inode: file.ino(), length: file.len(), modified: file.mtime(), changed }
    }
}

impl Layout {
    pub fn new(base: PathBuf, items: BTreeMap<PathBuf, Item>) -> Layout {
        Layout { base, items: items.into_iter().map(|(path, item)| (path, (item, None))).collect() }
    }

    pub fn place_of(&self, original: &Path) -> PathBuf {
        place_under(&self.base, original)
    }

    /// Touches only what differs, so a second time costs one look at each file.
    pub fn restore(&mut self) -> io::Result<()> {
        fs::create_dir_all(&self.base)?;
        self.remove_changes(Path::new("/"))?;
        for (original, (item, stamp)) in &mut self.items {
            let place = place_under(&self.base, original);
            if stamp.is_some() && place.symlink_metadata().is_ok() {
                continue;
            }
            *stamp = match put(item, original, &place, &self.base) {
                Ok(()) => Some(Stamp::of(&place.symlink_metadata()?)),
                Err(error) if is_out_of_reach(&error) => None,
                Err(error) => return Err(error),
            };
        }
        Ok(())
    }

    fn remove_changes(&self, folder: &Path) -> io::Result<()> {
        let place = self.place_of(folder);
        let mode = place.metadata()?.mode();
        if mode & OWNERS_RIGHTS != OWNERS_RIGHTS {
            fs::set_permissions(&place, Permissions::from_mode(mode | OWNERS_RIGHTS))?;
        }
        for entry in fs::read_dir(place)? {
            let entry = entry?;
            let (original, found) = (folder.join(entry.file_name()), entry.metadata()?);
            let expected = self.items.get(&original).and_then(|(_, stamp)| stamp.as_ref());
            if found.is_dir() {
                self.remove_changes(&original)?;
            }
            if expected != Some(&Stamp::of(&found)) {
                let remove = if found.is_dir() { fs::remove_dir_all } else { fs::remove_file };
                remove(entry.path())?;
            }
        }
        Ok(())
    }
}

fn place_under(base: &Path, original: &Path) -> PathBuf {
    base.iter().chain(original.iter().skip(1)).collect()
}

fn put(item: &Item, original: &Path, place: &Path, base: &Path) -> io::Result<()> {
    match item {
        Item::Folder => fs::create_dir_all(place),
        Item::Text(content) => fs::write(place, content),
        Item::LinkToCopy(target) => symlink(place_under(base, target), place),
        Item::LinkToProtected(target) => symlink(target, place),
        Item::File => {
            // This shares the blocks where the file system can.
            fs::copy(original, place)?;
            // Rake, make and caches compare these times.
            File::open(place)?.set_modified(original.metadata()?.modified()?)
        }
    }
}
