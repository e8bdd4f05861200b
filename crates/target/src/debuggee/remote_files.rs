//! The files of a process on another machine or in a container, read through its probe.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine};
use girb_protocol::debugger::{FileContent, ListFiles, ReadFiles};
use grep_searcher::sinks::Lossy;

use crate::Target;
use crate::files::local::{
    MAX_WALK_TIME, SKIPPED_FOLDERS, line_matcher, line_searcher, path_matcher,
};
use crate::files::{Files, Found, MAX_FILE_BYTES, Match, Search, shortened};

const FILES_PER_REQUEST: usize = 200;
/// An image seldom has the ignore files that would keep a search out of these.
const ALSO_SKIPPED: [&str; 3] = ["tmp", "log", "storage"];

pub struct RemoteFiles(pub Target);

impl RemoteFiles {
    /// Reads at least the first of the paths.
    async fn read_some(&self, paths: &[PathBuf]) -> io::Result<Vec<io::Result<Vec<u8>>>> {
        let request = ReadFiles { paths: paths.to_vec(), max_bytes: MAX_FILE_BYTES };
        let contents = self.0.request(request).await.map_err(io::Error::other)?;
        if contents.is_empty() {
            return Err(io::Error::other("the probe sent no file"));
        }
        let read = contents.into_iter().map(|content| match content {
            FileContent::Base64(text) => BASE64_STANDARD.decode(text).map_err(io::Error::other),
            FileContent::Errno(number) => Err(io::Error::from_raw_os_error(number)),
            FileContent::Problem(problem) => Err(io::Error::other(problem)),
        });
        Ok(read.collect())
    }

    async fn list(&self, folder: &Path, glob: Option<&str>) -> io::Result<Found<PathBuf>> {
        let glob = glob.map(path_matcher).transpose()?;
        let skipped = SKIPPED_FOLDERS.iter().chain(&ALSO_SKIPPED).map(|name| name.to_string());
        let request = ListFiles { folder: folder.to_owned(), skipped: skipped.collect() };
        let mut list = self.0.request(request).await.map_err(io::Error::other)?;
        if let Some(number) = list.errno {
            return Err(io::Error::from_raw_os_error(number));
        }
        list.files.retain(|path| {
            let relative = path.strip_prefix(folder).ok().filter(|_| path != folder);
            glob.as_ref().is_none_or(|glob| glob.is_match(relative.unwrap_or(path)))
        });
        Ok(Found { items: list.files, complete: list.complete })
    }
}

#[async_trait]
impl Files for RemoteFiles {
    async fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_some(&[path.to_owned()]).await?.remove(0)
    }

    async fn find(&self, pattern: &str, folder: &Path, limit: usize) -> io::Result<Found<PathBuf>> {
        let found = self.list(folder, Some(pattern)).await?;
        Ok(limited(found.items, found.complete, limit))
    }

    async fn search(&self, search: Search) -> io::Result<Found<Match>> {
        let matcher = line_matcher(&search.pattern)?;
        let listed = self.list(&search.path, search.glob.as_deref()).await?;
        let (mut unread, mut items, started) = (&listed.items[..], Vec::new(), Instant::now());
        while !unread.is_empty() && items.len() <= search.limit && started.elapsed() < MAX_WALK_TIME
        {
            let contents = self.read_some(&unread[..unread.len().min(FILES_PER_REQUEST)]).await?;
            let mut searcher = line_searcher();
            for (path, content) in unread.iter().zip(&contents) {
                let Ok(content) = content else { continue };
                let collect = Lossy(|line, text| {
                    items.push(Match { path: path.into(), line, text: shortened(text.trim_end()) });
                    Ok(items.len() <= search.limit && !search.first_only)
                });
                searcher.search_slice(&matcher, content, collect)?;
            }
            unread = unread.get(contents.len()..).unwrap_or_default();
        }
        Ok(limited(items, listed.complete && unread.is_empty(), search.limit))
    }
}

fn limited<T>(mut items: Vec<T>, complete: bool, limit: usize) -> Found<T> {
    let complete = complete && items.len() <= limit;
    items.truncate(limit);
    Found { items, complete }
}
