//! `--since`: ranks the lines that changed by how closely a failure depends on them.

mod changes;

use std::cell::OnceCell;

use girb_trace::{Excerpt, Kind, Process, Program, Role, Run, Segment, SiteId, Style};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use self::changes::words;
pub use self::changes::{ChangedLine, Commit, Hunk};
use crate::rank::influences::Influence;
use crate::report::{Change, Failure, Location, Suspect};

const SUSPECTS: usize = 5;
/// The innermost of a backtrace. Further out is the test framework.
const FRAMES: usize = 3;
/// So many places stay for the suspects that did not change.
const UNCHANGED: usize = 1;

// How closely a line bears on a failure. The slice adds its own weight to the first.
const IN_SLICE: f32 = 0.7;
const COPY: f32 = 0.6;
const RAN: f32 = 0.6;
const DECLARED: f32 = 0.5;
const IN_METHOD: f32 = 0.4;
const IN_FILE: f32 = 0.15;
/// The error names something that the change took away.
const NAMED: f32 = 1.0;
const IN_TEST: f32 = 0.6;
/// A condition that ran, in a method that is not in the slice. It also goes before the values that it chose among.
const DECIDER: f32 = 0.6;
const TIE: f32 = 0.15;
/// Another entry was put in a table.
const BESIDE: f32 = 0.6;
const DATA: f32 = 0.5;
const GEM: f32 = 0.2;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Since {
    /// As the user wrote it.
    pub revision: String,
    pub lines: Vec<ChangedLine>,
}

/// What is known of a failure or of an output.
pub(crate) struct Evidence<'a> {
    pub program: &'a Program,
    pub process: &'a Process,
    pub test: Option<&'a Segment>,
    pub influences: &'a [Influence],
    /// The error's message and its backtrace.
    pub error: String,
}

impl<'a> Evidence<'a> {
    pub fn of_failure(
        run: &'a Run,
        failure: &girb_trace::Failure,
        influences: &'a [Influence],
    ) -> Self {
        let errors = failure.cause.errors();
        let lines = errors
            .iter()
            .flat_map(|it| [&it.message].into_iter().chain(it.backtrace.iter().take(FRAMES)));
        Evidence {
            program: run.program(),
            process: &run.processes()[failure.process],
            test: run.segment_of(failure),
            influences,
            error: lines.map(|it| format!("{it}\n")).collect(),
        }
    }
}

impl Since {
    /// A line that worked before is not the origin, however bad its value is now. Nor does the recording show
    /// which of several changes is.
    pub(crate) fn add_to(&self, failure: &mut Failure, evidence: &Evidence) {
        if failure.error.class != "SyntaxError" && self.rank(evidence, &mut failure.suspects) {
            let changed = failure.suspects.iter().filter(|it| it.change.is_some()).count();
            failure.defer_to(usize::from(changed == 1));
        }
    }

    pub fn new(
        revision: String,
        hunks: &[Hunk],
        text_of: &dyn Fn(&str) -> Option<String>,
    ) -> Since {
        Since { revision, lines: changes::lines(hunks, text_of) }
    }

    /// Puts the changed lines that bear on it before the other suspects. Returns whether there are any.
    pub(crate) fn rank(&self, evidence: &Evidence, suspects: &mut Vec<Suspect>) -> bool {
        let judge = Judge::new(evidence);
        let scored = self.lines.iter().filter_map(|line| {
            let (closeness, site, remark) = judge.closeness(line)?;
            Some((closeness * line.novelty, line, site, remark))
        });
        let mut scored: Vec<_> = scored.collect();
        scored.sort_by(|left, right| right.0.total_cmp(&left.0));
        let mut seen = FxHashSet::default();
        scored.retain(|(_, line, ..)| seen.insert((&line.file, line.line)));
        let changed =
            scored.into_iter().take(SUSPECTS - UNCHANGED).map(|(_, line, site, remark)| {
                let method = site.map(|it| evidence.program.scope_of(it).title.to_string());
                suspect(line, method.unwrap_or_default(), &remark)
            });
        let mut ranked: Vec<Suspect> = changed.collect();
        let is_any = !ranked.is_empty();
        suspects.retain(|own| {
            !ranked.iter().any(|it| it.location.to_string() == own.location.to_string())
        });
        ranked.append(suspects);
        ranked.truncate(SUSPECTS);
        *suspects = ranked;
        is_any
    }
}

