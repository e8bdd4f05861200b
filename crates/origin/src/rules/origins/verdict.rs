//! What a rule concludes about a chain.

use girb_trace::StepId;

use crate::edges::flow::follow;
use crate::edges::past::{Past, Sighting};
use crate::rules::fault::Fault;

pub enum Verdict<'a> {
    /// The chain, as the rule has left it, ends at the origin.
    Origin(String),
    /// Another value explains the one that the chain ends in. Changes to it count until the step.
    Because(Sighting<'a>, Fault<'a>, StepId),
}

impl<'a> Verdict<'a> {
    /// Goes on with another value, but only if that can be followed to its birth.
    pub fn because(
        past: &Past<'a>,
        cause: Sighting<'a>,
        fault: Fault<'a>,
        before: StepId,
    ) -> Option<Verdict<'a>> {
        follow(past, cause).is_proven().then_some(Verdict::Because(cause, fault, before))
    }
}
