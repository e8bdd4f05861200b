//! Method calls, `yield`, `super`, and assignments through a method.

use ruby_prism::{ArgumentsNode, CallNode};

use super::{Extras, LOG, Rewriter, Syntax};
use crate::program::{Call, Kind, Name, Role};

/// The syntax around a call's name.
#[derive(Default)]
struct Operands<'pr> {
    receiver: Option<Syntax<'pr>>,
    arguments: Option<ArgumentsNode<'pr>>,
    block: Option<Syntax<'pr>>,
    assigned: Option<Syntax<'pr>>,
}

fn named(name: &str) -> Call {
    Call { name: name.into(), ..Call::default() }
}

impl Rewriter<'_> {
    pub(super) fn call(&mut self, syntax: &Syntax, role: &Role) -> bool {
        if let Some(node) = syntax.as_call_node() {
            self.plain_call(&node, role.clone());
            return true;
        }
        let Some((call, operands)) = keyword_call(syntax).or_else(|| self.updating_call(syntax))
        else {
            return false;
        };
        self.record_call(syntax, role.clone(), call, operands, Extras::default());
        true
    }

    fn plain_call(&mut self, node: &CallNode, role: Role) {
        let call = Call {
            name: self.name(&node.name()),
            safe_navigation: node.is_safe_navigation(),
            assigns: node.is_attribute_write(),
            ..Call::default()
        };
        let (receiver, arguments, block) = (node.receiver(), node.arguments(), node.block());
        let mut operands = Operands { receiver, arguments, block, assigned: None };
        let mut extras = Extras::default();
        let receiver = node.receiver();
        let receiver_text = receiver.as_ref().map(|receiver| receiver.location().as_slice());
        match (receiver_text.map(|text| text.strip_prefix(b"::").unwrap_or(text)), &*call.name) {
            // A block for a Ractor may not refer to the variables around it.
            (Some(b"Ractor"), name) => {
                operands = Operands::default();
                if name == "new" {
                    extras.before = format!("{LOG}.stop;");
                }
            }
            (Some(b"GC"), "start" | "compact") | (_, "garbage_collect") => {
                extras.before = format!("{}=nil;{LOG}.release;", self.own('v'));
            }
            (_, "local_variables") => {
                extras.around = ("::Girb::Recorder.without_own_variables((", "))");
            }
            // Ruby makes these once, and only from a literal.
            (_, "freeze" | "-@") if matches!(receiver, Some(Syntax::StringNode { .. })) => {
                return self.recorded(Kind::Literal, role, &node.as_node(), |_| {});
            }
            (None, "attr_reader" | "attr_accessor" | "attr") => self.note_attributes(node),
            _ => {}
        }
        self.record_call(&node.as_node(), role, call, operands, extras);
    }

    fn note_attributes(&mut self, node: &CallNode) {
        let Some(arguments) = node.arguments() else { return };
        for symbol in arguments.arguments().iter().filter_map(|name| name.as_symbol_node()) {
            self.attributes.insert(self.file.decode(symbol.unescaped()).into());
        }
    }

    fn updating_call<'pr>(&self, syntax: &Syntax<'pr>) -> Option<(Call, Operands<'pr>)> {
        macro_rules! update {
            ($cast:ident, |$node:ident| $name:expr, $arguments:expr, $operator:expr) => {
                if let Some($node) = syntax.$cast() {
                    let (name, operator): (Name, Name) = ($name, $operator);
                    let call = Call {
                        name,
                        operator: Some(operator),
                        safe_navigation: $node.is_safe_navigation(),
                        ..Call::default()
                    };
                    let (receiver, assigned) = ($node.receiver(), Some($node.value()));
                    let arguments = $arguments;
                    return Some((call, Operands { receiver, arguments, block: None, assigned }));
                }
            };
        }
        let name = |id| self.name(&id);
        update!(as_call_or_write_node, |it| name(it.read_name()), None, "||".into());
        update!(as_call_and_write_node, |it| name(it.read_name()), None, "&&".into());
        update!(
            as_call_operator_write_node,
            |it| name(it.read_name()),
            None,
            name(it.binary_operator())
        );
        update!(as_index_or_write_node, |it| "[]".into(), it.arguments(), "||".into());
        update!(as_index_and_write_node, |it| "[]".into(), it.arguments(), "&&".into());
        update!(
            as_index_operator_write_node,
            |it| "[]".into(),
            it.arguments(),
            name(it.binary_operator())
        );
        None
    }

    fn record_call(
        &mut self,
        syntax: &Syntax,
        role: Role,
        mut call: Call,
        operands: Operands,
        extras: Extras,
    ) {
        let passed = operands.block.as_ref().and_then(Syntax::as_block_argument_node);
        let passed = passed.and_then(|argument| argument.expression());
        let symbol = passed.as_ref().and_then(Syntax::as_symbol_node);
        call.symbol_block = symbol.as_ref().map(|it| self.file.decode(it.unescaped()).into());
        call.has_block = operands.block.is_some();
        self.recorded_with(Kind::Call(Box::new(call)), role, syntax, |this| {
            // Only a literal `self` may call a private method.
            let receiver = operands.receiver.filter(|it| !matches!(it, Syntax::SelfNode { .. }));
            receiver.inspect(|receiver| this.visit(receiver, Role::Receiver));
            operands.arguments.inspect(|arguments| this.arguments(&arguments.arguments()));
            operands.assigned.inspect(|value| this.visit(value, Role::Assigned));
            match (passed, operands.block.as_ref().and_then(Syntax::as_block_node)) {
                (Some(passed), _) if symbol.is_none() => this.visit(&passed, Role::Part),
                (_, Some(block)) => this.block(&block),
                _ => {}
            }
            extras
        });
    }
}

fn keyword_call<'pr>(syntax: &Syntax<'pr>) -> Option<(Call, Operands<'pr>)> {
    let (name, arguments, block) = if let Some(node) = syntax.as_yield_node() {
        ("yield", node.arguments(), None)
    } else if let Some(node) = syntax.as_super_node() {
        ("super", node.arguments(), node.block())
    } else {
        ("super", None, syntax.as_forwarding_super_node()?.block().map(|block| block.as_node()))
    };
    Some((named(name), Operands { arguments, block, ..Operands::default() }))
}
