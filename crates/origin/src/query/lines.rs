//! From `FILE:LINE` and an expression to their sites.

use std::path::Path;

use girb_trace::{Kind, Program, Role, SiteId};

use super::Refusal;
use super::selection::near;

const LISTED_EXPRESSIONS: usize = 12;

pub struct Line {
    /// As `file:line`.
    pub place: String,
    /// Those that begin on it, in each version of its file.
    pub sites: Vec<SiteId>,
}

impl Line {
    pub fn named(program: &Program, place: &str) -> Result<Line, Refusal> {
        let parsed =
            place.trim().rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?)));
        let (file, number): (&str, u32) =
            parsed.ok_or_else(|| format!("{place:?} is no FILE:LINE"))?;
        let file = file_named(program, file)?;
        let all = sites_in(program, file);
        let line = Line::among(program, file, &all, number);
        if !line.sites.is_empty() {
            return Ok(line);
        }
        let lines = all.iter().map(|&id| program.line_of(id));
        let around =
            [lines.clone().filter(|&it| it < number).max(), lines.filter(|&it| it > number).min()];
        let around: Vec<String> =
            around.iter().flatten().map(|line| format!("{file}:{line}")).collect();
        Err(match around.is_empty() {
            true => format!("no code of {file} was recorded"),
            false => format!(
                "no expression begins at {}; the nearest: {}",
                line.place,
                around.join(", ")
            ),
        })
    }

    pub fn among(program: &Program, file: &str, sites: &[SiteId], number: u32) -> Line {
        let is_here = |&id: &SiteId| {
            program.line_of(id) == number || chained_line(program, id) == Some(number)
        };
        Line {
            place: format!("{file}:{number}"),
            sites: sites.iter().copied().filter(is_here).collect(),
        }
    }

    /// The sites that no other on the line holds.
    pub fn roots(&self, program: &Program) -> Vec<SiteId> {
        let is_root =
            |&id: &SiteId| !self.sites.iter().any(|&it| it != id && program.is_within(id, it));
        self.sites.iter().copied().filter(is_root).collect()
    }

    /// What the line computes: for `if x`, that is `x`, and for `def f(a)`, it is `a`.
    pub fn outermost(&self, program: &Program) -> Vec<SiteId> {
        self.roots(program).into_iter().flat_map(|root| self.computed_by(program, root)).collect()
    }

    /// Of several that run together and are written alike, only the first.
    pub fn written_as(&self, program: &Program, expression: &str) -> Vec<SiteId> {
        let plain = |text: &str| text.split_whitespace().collect::<String>().replace('\'', "\"");
        let is_wanted = |&id: &SiteId| {
            !matches!(program[id].kind, Kind::Scope(_))
                && (program[id].written().is_some_and(|(name, _)| name == expression)
                    || plain(&program.file_of(id).text(&program[id].span)) == plain(expression)
                    || program.expression(id) == expression)
        };
        let mut sites: Vec<SiteId> = self.sites.iter().copied().filter(is_wanted).collect();
        let first = sites.first().copied();
        // A block's parameter, or what a condition read, is the value that the rest of the line sees.
        let is_seen_again = |id: SiteId, first: SiteId| {
            program[id].file == program[first].file
                && (program[id].arm == program[first].arm
                    || program[first].arm == program[program[first].scope].arm
                    || program[first].written().is_some())
        };
        sites.retain(|&id| first.is_none_or(|first| id == first || !is_seen_again(id, first)));
        sites.dedup_by_key(|id| program[*id].arm);
        sites
    }

    pub fn lacks(&self, program: &Program, expression: &str) -> Refusal {
        let is_telling = |id: &&SiteId| {
            matches!(program[**id].kind, Kind::Call(_) | Kind::Read(_))
                || program[**id].written().is_some()
        };
        let mut own: Vec<String> = Vec::new();
        for &id in self.sites.iter().filter(is_telling) {
            let name =
                program[id].written().map_or_else(|| program.expression(id), |it| it.0.to_owned());
            own.extend(Some(format!("`{name}`")).filter(|name| !own.contains(name)));
        }
        own.truncate(LISTED_EXPRESSIONS);
        let others =
            if own.is_empty() { String::new() } else { format!("; it has {}", own.join(", ")) };
        format!(
            "`{expression}` is not written at {}, and nothing is evaluated anew{others}",
            self.place
        )
    }

    fn computed_by(&self, program: &Program, id: SiteId) -> Vec<SiteId> {
        let here: Vec<SiteId> = program.children(id).filter(|it| self.sites.contains(it)).collect();
        let inner = |wanted: &dyn Fn(SiteId) -> bool| -> Vec<SiteId> {
            here.iter()
                .filter(|&&it| wanted(it))
                .flat_map(|&it| self.computed_by(program, it))
                .collect()
        };
        let or_else = |first: Vec<SiteId>| if first.is_empty() { inner(&|_| true) } else { first };
        let is_ternary = || {
            here.first().is_some_and(|&it| {
                program[it].span.start == program[id].span.start && decides(program, it)
            })
        };
        match program[id].kind {
            Kind::Scope(_) => {
                or_else(inner(&|it| !matches!(program[it].kind, Kind::Parameter { .. })))
            }
            Kind::Branch if is_ternary() => vec![id],
            Kind::Branch | Kind::PatternBranch | Kind::Loop => {
                or_else(inner(&|it| decides(program, it)))
            }
            Kind::Group | Kind::Rescue | Kind::Destructure => {
                or_else(inner(&|it| matches!(program[it].kind, Kind::Target { .. })))
            }
            _ => vec![id],
        }
    }
}

