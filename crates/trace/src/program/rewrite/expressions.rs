//! Sorts each kind of syntax, and handles literals and collections.

use ruby_prism::{NodeList, StatementsNode};

use super::counting::Counted;
use super::pictures::Look;
use super::{Extras, MAX_DEPTH, OPENINGS, Rewriter, Syntax, span_of};
use crate::program::site::{Implication, Kind, Role, SiteId};

/// Longer tables of plain literals are recorded as a whole.
const LITERAL_TABLE: usize = 40;
/// The text of a longer string literal is left to a picture.
const LITERAL_TEXT: usize = 2400;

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
    pub(super) fn visit(&mut self, syntax: &Syntax, role: Role) {
        self.carrier = None;
        self.visit_next(syntax, role);
    }

    /// Visits what surely runs next, with nothing in between. Syntax that no part knows is left as it is,
    /// which is always safe.
    pub(super) fn visit_next(&mut self, syntax: &Syntax, role: Role) {
        let sites = self.sites.len();
        let _known = self.open.len() <= MAX_DEPTH
            && (self.value(syntax, &role)
                || self.call(syntax, &role)
                || self.variable(syntax, &role)
                || self.control(syntax, &role)
                || self.definition(syntax, &role));
        self.carrier.take_if(|_| self.sites.len() == sites);
    }

    pub(super) fn statements(&mut self, statements: Option<StatementsNode>, role: Role) {
        self.carrier = None;
        self.statements_next(statements, role);
    }

    pub(super) fn statements_next(&mut self, statements: Option<StatementsNode>, role: Role) {
        let Some(statements) = statements else { return };
        let body = statements.body();
        if let (1, Some(only)) = (body.len(), body.first()) {
            return self.statement(&only, role);
        }
        self.carrier = self.site(Kind::Group, role, span_of(&statements.location()), |this, _| {
            let (outer, mut previous) = (this.context.arm, this.sites.len() as SiteId);
            for (index, statement) in body.iter().enumerate() {
                if this.may_leave(previous) {
                    this.count_arm(statement.location().start());
                }
                previous = this.sites.len() as SiteId;
                let is_last = index + 1 == body.len();
                this.statement(&statement, if is_last { Role::Value } else { Role::Discarded });
            }
            this.context.arm = outer;
            this.carrier
        });
    }

    fn statement(&mut self, syntax: &Syntax, role: Role) {
        // In parentheses, `begin … end while` would test first, and `BEGIN` is not allowed.
        if matches!(syntax, Syntax::BeginNode { .. } | Syntax::PreExecutionNode { .. }) {
            return self.visit(syntax, role);
        }
        let span = span_of(&syntax.location());
        self.counted(Counted::Statement, span.clone(), span, |this| this.visit_next(syntax, role));
    }

    fn string_literal(&mut self, text: &[u8], syntax: &Syntax, role: Role) {
        let is_known = self.file.is_utf8
            && text.len() <= LITERAL_TEXT
            && !syntax.location().as_slice().starts_with(b"<<")
            && !text.contains(&b'\r');
        self.recorded_with(Kind::Literal, role, syntax, |this| {
            this.current().text = is_known.then(|| text.into());
            let look = if is_known { Look::default() } else { Look::at_value() };
            Extras { look, ..Extras::default() }
        });
    }

    fn value(&mut self, syntax: &Syntax, role: &Role) -> bool {
        let role = role.clone();
        if let Some(string) = syntax.as_string_node() {
            self.string_literal(string.unescaped(), syntax, role);
        } else if is_plain_literal(syntax) {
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
                Extras { around, look: this.look_at_value(), ..Extras::default() }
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
                Some(body) => self.visit_next(&body, role),
                None => self.recorded(Kind::Literal, role, syntax, |_| {}),
            }
        } else if let Some(statements) = syntax.as_statements_node() {
            self.statements_next(Some(statements), role);
        } else if let Syntax::SelfNode { .. } = syntax {
            self.recorded(Kind::SelfValue, role, syntax, |_| {});
        } else if matches!(syntax, Syntax::DefinedNode { .. }) && self.is_discarded(&role) {
            // Ruby evaluates nothing of it, as long as nothing uses its value.
        } else if let Syntax::DefinedNode { .. } | Syntax::XStringNode { .. } = syntax {
            self.recorded(Kind::Built, role, syntax, |this| this.current().follows_unseen = true);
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
                self.carrier = None;
            } else if let Some(keywords) = argument.as_keyword_hash_node() {
                self.pairs(&keywords.elements());
                self.carrier = None;
            } else if self.implied_literal(&argument).is_none() {
                self.visit_next(&argument, Role::Positional);
            }
        }
    }

    /// Leaves a literal such as the 1 in `a + 1` or the key in `a[:b]` unlogged, as such literals abound in tight loops.
    fn implied_literal(&mut self, syntax: &Syntax) -> Option<()> {
        let value = match syntax.as_symbol_node() {
            Some(symbol) => Implication::Symbol(
                str::from_utf8(symbol.unescaped()).ok().filter(|it| it.is_ascii())?.into(),
            ),
            None => Implication::Integer(syntax.as_integer_node()?.value().try_into().ok()?),
        };
        let after = self.previous_operand()?;
        let parent = &self.sites[self.sites[after as usize].parent as usize];
        if parent.message().is_some_and(|call| call.safe_navigation) {
            return None;
        }
        let (span, carrier) = (span_of(&syntax.location()), self.carrier);
        let id = self.site(Kind::Literal, Role::Positional, span, |_, id| id);
        self.carrier = carrier;
        self.imply(after, id, value);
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
        let (first_insertion, site) = (self.insertions.len(), self.sites.len());
        self.visit(value, role);
        let span = span_of(&key.location());
        let own = &mut self.insertions[first_insertion..];
        own.iter_mut().for_each(|(offset, _)| *offset = span.end);
        if let Some([first, .., last]) = own.get_mut(..OPENINGS) {
            first.1.insert(0, ' ');
            last.1 += name;
            self.sites[site].span = span.start..span.end - 1;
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
