//! Where the rewritten code takes pictures of contents.
//!
//! A missing picture only leaves contents unknown, so every choice here is one of cost.

use super::orders::{LOOK, Order};
use super::{Rewriter, Syntax};
use crate::program::site::{Home, Kind, Message, Role};
use crate::summaries::{Does, Summary};

/// The pictures to take once an expression has its value.
#[derive(Default)]
pub(super) struct Look {
    pub of_value: bool,
    pub variables: Vec<String>,
    /// A nil is worth a look at what it was sought in.
    is_lookup: bool,
}

impl Look {
    pub fn at_value() -> Look {
        Look { of_value: true, ..Look::default() }
    }
}

/// Whether one look after a message shows its variable operands as they were before it.
pub(super) fn leaves_operands(message: &Message) -> bool {
    Summary::by_name(&message.name).only_reads() && !message.has_block && message.operator.is_none()
}

impl Rewriter<'_> {
    fn slot(&mut self) -> u32 {
        self.catalogue.slots += 1;
        self.catalogue.slots - 1
    }

    /// The orders that picture what these variables hold.
    pub(super) fn look(&mut self, variables: &[String]) -> String {
        let orders = variables.chunks(LOOK).map(|group| {
            let (slot, others) = (self.slot(), group[1..].to_vec());
            Order { slot, others, ..Order::step(0, &group[0]) }.to_string()
        });
        orders.collect()
    }

    /// The order that logs a step with its look, and those that must follow.
    pub(super) fn looking(&mut self, key: u32, look: Look) -> (Order, String) {
        if !look.of_value && look.variables.is_empty() {
            return (Order { key, ..Order::default() }, String::new());
        }
        let (along, later) = look.variables.split_at(look.variables.len().min(LOOK - 1));
        let (slot, is_lookup) = (self.slot(), look.is_lookup);
        self.catalogue.slots += u32::from(is_lookup);
        (Order { key, slot, others: along.to_vec(), is_lookup, value: None }, self.look(later))
    }

    /// Pictures the value of the open site, unless it has no contents or another look will.
    pub(super) fn look_at_value(&self) -> Look {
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
        Look { of_value: is_wanted, ..Look::default() }
    }

    /// Pictures the result of a message, and the variables that it was sent to or given.
    pub(super) fn look_after(&self, summary: Summary, operands: &[&Syntax]) -> Look {
        let has_integer = operands.iter().any(|it| matches!(it, Syntax::IntegerNode { .. }));
        if summary.is_arithmetic() && has_integer {
            return Look::default();
        }
        let lookups = [Does::ByKey, Does::Searches, Does::TakesFirst, Does::TakesLast];
        let is_lookup = summary.has_any(&lookups);
        Look {
            of_value: is_lookup || !summary.has(Does::GivesScalar),
            variables: operands.iter().filter_map(|operand| self.variable_in(operand)).collect(),
            is_lookup,
        }
    }

    /// The name of the local or instance variable that this reads, if an insertion can read it too.
    pub(super) fn variable_in(&self, syntax: &Syntax) -> Option<String> {
        let local = syntax.as_local_variable_read_node().map(|it| it.name());
        let name =
            self.name(&local.or_else(|| Some(syntax.as_instance_variable_read_node()?.name()))?);
        self.can_spell(&name).then(|| name.to_string())
    }
}
