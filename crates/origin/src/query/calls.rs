//! `calls`: every call of a method, with what it was given and what it gave back.

use girb_trace::{Kind, Passing, Program, Shape, SiteId, StepId, Style};

use super::Refusal;
use super::answer::{Answer, Returned, Row};
use super::selection::{At, Selection, near};

/// The calls of a method, each by its first step.
pub struct Calls<'a> {
    pub title: String,
    pub entries: Vec<At<'a>>,
    pub unseen: u64,
}

impl<'a> Calls<'a> {
    /// `Cart#total` also names `Shop::Cart#total`, and a `total` that a `Cart` inherits.
    pub fn of(selection: &'a Selection<'a>, given: &str) -> Result<Calls<'a>, Refusal> {
        let program = selection.program;
        let is_method = |&id: &SiteId| matches!(&program[id].kind, Kind::Scope(it) if it.style == Style::Method);
        let methods: Vec<SiteId> = program.ids().filter(is_method).collect();
        let title_of = |id: &SiteId| &*program.scope_of(*id).title;
        let (owner, name) = split(given.trim_start_matches("::"));
        let named: Vec<SiteId> =
            methods.iter().copied().filter(|&it| &*program.scope_of(it).name == name).collect();
        let is_owner = |class: &str| class == owner || class.ends_with(&format!("::{owner}"));
        // `module_function` makes `A.b` of `A#b`.
        let tests: [&dyn Fn(&str) -> bool; 3] =
            [&|title| title == given, &|title| title.ends_with(&format!("::{given}")), &|title| {
                owner.is_empty() || is_owner(split(title).0)
            }];
        let matching = tests
            .map(|test| named.iter().copied().filter(|it| test(title_of(it))).collect::<Vec<_>>());
        let entries = |scopes: &[SiteId]| {
            selection.steps(|timeline| {
                let mut steps: Vec<StepId> =
                    scopes.iter().flat_map(|&it| timeline.trace.steps_of(it)).copied().collect();
                steps.sort_unstable();
                steps
            })
        };
        if let Some(scopes) = matching.iter().find(|scopes| !scopes.is_empty()) {
            let mut titles: Vec<&str> = scopes.iter().map(title_of).collect();
            titles.sort_unstable();
            titles.dedup();
            let [title] = titles[..] else {
                return Err(format!("{given} may be any of {}", titles.join(", ")));
            };
            let unseen = scopes.iter().map(|&scope| selection.unseen_runs(scope)).sum();
            return Ok(Calls {
                title: format!("{title} at {}", program.place(scopes[0])),
                entries: entries(scopes),
                unseen,
            });
        }
        let mut inherited = entries(&named);
        inherited.retain(|at| match at.timeline.trace.value(at.step) {
            receiver if receiver.shape() == Shape::Module => is_owner(&receiver.text()),
            receiver => is_owner(receiver.class()),
        });
        let Some(first) = inherited.first().map(|at| at.timeline.site(at.step)) else {
            let near = near(given, methods.iter().map(title_of));
            return Err(format!("no `def` in the recorded code defines {given}{near}"));
        };
        let (title, place) = (title_of(&first), program.place(first));
        let is_cut = named.iter().any(|&scope| selection.unseen_runs(scope) > 0);
        let caveat = if is_cut { ", in the steps that were kept" } else { "" };
        Ok(Calls {
            title: format!("{title} at {place}, on {owner}{caveat}"),
            entries: inherited,
            unseen: 0,
        })
    }
}

pub fn answer<'a>(selection: &'a Selection<'a>, method: &str) -> Result<Answer, Refusal> {
    let (program, Calls { title, entries, unseen }) =
        (selection.program, Calls::of(selection, method)?);
    Ok(selection.counted_answer(
        [&title, "call"],
        unseen,
        &entries,
        |&at @ At { timeline, step }| {
            let call = timeline.trace.step(step).call;
            let arguments = timeline.trace.arguments_of(program, call).iter().filter_map(|&id| {
                Some((parameter_name(program, timeline.site(id))?, timeline.show(id)))
            });
            let (names, arguments) = arguments.unzip();
            let outcome = timeline.outcome(call).map_or_else(Returned::Raised, Returned::Result);
            Row::Call { when: at.when(), arguments, names, outcome }
        },
    ))
}

fn parameter_name(program: &Program, site: SiteId) -> Option<String> {
    match &program[site].kind {
        Kind::Parameter { name, passing, .. } if *passing != Passing::Block => {
            Some(name.to_string())
        }
        _ => None,
    }
}

/// The class, if there is one, and the method's own name.
fn split(title: &str) -> (&str, &str) {
    title.rsplit_once(['#', '.']).unwrap_or(("", title))
}
