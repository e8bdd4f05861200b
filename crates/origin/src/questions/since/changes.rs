//! The lines that a change touched, each with how likely it is to have changed what the program does.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

/// A number, an operator or a text in it is another.
const RETUNED: f32 = 1.4;
const EDITED: f32 = 1.1;
/// It has changed places with lines nearby.
const REORDERED: f32 = 1.0;
const NEARBY: u32 = 10;
/// For each other changed line of its hunk, up to a few: a rewriting should not fill the list.
const CROWDED: f32 = 0.95;
const CROWD: usize = 4;
const RENAMED: f32 = 0.3;
const MOVED: f32 = 0.3;
/// Two lines that are so alike are one line, before and after.
const LIKENESS: f64 = 0.5;
const LIKENESS_ELSEWHERE: f64 = 0.8;
/// No more removed lines are compared with an added one.
const COMPARED: usize = 300;

/// Lines that were replaced, as a diff with no context has them.
#[derive(Debug, Clone, Default)]
pub struct Hunk {
    /// As a report shows it.
    pub file: String,
    /// Of the first added line, or of the line that follows what was removed.
    pub line: u32,
    pub removed: Vec<String>,
    pub added: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ChangedLine {
    pub file: String,
    pub line: u32,
    pub text: String,
    /// What it was, or what was removed beside it.
    pub before: Option<String>,
    /// The line itself is as it was.
    pub is_removal: bool,
    pub novelty: f32,
    /// Missing until it has been looked up.
    pub commit: Option<Commit>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Commit {
    Made { id: String, subject: String },
    Uncommitted,
}

impl ChangedLine {
    /// The part of its text that is new, and whether that was only put in.
    pub fn new_part(&self) -> (Range<usize>, bool) {
        let (new, old) = (self.text.trim(), self.before.as_deref().unwrap_or_default());
        let same = |(own, other): (u8, u8)| (own == other).then_some(());
        let head = new.bytes().zip(old.bytes()).map_while(same).count();
        let tail =
            new.bytes().skip(head).rev().zip(old.bytes().skip(head).rev()).map_while(same).count();
        let indentation = self.text.len() - self.text.trim_start().len();
        (
            indentation + head..indentation + new.len() - tail,
            !old.is_empty() && head + tail == old.len(),
        )
    }
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|it| !it.is_empty())
}

fn is_code(line: &str) -> bool {
    let line = line.trim();
    let is_comment =
        line.starts_with('#') && !line.starts_with("#{") && !line.contains("frozen_string_literal");
    !is_comment && words(line).any(|it| it != "end")
}

/// `text_of` gives a file as it is now.
pub fn lines(hunks: &[Hunk], text_of: &dyn Fn(&str) -> Option<String>) -> Vec<ChangedLine> {
    let side = |of: fn(&Hunk) -> &Vec<String>| -> FxHashSet<&str> {
        hunks.iter().flat_map(of).map(|it| it.trim()).collect()
    };
    let (removed, added) = (side(|it| &it.removed), side(|it| &it.added));
    let lost = hunks.iter().flat_map(|it| &it.removed).map(|it| it.trim());
    let lost: Vec<&str> =
        lost.filter(|it| is_code(it) && !added.contains(it)).take(COMPARED).collect();
    let mut found = Vec::new();
    for hunks in hunks.chunk_by(|left, right| left.file == right.file) {
        let text = text_of(&hunks[0].file).unwrap_or_default();
        let (now, names): (Vec<&str>, FxHashSet<&str>) =
            (text.lines().collect(), words(&text).collect());
        for hunk in hunks {
            let mut unpaired: Vec<&str> =
                hunk.removed.iter().map(|it| it.trim()).filter(|it| is_code(it)).collect();
            let own = unpaired.clone();
            unpaired.retain(|it| !hunk.added.iter().any(|new| new.trim() == *it));
            for (new, line) in hunk.added.iter().zip(hunk.line..).filter(|(it, _)| is_code(it)) {
                let is_moved = removed.contains(new.trim());
                let is_only = own.len() == hunk.added.len() && unpaired.len() == 1;
                let least = if is_only { 0.0 } else { LIKENESS };
                let old = most_like(new.trim(), &unpaired, &names, least).filter(|_| !is_moved);
                unpaired.retain(|it| Some(*it) != old);
                let old = old.or_else(|| {
                    most_like(new.trim(), &lost, &names, LIKENESS_ELSEWHERE)
                        .filter(|_| !is_moved && own.is_empty())
                });
                let novelty = match old {
                    _ if is_moved && is_reordered(hunks, hunk, new) => REORDERED,
                    _ if is_moved => MOVED,
                    Some(old) if is_renaming(old, new.trim(), &names) => RENAMED,
                    _ if is_retuned(hunk, old, new.trim()) => RETUNED,
                    Some(_) => EDITED,
                    None => 1.0,
                } * CROWDED.powi(hunk.added.len().min(CROWD) as i32 - 1);
                let (file, text, before) = (hunk.file.clone(), new.clone(), old.map(str::to_owned));
                found.push(ChangedLine {
                    file,
                    line,
                    text,
                    before,
                    is_removal: false,
                    novelty,
                    commit: None,
                });
            }
            if hunk.added.iter().all(|it| !is_code(it)) || own.len() > hunk.added.len() {
                found.extend(removal(hunk, &unpaired, &added, &now));
            }
        }
    }
    found
}

fn is_reordered(file: &[Hunk], own: &Hunk, line: &String) -> bool {
    let mut near = file.iter().filter(|it| (1..=NEARBY).contains(&it.line.abs_diff(own.line)));
    near.any(|it| it.removed.contains(line))
}

/// Against the line that it was, or else against all that its hunk took away.
fn is_retuned(hunk: &Hunk, old: Option<&str>, new: &str) -> bool {
    let is_number = |it: &&str| it.starts_with(|first: char| first.is_ascii_digit());
    let is_near = |old: &&str| strsim::sorensen_dice(old, new) >= LIKENESS;
    if let Some(old) = old.filter(is_near) {
        let settings = |line| -> Vec<&str> {
            let all = tokens(line);
            let is_text = |index: usize| index > 0 && all[index - 1] == "\"";
            let is_setting = |&(index, it): &(usize, &&str)| {
                is_text(index) || is_number(it) || "<>=+-*/%![]".contains(*it)
            };
            all.iter().enumerate().filter(is_setting).map(|(_, it)| *it).collect()
        };
        return settings(old) != settings(new);
    }
    let known: FxHashSet<&str> =
        hunk.removed.iter().take(COMPARED).flat_map(|it| words(it)).filter(is_number).collect();
    !known.is_empty() && words(new).filter(is_number).any(|it| !known.contains(it))
}

/// At the line that follows, unless that only ends something.
fn removal(
    hunk: &Hunk,
    gone: &[&str],
    added: &FxHashSet<&str>,
    now: &[&str],
) -> Option<ChangedLine> {
    let before = gone.iter().find(|it| !added.contains(**it)).or(gone.first())?;
    let text_at = |line: u32| now.get(line as usize - 1).copied().unwrap_or_default();
    let mut near =
        [hunk.line.max(1), hunk.line.saturating_sub(1).max(1), hunk.line + 1].into_iter();
    let line = near
        .find(|&it| is_code(text_at(it)))
        .unwrap_or(hunk.line.clamp(1, now.len().max(1) as u32));
    Some(ChangedLine {
        file: hunk.file.clone(),
        line,
        text: text_at(line).to_owned(),
        before: Some((*before).to_owned()),
        is_removal: true,
        novelty: if added.contains(before) { MOVED } else { 1.0 },
        commit: None,
    })
}

fn most_like<'a>(
    new: &str,
    olds: &[&'a str],
    names: &FxHashSet<&str>,
    least: f64,
) -> Option<&'a str> {
    let likeness = |old: &str| match is_renaming(old, new, names) {
        true => 1.0,
        false => strsim::sorensen_dice(old, new),
    };
    let all = olds.iter().take(COMPARED).map(|old| (likeness(old), *old));
    all.filter(|(it, _)| *it >= least)
        .rev()
        .max_by(|left, right| left.0.total_cmp(&right.0))
        .map(|it| it.1)
}

