//! Rewrites Ruby so that its expressions log their values, and builds the nodes that explain the log.
//!
//! Text is only ever inserted, and never a line break, so line numbers stay. All of it runs inline,
//! so `$~`, `binding`, `super`, refinements and backtraces are those of the original.

mod calls;
mod control;
mod expressions;
mod scopes;
mod variables;

use std::collections::HashSet;
use std::ops::Range;

use ruby_prism::{ConstantId, Location, Options};

use super::{File, Implied, Kind, Name, Node, NodeId, Role, SITE_BITS};

type Syntax<'pr> = ruby_prism::Node<'pr>;

const LOG: &str = "::Girb::Recorder::Log";
/// Deeper code is left as it is, so that no input can overflow the stack.
const MAX_DEPTH: usize = 200;

#[derive(Debug)]
pub struct Rewritten {
    pub code: Vec<u8>,
    /// The offset in `code` and the length of each insertion.
    pub insertions: Vec<(u32, u32)>,
}

pub fn rewrite(
    file: &File,
    index: u32,
    nodes: &mut Vec<Node>,
    attributes: &mut HashSet<Name>,
) -> Option<Rewritten> {
    let options = Options::default().partial_script(true).build();
    let parsed = ruby_prism::parse_with_options(&file.source.code, &options);
    if parsed.is_failure() {
        return None;
    }
    let first = nodes.len();
    // A template shares the variables of the binding that it runs in.
    let tag = if file.source.template.is_some() { format!("{first}_") } else { String::new() };
    let mut rewriter = Rewriter {
        file,
        index,
        nodes,
        attributes,
        tag,
        insertions: Vec::new(),
        open: Vec::new(),
        scopes: Vec::new(),
        namespace: Vec::new(),
        in_singleton_class: false,
        events: 0,
        latest: None,
    };
    rewriter.top_level(&parsed.node().as_program_node()?);
    let rewritten = apply(&file.source.code, rewriter.insertions);
    let fits = nodes.len() < 1 << (SITE_BITS - 1);
    if fits && ruby_prism::parse_with_options(&rewritten.code, &options).is_success() {
        return Some(rewritten);
    }
    nodes.truncate(first);
    None
}

fn apply(code: &[u8], mut insertions: Vec<(u32, String)>) -> Rewritten {
    // The sort is stable, and insertions at one offset were made in the order that nests them.
    insertions.sort_by_key(|(offset, _)| *offset);
    let mut rewritten = Rewritten { code: Vec::new(), insertions: Vec::new() };
    let mut copied = 0;
    for (offset, text) in insertions {
        rewritten.code.extend(&code[copied..offset as usize]);
        copied = offset as usize;
        let start = rewritten.code.len();
        // In `puts"a" + b`, a parenthesis right after the name would end the arguments early.
        let ends_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_?!".contains(byte);
        let after_name = rewritten.code.last().is_some_and(|b| ends_name(b) || !b.is_ascii());
        if after_name && !text.starts_with([')', ']']) {
            rewritten.code.push(b' ');
        }
        rewritten.code.extend(text.as_bytes());
        rewritten.insertions.push((start as u32, (rewritten.code.len() - start) as u32));
    }
    rewritten.code.extend(&code[copied..]);
    rewritten
}

struct Rewriter<'a> {
    file: &'a File,
    index: u32,
    nodes: &'a mut Vec<Node>,
    attributes: &'a mut HashSet<Name>,
    tag: String,
    insertions: Vec<(u32, String)>,
    /// The nodes whose children are being visited.
    open: Vec<NodeId>,
    scopes: Vec<NodeId>,
    namespace: Vec<String>,
    in_singleton_class: bool,
    /// How many logging statements the current scope has so far.
    events: usize,
    /// The expression whose event was arranged last.
    latest: Option<NodeId>,
}

/// Code around a recorded expression.
#[derive(Default)]
struct Extras {
    /// Statements to run before it.
    before: String,
    /// Encloses the expression itself.
    around: (&'static str, &'static str),
    /// Statements to run between it and its event.
    after: String,
}

fn span_of(location: &Location) -> Range<u32> {
    location.start()..location.end()
}

