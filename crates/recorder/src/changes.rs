//! Asks git what has changed since a revision. It only reads: neither the working tree nor the index is touched.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use girb_origin::questions::{ChangedLine, Commit, Hunk, Since};
use girb_safety::Redactor;

use crate::Error;

/// A larger file that git does not track is not read, nor are more files.
const UNTRACKED_BYTES: u64 = 256 << 10;
const UNTRACKED_FILES: usize = 2000;

pub struct Repository {
    root: PathBuf,
    /// Paths inside it are shown relative to it.
    directory: PathBuf,
    /// The id of the commit that is compared with.
    base: String,
}

fn git(folder: &Path, words: &[&str]) -> std::io::Result<Option<String>> {
    let output = Command::new("git")
        .args(["--no-optional-locks", "--literal-pathspecs", "-c", "core.quotePath=false"])
        .args(["-c", "core.fsmonitor=false"])
        .args(words)
        .current_dir(folder)
        .stdin(Stdio::null())
        .output()?;
    Ok(output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned()))
}

impl Repository {
    /// `directory` is canonical.
    pub fn open(directory: &Path, revision: &str) -> Result<Repository, Error> {
        let ask = |words: &[&str], problem: String| match git(directory, words) {
            Ok(answer) => answer.map(|it| it.trim_end().to_owned()).ok_or(Error::Since(problem)),
            Err(error) => Err(Error::Since(format!("git cannot be run: {error}"))),
        };
        let root = ask(
            &["rev-parse", "--show-toplevel"],
            format!("{} is in no git repository", directory.display()),
        )?;
        let commit = format!("{revision}^{{commit}}");
        let base = ask(
            &["rev-parse", "--verify", "--quiet", "--end-of-options", &commit],
            format!("git knows no commit {revision:?} here"),
        )?;
        Ok(Repository {
            root: Path::new(&root).canonicalize()?,
            directory: directory.to_owned(),
            base,
        })
    }

    pub fn since(&self, revision: &str) -> Result<Since, Error> {
        let options = [
            "--patch",
            "--unified=0",
            "--find-renames",
            "--no-ext-diff",
            "--no-textconv",
            "--no-prefix",
        ];
        let patch = self.ask(&[&["diff-index"], &options[..], &[&self.base, "--"]].concat());
        let patch =
            patch.ok_or_else(|| Error::Since(format!("git cannot compare with {revision:?}")))?;
        let mut hunks = hunks(&patch);
        let untracked =
            self.ask(&["ls-files", "--others", "--exclude-standard", "-z"]).unwrap_or_default();
        let untracked =
            untracked.split('\0').filter(|it| !it.split('/').any(|part| part == ".girb"));
        hunks.extend(untracked.filter_map(|it| self.new_file(it)).take(UNTRACKED_FILES));
        hunks.iter_mut().for_each(|hunk| self.prepare(hunk));
        let text_of = |file: &str| {
            Some(String::from_utf8_lossy(&fs::read(self.directory.join(file)).ok()?).into_owned())
        };
        let mut since = Since::new(revision.to_owned(), &hunks, &text_of);
        since
            .lines
            .iter_mut()
            .filter(|it| it.is_removal)
            .for_each(|it| it.text = redactor_for(&it.file, &it.text).redact(&it.text));
        Ok(since)
    }

