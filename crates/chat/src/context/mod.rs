//! The program's state as it goes with a question: whole at first, and then only what changed.

pub mod backtrace;
mod data_tag;
mod debugger;
mod exception;
pub mod frame;
mod section;

use std::sync::Arc;

use girb_protocol::state::{Input, Snapshot, TakeSnapshot};
use girb_safety::cutting::clipped;
use girb_target::TargetError;
use girb_target::project::Project;
use girb_toolbox::{Event, ToolContext};

pub use self::data_tag::{marked_as_data, split_data};
pub use self::section::Section;

const MAX_SECTION_BYTES: usize = 6000;
const MAX_STATE_BYTES: usize = 24_000;
const MAX_INPUT_BYTES: usize = 1500;

/// Adds what it knows to each question.
pub trait ContextSource: Send + Sync {
    /// What comes first, even when there is no live process.
    fn opening(&self) -> Vec<Section> {
        Vec::new()
    }

    /// What comes just before a live process's variables.
    fn sections(&self, _snapshot: &Snapshot, _project: &Project) -> Vec<Section> {
        Vec::new()
    }

    /// What to tell a model that answers before its work is done.
    fn unfinished(&self) -> Option<&'static str> {
        None
    }
}

pub type ContextSources = Vec<Arc<dyn ContextSource>>;

#[derive(Debug, Default)]
pub struct ProgramState {
    /// Redacted as they were then, since a later question sends only what differs.
    sections: Vec<Section>,
}

impl ProgramState {
    pub async fn gather(
        sources: &ContextSources,
        context: &ToolContext,
    ) -> Result<ProgramState, TargetError> {
        let mut sections: Vec<_> = sources.iter().flat_map(|source| source.opening()).collect();
        if let Some(target) = &context.target {
            let snapshot = target.request(TakeSnapshot {}).await?;
            sections.extend(sections_of(&snapshot, sources, context).await);
        }
        Ok(ProgramState { sections: context.gate().pass(sections).into_inner() })
    }

    pub fn has_exception(&self) -> bool {
        self.section(exception::TITLE).is_some()
    }

    /// What a section would have `qq` alone ask.
    pub fn suggested_question(&self) -> Option<&'static str> {
        self.sections.iter().find_map(|section| section.question)
    }

    /// The evidence, for a person to read.
    pub fn reports(&self) -> impl Iterator<Item = Event> {
        let sections = self.sections.iter().map(|section| (section.title.clone(), section.body()));
        sections
            .filter(|(_, body)| !body.is_empty())
            .map(|(title, body)| Event::Report { title, body })
    }

    /// The text that goes before a question, given the state that the model already knows.
    pub fn prompt(&self, known: Option<&ProgramState>, context: &ToolContext) -> String {
        if self.sections.is_empty() {
            return String::new();
        }
        let gate = context.gate();
        let nothing = ProgramState::default();
        let changes = self.changes_since(known.unwrap_or(&nothing));
        let changes = changes.iter().map(|(title, body)| {
            format!("## {title}\n{}\n", gate.pass_text(body, MAX_SECTION_BYTES))
        });
        let text = gate.pass_text(&changes.collect::<String>(), MAX_STATE_BYTES);
        let preface = match known {
            None => "",
            Some(_) if text.is_empty() => "Nothing changed since the last question.\n",
            Some(_) => "Only what changed since the last question:\n",
        };
        format!("{}\n\n", marked_as_data(&format!("{preface}{text}")))
    }

    fn changes_since<'a>(&'a self, known: &'a ProgramState) -> Vec<(&'a str, String)> {
        let present = self.sections.iter().map(|section| {
            let before = known.section(&section.title);
            (&*section.title, before.map_or_else(|| section.body(), |it| section.changes_since(it)))
        });
        let absent = known.sections.iter().filter(|old| self.section(&old.title).is_none());
        let absent = absent.map(|old| (&*old.title, "(no longer applies)".to_owned()));
        present.chain(absent).filter(|(_, body)| !body.is_empty()).collect()
    }

    fn section(&self, title: &str) -> Option<&Section> {
        self.sections.iter().find(|section| section.title == title)
    }
}

async fn sections_of(
    snapshot: &Snapshot,
    sources: &ContextSources,
    context: &ToolContext,
) -> Vec<Section> {
    let project = &context.project;
    let process =
        format!("Ruby {}, in {}", project.surroundings.ruby_version, project.cwd().display());
    let mut sections = vec![Section::text("Process", process), inputs(&snapshot.inputs)];
    if let Some(failure) = &snapshot.failure {
        sections.extend(exception::sections(failure, context).await);
    }
    if let Some(location) = &snapshot.location {
        sections.push(Section::text("Stopped at", frame::excerpt(location, 6, context).await));
    }
    sections.extend(debugger::sections(context).await);
    sections.extend(sources.iter().flat_map(|source| source.sections(snapshot, project)));
    sections.push(frame::variables("Variables", &snapshot.state));
    if let Some(value) = &snapshot.last_value {
        sections.push(Section::text("Last value (_)", frame::value_text(value)));
    }
    sections
}

fn inputs(inputs: &[Input]) -> Section {
    let entries = inputs.iter().map(|input| {
        let code = clipped(&input.code, MAX_INPUT_BYTES);
        (input.number.to_string(), format!("[{}] {code}", input.number))
    });
    Section::log("Recent input", entries)
}
