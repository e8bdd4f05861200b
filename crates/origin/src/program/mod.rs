//! The source that was recorded.

mod node;
mod rewrite;
mod source;

use std::collections::{HashMap, HashSet};
use std::ops::{Index, Range};

pub use node::{
    Call, Home, Implied, Kind, Name, Node, NodeId, Passing, Role, Scope, Style, Variable,
};
pub use rewrite::Rewritten;
pub use source::{Excerpt, File, Source, Template};

/// The low bits of an event's key hold its site: twice a node's id, plus one if the node has only
/// begun. The rest number its frame.
pub const SITE_BITS: u32 = 26;
/// The sites of the first ids mean other things in the log.
const RESERVED_NODES: u32 = 2;

pub struct Program {
    nodes: Vec<Node>,
    files: Vec<File>,
    rewritings: Vec<Option<Rewritten>>,
    by_ruby_path: HashMap<String, Vec<u32>>,
    /// The names given to `attr_reader` and `attr_accessor`.
    attributes: HashSet<Name>,
}

impl Default for Program {
    fn default() -> Program {
        let reserved = |id| Node {
            kind: Kind::Nothing,
            role: Role::Part,
            file: 0,
            span: 0..0,
            parent: id,
            end: id + 1,
            scope: id,
            implies: None,
        };
        Program {
            nodes: (0..RESERVED_NODES).map(reserved).collect(),
            files: Vec::new(),
            rewritings: Vec::new(),
            by_ruby_path: HashMap::new(),
            attributes: HashSet::new(),
        }
    }
}

impl Index<NodeId> for Program {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }
}

impl Program {
    /// The code to run in place of `source`, unless it cannot be recorded.
    pub fn add(&mut self, source: Source) -> Option<&Rewritten> {
        let versions = self.by_ruby_path.entry(source.ruby_path.clone()).or_default();
        let known = versions.iter().copied().find(|&index| {
            let file = &self.files[index as usize].source;
            file.code == source.code && file.shown_path == source.shown_path
        });
        let index = known.unwrap_or_else(|| {
            let index = self.files.len() as u32;
            versions.push(index);
            let file = File::new(source);
            let rewritten = rewrite::rewrite(&file, index, &mut self.nodes, &mut self.attributes);
            self.files.push(file);
            self.rewritings.push(rewritten);
            index
        });
        self.rewritings[index as usize].as_ref()
    }

    pub fn node_of_key(key: i64) -> NodeId {
        (key & ((1 << SITE_BITS) - 1)) as NodeId / 2
    }

    /// A node, then those whose events its own event stands for.
    pub fn with_implied(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id).filter(|&id| self.contains(id)), |&id| {
            self[id].implies.map(|implied| implied.node)
        })
    }

    pub fn contains(&self, id: NodeId) -> bool {
        (RESERVED_NODES..self.nodes.len() as u32).contains(&id)
    }

    pub fn ids(&self) -> Range<NodeId> {
        RESERVED_NODES..self.nodes.len() as u32
    }

    pub fn has_libraries(&self) -> bool {
        self.files.iter().any(|file| file.source.is_library)
    }

    pub fn is_attribute(&self, name: &str) -> bool {
        self.attributes.contains(name)
    }

    pub fn file_of(&self, id: NodeId) -> &File {
        &self.files[self[id].file as usize]
    }

    pub fn file_named(&self, ruby_path: &str) -> Option<&File> {
        Some(&self.files[*self.by_ruby_path.get(ruby_path)?.last()? as usize])
    }

    pub fn is_generated(&self, id: NodeId) -> bool {
        self.file_of(id).is_generated(&self[id].span)
    }

    pub fn line_of(&self, id: NodeId) -> u32 {
        self.file_of(id).line_at(self[id].span.start)
    }

    pub fn covers(&self, id: NodeId, ruby_path: &str, line: u32) -> bool {
        let file = self.file_of(id);
        file.source.ruby_path == ruby_path
            && (self.line_of(id)..=file.line_at(self[id].span.end)).contains(&line)
    }

    pub fn is_within(&self, id: NodeId, ancestor: NodeId) -> bool {
        (ancestor..self[ancestor].end).contains(&id)
    }

    pub fn children(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let end = self[id].end;
        let inside = move |child: NodeId| Some(child).filter(|&child| child < end);
        std::iter::successors(inside(id + 1), move |&child| inside(self[child].end))
    }

    /// The node and those around it, up to but without its scope.
    pub fn lineage(&self, id: NodeId) -> impl Iterator<Item = NodeId> + Clone {
        let scope = self[id].scope;
        std::iter::successors(Some(id), |&id| Some(self[id].parent))
            .take_while(move |&id| id != scope)
    }

    pub fn scope_of(&self, id: NodeId) -> &Scope {
        match &self[self[id].scope].kind {
            Kind::Scope(scope) => scope,
            kind => unreachable!("the rewriter made {kind:?} a scope"),
        }
    }

    /// The method, class body or file around a node, looking out of blocks.
    pub fn method_of(&self, id: NodeId) -> NodeId {
        let mut scope = self[id].scope;
        while self.scope_of(scope).style == Style::Block {
            scope = self[self[scope].parent].scope;
        }
        scope
    }

    /// What runs once the expression `id` has given its value, if that can call other code or raise.
    pub fn consumer_of(&self, id: NodeId) -> Option<NodeId> {
        for inner in self.lineage(id) {
            let node = &self[inner];
            match (&self[node.parent].kind, &node.role) {
                (Kind::Jump, _) | (_, Role::Discarded | Role::Condition) => return None,
                (_, Role::Value | Role::Left | Role::Ensure) => {}
                _ => return Some(node.parent).filter(|&parent| parent != node.scope),
            }
        }
        None
    }

    /// The first line of a node's source, shortened.
    pub fn expression(&self, id: NodeId) -> String {
        const LENGTH: usize = 60;
        let text = self.file_of(id).text(&self[id].span);
        let mut lines = text.lines().map(str::trim);
        let mut shown = lines.next().unwrap_or_default().to_owned();
        let mut cut = false;
        for line in lines {
            // A chain of calls reads well on one line.
            cut |= !line.starts_with(['.', '&']);
            if !cut {
                shown.push_str(line);
            }
        }
        if cut || shown.chars().count() > LENGTH {
            shown = shown.chars().take(LENGTH - 1).chain(['…']).collect();
        }
        shown
    }
}
