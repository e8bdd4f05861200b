//! Walks the Prism tree, following values through variables and blocks, and judges each call.

mod indirect;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use ruby_prism::{
    self as prism, CallNode, ConstantId, Location, Node, NodeList, Options, Version, Visit,
};

use super::call::Call;
use super::effects::effect_of;
use super::guesses::is_telling_option;
use super::results::{project_root, result_of};
use super::value::{HOLE, Value};
use super::{Risk, RiskKind, Scope, roles};
use crate::listed;

/// Deeper expressions are too dynamic to judge.
const MAX_DEPTH: usize = 200;

const CHANGE_CONTENT: &str =
    "<< concat replace insert prepend push append unshift []= sub! gsub! tr! map!";
/// These drop what their block returns.
const LOOPS: &str = "each each_value each_with_index find_each reverse_each";
const CHANGE_SELF: &str =
    "instance_eval instance_exec class_eval class_exec module_eval module_exec";

pub(super) fn risks(code: &str, scope: &Scope) -> Vec<Risk> {
    let known = scope
        .local_classes
        .iter()
        .map(|(name, classes)| (name.clone(), roles::of_variable(name, classes)));
    let script = ["$0", "$PROGRAM_NAME"].map(|name| (name.to_owned(), own_file(scope)));
    let mut variables: HashMap<_, _> = known.chain(script).collect();
    let own = Value::either([Value::Caller].into_iter().chain(variables.remove("self")));
    let mut walk = Walk {
        scope,
        variables,
        own,
        risks: Vec::new(),
        depth: 0,
        indirect_calls: 0,
        is_receiver: false,
        discarded: HashSet::new(),
    };
    walk.program(code);
    // Where a call has several readings, one that names its effect says more.
    let is_named = |risk: &&Risk| risk.kind != RiskKind::Opaque;
    let named: HashSet<_> =
        walk.risks.iter().filter(is_named).map(|it| it.evidence.clone()).collect();
    walk.risks.retain(|risk| is_named(&risk) || !named.contains(&risk.evidence));
    walk.risks
}

struct Walk<'a> {
    scope: &'a Scope,
    variables: HashMap<String, Value>,
    /// `self`.
    own: Value,
    risks: Vec<Risk>,
    depth: usize,
    indirect_calls: usize,
    /// Whether the next call to be judged is the receiver of another.
    is_receiver: bool,
    /// Where in memory the source of each statement whose value nothing takes lies.
    discarded: HashSet<Range<*const u8>>,
}

/// The file of the stop is not known here, so one at the top of the project stands for it.
fn own_file(scope: &Scope) -> Value {
    Value::Text(format!("{}/file.rb", project_root(scope)))
}

/// A constant in capitals holds a value as a variable does, unless it is a module such as `CSV`.
fn is_module(name: &str) -> bool {
    let acronyms = "GC IO CSV URI YAML JSON TOML ERB ENV PTY PG FFI HTTP HTTPX DBM GDBM SDBM";
    name.contains(char::is_lowercase) || listed(acronyms, name)
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn name_of(id: &ConstantId<'_>) -> String {
    text(id.as_slice())
}

/// The variable or constant that a node assigns, and the expression that it is given.
fn assignment<'pr>(node: &Node<'pr>) -> Option<(String, Node<'pr>)> {
    macro_rules! any_of {
        ($($cast:ident)*) => { None$(.or_else(|| node.$cast().map(|write| (name_of(&write.name()), write.value()))))* };
    }
    any_of!(as_local_variable_write_node as_instance_variable_write_node as_global_variable_write_node
        as_constant_write_node as_local_variable_or_write_node as_instance_variable_or_write_node)
}

