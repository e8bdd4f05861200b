//! Branches, loops, jumps and rescues.

use std::ops::Range;

use ruby_prism::{BeginNode, CaseMatchNode, CaseNode, ElseNode, RescueNode, StatementsNode};

use super::counting::Counted;
use super::expressions::is_plain_literal;
use super::{Extras, Rewriter, Syntax, span_of};
use crate::program::site::{Jump, Kind, Role};

fn statements_of<'pr>(clause: Option<ElseNode<'pr>>) -> Option<StatementsNode<'pr>> {
    clause?.statements()
}

/// Whether every way through an `if` runs a statement.
fn always_branches(syntax: &Syntax) -> bool {
    if let Some(clause) = syntax.as_else_node() {
        return clause.statements().is_some();
    }
    syntax.as_if_node().is_some_and(|node| {
        node.statements().is_some() && node.subsequent().is_some_and(|rest| always_branches(&rest))
    })
}

impl Rewriter<'_> {
    pub(super) fn control(&mut self, syntax: &Syntax, role: &Role) -> bool {
        let (role, span) = (role.clone(), span_of(&syntax.location()));
        if let Syntax::IfNode { .. } = syntax {
            let complete = always_branches(syntax);
            self.construct(Kind::Branch, role, syntax, complete, |this| this.clauses(syntax));
        } else if let Some(node) = syntax.as_unless_node() {
            let otherwise = statements_of(node.else_clause());
            let complete = node.statements().is_some() && otherwise.is_some();
            self.construct(Kind::Branch, role, syntax, complete, |this| {
                this.visit_next(&node.predicate(), Role::Condition);
                this.branch(node.statements());
                this.branch(otherwise);
            });
        } else if let Some(node) = syntax.as_case_node() {
            self.case_when(&node, role);
        } else if let Some(node) = syntax.as_case_match_node() {
            self.counted(Counted::Construct, span.clone(), span.clone(), |this| {
                this.site(Kind::PatternBranch, role, span, |this, _| this.case_in(&node));
            });
        } else if let Some((left, right)) = logic_operands(syntax) {
            self.site(Kind::Logic, role, span, |this, _| {
                this.visit_next(&left, Role::Left);
                let is_plain = !matches!(
                    right,
                    Syntax::FlipFlopNode { .. }
                        | Syntax::MatchLastLineNode { .. }
                        | Syntax::InterpolatedMatchLastLineNode { .. }
                        | Syntax::ParenthesesNode { .. }
                        | Syntax::AndNode { .. }
                        | Syntax::OrNode { .. }
                );
                // The others may mean something else outside a condition.
                if is_plain {
                    this.in_arm(span_of(&right.location()), |this| {
                        this.visit_next(&right, Role::Value)
                    });
                } else {
                    this.visit(&right, Role::Value);
                }
            });
        } else if let Some(node) = syntax.as_begin_node() {
            self.site(Kind::Group, role, span, |this, _| this.begin(&node));
        } else if let Some(node) = syntax.as_rescue_modifier_node() {
            self.site(Kind::Group, role, span, |this, _| {
                this.visit(&node.expression(), Role::Value);
                this.rescue_modifier(span_of(&node.keyword_loc()), &node.rescue_expression());
            });
        } else {
            return self.repetition(syntax, &role) || self.jump(syntax, role);
        }
        true
    }

    /// A construct that always runs a branch needs no step. Nor may it have one: if every branch
    /// jumps, Ruby refuses to take its value.
    fn construct(
        &mut self,
        kind: Kind,
        role: Role,
        syntax: &Syntax,
        always_branches: bool,
        parts: impl FnOnce(&mut Self),
    ) {
        let span = span_of(&syntax.location());
        self.counted(Counted::Construct, span.clone(), span.clone(), |this| {
            if always_branches || this.is_discarded(&role) {
                this.site(kind, role, span, |this, _| parts(this));
            } else {
                this.recorded(kind, role, syntax, parts);
            }
        });
    }

    fn branch(&mut self, statements: Option<StatementsNode>) {
        let Some(statements) = statements else { return };
        self.in_arm(span_of(&statements.location()), |this| {
            this.statements_next(Some(statements), Role::Value)
        });
    }

    fn clauses(&mut self, first: &Syntax) {
        let mut next = first.as_if_node();
        while let Some(node) = next {
            let (whole, own) = (span_of(&node.location()), span_of(&node.predicate().location()));
            if whole.start == first.location().start() {
                self.visit_next(&node.predicate(), Role::Condition);
            } else {
                // To Coverage, an `elsif` is a statement and a construct.
                self.counted(Counted::Statement, whole.clone(), own.clone(), |this| {
                    this.counted(Counted::Construct, whole, own, |this| {
                        this.visit(&node.predicate(), Role::Condition)
                    });
                });
            }
            self.branch(node.statements());
            let rest = node.subsequent();
            self.branch(statements_of(rest.as_ref().and_then(Syntax::as_else_node)));
            next = rest.as_ref().and_then(Syntax::as_if_node);
        }
    }

    fn case_when(&mut self, node: &CaseNode, role: Role) {
        let clauses: Vec<_> = node.conditions().iter().filter_map(|it| it.as_when_node()).collect();
        let otherwise = statements_of(node.else_clause());
        let complete = otherwise.is_some() && clauses.iter().all(|it| it.statements().is_some());
        self.construct(Kind::Branch, role, &node.as_node(), complete, |this| {
            node.predicate().inspect(|subject| this.visit_next(subject, Role::Subject));
            for clause in clauses {
                // Other literals make a jump table.
                let is_run = |it: &Syntax| {
                    !is_plain_literal(it) || matches!(it, Syntax::RegularExpressionNode { .. })
                };
                for condition in clause.conditions().iter().filter(is_run) {
                    this.visit(&condition, Role::Condition);
                }
                this.branch(clause.statements());
            }
            this.branch(otherwise);
        });
    }

    fn case_in(&mut self, node: &CaseMatchNode) {
        let Some(subject) = node.predicate() else { return };
        let source = self.source(&subject, Role::Subject);
        for clause in node.conditions().iter().filter_map(|clause| clause.as_in_node()) {
            let Some(body) = clause.statements() else { continue };
            let span = span_of(&body.location());
            self.in_arm(span.clone(), |this| {
                let logs = this.log_targets(this.locals_in(&clause.pattern()), source);
                this.insert(span.start, logs);
                this.statements(Some(body), Role::Value);
            });
        }
        self.branch(statements_of(node.else_clause()));
    }

    fn repetition(&mut self, syntax: &Syntax, role: &Role) -> bool {
        if let Some(node) = syntax.as_for_node() {
            self.construct(Kind::Loop, role.clone(), syntax, false, |this| {
                let source = this.source(&node.collection(), Role::Subject);
                let Some(body) = node.statements() else { return };
                let (outer, lap) = (this.context.arm, this.count_lap());
                let logs = this.log_targets(this.targets(&node.index(), None), source);
                this.insert(body.location().start(), format!("{lap});{logs}"));
                this.statements(Some(body), Role::Discarded);
                this.context.arm = outer;
            });
            return true;
        }
        let parts = syntax.as_while_node().map(|node| (node.predicate(), node.statements()));
        let parts =
            parts.or_else(|| syntax.as_until_node().map(|it| (it.predicate(), it.statements())));
        let Some((condition, body)) = parts else { return false };
        self.construct(Kind::Loop, role.clone(), syntax, false, |this| {
            // Joined with `&&`, a flip-flop or a bare regular expression is still a condition.
            let span = span_of(&condition.location());
            let (outer, lap) = (this.context.arm, this.count_lap());
            this.insert(span.start, format!("(({lap}"));
            this.leave_room(span.start, None);
            this.insert(span.start, ")) && (");
            this.visit_next(&condition, Role::Condition);
            this.insert(span.end, "))");
            this.statements(body, Role::Discarded);
            this.context.arm = outer;
        });
        true
    }

    fn jump(&mut self, syntax: &Syntax, role: Role) -> bool {
        if let Syntax::RetryNode { .. } = syntax {
            self.site(Kind::Jump(Jump::Retry), role, span_of(&syntax.location()), |_, _| {});
            return true;
        }
        let found = syntax.as_return_node().map(|node| (Jump::Return, node.arguments()));
        let found = found
            .or_else(|| syntax.as_next_node().map(|node| (Jump::Next, node.arguments())))
            .or_else(|| syntax.as_break_node().map(|node| (Jump::Break, node.arguments())));
        let Some((jump, arguments)) = found else { return false };
        let span = span_of(&syntax.location());
        self.site(Kind::Jump(jump), role, span.clone(), |this, _| {
            let Some(arguments) = arguments else {
                let log = this.leaf(Kind::Nothing, Role::Value, span.clone(), "nil");
                this.insert(span.start, format!("({log}"));
                return this.insert(span.end, ")");
            };
            let list = arguments.arguments();
            let is_list = list.len() > 1 || arguments.is_contains_splat();
            if is_list {
                this.recorded_with(Kind::Array, Role::Value, &arguments.as_node(), |this| {
                    this.arguments(&list);
                    Extras { around: ("[", "]"), look: this.look_at_value(), ..Extras::default() }
                });
            } else if arguments.is_contains_keywords() {
                this.arguments(&list);
            } else {
                list.first().inspect(|value| this.visit_next(value, Role::Value));
            }
        });
        true
    }

    fn begin(&mut self, node: &BeginNode) {
        let outer = self.context.arm;
        self.statements(node.statements(), Role::Value);
        for clause in std::iter::successors(node.rescue_clause(), RescueNode::subsequent) {
            let span = span_of(&clause.keyword_loc());
            self.site(Kind::Rescue, Role::Value, span, |this, _| this.rescue_clause(&clause));
            self.context.arm = outer;
        }
        self.statements(statements_of(node.else_clause()), Role::Value);
        self.statements(node.ensure_clause().and_then(|clause| clause.statements()), Role::Ensure);
    }

    fn rescue_clause(&mut self, clause: &RescueNode) {
        let keyword = span_of(&clause.keyword_loc());
        let header_ends = [
            clause.exceptions().last().map(|last| last.location().end()),
            clause.reference().map(|reference| reference.location().end()),
            clause.then_keyword_loc().map(|then| then.end()),
        ];
        let header = keyword.start..header_ends.into_iter().flatten().max().unwrap_or(keyword.end);
        let source = self.sites.len() as u32;
        let mut logs = self.rescued(header.clone());
        let targets = clause.reference().map_or_else(Vec::new, |it| self.targets(&it, None));
        logs += &self.log_targets(targets, source);
        match clause.statements() {
            Some(body) => {
                self.insert(body.location().start(), logs);
                self.statements(Some(body), Role::Value);
            }
            None => {
                let nothing = self.leaf(Kind::Nothing, Role::Value, header.clone(), "nil");
                self.insert(header.end, format!(";{logs}{nothing}nil;"));
            }
        }
    }

    fn rescue_modifier(&mut self, keyword: Range<u32>, fallback: &Syntax) {
        let (span, outer) = (span_of(&fallback.location()), self.context.arm);
        self.site(Kind::Rescue, Role::Value, keyword.clone(), |this, _| {
            let log = this.rescued(keyword);
            this.insert(span.start, format!("({log}"));
            this.visit(fallback, Role::Value);
            this.insert(span.end, ")");
        });
        self.context.arm = outer;
    }

    /// Begins the arm of a `rescue`, which `retry` can repeat.
    fn rescued(&mut self, span: Range<u32>) -> String {
        self.count_lap() + ");" + &self.leaf(Kind::Rescued, Role::Discarded, span, "$!")
    }
}

fn logic_operands<'pr>(syntax: &Syntax<'pr>) -> Option<(Syntax<'pr>, Syntax<'pr>)> {
    let and = syntax.as_and_node().map(|node| (node.left(), node.right()));
    and.or_else(|| syntax.as_or_node().map(|node| (node.left(), node.right())))
}
