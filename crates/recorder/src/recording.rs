//! What a run has recorded, built from the messages of its Ruby processes.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use girb_origin::{
    ErrorFacts, Investigation, Provenance, Report, Source, Status, Template, ThreadFacts,
};
use tokio::sync::mpsc;

use crate::selection::{Owner, Selection};
use crate::wire::{Fields, encode};

pub enum Notice {
    /// A process has answered the signal that its time is up.
    Stacks(i32),
}

/// What a run has recorded so far.
#[derive(Clone)]
pub struct Recording(Arc<Mutex<State>>);

pub struct State {
    investigation: Investigation,
    selection: Selection,
    directory: PathBuf,
    /// The program of `ruby -e`, for the first Ruby that starts.
    pub inline_script: Option<Vec<u8>>,
    pub has_timeout: bool,
    /// The pid of every Ruby that has started.
    pub rubies: Vec<i32>,
    pub notes: BTreeSet<String>,
    analysis: Duration,
}

impl Recording {
    pub(crate) fn new(directory: PathBuf, selection: Selection) -> Recording {
        Recording(Arc::new(Mutex::new(State {
            investigation: Investigation::new(directory.clone()),
            selection,
            directory,
            inline_script: None,
            has_timeout: false,
            rubies: Vec::new(),
            notes: BTreeSet::new(),
            analysis: Duration::ZERO,
        })))
    }

    /// Where the latest value of `expression` before the failure came from. It is written as in the
    /// source, such as `post.tags` or `@total`. Nothing is evaluated.
    pub fn provenance(&self, expression: &str) -> Option<Provenance> {
        self.state().investigation.provenance(expression)
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn report(&self, status: Status) -> Report {
        let state = self.state();
        let mut report = Report::new(status);
        if status == Status::Passed {
            return report;
        }
        let started = Instant::now();
        report.failures = state.investigation.failures();
        report.named_strings = state.investigation.named_strings();
        report.analysis_ms = (state.analysis + started.elapsed()).as_millis() as u64;
        report.notes.extend(state.notes.iter().cloned());
        if state.rubies.is_empty() {
            report.notes.push("the command started no Ruby that girb could record".to_owned());
        } else if report.failures.is_empty() {
            report.notes.push(
                "no Ruby process handed over a failure, so there is nothing to trace".to_owned(),
            );
        }
        let unmatched = state.selection.unmatched().filter(|_| !state.rubies.is_empty());
        report.notes.extend(
            unmatched.map(|name| format!("`--into {name}` matched no file that was loaded")),
        );
        report
    }
}

impl State {
    pub fn answer(
        &mut self,
        mut fields: Fields,
        notify: &mpsc::UnboundedSender<Notice>,
    ) -> Option<Vec<u8>> {
        let (process, kind) = (fields.text()?, fields.text()?);
        let pid = process.split('-').next()?.parse().ok()?;
        let started = Instant::now();
        match kind.as_str() {
            "started" => {
                self.rubies.push(pid);
                let flag = |is_set: bool| if is_set { &b"1"[..] } else { b"" };
                let root = self.selection.root().as_os_str().as_bytes();
                return Some(encode(&[
                    root,
                    flag(self.selection.has_libraries()),
                    flag(self.has_timeout),
                ]));
            }
            "main" => {
                let folders = self.selection.add_script(fields.path()).iter();
                let folders: Vec<_> = folders.map(|folder| folder.join("")).collect();
                let folders = folders.iter().map(|folder| folder.as_os_str().as_bytes());
                return Some(encode(&folders.collect::<Vec<_>>()));
            }
            "file" => return self.file(fields),
            "template" => return self.template(fields),
            "unrecorded" => self.note_unrecorded(&fields.text()?),
            "uncounted" => drop(self.notes.insert(
                "before Ruby 3.4, coverage tools count no line of a recorded file".to_owned(),
            )),
            "passed" => self.investigation.add_pass(fields.bytes()?),
            "events" => drop(self.investigation.add_events(fields.handover(process)?)),
            "stopped" => self.investigation.stop(),
            "failure" => {
                let handover = fields.handover(process)?;
                let test = Some(fields.text()?).filter(|test| !test.is_empty());
                let errors = std::iter::from_fn(|| self.error_facts(&mut fields)).collect();
                self.investigation.add_failure(handover, test, errors);
                self.analysis += started.elapsed();
            }
            "timeout" => {
                let handover = fields.handover(process)?;
                let thread = || {
                    Some(ThreadFacts {
                        name: fields.text()?,
                        status: fields.text()?,
                        backtrace: fields.lines()?,
                    })
                };
                self.investigation.add_hang(handover, std::iter::from_fn(thread).collect());
                self.analysis += started.elapsed();
                let _ = notify.send(Notice::Stacks(pid));
            }
            "ended" => self.investigation.end(&process),
            _ => {}
        }
        None
    }