/// Whether only white space, quotes and variables differ, and the old variables are gone from the file.
fn is_renaming(old: &str, new: &str, names: &FxHashSet<&str>) -> bool {
    let (old, new) = (tokens(old), tokens(new));
    let mut meanings = FxHashMap::default();
    old.len() == new.len()
        && old.iter().zip(&new).enumerate().all(|(index, (own, other))| {
            let neighbour = |at: usize| old.get(at).copied().unwrap_or_default();
            let is_variable = own.starts_with(char::is_lowercase)
                && !matches!(neighbour(index.wrapping_sub(1)), "." | ":" | "def" | "\"")
                && !matches!(neighbour(index + 1), ":" | "(")
                && ![
                    "if", "unless", "and", "or", "while", "until", "true", "false", "nil", "next",
                    "break", "return",
                ]
                .contains(own);
            own == other
                || (is_variable
                    && !names.contains(own)
                    && meanings.entry(own).or_insert(other) == &other)
        })
}

/// A text in quotes is one token.
fn tokens(mut line: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = line.chars().next() {
        let is_word = |it: char| it.is_alphanumeric() || it == '_';
        let (token, length) = match first {
            '"' | '\'' => {
                let inside = line[1..].split(first).next().unwrap_or_default();
                tokens.push("\"");
                (inside, (inside.len() + 2).min(line.len()))
            }
            _ => {
                let length =
                    line.find(|it| !is_word(it)).unwrap_or(line.len()).max(first.len_utf8());
                (&line[..length], length)
            }
        };
        tokens.push(token);
        line = line[length..].trim_start();
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_renaming_is_told_from_another_variable_method_or_text() {
        let names = FxHashSet::from_iter(["gross", "net"]);
        assert!(is_renaming("t = [g,1].min + 'a'", "tax = [gross, 1].min + \"a\"", &names));
        for (old, new) in [
            ("t = net", "t = gross"),
            ("g.min", "gross.max"),
            ("f 'a'", "f ' a'"),
            ("if a", "unless a"),
        ] {
            assert!(!is_renaming(old, new, &names), "{old}");
        }
    }
}
