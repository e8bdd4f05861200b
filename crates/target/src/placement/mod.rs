//! Turns a place as a person or a model writes it into a line that really runs.

mod runnable_lines;

use std::io;
use std::path::{Path, PathBuf};

use girb_protocol::debugger::Spot;

use crate::files::Files;
use crate::project::Project;
use runnable_lines::{Move, Outline};

const MAX_CANDIDATES: usize = 6;

#[derive(Debug)]
pub struct Placement {
    pub file: PathBuf,
    pub spot: Spot,
    /// Says why the line is not the one that was asked for.
    pub note: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Breakpoint,
    Tracking,
}

/// The file, if one is named, and the line of `file:line`, `file line` or `line`.
pub fn split_place(place: &str) -> Option<(Option<&str>, usize)> {
    let place = place.trim();
    match place.rsplit_once([':', ' ']) {
        Some((file, line)) => Some((Some(file.trim()), line.parse().ok()?)),
        None => Some((None, place.parse().ok()?)),
    }
}

pub fn is_valid_ruby(code: &str) -> bool {
    // Inside a method and a block, so that `yield` and `_1` are allowed.
    ruby_prism::parse(format!("def m; m {{ ({code}\n) }}; end").as_bytes()).is_success()
        && !code.trim().is_empty()
}

/// An error is a sentence for whoever gave the place.
pub async fn place(
    file: &Path,
    line: usize,
    purpose: Purpose,
    files: &dyn Files,
    project: &Project,
) -> Result<Placement, String> {
    let (file, source) = find(file, files, project).await?;
    let name = project.display(&file);
    let lines = source.split_inclusive(|byte| *byte == b'\n').count();
    if !(1..=lines).contains(&line) {
        return Err(format!("{name} has no line {line}: its lines are 1 to {lines}."));
    }
    let as_given = Spot { line, in_block: false, r#loop: None };
    // A template is compiled to Ruby with the same line numbers.
    if file.extension().is_some_and(|it| ["erb", "haml", "slim"].iter().any(|known| it == *known)) {
        return Ok(Placement { file, spot: as_given, note: None });
    }
    let outline = Outline::of(&source);
    let (spot, moved) =
        outline.spot(line).ok_or_else(|| format!("{name} has no code at or after line {line}."))?;
    let reason = match moved {
        Some(Move::NoCode) if purpose == Purpose::Breakpoint && outline.closes_frame(line) => {
            return Ok(Placement { file, spot: as_given, note: None });
        }
        Some(Move::NoCode) => "starts no statement",
        Some(Move::Header) => "is a header, which runs only once",
        None => return Ok(Placement { file, spot, note: None }),
    };
    let note = Some(format!("Moved to {name}:{}, because line {line} {reason}.", spot.line));
    Ok(Placement { file, spot, note })
}

/// Looks in the current directory, then the project's root, then for the one file whose path ends so.
async fn find(
    file: &Path,
    files: &dyn Files,
    project: &Project,
) -> Result<(PathBuf, Vec<u8>), String> {
    let read = async |path: PathBuf| match files.read(&path).await {
        Ok(source) => Ok(Some((path.components().collect(), source))),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(format!("{}: {error}.", project.display(&path))),
    };
    for folder in [project.cwd(), &project.root] {
        if let Some(found) = read(folder.join(file)).await? {
            return Ok(found);
        }
    }
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let found = files.find(&name, &project.root, 1000).await;
    let mut alike = found.map(|found| found.items).unwrap_or_default();
    alike.retain(|path| path.file_name() == file.file_name());
    if let [only] = &alike.iter().filter(|path| path.ends_with(file)).collect::<Vec<_>>()[..]
        && let Some(found) = read(only.to_path_buf()).await?
    {
        return Ok(found);
    }
    let names: Vec<_> = alike.iter().take(MAX_CANDIDATES).map(|it| project.display(it)).collect();
    let hint = if names.is_empty() { "".into() } else { format!(" Use {}.", names.join(" or ")) };
    Err(format!("There is no file {}.{hint}", file.display()))
}
