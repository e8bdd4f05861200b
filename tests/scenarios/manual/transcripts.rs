//! Runs the blocks that are marked `<!-- run -->`, and compares what they print with what they show.

use std::os::unix::fs::symlink;
use std::path::Path;

use girb_scripted_model::Step;
use girb_testkit::{Page, Ruby, checkout};
use regex::Regex;

use crate::support::{GIRB, Scenario, printed};

/// Returns how many commands ran, or the first that broke its promise.
fn run(page: &Page) -> Result<usize, String> {
    let scenario = Scenario::new(Ruby::newest());
    scenario.model.repeat(Step::text("(The model's answer.)"));
    let project = &scenario.project;
    symlink(GIRB, project.home().join("girb")).unwrap();
    let mut ran = 0;
    for block in &page.blocks {
        let (mark, argument) = block.mark.split_once(' ').unwrap_or((&block.mark, ""));
        if mark == "file" {
            project.write(argument, &block.code);
        }
        if mark != "run" {
            continue;
        }
        if !argument.is_empty() {
            printed(
                project.command("cp").arg("-R").arg(checkout().join(argument).join(".")).arg("."),
            );
        }
        for (command, shown) in block.commands() {
            let script = format!("PATH=$HOME:$PATH; exec 2>&1; {command}");
            let output = project.command("bash").args(["-c", &script]).output().unwrap();
            let text = String::from_utf8_lossy(&output.stdout);
            // With no output to go by, success is the promise.
            if if shown.is_empty() { !output.status.success() } else { !shows(&text, &shown) } {
                return Err(format!("{}: `{command}` printed:\n{text}", block.place));
            }
            ran += 1;
        }
    }
    Ok(ran)
}

/// Whether the lines are in `text`, in order. `…` stands for any part of a line.
fn shows(text: &str, lines: &[String]) -> bool {
    let mut rest = text.lines().map(str::trim_end);
    lines.iter().map(|line| line.trim_end()).filter(|line| !["", "…"].contains(&line.trim())).all(
        |line| {
            let pattern =
                Regex::new(&format!("^{}$", regex::escape(line).replace('…', ".*"))).unwrap();
            rest.any(|line| pattern.is_match(line))
        },
    )
}

#[test]
fn marked_commands_print_what_the_manual_shows() {
    let ran = Page::all().iter().map(run).sum::<Result<usize, String>>();
    assert!(ran.unwrap_or_else(|broken| panic!("{broken}")) > 0);
}

#[test]
fn a_broken_promise_is_noticed() {
    let transcript = |lines: &str| {
        let markdown = format!(
            "<!-- file a.txt -->\n```\none\ntwo\n```\n\n<!-- run -->\n```console\n{lines}\n```\n"
        );
        run(&Page::parse(Path::new("page.md"), &markdown))
    };
    assert_eq!(transcript("$ cat a.txt\no…e\ntwo"), Ok(1));
    for broken in ["$ cat a.txt\ntwo\none", "$ cat a.txt\non", "$ cat b.txt"] {
        assert!(transcript(broken).is_err(), "{broken}");
    }
}
