//! The files of this machine, searched with ripgrep's libraries.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io};

use async_trait::async_trait;
use globset::{GlobBuilder, GlobMatcher};
use grep_regex::RegexMatcherBuilder;
use grep_searcher::sinks::Lossy;
use grep_searcher::{BinaryDetection, SearcherBuilder};
use ignore::WalkBuilder;

use super::text::shortened;
use super::{Files, Found, MAX_FILE_BYTES, Match, Search};

const MAX_WALK_TIME: Duration = Duration::from_secs(10);
/// Skipped even where no ignore file names them.
const SKIPPED_FOLDERS: [&str; 3] = [".git", ".girb", "node_modules"];

pub struct LocalFiles;

#[async_trait]
impl Files for LocalFiles {
    async fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let path = path.to_owned();
        tokio::task::spawn_blocking(move || read(&path)).await?
    }

    async fn find(&self, pattern: &str, folder: &Path, limit: usize) -> io::Result<Found<PathBuf>> {
        let (glob, folder) = (path_matcher(pattern)?, folder.to_owned());
        let find = move || walk(&folder, Some(&glob), limit, |path, found| found.push(path.into()));
        tokio::task::spawn_blocking(find).await?
    }

    async fn search(&self, search: Search) -> io::Result<Found<Match>> {
        tokio::task::spawn_blocking(move || search_files(&search)).await?
    }
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if metadata.is_dir() {
        return Err(io::Error::other("it is a folder"));
    }
    // A pipe or a device may never end.
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > MAX_FILE_BYTES {
        let problem = format!("it has {} bytes, and the limit is {MAX_FILE_BYTES}", metadata.len());
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, problem));
    }
    fs::read(path)
}

fn path_matcher(pattern: &str) -> io::Result<GlobMatcher> {
    let pattern = pattern.trim_start_matches("./");
    let is_literal = !pattern.contains(['*', '?', '[', '{']);
    let glob = if is_literal { format!("**/*{pattern}*") } else { format!("**/{pattern}") };
    let glob = GlobBuilder::new(&glob).literal_separator(!is_literal).build();
    Ok(glob.map_err(io::Error::other)?.compile_matcher())
}

fn search_files(search: &Search) -> io::Result<Found<Match>> {
    let matcher = RegexMatcherBuilder::new()
        .line_terminator(Some(b'\n'))
        .multi_line(true)
        .crlf(true)
        .build(&search.pattern)
        .map_err(io::Error::other)?;
    let glob = search.glob.as_deref().map(path_matcher).transpose()?;
    let mut searcher = SearcherBuilder::new()
        .line_terminator(grep_matcher::LineTerminator::crlf())
        .binary_detection(BinaryDetection::quit(0))
        .heap_limit(Some(MAX_FILE_BYTES as usize))
        .build();
    walk(&search.path, glob.as_ref(), search.limit, |path, found| {
        let collect = Lossy(|line, text| {
            found.push(Match { path: path.into(), line, text: shortened(text.trim_end()) });
            Ok(found.len() <= search.limit)
        });
        // One unreadable file does not spoil the search.
        let _ = searcher.search_path(&matcher, path, collect);
    })
}

/// Visits files in name order, leaving out what the project ignores.
fn walk<T>(
    root: &Path,
    glob: Option<&GlobMatcher>,
    limit: usize,
    mut visit: impl FnMut(&Path, &mut Vec<T>),
) -> io::Result<Found<T>> {
    fs::metadata(root)?;
    let entries = WalkBuilder::new(root)
        .hidden(false)
        .require_git(false)
        .sort_by_file_name(Ord::cmp)
        .filter_entry(|entry| !SKIPPED_FOLDERS.iter().any(|name| entry.file_name() == *name))
        .build();
    let started = Instant::now();
    let mut items = Vec::new();
    for entry in entries.flatten() {
        let relative = entry.path().strip_prefix(root).ok().filter(|_| entry.depth() > 0);
        let wanted = glob.is_none_or(|glob| glob.is_match(relative.unwrap_or(entry.path())));
        if wanted && entry.file_type().is_some_and(|kind| kind.is_file()) {
            visit(entry.path(), &mut items);
        }
        if items.len() > limit || started.elapsed() > MAX_WALK_TIME {
            items.truncate(limit);
            return Ok(Found { items, complete: false });
        }
    }
    Ok(Found { items, complete: true })
}
