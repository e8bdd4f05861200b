//! Files, classes, methods and blocks: each run of one is a frame.

use std::ops::Range;

use ruby_prism::{BlockNode, DefNode, ParametersNode, ProgramNode};

use super::{LOG, Rewriter, Syntax, span_of};
use crate::program::{Kind, Name, Passing, Role, Scope, Style};

/// Where the first statement of a body starts. The body of a `def` with a `rescue` has no `begin`.
fn start_of(body: &Syntax) -> Option<u32> {
    match body.as_begin_node().filter(|node| node.begin_keyword_loc().is_none()) {
        Some(node) => Some(node.statements()?.location().start()),
        None => Some(body.location().start()),
    }
}

impl Rewriter<'_> {
    pub(super) fn top_level(&mut self, program: &ProgramNode) {
        if program.statements().body().is_empty() {
            return;
        }
        let scope = Scope { style: Style::Body, name: "".into(), title: "<main>".into() };
        let span = 0..self.file.source.code.len() as u32;
        self.scope_with_body(scope, span, None, Some(program.statements().as_node()));
    }

    pub(super) fn definition(&mut self, syntax: &Syntax, role: &Role) -> bool {
        if let Some(node) = syntax.as_def_node() {
            self.method(&node);
        } else if let Some(node) = syntax.as_lambda_node() {
            self.recorded(Kind::Built, role.clone(), syntax, |this| {
                this.closure(syntax, node.parameters(), node.body());
            });
        } else if let Some(node) = syntax.as_class_node() {
            self.class_body(syntax, Some(node.constant_path()), node.body());
        } else if let Some(node) = syntax.as_module_node() {
            self.class_body(syntax, Some(node.constant_path()), node.body());
        } else if let Some(node) = syntax.as_singleton_class_node() {
            self.class_body(syntax, None, node.body());
        } else {
            return false;
        }
        true
    }

    pub(super) fn block(&mut self, block: &BlockNode) {
        self.closure(&block.as_node(), block.parameters(), block.body());
    }

    fn closure(&mut self, syntax: &Syntax, parameters: Option<Syntax>, body: Option<Syntax>) {
        let title = match self.scopes.last().map(|&id| &self.nodes[id as usize].kind) {
            Some(Kind::Scope(outer)) => outer.title.clone(),
            _ => Name::default(),
        };
        let parameters = parameters.and_then(|it| it.as_block_parameters_node()?.parameters());
        let scope = Scope { style: Style::Block, name: "".into(), title };
        self.scope_with_body(scope, span_of(&syntax.location()), parameters, body);
    }

    fn class_body(&mut self, syntax: &Syntax, name: Option<Syntax>, body: Option<Syntax>) {
        let (depth, was_singleton) = (self.namespace.len(), self.in_singleton_class);
        self.in_singleton_class = name.is_none();
        let name = name.map(|name| self.file.decode(name.location().as_slice()).into_owned());
        self.namespace.extend(name);
        let title = self.namespace.join("::").into();
        let scope = Scope { style: Style::Body, name: "".into(), title };
        self.scope_with_body(scope, span_of(&syntax.location()), None, body);
        self.namespace.truncate(depth);
        self.in_singleton_class = was_singleton;
    }

    fn method(&mut self, node: &DefNode) {
        let name = self.name(&node.name());
        let is_singleton = self.in_singleton_class || node.receiver().is_some();
        let title = match self.namespace.join("::") {
            _ if self.file.source.template.is_some() => "<template>".into(),
            owner if owner.is_empty() => name.clone(),
            owner => format!("{owner}{}{name}", if is_singleton { '.' } else { '#' }).into(),
        };
        let scope = Scope { style: Style::Method, name, title };
        let span = span_of(&node.location());
        match (node.body(), node.end_keyword_loc()) {
            (None, Some(end)) => {
                self.scope(scope, span.clone(), node.parameters(), |this, prologue| {
                    let nothing = this.leaf(Kind::Nothing, Role::Value, span, "nil");
                    this.insert(end.start(), format!("{prologue}{nothing}nil;"));
                });
            }
            (Some(body), None) => {
                self.insert(body.location().start(), "(");
                self.scope_with_body(scope, span.clone(), node.parameters(), Some(body));
                self.insert(span.end, ")");
            }
            (body, _) => self.scope_with_body(scope, span, node.parameters(), body),
        }
    }

    fn scope_with_body(
        &mut self,
        scope: Scope,
        span: Range<u32>,
        parameters: Option<ParametersNode>,
        body: Option<Syntax>,
    ) {
        let Some((start, body)) = body.and_then(|body| Some((start_of(&body)?, body))) else {
            return;
        };
        self.scope(scope, span, parameters, |this, prologue| {
            this.insert(start, prologue);
            this.visit(&body, Role::Value);
        });
    }

    fn scope(
        &mut self,
        scope: Scope,
        span: Range<u32>,
        parameters: Option<ParametersNode>,
        body: impl FnOnce(&mut Self, String),
    ) {
        let outer = if scope.style == Style::Block { self.own('f') } else { "0".to_owned() };
        let outer_events = self.events;
        self.node(Kind::Scope(Box::new(scope)), Role::Discarded, span, |this, id| {
            this.scopes.push(id);
            let (log, frame, site) = (this.own('l'), this.own('f'), id * 2);
            let mut prologue =
                format!("{log}={LOG}::EVENTS;{frame}={LOG}.enter({site},self,{outer});");
            parameters.inspect(|parameters| prologue += &this.parameters(parameters));
            body(this, prologue);
            this.scopes.pop();
        });
        self.events = outer_events;
    }

    /// The statements that log each parameter.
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
        let mut statements = String::new();
        for (parameter, passing) in all {
            if let Syntax::MultiTargetNode { .. } = parameter {
                for bound in self.targets(&parameter, None) {
                    statements +=
                        &self.parameter(bound.variable.name, bound.span, Passing::Nested, false);
                }
            } else if let Some((name, has_default)) = self.parameter_name(&parameter) {
                statements +=
                    &self.parameter(name, span_of(&parameter.location()), passing, has_default);
            }
        }
        statements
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
        self.leaf(Kind::Parameter { name, passing, has_default }, Role::Discarded, span, &value)
    }
}
