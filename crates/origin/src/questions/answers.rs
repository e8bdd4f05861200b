//! What has been found out for the questions, as the processes send their steps.

use girb_trace::Run;
use girb_trace::facts::Observation;

use super::cost::{self, Waste};
use super::output::{self, Appearance};
use super::since::{Evidence, Since};
use crate::named;
use crate::report::Finding;

/// Of all processes together.
const APPEARANCES: usize = 20;

#[derive(Default)]
pub struct Answers {
    appearances: Vec<Appearance>,
    wastes: Vec<Waste>,
    /// The quoted text was written, whether or not recorded code was running.
    pub was_written: bool,
    pub was_measured: bool,
    /// As in a report. The steps that they are from do not last.
    pub named_strings: Vec<(String, String)>,
}

impl Answers {
    pub fn observe(&mut self, run: &Run, process: usize, observation: Observation) {
        let (program, own) = (run.program(), &run.processes()[process]);
        match observation {
            Observation::Quoted if self.appearances.len() < APPEARANCES => {
                self.was_written |= own.trace().quoted().is_some_and(|it| it.string.is_none());
                self.appearances.extend(output::explain(run, process));
                self.named_strings.extend(named::strings(program, own.trace()));
            }
            Observation::Quoted => {}
            Observation::Measured => {
                self.was_measured = true;
                self.wastes.extend(cost::measure(program, own));
            }
        }
    }

    pub fn findings(&self, run: &Run, since: Option<&Since>) -> Vec<Finding> {
        let outputs = output::best(&self.appearances).into_iter().map(|appearance| {
            let mut finding = appearance.finding(run);
            let evidence = Evidence {
                program: run.program(),
                process: &run.processes()[appearance.process],
                test: None,
                influences: &appearance.candidates.influences,
                error: String::new(),
            };
            if let Some(since) = since {
                since.rank(&evidence, &mut finding.suspects);
            }
            finding
        });
        outputs.chain(cost::findings(run.program(), &self.wastes)).collect()
    }
}
