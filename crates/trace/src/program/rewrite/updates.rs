//! Updates such as `@count += 1`, which Ruby makes without letting another thread in.
//!
//! Programs rely on that, knowingly or not. Threads can switch after any call, so inside such an update
//! the rewritten code calls nothing.

use super::expressions::is_plain_literal;
use super::{MAX_DEPTH, Rewriter, Syntax};
use crate::program::site::Role;
use crate::summaries::Summary;

impl Rewriter<'_> {
    /// The variables that an expression reads, if it does nothing but arithmetic.
    pub(super) fn terms_of<'pr>(&self, syntax: &Syntax<'pr>) -> Option<Vec<&'pr [u8]>> {
        let mut variables = Vec::new();
        self.add_terms(syntax, 0, &mut variables).then_some(variables)
    }

    fn add_terms<'pr>(&self, syntax: &Syntax<'pr>, depth: usize, all: &mut Vec<&'pr [u8]>) -> bool {
        let mut is_term =
            |part: Syntax<'pr>| depth < MAX_DEPTH && self.add_terms(&part, depth + 1, all);
        if let Some(call) = syntax.as_call_node() {
            Summary::by_name(&self.name(&call.name())).is_arithmetic()
                && call.call_operator_loc().is_none()
                && call.receiver().is_some_and(&mut is_term)
                && call.arguments().is_some_and(|it| it.arguments().iter().all(is_term))
        } else if let Some(parentheses) = syntax.as_parentheses_node() {
            let body = parentheses.body().and_then(|it| it.as_statements_node());
            body.is_some_and(|it| it.body().iter().all(is_term))
        } else if let Syntax::LocalVariableReadNode { .. }
        | Syntax::InstanceVariableReadNode { .. }
        | Syntax::ClassVariableReadNode { .. }
        | Syntax::GlobalVariableReadNode { .. } = syntax
        {
            all.push(syntax.location().as_slice());
            true
        } else {
            is_plain_literal(syntax)
        }
    }

    /// Visits the right side of such an update.
    pub(super) fn atomically(&mut self, value: &Syntax) {
        self.context.is_atomic = true;
        self.visit(value, Role::Assigned);
        self.context.is_atomic = false;
    }
}
