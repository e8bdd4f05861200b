//! `.girb/runs/`, where a project's runs are kept.

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use girb_safety::gate::Redacted;
use girb_target::project::root_of;

use super::{Refusal, SavedError, SavedRun, Summary, file};

/// Names the latest run.
pub const LAST: &str = "last";
const EXTENSION: &str = "girbrun";
const DRAFT: &str = ".draft-";
/// A draft this old was left by a girb that was killed.
const DRAFT_AGE: Duration = Duration::from_secs(3600);

/// The latest run is kept whatever its size.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Limits {
    pub count: usize,
    pub megabytes: f64,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { count: 20, megabytes: 200.0 }
    }
}

pub struct Folder {
    path: PathBuf,
    /// What a relative path starts from.
    directory: PathBuf,
}

pub struct Listed {
    pub id: String,
    pub path: PathBuf,
    pub bytes: u64,
    saved_at: SystemTime,
}

impl Listed {
    pub fn summary(&self) -> Result<Summary, SavedError> {
        read(&self.path, |mut file| Ok(file::read_summary(&mut file)?.0))
    }
}

impl Folder {
    /// That of the project around a directory. Nothing is created until a run is saved.
    pub fn around(directory: &Path) -> Folder {
        Folder { path: root_of(directory).join(".girb/runs"), directory: directory.to_owned() }
    }

    /// Saves a run, in place of any with its id, and removes the oldest that are over the limits.
    pub fn save(&self, run: &Redacted<SavedRun>, limits: Limits) -> Result<(), SavedError> {
        let path = self.path.join(format!("{}.{EXTENSION}", run.summary.id));
        self.write(run, &path).map_err(at(&self.path))?;
        let mut megabytes = path.metadata().map_or(0, |file| file.len()) as f64 / 1e6;
        for (index, other) in self.list()?.iter().filter(|it| it.path != path).enumerate() {
            megabytes += other.bytes as f64 / 1e6;
            if index + 1 >= limits.count || megabytes > limits.megabytes {
                fs::remove_file(&other.path).ok();
            }
        }
        Ok(())
    }

    /// The latest first.
    pub fn list(&self) -> Result<Vec<Listed>, SavedError> {
        let files = match fs::read_dir(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            files => files.map_err(at(&self.path))?,
        };
        let runs = files.flatten().filter_map(|file| {
            let path = Some(file.path()).filter(|it| it.extension() == Some(EXTENSION.as_ref()))?;
            let (id, about) = (path.file_stem()?.to_str()?.to_owned(), path.metadata().ok()?);
            Some(Listed { id, bytes: about.len(), saved_at: about.modified().ok()?, path })
        });
        let mut runs: Vec<Listed> = runs.collect();
        runs.sort_by(|left, right| (right.saved_at, &right.id).cmp(&(left.saved_at, &left.id)));
        Ok(runs)
    }

    /// `name` is an id, [`LAST`] or a path.
    pub fn find(&self, name: &str) -> Result<PathBuf, SavedError> {
        match self.listed(name) {
            Err(_) if name != LAST && self.directory.join(name).exists() => {
                Ok(self.directory.join(name))
            }
            listed => Ok(listed?.path),
        }
    }

    pub fn open(&self, name: &str) -> Result<SavedRun, SavedError> {
        read(&self.find(name)?, file::read)
    }

    /// One of the folder's own, by its id, its path, or as [`LAST`].
    pub fn listed(&self, name: &str) -> Result<Listed, SavedError> {
        let path = self.directory.join(name).canonicalize().ok();
        let is_named = |run: &Listed| {
            name == LAST
                || run.id == name
                || (path.is_some() && run.path.canonicalize().ok() == path)
        };
        self.list()?.into_iter().find(is_named).ok_or_else(|| match name {
            LAST => SavedError::NoRuns(self.path.clone()),
            _ => SavedError::Unknown(name.to_owned()),
        })
    }

    /// It is not flushed to the disk, which would take longer than a short run. The checksum finds what a crash spoils.
    fn write(&self, run: &Redacted<SavedRun>, path: &Path) -> io::Result<()> {
        girb_store::make_private_folder(&self.path)?;
        girb_store::hide_from_git(&self.path)?;
        for file in fs::read_dir(&self.path)?.flatten() {
            let age = || file.metadata().ok()?.modified().ok()?.elapsed().ok();
            if file.file_name().to_string_lossy().starts_with(DRAFT) && age() > Some(DRAFT_AGE) {
                fs::remove_file(file.path()).ok();
            }
        }
        let draft = tempfile::Builder::new().prefix(DRAFT).tempfile_in(&self.path)?;
        file::write(run, BufWriter::new(&draft))?;
        Ok(draft.persist(path).map(drop)?)
    }
}

fn read<T>(
    path: &Path,
    reader: impl FnOnce(BufReader<File>) -> Result<T, Refusal>,
) -> Result<T, SavedError> {
    // Opening a pipe would wait for ever.
    let outcome = match path.metadata().map_err(at(path))?.is_file() {
        true => reader(BufReader::new(File::open(path).map_err(at(path))?)),
        false => Err(Refusal::Foreign),
    };
    outcome.map_err(|refusal| SavedError::Refused { path: path.to_owned(), refusal })
}

fn at(path: &Path) -> impl FnOnce(io::Error) -> SavedError {
    move |source| SavedError::Io { path: path.to_owned(), source }
}
