//! `--format github`: annotations on standard output, and the job's summary in the file that Actions names.

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use girb_recorder::{Report, Status};

use crate::screen::{print, tell};

/// `report` has passed the gate.
pub fn publish(report: &Report) -> io::Result<()> {
    if report.status != Status::Passed || !report.findings.is_empty() {
        // The command's last line may have no end, and a workflow command must begin one.
        print(format!("\n{}", report.annotations(&folder_in_repository().unwrap_or_default())))?;
    }
    if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) {
        let file = OpenOptions::new().append(true).create(true).open(&path);
        if let Err(error) = file.and_then(|mut it| it.write_all(report.job_summary().as_bytes())) {
            tell(&format!("girb: cannot write the job's summary to {}: {error}", path.display()));
        }
    }
    Ok(())
}

fn folder_in_repository() -> Option<PathBuf> {
    let root = Path::new(&std::env::var_os("GITHUB_WORKSPACE")?).canonicalize().ok()?;
    Some(std::env::current_dir().ok()?.strip_prefix(root).ok()?.to_owned())
}
