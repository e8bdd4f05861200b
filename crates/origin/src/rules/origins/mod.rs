//! Chooses the step of a chain that a person would look at first. There is one rule for each fault.

mod frozen;
mod missing_key;
mod nil;
mod nil_columns;
pub mod nil_reasons;
mod rejected;
mod unassigned;
mod verdict;
mod wrong_type;
mod zero;

use girb_trace::StepId;
use verdict::Verdict;

use super::fault::Fault;
use crate::edges::flow::follow;
use crate::edges::past::{Past, Sighting};

/// How many values may explain one another.
const CAUSES: usize = 200;

/// A chain that ends at the origin, if there is a reason.
pub struct Trail<'a> {
    pub steps: Vec<Sighting<'a>>,
    pub reason: Option<String>,
    /// The chain stopped before the value's birth.
    pub is_lost: bool,
}

pub fn trail<'a>(
    past: &Past<'a>,
    lead: Option<Sighting<'a>>,
    start: Sighting<'a>,
    fault: Fault<'a>,
) -> Trail<'a> {
    let mut trail = Trail { steps: lead.into_iter().collect(), reason: None, is_lost: false };
    let mut next: (_, _, _, StepId) = (lead, start, fault, lead.unwrap_or(start).moment.at);
    for _ in 0..CAUSES {
        let (lead, start, fault, before) = next;
        let mut chain = follow(past, start);
        let verdict = match fault {
            Fault::Nil => nil::judge(past, &mut chain),
            Fault::Type => wrong_type::judge(past, &mut chain, lead, before),
            Fault::Zero => zero::judge(past, &mut chain),
            Fault::Frozen => frozen::judge(past, &mut chain, before),
            Fault::MissingKey(key) => missing_key::judge(past, &mut chain, key, before),
            Fault::Rejected => rejected::judge(past, &mut chain, before),
            Fault::Unexpected => None,
        };
        if verdict.is_none() {
            trail.is_lost = !chain.is_proven();
            chain.steps.truncate(chain.certain);
        }
        trail.steps.extend(chain.steps);
        match verdict {
            Some(Verdict::Because(cause, fault, before)) => next = (None, cause, fault, before),
            Some(Verdict::Origin(reason)) => return Trail { reason: Some(reason), ..trail },
            None => break,
        }
    }
    trail
}
