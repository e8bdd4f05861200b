//! What a command that records needs of the settings.

use std::path::Path;
use std::sync::Arc;

use girb_recorder::saved::Limits;
use girb_target::project::root_of;
use girb_toolbox::{SetupError, Toolbox};

use crate::screen::tell;

/// Learns as many of the user's secrets as can be had, and how many runs to keep. A wrong setting does not stop the report.
pub async fn learn(toolbox: &Arc<Toolbox>, directory: &Path) -> Limits {
    toolbox.gate.learn_rails_keys(&root_of(directory));
    match toolbox.open_for_user(None).await {
        Ok(context) => context.settings.kept_runs,
        Err(error) => {
            toolbox.gate.learn_environment();
            if matches!(error, SetupError::Setting(_))
                && error.to_string().to_lowercase().contains("keep_runs")
            {
                tell(&format!("girb: {error}, so no old run is removed"));
            }
            // The user may have asked for more than the default.
            Limits { count: usize::MAX, megabytes: f64::INFINITY }
        }
    }
}
