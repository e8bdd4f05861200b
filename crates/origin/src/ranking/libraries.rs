//! Ranks the methods of recorded libraries, by the slice and by what ran.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::program::{Kind, NodeId, Program, Role, Style};
use crate::slice::{Influence, Scene};
use crate::trace::Trace;

/// What the libraries did before a failure, and what they were asked.
#[derive(Default)]
pub struct Activity {
    methods: FxHashMap<NodeId, Method>,
    /// The names that the project's code used, and the words of the error.
    words: FxHashSet<String>,
}

#[derive(Default)]
struct Method {
    /// How many of its expressions ran, and the last of them.
    size: u32,
    last: NodeId,

    /// How many recorded frames were above it when the error was raised.
    depth: Option<usize>,
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 2).map(str::to_lowercase)
}

impl Activity {
    pub fn before(program: &Program, trace: &Trace, scene: Scene, message: &str) -> Activity {
        let mut activity = Activity::default();
        if !program.has_libraries() {
            return activity;
        }
        let is_library = |node| program.file_of(node).source.is_library;
        let events =
            trace.events.get(trace.test_start as usize..scene.at as usize).unwrap_or_default();
        let executed: FxHashSet<NodeId> = events.iter().map(|event| event.node).collect();
        activity.words.extend(words(message.lines().next().unwrap_or_default()));
        for node in executed {
            let owner = program.method_of(node);
            if !is_library(node) {
                activity.note_names(program, node);
            } else if program.scope_of(owner).style == Style::Method {
                let method = activity.methods.entry(owner).or_default();
                method.size += 1;
                method.last = method.last.max(node);
            }
        }
        let stack = std::iter::successors(Some(scene.after), |&it| {
            trace.frame(trace.event(it).frame).called_after
        });
        for (depth, after) in stack.take(100).enumerate() {
            if let Some(method) =
                activity.methods.get_mut(&program.method_of(trace.event(after).node))
            {
                method.depth.get_or_insert(depth);
            }
        }
        activity
    }

    fn note_names(&mut self, program: &Program, node: NodeId) {
        match &program[node].kind {
            Kind::Call(call) => self
                .words
                .extend(words(&call.name).chain(call.symbol_block.iter().flat_map(|it| words(it)))),
            Kind::Read(_) => self.words.extend(words(&program.expression(node))),
            _ => {}
        }
        if let Role::Keyed(key) = &program[node].role {
            self.words.extend(words(key));
        }
    }

    /// A line and a reason for each method, best first. `scored` is sorted, best first.
    pub fn rank(&self, program: &Program, scored: &[(f32, &Influence)]) -> Vec<(NodeId, String)> {
        let mut steps: FxHashMap<NodeId, Vec<&Influence>> = FxHashMap::default();
        for (_, influence) in scored {
            steps.entry(program.method_of(influence.node)).or_default().push(influence);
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
        let described =
            ranked.into_iter().take(super::SUSPECTS + 1).map(|(.., best, last)| match best {
                Some(best) => (best.node, best.reason.clone()),
                None => (last, "it ran before the failure".to_owned()),
            });
        described.collect()
    }

    /// The weights were fitted to faults planted in Ruby's own libraries, and to those in `eval/`.
    fn score(&self, program: &Program, owner: NodeId, steps: &[&Influence], share: f32) -> f32 {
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
            (-0.5, f32::from(&*scope.name == "initialize")),
        ];
        evidence.iter().map(|(weight, amount)| weight * amount).sum()
    }
}

/// The outermost module around a method.
fn library_of(program: &Program, method: NodeId) -> &str {
    program.scope_of(method).title.split([':', '#', '.']).next().unwrap_or_default()
}