    fn file(&mut self, mut fields: Fields) -> Option<Vec<u8>> {
        let (ruby_path, path) = (fields.text()?, fields.path()?);
        if ruby_path == "-e" {
            let code = self.inline_script.take().filter(|_| self.rubies.len() == 1)?;
            return self.rewrite(Source {
                shown_path: ruby_path.clone(),
                ruby_path,
                code,
                ..Source::default()
            });
        }
        let source = self.source(ruby_path, path)?;
        // Reading a pipe again would wait for ever.
        let code = fs::read(Some(path).filter(|path| path.is_file())?).ok()?;
        self.rewrite(Source { code, ..source })
    }

    fn template(&mut self, mut fields: Fields) -> Option<Vec<u8>> {
        let (ruby_path, path, first_line) = (fields.text()?, fields.path()?, fields.number()?);
        let source = if path.as_os_str().is_empty() {
            Source { shown_path: ruby_path.clone(), ruby_path, ..Source::default() }
        } else {
            self.source(ruby_path, &path.canonicalize().unwrap_or_else(|_| path.to_owned()))?
        };
        let text = fs::read(path).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let template = Some(Template { first_line, text });
        self.rewrite(Source { code: fields.bytes()?.to_vec(), template, ..source })
    }

    fn source(&mut self, ruby_path: String, path: &Path) -> Option<Source> {
        let is_library = self.selection.owner(path)? == Owner::Library;
        Some(Source { ruby_path, shown_path: self.shown(path), is_library, ..Source::default() })
    }

    fn shown(&self, path: &Path) -> String {
        path.strip_prefix(&self.directory).unwrap_or(path).to_string_lossy().into_owned()
    }

    fn rewrite(&mut self, source: Source) -> Option<Vec<u8>> {
        let path = source.shown_path.clone();
        let Some(rewritten) = self.investigation.add_source(source) else {
            self.note_unrecorded(&path);
            return None;
        };
        let numbers = rewritten.insertions.iter().flat_map(|&(offset, length)| [offset, length]);
        Some(encode(&[&rewritten.code, &numbers.flat_map(u32::to_le_bytes).collect::<Vec<u8>>()]))
    }

    fn note_unrecorded(&mut self, path: &str) {
        let path = self.shown(Path::new(path));
        self.notes
            .insert(format!("{path} could not be rewritten, so it ran without being recorded"));
    }

    fn error_facts(&self, fields: &mut Fields) -> Option<ErrorFacts> {
        let (classes, message, name, path) =
            (fields.lines()?, fields.text()?, fields.text()?, fields.path()?);
        let code = path.is_file().then(|| fs::read(path).ok()).flatten();
        let unparsed =
            code.map(|code| Source { shown_path: self.shown(path), code, ..Source::default() });
        Some(ErrorFacts {
            classes,
            message,
            name,
            unparsed,
            corrections: fields.lines()?,
            backtrace: fields.lines()?,
        })
    }
}