    /// The latest commit that touched a line, if git can tell.
    pub fn commit_of(&self, line: &ChangedLine) -> Option<Commit> {
        let path = self.directory.join(&line.file);
        let path = path.strip_prefix(&self.root).ok()?.to_str()?;
        let id = match line.before.as_deref().filter(|_| line.is_removal) {
            Some(removed) => {
                let count = |text: String| text.lines().filter(|it| it.trim() == removed).count();
                let committed =
                    self.ask(&["cat-file", "blob", &format!("HEAD:{path}")]).map_or(0, count);
                if committed > fs::read_to_string(self.root.join(path)).map_or(0, count) {
                    return Some(Commit::Uncommitted);
                }
                let (range, search) = (format!("{}..HEAD", self.base), format!("-S{removed}"));
                let log = |options: &[&str]| {
                    self.ask(
                        &[
                            &["log", "-1", "--format=%H", "--no-show-signature", &range],
                            options,
                            &["--", path],
                        ]
                        .concat(),
                    )
                };
                log(&[&search]).filter(|it| !it.is_empty()).or_else(|| log(&[]))?
            }
            None => {
                let squeezed = |text: &str| text.split_whitespace().collect::<String>();
                let is_spacing =
                    line.before.as_deref().is_some_and(|it| squeezed(it) == squeezed(&line.text));
                let (range, base) = (format!("-L{0},{0}", line.line), format!("^{}", self.base));
                let blame = |options: &[&str]| {
                    self.ask(
                        &[
                            &["blame", "--porcelain", "--no-textconv", &range, &base],
                            options,
                            &["--", path],
                        ]
                        .concat(),
                    )
                };
                let is_within = |it: &String| !it.lines().any(|line| line == "boundary");
                let found =
                    blame(&["-w"]).filter(|it| !is_spacing && is_within(it)).or_else(|| blame(&[]));
                // Only a file that is in no commit cannot be blamed.
                let Some(found) = found else { return Some(Commit::Uncommitted) };
                Some(found).filter(is_within)?
            }
        };
        let id = id.split_whitespace().next()?.to_owned();
        if id.bytes().all(|it| it == b'0') {
            return Some(Commit::Uncommitted);
        }
        let subject = self.ask(&["log", "-1", "--format=%s", "--no-show-signature", &id, "--"])?;
        Some(Commit::Made { id, subject: subject.trim_end().to_owned() })
    }

    fn ask(&self, words: &[&str]) -> Option<String> {
        git(&self.root, words).ok()?
    }

    fn new_file(&self, file: &str) -> Option<Hunk> {
        let path = self.root.join(file);
        path.symlink_metadata().ok().filter(|it| it.is_file() && it.len() <= UNTRACKED_BYTES)?;
        let added = fs::read_to_string(path).ok()?.lines().map(str::to_owned).collect();
        Some(Hunk { file: file.to_owned(), line: 1, removed: Vec::new(), added })
    }

    fn prepare(&self, hunk: &mut Hunk) {
        let path = self.root.join(&hunk.file);
        hunk.file =
            path.strip_prefix(&self.directory).unwrap_or(&path).to_string_lossy().into_owned();
        if !hunk.file.ends_with(".rb") {
            for lines in [&mut hunk.removed, &mut hunk.added] {
                let redactor = redactor_for(&hunk.file, &lines.join("\n"));
                lines.iter_mut().for_each(|line| *line = redactor.redact(line));
            }
        }
    }
}

/// Some texts are secrets only by the name of their file.
fn redactor_for(file: &str, text: &str) -> Redactor {
    let mut redactor = Redactor::default();
    redactor.learn_file(file.rsplit('/').next().unwrap_or(file), text);
    redactor
}

fn hunks(patch: &str) -> Vec<Hunk> {
    let (mut hunks, mut file, mut is_header) = (Vec::<Hunk>::new(), String::new(), true);
    for line in patch.lines() {
        let name = line.strip_prefix("--- ").or(line.strip_prefix("+++ ")).filter(|_| is_header);
        match (name, line.split_at_checked(1), hunks.last_mut()) {
            (Some("/dev/null"), ..) => {}
            (Some(name), ..) => file = name.trim_end_matches('\t').to_owned(),
            (_, Some(("d", _)), _) => is_header = true,
            (_, Some(("@", _)), _) => {
                is_header = false;
                let range = line.split(' ').nth(2).unwrap_or_default().trim_start_matches('+');
                let (first, count) = range.split_once(',').unwrap_or((range, "1"));
                let line = first.parse().unwrap_or(0) + u32::from(count == "0");
                hunks.push(Hunk { file: file.clone(), line, ..Hunk::default() });
            }
            (_, Some(("-", text)), Some(hunk)) if !is_header => hunk.removed.push(text.to_owned()),
            (_, Some(("+", text)), Some(hunk)) if !is_header => hunk.added.push(text.to_owned()),
            _ => {}
        }
    }
    hunks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_that_looks_like_a_header_stays_a_line() {
        let patch = "diff --git a b.rb a b.rb\n--- a b.rb\t\n+++ a b.rb\t\n@@ -2 +1,0 @@ x\n--- y\n@@ -5 +4 @@\n-a\n+++ z\n";
        let found: Vec<_> =
            hunks(patch).into_iter().map(|it| (it.file, it.line, it.removed, it.added)).collect();
        let lines = |text: &str| vec![text.to_owned()];
        assert_eq!(
            found,
            [
                ("a b.rb".into(), 2, lines("-- y"), vec![]),
                ("a b.rb".into(), 4, lines("a"), lines("++ z"))
            ]
        );
    }
}