impl Walk<'_> {
    /// Code that this parser rejects may still run: in an older Ruby, or where `x` in `x /2` is a variable. So what
    /// can be recovered of it is judged, under each of those readings.
    fn program(&mut self, code: &str) {
        let is_local =
            |name: &&str| name.starts_with(|first: char| first.is_lowercase() || first == '_');
        let known: Vec<&str> =
            self.scope.local_classes.keys().map(String::as_str).filter(is_local).collect();
        let mut every: Vec<&str> =
            code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(is_local).collect();
        every.sort_unstable();
        every.dedup();
        for (version, locals) in
            [(Version::Latest, &known), (Version::CRuby3_3, &known), (Version::CRuby3_3, &every)]
        {
            let locals = prism::Scope::default()
                .locals(locals.iter().map(|name| name.as_bytes().to_vec()).collect());
            let options =
                Options::default().version(version).partial_script(true).scope(locals).build();
            let parsed = prism::parse_with_options(code.as_bytes(), &options);
            let Some(program) = parsed.node().as_program_node() else { continue };
            self.discard(&program.statements().body(), 1);
            for statement in &program.statements().body() {
                let value = self.value(&statement);
                // A statement at the top always runs, so the variable's earlier values no longer count.
                let replaces =
                    self.depth == 0 && statement.as_local_variable_write_node().is_some();
                if let Some((name, _)) =
                    assignment(&statement).filter(|_| replaces && value != Value::Unknown)
                {
                    self.variables.insert(name, value);
                }
            }
            if parsed.is_success() {
                return;
            }
        }
    }

    /// Notes that nothing takes the values of `statements`, but for the last `kept`.
    fn discard(&mut self, statements: &NodeList<'_>, kept: usize) {
        let dropped = statements.iter().take(statements.len().saturating_sub(kept));
        self.discarded.extend(dropped.map(|node| node.location().as_slice().as_ptr_range()));
    }

    fn flag(&mut self, kind: RiskKind, place: &Location<'_>) {
        let risk = Risk { kind, evidence: text(place.as_slice()) };
        if !self.risks.contains(&risk) {
            self.risks.push(risk);
        }
    }

    fn variable(&self, name: &str) -> Value {
        let guessed = |value: &Value| {
            if *value == Value::Unknown { roles::suggested_by(name) } else { value.clone() }
        };
        self.variables.get(name).unwrap_or(&Value::Unknown).map(guessed)
    }

    fn assign(&mut self, name: String, value: Value) {
        let earlier = self.variables.remove(&name);
        self.variables.insert(name, Value::either(earlier.into_iter().chain([value])));
    }

    fn forget_content(&mut self, name: &str) {
        if let Some(value) = self.variables.get_mut(name) {
            *value = value.map(|value| match value {
                Value::Text(_) => Value::Text(HOLE.to_string()),
                Value::List(_) => Value::list_of(Value::either([value.element(), Value::Unknown])),
                other => other.clone(),
            });
        }
    }

    /// Judges everything within `node`, once, and returns what it may evaluate to.
    fn value(&mut self, node: &Node<'_>) -> Value {
        if self.depth >= MAX_DEPTH {
            self.flag(RiskKind::Dynamic, &node.location());
            return Value::Unknown;
        }
        self.depth += 1;
        let value =
            self.literal(node).or_else(|| self.reference(node)).or_else(|| self.compound(node));
        if value.is_none() {
            self.visit(node);
        }
        self.depth -= 1;
        value.unwrap_or(Value::Unknown)
    }

    fn optional(&mut self, node: Option<Node<'_>>) -> Value {
        node.map_or(Value::Memory, |node| self.value(&node))
    }

    fn values(&mut self, nodes: &NodeList<'_>) -> Vec<Value> {
        nodes.iter().map(|node| self.value(&node)).collect()
    }

    fn literal(&mut self, node: &Node<'_>) -> Option<Value> {
        let string_parts = node.as_interpolated_string_node().map(|string| string.parts());
        let hash_elements = node.as_hash_node().map(|hash| hash.elements());
        Some(if let Some(string) = node.as_string_node() {
            Value::Text(text(string.unescaped()))
        } else if let Some(symbol) = node.as_symbol_node() {
            Value::Text(text(symbol.unescaped()))
        } else if let Some(parts) =
            string_parts.or_else(|| Some(node.as_interpolated_symbol_node()?.parts()))
        {
            let append = |start: Value, part: &Value| start.combine(part, |a, b| format!("{a}{b}"));
            self.values(&parts).iter().fold(Value::Text(String::new()), append)
        } else if let Some(array) = node.as_array_node() {
            Value::list_of(Value::either(self.values(&array.elements())))
        } else if let Some(elements) =
            hash_elements.or_else(|| Some(node.as_keyword_hash_node()?.elements()))
        {
            Value::Options(
                elements.iter().filter_map(|element| self.file_option(&element)).collect(),
            )
        } else {
            match node {
                Node::IntegerNode { .. } | Node::FloatNode { .. } | Node::NilNode { .. } => {
                    Value::Memory
                }
                Node::SourceFileNode { .. } => own_file(self.scope),
                Node::SelfNode { .. } => self.own.clone(),
                // Its body is judged here, so calling it later adds nothing.
                Node::LambdaNode { .. } => {
                    self.visit(node);
                    Value::Local
                }
                _ => return None,
            }
        })
    }

    /// Judges one element of a hash, and returns it if it may say how a file is opened or found.
    fn file_option(&mut self, element: &Node<'_>) -> Option<(String, Value)> {
        let Some(pair) = element.as_assoc_node() else {
            return Some(("mode".to_owned(), self.value(element).to_text()));
        };
        match (self.value(&pair.key()), self.value(&pair.value())) {
            (Value::Text(key), value)
                if listed("mode flags base create", &key) || is_telling_option(&key) =>
            {
                Some((key, value.to_text()))
            }
            _ => None,
        }
    }

    fn reference(&mut self, node: &Node<'_>) -> Option<Value> {
        let source = || text(node.location().as_slice());
        Some(match node {
            Node::LocalVariableReadNode { .. }
            | Node::ItLocalVariableReadNode { .. }
            | Node::InstanceVariableReadNode { .. }
            | Node::ClassVariableReadNode { .. }
            | Node::GlobalVariableReadNode { .. } => self.variable(&source()),
            Node::ConstantReadNode { .. } => self.constant(source()),
            _ => {
                let path = node.as_constant_path_node()?;
                let name = name_of(&path.name()?);
                // `Order::STATUSES` does, unlike `Aws::S3`, `Digest::SHA256` and `File::RDONLY`.
                let holds_value = |parent: &str| {
                    !is_module(&name) && name.len() > 4 && !listed("File Digest", parent)
                };
                match path.parent().map(|parent| self.value(&parent)) {
                    Some(Value::Constant(parent))
                        if parent != "Object" && !holds_value(&parent) =>
                    {
                        Value::Constant(format!("{parent}::{name}"))
                    }
                    // A namespace may be all capitals, as in `TTY::Command`.
                    _ if is_module(&name)
                        && source()
                            .bytes()
                            .take_while(|it| *it != b':')
                            .all(|it| it.is_ascii_uppercase()) =>
                    {
                        Value::Constant(source().trim_start_matches("::").to_owned())
                    }
                    _ => self.constant(name),
                }
            }
        })
    }

    fn constant(&self, name: String) -> Value {
        if is_module(&name) && !self.variables.contains_key(&name) {
            Value::Constant(name)
        } else {
            self.variable(&name)
        }
    }

    fn compound(&mut self, node: &Node<'_>) -> Option<Value> {
        let statements = |statements: Option<prism::StatementsNode<'_>>, walk: &mut Self| {
            walk.optional(statements.map(|statements| statements.as_node()))
        };
        Some(if let Some(call) = node.as_call_node() {
            self.call(&call)
        } else if let Some((name, expression)) = assignment(node) {
            let value = self.value(&expression);
            self.assign(name, value.clone());
            value
        } else if let Some(write) = node.as_multi_write_node() {
            let element = self.value(&write.value()).element();
            for target in &write.lefts() {
                self.visit(&target);
                self.assign(text(target.location().as_slice()), element.clone());
            }
            write.rest().into_iter().chain(&write.rights()).for_each(|target| self.visit(&target));
            Value::Unknown
        } else if let Some(list) = node.as_statements_node() {
            self.discard(&list.body(), 1);
            self.values(&list.body()).pop().unwrap_or(Value::Memory)
        } else if let Some(group) = node.as_parentheses_node() {
            self.optional(group.body())
        } else if let Some(embedded) = node.as_embedded_statements_node() {
            statements(embedded.statements(), self)
        } else if let Some(choice) = node.as_or_node() {
            Value::either([self.value(&choice.left()), self.value(&choice.right())])
        } else if let Some(choice) = node.as_if_node() {
            self.value(&choice.predicate());
            Value::either([
                statements(choice.statements(), self),
                self.optional(choice.subsequent()),
            ])
        } else {
            statements(node.as_else_node()?.statements(), self)
        })
    }

    fn call(&mut self, node: &CallNode<'_>) -> Value {
        let (name, place) = (name_of(&node.name()), node.location());
        let is_chained = std::mem::take(&mut self.is_receiver);
        if node.is_variable_call() && self.variables.contains_key(&name) {
            return self.variable(&name);
        }
        let receiver = match node.receiver() {
            Some(receiver) => {
                self.is_receiver = receiver.as_call_node().is_some();
                self.value(&receiver)
            }
            None => self.own.clone(),
        };
        let arguments =
            node.arguments().map(|list| self.values(&list.arguments())).unwrap_or_default();
        let call = Call {
            receiver: &receiver,
            name: &name,
            arguments: &arguments,
            has_block: node.block().is_some(),
            is_chained,
            is_discarded: self.discarded.remove(&place.as_slice().as_ptr_range()),
        };
        let result = self.dispatch(&call, &place);
        if let Some(variable) = node.receiver().filter(|_| listed(CHANGE_CONTENT, &name)) {
            self.forget_content(&text(variable.location().as_slice()));
        }
        if let Some(block) = node.block() {
            let given = match name.as_str() {
                "tap" | "then" | "yield_self" | "with" | "pipelined" | "multi" => receiver.clone(),
                "glob" | "each_child" => result.element(),
                "open" | "start" | "find_each" | "with_connection" | "redis" => result.clone(),
                _ => receiver.element(),
            };
            let inner = if listed(CHANGE_SELF, &name) { receiver } else { self.own.clone() };
            let inner = Value::either([inner, Value::Caller]);
            let outer = std::mem::replace(&mut self.own, inner);
            self.block(&block, &given, listed(LOOPS, &name), &place);
            self.own = outer;
        }
        result
    }

    fn block(&mut self, node: &Node<'_>, given: &Value, is_discarded: bool, place: &Location<'_>) {
        if let Some(passed) = node.as_block_argument_node() {
            for callable in self.optional(passed.expression()).alternatives() {
                let (receiver, name, arguments) = match callable {
                    Value::Text(_) => (given, "send", std::slice::from_ref(callable)),
                    _ => (callable, "call", std::slice::from_ref(given)),
                };
                self.dispatch(
                    &Call { is_discarded, ..Call::new(receiver, name, arguments) },
                    place,
                );
            }
            return;
        }
        let body = node.as_block_node().and_then(|block| block.body()?.as_statements_node());
        if let Some(body) = body.filter(|_| is_discarded) {
            self.discard(&body.body(), 0);
        }
        let parameters = node.as_block_node().and_then(|block| block.parameters());
        let first = parameters
            .and_then(|list| list.as_block_parameters_node()?.parameters()?.requireds().first());
        let names = first.map_or(vec!["_1".to_owned(), "it".to_owned()], |it| {
            vec![text(it.location().as_slice())]
        });
        let shadowed: Vec<_> =
            names.iter().map(|name| self.variables.insert(name.clone(), given.clone())).collect();
        self.value(node);
        for (name, value) in names.into_iter().zip(shadowed) {
            self.variables.remove(&name);
            self.variables.extend(value.map(|value| (name, value)));
        }
    }

    fn dispatch(&mut self, call: &Call<'_>, place: &Location<'_>) -> Value {
        call.receiver.map(|receiver| {
            let call = Call { receiver, ..*call };
            self.indirect(&call, place).unwrap_or_else(|| {
                if let Some(kind) = effect_of(&call, self.scope) {
                    self.flag(kind, place);
                }
                result_of(&call, self.scope)
            })
        })
    }
}

