//! State outside the program's objects: files, the directory, the clock, and the settings of Ruby and of libraries.

use std::cell::OnceCell;
use std::path::{Component, Path, PathBuf};

use girb_trace::{Does, EffectKind, Role, Shape, SiteId, StepId, Use, Value};

use super::history::{self, History, Spot, State, Write};
use crate::edges::invocation::Invocation;
use crate::edges::past::{Past, earlier};

const TIMES: [&str; 4] = ["Time", "Date", "DateTime", "ActiveSupport::TimeWithZone"];
const RUNS_OF_A_SITE: usize = 100;

pub struct Surroundings<'p, 'a> {
    past: &'p Past<'a>,
    /// The steps that changed them, in order.
    changes: OnceCell<Vec<(Use, Invocation<'a>)>>,
    /// The last run of each place that sets an attribute of a module.
    setters: OnceCell<Vec<Invocation<'a>>>,
}

pub fn is_time(value: Value) -> bool {
    TIMES.contains(&value.class())
}

impl<'p, 'a> Surroundings<'p, 'a> {
    pub fn new(past: &'p Past<'a>) -> Self {
        Surroundings { past, changes: OnceCell::new(), setters: OnceCell::new() }
    }

    /// What a message that recorded code did not take is known to consult.
    pub fn consulted_by(&self, call: &Invocation<'a>, result: Value<'a>) -> Vec<Spot> {
        let (past, usage) = (self.past, Use::on(call.object, &call.name));
        let mut spots = Vec::new();
        let module = call.object.filter(|it| it.shape() == Shape::Module);
        if let Some(module) = module.filter(|_| !past.program.is_reader(&call.name)) {
            let setters = history::latest(module.changes()).iter();
            let setters = setters.filter_map(|&id| Invocation::of_step(past, id));
            spots.extend(setters.filter_map(|it| self.setting(&it)));
        }
        if let Some(object) =
            call.object.filter(|it| it.shape() == Shape::Object && call.operands.is_empty())
        {
            spots.extend(self.setting_of_class(object.class(), &call.name));
        }
        if is_time(result) {
            let is_now = call.operands.is_empty() && !call.object.is_some_and(is_time);
            spots.extend(is_now.then_some(Spot::Clock));
            spots.extend(self.settings(Use::SetsZone));
            let mut variables = history::effects(past, EffectKind::Environment, call.moment.at);
            let environment = variables.next().and_then(|(_, call)| call.object);
            spots.extend(environment.map(|it| Spot::Member(it.identity(), "\"TZ\"".to_owned())));
        }
        if usage == Some(Use::Translates) {
            spots.extend(self.settings(Use::SetsLocale));
        }
        let is_about_file =
            call.does(Does::Tests) && Use::on(call.object, "read") == Some(Use::ReadsFile);
        if (is_about_file || matches!(usage, Some(Use::ReadsFile | Use::OpensFile)))
            && let Some(path) = paths(call).next()
        {
            spots.extend((!path.starts_with('/')).then_some(Spot::Directory));
            let empties = usage == Some(Use::OpensFile) && modes(call).any(empties_file);
            spots.extend((!empties).then_some(Spot::File(path)));
        }
        spots
    }

    pub fn of_file(&self, path: &str, before: StepId) -> History<'a> {
        let folder = path.split_once('*').map(|(start, end)| (start, end.rsplit('*').next()));
        let is_it = |own: &String| match folder {
            Some((start, Some(end))) if !end.contains('{') => {
                own.starts_with(start) && own.ends_with(end)
            }
            Some((start, _)) => own.starts_with(start),
            None => is_same_file(own, path) || Path::new(own).parent() == Some(Path::new(path)),
        };
        let writes = self.before(before).filter_map(|(usage, call)| {
            let state = match usage {
                Use::RemovesFile
                    if paths(call).any(|it| is_it(&it) || Path::new(path).starts_with(it)) =>
                {
                    State::Absent
                }
                Use::CopiesFile | Use::MovesFile
                    if paths(call).last().is_some_and(|it| is_it(&it)) =>
                {
                    State::Unknown
                }
                Use::MovesFile if paths(call).next().is_some_and(|it| is_it(&it)) => State::Absent,
                Use::OpensFile if !opens_for_writing(call) => return None,
                Use::WritesFile | Use::OpensFile
                    if paths(call).next().is_some_and(|it| is_it(&it)) =>
                {
                    State::Unknown
                }
                _ => return None,
            };
            Some(Write::leaving(self.past.sighting(call.moment.at), state))
        });
        History { initial: State::Absent, writes: writes.collect() }
    }

