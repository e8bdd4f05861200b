//! Files, classes, methods and blocks: each run of one is a frame.

use std::ops::Range;

use ruby_prism::{BlockNode, DefNode, ParametersNode, ProgramNode};

use super::expressions::is_plain_literal;
use super::{Context, LOG, Rewriter, Syntax, span_of};
use crate::program::site::{Kind, Name, Passing, Role, Scope, Style};
use crate::summaries::{Does, Summary};

/// The syntax of a scope.
struct Parts<'pr> {
    span: Range<u32>,
    parameters: Option<ParametersNode<'pr>>,
    body: Option<Syntax<'pr>>,
    /// Where the body ends, unless no `ensure` may be put around it.
    closing: Option<u32>,
}

/// The body of a `def` with a `rescue` has no `begin`.
fn lacks_begin(body: &Syntax) -> bool {
    body.as_begin_node().is_some_and(|node| node.begin_keyword_loc().is_none())
}

fn start_of(body: &Syntax) -> Option<u32> {
    match body.as_begin_node().filter(|_| lacks_begin(body)) {
        Some(node) => Some(node.statements()?.location().start()),
        None => Some(body.location().start()),
    }
}

fn has_computed_default(parameters: &ParametersNode) -> bool {
    let optional = parameters
        .optionals()
        .iter()
        .filter_map(|it| Some(it.as_optional_parameter_node()?.value()));
    let keywords = parameters
        .keywords()
        .iter()
        .filter_map(|it| Some(it.as_optional_keyword_parameter_node()?.value()));
    optional.chain(keywords).any(|value| {
        !is_plain_literal(&value) && !matches!(value.location().as_slice(), b"[]" | b"{}")
    })
}

