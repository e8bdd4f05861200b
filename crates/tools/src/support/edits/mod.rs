//! Changes to text files: worked out first, shown as a diff, and then written together.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fmt, io};

use girb_safety::contains_redaction_mark;
use girb_target::files::{Files, Source, decode};
use girb_toolbox::ToolError;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use similar::TextDiff;

/// After this long, a diff is still right but may not be the shortest.
const DIFF_TIME: Duration = Duration::from_millis(500);
const MAX_LISTED_LINES: usize = 8;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Edit {
    pub path: String,
    pub old: String,
    pub new: String,
}

#[derive(Debug, thiserror::Error)]
#[error("{name}: {problem}")]
pub struct EditError {
    /// The path as it was given.
    pub name: String,
    pub problem: String,
}

impl EditError {
    fn new(name: &str, problem: impl fmt::Display) -> EditError {
        EditError { name: name.to_owned(), problem: problem.to_string() }
    }
}

impl From<EditError> for ToolError {
    fn from(error: EditError) -> ToolError {
        ToolError::new(format!("{error}."))
    }
}

/// What limits the tools that write to the project.
pub trait WritePolicy: Send + Sync {
    fn allows_writing(&self) -> bool;

    /// Whether the edit was verified, on a file that has changed since.
    fn is_outdated(&self, edit: &Edit, file: &Change) -> bool;
}

/// One file's bytes, as they are and as they would be.
#[derive(Debug, Clone)]
pub struct Change {
    pub path: PathBuf,
    /// What the diff and errors call the file.
    pub name: String,
    /// `None` for a new file.
    pub before: Option<Vec<u8>>,
    pub after: Vec<u8>,
}

impl Change {
    /// Reads the file, which need not exist. Nothing is changed yet.
    pub async fn open(name: &str, path: PathBuf, files: &dyn Files) -> Result<Change, EditError> {
        let before = read(&path, files).await.map_err(|error| EditError::new(name, error))?;
        let after = before.clone().unwrap_or_default();
        Ok(Change { path, name: name.to_owned(), before, after })
    }

    /// Replaces the one occurrence of `old`. An empty `old` fills a new or empty file.
    pub fn replace(&mut self, old: &str, new: &str) -> Result<(), EditError> {
        if self.after.is_empty() && old.is_empty() {
            return self.overwrite(new);
        }
        if self.after.is_empty() && self.before.is_none() {
            return Err(self.error("it does not exist"));
        }
        let source = self.source()?;
        let text = replaced(&source, old, new).map_err(|problem| self.error(problem))?;
        self.check_marks(&source, &text)?;
        self.after = source.encode(&text).map_err(|problem| self.error(problem))?;
        Ok(())
    }

    pub fn overwrite(&mut self, content: &str) -> Result<(), EditError> {
        let source = self.source()?;
        let text = if has_only_crlf(&source.text) { with_crlf(content) } else { content.into() };
        self.check_marks(&source, &text)?;
        self.after = source.encode(&text).map_err(|problem| self.error(problem))?;
        Ok(())
    }

    /// As it would be.
    pub fn text(&self) -> Result<String, EditError> {
        Ok(self.source()?.text)
    }

    /// A unified diff. It is empty when nothing changes.
    pub fn diff(&self) -> String {
        let text = |bytes: &[u8]| decode(bytes).unwrap_or_default();
        let (before, after) = (text(self.before.as_deref().unwrap_or_default()), text(&self.after));
        let name = self.name.trim_start_matches("./").trim_start_matches('/');
        let old_name = if self.before.is_some() { format!("a/{name}") } else { "/dev/null".into() };
        let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(&before, &after);
        diff.unified_diff().header(&old_name, &format!("b/{name}")).to_string()
    }

    fn source(&self) -> Result<Source, EditError> {
        Source::read(&self.after).map_err(|problem| self.error(problem))
    }

