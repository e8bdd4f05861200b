//! JSON documents under `.girb/`: private, versioned, replaced atomically, and safe to share between processes.

#[cfg(test)]
mod tests;

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::marker::PhantomData;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use atomic_write_file::AtomicWriteFile;
use atomic_write_file::unix::OpenOptionsExt as _;
use girb_safety::gate::Redacted;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const MAX_ID_BYTES: usize = 128;
const MAX_FILE_BYTES: u64 = 64 << 20;
/// A process that was suspended while it saved must not hang the others.
const LOCK_PATIENCE: Duration = Duration::from_secs(10);
const LOCK_FILE: &str = ".lock";
const IGNORE_FILE: &str = ".gitignore";
const PRIVATE: u32 = 0o600;
const SECONDS_A_DAY: f64 = 86_400.0;

/// A struct that is saved as a JSON object. The store adds the field `version`.
pub trait Document: Serialize + DeserializeOwned {
    /// The folder under `.girb/`.
    const FOLDER: &'static str;
    const VERSION: u64;

    /// Reads a file of an earlier version. One without the field is version 0.
    fn upgrade(version: u64, _json: &[u8]) -> serde_json::Result<Self> {
        Err(serde::de::Error::custom(format!("there is no format version {version}")))
    }
}

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error(
        "{0:?} is not a valid id: it needs 1 to {MAX_ID_BYTES} bytes, no slash or control character, and no leading dot"
    )]
    InvalidId(String),
    #[error("{path} has format version {version}, which needs a newer girb; it was left as it is")]
    Newer { path: PathBuf, version: u64 },
    #[error("{path} is damaged ({reason})")]
    Damaged { path: PathBuf, reason: String },
    /// The id is free again, so the same call will now succeed.
    #[error("{path} is damaged ({reason}); it was set aside as {moved_to}")]
    SetAside { path: PathBuf, reason: String, moved_to: PathBuf },
    #[error("{path}: {source}")]
    Io { path: PathBuf, source: io::Error },
}

#[derive(Debug, Clone)]
pub struct Entry {
    pub id: String,
    pub saved_at: SystemTime,
}

pub struct Store<T> {
    folder: PathBuf,
    document: PhantomData<fn() -> T>,
}

#[derive(Serialize)]
struct Versioned<'a, T> {
    version: u64,
    #[serde(flatten)]
    document: &'a T,
}

#[derive(Deserialize)]
struct Header {
    #[serde(default)]
    version: u64,
}

impl<T: Document> Store<T> {
    /// Nothing is created until the first update.
    pub fn in_project(root: &Path) -> Store<T> {
        Store { folder: root.join(".girb").join(T::FOLDER), document: PhantomData }
    }

    pub fn path(&self, id: &str) -> Result<PathBuf, StoreError> {
        let is_forbidden = |letter: char| letter.is_control() || matches!(letter, '/' | '\\');
        let fits = (1..=MAX_ID_BYTES).contains(&id.len());
        if !fits || id.starts_with('.') || id.contains(is_forbidden) {
            return Err(StoreError::InvalidId(id.chars().take(MAX_ID_BYTES + 1).collect()));
        }
        Ok(self.folder.join(format!("{id}.json")))
    }

    /// Changes nothing, even if the file is damaged.
    pub fn read(&self, id: &str) -> Result<Option<T>, StoreError> {
        let path = self.path(id)?;
        let json = match read_bounded(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            json => json.map_err(at(&path))?,
        };
        let document = match serde_json::from_slice::<Header>(&json).map(|it| it.version) {
            Ok(version) if version > T::VERSION => return Err(StoreError::Newer { path, version }),
            Ok(version) if version < T::VERSION => T::upgrade(version, &json),
            Ok(_) => serde_json::from_slice(&json),
            Err(error) => Err(error),
        };
        document.map(Some).map_err(|error| StoreError::Damaged { path, reason: error.to_string() })
    }

    /// Reads a document in order to go on with it. A damaged file is set aside.
    pub fn open(&self, id: &str) -> Result<Option<T>, StoreError> {
        match self.read(id) {
            Err(StoreError::Damaged { .. }) => {
                let _lock = self.lock()?;
                self.read_or_set_aside(id)
            }
            outcome => outcome,
        }
    }

    /// Replaces a document with what `change` makes of it. No other process writes in between.
    pub fn update(
        &self,
        id: &str,
        change: impl FnOnce(Option<T>) -> Redacted<T>,
    ) -> Result<T, StoreError> {
        let path = self.path(id)?;
        let _lock = self.lock()?;
        let document = change(self.read_or_set_aside(id)?).into_inner();
        let versioned = Versioned { version: T::VERSION, document: &document };
        self.replace(&path, |file| Ok(serde_json::to_writer_pretty(file, &versioned)?))?;
        Ok(document)
    }

