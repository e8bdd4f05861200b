//! The syntax tree, reduced to what tells where values go.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// An index into the program's sites, which are in pre-order: a subtree is a range of ids.
pub type SiteId = u32;
/// Numbers the sites that run together: a body, a branch, or what follows a guard clause.
pub type ArmId = u32;
pub type Name = Box<str>;

/// Names a site in any run: the digest of its source, and its place among that source's sites.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct SiteKey {
    pub source: [u8; 32],
    pub index: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Site {
    pub kind: Kind,
    pub role: Role,
    pub file: u32,
    pub span: Range<u32>,
    /// A file's top level is its own parent.
    pub parent: SiteId,
    /// The first id after this site's subtree.
    pub end: SiteId,
    /// The innermost method, block, class body or file around it, or itself.
    pub scope: SiteId,
    /// The site runs no more often than this does, and less often only if something is skipped or raised.
    pub arm: ArmId,
    /// It stands in a test file, a test class or a `describe` block.
    pub is_test: bool,
    pub(crate) implies: Option<Box<Implied>>,
    /// Code that logs no step may run just before this does, such as a parameter's default.
    pub(crate) follows_unseen: bool,
    /// What a string literal holds when it is made.
    pub(crate) text: Option<Box<[u8]>>,
}

/// A step that always comes right after another, and so is not logged.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Implied {
    pub site: SiteId,
    pub value: Implication,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Implication {
    /// The value of the step before.
    Same,
    Integer(i32),
    Symbol(Name),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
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
        source: SiteId,
        index: Option<i64>,
    },
    /// A multiple assignment, or a match that binds variables.
    Destructure,
    Call(Box<Message>),
    /// Has a step of its own only if it can end without running a branch.
    Branch,
    /// `case` with `in`.
    PatternBranch,
    Loop,
    /// The moment at which a `rescue` clause takes an error.
    Rescued,
    // The kinds below have no step: their value is that of the last step inside them.
    Logic,
    Group,
    Rescue,
    Jump(Jump),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Jump {
    Return,
    Next,
    Break,
    /// It has no value, and so leaves no step.
    Retry,
}

/// What a site is to its parent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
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

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Scope {
    pub style: Style,
    /// The bare name of a method.
    pub name: Name,
    /// Such as `Shop::Cart#total`. A block has that of the code around it.
    pub title: Name,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Style {
    Body,
    Method,
    Block,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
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

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Variable {
    pub name: Name,
    pub home: Home,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Home {
    /// So many blocks outwards.
    Local(u32),
    Instance,
    /// A global or class variable.
    Global,
    /// Known by the last part of its name.
    Constant,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Message {
    /// `yield` and `super` count as names. For `a.b += 1` it is the reader's.
    pub name: Name,
    /// It is written with one, other than `self`.
    pub has_receiver: bool,
    pub safe_navigation: bool,
    /// `a.b = c` or `a[b] = c`.
    pub assigns: bool,
    pub operator: Option<Name>,
    /// The `name` of `&:name`.
    pub symbol_block: Option<Name>,
    pub has_block: bool,
    /// The block is given with `&`.
    pub passes_block: bool,
}

impl Site {
    /// A site that is its own parent and scope.
    pub(super) fn alone(id: SiteId, kind: Kind, role: Role, span: Range<u32>) -> Site {
        Site {
            kind,
            role,
            file: 0,
            span,
            parent: id,
            end: id + 1,
            scope: id,
            arm: 0,
            is_test: false,
            implies: None,
            follows_unseen: false,
            text: None,
        }
    }

    pub fn message(&self) -> Option<&Message> {
        match &self.kind {
            Kind::Call(message) => Some(message),
            _ => None,
        }
    }

    /// The variable that this site sets.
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

impl Scope {
    pub fn is_initializer(&self) -> bool {
        &*self.name == "initialize"
    }
}
