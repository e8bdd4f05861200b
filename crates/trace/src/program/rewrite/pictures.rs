//! Where the rewritten code takes pictures of contents, and where it holds on to shared state.
//!
//! A missing picture only leaves contents unknown, so every choice here is one of cost.

use super::{Rewriter, Syntax};
use crate::program::site::{Home, Kind, Message, Role};
use crate::summaries::{Does, Summary};

/// How many values one look takes.
const LOOK: usize = 4;

/// Whether one look after a message shows its variable operands as they were before it.
pub(super) fn leaves_operands(message: &Message) -> bool {
    Summary::by_name(&message.name).only_reads() && !message.has_block && message.operator.is_none()
}

impl Rewriter<'_> {
    fn slot(&mut self) -> u32 {
        self.catalogue.slots += 1;
        self.catalogue.slots - 1
    }

    /// The statements that picture what these variables hold.
    pub(super) fn look(&mut self, variables: &[String]) -> String {
        let mut statements = String::new();
        for group in variables.chunks(LOOK) {
            let (slot, resting, log) = (self.slot(), self.own('p'), self.own('g'));
            statements += &format!("{resting}[{slot}]||{log}.look({slot},{});", group.join(","));
            self.context.takes_pictures = true;
        }
        statements
    }

    /// Pictures the value of the open site, unless it has no contents or another look will.
    pub(super) fn look_at_value(&mut self) -> String {
        let site = &self.sites[*self.open.last().expect("a site is open") as usize];
        let is_operand = matches!(site.role, Role::Receiver | Role::Positional)
            && self.sites[site.parent as usize].message().is_some_and(leaves_operands);
        let is_wanted = match &site.kind {
            Kind::Read(variable) => match variable.home {
                Home::Local(_) | Home::Instance => !is_operand,
                // Any other is most likely a class.
                Home::Constant => !variable.name.contains(char::is_lowercase),
                Home::Global => true,
            },
            Kind::Write { operator, .. } => operator.is_some(),
            Kind::Built
            | Kind::Array
            | Kind::Hash
            | Kind::SelfValue
            | Kind::ImplicitParameter(_) => true,
            _ => false,
        };
        if is_wanted { self.look(&[self.own('v')]) } else { String::new() }
    }

    /// Pictures the result of a message, and the variables that it was sent to or given.
    pub(super) fn look_after(&mut self, summary: Summary, operands: &[&Syntax]) -> String {
        let has_integer = operands.iter().any(|it| matches!(it, Syntax::IntegerNode { .. }));
        let is_arithmetic =
            summary.has(Does::ServesRecorder) && !summary.has_any(&[Does::ByKey, Does::Changes]);
        if is_arithmetic && has_integer {
            return String::new();
        }
        let result = (!summary.has(Does::GivesScalar)).then(|| self.own('v'));
        let names = operands.iter().filter_map(|operand| {
            let local = operand.as_local_variable_read_node().map(|it| it.name());
            let name = self
                .name(&local.or_else(|| Some(operand.as_instance_variable_read_node()?.name()))?);
            self.can_spell(&name).then(|| name.into())
        });
        let variables: Vec<String> = result.into_iter().chain(names).collect();
        let mut statements = self.look(&variables);
        if summary.has_any(&[Does::ByKey, Does::Searches, Does::TakesFirst, Does::TakesLast]) {
            let (slot, value, resting, log) =
                (self.slot(), self.own('v'), self.own('p'), self.own('g'));
            statements += &format!("{value}||{resting}[{slot}]||{log}.missed({slot});");
            self.context.takes_pictures = true;
        }
        statements
    }

    /// The statement that keeps this part of the log when its test is dropped.
    pub(super) fn share(&mut self) -> String {
        format!("{}.share({},{},self);", self.own('g'), self.slot(), self.own('f'))
    }

    /// Whether an expression reaches into state that outlives a test.
    pub(super) fn is_shared(&self, syntax: &Syntax) -> bool {
        match syntax {
            Syntax::ConstantReadNode { .. }
            | Syntax::ConstantPathNode { .. }
            | Syntax::GlobalVariableReadNode { .. }
            | Syntax::ClassVariableReadNode { .. } => true,
            Syntax::InstanceVariableReadNode { .. } | Syntax::SelfNode { .. } => {
                self.context.self_is_shared
            }
            _ => {
                let calls = std::iter::successors(syntax.as_call_node(), |it| {
                    it.receiver()?.as_call_node()
                });
                let mut is_made = false;
                let first = calls
                    .inspect(|it| {
                        is_made |= Summary::by_name(&self.name(&it.name()))
                            .has_any(&[Does::Duplicates, Does::Maps])
                    })
                    .last();
                !is_made
                    && first.is_some_and(|it| {
                        it.receiver().map_or(self.context.self_is_shared, |it| self.is_shared(&it))
                    })
            }
        }
    }
}
