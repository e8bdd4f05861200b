//! The questions other than "why did it fail?": why this output, what costs so much, and which change broke it.

mod answers;
mod cost;
pub mod output;
pub(crate) mod since;

use serde::{Deserialize, Serialize};

pub use self::answers::Answers;
pub use self::since::{ChangedLine, Commit, Hunk, Since};

/// What was asked about a run.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Questions {
    /// The text that the user quoted.
    pub output: Option<String>,
    pub cost: bool,
    pub since: Option<Since>,
}

impl Questions {
    /// Whatever may hold a secret.
    pub fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        let lines = self.since.iter_mut().flat_map(|since| &mut since.lines).flat_map(|line| {
            let subject = match &mut line.commit {
                Some(Commit::Made { subject, .. }) => Some(subject),
                _ => None,
            };
            [Some(&mut line.text), line.before.as_mut(), subject].into_iter().flatten()
        });
        self.output.iter_mut().chain(lines)
    }

    pub fn is_empty(&self) -> bool {
        self.output.is_none() && !self.cost && self.since.is_none()
    }
}