/// Whether a site chooses among its parent's other children.
pub fn decides(program: &Program, id: SiteId) -> bool {
    matches!(program[id].role, Role::Condition | Role::Subject | Role::Left)
}

/// In every version of a file.
pub fn sites_in(program: &Program, shown_path: &str) -> Vec<SiteId> {
    let is_named: Vec<bool> =
        program.files().iter().map(|it| it.source.shown_path == shown_path).collect();
    program
        .ids()
        .filter(|&id| is_named[program[id].file as usize] && !program.is_generated(id))
        .collect()
}

/// A file is named by its path, or by an end of it that no other has. Returns it as reports show it.
fn file_named<'a>(program: &'a Program, given: &str) -> Result<&'a str, Refusal> {
    let wanted = Path::new(given.trim_start_matches("./"));
    let sources = program.files().iter().map(|file| &file.source);
    let shown = || sources.clone().map(|source| &*source.shown_path);
    if let Some(exact) =
        sources.clone().find(|it| wanted == &*it.shown_path || wanted == &*it.ruby_path)
    {
        return Ok(&exact.shown_path);
    }
    // On another machine, the project has another root.
    if let Some(longest) = shown()
        .filter(|path| wanted.is_absolute() && wanted.ends_with(path))
        .max_by_key(|it| it.len())
    {
        return Ok(longest);
    }
    let ending = sources.clone().filter(|it| {
        [&it.shown_path, &it.ruby_path].iter().any(|it| Path::new(it).ends_with(wanted))
    });
    let mut ending: Vec<&str> = ending.map(|source| &*source.shown_path).collect();
    ending.sort_unstable();
    ending.dedup();
    match ending[..] {
        [only] => Ok(only),
        [] => Err(format!("no file {given} was recorded in this run{}", near(given, shown()))),
        _ => Err(format!("{given} may be any of {}", ending.join(", "))),
    }
}

/// The line of `.name`, in a chain of calls that goes over several.
fn chained_line(program: &Program, id: SiteId) -> Option<u32> {
    let receiver = program.children(id).next().filter(|&it| program[it].role == Role::Receiver)?;
    let (file, end) = (program.file_of(id), program[receiver].span.end);
    let rest = file.source.code.get(end as usize..program[id].span.end as usize)?;
    let name = rest.iter().position(|byte| !b" \t\r\n.&".contains(byte))?;
    rest[..name].contains(&b'\n').then(|| file.line_at(end + name as u32))
}
