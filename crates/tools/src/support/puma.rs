//! Says which of Puma's processes a breakpoint reaches.

use girb_target::project::Project;

/// `None` when this process is the only one.
pub fn coverage(project: &Project) -> Option<String> {
    let process = project.surroundings.rails.as_ref()?.puma.as_ref()?;
    let reach = match process.worker {
        Some(worker) => {
            format!("Puma worker {worker}. A breakpoint set now misses other workers' requests")
        }
        None => "Puma's master, which serves no request. A breakpoint set now misses its workers"
            .to_owned(),
    };
    Some(format!(
        "Process {} is {reach}. To cover all, put `debugger` in the code or use WEB_CONCURRENCY=0.",
        process.pid
    ))
}
