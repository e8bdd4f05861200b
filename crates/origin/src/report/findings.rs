//! The answers to the other questions, and the test that left state behind: their form, and their text.

use girb_trace::printable;
use serde::Serialize;

use super::page::{BOLD, ERROR, ORIGIN, Page};
use super::{Location, Step, Suspect, suspects};

#[derive(Debug, Clone, Serialize)]
pub struct Finding {
    pub kind: FindingKind,
    #[serde(flatten)]
    pub location: Location,
    pub reason: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub chain: Vec<Step>,
    pub suspects: Vec<Suspect>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    Output,
    RepeatedQuery,
    RepeatedWork,
    Growth,
}

/// An earlier test, and the line that wrote the state which it left behind.
#[derive(Debug, Clone, Serialize)]
pub struct Polluter {
    pub test: String,
    #[serde(flatten)]
    pub location: Location,
    pub reason: String,
    /// The line of that test which led there, if that is another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<Location>,
    /// For a shell. It runs the two tests alone.
    pub command: Option<String>,
}

/// What happened to a line since the revision of `--since`.
#[derive(Debug, Clone, Serialize)]
pub struct Change {
    /// What it was, or what was removed beside it.
    pub before: Option<String>,
    /// Both are missing for work that is not committed.
    pub commit: Option<String>,
    pub subject: Option<String>,
}

impl Finding {
    pub fn is_output(&self) -> bool {
        self.kind == FindingKind::Output
    }
}

impl FindingKind {
    pub(super) fn label(self) -> &'static str {
        match self {
            FindingKind::Output => "output",
            FindingKind::RepeatedQuery => "repeated query",
            FindingKind::RepeatedWork => "repeated work",
            FindingKind::Growth => "growth",
        }
    }
}

impl Page {
    pub(super) fn finding(&mut self, finding: &Finding) {
        self.gap();
        self.labelled(finding.kind.label(), ERROR, &printable(&finding.reason));
        self.snippet(&finding.location, "", ERROR);
        if let Some(value) = finding.chain.first() {
            self.snippet(&value.location, &value.value, BOLD);
        }
        if finding.is_output() {
            suspects::write_lines(self, &finding.suspects);
        } else {
            for other in &finding.suspects {
                self.labelled(
                    "see",
                    BOLD,
                    &printable(&format!("{}, {}", other.location, other.reason)),
                );
            }
        }
        self.gap();
    }

    pub(super) fn polluter(&mut self, polluter: &Polluter) {
        self.gap();
        self.labelled("polluter", ORIGIN, &printable(&polluter.test));
        self.wrapped("  ", 2, &printable(&polluter.reason), anstyle::Style::new());
        self.snippet(&polluter.location, "written here", ORIGIN);
        polluter.from.iter().for_each(|from| self.snippet(from, "by this line of that test", BOLD));
        // Not wrapped, so that it can be copied.
        if let Some(command) = &polluter.command {
            self.line(&format!("{} {}", self.paint(BOLD, "both tests alone:"), printable(command)));
        }
    }
}