    /// Returns whether there was such a document.
    pub fn delete(&self, id: &str) -> Result<bool, StoreError> {
        let path = self.path(id)?;
        if path.symlink_metadata().is_err() {
            return Ok(false);
        }
        let _lock = self.lock()?;
        fs::remove_file(&path).map(|()| true).map_err(at(&path))
    }

    /// The most recently saved first.
    pub fn list(&self) -> Result<Vec<Entry>, StoreError> {
        let files = match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            files => files.map_err(at(&self.folder))?,
        };
        let entries = files.flatten().filter_map(|file| {
            let id = file.file_name().to_str()?.strip_suffix(".json")?.to_owned();
            Some(Entry { saved_at: self.saved_at(&id)?, id })
        });
        let mut entries: Vec<Entry> = entries.collect();
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.saved_at));
        Ok(entries)
    }

    /// Removes what has not been saved for `days`, except `kept` and any file that girb cannot read.
    pub fn expire(&self, days: Option<f64>, kept: &str) -> Result<(), StoreError> {
        let Some(days) = days else { return Ok(()) };
        let is_idle = |id: &str| {
            let idle = self.saved_at(id).and_then(|time| time.elapsed().ok());
            idle.is_some_and(|idle| idle.as_secs_f64() > days * SECONDS_A_DAY)
        };
        for Entry { id, .. } in self.list()?.iter().filter(|it| it.id != kept && is_idle(&it.id)) {
            let _lock = self.lock()?;
            if is_idle(id) && self.read(id).is_ok() {
                let path = self.path(id)?;
                fs::remove_file(&path).map_err(at(&path))?;
            }
        }
        Ok(())
    }

    fn saved_at(&self, id: &str) -> Option<SystemTime> {
        self.path(id).ok()?.metadata().and_then(|file| file.modified()).ok()
    }

    fn read_or_set_aside(&self, id: &str) -> Result<Option<T>, StoreError> {
        let outcome = self.read(id);
        let Err(StoreError::Damaged { path, reason }) = outcome else { return outcome };
        let mut names = (1..).map(|number| path.with_added_extension(format!("damaged-{number}")));
        let moved_to = names.find(|name| name.symlink_metadata().is_err()).expect("endless");
        fs::rename(&path, &moved_to).map_err(at(&path))?;
        Err(StoreError::SetAside { path, reason, moved_to })
    }

    /// Held until the file is dropped, or its process dies.
    fn lock(&self) -> Result<File, StoreError> {
        make_private_folder(&self.folder).map_err(at(&self.folder))?;
        let path = self.folder.join(LOCK_FILE);
        let file = OpenOptions::new().write(true).mode(PRIVATE).create(true).open(&path);
        let file = file.map_err(at(&path))?;
        let started = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::WouldBlock) if started.elapsed() < LOCK_PATIENCE => {
                    std::thread::sleep(Duration::from_millis(2));
                }
                Err(TryLockError::WouldBlock) => {
                    return Err(at(&path)(io::Error::other("another process holds this lock")));
                }
                Err(TryLockError::Error(error)) => return Err(at(&path)(error)),
            }
        }
    }

    /// Needs the lock.
    fn replace(
        &self,
        path: &Path,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), StoreError> {
        remove_drafts_of(path);
        hide_from_git(&self.folder).map_err(at(path))?;
        write_atomically(path, write).map_err(at(path))
    }
}

pub fn make_private_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

pub fn hide_from_git(folder: &Path) -> io::Result<()> {
    let ignore_file = folder.join(IGNORE_FILE);
    if ignore_file.metadata().is_ok_and(|file| file.len() > 0) {
        return Ok(());
    }
    write_atomically(&ignore_file, |file| file.write_all(b"*\n"))
}

/// A process that is killed while it saves `a.json` leaves a draft such as `.a.json.x1Y2z3`.
fn remove_drafts_of(path: &Path) {
    let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return };
    let start = format!(".{}.", name.display());
    for file in fs::read_dir(folder).into_iter().flatten().flatten() {
        if file.file_name().to_string_lossy().starts_with(&start) {
            fs::remove_file(file.path()).ok();
        }
    }
}

fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let draft = AtomicWriteFile::options().preserve_mode(false).mode(PRIVATE).open(path)?;
    let mut writer = BufWriter::new(draft);
    write(&mut writer)?;
    let draft = writer.into_inner()?;
    check_size(&draft.metadata()?)?;
    draft.commit()
}

fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    check_size(&metadata)?;
    fs::read(path)
}

fn check_size(file: &fs::Metadata) -> io::Result<()> {
    if file.len() > MAX_FILE_BYTES {
        return Err(io::Error::other(format!("over the limit of {} MiB", MAX_FILE_BYTES >> 20)));
    }
    Ok(())
}

fn at(path: &Path) -> impl FnOnce(io::Error) -> StoreError {
    move |source| StoreError::Io { path: path.to_owned(), source }
}
