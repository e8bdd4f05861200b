//! The saved runs that questions are about.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};

use girb_recorder::saved::{Folder, LAST, SavedError, SavedRun, Steps};

#[derive(Default)]
pub struct SavedRuns(Mutex<State>);

#[derive(Default)]
struct State {
    /// The latest that this girb recorded, which need not be on the disk.
    own: Option<Arc<SavedRun>>,
    /// A conversation is about it, whatever others have saved since.
    is_pinned: bool,
    /// The latest that was asked about, by its id.
    opened: Option<(String, Arc<Steps>)>,
}

impl SavedRuns {
    pub fn keep(&self, run: SavedRun) {
        self.state().own = Some(Arc::new(run));
    }

    pub fn pin(&self, run: SavedRun) {
        self.keep(run);
        self.state().is_pinned = true;
    }

    pub fn has_own(&self) -> bool {
        self.state().own.is_some()
    }

    pub fn steps(&self, name: &str, directory: &Path) -> Result<Arc<Steps>, SavedError> {
        let folder = Folder::around(directory);
        let (own, is_pinned, opened) = {
            let state = self.state();
            (state.own.clone(), state.is_pinned, state.opened.clone())
        };
        let listed = folder.listed(name).and_then(|it| it.summary()).ok();
        let is_meant = |own: &Arc<SavedRun>| match name {
            LAST => is_pinned || listed.as_ref().is_none_or(|it| it.time <= own.summary.time),
            _ => own.summary.id == name,
        };
        let own = own.filter(is_meant);
        let id = own.as_ref().map(|it| &it.summary.id).or(listed.as_ref().map(|it| &it.id));
        if let Some((_, steps)) = opened.filter(|(opened, _)| Some(opened) == id) {
            return Ok(steps);
        }
        let run = own.map_or_else(|| folder.open(name).map(Arc::new), Ok)?;
        let steps = Arc::new(run.steps()?);
        self.state().opened = Some((run.summary.id.clone(), steps.clone()));
        Ok(steps)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().expect("not poisoned")
    }
}
