//! Commands that girb runs and records: to explain a failure, to answer questions, and to verify a fix.

mod command;
mod query_run;
mod report;
mod saved;
mod scratch;
mod state;
mod verification;
mod verify_fix;
mod why;

use std::sync::Arc;

use girb_toolbox::AnyTool;

pub use self::report::redacted;
pub use self::state::Runs;
pub use self::verification::Verification;

pub(crate) fn tools(runs: &Arc<Runs>) -> Vec<Arc<dyn AnyTool>> {
    vec![
        Arc::new(why::Why(runs.clone())),
        Arc::new(query_run::QueryRun(runs.clone())),
        Arc::new(verify_fix::VerifyFix(runs.clone())),
    ]
}
