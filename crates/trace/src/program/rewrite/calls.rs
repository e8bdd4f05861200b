//! Method calls, `yield`, `super`, and assignments through a method.

use ruby_prism::{ArgumentsNode, CallNode};

use super::pictures::Look;
use super::{Extras, Rewriter, Syntax, span_of};
use crate::program::site::{Kind, Message, Name, Role};
use crate::summaries::{Does, Summary};

/// The syntax around a call's name.
#[derive(Default)]
struct Operands<'pr> {
    receiver: Option<Syntax<'pr>>,
    arguments: Option<ArgumentsNode<'pr>>,
    block: Option<Syntax<'pr>>,
    assigned: Option<Syntax<'pr>>,
}

fn named(name: &str) -> Message {
    Message { name: name.into(), ..Message::default() }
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
        let call = Message {
            name: self.name(&node.name()),
            safe_navigation: node.is_safe_navigation(),
            assigns: node.is_attribute_write(),
            ..Message::default()
        };
        let (receiver, arguments, block) = (node.receiver(), node.arguments(), node.block());
        let mut operands = Operands { receiver, arguments, block, assigned: None };
        let mut extras = Extras::default();
        let receiver = node.receiver();
        let written = receiver.as_ref().map(|it| self.file.decode(it.location().as_slice()));
        let constant = written.as_deref().map(|text| text.trim_start_matches("::"));
        let summary = Summary::by_name(&call.name);
        let of_constant =
            constant.map(|it| Summary::of_constant(it, &call.name)).unwrap_or_default();
        let was_test = self.context.is_test;
        if constant == Some("Ractor") {
            // A block for a Ractor may not refer to the variables around it.
            operands = Operands::default();
        } else if summary.has(Does::CollectsGarbage) || of_constant.has(Does::CollectsGarbage) {
            extras.before = format!("{}=nil;{}.release;", self.own('v'), self.own('g'));
        } else if summary.has(Does::Refines) && self.refines_operator(node) {
            self.catalogue.has_refined_operators = true;
            operands = Operands::default();
        } else if summary.has(Does::ListsLocals) {
            extras.around = ("::Girb::Recorder.without_own_variables((", "))");
        } else if summary.has(Does::Interns) && matches!(receiver, Some(Syntax::StringNode { .. }))
        {
            // Ruby makes these once, and only from a literal.
            return self.recorded_with(Kind::Literal, role, &node.as_node(), |_| Extras {
                look: Look::at_value(),
                ..Extras::default()
            });
        } else if receiver.is_none() {
            self.note_attributes(node, summary);
        }
        let is_bare = summary.has(Does::DefinesTests) && matches!(constant, None | Some("RSpec"));
        self.context.is_test |=
            (is_bare || of_constant.has(Does::DefinesTests)) && node.block().is_some();
        self.record_call(&node.as_node(), role, call, operands, extras);
        self.context.is_test = was_test;
    }

    /// Whether a `refine` replaces an operator that rewritten code uses.
    fn refines_operator(&self, node: &CallNode) -> bool {
        let class = node.arguments().and_then(|it| it.arguments().first()).map(|it| it.location());
        let class = class.map(|it| self.file.decode(it.as_slice())).unwrap_or_default();
        let body = node.block().and_then(|it| it.as_block_node()?.body()?.as_statements_node());
        let is_operator = |name: Name| {
            Summary::of_class(class.trim_start_matches("::"), &name).has(Does::ServesRecorder)
        };
        body.is_some_and(|it| {
            it.body()
                .iter()
                .filter_map(|it| it.as_def_node())
                .any(|it| is_operator(self.name(&it.name())))
        })
    }

    fn note_attributes(&mut self, node: &CallNode, summary: Summary) {
        let Some(arguments) = node.arguments() else { return };
        for symbol in arguments.arguments().iter().filter_map(|name| name.as_symbol_node()) {
            let name = || Name::from(self.file.decode(symbol.unescaped()));
            self.catalogue.readers.extend(summary.has(Does::DefinesReaders).then(name));
            self.catalogue.writers.extend(summary.has(Does::DefinesWriters).then(name));
        }
    }

    fn updating_call<'pr>(&self, syntax: &Syntax<'pr>) -> Option<(Message, Operands<'pr>)> {
        macro_rules! update {
            ($cast:ident, |$node:ident| $name:expr, $arguments:expr, $operator:expr) => {
                if let Some($node) = syntax.$cast() {
                    let (name, operator): (Name, Name) = ($name, $operator);
                    let call = Message {
                        name,
                        operator: Some(operator),
                        safe_navigation: $node.is_safe_navigation(),
                        ..Message::default()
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
        mut call: Message,
        operands: Operands,
        mut extras: Extras,
    ) {
        let passed = operands.block.as_ref().and_then(Syntax::as_block_argument_node);
        call.passes_block = passed.is_some();
        let passed = passed.and_then(|argument| argument.expression());
        let symbol = passed.as_ref().and_then(Syntax::as_symbol_node);
        call.symbol_block = symbol.as_ref().map(|it| self.file.decode(it.unescaped()).into());
        call.has_block = operands.block.is_some();
        let summary = Summary::by_name(&call.name);
        let first = operands.arguments.as_ref().and_then(|it| it.arguments().first());
        let sharing = self.sharing_of_message(&call, operands.receiver.as_ref(), first);
        // Only a literal `self` may call a private method.
        let receiver = operands.receiver.filter(|it| !matches!(it, Syntax::SelfNode { .. }));
        call.has_receiver = receiver.is_some();
        let (is_safe, operator) = (call.safe_navigation, call.operator.clone());
        self.carrier.take_if(|_| !extras.before.is_empty());
        self.recorded_with(Kind::Call(Box::new(call)), role, syntax, |this| {
            match &receiver {
                Some(receiver) if is_safe => {
                    let spans = [syntax, receiver].map(|it| span_of(&it.location()));
                    let [call, own] = spans;
                    this.counted_receiver(call, own, |this| {
                        this.visit_next(receiver, Role::Receiver)
                    });
                    this.carrier = None;
                }
                Some(receiver) => this.visit_next(receiver, Role::Receiver),
                None => {}
            }
            operands.arguments.as_ref().inspect(|arguments| this.arguments(&arguments.arguments()));
            this.carrier = None;
            let has_shared = operands.assigned.as_ref().is_some_and(|value| {
                let is_atomic = this.terms_of(value).is_some()
                    && operator.as_deref().is_some_and(|it| Summary::by_name(it).is_arithmetic());
                this.assigned(value, operator.as_deref(), &sharing, is_atomic)
            });
            match (passed, operands.block.as_ref().and_then(Syntax::as_block_node)) {
                (Some(passed), _) if symbol.is_none() => this.visit(&passed, Role::Part),
                (_, Some(block)) => this.block(&block),
                _ => {}
            }
            let arguments: Vec<Syntax> = operands
                .arguments
                .iter()
                .flat_map(|it| it.arguments().iter().collect::<Vec<_>>())
                .collect();
            let all: Vec<_> = receiver.iter().chain(&arguments).chain(&operands.assigned).collect();
            extras.look = this.look_after(summary, &all);
            if let Some(sharing) = sharing.filter(|_| !has_shared) {
                extras.last = this.share(&sharing);
            }
            if this.context.is_test && summary.has(Does::Asserts) {
                extras.last += &format!("{}.wake;", this.own('g'));
            }
            extras
        });
    }
}

fn keyword_call<'pr>(syntax: &Syntax<'pr>) -> Option<(Message, Operands<'pr>)> {
    let (name, arguments, block) = if let Some(node) = syntax.as_yield_node() {
        ("yield", node.arguments(), None)
    } else if let Some(node) = syntax.as_super_node() {
        ("super", node.arguments(), node.block())
    } else {
        ("super", None, syntax.as_forwarding_super_node()?.block().map(|block| block.as_node()))
    };
    Some((named(name), Operands { arguments, block, ..Operands::default() }))
}
