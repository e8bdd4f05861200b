//! Whether edits fix a failing command: it runs without and with them, in a copy of the project.

mod ledger;
mod outline;
mod planning;
mod review;
mod tally;
mod workbench;

use std::path::{Path, PathBuf};
use std::time::Instant;

use girb_recorder::{Options, Report, Status};
use girb_target::project::root_of;
use girb_toolbox::ToolError;

use self::planning::{local, planned, real};
use self::review::Review;
use self::tally::Tally;
use self::workbench::{Try, Workbench};
use crate::support::edits::{self, Change, Edit};

const MAX_NAMED: usize = 10;

pub struct Verification {
    /// Aimed at the user's own files.
    pub changes: Vec<Change>,
    edits: Vec<(PathBuf, Edit)>,
    /// Of each side's first run that failed, or else of its last.
    pub(crate) before: Report,
    pub(crate) after: Report,
    pub(crate) tally: Tally,
    /// Why a pass with the edits shows no fix.
    objection: Option<String>,
    pub(crate) changed_tests: Vec<String>,
    pub(crate) left_out: Vec<String>,
}

impl Verification {
    /// The changes that would be tried.
    pub(crate) async fn plan(edits: &[Edit], directory: &Path) -> Result<Vec<Change>, ToolError> {
        Ok(planned(edits, &local(directory)?).await?.0)
    }

    pub(crate) async fn run(options: &Options, edits: &[Edit]) -> Result<Verification, ToolError> {
        let directory = local(&options.directory)?;
        let (changes, edits) = planned(edits, &directory).await?;
        let reviews: Vec<Review> = changes.iter().map(Review::of).collect();
        let mut bench = Workbench::new(options, &directory, &changes).await?;
        let all: Vec<&Change> = changes.iter().collect();
        let (mut tally, mut objection, started) = (Tally::default(), None, Instant::now());
        let (mut shown_before, mut shown_after) = (None, None);
        let mut is_reviewed = false;
        while tally.pairs == 0 || (objection.is_none() && !tally.is_enough(started.elapsed())) {
            let seed = tally.pairs + 1;
            // Taking turns at going first keeps what alternates outside the copy from following the edits.
            let (before, after) = if tally.pairs.is_multiple_of(2) {
                (bench.run(&[], seed).await?, bench.run(&all, seed).await?)
            } else {
                let after = bench.run(&all, seed).await?;
                (bench.run(&[], seed).await?, after)
            };
            tally.add(before.failed(), after.failed());
            if before.failed() && !after.failed() && !std::mem::replace(&mut is_reviewed, true) {
                objection =
                    object(&reviews, [&before, &after], seed, &directory, &mut bench).await?;
            }
            shown_before = shown_before.filter(Try::failed).or(Some(before));
            shown_after = shown_after.filter(Try::failed).or(Some(after));
        }
        let tests = reviews.iter().filter(|review| review.changes_tests());
        let changed_tests = tests.map(|review| review.change.name.clone()).collect();
        let root = root_of(&directory);
        let shown = |path: &PathBuf| path.strip_prefix(&root).unwrap_or(path).display().to_string();
        let left_out = bench.left_out().iter().take(MAX_NAMED).map(shown).collect();
        let [before, after] = [shown_before, shown_after].map(|it| it.expect("a pair ran").report);
        Ok(Verification {
            changes,
            edits,
            before,
            after,
            tally,
            objection,
            changed_tests,
            left_out,
        })
    }

    pub fn is_verified(&self) -> bool {
        self.objection.is_none() && self.tally.shows_a_cure()
    }

    pub(crate) fn reproduced(&self) -> bool {
        self.tally.failed_before > 0
    }

    pub fn diff(&self) -> String {
        edits::diff(&self.changes)
    }

    /// The examples that fail only with the edits.
    pub(crate) fn newly_failing(&self) -> Vec<&str> {
        let failed_before = failing_tests(&self.before);
        let mut tests = failing_tests(&self.after);
        tests.retain(|test| !failed_before.contains(test));
        tests.truncate(MAX_NAMED);
        tests
    }

    /// What anyone who reads the verdict should know.
    pub fn notes(&self) -> Vec<String> {
        let has_hung = self.reproduced() && self.after.status == Status::Timeout;
        let outcome = match self.tally.note() {
            _ if has_hung && !self.tally.is_flaky() => {
                Some("The command timed out with the edits.".to_owned())
            }
            note => note,
        };
        let mut notes = Vec::from_iter(self.objection.clone().into_iter().chain(outcome));
        if !self.changed_tests.is_empty() {
            notes.push(format!(
                "The edits change the test itself ({}).",
                self.changed_tests.join(", ")
            ));
        }
        if let (tests @ [_, ..], false) = (&self.newly_failing()[..], self.tally.is_flaky()) {
            notes.push(format!("Other examples now fail: {}.", tests.join("; ")));
        }
        if !self.left_out.is_empty() {
            let paths = self.left_out.join(", ");
            notes.push(format!("Too large to copy, so every run was without it: {paths}."));
        }
        notes
    }

    /// Only a file's first edit can tell, as the later ones meet what the earlier made of it.
    pub(super) fn is_outdated_for(&self, edit: &Edit, file: &Change) -> bool {
        let path = real(&file.path);
        let first = self.edits.iter().find(|(edited, _)| *edited == path);
        first.is_some_and(|(_, first)| (&first.old, &first.new) == (&edit.old, &edit.new))
            && self.changes.iter().any(|it| it.path == path && it.before != file.before)
    }
}

/// Why a run that failed, and then passed with the edits, shows no fix.
async fn object(
    reviews: &[Review<'_>],
    [before, after]: [&Try; 2],
    seed: usize,
    directory: &Path,
    bench: &mut Workbench<'_>,
) -> Result<Option<String>, ToolError> {
    let in_the_text = || reviews.iter().find_map(|it| it.objection(before.ledger.has_failure()));
    if let Some(objection) = before.ledger.shortfall_of(&after.ledger).or_else(in_the_text) {
        return Ok(Some(objection));
    }
    let is_repair = |review: &Review| review.repairs_a_broken_test(&before.report, directory);
    let innocent = reviews.iter().filter(|review| !review.changes_tests() || is_repair(review));
    let innocent: Vec<&Change> = innocent.map(|review| review.change).collect();
    if innocent.len() == reviews.len() {
        return Ok(None);
    }
    // New tests may come with a fix, which then has to pass the old ones by itself.
    if !innocent.is_empty() {
        let alone = bench.run(&innocent, seed).await?;
        if !alone.failed() {
            return Ok(before.ledger.shortfall_of(&alone.ledger));
        }
    }
    Ok(Some("The command passes only once the tests are changed, which shows no fix.".to_owned()))
}

fn failing_tests(report: &Report) -> Vec<&str> {
    report.failures.iter().filter_map(|failure| failure.test.as_deref()).collect()
}