fn suspect(line: &ChangedLine, method: String, remark: &str) -> Suspect {
    let what = match (&line.before, line.is_removal) {
        (Some(before), true) => format!("`{before}` was removed here"),
        (Some(before), false) => format!("this was `{before}`"),
        (None, _) => "this line is new here".to_owned(),
    };
    let (when, commit, subject) = match line.commit.clone() {
        Some(Commit::Made { id, subject }) => {
            (format!(" ({id:.10} {subject:?})"), Some(id), Some(subject))
        }
        Some(Commit::Uncommitted) => (" (not committed)".to_owned(), None, None),
        None => (String::new(), None, None),
    };
    let text = line.text.trim_end().to_owned();
    let excerpt = Some(Excerpt { span: text.len() - text.trim_start().len()..text.len(), text });
    Suspect {
        location: Location::new(line.file.clone(), line.line, excerpt),
        method,
        reason: format!("{what}{when}; {remark}"),
        change: Some(Change { before: line.before.clone(), commit, subject }),
        is_remote: false,
    }
}

/// Where only one branch or some entries of a table have changed, leaves only those sites. Returns whether
/// the entries were put in beside the others.
fn narrow(program: &Program, line: &ChangedLine, sites: &mut Vec<SiteId>) -> bool {
    let (part, is_inserted) = line.new_part();
    if line.before.is_none() || line.is_removal {
        return false;
    }
    let span_of = |site: SiteId| program.file_of(site).excerpt(&program[site].span).span;
    let holds_part =
        |&&it: &&SiteId| span_of(it).start <= part.start && part.end <= span_of(it).end;
    if let Some(arm) = sites
        .iter()
        .rfind(holds_part)
        .map(|&it| program[it].arm)
        .filter(|&it| it != program[sites[0]].arm)
    {
        sites.retain(|&it| program[it].arm == arm);
    }
    let is_entry = |&it: &SiteId| {
        let span = span_of(it);
        matches!(program[program[it].parent].kind, Kind::Hash)
            && span.start < part.end
            && part.start < span.end
    };
    let entries: Vec<SiteId> = sites.iter().copied().filter(is_entry).collect();
    if entries.is_empty() {
        return false;
    }
    sites.retain(|&it| entries.iter().any(|&entry| program.is_within(it, entry)));
    is_inserted && line.text.get(part).is_some_and(|it| it.contains(','))
}

type Closeness = (f32, Option<SiteId>, String);

struct Judge<'e> {
    evidence: &'e Evidence<'e>,
    /// By file, its sites.
    files: FxHashMap<&'e str, std::ops::Range<SiteId>>,
    influences: FxHashMap<SiteId, &'e Influence>,
    /// The words in the slice, without case or underscores, with the highest weight of each.
    words: OnceCell<FxHashMap<String, f32>>,
}

fn plain(word: &str) -> String {
    word.to_lowercase().replace(['_', '-'], "")
}