impl Rewriter<'_> {
    fn name(&self, id: &ConstantId) -> Name {
        self.file.decode(id.as_slice()).into()
    }

    fn insert(&mut self, offset: u32, text: impl Into<String>) {
        self.insertions.push((offset, text.into()));
    }

    /// One of the current scope's own variables: `l` the log, `f` the frame, `v` the last value.
    fn own(&self, letter: char) -> String {
        format!("__girb{}{letter}{}", self.tag, self.scopes.len())
    }

    fn node<T>(
        &mut self,
        kind: Kind,
        role: Role,
        span: Range<u32>,
        children: impl FnOnce(&mut Self, NodeId) -> T,
    ) -> T {
        let id = self.nodes.len() as NodeId;
        let parent = self.open.last().copied().unwrap_or(id);
        let scope = match kind {
            Kind::Scope(_) => id,
            _ => self.scopes.last().copied().unwrap_or(id),
        };
        self.nodes.push(Node {
            kind,
            role,
            file: self.index,
            span,
            parent,
            end: id + 1,
            scope,
            implies: None,
        });
        self.open.push(id);
        let result = children(self, id);
        self.open.pop();
        self.nodes[id as usize].end = self.nodes.len() as NodeId;
        result
    }

    fn log_site(&mut self, site: u32, value: &str) -> String {
        self.events += 1;
        format!("{} << {} + {site} << {value};", self.own('l'), self.own('f'))
    }

    /// A node that is no expression in the source. Returns the statement that logs `value` for it.
    fn leaf(&mut self, kind: Kind, role: Role, span: Range<u32>, value: &str) -> String {
        self.node(kind, role, span, |this, id| this.log_site(id * 2, value))
    }

    fn check_log_size(&self) -> String {
        format!("{LOG}.turn if {}.size > {LOG}::CHUNK_ENTRIES;", self.own('l'))
    }

    fn recorded(&mut self, kind: Kind, role: Role, syntax: &Syntax, parts: impl FnOnce(&mut Self)) {
        self.recorded_with(kind, role, syntax, |this| {
            parts(this);
            Extras::default()
        });
    }

    fn recorded_with(
        &mut self,
        kind: Kind,
        role: Role,
        syntax: &Syntax,
        parts: impl FnOnce(&mut Self) -> Extras,
    ) {
        let span = span_of(&syntax.location());
        let is_call = matches!(kind, Kind::Call(_));
        self.node(kind, role, span.clone(), |this, id| {
            let (opening, events) = (this.insertions.len(), this.events);
            this.insert(span.start, "");
            let Extras { mut before, around: (left, right), after } = parts(this);
            // An operand's event shows which call is under way. A call without one needs its own.
            if is_call && this.events == events {
                before += &this.log_site(id * 2 + 1, "nil");
            }
            let value = this.own('v');
            let log = this.log_site(id * 2, &value);
            // Before Ruby 3.3, `puts (a; b)` needs the second pair of parentheses.
            this.insertions[opening].1 = format!("(({before}{value}=({left}");
            this.insert(span.end, format!("{right});{after}{log}{value}))"));
            this.latest = Some(id);
        });
    }

    /// The child of the open node that was visited last, if it always ends with an event of its own.
    fn previous_operand(&self) -> Option<NodeId> {
        let latest = self.latest?;
        let node = &self.nodes[latest as usize];
        (Some(&node.parent) == self.open.last() && node.end as usize == self.nodes.len())
            .then_some(latest)
    }

    fn imply(&mut self, after: NodeId, node: NodeId, value: Option<i32>) {
        self.nodes[after as usize].implies = Some(Implied { node, value });
        self.latest = Some(node);
    }

    /// Whether nothing uses the value of a node that would be added with this role.
    fn is_discarded(&self, role: &Role) -> bool {
        let around = self.open.iter().rev().map(|&id| &self.nodes[id as usize]);
        let mut role = role;
        for parent in around {
            let passes_on = matches!(parent.kind, Kind::Group | Kind::Branch | Kind::Rescue);
            if *role != Role::Value || !passes_on {
                break;
            }
            role = &parent.role;
        }
        matches!(role, Role::Discarded | Role::Ensure)
    }
}
