//! The tools that only recall what girb itself holds.

mod get_session_history;
mod girb_gem;

use std::sync::Arc;

use girb_toolbox::AnyTool;

pub fn tools() -> Vec<Arc<dyn AnyTool>> {
    vec![
        Arc::new(get_session_history::GetSessionHistory),
        Arc::new(girb_gem::ContinueAnalysis),
        Arc::new(girb_gem::GetCurrentDirectory),
    ]
}
