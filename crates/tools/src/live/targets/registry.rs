//! The known targets, by their ids.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use futures::future::join_all;
use girb_protocol::state::GetSurroundings;
use girb_target::TargetError;
use girb_target::debuggee::Debuggee;
use girb_target::project::Project;
use girb_toolbox::{ToolContext, ToolError};

use super::pending_requests::PendingRequests;

/// Ended programs stay known for a while, so that a client can still ask how they ended.
const KEPT_ENDED: usize = 20;
/// How long a call that can do without the program waits for one that is busy with another call.
const GLANCE: Duration = Duration::from_millis(250);
const NO_TARGET: &str = "There is no target. Start one with launch, or attach to one.";

#[derive(Default)]
pub struct Targets(Mutex<Registry>);

#[derive(Default)]
struct Registry {
    entries: Vec<Arc<Entry>>,
    /// Ids are never used again, so a stale one cannot reach another program.
    added: usize,
}

pub(super) struct Entry {
    pub id: String,
    pub debuggee: Debuggee,
    /// As last seen, with the edition of its surroundings.
    project: Mutex<(Arc<Project>, Option<u64>)>,
    /// The requests that a stop has held up.
    pub requests: PendingRequests,
}

impl Targets {
    /// Ends the launched programs, and lets the attached ones run on.
    pub async fn release_all(&self) {
        let entries = std::mem::take(&mut self.registry().entries);
        join_all(entries.iter().map(|entry| entry.debuggee.detach())).await;
    }

    pub(super) fn add(&self, debuggee: Debuggee, project: Arc<Project>) -> Arc<Entry> {
        let mut registry = self.registry();
        let ended = registry.entries.iter().filter(|entry| entry.debuggee.has_ended()).count();
        let oldest = registry.entries.iter().position(|entry| entry.debuggee.has_ended());
        if let Some(oldest) = oldest.filter(|_| ended > KEPT_ENDED) {
            registry.entries.remove(oldest);
        }
        registry.added += 1;
        let (id, project) = (format!("t{}", registry.added), Mutex::new((project, None)));
        let entry = Arc::new(Entry { id, debuggee, project, requests: Default::default() });
        registry.entries.push(entry.clone());
        entry
    }

    pub(super) fn remove(&self, id: &str) {
        self.registry().entries.retain(|entry| entry.id != id);
    }

    pub(super) fn get(&self, id: &str) -> Result<Arc<Entry>, ToolError> {
        let entries = self.all();
        let found = entries.iter().find(|entry| entry.id == id || entry.id[1..] == *id).cloned();
        found.ok_or_else(|| match &entries[..] {
            [] => ToolError::new(format!("{id} is unknown. {NO_TARGET}")),
            _ => ToolError::new(format!("There is no target {id}. There are: {}.", list(&entries))),
        })
    }

    /// The one that the context is aimed at.
    pub(super) fn of(&self, context: &ToolContext) -> Option<Arc<Entry>> {
        let target = context.target.as_ref()?;
        self.all().into_iter().find(|entry| entry.debuggee.target().is_same(target))
    }

    /// The context's own target, or the only live one, or else the latest to be started.
    pub(super) fn current(&self, context: &ToolContext) -> Result<Arc<Entry>, ToolError> {
        if let Some(own) = self.of(context) {
            return Ok(own);
        }
        match &self.live()[..] {
            [] => self.all().pop().ok_or_else(|| ToolError::new(NO_TARGET)),
            [only] => Ok(only.clone()),
            several => Err(ToolError::new(format!(
                "There are several targets: {}. Name one in `target` (`target_id` for get_source).",
                list(several)
            ))),
        }
    }

    pub(super) fn all(&self) -> Vec<Arc<Entry>> {
        self.registry().entries.clone()
    }

    pub(super) fn live(&self) -> Vec<Arc<Entry>> {
        self.all().into_iter().filter(|entry| !entry.debuggee.has_ended()).collect()
    }

    fn registry(&self) -> MutexGuard<'_, Registry> {
        self.0.lock().expect("not poisoned")
    }
}

impl Entry {
    pub fn project(&self) -> Arc<Project> {
        self.seen().0.clone()
    }

    fn seen(&self) -> MutexGuard<'_, (Arc<Project>, Option<u64>)> {
        self.project.lock().expect("not poisoned")
    }

    /// Asks the program where it is. Calls to it wait their turn, and so does this.
    pub async fn refresh(&self, context: &ToolContext) -> Result<(), TargetError> {
        if self.debuggee.surroundings_edition().is_some_and(|now| Some(now) == self.seen().1) {
            return Ok(());
        }
        let project = Project::new(self.debuggee.target().request(GetSurroundings {}).await?);
        let is_rails = project.surroundings.rails.is_some();
        let seen = (project.into(), self.debuggee.surroundings_edition());
        let (earlier, _) = std::mem::replace(&mut *self.seen(), seen);
        if earlier.surroundings.rails.is_some() != is_rails {
            context.toolbox.announce_change();
        }
        Ok(())
    }

    /// Like [`Entry::refresh`], but false if the program does not answer at once.
    pub async fn glance(&self, context: &ToolContext) -> bool {
        matches!(tokio::time::timeout(GLANCE, self.refresh(context)).await, Ok(Ok(())))
    }
}

pub(super) fn list(entries: &[Arc<Entry>]) -> String {
    let names = entries.iter().map(|entry| format!("{} ({})", entry.id, entry.debuggee.name()));
    names.collect::<Vec<_>>().join(", ")
}
