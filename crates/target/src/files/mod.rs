//! Reading, finding and searching files.

mod encoding;
mod listing;
pub(crate) mod local;

use std::io;
use std::path::{Path, PathBuf};

use async_trait::async_trait;

pub use encoding::{InvalidText, Source, decode};
pub use listing::{numbered_lines, shortened};
pub use local::{LocalFiles, glob_of_type};

/// The largest file that is read whole. Searching has no such limit.
pub const MAX_FILE_BYTES: u64 = 8 << 20;

#[derive(Debug, Clone, Default)]
pub struct Search {
    /// A regular expression.
    pub pattern: String,
    pub path: PathBuf,
    pub glob: Option<String>,
    pub limit: usize,
    /// Says that one match for each file is enough. More may still come.
    pub first_only: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Match {
    pub path: PathBuf,
    pub line: u64,
    pub text: String,
}

#[derive(Debug)]
pub struct Found<T> {
    pub items: Vec<T>,
    /// False when a limit on count or time ended the search.
    pub complete: bool,
}

#[async_trait]
pub trait Files: Send + Sync {
    /// Refuses what is not a regular file, or is larger than [`MAX_FILE_BYTES`].
    async fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// A pattern with no slash matches names at any depth, and one with no wildcard, parts of paths.
    async fn find(&self, pattern: &str, folder: &Path, limit: usize) -> io::Result<Found<PathBuf>>;

    async fn search(&self, search: Search) -> io::Result<Found<Match>>;

    /// Replaces or creates the file in one step, keeping its mode and owner.
    async fn write(&self, _path: &Path, _bytes: Vec<u8>) -> io::Result<()> {
        Err(io::Error::other("files on another machine cannot be written"))
    }

    async fn read_text(&self, path: &Path) -> io::Result<String> {
        decode(&self.read(path).await?).map_err(io::Error::other)
    }
}
