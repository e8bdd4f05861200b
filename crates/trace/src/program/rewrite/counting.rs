//! Counts: of arms, for the trace, and of statements and branches, in the place of Ruby's Coverage.

use std::ops::Range;

use super::Rewriter;
use crate::program::site::{ArmId, Kind, SiteId};
use crate::summaries::{Does, Summary};

const COVERAGE: &str = "::Girb::Recorder::LineCoverage";

/// By their numbers in `line_coverage.rb`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Counted {
    /// The first statement of its line, in its scope.
    Line,
    Statement,
    /// An `if`, `unless` or `case`.
    Construct,
    NilReceiver,
    OtherReceiver,
}

impl Rewriter<'_> {
    /// The sites that follow belong to a new arm.
    pub(super) fn next_arm(&mut self) -> ArmId {
        self.context.arm = self.catalogue.arms;
        self.catalogue.arms += 1;
        self.context.arm
    }

    /// Begins an arm at `offset`, with the statement that counts it.
    pub(super) fn count_arm(&mut self, offset: u32) {
        let count = format!("{}.arm({},{}", self.own('g'), self.next_arm(), self.own('f'));
        self.insert(offset, count);
        self.leave_room(offset, None);
        self.insert(offset, ");");
    }

    /// Begins an arm that can repeat without entering any frame, so the log's size is checked there too.
    /// Returns the call that counts it, without its closing parenthesis.
    pub(super) fn count_lap(&mut self) -> String {
        format!("{}.lap({},{},self", self.own('g'), self.next_arm(), self.own('f'))
    }

    /// Visits code that runs only under a condition.
    pub(super) fn in_arm(&mut self, span: Range<u32>, parts: impl FnOnce(&mut Self)) {
        let outer = self.context.arm;
        self.insert(span.start, "(");
        self.count_arm(span.start);
        parts(self);
        self.insert(span.end, ")");
        (self.context.arm, self.carrier) = (outer, None);
    }

    /// Whether the sites from `first` on may leave their method or block, as a guard clause does.
    pub(super) fn may_leave(&self, first: SiteId) -> bool {
        self.sites[first as usize..].iter().any(|site| match &site.kind {
            Kind::Jump(_) => true,
            Kind::Call(message) => {
                !message.has_receiver && Summary::by_name(&message.name).has(Does::Raises)
            }
            _ => false,
        })
    }

    /// Visits what Coverage counts as `kind`, with the counter for `named` in front of it.
    pub(super) fn counted(
        &mut self,
        kind: Counted,
        named: Range<u32>,
        span: Range<u32>,
        parts: impl FnOnce(&mut Self),
    ) {
        if !self.file.source.is_measured {
            return parts(self);
        }
        let [line, _] = self.file.point(named.start);
        let is_first = kind == Counted::Statement
            && std::mem::replace(&mut self.context.counted_line, line) != line;
        let counter = self.counter(if is_first { Counted::Line } else { kind }, &named);
        // Joined with `&&`, a flip-flop or a bare regular expression is still a condition.
        let is_condition = named != span;
        self.insert(
            span.start,
            format!("(({COVERAGE}.hit({counter}){}", if is_condition { ")&&(" } else { ";" }),
        );
        parts(self);
        self.insert(span.end, "))");
    }

    /// Visits the receiver of the `&.` at `call`.
    pub(super) fn counted_receiver(
        &mut self,
        call: Range<u32>,
        span: Range<u32>,
        parts: impl FnOnce(&mut Self),
    ) {
        if !self.file.source.is_measured {
            return parts(self);
        }
        let (counter, value) = (self.counter(Counted::NilReceiver, &call), self.own('v'));
        self.counter(Counted::OtherReceiver, &call);
        self.insert(span.start, format!("(({value}=("));
        parts(self);
        self.insert(span.end, format!(");{COVERAGE}.fork({counter},{value});{value}))"));
    }

    fn counter(&mut self, kind: Counted, span: &Range<u32>) -> u32 {
        self.counters.push(kind as u32);
        self.counters.extend([span.start, span.end].into_iter().flat_map(|it| self.file.point(it)));
        self.catalogue.counters += 1;
        self.catalogue.counters - 1
    }
}
