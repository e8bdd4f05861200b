//! Ranks the methods of recorded libraries, by the slice and by what ran.

use girb_trace::{Kind, Program, Role, SiteId, StepId, Style};
use rustc_hash::{FxHashMap, FxHashSet};

use super::influences::Influence;
use crate::edges::past::Past;

/// What the libraries did before a failure, and what they were asked.
#[derive(Default)]
pub struct Activity {
    methods: FxHashMap<SiteId, Method>,
    /// The names that the project's code used, and the words of the error.
    words: FxHashSet<String>,
}

#[derive(Default)]
struct Method {
    /// How many of its expressions ran, and the last of them.
    size: u32,
    last: SiteId,
    /// How many recorded calls were above it when the error was raised.
    depth: Option<usize>,
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 2).map(str::to_lowercase)
}

impl Activity {
    /// Until the step `end`. `after` is the last step of the call that raised.
    pub fn before(past: &Past, after: StepId, end: StepId, message: &str) -> Activity {
        let (mut activity, program, trace) = (Activity::default(), past.program, past.trace);
        if !program.files().iter().any(|file| file.source.is_library) {
            return activity;
        }
        let executed: FxHashSet<SiteId> = (past.start..end).map(|id| trace.step(id).site).collect();
        activity.words.extend(words(message.lines().next().unwrap_or_default()));
        for site in executed {
            let owner = program.method_of(site);
            if !program.is_library(site) {
                activity.note_names(program, site);
            } else if program.scope_of(owner).style == Style::Method {
                let method = activity.methods.entry(owner).or_default();
                method.size += 1;
                method.last = method.last.max(site);
            }
        }
        for (depth, after) in trace.stack_at(Some(after)).take(100).enumerate() {
            if let Some(method) =
                activity.methods.get_mut(&program.method_of(trace.step(after).site))
            {
                method.depth.get_or_insert(depth);
            }
        }
        activity
    }

    fn note_names(&mut self, program: &Program, site: SiteId) {
        match &program[site].kind {
            Kind::Call(call) => self
                .words
                .extend(words(&call.name).chain(call.symbol_block.iter().flat_map(|it| words(it)))),
            Kind::Read(_) => self.words.extend(words(&program.expression(site))),
            _ => {}
        }
        if let Role::Keyed(key) = &program[site].role {
            self.words.extend(words(key));
        }
    }

    /// A line and a reason for each method, best first. `scored` is sorted, best first.
    pub fn rank(
        &self,
        program: &Program,
        scored: &[(f32, &Influence)],
        count: usize,
    ) -> Vec<(SiteId, String)> {
        let mut steps: FxHashMap<SiteId, Vec<&Influence>> = FxHashMap::default();
        for (_, influence) in scored {
            steps.entry(program.method_of(influence.site)).or_default().push(influence);
        }
        let mut sizes: FxHashMap<&str, f32> = FxHashMap::default();
        for (&owner, method) in &self.methods {
            *sizes.entry(library_of(program, owner)).or_default() += method.size as f32;
        }
        let total: f32 = sizes.values().sum();
        let mut ranked: Vec<_> = self
            .methods
            .iter()
            .map(|(&owner, method)| {
                let steps = steps.get(&owner).map_or(&[][..], Vec::as_slice);
                let share = sizes[library_of(program, owner)] / total;
                (self.score(program, owner, steps, share), owner, steps.first(), method.last)
            })
            .collect();
        ranked.sort_by(|left, right| right.0.total_cmp(&left.0).then(left.1.cmp(&right.1)));
        let described = ranked.into_iter().take(count).map(|(.., best, last)| match best {
            Some(best) => (best.site, best.reason.clone()),
            None => (last, "it ran before the failure".to_owned()),
        });
        described.collect()
    }

    /// The weights were fitted to faults planted in Ruby's own libraries, and to those in `eval/`.
    fn score(&self, program: &Program, owner: SiteId, steps: &[&Influence], share: f32) -> f32 {
        let (method, scope) = (&self.methods[&owner], program.scope_of(owner));
        let strongest = |wanted: fn(&Influence) -> bool| {
            steps.iter().filter(|it| wanted(it)).map(|it| it.weight).fold(0.0, f32::max)
        };
        let known = |text: &str| {
            words(text).filter(|word| self.words.contains(word)).collect::<FxHashSet<_>>().len()
                as f32
        };
        let source = program.file_of(owner).text(&program[owner].span);
        let evidence = [
            (2.0, strongest(|step| !step.is_copy)),
            (0.5, strongest(|step| step.is_change)),
            (1.8, method.depth.map_or(0.0, |depth| 3.0 / (3.0 + depth as f32))),
            (0.6, (method.size as f32).ln()),
            (0.4, known(&scope.name) / words(&scope.name).count().max(1) as f32),
            (0.6, known(&source).ln_1p()),
            (1.0, known(library_of(program, owner)).min(1.0)),
            (0.8, share.ln()),
            (-0.5, f32::from(scope.is_initializer())),
        ];
        evidence.iter().map(|(weight, amount)| weight * amount).sum()
    }
}

/// The outermost module around a method.
fn library_of(program: &Program, method: SiteId) -> &str {
    program.scope_of(method).title.split([':', '#', '.']).next().unwrap_or_default()
}
