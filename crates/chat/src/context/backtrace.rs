//! Backtraces with the frames of libraries and of recursion folded.

use girb_protocol::state::BacktraceFrame;
use girb_target::project::Project;
use girb_toolbox::wording::count;

use super::frame::place;

const MAX_LINES: usize = 30;

pub fn folded(frames: &[BacktraceFrame], project: &Project) -> Vec<String> {
    let library = |frame: &BacktraceFrame| project.library_of(&frame.location.file);
    let same_run = |left: &BacktraceFrame, right: &BacktraceFrame| {
        left == right || (library(left).is_some() && library(right).is_some())
    };
    let mut lines = Vec::new();
    for (index, run) in frames.chunk_by(same_run).enumerate() {
        let (Some(_), [_, _, ..]) = (library(&run[0]), run) else {
            let times = if run.len() > 1 { format!(" ({} times)", run.len()) } else { "".into() };
            lines.push(frame_text(&run[0], project) + &times);
            continue;
        };
        // Where a library raised, the bug may be its own, so the top of its run stays.
        let (shown, hidden) = run.split_at(if index == 0 { run.len().min(3) } else { 0 });
        lines.extend(shown.iter().map(|frame| frame_text(frame, project)));
        let mut names: Vec<String> = hidden.iter().filter_map(library).collect();
        names.sort();
        names.dedup();
        if !hidden.is_empty() {
            let frames = count(hidden.len(), "frame", "frames");
            lines.push(format!("… {frames} in {}", names.join(", ")));
        }
    }
    if lines.len() > MAX_LINES {
        lines.truncate(MAX_LINES);
        lines.push("… and more".to_owned());
    }
    lines
}

fn frame_text(frame: &BacktraceFrame, project: &Project) -> String {
    let place = place(&frame.location, project);
    frame.label.as_ref().map_or(place.clone(), |label| format!("{place} in {label}"))
}

#[cfg(test)]
mod tests {
    use girb_protocol::state::{Location, Surroundings};

    use super::*;

    #[test]
    fn folds_libraries_and_recursion() {
        let project = Project::new(Surroundings {
            cwd: "/app".into(),
            root: Some("/app".into()),
            library_roots: vec!["/ruby/lib".into()],
            ..Surroundings::default()
        });
        let (csv, set) =
            ("/ruby/lib/gems/3.4.0/gems/csv-3.3.2/lib/csv.rb", "/ruby/lib/3.4.0/set.rb");
        let files = [csv, "/app/irb/a.rb", "/app/irb/a.rb", csv, set, csv, "(irb)"];
        let frames = files.map(|file| BacktraceFrame {
            location: Location { file: file.into(), line: 7 },
            label: Some("run".into()),
        });
        let expected = [
            &format!("{csv}:7 in run"),
            "irb/a.rb:7 in run (2 times)",
            "… 3 frames in Ruby, csv-3.3.2",
            "(irb):7 in run",
        ];
        assert_eq!(folded(&frames, &project), expected);
    }
}