/// Reaches the calls and assignments within the nodes whose own value is of no interest.
impl<'pr> Visit<'pr> for Walk<'_> {
    fn visit_call_node(&mut self, node: &CallNode<'pr>) {
        self.value(&node.as_node());
    }

    fn visit_statements_node(&mut self, node: &prism::StatementsNode<'pr>) {
        self.values(&node.body());
    }

    fn visit_local_variable_write_node(&mut self, node: &prism::LocalVariableWriteNode<'pr>) {
        self.value(&node.as_node());
    }

    /// After `+=` the variable holds more than it was known to.
    fn visit_local_variable_operator_write_node(
        &mut self,
        node: &prism::LocalVariableOperatorWriteNode<'pr>,
    ) {
        let name = name_of(&node.name());
        let (receiver, arguments) = (&self.variable(&name), &[self.value(&node.value())]);
        let operator = name_of(&node.binary_operator());
        let value = self.dispatch(&Call::new(receiver, &operator, arguments), &node.location());
        self.assign(name, value);
    }

    fn visit_x_string_node(&mut self, node: &prism::XStringNode<'pr>) {
        self.flag(RiskKind::Subprocess, &node.location());
    }

    fn visit_interpolated_x_string_node(&mut self, node: &prism::InterpolatedXStringNode<'pr>) {
        self.flag(RiskKind::Subprocess, &node.location());
        self.values(&node.parts());
    }

    /// A later call under the new name could not be recognised, so the alias counts as a call.
    fn visit_alias_method_node(&mut self, node: &prism::AliasMethodNode<'pr>) {
        let arguments = &[self.value(&node.old_name())];
        self.dispatch(&Call::new(&Value::Caller, "send", arguments), &node.location());
    }
}