    /// A line that already held a mark may stay, as in a file that is about redaction.
    fn check_marks(&self, source: &Source, text: &str) -> Result<(), EditError> {
        let mut marked = text.lines().filter(|line| contains_redaction_mark(line));
        if marked.all(|line| source.text.lines().any(|kept| kept == line)) {
            return Ok(());
        }
        Err(self.error(
            "the new text holds a redaction mark, which would replace the real secret. \
             Change only the text around it",
        ))
    }

    fn error(&self, problem: impl fmt::Display) -> EditError {
        EditError::new(&self.name, problem)
    }
}

/// Works out `edits` in order, with one change for each file. Nothing is written.
pub async fn plan(
    edits: &[Edit],
    resolve: impl Fn(&str) -> PathBuf,
    files: &dyn Files,
) -> Result<Vec<Change>, EditError> {
    let mut changes: Vec<Change> = Vec::new();
    for edit in edits {
        let path = resolve(&edit.path);
        let known = changes.iter().position(|change| change.path == path);
        let index = known.unwrap_or(changes.len());
        if known.is_none() {
            changes.push(Change::open(&edit.path, path, files).await?);
        }
        changes[index].replace(&edit.old, &edit.new)?;
    }
    Ok(changes)
}

pub fn diff(changes: &[Change]) -> String {
    changes.iter().map(Change::diff).collect()
}

/// Writes nothing if a file has changed since it was read. If a write fails, the files that
/// existed are put back.
pub async fn apply(changes: &[Change], files: &dyn Files) -> Result<(), EditError> {
    for change in changes {
        if read(&change.path, files).await.map_err(|error| change.error(error))? != change.before {
            return Err(change.error("it has changed meanwhile. Read it again"));
        }
    }
    for (index, change) in changes.iter().enumerate() {
        if let Err(error) = files.write(&change.path, change.after.clone()).await {
            for written in &changes[..index] {
                if let Some(before) = written.before.clone() {
                    files.write(&written.path, before).await.map_err(|it| written.error(it))?;
                }
            }
            return Err(change.error(error));
        }
    }
    Ok(())
}

async fn read(path: &Path, files: &dyn Files) -> io::Result<Option<Vec<u8>>> {
    match files.read(path).await {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some),
    }
}

fn replaced(source: &Source, old: &str, new: &str) -> Result<String, String> {
    let text = &source.text;
    if old.is_empty() {
        return Err("`old` is empty. Give the text to replace".to_owned());
    }
    // Models write "\n", whatever the file has.
    let is_crlf = has_only_crlf(text) || (!text.contains(old) && text.contains("\r\n"));
    let (old, new) =
        if is_crlf { (with_crlf(old), with_crlf(new)) } else { (old.into(), new.into()) };
    match starts_of(&old, text).take(MAX_LISTED_LINES).collect::<Vec<_>>()[..] {
        [] => Err(why_absent(&old, text)),
        [start] => Ok([&text[..start], &new, &text[start + old.len()..]].concat()),
        ref starts => {
            let lines = starts.iter().map(|&at| (text[..at].matches('\n').count() + 1).to_string());
            Err(format!(
                "`old` is there more than once, at lines {}. Add text around it until it is unique",
                lines.collect::<Vec<_>>().join(", ")
            ))
        }
    }
}

/// Unlike `match_indices`, this also finds occurrences that overlap.
fn starts_of<'a>(part: &'a str, text: &'a str) -> impl Iterator<Item = usize> + 'a {
    std::iter::successors(text.find(part), move |start| {
        let next = text.ceil_char_boundary(start + 1);
        Some(next + text[next..].find(part)?)
    })
}

fn why_absent(old: &str, text: &str) -> String {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let hint = if contains_redaction_mark(old) {
        "The file has the real secret where you see a redaction mark: match the text beside it"
    } else if squeezed(text).contains(&squeezed(old)) {
        "It is there with other whitespace: copy it exactly"
    } else {
        "Read the file, and copy the text exactly"
    };
    format!("`old` was not found. {hint}")
}

fn has_only_crlf(text: &str) -> bool {
    text.contains("\r\n") && text.matches("\r\n").count() == text.matches('\n').count()
}

fn with_crlf(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\n', "\r\n")
}

#[cfg(test)]
mod tests;
