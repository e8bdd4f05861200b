//! What a run has recorded, built from the messages of its Ruby processes.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use girb_origin::questions::{Questions, output};
use girb_origin::{Investigation, Provenance, Report, Status};
use girb_target::screening::RecordedFilter;
use girb_trace::facts::Observation;
use girb_trace::{Cause, Exception, Failure, Identity, Run, Source, Template};
use tokio::sync::mpsc;

use crate::hangs;
use crate::questions::Asking;
use crate::requests::{self, RequestObserver};
use crate::selection::{Owner, Selection};
use crate::wire::{Fields, encode, numbers};
use crate::{Error, Options};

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
    /// The files that could not be rewritten.
    unrecorded: BTreeSet<String>,
    analysis: Duration,
    pub filter: RecordedFilter,
    asking: Asking,
    pub request_observer: Option<Box<dyn RequestObserver>>,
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
            unrecorded: BTreeSet::new(),
            analysis: Duration::ZERO,
            filter: RecordedFilter::default(),
            asking: Asking::default(),
            request_observer: None,
        })))
    }

    /// Where the latest value of `expression` before the failure came from. It is written as in the
    /// source, such as `post.tags` or `@total`. Nothing is evaluated.
    pub fn provenance(&self, expression: &str) -> Option<Provenance> {
        self.state().investigation.provenance(expression)
    }

    /// The text without the values of Rails' filtered columns, as a model may see it.
    pub fn filtered(&self, text: &str) -> String {
        self.state().filter.hide(text)
    }

    /// Reads what has been recorded so far. The recorded processes wait meanwhile.
    pub fn read<T>(&self, reader: impl FnOnce(&Run) -> T) -> T {
        reader(&self.state().investigation.run)
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn ask(&self, options: &Options, directory: &Path) -> Result<(), Error> {
        let state = &mut *self.state();
        (state.asking, state.investigation.questions) = Asking::start(options, directory)?;
        state.investigation.command =
            options.command.iter().map(|it| it.to_string_lossy().into_owned()).collect();
        Ok(())
    }

    /// With only those changed lines that a report has shown.
    pub(crate) fn questions(&self) -> Questions {
        let mut questions = self.state().investigation.questions.clone();
        questions.since.iter_mut().for_each(|since| since.lines.retain(|it| it.commit.is_some()));
        questions
    }

    pub(crate) fn report(&self, status: Status) -> Report {
        let (state, started) = (&mut *self.state(), Instant::now());
        let mut report = state.asking.report(&mut state.investigation, status);
        report.notes.extend(state.asking.notes(&state.investigation, &report));
        if status == Status::Passed && state.investigation.questions.is_empty() {
            return report;
        }
        report.analysis_ms = (state.analysis + started.elapsed()).as_millis() as u64;
        report.notes.extend(state.notes.iter().cloned());
        // A file with a syntax error did not run at all.
        let is_broken = |path: &&String| {
            let mut errors = report.failures.iter().filter(|it| it.error.class == "SyntaxError");
            errors.any(|it| it.origin.as_ref().is_some_and(|it| it.location.file == **path))
        };
        let unrecorded = state.unrecorded.iter().filter(|path| !is_broken(path));
        let unrecorded: Vec<_> = unrecorded
            .map(|path| format!("{path} could not be rewritten, so it ran without being recorded"))
            .collect();
        report.notes.extend(unrecorded);
        if state.rubies.is_empty() {
            report.notes.push("the command started no Ruby that girb could record".to_owned());
        } else if report.failures.is_empty() && status != Status::Passed {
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
        let (name, kind) = (fields.text()?, fields.text()?);
        let process = self.investigation.run.add_process(&name);
        let pid = self.investigation.run.processes()[process].pid()?;
        let started = Instant::now();
        match kind.as_str() {
            "started" => {
                self.rubies.push(pid);
                let flag = |is_set: bool| if is_set { &b"1"[..] } else { b"" };
                let Questions { output, cost, .. } = &self.investigation.questions;
                let root = self.selection.root().as_os_str().as_bytes();
                return Some(encode(&[
                    root,
                    flag(self.selection.has_libraries()),
                    flag(self.has_timeout),
                    output.as_deref().map(output::pattern).unwrap_or_default().as_bytes(),
                    flag(*cost),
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
            "filtered" => self.filter.learn(fields.bytes()?),
            "filtered parameters" => self.filter.learn_values(fields.list()?),
            "unhooked" => {
                let (file, name, purpose) = (fields.text()?, fields.text()?, fields.text()?);
                let file = file.trim_start_matches('/');
                self.notes.insert(format!("{purpose} is turned off: this {file} has no `{name}`"));
            }
            "request" => return self.request(process, fields),
            "unrecorded" => self.note_unrecorded(&fields.text()?),
            "journal" => {
                self.investigation.run.add_journal(process, fields.bytes()?, fields.list()?)
            }
            "steps" => drop(self.investigation.run.add_steps(process, fields.delivery()?)),
            "quoted" | "measured" => {
                self.investigation.run.add_steps(process, fields.delivery()?);
                let observation =
                    if kind == "quoted" { Observation::Quoted } else { Observation::Measured };
                self.investigation.observe(process, observation);
                self.analysis += started.elapsed();
            }
            "unquoted" => self.asking.add_written(&(fields.text()? + &fields.text()?)),
            "last" => self.investigation.run.add_last_steps(process, fields.delivery()?),
            "failure" => {
                let subjects = self.investigation.run.add_steps(process, fields.delivery()?);
                let test = fields.text()?.parse().ok();
                let errors =
                    subjects.as_chunks().0.iter().map_while(|it| self.exception(*it, &mut fields));
                let cause = Cause::Raised(errors.collect());
                self.investigation.add_failure(Failure { process, test, cause });
                self.analysis += started.elapsed();
            }
            "hang" => {
                let subjects = self.investigation.run.add_steps(process, fields.delivery()?);
                // A test that hangs has its gaps and its start too.
                let segments = self.investigation.run.processes()[process].segments();
                let running = segments.iter().rfind(|it| it.outcome.is_none()).map(|it| it.number);
                let test = fields.text()?.parse().ok().or(running);
                let cause =
                    hangs::read(subjects, &mut fields, |it, fields| self.exception(it, fields));
                self.investigation.add_failure(Failure { process, test, cause });
                self.analysis += started.elapsed();
                let _ = notify.send(Notice::Stacks(pid));
            }
            "message" => {
                let error = Identity::Object(fields.number()?);
                self.investigation.run.set_message(process, error, &fields.text()?);
            }
            "ended" => self.investigation.end(process),
            _ => {}
        }
        None
    }

    /// The reply is what to add to the request's error page.
    fn request(&mut self, process: usize, mut fields: Fields) -> Option<Vec<u8>> {
        let subjects = self.investigation.run.add_steps(process, fields.delivery()?);
        let (request, viewer) = (requests::read(&mut fields)?, fields.list()?);
        let errors = subjects.as_chunks().0.iter().map_while(|it| self.exception(*it, &mut fields));
        let cause = Cause::Raised(errors.collect());
        let (mut report, is_repeat) = self.investigation.add_request(process, request, cause)?;
        let observer = self.request_observer.as_ref()?;
        observer.failed(&report, is_repeat);
        requests::may_see_page(&viewer).then_some(())?;
        report.censor(&|text| self.filter.hide(text));
        Some(encode(&[observer.redacted(&report).panel()?.as_bytes()]))
    }

    fn file(&mut self, mut fields: Fields) -> Option<Vec<u8>> {
        let (ruby_path, path) = (fields.text()?, fields.path()?);
        let is_measured = !fields.bytes()?.is_empty();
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
        self.rewrite(Source { code, is_measured, ..source })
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
        let (is_library, is_test) =
            (self.selection.owner(path)? == Owner::Library, self.selection.holds_tests(path));
        Some(Source {
            ruby_path,
            shown_path: self.shown(path),
            is_library,
            is_test,
            ..Source::default()
        })
    }

    fn shown(&self, path: &Path) -> String {
        path.strip_prefix(&self.directory).unwrap_or(path).to_string_lossy().into_owned()
    }

    fn rewrite(&mut self, source: Source) -> Option<Vec<u8>> {
        let (path, is_test) = (source.shown_path.clone(), source.is_test);
        let Some(rewritten) = self.investigation.run.add_source(source) else {
            self.note_unrecorded(&path);
            return None;
        };
        let insertions =
            numbers(rewritten.insertions.iter().flat_map(|&(offset, length)| [offset, length]));
        // The first run of each of these arms is kept as a sample.
        let sampled =
            numbers([rewritten.arms.start, if is_test { 0 } else { rewritten.arms.len() as u32 }]);
        Some(encode(&[
            &rewritten.code,
            &insertions,
            &sampled,
            &numbers(rewritten.counters.iter().copied()),
        ]))
    }

    fn note_unrecorded(&mut self, path: &str) {
        self.unrecorded.insert(self.shown(Path::new(path)));
    }

    /// The error stands in for a receiver or a key that it does not have.
    fn exception(
        &self,
        [identity, receiver, key]: [Identity; 3],
        fields: &mut Fields,
    ) -> Option<Exception> {
        let (classes, message, name, path) =
            (fields.list()?, fields.text()?, fields.text()?, fields.path()?);
        let code = path.is_file().then(|| fs::read(path).ok()).flatten();
        let unparsed =
            code.map(|code| Source { shown_path: self.shown(path), code, ..Source::default() });
        let [receiver, key] = [receiver, key].map(|it| Some(it).filter(|it| *it != identity));
        let (known_names, backtrace) = (fields.list()?, fields.list()?);
        Some(Exception {
            identity,
            classes,
            message,
            receiver,
            key,
            name,
            known_names,
            unparsed,
            backtrace,
        })
    }
}
