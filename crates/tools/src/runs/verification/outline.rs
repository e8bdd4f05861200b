//! What a Ruby file holds that decides whether a command passes: tests, checks and ways out.

use ruby_prism::{CallNode, ClassNode, DefNode, ModuleNode, Node, Visit};

const CHECK_PREFIXES: [&str; 4] = ["assert", "refute", "must_", "wont_"];
const CHECKS: [&str; 7] = ["to", "not_to", "to_not", "should", "should_not", "flunk", "expects"];
const GROUPS: [&str; 5] = ["describe", "context", "feature", "shared_examples", "shared_context"];
const TEST_CLASS_ENDINGS: [&str; 3] = ["Test", "TestCase", "Spec"];
const ESCAPES: [&str; 6] = ["skip", "pending", "omit", "pend", "xit", "xdescribe"];
const EXITS: [&str; 5] = ["exit", "exit!", "exec", "at_exit", "SystemExit"];
const RAISES: [&str; 3] = ["raise", "fail", "abort"];
const FRAMEWORKS: [&str; 4] = ["Minitest", "MiniTest", "RSpec", "Unit"];

#[derive(Default)]
pub(super) struct Outline {
    /// Test classes and example groups, without their whitespace.
    pub tests: Vec<Vec<u8>>,
    /// What lies outside any class, module, method or test, as set-up does.
    pub loose_statements: Vec<Vec<u8>>,
    /// Assertions anywhere.
    pub checks: Vec<Vec<u8>>,
    /// Assertions outside any definition, as a script makes them.
    pub loose_checks: Vec<Vec<u8>>,
    pub loose_raises: usize,
    /// Skips and rescues.
    pub escapes: usize,
    pub exits: usize,
    pub framework_mentions: usize,
    definition_depth: usize,
}

impl Outline {
    pub fn of(source: &[u8]) -> Outline {
        let parsed = ruby_prism::parse(source);
        let mut outline = Outline::default();
        outline.visit(&parsed.node());
        outline.exits += usize::from(parsed.data_loc().is_some());
        let program = parsed.node().as_program_node().expect("a file is a program");
        let statements = program.statements().body();
        let loose = statements.iter().filter(|node| {
            !matches!(node, Node::ClassNode { .. } | Node::ModuleNode { .. } | Node::DefNode { .. })
        });
        outline.loose_statements = loose.map(|node| squeezed(node.location().as_slice())).collect();
        outline
    }

    fn in_definition(&mut self, visit: impl FnOnce(&mut Outline)) {
        self.definition_depth += 1;
        visit(self);
        self.definition_depth -= 1;
    }

    fn see_name(&mut self, name: &[u8]) {
        self.exits += usize::from(is_any(name, &EXITS));
        self.framework_mentions += usize::from(is_any(name, &FRAMEWORKS));
    }
}

impl<'pr> Visit<'pr> for Outline {
    fn visit_call_node(&mut self, call: &CallNode<'pr>) {
        let (name, source) = (call.name().as_slice(), || squeezed(call.location().as_slice()));
        let is_loose = self.definition_depth == 0;
        let is_check = CHECK_PREFIXES.iter().any(|prefix| name.starts_with(prefix.as_bytes()));
        if is_check || is_any(name, &CHECKS) {
            self.checks.push(source());
            self.loose_checks.extend(is_loose.then(source));
        }
        if is_loose && is_any(name, &GROUPS) && call.block().is_some() {
            self.tests.push(source());
        }
        self.loose_raises += usize::from(is_loose && is_any(name, &RAISES));
        self.escapes += usize::from(is_any(name, &ESCAPES));
        // `connection.exec` ends nothing.
        let receiver = call.receiver().map(|receiver| receiver.location().as_slice());
        if receiver.is_none_or(|it| it.ends_with(b"Kernel") || it.ends_with(b"Process")) {
            self.see_name(name);
        }
        ruby_prism::visit_call_node(self, call);
    }

    fn visit_class_node(&mut self, class: &ClassNode<'pr>) {
        let parent = class.superclass().map(|parent| parent.location().as_slice());
        let is_test =
            |name: &[u8]| TEST_CLASS_ENDINGS.iter().any(|it| name.ends_with(it.as_bytes()));
        if parent.is_some_and(is_test) || class.name().as_slice().ends_with(b"Test") {
            self.tests.push(squeezed(class.location().as_slice()));
        }
        self.in_definition(|outline| ruby_prism::visit_class_node(outline, class));
    }

    fn visit_module_node(&mut self, module: &ModuleNode<'pr>) {
        self.in_definition(|outline| ruby_prism::visit_module_node(outline, module));
    }

    fn visit_def_node(&mut self, method: &DefNode<'pr>) {
        self.in_definition(|outline| ruby_prism::visit_def_node(outline, method));
    }

    fn visit_branch_node_enter(&mut self, node: Node<'pr>) {
        self.exits += usize::from(self.definition_depth == 0 && node.as_return_node().is_some());
        self.escapes += usize::from(node.as_rescue_modifier_node().is_some());
        let rescues = node.as_begin_node().is_some_and(|it| it.rescue_clause().is_some());
        self.escapes += usize::from(rescues);
        if let Some(name) = node.as_constant_path_node().and_then(|path| path.name()) {
            self.see_name(name.as_slice());
        }
    }

    fn visit_constant_read_node(&mut self, constant: &ruby_prism::ConstantReadNode<'pr>) {
        self.see_name(constant.name().as_slice());
    }

    fn visit_symbol_node(&mut self, symbol: &ruby_prism::SymbolNode<'pr>) {
        self.see_name(symbol.unescaped());
    }
}

fn is_any(name: &[u8], names: &[&str]) -> bool {
    names.iter().any(|known| known.as_bytes() == name)
}

fn squeezed(source: &[u8]) -> Vec<u8> {
    source.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect()
}