impl Rewriter<'_> {
    pub(super) fn top_level(&mut self, program: &ProgramNode) {
        let statements = program.statements();
        if statements.body().is_empty() {
            return;
        }
        let has_begin_block =
            statements.body().iter().any(|it| matches!(it, Syntax::PreExecutionNode { .. }));
        let parts = Parts {
            span: 0..self.file.source.code.len() as u32,
            parameters: None,
            closing: (!has_begin_block).then(|| statements.location().end()),
            body: Some(statements.as_node()),
        };
        self.scope(
            Scope { style: Style::Body, name: "".into(), title: "<main>".into() },
            parts,
            false,
        );
    }

    pub(super) fn definition(&mut self, syntax: &Syntax, role: &Role) -> bool {
        if let Some(node) = syntax.as_def_node() {
            self.method(&node);
        } else if let Some(node) = syntax.as_lambda_node() {
            self.recorded_with(Kind::Built, role.clone(), syntax, |this| {
                this.closure(syntax, node.parameters(), node.body(), node.closing_loc().start());
                Default::default()
            });
        } else if let Some(node) = syntax.as_class_node() {
            let was_test = self.context.is_test;
            let parent =
                node.superclass().map(|it| self.file.decode(it.location().as_slice()).into_owned());
            self.context.is_test |= parent.is_some_and(|it| {
                ["Test", "TestCase", "::Spec"].iter().any(|end| it.ends_with(end))
            });
            self.class_body(
                syntax,
                Some(node.constant_path()),
                node.body(),
                node.end_keyword_loc().start(),
            );
            self.context.is_test = was_test;
        } else if let Some(node) = syntax.as_module_node() {
            self.class_body(
                syntax,
                Some(node.constant_path()),
                node.body(),
                node.end_keyword_loc().start(),
            );
        } else if let Some(node) = syntax.as_singleton_class_node() {
            self.class_body(syntax, None, node.body(), node.end_keyword_loc().start());
        } else {
            return false;
        }
        true
    }

    pub(super) fn block(&mut self, block: &BlockNode) {
        self.closure(
            &block.as_node(),
            block.parameters(),
            block.body(),
            block.closing_loc().start(),
        );
    }

    fn closure(
        &mut self,
        syntax: &Syntax,
        parameters: Option<Syntax>,
        body: Option<Syntax>,
        closing: u32,
    ) {
        let title = match self.scopes.last().map(|&id| &self.sites[id as usize].kind) {
            Some(Kind::Scope(outer)) => outer.title.clone(),
            _ => Name::default(),
        };
        let parameters = parameters.and_then(|it| it.as_block_parameters_node()?.parameters());
        let parts =
            Parts { span: span_of(&syntax.location()), parameters, body, closing: Some(closing) };
        // The blocks in a test class or a `describe` run on the test.
        let self_is_shared = self.context.self_is_shared && !self.context.is_test;
        self.scope(Scope { style: Style::Block, name: "".into(), title }, parts, self_is_shared);
    }

    fn class_body(
        &mut self,
        syntax: &Syntax,
        name: Option<Syntax>,
        body: Option<Syntax>,
        closing: u32,
    ) {
        let (depth, was_singleton) = (self.namespace.len(), self.context.in_singleton_class);
        self.context.in_singleton_class = name.is_none();
        let name = name.map(|name| self.file.decode(name.location().as_slice()).into_owned());
        self.namespace.extend(name);
        let scope =
            Scope { style: Style::Body, name: "".into(), title: self.namespace.join("::").into() };
        let parts = Parts {
            span: span_of(&syntax.location()),
            parameters: None,
            body,
            closing: Some(closing),
        };
        self.scope(scope, parts, true);
        self.namespace.truncate(depth);
        self.context.in_singleton_class = was_singleton;
    }

    fn method(&mut self, node: &DefNode) {
        let name = self.name(&node.name());
        let is_singleton = self.context.in_singleton_class || node.receiver().is_some();
        let class = self.namespace.last().map_or("", |it| it.trim_start_matches("::"));
        if Summary::of_class(class, &name).has(Does::ServesRecorder) {
            return;
        }
        let title = match self.namespace.join("::") {
            _ if self.file.source.template.is_some() => "<template>".into(),
            owner if owner.is_empty() => name.clone(),
            owner => format!("{owner}{}{name}", if is_singleton { '.' } else { '#' }).into(),
        };
        let scope = Scope { style: Style::Method, name, title };
        let (span, end) = (span_of(&node.location()), node.end_keyword_loc().map(|it| it.start()));
        let endless = node.body().filter(|_| end.is_none());
        endless.as_ref().inspect(|body| self.insert(body.location().start(), "("));
        let closing = end.or(Some(span.end));
        let parts =
            Parts { span: span.clone(), parameters: node.parameters(), body: node.body(), closing };
        self.scope(scope, parts, is_singleton);
        endless.inspect(|_| self.insert(span.end, ")"));
    }

    /// The end of the frame is logged in an `ensure`, so that no way of leaving it is missed.
    fn scope(&mut self, scope: Scope, parts: Parts, self_is_shared: bool) {
        let Parts { span, parameters, body, closing } = parts;
        let start = match &body {
            Some(body) => start_of(body),
            None => closing.filter(|_| scope.style == Style::Method),
        };
        let Some(start) = start else { return };
        let [outer_log, outer_frame] = match scope.style {
            Style::Block => ['g', 'f'].map(|letter| self.own(letter)),
            _ => [LOG, "0"].map(str::to_owned),
        };
        let is_endless = scope.style == Style::Method && closing == Some(span.end);
        self.context.has_blocks |= scope.style == Style::Block;
        let outer = self.context;
        // Coverage counts no line for the body of an endless method.
        let counted_line = if is_endless { self.file.point(start)[0] } else { 0 };
        self.context =
            Context { steps: 0, has_blocks: false, counted_line, self_is_shared, ..outer };
        let arm = self.next_arm();
        self.site(Kind::Scope(Box::new(scope)), Role::Discarded, span.clone(), |this, id| {
            this.scopes.push(id);
            this.current().follows_unseen = parameters.as_ref().is_some_and(has_computed_default);
            let [log, frame] = ['g', 'f'].map(|letter| this.own(letter));
            let run = parameters.map(|it| this.parameters(&it)).unwrap_or_default();
            let entry = format!("{log}.enter({},{arm},self,{outer_frame}{run}", id * 2);
            this.insert(start, format!("{log}={outer_log};{frame}={entry}"));
            this.leave_room(start, None);
            let has_clauses = body.as_ref().is_some_and(lacks_begin);
            let begins = usize::from(closing.is_some()) * (1 + usize::from(has_clauses));
            this.insert(start, format!(");{}", "begin;".repeat(begins)));
            match &body {
                Some(body) => this.visit_next(body, Role::Value),
                None => {
                    let nothing = this.leaf(Kind::Nothing, Role::Value, span, "nil");
                    this.insert(start, nothing + "nil");
                }
            }
            if let Some(closing) = closing {
                let end = if has_clauses { ";end" } else { "" };
                let separator = if is_endless { "" } else { ";" };
                this.insert(closing, format!("{end};ensure {log}.leave({frame});end{separator}"));
            }
            this.scopes.pop();
        });
        self.context = outer;
    }

    /// The orders that log each parameter.
    fn parameters(&mut self, node: &ParametersNode) -> String {
        let leading = node.requireds().iter().chain(node.optionals().iter()).zip(0..);
        let trailing = node.posts().iter().zip(-(node.posts().len() as i64)..);
        let all = leading
            .chain(trailing)
            .map(|(parameter, index)| (parameter, Passing::Positional(index)))
            .chain(node.rest().map(|rest| (rest, Passing::Rest)))
            .chain(node.keywords().iter().map(|keyword| (keyword, Passing::Keyword)))
            .chain(node.keyword_rest().map(|rest| (rest, Passing::KeywordRest)))
            .chain(node.block().map(|block| (block, Passing::Block)));
        let (mut run, first) = (String::new(), self.sites.len());
        for (parameter, passing) in all {
            if let Syntax::MultiTargetNode { .. } = parameter {
                for bound in self.targets(&parameter, None) {
                    run += &self.parameter(bound.variable.name, bound.span, Passing::Nested, false);
                }
            } else if let Some((name, has_default)) = self.parameter_name(&parameter) {
                run += &self.parameter(name, span_of(&parameter.location()), passing, has_default);
            }
        }
        let names = self.sites[first..].iter().filter_map(|site| match &site.kind {
            Kind::Parameter { name, passing, .. } if *passing != Passing::Block => {
                Some(name.to_string())
            }
            _ => None,
        });
        let names: Vec<String> = names.collect();
        run + &self.look(&names)
    }

    fn parameter_name(&self, syntax: &Syntax) -> Option<(Name, bool)> {
        let optional = syntax.as_optional_parameter_node().map(|node| node.name());
        let optional =
            optional.or_else(|| Some(syntax.as_optional_keyword_parameter_node()?.name()));
        let has_default = optional.is_some();
        let name = optional
            .or_else(|| Some(syntax.as_required_parameter_node()?.name()))
            .or_else(|| Some(syntax.as_required_keyword_parameter_node()?.name()))
            .or_else(|| syntax.as_rest_parameter_node()?.name())
            .or_else(|| syntax.as_keyword_rest_parameter_node()?.name())
            .or_else(|| syntax.as_block_parameter_node()?.name())?;
        Some((self.name(&name), has_default))
    }

    fn parameter(
        &mut self,
        name: Name,
        span: Range<u32>,
        passing: Passing,
        has_default: bool,
    ) -> String {
        if !self.can_spell(&name) {
            return String::new();
        }
        let value = name.clone();
        self.leaf_order(
            Kind::Parameter { name, passing, has_default },
            Role::Discarded,
            span,
            &value,
        )
    }
}