    /// The directory or the clock. With a block, a change lasts no longer than that.
    pub fn of_use(&self, wanted: Use, before: StepId) -> History<'a> {
        let writes = self.before(before).filter_map(|(usage, call)| {
            let step = self.past.sighting(call.moment.at);
            match (*usage, call.positional().first()) {
                _ if call.message.has_block => None,
                (Use::ResetsClock, _) if wanted == Use::SetsClock => {
                    Some(Write::leaving(step, State::Absent))
                }
                // Rails puts its own clock back after each test.
                (Use::SetsClock, _) if call.receiver.is_none() => None,
                (usage, Some(&given)) if usage == wanted => Some(Write::of(step, given)),
                (usage, None) if usage == wanted => Some(Write::leaving(step, State::Unknown)),
                _ => None,
            }
        });
        let initial = if wanted == Use::SetsClock { State::Absent } else { State::Unknown };
        History { initial, writes: writes.collect() }
    }

    fn setting(&self, call: &Invocation<'a>) -> Option<Spot> {
        let name = call.name.strip_suffix('=').filter(|_| call.does(Does::SetsAttribute))?;
        let is_librarys = !self.past.program.is_writer(name) && call.method(self.past).is_none();
        is_librarys.then(|| Some(Spot::Member(call.object?.identity(), format!(":{name}"))))?
    }

    /// A library may let an object read what was set on its class.
    fn setting_of_class(&self, class: &str, name: &str) -> Option<Spot> {
        let past = self.past;
        let setters = self.setters.get_or_init(|| {
            let sites = past
                .program
                .ids()
                .filter(|&it| past.program[it].message().is_some_and(|it| it.assigns));
            let calls =
                sites.filter_map(|it| Invocation::of_step(past, *past.trace.steps_of(it).last()?));
            calls.filter(|it| it.object.is_some_and(|it| it.shape() == Shape::Module)).collect()
        });
        let is_it = |it: &&Invocation| {
            it.name.strip_suffix('=') == Some(name)
                && it.object.is_some_and(|it| it.text() == class)
        };
        self.setting(setters.iter().find(is_it)?)
    }

    fn settings(&self, wanted: Use) -> impl Iterator<Item = Spot> {
        let calls = self.before(StepId::MAX).filter(move |(usage, _)| *usage == wanted);
        calls.filter_map(|(_, call)| self.setting(call))
    }

    fn before(&self, step: StepId) -> impl Iterator<Item = &(Use, Invocation<'a>)> {
        let all = self.changes.get_or_init(|| changes(self.past));
        all.iter().take_while(move |(_, call)| call.moment.at < step)
    }
}

fn changes<'a>(past: &Past<'a>) -> Vec<(Use, Invocation<'a>)> {
    let is_wanted = |usage: &Use| {
        usage.changes_surroundings() || matches!(usage, Use::SetsZone | Use::SetsLocale)
    };
    let may_change = |&site: &SiteId| {
        let message = past.program[site].message();
        message.is_some_and(|it| Use::all_of(&it.name).any(|it| is_wanted(&it)))
    };
    let steps = past.program.ids().filter(may_change).flat_map(|site| {
        earlier(past.trace.steps_of(site), past.trace.end()).iter().rev().take(RUNS_OF_A_SITE)
    });
    let calls = steps.filter_map(|&id| Invocation::of_step(past, id));
    let mut found: Vec<_> = calls
        .filter_map(|it| Some((Use::on(it.object, &it.name).filter(is_wanted)?, it)))
        .collect();
    found.sort_by_key(|(_, call)| call.moment.at);
    found
}

/// Without `.` and `..`.
fn paths<'a>(call: &Invocation<'a>) -> impl Iterator<Item = String> {
    let is_path = |it: &Value| it.shape() == Shape::String || it.class() == "Pathname";
    let all = call.receiver.into_iter().chain(call.positional()).map(|it| it.value.guessed());
    all.filter(is_path).filter(|it| !it.text().is_empty()).map(|value| {
        let mut path = PathBuf::new();
        for part in Path::new(&*value.text()).components() {
            match part {
                Component::ParentDir if path.pop() => {}
                Component::CurDir => {}
                _ => path.push(part),
            }
        }
        path.to_string_lossy().into_owned()
    })
}

/// One may be relative, and the other not.
fn is_same_file(left: &str, right: &str) -> bool {
    let (left, right) = (Path::new(left), Path::new(right));
    left == right
        || (left.is_absolute() != right.is_absolute()
            && [left, right].iter().all(|it| it.file_name().is_some())
            && (left.ends_with(right) || right.ends_with(left)))
}

fn modes<'a>(call: &Invocation<'a>) -> impl Iterator<Item = Value<'a>> {
    let skipped = usize::from(call.object.is_some_and(|it| it.shape() == Shape::Module));
    let modes = call.operands.iter().skip(skipped).filter(|(role, _)| match role {
        Role::Keyed(key) => &**key == ":mode",
        _ => true,
    });
    modes.map(|(_, it)| it.value.guessed())
}

/// What was in the file then no longer matters.
fn empties_file(mode: Value) -> bool {
    mode.text().starts_with('w') && !mode.text().contains('x')
}

fn opens_for_writing(call: &Invocation) -> bool {
    modes(call).any(|mode| match mode.integer() {
        Some(flags) => flags & 3 != 0,
        None => mode.text().starts_with(['w', 'a']) || mode.text().starts_with("r+"),
    })
}
