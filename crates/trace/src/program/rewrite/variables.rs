//! Reading, writing and binding variables and constants.

use std::ops::Range;
use std::sync::LazyLock;

use ruby_prism::{ConstantId, LocalVariableTargetNode, MultiWriteNode, NodeList, Visit};
use rustc_hash::FxHashSet;

use super::pictures::Look;
use super::sharing::Sharing;
use super::{Extras, Rewriter, Syntax, span_of};
use crate::program::site::{Home, Implication, Kind, Name, Role, SiteId, Variable};
use crate::summaries::{Does, Summary};

/// A variable that a pattern or an assignment binds, with its place in the value if that is fixed.
pub(super) struct Bound {
    pub variable: Variable,
    pub span: Range<u32>,
    index: Option<i64>,
}

impl Rewriter<'_> {
    pub(super) fn variable(&mut self, syntax: &Syntax, role: &Role) -> bool {
        let role = role.clone();
        if let Some(kind) = self.read(syntax) {
            self.recorded(kind, role, syntax, |_| {});
        } else if let Some((variable, operator, value)) = self.write(syntax) {
            self.assignment(syntax, role, variable, operator, &value);
        } else if let Some(node) = syntax.as_multi_write_node() {
            self.multiple_assignment(&node, role);
        } else if let Some(node) = syntax.as_match_predicate_node() {
            self.destructure(
                syntax,
                role,
                &node.value(),
                self.locals_in(&node.pattern()),
                ("", ""),
            );
        } else if let Some(node) = syntax.as_match_required_node() {
            // `a => b` may not be used as a value.
            let targets = self.locals_in(&node.pattern());
            self.destructure(syntax, role, &node.value(), targets, ("true&&(", ");nil"));
        } else if let Some(node) = syntax.as_match_write_node() {
            // The regular expression names variables only while it stays a literal.
            let text = node.call().arguments().and_then(|arguments| arguments.arguments().first());
            let targets = node.targets().iter().flat_map(|it| self.locals_in(&it)).collect();
            text.inspect(|text| self.destructure(syntax, role, text, targets, ("", "")));
        } else {
            return false;
        }
        true
    }

    fn assignment(
        &mut self,
        syntax: &Syntax,
        role: Role,
        variable: Variable,
        operator: Option<Name>,
        value: &Syntax,
    ) {
        let home = variable.home;
        if home == Home::Constant && self.shares_constants {
            return;
        }
        // Methods in the block of `Point = Struct.new do` belong to Point.
        let depth = self.namespace.len();
        self.namespace.extend((home == Home::Constant).then(|| variable.name.to_string()));
        let is_local = matches!(home, Home::Local(_));
        let sharing = self.sharing_of_variable(home);
        let is_reachable = home != Home::Local(0) || self.context.has_blocks;
        let is_atomic = is_reachable
            && self.terms_of(value).is_some_and(|terms| match operator.as_deref() {
                Some(operator) => Summary::by_name(operator).is_arithmetic(),
                None => terms.contains(&variable.name.as_bytes()),
            });
        let kind = Kind::Write { variable, operator: operator.clone() };
        self.carrier.take_if(|_| !is_local && home != Home::Instance);
        // Such an assignment cannot fail, so the call's step stands for it.
        if operator.is_none() && is_local && !is_atomic && value.as_call_node().is_some() {
            self.carrier = self.site(kind, role, span_of(&syntax.location()), |this, id| {
                this.visit_next(value, Role::Assigned);
                this.previous_operand().inspect(|&call| this.imply(call, id, Implication::Same));
                this.note_assignment(id);
                this.carrier
            });
        } else {
            self.recorded_with(kind, role, syntax, |this| {
                let has_shared = this.assigned(value, operator.as_deref(), &sharing, is_atomic);
                this.current().follows_unseen =
                    operator.as_deref().is_some_and(|it| Summary::by_name(it).has(Does::Changes));
                let is_counter = matches!(value, Syntax::IntegerNode { .. });
                let mut look = if is_counter { Look::default() } else { this.look_at_value() };
                if is_atomic && !is_counter {
                    look.of_value = true;
                    look.variables.extend(this.variable_in(value));
                }
                let last = sharing.filter(|_| !has_shared).map(|it| this.share(&it));
                Extras { look, last: last.unwrap_or_default(), ..Extras::default() }
            });
        }
        self.namespace.truncate(depth);
    }

    /// Visits the right side of an assignment. That of `||=` may not run, so it alone is a write of
    /// shared state. Returns whether it is such a side.
    pub(super) fn assigned(
        &mut self,
        value: &Syntax,
        operator: Option<&str>,
        sharing: &Option<Sharing>,
        is_atomic: bool,
    ) -> bool {
        if is_atomic {
            self.atomically(value);
            return false;
        }
        if !matches!(operator, Some("||" | "&&")) {
            self.visit_next(value, Role::Assigned);
            return false;
        }
        let (span, own) = (span_of(&value.location()), self.own('v'));
        self.in_arm(span.clone(), |this| {
            this.insert(
                span.start,
                if sharing.is_some() { format!("{own}=(") } else { String::new() },
            );
            this.visit_next(value, Role::Assigned);
            if let Some(sharing) = sharing {
                let share = this.share(sharing);
                this.insert(span.end, format!(");{share}{own}"));
            }
        });
        true
    }

    fn multiple_assignment(&mut self, node: &MultiWriteNode, role: Role) {
        let (syntax, value) = (node.as_node(), node.value());
        let targets = self.listed_targets(&node.lefts(), node.rest(), &node.rights());
        let list = value.as_array_node().filter(|list| {
            let is_words = list.opening_loc().is_some_and(|it| it.as_slice() != b"[");
            !is_words
                && !list.is_contains_splat()
                && node.rest().is_none()
                && self.is_discarded(&role)
        });
        let Some(list) = list else {
            return self.destructure(&syntax, role, &value, targets, ("", ""));
        };
        // Where nothing uses the list, Ruby makes none, and may set the variables in another order.
        let span = span_of(&syntax.location());
        self.site(Kind::Destructure, role, span.clone(), |this, id| {
            this.insert(span.start, "(");
            let sources: Vec<SiteId> =
                list.elements().iter().map(|it| this.source(&it, Role::Assigned)).collect();
            let mut logs = String::new();
            for (position, left) in node.lefts().iter().enumerate() {
                let mut targets = this.targets(&left, None);
                if position >= sources.len() {
                    targets.iter_mut().for_each(|it| it.index = Some(position as i64));
                }
                logs += &this.log_targets(targets, sources.get(position).copied().unwrap_or(id));
            }
            if node.lefts().iter().any(|left| this.targets(&left, None).is_empty()) {
                logs += &this.unseen(span.clone());
            }
            this.insert(span.end, format!(";{logs})"));
        });
    }

    /// The statement that marks a place where setters ran, which log nothing.
    fn unseen(&mut self, span: Range<u32>) -> String {
        let statement = self.leaf(Kind::Nothing, Role::Discarded, span, "nil");
        self.sites.last_mut().expect("it was just added").follows_unseen = true;
        statement
    }

    fn named(&self, id: &ConstantId, home: Home) -> Variable {
        Variable { name: self.name(id), home }
    }

    fn read(&self, syntax: &Syntax) -> Option<Kind> {
        let variable = if let Some(node) = syntax.as_local_variable_read_node() {
            if let [b'_', digit @ b'1'..=b'9'] = node.name().as_slice() {
                return Some(Kind::ImplicitParameter(usize::from(digit - b'1')));
            }
            self.named(&node.name(), Home::Local(node.depth()))
        } else if let Some(node) = syntax.as_instance_variable_read_node() {
            self.named(&node.name(), Home::Instance)
        } else if let Some(node) = syntax.as_class_variable_read_node() {
            self.named(&node.name(), Home::Global)
        } else if let Some(node) = syntax.as_global_variable_read_node() {
            self.named(&node.name(), Home::Global)
        } else if let Some(node) = syntax.as_constant_read_node() {
            self.named(&node.name(), Home::Constant)
        } else if let Some(node) = syntax.as_constant_path_node() {
            self.named(&node.name()?, Home::Constant)
        } else {
            return match syntax {
                Syntax::ItLocalVariableReadNode { .. } => Some(Kind::ImplicitParameter(0)),
                Syntax::NumberedReferenceReadNode { .. } | Syntax::BackReferenceReadNode { .. } => {
                    Some(Kind::Built)
                }
                _ => None,
            };
        };
        Some(Kind::Read(variable))
    }

    fn write<'pr>(&self, syntax: &Syntax<'pr>) -> Option<(Variable, Option<Name>, Syntax<'pr>)> {
        macro_rules! writes {
            ($plain:ident $or:ident $and:ident $operator:ident, |$node:ident| $variable:expr) => {
                if let Some($node) = syntax.$plain() {
                    return Some(($variable, None, $node.value()));
                }
                if let Some($node) = syntax.$or() {
                    return Some(($variable, Some("||".into()), $node.value()));
                }
                if let Some($node) = syntax.$and() {
                    return Some(($variable, Some("&&".into()), $node.value()));
                }
                if let Some($node) = syntax.$operator() {
                    let operator = self.name(&$node.binary_operator());
                    return Some(($variable, Some(operator), $node.value()));
                }
            };
        }
        writes!(
            as_local_variable_write_node as_local_variable_or_write_node
            as_local_variable_and_write_node as_local_variable_operator_write_node,
            |node| self.named(&node.name(), Home::Local(node.depth()))
        );
        writes!(
            as_instance_variable_write_node as_instance_variable_or_write_node
            as_instance_variable_and_write_node as_instance_variable_operator_write_node,
            |node| self.named(&node.name(), Home::Instance)
        );
        writes!(
            as_class_variable_write_node as_class_variable_or_write_node
            as_class_variable_and_write_node as_class_variable_operator_write_node,
            |node| self.named(&node.name(), Home::Global)
        );
        writes!(
            as_global_variable_write_node as_global_variable_or_write_node
            as_global_variable_and_write_node as_global_variable_operator_write_node,
            |node| self.named(&node.name(), Home::Global)
        );
        writes!(
            as_constant_write_node as_constant_or_write_node
            as_constant_and_write_node as_constant_operator_write_node,
            |node| self.named(&node.name(), Home::Constant)
        );
        writes!(
            as_constant_path_write_node as_constant_path_or_write_node
            as_constant_path_and_write_node as_constant_path_operator_write_node,
            |node| self.named(&node.target().name()?, Home::Constant)
        );
        None
    }

    fn destructure(
        &mut self,
        syntax: &Syntax,
        role: Role,
        value: &Syntax,
        targets: Vec<Bound>,
        around: (&'static str, &'static str),
    ) {
        self.recorded_with(Kind::Destructure, role, syntax, |this| {
            this.current().follows_unseen = true;
            let source = this.source(value, Role::Assigned);
            Extras { after: this.log_targets(targets, source), around, ..Extras::default() }
        });
    }

    /// Visits an expression that variables will be bound from, and returns its site.
    pub(super) fn source(&mut self, syntax: &Syntax, role: Role) -> SiteId {
        self.site(Kind::Group, role, span_of(&syntax.location()), |this, id| {
            this.visit(syntax, Role::Value);
            id
        })
    }

    pub(super) fn log_targets(&mut self, targets: Vec<Bound>, source: SiteId) -> String {
        let (mut run, mut names) = (String::new(), Vec::new());
        for Bound { variable, span, index } in targets {
            if self.can_spell(&variable.name) {
                let name = variable.name.clone();
                names.push(name.to_string());
                let kind = Kind::Target { variable, source, index };
                run += &self.leaf_order(kind, Role::Discarded, span, &name);
                self.sites.last_mut().expect("it was just added").follows_unseen = names.len() == 1;
            }
        }
        run += &self.look(&names);
        self.log(&run)
    }

    /// Whether an insertion can refer to a variable. `class:` is a valid parameter, and insertions
    /// are UTF-8, which a file in another encoding cannot hold.
    pub(super) fn can_spell(&self, name: &str) -> bool {
        const KEYWORDS: &str = "alias and begin break case class def do else elsif end ensure \
            false for if in module next nil not or redo rescue retry return self super then true \
            undef unless until when while yield __FILE__ __LINE__ __ENCODING__";
        static KNOWN: LazyLock<FxHashSet<&str>> = LazyLock::new(|| KEYWORDS.split(' ').collect());
        !KNOWN.contains(name) && (name.is_ascii() || self.file.decode(name.as_bytes()) == name)
    }

    pub(super) fn targets(&self, syntax: &Syntax, index: Option<i64>) -> Vec<Bound> {
        let variable = if let Some(node) = syntax.as_local_variable_target_node() {
            self.named(&node.name(), Home::Local(node.depth()))
        } else if let Some(node) = syntax.as_required_parameter_node() {
            self.named(&node.name(), Home::Local(0))
        } else if let Some(node) = syntax.as_instance_variable_target_node() {
            self.named(&node.name(), Home::Instance)
        } else if let Some(node) = syntax.as_constant_target_node() {
            self.named(&node.name(), Home::Constant)
        } else if let Some(node) = syntax.as_multi_target_node() {
            let nested = self.listed_targets(&node.lefts(), node.rest(), &node.rights());
            return nested.into_iter().map(|bound| Bound { index: None, ..bound }).collect();
        } else {
            let inner = syntax.as_splat_node().and_then(|splat| splat.expression());
            return inner.map_or_else(Vec::new, |inner| self.targets(&inner, None));
        };
        vec![Bound { variable, span: span_of(&syntax.location()), index }]
    }

    fn listed_targets(
        &self,
        lefts: &NodeList,
        rest: Option<Syntax>,
        rights: &NodeList,
    ) -> Vec<Bound> {
        let lefts = lefts.iter().zip((0..).map(Some));
        let rights = rights.iter().zip((-(rights.len() as i64)..).map(Some));
        let rest = rest.iter().flat_map(|rest| self.targets(rest, None));
        let mut targets: Vec<Bound> = lefts.flat_map(|(it, at)| self.targets(&it, at)).collect();
        targets.extend(rest.chain(rights.flat_map(|(it, at)| self.targets(&it, at))));
        targets
    }

    /// The variables that a pattern binds.
    pub(super) fn locals_in(&self, pattern: &Syntax) -> Vec<Bound> {
        struct Collector<'pr>(Vec<Syntax<'pr>>);
        impl<'pr> Visit<'pr> for Collector<'pr> {
            fn visit_local_variable_target_node(&mut self, node: &LocalVariableTargetNode<'pr>) {
                self.0.push(node.as_node());
            }
            // Their variables do not exist outside.
            fn visit_block_node(&mut self, _: &ruby_prism::BlockNode<'pr>) {}
            fn visit_lambda_node(&mut self, _: &ruby_prism::LambdaNode<'pr>) {}
        }
        let mut collector = Collector(Vec::new());
        collector.visit(pattern);
        let listed = pattern.as_array_pattern_node().map(|list| list.requireds());
        let index = |target: &Syntax| {
            let is_target = |it: Syntax| span_of(&it.location()) == span_of(&target.location());
            listed.as_ref()?.iter().position(is_target).map(|index| index as i64)
        };
        collector.0.iter().flat_map(|target| self.targets(target, index(target))).collect()
    }
}
