//! Sorts each kind of syntax, and handles literals and collections.

use ruby_prism::{NodeList, StatementsNode};

use super::{Extras, MAX_DEPTH, Rewriter, Syntax, span_of};
use crate::program::{Kind, Role};

/// Longer tables of plain literals are recorded as a whole.
const LITERAL_TABLE: usize = 40;

pub(super) fn is_plain_literal(syntax: &Syntax) -> bool {
    matches!(
        syntax,
        Syntax::NilNode { .. }
            | Syntax::TrueNode { .. }
            | Syntax::FalseNode { .. }
            | Syntax::IntegerNode { .. }
            | Syntax::FloatNode { .. }
            | Syntax::RationalNode { .. }
            | Syntax::ImaginaryNode { .. }
            | Syntax::SymbolNode { .. }
            | Syntax::StringNode { .. }
            | Syntax::RegularExpressionNode { .. }
            | Syntax::SourceFileNode { .. }
            | Syntax::SourceLineNode { .. }
    )
}

impl Rewriter<'_> {
    /// Syntax that no part knows is left as it is, which is always safe.
    pub(super) fn visit(&mut self, syntax: &Syntax, role: Role) {
        if self.open.len() > MAX_DEPTH {
            return;
        }
        let _known = self.value(syntax, &role)
            || self.call(syntax, &role)
            || self.variable(syntax, &role)
            || self.control(syntax, &role)
            || self.definition(syntax, &role);
    }

    pub(super) fn statements(&mut self, statements: Option<StatementsNode>, role: Role) {
        let Some(statements) = statements else { return };
        let body = statements.body();
        if let (1, Some(only)) = (body.len(), body.first()) {
            return self.visit(&only, role);
        }
        self.node(Kind::Group, role, span_of(&statements.location()), |this, _| {
            for (index, statement) in body.iter().enumerate() {
                let is_last = index + 1 == body.len();
                this.visit(&statement, if is_last { Role::Value } else { Role::Discarded });
            }
        });
    }

    fn value(&mut self, syntax: &Syntax, role: &Role) -> bool {
        let role = role.clone();
        if is_plain_literal(syntax) {
            self.recorded(Kind::Literal, role, syntax, |_| {});
        } else if let Some(parts) = interpolated_parts(syntax) {
            self.recorded(Kind::Built, role, syntax, |this| this.interpolations(&parts));
        } else if let Some(array) = syntax.as_array_node() {
            self.recorded_with(Kind::Array, role, syntax, |this| {
                let elements = array.elements();
                let is_words = array.opening_loc().is_some_and(|it| it.as_slice() != b"[");
                let is_table = elements.len() > LITERAL_TABLE
                    && elements.iter().all(|element| is_plain_literal(&element));
                if !is_words && !is_table {
                    this.arguments(&elements);
                }
                // The list in `a = 1, 2` is no expression without brackets.
                let around = if array.opening_loc().is_none() { ("[", "]") } else { ("", "") };
                Extras { around, ..Extras::default() }
            });
        } else if let Some(hash) = syntax.as_hash_node() {
            self.recorded(Kind::Hash, role, syntax, |this| this.pairs(&hash.elements()));
        } else if let Some(range) = syntax.as_range_node() {
            // Literal ends make one constant object.
            let ends = [range.left(), range.right()].into_iter().flatten();
            let ends: Vec<Syntax> = ends.filter(|end| !is_plain_literal(end)).collect();
            let kind = if ends.is_empty() { Kind::Literal } else { Kind::Built };
            self.recorded(kind, role, syntax, |this| {
                ends.iter().for_each(|end| this.visit(end, Role::Part));
            });
        } else if let Some(parentheses) = syntax.as_parentheses_node() {
            match parentheses.body() {
                Some(body) => self.visit(&body, role),
                None => self.recorded(Kind::Literal, role, syntax, |_| {}),
            }
        } else if let Some(statements) = syntax.as_statements_node() {
            self.statements(Some(statements), role);
        } else if let Syntax::SelfNode { .. } = syntax {
            self.recorded(Kind::SelfValue, role, syntax, |_| {});
        } else if let Syntax::DefinedNode { .. } | Syntax::XStringNode { .. } = syntax {
            self.recorded(Kind::Built, role, syntax, |_| {});
        } else {
            return false;
        }
        true
    }

    fn interpolations(&mut self, parts: &NodeList) {
        for part in parts {
            if let Some(embedded) = part.as_embedded_statements_node() {
                self.statements(embedded.statements(), Role::Part);
            } else if let Some(adjacent) = part.as_interpolated_string_node() {
                self.interpolations(&adjacent.parts());
            }
        }
    }

    /// The arguments of a call, or the elements of an array.
    pub(super) fn arguments(&mut self, arguments: &NodeList) {
        for argument in arguments {
            if let Some(splat) = argument.as_splat_node() {
                splat.expression().inspect(|list| self.visit(list, Role::Splat));
            } else if let Some(keywords) = argument.as_keyword_hash_node() {
                self.pairs(&keywords.elements());
            } else if self.implied_integer(&argument).is_none() {
                self.visit(&argument, Role::Positional);
            }
        }
    }

    /// Leaves a literal such as the 1 in `a + 1` unlogged, as such literals abound in tight loops.
    fn implied_integer(&mut self, syntax: &Syntax) -> Option<()> {
        let value = syntax.as_integer_node()?.value().try_into().ok()?;
        let after = self.previous_operand()?;
        let parent = &self.nodes[self.nodes[after as usize].parent as usize];
        if parent.call().is_some_and(|call| call.safe_navigation) {
            return None;
        }
        let id =
            self.node(Kind::Literal, Role::Positional, span_of(&syntax.location()), |_, id| id);
        self.imply(after, id, Some(value));
        Some(())
    }

    fn pairs(&mut self, pairs: &NodeList) {
        for pair in pairs {
            if let Some(splat) = pair.as_assoc_splat_node() {
                splat.value().inspect(|hash| self.visit(hash, Role::DoubleSplat));
            }
            let Some(pair) = pair.as_assoc_node() else { continue };
            let key = pair.key();
            let Some(symbol) = key.as_symbol_node() else {
                // `"a#{b}": c` is a label, which cannot be enclosed.
                if !key.location().as_slice().ends_with(b":") {
                    self.visit(&key, Role::Key);
                }
                self.visit(&pair.value(), Role::Entry);
                continue;
            };
            let name = self.file.decode(symbol.unescaped()).into_owned();
            let role = Role::Keyed(format!(":{name}").into());
            match pair.value().as_implicit_node() {
                Some(implicit) => self.shorthand(&implicit.value(), &key, &name, role),
                None => self.visit(&pair.value(), role),
            }
        }
    }

    /// Spells out the value of `name:`.
    fn shorthand(&mut self, value: &Syntax, key: &Syntax, name: &str, role: Role) {
        if !self.can_spell(name) {
            return;
        }
        let (first_insertion, node) = (self.insertions.len(), self.nodes.len());
        self.visit(value, role);
        let span = span_of(&key.location());
        if let [opening, closing] = &mut self.insertions[first_insertion..] {
            *opening = (span.end, format!(" {}{name}", opening.1));
            closing.0 = span.end;
            self.nodes[node].span = span.start..span.end - 1;
        }
    }
}

fn interpolated_parts<'pr>(syntax: &Syntax<'pr>) -> Option<NodeList<'pr>> {
    let string = syntax.as_interpolated_string_node().map(|node| node.parts());
    string
        .or_else(|| syntax.as_interpolated_symbol_node().map(|node| node.parts()))
        .or_else(|| syntax.as_interpolated_x_string_node().map(|node| node.parts()))
        .or_else(|| syntax.as_interpolated_regular_expression_node().map(|node| node.parts()))
}
