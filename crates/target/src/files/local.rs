//! The files of this machine, searched with ripgrep's libraries.

use std::io::Write;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use async_trait::async_trait;
use atomic_write_file::AtomicWriteFile;
use globset::{GlobBuilder, GlobMatcher};
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::sinks::Lossy;
use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder};
use ignore::WalkBuilder;

use super::listing::shortened;
use super::{Files, Found, MAX_FILE_BYTES, Match, Search};

pub(crate) const MAX_WALK_TIME: Duration = Duration::from_secs(10);
const MAX_THREADS: usize = 8;
/// Skipped even where no ignore file names them.
pub(crate) const SKIPPED_FOLDERS: [&str; 3] = [".git", ".girb", "node_modules"];

pub struct LocalFiles;

#[async_trait]
impl Files for LocalFiles {
    async fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let path = path.to_owned();
        tokio::task::spawn_blocking(move || read(&path)).await?
    }

    async fn find(&self, pattern: &str, folder: &Path, limit: usize) -> io::Result<Found<PathBuf>> {
        let (glob, folder) = (path_matcher(pattern)?, folder.to_owned());
        let find =
            move || walk(&folder, Some(&glob), limit, || |path: &Path| vec![path.to_owned()]);
        tokio::task::spawn_blocking(find).await?
    }

    async fn search(&self, search: Search) -> io::Result<Found<Match>> {
        tokio::task::spawn_blocking(move || search_files(&search)).await?
    }

    async fn write(&self, path: &Path, bytes: Vec<u8>) -> io::Result<()> {
        let path = path.to_owned();
        tokio::task::spawn_blocking(move || write(&path, &bytes)).await?
    }
}

fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Renaming over a link would replace the link, and it takes no notice of a file's mode.
    let path = if path.is_symlink() { path.canonicalize()? } else { path.to_owned() };
    if fs::metadata(&path).is_ok_and(|file| file.permissions().readonly()) {
        return Err(io::Error::other("it is read-only"));
    }
    fs::create_dir_all(path.parent().unwrap_or(&path))?;
    let mut file = AtomicWriteFile::open(&path)?;
    file.write_all(bytes)?;
    file.commit()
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

pub(crate) fn path_matcher(pattern: &str) -> io::Result<GlobMatcher> {
    let pattern = pattern.trim_start_matches("./");
    let is_literal = !pattern.contains(['*', '?', '[', '{']);
    let glob = if is_literal { format!("**/*{pattern}*") } else { format!("**/{pattern}") };
    let glob = GlobBuilder::new(&glob).literal_separator(!is_literal).build();
    Ok(glob.map_err(io::Error::other)?.compile_matcher())
}

/// The glob for one of ripgrep's file types, such as `ruby`. An extension, such as `rb`, names its type.
pub fn glob_of_type(name: &str) -> Option<String> {
    let types = ignore::types::TypesBuilder::new().add_defaults().definitions();
    let extension = format!("*.{name}");
    let named = types.iter().find(|it| it.name() == name);
    let found = named.or_else(|| types.iter().find(|it| it.globs().contains(&extension)))?;
    Some(format!("{{{}}}", found.globs().join(",")))
}

pub(crate) fn line_matcher(pattern: &str) -> io::Result<RegexMatcher> {
    RegexMatcherBuilder::new()
        .line_terminator(Some(b'\n'))
        .multi_line(true)
        .crlf(true)
        .build(pattern)
        .map_err(io::Error::other)
}

pub(crate) fn line_searcher() -> Searcher {
    SearcherBuilder::new()
        .line_terminator(grep_matcher::LineTerminator::crlf())
        .binary_detection(BinaryDetection::quit(0))
        .heap_limit(Some(MAX_FILE_BYTES as usize))
        .build()
}

fn search_files(search: &Search) -> io::Result<Found<Match>> {
    let matcher = line_matcher(&search.pattern)?;
    let glob = search.glob.as_deref().map(path_matcher).transpose()?;
    walk(&search.path, glob.as_ref(), search.limit, || {
        let matcher = matcher.clone();
        let mut searcher = line_searcher();
        move |path: &Path| {
            let mut found = Vec::new();
            let collect = Lossy(|line, text| {
                found.push(Match { path: path.into(), line, text: shortened(text.trim_end()) });
                Ok(found.len() <= search.limit && !search.first_only)
            });
            // One unreadable file does not spoil the search.
            let _ = searcher.search_path(&matcher, path, collect);
            found
        }
    })
}

/// Visits files on several threads, leaving out what the project ignores. The threads take files
/// in name order, so the same items are found each time, even when the limit cuts the walk short.
fn walk<T: Send, V: FnMut(&Path) -> Vec<T>>(
    root: &Path,
    glob: Option<&GlobMatcher>,
    limit: usize,
    visitor: impl Fn() -> V + Sync,
) -> io::Result<Found<T>> {
    fs::metadata(root)?;
    let entries = WalkBuilder::new(root)
        .hidden(false)
        .require_git(false)
        .sort_by_file_name(Ord::cmp)
        .filter_entry(|entry| !SKIPPED_FOLDERS.iter().any(|name| entry.file_name() == *name))
        .build();
    let entries = Mutex::new(entries.flatten().enumerate().fuse());
    let next = || entries.lock().expect("not poisoned").next();
    let (started, count) = (Instant::now(), AtomicUsize::new(0));
    let found = Mutex::new(Vec::new());
    let work = || {
        let mut visit = visitor();
        while count.load(Ordering::Relaxed) <= limit && started.elapsed() < MAX_WALK_TIME {
            let Some((index, entry)) = next() else { break };
            let relative = entry.path().strip_prefix(root).ok().filter(|_| entry.depth() > 0);
            let wanted = glob.is_none_or(|glob| glob.is_match(relative.unwrap_or(entry.path())));
            if wanted && entry.file_type().is_some_and(|kind| kind.is_file()) {
                let items = visit(entry.path());
                if !items.is_empty() {
                    count.fetch_add(items.len(), Ordering::Relaxed);
                    found.lock().expect("not poisoned").push((index, items));
                }
            }
        }
    };
    let threads = thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS);
    thread::scope(|scope| {
        (1..threads).for_each(|_| drop(scope.spawn(work)));
        work();
    });
    let complete = count.into_inner() <= limit && next().is_none();
    let mut found = found.into_inner().expect("not poisoned");
    found.sort_unstable_by_key(|(index, _)| *index);
    let items = found.into_iter().flat_map(|(_, items)| items).take(limit).collect();
    Ok(Found { items, complete })
}
