//! What stays of a run: its file in `.girb/runs/`, and the page of `--html`.

use std::path::Path;

use anyhow::Context;
use girb_recorder::saved::{Folder, Limits, SavedRun};
use girb_recorder::{Options, Recording, Report};
use girb_safety::gate::Gate;
use girb_tools::runs::redacted;

use crate::screen::tell;

/// Gives the report its run's id. Without `limits`, or where it cannot be written, the run is only in memory.
pub fn save(
    options: &Options,
    report: &mut Report,
    recording: &Recording,
    limits: Option<Limits>,
    gate: &Gate,
) -> SavedRun {
    let run = SavedRun::of(options, report, recording, gate);
    match limits.map(|limits| Folder::around(&options.directory).save(&run, limits)) {
        Some(Ok(())) => report.run = Some(run.summary.id.clone()),
        Some(Err(error)) => tell(&format!("girb: the run was not saved: {error}")),
        None => {}
    }
    run.into_inner()
}

pub fn write_page(path: &Path, report: &Report, run: &SavedRun, gate: &Gate) -> anyhow::Result<()> {
    let page = redacted(report, gate).page(&run.steps()?, &run.summary.command.join(" "));
    std::fs::write(path, page).with_context(|| format!("cannot write {}", path.display()))
}