impl<'e> Judge<'e> {
    fn new(evidence: &'e Evidence<'e>) -> Judge<'e> {
        let program = evidence.program;
        let next = |&top: &SiteId| Some(program[top].end).filter(|&it| program.contains(it));
        let tops = std::iter::successors(program.ids().next(), next);
        let files =
            tops.map(|top| (&*program.file_of(top).source.shown_path, top..program[top].end));
        let influences = evidence.influences.iter().rev().map(|it| (it.site, it)).collect();
        Judge { evidence, files: files.collect(), influences, words: OnceCell::new() }
    }

    fn closeness(&self, line: &ChangedLine) -> Option<Closeness> {
        let own = match self.files.get(&*line.file) {
            Some(sites) => self.of_code(line, sites.clone()),
            None if line.file.ends_with(".lock") || line.file.ends_with("Gemfile") => {
                self.of_gem(line)
            }
            None => self.of_data(line),
        };
        let now: FxHashSet<&str> = words(&line.text).filter(|_| !line.is_removal).collect();
        let message = self.evidence.error.lines().next().unwrap_or_default();
        let is_quoted = |word: &str| {
            ["'", "`", ":", "\"", "constant "]
                .iter()
                .any(|it| message.contains(&format!("{it}{word}")))
        };
        let mut gone = words(line.before.as_deref().unwrap_or_default())
            .filter(|it| it.len() > 2 && !now.contains(it));
        match (gone.find(|word| words(message).any(|it| it == *word) && is_quoted(word)), own) {
            (Some(word), own) => {
                let (closeness, site) =
                    own.map_or((0.0, None), |(closeness, site, _)| (closeness, site));
                Some((closeness + NAMED, site, format!("the error names `{word}`")))
            }
            (None, own) => own,
        }
    }

    fn of_code(&self, line: &ChangedLine, sites: std::ops::Range<SiteId>) -> Option<Closeness> {
        let Evidence { program, process, test, .. } = *self.evidence;
        let file = program.file_of(sites.start);
        let around = sites.clone().filter(|&it| {
            (program.line_of(it)..=file.line_at(program[it].span.end)).contains(&line.line)
        });
        let around: Vec<SiteId> = around.collect();
        let innermost = around.last().copied().unwrap_or(sites.start);
        let mut own: Vec<SiteId> = around
            .iter()
            .copied()
            .filter(|&it| program.line_of(it) == line.line && it != sites.start)
            .collect();
        // It is inside a list or a text, or a declaration that has no site.
        if own.is_empty() && !matches!(program[innermost].kind, Kind::Scope(_) | Kind::Group) {
            own.push(innermost);
        }
        let is_beside = narrow(program, line, &mut own);
        let decides = own.iter().any(|&it| matches!(program[it].role, Role::Condition));
        let ran = |site: SiteId| match test.and_then(|it| it.counts.as_ref()) {
            Some(counts) => counts.binary_search_by_key(&program[site].arm, |it| it.0).is_ok(),
            None => process.runs_of(program[site].arm) > 0,
        };
        let strength = |it: &Influence| {
            it.weight
                * if it.is_surprising {
                    1.3
                } else if it.is_copy {
                    COPY
                } else {
                    1.0
                }
        };
        let strongest = |sites: &mut dyn Iterator<Item = SiteId>| {
            sites
                .filter_map(|it| self.influences.get(&it).copied())
                .max_by(|a, b| strength(a).total_cmp(&strength(b)))
        };
        let scope = program[own.first().copied().unwrap_or(innermost)].scope;
        let method = program.method_of(scope);
        let near = strongest(&mut (method..program[method].end)).map_or(0.0, strength);
        let is_declared = program.scope_of(method).style == Style::Body
            && process.runs_of(program[scope].arm) > 0;
        let (closeness, remark) = match strongest(&mut own.iter().copied()) {
            // What a condition kept from happening is in no slice.
            found
                if decides && !is_declared && !line.is_removal && own.iter().any(|&it| ran(it)) =>
            {
                let remark = found.map_or("it chose the way".to_owned(), |it| it.reason.clone());
                (IN_SLICE + near.clamp(DECIDER, 1.0).max(found.map_or(0.0, strength)) + TIE, remark)
            }
            Some(it) if !line.is_removal => (IN_SLICE + strength(it), it.reason.clone()),
            _ if line.is_removal && !is_declared && ran(scope) => {
                (RAN + near, "the code around it ran".to_owned())
            }
            _ if !is_declared && own.iter().any(|&it| ran(it)) => {
                (RAN + near / 4.0, "it ran".to_owned())
            }
            _ if is_declared && !program[scope].is_test => {
                let share =
                    if sites.clone().any(|it| program.scope_of(it).style != Style::Body && ran(it))
                    {
                        DECLARED
                    } else {
                        IN_FILE
                    };
                (
                    share + self.shared_words(line) / 2.0 + near / 4.0,
                    "it ran as its file was loaded".to_owned(),
                )
            }
            _ if ran(method) && !program[scope].is_test => {
                (IN_METHOD, "its method ran, but not this line".to_owned())
            }
            _ if self.shared_words(line) > 0.0
                && line.text.trim_start().starts_with("def ")
                && line.before.is_some() =>
            {
                (IN_METHOD, "its method did not run".to_owned())
            }
            _ => return None,
        };
        let share = if program[scope].is_test {
            IN_TEST
        } else if is_beside {
            BESIDE
        } else {
            1.0
        };
        Some((closeness * share, Some(scope), remark))
    }

    fn of_gem(&self, line: &ChangedLine) -> Option<Closeness> {
        let text = line.before.as_deref().filter(|_| line.is_removal).unwrap_or(&line.text);
        let name = text
            .trim()
            .trim_start_matches("gem ")
            .split([' ', ','])
            .next()?
            .trim_matches(['"', '\'', '!']);
        let is_running = self.evidence.error.contains(&format!("/{name}-"));
        let used = self.slice_words().get(&plain(name)).copied();
        let is_version = line.text.starts_with("    ") && !line.text.starts_with("     ");
        let (closeness, remark) = match used {
            _ if is_running => (IN_SLICE + 1.0, format!("the error passed through {name}")),
            Some(weight) => {
                (IN_SLICE + weight, format!("the failure depends on code that names {name}"))
            }
            None if is_version => {
                (GEM, "the recording does not show whether this gem had a part".to_owned())
            }
            None => return None,
        };
        Some((closeness * if is_version { 1.0 } else { 0.8 }, None, remark))
    }

    /// A file that was not recorded counts by the words that it shares with the slice.
    fn of_data(&self, line: &ChangedLine) -> Option<Closeness> {
        let name = line.file.rsplit('/').next()?;
        let is_named =
            || self.evidence.program.files().iter().any(|it| it.shown_text().contains(name));
        let is_prose = [".md", ".rdoc", ".rb"].iter().any(|it| name.ends_with(it));
        let shared = if is_prose { 0.0 } else { self.shared_words(line) };
        match (shared > 0.0, !name.ends_with(".rb") && is_named()) {
            (false, false) => None,
            (true, is_named) => Some((
                shared * (DATA + f32::from(is_named) * DATA) + f32::from(is_named) * DATA,
                None,
                "the failure depends on values with its words".to_owned(),
            )),
            (false, true) => Some((DATA, None, "the program names this file".to_owned())),
        }
    }

    /// From 0 to 1.
    fn shared_words(&self, line: &ChangedLine) -> f32 {
        let before = line.before.as_deref().unwrap_or_default();
        let own: FxHashSet<&str> =
            words(if line.is_removal { before } else { &line.text }).collect();
        let weights = own.iter().filter_map(|it| self.slice_words().get(&plain(it)));
        let is_worded =
            own.iter().any(|it| it.len() > 1 && self.slice_words().contains_key(&plain(it)));
        if is_worded { weights.sum::<f32>() / own.len() as f32 } else { 0.0 }
    }

    fn slice_words(&self) -> &FxHashMap<String, f32> {
        self.words.get_or_init(|| {
            let mut all = FxHashMap::<String, f32>::default();
            for influence in self.evidence.influences {
                // What a whole collection holds says little.
                let weight = influence.weight
                    * if influence.reason.contains(['{', '…']) { 0.5 } else { 1.0 };
                for word in words(&influence.reason) {
                    let known = all.entry(plain(word)).or_default();
                    *known = known.max(weight);
                }
            }
            all
        })
    }
}
