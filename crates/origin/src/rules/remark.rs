//! What a rule says of a line, where no one value is to blame.

use girb_trace::{Program, SiteId};
use rustc_hash::FxHashSet;

#[derive(Clone)]
pub struct Remark {
    pub site: SiteId,
    pub reason: String,
    /// How likely this is the line to change. It only orders the remarks on one failure.
    pub weight: f32,
    /// It is needed to understand the failure, so it is shown however it ranks.
    pub is_evidence: bool,
}

impl Remark {
    pub fn new(site: SiteId, weight: f32, reason: String) -> Remark {
        Remark { site, reason, weight, is_evidence: false }
    }

    pub fn evidence(site: SiteId, weight: f32, reason: String) -> Remark {
        Remark { site, reason, weight, is_evidence: true }
    }

    pub fn scaled(self, factor: f32) -> Remark {
        Remark { weight: self.weight * factor, ..self }
    }
}

/// The heaviest remark of each line, the heaviest first.
pub fn by_line(program: &Program, remarks: &[Remark]) -> Vec<Remark> {
    let (mut remarks, mut seen) = (remarks.to_vec(), FxHashSet::default());
    remarks.sort_by(|left, right| right.weight.total_cmp(&left.weight));
    remarks.retain(|it| seen.insert((program[it.site].file, program.line_of(it.site))));
    remarks
}
