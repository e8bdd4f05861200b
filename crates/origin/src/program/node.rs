//! The syntax tree, reduced to what tells where values go.

use std::ops::Range;

/// An index into the program's nodes, which are in pre-order: a subtree is a range of ids.
pub type NodeId = u32;
pub type Name = Box<str>;

#[derive(Debug)]
pub struct Node {
    pub kind: Kind,
    pub role: Role,
    pub file: u32,
    pub span: Range<u32>,
    /// A file's top level is its own parent.
    pub parent: NodeId,
    /// The first id after this node's subtree.
    pub end: NodeId,
    /// The innermost method, block, class body or file around it, or itself.
    pub scope: NodeId,
    pub implies: Option<Implied>,
}

/// An event that always comes right after another, and so is not logged.
#[derive(Debug, Clone, Copy)]
pub struct Implied {
    pub node: NodeId,
    /// An integer literal's. Otherwise the value is that of the event before.
    pub value: Option<i32>,
}

#[derive(Debug)]
pub enum Kind {
    Scope(Box<Scope>),
    Parameter {
        name: Name,
        passing: Passing,
        has_default: bool,
    },
    /// `_1` or `it`.
    ImplicitParameter(usize),
    Literal,
    /// The nil of a bare `return`, or of an empty body.
    Nothing,
    SelfValue,
    /// Any other expression that makes a value from its parts, such as an interpolated string.
    Built,
    Array,
    Hash,
    Read(Variable),
    Write {
        variable: Variable,
        /// `+` for `+=`, `||` for `||=`.
        operator: Option<Name>,
    },
    /// A variable bound to the value of `source` or to a part of it.
    Target {
        variable: Variable,
        source: NodeId,
        index: Option<i64>,
    },
    /// A multiple assignment, or a match that binds variables.
    Destructure,
    Call(Box<Call>),
    /// Has an event of its own only if it can end without running a branch.
    Branch,
    /// `case` with `in`.
    PatternBranch,
    Loop,
    /// The moment at which a `rescue` clause takes an error.
    Rescued,
    // The kinds below have no event: their value is that of the last event inside them.
    Logic,
    Group,
    Rescue,
    Jump,
}

/// What a node is to its parent.
#[derive(Debug, Clone, PartialEq)]
pub enum Role {
    Receiver,
    Positional,
    Splat,
    /// A value under a symbol key, which is written with its colon.
    Keyed(Name),
    /// Any other key. Its value follows as an `Entry`.
    Key,
    Entry,
    DoubleSplat,
    Assigned,
    /// What a `case` or a `for` examines.
    Subject,
    Condition,
    /// The left side of `&&` or `||`.
    Left,
    /// Gives the parent its value.
    Value,
    Discarded,
    Ensure,
    Part,
}

#[derive(Debug)]
pub struct Scope {
    pub style: Style,
    /// The bare name of a method.
    pub name: Name,
    /// Such as `Shop::Cart#total`. A block has that of the code around it.
    pub title: Name,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Style {
    Body,
    Method,
    Block,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Passing {
    /// Negative after a rest parameter, counting from the end.
    Positional(i64),
    /// A part of a parenthesised parameter.
    Nested,
    Rest,
    Keyword,
    KeywordRest,
    Block,
}

#[derive(Debug, Clone)]
pub struct Variable {
    pub name: Name,
    pub home: Home,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Home {
    /// So many blocks outwards.
    Local(u32),
    Instance,
    /// A global or class variable.
    Global,
    /// Known by the last part of its name.
    Constant,
}

#[derive(Debug, Default)]
pub struct Call {
    /// `yield` and `super` count as names. For `a.b += 1` it is the reader's.
    pub name: Name,
    pub safe_navigation: bool,
    /// `a.b = c` or `a[b] = c`.
    pub assigns: bool,
    pub operator: Option<Name>,
    /// The `name` of `&:name`.
    pub symbol_block: Option<Name>,
    pub has_block: bool,
}

impl Node {
    pub fn call(&self) -> Option<&Call> {
        match &self.kind {
            Kind::Call(call) => Some(call),
            _ => None,
        }
    }

    /// The variable that this node sets.
    pub fn written(&self) -> Option<(&str, Home)> {
        match &self.kind {
            Kind::Parameter { name, .. } => Some((name, Home::Local(0))),
            Kind::Write { variable, .. } | Kind::Target { variable, .. } => {
                Some((&variable.name, variable.home))
            }
            _ => None,
        }
    }
}

impl Call {
    /// Whether it changes its receiver, going by Ruby's conventions for names.
    pub fn mutates(&self) -> bool {
        const MUTATORS: &[&str] = &[
            "<<",
            "add",
            "add?",
            "append",
            "assign_attributes",
            "clear",
            "concat",
            "delete",
            "delete_at",
            "delete_if",
            "enq",
            "fill",
            "force_encoding",
            "freeze",
            "insert",
            "instance_variable_set",
            "keep_if",
            "pop",
            "prepend",
            "push",
            "put",
            "replace",
            "set",
            "shift",
            "store",
            "thread_variable_set",
            "unshift",
            "update",
            "write",
            "close",
        ];
        self.assigns
            || self.operator.is_some()
            || (self.name.len() > 1 && self.name.ends_with('!'))
            || MUTATORS.contains(&&*self.name)
    }
}
